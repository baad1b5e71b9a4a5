"""Rules about what news sites and blogs set around and inside an article: teasers, captions and labels.

On a listing or in a thread the same markup is content, so none of this applies there.
"""

import re
from collections.abc import Set
from itertools import filterfalse, takewhile

from turbohtml import Element, Node

from openclaw_tools.extraction.html.elements import (
    DATA,
    HEADING_TAGS,
    MAIN,
    RUNNING_TEXT_TAGS,
    only_elements,
    previous_element,
)
from openclaw_tools.extraction.html.render.links import is_on_site
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.hints import Clutter, Genre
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


def drop_outlying_clutter(draft: Draft) -> None:
    """Drop the clutter around a whole story and its headline, however much of the page it is."""
    region, story = draft.region, draft.article
    if story and story.is_whole:
        beyond = filterfalse(story.reaches, draft.suspects.of_kind(Clutter.FURNITURE, Clutter.MINOR))
        region.drop(region.outermost(element for element in beyond if element not in region.holds_code))


def drop_teasers(draft: Draft) -> None:
    """Drop the cards and lines that advertise other pages of the site."""
    region, sizes, story = draft.region, draft.region.sizes, _story(draft)
    links = [
        link
        for link in region.root.select("a[href]")
        if sizes[link].text >= _MIN_TEASER_LINK and is_on_site(link.attr("href") or "", draft.url)
    ]
    cards = region.outermost(filter(None, (_card(draft, link) for link in links)))
    inside = [card for card in cards if story in card.ancestors]
    outside = [card for card in cards if story not in card.ancestors]
    if draft.genre is Genre.ARTICLE or not _are_a_listing(draft, outside):
        region.drop(outside)
    # In the story, a few are insets. Many are what it is about, and one item of a list is the author's.
    insets = [card for card in inside if card.tag != "li"]
    if draft.genre is Genre.OTHER or story in region.holds_code or len(inside) > _MAX_INSETS:
        return
    if sizes.total(insets).text < _MAX_INSET_SHARE * sizes[story].text:
        labels = [label for label in map(previous_element, insets) if label and _announces(draft, label)]
        region.drop([*labels, *insets])


def drop_other_articles(draft: Draft) -> None:
    """Drop the `<article>` elements beside the one that has both the headline and the story."""
    region, story = draft.region, _story(draft)
    own = story.closest("article")
    if own in region.holds_headline and draft.genre is not Genre.OTHER:
        others = region.outermost(
            other for other in region.root.select("article") if not region.must_keep(other)
        )
        region.drop(other for other in others if own not in other.ancestors)


def drop_repeated_headlines(draft: Draft) -> None:
    """Drop the copies of the headline in sticky bars, galleries and comment forms."""
    region, sizes = draft.region, draft.region.sizes
    headline = region.headline
    size = sizes[headline].text
    if headline is None or size < _MAX_LABEL:
        return
    words = headline.text.strip()
    region.drop(
        region.outermost(
            title
            for title in region.root.select("h1, h2, h3, h4, h5, [class*=title]")
            if size <= sizes[title].text <= size + _MAX_LABEL
            and not region.must_keep(title)
            and words in title.text
            and headline not in title.ancestors
        )
    )


def drop_captions(draft: Draft) -> None:
    """Drop the captions of photos, which are not returned. A numbered figure's is part of the text."""
    region, sizes = draft.region, draft.region.sizes
    short = (
        caption
        for caption in region.root.select(_CAPTIONS)[:_MAX_CAPTIONS]
        if 0 < sizes[caption].text <= MAX_CARD
    )
    captions = region.outermost(
        caption for caption in short if not region.must_keep(caption) and _is_of_a_photo(caption)
    )
    if not region.holds_share(captions, _MAX_CAPTION_SHARE):
        region.drop(captions)


def drop_preamble(draft: Draft) -> None:
    """Drop what stands before the headline, unless the story starts there."""
    region, sizes, story = draft.region, draft.region.sizes, _story(draft)
    before = [
        sibling
        for holder in region.holds_headline
        if isinstance(holder, Element) and region.has(holder)
        for sibling in holder.previous_siblings
        if isinstance(sibling, Element)
    ]
    story_follows = story not in region.holds_headline and region.protected.isdisjoint(before)
    if story_follows or not sizes.total(before).prose:
        region.drop(element for element in before if not region.must_keep(element))


def drop_trailers(draft: Draft) -> None:
    """Drop the blocks after the one with both the headline and the story, unless the text goes on."""
    region, story = draft.region, _story(draft)
    is_whole = draft.article and draft.article.is_whole
    if draft.genre is Genre.OTHER and (not is_whole or region.root.matches(MAIN)):
        return
    lineage = list(filter(region.has, (story, *only_elements(story.ancestors))))
    kinds = set(map(_kind, lineage)) - {("div",)}
    for holder in lineage:
        # What follows the header of an article is its body, even if the lead is longer.
        if holder not in region.holds_headline or holder.matches("article *, header, header *"):
            continue
        blocks = list(only_elements(holder.next_siblings))
        region.drop(block for block in blocks if _is_trailer(draft, block, kinds))


