"""Secret references: `{source, provider, id}` or `"$NAME"` in place of a key."""

import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import dig
from openclaw_tools.config import vaults
from openclaw_tools.config.credentials import Secret, Unavailable
from openclaw_tools.config.paths import Paths
from openclaw_tools.config.substitution import Unresolved
from openclaw_tools.config.tree import mapping_at, walk
from openclaw_tools.config.validation import check_keys

VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9_]{0,127}")
HOW_TO_NAME = "To apply it, name the file with config=, --config or OPENCLAW_CONFIG_PATH."

_ALIAS = re.compile(r"[a-z][a-z0-9_-]{0,63}")
_IDS = {
    "env": (VARIABLE_NAME.pattern, "the name of a variable, such as MY_KEY"),
    "file": (r"value|/.*", 'a JSON pointer, such as /brave/key, or "value"'),
    "exec": (r"(?!.*/\.\.?(/|$))[A-Za-z0-9][A-Za-z0-9._:/#-]{0,255}", "a name, such as web/brave"),
    "store": (VARIABLE_NAME.pattern, "a name in capitals, such as MY_KEY"),
}
_RETIRED_MARKERS = ("secretref-env:", "__env__:")


@dataclass(eq=False)
class Reference:
    """A secret that is fetched when first needed and then remembered. A failure is not remembered."""

    source: str
    where: str
    fetch: Callable[[], object] = field(repr=False)
    _value: str = field(default="", repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def __call__(self) -> str:
        with self._lock:
            self._value = self._value or self._resolve()
            return self._value

    def _resolve(self) -> str:
        try:
            value = self.fetch()
            if isinstance(value, str) and value.strip():
                return value.strip()
            problem = "nothing is kept under its id. Add the secret, or correct the id."
        except ConfigError as error:
            problem = str(error)
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}. Check its entry under secrets.providers."
        raise ConfigError(f"{self.where}: the {self.source} secret is unavailable: {problem}")


@dataclass(repr=False)
class Secrets:
    """Reads the values of one config that may be references."""

    data: Mapping[str, Any]
    variables: Mapping[str, str]
    paths: Paths
    may_run_commands: bool = True
    _references: dict[tuple[str, ...], Reference] = field(default_factory=dict)

    def read(self, value: object, where: str) -> Secret:
        """Text, which is empty if nothing is set, or a callable. Opens no file and runs no command."""
        if isinstance(value, Unresolved):
            return unset(where, *value.missing)
        if isinstance(value, Mapping):
            return self._follow(value, where)
        if not isinstance(value, str | None):
            raise ConfigError(f"{where} must be a string, or a secret reference: {{source, provider, id}}.")
        text = (value or "").strip()
        if text.startswith("$") and VARIABLE_NAME.fullmatch(text[1:]):
            return self._follow({"source": "env", "id": text[1:]}, where)
        return "" if text.startswith(_RETIRED_MARKERS) else text

    def _follow(self, reference: Mapping[str, Any], where: str) -> Secret:
        if missing := _missing_in(reference):
            return unset(where, *missing)
        source, alias, secret_id = self._parts(reference, where)
        settings = mapping_at(self.data, "secrets", "providers", alias)
        if settings.get("source") != source:
            if source in ("file", "exec") or alias != self._default_alias(source):
                return Unavailable(f'{where}: add secrets.providers.{alias}, with source: "{source}".')
            settings = {}
        if missing := _missing_in(settings):
            return unset(where, *missing)
        if source == "env":
            allowed = settings.get("allowlist", [secret_id])
            if not (isinstance(allowed, list) and secret_id in allowed):
                return Unavailable(f"{where}: add {secret_id} to secrets.providers.{alias}.allowlist.")
            return self.variables.get(secret_id, "").strip() or unset(where, secret_id)
        if source == "exec" and not self.may_run_commands:
            return Unavailable(f"{where} runs a command, but the file was only found. {HOW_TO_NAME}")
        fetch = {
            "file": partial(vaults.from_file, settings, secret_id, self.paths),
            "exec": partial(vaults.from_command, settings, alias, secret_id, self.variables),
            "store": partial(vaults.from_store, secret_id, self.paths),
        }[source]
        return self._references.setdefault((where, source, alias, secret_id), Reference(source, where, fetch))

    def _parts(self, reference: Mapping[str, Any], where: str) -> tuple[str, str, str]:
        check_keys(reference, ("source", "provider", "id"), where)
        source, secret_id = reference.get("source"), reference.get("id")
        if not (isinstance(source, str) and source in _IDS):
            raise ConfigError(f"{where}.source must be one of: {', '.join(_IDS)}.")
        pattern, description = _IDS[source]
        if not (isinstance(secret_id, str) and re.fullmatch(pattern, secret_id)):
            raise ConfigError(f"{where}.id must be {description}.")
        alias = reference.get("provider", self._default_alias(source))
        if not (isinstance(alias, str) and _ALIAS.fullmatch(alias)):
            raise ConfigError(f'{where}.provider must be "default", or a name under secrets.providers.')
        return source, alias, secret_id

    def _default_alias(self, source: str) -> object:
        return dig(self.data, "secrets", "defaults", source) or "default"


def _missing_in(value: object) -> list[str]:
    return [name for _, item in walk(value, ()) if isinstance(item, Unresolved) for name in item.missing]


def unset(where: str, *names: str) -> Unavailable:
    return Unavailable(f"{where} needs the variable {', '.join(names)}, which is not set. Set it.")
