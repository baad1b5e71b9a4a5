"""`x_search`: posts on X, through Grok."""

from dataclasses import replace
from datetime import date
from typing import Any

from openclaw_tools.call.arguments import Signature, parameters_of
from openclaw_tools.call.filters import QUERY, XFilters
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.settings import X_SEARCH_SECTION
from openclaw_tools.dedicated.base import DedicatedTool
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import Output
from openclaw_tools.providers import Api, SearchRequest, Setup, day_after
from openclaw_tools.providers.grok import DEFAULT_MODEL, SIGN_IN, STORED_KEY, Grok, ask_grok
from openclaw_tools.providers.kit.setup import secret_obstacle
from openclaw_tools.search.payload import read_payload


class _GrokOnX(Grok):
    """Here a configured key comes before a sign-in, and `xSearch` may have a base URL of its own."""

    @property
    def key_sources(self) -> tuple[str, ...]:
        return (f"{self.section}.apiKey", SIGN_IN, STORED_KEY, *self.env)

    @property
    def base_url_sources(self) -> tuple[str, ...]:
        return (f"{X_SEARCH_SECTION}.baseUrl", *super().base_url_sources)


class XSearch(DedicatedTool):
    name = "x_search"
    label = "xai"
    provider_id = "grok"
    signature = Signature(query=QUERY, **parameters_of(XFilters))

    @property
    def cache_minutes(self) -> float:
        return self.settings.config.x_search.cache_ttl_minutes

    @property
    def default_timeout(self) -> float:
        return self.settings.config.x_search.timeout_seconds

    def set_up(self) -> Setup:
        settings = self.settings.config.x_search
        given = self.settings.overrides.get(self.provider_id)
        keywords = (given and given.options) or {}
        options = {
            "model": keywords.get("model") or settings.model or DEFAULT_MODEL,
            "model_setting": f"{X_SEARCH_SECTION}.model",
            "inline_citations": keywords.get("inline_citations", settings.inline_citations),
            "max_turns": settings.max_turns,
        }
        return replace(self.settings.set_up(_GrokOnX()), options=options)

    def own_obstacle(self) -> Obstacle | None:
        if self.limit.obstacle("x.com"):
            advice = (
                "x_search reads x.com, which allowed_domains or blocked_domains rules out. Change that list."
            )
            return Obstacle(Cause.DOMAIN_LIMIT, advice)
        if "tools.web.x_search" in self.settings.config.legacy:  # they may turn it off
            advice = "The settings of x_search are in a legacy place. Run `openclaw-tools doctor --fix`."
            return Obstacle(Cause.NOT_SET_UP, advice)
        return secret_obstacle(self.setup)

    def prepare(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if "allowed_x_handles" in arguments and "excluded_x_handles" in arguments:
            raise Failure(
                "bad_request", "allowed_x_handles cannot be combined with excluded_x_handles. Keep one."
            )
        if arguments.get("from_date", date.min) > arguments.get("to_date", date.max):
            raise Failure("bad_request", "from_date is later than to_date. Swap them.")
        return {name: value for name, value in arguments.items() if value}

    async def run(self, arguments: dict[str, Any], api: Api) -> Output:
        query, tool = arguments["query"], {"type": "x_search", **arguments, "query": None}
        if "to_date" in arguments:
            # xAI searches up to, but not including, its `to_date`. An older guide said otherwise.
            tool["to_date"] = day_after(arguments["to_date"])
        payload = await ask_grok(api, query, tool, api.options["max_turns"])
        return read_payload(payload, SearchRequest(query), api, source="x_search")
