"""Each request to a provider: it waits for its key and the budgets, and is accounted for however it ends."""

import asyncio
import time
from typing import Self

from openclaw_tools.call.budget import OverBudget, check
from openclaw_tools.call.call import Call
from openclaw_tools.call.throttles import Account
from openclaw_tools.common.log import logger
from openclaw_tools.net.messages import Reply
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.usage import Usage
from openclaw_tools.providers.kit.provider import Provider

_ONE_REQUEST = Usage(requests=1)


async def admit(
    call: Call, provider: Provider, account: Account, endpoint: str, deadline: float
) -> "Receipt":
    """Wait until the key and the budgets allow one more request. Raises `Failure` if they will not."""
    rate = call.resources.throttles.rate(provider.id)
    if rate or call.budgets or account.is_held_back:
        try:
            with call.queueing():
                await _queue(call, account, endpoint, rate, deadline)
        except OverBudget:
            call.mark_over_budget()
            raise
    return Receipt(call, provider, account, endpoint)


async def _queue(call: Call, account: Account, endpoint: str, rate: float | None, deadline: float) -> None:
    has_turn = False
    while True:  # after every wait, what was true before it may have changed
        check(call.budgets)
        account.check(endpoint)
        wait = account.retry_after.rest(deadline - call.clock.time())
        committed = [budget for budget in call.budgets if budget.is_committed]
        if wait:
            await asyncio.sleep(wait)
        elif committed:
            await committed[0].next_settlement()
        elif has_turn:
            return
        else:
            if account.backoff.is_slowed:
                await account.backoff.turn()
            if rate:
                await call.resources.store.pace(account.name, rate, deadline - call.clock.time())
        has_turn = not (wait or committed)


class Receipt:
    """A context manager around one request. It tells the call, the budgets, the key's account and the hook.

    Attributes:
        usage: The credits, tokens or money that the vendor reported. The request itself is counted here.
        arrived: False if the request failed before the vendor could see it.
    """

    def __init__(self, call: Call, provider: Provider, account: Account, endpoint: str) -> None:
        self.usage: Usage | None = None
        self.arrived = True
        self._call = call
        self._provider = provider
        self._account = account
        self._endpoint = endpoint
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

    def __enter__(self) -> Self:
        self._call.events.requesting(self._provider.id, self._endpoint)
        self._call.charge(_ONE_REQUEST)  # now, since a search may not wait for the end of a page's request
        for budget in self._call.budgets:
            budget.begin(self._provider.id)
        self._began = time.monotonic()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        took_ms = round(1000 * (time.monotonic() - self._began), 1)
        usage = _ONE_REQUEST if self.arrived else Usage()
        if self.usage:
            usage = Usage(1, self.usage.credits, self.usage.tokens, self.usage.cost_usd)
        correction = Usage(usage.requests - 1, usage.credits, usage.tokens, usage.cost_usd)
        self._call.charge(correction)
        for budget in self._call.budgets:
            budget.settle(self._provider.id, correction, succeeded=error is None and self.arrived)
        if error is None:
            self._account.accepted(self._endpoint)
        elif isinstance(error, Failure):
            self._remember(error)
        self._call.events.responded(self._provider.id, self._status, took_ms, usage)

    def _remember(self, failure: Failure) -> None:
        may_be_the_page = failure.status == 403 and self._provider.can("fetch")
        if failure.reason in ("auth", "quota") and not may_be_the_page:
            self._account.refused(self._endpoint, failure)
        self._account.retry_after.remember(failure)
