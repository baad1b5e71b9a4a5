"""Tables in a PDF, found by their columns, so that an empty cell does not shift the values after it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MIN_COLUMNS = 2
_MAX_COLUMNS = 60
_MAX_SPACING = 1.2
_MIN_CODE_SHARE = 0.3
_MAX_LONE_LINES = 2  # between two rows: a cell that wraps, or a row with one value
_FIGURE = re.compile(r"\D{0,4}\d[\d ,.:/-]*+\D{0,6}")  # with its sign, currency or unit


class Cell(NamedTuple):
    """Text that a wide gap parts from the rest of its line, and where it begins and ends."""

    text: str
    left: float
    right: float
    baseline: float


Line = list[Cell]
Column = tuple[float, float]


def write_lines(lines: list[Line]) -> str:
    """Return the lines as text. A table's row is written `| a |  | c |`."""
    written = [" ".join(cell.text for cell in line) for line in lines]
    for rows in _stretches(lines):
        if sum(written[row].endswith((";", "{", "}")) for row in rows) >= _MIN_CODE_SHARE * len(rows):
            continue  # a listing, whose indents look like columns
        columns = _columns([lines[row] for row in rows])
        if not _MIN_COLUMNS <= len(columns) <= _MAX_COLUMNS:
            continue
        placed = {row: _place(lines[row], columns) for row in rows}
        aligned = [row for row in rows if len(lines[row]) > 1 and placed[row]]
        if len(aligned) < 2 or 2 * len(aligned) < sum(len(lines[row]) > 1 for row in rows):
            continue  # gaps that do not line up are those of justified text or a formula
        if len(columns) == _MIN_COLUMNS and not _has_figures_with_gaps(list(filter(None, placed.values()))):
            continue  # a numbered list or a glossary, which reads well as it is
        for row, cells in placed.items():
            if cells:
                written[row] = f"| {' | '.join(cells)} |"
    return "\n".join(written)


def _has_figures_with_gaps(rows: list[list[str]]) -> bool:
    values = [value for _, value in rows if value]
    figures = sum(map(bool, map(_FIGURE.fullmatch, values)))
    return 2 * figures > len(values) and not all(map(all, rows))


def _stretches(lines: list[Line]) -> Iterator[range]:
    """Yield the ranges of lines that have several cells, with the few lone lines among them."""
    first = last = -1
    for index in (index for index, line in enumerate(lines) if 1 < len(line) <= _MAX_COLUMNS):
        between = lines[last + 1 : index]
        if (
            first < 0
            or len(between) > _MAX_LONE_LINES
            or any(_spans(lone[0], lines[last]) for lone in between)
        ):
            if last > first:
                yield range(first, _end(lines, last))
            first = index
        last = index
    if last > first:
        yield range(first, _end(lines, last))


def _end(lines: list[Line], last: int) -> int:
    """A last row with one value follows at the table's own spacing, which a page's number does not."""
    if last + 1 == len(lines):
        return last + 1
    above, row, below = (line[0] for line in lines[last - 1 : last + 2])
    is_next_row = 0 < row.baseline - below.baseline <= _MAX_SPACING * (above.baseline - row.baseline)
    return last + 2 if is_next_row and below.left > row.right else last + 1


def _spans(cell: Cell, row: Line) -> bool:
    return len(_overlapped(cell, [(other.left, other.right) for other in row])) > 1


def _columns(rows: list[Line]) -> list[Column]:
    """The fullest rows go first, so that a heading over two columns does not make them one."""
    columns: list[Column] = []
    for row in sorted(rows, key=len, reverse=True):
        if len(row) == 1 or len(columns) > _MAX_COLUMNS:
            break
        for cell in row:
            overlapped = _overlapped(cell, columns)
            if not overlapped:
                columns.append((cell.left, cell.right))
            elif len(overlapped) == 1:
                left, right = columns[overlapped[0]]
                columns[overlapped[0]] = min(left, cell.left), max(right, cell.right)
    return _joined_to_headings(sorted(columns), rows) if len(columns) <= _MAX_COLUMNS else []


def _joined_to_headings(columns: list[Column], rows: list[Line]) -> list[Column]:
    """A heading that is aligned differently from its values may overlap none, and seem a column of its own.

    They are paired from the right, since it is the first column that often has no heading.
    """
    headed = {index for cell in rows[0] for index in _overlapped(cell, columns)}
    filled = {index for row in rows[1:] for cell in row for index in _overlapped(cell, columns)[:1]}
    joined = list(columns)
    index = len(columns) - 1
    while index > 0:
        pair = {index - 1, index}
        if pair & (headed - filled) and pair & (filled - headed):
            joined[index - 1 : index + 1] = [(columns[index - 1][0], columns[index][1])]
            index -= 1
        index -= 1
    return joined


def _place(row: Line, columns: list[Column]) -> list[str] | None:
    """Return the text in each column, or None if the row does not fit them."""
    texts = [""] * len(columns)
    for cell in row:
        overlapped = _overlapped(cell, columns)
        if not overlapped or texts[overlapped[0]] or (len(row) == 1 and len(overlapped) > 1):
            return None
        texts[overlapped[0]] = cell.text.replace("|", "\\|")
    return texts


def _overlapped(cell: Cell, columns: list[Column]) -> list[int]:
    return [index for index, (left, right) in enumerate(columns) if cell.left < right and left < cell.right]
