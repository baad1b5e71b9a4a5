"""From the lines of a table to its rows: which lines are rows of their own, and which only wrap a cell."""

import re

from openclaw_tools.extraction.documents.pdf.layout import LINE_END_HYPHEN, unwrapped

# With its sign, currency or unit, and perhaps a second one in brackets.
_FIGURE = re.compile(r"[^\w\s]{0,3} ?(?:[A-Z]{1,3}\W{1,2})?\d[\d\W]*+\w{0,3}\W{0,2}")
_MIN_RULED_ROWS = 4

Cells = list[str]
"""The text in each column."""


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text) is not None


def rows_in_band(lines: list[Cells], index: int, bands: int) -> list[Cells]:
    """Return the rows that stand between two horizontal rules, in band `index` of a table's `bands`."""
    is_ruled_off = bands >= _MIN_RULED_ROWS or (index == 0 and bands > 1)
    has_one_value_line = sum(any(map(is_figure, cells[1:])) for cells in lines) == 1
    if (is_ruled_off and sum(map(_is_record, lines)) < 2) or (bands > 2 and has_one_value_line):
        return [merged(lines)]
    rows = [lines[0]]
    for cells in lines[1:]:
        if _wraps(rows[-1], cells):
            rows[-1] = merged([rows[-1], cells])
        else:
            rows.append(cells)
    return rows


def _is_record(cells: Cells) -> bool:
    """Whether a line has a figure beside something else. One in brackets qualifies the figure above it."""
    has_figure = any(is_figure(cell) and cell[0] not in "([" for cell in cells[1:])
    return has_figure and sum(map(bool, cells)) > 1


def _wraps(row: Cells, cells: Cells) -> bool:
    """Whether a line goes on with the row above it. A figure never joins a cell that has one already."""
    pairs = [(above, cell) for above, cell in zip(row, cells, strict=True) if cell]
    if any(is_figure(above) for above, _ in pairs):
        return False
    if cells[0] and any(map(is_figure, cells[1:])):  # the values stand on the last line of their label
        return _runs_on(row[0], cells[0]) and not any(row[1:])
    if cells[0]:
        return _runs_on(row[0], cells[0]) and not all(cells)
    if any(is_figure(cell) for _, cell in pairs):
        return all(above for above, _ in pairs) and any(_runs_on(*pair) for pair in pairs)
    return len(pairs) == 1 or any(cell[0].islower() or _runs_on(above, cell) for above, cell in pairs)


def _runs_on(above: str, below: str) -> bool:
    if above.endswith((LINE_END_HYPHEN, ",", "/", "&")):
        return True
    return above[:1].isupper() and not above.endswith(":") and (below[0].islower() or below[0] == "(")


def merged(lines: list[Cells]) -> Cells:
    """Return the lines of one row as that row."""
    return [unwrapped(column) for column in zip(*lines, strict=True)]
