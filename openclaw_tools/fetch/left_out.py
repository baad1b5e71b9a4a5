"""Finding a query's words in the part of a page that extraction left out."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeGuard

from cachetools import LRUCache

from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.fetch.content import off_loop
from openclaw_tools.fetch.direct import Outcome
from openclaw_tools.fetch.formats import charset_of
from openclaw_tools.net.messages import Reply
from openclaw_tools.output.sanitize import inert_page
from openclaw_tools.output.shapes import FetchOutput, FetchResult

if TYPE_CHECKING:
    from openclaw_tools.extraction.passages import Coverage

# With less of a query's words than this in a page's main content, the rest of the page is searched too.
ENOUGH_OF_A_QUERY = 0.7
_RECENT_BYTES = 4 * 2**20
_REPLY_BYTES = 4000  # a reply's headers and objects

_FROM_THE_FULL_PAGE = (
    "Part of the query is only outside the main content, so this is from the full page. "
    'Offsets need extract_mode="full".'
)


class RecentHtml:
    """The replies that the latest pages were read from, which save a second download. For the loop thread."""

    def __init__(self) -> None:
        self._replies: LRUCache[tuple[str | None, str, str], Reply] = LRUCache(
            _RECENT_BYTES, getsizeof=lambda reply: len(reply.body) + _REPLY_BYTES
        )

    def keep(self, entry_name: str | None, outcome: Outcome) -> None:
        if outcome.reply and _is_main_content(outcome.output):
            with suppress(ValueError):  # it is too large
                self._replies[entry_name, outcome.output.url, outcome.output.fetched_at] = outcome.reply

    def find(self, entry_name: str | None, page: FetchResult) -> Reply | None:
        return self._replies.get((entry_name, page.url, page.fetched_at))


async def widened(
    page: FetchResult, query: str, html: Reply | None, in_full: Callable[[], Awaitable[FetchOutput]]
) -> FetchResult:
    """Return the full page if it has words of the query that the main content lacks, and else `page`."""
    from openclaw_tools.fetch.passages import page_coverage  # a search alone must not load the ranker

    if not _is_main_content(page):
        return page
    in_main = await page_coverage(page, query)
    if in_main.share >= ENOUGH_OF_A_QUERY and in_main.has_names:
        return page
    # Most often the words are nowhere on the page, and finding that out costs much less than extracting it.
    if html and not await off_loop(len(html.body), partial(_may_add_to, in_main, html)):
        return page
    full = await in_full()
    if full.kind == "error" or await page_coverage(full, query) <= in_main:
        return page
    return replace(full, notes=(*full.notes, _FROM_THE_FULL_PAGE))


async def as_plain_text(part: FetchResult) -> FetchResult:
    """Return part of a full page without its markup. Its offsets still count in the Markdown."""
    from openclaw_tools.extraction.documents.markdown import read_markdown

    text = await off_loop(len(part.text), lambda: inert_page(read_markdown(part.text, "text").text))
    return replace(part, text=text)


def _may_add_to(coverage: "Coverage", html: Reply) -> bool:
    """Whether a reader may see a missing term. Telling what is hidden is slow, so that comes last."""
    from openclaw_tools.extraction.html.load import parse, read_source
    from openclaw_tools.extraction.html.visible.body import visible_body

    document = parse(read_source(html.body, charset_of(html))[0])
    if not coverage.may_grow_with(strip_invisible(document.to_text())):
        return False
    return coverage.may_grow_with(strip_invisible(visible_body(document).body.text))


def _is_main_content(page: FetchOutput) -> TypeGuard[FetchResult]:
    return page.kind == "page" and page.extractor == "readability" and page.extract_mode != "full"
