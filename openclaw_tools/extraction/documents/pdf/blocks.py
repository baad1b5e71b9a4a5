"""A page's lines as tables and paragraphs."""

import re
from collections import Counter
from itertools import pairwise

from openclaw_tools.extraction.documents.pdf.cells import is_figure
from openclaw_tools.extraction.documents.pdf.columns import in_reading_order
from openclaw_tools.extraction.documents.pdf.grids import ruled_tables
from openclaw_tools.extraction.documents.pdf.layout import (
    BULLETS,
    LINE_END_HYPHEN,
    Body,
    Font,
    Line,
    Paragraph,
    PdfPage,
    Rule,
    Span,
    Table,
    without_spans,
)
from openclaw_tools.extraction.documents.pdf.tables import aligned_tables
from openclaw_tools.extraction.tables import count_header_rows

# Distances are in ems.
_USUAL_LEADING = 1.2
_MAX_LEADING = 2.6
_MAX_EXTRA_SPACE = 0.25
_MIN_INDENT = 0.7
_MAX_SIZE_RATIO = 1.08
_MAX_FORMULA_STEP = 4.0

ITEM = re.compile(r"(?:[•◦▪■●○‣*–-]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\[\w{1,12}\]) ")
_WORDS = re.compile(r"[^\W\d]{3} [^\W\d]{2}|[^\W\d]{7}")
_TYPED_RULE = re.compile(r"[-_=─]{20,}")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")


def body_style(pages: list[PdfPage]) -> Body:
    """Return the size, font and leading that most of the text has."""
    sizes: Counter[float] = Counter()
    fonts: Counter[Font] = Counter()
    leadings: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            # Long lines count for more, or tables would outweigh the prose.
            sizes[round(line.size, 1)] += (len(line.text) // len(line.spans)) ** 2
            fonts[line.font] += len(line.text)
        for above, line in pairwise(page.lines):
            leading = (above.baseline - line.baseline) / line.size
            if line.text[0].isalpha() and not line.text[0].isupper() and 0.9 < leading < _MAX_LEADING:
                leadings[round(leading, 1)] += 1
    size = max(sizes, key=sizes.__getitem__, default=10.0)
    leading = max(leadings, key=leadings.__getitem__, default=_USUAL_LEADING)
    return Body(size, max(fonts, key=fonts.__getitem__, default=Font()), max(leading, _USUAL_LEADING))


def find_blocks(page: PdfPage, body: Body) -> list[Paragraph | Table]:
    """Return the page's tables and paragraphs, in reading order."""
    _take_typed_rules(page, body)
    items = _with_tables(page.lines, list(ruled_tables(page.lines, page.rules)))
    blocks: list[Paragraph | Table] = []
    for part in _parts(items):
        if isinstance(part, Table):
            blocks.append(part)
            continue
        lines = in_reading_order(part)
        for inner in _parts(_with_tables(lines, list(aligned_tables(lines, page.rules.horizontal, body)))):
            blocks += [inner] if isinstance(inner, Table) else _paragraphs(inner, body)
    return blocks


def repeat_headers(pages: list[PdfPage]) -> None:
    """Give a table that goes on from the page before its header, if it starts with figures instead."""
    for before, page in pairwise(pages):
        start, rest = next(reversed(before.blocks), None), next(iter(page.blocks), None)
        if isinstance(start, Table) and isinstance(rest, Table) and len(start.rows[0]) == len(rest.rows[0]):
            header, last, first = (
                list(map(is_figure, row)) for row in (start.rows[0], start.rows[-1], rest.rows[0])
            )
            if first == last and any(first) and not any(header):
                rest.rows[:0] = start.rows[: count_header_rows(start.rows)]


def _take_typed_rules(page: PdfPage, body: Body) -> None:
    """Make rules of the lines of dashes with which a typewritten table is ruled. A listing keeps its own."""
    typed = [
        line
        for line in page.lines
        if _TYPED_RULE.fullmatch(line.text) and line.font.is_monospaced <= body.font.is_monospaced
    ]
    page.rules.horizontal.extend(Rule(line.baseline, line.left, line.right) for line in typed)
    page.lines = [line for line in page.lines if line not in typed]


def _with_tables(lines: list[Line], tables: list[tuple[Table, list[Span]]]) -> list[Line | Table]:
    """Put each table where its first span was drawn, in place of its spans."""
    if not tables:
        return list(lines)
    table_of = {span: index for index, (_, spans) in enumerate(tables) for span in spans}
    taken, waiting = set(table_of), {index: table for index, (table, _) in enumerate(tables)}
    items: list[Line | Table] = []
    for line in lines:
        items += without_spans([line], taken)
        items += [waiting.pop(table_of[span]) for span in line.spans if table_of.get(span) in waiting]
    return items


def _parts(items: list[Line | Table]) -> list[list[Line] | Table]:
    """Gather the lines between tables."""
    parts: list[list[Line] | Table] = []
    for item in items:
        if isinstance(item, Table):
            parts.append(item)
        elif parts and isinstance(parts[-1], list):
            parts[-1].append(item)
        else:
            parts.append([item])
    return parts


def _paragraphs(lines: list[Line], body: Body) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in lines:
        if paragraphs and _continues(paragraphs[-1].lines, line, body):
            paragraphs[-1].lines.append(line)
        else:
            paragraphs.append(Paragraph([line]))
    return paragraphs


def _continues(lines: list[Line], line: Line, body: Body) -> bool:
    above = lines[-1]
    if above.text.endswith(LINE_END_HYPHEN):
        return True
    drop = (above.baseline - line.baseline) / line.size
    if abs(drop) < _MAX_FORMULA_STEP and _are_formula_parts(above, line):
        return True
    if max(above.size, line.size) > _MAX_SIZE_RATIO * min(above.size, line.size):
        return False
    has_ended = _SENTENCE_END.search(above.text) is not None
    runs_on = line.text[0].islower() and not has_ended
    if drop < -1:
        return runs_on and above.font == line.font  # at the top of the next column
    if above.font.is_monospaced and line.font.is_monospaced and not body.font.is_monospaced:
        return drop < 2 * body.leading + _MAX_EXTRA_SPACE
    if drop > body.leading + _MAX_EXTRA_SPACE:
        return False
    if above.font.is_monospaced != line.font.is_monospaced and len(above.spans) == len(line.spans) == 1:
        return abs(line.left - above.left) < _MIN_INDENT * line.size and not has_ended
    if above.font.is_bold != line.font.is_bold:
        return runs_on
    if above.font.is_bold and line.text.startswith(BULLETS):
        return False  # a list under its heading
    if not has_ended or ITEM.match(line.text) or ITEM.match(above.text):
        return True
    # With no space between them, a paragraph shows by its indent, or by the short line before it.
    margin = max(line.right, lines[0].right)
    is_indented = line.left - above.left > _MIN_INDENT * line.size and len(lines) > 1
    return not is_indented and not (len(lines) > 1 and had_room(above, line, margin))


def _are_formula_parts(*lines: Line) -> bool:
    return any(line.font.is_math for line in lines) and not any(_WORDS.search(line.text) for line in lines)


def had_room(above: Line, line: Line, margin: float) -> bool:
    """Whether the first word of a line would have fitted on the line above."""
    word = len(line.text.split(maxsplit=1)[0]) if " " in line.text or line.text.isascii() else 1
    return above.right + (word + 3) * (line.right - line.left) / len(line.text) < margin
