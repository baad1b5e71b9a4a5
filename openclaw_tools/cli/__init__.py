"""The `openclaw-tools` command. Each command imports what it needs when it runs, so `--help` is quick."""

from collections.abc import Callable

import typer

from openclaw_tools.cli import calls, configure, doctor, providers

app = typer.Typer(
    help="Search the web and read pages, as an agent would.",
    epilog='Example: openclaw-tools search "heat pumps" --provider duckduckgo',
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, keys among them
)

_COMMANDS: dict[Callable[..., None], str] = {
    calls.search: 'search "heat pump subsidies" --country DE --freshness week',
    calls.fetch: 'fetch https://example.com --query "opening hours"',
    calls.x_search: 'x-search "launch date" --allowed-x-handles nasa',
    calls.compare: 'compare "heat pumps" --provider brave --provider tavily',
    providers.providers: "providers --json",
    configure.configure: "configure --provider brave --api-key-env MY_BRAVE_KEY",
    doctor.doctor: "doctor --fix",
}
for command, example in _COMMANDS.items():
    app.command(epilog=f"Example: openclaw-tools {example}")(command)
