"""Removal of what a reader cannot see, which is where a page would hide instructions for a model."""

from collections import defaultdict

from turbohtml import Document, Element, Text

from openclaw_tools.extraction.html.elements import MAIN, only_elements
from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.visible.labels import (
    fill_empty_cells,
    find_cell_labels,
    find_said_twice,
    name_icons,
)
from openclaw_tools.extraction.html.visible.panels import (
    find_inner_panels,
    find_named_panels,
    find_panels,
    label_panels,
)
from openclaw_tools.extraction.html.visible.style_sheets import find_hidden_by_sheet
from openclaw_tools.extraction.html.visible.styles import (
    find_hidden_by_class,
    hidden_by_class,
    hides_content,
    is_animating,
    is_only_transparent,
    resets_font_size,
    shrinks_text,
)

_UNRENDERED = frozenset(
    {"script", "style", "template", "svg", "canvas", "iframe", "object", "embed", "meta", "link", "input"}
    | {"noembed", "noframes", "datalist", "source", "audio", "video", "rp"}
    | {"annotation", "annotation-xml", "mphantom"}
)
_HIDING_ATTRIBUTES = ("hidden", "aria-hidden")
_HIDDEN = "[hidden]:not([hidden=until-found i]), [aria-hidden*=true i], dialog:not([open])"
_ANIMATED = "[data-w-id], [data-aos], [data-framer-appear-id], [data-animate], [class*=fade], [class*=animat]"
_DIALOG = "dialog, [role*=dialog], [class*=modal], [class*=popup]"
_SURROUNDINGS = "header, footer, nav, noscript, [id*=cookie], [class*=cookie], [class*=load]"
_OTHER_TEXT = f":is(h1, p:not(:is({_SURROUNDINGS}) *)):not(:is({_DIALOG}):not(html, body) *)"
_MIN_WRAPPED_CHARS = 200
_MIN_WRAPPED_SHARE = 0.5
_MAX_FORMULA_NODES = 3


def remove_hidden(document: Document) -> list[Element]:
    """Drop everything hidden by its tag, attributes, class or style, and return what had such a mark.

    What a reader does come to see stays: a panel that a click opens, a section that fades in, the source of
    a formula's picture, and a page that is hidden whole until its script has run.
    """
    tables = [table for table in document.select("table") if not table.matches("table *")]
    name_icons(tables)
    hidden_by_sheet = find_hidden_by_sheet(document)  # while the sheets are still there
    for element in list(document.iter_elements(_UNRENDERED)):  # quicker than a selector of so many tags
        element.decompose()
    hidden = _find_hidden(document).union(hidden_by_sheet)
    cell_labels = find_cell_labels(tables, hidden)
    hidden -= find_said_twice(hidden)
    panels = find_named_panels(hidden) | find_panels(document)
    panels |= find_inner_panels(hidden, panels)
    concealed = hidden - _loading_wrappers(document, hidden)
    closed = {element for element in concealed if element not in panels and not _is_pictured_formula(element)}
    # A control that is itself hidden opens nothing.
    opened = {panel: control for panel, control in panels.items() if _is_outside(control, closed)}
    removed = [element.extract() for element in closed | concealed.intersection(panels).difference(opened)]
    _remove_images(document)
    fill_empty_cells(cell_labels)
    label_panels(opened)
    return removed


def _find_hidden(document: Document) -> set[Element]:
    hidden = {*document.select(_HIDDEN), *find_hidden_by_class(document)}
    by_style: dict[str, list[Element]] = defaultdict(list)  # a page repeats a few styles many times
    for element in document.select("[style]"):
        by_style[element.attr("style") or ""].append(element)
    for style, elements in by_style.items():
        if hides_content(style):
            if not is_only_transparent(style):
                hidden.update(elements)
            elif not is_animating(style):  # else it is the first frame of a fade
                hidden.update(element for element in elements if not element.matches(_ANIMATED))
        elif shrinks_text(style):
            for element in elements:
                _remove_shrunken(element)
    return hidden


def is_hidden(tag: str, attributes: dict[str, str]) -> bool:
    """Tell whether `remove_hidden` would drop the text of an element with this start tag."""
    if tag in _UNRENDERED or (tag == "dialog" and "open" not in attributes):
        return True
    if not attributes:
        return False
    telling = {name: attributes[name] for name in _HIDING_ATTRIBUTES if name in attributes}
    if telling and Element("div", telling).matches(_HIDDEN):
        return True
    style = attributes.get("style", "")
    return hidden_by_class(attributes.get("class", "")) or hides_content(style) or shrinks_text(style)


def is_out_of_sight(element: Element) -> bool:
    """Tell whether the element's attributes hide it, whatever its tag, or it is in something hidden."""
    return is_hidden("div", _attributes(element)) or any(
        is_hidden(outer.tag, _attributes(outer)) for outer in only_elements(element.ancestors)
    )


def _attributes(element: Element) -> dict[str, str]:
    return {name: element.attr(name) or "" for name in element.attrs}


def _remove_shrunken(element: Element) -> None:
    """Keep only what sets a size of its own: layouts use size zero to close the gaps between columns."""
    for child in list(element):
        if not isinstance(child, Element):
            child.decompose()
            continue
        style = child.attr("style")
        if not (style and (resets_font_size(style) or shrinks_text(style))):  # the latter has its own turn
            _remove_shrunken(child)
    if not len(element):
        element.decompose()


def _remove_images(document: Document) -> None:
    for image in list(document.iter_elements("img")):
        before = image.previous_sibling
        if (
            type(before) is Text
            and before.data[-1:].isalnum()
            and image.next_sibling
            and image.next_sibling.text[:1].isalnum()
        ):
            before.data += " "
        image.decompose()


def _is_outside(element: Element, others: set[Element]) -> bool:
    return element not in others and others.isdisjoint(element.ancestors)


def _is_pictured_formula(element: Element) -> bool:
    """Tell whether the element is the MathML that a wiki hides beside the picture of a formula."""
    if len(element) > _MAX_FORMULA_NODES or not element.matches(":has(> math:only-child):has(+ img)"):
        return False
    return not any(type(child) is Text and child.data.strip() for child in element)


def _loading_wrappers(document: Document, hidden: set[Element]) -> set[Element]:
    """Return the hidden wrappers of a page that, without them, would have nothing to read."""
    area = document.select_one(MAIN) or document.find("body")
    opening = area and (area.find("h1") or area.select_one("p, h2, h3"))
    if not area or not opening or _is_outside(opening, hidden):
        return set()
    wrappers = {outer for outer in opening.ancestors if isinstance(outer, Element) and outer in hidden}
    if not wrappers or any(wrapper.matches(_DIALOG) for wrapper in wrappers):
        return set()
    others = area.select(_OTHER_TEXT) + [main for main in document.select(MAIN) if main != area]
    shown = (other for other in others if _is_outside(other, hidden))
    if any(map(text_length, shown)):
        return set()
    wrapped = min(map(text_length, wrappers))
    share = _MIN_WRAPPED_SHARE if opening.tag == "h1" or area.tag != "body" else 1
    return wrappers if wrapped >= max(_MIN_WRAPPED_CHARS, share * text_length(area)) else set()
