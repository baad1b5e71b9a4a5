"""The frame of a tool that belongs to one vendor, such as `x_search`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from openclaw_tools.common.loop import Pending, Ready
from openclaw_tools.operations.catalog import CATALOG
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import ErrorOutput, Output
from openclaw_tools.providers import registry
from openclaw_tools.runtime.api import Api
from openclaw_tools.runtime.context import ClientContext
from openclaw_tools.runtime.provider import Setup
from openclaw_tools.runtime.signature import Signature
from openclaw_tools.store.names import EntryNames


class VendorOperation(ABC):
    name: ClassVar[str]
    provider_id: ClassVar[str]
    signature: Signature

    def __init__(self, context: ClientContext) -> None:
        self.context = context
        self.setup = self.configure(context.set_up(registry.find(self.provider_id)))
        self.obstacle = (
            context.obstacle(self.setup)
            or CATALOG[self.name].switch.obstacle(context.config)
            or self.own_obstacle()
        )
        self._names = EntryNames(self.name, [self.setup], context.limit.allowed, context.limit.blocked)

    def configure(self, setup: Setup) -> Setup:
        return setup

    def own_obstacle(self) -> str | None:
        """Why this particular tool cannot run, when its provider is set up and its switch is on."""
        return None

    def obstacle_to(self, fixed: Mapping[str, Any]) -> str | None:
        if any(p.required and name != "query" for name, p in self.signature.known.items()):
            return None  # its checks are about the addresses of each call
        try:
            self.prepare({"query": "any", **fixed})
        except Failure as failure:
            return failure.advice
        return None

    def prepare(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Check the repaired arguments against each other and the limits, before cache and network."""
        return arguments

    def narrowed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments, with their two domain lists brought inside the domain limit."""
        include, exclude = self.context.limit.narrow(
            arguments.get("include_domains", ()), arguments.get("exclude_domains", ())
        )
        return {**arguments, "include_domains": include, "exclude_domains": exclude}

    @abstractmethod
    async def run(self, arguments: dict[str, Any], api: Api) -> Output: ...

    @property
    def label(self) -> str:
        """The `provider` of its outputs."""
        return self.provider_id

    @property
    def cache_minutes(self) -> float:
        return self.context.config.search.cache_ttl_minutes

    @property
    def default_timeout(self) -> float:
        return self.context.config.search.timeout_seconds or 30

    def start(self, arguments: Mapping[str, Any]) -> Pending[Output]:
        if self.obstacle:
            return Ready(ErrorOutput(provider=self.label, reason="no_provider", advice=self.obstacle))
        try:
            ready = self.prepare(self.signature.repair(arguments))
        except Failure as failure:
            return Ready(failure.to_output(self.label))
        context = self.context
        # A model may choose its own wait, but not past the developer's.
        waits = [wait for wait in (context.timeout, ready.get("timeout_seconds")) if wait]
        return context.resources.cache.get_or_compute(
            self._names.of(context.resources.network.scope().name, ready),
            partial(self._produce, ready),
            ttl=context.ttl(self.cache_minutes),
            timeout=min(waits, default=self.default_timeout),
            setups=[self.setup],
        )

    async def _produce(self, arguments: dict[str, Any], deadline: float) -> Output:
        output = await self.context.resources.call_provider(
            self.setup, partial(self.run, arguments), deadline
        )
        return replace(output, provider=self.label)
