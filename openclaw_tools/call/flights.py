"""Identical calls that are in flight at once share one piece of work."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Coroutine, Hashable
from typing import TYPE_CHECKING, Any

from openclaw_tools.output.shapes import Output

if TYPE_CHECKING:
    from openclaw_tools.call.call import Call

Work = Callable[[], Coroutine[Any, Any, Output]]
Suits = Callable[[Output], bool]

_GRACE_S = 0.05  # lets a flight that ends at a follower's deadline bring its own error


class Flights:
    """A client's work in flight, by its name and by the keys that it is done with."""

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight] = {}

    def __len__(self) -> int:
        return len(self._flights)

    async def join(self, call: Call, name: str, work: Work, suits: Suits) -> tuple[Output, bool]:
        """Follow the flight of this name if its output `suits`, or lead a new one with `work`.

        Returns the output, and whether this call pays for it. Raises `TimeoutError` at the call's deadline.
        """
        while True:
            key = (name, call.keys.identity, call.alone)
            flight = self._flights.get(key)
            if flight is None or flight.task.done():
                flight = self._flights[key] = _Flight(call, work)
            try:
                if await flight.wait(call, suits):
                    return flight.task.result(), flight.bill(call)
                if call.sign_ins and flight.task.done() and not flight.leader.over_budget:
                    # The next leader's output may be of no use either, and so all would go one by one.
                    call.alone = os.urandom(8).hex()
            finally:
                if flight.leave(call) and self._flights.get(key) is flight:
                    del self._flights[key]


class _Flight:
    """One piece of work, done with its leader's keys and budgets. Any caller can leave without the others."""

    __slots__ = ("_callers", "_is_billed", "leader", "task")

    def __init__(self, leader: Call, work: Work) -> None:
        self.leader = leader
        self._callers: dict[Call, asyncio.Future[None]] = {}
        self._is_billed = False
        self.task = asyncio.create_task(self._run(work))
        leader.keys.on_asked = self._wake

    async def wait(self, call: Call, suits: Suits) -> bool:
        """Wait for the end. False as soon as the work turns out to be of no use to this caller."""
        if call is self.leader:
            while not self.task.done():
                await self._news(call)
            return True
        with call.clock.stopped_with(self.leader.clock):
            async with call.clock.timeout_at(call.deadline + _GRACE_S):
                return await self._follow(call) and suits(self.task.result())

    def bill(self, call: Call) -> bool:
        """Whether a call pays. That is the first to get the output: the leader, unless it was cancelled."""
        pays, self._is_billed = not self._is_billed, True
        if pays and call is not self.leader:
            call.charge(self.leader.usage)
        return pays

    def leave(self, call: Call) -> bool:
        """Return whether this was the last caller. If so, work that is still going is cancelled."""
        del self._callers[call]
        if not self._callers:
            self.task.cancel()
            self.leader.keys.on_asked = None
        return not self._callers

    async def _follow(self, call: Call) -> bool:
        asked, compared = self.leader.keys.asked, 0
        while True:
            news = self._news(call)
            if compared < len(asked):  # a fallback has needed a key that may be the leader's own
                credential, theirs = asked[compared]
                if await call.keys.identify(credential, call.seconds_left) != theirs:
                    return False
                compared += 1
            elif self.task.done():
                return not self.leader.is_personal
            else:
                await news

    def _news(self, call: Call) -> asyncio.Future[None]:
        self._callers[call] = asyncio.get_running_loop().create_future()
        return self._callers[call]

    async def _run(self, work: Work) -> Output:
        try:
            return await work()
        finally:
            self._wake()  # a turn of the loop sooner than a callback of the task would

    def _wake(self) -> None:
        for news in self._callers.values():
            if not news.done():
                news.set_result(None)
