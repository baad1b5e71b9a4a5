"""anydoc's model of a document, as HTML."""

from __future__ import annotations

from html import escape
from itertools import takewhile

import anydoc

EMPTY_CELL = "<td></td>"

_MAX_TITLE_ROWS = 6
_LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_STYLE_TAGS = {"code": "code", "bold": "strong", "italic": "em", "strike": "s"}


def document_html(document: anydoc.Document) -> str:
    notes = (f"<p>[{escape(note.id)}]:</p>{_blocks(note.blocks)}" for note in document.notes)
    return _blocks(document.blocks) + "".join(notes)


def table_html(rows: list[list[str]]) -> str:
    """Return a table of `cell_html`s. Its first row is its header, unless merged cells tell otherwise."""
    blank = EMPTY_CELL * max(map(len, rows), default=0)
    lines: list[str] = []
    for line in map("".join, rows):
        if line != blank or (lines and lines[-1] != blank):  # one blank row parts two blocks well enough
            lines.append(line)
    titles = _take_titles(lines, blank)
    if lines and "span=" not in lines[0]:
        lines[0] = lines[0].replace("<td>", "<th>").replace("</td>", "</th>")
    captions = "".join(f"<caption>{title}</caption>" for title in titles)
    return f"<table>{captions}<tr>{'</tr><tr>'.join(lines)}</tr></table>"


def _take_titles(lines: list[str], blank: str) -> list[str]:
    """Take off the rows of one value above the header of a table that has three columns or more."""
    padding = blank.removeprefix(EMPTY_CELL)
    top = list(takewhile(lambda line: line.startswith("<td>") and line.endswith(padding), lines))
    if padding.count(EMPTY_CELL) < 2 or len(top) > min(_MAX_TITLE_ROWS, len(lines) - 2):
        return []
    del lines[: len(top)]
    return [line.removesuffix(padding)[len("<td>") : -len("</td>")] for line in top if line != blank]


def cell_html(content: str, rows: int = 1, columns: int = 1) -> str:
    return (
        f"<td>{content}</td>"
        if rows == columns == 1
        else f"<td rowspan={rows} colspan={columns}>{content}</td>"
    )


def table_cells(table: anydoc.Table) -> list[list[str]]:
    """Return the HTML of each row's cells."""
    rows = ([slot.cell for slot in row] for row in table.grid)
    return [
        [cell_html(_cell(cell.blocks), cell.row_span, cell.col_span) for cell in row if cell] for row in rows
    ]


def _cell(blocks: list[anydoc.Block]) -> str:
    content = blocks[0].content if len(blocks) == 1 else None
    return _blocks(blocks) if content is None else _inlines(content)


def _blocks(blocks: list[anydoc.Block]) -> str:
    return "".join(map(_block, blocks))


def _block(block: anydoc.Block) -> str:
    if block.table:
        return table_html(table_cells(block.table))
    if block.list:
        return _list(block.list)
    match block.kind:
        case "heading":
            return f"<h{block.level}>{_inlines(block.content)}</h{block.level}>"
        case "block_quote":
            return f"<blockquote>{_blocks(block.blocks or [])}</blockquote>"
        case "code_block":
            return f"<pre>{escape(block.text or '')}</pre>"
        case "math":
            return f"<p>${escape(block.text or '')}$</p>"
    return f"<p>{_inlines(block.content)}</p>"


def _list(listing: anydoc.List) -> str:
    items = [(item.marker_label, _blocks(item.blocks)) for item in listing.items]
    if any(label for label, _ in items):
        return "".join(content.replace(">", f">{escape(label or '')} ", 1) for label, content in items)
    content = "".join(f"<li>{content}</li>" for _, content in items)
    if listing.marker == "bullet":
        return f"<ul>{content}</ul>"
    return f"<ol start={listing.start} type={_LIST_TYPES.get(listing.marker, 1)}>{content}</ol>"


def _inlines(inlines: list[anydoc.Inline] | None) -> str:
    return "".join(map(_inline, inlines or ()))


def _inline(inline: anydoc.Inline) -> str:
    match inline.kind:
        case "text":
            html, style = escape(inline.text or "", quote=False), inline.style
            for name, tag in _STYLE_TAGS.items():
                html = f"<{tag}>{html}</{tag}>" if getattr(style, name) else html
            return html
        case "link" if inline.target and inline.target.kind == "external":
            return f'<a href="{escape(inline.target.value)}">{_inlines(inline.content)}</a>'
        case "math":
            return f"${escape(inline.text or '')}$"
        case "note_ref":
            return f"[{escape(inline.note_id or '')}]"
        case "checkbox":
            return "[x] " if inline.checked else "[ ] "
        case "line_break":
            return "<br>"
    return _inlines(inline.content)
