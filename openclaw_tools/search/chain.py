"""The providers that a search may ask, and falling back from one to the next."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cachetools import LRUCache

from openclaw_tools.call.call import Call
from openclaw_tools.call.throttles import COOLDOWN_S, MAX_ACCOUNTS
from openclaw_tools.common.log import logger
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.config.policy import switch_obstacle
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.output.shapes import ErrorOutput, SearchOutput
from openclaw_tools.providers import registry
from openclaw_tools.providers.choice import nothing_detected, stale_advice
from openclaw_tools.providers.kit.api import Api, run_provider
from openclaw_tools.providers.kit.provider import Provider, Setup
from openclaw_tools.providers.kit.request import SearchRequest
from openclaw_tools.providers.kit.setup import check_settings, secret_obstacle
from openclaw_tools.search.payload import local_filters, read_payload
from openclaw_tools.settings import Settings

_KEY_FREE = (
    "Or name a provider that needs no key: parallel-free, firecrawl-free, duckduckgo, ollama or codex."
)


class Chain:
    """Runs a search on the first provider that is able to, and falls back to the others.

    Attributes:
        obstacle: Why there are no providers.
        serving: The id of the provider that answered last.
    """

    def __init__(self, setups: Sequence[Setup] = (), obstacle: Obstacle | None = None) -> None:
        self.setups = tuple(setups)
        self.obstacle = obstacle
        self.serving = setups[0].provider.id if setups else ""
        self._cooling_until: LRUCache[tuple[str, str], float] = LRUCache(MAX_ACCOUNTS)
        self._answered_at: LRUCache[tuple[str, str], float] = LRUCache(MAX_ACCOUNTS)

    def obstacle_to(self, request: SearchRequest) -> Obstacle | None:
        """Why no provider can run a search."""
        obstacles = [_obstacle(setup, request) for setup in self.setups]
        return obstacles[0] if obstacles and all(obstacles) else None

    async def search(self, call: Call, request: SearchRequest, *, needs_rows: bool = False) -> SearchOutput:
        """With `needs_rows`, a provider that gives an answer is asked only if no other is able to search."""
        able = [setup for setup in self.setups if not _obstacle(setup, request)]
        if not able:
            advice = str(self.obstacle_to(request))
            return ErrorOutput(provider=self.setups[0].provider.id, reason="bad_request", advice=advice)
        if len(self.setups) == 1:
            return await run_provider(call, able[0], partial(_ask, request), call.deadline)
        with_rows = [setup for setup in able if setup.kind == "results" or not needs_rows]
        return await self._try_in_turn(call, request, with_rows or able)

    async def _try_in_turn(self, call: Call, request: SearchRequest, able: list[Setup]) -> SearchOutput:
        untried = list(able)
        errors: list[ErrorOutput] = []
        while untried:
            setup = await self._next(call, untried)
            untried.remove(setup)
            if errors:
                call.events.falling_back(setup.provider.id, errors[-1].provider, errors[-1].reason)
            output = await self._try(call, request, setup, call.halfway if untried else call.deadline)
            if call.over_budget:
                return replace(output, notes=(*output.notes, *(f"{_summary(error)}." for error in errors)))
            if output.kind != "error":
                return output if setup is self.setups[0] else self._explained(output, able, errors)
            errors.append(output)
        first, *others = errors
        return replace(first, notes=(*first.notes, *(f"{_summary(error)} too." for error in others)))

    async def _next(self, call: Call, untried: list[Setup]) -> Setup:
        """The first provider that has not failed lately with the caller's key, or else the first."""
        if len(untried) > 1:
            halfway = call.halfway
            for setup in untried:
                if self._cooling_until.get(await _account_of(call, setup, halfway), 0) <= time.monotonic():
                    return setup
        return untried[0]

    async def _try(self, call: Call, request: SearchRequest, setup: Setup, deadline: float) -> SearchOutput:
        """Ask one provider, and remember how it did."""
        began, seconds, queued_before = time.monotonic(), deadline - call.clock.time(), call.queued_s
        account = await _account_of(call, setup, deadline)
        output = await run_provider(call, setup, partial(_ask, request), deadline)
        if output.kind != "error":
            self._cooling_until.pop(account, None)
            self._answered_at[account] = time.monotonic()
            self.serving = setup.provider.id
            return output
        # It is our doing if a call waited for its turn, or for a connection while others were answered.
        was_queued = call.queued_s - queued_before > seconds / 2
        held_up = output.reason == "timeout" and (was_queued or self._answered_at.get(account, 0) > began)
        if not (output.reason == "bad_request" or held_up or call.over_budget):
            self._cooling_until[account] = time.monotonic() + COOLDOWN_S
        return output

    def _explained(self, output: SearchOutput, able: list[Setup], errors: list[ErrorOutput]) -> SearchOutput:
        """The output, with a note of why the preferred provider did not give it."""
        preferred = self.setups[0]
        skipped = "failed recently" if able[0] is preferred else "cannot run this search"
        why = ", ".join(map(_summary, errors)) or f"{preferred.provider.id} {skipped}"
        return replace(output, notes=(f"{why}; {output.provider} answered instead.", *output.notes))


