"""The `configure` command."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from openclaw_tools.cli.common import open_client, reporting_wrong_settings
from openclaw_tools.cli.display import say
from openclaw_tools.cli.flags import ConfigPath, InSandbox, option
from openclaw_tools.common.errors import ConfigError

if TYPE_CHECKING:
    from openclaw_tools.cli.answers import Answers
    from openclaw_tools.client import WebClient

_TEST_QUERY = "python context managers"


def configure(
    provider: Annotated[str | None, option("The search provider.", "ID")] = None,
    api_key: Annotated[str | None, option("Its key; - reads standard input.", "KEY")] = None,
    api_key_env: Annotated[str | None, option("A variable that holds its key.", "NAME")] = None,
    base_url: Annotated[str | None, option("Its address, as for searxng.", "URL")] = None,
    region: Annotated[str | None, option("global or cn, for kimi and minimax.", "NAME")] = None,
    model: Annotated[str | None, option('Its model; "" removes it.', "NAME")] = None,
    search: Annotated[bool | None, typer.Option(help="Turn web_search on or off.")] = None,
    fetch: Annotated[bool | None, typer.Option(help="Turn web_fetch on or off.")] = None,
    x_search: Annotated[bool | None, typer.Option(help="Turn x_search on or off.")] = None,
    x_search_model: Annotated[str | None, option("Such as grok-4.7.", "NAME")] = None,
    codex: Annotated[bool | None, typer.Option(help="Turn native Codex search on or off.")] = None,
    codex_mode: Annotated[Literal["cached", "live"] | None, option("cached or live.", "MODE")] = None,
    test: Annotated[bool, typer.Option("--test", help="Save only if a test search works.")] = False,
    section: Annotated[Literal["web"], option("The only one is web.", "web")] = "web",
    config: ConfigPath = None,
    sandbox: InSandbox = False,
) -> None:
    """Set up the web tools in openclaw.json. It asks questions, unless flags answer them."""
    from openclaw_tools.cli.answers import Answers

    answers = Answers(
        search=search,
        provider=provider,
        api_key=sys.stdin.readline() if api_key == "-" else api_key,
        api_key_env=api_key_env,
        base_url=base_url,
        region=region,
        model=model,
        x_search=x_search,
        x_search_model=x_search_model,
        codex=codex,
        codex_mode=codex_mode,
        fetch=fetch,
    )
    with reporting_wrong_settings():
        _run(None if answers == Answers() else answers, config, test, sandbox)


def _run(flags: Answers | None, path: ConfigPath, test: bool, sandbox: bool) -> None:
    """Every question comes before the one write, so that giving up at any of them changes nothing."""
    from openclaw_tools.cli.wizard import interview
    from openclaw_tools.config.edit.changes import changed
    from openclaw_tools.config.edit.editing import Editor
    from openclaw_tools.config.loading import build, locate
    from openclaw_tools.search.web_search import WebSearch

    if not (flags or sys.stdin.isatty()):
        raise ConfigError("There is no terminal to ask in. Give flags, such as --provider duckduckgo.")
    location = locate(path)
    editor = Editor(location)
    current = build(editor.data, location)
    changes = (flags or interview(current)).changes(editor.data, current)

    planned: Any = build(changed(editor.data, changes), location)
    with open_client({"config": planned, "sandbox": sandbox}) as web:
        obstacle = web.operation(WebSearch).obstacle
        wanted = test or (not (flags or obstacle) and typer.confirm("Run a test search?", default=False))
        if wanted and not _search_works(web) and (flags or not typer.confirm("Save anyway?", default=False)):
            say("Nothing was saved.", err=True)
            raise typer.Exit(1)

    backups = editor.save(changes)
    for change in changes:
        say(f"  {change}")
    say(f"Saved {editor.file}." if changes else f"{editor.file} needs no change.")
    for backup in backups:
        say(f"Backup: {backup}")
    if obstacle and planned.search.enabled:
        say(f"Search cannot run yet. {obstacle}", fg="yellow")


def _search_works(web: WebClient) -> bool:
    output = web.search(_TEST_QUERY)
    if output.kind == "error":
        say(f"The test search failed ({output.reason}): {output.message}", err=True, fg="red")
    else:
        say(f"The test search worked: {len(output.sources)} sources from {output.provider}.", fg="green")
    return output.kind != "error"
