"""A budget of characters filled with passages, best first, beside the vendor's snippets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from openclaw_tools.common.shares import fair_shares
from openclaw_tools.extraction.passages.excerpt import Excerpt, add_in_turn, shorten
from openclaw_tools.extraction.passages.page import Page, Place
from openclaw_tools.extraction.passages.splitting import BREAK, Passage
from openclaw_tools.extraction.passages.terms import Index, Term, Weights, letters

_MAX_MISFITS = 8
_MIN_PART_CHARS = 100
_LONG_SENTENCE_CHARS = 300
_ELLIPSIS = re.compile(r"\.\.\.|…")
_MIN_DISTINCTIVE_LETTERS = 20


def fit_snippets(
    snippets: Sequence[str], page_lengths: Sequence[int], terms: Sequence[Term], max_chars: int
) -> list[str]:
    """Return the snippets, shortened only if together they are longer than `max_chars`.

    Then they share the room fairly, less a third of each read page's share, for what its snippet lacks.
    """
    lengths = list(map(len, snippets))
    if sum(lengths) <= max_chars:
        return list(snippets)
    reserved = sum(min(length, max_chars // (3 * len(snippets))) for length in page_lengths)
    shares = fair_shares(lengths, max_chars - reserved)
    return [shorten(snippet, terms, share) for snippet, share in zip(snippets, shares, strict=True)]


def select(
    pages: Sequence[Page], snippets: Sequence[str], order: Iterable[Place], weights: Weights, max_chars: int
) -> list[str]:
    """Return a text for each page, from its snippet and from the passages that come first in `order`."""
    rows = [_Row(page, snippet) for page, snippet in zip(pages, snippets, strict=True)]

    def room() -> int:
        return max_chars - sum(map(len, rows))

    def merge_snippets() -> None:
        for row in rows:
            row.merge_snippet(room())

    misfits = 0
    for page, index in order:
        if rows[page].add(index, room()):
            continue
        merge_snippets()
        if rows[page].add(index, room()):
            continue
        is_first = not any(row.excerpt for row in rows)
        if not is_first and room() >= _MIN_PART_CHARS:
            rows[page].add_part(index, weights, room())
        elif is_first and room() >= min(_MIN_PART_CHARS, max_chars // 2):
            rows[page].add_essence(index, weights, room())
        misfits += 1
        if misfits == _MAX_MISFITS:
            break
    merge_snippets()
    for row in rows:
        row.add_title(room())
    return [str(row) for row in rows]


class _Row:
    """What will be returned for one source: its snippet, unless the excerpt has it, and its excerpt."""

    def __init__(self, page: Page, snippet: str) -> None:
        self.excerpt = Excerpt(page.text)
        self._page = page
        self._snippet = _Snippet(snippet)
        self._set_aside: list[Passage] = []
        self._compared: tuple[int, ...] = ()  # comparing is dear, so it waits for a change

    def __len__(self) -> int:
        """The length of the string, with room for a break after the snippet if an excerpt may follow."""
        separator = BREAK if self._snippet.text and self._page.passages else ""
        return len(self._snippet.text) + len(separator) + len(self.excerpt)

    def __str__(self) -> str:
        return BREAK.join(filter(None, [self._snippet.text, str(self.excerpt)]))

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

    def add_essence(self, index: int, weights: Weights, room: int) -> None:
        """Start an excerpt with the words that match, at the cost of context and of whole sentences."""
        context = self._page.context_of(index)
        passages = context + self._page.content_of(index)
        scores = Index(map(self._page.text_of, passages)).weigh(weights)
        best = scores.index(max(scores)) if any(scores) else len(context)
        for passage in reversed(passages[:best]):
            if not self.excerpt.add([passage], room // 2 - len(self.excerpt)):
                break
        room -= len(self.excerpt)
        match, *rest = passages[best:]
        if match.frame and len(match.frame.opening) > room // 2:
            match = replace(match, frame=None)
        rest = [passage for passage in rest if not passage.heading_level]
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
