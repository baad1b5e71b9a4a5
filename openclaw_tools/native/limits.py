"""The one domain limit that the developer's lists and the config's come to."""

from collections.abc import Sequence

from openclaw_tools.config.errors import ConfigError
from openclaw_tools.providers.codex.settings import ALLOWED_DOMAINS, configured_domains
from openclaw_tools.providers.context import Context
from openclaw_tools.providers.domains import overlap


def limit_of(context: Context) -> tuple[str, ...]:
    """The config's limit on hosted search binds every tool too, or a model could search around it."""
    return tightest(context.allowed_domains, configured_domains(context.config))


def tightest(*limits: Sequence[str]) -> tuple[str, ...]:
    """What every limit admits. Empty means no limit, so limits that exclude each other are an error."""
    common: tuple[str, ...] = ()
    for limit in filter(None, limits):
        if not (narrowed := overlap(common, limit) if common else tuple(limit)):
            raise ConfigError(
                f"The domain limits ({', '.join(common)}) and ({', '.join(limit)}) have nothing in common. "
                f"Change allowed_domains or {ALLOWED_DOMAINS}."
            )
        common = narrowed
    return common
