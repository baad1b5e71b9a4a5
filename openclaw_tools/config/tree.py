"""Key paths into the nested mappings of a config."""

from collections.abc import Iterator, Mapping
from typing import Any

from openclaw_tools.common.json import dig

KeyPath = tuple[str, ...]

READ_SECTIONS = ("agents", "auth", "env", "models", "plugins", "secrets", "tools")
"""The top-level sections that bear on web tools. Nothing in the others is looked at."""
PLUGIN_SECTIONS = ("webSearch", "webFetch", "xSearch")


def key_path(dotted: str) -> KeyPath:
    return tuple(dotted.split("."))


def mapping_at(data: Any, *path: str) -> Mapping[str, Any]:
    """The mapping at a path of keys, or an empty one."""
    value = dig(data, *path)
    return value if isinstance(value, Mapping) else {}


def depth_in(data: Any, path: KeyPath) -> int:
    """How many of the path's keys exist."""
    if path and isinstance(data, Mapping) and path[0] in data:
        return 1 + depth_in(data[path[0]], path[1:])
    return 0


def walk(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """The value and everything inside it. A list's items have the list's path."""
    yield path, value
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from walk(item, (*path, str(key)))
    elif isinstance(value, list):
        for item in value:
            yield from walk(item, path)
