"""A client's resolved settings and shared state, as every operation sees them."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from openclaw_tools.config.document import Config
from openclaw_tools.net.loop import Pending
from openclaw_tools.output.shapes import Output
from openclaw_tools.parameters import Signature
from openclaw_tools.providers.base import Provider, Setup
from openclaw_tools.providers.runtime import Runtime
from openclaw_tools.providers.setup import Overrides, set_up


@dataclass(frozen=True)
class Context:
    """`timeout` and `cache_ttl` are the keywords; None leaves them to each operation's settings."""

    config: Config
    runtime: Runtime
    overrides: Mapping[str, Overrides]
    """The keywords for a single provider, under its id."""
    allowed_domains: tuple[str, ...]
    max_results: int
    timeout: float | None
    cache_ttl: float | None
    scope: str
    """Starts every cache key, so that a sandbox's results never pass as live ones."""
    stand_in: Callable[[str], str] | None = None
    """A sandbox's placeholder for a variable that is not set."""

    def set_up(self, provider: Provider) -> Setup:
        given = self.overrides.get(provider.id)
        setup = set_up(provider, self.config, given)
        if setup.lacks and self.stand_in:
            config = copy.copy(self.config)
            config.env = {**config.env, setup.lacks: self.stand_in(setup.lacks)}
            return set_up(provider, config, given)
        return setup

    def obstacle(self, setup: Setup) -> str | None:
        """Why a provider cannot run, with the fix."""
        provider = setup.provider
        if not self.config.plugin_enabled(plugin := provider.plugin_id):
            return (
                f"The {plugin} plugin is turned off under plugins in {self.config.origin}. Turn it on there."
            )
        return f"{provider.id} is not set up. Set {setup.lacks}." if setup.lacks else None

    def ttl(self, configured_minutes: float) -> float:
        return 60 * configured_minutes if self.cache_ttl is None else self.cache_ttl


class Operation(Protocol):
    """What stands behind a tool."""

    @property
    def signature(self) -> Signature:
        """The arguments that work with these settings."""

    @property
    def obstacle(self) -> str | None:
        """Why no call can succeed, with the fix."""

    def start(self, arguments: Mapping[str, Any]) -> Pending[Output]:
        """Raises nothing: a failure is an `ErrorOutput`."""
