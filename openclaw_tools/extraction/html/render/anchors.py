"""Where in the rendered text each fragment of a page's address points.

The renderers do not report positions, so a numbered marker travels through them in the text.
"""

import re
from urllib.parse import unquote

from turbohtml import Element, Node, Text, TreeWalker

from openclaw_tools.common.invisible import INVISIBLE
from openclaw_tools.extraction.html.render.marks import ANCHOR

MAX_ANCHORS = 10_000
TARGETS = "[id], a[name]"

_MAX_NAME_CHARS = 200
_MARKER = re.compile(f"{ANCHOR}([0-9]{{1,5}}){ANCHOR}")
# A marker goes after punctuation, which the renderer may have to escape at the start of a line.
_FIRST_LETTER = re.compile(r"\w")
_FIRST_VISIBLE = re.compile(rf"[^\s{INVISIBLE}]")
# What stands before the first word of a block: a code fence, bullets, list numbers, heading marks.
_BLOCK_START = re.compile(r"^(?: *```\S*\n)?(?:[^\w\n]|\d++\. )*+\Z", re.MULTILINE)
_MAX_BLOCK_START_CHARS = 60


def target_names(element: Element) -> list[str]:
    """Return the fragments that point at the element."""
    names = (element.attr("id"), element.attr("name") if element.tag == "a" else None)
    return [name for name in names if name and len(name) <= _MAX_NAME_CHARS]


def place_markers(content: Element) -> list[list[str]]:
    """Put a marker in the first text at or after each target, and return the names of each marker."""
    targets = [content, *content.select(TARGETS)][:MAX_ANCHORS]
    names_by_text: dict[Text, list[str]] = {}
    first_texts = _first_texts(content, targets)
    for target in targets:
        if (text := first_texts[target]) and (names := target_names(target)):
            names_by_text.setdefault(text, []).extend(names)
    for number, text in enumerate(names_by_text):
        data = text.data
        if start := _FIRST_LETTER.search(data) or _FIRST_VISIBLE.search(data):
            text.data = f"{data[: start.start()]}{ANCHOR}{number}{ANCHOR}{data[start.start() :]}"
    return list(names_by_text.values())


def take_markers(marked: str, names: list[list[str]]) -> tuple[str, dict[str, int]]:
    """Return the rendered text without its markers, and the offset of each name in it."""
    if not names:
        return marked, {}
    parts = _MARKER.split(marked)
    text = "".join(parts[::2])
    anchors: dict[str, int] = {}
    offset = 0
    for before, number in zip(parts[::2], parts[1::2], strict=False):
        offset += len(before)
        block = _BLOCK_START.search(text, max(0, offset - _MAX_BLOCK_START_CHARS), offset)
        start = block.start() if block else offset - len(before) + len(before.rstrip("[*`~"))
        for name in names[int(number)] if int(number) < len(names) else ():  # a page can forge a marker
            anchors.setdefault(name, start)
            if "%" in name:
                anchors.setdefault(unquote(name), start)
    return text, anchors


def _first_texts(content: Element, targets: list[Element]) -> dict[Node, Text | None]:
    """Return the first text at or after each target."""
    # Working backwards, no search goes past the next target.
    found: dict[Node, Text | None] = {}
    walker = TreeWalker(content)
    for target in reversed(targets):
        walker.current_node = target
        found[target] = None
        for node in iter(walker.next_node, None):
            if type(node) is Text and (data := node.data.strip()) and _FIRST_VISIBLE.search(data):
                found[target] = node
                break
            if node in found:
                found[target] = found[node]
                break
    return found
