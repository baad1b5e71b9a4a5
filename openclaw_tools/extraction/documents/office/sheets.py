"""The cells of a workbook, as Excel shows them or else as their plain values.

office-oxide reads a workbook's sheets, comments and links, but misreads times and many number formats. anydoc
formats cells well, but leaves out hidden rows and needs much memory. calamine gives only plain values.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from html import escape, unescape
from io import BytesIO
from itertools import product

import anydoc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from openclaw_tools.extraction.documents.office.archives import MAX_ROWS, SHEET, Parts
from openclaw_tools.extraction.documents.office.blocks import EMPTY_CELL, cell_html, table_cells, table_html

CUT = "A sheet is too large to be read to its end, so only its first rows are given."
OMISSION = re.compile(r"<p>\[[^<\]]{0,80}(?:not shown|truncated)[^<\]]{0,80}\]</p>")
"""office-oxide stops at 10,000 rows of a sheet, and says so only in the text."""

_UNSAVED = "Formulas that were saved without their values show as empty cells: {:,}."
_MAX_FORMATTED_SLOTS = 300_000  # anydoc takes up to 2.4 kB for each
_MAX_PLAIN_SLOTS = 4_000_000

_HEADING = re.compile(r"<h[12]>(.*?)</h[12]>")
_TABLE = re.compile(r"<table>.*?</table>", re.DOTALL)
# "=" opens a formula whose value is empty.
_FILLED_CELL = re.compile(r"<caption>|<t[dh]\b[^>]*>(?!\s*</t[dh]>|=)")
_CELL = re.compile(r"(<t[dh]\b[^>]*>)(.*?)(?=</t[dh]>)", re.DOTALL)
_NO_WHOLE_PART = re.compile(r"\.(?<![\d.]\.)\d")  # in the format ".00", anydoc writes 1.51 as .51
_FORMAT = re.compile(rb'(?<=formatCode=")[^"]*')
_POINT_FIRST = re.compile(rb"^[^#0?]*?(?=\.[#0?]+)")
# "0.00;[Red]0.00" tells a negative number by its colour alone, unless a condition comes first.
_RED_FOR_MINUS = re.compile(
    rb"""(?P<condition>\[(?:&[lg]t;|[<>=])[ -~]{0,40}?)? ;\[red\]
    (?= (?: \[\$[^\]]{0,20}\] | &quot; | [^-(;\#0\[] ){0,20}+ [\#0] )""",
    re.IGNORECASE | re.VERBOSE,
)
_TAG = re.compile("<[^>]*>")
_INLINE_TAG = re.compile(r"<(?:a|sup|sub|s|del|strong|em)\b")
_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)["'](?=[^<>]*>)""")
_FORMULA_WITHOUT_VALUE = re.compile(
    rb"""<c\b(?![^>]*t=["']str)[^>]*><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v\s*/>|<v></v>)?</c>"""
)
_FORMULA_VALUE = re.compile(rb"(?:</f>|<f\b[^>]*/>)<v>([^<]+)</v>")


def show_hidden_cells(parts: Parts) -> None:
    """Rows that are filtered out or folded away are still the sheet's data."""
    for name in filter(SHEET.fullmatch, parts):
        parts[name] = _HIDDEN.sub(b"", parts[name])


def mend_formats(parts: Parts) -> None:
    """Rewrite the number formats in which a value would lose its whole part or its sign."""
    if styles := parts.get("xl/styles.xml"):
        parts["xl/styles.xml"] = _FORMAT.sub(
            lambda code: _with_minus(_POINT_FIRST.sub(rb"\g<0>0", code[0]), b";-"), styles
        )


def _with_minus(formats: bytes, minus: bytes) -> bytes:
    return _RED_FOR_MINUS.sub(lambda red: red[0] if red["condition"] else minus, formats)


def drop_placeholders(parts: Parts) -> None:
    """XlsxWriter saves 0 as the value of every formula, and asks Excel to calculate them on opening."""
    if b'fullCalcOnLoad="1"' not in parts.get("xl/workbook.xml", b""):
        return
    names = list(filter(SHEET.fullmatch, parts))
    if {value for name in names for value in _FORMULA_VALUE.findall(parts[name])} == {b"0"}:
        for name in names:
            parts[name] = parts[name].replace(b"</f><v>0</v>", b"</f><v></v>")


def unsaved_formulas(parts: Parts) -> list[str]:
    """Return a warning if a program wrote formulas and did not calculate them."""
    count = sum(len(_FORMULA_WITHOUT_VALUE.findall(parts[name])) for name in filter(SHEET.fullmatch, parts))
    return [_UNSAVED.format(count)] if count else []


def with_true_values(sections: list[str], data: bytes) -> list[str]:
    """Replace the table in the HTML of each sheet."""
    slots = sum(map(_slots, sections))
    if slots > _MAX_PLAIN_SLOTS:
        return sections
    formatted = {}
    if not data.startswith(b"PK") and b";[R" in data:
        data = _with_minus(data, b';"-"""')  # of the same length, since records are found by their offsets
    if slots <= _MAX_FORMATTED_SLOTS and not any(map(OMISSION.search, sections)):
        try:
            formatted = _formatted_tables(data)
        except anydoc.ResourceLimitError:
            return sections  # the cells lie too far apart for calamine as well
        except anydoc.ConvertError:
            pass
    plain = cache(lambda: CalamineWorkbook.from_filelike(BytesIO(data)))
    is_mended = b"xl/styles.xml" in data  # else its formats are binary
    return [_with_table(section, formatted, plain, is_mended=is_mended) for section in sections]


def _slots(section: str) -> int:
    """Count the places in the rectangle around a sheet's cells, which the other libraries fill out."""
    rows = section.split("<tr>")
    return len(rows) * max(row.count("</t") for row in rows)


def name_of(section: str) -> str:
    """Return the title of a sheet or a slide."""
    heading = _HEADING.search(section)
    return unescape(heading[1]) if heading else ""


def _with_table(
    section: str, formatted: dict[str, str], plain: Callable[[], CalamineWorkbook], *, is_mended: bool
) -> str:
    if not (found := _TABLE.search(section)):
        return section
    name, old = name_of(section), found[0]
    new = formatted.get(name.strip()) or formatted.pop("", "")
    has_lost_cells = _filled(new) < _filled(old)  # hidden rows, or all if anydoc did not read the file
    suspects = 0 if is_mended else len(_NO_WHOLE_PART.findall(new))
    if has_lost_cells or suspects:
        with suppress(CalamineError):
            sheet = plain().get_sheet_by_name(name, load_merged_cells=True)
            values = _plain_table(sheet, MAX_ROWS if OMISSION.search(section) else None)
            if has_lost_cells or len(_NO_WHOLE_PART.findall(values)) < suspects:  # else they are text: "No.5"
                new = values
    return section.replace(old, _with_markup(new, old), 1) if _filled(new) else section


def _filled(table: str) -> int:
    return len(_FILLED_CELL.findall(table))


def _formatted_tables(data: bytes) -> dict[str, str]:
    """Return anydoc's table for each sheet's name. A workbook's only sheet has the name ""."""
    tables, name = {}, ""
    for block in anydoc.to_document(data, "xlsx").blocks:
        if table := block.table:
            tables[name] = table_html(table_cells(table))
        else:
            name = "".join(inline.text or "" for inline in block.content or ()).strip()
    return tables


def _plain_table(sheet: CalamineSheet, height: int | None) -> str:
    top, left = sheet.start or (0, 0)
    values = sheet.to_python(nrows=height, preserve_errors=True)
    rows = [
        [EMPTY_CELL if value == "" else cell_html(_plain_value(value)) for value in row] for row in values
    ]
    for (first, start), (last, end) in sheet.merged_cell_ranges or ():
        down = range(max(first - top, 0), min(last - top + 1, len(rows)))
        across = range(max(start - left, 0), min(end - left + 1, sheet.width))
        for row, column in product(down, across):
            rows[row][column] = ""
        if down and across:
            value = _plain_value(values[down[0]][across[0]])
            rows[down[0]][across[0]] = cell_html(value, len(down), len(across))
    return table_html(rows)


def _plain_value(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # all the digits that Excel keeps
    return escape(str(value), quote=False)


def _with_markup(table: str, source: str) -> str:
    """Copy the links, exponents and emphasis of office-oxide's cells to the cells with the same text."""
    if not _INLINE_TAG.search(source):
        return table
    originals: dict[str, deque[str]] = defaultdict(deque)
    for cell in _CELL.finditer(source):
        originals[_cell_text(cell[2])].append(cell[2])

    def restore(cell: re.Match[str]) -> str:
        same = originals.get(_cell_text(cell[2]))
        return cell[1] + same.popleft() if same else cell[0]

    return _CELL.sub(restore, table)


def _cell_text(html: str) -> str:
    return "".join(unescape(_TAG.sub("", html)).split())
