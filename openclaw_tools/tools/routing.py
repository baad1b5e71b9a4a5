"""The web tools of one agent, and which of them each model gets."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import Json
from openclaw_tools.common.log import logger
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.credentials import ApiKeys
from openclaw_tools.config.domains import DomainLimit, read_limit
from openclaw_tools.config.policy import ToolPolicy
from openclaw_tools.native.hosted import HostedTool
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.native.route import CallTerms, Native, Route, Router
from openclaw_tools.native.vendors import vendor_of
from openclaw_tools.native.vendors.unknown import UNKNOWN
from openclaw_tools.providers.choice import ProviderChoice
from openclaw_tools.tools.catalog import CATALOG
from openclaw_tools.tools.definition import ToolDef
from openclaw_tools.tools.fixed import FixedArguments
from openclaw_tools.tools.plan import ToolPlan
from openclaw_tools.tools.sharing import client_for
from openclaw_tools.tools.toolset import checked_fixed, gets_x_search


@dataclass(frozen=True)
class RoutingOptions:
    """The keywords of the middleware or a binding helper, and what it has learned since it was built.

    Attributes:
        chose_client: Whether the developer named the client, rather than taking the default one.
        refusing: The models that have refused hosted search.
        logged: The warnings that have been given.
    """

    client: WebClient
    native: Native
    fetch: bool
    agent: str | None
    fixed: FixedArguments
    chose_client: bool
    refusing: set[ModelInfo] = field(default_factory=set)
    logged: set[str] = field(default_factory=set)

    @classmethod
    def of(
        cls,
        client: WebClient | None,
        provider: ProviderChoice,
        api_key: ApiKeys | None,
        native: Native,
        fetch: bool,
        agent: str | None,
        fixed: FixedArguments | None,
    ) -> Self:
        chose_client = bool(client or provider or api_key)
        return cls(
            client_for(client, provider, api_key), native, fetch, agent, checked_fixed(fixed), chose_client
        )

    def log_once(self, message: str) -> None:
        if message not in self.logged:
            self.logged.add(message)
            logger.warning(message)


class ToolRouter:
    """Holds an agent's web tools to the limits, and plans which of them each model call gets.

    Args:
        given: Those of the caller's tools that are ours.
        others: The names of the caller's other function tools.
        hosted: The caller's hosted web tools. Their domain filters bind our tools that do the same job.

    Attributes:
        added: The tools that the helper brings. Search is among them even if no provider is ready, since
            hosted search can take its place.
        limits: What the filters of `hosted` come to, by kind of tool.
    """

    def __init__(
        self,
        options: RoutingOptions,
        given: Sequence[ToolDef] = (),
        others: Collection[str] = (),
        hosted: Sequence[HostedTool] = (),
    ) -> None:
        if options.fetch and "web_fetch" in others:
            raise ConfigError("Another tool is named web_fetch. Rename it, or leave out fetch=True.")
        searches = [tool for tool in given if tool.kind == "web_search"]
        # A toolkit with no provider ready holds no search tool, yet its client's settings are the ones meant.
        deciding = searches or (() if options.chose_client else given)
        self._client = client = deciding[0].client if deciding else options.client
        self._options = options
        self._further_searches = searches[1:]
        self._has_foreign_search = "web_search" in others
        self.search_name = searches[0].name if searches else "web_search"
        self.limits = _filters_of(hosted, {})

        limit = client.settings.model_limit & options.client.settings.model_limit
        if searches:
            limit &= searches[0].within
        settings = client.settings
        self._router = Router(settings.config, settings.pinned, limit, options.native, options.agent)
        self._policies = [self._router.policy]
        if options.chose_client and client is not options.client:
            self._policies.append(ToolPolicy(options.client.settings.config, options.agent))

        taken = {*others, *(tool.name for tool in given), *(tool.kind for tool in given)}
        kinds = ["web_search", "x_search", *(["web_fetch"] if options.fetch else [])]
        candidates = [self.limited(ToolDef(kind, kind, client)) for kind in kinds if kind not in taken]
        self.added = [tool for tool in candidates if tool.kind != "x_search" or not tool.obstacle]
        self._tools = {tool.name: tool for tool in (*map(self.limited, given), *self.added)}

    def limited(self, tool: ToolDef) -> ToolDef:
        """The tool with the helper's limits and fixed arguments. A further search has its own domains."""
        if tool in self._further_searches:
            limit = self._options.client.settings.model_limit
        else:
            limit = self._router.limit
        limit &= self.limits.get(tool.kind, DomainLimit())
        fixed = self._options.fixed.get(tool.kind, {})
        for name in fixed.keys() & tool.fixed.keys():
            if fixed[name] != tool.fixed[name]:
                raise ConfigError(f"{name} is fixed on the tool {tool.name} and in fixed= too. Keep one.")
        return replace(tool, within=tool.within & limit, fixed={**tool.fixed, **fixed})

    def obstacle(self, name: str) -> Obstacle | None:
        """Why no model at all may run the tool of this name, if it is one of ours."""
        tool = self._tools.get(name)
        return self._policy_obstacle(tool.kind) if tool else None

    def is_ours(self, parameters: Mapping[str, Any]) -> bool:
        """Whether a JSON schema is that of a tool of ours. A tool that is bound leaves nothing else.

        Ours have optional arguments with no default, which a schema made from a function never has.
        """
        properties = parameters.get("properties") or {}
        optional = [
            schema
            for name, schema in properties.items()
            if name not in parameters.get("required", ()) or "null" in schema.get("type", ())
        ]
        if not optional or any("default" in schema for schema in optional):
            return False
        return any(all(map(ToolDef(kind, kind, self._client).takes, properties)) for kind in CATALOG)

    def plan(
        self,
        model: ModelInfo,
        functions: Collection[str],
        hosted: Sequence[HostedTool] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> ToolPlan:
        """Decide the web tools of one model call.

        Args:
            functions: The names of all the function tools in the call.
            hosted: The caller's hosted web tools in the call.
            settings: The call's other parameters.
        """
        vendor, limits = vendor_of(model), _filters_of(hosted, self.limits)
        mixing = vendor.mixing_obstacle(model, settings or {}) if vendor else None
        obstacles = {
            name: obstacle
            for name, tool in self._tools.items()
            if tool.kind != "web_search" and (obstacle := self._tool_obstacle(tool, model, hosted, limits))
        }
        has_functions = bool({*functions} - {*obstacles, self.search_name})
        route = self._route(model, hosted, limits, mixing if has_functions else None)
        obstacles |= self._search_obstacles(model, route, limits)

        sent = {name for name in functions if name not in obstacles}
        entries: dict[str, Json] = {}
        for tool in hosted:
            if tool.kind == "web_search":
                continue
            obstacle = (mixing if sent else None) or self._hosted_obstacle(tool, model, sent)
            if obstacle:
                self._options.log_once(f"The hosted {tool.kind} is not offered to {model}: {obstacle}")
            else:
                entries.setdefault(tool.kind, tool.within(self._router.limit))
        # Another middleware may have taken search away.
        has_search = self.search_name in functions or any(tool.kind == "web_search" for tool in hosted)
        if route.hosted_tool and has_search:
            entries["web_search"] = route.hosted_tool
        return ToolPlan(model, vendor, route, entries, obstacles, limits, self.search_name)

    def can_fall_back(self, plan: ToolPlan) -> bool:
        """Whether managed search would take over if the vendor refused this plan's hosted search."""
        if "web_search" not in plan.hosted or plan.route.allowed_domains or plan.route.blocked_domains:
            return False
        managed = self._tools.get(self.search_name)
        return not (managed and managed.obstacle)

    def falls_back(self, plan: ToolPlan, error: BaseException) -> bool:
        """Whether to repeat a failed call. If so, the model gets managed search from now on."""
        if not (plan.is_refusal(error) and self.can_fall_back(plan)):
            return False
        self._options.refusing.add(plan.model)
        self._options.log_once(f"{plan.model} refused hosted search, and gets managed search instead.")
        return True

    def _route(
        self,
        model: ModelInfo,
        hosted: Sequence[HostedTool],
        limits: Mapping[str, DomainLimit],
        obstacle: Obstacle | None,
    ) -> Route:
        given = [tool for tool in hosted if tool.kind == "web_search"]
        fixed = self._fixed("web_search")
        domains = fixed.pop("domain_filter", ())
        limit = limits.get("web_search", DomainLimit()) & read_limit(
            [domain for domain in domains if not domain.startswith("-")],
            [domain[1:] for domain in domains if domain.startswith("-")],
        )
        for further in self._further_searches:
            fixed |= further.fixed
        if fixed:
            obstacle = Obstacle(Cause.UNSUPPORTED, f"Hosted search cannot honour {min(fixed)}.")
        if model in self._options.refusing:
            model = replace(model, supports_search=False)
        route = self._router.route(model, CallTerms(given, limit, obstacle))

        off = self._policy_obstacle("web_search", model)
        if any(tool.has_paths and tool.entry != route.hosted_tool for tool in given):
            off = off or Obstacle(
                Cause.DOMAIN_LIMIT,
                "Your hosted search is limited to paths, which no other search can enforce.",
            )
        return replace(route, kind="off", reason=off, hosted_tool=None) if off else route

    def _fixed(self, kind: str) -> Json:
        """The arguments of a kind of tool that the developer has set to something, repaired."""
        tool = next((tool for tool in self._tools.values() if tool.kind == kind), None)
        fixed = tool.fixed if tool else self._options.fixed.get(kind)
        if not fixed:
            return {}
        repaired = self._client.operation(CATALOG[kind].operation).signature.read(fixed)
        return {name: value for name, value in repaired.items() if value}

    def _search_obstacles(
        self, model: ModelInfo, route: Route, limits: Mapping[str, DomainLimit]
    ) -> dict[str, Obstacle]:
        obstacles = {}
        for name, tool in self._tools.items():
            if tool.kind != "web_search":
                continue
            if route.kind == "native":
                obstacles[name] = Obstacle(Cause.REPLACED, "Use your built-in web search.")
            elif obstacle := route.obstacle if route.kind == "off" else _within(tool, limits).obstacle:
                obstacles[name] = obstacle
                self._options.log_once(f"{name} is not offered to {model}: {obstacle}")
        is_limited = self._router.limit or self._fixed("web_search")
        if self._has_foreign_search and (route.kind != "managed" or is_limited):
            obstacles["web_search"] = _foreign_search_obstacle(route)
            self._options.log_once(
                f"Your own web_search is not offered to {model}: {obstacles['web_search']}"
            )
        return obstacles

    def _tool_obstacle(
        self, tool: ToolDef, model: ModelInfo, hosted: Sequence[HostedTool], limits: Mapping[str, DomainLimit]
    ) -> Obstacle | None:
        """Why a model does not get one of our tools other than search."""
        rivals = [rival for rival in hosted if rival.kind == tool.kind]
        if (
            tool.kind == "x_search"
            and tool in self.added
            and (rivals or not gets_x_search(tool.client, model))
        ):
            return Obstacle(Cause.UNSUPPORTED, "It is not offered to this model.")
        obstacle = self._policy_obstacle(tool.kind, model) or _within(tool, limits).obstacle
        if any(rival.has_paths for rival in rivals):
            obstacle = obstacle or Obstacle(
                Cause.DOMAIN_LIMIT, f"Your hosted {tool.kind} is limited to paths, which ours cannot enforce."
            )
        if obstacle:
            self._options.log_once(f"{tool.name} is not offered to {model}: {obstacle}")
        return obstacle

    def _hosted_obstacle(self, tool: HostedTool, model: ModelInfo, sent: Collection[str]) -> Obstacle | None:
        """Why a caller's hosted fetch or X search does not go out."""
        if obstacle := self._policy_obstacle(tool.kind, model):
            return obstacle
        if tool.vendor not in (vendor_of(model), UNKNOWN):
            return Obstacle(Cause.UNSUPPORTED, "It is another vendor's.")
        if tool.vendor is UNKNOWN and self._router.limit:
            return Obstacle(
                Cause.DOMAIN_LIMIT,
                f"Its format is unknown, so it cannot be held to {self._router.limit.keyword}.",
            )
        if any(ours.kind == tool.kind and name in sent for name, ours in self._tools.items()):
            return Obstacle(Cause.REPLACED, "Ours takes its place.")
        if fixed := self._fixed(tool.kind):
            return Obstacle(Cause.UNSUPPORTED, f"It cannot honour {min(fixed)}.")
        obstacle = self._router.host_obstacle(model, tool.vendor, given=True)
        return obstacle or tool.obstacle(self._router.limit, model)

    def _policy_obstacle(self, kind: str, model: ModelInfo | None = None) -> Obstacle | None:
        return next(filter(None, (policy.obstacle(kind, model) for policy in self._policies)), None)


def _foreign_search_obstacle(route: Route) -> Obstacle:
    """Why a model does not get the caller's own function that is named `web_search`."""
    if route.kind == "native":
        return Obstacle(Cause.REPLACED, "It is replaced by hosted search.")
    if route.kind == "off" and route.obstacle:
        return route.obstacle
    return Obstacle(Cause.UNSUPPORTED, "It cannot be held to the settings.")


def _filters_of(hosted: Sequence[HostedTool], known: Mapping[str, DomainLimit]) -> dict[str, DomainLimit]:
    limits = dict(known)
    for tool in hosted:
        if tool.limit:
            limits[tool.kind] = limits.get(tool.kind, DomainLimit()) & tool.limit
    return limits


def _within(tool: ToolDef, limits: Mapping[str, DomainLimit]) -> ToolDef:
    return replace(tool, within=tool.within & limits[tool.kind]) if tool.kind in limits else tool
