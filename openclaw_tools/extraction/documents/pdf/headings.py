"""Which paragraphs of a PDF are headings, and of what level: by its outline, and else by their fonts."""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise
from typing import NamedTuple
from unicodedata import normalize

import pypdfium2  # type: ignore[import-untyped]

from openclaw_tools.extraction.documents.pdf.layout import Body, Paragraph, PdfPage, Table

_MAX_ENTRIES = 20_000
_MIN_FOUND_SHARE = 0.3  # an outline whose entries are not on their pages lists files or slides
_MAX_LINES = 3
_MAX_TITLE_LINES = 5
_MAX_CHARS = 200
_MAX_SMALL_CHARS = 100
_MIN_LARGER = 1.12
_MIN_TITLE_SIZE = 1.4
_MIN_SIZE = 0.88
_MAX_LEVEL = 6

_NOT_A_LETTER = re.compile(r"[\W_]+")
_CHAPTER = re.compile(r"(?i:chapter|appendix|part|section) \w{1,4}[.:]?")
_NUMBERING = re.compile(rf"(?:{_CHAPTER.pattern}|(?:\d\d?|[A-Z])(?:\.\d\d?)*\.?|[IVX]+\.)(?: |$)")
_SECTION_NUMBER = re.compile(
    r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]+\.|[A-Z](?:\.\d{1,2})+\.?|[A-Z]\.) (?=[^\W\d])"
)
_DECIMAL_NUMBER = re.compile(r"((?:\d\d?|[A-Z](?=\.\d))(?:\.\d\d?)*)\.? ")
_WORD = re.compile(r"[^\W\d]{2}")
_NO_HEADING = re.compile(
    r"""^(?i:fig(?:ure|\.)|tab(?:le|\.)|chart|exhibit|listing|algorithm)[ ]?[A-Z]?[-.]?[\dIVX]  # a caption
    | ^[•◦▪■●○] | (?:[ ]?\.){4} | [,;]$ | \w@\w | ://""",
    re.VERBOSE,
)


class Bookmark(NamedTuple):
    """An entry of a PDF's outline. The outermost have level 1."""

    title: str
    page: int
    level: int


class _Style(NamedTuple):
    """How a heading is set. Of two styles, the greater stands out more."""

    size: float
    is_bold: bool


def read_outline(document: pypdfium2.PdfDocument) -> list[Bookmark]:
    outline = []
    for entry in islice(document.get_toc(), _MAX_ENTRIES):
        if (target := entry.get_dest()) and (index := target.get_index()) is not None:
            try:
                outline.append(Bookmark(entry.get_title(), index + 1, entry.level + 1))
            except UnicodeDecodeError:
                continue
    return outline


def mark_headings(pages: list[PdfPage], outline: list[Bookmark], body: Body) -> None:
    """Give each paragraph that is a heading its level. The document's title, if it shows one, has level 1."""
    for page in pages:
        _join_numbers(page, body)
    listed = _mark_bookmarks(pages, outline)
    headings = [heading for page in pages for heading in _candidates(page, body)]
    title = _title(pages[0], headings, body)
    byline = _byline(pages[0], title) if title else []
    headings = [
        heading for heading in headings if heading.level or (heading is not title and heading not in byline)
    ]
    if len(listed) >= max(2, _MIN_FOUND_SHARE * len(outline)):
        _level_like_listed(headings, body)
    else:
        _level_by_style(headings)
    is_under_title = title is not None and not title.level
    for heading in headings:
        if heading.level:
            heading.level = min(heading.level + is_under_title, _MAX_LEVEL)
    if title:
        title.level = title.level or 1


def _join_numbers(page: PdfPage, body: Body) -> None:
    """Make one paragraph of "Chapter 2" and the title under it."""
    for label, title in list(pairwise(page.blocks)):
        if not (isinstance(label, Paragraph) and isinstance(title, Paragraph)):
            continue
        is_large = title.lines[0].size >= label.lines[0].size >= _MIN_LARGER * body.size
        if is_large and _CHAPTER.fullmatch(label.text):
            title.lines[:0] = label.lines
            page.blocks.remove(label)


def _mark_bookmarks(pages: list[PdfPage], outline: list[Bookmark]) -> list[Paragraph]:
    """Find the outline's entries on their pages, and return them as paragraphs of their own."""
    levels: dict[int, dict[str, int]] = defaultdict(dict)
    for title, number, level in outline:
        for spelling in _spellings(title):
            levels[number].setdefault(spelling, level)
    listed: list[Paragraph] = []
    for page in pages:
        if wanted := levels.get(page.number):
            listed += _mark_on_page(page, wanted)
    return listed


def _mark_on_page(page: PdfPage, levels: dict[str, int]) -> list[Paragraph]:
    matches: dict[str, list[tuple[Paragraph, int]]] = defaultdict(list)
    for block in (block for block in page.blocks if isinstance(block, Paragraph)):
        for count in range(1, min(len(block.lines), _MAX_LINES) + 1):
            spellings = _spellings(Paragraph(block.lines[:count]).text)
            if known := [spelling for spelling in spellings if spelling in levels]:
                matches[known[0]].append((block, count))
                break
    headings = []
    for spelling, places in matches.items():
        # The same words may also stand in a running header or a list.
        block, count = max(places, key=lambda place: _style(place[0])[:2])
        if rest := block.lines[count:]:
            page.blocks.insert(page.blocks.index(block) + 1, Paragraph(rest))
        block.lines, block.level = block.lines[:count], levels[spelling]
        headings.append(block)
    return headings


