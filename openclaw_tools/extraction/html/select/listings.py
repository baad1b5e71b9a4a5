"""Pages that are made of parts: a table of contents, the sections of a manual, search results or products."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from turbohtml import Element

from openclaw_tools.extraction.html.select.region import Region

_CONTENTS = ":is(div, ul, ol):is(.toc, .toctree-wrapper, #toc)"
_MAX_CONTENTS = 50
_MIN_LISTING_SHARE = 0.35
_MIN_SECTIONS = 3
_MIN_SECTIONS_SHARE = 0.6
MIN_ITEMS = 6
_MAX_ITEM = 600
_MAX_LINK_DENSITY = 0.9  # an item has a price, a date or a summary, which a menu's entry has not


def find_contents(region: Region) -> list[Element]:
    """Return the tables of contents that stand beside the headline and lead to other pages."""
    tables = [
        contents
        for contents in region.outermost(region.root.select(_CONTENTS))[:_MAX_CONTENTS]
        if _is_beside_headline(region, contents)
        and len(contents.select("a[href]")) > 2 * len(contents.select("a[href^='#']"))
    ]
    return [part for contents in tables for part in (contents, *contents.select("[class], [id]"))]


def _is_beside_headline(region: Region, contents: Element) -> bool:
    holder = contents.parent
    if holder and any(paragraph.parent == holder for paragraph in islice(holder.iter_elements("p"), 1)):
        holder = holder if holder in region.holds_headline else holder.parent  # it ends an introduction
    return holder in region.holds_headline


def find_sections(region: Region) -> list[Element]:
    """Return the like siblings, each under its own heading, that a manual is made of."""
    sizes = region.sizes
    groups: dict[tuple[object, ...], dict[Element, None]] = defaultdict(dict)
    for heading in filter(sizes.__contains__, region.root.select("h2, h3")):
        section = sizes.first_larger(heading)
        groups[section.parent, section.tag, section.attr("class"), heading.tag][section] = None
    sections = max(map(list, groups.values()), key=lambda group: sizes.total(group).prose, default=[])
    if len(sections) < _MIN_SECTIONS:
        return []
    prose = sum(sizes[section].prose for section in sections)
    code = sizes.total(region.outermost(region.root.select("pre"))).prose
    return sections if prose >= _MIN_SECTIONS_SHARE * (region.size.prose - code) else []


def find_listing(region: Region) -> list[Element]:
    """Return the run of like items, each with a link, that holds much of the region's text."""
    sizes = region.sizes
    parent = region.root
    while children := region.children(parent):
        largest = max(children, key=lambda child: sizes[child].text)
        if sizes[largest].text < _MIN_LISTING_SHARE * region.size.text:
            items = [child for child in children if child.tag == largest.tag and sizes[child].linked]
            size = sizes[parent]
            is_run = len(items) >= max(MIN_ITEMS, 0.8 * len(children)) and largest.tag != "p"
            if (
                is_run
                and size.text <= _MAX_ITEM * len(items)
                and size.linked <= _MAX_LINK_DENSITY * size.text
            ):
                return [parent]
            return []
        parent = largest
    return []


def has_many(element: Element, tags: Iterable[str]) -> bool:
    """Tell whether the element holds as many elements with these tags as a listing has items."""
    return len(list(islice(element.iter_elements(tags), MIN_ITEMS))) == MIN_ITEMS
