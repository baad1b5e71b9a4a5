"""A page cut at its headings, for an index."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from openclaw_tools.extraction.markdown import FENCED_CODE
from openclaw_tools.output.shapes import FetchResult

# It begins with the line end before it, since `re` finds a plain character fastest.
_HEADING = re.compile(
    rf"\n (?: {FENCED_CODE} | (?P<marks>\#{{1,6}}) [ ] (?P<title>.{{1,400}}+) $ )", re.MULTILINE | re.VERBOSE
)
_MARKUP = re.compile(r"\[([^\[\]]*+)\]\([^()]*+\)|\\([^\w\s]|_)|`|\*\*")
_SAFE_IN_A_FRAGMENT = "!$&'*+,/:;=?@%"


class Section(NamedTuple):
    """The text from one heading to the next.

    Attributes:
        headings: Its own heading, after those that it stands under.
        anchor: The fragment that leads to it, or else to its PDF page or to the heading that it stands under.
        start, end: Where it is in the page's text.
    """

    headings: tuple[str, ...]
    anchor: str
    start: int
    end: int


class _Heading(NamedTuple):
    level: int
    titles: tuple[str, ...]
    anchor: str


def split_sections(page: FetchResult) -> Iterator[Section]:
    """Yield all the text of a page in Markdown. A heading with no text of its own joins the next section."""
    text = page.text
    anchors: dict[int, str] = {}
    for name, offset in page.anchors.items():
        anchors.setdefault(offset, name)  # the outermost element's comes first
    pdf_pages = sorted(offset for offset, name in anchors.items() if name.startswith("page="))

    open_headings = [_Heading(0, (), "")]
    start = body = 0
    for match in _HEADING.finditer(f"\n{text}"):
        if not match["marks"]:
            continue
        if text[body : match.start()].strip():
            yield Section(open_headings[-1].titles, open_headings[-1].anchor, start, match.start())
            start = match.start()
        level, body = len(match["marks"]), match.end() - 1
        while open_headings[-1].level >= level:
            open_headings.pop()
        pages_begun = bisect_right(pdf_pages, match.start())
        name = anchors.get(match.start()) or (anchors[pdf_pages[pages_begun - 1]] if pages_begun else "")
        above = open_headings[-1]
        titles = (*above.titles, _plain(match["title"]))
        open_headings.append(_Heading(level, titles, quote(name, _SAFE_IN_A_FRAGMENT) or above.anchor))
    if text[start:].strip():
        yield Section(open_headings[-1].titles, open_headings[-1].anchor, start, len(text))


def _plain(title: str) -> str:
    return " ".join(_MARKUP.sub(_label, title).split())


def _label(markup: re.Match[str]) -> str:
    return _MARKUP.sub(_label, markup[1]) if markup[1] else markup[2] or ""  # a link may hold code
