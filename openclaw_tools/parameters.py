"""A tool's arguments, declared once for both its JSON schema and the repair of what a model sends."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from openclaw_tools.config.errors import suggest
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.sanitize import strip_controls

_NULL_WORDS = {"", "null", "none", "nil", "undefined", "n/a"}
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ][\d:.+Z-]+)?")

Reader = Callable[[Any], Any]
"""Returns the repaired value, or raises ValueError with the words that follow "NAME must be"."""


@dataclass(frozen=True)
class Parameter:
    name: str
    schema: Mapping[str, Any]
    read: Reader
    required: bool = False


class Signature:
    def __init__(self, *parameters: Parameter) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters}
        self._by_spelling = {_spelling(parameter.name): parameter for parameter in parameters}
        self._required = [parameter.name for parameter in parameters if parameter.required]

    def only(self, names: Collection[str]) -> "Signature":
        return Signature(*(parameter for name, parameter in self.parameters.items() if name in names))

    def schema(self, *, strict: bool = False) -> dict[str, Any]:
        """A flat object that every model host accepts, or OpenAI's strict form of it."""
        properties = {name: json.loads(json.dumps(p.schema)) for name, p in self.parameters.items()}
        if not strict:
            return {"type": "object", "properties": properties, "required": list(self._required)}
        for name in properties.keys() - self._required:
            properties[name]["type"] = [properties[name]["type"], "null"]
            properties[name].get("enum", []).append(None)
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    def repair(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments that say something, each in its one form. Raises a `bad_request` failure."""
        repaired = {}
        for name, value in arguments.items():
            if value is None:
                continue
            parameter = self.parameters.get(name) or self._by_spelling.get(_spelling(name))
            if not (parameter and parameter.required) and _says_nothing(value):
                continue
            if parameter is None:
                raise Failure(
                    "bad_request", f"Unknown argument {name[:40]!r}. {suggest(name, self.parameters)}"
                )
            try:
                value = parameter.read(value)
            except ValueError as error:
                raise Failure("bad_request", f"{parameter.name} must be {error}.") from None
            if value is not None:
                repaired[parameter.name] = value
        for name in self._required:
            if name not in repaired:
                raise Failure("bad_request", f"{name} is required.")
        return repaired


def text(name: str, description: str, *, read: Reader | None = None, required: bool = False) -> Parameter:
    def read_text(value: object) -> Any:
        return read(as_text(value)) if read else as_text(value)

    return Parameter(name, _schema("string", description), read_text, required)


def integer(name: str, description: str, low: int, high: int | None = None) -> Parameter:
    """A number outside the range is moved to its nearest end."""

    def read(value: Any) -> int:
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(value, bool) and (number := float(value)).is_integer():
                return int(max(low, number if high is None else min(number, high)))
        raise ValueError("a whole number")

    return Parameter(name, _schema("integer", description), read)


def choice(name: str, description: str, *values: str, aliases: Mapping[str, str] | None = None) -> Parameter:
    return Parameter(name, {**_schema("string", description), "enum": values}, one_of(values, aliases))


def flag(name: str, description: str) -> Parameter:
    words = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

    def read(value: object) -> bool:
        if (meaning := words.get(str(value).strip().lower())) is None:
            raise ValueError("true or false")
        return meaning

    return Parameter(name, _schema("boolean", description), read)


def day(name: str, description: str) -> Parameter:
    def read(value: object) -> date:
        if match := _DAY.fullmatch(str(value).strip()):
            with suppress(ValueError):
                return date(*map(int, match.groups()))
        raise ValueError("a real date, as YYYY-MM-DD")

    return Parameter(name, _schema("string", description), read)


def strings(
    name: str,
    description: str,
    read_item: Reader,
    *,
    most: int,
    required: bool = False,
    split: str = r"[\s,]+",
) -> Parameter:
    """A list, which may also come as JSON text, as one value, or as values that `split` separates."""

    def read(value: Any) -> tuple[Any, ...] | None:
        if isinstance(value, str):
            with suppress(ValueError, RecursionError):
                value = json.loads(value) if value.lstrip().startswith("[") else value
        items = re.split(split, value) if isinstance(value, str) else value
        if not isinstance(items, list | tuple | set | frozenset):
            raise ValueError("a list of strings")
        distinct = dict.fromkeys(read_item(as_text(item)) for item in items if not _says_nothing(item))
        if len(distinct) > most:
            raise ValueError(f"a list of at most {most}")
        return tuple(distinct) or None

    return Parameter(name, {**_schema("array", description), "items": {"type": "string"}}, read, required)


def one_of(values: Collection[str], aliases: Mapping[str, str] | None = None) -> Reader:
    meanings = {**{value: value for value in values}, **(aliases or {})}

    def read(value: object) -> str:
        if (meaning := meanings.get(str(value).strip().lower())) is None:
            raise ValueError(f"one of: {', '.join(values)}")
        return meaning

    return read


def as_text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("a string")
    if len(value := str(value)) > 20_000:
        raise ValueError("at most 20,000 characters long")
    if not (value := strip_controls(value.encode(errors="ignore").decode()).strip()):
        raise ValueError("a string that is not empty")
    return value


def _schema(kind: str, description: str) -> dict[str, str]:
    return {"type": kind, "description": description} if description else {"type": kind}


def _spelling(name: str) -> str:
    return name.lower().replace("_", "")


def _says_nothing(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _NULL_WORDS
    return value is None or (isinstance(value, list | tuple | set | dict) and not value)
