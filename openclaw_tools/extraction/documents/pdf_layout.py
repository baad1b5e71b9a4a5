"""A PDF page as lines of text, with what only position shows: exponents, indexes and table cells."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from turbohtml import Element, Text

from openclaw_tools.extraction.documents.pdf_runs import LINE_END_HYPHEN, Run, TextLayer
from openclaw_tools.extraction.documents.pdf_tables import Cell, Line, write_lines
from openclaw_tools.extraction.html.visible.notation import write_notation

# Distances are in ems of the line's main font.
_MAX_SCRIPT_SIZE = 0.9
_MIN_RAISE, _MIN_DROP = 0.15, 0.07
_MIN_FULL_SIZE_SHIFT = 0.25
_MAX_SHIFT = 0.7
_MIN_WORD_GAP = 0.15
_MAX_SCRIPT_GAP = 0.5
_MIN_CELL_GAP = 0.95
_MAX_PROSE_ADVANCE = 0.56  # for each character, with its share of the spaces

_SPACE = re.compile(" +")
_NUMBER = re.compile(r"[-−+]?[\d.]+")
_FIGURES = re.compile(r"\d\W{0,2} \W{0,2}\d")
_MAX_LABEL_CHARS = 50
# Word takes its bullets from symbol fonts, whose characters have only private codes.
_SYMBOL_BULLET = re.compile("^[\uf0b7\uf0a7\uf0d8\uf076](?= )", re.MULTILINE)


class _Piece(NamedTuple):
    """Text on a line. `script` is "sup", "sub" or "", and `space` is what stands before it."""

    run: Run
    script: str
    space: str


def lay_out(layer: TextLayer) -> str:
    """Return the page's text, with raised and lowered text written as it is for HTML."""
    text = _SYMBOL_BULLET.sub("•", write_lines([_line(layer, pieces) for pieces in _lines(layer)]))
    # PDFium may give a character outside the basic plane as two.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _lines(layer: TextLayer) -> Iterator[list[_Piece]]:
    """Group the runs into lines. PDFium may see a line's end before an exponent or the next cell."""
    runs = layer.runs()
    if (base := next(runs, None)) is None:
        return
    line = [_Piece(base, "", "")]
    for run in runs:
        last = line[-1]
        space, script = layer.text[last.run.end : run.start], ""
        em = max(base.size, run.size)
        shift = abs(run.baseline - base.baseline) / em
        if run.direction != base.direction or shift >= _MAX_SHIFT:
            space = "\n" if space.isspace() else space
        elif last.script or shift >= _MIN_DROP:
            gap = (run.left - layer.right(last.run.end - 1, last.run)) / em
            touches = -1 < gap < _MAX_SCRIPT_GAP
            if touches and len(line) == 1 and _script(layer, base, run) == "sup":
                line[0] = last = last._replace(script="sup")  # a footnote's number, or an isotope's
            elif touches:
                script = _script(layer, run, base)
            if script:
                space = " " if script == last.script and space == " " else ""
            elif last.script and gap > -1:
                space = " " if space == " " or gap > _MIN_WORD_GAP else ""
        elif space.isspace() and run.left > last.run.left:
            space = " "
        if "\n" in space or "\r" in space:
            yield line
            line, space = [], ""
        line.append(_Piece(run, script, space))
        if not script:
            base = run
    yield line


def _script(layer: TextLayer, run: Run, base: Run) -> str:
    shift = (run.baseline - base.baseline) / base.size
    if run.size > _MAX_SCRIPT_SIZE * base.size:
        # At full size only a number counts: logos and fractions shift letters too.
        is_number = run.size <= base.size and _NUMBER.fullmatch(layer.text, run.start, run.end)
        if not is_number or abs(shift) < _MIN_FULL_SIZE_SHIFT or run.left <= base.left:
            return ""
    return "sup" if shift > _MIN_RAISE else "sub" if shift < -_MIN_DROP else ""


def _line(layer: TextLayer, pieces: list[_Piece]) -> Line:
    cells = [pieces]
    if not _is_prose(layer, pieces):
        words = [word for piece in pieces for word in _split_at_gaps(layer, piece)]
        cells = [[words[0]]]
        for before, word in pairwise(words):
            if _is_gap(layer, before.run, before.run.end - 1, word.run.left):
                cells.append([])
            cells[-1].append(word)
    return [_cell(layer, cell) for cell in cells]


def _cell(layer: TextLayer, pieces: list[_Piece]) -> Cell:
    first, last = pieces[0].run, pieces[-1].run
    return Cell(_text(layer, pieces), first.left, layer.right(last.end - 1, last), first.baseline)


def _is_prose(layer: TextLayer, pieces: list[_Piece]) -> bool:
    """A long, dense line with no figures side by side has no cells, and its words need not be measured."""
    first, last = pieces[0].run, pieces[-1].run
    length = last.end - first.start
    if length <= _MAX_LABEL_CHARS or _FIGURES.search(layer.text, first.start, last.end):
        return False
    if any(_is_gap(layer, a.run, a.run.end - 1, b.run.left) for a, b in pairwise(pieces) if b.space):
        return False
    return layer.right(last.end - 1, last) - first.left < _MAX_PROSE_ADVANCE * first.size * length


def _split_at_gaps(layer: TextLayer, piece: _Piece) -> Iterator[_Piece]:
    """One run may cross a whole row, as TeX writes them."""
    run = piece.run
    for space in _SPACE.finditer(layer.text, run.start, run.end):
        left = layer.left(space.end(), run)
        if _is_gap(layer, run, space.start() - 1, left):
            yield piece._replace(run=run._replace(end=space.start()))
            run = run._replace(start=space.end(), left=left)
            piece = piece._replace(space=" ")
    yield piece._replace(run=run)


def _is_gap(layer: TextLayer, run: Run, index: int, next_left: float) -> bool:
    return next_left - layer.right(index, run) >= _MIN_CELL_GAP * run.size


def _text(layer: TextLayer, pieces: list[_Piece]) -> str:
    if not any(piece.script for piece in pieces):
        text = "".join(piece.space + layer.text[piece.run.start : piece.run.end] for piece in pieces)
        return text.replace(LINE_END_HYPHEN, "").strip()
    line = Element("p")
    for script, grouped in groupby(pieces, lambda piece: piece.script):
        text = "".join(piece.space + layer.text[piece.run.start : piece.run.end] for piece in grouped)
        line.append(Element(script, children=[Text(text)]) if script else Text(text))
    write_notation(line)
    return line.text.replace(LINE_END_HYPHEN, "").strip()
