"""The time of one call, which stands still while the call waits for a turn that is sure to come."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import TracebackType

_RECHECK_S = 0.01


class Clock:
    """Monotonic time, less the waits that do not count. A call's deadlines are readings of its clock."""

    __slots__ = ("_earlier_stops_s", "_stop")

    def __init__(self) -> None:
        self._earlier_stops_s = 0.0
        self._stop: tuple[float, Callable[[], float]] | None = None

    def time(self) -> float:
        return time.monotonic() - self.stopped_s

    @property
    def stopped_s(self) -> float:
        """How long the clock has stood still, in all."""
        if self._stop is None:
            return self._earlier_stops_s
        began, excused = self._stop
        return self._earlier_stops_s + max(0, min(excused(), time.monotonic() - began))

    @contextmanager
    def stopped(self, excused: Callable[[], float] = lambda: math.inf) -> Iterator[None]:
        """Stand still during a block, or for as many of its seconds as `excused` says so far."""
        if self._stop:  # two waits at once are no longer than one
            yield
            return
        self._stop = (time.monotonic(), excused)
        try:
            yield
        finally:
            self._earlier_stops_s, self._stop = self.stopped_s, None

    def stopped_with(self, *others: "Clock") -> AbstractContextManager[None]:
        """Stand still during a block for as long as any of the calls that it waits for does."""
        before = {clock: clock.stopped_s for clock in others}
        return self.stopped(lambda: max((clock.stopped_s - before[clock] for clock in others), default=0))

    def timeout_at(self, deadline: float) -> "_Timeout":
        """As `asyncio.timeout_at`, on this clock."""
        return _Timeout(self, deadline)


class _Timeout:
    __slots__ = ("_clock", "_deadline", "_timeout", "_timer")

    def __init__(self, clock: Clock, deadline: float) -> None:
        self._clock = clock
        self._deadline = deadline
        self._timeout = asyncio.timeout(None)

    async def __aenter__(self) -> None:
        await self._timeout.__aenter__()
        self._timer = asyncio.get_running_loop().call_later(self._deadline - self._clock.time(), self._check)

    def _check(self) -> None:
        loop, left = asyncio.get_running_loop(), self._deadline - self._clock.time()
        if left > 0:  # the clock has stood still since the timer was set
            self._timer = loop.call_later(max(left, _RECHECK_S), self._check)
        else:
            self._timeout.reschedule(loop.time())

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._timer.cancel()
        del self._timer  # one that has fired still refers to this object
        await self._timeout.__aexit__(kind, error, traceback)
