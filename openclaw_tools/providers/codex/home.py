"""A temporary `CODEX_HOME` that has the user's sign-in and none of their instructions."""

import os
import tomllib
from pathlib import Path

from openclaw_tools.providers import (
    Failure,
    Json,
    compact,
    dig,
)

# These limit the search, or say where the sign-in may be sent.
_CARRIED_OVER = (
    "tools.web_search.allowed_domains",
    "tools.web_search.context_size",
    *(f"tools.web_search.location.{part}" for part in ("country", "region", "city", "timezone")),
    "openai_base_url",
    "chatgpt_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
)


def borrow_sign_in(home: Path) -> Json | None:
    """Link an empty home to the user's sign-in, and return the settings of theirs that it needs.

    Codex writes through the link, so a refreshed token reaches the user's own file. The result is None
    if there is no file to link: Codex finds a keyring's entry by the path of the home.
    """
    theirs, config = their_home(), _their_config()
    if config.get("cli_auth_credentials_store") == "keyring" or not (theirs / "auth.json").is_file():
        return None
    try:
        for name in ("auth.json", ".env"):  # the second may name their proxy
            (home / name).symlink_to(theirs / name)
    except OSError:  # Windows lets only some users make links
        return None
    settings = {key: dig(config, *key.split(".")) for key in _CARRIED_OVER}
    return compact({**settings, "model": config.get("model") if uses_openai() else None})


def uses_openai() -> bool:
    """Whether the user's Codex runs on OpenAI. If not, their `model` is one that OpenAI lacks."""
    return _their_config().get("model_provider") in (None, "openai")


def their_home() -> Path:
    """The user's own `CODEX_HOME`."""
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()


def _their_config() -> Json:
    try:
        return tomllib.loads((their_home() / "config.toml").read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise Failure("no_provider", "Codex's config.toml cannot be read. Correct it.", str(error)) from None
