"""Settings that OpenClaw has moved or retired, and the changes that bring them up to date."""

from collections.abc import Iterator, Mapping
from typing import Any

from openclaw_tools.config.changes import Change, Put, Remove, changed
from openclaw_tools.config.tree import KeyPath, depth_in, key_path, value_at

_OWN_PLUGIN = "brave duckduckgo exa firecrawl minimax ollama parallel perplexity searxng tavily".split()
_PLUGINS = {name: name for name in _OWN_PLUGIN} | {"gemini": "google", "grok": "xai", "kimi": "moonshot"}

# From `tools.web` to `plugins.entries`. Where two lead to one place, the first wins.
_MOVES = {
    key_path(f"tools.web.{old}"): key_path(f"plugins.entries.{new}")
    for old, new in {
        "search.apiKey": "brave.config.webSearch.apiKey",
        **{f"search.{name}": f"{plugin}.config.webSearch" for name, plugin in _PLUGINS.items()},
        "fetch.firecrawl": "firecrawl.config.webFetch",
        "x_search.apiKey": "xai.config.webSearch.apiKey",
        "x_search": "xai.config.xSearch",
    }.items()
}

_RETIRED_CODE_MODELS = ("grok-code-fast", "grok-code-fast-1", "grok-code-fast-1-0825")
_RETIRED_MODELS = {
    "webSearch": "grok-4-fast grok-4-fast-reasoning grok-4-1-fast grok-4-1-fast-reasoning grok-4-0709",
    "xSearch": "grok-3 grok-4-fast-non-reasoning grok-4-1-fast-non-reasoning",
}


def legacy_keys(data: Mapping[str, Any]) -> list[KeyPath]:
    return [
        old
        for old in _MOVES
        if depth_in(data, old) == len(old) and (_is_key(old) or isinstance(value_at(data, old), dict | None))
    ]


def migrations(data: dict[str, Any]) -> list[Change]:
    changes: list[Change] = []
    for old in legacy_keys(data):
        changes += _move(changed(data, changes), old, _MOVES[old])
    return [*changes, *_replace_models(changed(data, changes))]


def _is_key(path: KeyPath) -> bool:
    return path[-1] == "apiKey"


def _move(data: dict[str, Any], old: KeyPath, new: KeyPath) -> Iterator[Change]:
    steps: list[KeyPath] = [()] if _is_key(old) else [(key,) for key in value_at(data, old) or ()]
    moved = False
    for step in steps:
        source, target = old + step, new + step
        if step == ("enabled",) and new[-1] != "xSearch":
            yield Remove(source, f"no longer a setting; see {'.'.join(new[:3])}.enabled")
        elif value_at(data, target) not in (None, ""):
            yield Remove(source, f"{'.'.join(target)} is set already")
        elif value_at(data, source) is not None:
            moved = True
            yield Put(target, value_at(data, source), moved_from=source)
    yield Remove(old)
    switch = (*new[:3], "enabled")
    if moved and value_at(data, switch) is None:
        yield Put(switch, True)


def _replace_models(data: dict[str, Any]) -> Iterator[Change]:
    for section, retired in _RETIRED_MODELS.items():
        path = key_path(f"plugins.entries.xai.config.{section}.model")
        model = str(value_at(data, path)).strip()
        if model in retired.split():
            yield Put(path, "grok-4.3")
        elif model in _RETIRED_CODE_MODELS:
            yield Put(path, "grok-build-0.1")
