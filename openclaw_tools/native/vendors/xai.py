"""xAI's hosted `web_search` and `x_search`, on its Responses API."""

import re

from openclaw_tools.common.json import Json, compact, dig
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.config.settings import CodexSettings
from openclaw_tools.native.hosted import HostedTool, Vendor, lacks_search
from openclaw_tools.native.model import RESPONSES, XAI_RESPONSES, ModelInfo

MAX_DOMAINS = 5

_LISTS = ("allowed_domains", "excluded_domains")
_OPTIONS = {*_LISTS, "enable_image_understanding", "enable_image_search"}
_OWN_URL = re.compile(r"(?i:https://api\.x\.ai\.?(?::443)?)(?:/|/v1/?)?", re.ASCII)
_WITHOUT_SEARCH = re.compile(r"grok-(?:[123](?!\d)|beta|vision|code)")


class XAI(Vendor):
    id = "xai"
    modes = ("any",)
    traces = {"web_search": "web_search", "web_search_call": "web_search", "x_search_call": "x_search"}

    def read(self, entry: Json) -> HostedTool | None:
        if entry.get("type") == "x_search":
            return HostedTool(self, "x_search", entry)
        if entry.get("type") != "web_search" or entry.keys() - {"type", "filters", *_OPTIONS}:
            return None
        if dig(entry, "filters", "blocked_domains"):  # OpenAI's word
            return None
        allowed, excluded = (dig(entry, "filters", key) or entry.get(key) for key in _LISTS)
        return HostedTool.filtered(self, "web_search", entry, allowed, excluded)

    def serves(self, model: ModelInfo) -> bool:
        return model.api == XAI_RESPONSES or (model.api == RESPONSES and model.provider == "xai")

    def owns(self, base_url: str) -> bool:
        return bool(_OWN_URL.fullmatch(base_url.strip()))

    def model_obstacle(self, model: ModelInfo, settings: CodexSettings, trusted: bool) -> Obstacle | None:
        if not trusted and model.base_url and not self.owns(model.base_url):
            return Obstacle(Cause.UNSUPPORTED, f"{model} is not served by api.x.ai.")
        return lacks_search(model) if _WITHOUT_SEARCH.match(model.name) else None

    def limit_obstacle(self, tool: HostedTool, limit: DomainLimit, model: ModelInfo) -> Obstacle | None:
        if tool.kind == "x_search":
            ruled_out = Obstacle(Cause.DOMAIN_LIMIT, f"x.com is ruled out by {limit.keyword}.")
            return ruled_out if limit.obstacle("x.com") else None
        if (limit.allowed and limit.blocked) or len(limit.allowed or limit.blocked) > MAX_DOMAINS:
            return Obstacle(
                Cause.DOMAIN_LIMIT,
                f"xAI's hosted search takes at most {MAX_DOMAINS} domains, all allowed or all blocked.",
            )
        return None

    def limited(self, tool: HostedTool, limit: DomainLimit) -> Json:
        if tool.kind == "x_search":
            return tool.entry
        filters = {"allowed_domains": list(limit.allowed), "excluded_domains": list(limit.blocked)}
        return compact({**tool.entry, **dict.fromkeys(_LISTS), "filters": filters})

    def search_tool(self, model: ModelInfo, settings: CodexSettings) -> Json:
        return {"type": "web_search"}

    def tool_choice(self, entry: Json) -> str:
        return "required"  # it can name only a function


def has_xai_options(entry: Json) -> bool:
    """Whether an entry is xAI's alone. Without such options, it is OpenAI's `web_search` as well."""
    return bool(entry.keys() & _OPTIONS or dig(entry, "filters", "excluded_domains"))
