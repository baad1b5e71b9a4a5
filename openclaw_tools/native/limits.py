"""The one domain limit that the developer's lists and the config's come to."""

from collections.abc import Sequence

from openclaw_tools.config.document import Config
from openclaw_tools.config.errors import ConfigError
from openclaw_tools.providers.codex_config import ALLOWED_DOMAINS, listed_domains
from openclaw_tools.search.domains import overlap, read_allowed_domains


def configured_domains(config: Config) -> tuple[str, ...]:
    listed = listed_domains(config.search.openai_codex)
    return read_allowed_domains(listed, f"{config.origin}: {ALLOWED_DOMAINS}")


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
