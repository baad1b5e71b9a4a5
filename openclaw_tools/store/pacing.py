"""Space requests evenly, with the limiter's state here or in Redis."""

import asyncio
import math
from inspect import isawaitable
from time import time_ns

from pyrate_limiter import GCRA, InMemoryStateStore, Rate, StateStore

_PERIOD_S = 3600  # the limiter counts whole requests, so a long period allows fractional rates


class Pacer:
    def __init__(self, per_second: float, state: StateStore | None = None) -> None:
        self._rates = [Rate(max(1, math.floor(per_second * _PERIOD_S)), _PERIOD_S * 1000, burst=1)]
        self._state = state or InMemoryStateStore()
        self._queue = asyncio.Lock()  # first come, first served; only the head polls

    async def turn(self) -> None:
        async with self._queue:
            while True:
                answer = self._state.check(GCRA(), self._rates, time_ns() // 10**6, 1)
                decision = await answer if isawaitable(answer) else answer
                if decision.allowed:
                    return
                await asyncio.sleep((decision.retry_after_ms or 1) / 1000)
