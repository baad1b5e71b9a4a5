"""Turn a section of a config into its settings class, or say what is wrong with it."""

import json
from dataclasses import fields
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from openclaw_tools.config.errors import ConfigError, suggest
from openclaw_tools.config.settings import Section, camel

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails

S = TypeVar("S", bound=Section)


def validate(section: type[S], data: object, *, path: str, origin: str = "config") -> S:
    """`path` is the section's key path, and `origin` the file, for the message."""
    if data is None or data == {}:
        return section()
    from pydantic import ValidationError

    kind: type = section
    try:
        # Strict pydantic builds dataclasses and tuples from JSON only.
        settings: S = _adapter(kind).validate_json(json.dumps(data, default=dict))
    except ValidationError as error:
        problems = [_describe(section, path, problem) for problem in error.errors()]
    except (TypeError, ValueError):
        problems = [f"{path} must hold JSON values only."]
    else:
        return settings
    # Raised out here because pydantic's error quotes the values, which may be secrets.
    raise ConfigError(f"{origin}: {' '.join(problems)}")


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
    return f"{where} is not a setting. {suggest(keys[-1], (camel(f.name) for f in fields(section)))}"
