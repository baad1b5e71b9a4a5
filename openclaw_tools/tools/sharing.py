"""Framework objects built without `client=` share one client, and so one cache and one rate limit."""

import json
import threading
from collections.abc import Hashable
from types import MethodType

from cachetools import LRUCache

from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.config.credentials import ApiKeys
from openclaw_tools.config.document import Config
from openclaw_tools.providers import registry
from openclaw_tools.providers.choice import ProviderChoice
from openclaw_tools.providers.kit.setup import Overrides
from openclaw_tools.search.web_search import WebSearch

_clients: LRUCache[Hashable, WebClient] = LRUCache(32)
_lock = threading.Lock()


def client_for(
    client: WebClient | None, provider: ProviderChoice = None, api_key: ApiKeys | None = None
) -> WebClient:
    """The given client, or else the one that everything built with these settings shares."""
    if client is not None:
        if not isinstance(client, WebClient):
            raise ConfigError('client must be a WebClient. To name a provider, pass provider="...".')
        if provider is not None or api_key is not None:
            raise ConfigError("Pass either client= or provider= and api_key=, not both.")
        return client
    fresh = WebClient(provider, api_key=api_key)
    settings = _settings_of(fresh)
    with _lock:
        return _clients.setdefault(settings, fresh)


def _settings_of(client: WebClient) -> Hashable:
    """Equal only for clients that would send the same requests with the same keys.

    Objects count by identity. Their ids cannot be reused, since the stored client keeps them alive.
    """
    settings = client.settings
    return (
        frozenset((name, _key_identity(given)) for name, given in settings.overrides.items()),
        None if settings.pinned is None else tuple(map(id, settings.pinned)),
        tuple((id(setup.provider), setup.base_url) for setup in client.operation(WebSearch).chain.setups),
        client.resources.network.proxies,
        _config_identity(settings.config),
    )


def _key_identity(given: Overrides) -> Hashable:
    key = given.credential.secret if given.credential else ""
    if isinstance(key, MethodType):  # each look-up of a method makes a new object
        return id(key.__self__), id(key.__func__)
    return key if isinstance(key, str) else id(key)


def _config_identity(config: Config) -> Hashable:
    sources = [
        source
        for provider in registry.all_providers()
        for source in (*provider.key_sources, *provider.env, *provider.base_url_sources)
    ]
    secrets = [found.secret if (found := config.credential(source)) else "" for source in sources]
    # A key in a file, a command or a sign-in is read later, and any variable may decide which one it is.
    known = all(isinstance(secret, str) for secret in secrets)
    variables = tuple(secrets) if known else frozenset(config.variables.items())
    return config.origin, json.dumps(config.data), variables
