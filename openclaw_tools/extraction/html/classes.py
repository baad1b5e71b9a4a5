"""Whether class names hide their element on a desktop screen."""

import re
from typing import cast

from turbohtml import Document, Element

_ALWAYS_HIDING = frozenset(
    {"sr-only", "visually-hidden", "visuallyhidden", "invisible", "offscreen"}
    | {"screen-reader-only", "screen-reader-text"}
)
_NOT_DISPLAYED = frozenset({"hidden", "d-none"})
_HIDING = _ALWAYS_HIDING | _NOT_DISPLAYED
# Tailwind's "md:block" and Bootstrap's "d-md-block" hold from that width up, so the widest one wins.
_WIDTHS = ("sm", "md", "lg", "xl")
_DISPLAY_FROM_WIDTH = re.compile(
    r"(?:d-)?(sm|md|lg|xl)[-:]"
    r"(?:(hidden|none)|(?:inline-)?(?:block|flex|grid|table)|inline|contents|table-cell|table-row)"
)


def find_hidden_by_class(document: Document) -> list[Element]:
    """Return the elements that a class name hides."""
    # A selector takes a pass over every class for each name in it, so it gets only those that may be there.
    in_use = " ".join(set(cast(list[str], document.xpath("//@class")))).lower()
    selector = ", ".join(f"[class~={name} i]" for name in _HIDING if name in in_use)
    suspects = document.select(selector) if selector else []
    return [element for element in suspects if hidden_by_class(element.attr("class") or "")]


def hidden_by_class(classes: str) -> bool:
    """Tell whether a name hides the element, and none shows it again on a wider screen."""
    names = classes.lower().split()
    if not _ALWAYS_HIDING.isdisjoint(names):
        return True
    if _NOT_DISPLAYED.isdisjoint(names):
        return False
    rules = filter(None, map(_DISPLAY_FROM_WIDTH.fullmatch, classes.split()))
    _, hidden = max(((_WIDTHS.index(rule[1]), bool(rule[2])) for rule in rules), default=(0, True))
    return hidden
