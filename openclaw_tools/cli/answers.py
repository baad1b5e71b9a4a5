"""What `configure` was told, by flags or at its prompts, and the changes that come of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.json import dig
from openclaw_tools.config.credentials import clean_key
from openclaw_tools.config.document import Config
from openclaw_tools.config.edit.changes import Change, Put, Remove
from openclaw_tools.config.references import VARIABLE_NAME
from openclaw_tools.config.settings import X_SEARCH_SECTION
from openclaw_tools.config.tree import key_path
from openclaw_tools.providers import kimi, registry
from openclaw_tools.providers.choice import PROVIDER_SETTING, is_detected
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.providers.kit.setup import config_keys

_CODEX = "tools.web.search.openaiCodex"

Settings = dict[str, Any]
"""Values by dotted key path. None leaves a key as it is, and an empty string removes it."""


@dataclass
class Answers:
    """None leaves a setting as it is."""

    search: bool | None = None
    provider: str | None = None
    api_key: str | None = field(default=None, repr=False)
    api_key_env: str | None = None
    base_url: str | None = field(default=None, repr=False)
    region: str | None = None
    model: str | None = None
    x_search: bool | None = None
    x_search_model: str | None = None
    codex: bool | None = None
    codex_mode: str | None = None
    fetch: bool | None = None

    def changes(self, document: dict[str, Any], config: Config) -> list[Change]:
        """Only those that make a difference to the document as it is written."""
        search = True if self.search is None and self.provider else self.search
        settings: Settings = {
            "tools.web.search.enabled": None if search == config.search.enabled else search,
            **self._provider_settings(document, config),
            f"{X_SEARCH_SECTION}.enabled": self.x_search,
            f"{X_SEARCH_SECTION}.model": self.x_search_model,
            f"{_CODEX}.enabled": self.codex,
            f"{_CODEX}.mode": self.codex_mode,
            "tools.web.fetch.enabled": None if self.fetch == config.fetch.enabled else self.fetch,
        }
        return list(_differences(settings, document))

    def _provider_settings(self, document: dict[str, Any], config: Config) -> Settings:
        own: Settings = {
            "apiKey": self._key(config),
            "baseUrl": self.base_url,
            "region": self.region,
            "model": self.model,
        }
        own = {key: value for key, value in own.items() if value is not None}
        if self.provider is None:
            if own:
                raise ConfigError("A key, base URL, region or model is for one provider. Add --provider ID.")
            return {}
        provider = registry.find(self.provider.strip())
        if provider.id in registry.NOT_IN_OPENCLAW:
            return self._as_variable(provider, own, config)
        if provider.id == "kimi" and "region" in own:
            own.setdefault("baseUrl", _kimi_url(own.pop("region")))
        for key in own:
            if key not in config_keys(provider) or (key == "apiKey" and not provider.needs_key):
                raise ConfigError(f"{provider.id} has no {key} setting. Leave that flag out.")
        settings = {PROVIDER_SETTING: provider.id, **_turn_on(provider, document, config)}
        return settings | {_place(provider, key, config): value for key, value in own.items()}

    def _as_variable(self, provider: Provider, own: Settings, config: Config) -> Settings:
        """OpenClaw refuses a file that names a provider it lacks, so only the key is saved, for detection."""
        in_code = f'Set {provider.env[0]}, and name it in code: WebClient("{provider.id}").'
        lacks = f"OpenClaw has no provider {provider.id}"
        if own.keys() - {"apiKey"}:
            raise ConfigError(f"{lacks}, so its file can hold only the key. Leave the other flags out.")
        rivals = [p.id for p in registry.all_providers() if _is_detected_before(p, provider, config)]
        if rival := config.search.provider or next(iter(rivals), None):
            raise ConfigError(f"{lacks}, so its file cannot put that before {rival}. {in_code}")
        if obstacle := config.plugin_obstacle(provider.plugin_id):
            raise ConfigError(f"{obstacle} Or: {in_code}")
        if self.api_key_env in provider.env:
            return {}
        key = f"${{{self.api_key_env}}}" if self.api_key_env else own.get("apiKey")
        return {f"env.vars.{provider.env[0]}": key}

    def _key(self, config: Config) -> object:
        if self.api_key_env is None:
            if self.api_key is not None and not clean_key(self.api_key):
                raise ConfigError("The key is empty. Give one, or leave --api-key out.")
            return self.api_key and clean_key(self.api_key)
        if self.api_key is not None:
            raise ConfigError("Give either --api-key or --api-key-env, not both.")
        if not VARIABLE_NAME.fullmatch(self.api_key_env):
            raise ConfigError("--api-key-env takes the name of a variable, such as MY_KEY, not its value.")
        return {
            "source": "env",
            "provider": config.text("secrets.defaults.env") or "default",
            "id": self.api_key_env,
        }


def _is_detected_before(other: Provider, provider: Provider, config: Config) -> bool:
    later = registry.NOT_IN_OPENCLAW[registry.NOT_IN_OPENCLAW.index(provider.id) :]
    return other.id not in later and is_detected(other, config)


def _kimi_url(region: str) -> str:
    if region not in kimi.REGIONS:
        raise ConfigError(f"kimi has no such region. {suggest(region, kimi.REGIONS)}")
    return kimi.REGIONS[region]


def _place(provider: Provider, key: str, config: Config) -> str:
    """A key replaces the one in force, which for Firecrawl may be under `webFetch`."""
    sources = provider.key_sources if key == "apiKey" else ()
    in_force = (source for source in sources if source.startswith("plugins.") and config.get(source))
    return next(in_force, f"{provider.section}.{key}")


def _turn_on(provider: Provider, document: dict[str, Any], config: Config) -> Settings:
    plugin = provider.plugin_id
    if config.get("plugins.enabled") is False:
        raise ConfigError(f"{config.origin}: plugins.enabled is false, so no provider can run. Remove it.")
    if plugin in (config.get("plugins.deny") or ()):
        raise ConfigError(f"{config.origin}: plugins.deny lists {plugin}. Remove it there first.")
    settings: Settings = {f"plugins.entries.{plugin}.enabled": True}
    if (allowed := config.get("plugins.allow")) and plugin not in allowed:
        settings["plugins.allow"] = [*dig(document, "plugins", "allow"), plugin]
    return settings


def _differences(settings: Settings, document: dict[str, Any]) -> Iterator[Change]:
    for dotted, value in settings.items():
        current = dig(document, *(path := key_path(dotted)))
        if value == "":
            if current is not None:
                yield Remove(path)
        elif value not in (None, current):
            yield Put(path, value)
