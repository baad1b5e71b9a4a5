"""`$include`: one document out of several files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.config.parsing import parse, read_text
from openclaw_tools.config.tree import READ_SECTIONS, KeyPath

INCLUDE = "$include"
_MAX_DEPTH = 10
_MAX_FILES = 1000


@dataclass(frozen=True)
class Part:
    """A file, and where in the document its content goes."""

    file: Path
    prefix: KeyPath
    data: Any = field(repr=False, compare=False)


class Assembly:
    """A document put together from its files: `data` is the whole, and `parts` the files, weakest first."""

    def __init__(self, file: Path, roots: Iterable[Path], read: Callable[[Path], str] = read_text) -> None:
        self.parts: list[Part] = []
        self._roots = [root.resolve() for root in (file.parent, file.resolve().parent, *roots)]
        self._read = read
        self.data: dict[str, Any] = self._load((file,), ())
        if not isinstance(self.data, dict):
            raise ConfigError(f"{file} must hold an object: {{ ... }}.")

    def _load(self, chain: tuple[Path, ...], path: KeyPath) -> Any:
        data = parse(self._read(chain[-1]), chain[-1])
        expanded = self._expand(data, chain, path)
        self.parts.append(Part(chain[-1], path, data))
        return expanded

    def _expand(self, value: Any, chain: tuple[Path, ...], path: KeyPath) -> Any:
        if path and path[0] not in READ_SECTIONS:
            return value
        if isinstance(value, list):
            return [self._expand(item, chain, (*path, str(index))) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        where = f"{chain[-1]}: {'.'.join([*path, INCLUDE])}"
        names = value.get(INCLUDE, [])
        names = names if isinstance(names, list) else [names]
        layers = [self._load((*chain, self._find(name, chain, where)), path) for name in names]
        own = {key: self._expand(item, chain, (*path, key)) for key, item in value.items() if key != INCLUDE}
        if not layers:
            return own
        if own and not isinstance(layers[-1], dict):
            raise ConfigError(f"{where} has keys beside it, so the included file must hold an object.")
        return reduce(_merge, [*layers, own] if own else layers)

    def _find(self, name: object, chain: tuple[Path, ...], where: str) -> Path:
        if not isinstance(name, str) or "\0" in name:
            raise ConfigError(f"{where} must be a path, or a list of paths.")
        file = chain[-1].parent / name
        if not file.is_file():
            raise ConfigError(f"{where}: there is no file {file}. Correct the path.")
        if not any(file.resolve().is_relative_to(root) for root in self._roots):
            raise ConfigError(
                f"{where}: {name} is outside the config's folder. Move it there, "
                "or add its folder to OPENCLAW_INCLUDE_ROOTS."
            )
        if any(map(file.samefile, chain)):
            raise ConfigError(f"{where}: {name} includes itself. Break the cycle.")
        if len(chain) > _MAX_DEPTH or len(self.parts) > _MAX_FILES:
            raise ConfigError(
                f"{where}: includes go over {_MAX_DEPTH} levels or {_MAX_FILES} files. Join some of them."
            )
        return file


def _merge(weak: Any, strong: Any) -> Any:
    if isinstance(weak, list) and isinstance(strong, list):
        return weak + strong
    if isinstance(weak, dict) and isinstance(strong, dict):
        return weak | {key: _merge(weak.get(key), item) for key, item in strong.items()}
    return strong
