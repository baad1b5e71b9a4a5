"""Finding the Chrome or Chromium that is installed. Nothing is downloaded."""

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from openclaw_tools.common.errors import ConfigError

BrowserSetting = bool | str | os.PathLike[str] | None
"""`True` finds Chrome or Chromium, and a path names one."""

# The headless shells come first: they have no windows to draw, and so take half the time.
_PROGRAMS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"$PROGRAMFILES\Google\Chrome\Application\chrome.exe",
    r"$LOCALAPPDATA\Google\Chrome\Application\chrome.exe",
)
_PLAYWRIGHT_FOLDERS = (
    "$PLAYWRIGHT_BROWSERS_PATH",
    "$XDG_CACHE_HOME/ms-playwright",
    "~/.cache/ms-playwright",
    "~/Library/Caches/ms-playwright",
    "$LOCALAPPDATA/ms-playwright",
)
_PLAYWRIGHT_PROGRAMS = ("chrome-headless-shell", "headless_shell", "chrome")

_INSTALL = "Install one, as with `apt-get install chromium` or `playwright install --only-shell chromium`"


def find_program(setting: object) -> str | None:
    """The program that the `browser` keyword stands for. Raises `ConfigError` if it cannot be used."""
    if setting is None or setting is False:
        return None
    if not (setting is True or isinstance(setting, str | os.PathLike)):
        raise ConfigError("browser must be True, or the path of Chrome or Chromium.")
    if find_spec("playwright") is None:
        raise ConfigError('browser needs the extra: pip install "openclaw-tools[browser]".')
    candidates = _installed() if setting is True else [_expanded(os.fspath(setting))]
    if program := next(filter(None, map(shutil.which, candidates)), None):
        return str(Path(program).absolute())
    if setting is True:
        raise ConfigError(f"browser: no Chrome or Chromium was found. {_INSTALL}, or give its path.")
    raise ConfigError(f"browser: {os.fspath(setting)!r} is not a program. {_INSTALL}, or correct the path.")


def _installed() -> Iterator[str]:
    yield from map(_expanded, _PROGRAMS)
    for folder in _PLAYWRIGHT_FOLDERS:
        newest_first = sorted(Path(_expanded(folder)).glob("chromium*/chrome-*"), reverse=True)
        yield from (str(build / name) for build in newest_first for name in _PLAYWRIGHT_PROGRAMS)


def _expanded(path: str) -> str:
    return os.path.expandvars(os.path.expanduser(path))  # noqa: PTH111  (a path would lose its "./")
