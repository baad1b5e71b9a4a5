"""What news sites and blogs set around and inside an article: teasers, photo captions and parting labels.

On a listing or in a thread the same markup is content, so none of this applies there.
"""

import re
from collections.abc import Iterable, Iterator, Set
from itertools import takewhile

from turbohtml import Element, Node

from openclaw_tools.extraction.html.elements import DATA, HEADING_TAGS, RUNNING_TEXT_TAGS
from openclaw_tools.extraction.html.render.links import is_on_site
from openclaw_tools.extraction.html.select.hints import Genre
from openclaw_tools.extraction.html.select.region import Region
from openclaw_tools.extraction.html.select.story import MAX_CARD, WRAPPERS

_LINES = ", ".join({"p", "li", "th", "dt", "dd", *WRAPPERS, *HEADING_TAGS})

_CAPTIONS = """
    figcaption, .image, .photo, .picture,
    [class*=caption i]:not(table, caption), [class*=gallery i], [class*=slideshow i]
"""
_MAX_CAPTIONS = 300
_MAX_CAPTION_SHARE = 0.5  # with more, the photos are the story
_NUMBERED_FIGURE = re.compile(r"\W*(?:Fig|Tab|Abb|Chart|Listing|Example|图|表|図)\w*\.? ?\d", re.IGNORECASE)
_NOT_A_PHOTO = "pre, table, dl, blockquote, h1, h2"

# In bytes of text.
_MIN_TEASER_LINK = 15
_MAX_LABEL = 30

_MAX_TABLE_LINK_DENSITY = 0.7
_MAX_INSETS = 8
_MAX_INSET_SHARE = 0.25


