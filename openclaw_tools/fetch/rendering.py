"""The browser as a second source of HTML: when a downloaded page needs it, and what comes of it."""

import re
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from openclaw_tools.browser.process import chromium
from openclaw_tools.call.call import Call
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.extraction.result import Extracted, Mode
from openclaw_tools.fetch.content import read_content
from openclaw_tools.fetch.download import Downloader
from openclaw_tools.fetch.page_requests import PageRequests
from openclaw_tools.net.exchange import Exchange
from openclaw_tools.net.messages import Reply
from openclaw_tools.net.network import BrokenReply
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import split_place

if TYPE_CHECKING:
    from openclaw_tools.browser.tab import Snapshot

# Kept back from the deadline, to take the page as it stands, extract it and rank it.
_RESERVE_SHARE = 0.2
_FULL_RESERVE_FROM_S = 10

# A site's menu and a few sentences, around the place where an app will start.
_MAX_FRAME_CHARS = 1_500
_EMPTY_APP = re.compile(
    rb"""<(?:main|app-root|div(?:\s[^<>]{0,200})?\sid=["']?(?:root|app|__next|__nuxt)(?![\w-]))"""
    rb"[^<>]{0,200}>\s*+</"
)
_REFRESH_WITHOUT_SCRIPTS = re.compile(rb"<noscript>\s*+<meta", re.IGNORECASE)

_NOT_RENDERED = "The page's scripts may add content, but the browser did not finish them."
_UNFINISHED = "The page was still loading when it was read."
_STILL_A_SHELL = "The page was opened in a browser, but its scripts gave no content."
_OUT_OF_TIME = "The page was opened in a browser, but had no content in time. Try again, or raise timeout."


@dataclass(frozen=True)
class RenderedReply(Reply):
    """A page's HTML after its scripts have run.

    Attributes:
        shortfall: Why it may lack something.
        origins: Where its requests went.
    """

    shortfall: str | None = None
    origins: tuple[str, ...] = ()


def is_shell(content: Extracted) -> bool:
    return content.obstacle.cause is Cause.NEEDS_JAVASCRIPT if content.obstacle else not content.text.strip()


@dataclass(frozen=True)
class Renderer:
    """Runs the scripts of the pages that one fetch arrives at.

    Attributes:
        program: The browser.
        forced: Run them even if a page seems to need none.
        may_move: A script may lead to another page of its origin without the exchange's knowing.
    """

    program: str
    downloader: Downloader
    call: Call
    exchange: Exchange
    mode: Mode
    deadline: float
    forced: bool
    may_move: bool

    async def read(self, document: Reply, content: Extracted) -> tuple[Reply, Extracted]:
        """Return the HTML page that has just been downloaded: rendered, if scripts decide what it says."""
        if content.obstacle and content.obstacle.cause is Cause.BOT_CHECK:  # not ours to get past
            return document, content
        if content.redirect and not _REFRESH_WITHOUT_SCRIPTS.search(document.body):
            return document, content
        if self.forced or is_shell(content) or "#" in split_place(_address(self.exchange))[0]:
            return await self._render(document)
        if len(content.text) > _MAX_FRAME_CHARS or not _EMPTY_APP.search(document.body):
            return document, content
        try:  # the frame is worth something, so it is what a failure leaves
            async with self.call.clock.timeout_at(self._ending(_RESERVE_SHARE / 4)):
                reply, rendered = await self._render(document)
        except (Failure, TimeoutError):
            uncached = BrokenReply(document.url, document.status, document.headers, document.body)
            return uncached, replace(content, warning=_NOT_RENDERED)
        return (document, content) if is_shell(rendered) else (reply, rendered)

    async def _render(self, document: Reply) -> tuple[Reply, Extracted]:
        from openclaw_tools.browser.tab import open_tab  # Playwright is slow to import

        call, exchange, end = self.call, self.exchange, self._ending(_RESERVE_SHARE)
        requests = PageRequests(call, self.downloader, document, exchange.last_sent, may_move=self.may_move)
        with call.span("render"):
            async with (
                open_tab(
                    chromium(self.program), requests.answer, requests.user_agent, call.queueing()
                ) as tab,
                aclosing(tab.snapshots(_address(exchange), end - call.clock.time())) as snapshots,
            ):
                async for snapshot in snapshots:
                    reply = _as_reply(snapshot, requests)
                    content = (await read_content(reply, "html", self.mode, with_links=True)).content
                    if content.redirect or not is_shell(content):
                        return reply, content
        if snapshot.unfinished:
            raise Failure("timeout", _OUT_OF_TIME)
        return reply, replace(content, obstacle=_why_empty(requests))

    def _ending(self, reserve_share: float) -> float:
        """When to stop, so that a share of the caller's time is left."""
        deadline = min(self.deadline, self.call.wanted_by)
        return deadline - reserve_share * min(deadline - self.call.clock.time(), _FULL_RESERVE_FROM_S)


def _address(exchange: Exchange) -> str:
    """Where an exchange arrived. As in a browser, a redirect that names no fragment keeps the earlier one."""
    fragment = next((url.partition("#")[2] for url in reversed(exchange.urls) if "#" in url), "")
    return exchange.urls[-1].partition("#")[0] + (f"#{fragment}" if fragment else "")


def _as_reply(snapshot: "Snapshot", requests: PageRequests) -> RenderedReply:
    document = requests.document
    headers = {
        "content-type": "text/html; charset=utf-8",
        "cache-control": document.headers.get("cache-control", ""),
    }
    if requests.left_for:  # it is then followed as any delayed refresh is: unless this page has content
        headers["refresh"] = f"1; url={requests.left_for}"
    return RenderedReply(
        snapshot.url if snapshot.url.startswith("http") else document.url,
        document.status,
        headers,
        snapshot.html.encode(errors="replace"),
        document.cut,
        requests.shortfall or (_UNFINISHED if snapshot.unfinished else None),
        tuple(sorted(requests.origins)),
    )


def _why_empty(requests: PageRequests) -> Obstacle:
    blocked = f"One of its requests was refused: {requests.blocked.advice}" if requests.blocked else None
    reasons = (_STILL_A_SHELL, requests.shortfall, blocked)
    return Obstacle(Cause.NEEDS_JAVASCRIPT, " ".join(filter(None, reasons)))
