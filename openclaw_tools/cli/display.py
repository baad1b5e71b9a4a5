"""Print outputs for people. Text from the web cannot style or command the terminal; piped output is plain."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import typer

from openclaw_tools.output.sanitize import strip_controls

if TYPE_CHECKING:
    from openclaw_tools.output.shapes import Citation, Output, SearchResult

_PREVIEW = 400


def say(
    text: str = "", *, err: bool = False, bold: bool = False, dim: bool = False, fg: str | None = None
) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy code page lacks most of the web's characters
    typer.secho(strip_controls(text), err=err, bold=bold or None, dim=dim or None, fg=fg)


def show_json(data: object) -> None:
    typer.echo(json.dumps(data, indent=2))  # ASCII, so no control character goes out raw


def show(output: Output, as_json: bool) -> None:
    """Exits with 1 for an error output."""
    if as_json:
        show_json(output.to_dict())
    elif output.kind == "error":
        say(f"Error from {output.provider} ({output.reason}): {output.message}", err=True, fg="red")
    elif output.kind == "page":
        say(output.title or output.final_url, bold=True)
        say(f"{output.final_url}\n", fg="cyan")
        say(output.text)
    elif output.kind == "raw":
        show_json(output.data)
    else:
        say(
            f"{output.content}\n"
            if output.kind == "answer"
            else f"{output.count} results from {output.provider}\n"
        )
        sources: Sequence[SearchResult | Citation] = output.sources
        for rank, source in enumerate(sources, 1):
            _show_source(rank, source)
    for note in filter(None, (*output.notes, getattr(output, "warning", None))):
        say(f"Note: {note}", err=True, fg="yellow")
    if output.kind == "error":
        raise typer.Exit(1)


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

    table = Table(*(Column(name, overflow="fold") for name in records[0]), box=SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)


def _show_source(rank: int, source: SearchResult | Citation) -> None:
    say(f"{rank}. {' '.join((source.title or '').split())}", bold=True)
    published = getattr(source, "published", None)
    say(f"   {source.url}" + (f"  {published[:10]}" if published else ""), fg="cyan")
    if snippet := " ".join((getattr(source, "snippet", None) or "").split()):
        say(f"   {snippet[:_PREVIEW]}{'…' * (len(snippet) > _PREVIEW)}\n")
