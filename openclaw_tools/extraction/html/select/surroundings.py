"""Rules that go by where the prose is, and believe none of the page's names."""

import re

from turbohtml import Element

from openclaw_tools.extraction.html.elements import DATA, RUNNING_TEXT_TAGS
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.listings import has_many
from openclaw_tools.extraction.html.select.region import MIN_ARTICLE_PROSE, Region

_CONTAINERS = frozenset({"div", "section", "article", "main", "form", "table", "tbody", "tr", "td", "center"})
_ITEM_HEADINGS = ("h2", "h3", "h4")
_LINK_LISTS = frozenset({"div", "section", "ul", "ol"})
_FIRST_NOTE = re.compile(r"\^|1\b")

# Shares of the region.
_MIN_CORE_SHARE = 0.7
_MAX_LINK_LIST_SHARE = 0.5

_MAX_ARTICLE_LINK_DENSITY = 0.25
_LINK_LIST_DENSITY = 0.7
_MIN_LINKS_IN_LIST = 3
_MAX_MENU_LABEL = 20


def drop_surroundings(draft: Draft) -> None:
    """Close in on the container with most of the prose, keeping the headline and lead above it."""
    region, sizes = draft.region, draft.region.sizes
    if region.size.prose < MIN_ARTICLE_PROSE:
        return
    least = _MIN_CORE_SHARE * region.size.weight
    parent = region.root
    after_headline = region.headline is None
    while children := region.children(parent):
        core = max(children, key=lambda child: sizes[child].weight)
        if sizes[core].weight < least or core.tag not in _CONTAINERS:
            return
        position = children.index(core)
        before, after = children[:position], children[position + 1 :]
        if any(_continues(region, core, sibling) for sibling in before + after):
            return
        for child in before:
            after_headline = after_headline or child in region.holds_headline
            has_content = sizes[child].prose or child in draft.tables or has_many(child, _ITEM_HEADINGS)
            if not (after_headline and has_content):
                region.drop([child])
        region.drop(child for child in after if not (_adds_data(draft, child) or _has_notes(core, child)))
        parent = core


def _continues(region: Region, core: Element, sibling: Element) -> bool:
    """Tell whether the sibling is more of the same text: a paragraph, code, the next section or post."""
    size = region.sizes[sibling]
    if size.linked > _LINK_LIST_DENSITY * size.text:
        return False
    if sibling.tag in RUNNING_TEXT_TAGS or sibling in region.holds_code:
        return True
    if core in region.holds_code and size.prose and sibling.select_one(":scope > h2"):
        return True
    kind = (core.tag, core.attr("class"))
    return kind == (sibling.tag, sibling.attr("class")) and (kind != ("div", None) or bool(size.prose))


def _adds_data(draft: Draft, element: Element) -> bool:
    """Tell whether a block after the text has a table of data, or a list such as a recipe's ingredients."""
    if element in draft.tables:
        return True
    is_in_the_article = element.closest("article") in draft.region.holds_headline
    return (
        is_in_the_article and not draft.region.sizes[element].linked and element.select_one(DATA) is not None
    )


def _has_notes(core: Element, element: Element) -> bool:
    """Tell whether the block opens with the first note of a text whose marks are raised but not linked."""
    if not _FIRST_NOTE.match(next(element.stripped_strings, "")):
        return False
    return any(mark.text == "^1" for mark in core.select("sup"))


def drop_link_lists(draft: Draft) -> None:
    """Drop menus, and on a page of prose, lists of headlines too: on a listing those are the content."""
    region = draft.region
    is_prose = region.size.linked <= _MAX_ARTICLE_LINK_DENSITY * region.size.text
    parents = [region.root] if region.size.prose else []
    while parents:
        children = region.children(parents.pop())
        # Links set among paragraphs, such as a list of sources, are the author's.
        if any(child.tag == "p" and region.sizes[child].prose for child in children):
            continue
        for child in children:
            if (
                child in draft.parts
                or not region.sizes[child].linked
                or len(child.find_all("a", limit=_MIN_LINKS_IN_LIST)) < _MIN_LINKS_IN_LIST
            ):
                continue
            if _is_link_list(region, child, menus_only=not is_prose):
                region.drop([child])
            elif child.tag in _CONTAINERS and child.tag != "table":
                parents.append(child)


def _is_link_list(region: Region, element: Element, *, menus_only: bool) -> bool:
    size = region.sizes[element]
    if element.tag not in _LINK_LISTS or size.linked <= _LINK_LIST_DENSITY * size.text:
        return False
    if element in region.holds_code or element in region.protected:
        return False
    if region.holds_share([element], _MAX_LINK_LIST_SHARE):
        return False
    return not menus_only or size.linked <= _MAX_MENU_LABEL * len(element.select("a"))
