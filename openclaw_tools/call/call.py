"""The owner of one call, and what it shares with the other calls of its client."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field

from openclaw_tools.call.budget import Budget
from openclaw_tools.call.clock import Clock
from openclaw_tools.call.events import Events, Hook
from openclaw_tools.call.flights import Flights
from openclaw_tools.call.keys import KEY_THREADS, Keyring
from openclaw_tools.call.site_headers import SignIns, SiteHeaders
from openclaw_tools.call.store.protocols import Store
from openclaw_tools.call.throttles import Throttles
from openclaw_tools.call.tracing import Trace
from openclaw_tools.common.log import logger
from openclaw_tools.config.credentials import ApiKey
from openclaw_tools.host.workers import Workers
from openclaw_tools.net.exchange import Send
from openclaw_tools.net.messages import Reply, Request
from openclaw_tools.net.network import Network
from openclaw_tools.output.usage import Cost, Usage

_FREE = Usage()
_collected: ContextVar[list[Call] | None] = ContextVar("openclaw_tools_calls", default=None)


@dataclass(frozen=True, eq=False)
class Resources:
    """What the calls of one client share. A forked child gets its own."""

    network: Network
    store: Store
    throttles: Throttles
    flights: Flights = field(default_factory=Flights)
    key_threads: Workers = field(default_factory=lambda: Workers(KEY_THREADS))
    warnings: set[str] = field(default_factory=set)

    def warn_once(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.add(message)
            logger.warning("%s", message)

    async def close(self) -> None:
        await self.network.close()
        await self.store.close()


@dataclass(frozen=True, repr=False)
class Caller:
    """Whose calls these are: what `web.using` says of one user or one request.

    Attributes:
        keys: By provider id, in place of the client's own.
        stores: By name, where budgets that came from another client keep their counts.
    """

    keys: Mapping[str, ApiKey] = field(default_factory=dict)
    site_headers: SiteHeaders = field(default_factory=dict)
    budgets: tuple[Budget, ...] = ()
    hooks: tuple[Hook, ...] = ()
    stores: Mapping[str, Store] = field(default_factory=dict)

    def __add__(self, other: Caller) -> Caller:
        """Keys and headers are replaced by the other's. Budgets and hooks add up."""
        return Caller(
            {**self.keys, **other.keys},
            {**self.site_headers, **other.site_headers},
            tuple(dict.fromkeys(self.budgets + other.budgets)),
            self.hooks + other.hooks,
            {**self.stores, **other.stores},
        )


class Call:
    """One call, from its start to its output, across all its providers, retries and pages.

    It is made in its caller's context, and is passed to everything that works for it.

    Attributes:
        events: Reports what it does, under its id.
        trace: Its spans, if the client has a tracer.
        in_batch: It is one of many, so that waiting for a rate limit does not use up its time.
        scope: Whose view of the web it gets.
        deadline: When it must end, on its `clock`.
        wanted_by: When its caller will stop waiting for it, if that is earlier.
        usage: What its requests have cost so far.
        saved_s: How much longer it would have taken with nothing cached.
        queued_s: How much of its time has gone into waiting for rate limits.
        over_budget: A budget stopped one of its requests.
        alone: Set to a mark of its own, once it is to wait for no identical call.
    """

    def __init__(
        self,
        resources: Resources,
        caller: Caller,
        trace: Trace | None = None,
        *,
        in_batch: bool = False,
        parent: Call | None = None,
    ) -> None:
        self.resources = resources
        self.caller = caller
        self.trace = trace
        self.in_batch = in_batch
        self.events: Events = parent.events if parent else Events(caller.hooks)
        self.sign_ins: SignIns = parent.sign_ins.child() if parent else SignIns(caller.site_headers)
        self.scope = resources.network.scope()
        self.keys = Keyring(resources.key_threads, caller.keys)
        self.clock = Clock()
        self.deadline = self.wanted_by = math.inf
        self.usage = _FREE
        self.saved_s = self.queued_s = 0.0
        self.over_budget = False
        self.alone = ""
        self._parent = parent
        self._saved: list[Usage | None] = []
        if parent is None and (collected := _collected.get()) is not None:
            collected.append(self)
            self.in_batch = True

    def child(self) -> Call:
        """A part of this call with its own clock, such as one page of a search. This call pays for it."""
        trace = self.trace and self.trace.child()
        return Call(self.resources, self.caller, trace, in_batch=self.in_batch, parent=self)

    def span(self, name: str) -> AbstractContextManager[None]:
        """Mark a block as one step of the call, for its trace."""
        return self.trace.step(name) if self.trace else nullcontext()

    def send(self, request: Request, send: Send) -> Awaitable[Reply]:
        """Send a request as part of the call's trace."""
        return self.trace.request(request, send) if self.trace else send()

    @property
    def seconds_left(self) -> float:
        return self.deadline - self.clock.time()

    @property
    def halfway(self) -> float:
        """The deadline for a first try that must leave time for a second."""
        return self.deadline - self.seconds_left / 2

    @property
    def is_personal(self) -> bool:
        """Whether its output is for nobody else, although others ask for it by the same name."""
        return self.over_budget or self.sign_ins.exceed_the_name

    @property
    def uncached_usage(self) -> Usage | None:
        """What it would have cost with nothing cached. None if an entry that it used does not say."""
        return sum(filter(None, self._saved), self.usage) if all(self._saved) else None

    def store_of(self, budget: Budget) -> Store:
        return self.caller.stores.get(budget.name or "", self.resources.store)

    def charge(self, usage: Usage) -> None:
        """Add to the cost of this call, and of the call that it is part of."""
        self.usage += usage
        if self._parent:
            self._parent.charge(usage)

    def reuse(self, cost: Cost | None, since: float) -> None:
        """Note that an output which it has waited for `since` then was made at another call's cost."""
        if cost:
            self._save(cost.usage)
            self.would_have_waited(cost.seconds, since)

    def would_have_waited(self, seconds: float, since: float) -> None:
        """Note that with nothing cached, the wait that began at `since` would have lasted `seconds`."""
        self.saved_s += max(0, seconds - (self.clock.time() - since))

    def _save(self, usage: Usage | None) -> None:
        self._saved.append(usage)
        if self._parent:
            self._parent._save(usage)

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


@contextmanager
def collecting_calls() -> Iterator[list[Call]]:
    """Give the calls that start in this context, whatever their client. They count as part of a batch."""
    calls: list[Call] = []
    token = _collected.set(calls)
    try:
        yield calls
    finally:
        _collected.reset(token)
