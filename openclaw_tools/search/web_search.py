"""`web_search`: a search, and if the developer asks for it, the reading of its pages."""

import copy
import math
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from typing import Any, Self

from openclaw_tools.call.arguments import Parameter, integer
from openclaw_tools.call.call import Call
from openclaw_tools.call.filters import SIGNATURE, SearchFilters
from openclaw_tools.call.locales import WORLDWIDE
from openclaw_tools.call.steps import Operation, Plan
from openclaw_tools.call.store.names import search_names
from openclaw_tools.call.throttles import Throttles
from openclaw_tools.common.json import Json
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.fetch.web_fetch import WholePage
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.output.shapes import SearchOutput
from openclaw_tools.providers.kit.provider import Setup
from openclaw_tools.providers.kit.request import SearchRequest
from openclaw_tools.search.chain import Chain, choose_chain
from openclaw_tools.settings import Settings

DEFAULT_CHARS = 6000

_BRAVE_RANGE = re.compile(r"\s*([\d-]{10})\s*to\s*([\d-]{10})\s*")


def _read_page_count(value: object) -> int:
    if not isinstance(value, int) or value < 0:
        raise ValueError("True, False or a number of pages")
    return MAX_ROWS if value is True else int(value)


_SIGNATURE = SIGNATURE.extended(
    fetch_pages=Parameter({"type": "integer"}, _read_page_count, developer_only=True),
    max_chars=integer("", 1, developer_only=True),
)


class SearchArguments(SearchFilters, total=False):
    """The keywords of a search: the `SearchFilters`, and these two.

    Attributes:
        fetch_pages: True reads the page of every hit, and a number the first so many. Each row's `snippet`
            then holds that page's share of the best passages of all the pages.
        max_chars: The limit for all snippets together. With `fetch_pages`, the default is 6,000.
    """

    fetch_pages: bool | int
    max_chars: int | None


