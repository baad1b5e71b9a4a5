"""The browser's process: started for the first page, shared by all clients, and ended when it is idle."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, suppress
from contextvars import Context
from typing import IO, TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from openclaw_tools.host import loop
from openclaw_tools.host.fork import after_fork, let_go_of
from openclaw_tools.output.failure import Failure

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page

T = TypeVar("T")

PAGES_AT_ONCE = 4
IDLE_S = 60

_STUCK_S = 20  # a browser that takes this long to start, or to open or close a page, is given up

QUIET_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)
"""Stop the requests that Chromium makes for itself."""

NO_NETWORK_FLAGS = (
    # Whatever is not intercepted goes to a proxy, whose name does not resolve. Nor does any other.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # WebRTC would send UDP past the proxy. Chrome and its headless shell spell this differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)

# This list replaces Playwright's, so it starts with those of its entries that matter here.
_DISABLED_FEATURES = (
    *("AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync"),
    *("DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "PaintHolding"),
    *("AimEnabled", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
    # A frame in a process of its own would not be intercepted, and so would stay empty.
    "OriginKeyedProcessesByDefault",
    # Chrome starts processes for these with each page, which nearly doubles the page's cost.
    *("SpareRendererForSitePerProcess", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup"),
)
_FLAGS = (
    *QUIET_FLAGS,
    *NO_NETWORK_FLAGS,
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=1024",
)


class Chromium:
    """One browser program, which runs only while it is needed. It is used on the network loop alone."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._free = asyncio.Semaphore(PAGES_AT_ONCE)
        self._open_pages = 0
        self._process: _Process | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def page(self, queueing: AbstractContextManager[None]) -> AsyncIterator[Page]:
        """A blank page that shares nothing with any other. The wait for a turn is inside `queueing`."""
        with queueing:
            await self._free.acquire()
        self._open_pages += 1
        # Opening and closing are tasks of their own, so that a deadline leaves neither half done.
        opening = _detached(self._open_page())
        try:
            page, _ = await asyncio.shield(opening)
            yield page
        finally:
            self._close_later(self._close_page(opening))

    async def close(self) -> None:
        """End the process, unless a page is being rendered."""
        await self._finish_closing()
        self._stop_if_idle()
        await self._finish_closing()

    async def _open_page(self, *, retry: bool = True) -> tuple[Page, _Process]:
        process = self._process = self._process or _Process(self._program)
        loop.hold(self)
        try:
            return await process.open_page(), process
        except Exception as error:
            self._stop(process)
            if isinstance(error, Failure) or not retry:
                raise
        return await self._open_page(retry=False)  # it had crashed since the last page

    async def _close_page(self, opening: asyncio.Task[tuple[Page, _Process]]) -> None:
        with suppress(Exception):  # it did not open
            page, process = await opening
            try:
                await process.close_page(page)
            except Exception:
                self._stop(process)
        self._open_pages -= 1
        self._free.release()
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(IDLE_S, self._stop_if_idle)

    def _stop_if_idle(self) -> None:
        if self._process and not self._open_pages:
            self._stop(self._process)

    def _stop(self, process: _Process) -> None:
        if process is self._process:
            self._process = None
            self._close_later(process.stop())

    def _close_later(self, work: Coroutine[Any, Any, None]) -> None:
        task = _detached(work)
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def _finish_closing(self) -> None:
        if self._closing:
            await asyncio.wait(self._closing)


class _Process:
    """One run of the browser. Playwright's driver ends it when its input closes, as it does at `kill -9`."""

    def __init__(self, program: str) -> None:
        self._cleanup = AsyncExitStack()
        self._has_ended = asyncio.get_running_loop().create_future()
        self._browser = _detached(self._launch(program))
        self._spare: asyncio.Task[Page] | None = None

    async def open_page(self) -> Page:
        """Take the page that was opened ahead, and open the next while this one is read."""
        spare, self._spare = self._spare, None
        page = await (spare or self._new_page())
        await self._promptly(page.context.cookies())  # fails if the browser has crashed meanwhile
        self._spare = self._spare or _detached(self._new_page())
        return page

    async def close_page(self, page: Page) -> None:
        await self._promptly(page.context.close())

    async def stop(self) -> None:
        await asyncio.wait([self._browser])
        with suppress(Exception):  # it may have crashed
            await asyncio.wait_for(self._cleanup.aclose(), _STUCK_S)

    async def _launch(self, program: str) -> Browser:
        from playwright.async_api import async_playwright

        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            playwright = await self._cleanup.enter_async_context(driver := async_playwright())
            _note_input(driver)
            browser = await playwright.chromium.launch(
                executable_path=program,
                args=_FLAGS,
                chromium_sandbox=not is_root,  # as root it does not start with one
                timeout=1000 * _STUCK_S,
                handle_sigint=False,  # a program may well go on after Ctrl-C
            )
        except Exception as error:
            raise _not_started(error) from None
        self._cleanup.push_async_callback(browser.close)
        browser.once("disconnected", self._has_ended.set_result)
        return browser

    async def _new_page(self) -> Page:
        opening = (await self._browser).new_context(
            viewport={"width": 1280, "height": 2000},  # tall, since some pages load only what is in view
            accept_downloads=False,
            service_workers="block",
            reduced_motion="reduce",
        )
        return await self._promptly((await self._promptly(opening)).new_page())

    async def _promptly(self, step: Coroutine[Any, Any, T]) -> T:
        """Await what a sound browser does at once. Playwright may wait for ever on one that has crashed."""
        task = _detached(step)
        await asyncio.wait([task, self._has_ended], timeout=_STUCK_S, return_when=asyncio.FIRST_COMPLETED)
        if task.cancel():
            raise TimeoutError
        return task.result()


def _not_started(error: Exception) -> Failure:
    if "sandboxing failed" in str(error) or "No usable sandbox" in str(error):
        advice = "The browser cannot use its sandbox. Install chromium-sandbox, or allow user namespaces."
        return Failure("no_provider", advice)
    advice = "The browser did not start. Check that browser= names a Chrome or Chromium that runs."
    return Failure("no_provider", advice, str(error).partition("\n")[0])


def _detached(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """A task that serves every call, and so keeps no call's context alive."""
    task = asyncio.create_task(work, context=Context())
    task.add_done_callback(lambda _: task.cancelled() or task.exception())  # not logged, if nobody asks
    return task


_browsers: dict[str, Chromium] = {}
_driver_inputs: WeakSet[IO[bytes]] = WeakSet()


def chromium(program: str) -> Chromium:
    """This process's one browser for a program."""
    if program not in _browsers:
        _browsers[program] = Chromium(program)
    return _browsers[program]


def _note_input(driver: Any) -> None:
    with suppress(AttributeError):  # Playwright has no public way to it
        _driver_inputs.add(driver._client._transport._proc.stdin.get_extra_info("pipe"))


def _forget_parent() -> None:
    """A forked child that kept a driver's input open would keep the browser alive after its parent."""
    _browsers.clear()
    for pipe in _driver_inputs:
        if not pipe.closed:
            let_go_of(pipe.fileno())


after_fork(_forget_parent)
