"""Where the text of a PDF page stands.

A call into PDFium costs as much as extracting several characters, so positions are read for runs of text
and not for each character.
"""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from openclaw_tools.extraction.documents.pdf.layout import (
    LINE_END_HYPHEN,
    RIGHT_TO_LEFT,
    Direction,
    Font,
    upright,
)

_LINE = re.compile(rf"\S(?:[^\r\n{LINE_END_HYPHEN}]*\S)?")
_ARABIC_WORD = re.compile("[\u0621-\u064a\u0671-\u06d3]{2,}")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")  # no glyph has them in this order
# The weight and the flags that a font declares are too often wrong, so its name decides.
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?!um))|^(?:CM|SF|EC)(?:SS)?(?:BX|SX|B\d)|(?:[a-z][TO]|-)Bd?I?$"
)
_MONOSPACED = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|typewriter|code|NimbusMon|^\w{2,4}tt\d*$")
_BITMAP = "Type 3 #"
# TeX's bitmap fonts map nothing to Unicode, and keep their quotes, dashes and ligatures among the controls.
_TEX_SIGNS = dict(zip("\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f", "“”–—ﬀﬁﬂﬃﬄ", strict=True))
_TEX_SIGN = re.compile(rf"[{''.join(_TEX_SIGNS)}](?<!\s\x15)")  # after a space, that one may be ≥
_NARROW_THEN_WIDE = re.compile("[il][abdemnopu][a-z]")
_MATH = re.compile(r"(?i)math|^(?:CM(?:MI|SY|EX|BSY)|MS[AB]M|MT(?:MI|SY|EX)|r?[tp]x(?:mi|sy|ex))")


class Run(NamedTuple):
    """Characters of one line that were drawn together, in one font and on one baseline.

    Attributes:
        start, end: Their place in the page's text.
        left, baseline: Where they begin, measured along the direction of writing and across it.
        size: The font size on the page.
    """

    start: int
    end: int
    left: float
    baseline: float
    size: float
    direction: Direction
    font: Font


def unchecked(function: Any, result: Any) -> Any:
    """The same C function without the conversion of arguments, which is half the cost of a call."""
    return ctypes.CFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_text_object = unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_font_of = unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
_matrix = unchecked(raw.FPDFText_GetMatrix, ctypes.c_int)
_font_size = unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
_origin = unchecked(raw.FPDFText_GetCharOrigin, ctypes.c_int)
_box = unchecked(raw.FPDFText_GetLooseCharBox, ctypes.c_int)


