"""Fields that a style sheet sets apart, as in `<span>Regatta 2027</span><span>14 May</span>`.

The same markup also styles a part of a word, so a space goes in only where a new word seems to start.
"""

import re
from itertools import chain, islice

from turbohtml import Element, Node, Text

from openclaw_tools.extraction.html.elements import HEADING

_INLINE = ":is(span, a, b, strong, i, em, small, time, data, cite, label, button, s, del, ins)"
_CANDIDATES = f"span:last-child, button, * + {_INLINE}"
_IN_CODE = ":is(pre, code, kbd, samp) *"
_NAMED_AS_FIELD = re.compile(
    r"name|title|label|key|val|date|time|author|price|count|unit|badge|categor|meta|status|role|tag\b"
)
_NAMED_AS_STYLE = re.compile(r"logo|colou?r|accent|highlight|\bhl|bold|gradient|text-(?:primary|[a-z]+-\d)")
_END_OF_FIELD = re.compile(r"(?s).*(?:[^\W_]|[%)!?€£]|\D[:,]|\s\S+\.)\Z")  # not "10:" or "os."
_START_OF_FIELD = re.compile(r"[^\W_]|[$€£¥(]\d")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af]")  # Korean joins its particles
_NO_DIGITS = str.maketrans("", "", "0123456789")
_CONTEXT_CHARS = 30
_REACH = 4  # siblings


def separate_fields(body: Element) -> None:
    """Put a space between neighbours whose words would run together."""
    for right in body.select(_CANDIDATES):
        left = right.previous_sibling and _left_neighbour(right)
        if left is None or not _END_OF_FIELD.match(before := left.text[-_CONTEXT_CHARS:]):
            continue
        after = right.text[:_CONTEXT_CHARS]
        if not _START_OF_FIELD.match(after) or right.matches(_IN_CODE):
            continue
        if type(left) is Element:
            is_apart = _are_fields(left, right, before, after)
        else:
            is_apart = _is_a_value(right, before, after)
        if is_apart:
            right.insert_before(Text(" "))


def _left_neighbour(element: Element) -> Node | None:
    """Return the sibling whose text comes just before this one's, past any icons and comments."""
    node = element.previous_sibling
    for _ in range(_REACH):
        if node is None:
            break
        if type(node) is Text:
            return None if node.data[-1:].isspace() else node
        if type(node) is Element and node.text:
            return node if node.matches(_INLINE) else None
        node = node.previous_sibling
    return None


def _are_fields(left: Element, right: Element, before: str, after: str) -> bool:
    """Tell two fields from two parts of one word, by their markup and by the letters at the seam."""
    links = (_link(left), _link(right))
    if all(links) and links[0] != links[1]:
        return True
    names = [(element.attr("class") or "").lower() for element in (left, right)]
    if names[0] != names[1] and all(map(_NAMED_AS_FIELD.search, names)):
        return not (before[-1].isdigit() and after[0].isdigit() and len(after.strip()) == 1)
    if len(before.strip()) == 1 and before[-1].isalpha():  # an initial, or text that is set letter by letter
        return False
    if not (before[-1].isalnum() and after[0].isalnum()):
        return not (before[-1] == "." and after[0].islower())  # "example." and "com"
    if after[0].islower() or _UNSPACED_SCRIPT.search(before[-1] + after[0]):
        are_lines = bool(names[0]) and _is_phrase(before) and _is_phrase(after)
        is_marked = are_lines or links[0] != links[1] or any(map(_NAMED_AS_FIELD.search, names))
        return is_marked and (any(map(str.isdigit, before)) or not _is_in_a_sentence(right))
    return _starts_a_word(right, before, after, names)


def _starts_a_word(right: Element, before: str, after: str, names: list[str]) -> bool:
    """Tell whether a capital or a digit at the seam starts a word, as it does not in "Java" and "Script"."""
    is_phrase = _is_phrase(before) or _is_phrase(after)
    if _is_in_a_sentence(right):
        return is_phrase and before[-1].islower() and after[0].isupper()
    if before[-1].isdigit() or after[0].isdigit():
        return len(before) > 1 or len(after) > 1  # else a counter that is set digit by digit
    return is_phrase or not (right.closest(HEADING) or any(map(_NAMED_AS_STYLE.search, names)))


def _is_phrase(text: str) -> bool:
    return " " in text.strip()


def _is_a_value(element: Element, label: str, value: str) -> bool:
    """Tell whether a span that ends its line gives a value for the words before it: "Comments" and "12"."""
    if label[-1].isdigit() and value[0].isdigit() and element.tag in ("a", "button"):
        return True  # it is a note's mark, and no digit of the figure
    if element.next_sibling and element.next_sibling.text.strip():
        return False
    is_a_word = len(label) > 2 and label[-3:].isalpha() and label[-2:].islower()
    return is_a_word and (not value[0].isalpha() or (value[0].isupper() and _is_phrase(value)))


def _link(element: Element) -> str | None:
    link = element if element.tag == "a" else element.select_one("a")
    return link.attr("href") if link and link.text == element.text else None


def _is_in_a_sentence(element: Element) -> bool:
    """Tell whether the element has running text beside it, or is one of a word processor's runs."""
    nearby = chain(islice(element.previous_siblings, _REACH), islice(element.next_siblings, _REACH))
    if any(type(node) is Text and node.data.strip() for node in nearby):
        return True
    # Runs have no names, or numbered ones such as "c1".
    return element.matches("p > *") and len((element.attr("class") or "").translate(_NO_DIGITS)) <= 1
