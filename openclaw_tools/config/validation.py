"""Turn a section of a config into its settings class, or say what is wrong with it."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.json import dig
from openclaw_tools.config.settings import (
    FIRECRAWL_FETCH_SECTION,
    X_SEARCH_SECTION,
    CodexSettings,
    FetchSettings,
    FirecrawlFetchSettings,
    SearchSettings,
    Section,
    XSearchSettings,
    camel,
)
from openclaw_tools.config.tree import KeyPath, key_path, mapping_at

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails

S = TypeVar("S", bound=Section)

_KINDS = {dict: "an object", bool: "true or false", list: "a list of plugin ids"}
_SEARCH = "tools.web.search"
# `fetch.ssrfPolicy` is not listed: any key there could be a restriction, so it must be understood.
_SECTIONS = {
    _SEARCH: SearchSettings,
    f"{_SEARCH}.openaiCodex": CodexSettings,
    "tools.web.fetch": FetchSettings,
    X_SEARCH_SECTION: XSearchSettings,
    FIRECRAWL_FETCH_SECTION: FirecrawlFetchSettings,
}
_RESTRICTIONS = ["enabled", "allowedDomains", "blockedDomains", "allowedHostnames", "blockedHostnames"]


def validate(section: type[S], data: object, *, path: str, origin: str = "config") -> S:
    """The data as a settings class. A `ConfigError` names the file `origin` and the key at `path`."""
    if data is None or data == {}:
        return section()
    from pydantic import ValidationError

    kind: type = section
    try:
        # Strict pydantic builds dataclasses and tuples from JSON only.
        settings: S = _adapter(kind).validate_json(_as_json(data))
    except ValidationError as error:
        problems = [_describe(section, path, problem) for problem in error.errors()]
    except (TypeError, ValueError):
        problems = [f"{path} must hold JSON values only."]
    else:
        return settings
    # Raised out here because pydantic's error quotes the values, which may be secrets.
    raise ConfigError(f"{origin}: {' '.join(problems)}")


def check_outline(data: Mapping[str, Any], origin: str) -> None:
    """Check what surrounds the sections. A wrong type there would read as unset, and lift a restriction."""
    expected: dict[KeyPath, type] = {("tools",): dict, ("tools", "web"): dict, ("plugins",): dict}
    for key, kind in {
        "enabled": bool,
        "allow": list,
        "deny": list,
        "entries": dict,
        "installs": dict,
    }.items():
        expected["plugins", key] = kind
    for plugin in mapping_at(data, "plugins", "entries"):
        entry = ("plugins", "entries", plugin)
        expected |= {entry: dict, (*entry, "enabled"): bool, (*entry, "config"): dict}
    for path, kind in expected.items():
        value = dig(data, *path)
        items = value if isinstance(value, list) else ()
        if value is not None and not (isinstance(value, kind) and all(isinstance(i, str) for i in items)):
            raise ConfigError(f"{origin}: {'.'.join(map(str, path))} must be {_KINDS[kind]}.")


def check_keys(keys: Iterable[object], known: Collection[str], where: str) -> None:
    if problems := [_unknown(f"{where}.{key}", str(key), known) for key in keys if key not in known]:
        raise ConfigError(" ".join(problems))


def check_spelling(keys: Iterable[object], known: Collection[str], where: str) -> None:
    """Refuse near misses of the known keys, in a section that also holds settings which are not ours."""
    check_keys((key for key in keys if is_near_miss(str(key), known)), known, where)


def drop_foreign_keys(data: Mapping[str, Any], *, found: bool) -> list[str]:
    """Remove the keys that are neither ours nor near misses of ours, and return their paths.

    OpenClaw accepts any key under `tools.web.search`. A file that was only found may also be a newer
    OpenClaw's, with more keys in other sections.
    """
    dropped = []
    known_keys = {"tools.web": ["search", "fetch"]}
    known_keys |= {path: keys_of(kind) for path, kind in _SECTIONS.items()}
    for path in known_keys if found else [_SEARCH]:
        section: Any = mapping_at(data, *key_path(path))
        known = known_keys[path]
        for key in list(section):
            if key not in known and not is_near_miss(str(key), known + _RESTRICTIONS):
                del section[key]
                dropped.append(f"{path}.{key}")
    return dropped


def is_near_miss(word: str, known: Iterable[str]) -> bool:
    """Whether a word is one of `known`, give or take letter case and a slip of the fingers."""
    from difflib import get_close_matches

    word, spellings = word.lower(), [name.lower() for name in known]
    return sorted(word) in map(sorted, spellings) or bool(get_close_matches(word, spellings, cutoff=0.8))


def keys_of(section: Any) -> list[str]:
    """The keys that a settings class has in a config."""
    return [camel(field.name) for field in fields(section)]


def _as_json(data: object) -> str:
    """The data as JSON text, with 5.0 written as the integer 5, as OpenClaw reads it."""

    def number(text: str) -> float:
        return int(value) if (value := float(text)).is_integer() else value

    return json.dumps(json.loads(json.dumps(data, default=dict), parse_float=number))


@cache
def _adapter(section: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(section)


def _describe(section: Any, path: str, problem: "ErrorDetails") -> str:
    keys = [str(key) for key in problem["loc"]]
    where = ".".join([path, *keys])
    if problem["type"] != "unexpected_keyword_argument":
        return f"{where}: {problem['msg']}."
    for key in keys[:-1]:
        section = next(kind for name, kind in get_type_hints(section).items() if camel(name) == key)
    return _unknown(where, keys[-1], keys_of(section))


def _unknown(where: str, key: str, known: Iterable[str]) -> str:
    return f"{where} is not a setting. {suggest(key, known)}"
