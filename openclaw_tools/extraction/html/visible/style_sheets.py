"""What a page's own style sheets plainly hide. The whole cascade would add a fifth to a page's cost."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document, Element

_MAX_SHEET_CHARS = 2_000  # a longer one is a framework's or a theme's, and slow to read
_MAX_SELECTORS = 50
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
# The rules inside a block such as @media are part of its body.
_RULE = re.compile(r"(?P<selectors>[^{}]*+)\{?(?P<body>(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\}?)*+\}?)*+)\}?")
_CLASS_OR_ID = re.compile(r"(?:[a-z][a-z0-9]*)?[.#](?P<name>[A-Za-z_][\w-]*)", re.ASCII)


def find_hidden_by_sheet(document: Document) -> list[Element]:
    """Return what has `display: none` by one class or id, unless another rule or a script may show it."""
    names = {found[0]: found["name"] for found in islice(_hiding_selectors(document), _MAX_SELECTORS)}
    suspects = list(filter(_stays_hidden, document.select(", ".join(names)))) if names else []
    if not suspects:
        return []
    code = " ".join(element.text for element in document.select("style, script"))
    used = (selector for selector in names if any(element.matches(selector) for element in suspects))
    final = ", ".join(selector for selector in used if _is_mentioned_once(names[selector], code))
    return [element for element in suspects if final and element.matches(final)]


def _hiding_selectors(document: Document) -> Iterator[re.Match[str]]:
    for sheet in document.select("style"):
        css = sheet.text
        if len(css) > _MAX_SHEET_CHARS or not _NOT_DISPLAYED.search(css):
            continue
        if sheet.attr("media") not in (None, "", "all", "screen") or sheet.closest("noscript, template"):
            continue
        for selectors, body in _RULE.findall(_COMMENT.sub("", css)):
            if "{" not in body and _NOT_DISPLAYED.search(body):
                yield from filter(None, map(_CLASS_OR_ID.fullmatch, map(str.strip, selectors.split(","))))


def _stays_hidden(element: Element) -> bool:
    """A second class such as "active" may show it, and a widget of many boxes waits for its script."""
    if len((element.attr("class") or "").split()) > 1 or "display" in (element.attr("style") or ""):
        return False
    return bool(element.text.strip()) and not element.select_one("div, table")


def _is_mentioned_once(name: str, code: str) -> bool:
    mentions = re.finditer(rf"{name}(?![\w-])(?<![\w-]{name})", code)
    return len(list(islice(mentions, 2))) == 1
