"""Each request to a provider: it waits for its key and the budgets, and is accounted for however it ends."""

import asyncio
import time
from typing import Self

from openclaw_tools.call.budget import PRICED, OverBudget, Reservation
from openclaw_tools.call.call import Call
from openclaw_tools.call.throttles import Account
from openclaw_tools.common.log import logger
from openclaw_tools.net.messages import Reply
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.usage import Usage
from openclaw_tools.providers.kit.provider import Provider

_ONE_REQUEST = Usage(requests=1)
_WAIT_FOR_STORE_S = 1


async def admit(
    call: Call, provider: Provider, account: Account, endpoint: str, deadline: float
) -> "Receipt":
    """Wait until the key and the budgets allow one more request. Raises `Failure` if they will not."""
    budgets, rate = call.caller.budgets, call.resources.throttles.rate(provider.id)
    if not (budgets or rate or account.is_held_back):
        return Receipt(call, provider, account, endpoint)
    try:
        with call.queueing():
            while True:  # after every wait, what was true before it may have changed
                await _turn(call, account, endpoint, rate, deadline)
                place = Reservation(budgets, call.store_of, provider.id, deadline - call.clock.time())
                if await place.take():
                    return Receipt(call, provider, account, endpoint, place if budgets else None)
    except OverBudget:
        call.mark_over_budget()
        raise


async def _turn(call: Call, account: Account, endpoint: str, rate: float | None, deadline: float) -> None:
    """Return when the key may send. A request that would be refused raises, and takes no turn."""
    has_turn = False
    while True:
        for budget in call.caller.budgets:
            budget.check()
        account.check(endpoint)
        if wait := account.retry_after.rest(deadline - call.clock.time()):
            await asyncio.sleep(wait)
        elif has_turn:
            return
        else:
            if account.backoff.is_slowed:
                await account.backoff.turn()
            if rate:
                await call.resources.store.pace(account.name, rate, deadline - call.clock.time())
        has_turn = not wait


class Receipt:
    """A context manager around one request. It tells the call, the budgets, the key's account and the hook.

    Attributes:
        usage: The credits, tokens or money that the vendor reported. The request itself is counted here.
        arrived: False if the request failed before the vendor could see it.
    """

    def __init__(
        self,
        call: Call,
        provider: Provider,
        account: Account,
        endpoint: str,
        place: Reservation | None = None,
    ) -> None:
        self.usage: Usage | None = None
        self.arrived = True
        self._call = call
        self._provider = provider
        self._account = account
        self._endpoint = endpoint
        self._place = place
        self._status: int | None = None

    def read(self, reply: Reply) -> None:
        self._status = reply.status
        if reply.is_redirect:  # the request is counted where it arrives
            self.arrived = False
            return
        try:
            self.usage = self._provider.usage(reply)
        except Exception as error:  # the results have been paid for, so they are not thrown away
            logger.warning("%s could not read a reply's usage (%s)", self._provider.id, type(error).__name__)

    async def __aenter__(self) -> Self:
        self._call.events.requesting(self._provider.id, self._endpoint)
        self._call.charge(_ONE_REQUEST)  # now, since a search may not wait for the end of a page's request
        self._began = time.monotonic()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        took_ms = round(1000 * (time.monotonic() - self._began), 1)
        usage = _ONE_REQUEST if self.arrived else Usage()
        if self.usage:
            usage = Usage(1, self.usage.credits, self.usage.tokens, self.usage.cost_usd)
        self._call.charge(Usage(usage.requests - 1, usage.credits, usage.tokens, usage.cost_usd))
        if error is None:
            self._account.accepted(self._endpoint)
        elif isinstance(error, Failure):
            self._remember(error)
        self._call.events.responded(self._provider.id, self._status, took_ms, usage)
        if self._place:
            await self._settle(self._place, usage, error)

    async def _settle(self, place: Reservation, usage: Usage, error: BaseException | None) -> None:
        succeeded = error is None and self.arrived
        settling = place.settle(usage, succeeded=succeeded)
        if succeeded:
            self._warn_if_unpriced(usage)
        if not isinstance(error, asyncio.CancelledError):
            await asyncio.wait([settling], timeout=min(_WAIT_FOR_STORE_S, self._call.seconds_left / 2))

    def _warn_if_unpriced(self, usage: Usage) -> None:
        for budget in self._call.caller.budgets:
            limited = [figure for figure in PRICED if figure in budget.limits]
            if limited and all(getattr(usage, figure) is None for figure in limited):
                self._call.resources.warn_once(
                    f"{self._provider.id} reports no {' or '.join(limited)}, so that limit of a budget "
                    "cannot stop it. Limit its requests too."
                )

    def _remember(self, failure: Failure) -> None:
        may_be_the_page = failure.status == 403 and self._provider.can("fetch")
        if failure.reason in ("auth", "quota") and not may_be_the_page:
            self._account.refused(self._endpoint, failure)
        self._account.retry_after.remember(failure)
