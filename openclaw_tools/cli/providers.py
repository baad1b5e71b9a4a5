"""The `providers` command."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from openclaw_tools.cli.common import reporting_wrong_settings
from openclaw_tools.cli.display import say, show_json, show_table
from openclaw_tools.cli.flags import AsJson, ConfigPath
from openclaw_tools.common.errors import ConfigError

if TYPE_CHECKING:
    from openclaw_tools.config.document import Config
    from openclaw_tools.providers.kit.provider import Provider, Setup


def providers(
    filters: Annotated[bool, typer.Option("--filters", help="Show each one's filters.")] = False,
    config: ConfigPath = None,
    as_json: AsJson = False,
) -> None:
    """List the providers and whether each is ready. They are in detection order."""
    from openclaw_tools.config.loading import load_config
    from openclaw_tools.providers import registry
    from openclaw_tools.providers.kit.setup import check_settings

    with reporting_wrong_settings():
        settings = load_config(config)
        check_settings(registry.all_providers(), settings)
    records = [_describe(provider, settings) for provider in registry.all_providers()]
    records += [_record(name, f"no: {why}") for name, why in registry.plugins().broken.items()]
    if as_json:
        show_json(records)
    elif not sys.stdout.isatty():
        show_table(records)
    elif filters:
        show_table([{column: record[column] for column in ("provider", "filters")} for record in records])
        say("\n* is applied here, to the rows that come back.")
    else:
        show_table([_brief(record) for record in records])


def filter_summary(setup: Setup) -> str:
    from openclaw_tools.call.filters import FILTERS

    return ", ".join(
        f"{name}*" if setup.filters[name] == "local" else name for name in FILTERS if name in setup.filters
    )


def _describe(provider: Provider, config: Config) -> dict[str, str]:
    from openclaw_tools.cli.codex import sign_in_obstacle
    from openclaw_tools.providers.kit.setup import secret_obstacle, set_up

    try:
        setup = set_up(provider, config)
    except ConfigError as error:
        return _record(provider.id, f"no: {error}")

    if not config.plugin_enabled(provider.plugin_id):
        ready = "no: plugin is off"
    elif problem := secret_obstacle(setup) or sign_in_obstacle(setup):
        ready = f"no: {problem}"
    elif setup.missing_setting:
        ready = f"no: set {setup.missing_setting}"
    else:
        ready = "yes" if provider.order is not None else "yes, if named"
    key = setup.credential.source if setup.credential else "" if provider.needs_key else "none needed"
    if not provider.can("search"):
        return _record(provider.id, ready, key, "page")
    return _record(provider.id, ready, key, setup.kind, filter_summary(setup))


def _brief(record: dict[str, str]) -> dict[str, str]:
    """What fits one line of a terminal."""
    key = record["key"] if record["key"].isupper() else "the config" if "." in record["key"] else ""
    ready = f"{record['ready']}; the key is in {key}" if key and record["ready"] == "yes" else record["ready"]
    return {"provider": record["provider"], "gives": record["kind"], "ready": ready}


def _record(provider: str, ready: str, key: str = "", kind: str = "", filters: str = "") -> dict[str, str]:
    return {"provider": provider, "ready": ready, "key": key, "kind": kind, "filters": filters}
