"""Which part of a page is its content."""

from collections.abc import Set
from itertools import chain
from typing import NamedTuple

from turbohtml import Element

from openclaw_tools.extraction.html.elements import DATA, MAIN, RUNNING_TEXT_TAGS
from openclaw_tools.extraction.html.measure import Size
from openclaw_tools.extraction.html.select.answers import label_answers
from openclaw_tools.extraction.html.select.articles import Article
from openclaw_tools.extraction.html.select.boilerplate import CONSENT_NOTICES, Boilerplate
from openclaw_tools.extraction.html.select.frame import thin_out
from openclaw_tools.extraction.html.select.hints import Clutter, Genre
from openclaw_tools.extraction.html.select.listings import (
    find_contents,
    find_listing,
    find_sections,
    has_many,
)
from openclaw_tools.extraction.html.select.region import MIN_ARTICLE_PROSE, MUCH_PROSE, Region
from openclaw_tools.extraction.html.select.story import Story, find_story

_NOTICES = f"[role*=dialog], {CONSENT_NOTICES}"
_CONTAINERS = frozenset({"div", "section", "article", "main", "form", "table", "tbody", "tr", "td", "center"})
_ITEM_HEADINGS = ("h2", "h3", "h4")
_LINK_LISTS = frozenset({"div", "section", "ul", "ol"})

# Shares of the region.
_MIN_CORE_SHARE = 0.7
_MAX_LINK_LIST_SHARE = 0.5
_MIN_STORY_SHARE = {Genre.ARTICLE: 0.15, Genre.DATED: 0.25, Genre.OTHER: 0.3}

_MAX_ARTICLE_LINK_DENSITY = 0.25
_LINK_LIST_DENSITY = 0.7
_MIN_LINKS_IN_LIST = 3
_MAX_MENU_LABEL = 20


class Selection(NamedTuple):
    """A page's content, and how many bytes of prose were left out for each reason."""

    content: Element
    size: Size
    boilerplate: int
    comments: int


def select_content(body: Element, headline: Element | None, genre: Genre, url: str) -> Selection:
    """Return the element that holds the page's content, having removed the boilerplate in it."""
    if genre is Genre.DISCUSSION:
        return _select_thread(body, headline)
    thin_out(body)
    region = Region(body, headline)
    boilerplate = Boilerplate(region)
    story = find_story(region, boilerplate.comments, boilerplate.furniture)
    if genre is not Genre.OTHER and _opens_with_listing(region, story):
        genre = Genre.OTHER  # some sites date every page, or call it an article
    parts = _find_parts(region, boilerplate) if genre is Genre.OTHER else []
    region.protect(*parts)
    if story:
        region.protect(story.body)
        boilerplate.spare_more_of(story)
    boilerplate.spare_byline()
    boilerplate.spare_tables()
    if genre is Genre.OTHER:
        boilerplate.spare_listing()
        boilerplate.spare_details()
        boilerplate.spare_cards()
    boilerplate.drop(Clutter.FURNITURE, Clutter.MINOR)
    boilerplate.drop(Clutter.BYLINE)
    comments = boilerplate.drop_comments()

    if story and not parts and _is_the_subject(region, story, genre):
        _pare_article(region, boilerplate, story, genre, url)
    else:
        _close_in(region, whole=frozenset(parts))
    return Selection(region.root, region.size, region.whole_prose - region.size.prose - comments, comments)


def select_prose(body: Element, *, exceeding: int) -> Element | None:
    """Return the page's prose if it has much, and more bytes than `exceeding`.

    None of the page's names is believed, except for those of consent notices.
    """
    body.remove(_NOTICES)
    region = Region(body, None)
    if region.size.prose < max(MUCH_PROSE, exceeding):
        return None
    _close_in(region)
    return region.root


def _select_thread(body: Element, headline: Element | None) -> Selection:
    """In a discussion, who said what is the content."""
    label_answers(body)
    thin_out(body)
    region = Region(body, headline)
    boilerplate = Boilerplate(region)
    boilerplate.spare_tables()
    boilerplate.drop(Clutter.FURNITURE, Clutter.MINOR)
    boilerplate.drop(Clutter.SIGNATURE)
    _close_in(region)
    return Selection(region.root, region.size, region.whole_prose - region.size.prose, comments=0)


def _pare_article(region: Region, boilerplate: Boilerplate, story: Story, genre: Genre, url: str) -> None:
    if story.is_whole:
        boilerplate.drop_beyond(story)
    article = Article(region, story.body, genre)
    article.drop_other_articles()
    article.drop_teasers(url)
    article.drop_echoes()
    article.drop_captions()
    article.drop_preamble()
    if genre is not Genre.OTHER or (story.is_whole and not region.root.matches(MAIN)):
        article.drop_trailers()
    _close_in(region)
    article.drop_parting_labels()


def _opens_with_listing(region: Region, story: Story | None) -> bool:
    """Tell whether a listing comes between the headline and the page's prose, if it has any."""
    if story is None:
        return bool(find_listing(region))
    return not story.is_whole and any(
        story.reaches(listing) and story.body in listing.following for listing in find_listing(region)
    )


def _is_the_subject(region: Region, story: Story, genre: Genre) -> bool:
    return story.is_whole or region.sizes[story.body].prose >= _MIN_STORY_SHARE[genre] * region.size.prose


def _find_parts(region: Region, boilerplate: Boilerplate) -> list[Element]:
    """Return what a page that is no article is made of, which may look like boilerplate."""
    comments = boilerplate.comments
    listing = [part for part in find_listing(region) if comments.isdisjoint((part, *part.ancestors, *part))]
    # A manual's section may be about comments, but then nothing in it or around it is named so.
    sections = [
        part
        for part in find_sections(region)
        if comments.isdisjoint(chain(part.ancestors, part.iter_elements()))
    ]
    return [*find_contents(region), *sections, *listing]


def _close_in(region: Region, whole: Set[Element] = frozenset()) -> None:
    if region.size.prose >= MIN_ARTICLE_PROSE:
        _drop_surroundings(region)
    if region.size.prose:
        _drop_link_lists(region, whole)


def _drop_surroundings(region: Region) -> None:
    """Close in on the container with most of the prose, keeping the headline and lead above it."""
    sizes = region.sizes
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
            if not (after_headline and (sizes[child].prose or has_many(child, _ITEM_HEADINGS))):
                region.drop([child])
        region.drop(child for child in after if not _is_an_appendix(region, child))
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


def _is_an_appendix(region: Region, element: Element) -> bool:
    """Tell whether a block after the text adds to it: a table of data, a list of parts, a verdict."""
    size = region.sizes[element]
    if not size.is_unlinked or element.closest(f"article, {MAIN}") not in region.holds_headline:
        return False
    return size.prose >= MIN_ARTICLE_PROSE or element.select_one(DATA) is not None


def _drop_link_lists(region: Region, whole: Set[Element]) -> None:
    """Drop menus, and on a page of prose, lists of headlines too: on a listing those are the content."""
    is_prose = region.size.linked <= _MAX_ARTICLE_LINK_DENSITY * region.size.text
    parents = [region.root]
    while parents:
        children = region.children(parents.pop())
        # Links set among paragraphs, such as a list of sources, are the author's.
        if any(child.tag == "p" and region.sizes[child].prose for child in children):
            continue
        for child in children:
            if (
                child in whole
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
