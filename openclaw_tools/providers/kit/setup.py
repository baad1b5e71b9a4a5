"""Apply keywords, config and environment to a provider's declaration."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.log import logger
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.credentials import ApiKey, Credential, Unavailable, clean_key, read_secret
from openclaw_tools.config.document import Config
from openclaw_tools.config.settings import FIRECRAWL_FETCH_SECTION, FirecrawlFetchSettings, camel
from openclaw_tools.config.substitution import Unresolved
from openclaw_tools.config.tree import PLUGIN_SECTIONS
from openclaw_tools.config.validation import check_keys, check_spelling, is_near_miss
from openclaw_tools.providers.kit.base_url import BaseUrl
from openclaw_tools.providers.kit.provider import Option, Provider, Setup, local

# OpenClaw would refuse a file with these under the plugin's `webSearch`.
_NOT_IN_CONFIG = {
    "codex": ("apiKey", "baseUrl", "model", "command"),
    "duckduckgo": ("apiKey", "baseUrl"),
    "exa": ("type", "contents"),
    "minimax": ("baseUrl",),
    "moonshot": ("mode",),
    "ollama": ("apiKey",),
    "parallel": ("mode",),
    "perplexity": ("mode",),
    "searxng": ("apiKey",),
    "tavily": ("searchDepth",),
}


@dataclass(frozen=True)
class Overrides:
    """The keywords for a single provider. They beat the config."""

    api_key: ApiKey | None = field(default=None, repr=False)
    base_url: str | None = field(default=None, repr=False)
    options: Mapping[str, Any] | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return bool(self.api_key or self.base_url or self.options)

    @property
    def credential(self) -> Credential | None:
        key: Any = self.api_key
        if hasattr(key, "get_secret_value"):  # pydantic's SecretStr, which the frameworks favour
            key = key.get_secret_value()
        if not (key is None or isinstance(key, str) or callable(key)):
            raise ConfigError("api_key must be a string, or a callable that returns one.")
        key = clean_key(key) if isinstance(key, str) else key
        return Credential("api_key", key) if key else None


def set_up(provider: Provider, config: Config, given: Overrides | None = None) -> Setup:
    """Raises `ConfigError` for a wrong setting, unless it is a found file's, for a provider on the side."""
    try:
        return _set_up(provider, config, given or Overrides())
    except ConfigError as error:
        if given or config.concerns_caller(provider.plugin_id):
            raise
        return _unusable(provider, config, error)


def _unusable(provider: Provider, config: Config, error: ConfigError) -> Setup:
    """A setup whose every call fails with this error, before anything is sent."""
    setup = _set_up(provider, Config({}, {}), Overrides())
    return replace(setup, credential=Credential(config.origin, Unavailable(str(error))))


def _set_up(provider: Provider, config: Config, given: Overrides) -> Setup:
    source = next(filter(config.secret, provider.base_url_sources), None)
    base_url = _base_url(source, config) if source else provider.base_url
    setup = Setup(
        provider,
        credential=given.credential or config.credential(*provider.key_sources),
        base_url=base_url if isinstance(base_url, str) else provider.base_url,
        base_url_source=source,
        options=_options(provider, config, given.options or {}),
        kind=provider.kind,
        filters=provider.filters,
    )
    setup = provider.configure(setup, config)
    if given.base_url:  # after `configure`, so that it moves the endpoint and changes nothing else
        setup = replace(setup, base_url=given.base_url, base_url_source="base_url", private_only=False)
    if isinstance(base_url, Unavailable) and source and setup.base_url_source == source:
        # Without this the key would go to the vendor, and not to the endpoint that it is meant for.
        setup = replace(setup, credential=Credential(source, base_url))
    if setup.kind == "results":
        setup = replace(setup, filters={**local("domain_filter"), **setup.filters})
    if setup.base_url and not setup.missing_setting:
        BaseUrl.of(setup)  # a wrong URL fails now, not on the first call
    return setup


def secret_obstacle(setup: Setup) -> Obstacle | None:
    """Why a secret that the setup needs is known not to resolve."""
    secret = setup.credential and setup.credential.secret
    return Obstacle(Cause.NOT_SET_UP, secret.reason) if isinstance(secret, Unavailable) else None


