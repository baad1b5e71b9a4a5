"""Links worth their tokens: absolute, labelled, and leading off the page."""

import re
from contextlib import suppress

from ada_url import join_url
from turbohtml import Element

from openclaw_tools.extraction.html.elements import HEADING

_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:")
_PERMALINK_LABELS = frozenset({"#", "¶", "§", "🔗", "↩", "↩︎", "^", "↑"})
_FILES = (".pdf", ".zip", ".jpg", ".png", ".csv", ".docx", ".xlsx")
# An address that the URL parser, which is slow to call, would leave as it is.
_PLAIN_URL = re.compile(r"https?://[-a-z0-9.]+\.[a-z]+/(?:[-A-Za-z0-9_./~+=&?#,:;@()!]++|%(?!2[eE]))*+")
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)")
MAX_TARGET_CHARS = 2_048
# Short links on a long base would otherwise multiply the size of a page by hundreds.
_MAX_TOTAL_TARGET_CHARS = 2_000_000


def remove_permalinks(content: Element) -> None:
    """Drop the symbols that link a heading or footnote to itself."""
    for link in content.select("a[href*='#']"):
        if link.text.strip() in _PERMALINK_LABELS:
            link.clear()  # it may be a target too


def tidy_links(content: Element, base_url: str) -> None:
    """Make each link absolute, or reduce it to its label if a model could not follow it."""
    allowance = _MAX_TOTAL_TARGET_CHARS
    origin = (absolute_url("/", base_url) or "").removesuffix("/")
    for link in content.select("a"):
        href = (link.attr("href") or "").strip()
        if allowance > 0 and any(link.stripped_strings) and (target := _target(href, base_url, origin)):
            allowance -= len(target)
            _point(link, target)
        else:
            link.unwrap()


def absolute_url(reference: str, base_url: str) -> str | None:
    """Resolve a reference as a browser does. Return None if it is invalid or absurdly long."""
    for base in (base_url, "about:blank"):  # an absolute reference needs no valid base
        with suppress(ValueError):
            target = join_url(base, reference)
            return target if len(target) <= MAX_TARGET_CHARS else None
    return None


def _target(href: str, base_url: str, origin: str) -> str | None:
    rooted = origin + href if href.startswith("/") and not href.startswith("//") else href
    if len(rooted) <= MAX_TARGET_CHARS and _PLAIN_URL.fullmatch(rooted) and "/." not in rooted:
        return rooted
    target = absolute_url(href, base_url) if href and not href.startswith("#") else None
    # A backtick would be taken for the start of code.
    return target.replace("`", "%60") if target and target.startswith(_SCHEMES) else None


def _point(link: Element, target: str) -> None:
    """Markdown cannot link whole blocks, so a card is linked by its heading."""
    block = link.select_one(f"{HEADING}, pre, table")
    if block is None:
        link.attrs.clear()
        link.attrs["href"] = target
        return
    link.unwrap()
    if block.tag not in ("pre", "table"):
        block.wrap_children(Element("a", {"href": target}))


def is_on_site(href: str, url: str) -> bool:
    """Tell whether a link leads to another page of the site at `url`, rather than to a file or elsewhere."""
    if href.startswith(("#", "mailto:", "tel:")) or href.lower().endswith(_FILES):
        return False
    target, own = _HOST.match(href), _HOST.match(url)
    return target is None or (own is not None and f".{target[1]}".endswith(f".{own[1]}"))
