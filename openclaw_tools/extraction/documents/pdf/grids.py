"""Tables whose cells are drawn with ruling lines."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from openclaw_tools.extraction.documents.pdf.cells import is_figure, rows_in_band
from openclaw_tools.extraction.documents.pdf.layout import (
    MARKER,
    Line,
    Rule,
    Ruling,
    Span,
    Table,
    rows_of,
    unwrapped,
)
from openclaw_tools.extraction.documents.pdf.rules import SNAP

_MIN_CELL_SIZE = 5.0  # a double line has no cell in it
_MAX_SLOTS = 10_000
_MAX_CELL_CHARS = 1_500  # more is a frame around a page's text
_MIN_FILLED_SHARE = 0.4
_MIN_HEADED_SHARE = 0.65
_MAX_CROWDED_SHARE = 0.2

_Slot = tuple[int, int]
"""A row and a column."""


def ruled_tables(lines: list[Line], rules: Ruling) -> Iterator[tuple[Table, list[Span]]]:
    """Yield each table with the spans that went into it."""
    spans = [span for line in lines for span in line.spans]
    for network in _networks(rules):
        if found := _Grid(network).read(spans):
            yield found
            taken = set(found[1])
            spans = [span for span in spans if span not in taken]


def _networks(rules: Ruling) -> list[Ruling]:
    """Return the sets of rules that touch each other, with the smallest first."""
    networks: list[tuple[set[Rule], list[Rule]]] = []
    for wall in rules.vertical:
        floors = {rule for rule in rules.horizontal if _covers(rule, wall.at) and _covers(wall, rule.at)}
        walls = [wall]
        for other in [network for network in networks if network[0] & floors]:
            networks.remove(other)
            floors, walls = floors | other[0], walls + other[1]
        if floors:
            networks.append((floors, walls))
    return sorted(
        (Ruling(list(floors), walls) for floors, walls in networks), key=lambda rules: len(rules[0])
    )


def _covers(rule: Rule, position: float) -> bool:
    return rule.start - SNAP <= position <= rule.end + SNAP


class _Grid:
    """The slots between a network's rules. Slots with no rule between them make one cell."""

    def __init__(self, rules: Ruling) -> None:
        # Heights are negated, so that rows count downwards as columns count rightwards.
        floors = [Rule(-at, start, end) for at, start, end in rules.horizontal]
        walls = [Rule(at, -end, -start) for at, start, end in rules.vertical]
        self._xs, self._ys = _edges(walls, floors), _edges(floors, walls)
        self._walls, self._floors = _by_edge(walls, self._xs), _by_edge(floors, self._ys)
        self._height, self._width = len(self._ys) - 1, len(self._xs) - 1

    def read(self, spans: list[Span]) -> tuple[Table, list[Span]] | None:
        """Return the table and its spans, or None if the rules draw something else."""
        if min(self._height, self._width) < 2 or self._height * self._width > _MAX_SLOTS:
            return None
        owners = self._owners()
        slots = {span: slot for span in spans if (slot := self._slot(span)) in owners}
        several = {cell for cell, held in _contents(slots, owners).items() if _is_several(held, slots)}
        owners = {slot: slot if cell in several else cell for slot, cell in owners.items()}
        contents = _contents(slots, owners)
        # Double lines and padding make rows and columns in which no text begins.
        rows, columns = (sorted({cell[axis] for cell in contents}) for axis in (0, 1))
        bands = _without_frame([[owners[row, column] for column in columns] for row in rows])
        cells = {cell: contents.get(cell, []) for band in bands for cell in band}
        if len(bands) < 2 or _is_chart(bands, cells) or not _holds_data(list(cells.values())):
            return None
        used = [span for lines in cells.values() for line in lines for span in line.spans]
        return _table(bands, cells), used

    def _slot(self, span: Span) -> _Slot:
        return bisect(self._ys, -span.baseline - span.size / 3) - 1, bisect(self._xs, span.middle) - 1

    def _owners(self) -> dict[_Slot, _Slot]:
        """Map each slot to the first slot of its cell."""
        owners: dict[_Slot, _Slot] = {}
        for row, column in product(range(self._height), range(self._width)):
            x, y = sum(self._xs[column : column + 2]) / 2, sum(self._ys[row : row + 2]) / 2
            if column and not any(wall.start <= y <= wall.end for wall in self._walls[column]):
                owners[row, column] = owners[row, column - 1]
            elif row and not any(floor.start <= x <= floor.end for floor in self._floors[row]):
                above = owners[row - 1, column]
                owners[row, column] = above if above[1] == column else (row, column)
            else:
                owners[row, column] = row, column
        return owners


