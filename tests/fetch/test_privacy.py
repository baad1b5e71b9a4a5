"""What may be one user's alone stays out of shared stores, and away from a vendor that was not named."""

import asyncio
import base64
import random
from contextvars import ContextVar

import httpx
import pytest

from openclaw_tools import WebClient
from openclaw_tools.net.privacy import holds_credential, may_hold_credential
from tests.support.fetching import local
from tests.support.vendors import KEY, Vendor

PAGE = "<p>High water is at six."
TOKEN = "q8Zr2LxV0bT7nKp4WcY1mHs6"
UUID = "3f2b8c1e-9d4a-4e7b-8a6f-1c5d2e9b7a40"


@pytest.mark.parametrize(
    "rest",
    [
        f"d/{TOKEN}/edit",
        f"files/{TOKEN}.pdf",
        "t/9f86d081884c7d659a2feaa0c55ad015",
        f"reset-password/{UUID}",
        "invite/x7k2p9",
        "account/verify/482913",
        "reset/MQ/c3k9z1-0a1b2c3d4e5f60718293a4b5c6d7e8f9/",
        "x/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
        "a?token=1",
        "a?b=1&api_key=abc",
        "a?X-Amz-Signature=abc",
        "a?code=4f9a2c71",
        f"a?u={TOKEN}",
        "a;jsessionid=1A2B",
        "a#access_token=abc",
    ],
)
def test_an_address_with_a_credential(rest):
    assert holds_credential(f"https://example.com/{rest}")


@pytest.mark.parametrize(
    "rest",
    [
        "2024/03/05/how-to-reset-your-password-in-10-steps/2",
        "docs/auth/oauth2-setup",
        "questions/11227809/why-is-it-faster",
        "wiki/Donaudampfschifffahrtsgesellschaft",
        "wiki/%E6%BD%AE%E6%B1%90",
        "api/AbstractSingletonProxyFactoryBean.html",
        "api/java.util.concurrent.ConcurrentHashMap",
        "status/1764912345678901234",
        "abs/2403.01234v2",
        "dp/B0C7K2XW4M",
        "watch?v=dQw4w9WgXcQ",
        f"search?q=token&author=lee&code=US&key=name&gclid={TOKEN}",
    ],
)
def test_an_ordinary_address(rest):
    assert not may_hold_credential(f"https://example.com/{rest}")


@pytest.mark.parametrize(
    "rest",
    [f"commit/{'9f86d08188' * 4}", f"content/{UUID}", "article/high-tide-9f86d081884c7d659a2feaa0c55ad015"],
)
def test_an_opaque_id_is_stored_but_goes_to_no_unnamed_vendor(rest):
    url = f"https://example.com/{rest}"
    assert (holds_credential(url), may_hold_credential(url)) == (False, True)


@pytest.mark.parametrize("encode", [base64.urlsafe_b64encode, base64.b32encode, base64.b16encode])
def test_random_tokens_are_recognised(encode):
    source = random.Random(0)
    tokens = [encode(source.randbytes(24)).decode().rstrip("=") for _ in range(500)]
    assert sum(holds_credential(f"https://example.com/x/{token}") for token in tokens) >= 495


def test_unnamed_firecrawl_gets_no_token(monkeypatch):
    monkeypatch.setenv("FIRECRAWL_API_KEY", KEY)
    vendor = Vendor(httpx.Response(200, html="<div id=app></div>"))
    assert WebClient(transport=vendor).fetch(f"https://example.com/reset-password/{TOKEN}").kind == "error"
    assert len(vendor.requests) == 1


@pytest.mark.parametrize(
    ("path", "headers", "settings", "is_stored"),
    [
        ("/tides-2024", {"cache-control": 'no-cache, private="set-cookie"'}, {}, True),
        ("/a", {"cache-control": "max-age=0, No-Store"}, {}, False),
        ("/a", {"cache-control": "private"}, {}, False),
        (f"/a/{TOKEN}", {}, {}, False),
        ("/a", {"location": f"/b?token={TOKEN}"}, {}, False),
        ("/a", {}, {"headers": {"Cookie": "session=1"}}, False),
        ("/a", {}, {"headers": {"X-Api-Key": "letmein"}}, False),
        ("/a", {}, {"headers": {"X-Gate": TOKEN}}, False),
        ("/a", {}, {"headers": {"X-Team": "harbour"}}, True),
        ("/a", {"location": "/b", "set-cookie": "id=1", "cache-control": "no-store"}, {}, False),
        ("/a", {"location": "/b", "set-cookie": "consent=1"}, {}, True),
        ("/a", {"location": "/b", "cache-control": "private"}, {}, True),
    ],
)
def test_a_private_page_stays_in_memory(site, tmp_path, path, headers, settings, is_stored):
    site.serve("/b", PAGE)
    url = site.serve(path, PAGE, status=302 if "location" in headers else 200, headers=headers)
    first, second = (local(keywords={"cache": tmp_path / "cache.db"}, **settings) for _ in range(2))
    assert [client.fetch(url).cached for client in (first, first, second)] == [False, True, is_stored]


def test_a_password_makes_a_page_private(site):
    assert local().fetch(site.serve("/a", PAGE).replace("//", "//me:pw@")).private


@pytest.mark.parametrize("scope", [None, "public"])
def test_a_transport_shares_pages_only_if_it_declares_a_scope(tmp_path, scope):
    def fetch():
        transport = httpx.MockTransport(lambda request: httpx.Response(200, html=PAGE))
        if scope:
            transport.cache_scope = scope
        return WebClient(transport=transport, cache=tmp_path / "cache.db").fetch("https://example.com/")

    assert [fetch().cached, fetch().cached] == [False, bool(scope)]


user = ContextVar("user")


class SignedIn(httpx.MockTransport):
    """Gives each user their own page, as a transport that adds their token would."""

    def __init__(self):
        super().__init__(self.answer)
        self.asked = []

    async def answer(self, request):
        self.asked.append(user.get("nobody"))
        await asyncio.sleep(0.05)
        return httpx.Response(200, html=f"<p>Hello {user.get('nobody')}")


class Scoped(SignedIn):
    @property
    def cache_scope(self):
        return user.get()


@pytest.mark.parametrize(("kind", "requests"), [(SignedIn, 6), (Scoped, 2)])
async def test_no_user_of_a_transport_gets_anothers_page(kind, requests):
    async def fetch_as(name):
        user.set(name)
        return (await client.afetch("https://example.com/me")).text

    client, names = WebClient(transport=(transport := kind())), ["ann", "bob", "ann"]
    for _ in ("in flight", "from memory"):
        assert await asyncio.gather(*map(fetch_as, names)) == [f"Hello {name}" for name in names]
    assert len(transport.asked) == requests


def test_a_scope_that_cannot_be_read_keeps_no_page():
    client = WebClient(transport=Scoped())
    assert [client.fetch("https://example.com/me").cached for _ in range(2)] == [False, False]


def test_a_transport_of_httpxs_own_keeps_pages_in_memory():
    client = WebClient(transport=httpx.MockTransport(lambda request: httpx.Response(200, html=PAGE)))
    assert [client.fetch("https://example.com/").cached for _ in range(2)] == [False, True]