def _spellings(title: str) -> list[str]:
    """An outline may leave out the number that the page shows, or add one."""
    title = normalize("NFKC", title).strip()
    number = _NUMBERING.match(title)
    titles = [title, title[number.end() :]] if number else [title]
    return [letters for text in titles if (letters := _NOT_A_LETTER.sub("", text).casefold())]


def _candidates(page: PdfPage, body: Body) -> list[Paragraph]:
    return [
        block
        for block, following in pairwise([*page.blocks, None])
        if isinstance(block, Paragraph)
        and (block.level or (_stands_out(block, body) and _heads(block, following, body)))
    ]


def _stands_out(paragraph: Paragraph, body: Body) -> bool:
    lines = paragraph.lines
    first, size = lines[0], lines[0].size / body.size
    if size < _MIN_SIZE or len(lines) > (_MAX_TITLE_LINES if size > _MIN_LARGER else _MAX_LINES):
        return False
    text = paragraph.text
    is_numbered = _SECTION_NUMBER.match(text) is not None
    if (
        len(text) > _MAX_CHARS
        or not _WORD.search(text)
        or _NO_HEADING.search(text)
        or len(first.spans) > 1 + is_numbered
    ):
        return False
    is_bold = all(line.font.is_bold for line in lines) and not body.font.is_bold
    if size >= _MIN_LARGER:
        is_prose = text.endswith(".") or (text[0].islower() and size < _MIN_TITLE_SIZE)
        return is_bold or is_numbered or not (is_prose or first.font.is_math)
    if len(text) > _MAX_SMALL_CHARS or text.endswith(".") or text[0].islower():
        return False
    is_set_apart = first.font.name != body.font.name and not (first.font.is_monospaced or first.font.is_math)
    return is_bold or (is_numbered and len(lines) == 1 and (text.isupper() or is_set_apart))


def _heads(paragraph: Paragraph, following: Paragraph | Table | None, body: Body) -> bool:
    """A heading of the body's size has its text below it, which the labels of a chart do not."""
    last = paragraph.lines[-1]
    if last.size >= _MIN_LARGER * body.size or not isinstance(following, Paragraph):
        return True
    below = following.lines[0]
    return below.baseline < last.baseline and below.size >= _MIN_SIZE * body.size


def _title(page: PdfPage, headings: list[Paragraph], body: Body) -> Paragraph | None:
    """The title is the largest heading of the first page, in a style that no other heading has."""
    first = [block for block in page.blocks if isinstance(block, Paragraph) and block in headings]
    title = max(first, key=_style, default=None)
    if not title or title.lines[0].size < _MIN_LARGER * body.size:
        return None
    return title if sum(_style(heading) == _style(title) for heading in headings) == 1 else None


def _byline(page: PdfPage, title: Paragraph) -> list[Paragraph]:
    """Return the authors and the date: centred lines under the title, with no text of their own."""
    byline, top = [], title.lines[0]
    for block, below in pairwise(page.blocks[page.blocks.index(title) + 1 :]):
        if not (isinstance(block, Paragraph) and isinstance(below, Paragraph)):
            break
        line = block.lines[0]
        left_indent, right_indent = line.left - top.left, top.right - line.right
        is_centred = abs(left_indent - right_indent) < line.size < abs(left_indent)
        if not is_centred or len(below.text) > _MAX_CHARS:
            break
        byline.append(block)
    return byline


def _level_like_listed(headings: list[Paragraph], body: Body) -> None:
    """Add what the outline leaves out: headings in its styles, and large ones below its deepest level."""
    votes = Counter(
        (_style(heading), _depth(heading), heading.level) for heading in headings if heading.level
    )
    ranked = [vote for vote, _ in reversed(votes.most_common())]
    levels = {style: level for style, _, level in ranked}
    numbered = {(style, depth): level for style, depth, level in ranked}
    uses = Counter(map(_style, headings))
    for heading in headings:
        style = _style(heading)
        if heading.level:
            continue
        if style in levels:
            heading.level = numbered.get((style, _depth(heading)), levels[style])
        elif style.is_bold and uses[style] > 1 and style.size > body.size:
            heading.level = 1 + max((level for other, level in levels.items() if other > style), default=0)


def _level_by_style(headings: list[Paragraph]) -> None:
    """Put each heading under the last one that outranks it."""
    parents: list[Paragraph] = []
    for heading in headings:
        while parents and not _outranks(parents[-1], heading):
            parents.pop()
        parents.append(heading)
        heading.level = len(parents)


def _outranks(earlier: Paragraph, later: Paragraph) -> bool:
    """Numbers decide where both have one, as "2" does over "2.1". Else the style does, and then capitals."""
    if _depth(earlier) and _depth(later):
        return _depth(earlier) < _depth(later)
    return (_style(earlier), earlier.text.isupper()) > (_style(later), later.text.isupper())


def _depth(paragraph: Paragraph) -> int:
    """Count the parts of a heading's decimal number."""
    number = _DECIMAL_NUMBER.match(paragraph.lines[0].text)
    return number[1].count(".") + 1 if number else 0


def _style(paragraph: Paragraph) -> _Style:
    line = paragraph.lines[0]
    return _Style(round(line.size * 2) / 2, line.font.is_bold)
