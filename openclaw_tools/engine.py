"""Turn a client's keywords and config into its operations."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.config.document import Config
from openclaw_tools.limits.domains import DomainLimit, configured_limit
from openclaw_tools.net.http import Network
from openclaw_tools.net.proxies import Proxies
from openclaw_tools.operations.catalog import CATALOG
from openclaw_tools.operations.web_search import WebSearch
from openclaw_tools.options import ClientOptions
from openclaw_tools.output.events import Events
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.runtime.context import ClientContext, Operation
from openclaw_tools.runtime.provider import Provider
from openclaw_tools.runtime.resources import SharedResources
from openclaw_tools.search.choice import Chain, choose, pinned_providers
from openclaw_tools.store import open_store


class Engine:
    """Builds a client's searcher, fetcher, cache and connections. It is rebuilt after `fork`.

    Raises `ConfigError` for a wrong setting.
    """

    def __init__(self, options: ClientOptions, config: Config) -> None:
        pinned, transport = pinned_providers(options.provider, config), options.transport
        self.options = options
        self._configured_limit = configured_limit(config)
        self.context = context = ClientContext(
            config=config,
            pinned=pinned,
            fetch_provider=options.page_provider(),
            overrides=options.overrides(pinned or ()),
            resources=SharedResources(
                Network(Proxies.from_env(config.env), transport),
                open_store(options.cache),
                Events(options.on_event),
                options.rate_limit,
            ),
            limit=options.limit,
            max_results=min(math.ceil(options.max_results or config.search.max_results), MAX_ROWS),
            timeout=options.timeout,
            page_timeout=options.page_timeout,
            rerank=options.rerank,
            cache_ttl=options.cache_ttl,
            stand_in=getattr(transport, "stand_in", None),
        )
        self.web_search = WebSearch(context, choose(pinned, context))
        self.searcher = self.web_search.searcher
        self.fetcher = self.web_search.fetcher
        self._operations: dict[tuple[str, DomainLimit], Operation] = {
            ("web_search", context.limit): self.web_search,
            ("web_fetch", context.limit): self.fetcher,
        }

    @cached_property
    def model_limit(self) -> DomainLimit:
        """The domain limit on all that a model can drive: tools, retrievers and hosted search."""
        return self.context.limit & self._configured_limit

    def operation(self, name: str, limit: DomainLimit | None = None) -> Operation:
        """The code that runs a tool. `limit` is the client's own, or a tighter one."""
        key = (name, limit or self.context.limit)
        if key not in self._operations:
            self._operations[key] = CATALOG[name].build(replace(self.context, limit=key[1]))
        return self._operations[key]

    def separate_searches(self, providers: Sequence[str | Provider] | None) -> dict[str, WebSearch]:
        """One search for each provider, or for each of the client's own, by id."""
        if providers is None:
            chains = {setup.provider.id: Chain((setup,)) for setup in self.searcher.setups}
        else:
            listed = providers if isinstance(providers, str) else list(providers)
            named = pinned_providers(listed, self.context.config) or ()
            chains = {provider.id: choose([provider], self.context, strict=False) for provider in named}
        if not chains:
            raise ConfigError(self.searcher.obstacle)
        return {name: WebSearch(self.context, chain) for name, chain in chains.items()}
