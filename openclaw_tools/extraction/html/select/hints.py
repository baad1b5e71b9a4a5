"""What markup says an element is for: its tag, its ARIA role, and the words in its class and id."""

import re
from collections.abc import Container, Iterable
from enum import Enum, IntEnum, auto
from functools import lru_cache
from itertools import chain, compress
from typing import NamedTuple

from turbohtml import Document, Element, Node

from openclaw_tools.extraction.html.elements import ARTICLE_BODY, HEADING, HEADING_TAGS, MAIN
from openclaw_tools.extraction.html.metadata.schema import Item, has_type


class Clutter(IntEnum):
    """The kinds of element that are not content, least certain first."""

    MINOR = 1  # usually beside the point, but its name is also given to content
    BYLINE = 2
    SIGNATURE = 3  # under a post; anywhere else it is a function's
    COMMENTS = 4
    FURNITURE = 5  # part of the site rather than of this page


class Genre(Enum):
    """Kinds of page, which differ in what counts as their content."""

    DISCUSSION = auto()  # its comments are its content
    ARTICLE = auto()  # by its own account
    DATED = auto()  # probably an article
    OTHER = auto()


class Hint(NamedTuple):
    """A kind of clutter, and the tag, role or name that suggests it."""

    kind: Clutter
    cause: str


def _vocabulary(**words_by_kind: str) -> dict[str, Clutter]:
    return {word: Clutter[kind.upper()] for kind, words in words_by_kind.items() for word in words.split()}


_TAGS = _vocabulary(furniture="aside dialog footer nav", minor="button form label")
_ROLES = _vocabulary(furniture="alertdialog banner complementary dialog menu search toolbar", minor="button")
_WORDS = _vocabulary(
    furniture="""
        nav navbar navigation menu megamenu breadcrumb breadcrumbs pagination pager skip toc masthead
        footer sidebar copyright noprint toolbar tooltip modal popup drawer dropdown minicart
        newsletter subscribe subscription signup login paywall share sharing social
        related recommended recommendations advert advertisement sponsor sponsored facet facets
        navi mainmenu submenu sharedaddy readmore ticker upsells werbung anzeige outbrain taboola
        relatedposts relatedlinks relatedarticles mostread mostpopular socials sharebar sharebox cookiebanner
    """,
    comments="""
        comment comments commentlist commentbox commentform respond reviews disqus
        kommentar kommentare kommentarer kommentit commentaires comentarios commenti komentarze komentari
        reacties yorumlar
    """,
    signature="signature",
    byline="author authors byline meta",
    minor="""
        ad ads banner promo cta upsell widget trending popular search filter filters controls actions
        tags bio credit disclaimer disclosure feedback cookie cookies consent gdpr btn button
        avatar profile userinfo badge badges reactions likes vote testimonials
        credits prev previous print affiliate
    """,
)
_VOCABULARY = frozenset(_WORDS)
_HUMP = re.compile(r"[A-Z]?[^A-Z]+|[A-Z]+(?![a-z])")
# "has-sidebar", "comments-enabled" and "tag-social" give a state or a topic; "md:grid-[nav]" is a utility.
# "search-results", "hero-banner" and "accordion-dropdown" are content, and a "doc-comment" is not a reader's.
_SAYS_NOTHING = re.compile(
    r"(?:has|with|without|no|is|allow|enable|tag|category|tone)[-_]|(?:deprecat\w+|doc|code|hljs)[-_]comment|"
    r".*(?:[\[:]|[-_](?:has|with|without|no)[-_]|hero|[rR]esult|ccordion|[-_](?:enabled|allowed)$)"
)
_MIN_SLUG_WORDS = 4
_MAX_NAME_CHARS = 300
# Where a name such as "search" or "comments" is the subject: an API entry, a heading, a table cell.
_NAMED_BY_SUBJECT = frozenset({"code", "pre", "dt", "dd", *HEADING_TAGS, "tr", "th", "td", "details"})
_CALLOUT = re.compile("note|tip|warning|caution|danger|callout|admonition", re.IGNORECASE)
_TITLES = f"{HEADING}, p > :is(b, strong, code, dfn), dt"
_SECTION_NUMBER = re.compile(r"(?:\d{1,3}|[A-Z])\.(?:\d{1,2}(?:\.\d{1,2})*\.?)?\s")  # not "1.024 comments"
_IN_DOCUMENT = f":is({MAIN}, article) *"
_CONTROLS = f"form, button:not({HEADING} *)"

_ARTICLE_TYPES = ("Article", "BlogPosting")
_DISCUSSION_TYPES = ("DiscussionForumPosting", "QAPage")
# In the host or a short part of the path, since a headline's slug may mention a forum or a discussion too.
_DISCUSSION_URL = re.compile(
    r"/(?:\w{1,30}[-.]){0,2}[a-z]{0,20}(?:forum|thread|viewtopic|discuss)\w*+(?:-\w++)?(?:[./?]|$)"
    r"|/(?:comments|issues|pull)/",
    re.IGNORECASE,
)


def find_suspects(root: Element, elements: Container[Node | None]) -> Iterable[Element]:
    """Return those of the elements in `root` that `hint` could suspect. A call for each would be slow."""
    marked = chain(root.iter_elements(("header", *_TAGS)), root.select("[role], [itemprop=author]"))
    named = (_with_telling(name, root, elements) for name in ("class", "id"))
    return dict.fromkeys(chain(filter(elements.__contains__, marked), *named))


