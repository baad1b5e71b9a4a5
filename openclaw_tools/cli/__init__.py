"""The `openclaw-tools` command. Each command imports what it needs when it runs, so `--help` is quick."""

from collections.abc import Callable
from typing import Annotated

import typer

from openclaw_tools import __version__
from openclaw_tools.cli import calls, configure, doctor, evaluate, providers, serve, sites

app = typer.Typer(
    help="Search the web and read pages, as an agent would.",
    epilog='Example: openclaw-tools search "heat pumps" --provider duckduckgo',
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, keys among them
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"openclaw-tools {__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    pass


_COMMANDS: dict[Callable[..., None], str] = {
    calls.search: 'search "heat pumps" --country DE --fetch-pages',
    calls.fetch: 'fetch https://example.com --query "opening hours"',
    sites.crawl: "crawl https://docs.example/ --store docs.db",
    calls.x_search: 'x-search "launch date" --allowed-x-handles nasa',
    calls.compare: 'compare "heat pumps" --provider brave --provider tavily',
    evaluate.evaluate: "evaluate questions.json --provider brave,tavily",
    serve.mcp: "mcp --provider brave --fetch-pages",
    providers.providers: "providers --json",
    configure.configure: "configure --provider brave --api-key-env MY_BRAVE_KEY",
    doctor.doctor: "doctor --fix",
}
for command, example in _COMMANDS.items():
    app.command(epilog=f"Example: openclaw-tools {example}")(command)
