"""The names of cache entries. They are part of format 1: a change here loses what users have stored.

A name lists everything that decides a call's result, spelled as Python literals. The layouts below are
frozen. Any setting or argument that they do not know joins a name by itself, but only where it is set. So a
new one cannot be forgotten, and calls that do not use it keep their names.
"""

import dataclasses
import hashlib
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any, Protocol

from openclaw_tools.config.domains import DomainLimit

Namer = Callable[[str, Mapping[str, Any]], str]
"""Names the entry for a call's scope and its repaired arguments, which are all plain values."""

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
# The fields of those records that a name leaves out: secrets, and what it spells elsewhere.
_UNSPELLED = {
    "FetchSettings": "headers",
    "FirecrawlFetchSettings": "api_key base_url",
    "Reference": "fetch _value _lock",
}
# The client's keywords that do not decide what a page says, or that a name spells elsewhere.
_UNSPELLED_KEYWORDS = (
    "provider api_key base_url options config_source limit max_results timeout page_timeout rerank cache_ttl "
    "cache rate_limit transport on_event fetch_provider user_agent private_hosts on_command_line "
    "site_headers tracer"
).split()
_UNSET_REDIRECTS = 3
# An endpoint that its vendor has moved is still spelled as it was.
_FIRST_ADDRESSES = {"https://mcp.parallel.ai": "https://search.parallel.ai"}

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


def search_names(setups: Sequence[ProviderSetup]) -> Namer:
    """The names of searches, which these providers may answer. A request carries its own domain limit."""
    prefix = " ".join(["web_search", *(_provider(setup, "web_search") for setup in setups)])

    def name(scope: str, request: Mapping[str, Any]) -> str:
        return f"{scope} {prefix} {[*map(request.get, _REQUEST), *_later_arguments(request, _REQUEST)]}"

    return name


def page_names(
    settings: Any, headers: Mapping[str, str], limit: DomainLimit, delegate: ProviderSetup | None
) -> Namer:
    """The names of whole pages, for a client's `Settings` and the headers that it sends."""
    fetch = settings.fetch
    if fetch.max_redirects is None:
        fetch = dataclasses.replace(fetch, max_redirects=_UNSET_REDIRECTS)
    keywords = [(name, getattr(settings, name)) for name in _later_fields(settings, _UNSPELLED_KEYWORDS)]
    facts = (fetch, headers, limit.allowed, delegate and _provider(delegate, "web_fetch"), *_blocked(limit))
    prefix = f"web_fetch {_digest(_spell((*facts, *keywords)))[:32]}"

    def name(scope: str, page: Mapping[str, Any]) -> str:
        later = _later_arguments(page, ("extract_mode", "url"))
        return f"{scope} {prefix} {page['extract_mode']} {page['url']}" + (f" {later}" if later else "")

    return name


def tool_names(tool: str, setup: ProviderSetup, limit: DomainLimit) -> Namer:
    """The names of the calls of a vendor's own tool."""
    prefix = ", ".join(map(_spell, (tool, _provider(setup, tool), limit.allowed, *_blocked(limit))))
    return lambda scope, arguments: f"({scope!r}, {prefix}, {sorted(arguments.items())})"


def stored_name(name: str) -> str:
    """What SQLite and Redis see of a name."""
    return _digest(name)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _blocked(limit: DomainLimit) -> list[tuple[str, ...]]:
    return [limit.blocked] if limit.blocked else []


def _later_arguments(arguments: Mapping[str, Any], known: Collection[str]) -> list[tuple[str, Any]]:
    return sorted((name, arguments[name]) for name in arguments.keys() - known if arguments[name] is not None)


def _later_fields(record: Any, known: Collection[str]) -> list[str]:
    """The fields of a dataclass that are not `known`, and do not have their default."""
    fields = (field for field in dataclasses.fields(record) if field.name not in known)
    return [field.name for field in fields if getattr(record, field.name) != _default(field)]


def _default(field: dataclasses.Field[Any]) -> object:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return None if field.default is dataclasses.MISSING else field.default


def _provider(setup: ProviderSetup, tool: str) -> str:
    provider, options = setup.provider, dict(setup.options)
    kind = type(provider).__qualname__
    if provider.id in _PROVIDERS and _is_ours(provider):
        kind, *first = (_X_SEARCH if tool == "x_search" else _PROVIDERS[provider.id]).split()
        later = _later_arguments(options, first)
        options = {name: options[name] for name in first if name in options} | dict(later)
    address = _FIRST_ADDRESSES.get(setup.base_url, setup.base_url)
    facts = (kind, vars(provider), address, options, setup.headers)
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
        names += _later_fields(value, [*names, *_UNSPELLED.get(kind.__name__, "").split()])
    elif dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
    else:
        return f"<{os.urandom(16).hex()}>"
    return f"{kind.__qualname__}({', '.join(f'{name}={_spell(getattr(value, name))}' for name in names)})"
