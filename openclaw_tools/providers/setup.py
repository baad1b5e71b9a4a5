"""Apply keywords, config and environment to a provider's declaration."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from openclaw_tools.config.credentials import ApiKey, Credential, clean_key
from openclaw_tools.config.document import Config
from openclaw_tools.config.errors import ConfigError, suggest
from openclaw_tools.config.settings import camel
from openclaw_tools.providers.base import Option, Provider, Setup, local
from openclaw_tools.providers.target import Target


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
    given = given or Overrides()
    source = next((source for source in provider.base_url_sources if config.text(source)), None)
    setup = Setup(
        provider,
        credential=given.credential or config.credential(*provider.key_sources),
        base_url=(source and config.text(source)) or provider.base_url,
        base_url_source=source,
        options=_options(provider, config, given.options or {}),
        kind=provider.kind,
        filters=provider.filters,
    )
    setup = provider.configure(setup, config)
    if given.base_url:  # after `configure`, so that it moves the endpoint and changes nothing else
        setup = replace(setup, base_url=given.base_url, base_url_source="base_url", private_only=False)
    if setup.kind == "results":
        setup = replace(setup, filters={**local("domain_filter"), **setup.filters})
    if setup.base_url and not setup.lacks:
        Target.of(setup)  # a wrong URL fails now, not on the first call
    return setup


def _options(provider: Provider, config: Config, given: Mapping[str, Any]) -> dict[str, Any]:
    names = {camel(name): name for name in provider.options}
    options = {name: option.default for name, option in provider.options.items()}
    for key, name in names.items():
        path = f"{provider.section}.{key}"
        if (value := config.get(path)) is not None:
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
