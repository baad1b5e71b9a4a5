"""What `doctor` looks at. It sends no request, and writes only when told to fix."""

import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from openclaw_tools.cli.codex import sign_in_obstacle
from openclaw_tools.cli.stale import stale_entries
from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.log import logger
from openclaw_tools.config.credentials import read_secret
from openclaw_tools.config.document import Config
from openclaw_tools.config.domains import ALLOWED_DOMAINS
from openclaw_tools.config.edit.changes import changed
from openclaw_tools.config.edit.editing import Editor
from openclaw_tools.config.edit.migrations import migrations
from openclaw_tools.config.loading import Location, build, locate
from openclaw_tools.config.paths import is_present
from openclaw_tools.config.policy import ToolPolicy
from openclaw_tools.config.references import Reference
from openclaw_tools.providers import registry
from openclaw_tools.providers.choice import PROVIDER_SETTING
from openclaw_tools.providers.kit.provider import Setup
from openclaw_tools.search.web_search import WebSearch
from openclaw_tools.settings import Settings
from openclaw_tools.tools.catalog import CATALOG
from openclaw_tools.tools.definition import ToolDef

Finding = tuple[str, str]
"""A label, such as `Problem`, and the text."""


def examine(given: Path | None, fix: bool) -> Iterator[Finding]:
    try:
        location = locate(given)
        exists = location.file and is_present(location.file)
        yield (
            "Config",
            f"{location.file} ({'none yet' if not exists else 'named' if location.named else 'found'})",
        )
        document = yield from _bring_up_to_date(location, fix)
        yield from _examine_settings(build(document, location))
    except ConfigError as error:
        yield "Problem", str(error)


def _bring_up_to_date(location: Location, fix: bool) -> Generator[Finding, None, dict[str, Any]]:
    """Returns the document as it is, or would be, once fixed."""
    document = location.read()
    legacy = migrations(document)
    stale = stale_entries(changed(document, legacy), location)
    changes = [*legacy, *stale]
    if changes and fix:
        backups = Editor(location).save(changes)
        yield from (("Fixed", str(change)) for change in changes)
        yield from (("Backup", str(backup)) for backup in backups)
    elif changes:
        for what, needed in (("legacy settings", legacy), ("stale plugin entries", stale)):
            if steps := "".join(f"\n  {change}" for change in needed):
                yield "Problem", f"The config has {what}. `openclaw-tools doctor --fix` would:{steps}"
        yield "Note", "What follows is for the config as it would then be."
    return changed(document, changes)


def _examine_settings(config: Config) -> Iterator[Finding]:
    yield from (("Note", notice) for notice in config.notices)
    unresolved = config.unresolved()
    yield from (("Problem", problem) for problem in unresolved)
    with _logged_warnings() as records:
        client = WebClient(config=config)
    setups, policy = client.operation(WebSearch).chain.setups, ToolPolicy(config)
    for agent in policy.agents():
        ToolPolicy(config, agent)  # raises for a mistake in its rules
    if setups and (obstacle := ToolDef("web_search", "web_search", client).obstacle):
        yield "Problem", f"Agents cannot search within {ALLOWED_DOMAINS}. {obstacle}"
    if setups:
        yield "Provider", _explain_choice(client.settings, setups)
    elif config.search.enabled:
        yield "Problem", "No search provider can run."
    signed_out = next(filter(None, map(sign_in_obstacle, setups)), None)
    if signed_out:
        yield "Problem", signed_out
    for tool in ("web_search", "x_search", "web_fetch"):
        forbidden = policy.obstacle(tool)
        operation = client.operation(CATALOG[tool].operation)
        obstacle = operation.obstacle or (signed_out if tool == "web_search" else None)
        yield tool, obstacle or (f"Kept from agents. {forbidden}" if forbidden else "ready")
    problems = [*(record.getMessage() for record in records), *_failing_secrets(config, setups)]
    problems += [
        f"The plugin {name} failed to load: {why}" for name, why in registry.plugins().broken.items()
    ]
    for problem in dict.fromkeys(problems):
        if not any(known in problem for known in unresolved):
            yield "Problem", problem


def _explain_choice(settings: Settings, setups: Sequence[Setup]) -> str:
    first, *others = setups
    why = f"{PROVIDER_SETTING} names it" if settings.pinned else "it is the first that is set up"
    if first.credential:
        why += f"; its key is in {first.credential.source}"
    elif first.provider.base_url_env and first.base_url_source:
        why += f"; its address is in {first.base_url_source}"
    fallback = f" If it fails: {', '.join(setup.provider.id for setup in others)}." if others else ""
    return f"{first.provider.id} would run, because {why}.{fallback}"


def _failing_secrets(config: Config, setups: Sequence[Setup]) -> Iterator[str]:
    """Files and the store are read for every provider. A command is run only for the chosen one."""
    references = (s for s in config.web_secrets() if isinstance(s, Reference))
    secrets: list[Any] = [reference for reference in references if reference.source != "exec"]
    secrets += [setup.credential.secret for setup in setups[:1] if setup.credential]
    for secret in secrets:
        try:
            read_secret(secret)
        except ConfigError as error:
            yield str(error)


@contextmanager
def _logged_warnings() -> Iterator[list[logging.LogRecord]]:
    handler = BufferingHandler(capacity=1000)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
