"""Running the manual's code against the sandbox."""

import re
from functools import wraps
from pathlib import Path

from openclaw_tools import WebClient

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))


def go_offline(monkeypatch, make_transport):
    """Give each client that has no transport of its own one from `make_transport`."""
    build = WebClient.__init__

    @wraps(build)
    def offline(self, *providers, transport=None, **keywords):
        build(self, *providers, transport=transport or make_transport(), **keywords)

    monkeypatch.setattr(WebClient, "__init__", offline)
