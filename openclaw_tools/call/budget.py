"""Budgets: count what calls cost with providers, and stop them at a limit."""

from __future__ import annotations

import asyncio
import json
import math
import os
import time
from collections.abc import Callable, Coroutine, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

from openclaw_tools.call.store.protocols import Record, Store, Unavailable
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.log import logger
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.usage import Usage

T = TypeVar("T")

PRICED = ("credits", "cost_usd")
"""The figures that only a vendor's reply tells."""

_VERSION = 1
_POLL_S = 0.02
_LATE_S = 5  # a request that is not settled this long after its deadline died with its process
_USED_UP = "The budget for web requests is used up. Do not try again: answer with what you have."
_UNREADABLE = "The store that holds the budget cannot be reached, so no request was sent. Try again later."


class OverBudget(Failure):
    """A budget stopped a request. That concerns neither the provider nor any other caller."""


class Budget:
    """A limit on what calls may cost with providers. Give it to `web.using`.

    Past a limit no request is sent, and the call is a `quota` error that tells the model to answer with what
    it has. Cache hits and plain fetches still work.

    Args:
        requests: The most requests that providers may be sent, retries included.
        credits, cost_usd: No request is sent once the vendors have reported this much.
        name: Keeps the count in the client's store, where all budgets of this name and period share it.
        per: The count starts again this many seconds after its first request.

    Example:
        >>> mine = web.using(budget=Budget(requests=500, name=user.id, per=86400))
    """

    def __init__(
        self,
        requests: int | None = None,
        credits: float | None = None,
        cost_usd: float | None = None,
        name: str | None = None,
        per: float | None = None,
    ) -> None:
        if requests is not None and not (type(requests) is int and requests >= 0):
            raise ConfigError("A budget's requests must be a whole number, 0 or more.")
        for figure, limit in zip(PRICED, (credits, cost_usd), strict=True):
            if limit is not None and not (isinstance(limit, int | float) and limit >= 0):
                raise ConfigError(f"A budget's {figure} must be a number, 0 or more.")
        if name is not None and not (isinstance(name, str) and name):
            raise ConfigError("A budget's name must be a string that is not empty, such as str(user.id).")
        if per is not None and not (isinstance(per, int | float) and 0 < per < math.inf):
            raise ConfigError("A budget's per must be a number of seconds above 0.")
        limits = {"requests": requests, "credits": credits, "cost_usd": cost_usd}
        self.limits = {figure: limit for figure, limit in limits.items() if limit is not None}
        self.name = name
        self.per = per
        self._tally = _Tally()
        self._running_total = Usage()  # what `web.budget` gives, and so is changed in place

    @property
    def spent(self) -> Usage:
        """What has been spent in this period. With a `name`, it is as of this object's latest request."""
        return Usage() if self._tally.has_ended else self._tally.spent

    def __repr__(self) -> str:
        return f"<Budget of {self.limits}; spent {self.spent}>"

    def check(self) -> None:
        """Internal: raise `OverBudget` if the budget is known to be used up, without asking a store."""
        if self.name is None and not self._tally.has_ended and self._tally.reaches(self.limits):
            raise OverBudget("quota", _USED_UP)

    async def update(self, store: Store, change: Callable[[_Tally], None]) -> _Tally:
        """Internal: change the count in one atomic step, and return it. Raises `Unavailable`."""

        def changed(tally: _Tally) -> _Tally:
            if tally.has_ended or (self.per and tally.ends is None):
                tally = _Tally(highest=tally.highest, ends=self.per and time.time() + self.per)
            change(tally)
            return tally

        if self.name is None:
            return changed(self._tally)
        name = f"{self.name} per {self.per and float(self.per)}"
        return _Tally.decode(await store.update(name, lambda old: changed(_Tally.decode(old)).encode()))

    def show(self, tally: _Tally) -> None:
        """Internal: take this as the present count."""
        self._tally = tally
        for figure, value in asdict(tally.spent).items():
            object.__setattr__(self._running_total, figure, value)


@dataclass
class _Tally:
    """A budget's count, as a store keeps it.

    Attributes:
        ends: When the period ends, in seconds since the epoch.
        under_way: By reservation, each request's provider, and the time by which it must have been settled.
        highest: By provider, the most that one request has cost, in each of `PRICED`.
    """

    spent: Usage = Usage()
    ends: float | None = None
    under_way: dict[str, tuple[str, float]] = field(default_factory=dict)
    highest: dict[str, dict[str, float]] = field(default_factory=dict)

    @classmethod
    def decode(cls, record: Record | None) -> Self:
        if record is None:
            return cls()
        try:
            stored = json.loads(record.data)
            if stored["version"] == _VERSION:
                return cls(Usage(**stored["spent"]), stored["ends"], stored["under_way"], stored["highest"])
        except (ValueError, KeyError, TypeError):
            pass
        raise Unavailable  # to start again from nothing would lift the limit

    def encode(self) -> Record:
        return Record(json.dumps({"version": _VERSION, **asdict(self)}).encode(), self.ends)

    @property
    def has_ended(self) -> bool:
        return self.ends is not None and self.ends <= time.time()

    def reaches(self, limits: dict[str, float], *, with_under_way: bool = False) -> bool:
        """Whether a limit is reached. A request under way counts at its provider's highest price so far."""
        for figure, limit in limits.items():
            total = getattr(self.spent, figure) or 0
            if with_under_way and figure in PRICED:
                providers = (provider for provider, _ in self.under_way.values())
                total += sum(self.highest.get(provider, {}).get(figure, math.inf) for provider in providers)
            if total >= limit or math.isclose(total, limit):
                return True
        return False


