"""Cookies are kept and sent on as RFC 6265 says."""

import httpx
import pytest

from openclaw_tools import WebClient
from tests.support.vendors import Vendor, web

PAGE = "<title>Tides</title><p>High water is at six."


@pytest.mark.parametrize("transport", [lambda: None, httpx.AsyncHTTPTransport], ids=["aiohttp", "httpx"])
@pytest.mark.parametrize(
    "cookie",
    [
        "city=東京",
        "city=voilà",
        'city="a%20b c"',
        "a=1; Max-Age=3600.0",
        "a=1; Max-Age=",
        "a=1; Max-Age",
        f"a=1; Max-Age={'9' * 400}",
        "a=1; Domain=",
        "a=1; Domain",
        "a=1; Domain=127.0.0.1",
        "a=1; Path; Expires=soon",
        "a=1; Port=1; Version=x; Comment=é",
    ],
    ids=lambda cookie: ascii(cookie[:30]),
)
def test_a_cookie_comes_back_byte_for_byte(site, cookie, transport):
    line = cookie.encode().decode("latin-1")  # as the server writes and reads bytes

    def gate(handler):
        if handler.headers["cookie"] == line.partition(";")[0]:
            return handler.reply(PAGE)
        return handler.reply(status=302, headers={"location": handler.path, "set-cookie": line})

    site.routes["*"] = gate
    config = web(fetch={"ssrfPolicy": {"allowedHostnames": ["127.0.0.1"]}})
    page = WebClient(config=config, transport=transport()).fetch(f"{site.url}/a")
    assert page.raise_for_error().title == "Tides"


@pytest.mark.parametrize(
    ("host", "domain", "target", "is_sent"),
    [
        ("www.jobs.ch", "jobs.ch", "login.jobs.ch", True),
        ("www.jobs.ch", ".JOBS.ch", "jobs.ch", True),
        ("www.ann.github.io", "ann.github.io", "ann.github.io", True),
        ("ann.github.io", "github.io", "bob.github.io", False),
        ("github.io", "github.io", "github.io", True),
        ("github.io", "github.io", "bob.github.io", False),
        ("a.example.com", "com", "b.other.com", False),
        ("a.example.com", ".", "b.other.com", False),
        ("notjobs.ch", "jobs.ch", "jobs.ch", False),
        ("8.8.4.4", "4.4", "9.9.4.4", False),
    ],
)
def test_a_domain_may_be_one_site_but_no_public_suffix(host, domain, target, is_sent):
    headers = {"location": f"https://{target}/b", "set-cookie": f"a=1; Domain={domain}"}
    vendor = Vendor(httpx.Response(302, headers=headers), httpx.Response(200, html=PAGE))
    vendor.client(None).fetch(f"https://{host}/a")
    assert ("cookie" in vendor.requests[1].headers) == is_sent
