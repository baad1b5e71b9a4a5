"""Who wrote a page, and on what days it was published and last changed."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Text

from openclaw_tools.common.dates import find_day
from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.extraction.html.metadata.schema import Item, as_list, has_type, is_article

# Names of <meta> tags in lower case and without punctuation, the most trusted first.
_DATE_TAGS = """
    ogarticlepublishedtime datepublished citationpublicationdate citationdate
    ogpublishedtime publishedtime articlepublished publishdate publisheddate publicationdate pubdate
    parselypubdate sailthrudate dcdateissued dctermsissued dctermscreated dcdatecreated datecreated
""".split()
_UPDATE_TAGS = "articlemodifiedtime ogarticlemodifiedtime datemodified ogupdatedtime dctermsmodified".split()
_VAGUE_DATE_TAGS = ("dcdate", "dctermsdate", "date")  # may be the day of the last change
_AUTHOR_TAGS = "citationauthor author articleauthor parselyauthor sailthruauthor dccreator byl".split()
_NOT_A_LETTER = re.compile("[^a-z]")
_MAX_VALUE_CHARS = 200

_URL_DAY = re.compile(r"/((?:19|20)\d\d[-/]\d\d[-/]\d\d)(?:[-/_]|$)")
_HAS_A_YEAR = re.compile(r"\d(?<!\d\d)\d\.?\d\d(?!\d)")  # 2024 or 03.24; a leading digit is found fastest
_UPDATED = re.compile(
    r"updat|modif|edited|revis|review|aktualis|geändert|stand\b|mis à jour|actualiz|更新", re.IGNORECASE
)
_PUBLISHED = re.compile(r"publi|posted|veröffentlicht|erstellt|geschrieben|发布|公開", re.IGNORECASE)
_MAX_DATELINE_WORDS = 6
_MAX_DATELINE_CHARS = 100
# How far a byline may be from the headline, in characters of text.
_REACH_AFTER = 700
_REACH_BEFORE = 100
_MAX_MARKED_DATES = 8
_MAX_NODES = 300
_ABOUT_OTHER_THINGS = """
    nav, aside, figcaption, table, code, pre,
    [class*=comment-], [id*=comment-], [class*=related], [itemprop=review]
