// Writes a frame as plain HTML, with its shadow DOM and its inner frames in their places.
//
// What computed styles hide is marked, not removed. Extraction then treats it as it does any hidden
// element, and so keeps the panels of tabs and accordions.
(innerFrames) => {
  const MAX_CHARS = 10_000_000;
  const MAX_DEPTH = 400;
  const LITTLE_TEXT = 1500;
  const words = (list) => new Set(list.split(" "));
  const SKIPPED = words("style noscript template path noembed noframes");
  const VOID = words("area base br col embed hr img input link meta source track wbr");
  // These have no box of their own, which does not mean that they are hidden.
  const UNSTYLED = words("head title meta link base script svg math select");
  // A script may nest what the parser will not, and a child that is parsed out of a hidden parent would show.
  const WRITTEN_AS = { xmp: "pre", plaintext: "pre", frameset: "div", frame: "div" };
  const BLOCKS = "div, p, ul, ol, dl, table, pre, section, article, blockquote, h1, h2, h3, h4, h5, h6";
  const SPINNERS = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]),
    [class*=spinner i], [class*=skeleton i], [class*=loading i], [class*=loader i]`;
  const LOADING = /^(?:loading|please wait|\w+ing\b.{0,40}(?=…|\.\.\.))\W*$/i;

  const watch = globalThis[Symbol.for("page-watch")];
  const styleOf = watch?.styleOf ?? getComputedStyle;
  const frames = new Map(innerFrames);
  const isTop = globalThis === top;
  const parts = [];
  let chars = 0;
  let shownChars = 0;
  let hasSpinner = false;

  const write = (markup) => (chars += markup.length) <= MAX_CHARS && parts.push(markup);
  const escaped = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const isClear = (colour) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);
  const isTransparent = (style) => style.opacity <= 0.01;

  function childrenOf(element) {
    const assigned = element.localName === "slot" ? element.assignedNodes?.() : null;
    return assigned?.length ? assigned : (watch?.shadowRootOf(element) ?? element.shadowRoot ?? element).childNodes;
  }

  function isHidden(element, style, outer) {
    if (style.display === "none" || style.contentVisibility === "hidden") return true;
    if (style.visibility !== "visible" && outer.visibility === "visible") return true;
    if (!outer.isShown || style.display === "contents") return false; // it has no box to measure
    const isPlaced = style.position !== "static" || style.transform !== "none";
    const isClipped = style.overflowX !== "visible" && style.overflowY !== "visible";
    if (!(isPlaced || isClipped || style.marginLeft.startsWith("-") || style.marginTop.startsWith("-"))) return false;
    if (element === document.body || element === document.documentElement) return false;
    const box = element.getBoundingClientRect();
    const isOffPage = Math.min(box.right + scrollX, box.bottom + scrollY) < -500;
    const isScaledAway = style.transform !== "none" && !box.width && !box.height && element.offsetWidth > 0;
    const isCollapsed = isClipped && Math.min(box.width, box.height) <= 1 && !letsChildOut(element, style);
    return (isOffPage && !outer.scrolls) || isScaledAway || isCollapsed;
  }

  // An app's root often has no height, because its layout is fixed to the window.
  function letsChildOut(element, style) {
    const escaping = style.position === "static" ? ["fixed", "absolute"] : ["fixed"];
    const holdsText = (child) => child.textContent.length > element.textContent.length / 2;
    const near = [...element.querySelectorAll(":scope > *, :scope > * > *")];
    return near.some((child) => escaping.includes(styleOf(child).position) && holdsText(child));
  }

  // The declarations that extraction judges by its rules for inline styles.
  function tellingStyle(style, outer) {
    const telling = [];
    if (isTransparent(style)) {
      telling.push("opacity:0");
      if (parseFloat(style.transitionDuration) || style.animationName !== "none") telling.push("transition:1s");
    }
    const isTiny = parseFloat(style.fontSize) <= 1;
    if (isTiny !== outer.isTiny) telling.push(`font-size:${style.fontSize}`);
    if (style.clip !== "auto" && style.position !== "static") telling.push(`clip:${style.clip}`);
    if (/^(?:inset\((?:[5-9]\d|100)%|circle\(0)/.test(style.clipPath)) telling.push("clip-path:inset(50%)");
    if (style.filter.includes("opacity")) telling.push(`filter:${style.filter}`);
    if (style.textIndent.startsWith("-")) telling.push(`text-indent:${style.textIndent}`);
    return telling;
  }

  // The colour behind an element, or null where a picture or another element may be there.
  function backdropOf(style, outer) {
    if (style.backgroundImage !== "none") return null;
    if (!isClear(style.backgroundColor)) return style.position === "static" ? style.backgroundColor : null;
    return style.position === "static" && style.display !== "grid" ? outer.backdrop : null;
  }

  // docsify leaves its progress bar in the page, transparent. A spinner that is about to fade in still counts.
  function hasFadedOut(element, style) {
    return isTransparent(style) && !element.getAnimations().some((animation) => animation.playState === "running");
  }

  function look(element, outer) {
    const style = styleOf(element);
    const hidden = isHidden(element, style, outer);
    const backdrop = backdropOf(style, outer);
    const isStencil = outer.isStencil || style.backgroundClip === "text";
    const ink = style.webkitTextFillColor;
    return {
      hidden,
      telling: tellingStyle(style, outer),
      backdrop,
      isStencil,
      isShown: outer.isShown && !hidden,
      isFaded: outer.isFaded || hasFadedOut(element, style),
      isTiny: parseFloat(style.fontSize) <= 1,
      isInkless: !isStencil && (isClear(ink) || ink === backdrop) && style.textShadow === "none",
      visibility: style.visibility,
      scrolls: outer.scrolls || element.scrollTop > 0 || element.scrollLeft > 0,
    };
  }

  function attributesOf(element, seen) {
    const attributes = new Map(element.getAttributeNames().map((name) => [name, element.getAttribute(name)]));
    // An open dialog, such as one about cookies, marks all the rest of a page in this way.
    if (element.parentNode === document.body) attributes.delete("aria-hidden");
    if (!isTop && element.localName === "a" && element.href) attributes.set("href", String(element.href));
    if (seen?.hidden) attributes.set("hidden", attributes.get("hidden") ?? "");
    if (seen?.telling.length) attributes.set("style", [attributes.get("style"), ...seen.telling].join(";"));
    const written = [...attributes].filter(([name, value]) => /^[\w:-]+$/.test(name) && !value.startsWith("data:"));
    return written.map(([name, value]) => ` ${name}="${escaped(value)}"`).join("");
  }

  function writeText(text, outer) {
    const trimmed = text.trim();
    if (outer.isInkless && trimmed) return write(`<span hidden>${escaped(text)}</span>`);
    if (outer.isShown) {
      shownChars += trimmed.length;
      hasSpinner ||= !outer.isFaded && LOADING.test(trimmed);
    }
    write(escaped(text));
  }

  function writeElement(element, outer, depth) {
    const name = element.localName;
    if (SKIPPED.has(name) || depth > MAX_DEPTH || chars > MAX_CHARS) return;
    if (name === "script") {
      // Structured data and formulas are read from scripts. Of the others it matters only that they exist.
      const data = /ld\+json|math/.test(element.type) ? element.textContent.replace(/<(?=\/script|!--)/gi, "<\\") : "";
      return write(`<script${attributesOf(element)}>${data}</script>`);
    }
    const seen = outer.isUnstyled || UNSTYLED.has(name) ? null : look(element, outer);
    const inner = seen ?? { isUnstyled: true };
    hasSpinner ||= inner.isShown && !inner.isFaded && element.matches(SPINNERS) && element.textContent.trim().length < 60;

    const isWrapper = frames.has(element) || (name === "p" && element.querySelector(BLOCKS));
    const isPlain = isTop ? /^[a-z][\w-]*$/i.test(name) : /^(?!body$)[a-z][\w-]*$/i.test(name);
    const tag = isWrapper || !isPlain ? "div" : (WRITTEN_AS[name] ?? name);
    const isSlot = name === "slot" && !seen?.hidden && !seen?.telling.length;
    if (!isSlot) write(`<${tag}${attributesOf(element, seen)}>`);
    if (frames.has(element)) write(frames.get(element));
    else if (name !== "iframe") {
      for (const child of childrenOf(element)) {
        if (child.nodeType === Node.TEXT_NODE) writeText(child.data, inner);
        else if (child.nodeType === Node.ELEMENT_NODE) writeElement(child, inner, depth + 1);
      }
    }
    if (!isSlot && !VOID.has(tag)) write(`</${tag}>`);
  }

  const root = isTop ? document.documentElement : document.body;
  const isLight = root && !styleOf(root).colorScheme.includes("dark");
  const canvas = { isShown: true, isTiny: false, visibility: "visible", backdrop: isLight ? "rgb(255, 255, 255)" : null };
  if (isTop) write("<!DOCTYPE html>");
  if (root) writeElement(root, canvas, 0);
  return { html: parts.join(""), showsLoading: hasSpinner && shownChars < LITTLE_TEXT };
}
