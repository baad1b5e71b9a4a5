"""Removal of what is never content, and so needs no weighing: a site's frame, controls and idle markup."""

from itertools import chain

from turbohtml import Document, Element

from openclaw_tools.extraction.html.elements import HEADING, MAIN, with_ancestors
from openclaw_tools.extraction.html.select.hints import has_anchor_id, hint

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
# A span that has no name, or is a detail of something small, is judged with what holds it.
_IDLE_SPANS = "span:not([id]):is(:empty, :not([class], [role], [itemprop]), :is(a, span, td) > *)"


def remove_site_frame(document: Document) -> None:
    """Drop the navigation, footer and consent notice that surround every page of a site."""
    landmarks = with_ancestors(
        document.select_one("main") or document.select_one(MAIN), document.select_one("h1")
    )
    for element in dict.fromkeys(chain.from_iterable(map(document.select, _SITE_FRAME))):
        if _is_site_frame(element, holds_landmark=element in landmarks):
            element.decompose()


def thin_out(body: Element) -> None:
    """Rid the tree of what needs no weighing, so that fewer elements have to be measured."""
    body.remove(_CONTROLS)
    body.strip_tags(_IDLE_SPANS)


def _is_site_frame(element: Element, *, holds_landmark: bool) -> bool:
    tag = element.tag
    if holds_landmark:  # an unclosed tag or a careless name can put the whole page in one of these
        return tag == "nav" and not element.select_one(f"{MAIN}, p")
    if tag in ("header", "aside"):  # one with more in it is weighed later
        return not element.select_one("p, pre, h1, h2, time") and hint(element) is not None
    if tag == "div" and not element.attr("role"):
        return not has_anchor_id(element)
    return not (element.closest(f"{MAIN}, article") and element.select_one("[role=tab]"))