"""

_AUTHOR_ELEMENTS = "[itemprop~=author], [rel~=author], [class*=author i], [class*=autor i], [class*=byline i]"
_IN_AUTHOR_ELEMENT = f"{_AUTHOR_ELEMENTS}, :is({_AUTHOR_ELEMENTS}) > *"
_BY = re.compile(
    r"(?:(?:written|posted|published|geschrieben) )?"
    r"(?:by|von|par|por|door|(?:aut(?:h?or|eur)s?|text):)(?: |:|$)",
    re.IGNORECASE,
)
_AFTER_THE_NAME = re.compile(r" (?:on|am|le|[-–|•·]) |[,(]? ?\b\d")
_NOT_A_NAME = re.compile(
    r"[@<>{}\[\]:!?=]|https?\b|\w\.(?:com|org|net|[a-z]{2})\b|admin|^(?:authors?|unknown|user|null|follow|share)$",
    re.IGNORECASE,
)
_MAX_NAME_CHARS = 60
_MAX_NAME_WORDS = 6
_MAX_AUTHORS = 5


class Byline(NamedTuple):
    """What a page says of its making.

    Attributes:
        published, updated: ISO dates. The day of the last change is never before that of publication.
        author: A name, or the first few joined by commas.
    """

    published: str | None
    updated: str | None
    author: str | None


class Credits:
    """The sources of a page's date and author: its schema.org data, `<meta>` tags, address and byline."""

    def __init__(self, document: Document, schema: list[Item], url: str) -> None:
        """Take what the head declares, before it is removed as hidden."""
        self._schema = schema
        self._url = url
        self._language = (document.root and document.root.attr("lang")) or ""
        self._tags: dict[str, list[str]] = {}
        for meta in document.select("meta"):
            name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or ""
            value = meta.attr("content") or ""
            if 0 < len(value) <= _MAX_VALUE_CHARS:
                self._tags.setdefault(_NOT_A_LETTER.sub("", name.lower()), []).append(value)

    def read(self, headline: Element | None) -> Byline:
        """Return the days and the author. The headline says where to look for a dateline and a byline."""
        near = list(_near(headline))
        dated = list(filter(_may_be_a_date, near))
        published = self._first_day(self._dates(headline, dated))
        updated = self._first_day(self._updates(dated))
        return Byline(
            published, updated if updated and updated >= (published or "") else None, self._author(near)
        )

    def _author(self, near: list[Text]) -> str | None:
        for candidates in filter(None, self._authors(near)):
            found = dict.fromkeys(filter(None, map(_name, candidates[: 2 * _MAX_AUTHORS])))
            if names := [name for name in found if not self._is_the_site(name)]:
                return ", ".join(names[:_MAX_AUTHORS]) + (" et al." if len(names) > _MAX_AUTHORS else "")
        return None

    def _first_day(self, texts: Iterator[str]) -> str | None:
        days = (find_day(text[:_MAX_VALUE_CHARS], self._language) for text in texts)
        return next((day.isoformat() for day in days if day), None)

    def _declared(self, key: str) -> Iterator[str]:
        for item in self._schema:
            if is_article(item) or has_type(item, "Page"):
                yield from (day for day in as_list(item.get(key)) if isinstance(day, str))

    def _updates(self, dated: list[Text]) -> Iterator[str]:
        yield from self._declared("dateModified")
        for name in _UPDATE_TAGS:
            yield from self._tags.get(name, ())[:1]
        for text in dated:
            yield from _datelines(text, of_update=True)

    def _dates(self, headline: Element | None, dated: list[Text]) -> Iterator[str]:
        yield from self._tags.get("articlepublishedtime", ())[:1]
        yield from self._declared("datePublished")
        for name in _DATE_TAGS:
            yield from self._tags.get(name, ())[:1]
        yield from _URL_DAY.findall(self._url)
        for text in dated:
            yield from _datelines(text)
        yield from self._sole_date(headline)
        for name in _VAGUE_DATE_TAGS:
            yield from self._tags.get(name, ())[:1]

    def _sole_date(self, headline: Element | None) -> list[str]:
        """Return the page's only day that is marked as a date, however far from the headline it is."""
        scope = headline and headline.closest("body")
        marked = scope.select("time, [class*=date]") if scope else []
        if len(marked) > _MAX_MARKED_DATES:
            return []
        texts = [node for element in marked for node in element if type(node) is Text]
        lines = [
            line
            for text in texts
            if len(text.data.strip()) <= _MAX_DATELINE_CHARS and _may_be_a_date(text)
            for line in _datelines(text)
        ]
        days = {
            day.isoformat() for line in lines if (day := find_day(line[:_MAX_VALUE_CHARS], self._language))
        }
        return list(days) if len(days) == 1 else []

    def _authors(self, near: list[Text]) -> Iterator[list[str]]:
        for item in filter(is_article, self._schema[:_MAX_AUTHORS]):
            yield [self._person(author) for author in as_list(item.get("author"))[: 2 * _MAX_AUTHORS]]
        yield self._tags.get("citationauthor", [])
        yield from _bylines(near)
        for name in _AUTHOR_TAGS:
            yield self._tags.get(name, [])

    def _is_the_site(self, name: str) -> bool:
        """Tell whether the site names itself for want of an author. A person's blog bears their name."""
        is_personal = len(name.split()) in (2, 3) and name.istitle()
        return not is_personal and name in self._tags.get("ogsitename", ())

    def _person(self, author: object) -> str:
        if isinstance(author, dict) and "name" not in author and "@id" in author:
            author = next((item for item in self._schema if item.get("@id") == author["@id"]), None)
        name = author.get("name") if isinstance(author, dict) else author
        return name if isinstance(name, str) else ""


