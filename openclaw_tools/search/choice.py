"""Which providers a client searches with, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass

from openclaw_tools.config.document import Config
from openclaw_tools.config.errors import ConfigError
from openclaw_tools.net.events import logger
from openclaw_tools.providers import registry
from openclaw_tools.providers.base import Provider, Setup
from openclaw_tools.providers.context import Context

ProviderChoice = str | Provider | Sequence[str | Provider] | None

_KEY_FREE = (
    "Or name a provider that needs no key: duckduckgo, parallel-free, firecrawl-free, ollama or codex."
)


@dataclass(frozen=True)
class Chain:
    """The providers to try. `obstacle` says why there are none."""

    setups: tuple[Setup, ...] = ()
    obstacle: str | None = None


def pinned_providers(choice: ProviderChoice, config: Config) -> list[Provider] | None:
    """What the keyword, or else the config, names. None leaves it to detection."""
    if choice is None:
        return None if config.search.provider is None else _configured(config.search.provider.strip(), config)
    named = choice if isinstance(choice, list | tuple) else [choice]
    if not named:
        raise ConfigError("provider is an empty list. Name a provider, or pass None to detect one.")
    return list({provider.id: provider for provider in map(as_provider, named)}.values())


def as_provider(named: object) -> Provider:
    if isinstance(named, str):
        return registry.find(named.strip())
    if not (isinstance(named, Provider) and isinstance(getattr(named, "id", None), str)):
        raise ConfigError("provider must be an id, an instance of a Provider with an id, or a list of those.")
    return named


def choose(pinned: Sequence[Provider] | None, context: Context, *, strict: bool = True) -> Chain:
    """With `strict`, naming only providers that cannot enforce `allowed_domains` is a wrong setting."""
    config = context.config
    if not config.search.enabled:
        return Chain(obstacle=f"Web search is turned off by tools.web.search.enabled in {config.origin}.")
    if pinned is not None and not pinned:
        return Chain(obstacle=_stale_advice(config))
    providers = _detect(context) if pinned is None else pinned
    setups = [context.set_up(provider) for provider in providers if provider.can("search")]
    obstacles = [context.obstacle(setup) for setup in setups]
    ready = [setup for setup, obstacle in zip(setups, obstacles, strict=True) if not obstacle]
    if not ready:
        return Chain(obstacle=" ".join([*filter(None, obstacles or [_nothing_detected()]), _KEY_FREE]))
    for obstacle in filter(None, obstacles):
        logger.warning("%s It is left out of the fallback order.", obstacle)

    usable = [setup for setup in ready if "domain_filter" in setup.filters or not context.allowed_domains]
    if usable:
        return Chain(tuple(usable))
    names = ", ".join(setup.provider.id for setup in ready)
    obstacle = f"{names} cannot enforce allowed_domains. Use a provider that returns results, such as brave."
    if pinned and strict:
        raise ConfigError(obstacle)
    return Chain(obstacle=obstacle)


def is_detected(provider: Provider, config: Config) -> bool:
    if provider.order is None or not config.plugin_enabled(provider.plugin or provider.id):
        return False
    if provider.needs_key:
        return config.credential(*provider.key_sources) is not None
    return config.text(*provider.base_url_sources) is not None


def _detect(context: Context) -> list[Provider]:
    searchers = [provider for provider in registry.all_providers() if provider.can("search")]
    detected = [provider for provider in searchers if is_detected(provider, context.config)]
    return searchers[:1] if context.stand_in and not detected else detected


def _nothing_detected() -> str:
    detectable = (provider for provider in registry.all_providers() if provider.order is not None)
    variables = (provider.env[0] if provider.env else provider.base_url_env for provider in detectable)
    return f"No search provider is set up. Set one of: {', '.join(filter(None, variables))}."


def _configured(provider_id: str, config: Config) -> list[Provider]:
    try:
        return [registry.find(provider_id)]
    except ConfigError as error:
        if not any(
            provider_id in (config.get(f"plugins.{key}") or ()) for key in ("allow", "entries", "installs")
        ):
            raise ConfigError(f"{config.origin}: tools.web.search.provider: {error}") from None
    logger.warning(_stale_advice(config))
    return []


def _stale_advice(config: Config) -> str:
    return (
        f"{config.origin}: tools.web.search.provider names {config.search.provider!r}, whose plugin is "
        "stale or not installed. Install it, or run `openclaw-tools doctor --fix`."
    )
