"""A change to a config, apart from how it gets into the file."""

import copy
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from openclaw_tools.common.json import dig
from openclaw_tools.config.tree import KeyPath

_SENSITIVE = {"apiKey", "env", "headers"}


@dataclass(frozen=True)
class Put:
    path: KeyPath
    value: Any = field(repr=False)
    moved_from: KeyPath = ()

    def __str__(self) -> str:
        if self.moved_from:
            return f"move {'.'.join(self.moved_from)} to {'.'.join(self.path)}"
        shown = json.dumps(self.value)
        # A URL may carry a password or a token.
        if isinstance(self.value, str) and (_SENSITIVE.intersection(self.path) or {"@", "?"} & set(shown)):
            shown = "the value that you gave"
        return f"set {'.'.join(self.path)} to {shown}"


@dataclass(frozen=True)
class Remove:
    path: KeyPath
    why: str = ""

    def __str__(self) -> str:
        return f"remove {'.'.join(self.path)}" + (f" ({self.why})" if self.why else "")


Change = Put | Remove


def changed(data: dict[str, Any], changes: Iterable[Change]) -> dict[str, Any]:
    """A copy with the changes made."""
    data = copy.deepcopy(data)
    for change in changes:
        *parents, key = change.path
        if isinstance(change, Put):
            section = data
            for parent in parents:
                if not isinstance(section.get(parent), dict):
                    section[parent] = {}
                section = section[parent]
            section[key] = copy.deepcopy(change.value)
        elif isinstance(section := dig(data, *parents), dict):
            section.pop(key, None)
    return data
