"""The decision: hosted search, our managed tool, or neither."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.json import Json
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.document import Config
from openclaw_tools.config.domains import ALLOWED_DOMAINS, DomainLimit, configured_limit, read_limit
from openclaw_tools.config.policy import ToolPolicy
from openclaw_tools.config.settings import CodexSettings
from openclaw_tools.native.hosted import HostedTool, Vendor, lacks_search
from openclaw_tools.native.model import APP_SERVER, CHATGPT, RESPONSES, ModelInfo
from openclaw_tools.native.vendors import vendor_of
from openclaw_tools.native.vendors.unknown import UNKNOWN
from openclaw_tools.providers.choice import ProviderChoice, pinned_providers
from openclaw_tools.providers.codex.settings import ENABLED
from openclaw_tools.providers.kit.provider import Provider

Native = Literal["auto", "never", "always", "any"]
"""Which models use their vendor's hosted search. `resolve_route` explains the values."""

RouteKind = Literal["native", "managed", "off"]


@dataclass(frozen=True)
class Route:
    """How a model gets to search: by its vendor's hosted tool, by ours, or not at all.

    Attributes:
        kind: `"native"`, `"managed"` or `"off"`.
        reason: Why, in a sentence.
        hosted_tool: The entry for the request's `tools`, in the vendor's format. It is None on the other
            routes, and on the Codex app-server, which builds its own.
        allowed_domains, blocked_domains: The limit on search of either kind. Both are empty if there is none.
        pinned: The managed providers that were named.
        temporary: Whether a restriction on this one turn decided the route.
    """

    kind: RouteKind
    reason: str
    hosted_tool: Json | None = None
    allowed_domains: tuple[str, ...] = ()
    blocked_domains: tuple[str, ...] = ()
    pinned: tuple[str, ...] = ()
    temporary: bool = False
    settings: CodexSettings = field(default=CodexSettings(), repr=False)

    @property
    def obstacle(self) -> Obstacle | None:
        """Why hosted search is not used. It is None on the native route."""
        return self.reason if isinstance(self.reason, Obstacle) else None


@dataclass(frozen=True)
class CallTerms:
    """What one model call asks of search, besides the client's settings.

    Attributes:
        given: The hosted searches that the caller passed, of any vendor.
        limit: A domain limit on search alone.
        obstacle: Why this call cannot use hosted search, whatever the model.
        allowed: False for a turn without search.
    """

    given: Sequence[HostedTool] = ()
    limit: DomainLimit = DomainLimit()
    obstacle: Obstacle | None = None
    allowed: bool = True


def resolve_route(
    model: ModelInfo | str,
    *,
    config: Mapping[str, Any] | None = None,
    provider: ProviderChoice = None,
    allowed_domains: Iterable[str] | None = None,
    blocked_domains: Iterable[str] | None = None,
    native: Native = "auto",
    agent: str | None = None,
    search_allowed: bool = True,
) -> Route:
    """Return how a model gets to search. This reads neither OpenClaw's file nor the environment.

    Args:
        config: A mapping shaped like `openclaw.json`.
        provider, allowed_domains, blocked_domains: As for `WebClient`. A provider rules out hosted search.
        native: `"auto"` uses OpenAI's hosted search, and `"any"` Anthropic's and xAI's as well.
            `"always"` is as `"auto"`, and trusts Azure and gateways to host it. `"never"` rules it out.
        agent: The entry of `agents.entries` whose tool policy applies as well.
        search_allowed: False for one turn without search: tools disabled, or denied to this sender.

    Example:
        >>> resolve_route("anthropic:claude-sonnet-4-5", native="any").kind
        'native'
    """
    if not isinstance(model, ModelInfo | str):
        raise ConfigError('model must be a ModelInfo, or a string such as "openai:gpt-5.5".')
    if config is not None and not isinstance(config, Mapping):
        raise ConfigError("config must be a mapping shaped like openclaw.json: resolve_route reads no file.")
    document = Config(config or {}, {})
    pinned = pinned_providers(provider, document)
    router = Router(document, pinned, read_limit(allowed_domains, blocked_domains), native, agent)
    info = ModelInfo.parse(model) if isinstance(model, str) else model
    return router.route(info, CallTerms(allowed=search_allowed))


