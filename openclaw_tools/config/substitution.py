"""`${VAR}` in string values."""

import re
from collections.abc import Mapping
from typing import Any

_VARIABLE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]*)\}")


class Unresolved(str):
    """Text that still holds a `${VAR}`. It must never be sent."""

    missing: tuple[str, ...] = ()


def substitute(value: Any, variables: Mapping[str, str]) -> Any:
    """A copy with the variables filled in, in one pass. Keys are left alone."""
    if isinstance(value, Mapping):
        return {key: substitute(item, variables) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [substitute(item, variables) for item in value]
    return _fill(value, variables) if isinstance(value, str) else value


def without_unresolved(value: Any) -> Any:
    """A copy without the unresolved settings. A list keeps them, as an empty one may mean no limit."""
    if not isinstance(value, Mapping):
        return value
    return {key: without_unresolved(item) for key, item in value.items() if not isinstance(item, Unresolved)}


def _fill(text: str, variables: Mapping[str, str]) -> str:
    missing = []

    def replacement(match: re.Match[str]) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if not variables.get(name, "").strip():
            missing.append(name)
            return match[0]
        return variables[name]

    filled = _VARIABLE.sub(replacement, text)
    if not missing:
        return filled
    unresolved = Unresolved(filled)
    unresolved.missing = tuple(dict.fromkeys(missing))
    return unresolved
