"""Tables that have no grid, found by the alignment of their columns."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from statistics import median

from openclaw_tools.extraction.documents.pdf.cells import Cells, is_figure, merged, rows_in_band
from openclaw_tools.extraction.documents.pdf.layout import MARKER, Body, Line, Rule, Span, Table, rows_of

_MAX_COLUMNS = 60
_MAX_SPACING = 1.2
_MAX_ROW_GAP = 4.0  # in ems
_MAX_CELL_LINES = 8
_MAX_SHORT_CHARS = 25
_MIN_CODE_SHARE = 0.3
_MIN_FULL_SHARE = 0.4
_MIN_ROW_HEIGHT = 0.85  # in ems; the parts of a fraction are nearer
_MAX_HEAD_HEIGHT = 5.0

_SECTION = re.compile(r"\d\d?(?:\.\d\d?)*")
_LEADER = re.compile(r"(?: ?[.…·]){4,} ?")
_CONTENTS_ENTRY = re.compile(r"[^\W\d]\W{0,3}(?: ?[.…·]){4,} ?(?:\d{1,4}(?:, \d+)*|[ivx]+)$")
_FORMULA = re.compile(r"[=∑∏∫√∂∈→⇒≡⊂∀∃]")

_Column = tuple[float, float]


def aligned_tables(lines: list[Line], floors: list[Rule], body: Body) -> Iterator[tuple[Table, list[Span]]]:
    """Yield each table with the spans that went into it. `floors` are the page's horizontal rules."""
    if all(len(line.spans) == 1 and line.baseline < above.baseline for above, line in pairwise(lines)):
        return  # nothing stands side by side
    lines = _side_by_side(lines)
    for stretch in _stretches(lines):
        rows = _above_closing_rule(lines[stretch.start : stretch.stop], floors)
        columns = _columns(rows)
        if (
            not 2 <= len(columns) <= _MAX_COLUMNS
            or _is_code_or_contents(rows, body)
            or not _lines_up(rows, columns)
        ):
            continue
        across = _rules_across(columns, floors)
        rows = _heading_lines(lines[: stretch.start], rows[0], across) + rows
        margin = 2 * rows[0].size
        heights = [
            rule.at for rule in across if rows[-1].baseline - margin < rule.at < rows[0].baseline + margin
        ]
        cells = _cells(rows, columns, heights, floors)
        if _holds_data(cells) and (len(heights) > 1 or _stands_without_rules(cells, rows)):
            yield Table(cells), [span for row in rows for span in row.spans]


def _above_closing_rule(rows: list[Line], floors: list[Rule]) -> list[Line]:
    """Leave out the notes under a table's last rule, unless they have the shape of its rows."""
    first = rows[0]
    heights = [
        rule.at
        for rule in floors
        if rule.start < first.right
        and first.left < rule.end
        and rows[-1].baseline - 2 * first.size < rule.at < first.baseline
    ]
    inside = [row for row in rows if row.baseline > min(heights)] if len(set(heights)) > 1 else rows
    shapes = {len(row.spans) for row in inside if len(row.spans) > 1}
    notes = rows[len(inside) :]
    return rows if len(inside) <= len(notes) or any(len(row.spans) in shapes for row in notes) else inside


def _heading_lines(before: list[Line], first: Line, across: list[Rule]) -> list[Line]:
    """Return the lone lines between a table's top rule and its first row, which are part of its head."""
    top = next((rule for rule in across if rule.at > first.baseline), None)
    if not top or top.at - first.baseline > _MAX_HEAD_HEIGHT * first.size:
        return []
    inside = takewhile(
        lambda line: (
            first.baseline < line.baseline < top.at
            and line.left > top.start + 2 * line.size
            and len(line.spans) == 1
        ),
        reversed(before),
    )
    return list(inside)[::-1]


def _cells(rows: list[Line], columns: list[_Column], heights: list[float], floors: list[Rule]) -> list[Cells]:
    """Return the table's rows, without its empty columns. `heights` are those of the rules across it."""
    bands = [list(band) for _, band in groupby(rows, lambda row: bisect(heights, row.baseline))]
    placed = [[_place(line, columns) for line in band] for band in bands]
    if len(bands) > 1:
        for line, cells in zip(bands[0][:-1], placed[0], strict=False):
            _spread_by_rules(
                line, cells, columns, [rule for rule in floors if rule.at > bands[0][-1].baseline]
            )
            _spread_by_pattern(cells, placed[0][-1])
    levelled = [_levelled(band, cells) for band, cells in zip(bands, placed, strict=True)]
    cells_by_row = [
        row for index, band in enumerate(levelled) for row in rows_in_band(band, index, len(bands))
    ]
    return [list(row) for row in zip(*filter(any, zip(*cells_by_row, strict=True)), strict=True)]


