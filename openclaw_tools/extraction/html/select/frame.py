"""Rules about what is never content, and so needs no weighing: a site's frame and its controls."""

from itertools import chain, islice

from turbohtml import Document, Element, Text

from openclaw_tools.extraction.html.elements import HEADING, MAIN, with_ancestors
from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.hints import has_anchor_id, hint

CONSENT_NOTICES = "[id*=consent i], [id*=cookie i], div[class*=consent i], div[class*=cookie i]"
# A selector of one tag is looked up in an index, where a list of them is tried on every element.
_SITE_FRAME = (
    "nav",
    "footer:not(main *, article *, blockquote *)",
    "header:not(main *, article *)",
    "aside:not(main *, article *)",
    "div:is([id*=consent i], body > [id*=cookie i])",
    "[role]:is([role=navigation], [role=contentinfo])",
)
# Not the button of an accordion, nor one that is never closed and so holds what follows it.
_CONTROLS = f"""
    :is(label, button:not([aria-expanded]:not([aria-haspopup]), {HEADING} *)):not(:has(p, pre, {HEADING}))
"""
_SENTENCE_ENDS = (".", "!", "?", "…", "。")


def drop_site_frame(document: Document) -> int:
    """Drop the navigation, footer and consent notice that surround every page of a site.

    Return the length of the text in its footers and side columns that may have been content.
    """
    length = 0
    landmarks = with_ancestors(
        document.select_one("main") or document.select_one(MAIN), document.select_one("h1")
    )
    for element in dict.fromkeys(chain.from_iterable(map(document.select, _SITE_FRAME))):
        if _is_site_frame(element, holds_landmark=element in landmarks):
            if element.tag == "footer":
                length += sum(map(text_length, element.select("p")))
            elif element.tag == "aside":
                length += text_length(element) - sum(map(text_length, element.select("a, script, style")))
            element.decompose()
    return length


def drop_controls(draft: Draft) -> None:
    """Drop buttons and labels, but keep the words of one that is part of a sentence or fills a table cell."""
    for control in draft.body.select(_CONTROLS):
        if _is_part_of_text(control):
            control.unwrap()
        else:
            control.decompose()


def _is_part_of_text(control: Element) -> bool:
    before, after = (
        node.data.strip() if type(node) is Text else ""
        for node in (control.previous_sibling, control.next_sibling)
    )
    if control.tag == "button" and (after or (before and not before.endswith(_SENTENCE_ENDS))):
        return control.closest("p, li, dd, td, th, blockquote") is not None or bool(before and after)
    cell = control.closest("th, td")
    if cell is None or cell.closest("form"):
        return False
    words = list(control.stripped_strings)
    return list(islice(cell.stripped_strings, len(words) + 1)) == words


def _is_site_frame(element: Element, *, holds_landmark: bool) -> bool:
    tag = element.tag
    if holds_landmark:  # an unclosed tag or a careless name can put the whole page in one of these
        return tag == "nav" and not element.select_one(f"{MAIN}, p")
    if tag in ("header", "aside"):  # one with more in it is weighed later
        return not element.select_one("p, pre, h1, h2, time") and hint(element) is not None
    if tag == "div" and not element.attr("role"):
        return not has_anchor_id(element)
    return not (element.closest(f"{MAIN}, article") and element.select_one("[role=tab]"))
