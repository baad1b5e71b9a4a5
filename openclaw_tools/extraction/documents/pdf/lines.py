"""A PDF page's runs as lines and spans, with what only position shows: exponents, indexes and gaps."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from turbohtml import Element, Text

from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.extraction.documents.pdf.layout import BULLETS, Direction, Font, Line, Rule, Span, upright
from openclaw_tools.extraction.documents.pdf.runs import Run, TextLayer
from openclaw_tools.extraction.html.visible.notation import write_notation

# Distances are in ems of the line's main font.
_MAX_SCRIPT_SIZE = 0.9
_MAX_CAPITAL_SIZE = 1.4  # beside small capitals
_MIN_RAISE, _MIN_DROP = 0.15, 0.07
_MIN_FULL_SIZE_SHIFT = 0.25
_MAX_SHIFT = 0.7
_MIN_WORD_GAP = 0.15
_MAX_SCRIPT_GAP = 0.5
_MIN_SPAN_GAP = 0.95
_MIN_FIGURE_GAP = 0.5  # wider than the space in "1 500"
_MAX_MARKER_GAP = 2.0  # after a bullet or a footnote's number
_MAX_PROSE_ADVANCE = 0.56  # for each character, with its share of the spaces

_LEADER = "...."
_SPACE = re.compile(r" +|(?<=\.{4})(?=[^. ])")
_NUMBER = re.compile(r"[-−+]?[\d.]+")
_FIGURES = re.compile(r"\d[%)*]? [-−+($]?\.?\d")
_MAX_LABEL_CHARS = 50
_LIGATURE = re.compile("[ﬀ-ﬄ]")
# Word takes its bullets from symbol fonts, whose characters have only private codes.
_SYMBOL_BULLET = re.compile("^[\uf0b7\uf0a7\uf0d8\uf076](?= |$)")
_VERTICAL_SCRIPT = re.compile("[\u3000-\u9fff\uff00-\uffef]")


class _Piece(NamedTuple):
    """Text on a line. `script` is "sup", "sub" or "", and `space` is what stands before it."""

    run: Run
    script: str
    space: str


def main_direction(runs: list[Run]) -> Direction:
    """Return the direction in which most of the text is written."""
    lengths: Counter[Direction] = Counter()
    for run in runs:
        lengths[run.direction] += run.end - run.start
    return max(lengths, key=lengths.__getitem__, default=(1, 0))


def read_lines(layer: TextLayer, runs: list[Run], direction: Direction, walls: list[Rule]) -> list[Line]:
    """Return the lines in the order in which they were drawn. `walls` are the vertical rules."""
    lines = []
    for pieces in _group_runs(layer, runs):
        first = pieces[0].run
        crossed = [wall.at for wall in walls if wall.start <= first.baseline + first.size / 3 <= wall.end]
        spans = [_span(layer, part) for part in _split_line(layer, pieces, crossed)]
        if first.direction != direction:
            spans = [_turned(span, first.direction, direction) for span in spans]
        if spans := [span for span in spans if span.text]:
            lines.append(Line(_with_bullets_joined(spans)))
    return lines


def _group_runs(layer: TextLayer, runs: list[Run]) -> Iterator[list[_Piece]]:
    """Group the runs into lines. PDFium may see a line's end before an exponent, or miss it in a column."""
    if not runs:
        return
    base = runs[0]
    line = [_Piece(base, "", "")]
    for run in runs[1:]:
        last = line[-1]
        space, script = layer.text[last.run.end : run.start], ""
        em = max(base.size, run.size)
        shift = abs(run.baseline - base.baseline) / em
        if run.direction != base.direction or shift >= _MAX_SHIFT:
            space = "\n" if space or not _continues(layer, last.run, run) else ""
        elif last.script or shift >= _MIN_DROP:
            gap = (run.left - layer.right(last.run.end - 1, last.run)) / em
            if -1 < gap < _MAX_MARKER_GAP and len(line) == 1 and _script(layer, base, run) == "sup":
                line[0] = last = last._replace(script="sup")  # a footnote's number, or an isotope's
            elif -1 < gap < _MAX_SCRIPT_GAP:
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


def _continues(layer: TextLayer, before: Run, run: Run) -> bool:
    """Whether a run off the baseline goes on with the word: after a drop cap, on a curve or downwards."""
    if run.direction != before.direction or _VERTICAL_SCRIPT.match(layer.text, run.start):
        return True
    return before.end - before.start == 1 and before.size > 2 * run.size and run.left > before.left


def _script(layer: TextLayer, run: Run, base: Run) -> str:
    shift = (run.baseline - base.baseline) / base.size
    if run.size > _MAX_SCRIPT_SIZE * base.size:
        # At full size only a number counts: logos and fractions shift letters too.
        is_number = run.size <= base.size and _NUMBER.fullmatch(layer.text, run.start, run.end)
        if not is_number or abs(shift) < _MIN_FULL_SIZE_SHIFT or run.left <= base.left:
            return ""
    return "sup" if shift > _MIN_RAISE else "sub" if shift < -_MIN_DROP else ""


