"""A budget of characters filled with passages, best first, beside the vendor's snippets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from openclaw_tools.common.shares import fair_shares
from openclaw_tools.extraction.passages.excerpt import Excerpt, add_in_turn, frame_chars, shorten
from openclaw_tools.extraction.passages.page import Place, SplitPage
from openclaw_tools.extraction.passages.reduction import ReducedText
from openclaw_tools.extraction.passages.splitting import BREAK, Frame, Passage
from openclaw_tools.extraction.passages.terms import Index, Term, Weights, letters

_AFTER_SNIPPET = f"{BREAK}[From the page]{BREAK}"

_MAX_MISFITS = 8
_MIN_PART_CHARS = 100
_LONG_SENTENCE_CHARS = 300
_ELLIPSIS = re.compile(r"\.\.\.|…")
_MIN_DISTINCTIVE_LETTERS = 20


def fit_snippets(
    snippets: Sequence[ReducedText], page_lengths: Sequence[int], terms: Sequence[Term], max_chars: int
) -> list[str]:
    """Return the snippets in fair shares of the room. Half of each read page's share is kept for passages."""
    reserved = sum(min(length, max_chars // (2 * len(snippets))) for length in page_lengths)
    shares = fair_shares([len(snippet.text) for snippet in snippets], max_chars - reserved)
    return [shorten(snippet, terms, share) for snippet, share in zip(snippets, shares, strict=True)]


def select(
    pages: Sequence[SplitPage],
    snippets: Sequence[str],
    order: Iterable[Place],
    weights: Weights,
    max_chars: int,
) -> list[str]:
    """Return a text for each page, from its snippet and from the passages that come first in `order`."""
    results = [_Result(page, snippet) for page, snippet in zip(pages, snippets, strict=True)]

    def room() -> int:
        return max_chars - sum(map(len, results))

    def merge_snippets() -> None:
        for result in results:
            result.merge_snippet(room())

    misfits = 0
    for page, index in order:
        if results[page].add(index, room()):
            continue
        merge_snippets()
        if results[page].add(index, room()):
            continue
        is_first = not any(result.excerpt for result in results)
        if not is_first and room() >= _MIN_PART_CHARS:
            results[page].add_part(index, weights, room())
        elif is_first and room() >= min(_MIN_PART_CHARS, max_chars // 2):
            results[page].add_best_words(index, weights, room())
        misfits += 1
        if misfits == _MAX_MISFITS:
            break
    merge_snippets()
    for result in results:
        result.add_title(room())
    return [str(result) for result in results]


class _Result:
    """What will be returned for one candidate: its snippet, unless the excerpt has it, and its excerpt."""

    def __init__(self, page: SplitPage, snippet: str) -> None:
        self.excerpt = Excerpt(page.reduced)
        self._page = page
        self._snippet = _Snippet(snippet)
        self._set_aside: list[Passage] = []
        self._compared: tuple[int, ...] = ()  # comparing is slow, so it is done only after a change

    def __len__(self) -> int:
        """The length of the string, with room for the mark after the snippet if an excerpt may follow."""
        separator = _AFTER_SNIPPET if self._snippet.text and self._page.passages else ""
        return len(self._snippet.text) + len(separator) + len(self.excerpt)

    def __str__(self) -> str:
        return _AFTER_SNIPPET.join(filter(None, [self._snippet.text, str(self.excerpt)]))

    def add(self, index: int, room: int) -> bool:
        """Add a passage with all that belongs to it, if that fits. One that the snippet has is set aside."""
        context, content = self._page.context_of(index), self._page.content_of(index)
        if all(self._snippet.holds(self._page.text_of(passage)) for passage in content):
            self._set_aside += context + content
            return True
        return self.excerpt.add(context + content, room)

    def add_part(self, index: int, weights: Weights, room: int) -> None:
        """Add a passage's context and as much of the passage as fits, or nothing if none of it does."""
        content = self._page.content_of(index)
        trial = self.excerpt.copy()
        add_in_turn(trial, self._page.context_of(index) + content, weights, room, room > _LONG_SENTENCE_CHARS)
        if content[-1] in trial:
            self.excerpt = trial

    def add_best_words(self, index: int, weights: Weights, room: int) -> None:
        """Start an excerpt with the words that match, at the cost of context and of whole sentences."""
        context = self._page.context_of(index)
        passages = context + self._page.content_of(index)
        scores = Index(map(self._page.text_of, passages)).weigh(weights)
        best = scores.index(max(scores)) if any(scores) else len(context)
        # A page's number matters most, and then the nearest context.
        for passage in sorted(
            passages[:best], key=lambda passage: (not passage.is_page_marker, -passage.start)
        ):
            if not self.excerpt.add([passage], room // 2 - len(self.excerpt)):
                break
        room -= len(self.excerpt)
        match, *rest = passages[best:]
        match = replace(match, frame=_affordable(match.frame, room))
        rest = [passage for passage in rest if passage.is_page_marker or not passage.heading_level]
        add_in_turn(self.excerpt, [match, *rest], weights, room, cut_sentences=True)

    def add_title(self, room: int) -> None:
        """Close the gap that leaving out the title made, where the page's first words are shown."""
        if len(self._page.passages) > 1 and self._page.passages[1] in self.excerpt:
            self.excerpt.add(self._page.passages[:1] if self._page.repeats_title else [], room)

    def merge_snippet(self, room: int) -> None:
        """Drop the snippet if the excerpt has it, or can take the passages that have it."""
        state = (len(self.excerpt), len(self._set_aside), room if self._set_aside else 0)
        if not self._snippet.text or state == self._compared:
            return
        self._compared = state
        larger = self.excerpt.copy()
        larger.add(self._set_aside, room + len(self) - len(self.excerpt))
        for excerpt in (self.excerpt, larger) if self._set_aside else (self.excerpt,):
            if self._snippet.is_in(str(excerpt)):
                self.excerpt, self._snippet = excerpt, _Snippet("")
                return


def _affordable(frame: Frame | None, room: int) -> Frame | None:
    """Return as much of a frame as leaves room for its text. The counts of rows go before the header."""
    most = max(room // 2, room - _LONG_SENTENCE_CHARS)
    if frame is None or frame_chars(frame) <= most:
        return frame
    return replace(frame, counts_rows=False) if len(frame.opening) <= most else None


class _Snippet:
    """A snippet's text, compared with a page's whatever their markup and spacing."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._letters = letters(text)

    def holds(self, passage: str) -> bool:
        if not self._letters:
            return False
        wanted = letters(passage)
        return len(wanted) >= _MIN_DISTINCTIVE_LETTERS and wanted in self._letters

    def is_in(self, excerpt: str) -> bool:
        """Whether `excerpt` has every fragment that the vendor joined with an ellipsis."""
        if len(self._letters) < _MIN_DISTINCTIVE_LETTERS:
            return self.text in excerpt
        available = letters(excerpt)
        return all(letters(fragment) in available for fragment in _ELLIPSIS.split(self.text))
