import os
import re
import signal
import socket
from pathlib import Path

import pytest

from benchmarks import server
from openclaw_tools.tools import sharing
from tests.support.needs import program, unavailable
from tests.support.servers import Site, free_port, running
from tests.support.vendors import KEY

SETTING = re.compile(
    r"(?i).*_(api_key|plan_key|oauth_token|base_url|api_base|api_host|proxy)"
    r"|openclaw_(?!tools_).*|codex_home|langsmith_.*"
)


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every process that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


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
    return (
        Path(folder)
        if folder
        else unavailable("needs the outside data (set OPENCLAW_TOOLS_CORPUS, as CONTRIBUTING.md says)")
    )


@pytest.fixture
def site():
    with Site() as started:
        yield started


@pytest.fixture(scope="session")
def _tls_server(tmp_path_factory):
    with server.started(tmp_path_factory.mktemp("server")) as remote:
        yield remote


@pytest.fixture
def tavily(_tls_server, monkeypatch):
    """The benchmark's HTTPS server, as the Tavily that the environment names."""
    monkeypatch.setenv("SSL_CERT_FILE", _tls_server.bundle)
    monkeypatch.setenv("TAVILY_BASE_URL", _tls_server.url)
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    _tls_server.reset()
    return _tls_server


@pytest.fixture
def dns(monkeypatch):
    """A resolver that knows only the names that the test gives it. `dns.asked` lists the lookups."""

    class Names(dict):
        asked = []

    names, real = Names(), socket.getaddrinfo

    def resolve(host, port, *args, **kwargs):
        if host == "127.0.0.1":
            return real(host, port, *args, **kwargs)
        names.asked.append(host)
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = names[host]() if callable(names[host]) else names[host]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


@pytest.fixture
def dialled(monkeypatch, site):
    """A dialer that notes each address and connects to `site` instead."""
    addresses = []

    async def connect(addr_infos, **options):
        addresses.extend(info[4][0] for info in addr_infos)
        sock = socket.socket()
        sock.connect(("127.0.0.1", site.port))
        sock.setblocking(False)
        return sock

    monkeypatch.setattr("aiohappyeyeballs.start_connection", connect)
    return addresses


@pytest.fixture
def redis_server():
    port = free_port()
    with running(
        [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""], port
    ) as process:
        process.url = f"redis://127.0.0.1:{port}/0"
        yield process