class Article:
    """A region that is built around one story, which must already be protected."""

    def __init__(self, region: Region, story: Element, genre: Genre) -> None:
        self._region = region
        self._sizes = region.sizes
        self._story = story
        self._genre = genre
        self._kept = region.protected | region.holds_code

    def drop_teasers(self, url: str) -> None:
        """Drop the cards and lines that advertise other pages of the site."""
        region, sizes, story = self._region, self._sizes, self._story
        links = [
            link
            for link in region.root.select("a[href]")
            if sizes[link].text >= _MIN_TEASER_LINK and is_on_site(link.attr("href") or "", url)
        ]
        cards = region.outermost(filter(None, map(self._card, links)))
        inside = [card for card in cards if story in card.ancestors]
        outside = [card for card in cards if story not in card.ancestors]
        if self._genre is Genre.ARTICLE or not self._are_a_listing(outside):
            region.drop(outside)
        # In the story, a few are insets. Many are what it is about, and one item of a list is the author's.
        insets = [card for card in inside if card.tag != "li"]
        if self._genre is Genre.OTHER or story in region.holds_code or len(inside) > _MAX_INSETS:
            return
        if sizes.total(insets).text < _MAX_INSET_SHARE * sizes[story].text:
            labels = [next(_elements(inset.previous_siblings), None) for inset in insets]
            region.drop([*filter(self._announces, filter(None, labels)), *insets])

    def drop_other_articles(self) -> None:
        """Drop the `<article>` elements beside the one that has both the headline and the story."""
        region = self._region
        own = self._story.closest("article")
        if own in region.holds_headline and self._genre is not Genre.OTHER:
            others = region.outermost(
                other for other in region.root.select("article") if other not in self._kept
            )
            region.drop(other for other in others if own not in other.ancestors)

    def drop_echoes(self) -> None:
        """Drop the copies of the headline in sticky bars, galleries and comment forms."""
        headline = self._region.headline
        size = self._sizes[headline].text
        if headline is None or size < _MAX_LABEL:
            return
        words = headline.text.strip()
        self._region.drop(
            self._region.outermost(
                title
                for title in self._region.root.select("h1, h2, h3, h4, h5, [class*=title]")
                if size <= self._sizes[title].text <= size + _MAX_LABEL
                and title not in self._kept
                and words in title.text
                and headline not in title.ancestors
            )
        )

    def drop_captions(self) -> None:
        """Drop the captions of photos, which are not returned. A numbered figure's is part of the text."""
        region = self._region
        short = (
            caption
            for caption in region.root.select(_CAPTIONS)[:_MAX_CAPTIONS]
            if 0 < self._sizes[caption].text <= MAX_CARD
        )
        captions = region.outermost(
            caption for caption in short if caption not in self._kept and _is_of_a_photo(caption)
        )
        if not region.holds_share(captions, _MAX_CAPTION_SHARE):
            region.drop(captions)

    def drop_preamble(self) -> None:
        """Drop what stands before the headline, unless the story starts there."""
        region = self._region
        before = [
            sibling
            for holder in region.holds_headline
            if isinstance(holder, Element) and region.has(holder)
            for sibling in holder.previous_siblings
            if isinstance(sibling, Element)
        ]
        story_follows = self._story not in region.holds_headline and region.protected.isdisjoint(before)
        if story_follows or not self._sizes.total(before).prose:
            region.drop(element for element in before if element not in self._kept)

    def drop_trailers(self) -> None:
        """Drop the blocks after the one with both the headline and the story, unless the text goes on."""
        region, story = self._region, self._story
        lineage = list(filter(region.has, (story, *_elements(story.ancestors))))
        kinds = set(map(_kind, lineage)) - {("div",)}
        for holder in lineage:
            # What follows the header of an article is its body, even if the lead is longer.
            if holder not in region.holds_headline or holder.matches("article *, header, header *"):
                continue
            blocks = list(_elements(holder.next_siblings))
            region.drop(block for block in blocks if self._is_trailer(block, kinds))

    def drop_parting_labels(self) -> None:
        """Drop the headings and labels at the end, whose teasers, forms and buttons are gone."""
        if self._genre is Genre.OTHER:
            return
        parent = self._region.root
        while parent.tag in WRAPPERS | {"body"} and not self._sizes[parent].running:
            children = self._region.children(parent)
            while children and self._is_label(children[-1]):
                self._region.drop([children.pop()])
            if not children:
                return
            parent = children[-1]

    def _are_a_listing(self, cards: list[Element]) -> bool:
        """Tell whether the cards outweigh the story, or many stand between it and the headline."""
        if self._sizes.total(cards).text >= self._sizes[self._story].prose:
            return True
        between = {
            sibling
            for holder in takewhile(self._lacks_headline, (self._story, *self._story.ancestors))
            for sibling in takewhile(self._lacks_headline, holder.previous_siblings)
        }
        return sum(not between.isdisjoint((card, *card.ancestors)) for card in cards) > _MAX_INSETS

    def _lacks_headline(self, node: Node) -> bool:
        return node not in self._region.holds_headline

    def _is_trailer(self, block: Element, kinds_of_story: Set[tuple[str, ...]]) -> bool:
        """Tell whether the block is only labels, or short texts among links."""
        sizes, size = self._sizes, self._sizes[block]
        if not size.text or block in self._kept or block.tag in (*RUNNING_TEXT_TAGS, *HEADING_TAGS):
            return False
        if self._genre is Genre.OTHER and 2 * size.linked < size.text:  # it may be a section of a manual
            return False
        if size.is_unlinked:
            return not size.prose and not block.select_one(DATA)
        if not size.prose:
            return size.linked > _MAX_TABLE_LINK_DENSITY * size.text or not block.select_one("table, dl")
        is_short = (sizes[paragraph.parent].prose <= MAX_CARD for paragraph in block.select("p"))
        return _kind(block) not in kinds_of_story and all(is_short)

    def _announces(self, element: Element) -> bool:
        """Tell whether the element is a short line such as "Read more:" or "DON'T MISS"."""
        if not 0 < self._sizes[element].text <= _MAX_LABEL or self._sizes[element].linked:
            return False
        words = element.text.strip()
        return words.endswith((":", "...", "…")) or (words.isupper() and element.tag not in HEADING_TAGS)

    def _is_label(self, element: Element) -> bool:
        if element in self._kept:
            return False
        if element.tag in RUNNING_TEXT_TAGS:
            return (
                element.tag == "p"
                and element.text.rstrip().endswith(":")
                and self._sizes[element].text <= _MAX_LABEL
            )
        if element.tag in HEADING_TAGS:
            return True
        if self._story in element.ancestors:
            return False
        return self._sizes[element].text <= _MAX_LABEL and not element.select_one(
            ", ".join(RUNNING_TEXT_TAGS)
        )

    def _card(self, link: Element) -> Element | None:
        """Return the small block that the link is the title of."""
        sizes = self._sizes
        card = link if link.select_one("p, div, h2, h3, h4, h5, h6") else link.closest(_LINES)
        if card is None or card in self._kept or card.tag in ("td", "th", "dt", "dd"):
            return None
        if sizes[card].running > min(_MAX_LABEL, sizes[link].text):  # a link in a sentence
            return None
        is_paragraph = card.tag == "p"
        for outer in card.ancestors:
            if outer in self._kept or sizes[outer].text > MAX_CARD or not isinstance(outer, Element):
                break
            if is_paragraph and sizes[outer].prose:  # a line of the text, and not the title of a card
                break
            if outer.tag in ("ul", "ol") and not all(
                sizes[item].linked for item in self._region.children(outer)
            ):
                break
            card = outer
        return card if sizes[card].text <= MAX_CARD and card.tag not in HEADING_TAGS else None


def _elements(nodes: Iterable[Node]) -> Iterator[Element]:
    return (node for node in nodes if type(node) is Element)


def _kind(element: Element) -> tuple[str, ...]:
    """Return the tag and the first class name. Later names tend to be variants."""
    return element.tag, *(element.attr("class") or "").split()[:1]


def _is_of_a_photo(caption: Element) -> bool:
    figure = caption.parent if caption.tag == "figcaption" else caption
    return not _NUMBERED_FIGURE.match(caption.text.lstrip()) and not (
        figure and figure.select_one(_NOT_A_PHOTO)
    )
