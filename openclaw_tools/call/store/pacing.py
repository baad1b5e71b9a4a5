"""Space requests evenly, with the limiter's state here or in Redis."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from time import time_ns

from pyrate_limiter import GCRA, InMemoryStateStore, Rate, StateStore

_PERIOD_S = 3600  # the limiter counts whole requests, so a long period allows fractional rates


class Pacer:
    """One queue of requests, and the limiter at its head."""

    def __init__(self, per_second: float, state: StateStore | None = None) -> None:
        self._rates = [Rate(max(1, math.floor(per_second * _PERIOD_S)), _PERIOD_S * 1000, burst=1)]
        self._state = state or InMemoryStateStore()
        self._queue = asyncio.Lock()  # first come, first served; only the head polls

    async def turn(self, ask: Callable[[], Awaitable[float]] | None = None) -> None:
        """Return when a request may be sent. `ask` wraps `take`, for a state whose I/O can fail."""
        async with self._queue:
            while True:
                delay = await (ask or self.take)()
                if not delay:
                    return
                await asyncio.sleep(delay)

    async def take(self) -> float:
        """Take a turn and return 0, or return the seconds until the next one."""
        answer = self._state.check(GCRA(), self._rates, time_ns() // 10**6, 1)
        decision = await answer if isawaitable(answer) else answer
        return 0 if decision.allowed else (decision.retry_after_ms or 1) / 1000
