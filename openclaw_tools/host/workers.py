"""Threads for blocking work: name lookups, extraction, SQLite."""

import asyncio
from _queue import Empty, SimpleQueue  # gevent replaces the one in `queue`
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar
from weakref import WeakSet

from openclaw_tools.host.fork import after_fork
from openclaw_tools.host.threads import native_lock, start_thread
from openclaw_tools.host.waiters import ThreadFuture

T = TypeVar("T")

_Job = tuple[Future[Any], Callable[[], Any]]

_IDLE_S = 10


class CallbackError(Exception):
    """A developer's function raised this error's `__cause__`.

    Not every exception can cross to the loop as it is: a future refuses `StopIteration`, and `SystemExit`
    would end the loop.
    """


class Workers(ThreadPoolExecutor):
    """A pool of up to `at_once` daemon threads, which end when they have been idle for a while.

    A pool may be a module's global: it starts empty in a forked child, and its threads are real ones
    under gevent.

    The standard pool would hold up the program's exit for a stuck lookup, and refuses work once the main
    thread has ended, while the caller's own threads may still be searching. asyncio demands its type.
    """

    def __init__(self, at_once: int) -> None:
        super().__init__(at_once)
        self._at_once = at_once
        self._reset()
        _pools.add(self)

    def _reset(self) -> None:
        self._waiting: OrderedDict[Future[Any], Callable[[], Any]] = OrderedDict()
        # The latest idle thread gets the next job. If they took turns, a trickle would keep them all alive.
        self._idle: list[SimpleQueue[_Job]] = []
        self._alive = 0
        self._lock = native_lock()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = ThreadFuture()
        future.add_done_callback(self._forget)  # so a cancelled job lets go of its arguments at once
        call = partial(fn, *args, **kwargs)
        with self._lock:
            if self._idle:
                self._idle.pop().put((future, call))
                return future
            if self._alive < self._at_once:
                start_thread(self._work, "openclaw-tools-worker")
                self._alive += 1
            self._waiting[future] = call
        return future

    def run(self, function: Callable[..., T], /, *args: Any) -> Awaitable[T]:
        """Call a function on one of the threads, in the caller's context. Cancelling drops it if it waits."""
        return asyncio.wrap_future(self.submit(copy_context().run, function, *args))

    def run_callback(self, callback: Callable[..., T], /, *args: Any) -> Awaitable[T]:
        """As `run`, for a function of the developer's. Whatever it raises comes as a `CallbackError`."""
        return self.run(_guarded, callback, *args)

    def _forget(self, future: Future[Any]) -> None:
        self._waiting.pop(future, None)

    def _work(self) -> None:
        inbox: SimpleQueue[_Job] = SimpleQueue()
        while job := self._next_job(inbox):
            _run(*job)
            del job  # or an idle thread would keep its result

    def _next_job(self, inbox: SimpleQueue[_Job]) -> _Job | None:
        """None when the thread has been idle for long enough, and is to end."""
        with self._lock:
            with suppress(KeyError):
                return self._waiting.popitem(last=False)
            self._idle.append(inbox)
        with suppress(Empty):
            return inbox.get(timeout=_IDLE_S)
        with self._lock:
            if not inbox.empty():
                return inbox.get()
            self._idle.remove(inbox)
            self._alive -= 1
            return None


def _guarded(callback: Callable[..., T], *args: Any) -> T:
    try:
        return callback(*args)
    except BaseException as error:
        raise CallbackError from error


def _run(future: Future[T], call: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)


_pools: WeakSet[Workers] = WeakSet()


def _reset_pools() -> None:
    for pool in _pools:
        pool._reset()


after_fork(_reset_pools)
