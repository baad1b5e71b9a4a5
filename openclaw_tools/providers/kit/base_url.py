"""A provider's base URL, taken apart: where requests go and the guard that keeps them there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import ada_url

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.net.guard import Endpoint
from openclaw_tools.net.headers import split_basic_auth
from openclaw_tools.net.messages import origin_of
from openclaw_tools.net.network import Rules
from openclaw_tools.output.failure import Failure
from openclaw_tools.providers.kit.provider import Setup


@dataclass(frozen=True)
class BaseUrl:
    url: str
    rules: Rules
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @staticmethod
    def of(setup: Setup) -> "BaseUrl":
        return _parse(setup.base_url.strip(), setup.base_url_source, setup.private_only)

    def join(self, path: str) -> str:
        """A base URL that already ends with the path is taken to be the whole endpoint."""
        return _normalized(self.url if self.url.endswith(path) else self.url + path)


_normalized: Callable[[str], str] = lru_cache(maxsize=64)(ada_url.normalize_url)


@lru_cache(maxsize=64)
def _parse(base_url: str, source: str | None, private_only: bool) -> BaseUrl:
    try:
        url = ada_url.URL(base_url if "://" in base_url else f"https://{base_url}")
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise ConfigError(f"{source or 'base_url'} must be an http:// or https:// URL.")
    url.search = url.hash = ""
    address, headers, secrets = split_basic_auth(url.href)
    host, _, tls = origin_of(address)
    guard = Endpoint(host, tls, self_hosted=source is not None, private_only=private_only)
    try:
        guard.check_host(host, tls=tls, resolving=True)
    except Failure as failure:
        raise ConfigError(f"{source or 'base_url'}: {failure.advice}") from None
    return BaseUrl(address.rstrip("/"), Rules(guard), headers, secrets)
