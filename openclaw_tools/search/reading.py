"""Search and read: replace the snippets of a search's rows with the best passages of their pages."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import is_not
from typing import NamedTuple, TypeGuard

from openclaw_tools.call.call import Call
from openclaw_tools.call.driver import Driver
from openclaw_tools.call.steps import start
from openclaw_tools.common.shares import fair_limit
from openclaw_tools.extraction.passages import Candidate
from openclaw_tools.fetch.left_out import ENOUGH_OF_A_QUERY
from openclaw_tools.fetch.passages import Excerpts, choose_passages, quoted
from openclaw_tools.fetch.urls import leads_to_front_page
from openclaw_tools.fetch.web_fetch import WholePage
from openclaw_tools.host.loop import await_on_loop
from openclaw_tools.output.shapes import ErrorOutput, FetchOutput, FetchResult, SearchResult, SearchResults
from openclaw_tools.settings import Settings

_RANKING_S = 0.25  # kept back from the deadline, and granted past it to a search that used it all

_SectionScores = Mapping[str, Mapping[tuple[int, int], float]]


class Allowance(NamedTuple):
    """How much of a search's pages to read.

    Attributes:
        pages: How many of the first rows to read.
        max_chars: The limit for all snippets together, or with `each_page` for every one of them.
        language: The language to ask the sites for.
    """

    pages: int
    max_chars: int
    each_page: bool = False
    language: str | None = None


async def read_pages(
    call: Call, found: SearchResults, allowance: Allowance, whole_page: WholePage, settings: Settings
) -> SearchResults:
    """The same rows in the same order. One whose page cannot be read in time keeps its snippet."""
    urls = [row.url for row in found.results[: allowance.pages]]
    seconds = min(settings.page_timeout, call.seconds_left - _RANKING_S)
    whole_page = whole_page.for_hits(call)
    downloads = await _download(call, urls, allowance.language, whole_page, seconds)
    pages = [downloads.get(row.url) for row in found.results]

    def seconds_to_rank() -> float:
        return max(call.seconds_left, _RANKING_S)

    async def rank(pages: Sequence[FetchOutput | None]) -> Excerpts:
        async with asyncio.timeout(seconds_to_rank()):  # a plugin's `best_sections` may hang
            candidates = _candidates(found.results, pages, await _best_sections(found, pages, settings))
        return await _excerpts(candidates, found.query, allowance, settings, seconds_to_rank())

    async def with_rest(row: SearchResult, page: FetchOutput | None) -> FetchOutput | None:
        arguments = {"url": row.url, "language": allowance.language}
        return await whole_page.with_rest(call, page, arguments, found.query) if _is_read(page) else page

    try:
        with call.span("rank"):
            excerpts = await rank(pages)
            if excerpts.missing_names or excerpts.share_found < ENOUGH_OF_A_QUERY:
                with suppress(TimeoutError):  # the main content's passages stand
                    async with call.clock.timeout_at(call.deadline):
                        fuller = await asyncio.gather(*map(with_rest, found.results, pages))
                    if any(map(is_not, fuller, pages)):
                        excerpts, pages = await rank(fuller), fuller
    except TimeoutError:
        pages = [page and _late() for page in pages]
        excerpts = Excerpts(_cut_snippets(found.results, allowance))
    return replace(
        found,
        results=tuple(map(_with_excerpt, found.results, pages, excerpts.texts)),
        notes=(*found.notes, *_shortfalls(pages, excerpts), *excerpts.notes),
        truncated=found.truncated or _snippets_overrun(found.results, allowance),
    )


async def _download(
    call: Call, urls: list[str], language: str | None, whole_page: WholePage, seconds: float
) -> dict[str, FetchOutput]:
    """Fetch all the pages at once, and give up on each after `seconds` of its own clock."""

    async def fetch(url: str, page_call: Call) -> FetchOutput:
        page_call.wanted_by = page_call.clock.time() + seconds
        try:
            async with page_call.clock.timeout_at(page_call.wanted_by):
                return await await_on_loop(start(page_call, whole_page, {"url": url, "language": language}))
        except TimeoutError:
            return _late()

    calls, began = {url: call.child() for url in urls}, call.clock.time()
    with Driver[FetchOutput]() as driver, call.clock.stopped_with(*(page.clock for page in calls.values())):
        pages = await asyncio.gather(*(driver.submit(partial(fetch, *page)) for page in calls.items()))
    slowest = max((page.first_cost.seconds for page in pages if page.first_cost), default=0)
    call.would_have_waited(slowest, began)
    return dict(zip(calls, pages, strict=True))


def _late() -> ErrorOutput:
    return ErrorOutput(provider="web_fetch", reason="timeout")


def _is_read(page: FetchOutput | None) -> TypeGuard[FetchResult]:
    return page is not None and page.kind == "page" and not leads_to_front_page(page.url, page.final_url)


async def _best_sections(
    found: SearchResults, pages: Sequence[FetchOutput | None], settings: Settings
) -> _SectionScores:
    """What the index of the provider that answered knows about the pages, if it has one."""
    provider = next((each for each in settings.pinned or () if each.id == found.provider), None)
    return await provider.best_sections(found.query, [*filter(_is_read, pages)]) if provider else {}


def _candidates(
    rows: Sequence[SearchResult], pages: Sequence[FetchOutput | None], sections: _SectionScores
) -> list[Candidate]:
    """Rows that lead to the same text would spend the budget twice, so only the first one gets it."""
    candidates: list[Candidate] = []
    for row, page in zip(rows, pages, strict=True):
        text = page.text if _is_read(page) else ""
        if any(text == candidate.text for candidate in candidates):
            text = ""
        if text and row.url in sections:  # its snippet was cut from these, and would only take up room
            candidates.append(Candidate(text, row.title, sections=sections[row.url]))
        else:
            candidates.append(Candidate(text, row.title, row.snippet or ""))
    return candidates


async def _excerpts(
    candidates: list[Candidate], query: str, allowance: Allowance, settings: Settings, seconds: float
) -> Excerpts:
    groups = [[candidate] for candidate in candidates] if allowance.each_page else [candidates]
    parts = await asyncio.gather(
        *(choose_passages(group, query, allowance.max_chars, settings, seconds) for group in groups)
    )
    return Excerpts(
        [text for part in parts for text in part.texts],
        any(part.matched for part in parts),
        [name for name in parts[0].missing_names if all(name in part.missing_names for part in parts)],
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        max(part.share_found for part in parts),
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
    if not _is_read(page):
        return replace(row, snippet=excerpt or None)
    return replace(
        row,
        title=row.title or page.title,
        snippet=excerpt or None,
        published=row.published or page.published,
        updated=page.updated,
        fetched=True,
    )


def _shortfalls(pages: Sequence[FetchOutput | None], excerpts: Excerpts) -> list[str]:
    """A note for each way in which the rows hold less than was asked for."""
    tried = {number: page for number, page in enumerate(pages, 1) if page}
    read = {number: page for number, page in tried.items() if _is_read(page)}
    unread = [
        f"{number} ({page.reason if page.kind == 'error' else 'it leads to the front page of the site'})"
        for number, page in tried.items()
        if number not in read
    ]
    partial = [str(number) for number, page in read.items() if page.truncated or page.warning]
    notes = []
    if unread:
        notes.append(f"These results could not be read, and have only their snippet: {', '.join(unread)}.")
    if partial:
        notes.append(f"Only part of these results could be read: {', '.join(partial)}.")
    if full := [str(number) for number, page in read.items() if page.extract_mode == "full"]:
        notes.append(
            f"Part of the query is only outside the main content of these results: {', '.join(full)}. "
            'Their offsets need extract_mode="full".'
        )
    if read and not excerpts.matched:
        notes.append("Nothing on the pages matches the query, so their beginnings are shown.")
    if read and excerpts.missing_names:
        names = quoted(excerpts.missing_names)
        notes.append(f"None of the text that was read mentions {names}, so it may be about something else.")
    return notes
