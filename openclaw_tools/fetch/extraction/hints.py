"""What markup says an element is for: its tag, its ARIA role, and the words in its class and id."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Document, Element


class Doubt(IntEnum):
    """Reasons to think that an element is not content, weakest first."""

    MINOR = 1  # usually beside the point, but its name is also given to content
    BYLINE = 2
    COMMENTS = 3
    FURNITURE = 4  # part of the site rather than of this page


class Hint(NamedTuple):
    """A doubt, and the tag, role or name that raised it."""

    doubt: Doubt
    cause: str


def _vocabulary(**words_by_doubt: str) -> dict[str, Doubt]:
    return {word: Doubt[doubt.upper()] for doubt, words in words_by_doubt.items() for word in words.split()}


_TAGS = _vocabulary(furniture="aside dialog footer", minor="button form label")
_ROLES = _vocabulary(furniture="alertdialog banner complementary dialog menu search toolbar", minor="button")
_WORDS = _vocabulary(
    furniture="""
        nav navbar navigation menu megamenu breadcrumb breadcrumbs pagination pager skip toc masthead
        footer sidebar copyright noprint toolbar tooltip modal popup drawer dropdown minicart
        newsletter subscribe subscription signup login paywall share sharing social signature
        related recommended recommendations advert advertisement sponsor sponsored facet facets
    """,
    comments="comment comments commentlist respond reviews",
    byline="author byline meta",
    minor="""
        ad ads banner promo cta upsell widget trending popular search filter filters controls actions
        tags bio credit disclaimer disclosure feedback cookie cookies consent gdpr btn button
        avatar profile userinfo badge badges reactions likes vote testimonials
    """,
)
_HUMP = re.compile(r"(?=[A-Z][a-z])")
# "has-sidebar" and "tag-social" give a state or a topic; "md:grid-[nav]" is a utility class.
_SAYS_NOTHING = re.compile(r"(?:has|with|no|is|tag|category)[-_]|.*[\[:]")
_MAX_NAME_CHARS = 300
# Where a name such as "search" or "comments" is the subject: an API entry, a heading, a table cell.
_NAMED_BY_SUBJECT = frozenset(
    {"code", "pre", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "tr", "th", "td"}
)
_CALLOUT = re.compile("note|tip|warning|caution|danger|callout|admonition", re.IGNORECASE)
_HEADINGS = "h1, h2, h3, h4, h5, h6"

_DISCUSSION_TYPE = "DiscussionForumPosting"
_DISCUSSION_URL = re.compile(r"forum|thread|viewtopic|discuss|/(?:comments|issues|pull)/", re.IGNORECASE)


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
        return Hint(Doubt.MINOR, tag)
    if (classes := element.attr("class")) and (found := _name_hint(classes[:_MAX_NAME_CHARS])):
        return found
    if (name := element.attr("id")) and (found := _name_hint(name[:_MAX_NAME_CHARS])):
        return None if _is_anchor_of_section(element, name) else found
    return None


def is_discussion(document: Document, url: str) -> bool:
    """Tell whether the page is a thread, whose comments are its content."""
    schemas = document.select("[itemtype], script[type='application/ld+json']")
    declared = any(_DISCUSSION_TYPE in (schema.attr("itemtype") or schema.text) for schema in schemas)
    return declared or _DISCUSSION_URL.search(url) is not None


@lru_cache(maxsize=2048)
def _name_hint(names: str) -> Hint | None:
    if not _telling_words(names):
        return None
    hints = (
        Hint(_WORDS[word], name.rstrip("0123456789"))
        for name in names.split()
        if not _SAYS_NOTHING.match(name)
        for word in _telling_words(name)
    )
    return max(hints, default=None)


def _telling_words(names: str) -> set[str]:
    """Find the words of our vocabulary in kebab-case, snake_case and camelCase names."""
    spaced = names if names.islower() else _HUMP.sub(" ", names).lower()
    return _WORDS.keys() & spaced.replace("-", " ").replace("_", " ").split()


def _is_callout(element: Element) -> bool:
    """Documentation sets its notes and warnings in `<aside>`."""
    names = f"{element.attr('role')} {element.attr('class')}"
    return element.tag == "aside" and _CALLOUT.search(names) is not None


def _opens_a_section(element: Element) -> bool:
    """The button of an accordion is a heading, such as a question in an FAQ."""
    if "button" not in (element.tag, element.attr("role")):
        return False
    if element.attr("aria-expanded") and not element.attr("aria-haspopup"):
        return True
    return bool(element.closest(_HEADINGS) or element.select_one(_HEADINGS))


def _is_anchor_of_section(element: Element, name: str) -> bool:
    """Documentation makes ids from headings: "related-objects" is then a subject, not a purpose."""
    heading = element.select_one(_HEADINGS)
    if heading is None or not (element.tag == "section" or element.has_class("section")):
        return False
    return _letters(heading.text) == _letters(name)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()
