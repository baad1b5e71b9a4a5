"""Lists with the markers that a reader sees, since the text may refer to "(b)" or to "number 3"."""

import re

from turbohtml import Element, Text

from openclaw_tools.extraction.html.elements import only_elements
from openclaw_tools.extraction.numerals import MAX_ROMAN, roman

_TYPES_BY_STYLE = {
    **dict.fromkeys(("lower-alpha", "lower-latin"), "a"),
    **dict.fromkeys(("upper-alpha", "upper-latin"), "A"),
    "lower-roman": "i",
    "upper-roman": "I",
    "decimal": "1",
}
_STYLE = re.compile(rf"list-style[^;]*?({'|'.join(_TYPES_BY_STYLE)})")
_INTEGER = re.compile(r"\s*([0-9]{1,9})\s*")


def write_markers(content: Element) -> None:
    """Start the items of a lettered or reversed list with their markers. Markdown only counts up."""
    for listing in content.select("ol:is([type], [style], [reversed])"):
        styled = _STYLE.search((listing.attr("style") or "").lower())
        kind = _TYPES_BY_STYLE[styled[1]] if styled else listing.attr("type") or "1"
        step = -1 if "reversed" in listing.attrs else 1
        if kind not in ("a", "A", "i", "I") and step > 0:
            continue
        items = [item for item in only_elements(listing) if item.tag == "li"]
        number = _integer(listing, "start", default=1 if step > 0 else len(items))
        for item in items:
            number = _integer(item, "value", default=number)
            if first := next(
                (node for node in item.descendants if type(node) is Text and node.data.strip()), None
            ):
                block = first.parent.closest("p, div, li") if first.parent else None
                (block or item).insert(0, Text(f"{_marker(number, kind)} "))
            number += step
        listing.tag = "ul"


def _integer(element: Element, name: str, *, default: int) -> int:
    digits = _INTEGER.fullmatch(element.attr(name) or "")
    return int(digits[1]) if digits else default


def _marker(number: int, kind: str) -> str:
    if kind.lower() == "a" and number > 0:
        marker = _letters(number)
    elif kind.lower() == "i" and 0 < number <= MAX_ROMAN:
        marker = roman(number)
    else:
        return f"({number})"  # "2." would start a list inside the item
    return f"{marker.upper() if kind.isupper() else marker}."


def _letters(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (_letters(rest) if rest else "") + chr(ord("a") + last)
