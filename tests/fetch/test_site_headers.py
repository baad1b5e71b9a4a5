"""A site's headers go to that site alone, and its pages to that user alone."""

import asyncio
import logging
import sqlite3
from contextlib import closing

import httpx
import pytest

from openclaw_tools import ConfigError, WebClient
from tests.support.vendors import KEY, status

WIKI = "https://wiki.example.com/"
COOKIE = "session=0123456789abcdef0123"


class Sites(httpx.MockTransport):
    """Each page says which user asked for it. `?to=` redirects."""

    cache_scope = "public"

    def __init__(self, seconds=0.02):
        super().__init__(self.answer)
        self.seen, self.seconds = [], seconds

    async def answer(self, request):
        self.seen.append((request.url.host, request.headers.get("x-name")))
        await asyncio.sleep(self.seconds)
        if target := request.url.params.get("to"):
            return status(302, location=target)
        cookie = request.headers.get("cookie", "").partition("=")[2]
        text = f"Hello {request.headers.get('x-name', 'stranger')} {cookie}".strip()
        return httpx.Response(int(request.url.params.get("status", 200)), text=text)


def signed_in(web, name, host="wiki.example.com"):
    return web.using(site_headers={host: {"X-Name": name}})


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        (WIKI, ["ann"]),
        ("https://WIKI.example.com.:8443/", ["ann"]),
        ("https://old.wiki.example.com/", [None]),
        ("https://wiki.example.com.evil.org/", [None]),
        ("http://wiki.example.com/", [None]),
        (f"{WIKI}?to=https://example.org/", ["ann", None]),
        (f"{WIKI}?to=http://wiki.example.com/", ["ann", None]),
        (f"https://example.org/?to={WIKI}", [None, "ann"]),
    ],
)
def test_each_request_is_judged_by_its_own_address(url, sent):
    sites = Sites()
    page = WebClient(transport=sites, site_headers={"wiki.example.com": {"X-Name": "ann"}}).fetch(url)
    assert ([name for _, name in sites.seen], page.private) == (sent, "ann" in sent)


def test_plain_http_gets_them_at_a_private_host(site):
    web = WebClient(private_hosts=["127.0.0.1"], site_headers={"127.0.0.1": lambda: {"Cookie": COOKIE}})
    web.fetch(site.serve("/", "<p>Hello"))
    assert site.seen[0].headers["cookie"] == COOKIE


def test_the_most_specific_pattern_wins():
    patterns = {"wiki.example.com": {"x-name": "exact"}, "*.example.com": {"X-Name": "any"}}
    web = WebClient(transport=Sites(), site_headers=patterns)
    urls = [WIKI, "https://docs.example.com/", "https://example.com/"]
    assert [web.fetch(url).text for url in urls] == ["Hello exact", "Hello any", "Hello stranger"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("url", [WIKI, f"https://example.org/?to={WIKI}"])
async def test_no_page_answers_or_joins_a_call_with_other_headers(url, order, tmp_path):
    web = WebClient(transport=Sites(), cache=tmp_path / "cache.db")
    users = [("ann", signed_in(web, "ann")), ("bob", signed_in(web, "bob")), ("stranger", web)][::order]
    for _ in ("in flight", "stored"):
        pages = await asyncio.gather(*(client.afetch(url) for _, client in users))
        assert [page.text for page in pages] == [f"Hello {name}" for name, _ in users]
    with closing(sqlite3.connect(tmp_path / "cache.db")) as database:
        [(entry,)] = database.execute("SELECT entry FROM openclaw_tools_cache")
    assert b"Hello stranger" in entry


def test_public_pages_are_shared_and_a_users_own_are_kept_for_them():
    web = WebClient(transport=Sites())
    for url, cached in (("https://example.org/", [False, True, True]), (WIKI, [False, False, True])):
        assert [signed_in(web, name).fetch(url).cached for name in ("ann", "bob", "ann")] == cached


@pytest.mark.parametrize("code", [200, 403])
def test_the_values_reach_no_output_event_log_or_vendor(code, caplog, monkeypatch):
    monkeypatch.setenv("FIRECRAWL_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    sites, events = Sites(), []
    web = WebClient(transport=sites, on_event=events.append, fetch_provider="firecrawl")
    output = web.using(site_headers={"*.example.com": {"Cookie": f"a=1; {COOKIE}"}}).fetch(
        f"{WIKI}?status={code}"
    )
    assert "Hello stranger" in str(output)
    assert COOKIE[8:] not in f"{output!r} {events} {caplog.text}"
    assert [host for host, _ in sites.seen] == ["wiki.example.com"]


@pytest.mark.parametrize(
    "source", [lambda: {}[COOKIE], lambda: None, lambda: {"Cookie": f"{COOKIE}\r\nHost: a"}]
)
def test_a_callable_that_fails_is_an_auth_error_and_sends_nothing(source):
    sites = Sites()
    error = WebClient(transport=sites, site_headers={"wiki.example.com": source}).fetch(WIKI)
    assert (error.reason, COOKIE in error.message, sites.seen) == ("auth", False, [])


@pytest.mark.parametrize(
    "given",
    [{"*": {}}, {WIKI: {}}, {"a.org": COOKIE}, {"a.org": {"Host": "b"}}, {"Cookie": COOKIE}, [COOKIE]],
)
def test_a_wrong_setting_is_named_without_its_value(given):
    with pytest.raises(ConfigError, match="site_headers") as raised:
        WebClient(site_headers=given)
    assert COOKIE not in str(raised.value)


@pytest.mark.parametrize("store", ["memory", "redis"])
@pytest.mark.parametrize("query", [f"to={WIKI}", "status=404"])
async def test_users_who_cannot_share_a_fetch_do_not_go_one_by_one(query, store, request):
    sites = Sites(seconds=0.1)
    cache = store if store == "memory" else request.getfixturevalue("redis_server").url
    web = WebClient(transport=sites, timeout=2, cache=cache)
    users = [f"user{number}" for number in range(40)]
    url = f"https://short.example.com/?{query}"
    outputs = await asyncio.gather(*(signed_in(web, user).afetch(url) for user in users))
    said = [output.text if output.kind == "page" else output.status for output in outputs]
    assert said == [f"Hello {user}" if "to=" in query else 404 for user in users]
