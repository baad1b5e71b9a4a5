"""Tabs and accordions: content that a click brings into view."""

import re
from collections.abc import Iterable
from itertools import islice

from turbohtml import Document, Element, Text

from openclaw_tools.extraction.html.elements import next_element, previous_element

_CONTROLS = """
    [aria-expanded]:not([aria-haspopup]:not([aria-haspopup=false])), [role=tab],
    button[aria-controls]:not([aria-haspopup]):has(+ [id]),
    [data-toggle], [data-bs-toggle], label[for]:is([class*=tab] > *):not(form *)
"""
_TOGGLES = (None, "tab", "pill", "collapse")
_SITE_FRAME = "nav, footer, body > header, [role=navigation], [role=banner]"
_HEADINGS = "h2, h3, h4, h5, h6, dt"
_PANEL_NAME = re.compile("accordion|faq|answer|collaps")
# A plain heading opens nothing.
_QUESTION = "button, [role=button], [class*=question], [class*=toggle], [class*=accordion], [class*=faq]"
_MAX_CONTROLS = 1_000
_MAX_LEVELS_APART = 3
_MAX_LABEL_CHARS = 80


def find_panels(document: Document) -> dict[Element, Element]:
    """Return the control that opens each panel."""
    controls = document.select(_CONTROLS)
    if not controls:
        return {}
    named = document.select("[id]")[::-1] if any(map(_target_id, controls)) else []
    by_id = {element.attr("id") or None: element for element in named}
    panels: dict[Element, Element] = {}
    tab_lists: dict[Element, list[Element]] = {}
    for control in controls[:_MAX_CONTROLS]:
        if (control.attr("data-toggle") or control.attr("data-bs-toggle")) not in _TOGGLES:
            continue
        target = _target_id(control)
        if not _can_be_clicked(control):
            continue
        following = next_element(control.closest(_HEADINGS) or control)
        if target and following and following.attr("id") == target:  # several accordions may share their ids
            panels.setdefault(following, control)
        elif panel := by_id.get(target):
            panels.setdefault(panel, control)
        elif _is_tab(control):
            if tab_list := control.closest("[role=tablist], div[class*=tab]:has(> label)"):
                tab_lists.setdefault(tab_list, []).append(control)
        elif control.tag != "label" and following:
            panels.setdefault(following, control)
    for tab_list, tabs in tab_lists.items():
        panels.update(zip(_panels_in_order(tab_list, tabs), tabs, strict=False))
    return {panel: control for panel, control in panels.items() if not panel.closest(_SITE_FRAME)}


def find_named_panels(hidden: Iterable[Element]) -> dict[Element, Element]:
    """Return the question before each hidden answer, in accordions that name no panel."""
    panels = {}
    for panel in hidden:
        if panel.attr("aria-hidden") and panel.matches("summary + :not([hidden], [style])"):
            panels[panel] = previous_element(panel) or panel
        elif _PANEL_NAME.search(panel.attr("class") or ""):
            control = previous_element(panel)
            if control and control.matches(_QUESTION) and any(control.stripped_strings):
                panels[panel] = control
    return panels


def find_inner_panels(hidden: Iterable[Element], panels: dict[Element, Element]) -> dict[Element, Element]:
    """Return the control of each hidden element that is all that a panel holds."""
    outer = {element: element.parent for element in hidden if element.parent in panels}
    return {
        inner: panels[panel]
        for inner, panel in outer.items()
        if isinstance(panel, Element) and inner.matches("[aria-hidden]") and inner.text == panel.text
    }


def label_panels(panels: dict[Element, Element]) -> None:
    """Keep each question with its answer, and move each tab's label to the top of its panel.

    Without their labels, alternatives would read as steps.
    """
    for panel, tab in panels.items():
        if not _is_tab(tab):
            if next_element(tab) == panel:
                tab.attrs["aria-expanded"] = "true"  # which tells it from the buttons that are dropped
            continue
        if panel in tab.ancestors or not any(panel.stripped_strings):
            continue
        label = " ".join(" ".join(tab.stripped_strings).split())
        if 0 < len(label) <= _MAX_LABEL_CHARS:
            heading = Element("p", children=[Element("b", children=[Text(label)])])
            if panel.tag == "pre":
                panel.insert_before(heading)
            else:
                panel.insert(0, heading)
            tab.clear()


def _can_be_clicked(control: Element) -> bool:
    """Tell whether the control has words, stands in a heading, or is a button that names its panel."""
    if any((control.closest(_HEADINGS) or control).stripped_strings):
        return True
    return control.matches("button, a, [role=button], [role=tab]") and bool(
        _target_id(control) or _is_tab(control)
    )


def _is_tab(control: Element) -> bool:
    toggle = control.attr("data-toggle") or control.attr("data-bs-toggle")
    return control.attr("role") == "tab" or toggle in ("tab", "pill") or control.tag == "label"


def _target_id(control: Element) -> str:
    reference = control.attr("data-target") or control.attr("data-bs-target") or control.attr("href") or ""
    return control.attr("aria-controls") or (reference[1:] if reference.startswith("#") else "")


def _panels_in_order(tab_list: Element, tabs: list[Element]) -> list[Element]:
    """Find the panels of tabs that do not name them: as many as there are tabs, close by."""
    if tabs[0].tag == "label":
        following = [panel for tab in tabs if (panel := next_element(tab)) and panel.tag == "div"]
        if len(following) == len(tabs):
            return following
        holder = next_element(tab_list)
        blocks = [child for child in holder or () if isinstance(child, Element)]
        return blocks if len(blocks) == len(tabs) else []
    for outer in islice(tab_list.ancestors, _MAX_LEVELS_APART):
        if first := outer.select_one("[role=tabpanel]"):
            beside = islice((node for node in first.next_siblings if isinstance(node, Element)), len(tabs))
            blocks = [first, *(node for node in beside if node.attr("role") == "tabpanel")]
            return blocks if len(blocks) == len(tabs) else []
    return []
