"""How fast each key may send to its provider, and how fast each site may be asked."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Hashable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

from openclaw_tools.call.clock import Clock
from openclaw_tools.call.keys import fingerprint
from openclaw_tools.net.messages import Origin
from openclaw_tools.output.failure import Failure

RateLimit = float | Mapping[str, float] | None
"""Requests a second to each provider, or a mapping by provider id."""

COOLDOWN_S = 60
MAX_ACCOUNTS = 4096  # a client forgets the key, or the site, that was used least recently
REQUESTS_PER_HOST = 6

_REFUSALS_TO_STOP = 3
_PAUSE_S = 5  # calls this far apart are no batch, and the account may have been put right in between
_LONGEST_WAIT_S = 3600  # so that one absurd header cannot end a service
_FIRST_GAP_S = 0.05
_SUCCESSES_TO_HALVE = 3


class Throttles:
    """A client's rate limits, and what it remembers of each key and each site."""

    def __init__(self, rate_limit: RateLimit) -> None:
        self._rate_limit = rate_limit
        self._accounts: LRUCache[str, Account] = LRUCache(MAX_ACCOUNTS)
        self._site_delays: LRUCache[Hashable, RetryAfter] = LRUCache(MAX_ACCOUNTS)
        self._hosts: WeakValueDictionary[Origin, HostSlots] = WeakValueDictionary()

    def rate(self, provider: str) -> float | None:
        """Requests a second for each of the provider's keys."""
        limit = self._rate_limit
        return limit.get(provider) if isinstance(limit, Mapping) else limit

    @property
    def host_rate(self) -> float | None:
        """Requests a second to each site. A plain number in `rate_limit` is for providers only."""
        return self.rate("web_fetch") if isinstance(self._rate_limit, Mapping) else None

    def account(self, provider: str, key: str) -> "Account":
        name = f"{provider}:{fingerprint(key)}"  # the key itself is not kept
        try:
            return self._accounts[name]
        except KeyError:
            return self._accounts.setdefault(name, Account(name))

    def retry_after(self, origin: Origin, visitor: Hashable) -> "RetryAfter":
        """What a site has asked of one visitor. Another, who is signed in otherwise, need not wait."""
        return self._site_delays.setdefault((origin, visitor), RetryAfter("site"))

    def slots(self, origin: Origin) -> "HostSlots":
        return self._hosts.setdefault(origin, HostSlots())


class HostSlots:
    """The few requests that one site is sent at once, so that a site that hangs holds up no other."""

    def __init__(self) -> None:
        self._free = asyncio.Semaphore(REQUESTS_PER_HOST)
        self._answered_at = -math.inf

    @asynccontextmanager
    async def hold(self, clock: Clock) -> AsyncIterator[None]:
        """Take a slot for a block. The wait costs a call only the time since the site last answered.

        So any number of calls get their turn at a healthy site, and all end on time at one that hangs.
        """
        began = time.monotonic()
        with clock.stopped(lambda: self._answered_at - began):
            await self._free.acquire()
        try:
            yield
        finally:
            self._free.release()

    def answered(self) -> None:
        self._answered_at = time.monotonic()


class RetryAfter:
    """The wait that a provider or a site has asked for."""

    def __init__(self, asker: str) -> None:
        self._asker = asker
        self._failure: Failure | None = None
        self._until = 0.0

    @property
    def is_pending(self) -> bool:
        return self._until > time.monotonic()

    def remember(self, failure: Failure) -> None:
        """Keep the wait of a failure that says "too many requests" or "unavailable", if it names one."""
        if failure.retry_after and failure.reason in ("rate_limit", "network"):
            self._failure = replace(failure)  # without its traceback
            self._until = max(self._until, time.monotonic() + min(failure.retry_after, _LONGEST_WAIT_S))

    def rest(self, seconds_left: float) -> float:
        """What is left of the wait. Raises the failure again if the call has less time than that."""
        wait = max(0, self._until - time.monotonic())
        if self._failure and wait and wait >= seconds_left:
            remark = f"since the {self._asker} asked to wait another {math.ceil(wait)} s."
            raise _repeated(self._failure, remark)
        return wait


class Backoff:
    """Spaces out all the calls of one key after a 429, and lets them speed up as requests get through."""

    def __init__(self) -> None:
        self._next_turn = 0.0
        self._gap = 0.0
        self._successes = 0
        self._queue = asyncio.Lock()

    @property
    def is_slowed(self) -> bool:
        return bool(self._gap) or self._next_turn > time.monotonic()

    async def turn(self) -> None:
        async with self._queue:
            while (delay := self._next_turn - time.monotonic()) > 0:  # noqa: ASYNC110  (a 429 moves it)
                await asyncio.sleep(delay)
            self._next_turn = time.monotonic() + self._gap

    def refused(self, wait: float) -> None:
        self._next_turn = max(self._next_turn, time.monotonic() + wait)
        self._gap = min(max(2 * self._gap, _FIRST_GAP_S), wait, 1.0)
        self._successes = 0

    def accepted(self) -> None:
        self._successes += 1
        if self._successes % _SUCCESSES_TO_HALVE == 0:
            self._gap = self._gap / 2 if self._gap > _FIRST_GAP_S / 8 else 0


@dataclass
class _Refusals:
    """A run of requests that one endpoint refused for their key or quota."""

    endpoint: str
    failure: Failure
    count: int
    until: float
    last_call: float

    def stop_requests(self, now: float) -> bool:
        return self.count >= _REFUSALS_TO_STOP and now < min(self.until, self.last_call + _PAUSE_S)


class Account:
    """One key at one provider: how fast it may send, and whether sending is of any use.

    Attributes:
        name: Stands for it in a shared store.
        state: What the provider's code keeps between calls.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.state: dict[str, Any] = {}
        self.backoff = Backoff()
        self.retry_after = RetryAfter("provider")
        self._refusals: _Refusals | None = None

    @property
    def is_held_back(self) -> bool:
        """Whether the next request may have to wait, or not be sent."""
        return bool(self._refusals) or self.retry_after.is_pending or self.backoff.is_slowed

    def check(self, endpoint: str) -> None:
        """Raise the last failure again if the endpoint keeps refusing this key."""
        now, refusals = time.monotonic(), self._refusals
        if refusals and refusals.endpoint == endpoint and refusals.stop_requests(now):
            refusals.last_call = now
            raise _repeated(refusals.failure, "since the last ones were refused.")

    def accepted(self, endpoint: str) -> None:
        self.backoff.accepted()
        if self._refusals and self._refusals.endpoint == endpoint:
            self._refusals = None

    def refused(self, endpoint: str, failure: Failure) -> None:
        """Note that the key or its quota was refused."""
        now, earlier = time.monotonic(), self._refusals
        count = earlier.count + 1 if earlier and earlier.endpoint == endpoint else 1
        self._refusals = _Refusals(endpoint, replace(failure), count, now + COOLDOWN_S, now)


def _repeated(failure: Failure, why: str) -> Failure:
    return replace(failure, advice=f"{failure.advice} No request was sent, {why}", attempts=1)
