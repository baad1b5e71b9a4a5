"""An answer with our numbers in place of its links, its addresses and the model's own numbers."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from openclaw_tools.output.citations.addresses import Address, AddressFinder, Target
from openclaw_tools.output.citations.citation import Citation
from openclaw_tools.output.citations.markdown import Span, gaps, outermost, read_layout
from openclaw_tools.output.citations.references import Entry, Marker, ReferenceList, find_lists, find_markers

_NUMBER_AS_WORDS = re.compile(r"[\\\[^ ]*+(?:(?P<number>\d{1,2})|(?<=\^)\w+|\d{3}(?=\\?\]))?[\\\] ]*+")
_LINE_END = re.compile(r"\r\n?|\n|")


class Edit(NamedTuple):
    """What takes the place of a stretch of the answer: text, and citations of sources.

    `is_label` marks the number of an entry in the model's list, which is no claim's citation.
    """

    span: Span
    parts: Sequence[str | Target] = ()
    is_label: bool = False


class Numbering:
    """The edits that number an answer's citations.

    Attributes:
        prose: The answer's paragraphs, headings and table rows.
        edits: In order. None overlaps another.
        numbers: The number of each source that the answer names, in order of first mention.
        unseen: The addresses that are in no source.
        unresolved: The model's numbers that lead to no source. No source gets one of them.
    """

    def __init__(self, text: str, sources: Sequence[Citation]) -> None:
        self._text = text
        self._finder = AddressFinder(text, sources)
        self._engine_numbers = _engine_numbers(sources)
        self._entries: dict[int, list[Entry]] = {}
        self._listed_only: list[Target] = []
        self._unresolved: set[int] = set()

        layout = read_layout(text)
        literals = [span for span in layout.literals if text[slice(*span)] not in ("<sup>", "</sup>")]
        taken = [*literals, *(link.span for link in layout.links)]
        bare = [address for gap in gaps(layout.prose, taken) for address in self._finder.bare(gap)]
        addresses = sorted([*self._finder.links(layout), *bare], key=lambda address: address.span)
        markers = list(find_markers(text, gaps(layout.prose, [*taken, *(address.span for address in bare)])))
        lists = list(find_lists(text, layout.prose, addresses, markers))

        self.prose = layout.prose
        self.edits = self._edits(addresses, markers, lists)
        self.unseen = self._unseen(addresses, layout.literals)
        self.unresolved = tuple(sorted(self._unresolved))
        cited = [part for edit in self.edits for part in edit.parts if isinstance(part, Target)]
        named = dict.fromkeys(target.source for target in cited + self._listed_only)
        free = (number for number in count(1) if number not in self._unresolved)
        self.numbers: dict[Citation, int] = dict(zip(named, free, strict=False))

    def _edits(
        self, addresses: Sequence[Address], markers: Sequence[Marker], lists: Sequence[ReferenceList]
    ) -> list[Edit]:
        entries = [entry for listed in lists for entry in listed.entries]
        for entry in entries:
            self._entries.setdefault(entry.number, []).append(entry)
        labels = {offset for entry in entries for offset in range(*entry.label)}
        markers = [marker for marker in markers if marker.span.start not in labels]
        cited = {number for marker in markers for number in marker.numbers}
        edits = [
            *(edit for listed in lists for edit in self._list_edits(listed, cited)),
            *(edit for address in addresses for edit in self._address_edits(address)),
            *(edit for marker in markers for edit in self._marker_edits(marker)),
        ]
        return outermost(edits)

    def _list_edits(self, listed: ReferenceList, cited: set[int]) -> Iterator[Edit]:
        """Take out the entries that our list replaces. The others stay, under their new numbers."""
        removed = 0
        for entry in listed.entries:
            target = self._target_of(entry)
            if not target:
                self._unresolved.add(entry.number)
            # With no heading and no mention, a few words beside an address may be a claim.
            elif entry.only_names_a_source and (
                listed.heading or entry.number in cited or sum(entry.lengths_beside_address) <= 1
            ):
                removed += 1
                self._listed_only.append(target)
                yield Edit(self._with_line_end(entry.span))
                continue
            if entry.is_ordinal:  # Markdown would count the remaining items anew
                yield Edit(entry.label, ["- ", target or f"[{entry.number}]"], is_label=True)
            elif target:
                yield Edit(entry.label, [target], is_label=True)
        if listed.heading and removed == len(listed.entries):
            yield Edit(self._with_line_end(listed.heading))

    def _address_edits(self, address: Address) -> Iterator[Edit]:
        span, _, target, words, is_definition = address
        shown = self._text[slice(*words)] if words else ""
        as_number = _NUMBER_AS_WORDS.fullmatch(shown)
        if target is None:
            if as_number and as_number["number"]:
                self._unresolved.add(int(as_number["number"]))
        elif is_definition:
            self._listed_only.append(target)
            yield Edit(span)
        elif not words or as_number or self._is_address_of(shown, target.source):
            yield Edit(span, [target])
        else:
            yield Edit(Span(span.start, words.start))
            # Brackets in the words were no citation, but would look like one once the link is gone.
            self._unresolved.update(n for marker in find_markers(self._text, [words]) for n in marker.numbers)
            yield Edit(Span(words.end, span.end), [" ", target])

    def _marker_edits(self, marker: Marker) -> Iterator[Edit]:
        targets = {number: self._resolve(number, marker.span.start) for number in marker.numbers}
        self._unresolved.update(number for number, target in targets.items() if not target)
        if any(targets.values()):
            parts = dict.fromkeys(target or f"[{number}]" for number, target in targets.items())
            yield Edit(marker.span, [piece for part in parts for piece in (" ", part)][1:])

    def _resolve(self, number: int, position: int) -> Target | None:
        """What a number stands for. Where each section has its own list, the next one below decides."""
        entries = self._entries.get(number)
        if not entries:
            return self._engine_numbers.get(number)
        below = bisect_left(entries, position, key=lambda entry: entry.span.start)
        return self._target_of(entries[min(below, len(entries) - 1)])

    def _target_of(self, entry: Entry) -> Target | None:
        return entry.target if entry.addresses else self._engine_numbers.get(entry.number)

    def _unseen(self, addresses: Sequence[Address], literals: Sequence[Span]) -> tuple[str, ...]:
        in_code = [address for span in literals for address in self._finder.bare(span)]
        in_words = [
            address
            for link in addresses
            if link.target and link.words
            for address in self._finder.bare(link.words)
            if "/" in address.url  # a bare host there only names the site
        ]
        found = sorted([*addresses, *in_code, *in_words], key=lambda address: address.span)
        return tuple(dict.fromkeys(address.url for address in found if not address.target))

    def _is_address_of(self, words: str, source: Citation) -> bool:
        target = self._finder.target(words.strip("`<> "))
        return target is not None and target.source is source

    def _with_line_end(self, span: Span) -> Span:
        """The span with its line's end, if it fills the line."""
        end = _LINE_END.match(self._text, span.end)
        starts_line = self._text[span.start - 1 : span.start] in ("", "\n", "\r")
        return Span(span.start, end.end()) if end and starts_line else span


def _engine_numbers(sources: Sequence[Citation]) -> dict[int, Target | None]:
    """What a query engine's numbers stand for. One that two queries gave to two pages stands for neither."""
    targets: dict[int, Target | None] = {}
    for source in sources:
        for number in {excerpt.number for excerpt in source.excerpts if excerpt.number}:
            targets[number] = None if number in targets else Target(source)
    return targets
