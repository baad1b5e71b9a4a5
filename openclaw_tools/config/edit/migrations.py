"""The changes that bring moved and retired settings up to date."""

from collections.abc import Iterator
from typing import Any

from openclaw_tools.common.json import dig
from openclaw_tools.config.edit.changes import Change, Put, Remove, changed
from openclaw_tools.config.legacy import MOVES, is_key, legacy_keys
from openclaw_tools.config.tree import KeyPath, key_path

_RETIRED_CODE_MODELS = ("grok-code-fast", "grok-code-fast-1", "grok-code-fast-1-0825")
_RETIRED_MODELS = {
    "webSearch": "grok-4-fast grok-4-fast-reasoning grok-4-1-fast grok-4-1-fast-reasoning grok-4-0709",
    "xSearch": "grok-3 grok-4-fast-non-reasoning grok-4-1-fast-non-reasoning",
}


def migrations(data: dict[str, Any]) -> list[Change]:
    changes: list[Change] = []
    for old in legacy_keys(data):
        changes += _move(changed(data, changes), old, MOVES[old])
    return [*changes, *_replace_models(changed(data, changes))]


def _move(data: dict[str, Any], old: KeyPath, new: KeyPath) -> Iterator[Change]:
    steps: list[KeyPath] = [()] if is_key(old) else [(key,) for key in dig(data, *old) or ()]
    moved = False
    for step in steps:
        source, target = old + step, new + step
        if step == ("enabled",) and new[-1] != "xSearch":
            yield Remove(source, f"no longer a setting; see {'.'.join(new[:3])}.enabled")
        elif dig(data, *target) not in (None, ""):
            yield Remove(source, f"{'.'.join(target)} is set already")
        elif dig(data, *source) is not None:
            moved = True
            yield Put(target, dig(data, *source), moved_from=source)
    yield Remove(old)
    switch = (*new[:3], "enabled")
    if moved and dig(data, *switch) is None:
        yield Put(switch, True)


def _replace_models(data: dict[str, Any]) -> Iterator[Change]:
    for section, retired in _RETIRED_MODELS.items():
        path = key_path(f"plugins.entries.xai.config.{section}.model")
        model = str(dig(data, *path)).strip()
        if model in retired.split():
            yield Put(path, "grok-4.3")
        elif model in _RETIRED_CODE_MODELS:
            yield Put(path, "grok-build-0.1")
