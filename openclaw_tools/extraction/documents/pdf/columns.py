"""Columns of prose in reading order. Most PDFs are drawn in that order, and are left as they are."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from openclaw_tools.extraction.documents.pdf.layout import RIGHT_TO_LEFT, Line, Span

_MIN_LINES = 3
_MIN_PROSE_CHARS = 22
_MIN_FILL = 0.75  # of its column's width, for a line to be full
_MIN_FULL_SHARE = 0.6
_MIN_RUN_ON_SHARE = 0.5
_MAX_WIDTH_RATIO = 2.5
_MAX_GUTTERS = 6


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Put one column after the other where they were drawn row by row, or the second first."""
    starts = Counter(round(span.left) for line in lines for span in line.spans if _is_long(span))
    margins = sorted(start for start, count in starts.most_common(_MAX_GUTTERS) if count >= _MIN_LINES)
    for margin in margins[1:]:
        lines = list(_around_gutter(lines, margin - 2))
    return lines


def _around_gutter(lines: list[Line], gutter: float) -> Iterator[Line]:
    """A line that crosses the gutter, such as a title, stays where it is."""
    stretches = groupby(lines, lambda line: any(span.left < gutter < span.right for span in line.spans))
    for crosses, stretch in stretches:
        yield from stretch if crosses else _parted(list(stretch), gutter)


def _parted(lines: list[Line], gutter: float) -> list[Line]:
    """Return the lines on the left of the gutter and then those on its right, if both are prose."""
    prose = [span for line in lines for span in line.spans if _is_long(span)]
    sides = [span.left > gutter for span in prose]
    returns = sum(before and not after for before, after in pairwise(sides))
    if not returns or (returns == 1 and not sides[0]) or RIGHT_TO_LEFT.search(prose[0].text):
        return lines
    left, right = (
        [Line(spans) for line in lines if (spans := [s for s in line.spans if (s.left > gutter) == side])]
        for side in (False, True)
    )
    widths = _prose_width([line.spans[-1] for line in left]), _prose_width([line.spans[0] for line in right])
    return left + right if 0 < max(widths) <= _MAX_WIDTH_RATIO * min(widths) else lines


def _prose_width(spans: list[Span]) -> float:
    """Return the width of a column whose lines fill it and run on into each other, or else 0."""
    width = max(span.right - span.left for span in spans)
    full = sum(_is_long(span) and span.right - span.left >= _MIN_FILL * width for span in spans)
    run_on = sum(span.text[0].isalpha() and not span.text[0].isupper() for span in spans)
    is_filled = full >= max(_MIN_LINES - 1, _MIN_FULL_SHARE * len(spans))
    return width if is_filled and run_on >= _MIN_RUN_ON_SHARE * len(spans) else 0


def _is_long(span: Span) -> bool:
    return len(span.text) >= _MIN_PROSE_CHARS
