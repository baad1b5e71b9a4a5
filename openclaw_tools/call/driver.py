"""Many calls side by side: a batch, a loader's pages, or the hits of a search."""

import asyncio
import math
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Hashable
from contextvars import Context, copy_context
from functools import partial
from typing import Generic, NamedTuple, Self, TypeVar

from openclaw_tools.host.loop import Pending, await_on_loop

T = TypeVar("T")


class _Job(NamedTuple, Generic[T]):
    start: Callable[[], Pending[T]]
    context: Context
    outcome: asyncio.Future[T]


class Driver(Generic[T]):
    """An executor for calls, which admits them by host. It lives on the network loop.

    A call starts, and so does its clock, only when its host has room for it. The host with the fewest calls
    under way goes first, so a slow host holds up no other. Leaving the `with` block cancels what is left.

    Args:
        concurrency: How many calls may be under way in all.
        per_host: Says how many may now be under way at one host.
    """

    def __init__(
        self, concurrency: float = math.inf, per_host: Callable[[], float] = lambda: math.inf
    ) -> None:
        self._concurrency = concurrency
        self._per_host = per_host
        self._waiting: OrderedDict[Hashable, deque[_Job[T]]] = OrderedDict()
        self._under_way: Counter[Hashable] = Counter()
        self._tasks: set[asyncio.Task[T]] = set()

    def submit(self, start: Callable[[], Pending[T]], host: Hashable = None) -> asyncio.Future[T]:
        """Queue a call. `start` will run in the present context."""
        job = _Job(start, copy_context(), asyncio.get_running_loop().create_future())
        self._waiting.setdefault(host, deque()).append(job)
        asyncio.get_running_loop().call_soon(self._admit)  # by then, the calls to other hosts are queued too
        return job.outcome

    def close(self) -> None:
        self._waiting.clear()
        for task in self._tasks:
            task.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _admit(self) -> None:
        while self._waiting and len(self._tasks) < self._concurrency:
            host = self._least_busy()
            if self._under_way[host] >= self._per_host():
                return
            queue = self._waiting.pop(host)
            job = queue.popleft()
            if queue:
                self._waiting[host] = queue  # at the back, so that hosts take turns
            self._under_way[host] += 1
            task = asyncio.create_task(_run(job.start), context=job.context)
            task.add_done_callback(partial(self._finish, job, host))
            self._tasks.add(task)

    def _least_busy(self) -> Hashable:
        for host in self._waiting:
            if host not in self._under_way:
                return host
        return min(self._waiting, key=self._under_way.__getitem__)

    def _finish(self, job: _Job[T], host: Hashable, task: asyncio.Task[T]) -> None:
        self._tasks.remove(task)
        self._under_way -= Counter([host])
        if task.cancelled() or job.outcome.cancelled():
            job.outcome.cancel()
        elif error := task.exception():
            job.outcome.set_exception(error)
        else:
            job.outcome.set_result(task.result())
        self._admit()


async def _run(start: Callable[[], Pending[T]]) -> T:
    return await await_on_loop(start())
