"""Search and read: replace the snippets of a search's rows with the best passages of their pages."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from openclaw_tools.call.call import Call
from openclaw_tools.call.driver import Driver
from openclaw_tools.call.steps import start
from openclaw_tools.common.shares import fair_limit
from openclaw_tools.extraction.passages import Source
from openclaw_tools.fetch.passages import Excerpts, choose_passages
from openclaw_tools.fetch.web_fetch import WholePage
from openclaw_tools.host.loop import await_on_loop
from openclaw_tools.output.shapes import ErrorOutput, FetchOutput, SearchResult, SearchResults
from openclaw_tools.settings import Settings

_RANKING_S = 0.25  # kept back from the deadline, and granted past it to a search that used it all


class Allowance(NamedTuple):
    """How much of a search's pages to read.

    Attributes:
        pages: How many of the first rows to read.
        max_chars: The limit for all snippets together, or with `each_page` for every one of them.
    """

    pages: int
    max_chars: int
    each_page: bool = False


async def read_pages(
    call: Call, found: SearchResults, allowance: Allowance, whole_page: WholePage, settings: Settings
) -> SearchResults:
    """The same rows in the same order. One whose page cannot be read in time keeps its snippet."""
    urls = [row.url for row in found.results[: allowance.pages]]
    seconds = min(settings.page_timeout, call.seconds_left - _RANKING_S)
    downloads = await _download(call, urls, whole_page, seconds)
    pages = [downloads.get(row.url) for row in found.results]
    sources = _sources(found.results, pages)
    try:
        excerpts = await _excerpts(
            sources, found.query, allowance, settings, max(call.seconds_left, _RANKING_S)
        )
    except TimeoutError:
        pages = [page and _late() for page in pages]
        excerpts = Excerpts(_cut_snippets(found.results, allowance), True, ())
    return replace(
        found,
        results=tuple(map(_with_excerpt, found.results, pages, excerpts.texts)),
        notes=(*found.notes, *_shortfalls(pages, excerpts.matched), *excerpts.notes),
        truncated=found.truncated or _snippets_overrun(found.results, allowance),
    )


async def _download(
    call: Call, urls: list[str], whole_page: WholePage, seconds: float
) -> dict[str, FetchOutput]:
    """Fetch all the pages at once, and give up on each after `seconds` of its own clock."""

    async def fetch(url: str, page_call: Call) -> FetchOutput:
        try:
            async with page_call.clock.timeout_at(page_call.clock.time() + seconds):
                return await await_on_loop(start(page_call, whole_page, {"url": url}))
        except TimeoutError:
            return _late()

    calls = {url: call.child() for url in urls}
    with Driver[FetchOutput]() as driver, call.clock.stopped_with(*(page.clock for page in calls.values())):
        pages = await asyncio.gather(*(driver.submit(partial(fetch, *page)) for page in calls.items()))
    return dict(zip(calls, pages, strict=True))


def _late() -> ErrorOutput:
    return ErrorOutput(provider="web_fetch", reason="timeout")


def _sources(rows: Sequence[SearchResult], pages: Sequence[FetchOutput | None]) -> list[Source]:
    """Rows that lead to the same text would spend the budget twice, so only the first one gets it."""
    sources: list[Source] = []
    for row, page in zip(rows, pages, strict=True):
        text = page.text if page and page.kind == "page" else ""
        repeated = any(text == source.text for source in sources)
        sources.append(Source("" if repeated else text, row.title, row.snippet or ""))
    return sources


async def _excerpts(
    sources: list[Source], query: str, allowance: Allowance, settings: Settings, seconds: float
) -> Excerpts:
    groups = [[source] for source in sources] if allowance.each_page else [sources]
    parts = await asyncio.gather(
        *(choose_passages(group, query, allowance.max_chars, settings, seconds) for group in groups)
    )
    return Excerpts(
        [text for part in parts for text in part.texts],
        any(part.matched for part in parts),
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _snippets_overrun(rows: Sequence[SearchResult], allowance: Allowance) -> bool:
    lengths = [len(row.snippet or "") for row in rows]
    return (max(lengths) if allowance.each_page else sum(lengths)) > allowance.max_chars


def _cut_snippets(rows: Sequence[SearchResult], allowance: Allowance) -> list[str]:
    snippets = [row.snippet or "" for row in rows]
    longest = (
        allowance.max_chars if allowance.each_page else fair_limit([*map(len, snippets)], allowance.max_chars)
    )
    return [snippet[:longest] for snippet in snippets]


def _with_excerpt(row: SearchResult, page: FetchOutput | None, excerpt: str) -> SearchResult:
    if page is None or page.kind == "error":
        return replace(row, snippet=excerpt or None)
    return replace(
        row,
        title=row.title or page.title,
        snippet=excerpt or None,
        published=row.published or page.published,
        fetched=True,
    )


def _shortfalls(pages: Sequence[FetchOutput | None], matched: bool) -> list[str]:
    """A note for each way in which the rows hold less than was asked for."""
    tried = {number: page for number, page in enumerate(pages, 1) if page}
    unread = [f"{number} ({page.reason})" for number, page in tried.items() if page.kind == "error"]
    partial = [
        str(number)
        for number, page in tried.items()
        if page.kind == "page" and (page.truncated or page.warning)
    ]
    notes = []
    if unread:
        notes.append(f"These results could not be read, and have only their snippet: {', '.join(unread)}.")
    if partial:
        notes.append(f"Only part of these results could be read: {', '.join(partial)}.")
    if len(unread) < len(tried) and not matched:
        notes.append("Nothing on the pages matches the query, so their beginnings are shown.")
    return notes