def _split_line(layer: TextLayer, pieces: list[_Piece], walls: list[float]) -> list[list[_Piece]]:
    """Cut a line at its wide gaps and its walls."""
    if walls or not _is_dense(layer, pieces):
        pieces = [part for piece in pieces for part in _split_run(layer, piece, walls)]
    parts = [[pieces[0]]]
    for before, piece in pairwise(pieces):
        if (piece.space or walls) and _is_gap(layer, before.run, before.run.end - 1, piece.run.start, walls):
            parts.append([])
        parts[-1].append(piece)
    return parts


def _is_dense(layer: TextLayer, pieces: list[_Piece]) -> bool:
    """A long, dense line with no figures side by side is prose, whose words need not be measured."""
    first, last = pieces[0].run, pieces[-1].run
    length = last.end - first.start
    if length <= _MAX_LABEL_CHARS or _FIGURES.search(layer.text, first.start, last.end):
        return False
    return layer.right(last.end - 1, last) - first.left < _MAX_PROSE_ADVANCE * first.size * length


def _split_run(layer: TextLayer, piece: _Piece, walls: list[float]) -> Iterator[_Piece]:
    """One run may cross a whole row, as TeX writes them."""
    run = piece.run
    for space in _SPACE.finditer(layer.text, run.start, run.end):
        if _is_gap(layer, run, space.start() - 1, space.end(), walls):
            yield piece._replace(run=run._replace(end=space.start()))
            run = run._replace(start=space.end(), left=layer.left(space.end(), run))
            piece = piece._replace(space=" ")
    yield piece._replace(run=run)


def _is_gap(layer: TextLayer, run: Run, last: int, following: int, walls: list[float]) -> bool:
    """Whether a span ends between two characters, of which the first is in the run."""
    start, end = layer.right(last, run), layer.left(following, run)
    if end < start and layer.has_right_to_left:
        # Going leftwards, the jump over a number or a Latin word would look like a gap.
        return any(end < wall < start for wall in walls)
    gap = (end - start) / run.size
    if gap >= _MIN_SPAN_GAP or layer.text.endswith(_LEADER, 0, last + 1):
        return True
    if gap >= _MIN_FIGURE_GAP and _FIGURES.search(layer.text, last - 1, last + 5):
        return True
    return gap > _MIN_WORD_GAP and any(start - 1 <= wall <= end + 1 for wall in walls)


def _with_bullets_joined(spans: list[Span]) -> list[Span]:
    """A bullet belongs to the text after it. A row of them is a table's ticks."""
    joined = spans[:1]
    for span in spans[1:]:
        bullet = joined[-1]
        if (
            bullet.text in BULLETS
            and span.text not in BULLETS
            and 0 < span.left - bullet.right < _MAX_MARKER_GAP * span.size
        ):
            span.text, span.left = f"{bullet.text} {span.text}", bullet.left
            joined.pop()
        joined.append(span)
    return joined


def _span(layer: TextLayer, pieces: list[_Piece]) -> Span:
    first, last = pieces[0].run, pieces[-1].run
    left, right = first.left, layer.right(last.end - 1, last)
    if right < left:  # Arabic and Hebrew run leftwards
        left, right = layer.left(last.end - 1, last), layer.right(first.start, first)
    if len(pieces) == 1 and not pieces[0].script:
        return Span(
            _cleaned(layer.text[first.start : first.end]), left, right, first.baseline, first.size, first.font
        )
    runs = [piece.run for piece in pieces if not piece.script] or [first]
    main = max(runs, key=lambda run: run.end - run.start)
    size = first.size if main.size < first.size < _MAX_CAPITAL_SIZE * main.size else main.size
    return Span(_cleaned(_text(layer, pieces)), left, right, main.baseline, size, _font(runs, main.font))


def _font(runs: list[Run], main: Font) -> Font:
    """A span is bold or monospaced only if all of it is, but for code in a bold heading."""
    fonts = {run.font for run in runs}
    if len(fonts) < 2:
        return main
    words = [font for font in fonts if not (font.is_monospaced or font.is_math)]
    is_bold = bool(words) and all(font.is_bold for font in words)
    return Font(main.name, is_bold, main.is_monospaced and not words, any(font.is_math for font in fonts))


def _text(layer: TextLayer, pieces: list[_Piece]) -> str:
    if not any(piece.script for piece in pieces):
        return "".join(piece.space + layer.text[piece.run.start : piece.run.end] for piece in pieces)
    line = Element("p")
    for script, grouped in groupby(pieces, lambda piece: piece.script):
        text = "".join(piece.space + layer.text[piece.run.start : piece.run.end] for piece in grouped)
        line.append(Element(script, children=[Text(text)]) if script else Text(text))
    write_notation(line)
    return line.text


def _cleaned(text: str) -> str:
    if text.isascii():
        return text.strip()
    # PDFium may give a character outside the basic plane as two.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return _SYMBOL_BULLET.sub("•", strip_invisible(text).strip())


def _turned(span: Span, own: Direction, page: Direction) -> Span:
    """Place sideways text, such as a narrow column's heading, at its middle."""
    x, y = upright(span.middle, span.baseline + span.size / 3, (own[0], -own[1]))
    x, y = upright(x, y, page)
    return Span(span.text, x - span.size / 2, x + span.size / 2, y, span.size, span.font)
