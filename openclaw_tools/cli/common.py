"""How the commands build their client, and report a wrong setting."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from openclaw_tools.cli.flags import CLIENT, split, take
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.output.sanitize import strip_controls

if TYPE_CHECKING:
    from openclaw_tools.call.budget import Budget
    from openclaw_tools.client import WebClient

WRONG_SETTING = 2


@contextmanager
def reporting_wrong_settings() -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        typer.echo(f"Error: {strip_controls(str(error))}", err=True)
        raise typer.Exit(WRONG_SETTING) from None


@contextmanager
def open_client(flags: dict[str, Any], providers: list[str] | None = None) -> Iterator[WebClient]:
    """The client that a command's flags describe, with their budget."""
    from openclaw_tools.client import WebClient
    from openclaw_tools.crawl.search import SiteSearch

    class CommandClient(WebClient):
        _on_command_line = True

    keywords = take(flags, CLIENT)
    keywords["browser"] = keywords.pop("browser_path", keywords.get("browser"))
    if flags["sandbox"]:
        from openclaw_tools.testing import Sandbox

        typer.echo("Using the offline sandbox: these pages are not from the web.", err=True)
        keywords["transport"] = Sandbox()
    with reporting_wrong_settings():
        site = [SiteSearch(flags["site"])] if flags.get("site") else []
        web = CommandClient([*site, *(split(providers) or ())] or None, config=flags["config"], **keywords)
        yield web.using(budget=_budget(flags))


def _budget(flags: dict[str, Any]) -> Budget | None:
    from openclaw_tools.call.budget import Budget

    limits = [flags.get(name) for name in ("budget_requests", "budget_credits", "budget_usd")]
    per = flags.get("budget_per")
    if all(limit is None for limit in limits):
        if per is not None:
            raise ConfigError("--budget-per needs a limit, such as --budget-requests.")
        return None
    requests, credits, cost_usd = limits
    # With a name its count is in the store, so under --cache a period outlasts the process.
    return Budget(requests, credits, cost_usd, name="openclaw-tools" if per else None, per=per)
