"""Chosen passages of one page, written in page order with a mark wherever text was left out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from openclaw_tools.extraction.passages.reduction import ReducedText, TableRow
from openclaw_tools.extraction.passages.splitting import BREAK, GAP, Frame, Passage, is_blank, sentences
from openclaw_tools.extraction.passages.terms import Index, Term, Weights, rarity

_START, _END = attrgetter("start"), attrgetter("end")
_MAX_SPACE_CHARS = 20
_GAPS_CHARS = 2 * len(BREAK + GAP)
_ROW_COUNTS_CHARS = 2 * len(" (1,000 earlier rows at offset=10000)")


class Excerpt:
    """Passages of a text. Its length is always exactly that of its string."""

    def __init__(self, reduced: ReducedText) -> None:
        self.text = reduced.text
        self._reduced = reduced
        self._passages: list[Passage] = []
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __contains__(self, passage: Passage) -> bool:
        """Whether any part of `passage` is here."""
        first, last = self._overlap(passage)
        return first < last

    def __str__(self) -> str:
        return self._write(None, self._passages, None)

    def copy(self) -> "Excerpt":
        other = Excerpt(self._reduced)
        other._passages, other._length = self._passages.copy(), self._length
        return other

    def add(self, passages: Iterable[Passage], room: int) -> bool:
        """Add all of `passages` if that takes at most `room` more characters, and else none."""
        before, length = self._passages.copy(), self._length
        for passage in passages:
            self._insert(passage)
        if self._length - length <= room:
            return True
        self._passages, self._length = before, length
        return False

    def _overlap(self, passage: Passage) -> tuple[int, int]:
        """Return the slice of the passages here that share text with `passage`."""
        first = bisect_right(self._passages, passage.start, key=_END)
        return first, bisect_left(self._passages, passage.end, first, key=_START)

    def _insert(self, passage: Passage) -> None:
        first, last = self._overlap(passage)
        if old := self._passages[first:last]:
            if old[0].start <= passage.start and passage.end <= old[0].end:
                return
            passage = replace(
                passage, start=min(passage.start, old[0].start), end=max(passage.end, old[-1].end)
            )
        left = self._passages[first - 1] if first else None
        right = self._passages[last] if last < len(self._passages) else None
        self._length += len(self._write(left, [passage], right)) - len(self._write(left, old, right))
        self._passages[first:last] = [passage]

    def _write(self, left: Passage | None, passages: list[Passage], right: Passage | None) -> str:
        """Return all that stands between `left` and `right`. `None` is the start or the end of the page."""
        written = ""
        for passage in passages:
            written += self._separator(left, passage) + self.text[passage.start : passage.end]
            left = passage
        return written + self._separator(left, right)

    def _separator(self, left: Passage | None, right: Passage | None) -> str:
        """Return the space or gap between two passages, with the frames that close and open there."""
        if left is None and right is None:
            return ""
        if left and right and left.frame is right.frame and is_blank(self.text, left.end, right.start):
            return self._space(left.end, right.start)
        closing, start = self._closing(left) if left else ("", 0)
        opening, end = self._opening(right) if right else ("", len(self.text))
        if is_blank(self.text, start, end):
            return closing + (self._space(start, end) if left and right else "") + opening
        return closing + (BREAK if left else "") + self._gap(left, right) + (BREAK if right else "") + opening

    def _opening(self, passage: Passage) -> tuple[str, int]:
        """Return the text that opens `passage`, and where on the page the two begin."""
        if (frame := passage.frame) is None:
            return "", passage.start
        is_first = is_blank(self.text, frame.body[0], passage.start)
        return frame.opening, frame.block[0] if is_first else passage.start

    def _closing(self, passage: Passage) -> tuple[str, int]:
        """Return the text that closes `passage`, and where on the page the two end."""
        if (frame := passage.frame) is None:
            return "", passage.end
        is_last = is_blank(self.text, passage.end, frame.body[1])
        return frame.closing, frame.block[1] if is_last else passage.end

    def _space(self, start: int, end: int) -> str:
        return self.text[start:end] if end - start <= _MAX_SPACE_CHARS else BREAK

    def _gap(self, left: Passage | None, right: Passage | None) -> str:
        """Return the mark for text that was left out. Beside part of a table, it counts the missing rows."""
        above = self._row(left.frame, left.end) if left and left.frame else None
        below = self._row(right.frame, right.start) if right and right.frame else None
        if not (above or below):
            return GAP
        missing = {}
        if above and below and above.offsets is below.offsets:
            missing["more"] = above.offsets, range(above.number + 1, below.number)
        else:
            if above:
                missing["more"] = above.offsets, range(above.number + 1, len(above.offsets))
            if below:
                missing["earlier"] = below.offsets, range(below.number)
        counts = [
            f" ({len(rows):,} {which} {'row' if len(rows) == 1 else 'rows'} at offset={offsets[rows[0]]})"
            for which, (offsets, rows) in missing.items()
            if rows
        ]
        return GAP + "".join(counts)

    def _row(self, frame: Frame, position: int) -> TableRow | None:
        return self._reduced.row_at(frame, position) if frame.counts_rows else None


def frame_chars(frame: Frame | None) -> int:
    """Return about how many characters a frame adds to a part of its body."""
    if frame is None:
        return 0
    return len(frame.opening + frame.closing) + (_ROW_COUNTS_CHARS if frame.counts_rows else 0)


def shorten(snippet: ReducedText, terms: Sequence[Term], max_chars: int) -> str:
    """Return the snippet, or as many of its best-matching sentences as fit, in order."""
    text = snippet.text
    if len(text) <= max_chars:
        return text
    if max_chars <= 2 * _GAPS_CHARS:
        return text[:max_chars]
    parts = sentences(text, Passage(0, len(text)), max_chars - _GAPS_CHARS)
    index = Index(text[part.start : part.end] for part in parts)
    scores = index.weigh({term: term.weight * rarity(len(index.count(term)), len(parts)) for term in terms})
    excerpt = Excerpt(snippet)
    for best in sorted(range(len(parts)), key=lambda place: -scores[place]):
        excerpt.add([parts[best]], max_chars - len(excerpt))
    return str(excerpt)


def add_in_turn(
    excerpt: Excerpt, passages: Sequence[Passage], weights: Weights, room: int, cut_sentences: bool
) -> None:
    """Add `passages` while they fit in `room`, and then the best part of the first that does not."""
    limit = len(excerpt) + room
    for passage in passages:
        if not excerpt.add([passage], limit - len(excerpt)):
            _add_part(excerpt, passage, weights, limit - len(excerpt), cut_sentences)
            return
        # What a label has said need not be looked for again, so a definition is read from its start.
        shown = Index([excerpt.text[passage.start : passage.end]])
        weights = {term: weight for term, weight in weights.items() if not shown.count(term)}


def _add_part(excerpt: Excerpt, passage: Passage, weights: Weights, room: int, cut_sentences: bool) -> None:
    """Add the best sentence of `passage` and as many around it as fit in `room`."""
    longest = room - frame_chars(passage.frame) - _GAPS_CHARS - len(BREAK)
    if longest < _GAPS_CHARS:
        return
    parts = sentences(excerpt.text, passage, longest if cut_sentences else passage.end - passage.start + 1)
    scores = Index(excerpt.text[part.start : part.end] for part in parts).weigh(weights)
    best = scores.index(max(scores))
    limit = len(excerpt) + room
    for side in (parts[best:], reversed(parts[:best])):
        for part in side:
            if not excerpt.add([part], limit - len(excerpt)):
                break
