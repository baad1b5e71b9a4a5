"""A client's settings: its keywords, laid over its config."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from openclaw_tools.browser.programs import BrowserSetting, find_program
from openclaw_tools.call.call import Caller
from openclaw_tools.call.events import Hook, read_hook
from openclaw_tools.call.keys import CallersKey
from openclaw_tools.call.site_headers import SiteHeaders, read_site_headers
from openclaw_tools.call.store import CacheSetting
from openclaw_tools.call.throttles import RateLimit
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.log import logger
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.credentials import ApiKey, ApiKeys, clean_key
from openclaw_tools.config.document import Config
from openclaw_tools.config.domains import DomainLimit, configured_limit
from openclaw_tools.config.loading import ConfigSource, load_config
from openclaw_tools.config.settings import FetchSettings, SsrfSettings
from openclaw_tools.net.guard import read_hosts
from openclaw_tools.net.headers import is_sendable
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.providers import registry
from openclaw_tools.providers.choice import ProviderChoice, as_provider, detect, pinned_providers
from openclaw_tools.providers.kit.provider import Provider, Setup
from openclaw_tools.providers.kit.setup import Overrides, set_up

if TYPE_CHECKING:
    import httpx
    from opentelemetry.trace import Tracer

Reranker = Callable[[str, list[str]], Iterable[float]]
"""Takes a query and some passages, and returns a score for each passage. Higher is better."""

_OUR_HEADERS = ("accept", "user-agent", "sec-fetch-mode")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Settings:
    """The keywords of a `WebClient`, and what they come to with its config.

    A wrong setting raises `ConfigError` when this is built. A pickle holds only the keywords, so a key from
    the environment is read again.

    Attributes:
        limit: `allowed_domains` and `blocked_domains`.
        on_command_line: The keywords came from flags, which messages should therefore name.
    """

    provider: ProviderChoice
    api_key: ApiKeys | None
    base_url: str | Mapping[str, str] | None
    options: Mapping[str, Any] | None
    config_source: ConfigSource
    limit: DomainLimit
    max_results: int | None
    timeout: float | None
    page_timeout: float
    rerank: Reranker | None
    cache_ttl: float | None
    cache: CacheSetting
    rate_limit: RateLimit
    transport: httpx.AsyncBaseTransport | None
    on_event: Hook | None
    fetch_provider: str | Provider | None
    user_agent: str | None
    private_hosts: Sequence[str] | None
    site_headers: SiteHeaders | None
    tracer: Tracer | None
    browser: BrowserSetting
    on_command_line: bool

    def __post_init__(self) -> None:
        if self.transport is not None and not hasattr(self.transport, "handle_async_request"):
            raise ConfigError("transport must be an httpx.AsyncBaseTransport, such as Sandbox().")
        if self.rerank is not None and not callable(self.rerank):
            raise ConfigError("rerank must be a callable that takes a query and a list of passages.")
        if self.tracer is not None and not hasattr(self.tracer, "start_span"):
            raise ConfigError("tracer must be an OpenTelemetry tracer, such as trace.get_tracer(__name__).")
        if not isinstance(self.options, Mapping | None):
            raise ConfigError('options must be a mapping, such as {"mode": "fast"}.')
        _check_positive("max_results", self.max_results)
        _check_positive("timeout", self.timeout)
        _check_positive("page_timeout", self.page_timeout or 0)
        _check_positive("cache_ttl", self.cache_ttl or None, ", or 0 for no cache")
        for rate in self.rate_limit.values() if isinstance(self.rate_limit, Mapping) else [self.rate_limit]:
            _check_positive("rate_limit", rate)
        _ = self.pinned, configured_limit(self.config), self.page_provider, self.overrides, self.fetch
        _ = self.browser_program

    def __reduce__(self) -> tuple[Callable[[], Settings], tuple[()]]:
        return partial(type(self), **{field.name: getattr(self, field.name) for field in fields(self)}), ()

    @cached_property
    def config(self) -> Config:
        return load_config(self.config_source)

    @cached_property
    def pinned(self) -> Sequence[Provider] | None:
        """The providers that were named; None if they are to be detected."""
        return pinned_providers(self.provider, self.config)

    @cached_property
    def page_provider(self) -> Provider | None:
        """The provider that `fetch_provider` names."""
        provider = None if self.fetch_provider is None else as_provider(self.fetch_provider)
        if provider and not provider.can("fetch"):
            raise ConfigError(
                f"fetch_provider: {provider.id} does not fetch pages. Use firecrawl, or a plugin that does."
            )
        return provider

    @cached_property
    def overrides(self) -> Mapping[str, Overrides]:
        """`api_key`, `base_url` and `options` by provider id. A plain value is for the pinned provider."""
        named = [provider.id for provider in self.pinned or ()]
        own = {*named, *([self.fetch_provider.id] if isinstance(self.fetch_provider, Provider) else [])}
        keys = _by_provider(self.api_key, named, isinstance(self.api_key, Mapping))
        urls = _by_provider(self.base_url, named, isinstance(self.base_url, Mapping))
        options = _by_provider(self.options, named, _is_by_provider(self.options or {}, self.pinned or ()))
        ids = {*keys, *urls, *options}
        paced = self.rate_limit.keys() - {"web_fetch"} if isinstance(self.rate_limit, Mapping) else set()
        for provider_id in (ids | paced) - own:
            registry.find(provider_id)  # raises for a misspelt id
        if keys and not named:
            raise ConfigError('Name the providers that api_key is for: WebClient(["brave", "tavily"], ...).')
        return {name: Overrides(keys.get(name), urls.get(name), options.get(name)) for name in ids}

    @cached_property
    def fetch(self) -> FetchSettings:
        """`tools.web.fetch` with `user_agent` and `private_hosts`, less the headers that cannot be sent."""
        fetch = self.config.fetch
        hosts = (*fetch.ssrf_policy.allowed_hostnames, *read_hosts(self.private_hosts))
        return replace(
            fetch,
            user_agent=fetch.user_agent if self.user_agent is None else _read_user_agent(self.user_agent),
            headers=_sendable(fetch.headers),
            ssrf_policy=replace(fetch.ssrf_policy, allowed_hostnames=hosts),
        )

    @cached_property
    def browser_program(self) -> str | None:
        return find_program(self.browser)

    @cached_property
    def model_limit(self) -> DomainLimit:
        """The domain limit on all that a model can drive: tools, retrievers and hosted search."""
        return self.limit & configured_limit(self.config)

    @cached_property
    def count(self) -> int:
        """How many results a search asks for, unless its caller says."""
        return min(math.ceil(self.max_results or self.config.search.max_results), MAX_ROWS)

    @cached_property
    def caller(self) -> Caller:
        """Whose calls they are, until `using` says more."""
        return Caller(site_headers=read_site_headers(self.site_headers), hooks=read_hook(self.on_event))

    @cached_property
    def operations(self) -> dict[Hashable, Any]:
        """The operations that have been built with these settings."""
        return {}

    def keys_by_provider(self, api_key: ApiKeys | None) -> dict[str, ApiKey]:
        """The `api_key` of `using`. A plain one is for the client's only provider, pinned or detected."""
        if api_key is None:
            return {}
        if not isinstance(api_key, Mapping):
            if len(self._searchers) != 1:  # a guess could send the key to another vendor
                raise ConfigError('Say which provider the key is for: using(api_key={"tavily": ...}).')
            api_key = {self._searchers[0].id: api_key}
        credentials = {name: Overrides(key).credential for name, key in api_key.items()}
        return {name: credential.secret if credential else "" for name, credential in credentials.items()}

    def for_callers_keys(self, providers: Collection[str]) -> Self:
        """These settings, for calls that bring their own keys for some providers."""

        def changes() -> dict[str, Any]:
            own = {provider.id for provider in (*(self.pinned or ()), self.page_provider) if provider}
            for name in set(providers) - own:
                registry.find(name)  # raises for a misspelt id
            given = {name: self.overrides.get(name, Overrides()) for name in providers}
            keyed = {name: replace(given[name], api_key=CallersKey(name)) for name in providers}
            return {"overrides": {**self.overrides, **keyed}}

        return self._variant(frozenset(providers), changes) if providers else self

    def within(self, other: Settings) -> Self:
        """These settings, narrowed to all that another client's allow."""

        def changes() -> dict[str, Any]:
            ours, theirs = self._limits, other._limits
            fetch = replace(
                self.fetch,
                max_chars_cap=min(ours.max_chars, theirs.max_chars),
                use_trusted_env_proxy=ours.uses_proxy and theirs.uses_proxy,
                ssrf_policy=ours.guard & theirs.guard,
            )
            most = min(filter(None, (ours.max_results, theirs.max_results)), default=None)
            return {
                "fetch": fetch,
                "model_limit": ours.domains & theirs.domains,
                "max_results": most,
                "count": min(self.count, math.ceil(most or MAX_ROWS)),
            }

        return self if other._limits == self._limits else self._variant(other._limits, changes)

    def ttl(self, configured_minutes: float) -> float:
        """The seconds for which an operation's successes are kept."""
        return 60 * configured_minutes if self.cache_ttl is None else self.cache_ttl

    def detected(self) -> list[Provider]:
        """The providers to search with when none is pinned: else those for which `using` brings keys."""
        brought = (name for name, given in self.overrides.items() if given.api_key is not None)
        return detect(self.config) or [p for p in map(registry.find, sorted(brought)) if p.can("search")]

    def set_up(self, provider: Provider) -> Setup:
        return set_up(provider, self.config, self.overrides.get(provider.id))

    def obstacle(self, setup: Setup) -> Obstacle | None:
        """Why a provider cannot run, with the fix."""
        provider = setup.provider
        if obstacle := self.config.plugin_obstacle(provider.plugin_id):
            return obstacle
        if setup.missing_setting:
            advice = self.config.placeholders(*provider.key_sources) or [f"Set {setup.missing_setting}."]
            return Obstacle(Cause.NOT_SET_UP, " ".join([f"{provider.id} is not set up.", *advice]))
        return None

    @cached_property
    def _searchers(self) -> Sequence[Provider]:
        return self.detected() if self.pinned is None else self.pinned

    @cached_property
    def _limits(self) -> _Limits:
        fetch = self.fetch
        return _Limits(
            self.model_limit,
            fetch.ssrf_policy,
            fetch.use_trusted_env_proxy,
            self.max_results,
            fetch.max_chars_cap,
        )

    @cached_property
    def _variants(self) -> dict[Hashable, Any]:
        return {}

    def _variant(self, name: Hashable, changes: Callable[[], Mapping[str, Any]]) -> Self:
        """A copy with some values changed. It is made once, since its operations take time to build."""
        if name not in self._variants:
            variant = object.__new__(type(self))
            vars(variant).update(vars(self), **changes(), operations={}, _variants={})
            vars(variant).pop("_limits", None)
            self._variants.setdefault(name, variant)
        return cast(Self, self._variants[name])


