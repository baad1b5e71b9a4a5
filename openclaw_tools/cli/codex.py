"""What the commands need to know about Codex."""

import subprocess

from openclaw_tools.common.json import dig
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.document import Config
from openclaw_tools.config.tree import walk
from openclaw_tools.providers.kit.provider import Setup

_STATUS_S = 10
_CODEX_IDS = ("codex", "openai-codex")


def sign_in_obstacle(setup: Setup) -> Obstacle | None:
    """Why the `codex` provider would be refused. Asking the program sends no request."""
    program = setup.options.get("command")
    if setup.provider.id != "codex" or setup.credential or not program:
        return None
    try:
        subprocess.run(
            [program, "login", "status"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_STATUS_S,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return Obstacle(Cause.NOT_SET_UP, "Codex is signed out. Run `codex login`.")
    return None


def is_in_use(config: Config) -> bool:
    """Whether an agent of OpenClaw's runs on Codex. It writes an `openaiCodex` section either way."""
    if config.search.openai_codex.enabled or dig(config.data, "plugins", "entries", "codex", "enabled"):
        return True
    values = (value for section in ("agents", "auth") for _, value in walk(config.get(section), ()))
    return any(isinstance(value, str) and value.partition("/")[0] in _CODEX_IDS for value in values)
