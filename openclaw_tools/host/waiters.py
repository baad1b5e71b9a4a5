"""How a caller waits for another thread: that thread calls `put`, which ends the caller's `get`."""

import asyncio
import sys
from _queue import SimpleQueue
from collections.abc import Awaitable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from openclaw_tools.host.threads import gevent_is_active

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Waiter(Protocol[T_co]):
    def put(self, item: object, /) -> None: ...

    def get(self) -> T_co: ...


class ThreadFuture(Future[T]):
    """A future that one thread completes and that a greenlet of another may wait for."""

    def result(self, timeout: float | None = None) -> T:
        if self.done() or not gevent_is_active():
            return super().result(timeout)
        from openclaw_tools.host.greenlets import GreenletWaiter

        waiter = GreenletWaiter()
        self.add_done_callback(waiter.put)
        waiter.get(timeout)
        return super().result(0)


def blocking_waiter() -> Waiter[object]:
    """A waiter for the current thread, or under gevent for the current greenlet."""
    if gevent_is_active():
        from openclaw_tools.host.greenlets import GreenletWaiter

        return GreenletWaiter()
    return SimpleQueue()


def async_waiter() -> Waiter[Awaitable[None]]:
    """A waiter for the current task, of asyncio or of trio."""
    trio = sys.modules.get("trio")
    if trio and asyncio._get_running_loop() is None:
        return _TrioWaiter(trio)
    return _AsyncioWaiter()


class _AsyncioWaiter:
    __slots__ = ("_woken",)

    def __init__(self) -> None:
        self._woken: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def put(self, item: object) -> None:
        with suppress(RuntimeError):  # the caller's loop has closed
            self._woken.get_loop().call_soon_threadsafe(self._wake)

    def get(self) -> Awaitable[None]:
        return self._woken

    def _wake(self) -> None:
        if not self._woken.done():
            self._woken.set_result(None)


class _TrioWaiter:
    def __init__(self, trio: Any) -> None:
        self._token, self._woken = trio.lowlevel.current_trio_token(), trio.Event()

    def put(self, item: object) -> None:
        with suppress(RuntimeError):  # the caller's run has finished
            self._token.run_sync_soon(self._woken.set)

    async def get(self) -> None:
        await self._woken.wait()
