"""OpenAI's hosted search: on the Responses API, with a ChatGPT sign-in, and in the Codex app-server."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import Json, compact, dig, string
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.config.settings import CodexSettings
from openclaw_tools.native.hosted import HostedTool, Vendor, approximate_location, lacks_search
from openclaw_tools.native.model import APP_SERVER, CHATGPT, RESPONSES, ModelInfo
from openclaw_tools.native.vendors.xai import has_xai_options
from openclaw_tools.output.citations.sources import Source
from openclaw_tools.providers import objects
from openclaw_tools.providers.codex.settings import ENABLED
from openclaw_tools.providers.codex.turn import cited_in

MAX_DOMAINS = 100

_SEARCH = re.compile(r"web_search(?P<preview>_preview)?(?:_\d{4}_\d\d_\d\d)?")
_OWN_URL = re.compile(r"(?i:https://api\.openai\.com\.?(?::443)?)(?:/|/v1/?)?", re.ASCII)
_WITHOUT_SEARCH = re.compile(
    r"gpt-3\.5|gpt-4(?:$|-)|gpt-4\.1-nano|gpt-5-nano|o1|o3-mini|.*-(?:search-preview|search-api|audio)"
)


class OpenAI(Vendor):
    id = "openai"
    modes = ("auto", "always", "any")
    has_cached_mode = True
    traces = {"web_search": "web_search", "web_search_call": "web_search"}

    def read(self, entry: Json) -> HostedTool | None:
        version = _SEARCH.fullmatch(string(entry.get("type")))
        if not version or has_xai_options(entry):
            return None
        if not version["preview"]:
            entry = {**entry, "type": "web_search"}  # LangChain does not know the dated name
        allowed, blocked = (dig(entry, "filters", key) for key in ("allowed_domains", "blocked_domains"))
        tool = HostedTool.filtered(self, "web_search", entry, allowed, blocked)
        return replace(tool, cached=entry.get("external_web_access") is False)

    def serves(self, model: ModelInfo) -> bool:
        return model.api in (CHATGPT, APP_SERVER) or (model.api == RESPONSES and model.provider != "xai")

    def owns(self, base_url: str) -> bool:
        return bool(_OWN_URL.fullmatch(base_url.strip()))

    def model_obstacle(self, model: ModelInfo, settings: CodexSettings, trusted: bool) -> Obstacle | None:
        if model.api == APP_SERVER:
            return _app_server_obstacle(model)
        if model.api == CHATGPT:
            if not (settings.enabled or trusted):
                return Obstacle(
                    Cause.TURNED_OFF, f"Hosted search with a ChatGPT sign-in needs {ENABLED} set to true."
                )
            if model.provider == "openai" and not model.signed_in:
                return Obstacle(Cause.NOT_SET_UP, "There is no ChatGPT sign-in.")
        elif not trusted and (
            model.provider != "openai" or (model.base_url and not self.owns(model.base_url))
        ):
            return Obstacle(
                Cause.UNSUPPORTED,
                f'{model} is not served by api.openai.com. If its host can search, pass native="always".',
            )
        if _WITHOUT_SEARCH.match(model.name.lower().removeprefix("ft:").partition(":")[0]):
            return lacks_search(model)
        return None

    def limit_obstacle(self, tool: HostedTool, limit: DomainLimit, model: ModelInfo) -> Obstacle | None:
        must_block = limit.blocked and not tool.keeps(DomainLimit(blocked=limit.blocked))
        if must_block and model.api != RESPONSES:
            return Obstacle(
                Cause.DOMAIN_LIMIT, "Only on the Responses API can OpenAI's search block domains."
            )
        if must_block and (limit.allowed or len(limit.blocked) > MAX_DOMAINS):
            return Obstacle(
                Cause.DOMAIN_LIMIT,
                f"OpenAI's hosted search takes up to {MAX_DOMAINS} domains, all allowed or all blocked.",
            )
        if len(limit.allowed) > MAX_DOMAINS:
            raise ConfigError(
                f"OpenAI's hosted search takes at most {MAX_DOMAINS} allowed domains, and there are "
                f'{len(limit.allowed)}. Shorten the list, or pass native="never" for managed search.'
            )
        return None

    def limited(self, tool: HostedTool, limit: DomainLimit) -> Json:
        lists = {"allowed_domains": list(limit.allowed), "blocked_domains": list(limit.blocked)}
        filters = compact({**(tool.entry.get("filters") or {}), **lists})
        return {**tool.entry, "type": "web_search", "filters": filters}  # the preview takes no filters

    def search_tool(self, model: ModelInfo, settings: CodexSettings) -> Json:
        mode = settings.mode or ("cached" if model.api == CHATGPT else None)
        return compact(
            {
                "type": "web_search",
                "external_web_access": mode and mode == "live",
                "search_context_size": settings.context_size,
                "user_location": approximate_location(settings),
            }
        )

    def tool_choice(self, entry: Json) -> Json:
        return {"type": entry["type"]}

    def adjusted(self, call: Mapping[str, Any]) -> Json:
        """Raise minimal reasoning effort to low, since hosted search refuses it."""
        reasoning = call.get("reasoning")
        if reasoning:
            return (
                {"reasoning": {**reasoning, "effort": "low"}} if reasoning.get("effort") == "minimal" else {}
            )
        return {"reasoning_effort": "low"} if call.get("reasoning_effort") == "minimal" else {}

    def sources(self, reply: object) -> list[Source]:
        """The pages cited in a reply of OpenAI's, or of xAI's, which has the same format."""
        annotation = dig(reply, "annotation")
        if isinstance(annotation, dict):
            return [Source(annotation.get("url"), annotation.get("title"))]
        items = objects(reply, "output", strict=False) or objects(reply, "response", "output", strict=False)
        return [Source(url, title) for url, title in cited_in(items)]


def _app_server_obstacle(model: ModelInfo) -> Obstacle | None:
    if not model.native_tools:
        return Obstacle(Cause.POLICY, "Codex's own tools are restricted in this turn.")
    if model.provider not in ("openai", "codex"):
        return Obstacle(Cause.UNSUPPORTED, f"The model provider of {model} has no hosted search.")
    if model.provider == "codex" and model.supports_search is None:
        return Obstacle(Cause.UNSUPPORTED, "It is unknown whether Codex's model provider has hosted search.")
    return None
