"""One run over a site, on the network loop.

1. The start page decides the folder, and its links lead to the other pages.
2. Sitemaps and llms.txt add the pages that no link leads to.
3. Stored pages that were not reached are gone, unless a failure may have hidden them.
"""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator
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
from openclaw_tools.crawl.scope import Scope, folder_of, root_of
from openclaw_tools.crawl.store import Record
from openclaw_tools.crawl.visits import Visit, Visitor
from openclaw_tools.net.privacy import public_part
from openclaw_tools.output.fields import host_of
from openclaw_tools.output.shapes import ErrorOutput

_MAX_LISTINGS = 200
_UNLINKED = sys.maxsize  # the depth of a page that no link leads to

_SAME_AS_ANOTHER = ErrorOutput(
    provider="web_fetch",
    reason="bad_reply",
    advice="The page now says the same as another, as a notice that stands in for many pages does.",
)
_NO_PAGES = ErrorOutput(
    provider="web_fetch",
    reason="blocked",
    advice="The start page is marked noindex, or is left out by include or exclude, and leads to no other "
    f"page. {FOR_OWNERS}",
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
        self._scope = scope
        self._guest = guest
        self._memory = memory
        self._visitor = Visitor(guest, memory)
        self._robots = Robots()
        self._driver: Driver[list[Visit]] = Driver(per_host=lambda: 1 if self._robots.delay else at_once)
        self._frontier = Frontier(self._visit, self._admits, self._driver, max_pages, max_depth)
        self._digests: set[bytes] = set()
        self._titles: dict[str | None, str] = {}
        self._leaving: list[str] = []  # removed last, so that an interrupted run leaves them to the next
        self._has_blind_spot = False  # a failure may have hidden pages

    async def pages(self) -> AsyncGenerator[CrawledPage]:
        """Raises `WebToolError` if the start page cannot be read, and the store has no copy of it."""
        try:
            async for visit, depth in self._visits():
                record, page = self._settle(visit, depth)
                if page:
                    yield page
                # Only now, so that a page which its reader never got to is still new on the next run.
                if record and record != visit.before:
                    await self._memory.keep(record)
            await self._memory.close()
            await self._memory.forget(self._leaving)
            self._conclude()
        finally:
            self._driver.close()
            await self._memory.close()

    async def _visits(self) -> AsyncIterator[tuple[Visit, int]]:
        for visit in await self._enter():
            yield visit, 0
        for find_more in (
            self._read_sitemaps,
            self._read_llms_txt,
            self._doubt_absent,
            self._settle_absent,
            None,
        ):
            while finished := await self._frontier.next():
                visits, depth = finished
                if len(visits) > 1 and visits[0].url in self._frontier.seen:  # a link got there meanwhile
                    visits = visits[1:]
                for visit in visits:
                    yield visit, depth
            if not find_more or self._frontier.overflowed or self._frontier.too_deep:
                break
            await find_more()
        if not self._frontier.pages:
            self._refuse(self.findings.failures[0][1] if self.findings.failures else _NO_PAGES)

    async def _enter(self) -> list[Visit]:
        """Visit the start page, and take the folder from where it is."""
        start = self._start
        await self._memory.learn(root_of(start))
        robots = await self._guest.robots(start)
        visits = await self._visitor.page(start, follows=self._is_same_site)
        first = visits[0]
        record = first.record
        if first.error:
            # If it is known as a redirect, the page that it leads to stands for it.
            record = first.before
            if record and not record.page and record.links:
                await self._memory.learn(root_of(record.links[0]))
                record = await self._memory.recall(record.links[0])
            if first.record or first.is_missing or not (record and record.page and robots.allows(start)):
                self._refuse(first.error)
        assert record
        arrived = first.moved_to if first.moved_to and not first.error else record.url
        self._scope = replace(self._scope, folder=folder_of(start, arrived, record.links))
        self._memory.folder = self._scope.folder
        self._robots = await self._guest.robots(arrived)
        if root_of(arrived) != root_of(start):
            await self._memory.learn(root_of(arrived))
            visits[0] = replace(first, before=await self._memory.recall(first.url))
        return visits

    def _settle(self, visit: Visit, depth: int) -> tuple[Record | None, CrawledPage | None]:
        """Follow a visit's links. Return what to store for it, and what to yield."""
        self._frontier.seen.add(visit.url)
        before, record = visit.before, visit.record
        was_listed = bool(before and before.listed)
        is_changed = bool(record and before and record.digest != before.digest)
        if record and was_listed and is_changed and record.digest in self._digests:
            visit, record = replace(visit, error=_SAME_AS_ANOTHER), None
        if visit.moved_to:
            self._frontier.add([visit.moved_to], depth)
        if visit.is_missing and was_listed:
            self._drop(visit.url)
            return None, None
        if not record:
            return None, self._fall_back(visit, depth)

        self._frontier.add(record.links, depth + 1)
        page = self._list(record, before)
        if (
            not page and record.page and visit.url not in self._scope
        ):  # the start, which another crawl may list
            return replace(record, listed=was_listed), None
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
        return CrawledPage(
            **vars(record.page), change="unchanged" if before.digest == record.digest else "changed"
        )

    async def _read_sitemaps(self) -> None:
        named = resolve(self._robots.sitemaps, self._scope.folder, self._scope.folder)
        await self._read_listings(named, "sitemap.xml")

    async def _read_llms_txt(self) -> None:
        await self._read_listings([], "llms.txt")

    async def _read_listings(self, named: list[str], usual_name: str) -> None:
        """Read the listings that the site names, and those that it may have under their usual name."""
        folder = self._scope.folder
        guessed = [url for url in (folder + usual_name, root_of(folder) + usual_name) if url not in named]
        waiting, read = deque([*named, *guessed]), set[str]()
        while waiting and not self._frontier.overflowed:
            if (url := waiting.popleft()) in read or not self._robots.allows(url):
                continue
            if len(read) == _MAX_LISTINGS:
                logger.warning("Only the first %d sitemaps of %s were read.", _MAX_LISTINGS, root_of(folder))
                self._has_blind_spot = True
                return
            read.add(url)
            visit = await self._visitor.listing(url)
            if visit.record and visit.record != visit.before and (visit.record.links or visit.before):
                await self._memory.keep(visit.record)
            # Many hosts answer 403 for any file that they do not have.
            is_wrong_guess = url in guessed and not visit.before and _is_refusal(visit.error)
            if visit.error and not (is_wrong_guess or visit.is_missing):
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

    def _drop(self, url: str) -> None:
        self.findings.gone.append(url)
        self._leaving.append(url)

    def _note_failure(self, visit: Visit) -> None:
        assert visit.error
        self.findings.failures.append((visit.url, visit.error))
        self._has_blind_spot |= visit.may_pass

    def _conclude(self) -> None:
        frontier, site, failures = self._frontier, public_part(self._start), self.findings.failures
        self.findings.complete = not (frontier.overflowed or frontier.too_deep or self._has_blind_spot)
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


def _is_refusal(error: ErrorOutput | None) -> bool:
    return bool(error and error.reason not in ("network", "rate_limit", "timeout"))
