"""Print outputs for people. Text from the web cannot style or command the terminal; piped output is plain."""

from __future__ import annotations

import io
import json
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import typer

from openclaw_tools.output.sanitize import strip_controls
from openclaw_tools.output.text import labelled_dates

if TYPE_CHECKING:
    from openclaw_tools.output.shapes import Output

_PREVIEW = 400


def say(
    text: str = "", *, err: bool = False, bold: bool = False, dim: bool = False, fg: str | None = None
) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy code page lacks most of the web's characters
    typer.secho(strip_controls(text), err=err, bold=bold or None, dim=dim or None, fg=fg)


def show_json(data: object) -> None:
    typer.echo(json.dumps(data, indent=2))  # ASCII, so no control character goes out raw


def wrapped(text: str, indent: str = "", hanging: str | None = None) -> str:
    """On a terminal, lines are broken between words. A long word, such as a URL, stays whole."""
    if not sys.stdout.isatty():
        return textwrap.indent(text, indent)
    wrapper = textwrap.TextWrapper(
        shutil.get_terminal_size().columns,
        initial_indent=indent,
        subsequent_indent=indent if hanging is None else hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(map(wrapper.fill, text.splitlines()))


def show(outputs: Sequence[Output], as_json: bool) -> None:
    """Notes and errors go to standard error. Exits with 1 if any output is an error."""
    if as_json:
        dicts = [output.to_dict() for output in outputs]
        show_json(dicts if len(dicts) > 1 else dicts[0])
    for output in outputs:
        if not as_json:
            _show_body(output)
        for note in filter(None, (*output.notes, output.kind == "page" and output.warning)):
            say(wrapped(f"Note: {note}", hanging="  "), err=True, fg="yellow")
    if any(output.kind == "error" for output in outputs):
        raise typer.Exit(1)


def _show_body(output: Output) -> None:
    match output.kind:
        case "error":
            message = f"Error from {output.provider} ({output.reason}): {output.message}"
            say(wrapped(message, hanging="  "), err=True, fg="red")
        case "page":
            say(output.title or output.final_url, bold=True)
            say(
                "  ".join(filter(None, (output.final_url, labelled_dates(output), output.author))) + "\n",
                fg="cyan",
            )
            say(wrapped(output.text))
        case "raw":
            show_json(output.data)
        case "answer":
            say(wrapped(output.content) + "\n")
            for rank, citation in enumerate(output.citations, 1):
                _show_source(rank, citation.title, citation.url)
        case "results":
            say(f"{output.count} results from {output.provider}\n")
            for rank, row in enumerate(output.results, 1):
                _show_source(rank, row.title, f"{row.url}  {labelled_dates(row)}".rstrip())
                if row.snippet:
                    say(wrapped(row.snippet if row.fetched else _preview(row.snippet), "   ") + "\n")


def show_table(records: Sequence[Mapping[str, object]]) -> None:
    rows = [
        ["" if cell is None else " ".join(strip_controls(str(cell)).split()) for cell in r.values()]
        for r in records
    ]
    if not sys.stdout.isatty():
        say("\n".join("\t".join(row) for row in [list(records[0]), *rows]))
        return
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        *(Column(name, overflow="fold") for name in records[0]),
        box=SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)


def _show_source(rank: int, title: str | None, address: str) -> None:
    say(wrapped(f"{rank}. {' '.join((title or '').split())}", hanging="   "), bold=True)
    say(f"   {address}", fg="cyan")


def _preview(snippet: str) -> str:
    line = " ".join(snippet.split())
    return line if len(line) <= _PREVIEW else line[:_PREVIEW].rsplit(" ", 1)[0] + " …"
