"""Where OpenClaw keeps its files. Only the process's own variables have a say."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True, repr=False)
class Paths:
    env: Mapping[str, str]

    @cached_property
    def home(self) -> Path:
        usual = self._variable("HOME") or self._variable("USERPROFILE") or _expand("~", None)
        return _expand(self._variable("OPENCLAW_HOME") or "~", Path(usual))

    @cached_property
    def state(self) -> Path:
        return self._path("OPENCLAW_STATE_DIR") or _first_existing(self.home, ".openclaw", ".clawdbot")

    @property
    def named_config(self) -> Path | None:
        return self._path("OPENCLAW_CONFIG_PATH")

    @property
    def usual_config(self) -> Path:
        return _first_existing(self.state, "openclaw.json", "clawdbot.json")

    @property
    def env_files(self) -> tuple[Path, ...]:
        """The `.env` files, strongest first."""
        return self.state / ".env", self.home / ".config/openclaw/gateway.env"

    @property
    def include_roots(self) -> list[Path]:
        roots = self._variable("OPENCLAW_INCLUDE_ROOTS").split(os.pathsep)
        return [self.expand(root.strip()) for root in roots if root.strip()]

    @property
    def shared_database(self) -> Path:
        return self.state / "state/openclaw.sqlite"

    @property
    def agent_database(self) -> Path:
        folder = self._path("OPENCLAW_AGENT_DIR") or self.state / "agents/main/agent"
        return folder / "openclaw-agent.sqlite"

    def expand(self, path: str | os.PathLike[str]) -> Path:
        return _expand(path, self.home)

    def _path(self, name: str) -> Path | None:
        return self.expand(value) if (value := self._variable(name)) else None

    def _variable(self, name: str) -> str:
        value = self.env.get(name, "").strip()
        return "" if value in ("undefined", "null") else value


def is_present(path: Path) -> bool:
    """Whether a file exists. One in a folder that is closed to us does not."""
    return os.path.exists(path)  # noqa: PTH110 - `Path.exists` raises there


def _expand(path: str | os.PathLike[str], home: Path | None) -> Path:
    first, *rest = Path(path).parts or (".",)
    if first != "~":
        return Path(path).absolute()
    # `Path.home` raises for a user with no account entry, which is common in containers.
    return Path(home or os.path.expanduser("~"), *rest).absolute()  # noqa: PTH111


def _first_existing(folder: Path, *names: str) -> Path:
    return next((folder / name for name in names if is_present(folder / name)), folder / names[0])
