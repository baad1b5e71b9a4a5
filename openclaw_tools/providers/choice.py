"""Which providers a client searches with, and in what order."""

import re
from collections.abc import Sequence

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import dig
from openclaw_tools.common.log import logger
from openclaw_tools.config.credentials import Unavailable
from openclaw_tools.config.document import Config
from openclaw_tools.config.profiles import Profiles
from openclaw_tools.config.references import unset
from openclaw_tools.config.substitution import Unresolved
from openclaw_tools.config.validation import is_near_miss
from openclaw_tools.providers import registry
from openclaw_tools.providers.kit.provider import Provider

ProviderChoice = str | Provider | Sequence[str | Provider] | None
"""One provider, a fallback order, or None to leave it to the config and detection."""

PROVIDER_SETTING = "tools.web.search.provider"

_PROVIDER_ID = re.compile(r"[a-z][a-z0-9_-]{0,21}")  # anything longer may be a key


def pinned_providers(choice: ProviderChoice, config: Config) -> list[Provider] | None:
    """What the keyword, or else the config, names. None leaves it to detection.

    The config is told of those that the keyword names, since a found file gives way to them.
    """
    if choice is None:
        config.check_legacy()
        return None if config.get(PROVIDER_SETTING) is None else _configured(config)
    named = choice if isinstance(choice, list | tuple) else [choice]
    if not named:
        raise ConfigError("provider is an empty list. Name a provider, or pass None to detect one.")
    providers = list({provider.id: provider for provider in map(as_provider, named)}.values())
    for provider in providers:
        config.ask_for(provider.plugin_id)
    config.check_legacy()
    return providers


def as_provider(named: object) -> Provider:
    if isinstance(named, str):
        return registry.find(named.strip())
    if not (isinstance(named, Provider) and isinstance(getattr(named, "id", None), str)):
        raise ConfigError("provider must be an id, an instance of a Provider with an id, or a list of those.")
    return named


def is_detected(provider: Provider, config: Config) -> bool:
    """A reference to a file, a command or the store counts without being resolved."""
    evidence = _evidence(provider, config)
    return bool(evidence) and not _why_unusable(evidence)


def has_plugin_record(provider_id: str, document: object) -> bool:
    """Whether the config tells of a plugin that may once have brought this provider."""
    records = (dig(document, "plugins", key) for key in ("allow", "entries", "installs"))
    listed = any(isinstance(record, list | dict) and provider_id in record for record in records)
    return listed and provider_id != "openai"  # a plugin of OpenClaw's, but never a search provider


def _evidence(provider: Provider, config: Config) -> object:
    """The key or base URL by which a provider would be detected."""
    if provider.order is None or not config.plugin_enabled(provider.plugin_id):
        return None
    if not provider.needs_key:
        return next(filter(None, map(config.secret, provider.base_url_sources)), None)
    credential = config.credential(*provider.key_sources)
    return credential and credential.secret


def _why_unusable(evidence: object) -> str | None:
    if isinstance(evidence, Profiles) and evidence.are_stale():
        return evidence.advice
    return evidence.reason if isinstance(evidence, Unavailable) else None


def detect(config: Config) -> list[Provider]:
    """The providers whose key or base URL is set, in OpenClaw's order."""
    found = [p for p in registry.all_providers() if p.can("search") and is_detected(p, config)]
    return [provider for provider in found if provider.id not in registry.NOT_IN_OPENCLAW] or found[:1]


def nothing_detected(config: Config) -> list[str]:
    """What to tell someone for whom `detect` finds nothing, a sentence at a time."""
    detectable = [provider for provider in registry.all_providers() if provider.order is not None]
    variables = (provider.env[0] if provider.env else provider.base_url_env for provider in detectable)
    turned_off = [provider for provider in detectable if not config.plugin_enabled(provider.plugin_id)]
    # Those that have a key, or else the first, since a key for it would not be enough.
    explained = [p for p in turned_off if any(map(config.get, (*p.key_sources, *p.base_url_sources)))]
    advice = [
        *(_why_unusable(_evidence(provider, config)) for provider in detectable),
        *config.placeholders(*dict.fromkeys(s for provider in detectable for s in provider.key_sources)),
        *(config.plugin_obstacle(provider.plugin_id) for provider in explained or turned_off[:1]),
        f"No search provider is set up. Set one of: {', '.join(filter(None, variables))}.",
    ]
    return list(filter(None, advice))


def _configured(config: Config) -> list[Provider]:
    named, where = config.get(PROVIDER_SETTING), f"{config.origin}: {PROVIDER_SETTING}"
    if isinstance(named, Unresolved):
        raise ConfigError(unset(where, *named.missing).reason)
    if named.strip() in ("", "auto"):
        raise ConfigError(f"{where} must be a provider's id. To have one detected, remove the setting.")
    try:
        return [registry.find(named.strip())]
    except ConfigError as error:
        problem = str(error)
    if meant := [provider.id for provider in registry.all_providers() if provider.plugin == named.strip()]:
        raise ConfigError(f"{where}: {named.strip()} is a plugin. Its provider is {meant[0]}.")
    if not (has_plugin_record(named.strip(), config.data) or _is_foreign_id(named.strip())):
        raise ConfigError(f"{where}: {problem}")
    logger.warning(stale_advice(config))
    return []


def _is_foreign_id(name: str) -> bool:
    """Whether a name could be the provider of a third party's plugin for OpenClaw."""
    ours = [provider.id for provider in registry.all_providers()]
    return bool(_PROVIDER_ID.fullmatch(name)) and not is_near_miss(name, [*ours, "openai"])


def stale_advice(config: Config) -> str:
    """What to do about a configured provider that is not installed."""
    if not has_plugin_record(str(config.search.provider).strip(), config.data):
        return (
            f"{config.origin}: {PROVIDER_SETTING} names {config.search.provider!r}, which openclaw-tools "
            'does not have. Name one that it has, as in WebClient("brave").'
        )
    return (
        f"{config.origin}: {PROVIDER_SETTING} names {config.search.provider!r}, whose plugin is "
        "stale or not installed. Install it, name another provider, or run `openclaw-tools doctor --fix`."
    )
