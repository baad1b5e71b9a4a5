"""What the tools that belong to one vendor have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from openclaw_tools.call.call import Call
from openclaw_tools.call.steps import Operation, Plan
from openclaw_tools.call.store.names import tool_names
from openclaw_tools.common.json import Json
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.config.policy import switch_obstacle
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import Output
from openclaw_tools.providers import registry
from openclaw_tools.providers.kit.api import Api, run_provider
from openclaw_tools.providers.kit.provider import Setup
from openclaw_tools.settings import Settings


class DedicatedTool(Operation[Output]):
    """A tool that asks one provider. A subclass declares its arguments, and writes `run`."""

    name: ClassVar[str]
    provider_id: ClassVar[str]

    def __init__(self, settings: Settings, limit: DomainLimit) -> None:
        self.settings = settings
        self.limit = limit
        self.setup = self.set_up()
        self.obstacle = (
            settings.obstacle(self.setup)
            or switch_obstacle(self.name, settings.config)
            or self.own_obstacle()
        )
        self._names = tool_names(self.name, self.setup, limit)

    def set_up(self) -> Setup:
        return self.settings.set_up(registry.find(self.provider_id))

    def own_obstacle(self) -> Obstacle | None:
        """Why this particular tool cannot run, when its provider is set up and its switch is on."""
        return None

    @property
    def cache_minutes(self) -> float:
        return self.settings.config.search.cache_ttl_minutes

    @property
    def default_timeout(self) -> float:
        return self.settings.config.search.timeout_seconds or 30

    def prepare(self, arguments: Json) -> Json:
        """Check the repaired arguments against each other and the limits, before cache and network."""
        return arguments

    @abstractmethod
    async def run(self, arguments: Json, api: Api) -> Output:
        """Ask the vendor."""

    def obstacle_to(self, fixed: Mapping[str, Any]) -> Obstacle | None:
        if any(p.required and name != "query" for name, p in self.signature.known.items()):
            return None  # its checks are about the addresses of each call
        try:
            self.prepare({"query": "any", **fixed})
        except Failure as failure:
            return Obstacle(Cause.INVALID, failure.advice)
        return None

    def plan(self, call: Call, arguments: Mapping[str, Any]) -> Plan[Output]:
        if self.obstacle:
            raise Failure("no_provider", self.obstacle)
        return self.plan_request(call, self.prepare(self.signature.repair(arguments)))

    def plan_request(self, call: Call, arguments: Json) -> Plan[Output]:
        """The plan that calls `run` with prepared arguments."""
        # A model may choose its own wait, but not past the developer's.
        waits = [wait for wait in (self.settings.timeout, arguments.get("timeout_seconds")) if wait]
        return Plan(
            label=self.label,
            produce=partial(self._produce, arguments),
            name=self.entry_name(call, arguments),
            ttl=self.settings.ttl(self.cache_minutes),
            timeout=min(waits, default=self.default_timeout),
            credentials=[self.setup.credential],
        )

    def entry_name(self, call: Call, arguments: Json) -> str:
        return self._names(call.scope.name, arguments)

    def narrowed(self, arguments: Json) -> Json:
        """The arguments, with their two domain lists brought inside the domain limit."""
        include, exclude = self.limit.narrow(
            arguments.get("include_domains", ()), arguments.get("exclude_domains", ())
        )
        return {**arguments, "include_domains": include, "exclude_domains": exclude}

    async def _produce(self, arguments: Json, call: Call) -> Output:
        output = await run_provider(call, self.setup, partial(self.run, arguments), call.deadline)
        return replace(output, provider=self.label)
