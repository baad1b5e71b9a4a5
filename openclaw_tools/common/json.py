"""Building and reading JSON whose fields may be missing or null."""

from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]
"""A JSON object."""


def compact(fields: Mapping[str, Any]) -> Json:
    """Leave out, at any depth, the fields that are None or an empty collection."""
    kept = {}
    for key, value in fields.items():
        value = compact(value) if isinstance(value, dict) else value
        if value not in (None, (), [], {}):
            kept[key] = value
    return kept


def dig(data: Any, *path: str | int) -> Any:
    """The value at a path of keys and indexes, or None."""
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def string(value: object) -> str:
    """The value if it is a string, else an empty one."""
    return value if isinstance(value, str) else ""
