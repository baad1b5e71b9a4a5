"""`WebClient`, the public entry point. Each method has a sync and an async version."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, Unpack, cast

from openclaw_tools.browser.process import chromium
from openclaw_tools.browser.programs import BrowserSetting
from openclaw_tools.call.batch import CONCURRENCY, Batch
from openclaw_tools.call.budget import Budget, budget_block, open_budgets
from openclaw_tools.call.call import Call, Caller, Resources
from openclaw_tools.call.events import Event, read_hook
from openclaw_tools.call.filters import XFilters
from openclaw_tools.call.site_headers import SiteHeaders, read_site_headers
from openclaw_tools.call.steps import Operation, start
from openclaw_tools.call.store import CacheSetting, open_store
from openclaw_tools.call.throttles import RateLimit, Throttles
from openclaw_tools.call.tracing import Trace
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.obstacles import Cause
from openclaw_tools.config.credentials import ApiKeys
from openclaw_tools.config.domains import DomainLimit, read_limit
from openclaw_tools.config.loading import ConfigSource
from openclaw_tools.crawl.crawl import MAX_PAGES, Crawl
from openclaw_tools.dedicated.x_search import XSearch
from openclaw_tools.fetch.web_fetch import FetchArguments, WebFetch, WholePage, fetches_per_host, site_of
from openclaw_tools.host import loop
from openclaw_tools.net.network import Network
from openclaw_tools.net.proxies import Proxies
from openclaw_tools.output.shapes import ErrorOutput, FetchOutput, Output, SearchAnswer, SearchOutput
from openclaw_tools.output.usage import Usage
from openclaw_tools.providers.choice import ProviderChoice
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.search.comparison import Comparison, compare, separate_searches
from openclaw_tools.search.web_search import SearchArguments, WebSearch
from openclaw_tools.settings import Reranker, Settings

if TYPE_CHECKING:
    import httpx
    from opentelemetry.trace import Tracer

T = TypeVar("T", bound=Output)
AnyOperation = TypeVar("AnyOperation", bound=Operation[Output])


class WebClient:
    """A client for web search, X search and page fetching. It is safe to share between threads and loops.

    A call returns one output and raises nothing: a failure is an `ErrorOutput`. A wrong setting raises
    `ConfigError` when the client is built.

    Args:
        provider: An id or a `Provider` pins that provider, and a list is a fallback order.
            Without it, the config names one, or one is detected by its key.
        api_key, base_url, options: Settings for the pinned provider, or mappings by provider id.
            A key may be a callable, which is asked on each call.
        config: A path, or a mapping shaped like `openclaw.json`. None reads OpenClaw's file; `{}` reads none.
        allowed_domains, blocked_domains: The only sites that may be searched and read, and sites that never
            may. Subdomains count. A model can only narrow these.
        max_results: The default `count`, which is otherwise 5, and the most that a model may ask for.
        timeout: Seconds for a whole call, with queueing, retries and fallback. The default is 30.
        page_timeout: Seconds that `fetch_pages` waits for the pages, and then for `rerank`.
        rerank: A function `(query, passages)` that returns a score for each passage, higher for better ones.
        cache_ttl: Seconds for which a success is kept. The default is 900, and 0 turns the cache off.
        cache: `"memory"`, the path of a SQLite file, or a `redis://` URL.
        rate_limit: Requests a second to each provider, or a mapping by provider id.
            In a mapping, `"web_fetch"` paces the fetches of each host.
        transport: An httpx transport for all HTTP, such as `Sandbox()`.
        on_event: A function that is given each `Event`. It must not block.
        fetch_provider: A vendor that reads the pages that `fetch` cannot, such as `"firecrawl"`.
        user_agent: What `fetch` tells sites that it is. The default is a browser's.
        private_hosts: Exact hosts that may be fetched although they are on a private network.
        browser: Read pages that need JavaScript. `True` finds Chrome or Chromium, and a path names one.
        site_headers: Headers for particular sites, such as a cookie for a wiki, by exact host or `*.suffix`.
        tracer: An OpenTelemetry tracer, which gets a span for each call and for each of its steps.

    Example:
        >>> web = WebClient(["brave", "tavily"], timeout=10)
        >>> print(web.search("heat pump subsidies", fetch_pages=True))
    """

    _on_command_line: ClassVar[bool] = False

    def __init__(
        self,
        provider: ProviderChoice = None,
        *,
        api_key: ApiKeys | None = None,
        base_url: str | Mapping[str, str] | None = None,
        options: Mapping[str, Any] | None = None,
        config: ConfigSource = None,
        allowed_domains: Sequence[str] | None = None,
        blocked_domains: Sequence[str] | None = None,
        max_results: int | None = None,
        timeout: float | None = None,
        page_timeout: float = 5,
        rerank: Reranker | None = None,
        cache_ttl: float | None = None,
        cache: CacheSetting = "memory",
        rate_limit: RateLimit = None,
        transport: httpx.AsyncBaseTransport | None = None,
        on_event: Callable[[Event], object] | None = None,
        fetch_provider: str | Provider | None = None,
        user_agent: str | None = None,
        private_hosts: Sequence[str] | None = None,
        browser: BrowserSetting = None,
        site_headers: SiteHeaders | None = None,
        tracer: Tracer | None = None,
    ) -> None:
        # A transport that plays the providers itself can say that they need no keys.
        settings_class: type[Settings] = getattr(transport, "settings_class", Settings)
        self.__setstate__(
            settings_class(
                provider=provider,
                api_key=api_key,
                base_url=base_url,
                options=options,
                config_source=config,
                limit=read_limit(allowed_domains, blocked_domains),
                max_results=max_results,
                timeout=timeout,
                page_timeout=page_timeout,
                rerank=rerank,
                cache_ttl=cache_ttl,
                cache=cache,
                rate_limit=rate_limit,
                transport=transport,
                on_event=on_event,
                fetch_provider=fetch_provider,
                user_agent=user_agent,
                private_hosts=private_hosts,
                browser=None if browser is False else browser,
                site_headers=site_headers,
                tracer=tracer,
                on_command_line=self._on_command_line,
            )
        )

    def search(self, query: str, **arguments: Unpack[SearchArguments]) -> SearchOutput:
        """Search the web, and with `fetch_pages` read the hits too.

        `SearchArguments` lists the keywords. A filter that the provider lacks is an error, never ignored.
        """
        return loop.run_sync(self.start(self.operation(WebSearch), {"query": query, **arguments}))

    async def asearch(self, query: str, **arguments: Unpack[SearchArguments]) -> SearchOutput:
        """The async version of `search`."""
        return await loop.run_async(self.start(self.operation(WebSearch), {"query": query, **arguments}))

    def x_search(self, query: str, **filters: Unpack[XFilters]) -> SearchAnswer | ErrorOutput:
        """Ask Grok about posts on X. This needs an xAI key, whichever provider searches the web."""
        return loop.run_sync(self._x_search(query, filters))

    async def ax_search(self, query: str, **filters: Unpack[XFilters]) -> SearchAnswer | ErrorOutput:
        """The async version of `x_search`."""
        return await loop.run_async(self._x_search(query, filters))

    def fetch(self, url: str, **arguments: Unpack[FetchArguments]) -> FetchOutput:
        """Read a page or a document: from `offset` on, or the passages that best match `query`."""
        return loop.run_sync(self.start(self.operation(WebFetch), {"url": url, **arguments}))

    async def afetch(self, url: str, **arguments: Unpack[FetchArguments]) -> FetchOutput:
        """The async version of `fetch`."""
        return await loop.run_async(self.start(self.operation(WebFetch), {"url": url, **arguments}))

    def search_many(
        self,
        queries: Iterable[str],
        *,
        concurrency: int = CONCURRENCY,
        progress: bool | None = None,
        **arguments: Unpack[SearchArguments],
    ) -> list[SearchOutput]:
        """Run one search for each query, and return the outputs in order. Each has its own deadline.

        The progress bar shows in terminals and notebooks, unless `progress` says otherwise. After Ctrl-C,
        the exception's `outputs` holds what had finished, with None for the rest.
        """
        return self._searches(queries, arguments, concurrency, progress).run_sync()

    async def asearch_many(
        self,
        queries: Iterable[str],
        *,
        concurrency: int = CONCURRENCY,
        progress: bool | None = None,
        **arguments: Unpack[SearchArguments],
    ) -> list[SearchOutput]:
        """The async version of `search_many`."""
        return await self._searches(queries, arguments, concurrency, progress).run_async()

    def fetch_many(
        self,
        urls: Iterable[str],
        *,
        concurrency: int = CONCURRENCY,
        progress: bool | None = None,
        **arguments: Unpack[FetchArguments],
    ) -> list[FetchOutput]:
        """Fetch each URL, and return the outputs in order. It works as `search_many` does."""
        return self._fetches(urls, arguments, concurrency, progress).run_sync()

    async def afetch_many(
        self,
        urls: Iterable[str],
        *,
        concurrency: int = CONCURRENCY,
        progress: bool | None = None,
        **arguments: Unpack[FetchArguments],
    ) -> list[FetchOutput]:
        """The async version of `fetch_many`."""
        return await self._fetches(urls, arguments, concurrency, progress).run_async()

    def crawl(
        self,
        url: str,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        max_pages: int = MAX_PAGES,
        max_depth: int | None = None,
        store: str | os.PathLike[str] | None = None,
        progress: bool | None = None,
        *,
        obey_robots: bool = True,
    ) -> Crawl:
        """Read the pages under an address's folder, each once and whole, by their links and sitemaps.

        Args:
            include, exclude: Glob patterns for paths, such as `"/docs/api/*"`.
            max_pages: The crawl ends here, with a warning, and is then not `complete`.
            max_depth: How many links in a row to follow from the start page.
            store: A SQLite file that keeps the pages, so that a later crawl downloads only what has changed,
                and `SiteSearch` can search them.
            progress: Whether to show a bar. By default it shows in terminals and notebooks.
            obey_robots: False ignores robots.txt, `noindex` and `nofollow`. It is for a site's owner.

        Example:
            >>> for page in web.crawl("https://docs.example/", store="docs.db"):
            ...     print(page.change, page.url)
        """
        return Crawl(
            self.new_call(in_batch=True),
            self.settings,
            self.operation(WholePage),
            url,
            include=include,
            exclude=exclude,
            max_pages=max_pages,
            max_depth=max_depth,
            store=store,
            progress=progress,
            obey_robots=obey_robots,
        )

    def acrawl(
        self,
        url: str,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        max_pages: int = MAX_PAGES,
        max_depth: int | None = None,
        store: str | os.PathLike[str] | None = None,
        progress: bool | None = None,
        *,
        obey_robots: bool = True,
    ) -> Crawl:
        """The version of `crawl` for `async for`."""
        return self.crawl(
            url, include, exclude, max_pages, max_depth, store, progress, obey_robots=obey_robots
        )

    def compare(
        self,
        query: str,
        providers: Sequence[str | Provider] | None = None,
        **arguments: Unpack[SearchArguments],
    ) -> Comparison:
        """Run one query on several providers at once: by default, on all of this client's."""
        return loop.run_sync(self._compare(query, providers, arguments))

    async def acompare(
        self,
        query: str,
        providers: Sequence[str | Provider] | None = None,
        **arguments: Unpack[SearchArguments],
    ) -> Comparison:
        """The async version of `compare`."""
        return await loop.run_async(self._compare(query, providers, arguments))

    def using(
        self,
        *,
        api_key: ApiKeys | None = None,
        site_headers: SiteHeaders | None = None,
        budget: Budget | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> Self:
        """Return a client for one user or one request, which costs microseconds to make.

        It shares this client's settings, connections, pacing and public cache entries.

        Args:
            api_key, site_headers: They replace this client's, for each provider and host that they name.
            budget, on_event: They apply besides this client's own.

        Example:
            >>> mine = web.using(api_key=user.key, budget=Budget(requests=20))
        """
        if not isinstance(budget, Budget | None):
            raise ConfigError("budget must be a Budget, such as Budget(requests=20).")
        keys = self.settings.keys_by_provider(api_key)
        caller = self._caller + Caller(
            keys,
            read_site_headers(site_headers),
            (budget,) if budget else (),
            read_hook(on_event),
        )
        return self._derived(self.settings.for_callers_keys(keys), caller)

    def budget(
        self,
        requests: int | None = None,
        cost_usd: float | None = None,
        *,
        credits: float | None = None,
        name: str | None = None,
        per: float | None = None,
    ) -> AbstractContextManager[Usage]:
        """Count what this client's calls cost inside a `with` block, and stop them at a limit.

        It takes the keywords of `Budget`, and gives a running `Usage`. It binds the tasks that start inside
        the block and the tools that LangChain and LlamaIndex run, and it may be nested. In a web service,
        where a request runs in several contexts, use `using(budget=...)` instead.

        Example:
            >>> with web.budget(requests=20) as spent:
            ...     agent.invoke({"messages": question})
            >>> spent.requests, spent.cost_usd
        """
        return budget_block(self._origin or self, Budget(requests, credits, cost_usd, name, per))

    def close(self) -> None:
        """Give back connections and the browser now. This is optional, and the client still works after.

        A client from `using` has no connections of its own, and closes nothing.
        """
        if not self._origin:
            loop.run_sync(self._close())

    async def aclose(self) -> None:
        """The async version of `close`."""
        if not self._origin:
            await loop.run_async(self._close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __repr__(self) -> str:
        return f"WebClient({[setup.provider.id for setup in self.operation(WebSearch).chain.setups]})"

    def __deepcopy__(self, memo: object) -> Self:
        return self  # a copied tool should keep the same cache and rate limit

    def __getstate__(self) -> Settings:
        if self._origin:
            raise TypeError(
                "A client from using() holds one user's secrets, and is not pickled. Pickle its origin."
            )
        return self.settings

    def __setstate__(self, settings: Settings) -> None:
        self.settings = settings
        self._caller = settings.caller
        self._origin: WebClient | None = None
        self._open()
        self.operation(WebFetch)  # so that a wrong setting fails now
        obstacle = self.operation(WebSearch).obstacle
        if obstacle and obstacle.cause is Cause.DOMAIN_LIMIT and settings.pinned:
            raise ConfigError(obstacle)

    def operation(
        self, kind: Callable[[Settings, DomainLimit], AnyOperation], limit: DomainLimit | None = None
    ) -> AnyOperation:
        """Internal: the one operation of a kind, under the client's own domain limit or a tighter one."""
        key = (kind, limit or self.settings.limit)
        operations = self.settings.operations
        if key not in operations:
            operations.setdefault(key, kind(self.settings, key[1]))
        return cast(AnyOperation, operations[key])

    def within(self, other: WebClient) -> Self:
        """Internal: this client, held to another's limits and budgets as well as its own."""
        budgets = (*other._caller.budgets, *open_budgets(other._origin or other))
        stores = {budget.name: other.resources.store for budget in budgets if budget.name}
        theirs = Caller(budgets=budgets, stores={**stores, **other._caller.stores})
        return self._derived(self.settings.within(other.settings), self._caller + theirs)

    def new_call(self, *, in_batch: bool = False) -> Call:
        """Internal: the owner of a call that is made in the present context."""
        resources, caller, tracer = self.resources, self._caller, self.settings.tracer
        if budgets := open_budgets(self._origin or self):
            caller += Caller(budgets=tuple(budgets))
        return Call(resources, caller, Trace(tracer) if tracer else None, in_batch=in_batch)

    def start(
        self, operation: Operation[T], arguments: Mapping[str, Any], *, in_batch: bool = False
    ) -> loop.Pending[T]:
        """Internal: start a call."""
        return start(self.new_call(in_batch=in_batch), operation, arguments)

    @property
    def resources(self) -> Resources:
        """Internal: what the client's calls share in this process."""
        if self._origin:
            return self._origin.resources
        if self._pid != os.getpid():  # forked: the parent's locks, tasks and sockets are not ours
            self._open()
        return self._resources

    def _derived(self, settings: Settings, caller: Caller) -> Self:
        client = object.__new__(type(self))
        client.settings, client._caller, client._origin = settings, caller, self._origin or self
        return client

    def _open(self) -> None:
        settings = self.settings
        network = Network(Proxies.from_env(settings.config.env), settings.transport)
        self._resources = Resources(network, open_store(settings.cache), Throttles(settings.rate_limit))
        self._pid = os.getpid()
        weakref.finalize(self, _close_unused, self._resources, self._pid).atexit = False

    async def _close(self) -> None:
        await self.resources.close()
        if program := self.settings.browser_program:
            await chromium(program).close()

    def _x_search(self, query: str, filters: XFilters) -> loop.Pending[SearchAnswer | ErrorOutput]:
        pending = self.start(self.operation(XSearch), {"query": query, **filters})
        return cast("loop.Pending[SearchAnswer | ErrorOutput]", pending)

    def _compare(
        self, query: str, providers: Sequence[str | Provider] | None, filters: Mapping[str, Any]
    ) -> loop.Pending[Comparison]:
        searches = separate_searches(self.settings, self.operation(WebSearch).chain, providers)
        return compare(self.new_call(), searches, query, filters)

    def _searches(
        self, queries: Iterable[str], shared: Mapping[str, Any], concurrency: int, progress: bool | None
    ) -> Batch[SearchOutput]:
        search = self.operation(WebSearch)
        return Batch(
            lambda query: self.start(search, {**shared, "query": query}, in_batch=True),
            queries,
            unit="query",
            concurrency=concurrency,
            progress=progress,
            per_host=partial(search.capacity, self.resources.throttles),
        )

    def _fetches(
        self, urls: Iterable[str], shared: Mapping[str, Any], concurrency: int, progress: bool | None
    ) -> Batch[FetchOutput]:
        fetch = self.operation(WebFetch)
        return Batch(
            lambda url: self.start(fetch, {**shared, "url": url}, in_batch=True),
            urls,
            unit="url",
            concurrency=concurrency,
            progress=progress,
            per_host=partial(fetches_per_host, self.resources.throttles),
            host_of=site_of,
        )


def _close_unused(resources: Resources, pid: int) -> None:
    if pid == os.getpid() and loop.is_running():
        loop.submit(resources.close())
