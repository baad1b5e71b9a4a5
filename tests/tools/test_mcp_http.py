"""MCP over HTTP: the command, and `mcp_server` inside an app. These pass with both versions of the SDK."""

import asyncio
import json
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import mcp
import pytest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import Mount, Route

from openclaw_tools import Budget, ConfigError, WebClient, mcp_server
from openclaw_tools.testing import Sandbox
from tests.support.mcp import ACCEPT, called, connected, listed, listening, message, tool_call
from tests.support.needs import program
from tests.support.openclaw import command
from tests.support.servers import serving

pytestmark = pytest.mark.slow

TOKEN = "a-long-random-text"
SIGNED_IN = {"Authorization": f"Bearer {TOKEN}"}
PING = message("ping", {}, id=1)


@pytest.fixture
def with_token(monkeypatch):
    monkeypatch.setenv("OPENCLAW_TOOLS_MCP_TOKEN", TOKEN)


@pytest.fixture(scope="module")
def typescript_client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    packages = ["@modelcontextprotocol/sdk@1", "@modelcontextprotocol/client@2"]
    flags = ["--prefix", folder, "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([program("npm"), "install", *flags, *packages], check=True)
    return shutil.copy(Path(__file__).with_name("mcp_client.mjs"), folder)


@pytest.mark.parametrize("major", ["1", "2"])
def test_the_official_typescript_client(major, typescript_client, with_token):
    with listening("--sandbox") as server:
        printed = subprocess.check_output(
            [program("node"), typescript_client, major, server.url, TOKEN], timeout=60
        )
    told = json.loads(printed)
    assert (told["tools"], told["resources"]) == (["web_search", "web_fetch"], [])
    assert "sandbox.example/python/lambda" in told["search"]["content"][0]["text"]
    assert (told["search"]["isError"], told["error"]["isError"]) == (False, True)


@pytest.mark.skipif(not hasattr(mcp, "Client"), reason="needs version 2 of the MCP SDK")
async def test_the_protocol_without_a_handshake():
    with listening("--sandbox") as server:
        async with mcp.Client(server.url) as client:
            assert client.protocol_version >= "2026"
            assert list(await listed(client)) == ["web_search", "web_fetch"]
            assert "python/lambda" in (await called(client, "web_search", query="lambda"))[1]


async def test_the_token_and_foreign_names(with_token):
    with listening("--sandbox", "--allowed-hosts", "MCP.example") as server:
        assert server.url.startswith("http://127.0.0.1:")
        async with connected(server.url, SIGNED_IN) as client:
            assert "web_search" in await listed(client)
        cases = [
            ({}, 401),
            ({"Authorization": "Bearer wrong"}, 401),
            ({"Authorization": "Bearer é".encode()}, 401),
            ({"Authorization": f"Basic {TOKEN}"}, 401),
            ({"Authorization": f"bearer {TOKEN}"}, 200),
            (SIGNED_IN | {"Host": "other.example"}, 421),
            (SIGNED_IN | {"Host": "localhost.other.example"}, 421),
            (SIGNED_IN | {"Host": "["}, 421),
            (SIGNED_IN | {"Host": "[::1]:80"}, 200),
            (SIGNED_IN | {"Host": "mcp.example:443", "Origin": "https://mcp.example"}, 200),
            (SIGNED_IN | {"Origin": "https://other.example"}, 403),
            (SIGNED_IN | {"Origin": "null"}, 403),
            (SIGNED_IN | {"Origin": "http://localhost:6274"}, 200),
        ]
        async with httpx.AsyncClient(headers=ACCEPT) as http:
            for headers, status in cases:
                assert (await http.post(server.url, json=PING, headers=headers)).status_code == status, (
                    headers
                )
            assert (await http.get(server.url, headers=SIGNED_IN)).status_code == 405


@pytest.mark.parametrize(
    ("flags", "token", "reason"),
    [
        (["--http", "--host", "0.0.0.0"], "", "Set OPENCLAW_TOOLS_MCP_TOKEN"),
        (["--http", "--host", "::"], " ", "Set OPENCLAW_TOOLS_MCP_TOKEN"),
        (["--http", "--host", "mcp.example"], "", "Set OPENCLAW_TOOLS_MCP_TOKEN"),
        (["--http"], "${MCP_TOKEN}", "still a placeholder"),
        (["--http", "--allowed-hosts", "*"], "", "exact names"),
        (["--port", "8000"], "", "need --http"),
    ],
)
def test_it_refuses_to_start(flags, token, reason, monkeypatch):
    monkeypatch.setenv("OPENCLAW_TOOLS_MCP_TOKEN", token)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It would have listened."))
    result = command("mcp", "--sandbox", *flags)
    assert (result.exit_code, reason in result.output) == (2, True)


def test_a_port_in_use(site):
    result = command("mcp", "--sandbox", "--http", "--port", site.port)
    assert (result.exit_code, "already in use" in result.output) == (2, True)


@contextmanager
def half_sent(url, body, missing=0):
    """A connection on which a request has been sent, but for its last bytes."""
    data = json.dumps(body).encode()
    headers = {"Host": "localhost", "Content-Type": "application/json", "Content-Length": len(data) + missing}
    head = "".join(f"{name}: {value}\r\n" for name, value in (headers | ACCEPT).items())
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as connection:
        connection.sendall(f"POST /mcp HTTP/1.1\r\n{head}\r\n".encode() + data)
        yield


def test_clients_that_die_and_ctrl_c_cancel_the_work_and_leave_no_traceback(site, monkeypatch):
    asked, hung_up = threading.Semaphore(0), threading.Semaphore(0)
    site.routes["/search"] = lambda handler: (asked.release(), handler.connection.recv(1), hung_up.release())
    monkeypatch.setenv("SEARXNG_BASE_URL", site.url)
    with listening("--timeout", "600") as server:
        with (
            half_sent(server.url, PING, missing=1),
            half_sent(server.url, tool_call("web_search", query="a")),
        ):
            assert asked.acquire(timeout=60)
        assert hung_up.acquire(timeout=60)

        with half_sent(server.url, tool_call("web_search", query="b")):
            assert asked.acquire(timeout=60)
            server.send_signal(signal.SIGINT)
            assert (server.wait(30), server.stderr.read()) == (130, "")


@pytest.mark.parametrize(
    ("place", "path"),
    [(Route, "/mcp"), (Mount, "/mcp/"), (Mount, "/mcp")],
    ids=["route", "mount", "redirect"],
)
async def test_it_needs_no_lifespan_wherever_it_is_mounted(place, path):
    server = mcp_server(WebClient(transport=Sandbox()), ["web_search"], {"web_search": {"count": 1}})
    with serving(Starlette(routes=[place("/mcp", server)])) as url:
        async with connected(url + path) as client:
            assert list(await listed(client)) == ["web_search"]
            assert (await called(client, "web_search", query="lambda"))[1].count("sandbox.example/") == 1


@pytest.mark.parametrize(
    ("address", "allowed", "headers", "status"),
    [
        ("127.0.0.1", None, {"Host": "app.example"}, 421),
        ("127.0.0.1", ["app.example"], {"Host": "app.example"}, 200),
        ("192.0.2.1", None, {"Host": "app.example", "Origin": "https://app.example"}, 200),
        ("192.0.2.1", None, {"Host": "app.example", "Origin": "https://other.example"}, 403),
        ("192.0.2.1", ["app.example"], {"Host": "other.example"}, 421),
        ("192.0.2.1", ["app.example"], {"Host": "192.0.2.1:8000"}, 200),
    ],
)
async def test_which_names_a_mounted_server_has(address, allowed, headers, status):
    in_memory = httpx.ASGITransport(mcp_server(WebClient(transport=Sandbox()), allowed_hosts=allowed))
    async with httpx.AsyncClient(transport=in_memory, headers=ACCEPT) as http:
        assert (await http.post(f"http://{address}/", json=PING, headers=headers)).status_code == status


@pytest.mark.parametrize("is_async", [False, True])
async def test_each_user_has_a_key_and_a_budget(is_async):
    sandbox, users = Sandbox(), [f"user{n}" for n in range(10)]
    web = WebClient("tavily", transport=sandbox)

    def sign_in(request):
        if (user := request.headers.get("x-user")) not in users:
            raise HTTPException(401)
        return web.using(api_key=f"key-{user}", budget=Budget(requests=2, name=user))

    async def read_and_sign_in(request):
        assert (await request.json())["jsonrpc"]  # the server must still get the body
        return sign_in(request)

    async def failures(user):
        async with connected(url, {"X-User": user}) as client:
            calls = [called(client, "web_search", query=f"{user} {n}") for n in range(5)]
            return sum(failed for failed, _ in await asyncio.gather(*calls))

    with serving(
        Starlette(routes=[Route("/", mcp_server(read_and_sign_in if is_async else sign_in))])
    ) as url:
        assert await asyncio.gather(*map(failures, users)) == [3] * len(users)
        async with httpx.AsyncClient(headers=ACCEPT) as http:
            assert (await http.post(url, json=PING)).status_code == 401
    paid = [(r.headers["authorization"], json.loads(r.content)["query"].split()[0]) for r in sandbox.requests]
    assert sorted(paid) == sorted([(f"Bearer key-{user}", user) for user in users] * 2)


async def test_a_function_that_returns_no_client_does_not_get_the_servers_keys():
    async with httpx.AsyncClient(transport=httpx.ASGITransport(mcp_server(lambda request: None))) as http:
        with pytest.raises(ConfigError, match="must return a WebClient"):
            await http.post("http://localhost/", json=PING)


def test_a_named_provider_with_no_key_is_an_error():
    with pytest.raises(ConfigError, match="Set BRAVE_API_KEY"):
        mcp_server(WebClient("brave"))
