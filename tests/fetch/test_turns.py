"""Calls wait for their turn at a host without losing their time, and no host holds up another."""

import asyncio
import time
from collections import Counter
from email.utils import formatdate

import httpx
import pytest

from langchain_openclaw import WebLoader
from openclaw_tools import WebClient
from openclaw_tools.net.retry import retry_after
from tests.support.vendors import status


class Hosts(httpx.MockTransport):
    """Sites that take `seconds` for a page, but for `hangs.example`, and a search with five hits on one."""

    cache_scope = "public"

    def __init__(self, seconds=0.0, script=lambda request: None):
        super().__init__(self.answer)
        self.seconds, self.script = seconds, script
        self.asked, self.under_way, self.peak = [], Counter(), 0

    async def answer(self, request):
        host = request.url.host
        if host == "api.tavily.com":
            query = request.content.hex()[:40]
            rows = [{"title": "T", "url": f"https://slow.example/{query}/{n}"} for n in range(5)]
            return httpx.Response(200, json={"results": rows})
        self.asked.append((host, time.monotonic()))
        self.under_way[host] += 1
        self.peak = max(self.peak, self.under_way[host])
        try:
            await asyncio.sleep(60 if host == "hangs.example" else self.seconds)
        finally:
            self.under_way[host] -= 1
        return self.script(request) or httpx.Response(200, text=f"Tides at {request.url.path}")

    def client(self, **keywords):
        return WebClient("tavily", api_key="key", transport=self, **keywords)


def urls(host, count):
    return [f"https://{host}.example/{number}" for number in range(count)]


async def test_gathered_fetches_of_a_healthy_site_all_succeed_six_at_a_time():
    hosts = Hosts(0.2)
    client = hosts.client(timeout=1)
    pages = await asyncio.gather(*map(client.afetch, urls("slow", 60) * 2))  # each is joined by its twin
    assert ({page.kind for page in pages}, hosts.peak, len(hosts.asked)) == ({"page"}, 6, 60)


def test_a_loader_reads_every_page_of_a_slow_site():
    assert len(WebLoader(urls("slow", 40), client=Hosts(0.4).client(timeout=1)).load()) == 40


def test_a_batch_of_searches_reads_every_hit_of_one_site():
    client = Hosts(0.3).client(timeout=2, page_timeout=1)
    outputs = client.search_many([f"{n} tides" for n in range(12)], concurrency=12, fetch_pages=True)
    assert [row.fetched for output in outputs for row in output.results] == [True] * 60


async def test_calls_that_wait_for_a_hanging_site_end_by_their_deadline():
    client = Hosts().client(timeout=0.5)
    async with asyncio.timeout(5):  # fifty rounds of six would take 25 s
        outputs = await asyncio.gather(*map(client.afetch, urls("hangs", 300)))
    assert {output.reason for output in outputs} == {"timeout"}


@pytest.mark.parametrize("concurrency", [2, 8])
def test_a_hanging_site_holds_up_no_other_in_a_batch(concurrency):
    hosts = Hosts(0.005)
    hosts.client(timeout=1).fetch_many(
        urls("hangs", concurrency) + urls("quick", 10), concurrency=concurrency
    )
    first = hosts.asked[0][1]
    assert [at - first < 1 for host, at in hosts.asked if host == "quick.example"] == [True] * 10


def test_paced_hosts_are_fetched_side_by_side():
    hosts = Hosts(0.2)
    client = hosts.client(timeout=0.6, rate_limit={"web_fetch": 1})
    pages = client.fetch_many([url for n in range(20) for url in urls(f"host{n}", 2)], concurrency=40)
    assert {page.kind for page in pages} == {"page"}
    assert len({host for host, at in hosts.asked if at < hosts.asked[0][1] + 0.2}) == 20


@pytest.mark.parametrize("code", [429, 503])
def test_a_sites_retry_after_is_remembered_for_that_site(code):
    hosts = Hosts(
        script=lambda request: status(code, retry_after="600") if "busy" in request.url.host else None
    )
    *refused, other = hosts.client().fetch_many(urls("busy", 300) + urls("other", 1))
    assert ({output.status for output in refused}, other.kind) == ({code}, "page")
    assert len(hosts.asked) <= 6 + 1
    assert "the site asked to wait" in refused[-1].advice


def test_a_batch_waits_out_a_short_retry_after():
    hosts = Hosts(script=lambda request: status(429, retry_after="0.5") if len(hosts.asked) == 1 else None)
    pages = hosts.client().fetch_many(urls("busy", 20), concurrency=1)
    assert ({page.kind for page in pages}, hosts.asked[1][1] - hosts.asked[0][1] >= 0.5) == ({"page"}, True)


@pytest.mark.parametrize("form", ["%a %b %d %H:%M:%S %Y", "%A, %d-%b-%y %H:%M:%S GMT", None])
def test_the_dates_of_retry_after_are_in_gmt(form, monkeypatch):
    later = time.time() + 100
    header = time.strftime(form, time.gmtime(later)) if form else formatdate(later)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        wait = retry_after({"retry-after": header})
    time.tzset()
    assert 90 < wait <= 100


async def test_slots_that_free_up_together_make_no_burst_at_a_paced_site():
    asked, release = [], time.monotonic() + 1.5

    async def answer(request):
        asked.append(time.monotonic())
        await asyncio.sleep(release - time.monotonic())
        return httpx.Response(200, text="Tides")

    client = WebClient(transport=httpx.MockTransport(answer), rate_limit={"web_fetch": 10})
    await asyncio.gather(*map(client.afetch, urls("slow", 12)))
    assert asked[11] - asked[6] >= 0.4


async def test_one_users_retry_after_takes_no_slot_from_another():
    hosts = Hosts(0.1, lambda request: status(429, retry_after="20") if "x-name" in request.headers else None)
    web = hosts.client()
    limited = web.using(site_headers={"wiki.example": {"X-Name": "ann"}})
    waiting = asyncio.gather(*map(limited.afetch, urls("wiki", 12)))
    await asyncio.sleep(0.5)
    async with asyncio.timeout(5):
        assert (await web.afetch("https://wiki.example/other")).kind == "page"
    waiting.cancel()
    await asyncio.wait([waiting])
    waiting.exception()
