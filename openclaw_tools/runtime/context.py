"""A client's resolved settings and shared state, as every operation sees them."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from openclaw_tools.common.loop import Pending
from openclaw_tools.config.document import Config
from openclaw_tools.limits.domains import DomainLimit
from openclaw_tools.output.shapes import Output
from openclaw_tools.runtime.provider import Provider, Setup
from openclaw_tools.runtime.resources import SharedResources
from openclaw_tools.runtime.setup import Overrides, set_up
from openclaw_tools.runtime.signature import Signature

Reranker = Callable[[str, list[str]], Iterable[float]]
"""Takes a query and some passages, and returns a score for each passage. Higher is better."""


@dataclass(frozen=True, kw_only=True)
class ClientContext:
    """One client's settings and resources. A tool with a tighter domain limit gets a copy.

    Attributes:
        pinned: The providers that were named; None if they are detected.
        overrides: The `api_key`, `base_url` and `options` keywords, by provider id.
        timeout, cache_ttl: The keywords; None leaves them to each operation's settings.
        stand_in: A sandbox's placeholder for a variable that is not set.
    """

    config: Config
    resources: SharedResources
    pinned: Sequence[Provider] | None
    fetch_provider: Provider | None
    overrides: Mapping[str, Overrides]
    limit: DomainLimit
    max_results: int
    timeout: float | None
    page_timeout: float
    rerank: Reranker | None
    cache_ttl: float | None
    stand_in: Callable[[str], str] | None

    def set_up(self, provider: Provider) -> Setup:
        given = self.overrides.get(provider.id)
        setup = set_up(provider, self.config, given)
        if setup.missing_setting and self.stand_in:
            config = copy.copy(self.config)
            config.env = {**config.env, setup.missing_setting: self.stand_in(setup.missing_setting)}
            return set_up(provider, config, given)
        return setup

    def obstacle(self, setup: Setup) -> str | None:
        """Why a provider cannot run, with the fix."""
        provider = setup.provider
        if obstacle := self.config.plugin_obstacle(provider.plugin_id):
            return obstacle
        return setup.missing_setting and f"{provider.id} is not set up. Set {setup.missing_setting}."

    def ttl(self, configured_minutes: float) -> float:
        return 60 * configured_minutes if self.cache_ttl is None else self.cache_ttl


class Operation(Protocol):
    """The code that runs a tool's calls."""

    @property
    def signature(self) -> Signature:
        """The arguments that work with these settings."""

    @property
    def label(self) -> str:
        """The `provider` of an error that arises before any provider is asked."""

    @property
    def obstacle(self) -> str | None:
        """Why no call can succeed, with the fix."""

    def obstacle_to(self, fixed: Mapping[str, Any]) -> str | None:
        """Why no call that has these repaired arguments, among others, can succeed."""

    def start(self, arguments: Mapping[str, Any]) -> Pending[Output]:
        """Raises nothing: a failure is an `ErrorOutput`."""
