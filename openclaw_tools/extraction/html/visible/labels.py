"""Labels for screen readers, where without them nothing would say what the eye sees."""

import re
from collections import defaultdict
from collections.abc import Set

from turbohtml import Element, Node

from openclaw_tools.extraction.html.elements import next_element, previous_element
from openclaw_tools.extraction.html.visible.styles import (
    hidden_by_class,
    hides_content,
    is_for_screen_readers,
)

_ICONS = "img[alt], [aria-label], [aria-hidden], :is(i, img, span)[title]"
_TRACKING_PIXEL = "[width='0'], [width='1'], [height='0'], [height='1']"
_SYMBOL_FONT = re.compile(r"[\s\ue000-\uf8ff]*")
# Room for "Not supported" or "Was $1,299.99", and little for a message that no reader sees.
_MAX_LABEL_CHARS = 30
_SIGNS = frozenset("+/⁄")  # which the eye gets from the layout of a fraction


def name_icons(tables: list[Element]) -> None:
    """Turn each `<svg>` icon into an empty element with its name, which outlives the removal of drawings."""
    for table in tables:
        for icon in list(table.iter_elements("svg")):
            title = icon.select_one("title")
            if not icon.select_one("text") and (name := icon.attr("aria-label") or (title and title.text)):
                icon.clear()
                icon.tag = "span"
                icon.attrs["aria-label"] = name


def find_cell_labels(tables: list[Element], hidden: Set[Element]) -> dict[Element, str]:
    """Return what the icons in each table cell are called. A tick or a flag may be all that a cell holds."""
    if not tables:
        return {}
    spoken = set(filter(_is_only_spoken, hidden))
    unseen = {element for element in hidden - spoken if not _is_only_for_the_eye(element)}
    selector = f"{_ICONS}, [class]" if any(element.closest("td, th") for element in spoken) else _ICONS
    labels: dict[Element, dict[str, None]] = defaultdict(dict)
    for icon in (icon for table in tables for icon in table.select(selector)):
        label = " ".join((icon.text if icon in spoken else _name(icon)).split())
        cell = icon.closest("td, th") if label and not icon.matches(_TRACKING_PIXEL) else None
        if cell and unseen.isdisjoint(_up_to(cell, icon)):
            labels[cell][label] = None
    # A word says more than the sign beside it.
    return {cell: " ".join([n for n in names if len(n) > 1] or names) for cell, names in labels.items()}


def fill_empty_cells(labels: dict[Element, str]) -> None:
    """Write its label into each cell that has no text."""
    for cell, label in labels.items():
        if len(label) <= _MAX_LABEL_CHARS and _SYMBOL_FONT.fullmatch(cell.text):
            cell.text = label


def find_said_twice(hidden: Set[Element]) -> set[Element]:
    """Return one copy of each value that is written once for the eye and once for screen readers."""
    copies: dict[Element, Element] = {}  # by the one for the eye
    for spoken in filter(_is_only_spoken, hidden):
        said = spoken.text.strip()
        if said in _SIGNS:
            copies[spoken] = spoken
            continue
        neighbours = filter(None, (previous_element(spoken), next_element(spoken)))
        shown = [other for other in neighbours if other in hidden and _is_only_for_the_eye(other)]
        if same := [other for other in shown if _figures(other.text) == _figures(said) != ""]:
            # "$19.99" reads better than "$", "19" and a raised "99".
            copies[same[0]] = spoken if len(said) <= _MAX_LABEL_CHARS else same[0]
        elif alike := [other for other in shown if _says_the_same(other.text.strip(), said)]:
            copies.setdefault(alike[0], alike[0])
    return set(copies.values())


def _is_only_for_the_eye(element: Element) -> bool:
    is_unspoken = element.attr("aria-hidden") == "true"
    return is_unspoken and _is_displayed(element) and not hidden_by_class(element.attr("class") or "")


def _is_only_spoken(element: Element) -> bool:
    if not is_for_screen_readers(element) or element.attr("aria-hidden") or "hidden" in element.attrs:
        return False
    return "clip" in (element.attr("style") or "") or _is_displayed(element)


def _is_displayed(element: Element) -> bool:
    return "hidden" not in element.attrs and not hides_content(element.attr("style") or "")


def _name(icon: Element) -> str:
    names = (icon.attr("aria-label"), icon.attr("alt"), icon.attr("title") if icon.tag != "a" else None)
    sign = icon.text.strip()  # such as a tick
    return next(filter(None, names), sign if len(sign) == 1 and not _SYMBOL_FONT.fullmatch(sign) else "")


def _up_to(cell: Element, icon: Element) -> list[Node]:
    lineage: list[Node] = [icon, *icon.ancestors]
    return lineage[: lineage.index(cell)]


def _says_the_same(seen: str, said: str) -> bool:
    """Tell whether both start with the same letters, or have a figure, as "1.2k" and "1,234 stars" do."""
    if len(seen) <= _MAX_LABEL_CHARS and _figures(seen) and _figures(said):
        return True
    return _letters(seen) != "" and _letters(said).startswith(_letters(seen))


def _figures(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
