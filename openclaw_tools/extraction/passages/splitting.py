"""Markdown or plain text cut into passages, each of which knows what it needs in order to be understood."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter

from openclaw_tools.extraction.markdown import FENCED_CODE
from openclaw_tools.extraction.passages.terms import UNSPACED
from openclaw_tools.extraction.tables import count_header_rows

GAP = "[…]"
BREAK = "\n\n"
PAGE_MARKER = r"\[Page[ ]\d{1,9}\]"  # begins each page of a PDF

_PASSAGE_CHARS = 400
_UNSPACED_PASSAGE_CHARS = 300
_MAX_LABEL_CHARS = 100
_MAX_UNSPACED_LABEL_CHARS = 30
_MAX_LONG_LABEL_CHARS = 400
_MAX_LABELS = 4
_MAX_SENTENCES = 2000  # in a huge snippet, short sentences stay together
_MAX_FRAME_CHARS = 4000
_MAX_HEADER_LINES = 5
_MAX_LEAD_IN_CHARS = 200
_MAX_LIST_DEPTH = 6
_PAGE_MARKER_LEVEL = 7

_TABLE = r"^(?P<columns>[ \t]*+\|.*+\n[ \t]*+\|[-:| \t\r]++)$(?:\n[ \t]*+\|.*+)*+"
_CODE_OR_TABLE = re.compile(f"{FENCED_CODE} | {_TABLE}", re.MULTILINE | re.VERBOSE)
# In order: fenced code, a heading, a page marker, an underlined heading, a table, any other run of lines.
_BLOCK = re.compile(
    rf"""{FENCED_CODE}
    | ^(?P<hashes>\#{{1,6}})[ \t].{{1,300}}+$
    | ^(?P<page_marker>{PAGE_MARKER})$
    | ^\S.{{0,300}}+\n(?P<underline>={{3,}}+|-{{3,}}+)[ \t\r]*+$
    | {_TABLE}
    | ^[^\S\n]*+\S.*+(?:\n(?![ \t]*+(?:```|~~~)|\#{{1,6}}[ \t])[^\S\n]*+\S.*+)*+
    """,
    re.MULTILINE | re.VERBOSE,
)
_BULLET = r"(?:[-*+•]|(?:\d{1,9}|[A-Za-z]|[ivx]{2,4})[.)])[ ]"
_ITEM = re.compile(rf"^(?P<indent>[ \t]*+){_BULLET}.*+", re.MULTILINE)
# After its first item, a list has any line that follows at once, and after a blank line what is indented
# or an item. The pattern begins with the line end before it, since `re` finds a plain character fastest.
_LIST = re.compile(rf"\n[ \t]*+{_BULLET}.*+(?:\n(?![#`~])[^\S\n]*+\S.*+|\n\s*\n(?=[ \t]|{_BULLET}).++)*+")
# A list item ends too, and an initial or an item's number ends no sentence.
_SENTENCE_END = re.compile(
    r"\n(?<!:\n)(?=[ ]{0,8}(?:[-*+|]|\d{1,9}\.)[ ])"
    r"|[.!?؟](?<!\b[A-Z]\.)(?<!\s\d\.)(?<!\n\d\d\.)(?<!\b[DM]r\.)\s(?![a-z])|[。！？।]"
)
_LINE_END = re.compile("\n")
_NOT_SPACE = re.compile(r"\S")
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
    counts_rows: bool  # a gap beside a part says how many rows it stands for


@dataclass(slots=True, eq=False)
class Passage:
    """A stretch of a page's text.

    Attributes:
        introduces: Whether it is incomplete without the next passage.
        headings: The indexes of the marker of its PDF page, if any, and of its headings, outermost first.
        labels: The indexes of the terms, signatures or questions that stand just before it.
        lead_ins: The sentences that introduce the table or the lists that it is in, outermost first.
    """

    start: int
    end: int
    frame: Frame | None = None
    is_code: bool = False
    heading_level: int = 0
    introduces: bool = False
    headings: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()
    lead_ins: tuple["Passage", ...] = ()

    @property
    def is_page_marker(self) -> bool:
        return self.heading_level == _PAGE_MARKER_LEVEL


def split(text: str) -> list[Passage]:
    """Return the passages of `text`, in order."""
    passages: list[Passage] = []
    page_marker: tuple[int, ...] = ()
    headings: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()
    for block in _BLOCK.finditer(text):
        if block[0] == GAP:
            labels = ()
            continue
        # Every part of a table needs the caption that stands before it.
        caption = _lead_in(text, passages[-1], block.start()) if labels and block["columns"] else ()
        for passage in _cut(block):
            index = len(passages)
            passages.append(passage)
            if passage.is_page_marker:  # sections run on across pages
                page_marker = (index,)
            elif level := passage.heading_level:
                outer = tuple(heading for heading in headings if passages[heading].heading_level < level)
                passage.headings, headings, labels = page_marker + outer, (*outer, index), ()
            else:
                passage.headings, passage.lead_ins = page_marker + headings, caption
                if passage.introduces and passage.end - passage.start <= _MAX_LONG_LABEL_CHARS:
                    labels = (*labels, index)[-_MAX_LABELS:]
                else:
                    passage.labels, labels = labels, ()
    for found in _LIST.finditer(f"\n{text}"):
        _add_lead_ins(text, passages, found.start(), found.end() - 1)
    return passages


def frames(text: str) -> Iterator[Frame]:
    """Yield the frame of each table and code block, at much less cost than `split`."""
    if any(mark in text for mark in "`~|"):
        yield from filter(None, map(_frame, _CODE_OR_TABLE.finditer(text)))


def _cut(block: re.Match[str]) -> Iterator[Passage]:
    text, (start, end) = block.string, block.span()
    if not block.lastgroup:  # prose
        is_unspaced = end - start > _UNSPACED_PASSAGE_CHARS and _UNSPACED.search(text, start, start + 40)
        size = _UNSPACED_PASSAGE_CHARS if is_unspaced else _PASSAGE_CHARS
        for first, last in _spans(text, start, end, size):
            is_whole = (first, last) == (start, end)
            yield Passage(first, last, introduces=_introduces(text[first:last], is_whole))
    elif block["fence"] or block["columns"]:
        frame, is_code = _frame(block), bool(block["fence"])
        size = 2 * _PASSAGE_CHARS if is_code else _PASSAGE_CHARS
        if frame:
            (start, end), size = frame.body, max(size, len(frame.opening))
        for first, last in _spans(text, start, end, size, by_line=True):
            yield Passage(first, last, frame, is_code=is_code)
    else:
        yield Passage(start, end, heading_level=_heading_level(block), introduces=True)


def _heading_level(block: re.Match[str]) -> int:
    if block["underline"]:
        return 1 if "=" in block["underline"] else 2
    return _PAGE_MARKER_LEVEL if block["page_marker"] else len(block["hashes"])


def _frame(block: re.Match[str]) -> Frame | None:
    """Return the frame of a table or code block, unless it has no body or is too long to repeat."""
    is_code = bool(block["fence"])
    opening = f"{block['opening'] or block['columns']}\n"
    if not is_code:
        opening += _further_header_rows(block)
    closing = f"\n{block['closing'] or block['fence']}" if is_code else ""
    start, end = block.start() + len(opening), block.start("closing") if block["closing"] else block.end()
    if len(opening + closing) > _MAX_FRAME_CHARS or is_blank(block.string, start, end):
        return None
    return Frame(opening, closing, block.span(), (start, end), counts_rows=not is_code)


def _further_header_rows(table: re.Match[str]) -> str:
    """Return the rows under the separator that go on with the header, as in a PDF's grid."""
    *lines, _ = table[0][:_MAX_FRAME_CHARS].split("\n", _MAX_HEADER_LINES)  # the last may be cut short
    del lines[1:2]
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in lines]
    return "".join(f"{line}\n" for line in lines[1 : count_header_rows(rows)])


