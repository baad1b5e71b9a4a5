"""A tool's arguments, declared once for both its JSON schema and the repair of what a model sends."""

import copy
import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from openclaw_tools.common.dates import day_in_words
from openclaw_tools.common.errors import suggest
from openclaw_tools.common.json import Json
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.sanitize import strip_controls

ANY = "any"
"""The choice that means "not set"."""

_NULL_WORDS = {"", "null", "none", "nil", "undefined", "n/a"}
_MAX_QUOTED = 60

Reader = Callable[[Any], Any]
"""Returns the repaired value, or None for "not set". Raises ValueError with the words after "must be"."""

_MAX_TEXT = 20_000
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ][\d:.+Z-]+)?")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """One argument of a tool.

    Attributes:
        aliases: Other names that models use for it.
        rivals: Arguments that cannot be combined with it, or that would override it.
        developer_only: A model never sees it and cannot set it.
    """

    schema: Mapping[str, Any]
    read: Reader
    required: bool = False
    aliases: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    developer_only: bool = False


class Signature:
    """The arguments of a tool, by name.

    Attributes:
        parameters: Those that the schema lists.
        known: Those that are understood, which includes the ones that `only` has taken out of the schema.
    """

    def __init__(self, **parameters: Parameter) -> None:
        self.known = parameters
        self.parameters = {name: p for name, p in parameters.items() if not p.developer_only}
        self._names = {
            _spelling(spelling): name for name, p in parameters.items() for spelling in (*p.aliases, name)
        }
        self._required = [name for name, parameter in parameters.items() if parameter.required]

    def only(self, names: Collection[str]) -> "Signature":
        """A copy whose schema lists only these arguments."""
        narrowed = copy.copy(self)
        narrowed.parameters = {name: p for name, p in self.parameters.items() if name in names}
        return narrowed

    def extended(self, **parameters: Parameter) -> "Signature":
        """A copy with these arguments added or replaced."""
        added = parameters.keys() - self.known.keys()
        return Signature(**{**self.known, **parameters}).only({*self.parameters, *added})

    def schema(self, *, strict: bool = False) -> Json:
        """A flat object that every model host accepts, or OpenAI's strict form of it.

        A host may make every argument of the flat form required, so each has a value that means "not set".
        """
        properties = {name: copy.deepcopy(dict(p.schema)) for name, p in self.parameters.items()}
        required = [name for name in self._required if name in properties]
        for name in properties.keys() - required:
            if "enum" in properties[name]:
                properties[name]["enum"].append(None if strict else ANY)
            if strict:
                properties[name]["type"] = [properties[name]["type"], "null"]
        if not strict:
            return {"type": "object", "properties": properties, "required": required}
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    def name_of(self, spelling: str) -> str | None:
        """The argument that a caller means by a name, in any letter case or by an alias."""
        return spelling if spelling in self.known else self._names.get(_spelling(spelling))

    def read(self, arguments: Mapping[str, Any]) -> Json:
        """The arguments that say something, each in its one form. Raises a `bad_request` failure."""
        repaired = {}
        for spelling, value in arguments.items():
            if value is None:
                continue
            name = self.name_of(spelling)
            if name not in self._required and says_nothing(value):
                continue
            if name is None:
                raise self.unknown(spelling)
            try:
                value = self.known[name].read(value)
            except ValueError as error:
                raise Failure("bad_request", f"{name} must be {error}, not {_quoted(value)}.") from None
            if value is not None:
                repaired[name] = value
        return repaired

    def repair(self, arguments: Mapping[str, Any]) -> Json:
        """As `read`, for a whole call: a required argument must be there."""
        repaired = self.read(arguments)
        for name in self._required:
            if name not in repaired:
                raise Failure("bad_request", f"{name} is required.")
        return repaired

    def unknown(self, name: str) -> Failure:
        return Failure("bad_request", f"Unknown argument {name[:40]!r}. {suggest(name, self.parameters)}")


def parameters_of(keywords: type) -> dict[str, Parameter]:
    """The parameters that a `TypedDict` carries in its annotations."""
    return {name: annotation.__metadata__[0] for name, annotation in keywords.__annotations__.items()}


def says_nothing(value: object) -> bool:
    """Whether a value is one of the ways in which models leave an argument out."""
    if isinstance(value, str):
        return value.strip().lower() in _NULL_WORDS
    return value is None or (isinstance(value, list | tuple | set | dict) and not value)


def _spelling(name: str) -> str:
    return name.lower().replace("_", "")


def _quoted(value: object) -> str:
    import reprlib

    brief = reprlib.Repr()
    brief.maxstring = brief.maxother = _MAX_QUOTED
    return brief.repr(value)[: 2 * _MAX_QUOTED]


def text(description: str = "", *, read: Reader | None = None, **traits: Any) -> Parameter:
    """A string. `traits`, here and below, are further fields of `Parameter`."""

    def read_text(value: object) -> Any:
        return read(as_text(value)) if read else as_text(value)

    return Parameter(_schema("string", description), read_text, **traits)


def query(description: str = "", **traits: Any) -> Parameter:
    """One search query, which some models wrap in a list."""

    def read(value: object) -> str:
        listed = _as_list(value)
        if not (isinstance(listed, list) and listed and all(isinstance(item, str) for item in listed)):
            return as_text(value)
        if len(listed) > 1:
            raise ValueError("one string (make a call for each query)")
        return as_text(listed[0])

    return Parameter(_schema("string", description), read, **traits)


def integer(description: str, low: int, high: int | None = None, **traits: Any) -> Parameter:
    """A whole number, moved into its range. 0 means "not set", or -1 where the range includes 0."""
    unset = 0 if low > 0 else -1

    def read(value: Any) -> int | None:
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(value, bool) and (number := float(value)).is_integer():
                return (
                    None if number == unset else int(max(low, number if high is None else min(number, high)))
                )
        raise ValueError("a whole number")

    return Parameter(_schema("integer", description), read, **traits)


def choice(
    description: str, *values: str, synonyms: Mapping[str, str] | None = None, **traits: Any
) -> Parameter:
    """One of some words. A synonym of the empty string means "not set", as `any` does."""
    read_value = one_of(values, synonyms)

    def read(value: object) -> Any:
        return None if _word(value) == ANY else read_value(value) or None

    return Parameter({**_schema("string", description), "enum": list(values)}, read, **traits)


def flag(description: str = "") -> Parameter:
    def read(value: object) -> bool:
        if _word(value) not in _BOOLEANS:
            raise ValueError("true or false")
        return _BOOLEANS[_word(value)]

    return Parameter(_schema("boolean", description), read)


def day(description: str, **traits: Any) -> Parameter:
    def read(value: object) -> date | None:
        if _word(value) == ANY:
            return None
        if match := _DAY.fullmatch(str(value).strip()):
            with suppress(ValueError):
                return date(*map(int, match.groups()))
        if named := day_in_words(str(value)):
            return named
        raise ValueError("a real date, as YYYY-MM-DD")

    return Parameter(_schema("string", description), read, **traits)


def strings(
    description: str, read_item: Reader, *, most: int, split: str = r"[\s,]+", **traits: Any
) -> Parameter:
    """A list, which may also come as JSON text, as one value, or as values that `split` separates."""

    def read(value: Any) -> tuple[Any, ...] | None:
        value = _as_list(value)
        items = re.split(split, value) if isinstance(value, str) else value
        if not isinstance(items, list | tuple | set | frozenset):
            raise ValueError("a list of strings")
        if [*items] == [ANY]:
            return None
        distinct = dict.fromkeys(read_item(as_text(item)) for item in items if not says_nothing(item))
        if len(distinct) > most:
            raise ValueError(f"a list of at most {most}")
        return tuple(distinct) or None

    return Parameter({**_schema("array", description), "items": {"type": "string"}}, read, **traits)


def one_of(values: Collection[str], synonyms: Mapping[str, str] | None = None) -> Reader:
    meanings = {**{value: value for value in values}, **(synonyms or {})}

    def read(value: object) -> str:
        word = _word(value)
        meaning = meanings.get(word, meanings.get(re.sub("[_-]", " ", word)))
        if meaning is None:
            raise ValueError(f"one of: {', '.join(values)}")
        return meaning

    return read


def as_text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("a string")
    written = str(value)
    if len(written) > _MAX_TEXT:
        raise ValueError(f"at most {_MAX_TEXT:,} characters long")
    cleaned = strip_controls(written.encode(errors="ignore").decode()).strip()
    if not cleaned:
        raise ValueError("a string that is not empty")
    return cleaned


def _as_list(value: object) -> object:
    """The list that JSON text holds; any other value as it is."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _word(value: object) -> str:
    return str(value).strip().lower()


def _schema(kind: str, description: str) -> dict[str, str]:
    return {"type": kind, "description": description} if description else {"type": kind}
