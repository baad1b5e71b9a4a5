"""The flags that several commands share. Those for a tool's arguments come from its signature."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import typer

from openclaw_tools.call.arguments import Parameter

Command = TypeVar("Command", bound=Callable[..., None])


class Flag(NamedTuple):
    """A flag's annotation for typer, and its value when it is not given."""

    annotation: Any
    default: Any = None


def option(description: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, help=description, metavar=metavar, show_default=False)


ConfigPath = Annotated[Path | None, option("An openclaw.json to use.", "PATH", "--config")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
InSandbox = Annotated[bool, typer.Option("--sandbox", help="Use the offline sandbox, not the web.")]
Providers = Annotated[
    list[str] | None,
    option("A provider's id; repeat it for several.", "ID", "--provider", "--providers", "-p"),
]

CLIENT = {
    "allowed_domains": Flag(Annotated[list[str] | None, option("Use only these sites.", "DOMAIN")]),
    "blocked_domains": Flag(Annotated[list[str] | None, option("Never use these sites.", "DOMAIN")]),
    "private_hosts": Flag(Annotated[list[str] | None, option("May be read, though private.", "HOST")]),
    "user_agent": Flag(Annotated[str | None, option("What sites are told that we are.", "TEXT")]),
    "browser": Flag(
        Annotated[bool | None, typer.Option("--browser", help="Read pages that need JavaScript.")]
    ),
    "browser_path": Flag(Annotated[Path | None, option("The same, with this Chrome or Chromium.", "PATH")]),
    "timeout": Flag(Annotated[float | None, option("For a whole call.", "SECONDS")]),
    "cache": Flag(Annotated[str | None, option("A SQLite path or redis:// URL.", "WHERE")]),
    "page_timeout": Flag(Annotated[float | None, option("How long --fetch-pages waits.", "SECONDS")]),
}
BUDGET = {
    "budget_requests": Flag(Annotated[int | None, option("Send providers at most so many.", "N")]),
    "budget_credits": Flag(Annotated[float | None, option("Stop once vendors report so many.", "N")]),
    "budget_usd": Flag(Annotated[float | None, option("Stop once vendors report this cost.", "USD")]),
    "budget_per": Flag(Annotated[float | None, option("Start the count again after this.", "SECONDS")]),
}
SITE = {"site": Flag(Annotated[Path | None, option("Search this file of a crawl.", "FILE")])}
SOURCE = {"config": Flag(ConfigPath), "sandbox": Flag(InSandbox, False)}
READING = {
    "fetch_pages": Flag(
        Annotated[bool, typer.Option("--fetch-pages", help="Read the hits, for their best passages.")], False
    ),
    "pages": Flag(Annotated[int | None, option("Read only the first so many hits.", "N")]),
    "max_chars": Flag(Annotated[int | None, option("For all passages together; 6,000.", "N")]),
}

_TYPES = {"string": (str, "TEXT"), "integer": (int, "N"), "array": (list[str], "LIST"), "boolean": (bool, "")}
_SHORT_NAMES = {"count": ["-n"], "domain_filter": ["--domain"]}


def flags_for(parameters: Mapping[str, Parameter]) -> dict[str, Flag]:
    """A flag for each argument of a tool."""
    flags = {}
    for name, parameter in parameters.items():
        schema = parameter.schema
        kind, metavar = _TYPES[schema["type"]]
        description = ". ".join(filter(None, (", ".join(schema.get("enum", ())), schema.get("description"))))
        spelling = option(description, metavar, f"--{name.replace('_', '-')}", *_SHORT_NAMES.get(name, ()))
        flags[name] = Flag(Annotated[kind | None, spelling])
    return flags


def with_flags(*groups: Mapping[str, Flag]) -> Callable[[Command], Command]:
    """Give a command further flags, which it receives as `**flags`."""

    def extend(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for group in groups
            for name, (annotation, default) in group.items()
        ]
        vars(command)["__signature__"] = inspect.Signature([*own, *added])
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return command

    return extend


def take(flags: dict[str, Any], *groups: Mapping[str, object]) -> dict[str, Any]:
    """The given flags of some groups, as keywords."""
    values = {name: flags.get(name) for group in groups for name in group}
    return {name: split(v) if isinstance(v, list) else v for name, v in values.items() if v is not None}


def reading(flags: dict[str, Any]) -> dict[str, Any]:
    """The keywords of a search that the `READING` flags come to."""
    return {"fetch_pages": flags["pages"] or flags["fetch_pages"], "max_chars": flags["max_chars"]}


def split(values: list[str] | None) -> list[str] | None:
    """A list may be given by repeating a flag, or with commas."""
    return [item for value in values or () for item in value.split(",") if item.strip()] or None
