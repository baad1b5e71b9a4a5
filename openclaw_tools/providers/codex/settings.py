"""The `openaiCodex` settings in the terms of Codex's thread config, which ignores a misspelt key."""

from collections.abc import Sequence
from dataclasses import asdict

from openclaw_tools.config.settings import CodexSettings
from openclaw_tools.providers import (
    Json,
    compact,
)

ENABLED = "tools.web.search.openaiCodex.enabled"

QUIET = {"analytics.enabled": False, "check_for_update_on_startup": False, "features.plugins": False}
"""For the process, so that it asks the network for nothing but the search."""

_FEATURES = (
    "shell_tool unified_exec view_image sleep_tool tool_suggest memories browser_use computer_use "
    "multi_agent multi_agent_v2 apps plugins image_generation standalone_web_search hooks code_mode "
    "code_mode_only goals"
).split()

SEARCH_ONLY: Json = {
    **{f"features.{feature}": False for feature in _FEATURES},
    "agents.enabled": False,
    "tools.update_plan.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "include_environment_context": False,
    "project_doc_max_bytes": 0,
    "notify": [],
}
"""Turns off every tool but search, and the context that would go upstream with a query."""


def search_config(settings: CodexSettings, domains: Sequence[str]) -> Json:
    return compact(
        {
            "web_search": settings.mode or "cached",
            "tools.web_search.allowed_domains": list(domains),
            "tools.web_search.context_size": settings.context_size,
            **{f"tools.web_search.location.{key}": value for key, value in location(settings).items()},
        }
    )


def location(settings: CodexSettings) -> dict[str, str]:
    parts = asdict(settings.user_location)
    return {key: text for key, value in parts.items() if (text := (value or "").strip())}
