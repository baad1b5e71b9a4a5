"""Tables of data become plain grids; tables that only lay out a page become ordinary blocks."""

import re
from copy import deepcopy
from itertools import chain, dropwhile, groupby, takewhile

from turbohtml import Element, Text

from openclaw_tools.extraction.html.elements import Row, own_rows
from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.render.marks import CELL_BREAK, NOT_BLANK
from openclaw_tools.extraction.tables import Merge, unmerge

_TABLE_PARTS = "caption, thead, tbody, tfoot, tr, th, td"
_SIGNS_OF_LAYOUT = "blockquote, h1, h2:not(th *)"
_BLOCKS = "table, pre"  # a sign of layout too, unless the table has header cells
_MAX_CELL_CHARS = 1_500
_MAX_CELL_CHARS_UNDER_HEADERS = 5_000
# Spans and short rows are padded with cells, which must not dwarf the real ones.
_MAX_SLOTS_PER_CELL = 8
_LEADING_DIGITS = re.compile(r"\s*([0-9]{1,9})")

_Grid = list[list[Element]]


def tidy_tables(content: Element) -> None:
    """Leave only tables that Markdown can write: rectangular, with no spans, captions or blocks."""
    # All are judged first, since a table is judged by the tables in it too.
    tables = [(table, _data_rows(table)) for table in content.select("table")]
    for table, rows in reversed(tables):
        if rows and (placed := _place(rows)):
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
    if all(len(row.cells) < 2 for row in rows) or (not has_headers and table.select_one(_BLOCKS)):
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
            slots += [*_blanks(column - len(slots)), cell]
            down = rows_left if cell.attr("rowspan") == "0" else _span(cell, "rowspan", rows_left)
            across = _span(cell, "colspan", most_columns)
            if down > 1 or across > 1:
                merges.append(Merge(range(index, index + down), range(column, column + across)))
                covered_until.update(dict.fromkeys(merges[-1].columns, index + down))
            column += across
        grid.append(slots)
    width = max(map(len, grid))  # not as far as the spans go, which often overshoot
    return [slots + _blanks(width - len(slots)) for slots in grid], merges


def _rows_left_in_group(rows: list[Row]) -> list[int]:
    """A span ends with its `<thead>` or `<tbody>`."""
    groups = groupby(rows, key=lambda row: row.element.closest("thead, tbody, tfoot"))
    return [left for _, group in groups for left in range(len(list(group)), 0, -1)]


def _span(cell: Element, name: str, limit: int) -> int:
    digits = _LEADING_DIGITS.match(value) if (value := cell.attr(name)) else None
    return min(max(int(digits[1]), 1), limit) if digits else 1


def _blanks(count: int) -> list[Element]:
    return [Element("td") for _ in range(count)]


def _rebuild(table: Element, rows: list[Row], grid: _Grid, merges: list[Merge]) -> None:
    header_rows = _count_header_rows(rows)
    for block in table.select(_BLOCKS):
        _write_in_line(block)
    for cell in chain.from_iterable(row.cells for row in rows):
        cell.extract()
        cell.tag = "td"
        cell.attrs.clear()
    titles, grid = unmerge(grid, merges, header_rows=header_rows, size=text_length, join=_joined)
    for title in titles:
        title.tag = "div"
    # A row without cells of its own would only repeat the one above it.
    is_blank = [not row.cells for row in rows[len(rows) - len(grid) + 1 :]]
    kept = [grid[0], *(cells for cells, blank in zip(grid[1:], is_blank, strict=True) if not blank)]
    table.insert_after(*titles, Element("table", children=[Element("tr", children=cells) for cells in kept]))
    if text_length(table):  # its caption
        _dissolve(table)
    else:
        table.decompose()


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
        lines = [[cell for cell in row.cells if text_length(cell)] for row in own_rows(block)]
    run = Element("div")
    for number, parts in enumerate(filter(None, lines)):
        for place, part in enumerate(parts):
            part.tag = "span" if part.tag == "td" else part.tag
            run.extend([Text(", " if place else CELL_BREAK if number else ""), part])
    block.replace_with(run)


def _dissolve(table: Element) -> None:
    own_parts = [part for part in table.select(_TABLE_PARTS) if part.closest("table") == table]
    for part in (table, *own_parts):
        part.tag = "div"
