// Runs in each frame before the page's own scripts, and notes what tells whether its content is there.
(() => {
  const LONGEST_TIMEOUT_MS = 2000; // a longer one is for a pop-up or a session's end, not for content
  const LONGEST_INTERVAL_MS = 500;

  const shadowRoots = new WeakMap(); // the closed ones too, which their hosts do not give away
  const seenTexts = new Set();
  const firedTimers = new Set();
  const pendingTimers = new Map(); // by id: whether content may be waiting for it
  let progress = 0;

  // Only a text that is new counts, so a clock, a counter or a carousel does not keep a page unready.
  const observer = new MutationObserver((records) => {
    for (const record of records) {
      for (const node of record.type === "characterData" ? [record.target] : record.addedNodes) {
        const text = node.textContent?.replace(/\d+/g, "") ?? "";
        const mark = `${text.length} ${text.slice(0, 200)}`;
        if (!seenTexts.has(mark)) {
          seenTexts.add(mark);
          progress++;
        }
      }
    }
  });
  const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true });
  observe(document);

  // A proxy keeps the name and the source text of the function, which some libraries check.
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

  wrap(Element.prototype, "attachShadow", (attach, host, options) => {
    const root = Reflect.apply(attach, host, options);
    shadowRoots.set(host, root);
    observe(root);
    return root;
  });

  // A timer like one that has already fired is polling or animating.
  const watchTimers = (longest, repeats) => (set, _, [callback, delay = 0, ...rest]) => {
    if (typeof callback !== "function") return set(callback, delay, ...rest);
    const kind = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
    const fire = (...values) => {
      if (pendingTimers.get(id)) progress++;
      firedTimers.add(kind);
      if (repeats) pendingTimers.set(id, false);
      else pendingTimers.delete(id);
      callback.apply(globalThis, values);
    };
    const id = set(fire, delay, ...rest);
    pendingTimers.set(id, delay <= longest && !firedTimers.has(kind));
    return id;
  };
  wrap(globalThis, "setTimeout", watchTimers(LONGEST_TIMEOUT_MS, false));
  wrap(globalThis, "setInterval", watchTimers(LONGEST_INTERVAL_MS, true));
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(globalThis, name, (clear, _, [id]) => {
      pendingTimers.delete(id);
      clear(id);
    });
  }

  const watch = {
    shadowRootOf: (host) => shadowRoots.get(host) ?? host.shadowRoot,
    styleOf: getComputedStyle.bind(globalThis), // taken now, before the page can replace it
    activity: () => ({
      progress: `${performance.timeOrigin} ${document.readyState} ${progress}`,
      expectsMore: document.readyState !== "complete" || [...pendingTimers.values()].includes(true),
      isAlive: pendingTimers.size > 0,
    }),
  };
  Object.defineProperty(globalThis, Symbol.for("page-watch"), { value: Object.freeze(watch) });
})();
