"""The sync and the async face of the engine."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, cast

from openclaw_tools.config.credentials import ApiKey
from openclaw_tools.config.document import Config
from openclaw_tools.config.loading import ConfigSource, load_config
from openclaw_tools.engine import Engine, Keywords
from openclaw_tools.net import loop
from openclaw_tools.net.events import Event
from openclaw_tools.output.shapes import ErrorOutput, FetchOutput, SearchAnswer, SearchOutput
from openclaw_tools.providers.base import Provider
from openclaw_tools.providers.domains import read_allowed_domains
from openclaw_tools.providers.runtime import RateLimit, Runtime
from openclaw_tools.providers.setup import Overrides
from openclaw_tools.search import batch, comparison
from openclaw_tools.search.arguments import SearchFilters
from openclaw_tools.search.choice import ProviderChoice
from openclaw_tools.store import CacheSetting

if TYPE_CHECKING:
    import httpx

    from openclaw_tools.search.x_search import XFilters

_CONCURRENCY = 8


class WebClient:
    """Web search, X search and page fetching. Safe to share between threads and event loops.

    A call returns one output and raises nothing: a failure is an `ErrorOutput`.
    A wrong setting raises `ConfigError` here.

    Args:
        provider: An id or a `Provider` pins it; a list is a fallback order; None: the config, or detection.
        api_key, base_url, options: For a single provider. The key may be a callable that returns a token.
        config: A path, or a mapping shaped like `openclaw.json`. None reads OpenClaw's file; `{}` none.
        allowed_domains: Binds search and fetch. A model can only narrow it.
        max_results: The default `count`: 5.
        timeout: Seconds for a whole call, with queueing, retries and fallback: 30.
        cache_ttl: Seconds: 900. 0 turns the cache off.
        cache: `"memory"`, the path of a SQLite file, or a `redis://` URL.
        rate_limit: Requests a second to each provider, or a mapping by provider id.
        transport: An httpx transport for all HTTP, such as `Sandbox()`.
        on_event: Told of each request, retry, fallback and cache hit. It must not block.
        fetch_provider: Reads the pages that `fetch` cannot, such as `"firecrawl"`.
    """

    def __init__(
        self,
        provider: ProviderChoice = None,
        *,
        api_key: ApiKey | None = None,
        base_url: str | None = None,
        options: Mapping[str, Any] | None = None,
        config: ConfigSource = None,
        allowed_domains: Sequence[str] | None = None,
        max_results: int | None = None,
        timeout: float | None = None,
        cache_ttl: float | None = None,
        cache: CacheSetting = "memory",
        rate_limit: RateLimit = None,
        transport: httpx.AsyncBaseTransport | None = None,
        on_event: Callable[[Event], object] | None = None,
        fetch_provider: str | Provider | None = None,
    ) -> None:
        self.__setstate__(
            Keywords(
                provider=provider,
                overrides=Overrides(api_key, base_url, options),
                config=config,
                allowed_domains=read_allowed_domains(allowed_domains),
                max_results=max_results,
                timeout=timeout,
                cache_ttl=cache_ttl,
                cache=cache,
                rate_limit=rate_limit,
                transport=transport,
                on_event=on_event,
                fetch_provider=fetch_provider,
            )
        )

    def search(self, query: str, **filters: Unpack[SearchFilters]) -> SearchOutput:
        """Search the web. A filter that the provider lacks is an error, never ignored.

        The filters are `count`, `country`, `language`, `search_lang`, `ui_lang`, `freshness`, `date_after`,
        `date_before`, `domain_filter`, `max_tokens` and `max_tokens_per_page`.
        """
        return loop.wait(self.engine.searcher.start({"query": query, **filters}))

    async def asearch(self, query: str, **filters: Unpack[SearchFilters]) -> SearchOutput:
        return await loop.resolve(self.engine.searcher.start({"query": query, **filters}))

    def x_search(self, query: str, **filters: Unpack[XFilters]) -> SearchAnswer | ErrorOutput:
        """Ask Grok about posts on X. Needs an xAI key, whichever provider searches the web."""
        return loop.wait(self._x_search(query, filters))

    async def ax_search(self, query: str, **filters: Unpack[XFilters]) -> SearchAnswer | ErrorOutput:
        return await loop.resolve(self._x_search(query, filters))

    def fetch(
        self,
        url: str,
        *,
        extract_mode: Literal["markdown", "text"] | None = None,
        max_chars: int | None = None,
        offset: int | None = None,
        query: str | None = None,
    ) -> FetchOutput:
        """Read a page: from `offset` on, or the passages that best match `query`."""
        return loop.wait(
            self._fetch(url=url, extract_mode=extract_mode, max_chars=max_chars, offset=offset, query=query)
        )

    async def afetch(
        self,
        url: str,
        *,
        extract_mode: Literal["markdown", "text"] | None = None,
        max_chars: int | None = None,
        offset: int | None = None,
        query: str | None = None,
    ) -> FetchOutput:
        return await loop.resolve(
            self._fetch(url=url, extract_mode=extract_mode, max_chars=max_chars, offset=offset, query=query)
        )

    def search_many(
        self,
        queries: Iterable[str],
        *,
        concurrency: int = _CONCURRENCY,
        progress: bool | None = None,
        **filters: Unpack[SearchFilters],
    ) -> list[SearchOutput]:
        """One output for each query, in order. The progress bar shows in terminals and notebooks."""
        return loop.wait(batch.search_many(self.engine.searcher, queries, filters, concurrency, progress))

    async def asearch_many(
        self,
        queries: Iterable[str],
        *,
        concurrency: int = _CONCURRENCY,
        progress: bool | None = None,
        **filters: Unpack[SearchFilters],
    ) -> list[SearchOutput]:
        return await loop.resolve(
            batch.search_many(self.engine.searcher, queries, filters, concurrency, progress)
        )

    def compare(
        self, query: str, providers: Sequence[str | Provider] | None = None, **filters: Unpack[SearchFilters]
    ) -> comparison.Comparison:
        """Run one query on several providers at once: by default, all of this client's."""
        return loop.wait(comparison.compare(self.engine.searchers(providers), query, filters))

    async def acompare(
        self, query: str, providers: Sequence[str | Provider] | None = None, **filters: Unpack[SearchFilters]
    ) -> comparison.Comparison:
        return await loop.resolve(comparison.compare(self.engine.searchers(providers), query, filters))

    def close(self) -> None:
        """Give back connections now. Optional, and the client still works afterwards."""
        loop.wait(self.engine.context.runtime.close())

    async def aclose(self) -> None:
        await loop.resolve(self.engine.context.runtime.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    @property
    def engine(self) -> Engine:
        """For the tools and integrations; not a public interface."""
        if self._pid != os.getpid():  # forked: the parent's locks, tasks and sockets are not ours
            self._start(self._engine.context.config)
        return self._engine

    def __repr__(self) -> str:
        return f"WebClient({[setup.provider.id for setup in self._engine.searcher.setups]})"

    def __deepcopy__(self, memo: object) -> Self:
        return self  # a copied tool should keep the same cache and rate limit

    def __getstate__(self) -> Keywords:
        return self._keywords  # a key from the environment is read again, not pickled

    def __setstate__(self, keywords: Keywords) -> None:
        self._keywords = keywords
        self._start(load_config(keywords.config))

    def _start(self, config: Config) -> None:
        self._engine = Engine(self._keywords, config)
        self._pid = os.getpid()
        weakref.finalize(self, _close_unused, self._engine.context.runtime, self._pid).atexit = False

    def _fetch(self, **arguments: object) -> loop.Pending[FetchOutput]:
        return self.engine.fetcher.start(arguments)

    def _x_search(self, query: str, filters: XFilters) -> loop.Pending[SearchAnswer | ErrorOutput]:
        pending = self.engine.operation("x_search").start({"query": query, **filters})
        return cast("loop.Pending[SearchAnswer | ErrorOutput]", pending)


def _close_unused(runtime: Runtime, pid: int) -> None:
    if pid == os.getpid() and loop.is_running():
        loop.submit(runtime.close())
