"""The built-in providers, and those that other packages register."""

import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.log import logger
from openclaw_tools.output.redaction import redact
from openclaw_tools.providers.brave import Brave
from openclaw_tools.providers.codex.provider import Codex
from openclaw_tools.providers.duckduckgo import DuckDuckGo
from openclaw_tools.providers.exa import Exa
from openclaw_tools.providers.firecrawl import Firecrawl, FirecrawlFree
from openclaw_tools.providers.gemini import Gemini
from openclaw_tools.providers.grok import Grok
from openclaw_tools.providers.kimi import Kimi
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.providers.linkup import Linkup
from openclaw_tools.providers.minimax import MiniMax
from openclaw_tools.providers.ollama import Ollama
from openclaw_tools.providers.parallel import Parallel, ParallelFree
from openclaw_tools.providers.perplexity import Perplexity
from openclaw_tools.providers.searxng import SearXNG
from openclaw_tools.providers.serpapi import SerpApi
from openclaw_tools.providers.serper import Serper
from openclaw_tools.providers.tavily import Tavily
from openclaw_tools.providers.youcom import YouCom

ENTRY_POINT_GROUP = "openclaw_tools.providers"
_LONGER_IS_A_KEY = 22

BUILT_IN: Mapping[str, Provider] = {
    kind.id: kind()
    for kind in (
        Brave,
        Codex,
        DuckDuckGo,
        Exa,
        Firecrawl,
        FirecrawlFree,
        Gemini,
        Grok,
        Kimi,
        Linkup,
        MiniMax,
        Ollama,
        Parallel,
        ParallelFree,
        Perplexity,
        SearXNG,
        SerpApi,
        Serper,
        Tavily,
        YouCom,
    )
}
NOT_IN_OPENCLAW = ("serper", "serpapi", "youcom", "linkup")
"""One of these is detected only if no other provider is, so that we choose as OpenClaw does where it can."""


class Plugins(NamedTuple):
    loaded: Mapping[str, Provider]
    broken: Mapping[str, str]
    """Why each of the others failed to load, by its entry point's name."""


def find(provider_id: str) -> Provider:
    if provider_id in BUILT_IN:
        return BUILT_IN[provider_id]
    loaded, broken = plugins()
    if provider_id in loaded:
        return loaded[provider_id]
    if provider_id in broken:
        raise ConfigError(f"The provider plugin {provider_id!r} failed to load: {broken[provider_id]}")
    shown = repr(provider_id) if len(provider_id) <= _LONGER_IS_A_KEY else "(it looks like a key)"
    raise ConfigError(f"Unknown provider {shown}. {suggest(provider_id, [*BUILT_IN, *loaded])}")


def all_providers() -> list[Provider]:
    """In detection order, then those that run only when named."""
    providers = [*BUILT_IN.values(), *plugins().loaded.values()]
    return sorted(providers, key=lambda provider: (provider.order is None, provider.order or 0, provider.id))


def plugins() -> Plugins:
    return _load_plugins(tuple(sys.path))


@lru_cache(maxsize=1)
def _load_plugins(search_path: tuple[str, ...]) -> Plugins:
    from importlib.metadata import entry_points

    loaded: dict[str, Provider] = {}
    broken = {}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            provider = entry.load()
            provider = provider() if isinstance(provider, type) else provider
            if not isinstance(provider, Provider):
                raise TypeError(f"{entry.value} is not a Provider")
            if provider.id in BUILT_IN or provider.id in loaded:
                raise ValueError(f"the id {provider.id!r} is taken")
            loaded[provider.id] = provider
        except (Exception, SystemExit) as error:
            broken[entry.name] = redact(f"{type(error).__name__}: {error}")
            logger.warning("The provider plugin %r failed to load: %s", entry.name, broken[entry.name])
    return Plugins(loaded, broken)
