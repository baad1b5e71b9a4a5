"""`openclaw-tools mcp`, through the official client. These pass with version 1 and version 2 of the SDK."""

import asyncio
import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from openclaw_tools import WebClient, get_tools
from openclaw_tools.testing import Sandbox
from tests.support.mcp import COMMAND, HELLO, called, listed, message, over_http, over_stdio, tool_call
from tests.support.openclaw import command

pytestmark = pytest.mark.slow

both_transports = pytest.mark.parametrize("session", [over_stdio, over_http])


@both_transports
async def test_the_tools_come_with_their_schemas_repair_limits_and_envelope(session):
    async with session("--sandbox", "--provider", "tavily", "--blocked-domains", "a.org") as client:
        tools = await listed(client)
        ours = get_tools(WebClient("tavily", transport=Sandbox()))
        assert [tool["inputSchema"] for tool in tools.values()] == [tool.schema for tool in ours]
        assert all(tool["annotations"]["readOnlyHint"] for tool in tools.values())

        failed, text = await called(client, "web_search", query="lambda", count="2", freshness="24h")
        assert (failed, text.count("sandbox.example/"), "<<<EXTERNAL_UNTRUSTED" in text) == (False, 2, True)
        failed, text = await called(client, "web_fetch", url="https://a.org/")
        assert (failed, "blocked_domains" in text) == (True, True)
        failed, text = await called(client, "web_serch")
        assert (failed, "Did you mean 'web_search'" in text) == (True, True)


@both_transports
async def test_the_habits_of_hosts(session):
    async with session("--sandbox") as client:
        assert (await client.list_resources()).resources == []
        assert (await client.list_prompts()).prompts == []
        assert (await client.list_resource_templates()).model_dump(by_alias=True)["resourceTemplates"] == []

        n8n = {"toolCallId": "c", "tool": "web", "sessionId": "s", "action": "sendMessage", "chatInput": "Hi"}
        failed, text = await called(client, "web_search", query="lambda", **n8n)
        assert (failed, "python/lambda" in text) == (False, True)
        failed, text = await called(client, "web_search", query="lambda", freshnes="day", **n8n)
        assert (failed, "Did you mean 'freshness'" in text) == (True, True)


async def test_include_and_fetch_pages_and_the_tool_policy(tmp_path):
    (config := tmp_path / "openclaw.json").write_text('{tools: {deny: ["x_search"]}}')
    flags = ["--include", "web_search,x_search", "--fetch-pages", "--max-chars", "900"]
    async with over_stdio("--sandbox", *flags, "--config", str(config)) as client:
        assert list(await listed(client)) == ["web_search"]
        failed, text = await called(client, "web_search", query="when are default parameter values evaluated")
        assert (failed, "left to right" in text, len(text) < 2000) == (False, True, True)


@both_transports
async def test_max_chars_bounds_a_fetch_from_a_private_host(session, site):
    url = site.serve("/long", "word " * 2000, type="text/plain")
    async with session("--max-chars", "900", "--private-hosts", "127.0.0.1") as client:
        assert list(await listed(client)) == ["web_fetch"]  # there is no provider
        for asked, end in [
            ({}, 900),
            ({"max_chars": None}, 900),
            ({"maxChars": "5000"}, 900),
            ({"max_chars": 200}, 200),
        ]:
            assert f"offset={end} " in (await called(client, "web_fetch", url=url, **asked))[1]


@both_transports
async def test_a_budget_with_a_period_outlasts_the_server(session, tmp_path):
    flags = ["--sandbox", "--budget-requests", "1", "--budget-per", "3600", "--cache", str(tmp_path / "db")]
    texts = []
    for query in ("lambda", "generators"):
        async with session(*flags) as client:
            texts.append((await called(client, "web_search", query=query))[1])
    assert ["(quota)" in text for text in texts] == [False, True]


async def test_a_budget_starts_again():
    async with over_http("--sandbox", "--budget-requests", "1", "--budget-per", "0.2") as client:
        for query in ("lambda", "generators"):
            assert (await called(client, "web_search", query=query))[0] is False
            await asyncio.sleep(0.25)


def test_a_period_needs_a_limit():
    result = command("mcp", "--sandbox", "--budget-per", "60")
    assert (result.exit_code, "needs a limit" in result.output) == (2, True)


@pytest.mark.parametrize("named", ["brave", "tavily,brave"])
def test_a_named_provider_with_no_key_stops_the_start(named, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "key")
    result = command("mcp", "--provider", named)
    assert (result.exit_code, "Set BRAVE_API_KEY" in result.output) == (2, True)


def test_the_sdk_loads_only_when_a_server_is_built():
    script = "import sys; from openclaw_tools import mcp_server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"mcp", "starlette", "uvicorn"}.isdisjoint(loaded)


@contextmanager
def searching(site, monkeypatch):
    """A server on pipes whose search waits for SearXNG. `hung_up` is set when it gives that up."""
    asked, hung_up = threading.Event(), threading.Event()
    site.routes["/search"] = lambda handler: (asked.set(), handler.connection.recv(1), hung_up.set())
    monkeypatch.setenv("SEARXNG_BASE_URL", site.url)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "--timeout", "600"], text=True, **pipes) as server:
        try:
            server.hung_up = hung_up
            send(server, message("initialize", HELLO, id=1))
            assert json.loads(server.stdout.readline())["id"] == 1
            send(server, message("notifications/initialized", {}))
            send(server, tool_call("web_search", query="q"))
            assert asked.wait(60)
            yield server
        finally:
            server.kill()


def send(server, body):
    print(json.dumps(body), file=server.stdin, flush=True)


def test_a_cancelled_request_cancels_the_work_and_only_the_protocol_is_printed(site, monkeypatch):
    with searching(site, monkeypatch) as server:
        send(server, message("notifications/cancelled", {"requestId": 2}))
        assert server.hung_up.wait(60)
        printed, _ = server.communicate(timeout=60)
        assert server.returncode == 0
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in printed.splitlines())


def test_ctrl_c_waits_neither_for_input_nor_for_a_call(site, monkeypatch):
    with searching(site, monkeypatch) as server:
        server.send_signal(signal.SIGINT)
        assert (server.wait(30), server.stderr.read()) == (130, "")


@pytest.mark.parametrize("last_words", [[], [message("ping", {}, id=3)]])
def test_a_client_that_dies_leaves_no_traceback(last_words, site, monkeypatch):
    with searching(site, monkeypatch) as server:
        server.stdout.close()
        for body in last_words:
            send(server, body)
        if not last_words:
            server.stdin.close()
        assert (server.wait(30), server.stderr.read()) == (0, "")
