"""OpenClaw's auth profiles, read only. Refreshing a token from here could sign the user out of OpenClaw."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import dig
from openclaw_tools.config.credentials import Secret, clean_key, read_secret
from openclaw_tools.config.references import Secrets
from openclaw_tools.config.tree import mapping_at
from openclaw_tools.config.vaults import read_cell

PREFIX = "auth-profile:"
"""A source `auth-profile:PROVIDER:KIND` is a stored `oauth` token, or a stored `key`."""

_MACHINE_STATE = "SELECT value_json FROM config_machine_state WHERE state_key = ?"
_AGENT_STORE = "SELECT store_json FROM auth_profile_store WHERE store_key = ?"
_FIELDS = {"oauth": {"oauth": "access"}, "key": {"api_key": "key", "token": "token"}}
_REFRESHING = "openclaw-oauth-refresh-fence:"


@dataclass(frozen=True)
class Profiles:
    """The profiles behind one source. A call reads them again, since OpenClaw rotates tokens."""

    source: str
    state: Path
    secrets: Secrets = field(repr=False)
    fallback: Secret | None = field(default=None, repr=False)
    refused: tuple[str, ...] = field(default=(), repr=False)

    def __call__(self) -> str:
        for secret in filter(None, [*self._current(), self.fallback]):
            if (key := clean_key(read_secret(secret))) not in self.refused:
                return key
        raise ConfigError(self.advice)

    @property
    def advice(self) -> str:
        return (
            f"The sign-in stored in {self.state} has expired or was refused. "
            "Use OpenClaw once to renew it, or set an API key."
        )

    def exist(self) -> bool:
        return bool(self._stored())

    def are_stale(self) -> bool:
        return not self._current()

    def without(self, token: str) -> Self:
        """The same, but passing over a token that the vendor refused."""
        return replace(self, refused=(*self.refused, token))

    def _current(self) -> list[Secret]:
        secrets = (secret for secret, expires in self._stored() if expires > time.time() * 1000)
        return [s for s in secrets if not (isinstance(s, str) and s.startswith(_REFRESHING))]

    def _stored(self) -> list[tuple[Secret, float]]:
        """Each profile's secret, and its expiry in milliseconds."""
        provider, kind = self.source.removeprefix(PREFIX).split(":")
        profiles = _all_profiles(self.secrets)
        order = dig(self.secrets.data, "auth", "order", provider)
        stored = []
        for name in map(str, order if isinstance(order, Sequence) and order else profiles):
            profile = mapping_at(profiles, name)
            key = _FIELDS[kind].get(str(profile.get("type")))
            expires = profile.get("expires", 0 if kind == "oauth" else math.inf)
            if key and profile.get("provider") == provider and isinstance(expires, int | float):
                with suppress(ConfigError):  # a layout that we do not know is no profile
                    value = profile.get(f"{key}Ref") or profile.get(key)
                    if secret := self.secrets.read(value, f"The auth profile {name}"):
                        stored.append((secret, expires))
        return stored


def _all_profiles(secrets: Secrets) -> Mapping[str, Any]:
    shared, agent = secrets.paths.shared_database, secrets.paths.agent_database
    stores = [_cell(agent, _AGENT_STORE, "primary")]
    if dig(_cell(shared, _MACHINE_STATE, "auth.sharedStore"), "location") == "state-db":
        stores.insert(0, _cell(shared, _MACHINE_STATE, "authProfiles.store"))
    known = (store for store in stores if dig(store, "version") == 1)
    return {name: profile for store in known for name, profile in mapping_at(store, "profiles").items()}


def _cell(database: Path, query: str, key: str) -> object:
    with suppress(ValueError):
        return json.loads(read_cell(database, query, key) or "null")
    return None
