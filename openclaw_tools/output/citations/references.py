"""The numbers that a model wrote itself, and its own list of what they stand for."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from openclaw_tools.output.citations.addresses import Address, Target
from openclaw_tools.output.citations.markdown import Span

_NUMBER = r"[1-9][0-9]{0,2}"
_RANGE = re.compile(rf"({_NUMBER})(?: ?[-–] ?({_NUMBER}))?")
_NUMBERS = rf"{_NUMBER}(?:[ ]?[-–,;，、][ ]?\^?{_NUMBER})*+"
_RAISED = "[¹²³⁴-⁹][⁰¹²³⁴-⁹]?"
_AFTER_A_WORD = r"(?:(?<=[^\W\d]{3})|(?<=[.,;:!?%”。]))"  # and so no exponent, as in m² or 10⁶
MARKER = re.compile(
    rf"""
      (?:\\?\[|【) (?:\^|\#|(?i:sources?|ref)[.:]?[ ])? {_NUMBERS} (?:†[^\]】\n]{{0,40}})? (?:\\?\]|】)
    | {_AFTER_A_WORD} (?: <sup>{_NUMBERS}</sup> | {_RAISED}(?:,{_RAISED})*+ ) (?![\w(])
    """,
    re.VERBOSE,
)
"""`[1]`, `[1, 2]`, `[1-3]`, `[^1]`, `word¹` and their like."""

_SOURCES = (
    r"(?:sources?|references?|citations?|links|footnotes|bibliography|works cited|quellen?|fuentes?"
    r"|referencias|références|fontes?|fonti|bronnen|источники"
    r"|来源|來源|参考(?:资料|文献|链接)?|出典|출처|참고 ?(?:자료|문헌))"
    r"(?: used| cited| consulted| I used)?"
)
SOURCES_LABEL = re.compile(rf"[#*_ ]*+{_SOURCES}[*_ ]*+(?:[:：][*_ ]*+|\s*\Z)", re.IGNORECASE)
"""What stands before a list of sources, such as "Sources:"."""
_HEADING = re.compile(
    rf"[^\w\n]*?(?:[^\n.]{{0,30}}\b(?:the|my|and|&|key|cited|relevant) )?{SOURCES_LABEL.pattern}\s*",
    re.IGNORECASE,
)

_LINE = re.compile(r"[^\r\n]+")
_BRACKETED = rf"(?P<bold>\*\*|)(?:\\?\[|【)\^?{_NUMBER}(?:\\?\]|】)(?!\()(?P=bold):?"
_ENTRY_START = re.compile(
    rf"[ \t>]*+(?:[-*+] +)?(?P<label>{_BRACKETED}|{_RAISED}|(?P<ordinal>{_NUMBER})[.)](?= ))"
)
_INLINE_ENTRY_START = re.compile(rf"(?P<label>{_BRACKETED})(?P<ordinal>)")
_CONTINUATION = re.compile(r"[ \t]|<?https?://|www\.|URL:")
_SEPARATORS = tuple("-–—:：,，|(")
_DECORATION = " \t\r\n*_"
_MAX_RANGE = 20
_MAX_TITLE_CHARS = 120
_MAX_DATE_CHARS = 16


class Marker(NamedTuple):
    """Numbers that the model wrote in brackets."""

    span: Span
    numbers: tuple[int, ...]


@dataclass
class Entry:
    """An item of the model's list. `label` is its "[1]" or "1."."""

    number: int
    span: Span
    label: Span
    is_ordinal: bool
    addresses: Sequence[Address] = ()

    @property
    def target(self) -> Target | None:
        return self.addresses[0].target if self.addresses else None

    @property
    def lengths_beside_address(self) -> tuple[int, int]:
        """How many characters stand before its address, and after it."""
        before = self.addresses[0].span.start - self.label.end
        own = sum(address.span.end - address.span.start for address in self.addresses)
        return before, self.span.end - self.label.end - before - own

    @property
    def only_names_a_source(self) -> bool:
        """Whether it leads to one source, and says no more of it than a title, an author and a date."""
        if not self.target or any(address.target != self.target for address in self.addresses):
            return False
        before, after = self.lengths_beside_address
        return before <= _MAX_TITLE_CHARS and after <= _MAX_DATE_CHARS


@dataclass
class ReferenceList:
    """Entries that follow each other.

    Attributes:
        heading: The words above them, if those call them sources.
        is_other_list: Whether those words call them something else, as "Steps:" does.
    """

    heading: Span | None
    entries: list[Entry] = field(default_factory=list)
    is_other_list: bool = False


def find_markers(text: str, stretches: Iterable[Span]) -> Iterator[Marker]:
    for start, end in stretches:
        for found in MARKER.finditer(text, start, end):
            yield Marker(Span(*found.span()), tuple(_numbers(found[0])))


def find_lists(
    text: str, prose: Sequence[Span], addresses: Sequence[Address], markers: Sequence[Marker]
) -> Iterator[ReferenceList]:
    """The model's own lists of sources. Steps and claims are numbered too, and must not pass for one."""
    starts = [address.span.start for address in addresses]
    first_mentions = {number: span.start for span, numbers in reversed(markers) for number in numbers}
    for listed in _numbered_runs(text, prose):
        for entry in listed.entries:
            entry.addresses = addresses[slice(*(bisect_left(starts, offset) for offset in entry.span))]
        if listed.entries[0].is_ordinal:
            start = listed.entries[0].span.start
            is_cited = any(first_mentions.get(entry.number, start) < start for entry in listed.entries)
            looks_like_one = all(_is_reference(text, entry) for entry in listed.entries)
            if is_cited and not listed.is_other_list and (listed.heading or looks_like_one):
                yield listed
        elif listed.heading:
            yield listed
        else:
            yield ReferenceList(None, [entry for entry in listed.entries if _is_reference(text, entry)])


def _numbers(marker: str) -> Iterator[int]:
    for first, last in _RANGE.findall(normalize("NFKC", marker.partition("†")[0])):
        low, high = int(first), int(last or first)
        yield from range(low, high + 1) if 0 <= high - low <= _MAX_RANGE else (low, high)


def _numbered_runs(text: str, prose: Sequence[Span]) -> list[ReferenceList]:
    """Each run of lines that start with a number, and each line such as "Sources: [1] … [2] …"."""
    runs: list[ReferenceList] = []
    run: ReferenceList | None = None
    above = Span(0, 0)
    for line in (Span(*found.span()) for block in prose for found in _LINE.finditer(text, *block)):
        if start := _ENTRY_START.match(text, *line):
            entry = _entry(start, line.end)
            if not run or run.entries[-1].is_ordinal != entry.is_ordinal:
                runs.append(run := _list_below(text, above))
            run.entries.append(entry)
        elif run and _CONTINUATION.match(text, *line) and line.start - run.entries[-1].span.end <= 2:
            run.entries[-1].span = Span(run.entries[-1].span.start, line.end)
        elif (label := SOURCES_LABEL.match(text, *line)) and _ENTRY_START.match(text, label.end(), line.end):
            starts = list(_INLINE_ENTRY_START.finditer(text, label.end(), line.end))
            ends = [*(start.start() for start in starts[1:]), line.end]
            run = ReferenceList(Span(*label.span()), list(map(_entry, starts, ends))) if starts else None
            runs += [run] if run else []
        else:
            run = None
        above = line
    return runs


def _list_below(text: str, line: Span) -> ReferenceList:
    if _HEADING.fullmatch(text, *line):
        return ReferenceList(line)
    words = text[line.start : line.end].strip()
    return ReferenceList(None, is_other_list=words.startswith("#") or words.endswith((":", "：", "**")))


def _entry(start: re.Match[str], end: int) -> Entry:
    number = next(_numbers(start["label"]))
    return Entry(number, Span(start.start(), end), Span(*start.span("label")), bool(start["ordinal"]))


def _is_reference(text: str, entry: Entry) -> bool:
    """Whether an entry's address stands apart from its words, as in no sentence that cites it."""
    if not entry.addresses or MARKER.search(text, entry.label.end, entry.addresses[0].span.start):
        return False
    address = entry.addresses[0]
    before = text[entry.label.end : address.span.start].strip(_DECORATION)
    after = text[address.span.end : entry.span.end].strip(_DECORATION)
    if entry.is_ordinal:
        is_apart = not before or before.endswith(_SEPARATORS[:-1])
        return is_apart and (not after or (not before and after.startswith(_SEPARATORS)))
    if before.partition(" ")[0].isalpha() and before[0].islower():  # "[1] says that…"
        return False
    is_apart = not before or not address.words or before.endswith((*_SEPARATORS, "."))
    return is_apart and not after[:1].isalnum()
