"""Labels for screen readers, where without them nothing would say what the eye sees."""

import re
from collections import defaultdict
from collections.abc import Set

from turbohtml import Document, Element

from openclaw_tools.extraction.html.elements import next_element, previous_element
from openclaw_tools.extraction.html.visible.styles import is_for_screen_readers

_ICONS = "img[alt], svg:not(:has(text)), [aria-label], :is(i, span)[title]"
_TRACKING_PIXEL = "[width='0'], [width='1'], [height='0'], [height='1']"
_NOT_DISPLAYED = "[hidden], [style*=display i]"
_DIGITS = re.compile(r"\d+")
_SYMBOL_FONT = re.compile(r"[\s\ue000-\uf8ff]*")
# Room for "Not supported" or "Was $1,299.99", and little for a message that no reader sees.
_MAX_LABEL_CHARS = 30


def find_cell_labels(document: Document, hidden: Set[Element]) -> dict[Element, str]:
    """Return what the icons in each table cell are called. A tick or a flag may be all that a cell holds."""
    tables = [table for table in document.select("table") if not table.matches("table *")]
    if not tables:
        return {}
    spoken = set(filter(is_for_screen_readers, hidden))
    unseen = {element for element in hidden - spoken if not _is_only_for_the_eye(element)}
    labels: dict[Element, dict[str, None]] = defaultdict(dict)
    for icon in [*(icon for table in tables for icon in table.select(_ICONS)), *spoken]:
        cell = icon.closest("td, th")
        if cell and not icon.matches(_TRACKING_PIXEL) and unseen.isdisjoint(_up_to(cell, icon)):
            labels[cell][" ".join((icon.text if icon in spoken else _name(icon)).split())] = None
    return {cell: " ".join(filter(None, names)) for cell, names in labels.items()}


def fill_empty_cells(labels: dict[Element, str]) -> None:
    """Write its label into each cell that has no text."""
    for cell, label in labels.items():
        if len(label) <= _MAX_LABEL_CHARS and _SYMBOL_FONT.fullmatch(cell.text):
            cell.text = label


def find_said_twice(hidden: Set[Element]) -> set[Element]:
    """Return one copy of each value that is written once for the eye and once for screen readers."""
    kept = set()
    for spoken in filter(is_for_screen_readers, hidden):
        neighbours = filter(None, (next_element(spoken), previous_element(spoken)))
        for shown in (other for other in neighbours if other in hidden and _is_only_for_the_eye(other)):
            said, seen = spoken.text.strip(), shown.text.strip()
            figures = "".join(_DIGITS.findall(seen))
            if figures and figures == "".join(_DIGITS.findall(said)) and len(said) <= _MAX_LABEL_CHARS:
                kept.add(spoken)  # "$19.99", where the eye gets "$", "19" and a raised "99"
            elif _letters(seen) and (_letters(seen) == _letters(said) or _are_figures(seen, said)):
                kept.add(shown)
            else:
                continue
            break
    return kept


def _is_only_for_the_eye(element: Element) -> bool:
    return element.attr("aria-hidden") == "true" and not element.matches(_NOT_DISPLAYED)


def _name(icon: Element) -> str:
    title = icon.select_one("title") if icon.tag == "svg" else None
    return icon.attr("aria-label") or icon.attr("alt") or (title.text if title else icon.attr("title")) or ""


def _up_to(cell: Element, icon: Element) -> list[object]:
    lineage = [icon, *icon.ancestors]
    return list(lineage[: lineage.index(cell)])


def _are_figures(seen: str, said: str) -> bool:
    return len(seen) <= _MAX_LABEL_CHARS and bool(_DIGITS.search(seen) and _DIGITS.search(said))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