def _add_lead_ins(text: str, passages: list[Passage], start: int, end: int) -> None:
    """Give each passage of the list in `text[start:end]` its lead-in, and the items that it is under."""
    first, last = (bisect_right(passages, place, key=attrgetter("end")) for place in (start, end - 1))
    if passages[first].frame or passages[first].is_code:
        return
    before = first if passages[first].start < start else first - 1
    lead_in = _lead_in(text, passages[before], start) if before >= 0 else ()
    parents: dict[int, re.Match[str]] = {}  # the items that are still open, by their indent
    for passage in passages[before + 1 : last + 1]:
        line_start = text.rfind("\n", start, passage.start) + 1 or start
        indent = _indent(text, line_start)
        if indent:
            for item in _ITEM.finditer(text, start, line_start):
                depth = len(item["indent"])
                parents = {outer: parents[outer] for outer in parents if outer < depth} | {depth: item}
            start = line_start
        items = [item for depth, item in parents.items() if depth < indent][-_MAX_LIST_DEPTH:]
        passage.lead_ins = (*lead_in, *(_last_words(text, *item.span()) for item in items), *passage.lead_ins)


def _indent(text: str, line_start: int) -> int:
    opening = text[line_start : line_start + 100]
    return len(opening) - len(opening.lstrip(" \t"))


def _lead_in(text: str, before: Passage, start: int) -> tuple[Passage, ...]:
    """Return the end of `before`, if that is prose which leads straight to the list or table at `start`."""
    if before.frame or before.is_code or before.heading_level or not is_blank(text, before.end, start):
        return ()
    return (_last_words(text, before.start, min(before.end, start)),)


def _last_words(text: str, start: int, end: int) -> Passage:
    """Return `text[start:end]`, or its last sentence if it is long."""
    start = max(start, end - 2 * _PASSAGE_CHARS)  # an item may be of any length
    whole = Passage(start, start + len(text[start:end].rstrip()))
    if end - start <= _MAX_LEAD_IN_CHARS:
        return whole
    return [whole, *sentences(text, whole, 2 * _MAX_LEAD_IN_CHARS)][-1]


def is_blank(text: str, start: int, end: int) -> bool:
    return _NOT_SPACE.search(text, start, end) is None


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
        if end - start <= size or (end - start <= 2 * size and not cuts[0].match(text, start, end)):
            stop = end
        else:
            limits = (start + size, min(start + 2 * size, end))
            found = (cut.match(text, start, limit) for cut in cuts for limit in limits)
            stop = next((match.end() for match in found if match), limits[0])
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
