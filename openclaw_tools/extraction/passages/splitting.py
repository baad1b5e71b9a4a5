"""Markdown or plain text cut into passages, each of which knows what it needs in order to be understood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from openclaw_tools.extraction.passages.terms import UNSPACED

GAP = "[…]"
BREAK = "\n\n"

_PASSAGE_CHARS = 400
_UNSPACED_PASSAGE_CHARS = 300
_MAX_LABEL_CHARS = 100
_MAX_UNSPACED_LABEL_CHARS = 30
_MAX_LONG_LABEL_CHARS = 400
_MAX_LABELS = 4
_MAX_SENTENCES = 2000  # in a huge snippet, short sentences stay together
_MAX_FRAME_CHARS = 500

FENCED_CODE = r"""
    ^(?P<opening>[ \t]*+(?:(?:[-*+]|\d{1,9}\.)[ ])?(?P<fence>`{3,}+(?!.*`)|~{3,}+).{0,80})\n
    (?:.*+\n)*?(?:(?P<closing>[ \t]*+(?P=fence)[`~]*+)[ \t\r]*+$|.*+\Z)
"""
# In order: fenced code, a heading, an underlined heading, a table, any other run of lines.
_BLOCK = re.compile(
    rf"""{FENCED_CODE}
    | ^(?P<hashes>\#{{1,6}})[ \t].{{1,300}}+$
    | ^\S.{{0,300}}+\n(?P<underline>={{3,}}+|-{{3,}}+)[ \t\r]*+$
    | ^(?P<columns>[ \t]*+\|.*+\n[ \t]*+\|[-:| \t\r]++)$(?:\n[ \t]*+\|.*+)*+
    | ^[^\S\n]*+\S.*+(?:\n(?![ \t]*+(?:```|~~~)|\#{{1,6}}[ \t])[^\S\n]*+\S.*+)*+
    """,
    re.MULTILINE | re.VERBOSE,
)
# A list item ends too, and an initial or an item's number ends no sentence.
_SENTENCE_END = re.compile(
    r"\n(?<!:\n)(?=[ ]{0,8}(?:[-*+|]|\d{1,9}\.)[ ])"
    r"|[.!?؟](?<!\b[A-Z]\.)(?<!\s\d\.)(?<!\n\d\d\.)(?<!\b[DM]r\.)\s(?![a-z])|[。！？।]"
)
_LINE_END = re.compile("\n")
# Each finds the last place of its kind to cut at; the best kind comes first.
_CUTS = tuple(
    re.compile(f".+(?:{boundary})", re.DOTALL)
    for boundary in (_SENTENCE_END.pattern, r"\n|[.!?;]\s|；", r"[\s、，]")
)
_LINE_CUTS = (re.compile(".+\n", re.DOTALL), _CUTS[-1])
_UNSPACED = re.compile(f"[{UNSPACED}]{{4}}")
# A label that may be long: a signature, an option, a question, or a line in bold.
_LONG_LABEL = re.compile(r"(?:\S++ ){0,3}?[^\s(]++(?:\(|(?<=`) \()|\\?--?\w|.*[?？؟]\W*+\Z|\*\*.*\*\*\Z")
_CLOSERS = "*_\"'”’»)] \t\r"


@dataclass(frozen=True, slots=True)
class Frame:
    """A table's header or a code block's fences, which are written around any part of the `body`."""

    opening: str
    closing: str
    block: tuple[int, int]
    body: tuple[int, int]


@dataclass(slots=True, eq=False)
class Passage:
    """A stretch of a page's text.

    `headings` (outermost first) and `labels` are the indexes of the passages that say what it is about.
    A label is a term, signature, question or lead-in that stands just before it.
    """

    start: int
    end: int
    frame: Frame | None = None
    is_code: bool = False
    heading_level: int = 0
    introduces: bool = False  # it is incomplete without the next passage
    headings: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()


def split(text: str) -> list[Passage]:
    """Return the passages of `text`, in order."""
    passages: list[Passage] = []
    headings: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()
    for block in _BLOCK.finditer(text):
        if block[0] == GAP:
            labels = ()
            continue
        for passage in _cut(block):
            index = len(passages)
            passages.append(passage)
            if level := passage.heading_level:
                outer = tuple(heading for heading in headings if passages[heading].heading_level < level)
                passage.headings, headings, labels = outer, (*outer, index), ()
                continue
            passage.headings = headings
            if passage.introduces and passage.end - passage.start <= _MAX_LONG_LABEL_CHARS:
                labels = (*labels, index)[-_MAX_LABELS:]
            else:
                passage.labels, labels = labels, ()
    return passages


def _cut(block: re.Match[str]) -> Iterator[Passage]:
    text, (start, end) = block.string, block.span()
    if block["hashes"]:
        yield Passage(start, end, heading_level=len(block["hashes"]), introduces=True)
    elif block["underline"]:
        yield Passage(start, end, heading_level=1 if "=" in block["underline"] else 2, introduces=True)
    elif block["fence"] or block["columns"]:
        yield from _cut_lines(block)
    else:
        is_unspaced = _UNSPACED.search(text, start, min(start + 40, end))
        size = _UNSPACED_PASSAGE_CHARS if is_unspaced else _PASSAGE_CHARS
        for first, last in _spans(text, start, end, size):
            is_whole = (first, last) == (start, end)
            yield Passage(first, last, introduces=_introduces(text[first:last], is_whole))


def _cut_lines(block: re.Match[str]) -> Iterator[Passage]:
    """Cut a table between its rows, or code between its lines. Code is kept in longer pieces."""
    text, is_code = block.string, bool(block["fence"])
    opening = f"{block['opening'] or block['columns']}\n"
    closing = f"\n{block['closing'] or block['fence']}" if is_code else ""
    start, end = block.start() + len(opening), block.start("closing") if block["closing"] else block.end()
    size = 2 * _PASSAGE_CHARS if is_code else _PASSAGE_CHARS
    frame: Frame | None = Frame(opening, closing, block.span(), (start, end))
    if len(opening + closing) > _MAX_FRAME_CHARS or not text[start:end].strip():
        frame, (start, end) = None, block.span()
    for first, last in _spans(text, start, end, size, by_line=True):
        yield Passage(first, last, frame, is_code=is_code)


def sentences(text: str, passage: Passage, max_chars: int) -> list[Passage]:
    """Cut a passage into sentences or lines. One that is longer than `max_chars` is cut between words."""
    by_line = passage.frame is not None
    boundaries = (_LINE_END if by_line else _SENTENCE_END).finditer(text, passage.start, passage.end)
    step = (passage.end - passage.start) // _MAX_SENTENCES + 1
    ends = {match.end() // step: match.end() for match in boundaries}.values()
    return [
        replace(passage, start=first, end=last)
        for start, end in pairwise([passage.start, *ends, passage.end])
        for first, last in _spans(text, start, end, max(max_chars // 2, 1), by_line)
    ]


def _spans(text: str, start: int, end: int, size: int, by_line: bool = False) -> Iterator[tuple[int, int]]:
    """Cut `text[start:end]` into spans of about `size`, or up to twice that to keep a sentence whole."""
    cuts = _LINE_CUTS if by_line else _CUTS
    while start < end:
        stop = end
        if end - start > size:
            limits = (start + size, min(start + 2 * size, end))
            found = (cut.match(text, start, limit) for cut in cuts for limit in limits)
            stop = next((match.end() for match in found if match), limits[0])
            if end - start <= 2 * size and not cuts[0].match(text, start, end):
                stop = end
        if length := len(text[start:stop].rstrip()):
            yield start, start + length
        start = stop


def _introduces(text: str, is_whole: bool) -> bool:
    """Whether this is a lead-in ("Run this:"), or a paragraph that is only a question, term or signature."""
    ending = text.rstrip(_CLOSERS)
    if ending.endswith((":", "：")):
        return True
    if not is_whole or (ending.endswith((".", "!", "。", "！", "।")) and not ending.endswith("...")):
        return False
    longest = _MAX_UNSPACED_LABEL_CHARS if _UNSPACED.search(text) else _MAX_LABEL_CHARS
    return len(text) <= longest or bool(_LONG_LABEL.match(text))
