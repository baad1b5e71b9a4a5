"""Tables of data stay tables; tables that only lay out a page become ordinary blocks."""

from turbohtml import Element, Text

_TABLE_PARTS = "caption, thead, tbody, tfoot, tr, th, td"
_UNFIT_FOR_A_CELL = "table, pre, blockquote, h1, h2"
_MAX_CELL_CHARS = 1_500
# Spans and ragged rows are padded with empty cells, which must not dwarf the real ones.
_MAX_PADDING_FACTOR = 10
_MAX_SPAN = 50


def tidy_tables(content: Element) -> None:
    """Dissolve every table that would not read as a grid."""
    # Innermost first, so that the parts left in a table are its own.
    tables = [(table, _is_layout(table)) for table in content.iter_elements("table", include_self=True)]
    for table, is_layout in reversed(tables):
        if is_layout:
            _dissolve(table)


def tables_to_lines(content: Element) -> None:
    """Write each row as a line. Aligned columns would pad every cell to the longest one."""
    for table in list(content.iter_elements("table", include_self=True)):
        lines = [caption.text for caption in table.select("caption")]
        lines += [" | ".join(cell.to_text() for cell in _cells(row)) for row in table.select("tr")]
        table.clear()
        table.tag = "p"
        for line in lines:
            table.extend([Text(line), Element("br")])


def _cells(row: Element) -> list[Element]:
    return row.select("th, td")


def _is_layout(table: Element) -> bool:
    if table.attr("role") == "presentation" or table.select_one(_UNFIT_FOR_A_CELL):
        return True
    rows = [_cells(row) for row in table.select("tr")]
    cells = [cell for row in rows for cell in row]
    return len(cells) <= len(rows) or any(len(cell.text) > _MAX_CELL_CHARS for cell in cells)


def _dissolve(table: Element) -> None:
    table.tag = "div"
    for part in table.select(_TABLE_PARTS):
        if not part.closest("table"):
            part.tag = "div"
