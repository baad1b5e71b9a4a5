"""Tables of data become plain grids; tables that only lay out a page become ordinary blocks."""

import re
from copy import deepcopy
from itertools import compress, dropwhile, groupby, takewhile

from turbohtml import Element, Text

from openclaw_tools.extraction.html.elements import Row, own_rows
from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.render.marks import CELL_BREAK, NOT_BLANK
from openclaw_tools.extraction.tables import Merge, unmerge

_TABLE_PARTS = "caption, thead, tbody, tfoot, tr, th, td"
_SIGNS_OF_LAYOUT = "h1, h2:not(th *)"
_BLOCKS = "table, pre"  # these and quotes are a sign of layout too, unless the table has header cells
_MAX_CELL_CHARS = 1_500
_MAX_CELL_CHARS_UNDER_HEADERS = 5_000
# Spans and short rows are padded with cells, which must not dwarf the real ones.
_MAX_SLOTS_PER_CELL = 8
_LEADING_DIGITS = re.compile(r"\s*([0-9]{1,9})")

_Grid = list[list[Element]]


def tidy_tables(content: Element) -> None:
    """Leave only tables that Markdown can write: rectangular, with no spans, captions or blocks."""
    for table in content.select("table"):
        if table.parent is None:  # it has become a run of text in another table's cell
            continue
        if (rows := _data_rows(table)) and (placed := _place(rows)):
            _rebuild(table, rows, *placed)
        else:
            _dissolve(table)


def tables_to_lines(content: Element) -> None:
    """Write each row as a line. Aligned columns would pad every cell to the longest one."""
    for table in content.select("table"):
        lines = [" | ".join(cell.to_text() for cell in row.select("td")) for row in table.select("tr")]
        table.clear()
        table.tag = "p"
        for line in lines:
            table.extend([Text(line), Element("br")])


def _data_rows(table: Element) -> list[Row]:
    """Return the rows, or none if the table does not hold data."""
    if table.attr("role") == "presentation" or table.select_one(_SIGNS_OF_LAYOUT):
        return []
    rows = list(dropwhile(lambda row: not row.cells, own_rows(table)))
    cells = [cell for row in rows for cell in row.cells]
    has_headers = (
        sum(cell.tag == "th" for cell in cells) > 1 or table.select_one(":scope > thead") is not None
    )
    is_layout = not has_headers and table.select_one(f"{_BLOCKS}, blockquote")
    if is_layout or all(len(row.cells) < 2 for row in rows):
        return []
    longest = _MAX_CELL_CHARS_UNDER_HEADERS if has_headers else _MAX_CELL_CHARS
    return rows if all(len(cell.text) <= longest or text_length(cell) <= longest for cell in cells) else []


def _count_header_rows(rows: list[Row]) -> int:
    def is_header(row: Row) -> bool:
        tags = {cell.tag for cell in row.cells if text_length(cell)}
        return "td" not in tags or row.element.matches("thead > *")

    return len(list(takewhile(is_header, rows)))


def _place(rows: list[Row]) -> tuple[_Grid, list[Merge]] | None:
    """Put each cell in its row and column, or return None if the grid would be mostly padding."""
    most_columns = _MAX_SLOTS_PER_CELL * sum(len(row.cells) for row in rows) // len(rows)
    grid: _Grid = []
    merges: list[Merge] = []
    covered_until: dict[int, int] = {}  # the first free row, by column
    for index, (row, rows_left) in enumerate(zip(rows, _rows_left_in_group(rows), strict=True)):
        slots: list[Element] = []
        column = 0
        for cell in row.cells:
            while covered_until.get(column, 0) > index:
                column += 1
            if column > most_columns:
                return None
            if column > len(slots):
                slots += _blanks(column - len(slots))
            slots.append(cell)
            down = _span(rowspan, rows_left) or rows_left if (rowspan := cell.attr("rowspan")) else 1
            across = _span(colspan, most_columns) or 1 if (colspan := cell.attr("colspan")) else 1
            if down > 1 or across > 1:
                merges.append(Merge(range(index, index + down), range(column, column + across)))
                covered_until.update(dict.fromkeys(merges[-1].columns, index + down))
            column += across
        grid.append(slots)
    width = max(map(len, grid))  # not as far as the spans go, which often overshoot
    return [slots + _blanks(width - len(slots)) for slots in grid], merges


def _rows_left_in_group(rows: list[Row]) -> list[int]:
    """Return how far down each row can span, since a span ends with its `<thead>` or `<tbody>`."""
    groups = groupby(rows, key=lambda row: row.element.closest("thead, tbody, tfoot"))
    return [left for _, group in groups for left in range(len(list(group)), 0, -1)]


def _span(value: str, limit: int) -> int:
    """Read a span as a browser does. A rowspan of 0 means all the rows that are left."""
    digits = _LEADING_DIGITS.match(value)
    return min(int(digits[1]), limit) if digits else 1


def _blanks(count: int) -> list[Element]:
    return [Element("td") for _ in range(count)]


def _rebuild(table: Element, rows: list[Row], grid: _Grid, merges: list[Merge]) -> None:
    header_rows = _count_header_rows(rows)
    for block in reversed(table.select(_BLOCKS)):
        _write_in_line(block)
    titles, (header, *body) = unmerge(grid, merges, header_rows=header_rows, size=_size, join=_joined)
    rebuilt = Element("table")
    table.insert_after(*titles, rebuilt)
    for title in titles:
        title.tag = "div"
    # A row without cells of its own would only repeat the one above it.
    own_cells = (row.cells for row in rows[len(rows) - len(body) :])
    for cells in (header, *compress(body, own_cells)):
        rebuilt.append(line := Element("tr"))
        line.extend(cells)
        for cell in cells:
            cell.tag = "td"
            cell.attrs.clear()
    table.remove("th, td")  # those that were joined or repeated
    if text_length(table):  # its caption
        _dissolve(table)
    else:
        table.decompose()


def _size(cell: Element) -> int:
    """Return what a copy of the cell would cost, which is nothing if it has no text."""
    return len(cell.html) if any(cell.stripped_strings) else 0


def _joined(cells: list[Element]) -> Element:
    joined = Element("td")
    for cell in cells:
        joined.extend([*deepcopy(cell), Text(" ")])
    return joined


def _write_in_line(block: Element) -> None:
    """Turn the code or the table in a cell into a run of text, with its lines still told apart."""
    if block.tag == "pre":
        # Marks between the spaces keep the indentation from collapsing.
        texts = (line.replace(" ", f"{NOT_BLANK} ") for line in block.text.expandtabs(4).splitlines())
        lines = [[Element("code", children=[Text(text)])] for text in texts if text]
    else:
        rows = [block.select("caption"), *(row.cells for row in own_rows(block))]
        lines = [list(filter(text_length, cells)) for cells in rows]
    run = Element("div")
    for number, parts in enumerate(filter(None, lines)):
        for place, part in enumerate(parts):
            part.tag = "code" if block.tag == "pre" else "span"
            run.extend([Text(", " if place else CELL_BREAK if number else ""), part])
    block.replace_with(run)


def _dissolve(table: Element) -> None:
    own_parts = [part for part in table.select(_TABLE_PARTS) if part.closest("table") == table]
    for part in (table, *own_parts):
        part.tag = "div"
