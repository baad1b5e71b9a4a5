"""One page in the browser: when its content is there, and what a reader then sees."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, suppress
from importlib.resources import files
from typing import NamedTuple

from playwright.async_api import CDPSession, Error, Frame, Page

from openclaw_tools.browser.process import Chromium
from openclaw_tools.browser.traffic import Answer, Traffic
from openclaw_tools.output.failure import Failure

_WATCH = files(__package__).joinpath("watch.js").read_text("utf-8")
_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text("utf-8")
_ACTIVITY = "globalThis[Symbol.for('page-watch')]?.activity()"

_POLL_S = 0.025
_RETRY_S = 0.15  # after a snapshot that was not the content
_QUIET_S = 0.075  # for a page to act on an answer or a timer
_DEAD_S = 2  # with nothing to wait for, and no change for so long, no change will come
_PATIENCE_S = 5  # with no change for so long, what the page waits for is not its content
_RESTLESS_S = 10  # a page that changes for so long will not stop
_HUNG_S = 0.1  # a script that holds a page up for so long after its deadline is ended
_MAX_FRAMES = 20


class Snapshot(NamedTuple):
    """A page as it stands, as plain HTML.

    Attributes:
        shows_loading: It has little text, and a spinner or the like.
        unfinished: It was still waiting for something.
    """

    url: str
    html: str
    shows_loading: bool
    unfinished: bool = False


class _Activity(NamedTuple):
    """What a page is doing.

    Attributes:
        progress: Changes with each new text, and each first timer or request that ends.
        expects_more: It is loading, or such a timer or request is pending.
        is_alive: Any timer or request is pending.
    """

    progress: object
    expects_more: bool
    is_alive: bool


class Tab:
    """A page whose requests are answered by `traffic`."""

    def __init__(self, page: Page, session: CDPSession, traffic: Traffic) -> None:
        self._page = page
        self._session = session
        self._traffic = traffic
        self._has_crashed = False
        self._end = math.inf
        self._timeout: asyncio.Timeout | None = None
        traffic.on_flood = self._end_now
        page.on("crash", self._note_crash)

    async def snapshots(self, url: str, seconds: float) -> AsyncGenerator[Snapshot]:
        """Load the page, and yield it whenever it seems ready, until it cannot change or the time is up."""
        self._end = asyncio.get_running_loop().time() + seconds
        try:
            async with self._in_time():
                await self._page.goto(url, wait_until="commit", timeout=0)
            async for snapshot in self._when_ready():
                yield snapshot
        except TimeoutError:
            await self._stop_scripts()
            yield (await self._snapshot(self._page.main_frame))._replace(unfinished=True)

    async def _when_ready(self) -> AsyncIterator[Snapshot]:
        began = changed = time.monotonic()
        progress = None
        while True:
            async with self._in_time():
                await asyncio.sleep(_POLL_S)
                asked = time.monotonic()  # not the time of the answer, which a busy page delays
                activity = await self._activity()
                if activity.progress != progress:
                    progress, changed = activity.progress, time.monotonic()
                still = asked - changed
                is_overdue = still >= _PATIENCE_S or asked - began >= _RESTLESS_S
                if not is_overdue and (activity.expects_more or still < _QUIET_S):
                    continue
                snapshot = await self._snapshot_unless_gone()
                is_waiting = self._traffic.awaited > 0
                if not is_overdue and is_waiting:  # a request was on its way to us
                    continue
            is_dead = not activity.is_alive and still >= _DEAD_S
            believes_spinner = is_waiting or not (is_overdue or is_dead)
            if snapshot and not (snapshot.shows_loading and believes_spinner):
                yield snapshot._replace(unfinished=is_waiting or (snapshot.shows_loading and not is_dead))
                if is_dead:
                    return
            async with self._in_time():
                await asyncio.sleep(_RETRY_S)

    @asynccontextmanager
    async def _in_time(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout_at(self._end) as self._timeout:
                yield
        finally:
            self._timeout = None

    def _end_now(self) -> None:
        self._end = 0
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(0)

    async def _activity(self) -> _Activity:
        frames = [frame for frame in self._page.frames if _has_document(frame)][:_MAX_FRAMES]
        try:
            reports = list(filter(None, await asyncio.gather(*(f.evaluate(_ACTIVITY) for f in frames))))
        except Error:
            await self._check_alive()
            return _Activity(object(), expects_more=True, is_alive=True)  # a frame is navigating
        traffic = self._traffic
        return _Activity(
            (traffic.answered, [report["progress"] for report in reports]),
            expects_more=traffic.awaited > 0 or any(report["expectsMore"] for report in reports),
            is_alive=traffic.is_active or any(report["isAlive"] for report in reports),
        )

    async def _snapshot_unless_gone(self) -> Snapshot | None:
        try:
            return await self._snapshot(self._page.main_frame)
        except Error:
            await self._check_alive()
            return None

    async def _snapshot(self, frame: Frame) -> Snapshot:
        inner = []
        for child in list(filter(_has_document, frame.child_frames))[:_MAX_FRAMES]:
            with suppress(Error):  # it was removed meanwhile
                inner.append([await child.frame_element(), (await self._snapshot(child)).html])
        taken = await frame.evaluate(_SNAPSHOT, inner)
        return Snapshot(frame.url, str(taken["html"]), bool(taken["showsLoading"]))

    async def _stop_scripts(self) -> None:
        """Let no further script start, and end one that is keeping the page from answering."""
        await self._session.send("Emulation.setScriptExecutionDisabled", {"value": True})
        try:
            await asyncio.wait_for(self._session.send("Runtime.evaluate", {"expression": "0"}), _HUNG_S)
        except TimeoutError:
            await self._session.send("Runtime.terminateExecution")

    def _note_crash(self, page: Page) -> None:
        self._has_crashed = True

    async def _check_alive(self) -> None:
        if self._has_crashed:
            raise _stopped()
        await self._session.send("Target.getTargetInfo")  # raises if the browser is gone


@asynccontextmanager
async def open_tab(
    browser: Chromium, answer: Answer, user_agent: str, queueing: AbstractContextManager[None]
) -> AsyncIterator[Tab]:
    """A tab that lasts for a block. A fault of the browser is raised as a `Failure`."""
    try:
        async with browser.page(queueing) as page:
            session = await page.context.new_cdp_session(page)
            traffic = Traffic(session, answer)
            try:
                naming = session.send("Emulation.setUserAgentOverride", {"userAgent": user_agent})
                await asyncio.gather(traffic.start(), page.add_init_script(_WATCH), naming)
                yield Tab(page, session, traffic)
            finally:
                traffic.stop()
    except Error as error:
        raise _stopped(error.message.partition("\n")[0]) from None


def _has_document(frame: Frame) -> bool:
    """A frame that was refused shows the browser's error page, and one that is still to load has nothing."""
    return bool(frame.url) and not frame.url.startswith("chrome-error:")


def _stopped(detail: str = "") -> Failure:
    return Failure("bad_reply", "The browser stopped on this page. Try again, or try another source.", detail)
