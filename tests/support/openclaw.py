"""An OpenClaw installation in a temporary folder, and what a client makes of it."""

import json
import sqlite3
import sys
import time
from contextlib import closing

import pytest
from typer.testing import CliRunner

from openclaw_tools import ConfigError, WebClient
from openclaw_tools.cli import app
from tests.support.vendors import Vendor

SECRET = "hunter2-0123456789abcdef"


class Install:
    def __init__(self, home):
        self.home = home
        self.state = home / ".openclaw"
        self.file = self.state / "openclaw.json"
        self.state.mkdir()

    def write(self, content, name="openclaw.json", mode=0o600):
        path = self.state / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path

    def script(self, code, name="resolver"):
        return self.write(f"#!{sys.executable}\nimport json, os, sys\n{code}\n", name, 0o700)

    def files(self):
        return {path: path.read_bytes() for path in self.home.rglob("*") if path.is_file()}

    def store_secrets(self, *rows):
        columns = "scope_kind, name, value, deleted_at_ms"
        self._table("state/openclaw.sqlite", "secret_store_entries", columns, rows)

    def shared_profiles(self, profiles, location="state-db"):
        rows = [
            ("auth.sharedStore", json.dumps({"location": location})),
            ("authProfiles.store", cell(profiles)),
        ]
        self._table("state/openclaw.sqlite", "config_machine_state", "state_key, value_json", rows)

    def agent_profiles(self, profiles, folder="agents/main/agent"):
        rows = [("primary", cell(profiles))]
        self._table(f"{folder}/openclaw-agent.sqlite", "auth_profile_store", "store_key, store_json", rows)

    def _table(self, name, table, columns, rows):
        (self.state / name).parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.state / name)) as database, database:
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
            database.execute(f"DELETE FROM {table}")
            database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_HOME", str(tmp_path))
    return Install(tmp_path)


def cell(profiles):
    return json.dumps({"version": 1, "profiles": profiles}) if isinstance(profiles, dict) else profiles


def oauth(token, seconds_left=3600):
    expires = int(1000 * (time.time() + seconds_left))
    return {"type": "oauth", "provider": "xai", "access": token, "refresh": "unused", "expires": expires}


def merged(*documents):
    result = {}
    for document in documents:
        for key, value in document.items():
            result[key] = merged(result.get(key, {}), value) if isinstance(value, dict) else value
    return result


def request_of(provider=None, tool="search", **keywords):
    """The first request of a call that succeeds."""
    vendor = Vendor()
    getattr(WebClient(provider, transport=vendor, **keywords), tool)("query").raise_for_error()
    return vendor.requests[0]


def key_of(request):
    names = ("authorization", "x-subscription-token", "x-api-key", "x-goog-api-key")
    return next(
        (request.headers[name].removeprefix("Bearer ") for name in names if name in request.headers), None
    )


def refusal(provider=None, tool="search", **keywords):
    """The message of a call that fails before any request."""
    vendor = Vendor()
    output = getattr(WebClient(provider, transport=vendor, **keywords), tool)("query")
    assert output.kind == "error"
    assert not vendor.requests
    assert SECRET not in output.message
    return output.message


def config_error(config=None):
    """The message of a client that does not build. No exception in its chain may hold the secret."""
    with pytest.raises(ConfigError) as caught:
        WebClient(config=config)
    error = caught.value
    while error:
        assert SECRET not in f"{error} {error!r} {vars(error)}"
        error = error.__cause__ or error.__context__
    return str(caught.value)


def command(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert SECRET not in result.output
    assert "\x1b" not in result.output
    return result