def _near(headline: Element | None) -> Iterator[Text]:
    """Yield the text just after the headline, then the text just before it."""
    if headline is None:
        return
    for nodes, reach in ((headline.following, _REACH_AFTER), (headline.preceding, _REACH_BEFORE)):
        for node in islice(nodes, _MAX_NODES):
            if type(node) is Text and (length := len(node.data.strip())):
                if length <= _MAX_DATELINE_CHARS:
                    yield node
                reach -= length
                if reach < 0:
                    break


def _may_be_a_date(text: Text) -> bool:
    holder = text.parent
    if holder is None or not (_HAS_A_YEAR.search(text.data) or holder.closest("time[datetime]")):
        return False
    return not holder.closest(_ABOUT_OTHER_THINGS)


def _datelines(text: Text, *, of_update: bool = False) -> Iterator[str]:
    """Yield what may give the day of publication, or of an update, in this text."""
    holder = text.parent
    if not isinstance(holder, Element):
        return
    time = holder.closest("time[datetime]")
    sentence = holder.closest("p, li")
    if not time and sentence and len(sentence.text.strip()) > _MAX_VALUE_CHARS:  # the date of something else
        return
    dated = time or holder
    neighbours = () if dated.tag in ("div", "p", "li") else islice(dated.previous_siblings, 2)
    label = next(filter(None, (node.text.strip() for node in neighbours)), "")
    context = f"{dated.attr('class')} {dated.attr('itemprop')} {label[-30:]} {text.data}"
    is_sentence = len(text.data.split()) > _MAX_DATELINE_WORDS and text.data.rstrip().endswith(".")
    is_publication, is_update = _PUBLISHED.search(context), _UPDATED.search(context)
    if of_update and (label_in_text := _UPDATED.search(text.data)) and not time:
        yield text.data[label_in_text.end() :]  # the day of publication may stand before it
    elif (
        (is_update and not is_publication)
        if of_update
        else (is_publication or not (is_sentence or is_update))
    ):
        if time:
            yield time.attr("datetime") or ""
        yield text.data


def _bylines(near: list[Text]) -> Iterator[list[str]]:
    """Yield the text that is marked as the author's name, or follows a word such as "by"."""
    follows_by = False
    for text in near:
        words = " ".join(text.data.split())
        by = _BY.match(words)
        name = words[by.end() :] if by else words
        is_byline = name and (follows_by or (by and name[0].isupper()) or _is_marked_as_author(text))
        if not is_byline:
            follows_by = not name
            continue
        follows_by = False
        is_date = not by and (_PUBLISHED.match(name) or _UPDATED.match(name) or _HAS_A_YEAR.search(name))
        if not is_date and text.parent and not text.parent.closest(_ABOUT_OTHER_THINGS):
            yield [name if by else _whole_name(text)]


def _whole_name(text: Text) -> str:
    """Return the whole name, where a first name and a surname each have an element of their own."""
    marked = text.parent.closest(_AUTHOR_ELEMENTS) if text.parent else None
    whole = " ".join(marked.stripped_strings) if marked and len(text.data.split()) == 1 else text.data
    return whole if whole.startswith(text.data.strip()) and len(whole.split()) <= 3 else text.data


def _is_marked_as_author(text: Text) -> bool:
    return text.parent is not None and text.parent.matches(_IN_AUTHOR_ELEMENT)


def _name(text: str) -> str | None:
    """Return the name in a byline, or None if it does not look like one. Much of this text is never shown."""
    words = " ".join(strip_invisible(unescape(text[:_MAX_VALUE_CHARS])).split())
    if by := _BY.match(words):
        words = words[by.end() :]
    name = _AFTER_THE_NAME.split(words)[0].strip(" ,;:|-–/(")
    is_short = 1 < len(name) <= _MAX_NAME_CHARS and len(name.split()) <= _MAX_NAME_WORDS
    return name if is_short and name[0].isalpha() and not _NOT_A_NAME.search(name) else None
