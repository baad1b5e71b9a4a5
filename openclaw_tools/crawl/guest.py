"""A crawl's requests: those of a fetch, under our own name and within the site's robots.txt."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from openclaw_tools.call.call import Call
from openclaw_tools.call.store.names import stored_name
from openclaw_tools.common.log import logger
from openclaw_tools.common.version import __version__
from openclaw_tools.config.settings import BROWSER_USER_AGENT
from openclaw_tools.crawl.links import address_of
from openclaw_tools.crawl.robots import MAX_ROBOTS_BYTES, NAME, Robots
from openclaw_tools.crawl.scope import root_of
from openclaw_tools.fetch.direct import DirectFetcher, Outcome
from openclaw_tools.fetch.download import Site
from openclaw_tools.net.exchange import Send
from openclaw_tools.net.headers import split_basic_auth
from openclaw_tools.net.messages import Reply, Request, origin_of
from openclaw_tools.net.network import BrokenReply
from openclaw_tools.output.failure import Failure, timed_out
from openclaw_tools.settings import Settings

# A site's own Markdown has neither its navigation nor the anchors of its headings.
_ACCEPT = "text/html, text/markdown;q=0.9, */*;q=0.1"
_LONG_DELAY_S = 10
_PATIENCE_S = 300  # how long a crawl waits for a site that asks it to, counted from the last page

RedirectCheck = Callable[["Trip", str], None]
"""Raises a `Failure` for a redirect's target that is not to be requested."""

BROKE_OFF = Failure("network", "The connection broke during the download. Try again later.")


class Guest:
    """Makes the requests of one crawl, each as a child of its call.

    Args:
        start: The crawl's address. A password in it serves every request to its origin.

    Attributes:
        start: That address without its password.
    """

    def __init__(
        self, call: Call, settings: Settings, fetcher: DirectFetcher, start: str, obeys_robots: bool
    ) -> None:
        self.obeys_robots = obeys_robots
        self._call = call
        self._fetcher = fetcher
        self._timeout = settings.timeout or settings.fetch.timeout_seconds
        is_chosen = settings.fetch.user_agent != BROWSER_USER_AGENT
        self._user_agent = settings.fetch.user_agent if is_chosen else f"{NAME}/{__version__}"
        self._root_with_password = root_of(start)
        self.start, self._auth, _ = split_basic_auth(start)
        self._root = root_of(self.start)
        self._robots: dict[str, Robots] = {}
        self._served_at = time.monotonic()
        self._resting_until = 0.0

    def span(self) -> AbstractContextManager[None]:
        """Mark a block as the whole crawl, for its trace."""
        return self._call.trace.around("crawl") if self._call.trace else nullcontext()

    async def robots(self, url: str) -> Robots:
        """The rules for an address's site, which are read at the first need."""
        root = root_of(url)
        if root not in self._robots:
            self._robots[root] = await self._read_robots(root) if self.obeys_robots else Robots()
        return self._robots[root]

    def trip(self, url: str, validators: Mapping[str, str], check_redirect: RedirectCheck) -> "Trip":
        return Trip(self._child(), {**self._headers(url), **validators}, self, check_redirect)

    async def fetch(
        self, url: str, validators: Mapping[str, str], check_redirect: RedirectCheck
    ) -> tuple["Trip", Outcome]:
        """A whole page, and the way to it. Raises nothing."""
        signed = url.replace(self._root, self._root_with_password, 1)  # so that the password is masked
        for is_last_try in (False, True):
            trip = self.trip(url, validators, check_redirect)
            outcome = await self._fetcher.fetch(trip.call, signed, "markdown", trip.call.deadline, site=trip)
            if outcome.output.kind == "page" or outcome.output.reason not in ("rate_limit", "network"):
                self._served_at = time.monotonic()
                break
            if is_last_try or not await self._sit_out(trip, url):
                break
        return trip, outcome

    async def download(self, site: Site, url: str, max_bytes: int) -> Reply:
        """A file that is no page, such as a sitemap. Raises a `Failure`."""
        call = site.call
        try:
            async with call.clock.timeout_at(call.deadline):
                reply = await self._fetcher.downloader.exchange(call, url, {}, site, max_bytes).send()
        except TimeoutError:
            raise timed_out(self._timeout) from None
        except Failure as failure:
            raise self._fetcher.downloader.explained(call, failure, url) from None
        if isinstance(reply, BrokenReply):
            raise replace(BROKE_OFF)
        return reply

    async def _sit_out(self, trip: "Trip", url: str) -> bool:
        """Wait out a `Retry-After` that was too long for one page's timeout. False if there is none."""
        wait = trip.retry_after(origin_of(url)).rest(math.inf)
        until = time.monotonic() + wait
        if not wait or wait < trip.call.seconds_left or until > self._served_at + _PATIENCE_S:
            return False
        if until > self._resting_until + 1:  # the pages under way all wait together
            self._resting_until = until
            logger.warning("%s asks for a pause of %d s, so its crawl waits.", root_of(url), math.ceil(wait))
        await asyncio.sleep(wait)
        return True

    def _child(self) -> Call:
        call = self._call.child()
        call.deadline = call.clock.time() + self._timeout
        return call

    def _headers(self, url: str) -> dict[str, str]:
        auth = self._auth if url.startswith(self._root) else {}
        return {"User-Agent": self._user_agent, "Accept": _ACCEPT, **auth}

    async def _read_robots(self, root: str) -> Robots:
        try:
            site = Site(self._child(), self._headers(root))
            reply = await self.download(site, f"{root}robots.txt", MAX_ROBOTS_BYTES)
        except Failure as failure:
            if not failure.status:  # no answer says as much about the site's other addresses
                return Robots(failure=None if failure.reason == "bad_reply" else failure)
            if failure.status < 500 and failure.reason not in ("rate_limit", "timeout"):
                return Robots()
            advice = f"robots.txt gave HTTP {failure.status}, so no page may be requested. Try again later."
            return Robots(failure=replace(failure, advice=advice))
        robots = Robots(reply.body.decode("utf-8-sig", errors="replace"), self._user_agent)
        if robots.delay >= _LONG_DELAY_S:
            logger.warning("%s asks for %g s between requests, so its crawl is slow.", root, robots.delay)
        return robots


class Trip(Site):
    """The way from one address to what it leads to. Each request on it must pass robots.txt.

    Attributes:
        requested: The addresses that have been let through.
        statuses: Those of the replies that were no errors.
    """

    def __init__(
        self, call: Call, headers: Mapping[str, str], guest: Guest, check_redirect: RedirectCheck
    ) -> None:
        super().__init__(call, headers)
        self.requested: list[str] = []
        self.statuses: list[int] = []
        self._guest = guest
        self._check_redirect = check_redirect

    async def attempt(self, request: Request, send: Send) -> Reply:
        url = address_of(request.url)
        if self.requested and url not in self.requested:
            self._check_redirect(self, url)
        robots = await self._guest.robots(url)
        robots.check(url)
        self.requested.append(url)
        if robots.delay:
            name = f"crawl:{stored_name(origin_of(url).host)}:{robots.delay}"
            with self.call.queueing():
                await self.call.resources.store.pace(name, 1 / robots.delay, self.call.seconds_left)
        reply = await super().attempt(request, send)
        self.statuses.append(reply.status)
        return reply
