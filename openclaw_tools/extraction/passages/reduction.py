"""The text that is ranked: a page less its link targets and, if it is huge, all that is far from a match."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

from openclaw_tools.common.shares import fair_shares
from openclaw_tools.extraction.markdown import FENCED_CODE
from openclaw_tools.extraction.passages.splitting import BREAK, GAP, PAGE_MARKER, Frame, frames
from openclaw_tools.extraction.passages.terms import Term, fold, rarity

Span = tuple[int, int]

# Work is counted in characters. A line may become a passage, which costs as much as 50 of them.
_MAX_WORK = 1_000_000
_LINE_WORK = 50
_MAX_SCANNED_CHARS = 200_000_000  # each term is one more scan
_REGION_CHARS = 2000
_MAX_FRAMES = 20_000

_HEADINGS = tuple("#" * level + " " for level in range(1, 7))
_PAGE_MARKER = re.compile(PAGE_MARKER)
_LINE_END = re.compile("\n")
_LINK_TARGET = re.compile(r"\]\(http[^\s)]*+")
_LABEL = r"(?:[^\[\]\\]++|\\.|\[(?:[^\[\]\\]++|\\.)*+\])*+"
_TARGET = r"<[^<>\n]*+>|(?:[^()\s\\]++|\\.|\((?:[^()\s]++|\([^()\s]*+\))*+\))*+"
_TITLE = r""""(?:[^"\\\n]|\\.){0,300}+"|'(?:[^'\\\n]|\\.){0,300}+'|\([^()\n]*+\)"""
_LINK = re.compile(
    rf"""
    (?=[`~\\!\[]|^)
    (?: (?P<literal>{FENCED_CODE} | ``.{{1,300}}?`` | `[^`\n]++` | \\.)
      | !?\[(?P<label>{_LABEL})\]\((?P<target>{_TARGET})(?:[ ]++(?:{_TITLE}))?\)
      | ^[ ]{{0,3}}\[[^\[\]\n]++\]:[ ]++<?https?://\S++(?:[ ]++(?:{_TITLE}))?[ \r]*+$ )
    """,
    re.MULTILINE | re.VERBOSE,
)
_SUBSCRIPT = re.compile(r"(?<=[A-Za-z0-9_\])])\[")
_ADDRESS = re.compile(r"<?(?:\w+:|[/#]|\.\.?/)")


class TableRow(NamedTuple):
    """A row of a table, with the offsets of all that table's rows in the original text."""

    number: int
    offsets: Sequence[int]


