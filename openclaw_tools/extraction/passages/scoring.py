"""The order of the passages of several pages, by BM25 over all of them and by where facts tend to be.

A score is a log-odds, so evidence is added to it and never multiplied. Where every page is on topic,
their words tell little and the search engine's order decides; where one passage stands out, it wins.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from openclaw_tools.extraction.passages.page import Place, SplitPage
from openclaw_tools.extraction.passages.terms import Hits, Index, Term, Weights, fold, rarity

# BM25's k1 and b. Both are low: in a few sentences, having a term says more than repeating it.
_SATURATION = 0.6
_LENGTH_PENALTY = 0.3
_USUAL_PASSAGE_CHARS = 300
_USUAL_QUERY_WEIGHT = 15
# What a term counts for in these places, against 1 in the passage itself or its label.
_IN_HEADING = 0.7
_IN_NEIGHBOUR = 0.1

_OPENING_CHARS = 500
_SECTION_SCORE_WEIGHT = 0.6
_NUMBER_BONUS = 2.5
_BACK_MATTER_PENALTY = 2.5

_ASKS_FOR_NUMBER = re.compile(
    r"\b(?:how (?:many|much|long|old|big|large|far|often)|^when|(?:what|which) (?:year|date)"
    r"|percent(?:age)?|maximum|minimum|limit|number of|price)\b|多少",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_BACK_MATTER = re.compile(
    r"#*\s*(?:references|footnotes|bibliography|(?:table of )?contents|see also|further reading"
    r"|external links)\W*(?:edit\W*)?",
    re.IGNORECASE,
)

_DEFINITION_BONUS = 12
_ENTRY_DECAY = 0.8  # what each later passage of an entry keeps of the score before it
_MIN_DEFINED_SHARE = 0.25  # of the query's weight, for a passage to be searched for a definition

# A name begins a line, after any markup, and ends where its arguments or its explanation begin.
_DEFINED_NAME = re.compile(
    r"""
    ^[ \t>]*+(?:(?:\#{1,6}|[-*+|]|\d{1,3}\.)[ ]++)?
    (?P<name>(?:\\?\[no-\\?\]|::|[^\n(\[{<=|:：–—]){1,80}?)
    (?:(?P<call>`?\\?\()|[ ]*+(?:[(\[{<=|：–—]|:(?!:)|[ ]-[ ]|\r?$))
    """,
    re.MULTILINE | re.VERBOSE,
)
_LETTERS = re.compile(r"[^\W_]")


class Scores:
    """Every passage of `pages`, which come best hit first, scored against the query.

    Attributes:
        weights: What each term that occurs is worth.
        order: The passages, best first. Those that match nothing come last.
    """

    def __init__(self, pages: Sequence[SplitPage], query: str, terms: Sequence[Term]) -> None:
        indexes = [Index([*page.searchable(), page.title]) for page in pages]
        counts = [{term: index.count(term) for term in terms} for index in indexes]
        in_titles = [
            {term for term in terms if hits[term].pop(len(page.texts), 0)}
            for page, hits in zip(pages, counts, strict=True)
        ]
        self.weights = _weights(counts, terms, sum(len(page.passages) for page in pages))
        wants_number = bool(_ASKS_FOR_NUMBER.search(query))

        keys: list[tuple[bool, float, int, int]] = []
        for rank, (page, hits, in_title) in enumerate(zip(pages, counts, in_titles, strict=True)):
            relevance = _relevance(page, hits, in_title, self.weights)
            _reward_definitions(page, hits, in_title, self.weights, relevance)
            scores = {index: relevance[index] + prior for index, prior in _priors(page, wants_number)}
            # An index may have chosen a section for its meaning, though it has none of the words.
            unmatched = [not (score or page.section_scores) for score in relevance]
            ahead = 0
            for index in sorted(scores, key=lambda index: (unmatched[index], -scores[index])):
                keys.append((unmatched[index], _discount(page, rank, ahead) - scores[index], rank, index))
                ahead += len(page.texts[index])
        self.order: list[Place] = [(rank, index) for *_, rank, index in sorted(keys)]


def _discount(page: SplitPage, rank: int, chars_ahead: int) -> float:
    """A lower hit is less likely to have the fact, and so is a page that has had its say."""
    said = 1 + chars_ahead / _USUAL_PASSAGE_CHARS
    if page.section_scores:  # they tell more than the rank, and a manual says a thing in only one place
        return math.log(said) / 2
    return math.log((1 + rank) * said)


def _weights(counts: Sequence[Hits], terms: Sequence[Term], total: int) -> Weights:
    """Weigh the terms that occur by their rarity on all the pages together."""
    matching = {term: sum(len(hits[term]) for hits in counts) for term in terms}
    weights = {term: term.weight * rarity(count, total) for term, count in matching.items() if count}
    # The words of a long query are not independent evidence, and would drown all else.
    scale = math.sqrt(_USUAL_QUERY_WEIGHT / max(sum(weights.values()), 1))
    return {term: scale * weight for term, weight in weights.items()}


def _relevance(page: SplitPage, hits: Hits, in_title: set[Term], weights: Weights) -> list[float]:
    """Return each passage's BM25 score, in which the terms of its context count too."""
    under: dict[int, list[int]] = defaultdict(list)
    labelled: dict[int, int] = {}
    for index, passage in enumerate(page.passages):
        for heading in passage.headings:
            under[heading].append(index)
        for label in passage.labels:
            labelled[label] = index

    scores = [0.0] * len(page.passages)
    for term, weight in weights.items():
        frequencies: dict[int, float] = defaultdict(float)
        if term in in_title:
            frequencies.update(dict.fromkeys(range(len(scores)), _IN_HEADING))
        else:
            frequencies.update({index: _IN_HEADING for hit in hits[term] for index in under.get(hit, ())})
        for hit, count in hits[term].items():
            if hit in under:
                continue
            index = labelled.get(hit, hit)
            length = len(page.texts[index]) / _USUAL_PASSAGE_CHARS
            frequencies[index] += count / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length)
            for neighbour in (index - 1, index + 1):
                if 0 <= neighbour < len(scores):
                    frequencies[neighbour] += _IN_NEIGHBOUR
        for index, frequency in frequencies.items():
            scores[index] += weight * frequency * (1 + _SATURATION) / (frequency + _SATURATION)
    return scores


def _priors(page: SplitPage, wants_number: bool) -> Iterator[tuple[int, float]]:
    """Yield each passage that can be chosen, with its odds whatever its words are."""
    back_matter = {
        index
        for index in page.context
        if page.passages[index].heading_level and _BACK_MATTER.fullmatch(page.texts[index])
    }
    for index, passage in enumerate(page.passages):
        if index in page.context:
            continue
        prior = _prior_of_place(page, passage.start)
        if not back_matter.isdisjoint(passage.headings):
            prior -= _BACK_MATTER_PENALTY
        if wants_number and _DIGIT.search(page.texts[index]):
            prior += _NUMBER_BONUS
        yield index, prior


def _prior_of_place(page: SplitPage, position: int) -> float:
    """Facts tend to come early on a page, unless the site's index knows in which sections they are."""
    if not page.section_scores:
        return -math.log(1 + position / _OPENING_CHARS)
    _, section = page.reduced.stretch_at(position)
    return _SECTION_SCORE_WEIGHT * page.section_scores.get(section, 0)


def _reward_definitions(
    page: SplitPage, hits: Hits, in_title: set[Term], weights: Weights, scores: list[float]
) -> None:
    """Raise the score of a passage that defines what the query names, and of the rest of its entry."""
    strengths = _definition_strengths(page, hits, in_title, weights)
    if not strengths:
        return
    inherited = 0.0
    for index, passage in enumerate(page.passages):
        if index in page.context:
            if not passage.is_page_marker and (passage.heading_level or not page.texts[index].endswith(":")):
                inherited = 0  # another entry begins
            continue
        before = index - len(passage.labels) - 1
        names = (before, *passage.labels) if before in passage.headings else passage.labels
        if not inherited and strengths.keys().isdisjoint((*names, index)):
            continue
        strength = max(strengths.get(name, 0) for name in (*names, index))
        own = scores[index] + _DEFINITION_BONUS * strength
        scores[index] = max(own, inherited)
        inherited = _ENTRY_DECAY * max(inherited, strength * own if names else 0)


def _definition_strengths(
    page: SplitPage, hits: Hits, in_title: set[Term], weights: Weights
) -> dict[int, float]:
    """Return from 0 to 1 how well the query and a name in each passage account for each other."""
    # The words of the title choose the page, and the others choose the entry.
    telling = {term: weight for term, weight in weights.items() if term not in in_title} or weights
    total = sum(telling.values())
    shares: dict[int, dict[Term, float]] = defaultdict(dict)
    for term in weights:
        for index in hits[term]:
            shares[index][term] = telling.get(term, 0) / total

    strengths = {}
    for index, found in shares.items():
        passage = page.passages[index]
        if sum(found.values()) >= _MIN_DEFINED_SHARE and not passage.is_code and passage.heading_level != 1:
            names = _defined_names(page.texts[index])
            if strength := max((_agreement(name, found) for name in names), default=0):
                strengths[index] = strength
    return strengths


def _defined_names(text: str) -> Iterator[str]:
    for match in _DEFINED_NAME.finditer(text):
        names = match["name"].split(", ")  # -a, --all
        yield from names
        last_word = names[-1].rpartition(" ")[2]
        if match["call"] or "." in last_word.rstrip(".*"):  # class pathlib.Path(
            yield last_word


def _agreement(name: str, shares: Weights) -> float:
    """Multiply the share of the query that is in `name` by the share of `name` that is in the query."""
    folded = fold(name)
    covered: set[int] = set()
    share = 0.0
    for term, term_share in shares.items():
        if match := term.search(name, folded):
            covered.update(range(*match.span()))
            share += term_share
    if not share:
        return 0
    places = {letter.start() for letter in _LETTERS.finditer(folded)} or covered
    return (share * len(places & covered) / len(places)) ** 2