class _Limits(NamedTuple):
    """What a client allows a model, which a client that is given for one run cannot widen."""

    domains: DomainLimit
    guard: SsrfSettings
    uses_proxy: bool
    max_results: int | None
    max_chars: int


def _by_provider(value: Any, named: Sequence[str], is_mapped: bool) -> Mapping[str, Any]:
    if is_mapped or not value:
        return value or {}
    if len(named) != 1:
        raise ConfigError(
            'api_key, base_url and options are for one provider. Name it: WebClient("brave", ...). '
            'For several, pass mappings by id: api_key={"brave": ..., "tavily": ...}.'
        )
    return {named[0]: value}


def _is_by_provider(options: Mapping[str, Any], pinned: Sequence[Provider]) -> bool:
    """Whether `options` has provider ids as its keys. One provider's option can be a mapping too."""
    own = pinned[0].options if len(pinned) == 1 else {}
    return all(isinstance(value, Mapping) and name not in own for name, value in options.items())


def _check_positive(name: str, number: object, otherwise: str = "") -> None:
    if number is not None and not (isinstance(number, int | float) and 0 < number < math.inf):
        raise ConfigError(f"{name} must be a number above 0{otherwise}.")


def _read_user_agent(value: object) -> str:
    if not (isinstance(value, str) and value.strip() and clean_key(value) == value.strip()):
        raise ConfigError('user_agent must be one line of Latin-1 text, such as "my-app/1.0".')
    return value.strip()


def _sendable(configured: Mapping[str, str]) -> dict[str, str]:
    last_wins = {name.lower(): (name, value) for name, value in configured.items()}
    headers = {}
    for name, value in last_wins.values():
        if is_sendable(name, value) and name.lower() not in _OUR_HEADERS:
            headers[name] = value.strip()
        else:
            logger.warning("tools.web.fetch.headers: %r cannot be sent, and is left out", name)
    return headers
