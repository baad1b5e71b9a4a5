"""The words of a source that are closest to a claim, and the fragment that leads to them."""

import math
import re
import urllib.parse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from openclaw_tools.output.citations.addresses import UNSPACED
from openclaw_tools.output.citations.citation import Citation, Excerpt
from openclaw_tools.output.citations.figures import values_in
from openclaw_tools.output.citations.markdown import CELL_BREAK, plain_blocks
from openclaw_tools.output.sanitize import inert

MAX_QUOTE = 300

_ABBREVIATIONS = "Mr Mrs Ms Dr Prof St Mt Jr Sr Gen Sen Rep Gov Rev Lt Col Capt Inc Co Corp Bros v vs e.g i.e"
_BEFORE_A_NUMBER = "No no p pp Fig Vol c ca approx Jan Feb Mar Apr Aug Sep Sept Oct Nov Dec"
FULL_STOP = (
    r"[.!?؟](?<!\b[A-Z]\.)"
    + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS.split())
    + "".join(rf"(?!(?<=\b{word}\.)\s\d)" for word in _BEFORE_A_NUMBER.split())
    + "[\"'”’»)]*+"
)
"""A mark that ends a sentence if a space and no small letter follow it."""
WIDE_FULL_STOP = r"[。！？।][」』”）]*+"

_SENTENCE_END = re.compile(rf"{FULL_STOP} (?![a-z])|{WIDE_FULL_STOP} ?")
# What passage search writes between passages, and the ellipses of vendors' snippets.
_GAP = re.compile(
    r"\[…\](?: \([\d,]+ \w+ rows?[^()]*\))*|^\[From the page\]$|(?<!\S)(?:\.\.\.|…)|(?:\.\.\.|…)(?!\S)"
)
_PDF_PAGE = re.compile(r"^(?:## Page (\d{1,5})|\[Page (\d{1,5})\])$", re.MULTILINE)
# A word's first five letters stand for its inflections. Scripts with no spaces go by pairs of characters.
_LETTER = rf"[^\W\d_{UNSPACED}]"
_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|(\d+(?:[.,]\d+)*)|({_LETTER}{{1,5}}){_LETTER}*")
_STOP_WORDS = frozenset(
    """a also an and are as at be been but by for from had has have he her his in is it its of on or s she
    that the their they this to was were which who with""".split()
)
_PART = re.compile(r".{1,75}(?:[ \n、，；]|\Z)|.{1,75}", re.DOTALL)  # of a sentence that is too long to quote
_WORD_END = re.compile(r"(?<=\S)(?=[ 、，。；：])")
_DIRECTIVE_CHARS = 30  # at each end of a quote: enough to be found once, and few enough to be found at all


class Quote(NamedTuple):
    """Words of a source. `place` is the PDF page or the section that they are in, if that is known."""

    text: str
    place: str
    directive: str
    """The text fragment with which a browser scrolls to the words and marks them."""


class _Sentence(NamedTuple):
    text: str  # with the space that follows it
    terms: frozenset[str]
    place: str
    stretch: int  # the same for sentences with nothing left out between them


