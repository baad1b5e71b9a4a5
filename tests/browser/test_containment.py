"""The browser has no network of its own. Each channel is aimed at a listener that the test started."""

import asyncio
import json
import re
import select
import socket
import ssl
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme
from playwright.async_api import async_playwright

from openclaw_tools.browser.process import QUIET_FLAGS
from tests.support.browsing import browsing, by_name
from tests.support.needs import program
from tests.support.servers import Site

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).with_name("channels.js").read_text()
CHANNELS = re.findall(r"^  (\w+): \(url\)", SCRIPT, re.MULTILINE)
LOOPBACK_WEBRTC = "--allow-loopback-in-peer-connection"  # without it, WebRTC would not even try


class Listeners:
    """A socket for each channel. Any connection or datagram counts, so none needs to answer."""

    def __init__(self, stack, scheme):
        self.sockets = {}
        for name in CHANNELS:
            kind = socket.SOCK_DGRAM if name == "stun" else socket.SOCK_STREAM
            listener = self.sockets[name] = stack.enter_context(socket.socket(type=kind))
            listener.bind(("127.0.0.1", 0))
            if kind == socket.SOCK_STREAM:
                listener.listen()
        self.urls = {n: f"{scheme}://127.0.0.1:{s.getsockname()[1]}/" for n, s in self.sockets.items()}

    @property
    def reached(self):
        ready, _, _ = select.select(self.sockets.values(), [], [], 0)
        return {name for name, listener in self.sockets.items() if listener in ready}


@pytest.fixture(params=["http", "https"])
def trial(request, tmp_path, monkeypatch):
    """The address of a page on localhost that tries every channel, and the listeners on 127.0.0.1."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with ExitStack() as stack:
        site = stack.enter_context(Site(tls if request.param == "https" else None))
        listeners = Listeners(stack, request.param)
        site.serve("/channels.js", SCRIPT, type="text/javascript")
        site.serve("/worker.js", "fetch(location.search.slice(1))", type="text/javascript")
        site.routes["/redirect"] = lambda handler: handler.reply(
            status=302, headers={"location": handler.path.partition("?")[2]}
        )
        page = f'<body><script src="/channels.js"></script><script>tryChannels({json.dumps(listeners.urls)})'
        yield by_name(site.serve("/", f"{page}</script>")), listeners


async def test_every_channel_gets_out_of_a_plain_browser(trial):
    url, listeners = trial
    assert len(CHANNELS) >= 19
    async with async_playwright() as playwright:
        flags = [*QUIET_FLAGS, LOOPBACK_WEBRTC, "--ignore-certificate-errors"]
        browser = await playwright.chromium.launch(executable_path=program("chromium"), args=flags)
        await (await browser.new_page()).goto(url, wait_until="commit")
        for _ in range(200):
            if listeners.reached == set(CHANNELS):
                break
            await asyncio.sleep(0.1)
        await browser.close()
    assert listeners.reached == set(CHANNELS)


@pytest.mark.parametrize("name", ["chromium", "chromium-headless-shell"])
def test_no_channel_gets_out(trial, name, tmp_path):
    url, listeners = trial
    launcher = tmp_path / name
    launcher.write_text(f'#!/bin/sh\nexec {program(name)} {LOOPBACK_WEBRTC} "$@"\n')
    launcher.chmod(0o755)
    with browsing(browser=launcher, private_hosts=["localhost"]) as web:
        assert web.fetch(url).raise_for_error().text == f"The page tried {len(CHANNELS)} channels."
    assert listeners.reached == set()
