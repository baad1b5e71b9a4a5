"""The `evaluate` command: one arm for each provider."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from openclaw_tools.cli.calls import FILTERS
from openclaw_tools.cli.common import open_client
from openclaw_tools.cli.display import say, show_json, show_table
from openclaw_tools.cli.flags import (
    BUDGET,
    CLIENT,
    READING,
    SOURCE,
    AsJson,
    Providers,
    reading,
    split,
    take,
    with_flags,
)
from openclaw_tools.common.errors import ConfigError

if TYPE_CHECKING:
    from openclaw_tools.evaluation.results import Evaluation

File = Annotated[Path, typer.Argument(metavar="FILE", help="JSON: each question with the text to find.")]


@with_flags(READING, FILTERS, CLIENT, BUDGET, SOURCE)
def evaluate(file: File, provider: Providers = None, as_json: AsJson = False, **flags: Any) -> None:
    """Ask several providers your questions, and show what each found and cost."""
    from openclaw_tools.evaluation import running
    from openclaw_tools.search.comparison import separate_searches
    from openclaw_tools.search.web_search import WebSearch

    with open_client(flags) as web:

        def ask(name: str, question: str) -> Any:
            return web.compare(question, [name], **take(flags, FILTERS), **reading(flags)).outputs[name]

        names = separate_searches(web.settings, web.operation(WebSearch).chain, split(provider))
        try:
            evaluation = running.evaluate(_read_json(file), {name: partial(ask, name) for name in names})
        except KeyboardInterrupt as interrupt:
            if finished := vars(interrupt).get("evaluation"):
                _show(finished, as_json)
            raise
    _show(evaluation, as_json)
    if all(row["errors"] == row["questions"] for row in evaluation.summary()):
        raise typer.Exit(1)


def _read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        advice = 'It must hold JSON such as {"Who wrote Dracula?": "Stoker"}.'
        raise ConfigError(f"{file} could not be read: {error}. {advice}") from None


def _show(evaluation: "Evaluation", as_json: bool) -> None:
    if as_json:
        show_json(evaluation.to_records())
        return
    for heading, rows in evaluation.tables().items():
        say(heading, bold=True)
        show_table(rows)
        say()
