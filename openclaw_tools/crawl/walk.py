"""One run over a site, on the network loop.

1. The start page decides the folder, and its links lead to the other pages.
2. Sitemaps and llms.txt add the pages that no link leads to.
3. Stored pages that were not reached are gone, unless a failure may have hidden them.
"""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NoReturn

from openclaw_tools.call.driver import Driver
from openclaw_tools.common.log import logger
from openclaw_tools.common.obstacles import Cause
from openclaw_tools.crawl.findings import NOT_READ_NOW, CrawledPage, Findings
from openclaw_tools.crawl.frontier import Frontier
from openclaw_tools.crawl.guest import Guest
from openclaw_tools.crawl.links import SITEMAP, resolve
from openclaw_tools.crawl.memory import Memory
from openclaw_tools.crawl.robots import FOR_OWNERS, Robots
from openclaw_tools.crawl.scope import Scope, folder_of, is_listing, root_of
from openclaw_tools.crawl.store import Record
from openclaw_tools.crawl.visits import SAME_AS_ANOTHER, Visit, Visitor
from openclaw_tools.net.privacy import public_part
from openclaw_tools.output.fields import host_of
from openclaw_tools.output.shapes import ErrorOutput

_MAX_LISTINGS = 200
_UNLINKED = sys.maxsize  # the depth of a page that no link leads to

_NO_PAGES = ErrorOutput(
    provider="web_fetch",
    reason="blocked",
    advice=f"It leads to no page that include, exclude, robots.txt and noindex all admit. {FOR_OWNERS}",
)