class Router:
    """Decides the route of any model under one client's settings.

    Attributes:
        limit: The domain limit on every web tool, hosted or ours.
    """

    def __init__(
        self,
        config: Config,
        pinned: Sequence[Provider] | None,
        limit: DomainLimit,
        native: Native,
        agent: str | None,
    ) -> None:
        if native not in get_args(Native):
            raise ConfigError(f"native cannot be {native!r}. {suggest(str(native), get_args(Native))}")
        self._settings = config.search.openai_codex
        self._pinned = pinned
        self._native = native
        self._configured_limit = configured_limit(config)
        self.limit = limit & self._configured_limit
        self.policy = ToolPolicy(config, agent)

    def route(self, model: ModelInfo, terms: CallTerms) -> Route:
        limit = self.limit & terms.limit
        route = self._decide(model, terms, limit)
        unrestricted = replace(model, native_tools=True, supports_search=model.supports_search is not False)
        return replace(
            route,
            allowed_domains=limit.allowed,
            blocked_domains=limit.blocked,
            pinned=tuple(provider.id for provider in self._pinned or ()),
            temporary=route.kind != self._decide(unrestricted, replace(terms, allowed=True), limit).kind,
            settings=self._settings,
        )

    def host_obstacle(self, model: ModelInfo, vendor: Vendor, *, given: bool) -> Obstacle | None:
        """Why a model cannot have its vendor's hosted tools. `given` says that the caller passed one."""
        if model.supports_search is False:
            return lacks_search(model)
        # A caller's entry vouches for a gateway, though not for its enforcing our limit. OpenAI's entry
        # vouches for nothing, since any proxy or fallback may speak that format.
        vouched = given and vendor.id != "openai" and not self.limit
        return vendor.model_obstacle(model, self._settings, vouched or self._native == "always")

    def _decide(self, model: ModelInfo, terms: CallTerms, limit: DomainLimit) -> Route:
        if obstacle := self.policy.obstacle("web_search", model):
            return Route("off", obstacle)
        if not terms.allowed:
            return Route("off", Obstacle(Cause.POLICY, "Search is not allowed in this turn."))
        if obstacle := self._chosen_obstacle(model) or terms.obstacle:
            return Route("managed", obstacle)
        vendor = vendor_of(model)
        readings = (vendor.read(tool.entry) for tool in terms.given if vendor)
        given = next(filter(None, readings), None)
        if not given and (unknown := self._unknown_search(model, terms)):
            return Route("native", "No setting limits the hosted search that was passed.", unknown.entry)
        if vendor is None:
            return self._without_hosted_search(
                Obstacle(Cause.UNSUPPORTED, f"{model} is not called through an API that has hosted search.")
            )
        if not given and not self._opted_in(model, vendor):
            advice = ' For it, pass native="any".' if "any" in vendor.modes else ""
            unused = Obstacle(Cause.TURNED_OFF, f"The hosted search of {model} is not used.{advice}")
            return self._without_hosted_search(unused)
        if obstacle := self.host_obstacle(model, vendor, given=bool(given)):
            return self._without_hosted_search(obstacle)
        cached = self._settings.mode == "cached" or any(tool.cached for tool in terms.given)
        if cached and not given and not vendor.has_cached_mode:
            return Route(
                "managed", Obstacle(Cause.UNSUPPORTED, f"The hosted search of {model} has no cached mode.")
            )
        tool = given or vendor.read(vendor.search_tool(model, self._settings))
        assert tool is not None
        if obstacle := tool.obstacle(limit, model):
            return Route("managed", obstacle)
        return Route(
            "native", f"{model} has hosted search.", None if model.api == APP_SERVER else tool.within(limit)
        )

    def _chosen_obstacle(self, model: ModelInfo) -> Obstacle | None:
        """The setting by which the developer chose managed search."""
        if self._pinned is not None:
            return Obstacle(Cause.REPLACED, "A search provider is pinned.")
        if self._native == "never":
            return Obstacle(Cause.TURNED_OFF, 'native is "never".')
        if model.api in (CHATGPT, APP_SERVER) and self._settings.enabled is False:
            return Obstacle(Cause.TURNED_OFF, f"{ENABLED} is false.")
        return None

    def _unknown_search(self, model: ModelInfo, terms: CallTerms) -> HostedTool | None:
        """A caller's search that no vendor's class can read, if nothing would have to be written into it."""
        if self.limit or self._settings.mode == "cached" or model.supports_search is False:
            return None
        return next((t for t in terms.given if t.vendor is UNKNOWN and t.limit == terms.limit), None)

    def _opted_in(self, model: ModelInfo, vendor: Vendor) -> bool:
        return self._native in vendor.modes or (self._native == "always" and model.api == RESPONSES)

    def _without_hosted_search(self, obstacle: Obstacle) -> Route:
        if not self._configured_limit:
            return Route("managed", obstacle)
        advice = (
            f"{obstacle} {ALLOWED_DOMAINS} asks for hosted search within a limit, so the model gets none. "
            'Pin a provider, or pass native="never", for managed search within it.'
        )
        return Route("off", Obstacle(Cause.DOMAIN_LIMIT, advice))