class TextLayer:
    """A page's characters in PDFium's reading order, with the spaces and line ends that it infers."""

    def __init__(self, layer: pypdfium2.PdfTextPage) -> None:
        self._handle = layer.raw
        self.text: str = layer.get_text_range()
        if len(self.text) != layer.count_chars():  # some were dropped or merged, so indexes would not match
            codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars()))
            self.text = "".join(map(_character, codes))
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._point = ctypes.byref(self._x), ctypes.byref(self._y)
        self._matrix, self._rectangle = raw.FS_MATRIX(), raw.FS_RECTF()
        self._fonts: dict[int, Font] = {}
        self.text = _TEX_SIGN.sub(self._tex_sign, self.text)
        self.has_right_to_left = RIGHT_TO_LEFT.search(self.text) is not None
        if self.has_right_to_left and self._has_reversed_ligatures():
            self.text = _ARABIC_WORD.sub(self._with_ligatures_in_order, self.text)

    def runs(self) -> Iterator[Run]:
        """Yield all the text but the white space between runs."""
        for line in _LINE.finditer(self.text):
            start, last = line.start(), line.end() - 1
            last_owner = self._owner(last)
            for end, owner in self._run_ends(start, self._owner(start), last, last_owner):
                yield self._run(start, end, owner)
                start = self._skip_space(end)
            yield self._run(start, line.end(), last_owner)

    def left(self, index: int, run: Run) -> float:
        """Where a character of the run begins."""
        _origin(self._handle, index, *self._point)
        return self._x.value * run.direction[0] + self._y.value * run.direction[1]

    def right(self, index: int, run: Run) -> float:
        """Where a character of the run ends."""
        box, (cos, sin) = self._rectangle, run.direction
        _box(self._handle, index, ctypes.byref(box))
        return float(cos * (box.right if cos > 0 else box.left) + sin * (box.top if sin > 0 else box.bottom))

    def _has_reversed_ligatures(self) -> bool:
        """PDFium reverses Arabic into reading order, and in many fonts also the letters within one glyph."""
        places = (pair.start() for pair in _ALEF_LAM.finditer(self.text))
        return any(self._position(index) == self._position(index + 1) for index in places)

    def _with_ligatures_in_order(self, word: re.Match[str]) -> str:
        glyphs = groupby(range(*word.span()), self._position)
        return "".join(self.text[index] for _, indexes in glyphs for index in reversed(list(indexes)))

    def _position(self, index: int) -> tuple[float, float]:
        _origin(self._handle, index, *self._point)
        return self._x.value, self._y.value

    def _run_ends(self, first: int, first_owner: int, last: int, last_owner: int) -> list[tuple[int, int]]:
        """Bisect for where each text object ends, and name it. Both ends are characters that show."""
        if first_owner == last_owner:
            return []
        middle = self._skip_space((first + last + 1) // 2)
        if middle == last:
            middle = self._skip_space(first + 1)
        if middle == last:
            return [(first + 1, first_owner)]
        owner = self._owner(middle)
        before = self._run_ends(first, first_owner, middle, owner)
        return before + self._run_ends(middle, owner, last, last_owner)

    def _owner(self, index: int) -> int:
        return _text_object(self._handle, index) or 0

    def _skip_space(self, index: int) -> int:
        while self.text[index].isspace():
            index += 1
        return index

    def _run(self, start: int, end: int, owner: int) -> Run:
        matrix = self._matrix
        _matrix(self._handle, start, ctypes.byref(matrix))
        _origin(self._handle, start, *self._point)
        scale = math.hypot(matrix.a, matrix.b) or 1
        direction = cos, sin = matrix.a / scale, matrix.b / scale
        left, baseline = upright(self._x.value, self._y.value, direction)
        size = _font_size(self._handle, start) * (matrix.d * cos - matrix.c * sin)
        return Run(start, end, left, baseline, abs(size) or 1, direction, self._font(owner))

    def _font(self, owner: int) -> Font:
        address = _font_of(ctypes.c_void_p(owner)) or 0
        if address not in self._fonts:
            buffer = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(ctypes.cast(address, raw.FPDF_FONT), buffer, len(buffer))
            name = buffer.value.decode("latin-1").rpartition("+")[2]  # a subset's name has a prefix
            kinds = (bool(kind.search(name)) for kind in (_BOLD, _MONOSPACED, _MATH))
            self._fonts[address] = (
                Font(name, *kinds)
                if name
                else Font(f"{_BITMAP}{address}", False, self._is_even(address), False)
            )
        return self._fonts[address]

    def _tex_sign(self, control: re.Match[str]) -> str:
        is_bitmap = self._font(self._owner(control.start())).name.startswith(_BITMAP)
        return _TEX_SIGNS[control[0]] if is_bitmap else control[0]

    def _is_even(self, font: int) -> bool:
        """Whether a narrow and a wide letter take the same room. A bitmap font has no telling name."""
        for letters in _NARROW_THEN_WIDE.finditer(self.text):
            if _font_of(ctypes.c_void_p(self._owner(letters.start()))) == font:
                first, second, third = map(self._position, range(*letters.span()))
                return math.isclose(math.dist(first, second), math.dist(second, third), rel_tol=0.1)
        return False


def _character(code: int) -> str:
    if code == 2:  # how this call spells the hyphen
        return LINE_END_HYPHEN
    return chr(code) if 0 < code <= 0x10FFFF else "\u200b"
