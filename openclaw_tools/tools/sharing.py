"""Framework objects built without `client=` share one client, and so one cache and one rate limit."""

import threading
from collections.abc import Hashable

from cachetools import LRUCache

from openclaw_tools.client import WebClient
from openclaw_tools.config.credentials import ApiKey
from openclaw_tools.config.errors import ConfigError
from openclaw_tools.search.choice import ProviderChoice

_clients: LRUCache[Hashable, WebClient] = LRUCache(32)
_lock = threading.Lock()


def client_for(
    client: WebClient | None, provider: ProviderChoice = None, api_key: ApiKey | None = None
) -> WebClient:
    if client is not None:
        if not isinstance(client, WebClient):
            raise ConfigError('client must be a WebClient. To name a provider, pass provider="...".')
        if provider is not None or api_key is not None:
            raise ConfigError("Pass either client= or provider= and api_key=, not both.")
        return client
    fresh = WebClient(provider, api_key=api_key)
    with _lock:
        return _clients.setdefault((fresh.engine.fingerprint, tuple(fresh.engine.pinned or ())), fresh)