class _Count(NamedTuple):
    """The budgets of one call that share a count, which a request must therefore enter only once."""

    budgets: list[Budget]
    store: Store

    async def update(self, change: Callable[[_Tally], None]) -> _Tally:
        tally = await self.budgets[0].update(self.store, change)
        for budget in self.budgets:
            budget.show(tally)
        return tally

    def is_reached(self, tally: _Tally, *, with_under_way: bool = False) -> bool:
        return any(tally.reaches(budget.limits, with_under_way=with_under_way) for budget in self.budgets)


class Reservation:
    """One request's place in all the budgets of its call.

    Its changes run as tasks of their own, so that a cancellation leaves no count half changed.
    """

    def __init__(
        self, budgets: Sequence[Budget], store_of: Callable[[Budget], Store], provider: str, seconds: float
    ) -> None:
        self._counts: dict[Hashable, _Count] = {}
        # Those in memory come last: they never wait, so they are taken together.
        for budget in sorted(budgets, key=lambda budget: budget.name is None):
            key = (budget.name, budget.per) if budget.name else budget
            self._counts.setdefault(key, _Count([], store_of(budget))).budgets.append(budget)
        self._provider = provider
        self._settled_by = time.time() + seconds + _LATE_S
        self._id = os.urandom(8).hex()
        self._taken: list[_Count] = []

    async def take(self) -> bool:
        """Count the request, or raise `OverBudget`.

        If the requests under way may use up a budget, this waits a moment instead, and returns False.
        """
        if not any(count.budgets[0].name for count in self._counts.values()):
            return await self._take()  # with no store to wait for, it cannot be cut short
        taking = _to_its_end(self._take())
        try:
            return await asyncio.shield(taking)
        except asyncio.CancelledError:  # no request will be sent
            taking.add_done_callback(lambda _: taking.exception() or self.settle(Usage()))
            raise

    def settle(self, usage: Usage, *, succeeded: bool = False) -> asyncio.Task[None]:
        """Start to replace the request that `take` counted with what it came to."""
        return _to_its_end(self._settle(usage, succeeded=succeeded))

    async def _settle(self, usage: Usage, *, succeeded: bool = False) -> None:
        def end(tally: _Tally) -> None:
            was_counted = tally.under_way.pop(self._id, None) is not None  # not if a period has begun since
            tally.spent += replace(usage, requests=usage.requests - 1 if was_counted else 0)
            if succeeded:
                prices = tally.highest.setdefault(self._provider, {})
                prices |= {name: max(prices.get(name, 0), getattr(usage, name) or 0) for name in PRICED}

        while self._taken:
            with suppress(Unavailable):  # the store has logged it, and the request stays counted
                await self._taken.pop().update(end)

    async def _take(self) -> bool:
        try:
            for count in self._counts.values():
                tally = await count.update(partial(self._begin, count))
                if self._id not in tally.under_way:
                    if count.is_reached(tally):
                        raise OverBudget("quota", _USED_UP)
                    await self._settle(Usage())
                    await asyncio.sleep(_POLL_S)
                    return False
                self._taken.append(count)
        except (OverBudget, Unavailable) as error:
            await self._settle(Usage())
            raise error if isinstance(error, OverBudget) else OverBudget("quota", _UNREADABLE) from None
        return True

    def _begin(self, count: _Count, tally: _Tally) -> None:
        now = time.time()
        tally.under_way = {id: request for id, request in tally.under_way.items() if request[1] > now}
        if not count.is_reached(tally, with_under_way=True):
            tally.under_way[self._id] = (self._provider, self._settled_by)
            tally.spent += Usage(requests=1)


_changing: set[asyncio.Task[Any]] = set()  # the loop holds a task only weakly


def _to_its_end(change: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.create_task(change)
    _changing.add(task)
    task.add_done_callback(_changing.discard)
    return task


@dataclass(eq=False)
class _Block:
    """An open `with web.budget(...)`. `client` stands for the client whose calls it binds."""

    client: object
    budget: Budget


_blocks: ContextVar[tuple[_Block, ...]] = ContextVar("openclaw_tools_budgets", default=())


@contextmanager
def budget_block(client: object, budget: Budget) -> Iterator[Usage]:
    """Bind a client's calls in this context, and in the tasks that start from it, to a budget."""
    block = _Block(client, budget)
    token = _blocks.set((*_blocks.get(), block))
    try:
        yield budget._running_total
    finally:
        try:
            _blocks.reset(token)
        except ValueError:  # left in another context, as a web framework leaves a dependency
            block.client = None
            logger.warning(
                "A web.budget block was left in another context, so it may have bound no call. "
                "In a web service, use web.using(budget=Budget(...))."
            )


def open_budgets(client: object) -> list[Budget]:
    """The budgets of the client's blocks that are open in this context."""
    return [block.budget for block in _blocks.get() if block.client is client]
