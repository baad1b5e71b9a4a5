"""The names of cache entries. They are part of format 1: a change here loses what users have stored.

A name lists everything that decides a call's result, spelled as Python literals. The layouts below are
frozen. A later setting joins a name only where it is set, so calls that do not use it keep their names.
"""

import dataclasses
import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any, Protocol

_REQUEST = (
    "query count country worldwide language search_lang ui_lang freshness date_after date_before "
    "include exclude max_tokens max_tokens_per_page"
).split()

_RECORDS = {
    "FetchSettings": (
        "enabled provider readability max_chars max_chars_cap max_response_bytes timeout_seconds "
        "max_redirects cache_ttl_minutes user_agent ssrf_policy use_trusted_env_proxy"
    ),
    "SsrfSettings": (
        "dangerously_allow_private_network allow_rfc2544_benchmark_range allow_ipv6_unique_local_range "
        "allowed_hostnames blocked_hostnames"
    ),
    "CodexSettings": "enabled mode context_size allowed_domains user_location",
    "UserLocation": "country region city timezone",
    "FirecrawlFetchSettings": "only_main_content max_age_ms timeout_seconds",
    "Reference": "source where",
}
_UNSET_REDIRECTS = 3

# For each built-in provider: its class, and the options that are spelled even when they are None.
_PROVIDERS = {
    "brave": "Brave mode",
    "codex": "Codex model command settings limit",
    "duckduckgo": "DuckDuckGo region safe_search",
    "exa": "Exa type contents",
    "firecrawl": "Firecrawl scrape unasked",
    "firecrawl-free": "FirecrawlFree scrape unasked",
    "gemini": "Gemini model headers",
    "grok": "Grok model inline_citations",
    "kimi": "Kimi model",
    "minimax": "MiniMax region",
    "ollama": "Ollama",
    "parallel": "Parallel mode",
    "parallel-free": "ParallelFree",
    "perplexity": "Perplexity mode direct model",
    "searxng": "SearXNG categories language",
    "tavily": "Tavily",
}
_X_SEARCH = "_GrokOnX model model_setting inline_citations max_turns"

_LITERALS = {str, int, float, bool, bytes, type(None)}
_VALUES = (date, timedelta, Decimal, Enum, PurePath, re.Pattern)


class ProviderSetup(Protocol):
    """What of a provider's set-up decides its results. The key does not."""

    @property
    def provider(self) -> Any: ...
    @property
    def base_url(self) -> str: ...
    @property
    def options(self) -> Mapping[str, Any]: ...
    @property
    def headers(self) -> Mapping[str, str]: ...


class EntryNames:
    """Names the entries of one tool, for one client's settings.

    Args:
        setups: The providers that may answer, in order.
        allowed, blocked: The domain limits. A search carries them in its request.
        fetch_settings, fetch_headers: For `web_fetch` only.
    """

    def __init__(
        self,
        tool: str,
        setups: Sequence[ProviderSetup],
        allowed: tuple[str, ...] = (),
        blocked: tuple[str, ...] = (),
        fetch_settings: Any = None,
        fetch_headers: Mapping[str, str] | None = None,
    ) -> None:
        self._tool = tool
        providers = [_provider(setup, tool) for setup in setups]
        later = (blocked,) if blocked else ()
        if tool == "web_search":
            self._prefix = " ".join([tool, *providers])
        elif tool == "web_fetch":
            if fetch_settings.max_redirects is None:
                fetch_settings = dataclasses.replace(fetch_settings, max_redirects=_UNSET_REDIRECTS)
            facts = (fetch_settings, fetch_headers, allowed, providers[0] if providers else None, *later)
            self._prefix = f"{tool} {_digest(_spell(facts))[:32]}"
        else:
            self._prefix = ", ".join(map(_spell, (tool, *providers, allowed, *later)))

    def of(self, scope: str, call: Mapping[str, Any]) -> str:
        """The name for a call's scope and its repaired arguments, which are all plain values."""
        if self._tool == "web_search":
            later = sorted((name, call[name]) for name in call.keys() - _REQUEST if call[name] is not None)
            return f"{scope} {self._prefix} {[*map(call.get, _REQUEST), *later]}"
        if self._tool == "web_fetch":
            return f"{scope} {self._prefix} {call['extract_mode']} {call['url']}"
        return f"({scope!r}, {self._prefix}, {sorted(call.items())})"


def stored_name(name: str) -> str:
    """What SQLite and Redis see of a name."""
    return _digest(name)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _provider(setup: ProviderSetup, tool: str) -> str:
    provider, options = setup.provider, dict(setup.options)
    kind = type(provider).__qualname__
    if provider.id in _PROVIDERS and _is_ours(provider):
        kind, *first = (_X_SEARCH if tool == "x_search" else _PROVIDERS[provider.id]).split()
        later = sorted(name for name in options.keys() - first if options[name] is not None)
        options = {name: options[name] for name in (*first, *later) if name in options}
    facts = (kind, vars(provider), setup.base_url, options, setup.headers)
    return f"{provider.id}:{_digest(_spell(facts))[:16]}"


def _is_ours(value: object) -> bool:
    return type(value).__module__.startswith("openclaw_tools.")


def _spell(value: Any) -> str:
    """A spelling that no other value has. An opaque object gets one that is never used again."""
    kind = type(value)
    if kind in _LITERALS or isinstance(value, _VALUES):
        return repr(value)
    if isinstance(value, str):
        return str.__repr__(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_spell(key)}: {_spell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_spell, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(_spell, value))) + "}"
    if _is_ours(value) and kind.__name__ in _RECORDS:
        names = _RECORDS[kind.__name__].split()
    elif dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
    else:
        return f"<{os.urandom(16).hex()}>"
    return f"{kind.__qualname__}({', '.join(f'{name}={_spell(getattr(value, name))}' for name in names)})"
