"""Tables in which each row can be read alone: merged values are repeated, and header rows are joined."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from openclaw_tools.extraction.result import Mode

_MAX_HEADER_ROWS = 4
# Repeats may add this many times a table's own size. Past that, the costliest values are written once.
_MAX_GROWTH = 10

_Cell = TypeVar("_Cell")


class Merge(NamedTuple):
    """The rows and columns that one cell covers. Its value is in the first of each."""

    rows: range
    columns: range


def write_table(
    rows: Sequence[Sequence[str]], merges: Iterable[Merge] = (), *, mode: Mode, header_rows: int = 0
) -> str:
    """Return rows of text as a Markdown table, or as lines in the mode "text". See `unmerge`."""
    width = max(map(len, rows), default=0)
    grid = [[*(" ".join(cell.split()) for cell in row), *[""] * (width - len(row))] for row in rows]
    if not width:
        return ""
    titles, grid = unmerge(grid, merges, header_rows=header_rows, size=len, join=" ".join)
    if mode == "text":
        lines = [" | ".join(row) for row in grid]
    else:
        lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in grid]
        lines.insert(1, "|" + " --- |" * width)
    return "\n\n".join([*titles, "\n".join(lines)])


def count_header_rows(rows: Sequence[Sequence[str]]) -> int:
    """Count the header rows of a table that repeats its merged values, and has not joined those rows.

    A further one stands under a heading that covers several columns, and has no label of its own.
    """
    count = 1
    for above, row in pairwise(rows[:_MAX_HEADER_ROWS]):
        has_group = any(left and left == right for left, right in pairwise(above))
        if not has_group or row[0] not in ("", above[0]):
            break
        count += 1
    return count


def unmerge(
    grid: list[list[_Cell]],
    merges: Iterable[Merge],
    *,
    header_rows: int,
    size: Callable[[_Cell], int],
    join: Callable[[list[_Cell]], _Cell],
) -> tuple[list[_Cell], list[list[_Cell]]]:
    """Return a table's titles, and its rows under a single header row.

    A value across a whole row is a title or a subheading, and is not repeated along that row.

    Args:
        grid: Rows of equal length, which are changed on the way.
        merges: The merged cells. What reaches past the grid is ignored.
        header_rows: How many rows at the top the source marks as headers. 0 leaves it to the merges.
        size: The length of a cell, which is 0 for an empty one.
        join: Makes a new cell that says what the given ones say.
    """
    height, width = len(grid), len(grid[0])
    clipped = (Merge(rows[: height - rows.start], cols[: width - cols.start]) for rows, cols in merges)
    merges = [merge for merge in clipped if 0 <= merge.rows.start < height and merge.columns.start < width]
    if not merges and header_rows < 2:
        return [], grid
    filled = [[size(cell) > 0 for cell in row] for row in grid[: 2 * _MAX_HEADER_ROWS + 1]]
    top = _count_titles(merges, filled, header_rows)
    end = top + 1
    while end < min(top + _MAX_HEADER_ROWS, height - 1) and _is_header(end, merges, filled, header_rows):
        end += 1

    origins = _origins(merges, range(top, end))
    columns = (
        [origins.get((row, column), (row, column)) for row in range(top, end)] for column in range(width)
    )
    header = [
        join([grid[row][column] for (row, column), _ in groupby(places) if filled[row][column]])
        for places in columns
    ]
    _repeat(grid, merges, first_row=end, size=size, join=join)
    return [row[0] for row in grid[:top] if size(row[0])], [header, *grid[end:]]


def _count_titles(merges: list[Merge], filled: list[list[bool]], header_rows: int) -> int:
    """Count the rows of one cell above the header. Over names and values, such a row is the header."""
    width = len(filled[0])
    banners = {row for rows, columns in merges if len(columns) == width for row in rows[:_MAX_HEADER_ROWS]}
    if banners and not header_rows:  # in a sheet, a blank row may set them off
        banners |= {row for row, cells in enumerate(filled) if not any(cells)}
    count = next(row for row in range(len(banners) + 1) if row not in banners)
    has_header = count < header_rows or (not header_rows and width > 2)
    return count if has_header and count <= _MAX_HEADER_ROWS and count < len(filled) - 1 else 0


def _is_header(row: int, merges: list[Merge], filled: list[list[bool]], header_rows: int) -> bool:
    """Tell whether the row goes on with the header above it, as years do under "Population"."""
    width = len(filled[row])
    if any(row in rows and len(columns) == width for rows, columns in merges):
        return False
    grouped = {
        column for rows, columns in merges if rows.stop == row and len(columns) > 1 for column in columns
    }
    shared = {column for rows, columns in merges if rows.start < row < rows.stop for column in columns}
    if row < header_rows:
        return bool(grouped or shared) or not filled[row][0]  # units, say; "Total" starts a row of values
    if not any(filled[row]):  # only there to be spanned
        return bool(shared)
    # With no mark to go by, each column outside the groups must have one label for both rows.
    others = set(range(width)) - grouped - shared
    is_stub_head = bool(shared) or 0 in others
    return (
        bool(grouped) and is_stub_head and not any(filled[row - 1][at] and filled[row][at] for at in others)
    )


def _origins(merges: list[Merge], header: range) -> dict[tuple[int, int], tuple[int, int]]:
    """Return where the value is for each place of the header that a merged cell covers."""
    return {
        (row, column): (rows.start, columns.start)
        for rows, columns in merges
        for row in header
        if row in rows
        for column in columns
    }


def _repeat(
    grid: list[list[_Cell]],
    merges: list[Merge],
    *,
    first_row: int,
    size: Callable[[_Cell], int],
    join: Callable[[list[_Cell]], _Cell],
) -> None:
    def cost(merge: Merge) -> int:
        return size(grid[merge.rows.start][merge.columns.start]) * len(merge.rows) * len(merge.columns)

    allowance = _MAX_GROWTH * sum(size(cell) + len(" | ") for row in grid for cell in row)
    repeated = [merge for merge in merges if len(merge.columns) < len(grid[0]) and cost(merge)]
    for merge in sorted(repeated, key=cost):
        allowance -= cost(merge)
        if allowance < 0:
            return
        value = grid[merge.rows.start][merge.columns.start]
        for row in range(max(first_row, merge.rows.start), merge.rows.stop):
            for column in merge.columns:
                grid[row][column] = join([value])
