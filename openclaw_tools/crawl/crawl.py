"""`Crawl`, the iterator that `WebClient.crawl` returns."""

import os
import weakref
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Self, TypedDict, Unpack

from openclaw_tools.call.batch import progress_bar
from openclaw_tools.call.call import Call
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.crawl.findings import CrawledPage
from openclaw_tools.fetch.urls import read_url
from openclaw_tools.fetch.web_fetch import WholePage, fetches_per_host
from openclaw_tools.host import loop
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import ErrorOutput
from openclaw_tools.settings import Settings

MAX_PAGES = 1000


class CrawlArguments(TypedDict, total=False):
    """The keywords of a crawl, as `WebClient.crawl` describes them."""

    include: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    max_pages: int
    max_depth: int | None
    store: str | os.PathLike[str] | None
    progress: bool | None
    obey_robots: bool


class Crawl:
    """The pages of a site as they come, for `for` or `async for`. It works only a few pages ahead.

    Iterating raises `WebToolError` if the start page cannot be read and the store has no copy of it.
    """

    def __init__(
        self, call: Call, settings: Settings, fetch: WholePage, url: str, **arguments: Unpack[CrawlArguments]
    ) -> None:
        # Imported here, so that a program that only searches loads none of it.
        from openclaw_tools.crawl.guest import Guest
        from openclaw_tools.crawl.links import address_of
        from openclaw_tools.crawl.memory import Memory
        from openclaw_tools.crawl.scope import Scope
        from openclaw_tools.crawl.store import SiteStore
        from openclaw_tools.crawl.walk import Walk

        if fetch.obstacle:
            Failure("blocked", fetch.obstacle).to_output(fetch.label).raise_for_error()
        guest = Guest(call, settings, fetch.direct, _read_start(url), arguments["obey_robots"])
        scope = Scope(
            "", _patterns("include", arguments["include"]), _patterns("exclude", arguments["exclude"])
        )
        max_pages, max_depth, store = arguments["max_pages"], arguments["max_depth"], arguments["store"]
        _check_count("max_pages", max_pages, 1)
        _check_count("max_depth", 0 if max_depth is None else max_depth, 0)
        self._memory = Memory(None if store is None else SiteStore(store, create=True))
        at_once = fetches_per_host(call.resources.throttles)
        walk = Walk(address_of(guest.start), scope, max_pages, max_depth, guest, self._memory, at_once)

        self.findings, self._pages, self._max_pages = walk.findings, walk.pages(), max_pages
        self._bar = progress_bar(None, "page", arguments["progress"])
        weakref.finalize(self, _abandon, self._pages, os.getpid()).atexit = False

    @property
    def failures(self) -> list[tuple[str, ErrorOutput]]:
        """The URL and the error of each address that could not be read."""
        return self.findings.failures

    @property
    def gone(self) -> list[str]:
        """The URLs of the stored pages that the site no longer has. They have left the store."""
        return self.findings.gone

    @property
    def complete(self) -> bool:
        """Whether the crawl has ended, and neither a limit nor a passing failure can have hidden a page."""
        return self.findings.complete

    def close(self) -> None:
        """End the crawl early. Dropping it does so too."""
        self._bar.close()
        loop.run_sync(_close(self._pages))

    async def aclose(self) -> None:
        """The async version of `close`."""
        self._bar.close()
        await loop.run_async(_close(self._pages))

    def __iter__(self) -> Iterator[CrawledPage]:
        try:
            while page := loop.run_sync(self._advance()):
                yield page
        finally:
            loop.call_soon(self._memory.start_writing)  # after a `break`, another crawl may follow at once

    def __next__(self) -> CrawledPage:
        if page := loop.run_sync(self._advance()):
            return page
        raise StopIteration

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> CrawledPage:
        if page := await loop.run_async(self._advance()):
            return page
        raise StopAsyncIteration

    async def _advance(self) -> CrawledPage | None:
        page = None
        try:
            page = await anext(self._pages, None)
        finally:
            self._show_progress(page)
        return page

    def _show_progress(self, page: CrawledPage | None) -> None:
        bar = self._bar
        bar.total = min(self.findings.known, self._max_pages) if page else bar.n
        if page:
            bar.update()
        else:
            bar.close()


def _abandon(pages: AsyncGenerator[CrawledPage], pid: int) -> None:
    if pid == os.getpid() and loop.is_running():
        loop.submit(_close(pages))


async def _close(pages: AsyncGenerator[CrawledPage]) -> None:
    with suppress(RuntimeError):  # it is being cancelled, and so closes itself
        await pages.aclose()


def _read_start(url: object) -> str:
    try:
        return read_url(url if isinstance(url, str) else "")
    except ValueError as error:
        raise ConfigError(f"A crawl's url must be {error}.") from None


def _patterns(name: str, given: object) -> tuple[str, ...]:
    patterns = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if given is not None and not all(
        isinstance(pattern, str) and "://" not in pattern for pattern in patterns
    ):
        raise ConfigError(f'{name} takes glob patterns for paths, such as ["/docs/api/*"].')
    return tuple(filter(None, patterns))


def _check_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise ConfigError(f"{name} must be a whole number, {least} or more.")
