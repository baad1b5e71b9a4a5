"""`web_search`: the providers of a chain, tried in turn behind the cache."""

import asyncio
import math
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from cachetools import LRUCache

from openclaw_tools.common.loop import Pending, Ready
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.output.shapes import ErrorOutput, SearchOutput
from openclaw_tools.runtime.accounts import COOLDOWN_S, MAX_ACCOUNTS
from openclaw_tools.runtime.api import Api
from openclaw_tools.runtime.calls import Call, current_call
from openclaw_tools.runtime.context import ClientContext
from openclaw_tools.runtime.filters import SIGNATURE
from openclaw_tools.runtime.provider import Setup
from openclaw_tools.runtime.request import SearchRequest
from openclaw_tools.search.arguments import read_request
from openclaw_tools.search.choice import Chain
from openclaw_tools.search.payload import local_filters, read_payload
from openclaw_tools.store.names import EntryNames


class Searcher:
    """Runs searches on the first provider of a chain that is able to, and falls back to the others."""

    def __init__(self, chain: Chain, context: ClientContext) -> None:
        self.setups = chain.setups
        self.obstacle = chain.obstacle
        self._context = context
        self._cooling_until: LRUCache[tuple[str, str], float] = LRUCache(MAX_ACCOUNTS)
        self._answered_at: LRUCache[tuple[str, str], float] = LRUCache(MAX_ACCOUNTS)
        self._serving = self.setups[0].provider.id if self.setups else ""
        self._names = EntryNames("web_search", self.setups)
        self._ttl = context.ttl(context.config.search.cache_ttl_minutes)
        self.timeout = (
            context.timeout
            or context.config.search.timeout_seconds
            or max((setup.provider.timeout for setup in self.setups), default=0)
        )
        # The first provider's: a filter that only a fallback has would steer calls away from the first.
        self.signature = SIGNATURE.only(_arguments_of(self.setups[0]) if self.setups else ["query"])

    @property
    def capacity(self) -> float:
        """How many calls may be under way before the answering provider's pacing would time one out."""
        rate = self._context.resources.rate(self._serving)
        return max(1, rate * self.timeout / 4) if rate else math.inf

    def obstacle_to(self, fixed: Mapping[str, Any]) -> str | None:
        """Why no provider could run a search with these filters."""
        try:
            request = read_request({"query": "any", **fixed}, self._context, self.signature)
        except Failure as failure:
            return failure.advice
        obstacles = [_obstacle(setup, request) for setup in self.setups]
        return obstacles[0] if obstacles and all(obstacles) else None

    def start(self, arguments: Mapping[str, Any]) -> Pending[SearchOutput]:
        if self.obstacle:
            return Ready(ErrorOutput(provider="web_search", reason="no_provider", advice=self.obstacle))
        context = self._context
        try:
            request = read_request(arguments, context, self.signature)
        except Failure as failure:
            return Ready(failure.to_output(self.setups[0].provider.id))
        key = self._names.of(context.resources.network.scope().name, vars(request))
        return context.resources.cache.get_or_compute(
            key, partial(self._search, request), ttl=self._ttl, timeout=self.timeout, setups=self.setups
        )

    async def _search(self, request: SearchRequest, deadline: float) -> SearchOutput:
        obstacles = [_obstacle(setup, request) for setup in self.setups]
        able = [setup for setup, obstacle in zip(self.setups, obstacles, strict=True) if not obstacle]
        if not able:
            return ErrorOutput(provider=self.setups[0].provider.id, reason="bad_request", advice=obstacles[0])
        if len(self.setups) == 1:
            return await self._context.resources.call_provider(able[0], partial(_ask, request), deadline)
        return await self._try_in_turn(request, able, obstacles[0], deadline)

    async def _try_in_turn(
        self, request: SearchRequest, untried: list[Setup], obstacle: str, deadline: float
    ) -> SearchOutput:
        """`obstacle` says why the preferred provider is not among these, if it is not."""
        resources = self._context.resources
        call, clock = current_call.get(), asyncio.get_running_loop().time
        errors: list[ErrorOutput] = []
        while untried:
            setup = await self._next(untried, call)
            untried.remove(setup)
            if errors:
                resources.events.falling_back(setup.provider.id, errors[-1].provider, errors[-1].reason)
            began, queued_before = clock(), call.queued_s
            own_deadline = (began + deadline) / 2 if untried else deadline
            account = await _account_of(setup, call, own_deadline)
            output = await resources.call_provider(setup, partial(_ask, request), own_deadline)
            if call.over_budget:
                return replace(output, notes=(*output.notes, *(f"{_summary(error)}." for error in errors)))
            if output.kind != "error":
                self._cooling_until.pop(account, None)
                self._answered_at[account] = clock()
                self._serving = setup.provider.id
                return output if setup is self.setups[0] else self._explain(output, errors, obstacle)
            # It is our doing if a call waited for its turn, or for a connection while others were answered.
            was_queued = call.queued_s - queued_before > (own_deadline - began) / 2
            held_up = output.reason == "timeout" and (was_queued or self._answered_at.get(account, 0) > began)
            if output.reason != "bad_request" and not held_up:
                self._cooling_until[account] = time.monotonic() + COOLDOWN_S
            errors.append(output)
        first, *others = errors
        return replace(first, notes=(*first.notes, *(f"{_summary(error)} too." for error in others)))

    async def _next(self, untried: list[Setup], call: Call) -> Setup:
        """The first provider that has not failed lately with the caller's key, or else the first."""
        if len(untried) > 1:
            halfway = (asyncio.get_running_loop().time() + call.deadline) / 2
            for setup in untried:
                if self._cooling_until.get(await _account_of(setup, call, halfway), 0) <= time.monotonic():
                    return setup
        return untried[0]

    def _explain(self, output: SearchOutput, errors: list[ErrorOutput], obstacle: str) -> SearchOutput:
        preferred = self.setups[0].provider.id
        why = (
            ", ".join(map(_summary, errors))
            or f"{preferred} {'cannot run this search' if obstacle else 'failed recently'}"
        )
        return replace(output, notes=(f"{why}; {output.provider} answered instead.", *output.notes))


async def _account_of(setup: Setup, call: Call, deadline: float) -> tuple[str, str]:
    return setup.provider.id, await call.keys.identify(setup.credential, deadline)


async def _ask(request: SearchRequest, api: Api) -> SearchOutput:
    # Rows that a local filter drops would leave the caller short.
    asked = replace(request, count=MAX_ROWS) if local_filters(request, api) else request
    return read_payload(await api.setup.provider.search(asked, api), request, api)


def _arguments_of(setup: Setup) -> list[str]:
    return ["query", "count", *setup.filters] if setup.kind == "results" else ["query", *setup.filters]


def _obstacle(setup: Setup, request: SearchRequest) -> str:
    provider = setup.provider
    if absent := [name for name in request.filters if name not in setup.filters]:
        offered = f"It offers: {', '.join(setup.filters)}." if setup.filters else "It offers no filters."
        return f"{provider.id} does not support {', '.join(absent)}. Search again without. {offered}"
    if provider.max_query and len(request.query) > provider.max_query:
        return f"{provider.id} takes a query of at most {provider.max_query} characters. Shorten it."
    return ""


def _summary(error: ErrorOutput) -> str:
    return f"{error.provider} failed ({error.reason})"