def _with_telling(attribute: str, root: Element, among: Container[Node | None]) -> Iterable[Element]:
    """Return the elements that have a word of the vocabulary in the attribute."""
    elements = list(filter(among.__contains__, root.select(f"[{attribute}]")))
    values = [element.attr(attribute) for element in elements]
    telling = {value for value in set(values) if value and not _VOCABULARY.isdisjoint(_words(value))}
    return compress(elements, map(telling.__contains__, values))


def hint(element: Element) -> Hint | None:
    """Return the strongest sign that the element is not content, if there is one."""
    tag = element.tag
    if tag in _NAMED_BY_SUBJECT:
        return None
    role = element.attr("role") or ""
    if tag in _TAGS or role in _ROLES:
        if _is_callout(element) or _opens_a_section(element):
            return None
        return Hint(_TAGS[tag], tag) if tag in _TAGS else Hint(_ROLES[role], role)
    if tag == "header" and not element.closest("article, main, section"):
        return Hint(Clutter.MINOR, tag)
    if element.attr("itemprop") == "author":
        return Hint(Clutter.BYLINE, "author")
    if found := _name_hint((element.attr("class") or "")[:_MAX_NAME_CHARS]):
        return None if element.has_class("hentry") else found  # a post is named for its author and topics
    if (name := element.attr("id")) and (found := _name_hint(name[:_MAX_NAME_CHARS])):
        return None if has_anchor_id(element) else found
    return None


def has_anchor_id(element: Element) -> bool:
    """Tell whether the id is there to be linked to: "search-api" is then a subject, not a purpose."""
    name = (element.attr("id") or "")[:_MAX_NAME_CHARS]
    if not name:
        return False
    if element.closest(HEADING):
        return True
    heading = element.select_one(HEADING)
    if heading and _SECTION_NUMBER.match(heading.text.lstrip()) and _starts_with(element, heading):
        return True
    title = _opening_title(element)
    is_section = element.tag == "section" or element.has_class("section")
    if is_section and title and title == _letters(name):
        return True
    found = _name_hint(name)
    if (found and found.kind is Clutter.COMMENTS) or _is_interactive(element):
        return False
    if (element.tag == "p" or (is_section and title)) and element.matches(_IN_DOCUMENT):
        return True
    words = _words(name)
    is_slug = len(words) >= _MIN_SLUG_WORDS
    return bool(title) and (is_slug or any(word in title for word in _VOCABULARY.intersection(words)))


def find_genre(document: Document, schema: list[Item], url: str) -> Genre:
    """Return what the page's schema.org data or its address says that it is."""
    marks = document.select(f"[itemtype], {ARTICLE_BODY}")
    microdata = [{"@type": kind} for kind in {mark.attr("itemtype") for mark in marks}]
    if _DISCUSSION_URL.search(url) or any(has_type(item, *_DISCUSSION_TYPES) for item in schema + microdata):
        return Genre.DISCUSSION
    if any(has_type(item, *_ARTICLE_TYPES) for item in schema) or any(
        mark.attr("itemprop") == "articleBody" for mark in marks
    ):
        return Genre.ARTICLE
    return Genre.OTHER


@lru_cache(maxsize=256)  # a page repeats its names
def _name_hint(names: str) -> Hint | None:
    strongest = None
    for name in names.split():
        words = _VOCABULARY.intersection(_words(name))
        if words and not _SAYS_NOTHING.match(name):
            found = Hint(max(map(_WORDS.__getitem__, words)), name.rstrip("0123456789"))
            strongest = max(found, strongest or found)
    return strongest


def _words(names: str) -> list[str]:
    """Split kebab-case, snake_case and camelCase names."""
    spaced = names if names.islower() else " ".join(_HUMP.findall(names)).lower()
    return spaced.replace("-", " ").replace("_", " ").split()


def _is_callout(element: Element) -> bool:
    """Tell whether the element is one of a manual's notes or warnings, which are set in `<aside>`."""
    names = f"{element.attr('role')} {element.attr('class')}"
    return element.tag == "aside" and _CALLOUT.search(names) is not None


def _opens_a_section(element: Element) -> bool:
    """Tell whether the element is an accordion's button, and so a heading such as a question in an FAQ."""
    if "button" not in (element.tag, element.attr("role")):
        return False
    if element.attr("aria-expanded") and not element.attr("aria-haspopup"):
        return True
    return bool(element.closest(HEADING) or element.select_one(HEADING))


def _opening_title(element: Element) -> str:
    """Return the letters of the heading or term that the element starts with."""
    title = element.select_one(_TITLES)
    return _letters(title.text[:_MAX_NAME_CHARS]) if title and _starts_with(element, title) else ""


def _starts_with(element: Element, title: Element) -> bool:
    return next(title.stripped_strings, "") == next(element.stripped_strings, "")


def _is_interactive(element: Element) -> bool:
    """Tell whether the element is there to be filled in or clicked rather than read."""
    linked = sum(len(link.text) for link in element.select("a[href]"))
    return bool(element.select_one(_CONTROLS)) or 2 * linked > sum(map(len, element.stripped_strings))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()
