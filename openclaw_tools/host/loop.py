"""One event loop on a daemon thread, which runs the work of both the sync and the async methods.

Every caller, whatever its thread or loop, then shares connections and calls in flight. The work runs in
a copy of its caller's context.
"""

import asyncio
import atexit
from _asyncio import Task  # nest_asyncio replaces the one in `asyncio`
from _queue import Empty, SimpleQueue  # gevent replaces the one in `queue`
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, Self, TypeVar

from openclaw_tools.host import fork
from openclaw_tools.host.threads import gevent_is_active, native_lock, start_thread
from openclaw_tools.host.waiters import ThreadFuture, async_waiter, blocking_waiter
from openclaw_tools.host.workers import Workers

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Ready(Generic[T_co]):
    """A value that is known at once, such as a cache hit, and so needs no trip to the loop."""

    value: T_co


Pending = Ready[T] | Coroutine[Any, Any, T]


class Resource(Protocol):
    async def close(self) -> None: ...


_BLOCKING_WORKERS = 32  # for `asyncio.to_thread`
_loop: asyncio.AbstractEventLoop | None = None
_held: set[Resource] = set()
_starting = native_lock()


def is_running() -> bool:
    return _loop is not None


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start the work, and do not wait for it. Cancelling the future cancels the work."""
    future: Future[T] = ThreadFuture()
    job = _Job(work, partial(_copy_outcome, future))
    future.add_done_callback(lambda future: job.cancel() if future.cancelled() else None)
    return future


def call_soon(callback: Callable[[], object]) -> None:
    """Have the loop call a function, from any thread, and do not wait for it."""
    (_loop or _start()).call_soon_threadsafe(callback)


def _copy_outcome(future: Future[T], job: "_Job[T]") -> None:
    if isinstance(job.error, asyncio.CancelledError):
        future.cancel()
    if not future.set_running_or_notify_cancel():
        return
    if job.error is None:
        future.set_result(job.value)
    else:
        future.set_exception(job.error)


def run_sync(pending: Pending[T]) -> T:
    """Block until the value is there. An interrupt cancels the work."""
    if isinstance(pending, Ready):
        return pending.value
    if _is_current():
        pending.close()
        raise RuntimeError("A blocking call from a provider or an on_event hook would never return.")
    waiter = blocking_waiter()
    job = _Job(pending, waiter.put)
    try:
        waiter.get()
    except BaseException:
        job.cancel()
        raise
    return job.result()


async def run_async(pending: Pending[T]) -> T:
    """Await the value from any asyncio loop, or from trio. Cancelling the caller cancels the work."""
    if isinstance(pending, Ready):
        return pending.value
    waiter = async_waiter()
    job = _Job(pending, waiter.put)
    try:
        await waiter.get()
    except BaseException:
        job.cancel()
        raise
    return job.result()


async def await_on_loop(pending: Pending[T]) -> T:
    """Await the value from the network loop itself."""
    return pending.value if isinstance(pending, Ready) else await pending


class _Job(Generic[T]):
    """Work on the loop, which tells `on_done` of its outcome in the very turn in which it ends.

    `run_coroutine_threadsafe` takes a turn more, which is long on a busy loop, and its two chained futures
    are a quarter of all that a call allocates.
    """

    __slots__ = ("_loop", "_task", "error", "value")

    def __init__(self, work: Coroutine[Any, Any, T], on_done: Callable[[Self], None]) -> None:
        self.error: BaseException | None = None
        self._loop = _loop or _start()
        self._loop.call_soon_threadsafe(self._begin, self._run(work, on_done))

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._task = self._loop.create_task(work)

    async def _run(self, work: Coroutine[Any, Any, T], on_done: Callable[[Self], None]) -> None:
        try:
            self.value = await work
        except BaseException as error:  # SystemExit too, which is the caller's to act on
            self.error = error
        on_done(self)

    def result(self) -> T:
        if self.error is not None:
            raise self.error
        return self.value

    def cancel(self) -> None:
        # One turn later, so that the work has begun and can clean up after itself.
        self._loop.call_soon_threadsafe(lambda: self._loop.call_soon(self._task.cancel))


def _is_current() -> bool:
    return _loop is not None and asyncio._get_running_loop() is _loop


def _start() -> asyncio.AbstractEventLoop:
    global _loop
    with _starting:
        if _loop is None:
            made: SimpleQueue[asyncio.AbstractEventLoop | Exception] = SimpleQueue()
            start_thread(partial(_serve, made.put), "openclaw-tools-loop")
            outcome = made.get()
            if isinstance(outcome, Exception):
                raise outcome
            _loop = outcome
        return _loop


def _serve(hand_over: Callable[[asyncio.AbstractEventLoop | Exception], None]) -> None:
    try:
        loop = asyncio.new_event_loop()  # on this thread, because gevent ties sockets to their maker's
    except Exception as error:
        hand_over(error)
        return
    loop.set_default_executor(Workers(_BLOCKING_WORKERS))
    # From Python 3.14, `asyncio.timeout` does not find the kind of task that nest_asyncio would make.
    loop.set_task_factory(lambda loop, work, **options: Task(work, loop=loop, **options))
    if gevent_is_active():
        from openclaw_tools.host.greenlets import watch_children_cooperatively

        watch_children_cooperatively(loop)
    hand_over(loop)
    while not loop.is_closed():
        with suppress(SystemExit, KeyboardInterrupt):  # asyncio lets these end the loop
            loop.run_forever()


def hold(resource: Resource) -> None:
    """Keep an open resource alive until `let_go`, and close it when the program exits."""
    _held.add(resource)


def let_go(resource: Resource) -> None:
    _held.discard(resource)


async def close(*resources: Resource) -> None:
    await asyncio.gather(*(resource.close() for resource in resources), return_exceptions=True)
    _held.difference_update(resources)


@atexit.register
def _close_all() -> None:
    if _held:
        with suppress(TimeoutError):
            submit(close(*_held)).result(timeout=1)


@contextmanager
def _paused() -> Iterator[None]:
    """Stop the loop between two callbacks, where it holds no lock that a forked child would inherit."""
    stopped: SimpleQueue[None] = SimpleQueue()
    resumed: SimpleQueue[None] = SimpleQueue()

    def pause() -> None:
        stopped.put(None)
        with suppress(Empty):
            resumed.get(timeout=2 * fork.PATIENCE_S)

    with _starting:
        if _loop is not None and not _is_current():
            _loop.call_soon_threadsafe(pause)
            with suppress(Empty):
                stopped.get(timeout=fork.PATIENCE_S)
        fork.wait_for_imports()
        yield
        resumed.put(None)


def _forget_parent() -> None:
    global _loop, _held
    if _loop is not None:
        import ctypes

        # Leaked on purpose: finalizing these in the child would shut down the parent's connections.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object((_loop, _held)))
    _loop, _held = None, set()


fork.around_fork(_paused)
fork.after_fork(_forget_parent)