class Walk:
    """Gives the pages of a site, and brings the store up to date.

    Args:
        scope: Its folder is replaced once the start page has been read.
        at_once: How many requests the site may have under way.
    """

    def __init__(
        self,
        start: str,
        scope: Scope,
        max_pages: int,
        max_depth: int | None,
        guest: Guest,
        memory: Memory,
        at_once: int,
    ) -> None:
        self.findings = Findings()
        self._start = start
        self._scope = replace(scope, folder=folder_of(start, start, []))
        self._guest = guest
        self._memory = memory
        self._visitor = Visitor(guest, memory, self._admits)
        self._robots = Robots()
        self._driver: Driver[list[Visit]] = Driver(per_host=lambda: 1 if self._robots.delay else at_once)
        self._frontier = Frontier(self._visit, self._admits, self._driver, max_pages, max_depth)
        self._listings: set[str] = set()
        self._digests: set[bytes] = set()
        self._titles: dict[str | None, str] = {}
        self._leaving: list[str] = []  # removed last, so that an interrupted run leaves them to the next
        self._has_blind_spot = False  # a failure may have hidden pages

    async def pages(self) -> AsyncGenerator[CrawledPage]:
        """Raises `WebToolError` if the start page cannot be read, and the store has no copy of it."""
        try:
            with self._guest.span():
                async for visit, depth in self._visits():
                    record, page = self._settle(visit, depth)
                    if page:
                        yield page
                    # Only now, so that a page which its reader never got to is still new on the next run.
                    if record and record != visit.before:
                        await self._memory.keep(record)
                await self._conclude()
        finally:
            self._driver.close()
            await self._memory.close()

    async def _visits(self) -> AsyncIterator[tuple[Visit, int]]:
        for visit in await self._enter():
            yield visit, 0
        # Each is asked for more addresses when those before have all been visited.
        sources = deque([self._read_sitemaps, self._read_llms_txt, self._doubt_absent, self._settle_absent])
        while True:
            while finished := await self._frontier.next():
                visits, depth = finished
                if len(visits) > 1 and visits[0].url in self._frontier.seen:  # a link got there meanwhile
                    visits = visits[1:]
                for visit in visits:
                    yield visit, depth
            if not sources or self._frontier.is_cut_short:
                return
            await sources.popleft()()

    async def _enter(self) -> list[Visit]:
        """Visit the start page, and take the folder from where it is."""
        start = self._start
        await self._memory.learn(root_of(start))
        self._robots = await self._guest.robots(start)
        if is_listing(start):
            await self._move_in(start, [])
            await self._read_listings([start], [])
            return []
        first, *others = await self._visitor.page(start, follows=self._is_same_site)
        record = await self._stand_in(first, first.error) if first.error else first.record
        assert record
        await self._move_in(
            first.moved_to if first.moved_to and not first.error else record.url, record.links
        )
        return [replace(first, before=await self._memory.recall(first.url)), *others]  # its origin may be new

    async def _stand_in(self, start: Visit, error: ErrorOutput) -> Record:
        """The stored page for a start that has failed: its own, or the one that it is known to lead to."""
        record = start.before
        if record and not record.page and record.links:
            await self._memory.learn(root_of(record.links[0]))
            record = await self._memory.recall(record.links[0])
        is_final = start.record or start.is_missing or not self._robots.allows(start.url)
        if is_final or not (record and record.page):
            self._refuse(error)
        return record

    async def _move_in(self, arrived: str, links: Sequence[str]) -> None:
        self._memory.folder = folder_of(self._start, arrived, links)
        self._scope = replace(self._scope, folder=self._memory.folder)
        self._robots = await self._guest.robots(arrived)
        await self._memory.learn(root_of(arrived))

    def _settle(self, visit: Visit, depth: int) -> tuple[Record | None, CrawledPage | None]:
        """Follow a visit's links. Return what to store for it, and what to yield."""
        self._frontier.seen.add(visit.url)
        before, record = visit.before, visit.record
        was_listed = bool(before and before.listed)
        is_changed = bool(record and before and record.digest != before.digest)
        if record and was_listed and is_changed and record.digest in self._digests:
            visit, record = replace(visit, error=SAME_AS_ANOTHER), None
        if visit.moved_to:
            self._frontier.add([visit.moved_to], depth)
        if visit.is_missing and was_listed:
            self.findings.gone.append(visit.url)
            self._leaving.append(visit.url)
            return None, None
        if not record:
            return None, self._fall_back(visit, depth)

        self._frontier.add(record.links, depth + 1)
        page = self._list(record, before)
        if was_listed and visit.url not in self._scope:  # the start page, which a wider crawl has listed
            return None, None
        if was_listed and not page:
            self.findings.gone.append(visit.url)
        return replace(record, listed=bool(page)), page

    def _fall_back(self, visit: Visit, depth: int) -> CrawledPage | None:
        """Note a failure, and go on as if what is stored were still there."""
        self._note_failure(visit)
        before = visit.before
        if not before or visit.is_missing:
            return None
        self._frontier.add(before.links, depth if not before.page else depth + 1)
        if not (before.listed and (page := self._list(before, before))):
            return None
        return replace(page, notes=(*page.notes, NOT_READ_NOW))

    def _list(self, record: Record, before: Record | None) -> CrawledPage | None:
        """The page to yield for a record, unless it is a copy of one that has been."""
        if not record.page or record.digest in self._digests or record.url not in self._scope:
            return None
        self._digests.add(record.digest)
        self._titles[record.url] = record.page.title
        self._frontier.pages += 1
        self.findings.known = len(self._frontier.seen)
        if not (before and before.listed):
            return CrawledPage(**vars(record.page), change="new")
        is_same = before.digest == record.digest
        return CrawledPage(**vars(record.page), change="unchanged" if is_same else "changed")

    async def _read_sitemaps(self) -> None:
        folder = self._scope.folder
        named = resolve(self._robots.sitemaps, folder, folder)
        await self._read_listings(named, [f"{folder}sitemap.xml", f"{root_of(folder)}sitemap.xml"])

    async def _read_llms_txt(self) -> None:
        folder = self._scope.folder
        await self._read_listings([], [f"{folder}llms.txt", f"{root_of(folder)}llms.txt"])

    async def _read_listings(self, named: list[str], guessed: list[str]) -> None:
        """Read the listings that the site names, those that it may have, and those that they list."""
        waiting, read = deque([*named, *guessed]), self._listings
        while waiting and not self._frontier.overflowed:
            if (url := waiting.popleft()) in read or not self._robots.allows(url):
                continue
            if len(read) == _MAX_LISTINGS:
                logger.warning("Only the first %d sitemaps of %s were read.", _MAX_LISTINGS, root_of(url))
                self._has_blind_spot = True
                return
            read.add(url)
            visit = await self._visitor.listing(url, is_guess=url in guessed and url not in named)
            if visit.record and visit.record != visit.before and (visit.record.links or visit.before):
                await self._memory.keep(visit.record)
            if visit.error:
                self._note_failure(visit)
            record = visit.record or (None if visit.is_missing else visit.before)
            links = record.links if record else ()
            waiting += (link.removeprefix(SITEMAP) for link in links if link.startswith(SITEMAP))
            self._frontier.add(links, _UNLINKED)

    async def _doubt_absent(self) -> None:
        """Ask for each stored page that was not reached: a site may hide its links from one signed out."""

        async def refusals(url: str) -> list[Visit]:
            visit = (await self._visitor.page(url, follows=lambda target: False))[0]
            stored = visit.before and visit.before.page
            has_moved = stored and self._titles.get(visit.moved_to) == stored.title
            is_answered = visit.record or visit.is_missing or visit.cause is Cause.NOT_FOUND or has_moved
            return [] if is_answered else [visit]

        if not self._has_blind_spot:
            urls = [url for url, listed in (await self._absent()).items() if listed and self._admits(url)]
            answers = await asyncio.gather(*(self._driver.submit(partial(refusals, url)) for url in urls))
            self._frontier.add((visit.url for refused in answers for visit in refused), _UNLINKED)

    async def _settle_absent(self) -> None:
        absent = await self._absent()
        if self._has_blind_spot:
            self._frontier.add(filter(absent.get, absent), _UNLINKED)
        elif self._frontier.pages:
            self.findings.gone += filter(absent.get, absent)
            self._leaving += absent

    async def _absent(self) -> dict[str, bool]:
        """The stored addresses that were not reached, and whether each is listed."""
        stored = await self._memory.found_before()
        return {url: stored[url] for url in stored if url not in self._frontier.seen and url in self._scope}

    def _note_failure(self, visit: Visit) -> None:
        assert visit.error
        self.findings.failures.append((visit.url, visit.error))
        self._has_blind_spot |= visit.may_pass

    async def _conclude(self) -> None:
        frontier, site, failures = self._frontier, public_part(self._start), self.findings.failures
        if not frontier.pages:
            self._refuse(failures[0][1] if failures else _NO_PAGES)
        await self._memory.close()
        await self._memory.forget(self._leaving)
        self.findings.complete = not (frontier.is_cut_short or self._has_blind_spot)
        if frontier.overflowed:
            advice = "Raise max_pages, or narrow the crawl with include or exclude."
            logger.warning(
                "The crawl of %s ended at max_pages, with %d pages. %s", site, frontier.pages, advice
            )
        if self._has_blind_spot and failures:
            logger.warning(
                "The crawl of %s could not read %d addresses; see its failures.", site, len(failures)
            )

    def _refuse(self, error: ErrorOutput) -> NoReturn:
        replace(
            error, advice=f"{public_part(self._start)} cannot be crawled. {error.advice}"
        ).raise_for_error()

    async def _visit(self, url: str) -> list[Visit]:
        return await self._visitor.page(url, self._is_worth_following)

    def _admits(self, url: str) -> bool:
        return url in self._scope and self._robots.allows(url)

    def _is_worth_following(self, target: str) -> bool:
        """A stored page is better asked for by its own address, with its validators."""
        return target not in self._frontier.seen and target not in self._memory and target in self._scope

    def _is_same_site(self, target: str) -> bool:
        return host_of(target).removeprefix("www.") == host_of(self._start).removeprefix("www.")
