"""Rules about what a page's own markup calls boilerplate.

The markup is believed unless it holds the headline, the story or much of the prose, since sites put names
such as "sidebar-layout" on their outermost wrappers too.
"""

import re
from collections import defaultdict
from itertools import chain, islice

from turbohtml import Element

from openclaw_tools.extraction.html.elements import HEADING, MAIN, only_elements, with_ancestors
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.frame import CONSENT_NOTICES
from openclaw_tools.extraction.html.select.hints import Clutter, Hint
from openclaw_tools.extraction.html.select.listings import (
    MIN_ITEMS,
    find_contents,
    find_listing,
    find_sections,
)
from openclaw_tools.extraction.html.select.region import MIN_ARTICLE_PROSE, Region
from openclaw_tools.extraction.html.select.story import MAX_CARD

# A name that marks this share of the region is taken to mark content.
_MAX_SHARE = {Clutter.MINOR: 0.25, Clutter.BYLINE: 0.25, Clutter.SIGNATURE: 0.5, Clutter.FURNITURE: 0.5}
_MIN_BULK_SHARE = 0.25
_OF_LISTINGS = re.compile("pagination|pager|filter|facet|search", re.IGNORECASE)
_OF_DIALOGS = re.compile("dialog|modal|drawer", re.IGNORECASE)
_DETAILS = f":is({MAIN}) :not(:has(form), {CONSENT_NOTICES})"
_MIN_DETAILS = 150
_MAX_BYLINE = 100
_MAX_AUTHOR_LIST = 600
_BYLINE_REACH = 60  # nodes after the headline
_NOT_OF_THE_PAGE = f"""
    :is(aside, footer, dialog, [role*=dialog], [role=complementary], {CONSENT_NOTICES}) *, [class*=calendar i]
"""
_MAX_TABLE_LINK_DENSITY = 0.8
_MIN_SHARE_OF_WRAPPER = 0.5


def keep_parts(draft: Draft) -> None:
    """Keep what a page that is no article is made of: a contents list, a manual's sections, a listing."""
    region, comments = draft.region, draft.suspects.comments
    draft.parts.update(find_contents(region))
    for listing in find_listing(region):
        if comments.isdisjoint((listing, *listing.ancestors, *listing)):
            draft.parts.add(listing)
    # A manual's section may be about comments, but then nothing in it or around it is named so.
    for section in find_sections(region):
        if comments.isdisjoint(chain(section.ancestors, section.iter_elements())):
            draft.parts.add(section)
    region.protect(*draft.parts)


def keep_story(draft: Draft) -> None:
    """Keep the story, the author's asides, and the prose nearby that has the same misleading name as it."""
    story, hints = draft.story, draft.suspects.hints
    if story is None:
        return
    draft.region.protect(story.body)
    holders = with_ancestors(story.body)
    names = {found for element, found in hints.items() if element in holders}
    for element, found in hints.items():
        size = draft.region.sizes[element]
        if size.prose < MIN_ARTICLE_PROSE:
            continue
        is_own_aside = found.cause == "aside" and size.is_unlinked and element.parent == story.body
        if is_own_aside or (found in names and story.reaches(element)):
            draft.suspects.spared.add(element)


def keep_byline(draft: Draft) -> None:
    """Keep the short line under the headline that says who wrote the page, and when."""
    region, hints = draft.region, draft.suspects.hints
    bylines = set(draft.suspects.of_kind(Clutter.BYLINE))
    for node in islice(region.headline.following if region.headline and bylines else (), _BYLINE_REACH):
        if isinstance(node, Element) and node in bylines:
            longest = _MAX_AUTHOR_LIST if "authors" in hints[node].cause else _MAX_BYLINE
            if region.sizes[node].text <= longest and hints.keys().isdisjoint(node.ancestors):
                region.protect(node, *bylines.intersection(node.iter_elements()))
                return