def _contents(slots: dict[Span, _Slot], owners: dict[_Slot, _Slot]) -> dict[_Slot, list[Line]]:
    """Return the lines of each cell that has any."""
    spans: dict[_Slot, list[Span]] = defaultdict(list)
    for span, slot in slots.items():
        spans[owners[slot]].append(span)
    return {cell: rows_of(held) for cell, held in spans.items()}


def _is_several(lines: list[Line], slots: dict[Span, _Slot]) -> bool:
    """Whether what looks like a merged cell is cells with no rule between them."""
    if any(_is_crowded(line) and slots[line.spans[0]] != slots[line.spans[-1]] for line in lines):
        return True
    is_line_a_row = len({slots[line.spans[0]][0] for line in lines}) == len(lines) > 1
    if all(is_figure(line.text) for line in lines):
        return is_line_a_row
    return is_line_a_row and len(lines) > 2 and not any(line.text[0].islower() for line in lines)


def _table(bands: list[list[_Slot]], cells: dict[_Slot, list[Line]]) -> Table:
    """A merged cell's text is repeated in each row and column that it covers."""
    heights = Counter(cell for band in bands for cell in set(band))
    tall = {cell: unwrapped(line.text for line in cells[cell]) for cell in cells if heights[cell] > 1}
    rows = []
    for index, band in enumerate(bands):
        own = {
            span: cell
            for cell in dict.fromkeys(band)
            if cell not in tall
            for line in cells[cell]
            for span in line.spans
        }
        lines = [
            [" ".join(span.text for span in line.spans if own[span] == cell) for cell in band]
            for line in rows_of(list(own))
        ]
        for row in rows_in_band(lines, index, len(bands)) if lines else [[""] * len(band)]:
            rows.append([tall.get(cell, text) for cell, text in zip(band, row, strict=True)])
            if len(set(band)) == 1:  # it heads the rows below
                rows[-1][1:] = [""] * (len(band) - 1)
    return Table(rows)


def _edges(rules: list[Rule], across: list[Rule]) -> list[float]:
    """Return where the rules stand. A table with open sides ends where the rules across it end."""
    ends = min(rule.start for rule in across), max(rule.end for rule in across)
    edges: list[float] = []
    for position in sorted([*ends, *(rule.at for rule in rules)]):
        if not edges or position - edges[-1] > _MIN_CELL_SIZE:
            edges.append(position)
    return edges


def _by_edge(rules: list[Rule], edges: list[float]) -> list[list[Rule]]:
    grouped: list[list[Rule]] = [[] for _ in edges]
    for rule in rules:
        grouped[bisect(edges, rule.at) - 1].append(rule)
    return grouped


def _without_frame(bands: list[list[_Slot]]) -> list[list[_Slot]]:
    """Leave out a title or notes that stand in the table's frame, across all its columns."""
    parted = [index for index, band in enumerate(bands) if len(set(band)) > 1]
    return bands[parted[0] : parted[-1] + 1] if parted else []


def _is_chart(bands: list[list[_Slot]], cells: dict[_Slot, list[Line]]) -> bool:
    """A chart's labels are scattered. A table is either well filled or has all its headings."""

    def filled_share(slots: list[_Slot]) -> float:
        return sum(bool(cells[cell]) for cell in set(slots)) / len(slots)

    is_headed = (
        min(filled_share([band[0] for band in bands]), max(map(filled_share, bands[:2]))) >= _MIN_HEADED_SHARE
    )
    return not is_headed and filled_share([cell for band in bands for cell in band]) < _MIN_FILLED_SHARE


def _holds_data(cells: list[list[Line]]) -> bool:
    filled = [cell for cell in cells if cell]
    lines = [line for cell in filled for line in cell]
    return (
        len(filled) > 2
        and sum(map(_is_crowded, lines)) <= _MAX_CROWDED_SHARE * len(lines)
        and all(sum(len(line.text) for line in cell) <= _MAX_CELL_CHARS for cell in filled)
    )


def _is_crowded(line: Line) -> bool:
    """Whether a cell's line has a figure in a column of its own, which no rule marks."""
    return len(line.spans) > 1 and is_figure(line.spans[-1].text) and not MARKER.fullmatch(line.spans[0].text)
