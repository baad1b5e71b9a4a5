"""Removal of what a page's own markup calls boilerplate.

The markup is believed unless it holds the headline, the story or much of the prose, since sites put names
such as "sidebar-layout" on their outermost wrappers too.
"""

import re
from collections import defaultdict
from itertools import filterfalse, islice

from turbohtml import Element

from openclaw_tools.extraction.html.elements import HEADING, MAIN, with_ancestors
from openclaw_tools.extraction.html.select.hints import Clutter, Hint, find_suspects, hint
from openclaw_tools.extraction.html.select.listings import MIN_ITEMS, has_many
from openclaw_tools.extraction.html.select.region import MIN_ARTICLE_PROSE, Region
from openclaw_tools.extraction.html.select.story import MAX_CARD, Story

CONSENT_NOTICES = "[id*=consent i], [id*=cookie i], div[class*=consent i], div[class*=cookie i]"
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


class Boilerplate:
    """The elements of a region whose tag, role or name says that they are not content."""

    def __init__(self, region: Region) -> None:
        self._region = region
        sizes = region.sizes
        self._hints: dict[Element, Hint] = {}
        self._by_kind: dict[Clutter, list[Element]] = {kind: [] for kind in Clutter}
        for element in find_suspects(region.root, sizes):
            found = hint(element) if element not in region.protected else None
            if found and not sizes.is_in_a_sentence(element):
                self._hints[element] = found
                self._by_kind[found.kind].append(element)
        self._spared: set[Element] = set()
        self.comments = frozenset(self._by_kind[Clutter.COMMENTS])
        self.furniture = frozenset(self._by_kind[Clutter.FURNITURE])

    def spare_more_of(self, story: Story) -> None:
        """Keep the author's asides, and the prose near the story that has the same misleading name as it."""
        sizes = self._region.sizes
        holders = with_ancestors(story.body)
        names = {found for element, found in self._hints.items() if element in holders}
        for element, found in self._hints.items():
            size = sizes[element]
            if size.prose < MIN_ARTICLE_PROSE:
                continue
            is_own_aside = found.cause == "aside" and size.is_unlinked and element.parent == story.body
            if is_own_aside or (found in names and story.reaches(element)):
                self._spared.add(element)

    def drop_beyond(self, story: Story) -> None:
        """Drop the clutter around a whole story and its headline, however much of the page it is."""
        region = self._region
        beyond = filterfalse(story.reaches, self._of_kind(Clutter.FURNITURE, Clutter.MINOR))
        region.drop(region.outermost(element for element in beyond if element not in region.holds_code))

    def spare_byline(self) -> None:
        """Keep the short line under the headline that says who wrote the page, and when."""
        region = self._region
        bylines = set(self._of_kind(Clutter.BYLINE))
        for node in islice(region.headline.following if region.headline and bylines else (), _BYLINE_REACH):
            if isinstance(node, Element) and node in bylines:
                longest = _MAX_AUTHOR_LIST if "authors" in self._hints[node].cause else _MAX_BYLINE
                if region.sizes[node].text <= longest and self._hints.keys().isdisjoint(node.ancestors):
                    region.protect(node, *bylines.intersection(node.iter_elements()))
                    return

    def spare_listing(self) -> None:
        """Keep a large wrapper that is named for the filters or pages of a listing: it has the items too."""
        region = self._region
        least = _MIN_BULK_SHARE * region.size.text
        for element in self._of_kind(Clutter.FURNITURE, Clutter.MINOR):
            size = region.sizes[element]
            is_bulky = size.text >= least and 2 * size.linked <= size.text
            if is_bulky and _OF_LISTINGS.search(self._hints[element].cause):
                region.protect(element)

    def spare_tables(self) -> None:
        """Keep a form around a large table, such as a list of threads with a box to tick in each row."""
        least = _MIN_BULK_SHARE * self._region.size.text
        for element in self._of_kind(Clutter.MINOR):
            is_bulky_form = element.tag == "form" and self._region.sizes[element].text >= least
            if is_bulky_form and has_many(element, ["tr"]):
                self._spared.add(element)

    def spare_cards(self) -> None:
        """Keep the items of a listing, each with its heading, that are called "promo" or such."""
        cards: dict[Hint, list[Element]] = defaultdict(list)
        for element in self._of_kind(Clutter.MINOR):
            is_small = self._region.sizes[element].text <= MAX_CARD
            if is_small and element.closest(MAIN) and element.select_one(HEADING):
                cards[self._hints[element]].append(element)
        self._spared.update(*(like for like in cards.values() if len(like) >= MIN_ITEMS))

    def spare_details(self) -> None:
        """Keep the dialogs in `<main>` that are there to be read, as a product's description may be."""
        sizes = self._region.sizes
        dialogs = self._region.outermost(
            element
            for element in self.furniture
            if sizes[element].prose >= _MIN_DETAILS and _OF_DIALOGS.search(self._hints[element].cause)
        )
        for dialog in dialogs:
            if sizes[dialog].is_unlinked and dialog.matches(_DETAILS):
                self._spared.update(self.furniture.intersection(dialog.iter_elements(include_self=True)))

    def drop(self, *kinds: Clutter) -> None:
        """Drop what looks like one of these kinds of clutter, unless its name marks much of the page."""
        region = self._region
        by_hint: dict[Hint, list[Element]] = defaultdict(list)
        for element in self._of_kind(*kinds):
            if element not in region.holds_code:
                by_hint[self._hints[element]].append(element)
        doomed = [
            element
            for found, elements in by_hint.items()
            if not region.holds_share(elements, _MAX_SHARE[found.kind])
            for element in elements
        ]
        region.drop(region.outermost(doomed))

    def drop_comments(self) -> int:
        """Drop readers' comments, unless there is no article for them to be about. Return their prose."""
        region = self._region
        # Something with sections of its own is an article that happens to be a review.
        named = region.outermost(self._of_kind(Clutter.COMMENTS))
        comments = [section for section in named if len(section.select("h2")) <= 2]
        prose = region.sizes.total(comments).prose
        if region.size.prose - prose < MIN_ARTICLE_PROSE:
            return 0
        region.drop(comments)
        return prose

    def _of_kind(self, *kinds: Clutter) -> list[Element]:
        protected, spared = self._region.protected, self._spared
        suspects = (element for kind in kinds for element in self._by_kind[kind])
        return [element for element in suspects if element not in protected and element not in spared]
