"""From the `config=` keyword to a `Config`, with the variables that OpenClaw's files add to the process's."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import dig
from openclaw_tools.common.log import logger
from openclaw_tools.config.credentials import is_placeholder
from openclaw_tools.config.document import Config
from openclaw_tools.config.includes import INCLUDE, Assembly
from openclaw_tools.config.legacy import take_legacy
from openclaw_tools.config.parsing import read_text
from openclaw_tools.config.paths import Paths, is_present
from openclaw_tools.config.references import HOW_TO_NAME, Secrets
from openclaw_tools.config.substitution import substitute, without_unresolved
from openclaw_tools.config.tree import READ_SECTIONS, key_path, mapping_at, walk
from openclaw_tools.config.validation import drop_foreign_keys

ConfigSource = Mapping[str, Any] | str | os.PathLike[str] | Config | None
"""The path of an `openclaw.json`, a mapping of its shape, or None for OpenClaw's own file."""

# A file that was only found, not named, may not widen access.
_WIDENING = (
    "tools.web.fetch.headers",
    "tools.web.fetch.useTrustedEnvProxy",
    "tools.web.fetch.ssrfPolicy.allowedHostnames",
    "tools.web.fetch.ssrfPolicy.allowIpv6UniqueLocalRange",
    "tools.web.fetch.ssrfPolicy.allowRfc2544BenchmarkRange",
    "tools.web.fetch.ssrfPolicy.dangerouslyAllowPrivateNetwork",
)
# Of its variables, only keys and endpoints act. Others could pick a proxy, or the code that a program loads.
_PROVIDER_VARIABLE = re.compile(r"\w+_(KEY|TOKEN|SECRET|URL|HOST)")
_PROXY_VARIABLE = re.compile(r"(https?|all|no)_proxy", re.IGNORECASE)


@dataclass(frozen=True)
class Location:
    """Where a config is. A mapping has no `file`, counts as named, and reads none of OpenClaw's files."""

    paths: Paths
    file: Path | None = None
    named: bool = True

    def read(self) -> dict[str, Any]:
        if self.file and is_present(self.file):
            return Assembly(self.file, self.paths.include_roots).data
        if self.named:
            raise ConfigError(
                f"{self.file} does not exist. Correct the path, or create it with `openclaw-tools configure`."
            )
        return {}


def load_config(source: ConfigSource = None) -> Config:
    if isinstance(source, Config):
        return source
    if isinstance(source, Mapping):
        config = build(_without_includes(source), Location(Paths(dict(os.environ))))
    else:
        location = locate(source)
        # What legacy settings in a found file mean depends on the providers that the caller goes on to name.
        config = (build if location.named else _build)(location.read(), location)
    for warning in [*config.notices, *config.unresolved()]:
        logger.warning("%s", warning)
    return config


def locate(given: str | os.PathLike[str] | None) -> Location:
    if not isinstance(given, str | os.PathLike | None) or str(given).lstrip().startswith("{"):
        raise ConfigError("config must be a path, or a mapping shaped like openclaw.json.")
    paths = Paths(dict(os.environ))
    named = paths.named_config if given is None else paths.expand(given)
    return Location(paths, named or paths.usual_config, named is not None)


def build(document: Mapping[str, Any], location: Location) -> Config:
    """Apply variables to a document whose includes are in place, and validate it."""
    config = _build(document, location)
    config.check_legacy()
    return config


def _build(document: Mapping[str, Any], location: Location) -> Config:
    origin = str(location.file or "config")
    variables, env, notices = _environment(document, location, origin)
    data = substitute({key: document[key] for key in READ_SECTIONS if key in document}, variables)
    secrets = Secrets(data, variables, location.paths, may_run_commands=location.named)
    found = not location.named
    legacy = take_legacy(data)
    if foreign := drop_foreign_keys(data, found=found):
        notices.append(f"{origin}: ignoring {', '.join(foreign)}: openclaw-tools has no such setting.")

    def validated() -> Config:
        return Config(
            data, env, origin, secrets=secrets, reads_profiles=location.file is not None, found=found
        )

    config = validated()  # before anything is dropped, so that a mistake is named either way
    if found and (dropped := _drop_widening(data)):
        notices.append(
            f"{origin}: ignoring {', '.join(dropped)}: a file that was only found cannot widen access. "
            f"{HOW_TO_NAME}"
        )
        config = validated()
    config.notices, config.legacy = notices, legacy
    return config


def _environment(
    document: Mapping[str, Any], location: Location, origin: str
) -> tuple[dict[str, str], dict[str, str], list[str]]:
    """All variables, for `${VAR}` and references; those that may act by themselves; and notices."""
    variables, env, notices = dict(location.paths.env), dict(location.paths.env), []

    def add(weaker: Mapping[str, str], source: object, trusted: bool) -> None:
        new = {
            name: value
            for name, value in weaker.items()
            if name not in variables or is_placeholder(variables[name])
        }
        variables.update(new)
        env.update({name: new[name] for name in new if trusted or _PROVIDER_VARIABLE.fullmatch(name)})
        if not trusted and (proxies := list(filter(_PROXY_VARIABLE.fullmatch, new))):
            notices.append(
                f"{source}: ignoring {', '.join(proxies)}, because the file was only found. "
                "To use a proxy, set it in the environment."
            )

    if location.file:
        for file in location.paths.env_files:
            add(_file_variables(file), file, location.named and file.parent == location.file.parent)
    add(_config_variables(document, variables), origin, location.named)
    return variables, env, notices


def _without_includes(document: Mapping[str, Any]) -> Mapping[str, Any]:
    for key in (INCLUDE, *READ_SECTIONS):
        for path, value in walk(document.get(key), (key,)):
            if path[-1] == INCLUDE and value is not None:
                raise ConfigError(f"config: {'.'.join(path)} works only in a file. Pass the file's path.")
    return document


def _file_variables(file: Path) -> dict[str, str]:
    if not is_present(file) or file.is_dir():  # `.env` is also a usual name for a virtual environment
        return {}
    from dotenv import dotenv_values

    stream = io.StringIO(read_text(file).removeprefix("\ufeff"), newline=None)
    return _strings(dotenv_values(stream=stream, interpolate=False))


def _config_variables(data: Mapping[str, Any], stronger: Mapping[str, str]) -> dict[str, str]:
    """The variables in `env.vars`, and the strings directly under `env`."""
    declared = _strings({**mapping_at(data, "env"), **mapping_at(data, "env", "vars")})
    literal = {name: value for name, value in declared.items() if "${" not in value}
    return dict(without_unresolved(substitute(declared, {**literal, **stronger})))


def _strings(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: value for name, value in values.items() if isinstance(value, str)}


def _drop_widening(data: dict[str, Any]) -> list[str]:
    """Remove the settings that widen access, and return their paths."""
    dropped = [setting for setting in _WIDENING if dig(data, *key_path(setting))]
    for *section, key in map(key_path, dropped):
        del dig(data, *section)[key]
    return dropped