def keep_data_tables(draft: Draft) -> None:
    """Keep a table of data that has, or is wrapped in, a name such as "TablePager" or "NavFrame"."""
    region, hints = draft.region, draft.suspects.hints
    for table in region.root.select("table"):
        if not _holds_data(region, table) or table.matches(_NOT_OF_THE_PAGE):
            continue
        named = {
            holder for holder in (table, *only_elements(table.ancestors)) if holder in hints
        } - region.protected
        # A column of the site that has a table among much else is still not content.
        most_text = region.sizes[table].text / _MIN_SHARE_OF_WRAPPER
        if named.isdisjoint(draft.suspects.comments) and all(
            region.sizes[holder].text <= most_text for holder in named
        ):
            draft.suspects.spared.update(named, table.select("thead, tbody, tfoot"))
            draft.tables |= with_ancestors(table)


def keep_filtered_listing(draft: Draft) -> None:
    """Keep a large wrapper that is named for the filters or pages of a listing: it has the items too."""
    region = draft.region
    least = _MIN_BULK_SHARE * region.size.text
    for element in draft.suspects.of_kind(Clutter.FURNITURE, Clutter.MINOR):
        size = region.sizes[element]
        is_bulky = size.text >= least and 2 * size.linked <= size.text
        if is_bulky and _OF_LISTINGS.search(draft.suspects.hints[element].cause):
            region.protect(element)


def keep_details(draft: Draft) -> None:
    """Keep the dialogs in `<main>` that are there to be read, as a product's description may be."""
    sizes, suspects = draft.region.sizes, draft.suspects
    dialogs = draft.region.outermost(
        element
        for element in suspects.furniture
        if sizes[element].prose >= _MIN_DETAILS and _OF_DIALOGS.search(suspects.hints[element].cause)
    )
    for dialog in dialogs:
        if sizes[dialog].is_unlinked and dialog.matches(_DETAILS):
            suspects.spared.update(suspects.furniture.intersection(dialog.iter_elements(include_self=True)))


def keep_cards(draft: Draft) -> None:
    """Keep the items of a listing, each with its heading, that are called "promo" or such."""
    cards: dict[Hint, list[Element]] = defaultdict(list)
    for element in draft.suspects.of_kind(Clutter.MINOR):
        is_small = draft.region.sizes[element].text <= MAX_CARD
        if is_small and element.closest(MAIN) and element.select_one(HEADING):
            cards[draft.suspects.hints[element]].append(element)
    draft.suspects.spared.update(*(like for like in cards.values() if len(like) >= MIN_ITEMS))


def drop_furniture(draft: Draft) -> None:
    """Drop menus, sidebars, share bars, advertisements and forms."""
    _drop(draft, Clutter.FURNITURE, Clutter.MINOR)


def drop_signatures(draft: Draft) -> None:
    """Drop the signatures under a thread's posts."""
    _drop(draft, Clutter.SIGNATURE)


def drop_bylines(draft: Draft) -> None:
    """Drop the boxes about authors. In a thread, who said what is the content."""
    _drop(draft, Clutter.BYLINE)


def drop_comments(draft: Draft) -> None:
    """Drop readers' comments, unless there is no article for them to be about."""
    region = draft.region
    # Something with sections of its own is an article that happens to be a review.
    named = region.outermost(draft.suspects.of_kind(Clutter.COMMENTS))
    comments = [section for section in named if len(section.select("h2")) <= 2]
    dropped = region.sizes.total(comments)
    if region.size.prose - dropped.prose >= MIN_ARTICLE_PROSE:
        region.drop(comments)
        draft.comment_prose = dropped.prose


def _drop(draft: Draft, *kinds: Clutter) -> None:
    """Drop what looks like one of these kinds of clutter, unless its name marks much of the page."""
    region = draft.region
    by_hint: dict[Hint, list[Element]] = defaultdict(list)
    for element in draft.suspects.of_kind(*kinds):
        if element not in region.holds_code:
            by_hint[draft.suspects.hints[element]].append(element)
    unwanted = [
        element
        for found, elements in by_hint.items()
        if not region.holds_share(elements, _MAX_SHARE[found.kind])
        for element in elements
    ]
    region.drop(region.outermost(unwanted))


def _holds_data(region: Region, table: Element) -> bool:
    """Tell whether the table has header cells over or beside values, and is no box of links."""
    size = region.sizes[table]
    has_grid = (
        table.select_one("th + :is(th, td)") and table.select_one("td") and table.select_one("tr + tr, thead")
    )
    return bool(has_grid) and size.linked < _MAX_TABLE_LINK_DENSITY * size.text