def _levelled(lines: list[Line], placed: list[Cells]) -> list[Cells]:
    """Join lines that are half a line apart, as where a value is centred beside a label that wraps."""
    rows = placed[:1]
    for (above, line), cells in zip(pairwise(lines), placed[1:], strict=True):
        has_room = not any(is_figure(old) and new for old, new in zip(rows[-1], cells, strict=True))
        if has_room and above.baseline - line.baseline < _MIN_ROW_HEIGHT * line.size:
            rows[-1] = merged([rows[-1], cells])
        else:
            rows.append(cells)
    return rows


def _spread_by_pattern(cells: Cells, below: Cells) -> None:
    """Repeat each heading over its group of columns, where all groups have the same subheadings."""
    headings = [heading for heading, _ in groupby(filter(None, cells[1:]))]
    size = (len(below) - 1) // max(len(headings), 1)
    group = below[1 : size + 1]
    if min(len(headings), size) > 1 and all(group) and below[1:] == group * len(headings):
        cells[1:] = [heading for heading in headings for _ in range(size)]


def _spread_by_rules(line: Line, cells: Cells, columns: list[_Column], floors: list[Rule]) -> None:
    """Repeat a heading in each column that the short rule under it covers."""
    for span in line.spans:
        under = [
            r for r in floors if 0 < line.baseline - r.at < 2 * line.size and r.start < span.middle < r.end
        ]
        rule = max(under, default=None)
        if rule and sum(rule.start < other.middle < rule.end for other in line.spans) == 1:
            for index, column in enumerate(columns):
                if rule.start < sum(column) / 2 < rule.end:
                    cells[index] = span.text


def _side_by_side(lines: list[Line]) -> list[Line]:
    """Bring together the rows of a table that was drawn cell by cell, or column by column."""
    rows: list[Line] = []
    index = 0
    while index < len(lines):
        left = _passed_again(rows, lines[index])
        right = _stack_beside(left, lines[index:]) if left else []
        if right and _are_cells(left, right):
            rows[-len(left) :] = rows_of([span for line in left + right for span in line.spans])
        else:
            rows += right or [lines[index]]
        index += len(right) or 1
    return rows


def _passed_again(rows: list[Line], line: Line) -> list[Line]:
    """Return the last rows, if drawing goes back up past them to reach this line."""
    return list(takewhile(lambda row: row.baseline < line.baseline + line.size / 2, reversed(rows)))


def _stack_beside(left: list[Line], lines: list[Line]) -> list[Line]:
    """Return the first of the lines, for as long as they run down on the right of the others."""
    edge = max(line.right for line in left)
    floor = min(line.baseline for line in left) - _MAX_CELL_LINES * lines[0].size
    stack: list[Line] = []
    for line in lines:
        if line.left <= edge or (stack and not floor < line.baseline < stack[-1].baseline):
            break
        stack.append(line)
    return stack


def _are_cells(left: list[Line], right: list[Line]) -> bool:
    """Whether two stacks of lines belong to one table, and are not the columns of a page."""
    if min(len(left), len(right)) <= _MAX_CELL_LINES and len(left) <= 2 * _MAX_CELL_LINES:
        return True
    heights = {round(line.baseline) for line in left}
    level = sum(round(line.baseline) in heights for line in right)
    return level >= 0.8 * len(right) and median(len(line.text) for line in right) <= _MAX_SHORT_CHARS


def _stretches(lines: list[Line]) -> Iterator[range]:
    """Yield the ranges of lines that have several spans, with the few lone lines among them."""
    start = 0
    while start < len(lines):
        stop = start + 1
        if _is_row(lines[start]):
            for index in range(stop, len(lines)):
                line = lines[index]
                if not -line.size < lines[index - 1].baseline - line.baseline <= _MAX_ROW_GAP * line.size:
                    break
                if _is_row(line):
                    stop = index + 1
                elif index - stop >= _MAX_CELL_LINES or _crosses(line, lines[max(start, stop - 3) : stop]):
                    break
            if stop - start > 1:
                stop += _wrapped_after(lines[start:stop], lines[stop : stop + _MAX_CELL_LINES])
                yield range(start, stop)
        start = stop


def _is_row(line: Line) -> bool:
    """A list's item and a numbered heading have a gap too."""
    if len(line.spans) != 2:
        return 2 < len(line.spans) <= _MAX_COLUMNS
    label, text = line.spans
    is_label = MARKER.fullmatch(label.text) or (
        _SECTION.fullmatch(label.text) and ("." in label.text or text.font.is_bold)
    )
    return not is_label or is_figure(text.text)


def _crosses(line: Line, rows: list[Line]) -> bool:
    """Whether a lone line runs from the first column into the next, as prose and captions do."""
    first, second = max(rows, key=lambda row: len(row.spans)).spans[:2]
    return line.left < first.right and line.right > second.left and line.left < first.left + 2 * line.size