def choose_chain(settings: Settings, pinned: Sequence[Provider] | None, limit: DomainLimit) -> Chain:
    """Those of the pinned providers, or else of the detected ones, that are ready and keep to the limit."""
    config = settings.config
    if config.get("plugins.entries"):
        check_settings([*registry.all_providers(), *(pinned or ())], config)
    if switched_off := switch_obstacle("web_search", config):
        return Chain(obstacle=switched_off)
    if pinned is not None and not pinned:
        return Chain(obstacle=Obstacle(Cause.NOT_SET_UP, stale_advice(config)))

    providers = settings.detected() if pinned is None else pinned
    setups = [settings.set_up(provider) for provider in providers if provider.can("search")]
    obstacles = [secret_obstacle(setup) or settings.obstacle(setup) for setup in setups]
    ready = [setup for setup, obstacle in zip(setups, obstacles, strict=True) if not obstacle]
    if not ready:
        causes = list(filter(None, obstacles))
        advice = " ".join([*(causes or nothing_detected(config)), _KEY_FREE])
        return Chain(obstacle=Obstacle(causes[0].cause if causes else Cause.NOT_SET_UP, advice))
    for obstacle in filter(None, obstacles):
        logger.warning("%s It is left out of the fallback order.", obstacle)

    if usable := [setup for setup in ready if "domain_filter" in setup.filters or not limit]:
        return Chain(usable)
    names = ", ".join(setup.provider.id for setup in ready)
    advice = f"{names} cannot enforce {limit.keyword}. Use a provider that returns results, such as brave."
    return Chain(obstacle=Obstacle(Cause.DOMAIN_LIMIT, advice))


async def _account_of(call: Call, setup: Setup, deadline: float) -> tuple[str, str]:
    return setup.provider.id, await call.keys.identify(setup.credential, deadline - call.clock.time())


async def _ask(request: SearchRequest, api: Api) -> SearchOutput:
    # Rows that a local filter drops would leave the caller short.
    asked = replace(request, count=MAX_ROWS) if local_filters(request, api) else request
    return read_payload(await api.setup.provider.search(asked, api), request, api)


def _obstacle(setup: Setup, request: SearchRequest) -> Obstacle | None:
    provider = setup.provider
    if absent := [name for name in request.filters if name not in setup.filters]:
        offered = f"It offers: {', '.join(setup.filters)}." if setup.filters else "It offers no filters."
        advice = f"{provider.id} does not support {', '.join(absent)}. Search again without. {offered}"
        return Obstacle(Cause.UNSUPPORTED, advice)
    if provider.max_query and len(request.query) > provider.max_query:
        advice = f"{provider.id} takes a query of at most {provider.max_query} characters. Shorten it."
        return Obstacle(Cause.UNSUPPORTED, advice)
    return None


def _summary(error: ErrorOutput) -> str:
    return f"{error.provider} failed ({error.reason})"
