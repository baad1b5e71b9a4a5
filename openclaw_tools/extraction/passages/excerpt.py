"""Chosen passages of one page, written in page order with a mark wherever text was left out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter

from openclaw_tools.extraction.passages.splitting import BREAK, GAP, Passage, sentences
from openclaw_tools.extraction.passages.terms import Index, Term, Weights, rarity

_SPACE = re.compile(r"\s*+")
_MAX_SPACE_CHARS = 20
_GAPS_CHARS = 2 * len(BREAK + GAP)


class Excerpt:
    """Passages of `text`. Its length is always exactly that of its string."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._passages: list[Passage] = []
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __contains__(self, passage: Passage) -> bool:
        """Whether any part of `passage` is here."""
        place = self._place(passage)
        return place < len(self._passages) and self._passages[place].start < passage.end

    def __str__(self) -> str:
        parts: list[str] = []
        previous = None
        for passage in self._passages:
            parts += self._seam(previous, passage), self.text[passage.start : passage.end]
            previous = passage
        return "".join(parts) + self._seam(previous, None)

    def copy(self) -> "Excerpt":
        other = Excerpt(self.text)
        other._passages, other._length = self._passages.copy(), self._length
        return other

    def add(self, passages: Iterable[Passage], room: int) -> bool:
        """Add all of `passages` if that takes at most `room` more characters, and else none."""
        before = self._length
        added = []
        for passage in passages:
            if passage not in self:
                place = self._place(passage)
                self._length += self._cost(passage, place)
                self._passages.insert(place, passage)
                added.append(passage)
        if self._length - before <= room:
            return True
        for passage in added:
            del self._passages[self._place(passage)]
        self._length = before
        return False

    def _place(self, passage: Passage) -> int:
        return bisect_right(self._passages, passage.start, key=attrgetter("end"))

    def _cost(self, passage: Passage, place: int) -> int:
        left = self._passages[place - 1] if place else None
        right = self._passages[place] if place < len(self._passages) else None
        seams = len(self._seam(left, passage)) + len(self._seam(passage, right))
        return passage.end - passage.start + seams - len(self._seam(left, right))

    def _seam(self, left: Passage | None, right: Passage | None) -> str:
        """Return what stands between two passages. `None` is the start or the end of the page."""
        if left is None and right is None:
            return ""
        if left and right and left.frame is right.frame and self._is_blank(left.end, right.start):
            return self._space(left.end, right.start)
        closing, start = self._after(left) if left else ("", 0)
        opening, end = self._before(right) if right else ("", len(self.text))
        if not self._is_blank(start, end):
            return closing + (BREAK if left else "") + GAP + (BREAK if right else "") + opening
        return closing + (self._space(start, end) if left and right else "") + opening

    def _before(self, passage: Passage) -> tuple[str, int]:
        """Return the text that opens `passage`, and where on the page the two begin."""
        frame = passage.frame
        if frame is None:
            return "", passage.start
        return frame.opening, frame.block[0] if self._is_blank(
            frame.body[0], passage.start
        ) else passage.start

    def _after(self, passage: Passage) -> tuple[str, int]:
        """Return the text that closes `passage`, and where on the page the two end."""
        frame = passage.frame
        if frame is None:
            return "", passage.end
        return frame.closing, frame.block[1] if self._is_blank(passage.end, frame.body[1]) else passage.end

    def _is_blank(self, start: int, end: int) -> bool:
        return _SPACE.fullmatch(self.text, start, end) is not None

    def _space(self, start: int, end: int) -> str:
        return self.text[start:end] if end - start <= _MAX_SPACE_CHARS else BREAK


def shorten(text: str, terms: Sequence[Term], max_chars: int) -> str:
    """Return `text`, or as many of its best-matching sentences as fit, in order."""
    if len(text) <= max_chars:
        return text
    if max_chars <= 2 * _GAPS_CHARS:
        return text[:max_chars]
    parts = sentences(text, Passage(0, len(text)), max_chars - _GAPS_CHARS)
    index = Index(text[part.start : part.end] for part in parts)
    scores = index.weigh({term: term.weight * rarity(len(index.count(term)), len(parts)) for term in terms})
    excerpt = Excerpt(text)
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
    frame_chars = len(passage.frame.opening + passage.frame.closing) if passage.frame else 0
    longest = room - frame_chars - _GAPS_CHARS - len(BREAK)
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
