"""Where in a page's text the fragment of its address points."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from openclaw_tools.extraction.markdown import FENCED_CODE
from openclaw_tools.output.shapes import FetchResult

_MAX_HEADINGS = 20_000
_MARKDOWN_HEADING = re.compile(
    rf"""{FENCED_CODE}  # is skipped
    | ^\#{{1,6}} [ ] (?P<hashed>.{{1,400}}+) $
    | ^(?P<underlined>\S.{{0,400}}+) \n (?:={{3,}}+|-{{3,}}+) \r?$
    | ^<a [ ] (?:id|name)=["'] (?P<named>[^"'\n]{{1,200}}+)
    """,
    re.MULTILINE | re.VERBOSE,
)
_LONE_LINE = re.compile(r"(?:\A|(?<=\n\n))(?P<line>\S.{0,200}+)(?=\n\n)")
_LINK_TARGET = re.compile(r"\]\([^()]*\)")
_OWN_ID = re.compile(r"\{\s*#([^\s{}]+)\s*\}")
_NOT_IN_A_SLUG = re.compile(r"[\W_]+")
_REPEAT = re.compile(r"(.+)-(\d{1,3})")  # the second "Usage" is #usage-1
_PDF_PAGE = re.compile(r"(?:^|&)(page=\d+)")


def anchored_section(page: FetchResult, fragment: str) -> int | None:
    """Return the offset that the page itself gives for a fragment."""
    name = _name(fragment)
    pdf_page = _PDF_PAGE.search(name)
    # GitHub prefixes the ids in a README, and a script of its own makes the plain ones work.
    spellings = (fragment, name, f"user-content-{name}", pdf_page[1] if pdf_page else name)
    return next((page.anchors[spelling] for spelling in spellings if spelling in page.anchors), None)


def titled_section(page: FetchResult, fragment: str) -> int | None:
    """Return the offset of the heading whose slug is the fragment. It reads the whole text."""
    name = _name(fragment)
    if not _slug(name) or name.startswith(("/", "!")):  # the route of a script, not a section
        return None
    offsets: dict[str, list[int]] = {}
    for title, offset in islice(_headings(page), _MAX_HEADINGS):
        offsets.setdefault(_slug(title), []).append(offset)
    if exact := offsets.get(_slug(name)):
        return exact[0]
    if repeat := _REPEAT.fullmatch(name):
        return next(iter(offsets.get(_slug(repeat[1]), [])[int(repeat[2]) :]), None)
    return None


def _headings(page: FetchResult) -> Iterator[tuple[str, int]]:
    is_plain = page.extract_mode == "text" and page.extractor != "raw"
    for match in (_LONE_LINE if is_plain else _MARKDOWN_HEADING).finditer(page.text):
        if match.lastgroup in ("hashed", "underlined", "named", "line"):
            title = _LINK_TARGET.sub("", match[match.lastgroup])
            own_id = _OWN_ID.search(title)
            yield (own_id[1] if own_id else title), match.start()


def _name(fragment: str) -> str:
    return unquote(fragment.partition(":~:")[0])  # the rest is a text for the browser to highlight


def _slug(title: str) -> str:
    """Sites differ in what they make of spaces and punctuation, so only letters and digits are compared."""
    return _NOT_IN_A_SLUG.sub("", title.casefold())
