"""The steps from a parsed page to the body that a reader sees."""

from typing import NamedTuple

from turbohtml import Document, Element

from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.visible.code import flatten_code_blocks
from openclaw_tools.extraction.html.visible.fields import separate_fields
from openclaw_tools.extraction.html.visible.hidden import remove_hidden
from openclaw_tools.extraction.html.visible.notation import reveal_notation, write_notation

_TAGS_BY_ROLE = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    "row": "tr",
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
}
_MIN_NOSCRIPT_CHARS = 200


class Visible(NamedTuple):
    """A page's body as a reader sees it, and the hidden elements that were taken out of it."""

    body: Element
    hidden: list[Element]


def visible_body(document: Document) -> Visible:
    """Return the document's body, which is changed on the way."""
    reveal_notation(document)
    _retag_aria_tables(document)
    hidden = remove_hidden(document)
    body = document.find("body") or Element("body")
    body.remove("select, textarea")
    _remove_noscript_notices(body)
    write_notation(body)
    flatten_code_blocks(body)
    separate_fields(body)
    return Visible(body, hidden)


def _retag_aria_tables(document: Document) -> None:
    """Give real tags to a table that is built of `<div role=row>` and the like."""
    tables = (
        row.closest("[role=table], [role=grid], [role=treegrid]") for row in document.select("[role=row]")
    )
    for table in dict.fromkeys(filter(None, tables)):
        if not table.select_one("table"):
            for part in (table, *table.select("[role]")):
                part.tag = _TAGS_BY_ROLE.get(part.attr("role") or "", part.tag)
                for name in ("colspan", "rowspan"):
                    if span := part.attr(f"aria-{name}"):
                        part.attrs[name] = span


def _remove_noscript_notices(body: Element) -> None:
    """Drop each `<noscript>` that only asks for JavaScript. Some forums serve the whole thread in one."""
    lengths = {fallback: text_length(fallback) for fallback in body.select("noscript")}
    least = _MIN_NOSCRIPT_CHARS
    if any(length >= least for length in lengths.values()):  # measuring the body is worth avoiding
        least = max(least, text_length(body) // 2)
    for fallback, length in lengths.items():
        if length < least:
            fallback.decompose()
