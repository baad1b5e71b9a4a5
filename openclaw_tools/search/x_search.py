"""`x_search`: posts on X, through Grok."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any, TypedDict

from openclaw_tools.config.settings import X_SEARCH_SECTION
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import within
from openclaw_tools.output.shapes import Output
from openclaw_tools.parameters import Signature, day, flag, strings
from openclaw_tools.providers import Api, SearchRequest, Setup
from openclaw_tools.providers.grok import DEFAULT_MODEL, SIGN_IN, STORED_KEY, Grok, ask_grok
from openclaw_tools.providers.setup import unavailable
from openclaw_tools.search.arguments import QUERY
from openclaw_tools.search.reading import read_payload
from openclaw_tools.search.vendor import VendorOperation

_HANDLE = re.compile(r"(?:(?:https?://)?(?:www\.)?(?:x|twitter)\.com/)?@?(\w{1,50})/?")


class XFilters(TypedDict, total=False):
    allowed_x_handles: Sequence[str] | None
    excluded_x_handles: Sequence[str] | None
    from_date: str | date | None
    to_date: str | date | None
    enable_image_understanding: bool | None
    enable_video_understanding: bool | None


def _read_handle(text: str) -> str:
    if not (match := _HANDLE.fullmatch(text)):
        raise ValueError("a list of X handles")
    return match[1]


class _GrokOnX(Grok):
    """Here a configured key comes before a sign-in, and `xSearch` may have a base URL of its own."""

    @property
    def key_sources(self) -> tuple[str, ...]:
        return (f"{self.section}.apiKey", SIGN_IN, STORED_KEY, *self.env)

    @property
    def base_url_sources(self) -> tuple[str, ...]:
        return (f"{X_SEARCH_SECTION}.baseUrl", *super().base_url_sources)


class XSearch(VendorOperation):
    name = "x_search"
    provider_id = "grok"
    signature = Signature(
        QUERY,
        strings("allowed_x_handles", "Only these accounts, at most 20", _read_handle, most=20),
        strings("excluded_x_handles", "Not with allowed_x_handles", _read_handle, most=20),
        day("from_date", "YYYY-MM-DD"),
        day("to_date", "YYYY-MM-DD"),
        flag("enable_image_understanding", "Look at images in posts"),
        flag("enable_video_understanding", "Look at videos in posts"),
    )

    @property
    def label(self) -> str:
        return "xai"

    @property
    def cache_minutes(self) -> float:
        return self.context.config.x_search.cache_ttl_minutes

    @property
    def default_timeout(self) -> float:
        return self.context.config.x_search.timeout_seconds

    def configure(self, setup: Setup) -> Setup:
        settings = self.context.config.x_search
        given = self.context.overrides.get(self.provider_id)
        keywords = (given and given.options) or {}
        options = {
            "model": keywords.get("model") or settings.model or DEFAULT_MODEL,
            "model_setting": f"{X_SEARCH_SECTION}.model",
            "inline_citations": keywords.get("inline_citations", settings.inline_citations),
            "max_turns": settings.max_turns,
        }
        return replace(self.context.set_up(_GrokOnX()), options=options)

    def restriction(self) -> str | None:
        if self.context.config.x_search.enabled is False:
            return f"x_search is turned off by {X_SEARCH_SECTION}.enabled in {self.context.config.origin}."
        if self.context.allowed_domains and not within("x.com", self.context.allowed_domains):
            return "x_search reads x.com, which is outside allowed_domains. Add it there."
        return unavailable(self.setup)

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
        payload = await ask_grok(api, query, tool, api.options["max_turns"])
        return read_payload(payload, SearchRequest(query), api, source="x_search")
