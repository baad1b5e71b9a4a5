"""Links worth their tokens: absolute, labelled, and leading off the page."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from ada_url import join_url
from turbohtml import Element

from openclaw_tools.extraction.html.elements import HEADING

_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:")
_PERMALINK_LABELS = frozenset({"#", "¶", "§", "🔗", "↩", "↩︎", "^", "↑"})
_FILES = (".pdf", ".zip", ".jpg", ".png", ".csv", ".docx", ".xlsx")
# The URL parser is slow to call. Many links share their way to a folder, and it would not change their rest.
_PLAIN_LINK = re.compile(
    r"""
    (?P<folder> https?://[-a-z0-9.]+\.[a-z]+/ | /(?!/) | (?:\.\./)*+(?=\w[^:]*+\Z) )
    (?P<rest> (?!\.) (?: [-\w.~+=&?\#,:;@()!]++ | /(?!\.) | %(?!2[eE]) )*+ )
    """,
    re.VERBOSE | re.ASCII,
)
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
    resolve = cache(partial(absolute_url, base_url=base_url))
    for link in content.select("a"):
        href = (link.attr("href") or "").strip()
        if allowance > 0 and any(link.stripped_strings) and (target := _target(href, resolve)):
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


def _target(href: str, resolve: Callable[[str], str | None]) -> str | None:
    if plain := _PLAIN_LINK.fullmatch(href):
        way = plain["folder"]
        folder = way if way.startswith("http") else resolve(way or ".")
        target = folder and folder + plain["rest"]
    else:
        target = resolve(href) if href and not href.startswith("#") else None
    if not (target and target.startswith(_SCHEMES) and len(target) <= MAX_TARGET_CHARS):
        return None
    return target.replace("`", "%60")  # a backtick would be taken for the start of code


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
