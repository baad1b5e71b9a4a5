"""The way in to passage search: a `Ranking` of pages, and the `coverage` of a query by a text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from openclaw_tools.common.shares import fair_shares
from openclaw_tools.extraction.passages.page import Place, SplitPage
from openclaw_tools.extraction.passages.query import query_names, query_terms
from openclaw_tools.extraction.passages.reduction import Span, drop_link_targets, reduce_texts
from openclaw_tools.extraction.passages.scoring import Scores
from openclaw_tools.extraction.passages.selection import fit_snippets, select
from openclaw_tools.extraction.passages.terms import Index, Term, fold

_SHORTLIST_LENGTH = 32
_MAX_TITLE_CHARS = 300


@dataclass(frozen=True)
class Candidate:
    """A page to take passages from.

    Attributes:
        text: The page as Markdown or plain text, or "" if it could not be read.
        title: The page's title, which the reader is shown separately.
        snippet: What the search vendor said of the page.
        start: The offset in `text` from which passages are taken.
        sections: The scores, on BM25's scale, that an index of the whole site gave to parts of `text`, by
            their start and end. If there are any, passages are taken from those parts.
    """

    text: str
    title: str = ""
    snippet: str = ""
    start: int = 0
    sections: Mapping[Span, float] = field(default_factory=dict)


class Ranking:
    """The passages of several pages, ranked together against a query. It does no I/O.

    Args:
        candidates: The pages in the provider's order, best hit first.
        query: A question or some keywords.

    Attributes:
        matched: Whether any term of the query occurs in a text or a snippet, or an index found a section.

    Example:
        >>> candidates = [Candidate("Cats purr.\\n\\nOwls hoot."), Candidate("", snippet="Owls hunt.")]
        >>> Ranking(candidates, "owl").select(28)
        ['[…]\\n\\nOwls hoot.', 'Owls hunt.']
    """

    def __init__(self, candidates: Sequence[Candidate], query: str) -> None:
        self._query = query
        self._terms = query_terms(query)
        texts = [candidate.text for candidate in candidates] + [candidate.snippet for candidate in candidates]
        wanted = [sorted(page.sections) or [(page.start, len(page.text))] for page in candidates]
        wanted += ([(0, len(candidate.snippet))] for candidate in candidates)
        reduced = reduce_texts(texts, wanted, self._terms)
        self._pages = [
            SplitPage(text, candidate.title[:_MAX_TITLE_CHARS], candidate.sections)
            for text, candidate in zip(reduced, candidates, strict=False)
        ]
        self._snippets = reduced[len(candidates) :]
        self._scores = Scores(self._pages, query, self._terms)
        snippets = Index(snippet.text for snippet in self._snippets)
        self._found = {term for term in self._terms if term in self._scores.weights or snippets.count(term)}
        self._is_indexed = any(candidate.sections for candidate in candidates)
        self.matched: bool = bool(self._found) or self._is_indexed

    def share_found(self) -> float:
        """Return the share of the query's words that are in a text or a snippet."""
        return _share(self._terms, self._found)

    def missing_names(self) -> list[str]:
        """Return the names in the query that are in no text, title or snippet."""
        names = (name for name in query_names(self._query) if name.whole in self._terms)
        missing = {name.spelling: name.whole for name in names if not name.is_among(self._found)}
        # What is left to search: the titles, and the pages of which only a part was ranked.
        titles = [page.title for page in self._pages]
        for text in titles + [page.reduced.original for page in self._pages if not page.reduced.is_whole]:
            folded = fold(text) if missing else ""
            missing = {name: term for name, term in missing.items() if not term.search(text, folded)}
        return list(missing)

    def shortlist(self) -> list[str]:
        """Return the best few dozen passages, each with its page's title and its heading, for a reranker."""
        return [
            self._pages[page].for_reranker(index) for page, index in self._scores.order[:_SHORTLIST_LENGTH]
        ]

    def select(self, max_chars: int, scores: Sequence[float] | None = None) -> list[str]:
        """Return an excerpt for each candidate: its snippet, and its share of the best passages.

        Args:
            max_chars: The most characters in all the excerpts together.
            scores: A reranker's score for each string of `shortlist()`. Higher is better.

        Raises:
            ValueError: `scores` has the wrong length, or one is not a number.
        """
        max_chars = max(max_chars, 0)
        lengths = [len(page.text) for page in self._pages]
        fitted = fit_snippets(self._snippets, lengths, self._terms, max_chars)
        order = self._scores.order if scores is None else self._reranked(scores)
        if self._scores.weights or self._is_indexed or order != self._scores.order:
            return select(self._pages, fitted, order, self._scores.weights, max_chars)
        shares = fair_shares(lengths, max_chars - sum(map(len, fitted)))
        return [_start(*row) for row in zip(self._pages, fitted, shares, strict=True)]

    def best_pages(self, count: int, max_chars: int) -> dict[int, str]:
        """Return the indexes of the candidates with the best passages, best first, with an excerpt each."""
        orders: dict[int, list[Place]] = {}
        for page, index in self._scores.order:
            orders.setdefault(page, []).append((0, index))
        return {
            page: select([self._pages[page]], [""], orders.get(page, ()), self._scores.weights, max_chars)[0]
            for page in [*dict.fromkeys([*orders, *range(len(self._pages))])][:count]
        }

    def _reranked(self, scores: Sequence[float]) -> list[Place]:
        """Fuse the two orders by reciprocal rank. The reranker counts double, so its favourite leads."""
        order = self._scores.order
        length = min(len(order), _SHORTLIST_LENGTH)
        if len(scores) != length or any(map(math.isnan, scores)):
            raise ValueError(
                f"rerank must return one number for each of the {length} passages that it is given."
            )

        def fused(place: int) -> float:
            return 2 / (1 + sum(other > scores[place] for other in scores)) + 1 / (1 + place)

        return [order[place] for place in sorted(range(length), key=fused, reverse=True)] + order[length:]


@dataclass(frozen=True, order=True)
class Coverage:
    """How much of a query a text has: what share of its words, and whether all of its names."""

    share: float
    has_names: bool
    missing: Sequence[Term] = field(compare=False)

    def may_grow_with(self, text: str) -> bool:
        """Whether a missing term may be in `text`, even as part of a word."""
        folded = fold(text)
        return any(term.anchor in folded for term in self.missing)


def coverage(text: str, query: str) -> Coverage:
    """Look for the query's terms anywhere in `text`, which costs much less than a ranking."""
    terms = query_terms(query)
    text = drop_link_targets(text)
    folded = fold(text)
    found = {term for term in terms if term.search(text, folded)}
    has_names = all(name.is_among(found) for name in query_names(query))
    return Coverage(_share(terms, found), has_names, [term for term in terms if term not in found])


def _share(terms: Sequence[Term], found: set[Term]) -> float:
    # A term that is only another spelling of a word, or half of one, has a lower weight and does not count.
    words = [term in found for term in terms if term.weight == 1]
    return sum(words) / len(words) if words else 1


def _start(page: SplitPage, snippet: str, room: int) -> str:
    order = ((0, index) for index in range(len(page.passages)) if index not in page.context)
    return select([page], [snippet], order, {}, len(snippet) + room)[0]
