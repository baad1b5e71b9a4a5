"""Each citation with its sentence, and with what its source said."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from openclaw_tools.output.citations.addresses import Target
from openclaw_tools.output.citations.citation import Citation
from openclaw_tools.output.citations.figures import missing_figures
from openclaw_tools.output.citations.markdown import plain_blocks
from openclaw_tools.output.citations.numbering import Numbering
from openclaw_tools.output.citations.quotes import FULL_STOP, WIDE_FULL_STOP, Quote, SourceText, is_pdf_page
from openclaw_tools.output.citations.references import MARKER, SOURCES_LABEL
from openclaw_tools.output.fields import split_place
from openclaw_tools.output.sanitize import strip_controls

# While the markup is taken off, a citation is its index between two code points that no text may use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_RESERVED = re.compile(f"[{_OPEN}{_CLOSE}]")
_INDEX = re.compile(rf"{_OPEN}(\d+){_CLOSE}")
_ONE = rf"{_OPEN}\d*{_CLOSE}"
_SEVERAL = rf"{_ONE}(?:[ ,;、，]*+{_ONE})*+"
_CITATIONS = rf"(?:[(（\[](?:[^()（）\[\]{_OPEN}]{{0,60}}+{_SEVERAL})++[)）\]]|{_SEVERAL})"
# "(BBC News [1])" and "(bbc.com [1])" only name a source, but "(up 12% [1])" is part of the claim.
_WORD = rf"[^\s()（）\[\]{_OPEN}]"
_NAME = rf"[ ,;]*+(?:(?:(?:[A-Z]|[\w-]++\.[a-z]|see\b|sources?\b|\d{{4}}\b){_WORD}*+ ?){{1,6}})?"
_CITATIONS_AND_SPACE = re.compile(rf" ?(?:[(（\[](?:{_NAME}{_SEVERAL})++[)）\]]|{_SEVERAL})")
# Citations after a full stop belong to the sentence before it.
_SENTENCE_END = re.compile(
    rf"""
      {FULL_STOP} (?:\s?{_CITATIONS})* (?:\s(?![a-z])|\Z)
    | {WIDE_FULL_STOP} (?:\s?{_CITATIONS})*
    | {_CLOSE}[)\]]? (?:[.!?](?:\s|\Z)|\n(?![a-z]))
    """,
    re.VERBOSE,
)
_TAG = re.compile(r"</?(?:su[pb]|br|p|div|span|[uo]l|li|t[dhr]|[bi]|em|strong)(?: [^<>]*+)?/?>")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) ")
_POINTER = re.compile(rf"\W*+(?:(?:see|see also|via|{SOURCES_LABEL.pattern})\W*+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    """A sentence that cites a source, beside what that source said. Whether it is true is for the reader.

    Attributes:
        text: The sentence, without its markup and its citations.
        source: The page that it cites.
        number: The source's number in the answer.
        quote: The closest words among what the tools returned from the source, as plain text of at most 300
            characters. It is None if they returned no text, or none with a word of the claim.
        link: The source's address, with the place that the model named or the place of the quote.
        missing_figures: The sentence's numbers that are not in what was returned from the sources it cites.
    """

    text: str
    source: Citation
    number: int
    quote: str | None
    link: str
    missing_figures: tuple[str, ...]


def find_claims(text: str, numbering: Numbering) -> tuple[Claim, ...]:
    """A claim for each citation, in the answer's order."""
    edits = (edit for edit in numbering.edits if not edit.is_label)
    targets = [part for edit in edits for part in edit.parts if isinstance(part, Target)]
    texts = {source: SourceText(source) for source in {target.source for target in targets}}
    sentences = _cited_sentences(text, numbering)
    claims = {}
    # A citation in markup that shows no text, such as a comment, has no sentence.
    placed = {index for _, indexes in sentences for index in indexes}
    for sentence, indexes in [*sentences, ("", sorted(set(range(len(targets))) - placed))]:
        cited = {targets[index] for index in indexes}
        missing = missing_figures(sentence, [texts[source].values for source, _ in cited])
        quotes = {target: texts[target.source].quote(sentence, target.place) for target in cited}
        for index in indexes:
            source, quote = targets[index].source, quotes[targets[index]]
            claims[index] = Claim(
                text=sentence,
                source=source,
                number=numbering.numbers[source],
                quote=quote.text if quote else None,
                link=_link(targets[index], quote),
                missing_figures=missing if texts[source] else (),
            )
    return tuple(claims[index] for index in range(len(targets)))


def _cited_sentences(text: str, numbering: Numbering) -> list[tuple[str, list[int]]]:
    """The answer's sentences, each with the indexes of its citations."""
    sentences: list[tuple[str, list[int]]] = []
    for block in _marked_blocks(text, numbering):
        # An address that is a list's whole item is one of the answer's sources, not the last sentence's.
        can_point_back = bool(sentences) and not _LIST_ITEM.match(block)
        plain = "\n".join(plain_blocks(_TAG.sub(" ", block).strip()))
        plain = MARKER.sub(_OPEN + _CLOSE, plain)
        start = 0
        for end in [*(found.end() for found in _SENTENCE_END.finditer(plain)), len(plain)]:
            marked, start = " ".join(plain[start:end].split()), end
            indexes = [int(index) for index in _INDEX.findall(marked)]
            words = strip_controls(_CITATIONS_AND_SPACE.sub("", marked)).strip("| ")
            if not _POINTER.fullmatch(words):
                sentences.append((words, indexes))
                can_point_back = True
            elif can_point_back:
                sentences[-1][1].extend(indexes)
    return [(words, indexes) for words, indexes in sentences if indexes]


def _marked_blocks(text: str, numbering: Numbering) -> Iterator[str]:
    """The Markdown of each block of prose as it was edited, with an index for each citation."""
    text = _RESERVED.sub(" ", text)
    starts = [edit.span.start for edit in numbering.edits]
    indexes = count()
    position = 0
    for start, end in numbering.prose:
        pieces, position = [], max(position, start)
        for edit in numbering.edits[bisect_left(starts, start) : bisect_left(starts, end)]:
            pieces.append(text[position : edit.span.start])
            for part in () if edit.is_label else edit.parts:
                pieces.append(part if isinstance(part, str) else f"{_OPEN}{next(indexes)}{_CLOSE}")
            position = edit.span.end
        yield "".join(pieces) + text[position:end]


def _link(target: Target, quote: Quote | None) -> str:
    page, own_place = split_place(target.source.url)
    place = target.place or (quote.place if quote else own_place)
    if quote and not is_pdf_page(place):
        place = place if ":~:" in target.place else place.partition(":~:")[0] + quote.directive
    if not place:
        return page
    follows_route = "#" in page and place.startswith(":~:")
    return f"{page}{place}" if follows_route else f"{page}#{place}"