class WebSearch(Operation[SearchOutput]):
    """The `web_search` tool. `chain` replaces the client's own providers."""

    name = "web_search"

    def __init__(self, settings: Settings, limit: DomainLimit, chain: Chain | None = None) -> None:
        self.chain = chain or choose_chain(settings, settings.pinned, limit)
        setups, search = self.chain.setups, settings.config.search
        self.obstacle = self.chain.obstacle
        self.label = setups[0].provider.id if setups else "web_search"
        # The first provider's: a filter that only a fallback has would steer calls away from the first.
        self.signature = _SIGNATURE.only(_arguments_of(setups[0]) if setups else ["query"])
        self._settings = settings
        self._limit = limit
        self._names = search_names(setups)
        self._credentials = [setup.credential for setup in setups]
        # A provider's own store may change at any time, and may hold what is not for a shared cache.
        has_store = any(setup.provider.can("stored_page") for setup in setups)
        self._ttl = 0 if has_store else settings.ttl(search.cache_ttl_minutes)
        slowest = max((setup.provider.timeout for setup in setups), default=0)
        self._timeout = settings.timeout or search.timeout_seconds or slowest
        self._limits_each_page = False
        # A key that was set for a model must not turn search and read off.
        self._skips_answers = settings.pinned is None and len({setup.kind for setup in setups}) > 1

    @cached_property
    def limiting_each_page(self) -> Self:
        """The same search, with `max_chars` as a limit for every page, as the retrievers have it."""
        search = copy.copy(self)
        search._limits_each_page = True
        return search

    def capacity(self, throttles: Throttles) -> float:
        """How many calls of a batch are worth having under way, at the rate of the provider that answers."""
        rate = throttles.rate(self.chain.serving)
        return max(1, math.floor(rate * self._timeout / 4)) if rate else math.inf

    def obstacle_to(self, fixed: Mapping[str, Any]) -> Obstacle | None:
        if fixed.get("fetch_pages") and self._reading_obstacle:
            return self._reading_obstacle
        try:
            return self.chain.obstacle_to(self._request(self._repair({"query": "any", **fixed})))
        except Failure as failure:
            return Obstacle(Cause.INVALID, failure.advice)

    def plan(self, call: Call, arguments: Mapping[str, Any]) -> Plan[SearchOutput]:
        if self.obstacle:
            raise Failure("no_provider", self.obstacle)
        asked = self._repair(arguments)
        pages = asked.get("fetch_pages", 0)
        if pages and self._reading_obstacle:
            raise Failure("blocked", self._reading_obstacle)
        request = self._request(asked)
        needs_rows = True if pages and self._skips_answers else None
        plan: Plan[SearchOutput] = Plan(
            label=self.label,
            produce=partial(self.chain.search, request=request, needs_rows=bool(needs_rows)),
            name=self._names(call.scope.name, {**vars(request), "needs_rows": needs_rows}),
            ttl=self._ttl,
            timeout=self._timeout,
            credentials=self._credentials,
        )
        if pages or "max_chars" in asked:
            plan.refine = partial(self._read, asked=asked, started=time.monotonic())
        return plan

    @cached_property
    def _whole_page(self) -> WholePage:
        return WholePage(self._settings, self._limit)

    @property
    def _reading_obstacle(self) -> Obstacle | None:
        obstacle = self._whole_page.obstacle
        return Obstacle(obstacle.cause, f"fetch_pages cannot be used. {obstacle}") if obstacle else None

    def _repair(self, arguments: Mapping[str, Any]) -> Json:
        freshness = arguments.get("freshness")
        has_dates = arguments.get("date_after") or arguments.get("date_before")
        if isinstance(freshness, str) and not has_dates and (span := _BRAVE_RANGE.fullmatch(freshness)):
            arguments = {**arguments, "freshness": None, "date_after": span[1], "date_before": span[2]}
        return self.signature.repair(arguments)

    def _request(self, asked: Json) -> SearchRequest:
        """What a provider is asked, inside the domain limit. Raises a `Failure` if the filters conflict."""
        fields = {name: value for name, value in asked.items() if name in SIGNATURE.known}
        fields.setdefault("count", self._settings.count)
        if "freshness" in asked and ("date_after" in asked or "date_before" in asked):
            raise Failure(
                "bad_request", "freshness cannot be combined with date_after or date_before. Keep one."
            )
        if asked.get("date_after", date.min) > asked.get("date_before", date.max):
            raise Failure("bad_request", "date_after is later than date_before. Swap them.")
        if asked.get("country") == WORLDWIDE:
            fields |= {"country": None, "worldwide": True}
        entries = fields.pop("domain_filter", ())
        if entries or self._limit:
            include = [entry for entry in entries if not entry.startswith("-")]
            exclude = [entry[1:] for entry in entries if entry.startswith("-")]
            fields["include"], fields["exclude"] = self._limit.narrow(include, exclude)
        return SearchRequest(**fields)

    async def _read(self, call: Call, found: SearchOutput, asked: Json, started: float) -> SearchOutput:
        if found.kind == "answer" and asked.get("fetch_pages"):
            return replace(
                found, notes=(*found.notes, f"{found.provider} gives an answer, so no page was read.")
            )
        if found.kind != "results" or not found.results:
            return found
        from openclaw_tools.search.reading import Allowance, read_pages  # a plain search needs no ranker

        allowance = Allowance(
            pages=asked.get("fetch_pages", 0),
            max_chars=asked.get("max_chars", DEFAULT_CHARS),
            each_page=self._limits_each_page,
            language=asked.get("search_lang") or asked.get("language"),
        )
        read = await read_pages(call, found, allowance, self._whole_page, self._settings)
        return replace(read, took_ms=round(1000 * (time.monotonic() - started + call.saved_s)))


def _arguments_of(setup: Setup) -> list[str]:
    return ["query", "count", *setup.filters] if setup.kind == "results" else ["query", *setup.filters]