class SourceText:
    """What the tools returned from one source, read once for all the claims that cite it.

    Passage ranking does not serve here: it gathers scattered passages, and a link needs one run of words.
    """

    def __init__(self, source: Citation) -> None:
        self._sentences: list[_Sentence] = []
        stretches = (stretch for excerpt in source.excerpts for stretch in _stretches(excerpt))
        for index, (place, blocks) in enumerate(stretches):
            self._sentences += (
                _Sentence(text, _terms(text), place, index) for block in blocks for text in _sentences(block)
            )
        self._holders: dict[str, list[int]] = defaultdict(list)
        for index, sentence in enumerate(self._sentences):
            for term in sentence.terms:
                self._holders[term].append(index)
        dates = [excerpt.published[:10] for excerpt in source.excerpts]
        pages = {sentence.place for sentence in self._sentences if is_pdf_page(sentence.place)}
        text = "".join(sentence.text for sentence in self._sentences)
        self.values = values_in("\n".join([text, source.title or "", *dates, *pages]))

    def __bool__(self) -> bool:
        return bool(self._sentences)

    def quote(self, claim: str, place: str = "") -> Quote | None:
        """The neighbouring sentences that have most of the claim's rarer words, or None if none has any.

        If some of the text is from `place`, the quote is too.
        """
        weights = {
            term: math.log(1 + len(self._sentences) / len(self._holders[term]))
            for term in _terms(claim) & self._holders.keys()
        }
        starts = sorted({index for term in weights for index in self._holders[term]})
        if place:
            starts = [index for index in starts if self._sentences[index].place == place] or starts

        def merit(run: Sequence[_Sentence]) -> tuple[float, int]:
            terms = {term for sentence in run for term in sentence.terms & weights.keys()}
            return math.fsum(weights[term] for term in terms), -len(run)

        best = max((run for start in starts for run in self._runs(start)), key=merit, default=None)
        if best is None:
            return None
        text = "".join(sentence.text for sentence in best).strip()
        return Quote(inert(text.replace("\n", " "))[:MAX_QUOTE], best[0].place, _directive(text))

    def _runs(self, start: int) -> Iterator[Sequence[_Sentence]]:
        """The runs of sentences from `start` on that fit in a quote."""
        length = 0
        for end in range(start, len(self._sentences)):
            sentence = self._sentences[end]
            length += len(sentence.text)
            if length > MAX_QUOTE + 1 or sentence.stretch != self._sentences[start].stretch:
                return
            yield self._sentences[start : end + 1]


def is_pdf_page(place: str) -> bool:
    return place.startswith("page=") or "&page=" in place


def _stretches(excerpt: Excerpt) -> Iterator[tuple[str, list[str]]]:
    """Each unbroken run of an excerpt's blocks, with its place."""
    for place, markdown in _pdf_pages(excerpt):
        blocks: list[str] = []
        for block in plain_blocks(markdown):
            first, *after_gaps = _GAP.split(block)
            blocks.append(first)
            for rest in after_gaps:
                yield place, blocks
                blocks = [rest]
        yield place, blocks


def _pdf_pages(excerpt: Excerpt) -> Iterator[tuple[str, str]]:
    """An excerpt's text, cut at the lines with which extraction starts each page of a PDF."""
    place, position = excerpt.place, 0
    for heading in _PDF_PAGE.finditer(excerpt.text):
        number, text = int(heading[1] or heading[2]), excerpt.text[position : heading.start()]
        if not position and number > 1 and "[…]" not in text:  # read from the middle of the page before
            place = f"page={number - 1}"
        yield place, text
        place, position = f"page={number}", heading.end()
    yield place, excerpt.text[position:]


def _sentences(block: str) -> Iterator[str]:
    """A block's sentences, the last with a line end. One that is too long for a quote comes in parts."""
    block = " ".join(block.split())
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(block)), len(block)]:
        sentence = block[start:end] + ("\n" if start < end == len(block) else "")
        if len(sentence) > MAX_QUOTE:
            yield from _PART.findall(sentence)
        elif sentence:
            yield sentence
        start = end


def _terms(text: str) -> frozenset[str]:
    return frozenset(map("".join, _TERM.findall(text.casefold()))) - _STOP_WORDS


def _directive(text: str) -> str:
    """A text fragment for a quote: its first and last words, each within one block or cell of the page."""
    blocks = text.replace(CELL_BREAK, "\n").split("\n")
    first, last = blocks[0], blocks[-1]
    head = _WORD_END.search(first, _DIRECTIVE_CHARS)
    start = first[: head.start()] if head else first
    if len(blocks) == 1:
        last = first[len(start) :]
    cuts = [cut.start() + 1 for cut in _WORD_END.finditer(last, 0, max(len(last) - _DIRECTIVE_CHARS, 0))]
    end = last[cuts[-1] if cuts else 0 :].strip(" 、，。；：")
    terms = (urllib.parse.quote(term.strip(), safe="", errors="ignore") for term in (start, end) if term)
    return ":~:text=" + ",".join(terms).replace("-", "%2D")
