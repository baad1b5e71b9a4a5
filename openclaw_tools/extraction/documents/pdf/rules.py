"""The ruling lines of a PDF page: its horizontal and vertical strokes, and its thin rectangles."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from openclaw_tools.extraction.documents.pdf.layout import Direction, Rule, Ruling, upright
from openclaw_tools.extraction.documents.pdf.runs import unchecked

SNAP = 2.5
"""Lines that are nearer than this many points are one line, or touch."""

_MAX_THICKNESS = 3.5
_MIN_LENGTH = 3.0
_MAX_SLOPE = 0.1
# A page with more than this is a drawing or a map.
_MAX_PATHS = 5_000
_MAX_SEGMENTS = 2_000
_MAX_RULES = 400
_MAX_DEPTH = 4

_Point = tuple[float, float]

_page_object = unchecked(raw.FPDFPage_GetObject, raw.FPDF_PAGEOBJECT)
_type_of = unchecked(raw.FPDFPageObj_GetType, ctypes.c_int)
_bounds = unchecked(raw.FPDFPageObj_GetBounds, ctypes.c_int)


def read_rules(page: pypdfium2.PdfPage, direction: Direction) -> Ruling:
    """Return the page's rules, each joined from the pieces in which it was drawn."""
    handle = page.raw
    objects = (_page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(handle)))
    horizontal, vertical = [], []
    for path, matrix in islice(_paths(objects, None, 0), _MAX_PATHS):
        for ends in _strokes(path):
            on_page = [matrix.on_point(*end) for end in ends] if matrix else ends
            (x1, y1), (x2, y2) = (upright(x, y, direction) for x, y in on_page)
            width, height = abs(x2 - x1), abs(y2 - y1)
            if height <= _MAX_THICKNESS and width > max(height, _MIN_LENGTH):
                horizontal.append(Rule((y1 + y2) / 2, min(x1, x2), max(x1, x2)))
            elif width <= _MAX_THICKNESS and height > _MIN_LENGTH:
                vertical.append(Rule((x1 + x2) / 2, min(y1, y2), max(y1, y2)))
    rules = Ruling(_joined(horizontal), _joined(vertical))
    return rules if max(map(len, rules)) <= _MAX_RULES else Ruling([], [])


def _paths(objects: Iterator[Any], matrix: Any, depth: int) -> Iterator[tuple[Any, Any]]:
    """Yield each path with the matrix of the forms that hold it, or with None."""
    for item in objects:
        kind = _type_of(item)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            yield item, matrix
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            parts = (raw.FPDFFormObj_GetObject(item, i) for i in range(raw.FPDFFormObj_CountObjects(item)))
            own = _matrix_of(item)
            yield from _paths(parts, own.multiply(matrix) if matrix else own, depth + 1)


def _strokes(path: Any) -> Iterator[tuple[_Point, _Point]]:
    """Yield the straight lines that a path draws, each as the opposite corners of its box."""
    box = left, bottom, right, top = [ctypes.c_float() for _ in range(4)]
    _bounds(path, *map(ctypes.byref, box))
    thickness, length = sorted((right.value - left.value, top.value - bottom.value))
    if length < 1:
        return  # the corner where two rules meet
    if thickness <= _MAX_THICKNESS:
        yield (left.value, bottom.value), (right.value, top.value)
        return
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    if not is_stroked and raw.FPDFPath_CountSegments(path) <= 5:
        return  # a cell's shading
    for points in _outlines(path):
        if is_stroked:
            yield from pairwise(points)
        else:
            xs, ys = zip(*points, strict=True)
            yield (min(xs), min(ys)), (max(xs), max(ys))


def _outlines(path: Any) -> list[list[_Point]]:
    """Return the corners of each part of a path, or nothing if it has a slope or a curve."""
    matrix, x, y = _matrix_of(path), ctypes.c_float(), ctypes.c_float()
    outlines: list[list[_Point]] = []
    for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([point])
        elif kind == raw.FPDF_SEGMENT_LINETO and any(
            abs(a - b) < _MAX_SLOPE for a, b in zip(point, outlines[-1][-1], strict=True)
        ):
            outlines[-1].append(point)
        else:
            return []
    return outlines


def _matrix_of(item: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return pypdfium2.PdfMatrix.from_raw(matrix)


def _joined(pieces: list[Rule]) -> list[Rule]:
    tracks: list[list[Rule]] = []
    for piece in sorted(pieces):
        if tracks and piece.at - tracks[-1][0].at <= SNAP:
            tracks[-1].append(piece)
        else:
            tracks.append([piece])
    rules: list[Rule] = []
    for track in tracks:
        at = track[0].at
        for _, start, end in sorted(track, key=lambda piece: piece.start):
            if rules and rules[-1].at == at and start <= rules[-1].end + SNAP:
                rules[-1] = Rule(at, rules[-1].start, max(end, rules[-1].end))
            else:
                rules.append(Rule(at, start, end))
    return rules
