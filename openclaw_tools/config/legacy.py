"""Settings that OpenClaw has moved."""

from collections.abc import Mapping
from typing import Any

from openclaw_tools.common.json import dig
from openclaw_tools.config.tree import KeyPath, depth_in, key_path

_OWN_PLUGIN = "brave duckduckgo exa firecrawl minimax ollama parallel perplexity searxng tavily".split()
_PLUGINS = {name: name for name in _OWN_PLUGIN} | {"gemini": "google", "grok": "xai", "kimi": "moonshot"}

# From `tools.web` to `plugins.entries`. Where two lead to one place, the first wins.
MOVES = {
    key_path(f"tools.web.{old}"): key_path(f"plugins.entries.{new}")
    for old, new in {
        "search.apiKey": "brave.config.webSearch.apiKey",
        **{f"search.{name}": f"{plugin}.config.webSearch" for name, plugin in _PLUGINS.items()},
        "fetch.firecrawl": "firecrawl.config.webFetch",
        "x_search.apiKey": "xai.config.webSearch.apiKey",
        "x_search": "xai.config.xSearch",
    }.items()
}


def legacy_keys(data: Mapping[str, Any]) -> list[KeyPath]:
    return [
        old
        for old in MOVES
        if depth_in(data, old) == len(old) and (is_key(old) or isinstance(dig(data, *old), dict | None))
    ]


def take_legacy(data: Mapping[str, Any]) -> dict[str, str]:
    """Remove the legacy settings. Return the path of each, with the plugin that it belongs to."""
    taken = {".".join(path): MOVES[path][2] for path in legacy_keys(data)}
    for *section, key in map(key_path, taken):
        del dig(data, *section)[key]
    return taken


def is_key(path: KeyPath) -> bool:
    return path[-1] == "apiKey"