class ReducedText:
    """Some stretches of `original`, without link targets, and the way back to the original's offsets.

    `GAP` stands for the rest. Each stretch comes after the headings, page marker, fence or table header
    that were in force where it began.
    """

    def __init__(self, original: str, stretches: Sequence[Span]) -> None:
        self.original = original
        self.is_whole = list(stretches) == [(0, len(original))]
        self.text = ""
        self._origins: dict[int, int] = {}  # from where each stretch begins in `text`, to where in `original`
        self._row_offsets: dict[Frame, Sequence[int]] = {}
        self._first_rows: dict[Frame, TableRow | None] = {}
        previous_end, starts = 0, {start for start, _ in stretches}
        for start, end in stretches:
            self._append(previous_end, start, end, before_gap=end < len(original) and end not in starts)
            previous_end = end

    def stretch_at(self, position: int) -> tuple[int, int]:
        """Return where the stretch that holds a position of `text` begins, there and in the original."""
        begins = max((place for place in self._origins if place <= position), default=0)
        return begins, self._origins.get(begins, 0)

    def row_at(self, table: Frame, position: int) -> TableRow | None:
        """Return which row of the original is at `position`, in a table of `text`."""
        if table not in self._first_rows:
            self._first_rows[table] = self._original_row(table.body[0])
        if (first := self._first_rows[table]) is None:
            return None
        return first._replace(number=first.number + self.text.count("\n", table.body[0], position))

    def _append(self, previous_end: int, start: int, end: int, before_gap: bool) -> None:
        opening = closing = ""
        if start != previous_end and (frame := self._frame_at(start)):  # else its frame is still open
            if start <= frame.body[0]:
                start = frame.block[0]
            else:
                start = self.original.rfind("\n", max(start - _REGION_CHARS // 2, 0), start) + 1 or start
                opening = frame.opening
        if frame := self._frame_at(end):
            closing = frame.closing
        if start:
            context = (part for line in self._context(previous_end, start) for part in (line, GAP))
            self.text += drop_link_targets(BREAK.join([*([] if self.text else [GAP]), *context, ""]))
        self._origins[len(self.text) + len(drop_link_targets(opening))] = start
        stretch = self.original[start:end]
        if before_gap:
            stretch = stretch.rstrip() + closing + BREAK + GAP + BREAK
        self.text += drop_link_targets(opening + stretch)

    def _context(self, start: int, end: int) -> list[str]:
        """Return the headings and the page marker in `original[start:end]` that still hold at `end`."""
        lines = {}
        for place, line in self._last_line("[Page ", start, end):
            if _PAGE_MARKER.fullmatch(line):
                lines[place] = line
        for hashes in _HEADINGS if self.original.find("#", start, end) >= 0 else ():
            for place, line in self._last_line(hashes, start, end):
                lines[place], start = line, place
        return [lines[place] for place in sorted(lines)]

    def _last_line(self, prefix: str, start: int, end: int) -> Iterator[tuple[int, str]]:
        place = self.original.rfind(f"\n{prefix}", max(start - 1, 0), end) + 1
        if place >= start and self.original.startswith(prefix, place) and not self._frame_at(place):
            yield place, self.original[place : place + 300].partition("\n")[0]

    def _original_row(self, position: int) -> TableRow | None:
        begins, offset = self.stretch_at(position)
        # Dropping link targets moves text within its line, and never to another.
        lines = self.text.count("\n", begins, position)
        for line_end in islice(_LINE_END.finditer(self.original, offset), lines):
            offset = line_end.end()
        if (table := self._frame_at(offset)) is None:
            return None
        if table not in self._row_offsets:
            line_ends = _LINE_END.finditer(self.original, table.body[0] - 1, table.body[1])
            self._row_offsets[table] = array("I", map(re.Match.end, line_ends))
        offsets = self._row_offsets[table]
        return TableRow(bisect_right(offsets, offset) - 1, offsets)

    def _frame_at(self, offset: int) -> Frame | None:
        if not 0 < offset < len(self.original):
            return None
        place = bisect_right(self._frames, offset, key=lambda frame: frame.block[1])
        return next((frame for frame in self._frames[place : place + 1] if frame.block[0] < offset), None)

    @cached_property
    def _frames(self) -> list[Frame]:
        return list(islice(frames(self.original), _MAX_FRAMES))


def reduce_texts(
    texts: Sequence[str], wanted: Sequence[Sequence[Span]], terms: Sequence[Term]
) -> list[ReducedText]:
    """Return the wanted stretches of each text. If together they are huge, only its best regions."""
    works = [sum(_work(text, *span) for span in spans) for text, spans in zip(texts, wanted, strict=True)]
    scans = max(_MAX_SCANNED_CHARS // max(sum(map(len, texts)), 1), 1)
    longest = sorted(terms, key=lambda term: -len(term.anchor) * term.weight)[:scans]
    return [
        ReducedText(text, spans if work <= share else _best_regions(text, spans[0][0], longest, share))
        for text, spans, work, share in zip(texts, wanted, works, fair_shares(works, _MAX_WORK), strict=True)
    ]


def drop_link_targets(text: str) -> str:
    """Reduce each link and image to its label, since a target only costs tokens. Code stays as it is."""
    return _LINK.sub(_link_label, text) if "](" in text or "]: " in text else text


def _link_label(match: re.Match[str]) -> str:
    # In a source file, which has no fences, `handlers[name](event)` is a call.
    is_call = _SUBSCRIPT.match(match.string, match.start()) and not _ADDRESS.match(match["target"] or "")
    if match["literal"] or is_call:
        return match[0]
    return drop_link_targets(match["label"] or "")  # the label of a badge is an image


def _work(text: str, start: int, end: int) -> int:
    return end - start + _LINE_WORK * text.count("\n", start, end)


def _regions(text: str, start: int) -> Iterator[Span]:
    while start < len(text):
        end = min(start + _REGION_CHARS, len(text))
        if end < len(text):
            cuts = (
                (text.rfind(cut, end - _REGION_CHARS // 2, end), cut)
                for cut in (BREAK, "\n", "。", ". ", " ")
            )
            end = next((place + len(cut) for place, cut in cuts if place >= 0), end)
        yield start, end
        start = end


def _best_regions(text: str, offset: int, terms: Sequence[Term], work: int) -> list[Span]:
    """Return the stretches to keep: the best regions with their neighbours, and then the page's start."""
    regions = list(_regions(text, offset))
    counts: list[dict[int, int]] = [{} for _ in terms]
    for index, (start, end) in enumerate(regions):
        region = _LINK_TARGET.sub("", text[start:end])
        folded = fold(region)
        for term, hits in zip(terms, counts, strict=True):
            count = folded.count(term.anchor)
            # Where a tenth of the text is the anchor, the pattern would be slow and could tell little.
            if count and (10 * count * len(term.anchor) > len(folded) or term.search(region, folded)):
                hits[index] = count

    scores = [0.0] * len(regions)
    for term, hits in zip(terms, counts, strict=True):
        weight = term.weight * rarity(len(hits), len(regions))
        for index, count in hits.items():
            scores[index] += weight * count / (count + 0.3)

    kept: set[int] = set()
    for best in sorted(range(len(regions)), key=lambda index: -scores[index]):
        for index in {0, max(best - 1, 0), best, min(best + 1, len(regions) - 1)} - kept:
            kept.add(index)
            work -= _work(text, *regions[index])
        if work <= 0:
            break
    runs = groupby(enumerate(sorted(kept)), lambda pair: pair[1] - pair[0])
    stretches = ([regions[index] for _, index in run] for _, run in runs)
    return [(stretch[0][0], stretch[-1][1]) for stretch in stretches]
