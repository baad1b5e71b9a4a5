"""Variables that files add to the process's own. `os.environ` is never changed."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from openclaw_tools.config.parsing import read_text
from openclaw_tools.config.paths import is_present
from openclaw_tools.config.substitution import substitute, without_unresolved
from openclaw_tools.config.tree import mapping_at


def file_variables(file: Path) -> dict[str, str]:
    if not is_present(file) or file.is_dir():  # `.env` is also a usual name for a virtual environment
        return {}
    from dotenv import dotenv_values

    stream = io.StringIO(read_text(file).removeprefix("\ufeff"), newline=None)
    return _strings(dotenv_values(stream=stream, interpolate=False))


def config_variables(data: Mapping[str, Any], stronger: Mapping[str, str]) -> dict[str, str]:
    """`env.vars`, and strings directly under `env`."""
    declared = _strings({**mapping_at(data, ["env"]), **mapping_at(data, ["env", "vars"])})
    literal = {name: value for name, value in declared.items() if "${" not in value}
    return dict(without_unresolved(substitute(declared, {**literal, **stronger})))


def _strings(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: value for name, value in values.items() if isinstance(value, str)}