def drop_closing_labels(draft: Draft) -> None:
    """Drop the headings and labels at the end, whose teasers, forms and buttons are gone."""
    region, sizes = draft.region, draft.region.sizes
    if draft.genre is Genre.OTHER:
        return
    parent = region.root
    while parent.tag in WRAPPERS | {"body"} and not sizes[parent].running:
        children = region.children(parent)
        while children and _is_label(draft, children[-1]):
            region.drop([children.pop()])
        if not children:
            return
        parent = children[-1]


def _are_a_listing(draft: Draft, cards: list[Element]) -> bool:
    """Tell whether the cards outweigh the story, or many stand between it and the headline."""
    sizes, story = draft.region.sizes, _story(draft)
    if sizes.total(cards).text >= sizes[story].prose:
        return True

    def lacks_headline(node: Node) -> bool:
        return node not in draft.region.holds_headline

    between = {
        sibling
        for holder in takewhile(lacks_headline, (story, *story.ancestors))
        for sibling in takewhile(lacks_headline, holder.previous_siblings)
    }
    return sum(not between.isdisjoint((card, *card.ancestors)) for card in cards) > _MAX_INSETS


def _is_trailer(draft: Draft, block: Element, kinds_of_story: Set[tuple[str, ...]]) -> bool:
    """Tell whether the block is only labels, or short texts among links."""
    region, sizes = draft.region, draft.region.sizes
    size = sizes[block]
    if not size.text or region.must_keep(block) or block.tag in (*RUNNING_TEXT_TAGS, *HEADING_TAGS):
        return False
    if draft.genre is Genre.OTHER and 2 * size.linked < size.text:  # it may be a section of a manual
        return False
    if size.is_unlinked:
        return not size.prose and not block.select_one(DATA)
    if not size.prose:
        return size.linked > _MAX_TABLE_LINK_DENSITY * size.text or not block.select_one("table, dl")
    is_short = (sizes[paragraph.parent].prose <= MAX_CARD for paragraph in block.select("p"))
    return _kind(block) not in kinds_of_story and all(is_short)


def _announces(draft: Draft, element: Element) -> bool:
    """Tell whether the element is a short line such as "Read more:" or "DON'T MISS"."""
    sizes = draft.region.sizes
    if not 0 < sizes[element].text <= _MAX_LABEL or sizes[element].linked:
        return False
    words = element.text.strip()
    return words.endswith((":", "...", "…")) or (words.isupper() and element.tag not in HEADING_TAGS)


def _is_label(draft: Draft, element: Element) -> bool:
    region, sizes, story = draft.region, draft.region.sizes, _story(draft)
    if region.must_keep(element):
        return False
    if element.tag in RUNNING_TEXT_TAGS:
        return (
            element.tag == "p" and element.text.rstrip().endswith(":") and sizes[element].text <= _MAX_LABEL
        )
    if element.tag in HEADING_TAGS:
        return True
    if story in element.ancestors:
        return False
    return sizes[element].text <= _MAX_LABEL and not element.select_one(", ".join(RUNNING_TEXT_TAGS))


def _card(draft: Draft, link: Element) -> Element | None:
    """Return the small block that the link is the title of."""
    region, sizes = draft.region, draft.region.sizes
    card = link if link.select_one("p, div, h2, h3, h4, h5, h6") else link.closest(_LINES)
    if card is None or region.must_keep(card) or card.tag in ("td", "th", "dt", "dd"):
        return None
    if sizes[card].running > min(_MAX_LABEL, sizes[link].text):  # a link in a sentence
        return None
    is_paragraph = card.tag == "p"
    for outer in card.ancestors:
        if region.must_keep(outer) or sizes[outer].text > MAX_CARD or not isinstance(outer, Element):
            break
        if is_paragraph and sizes[outer].prose:  # a line of the text, and not the title of a card
            break
        if outer.tag in ("ul", "ol") and not all(sizes[item].linked for item in region.children(outer)):
            break
        card = outer
    return card if sizes[card].text <= MAX_CARD and card.tag not in HEADING_TAGS else None


def _story(draft: Draft) -> Element:
    assert draft.article  # these rules are for no other page
    return draft.article.body


def _kind(element: Element) -> tuple[str, ...]:
    """Return the tag and the first class name. Later names tend to be variants."""
    return element.tag, *(element.attr("class") or "").split()[:1]


def _is_of_a_photo(caption: Element) -> bool:
    figure = caption.parent if caption.tag == "figcaption" else caption
    return not _NUMBERED_FIGURE.match(caption.text.lstrip()) and not (
        figure and figure.select_one(_NOT_A_PHOTO)
    )
