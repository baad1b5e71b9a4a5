"""The owner of one call, and what it shares with the other calls of its client."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from openclaw_tools.call.budget import Budget
from openclaw_tools.call.clock import Clock
from openclaw_tools.call.events import Events
from openclaw_tools.call.flights import Flights
from openclaw_tools.call.keys import KEY_THREADS, Keyring
from openclaw_tools.call.store.protocols import Store
from openclaw_tools.call.throttles import Throttles
from openclaw_tools.host.workers import Workers
from openclaw_tools.net.network import Network
from openclaw_tools.output.usage import Usage


@dataclass(frozen=True, eq=False)
class Resources:
    """What the calls of one client share. A forked child gets its own."""

    network: Network
    store: Store
    throttles: Throttles
    flights: Flights = field(default_factory=Flights)
    key_threads: Workers = field(default_factory=lambda: Workers(KEY_THREADS))

    async def close(self) -> None:
        await self.network.close()
        await self.store.close()


class Call:
    """One call, from its start to its output, across all its providers, retries and pages.

    It is made in its caller's context, and is passed to everything that works for it.

    Attributes:
        events: Reports what it does, under its id.
        in_batch: It is one of many, so that waiting for a rate limit does not use up its time.
        scope: Whose view of the web it gets.
        deadline: When it must end, on its `clock`.
        usage: What its requests have cost so far.
        queued_s: How much of its time has gone into waiting for rate limits.
        over_budget: A budget stopped one of its requests, so its output is for nobody else.
    """

    def __init__(
        self,
        resources: Resources,
        events: Events,
        budgets: Sequence[Budget] = (),
        *,
        in_batch: bool = False,
        parent: Call | None = None,
    ) -> None:
        self.resources = resources
        self.events = events
        self.budgets = budgets
        self.in_batch = in_batch
        self.scope = resources.network.scope()
        self.keys = Keyring(resources.key_threads)
        self.clock = Clock()
        self.deadline = math.inf
        self.usage = Usage()
        self.queued_s = 0.0
        self.over_budget = False
        self._parent = parent

    def child(self) -> Call:
        """A part of this call with its own clock, such as one page of a search. This call pays for it."""
        return Call(self.resources, self.events, self.budgets, in_batch=self.in_batch, parent=self)

    @property
    def seconds_left(self) -> float:
        return self.deadline - self.clock.time()

    @property
    def halfway(self) -> float:
        """The deadline for a first try that must leave time for a second."""
        return self.deadline - self.seconds_left / 2

    def charge(self, usage: Usage) -> None:
        """Add to the cost of this call, and of the call that it is part of."""
        self.usage += usage
        if self._parent:
            self._parent.charge(usage)

    def mark_over_budget(self) -> None:
        self.over_budget = True
        if self._parent:
            self._parent.mark_over_budget()

    @contextmanager
    def queueing(self) -> Iterator[None]:
        """Mark a wait for a rate limit. It counts against the deadline, unless the call is in a batch."""
        began = self.clock.time()
        try:
            with self.clock.stopped() if self.in_batch else nullcontext():
                yield
        finally:
            self.queued_s += self.clock.time() - began
