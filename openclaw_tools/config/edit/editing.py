"""Make changes in a config's files, or refuse where something would be lost."""

import itertools
import json
import os
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import dig
from openclaw_tools.config.edit import splicing
from openclaw_tools.config.edit.changes import Change, Put, changed
from openclaw_tools.config.includes import Assembly, Part
from openclaw_tools.config.loading import Location
from openclaw_tools.config.parsing import read_text
from openclaw_tools.config.paths import is_present
from openclaw_tools.config.tree import KeyPath, depth_in


class Editor:
    """A config as it is written: includes are in place, but `${VAR}` is still text. It need not exist."""

    def __init__(self, location: Location) -> None:
        assert location.file
        self.file = location.file
        self._roots = location.paths.include_roots
        self._original: dict[Path, str] = {}
        self._before = self._assemble({})
        self.data = self._before.data

    def save(self, changes: Sequence[Change]) -> list[Path]:
        """Write the changes and return the backups. A `ConfigError` lists the changes, to be made by hand."""
        try:
            texts = self._rewrite(changes)
            return _replace_files({file: (self._original[file], text) for file, text in texts.items()})
        except ConfigError as error:
            problem = str(error)
        except OSError as error:
            problem = f"{error.filename or self.file} cannot be written ({error.strerror})."
        steps = "".join(f"\n  {change}" for change in changes)
        raise ConfigError(f"{self.file} was left alone. {problem} Make these changes by hand:{steps}")

    def _rewrite(self, changes: Sequence[Change]) -> dict[Path, str]:
        texts: dict[Path, str] = {}
        for change in changes:
            self._splice(change, texts)
        after = self._assemble(texts)
        if after.parts != self._before.parts:
            raise ConfigError("An $include line would be lost.")
        if _canonical(after.data) != _canonical(changed(self.data, changes)):
            raise ConfigError("With its includes, the result would not be as intended.")
        for file, text in texts.items():
            if Counter(splicing.comments(text)) != Counter(splicing.comments(self._original[file])):
                raise ConfigError("A comment would be lost.")
        return {file: text for file, text in texts.items() if text != self._original[file]}

    def _splice(self, change: Change, texts: dict[Path, str]) -> None:
        """Set a value in the file that holds most of its path, or remove it from all that hold it."""
        assembly, path = self._assemble(texts), change.path
        parts = [part for part in assembly.parts if path[: len(part.prefix)] == part.prefix]
        if isinstance(change, Put):
            blocked = path[: min(depth_in(assembly.data, path), len(path) - 1)]
            if not isinstance(dig(assembly.data, *blocked), dict | None):
                raise ConfigError(f"{'.'.join(blocked)} must be an object.")
            parts = [max(reversed(parts), key=lambda part: _precedence(part, path))]
        for part in parts:
            file, inner = part.file.resolve(), path[len(part.prefix) :]
            text = texts.get(file, self._original[file])
            if isinstance(change, Put):
                texts[file] = splicing.put(text, inner, change.value)
            elif inner:
                texts[file] = splicing.remove(text, inner)

    def _assemble(self, texts: dict[Path, str]) -> Assembly:
        def read(path: Path) -> str:
            file = path.resolve()
            if file not in self._original:
                self._original[file] = read_text(path) if is_present(path) else ""
            return texts.get(file, self._original[file])

        return Assembly(self.file, self._roots, read)


def _precedence(part: Part, path: KeyPath) -> tuple[int, int]:
    start = len(part.prefix)
    return start + depth_in(part.data, path[start:]), start


def _canonical(data: object) -> str:
    """The data in a form to compare. `==` takes 1 for true, and NaN for unequal to itself."""
    return json.dumps(data, sort_keys=True)


def _replace_files(texts: Mapping[Path, tuple[str, str]]) -> list[Path]:
    """Replace each file's old text with its new, atomically and privately, and return the backups."""
    for file, (old, new) in texts.items():
        if new.encode(errors="ignore").decode() != new:
            raise ConfigError("A new value is not valid UTF-8. Type it again.")
        if file.exists() and read_text(file) != old:
            raise ConfigError(f"Another program has changed {file} meanwhile.")
        if file.exists() and not os.access(file, os.W_OK):
            raise ConfigError(f"{file} is read-only.")
    with ExitStack() as cleanup:
        staged = {file: _stage(file, new, cleanup) for file, (_, new) in texts.items()}
        copies = {file: _stage(file, old, cleanup) for file, (old, _) in texts.items() if old}
        backups = [copy.replace(_backup_name(file)) for file, copy in copies.items()]
        for file, temporary in staged.items():
            temporary.replace(file)
    return backups


def _stage(file: Path, text: str, cleanup: ExitStack) -> Path:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=f".{file.name}.", dir=file.parent)  # mode 0600
    cleanup.callback(Path(name).unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(descriptor)
    if os.name == "posix":
        with suppress(OSError):  # under sudo, the owner must still be able to read it
            facts = file.stat()
            os.chown(name, facts.st_uid, facts.st_gid)
    return Path(name)


def _backup_name(file: Path) -> Path:
    suffixes = itertools.chain([".bak"], (f".bak.{number}" for number in itertools.count(1)))
    return next(name for suffix in suffixes if not (name := Path(f"{file}{suffix}")).exists())
