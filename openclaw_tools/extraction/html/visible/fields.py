"""Fields that a style sheet sets apart, as in `<span>Regatta 2027</span><span>14 May</span>`.

The same markup also styles a part of a word, so a space goes in only where a new word seems to start.
"""

import re

from turbohtml import Element, Node, Text

_INLINE = ":is(span, a, b, strong, i, em, small, time, label, button, s, del, ins)"
_CANDIDATES = f"span:last-child, * + {_INLINE}"
_IN_CODE = ":is(pre, code, kbd, samp) *"
_NAMED_AS_FIELD = re.compile(
    "name|title|label|value|date|time|author|price|count|unit|badge|categor|meta|status|role"
)
_END_OF_FIELD = re.compile(r"(?s).*(?:[^\W_]|[%)!?€£]|\D[:,]|\s\S+\.)\Z")  # not "10:" or "os."
_START_OF_FIELD = re.compile(r"[^\W_]|[$€£¥(]\d")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af]")  # Korean joins its particles
_NO_DIGITS = str.maketrans("", "", "0123456789")
_CONTEXT_CHARS = 30
_MAX_EMPTY_NODES = 4


def separate_fields(body: Element) -> None:
    """Put a space between neighbours whose words would run together."""
    for right in body.select(_CANDIDATES):
        left = right.previous_sibling and _left_neighbour(right)
        if left is None or not _END_OF_FIELD.match(before := left.text[-_CONTEXT_CHARS:]):
            continue
        after = right.text[:_CONTEXT_CHARS]
        if not _START_OF_FIELD.match(after) or right.matches(_IN_CODE):
            continue
        if (
            _are_fields(left, right, before, after)
            if type(left) is Element
            else _is_a_value(right, before, after)
        ):
            right.insert_before(Text(" "))


def _left_neighbour(element: Element) -> Node | None:
    """Return the sibling whose text comes just before this one's, past any icons and comments."""
    node = element.previous_sibling
    for _ in range(_MAX_EMPTY_NODES):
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
    is_named = any(map(_NAMED_AS_FIELD.search, names)) or any(links)
    if after[0].islower() or _UNSPACED_SCRIPT.search(before[-1] + after[0]):
        are_lines = bool(names[0]) and " " in before.strip() and " " in after.strip()
        return (is_named or are_lines) and (any(map(str.isdigit, before)) or not _is_in_a_sentence(right))
    # A capital or a digit starts a new word, unless the two are a name such as "Java" and "Script".
    is_phrase = " " in before.strip() or " " in after.strip()
    if _is_in_a_sentence(right):
        return is_phrase and before[-1].islower() and after[0].isupper()
    if before[-1].isdigit() and after[0].isdigit() and len(before) == len(after) == 1:
        return False
    return is_phrase or any(names) or any(links) or before[-1].isdigit() or after[0].isdigit()


def _is_a_value(element: Element, label: str, value: str) -> bool:
    """Tell whether a span that ends its line gives a value for the words before it: "Comments" and "12"."""
    if element.next_sibling and element.next_sibling.text.strip():
        return False
    is_a_word = len(label) > 2 and label[-3:].isalpha() and label[-2:].islower()
    return is_a_word and (not value[0].isalpha() or (value[0].isupper() and " " in value.strip()))


def _link(element: Element) -> str | None:
    link = element if element.tag == "a" else element.select_one("a")
    return link.attr("href") if link and link.text == element.text else None


def _is_in_a_sentence(element: Element) -> bool:
    """Word processors cut a paragraph into runs that have no names, or numbered ones such as "c1"."""
    parent = element.parent
    if parent is None or any(type(node) is Text and node.data.strip() for node in parent):
        return True
    return parent.matches("p") and len((element.attr("class") or "").translate(_NO_DIGITS)) <= 1
