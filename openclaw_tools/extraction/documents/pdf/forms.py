"""The values in a PDF's form fields, which are no part of its pages' text."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.extraction.documents.pdf.layout import Direction, Font, Line, Span, upright

_SIZE = 10.0
_MAX_FIELDS = 2_000
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def add_fields(lines: list[Line], page: pypdfium2.PdfPage, direction: Direction) -> None:
    """Put each value on the line that it stands beside, or else after the line above it."""
    for value, bottom, top in _fields(page, direction):
        beside = [line for line in lines if bottom - 2 <= line.baseline <= top - line.size / 3]
        if nearest := min(beside, key=lambda line: _distance(line, value), default=None):
            value.baseline, value.size = nearest.baseline, nearest.size
            lines[lines.index(nearest)] = Line(sorted([*nearest.spans, value], key=lambda span: span.left))
        else:
            above = [line for line in lines if line.baseline > value.baseline]
            label = min(above, key=lambda line: _distance(line, value), default=None)
            lines.insert(lines.index(label) + 1 if label else 0, Line([value]))


def _distance(line: Line, value: Span) -> float:
    return max(line.left - value.right, value.left - line.right, 0) + abs(line.baseline - value.baseline)


def _fields(page: pypdfium2.PdfPage, direction: Direction) -> Iterator[tuple[Span, float, float]]:
    """Yield what each field shows, with the bottom and the top of its box."""
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_FIELDS)):
        widget = raw.FPDFPage_GetAnnot(page, index)
        is_shown = not raw.FPDFAnnot_GetFlags(widget) & _UNSEEN
        text = " ".join(strip_invisible(_value(page.formenv, widget)).split()) if is_shown else ""
        raw.FPDFAnnot_GetRect(widget, box := raw.FS_RECTF())
        raw.FPDFPage_CloseAnnot(widget)
        corners = upright(box.left, box.bottom, direction), upright(box.right, box.top, direction)
        (left, right), (bottom, top) = map(sorted, zip(*corners, strict=True))
        if text and left < right and bottom < top:
            yield Span(text, left, right, max(bottom, top - _SIZE), _SIZE, Font()), bottom, top


def _value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _BOXES:
        return "[x]" if raw.FPDFAnnot_IsChecked(form, widget) else "[ ]"
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(getter: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "ignore").rstrip("\0")
