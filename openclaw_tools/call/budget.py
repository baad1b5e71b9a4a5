"""`web.budget`: count what the calls inside a block cost, and stop them at a limit."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.usage import Usage

_ADVICE = "The budget for web requests is used up. Do not try again: answer with what you have."
_FIGURES = [field.name for field in fields(Usage)]

_open: ContextVar[tuple["Budget", ...]] = ContextVar("openclaw_tools_budgets", default=())


class OverBudget(Failure):
    """A budget stopped a request. That concerns neither the provider nor any other caller."""


class Budget:
    """The limits and the running total of one block. Once it is open, only the network loop changes it.

    Args:
        client: Stands for the client whose calls it binds.
    """

    def __init__(self, client: object, requests: int | None, cost_usd: float | None) -> None:
        if requests is not None and not (type(requests) is int and requests >= 0):
            raise ConfigError("A budget's requests must be a whole number, 0 or more.")
        if cost_usd is not None and not (isinstance(cost_usd, int | float) and cost_usd >= 0):
            raise ConfigError("A budget's cost_usd must be a number, 0 or more.")
        self.client = client
        self.spent = Usage()
        self._max_requests = math.inf if requests is None else requests
        self._max_cost = math.inf if cost_usd is None else cost_usd
        self._under_way: list[str] = []  # the provider of each request
        self._highest_price: dict[str, float] = {}  # by provider
        self._settled = asyncio.Event()

    @contextmanager
    def opened(self) -> Iterator[Usage]:
        token = _open.set((*_open.get(), self))
        try:
            yield self.spent
        finally:
            _open.reset(token)

    @property
    def is_spent(self) -> bool:
        return self.spent.requests >= self._max_requests or self._reaches_cost(0)

    @property
    def is_committed(self) -> bool:
        """Whether the requests under way may use up the money. One of unknown price may cost any amount."""
        if self._max_cost == math.inf:
            return False
        return self._reaches_cost(
            sum(self._highest_price.get(provider, math.inf) for provider in self._under_way)
        )

    async def next_settlement(self) -> None:
        await self._settled.wait()

    def begin(self, provider: str) -> None:
        self._under_way.append(provider)
        self._add(Usage(requests=1))

    def settle(self, provider: str, usage: Usage, *, succeeded: bool) -> None:
        """Add what a request came to, beyond the one request that `begin` counted."""
        self._under_way.remove(provider)
        self._add(usage)
        if succeeded:
            self._highest_price[provider] = max(self._highest_price.get(provider, 0), usage.cost_usd or 0)
        self._settled.set()
        self._settled.clear()

    def _reaches_cost(self, more: float) -> bool:
        total = (self.spent.cost_usd or 0) + more
        return total >= self._max_cost or math.isclose(total, self._max_cost)

    def _add(self, usage: Usage) -> None:
        total = self.spent + usage
        for name in _FIGURES:  # in place, since the user holds this very object
            object.__setattr__(self.spent, name, getattr(total, name))


def budgets_of(client: object) -> list[Budget]:
    """The client's budgets that are open in this context."""
    return [budget for budget in _open.get() if budget.client is client]


def check(budgets: Sequence[Budget]) -> None:
    if any(budget.is_spent for budget in budgets):
        raise OverBudget("quota", _ADVICE)
