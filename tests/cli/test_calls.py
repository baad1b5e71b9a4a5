import json
import os
import pty
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from openclaw_tools.cli import app
from tests.support.vendors import KEY

HOSTILE = "[bold red]x[/] \x1b]0;title\x07\x1b[2J \x9b31m 天气"


def run(*arguments):
    return CliRunner().invoke(app, arguments)


def test_search_in_the_sandbox_says_so_beside_clean_json():
    result = run(
        "search",
        "class",
        "--sandbox",
        "--json",
        "--provider",
        "tavily",
        "--count",
        "2",
        "--freshness",
        "year",
    )
    assert (result.exit_code, json.loads(result.stdout)["count"]) == (0, 2)
    assert "not from the web" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["search", "q"], 1, "BRAVE_API_KEY"),
        (["search", "q", "--provider", "brvae"], 2, "Did you mean 'brave'"),
        (["search", "q", "--sandbox", "--date-after", "soon"], 1, "YYYY-MM-DD"),
        (["search", "q", "--sandbox", "--domain", "-sandbox.example"], 0, "0 results"),
        (
            ["fetch", "https://sandbox.example/python/with", "--sandbox", "--max-chars", "200"],
            0,
            "offset=200",
        ),
        (["fetch", "http://localhost/", "--sandbox"], 1, "allowedHostnames"),
        (["x-search", "lambda", "--sandbox", "--allowed-x-handles", "a,b"], 0, "python/lambda"),
        (["compare", "lambda", "--sandbox", "-p", "brave,grok"], 0, "grok\tanswer"),
        (["compare", "lambda", "-p", "brave"], 1, "BRAVE_API_KEY"),
    ],
)
def test_exit_codes_and_messages(arguments, code, words):
    result = run(*arguments)
    assert (result.exit_code, words in result.output) == (code, True), result.output


def test_providers_says_where_the_key_is_and_never_what(monkeypatch):
    monkeypatch.setenv("MOONSHOT_API_KEY", KEY)
    output = run("providers").output
    assert "kimi\tyes\tMOONSHOT_API_KEY\tresults\tfreshness" in output
    assert "brave\tno: set BRAVE_API_KEY" in output
    assert KEY not in output


@pytest.mark.parametrize("command", ["search", "compare"])
@pytest.mark.parametrize("status", [200, 400])
def test_web_text_cannot_command_a_terminal_and_a_pipe_is_plain(site, monkeypatch, command, status):
    body = {"results": [{"title": HOSTILE, "url": "https://example.com/", "content": HOSTILE}]}
    site.serve("/search", body if status == 200 else {"error": HOSTILE}, status=status)
    monkeypatch.setenv("SEARXNG_BASE_URL", site.url)
    monkeypatch.setenv("COLUMNS", "300")
    argv = [sys.executable, "-m", "openclaw_tools.cli", command, "q"]

    piped = subprocess.run(argv, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert b"[bold red]x[/]" in piped.stdout + piped.stderr
    assert b"\x1b" not in piped.stdout + piped.stderr

    ours, theirs = pty.openpty()
    subprocess.run(argv, stdout=theirs, stderr=theirs)
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "[bold red]x[/]" in shown
    assert not any(code in shown for code in ("\x1b]", "\x1b[2J", "\x07", "\x9b"))
