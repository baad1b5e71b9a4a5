import os
import re
from pathlib import Path

import pytest

from openclaw_tools.tools import sharing
from tests.support.needs import unavailable
from tests.support.servers import Site

SETTING = re.compile(
    r"(?i).*_(api_key|plan_key|oauth_token|base_url|api_base|api_host|proxy)"
    r"|openclaw_(?!tools_).*|codex_home|langsmith_.*"
)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys, proxies or OpenClaw files, nor another test's shared client."""
    for name in filter(SETTING.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENCLAW_HOME", str(tmp_path_factory.getbasetemp() / "no-home"))
    sharing._clients.clear()


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("OPENCLAW_TOOLS_CORPUS")
    return Path(folder) if folder else unavailable("OPENCLAW_TOOLS_CORPUS is not set")


@pytest.fixture
def site():
    with Site() as started:
        yield started
