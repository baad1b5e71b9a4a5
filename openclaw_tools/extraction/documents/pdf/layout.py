"""What stands on a PDF's page.

Positions are in points, with the page turned so that most of its text is upright. Heights grow upwards.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# PDFium joins a word that a hyphen broke across lines, and leaves this mark in it.
LINE_END_HYPHEN = "\ufffe"

BULLETS = tuple("•◦▪■●○‣")
MARKER = re.compile(r"[^\w\s]|o|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4})[.)]|\[\w{1,12}\]|\d{1,2}(?:\.\d{1,2})+\.")
"""The bullet, number or letter of a list's item."""

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")

_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]{2}")
_OPEN_END = re.compile(rf"(?:{LINE_END_HYPHEN}|\w[-–—/])$")

Direction = tuple[float, float]
"""The unit vector of writing."""


def upright(x: float, y: float, direction: Direction) -> tuple[float, float]:
    """Return where a point is once the page is turned to read text of this direction."""
    cos, sin = direction
    return x * cos + y * sin, y * cos - x * sin


class Font(NamedTuple):
    name: str = ""
    is_bold: bool = False
    is_monospaced: bool = False
    is_math: bool = False


@dataclass(slots=True, eq=False)
class Span:
    """Text that a wide gap or a ruling line parts from the rest of its line."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: Font

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class Line:
    """Spans that stand side by side. Its baseline, size and font are those of the longest."""

    __slots__ = ("baseline", "font", "left", "right", "size", "spans", "text")

    def __init__(self, spans: list[Span]) -> None:
        self.spans, longest = spans, spans[0]
        self.text, self.left, self.right = longest.text, longest.left, longest.right
        for span in spans[1:]:
            self.text += f" {span.text}"
            self.left, self.right = min(self.left, span.left), max(self.right, span.right)
            longest = span if len(span.text) > len(longest.text) else longest
        self.baseline, self.size, self.font = longest.baseline, longest.size, longest.font


class Rule(NamedTuple):
    """A ruling line. A horizontal one is `at` a height, and runs from `start` on the left to `end`."""

    at: float
    start: float
    end: float


class Ruling(NamedTuple):
    """A set of rules."""

    horizontal: list[Rule]
    vertical: list[Rule]


@dataclass(slots=True, eq=False)
class Table:
    rows: list[list[str]]


@dataclass(slots=True, eq=False)
class Paragraph:
    """Lines that are set close together in one style. It is a heading if it has a `level`."""

    lines: list[Line]
    level: int = 0

    @property
    def text(self) -> str:
        return unwrapped(line.text for line in self.lines)


@dataclass(slots=True, eq=False)
class PdfPage:
    """A page as it is read, with its `lines`, and as it is understood, with its `blocks`."""

    number: int
    lines: list[Line]
    rules: Ruling
    bottom: float
    top: float
    is_scan: bool
    blocks: list[Paragraph | Table] = field(default_factory=list)


class Body(NamedTuple):
    """The style of a document's running text. `leading` is from baseline to baseline, in ems."""

    size: float
    font: Font
    leading: float


def unwrapped(lines: Iterable[str]) -> str:
    """Return the lines of a cell or a heading as one."""
    text = ""
    for line in filter(None, lines):
        text += (space_between(text, line) if text else "") + line
    return text


def space_between(above: str, below: str) -> str:
    """Return what a line's end stands for in running text."""
    return "" if _OPEN_END.search(above[-2:]) or _UNSPACED.match(above[-1] + below[0]) else " "


def rows_of(spans: list[Span]) -> list[Line]:
    """Group spans into lines by where they stand, whatever the order in which they were drawn."""
    rows: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: -span.baseline):
        if rows and rows[-1][0].baseline - span.baseline < span.size / 3:
            rows[-1].append(span)
        else:
            rows.append([span])
    return [Line(sorted(row, key=lambda span: span.left)) for row in rows]


def without_spans(lines: list[Line], spans: set[Span]) -> list[Line]:
    """Return what is left of the lines once these spans are taken out."""
    kept = ((line, [span for span in line.spans if span not in spans]) for line in lines)
    return [line if len(rest) == len(line.spans) else Line(rest) for line, rest in kept if rest]
