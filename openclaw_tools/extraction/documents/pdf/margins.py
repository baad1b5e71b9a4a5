"""Running headers, running footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from openclaw_tools.extraction.documents.pdf.layout import Body, Line, PdfPage, Span, without_spans

_MARGIN = 0.17  # of the page's height
_MAX_LINES = 4
_MAX_SPANS = 3  # more make a table's row
_MIN_GAP = 1.7  # in ems, between a margin's text and the body
_MAX_SIZE = 1.25  # of the body's; slides repeat their titles
_MIN_PAGE_SHARE = 0.3
_HEIGHT_STEP = 4
_MAX_NUMBER_CHARS = 16  # around a page's number, as in "Page 2 of 10"
_MAX_NUMBER_SIZE = 0.8  # of its line's
_MIN_NUMBERED_LINES = 3

# A page's number opens or closes its text, or stands before the number of pages.
_NUMBER = re.compile(r"^\d{1,4}(?![.,]?\d)|(?<![\d.,])\d{1,4}(?=\W{0,3}$| ?(?:/|\w{2,3}) ?\d+\W?$)")
_ROMAN = re.compile(r"(?i)x{0,3}(?:ix|iv|v?i{0,3})")
# "Table 2" or "Invoice 1002" may count up with the pages too.
_LABEL = re.compile(r"(?i)(?!page|seite|p[aá]g|str|side|sida|sivu)[^\W\d]+ (?:no\.? |#)?\d+(?:[.:].*)?")

_Key = tuple[int, str, int | None]


def drop_running_text(pages: list[PdfPage], body: Body) -> None:
    """Drop the page numbers, and keep text that recurs in the margins only where it first stands."""
    margins = [(page, _margin_spans(page, body)) for page in pages]
    counts = Counter(
        key for page, spans in margins for key in {k for span in spans for k in _keys(span, page)}
    )
    recurring = [
        (page, span, key)
        for page, spans in margins
        for span in dict.fromkeys([*spans, *_known_header(page, counts)])
        if counts[key := max(_keys(span, page), key=counts.__getitem__)] > 1
    ]
    pages_at = Counter(height for height, _ in {(key[0], page.number) for page, _, key in recurring})
    heights = {height for height, count in pages_at.items() if count >= _MIN_PAGE_SHARE * len(pages)}
    seen: set[_Key] = set()
    dropped = {
        span
        for _, spans in margins
        for span in spans
        if _height(span) in heights and _ROMAN.fullmatch(span.text)
    }
    for _, span, key in recurring:
        height, words, offset = key
        if height in heights and (key in seen or (offset is not None and len(words) <= _MAX_NUMBER_CHARS)):
            dropped.add(span)
        seen.add(key)
    for page in pages:
        page.lines = without_spans(page.lines, dropped)


def drop_line_numbers(page: PdfPage) -> None:
    """Drop the small numbers that count the lines of a manuscript or a listing."""
    numbers = [line.spans[0] for line in page.lines if _has_line_number(line)]
    steps = sum(int(below.text) == int(above.text) + 1 for above, below in pairwise(numbers))
    if steps >= _MIN_NUMBERED_LINES:
        page.lines = without_spans(page.lines, set(numbers))


def _has_line_number(line: Line) -> bool:
    """A table's row number is as large as its row, and a footnote's number is raised."""
    first = line.spans[0]
    is_small = first.size < _MAX_NUMBER_SIZE * line.size and abs(first.baseline - line.baseline) < 1
    return is_small and _NUMBER.fullmatch(first.text) is not None


def _margin_spans(page: PdfPage, body: Body) -> list[Span]:
    lines = sorted(page.lines, key=lambda line: line.baseline)
    depth = _MARGIN * (page.top - page.bottom)
    outer = _set_off(lines, page.bottom, depth, body) + _set_off(lines[::-1], page.top, depth, body)
    return [span for line in outer for span in line.spans]


def _known_header(page: PdfPage, counts: Counter[_Key]) -> list[Span]:
    """Return the top line if all of it is in other pages' margins. Above a table it looks like a row."""
    spans = max(page.lines, key=lambda line: line.baseline).spans if page.lines else []
    return spans if all(any(counts[key] > 1 for key in _keys(span, page)) for span in spans) else []


def _set_off(inwards: list[Line], edge: float, depth: float, body: Body) -> list[Line]:
    """Return the lines at an edge of the page that a gap parts from the rest."""
    for count, (line, inner) in enumerate(pairwise(inwards[: _MAX_LINES + 1]), 1):
        is_body = len(line.spans) > _MAX_SPANS or line.size > _MAX_SIZE * body.size
        if is_body or abs(line.baseline - edge) > depth:
            break
        gap = abs(inner.baseline - line.baseline) / min(line.size, body.size)
        if gap >= _MIN_GAP:
            is_row = len(inner.spans) > 1 and (gap < 2 * _MIN_GAP or len(inner.spans) == len(line.spans))
            return [] if is_row else inwards[:count]
    return []


def _keys(span: Span, page: PdfPage) -> Iterator[_Key]:
    """Yield what would be the same on another page: the text, or the text with a number that counts pages."""
    yield _height(span), span.text, None
    if not _LABEL.fullmatch(span.text):
        for number in _NUMBER.finditer(span.text):
            rest = span.text[: number.start()] + span.text[number.end() :]
            yield _height(span), rest, int(number[0]) - page.number


def _height(span: Span) -> int:
    return round(span.baseline / _HEIGHT_STEP)