def _wrapped_after(rows: list[Line], following: list[Line]) -> int:
    """Count the lines that follow at the table's own spacing: wrapped cells, or a row with one value."""
    last = rows[-1]
    spacing = _MAX_SPACING * max(rows[-2].baseline - last.baseline, last.size)
    for count, (above, line) in enumerate(pairwise([last, *following])):
        drop = above.baseline - line.baseline
        is_cell = (
            line.left > last.spans[0].right or line.text[0].islower() or drop < _MIN_ROW_HEIGHT * line.size
        )
        if not is_cell or not 0 < drop <= spacing or _crosses(line, rows):
            return count
    return len(following)


def _is_code_or_contents(rows: list[Line], body: Body) -> bool:
    """Whether the gaps are those of a listing or a table of contents."""
    if not body.font.is_monospaced and all(span.font.is_monospaced for row in rows for span in row.spans):
        return True
    marked = sum(row.text.endswith((";", "{", "}")) or bool(_CONTENTS_ENTRY.search(row.text)) for row in rows)
    return marked >= _MIN_CODE_SHARE * len(rows)


def _columns(rows: list[Line]) -> list[_Column]:
    """The fullest rows go first, so that a heading over two columns does not make them one."""
    columns: list[_Column] = []
    for row in sorted(rows, key=lambda row: (-len(row.spans), row.baseline)):
        if len(row.spans) == 1 or len(columns) > _MAX_COLUMNS:
            break
        for span in row.spans:
            overlapped = _overlapped(span, columns)
            if not overlapped:
                columns.append((span.left, span.right))
            elif len(overlapped) == 1:
                left, right = columns[overlapped[0]]
                columns[overlapped[0]] = min(left, span.left), max(right, span.right)
    return _joined_to_headings(sorted(columns), rows) if len(columns) <= _MAX_COLUMNS else []


def _joined_to_headings(columns: list[_Column], rows: list[Line]) -> list[_Column]:
    """A heading that is aligned differently from its values may overlap none, and seem a column of its own.

    They are paired from the right, since it is the first column that often has no heading.
    """
    headed = {index for span in rows[0].spans for index in _overlapped(span, columns)}
    filled = {index for row in rows[1:] for span in row.spans for index in _overlapped(span, columns)[:1]}
    joined = list(columns)
    index = len(columns) - 1
    while index > 0:
        pair = {index - 1, index}
        if pair & (headed - filled) and pair & (filled - headed):
            joined[index - 1 : index + 1] = [(columns[index - 1][0], columns[index][1])]
            index -= 1
        index -= 1
    return joined


def _rules_across(columns: list[_Column], floors: list[Rule]) -> list[Rule]:
    """Return the rules that are as wide as the table, from the bottom of the page upwards."""
    left, right = sum(columns[0]) / 2, sum(columns[-1]) / 2
    return sorted(rule for rule in floors if rule.start < left and right < rule.end)


def _place(row: Line, columns: list[_Column]) -> Cells:
    cells = [""] * len(columns)
    for span in row.spans:
        nearest = min(range(len(columns)), key=lambda index: abs(sum(columns[index]) / 2 - span.middle))
        column = next(iter(_overlapped(span, columns)), nearest)
        cells[column] = f"{cells[column]} {_LEADER.sub(' ', span.text)}".strip()
    return cells


def _lines_up(rows: list[Line], columns: list[_Column]) -> bool:
    """Gaps that do not line up are those of justified text, a formula or a chart's labels."""
    placed = [[_overlapped(span, columns) for span in row.spans] for row in rows if len(row.spans) > 1]
    aligned = sum(
        all(len(at) == 1 for at in row) and len({at[0] for at in row}) == len(row) for row in placed
    )
    return aligned >= 2 and 2 * aligned >= len(placed)


def _holds_data(rows: list[Cells]) -> bool:
    """A table has rows that are mostly filled. The labels of a chart are scattered."""
    full = sum(2 * sum(map(bool, row)) > len(row) for row in rows)
    return len(rows[0]) > 1 and full >= max(2, _MIN_FULL_SHARE * len(rows))


def _stands_without_rules(rows: list[Cells], lines: list[Line]) -> bool:
    """Whether text that only lines up is a table, and not a formula, a list or a glossary."""
    values = [cell for row in rows[1:] for cell in row[1:] if cell]
    has_figures = 2 * sum(map(is_figure, values)) > len(values)
    formulas = [line for line in lines if any(_is_formula(span) for span in line.spans)]
    is_stacked = any(
        above.baseline - line.baseline < _MIN_ROW_HEIGHT * line.size for above, line in pairwise(lines)
    )
    if (formulas and is_stacked) or 2 * len(formulas) > len(lines):
        return False
    if len(rows[0]) - all(MARKER.fullmatch(row[0]) for row in rows if row[0]) <= 2:
        return has_figures and len(rows) > 2
    return has_figures or len(rows) > 2


def _is_formula(span: Span) -> bool:
    return bool(span.font.is_math or _FORMULA.search(span.text)) and not is_figure(span.text.lstrip("<>"))


def _overlapped(span: Span, columns: list[_Column]) -> list[int]:
    return [index for index, (left, right) in enumerate(columns) if span.left < right and left < span.right]