def config_keys(provider: Provider) -> list[str]:
    """What its `webSearch` section may hold."""
    absent = _NOT_IN_CONFIG.get(provider.plugin_id, ())
    return [key for key in ("apiKey", "baseUrl", *map(camel, provider.options)) if key not in absent]


def check_settings(providers: Iterable[Provider], config: Config) -> None:
    """Name a mistake in any of these providers' settings, whether or not the provider is used."""
    by_plugin: dict[str, list[Provider]] = {}
    for provider in providers:
        by_plugin.setdefault(provider.plugin_id, []).append(provider)
    for plugin, own in by_plugin.items():
        entry = f"plugins.entries.{plugin}"
        for path, known in ((entry, ("enabled", "config")), (f"{entry}.config", PLUGIN_SECTIONS)):
            if keys := config.get(path):
                check_spelling(keys, known, f"{config.origin}: {path}")
        try:
            _check_plugin(own, config, by_plugin)
        except ConfigError as error:
            if config.concerns_caller(plugin):
                raise
            logger.warning("%s", error)
    config.section(FirecrawlFetchSettings, FIRECRAWL_FETCH_SECTION)


def _check_plugin(providers: list[Provider], config: Config, plugins: Iterable[str]) -> None:
    plugin, section = providers[0].plugin_id, providers[0].section
    for path in (f"plugins.entries.{plugin}.config.{name}" for name in PLUGIN_SECTIONS):
        if not isinstance(config.get(path), dict | None):
            raise ConfigError(f"{config.origin}: {path} must be an object.")
    for provider in providers:
        _check_placement(provider, config, plugins)
        _options(provider, config, {})
    accepted = dict.fromkeys(key for provider in providers for key in config_keys(provider))
    unknown = [key for key in config.get(section) or () if key not in accepted]
    ours = [*accepted, "apiKey", "baseUrl", "enabled"]
    mistakes = [key for key in unknown if not config.found or is_near_miss(key, ours)]
    check_keys(mistakes, accepted, f"{config.origin}: {section}")
    for key in unknown:  # a newer OpenClaw's
        logger.warning("%s: ignoring %s.%s: openclaw-tools has no such setting.", config.origin, section, key)


def _check_placement(provider: Provider, config: Config, plugins: Iterable[str]) -> None:
    misplaced = f"plugins.entries.{provider.id}.config.webSearch"
    if provider.id not in plugins and config.get(misplaced):
        raise ConfigError(f"{config.origin}: {misplaced} is not read. Move it to {provider.section}.")
    for name in provider.options:
        path = f"{provider.section}.{camel(name)}"
        if camel(name) not in config_keys(provider) and config.get(path) is not None:
            raise ConfigError(
                f"{config.origin}: {path} is not a setting, and OpenClaw would refuse it. "
                f'Remove it. Pass options={{"{name}": ...}} to WebClient.'
            )


def _base_url(source: str, config: Config) -> str | Unavailable:
    try:
        return read_secret(config.secret(source))
    except ConfigError as error:
        return Unavailable(str(error))


def _options(provider: Provider, config: Config, given: Mapping[str, Any]) -> dict[str, Any]:
    names = {camel(name): name for name in provider.options}
    options = {name: option.default for name, option in provider.options.items()}
    for key, name in names.items():
        path = f"{provider.section}.{key}"
        if not isinstance(value := config.get(path), Unresolved | None):
            options[name] = _checked(provider.options[name], value, f"{config.origin}: {path}")
    for key, value in given.items():
        if camel(key) not in names:
            raise ConfigError(f"{provider.id} has no option {key!r}. {suggest(key, provider.options)}")
        name = names[camel(key)]
        options[name] = _checked(provider.options[name], value, f"The {provider.id} option {key}")
    return options


def _checked(option: Option, value: Any, where: str) -> Any:
    value = value.strip() if isinstance(value, str) else value
    if value is None or value == "":
        return option.default
    if not isinstance(value, option.type):
        kind = option.type[0] if isinstance(option.type, tuple) else option.type
        raise ConfigError(f"{where} must be of type {kind.__name__}.")
    if option.choices and value not in option.choices:
        raise ConfigError(f"{where} has an unknown value. {suggest(str(value), option.choices)}")
    return value
