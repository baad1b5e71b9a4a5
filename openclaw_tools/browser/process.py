"""The browser's process: started for the first page, shared by all clients, and ended when it is idle."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, suppress
from contextvars import Context
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar
from weakref import WeakSet

from openclaw_tools.host import loop
from openclaw_tools.host.fork import after_fork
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


class _Opened(NamedTuple):
    page: Page
    running: asyncio.Task[_Running]


class Chromium:
    """One browser program, which runs only while it is needed. It is used on the network loop alone."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._free = asyncio.Semaphore(PAGES_AT_ONCE)
        self._open_pages = 0
        self._running: asyncio.Task[_Running] | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def page(self, user_agent: str, queueing: AbstractContextManager[None]) -> AsyncIterator[Page]:
        """A blank page that shares nothing with any other. The wait for a turn is inside `queueing`."""
        with queueing:
            await self._free.acquire()
        self._open_pages += 1
        # Opening and closing are tasks of their own, so that a deadline leaves neither half done.
        opening = _detached(self._open(user_agent))
        try:
            yield (await asyncio.shield(opening)).page
        finally:
            self._close_later(self._close_page(opening))

    async def close(self) -> None:
        """End the process, unless a page is being rendered."""
        if self._closing:
            await asyncio.wait(self._closing)
        self._stop_if_idle()
        if self._closing:
            await asyncio.wait(self._closing)

    async def _open(self, user_agent: str) -> _Opened:
        try:
            return await self._new_page(user_agent)
        except Failure:
            raise
        except Exception:  # it has crashed since the last page
            return await self._new_page(user_agent)

    async def _new_page(self, user_agent: str) -> _Opened:
        running = self._running = self._running or _detached(_Running.start(self._program))
        loop.hold(self)
        try:
            return _Opened(await asyncio.wait_for((await running).new_page(user_agent), _STUCK_S), running)
        except Exception:
            self._stop(running)
            raise

    async def _close_page(self, opening: asyncio.Task[_Opened]) -> None:
        with suppress(Exception):  # it did not open
            page, running = await opening
            try:
                await asyncio.wait_for(page.context.close(), _STUCK_S)
            except Exception:
                self._stop(running)
        self._open_pages -= 1
        self._free.release()
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(IDLE_S, self._stop_if_idle)

    def _stop_if_idle(self) -> None:
        if not self._open_pages:
            self._stop(self._running)

    def _stop(self, running: asyncio.Task[_Running] | None) -> None:
        async def stop(started: asyncio.Task[_Running]) -> None:
            with suppress(Failure):
                await (await started).stop()

        if running and running is self._running:
            self._running = None
            self._close_later(stop(running))

    def _close_later(self, work: Coroutine[Any, Any, None]) -> None:
        task = _detached(work)
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


class _Running:
    """A browser, and Playwright's driver. That ends the browser when its input closes, as at `kill -9`."""

    def __init__(self, browser: Browser, cleanup: AsyncExitStack) -> None:
        self._browser = browser
        self._cleanup = cleanup

    @classmethod
    async def start(cls, program: str) -> _Running:
        from playwright.async_api import async_playwright

        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            async with AsyncExitStack() as cleanup:
                playwright = await cleanup.enter_async_context(driver := async_playwright())
                _note_input(driver)
                browser = await playwright.chromium.launch(
                    executable_path=program,
                    args=_FLAGS,
                    chromium_sandbox=not is_root,  # as root it does not start with one
                    timeout=1000 * _STUCK_S,
                    handle_sigint=False,  # a program may well go on after Ctrl-C
                )
                cleanup.push_async_callback(browser.close)
                return cls(browser, cleanup.pop_all())
        except Exception as error:
            raise _not_started(error) from None

    async def new_page(self, user_agent: str) -> Page:
        context = await self._browser.new_context(
            user_agent=user_agent,
            viewport={"width": 1280, "height": 2000},  # tall, since some pages load only what is in view
            accept_downloads=False,
            service_workers="block",
            reduced_motion="reduce",
        )
        return await context.new_page()

    async def stop(self) -> None:
        with suppress(Exception):  # it may have crashed
            await asyncio.wait_for(self._cleanup.aclose(), _STUCK_S)


def _not_started(error: Exception) -> Failure:
    if "sandboxing failed" in str(error) or "No usable sandbox" in str(error):
        advice = "The browser cannot use its sandbox. Install chromium-sandbox, or allow user namespaces."
        return Failure("no_provider", advice)
    advice = "The browser did not start. Check that browser= names a Chrome or Chromium that runs."
    return Failure("no_provider", advice, str(error).partition("\n")[0])


def _detached(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """A task that serves every call, and so keeps no call's context alive."""
    return asyncio.create_task(work, context=Context())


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
            with open(os.devnull, "wb") as nothing:  # noqa: PTH123
                os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)


after_fork(_forget_parent)
