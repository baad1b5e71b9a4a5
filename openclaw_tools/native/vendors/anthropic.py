"""Anthropic's hosted `web_search` and `web_fetch`, on the Messages API."""

import re
from collections.abc import Mapping
from typing import Any

from openclaw_tools.common.json import Json, compact, dig, string
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.config.settings import CodexSettings
from openclaw_tools.native.hosted import HostedTool, Vendor, approximate_location, lacks_search
from openclaw_tools.native.model import MESSAGES, ModelInfo
from openclaw_tools.output.citations.sources import Source
from openclaw_tools.providers import objects

# Later versions filter their results by running code, which changes the reply and how data is retained.
_VERSION = "web_search_20250305"
# Each search adds its pages to the prompt: a recorded call with ten of them took 400,000 input tokens.
_MAX_USES = 5

_TOOL = re.compile(r"(web_search|web_fetch)_\d{8}")
_OWN_URL = re.compile(
    r"https://(?:api\.anthropic\.com|(?:[a-z0-9-]+-)?aiplatform\.googleapis\.com)\.?(?::443)?(?:/|/v1/?)?",
    re.ASCII | re.IGNORECASE,
)
_BEDROCK_URL = re.compile(r"https://[^/]*bedrock[^/]*\.(?:amazonaws\.com|api\.aws)", re.IGNORECASE)
_WITHOUT_SEARCH = re.compile(r"claude-(?:[12](?!\d)|instant|3-(?:opus|sonnet|haiku))")
_RESULTS = {"web_search_tool_result": "web_search", "web_fetch_tool_result": "web_fetch"}


class Anthropic(Vendor):
    id = "anthropic"
    modes = ("any",)
    traces = {"web_search": "web_search", "web_fetch": "web_fetch", **_RESULTS}

    def read(self, entry: Json) -> HostedTool | None:
        tool = _TOOL.fullmatch(string(entry.get("type")))
        if not tool:
            return None
        allowed, blocked = entry.get("allowed_domains"), entry.get("blocked_domains")
        return HostedTool.filtered(self, tool[1], entry, allowed, blocked)

    def serves(self, model: ModelInfo) -> bool:
        return model.api == MESSAGES

    def owns(self, base_url: str) -> bool:
        return bool(_OWN_URL.fullmatch(base_url.strip()))

    def model_obstacle(self, model: ModelInfo, settings: CodexSettings, trusted: bool) -> Obstacle | None:
        if _BEDROCK_URL.match(model.base_url or ""):
            return Obstacle(Cause.UNSUPPORTED, "Bedrock has no hosted search.")
        if not trusted and model.base_url and not self.owns(model.base_url):
            return Obstacle(Cause.UNSUPPORTED, f"{model} is not served by api.anthropic.com or Vertex AI.")
        return lacks_search(model) if _WITHOUT_SEARCH.match(model.name) else None

    def limit_obstacle(self, tool: HostedTool, limit: DomainLimit, model: ModelInfo) -> Obstacle | None:
        if limit.allowed and limit.blocked:
            return Obstacle(
                Cause.DOMAIN_LIMIT,
                "Anthropic's hosted tools take allowed_domains or blocked_domains, but not both.",
            )
        return None

    def limited(self, tool: HostedTool, limit: DomainLimit) -> Json:
        lists = {"allowed_domains": list(limit.allowed), "blocked_domains": list(limit.blocked)}
        return compact({**tool.entry, **lists})

    def search_tool(self, model: ModelInfo, settings: CodexSettings) -> Json:
        place = approximate_location(settings)
        return compact(
            {"type": _VERSION, "name": "web_search", "max_uses": _MAX_USES, "user_location": place}
        )

    def tool_choice(self, entry: Json) -> Json:
        return {"type": "tool", "name": "web_search"}

    def continuation(self, reply: Mapping[str, Any]) -> Json | None:
        if reply.get("stop_reason") != "pause_turn":
            return None
        return compact({"container": dig(reply, "container", "id")})

    def sources(self, reply: object) -> list[Source]:
        """The cited pages and the fetched ones, since Claude's citations of the latter have no address."""
        marks = [dig(reply, "delta", "citation"), *objects(reply, "citations", strict=False)]
        sources = [Source(dig(mark, "url"), dig(mark, "title")) for mark in marks if mark]
        for block in objects(reply, "content", strict=False):
            sources += [
                Source(mark.get("url"), mark.get("title"))
                for mark in objects(block, "citations", strict=False)
            ]
            if dig(block, "content", "type") == "web_fetch_result":
                sources.append(Source(block["content"].get("url"), dig(block, "content", "content", "title")))
        return sources

    def faults(self, reply: object) -> list[str]:
        return [
            f"{_RESULTS[block['type']]} failed: {block['content']['error_code']}"
            for block in objects(reply, "content", strict=False)
            if block.get("type") in _RESULTS and dig(block, "content", "error_code")
        ]
