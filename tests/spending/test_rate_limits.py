import asyncio
import time

import httpx
import pytest

from openclaw_tools import WebClient
from openclaw_tools.call import throttles
from openclaw_tools.search import chain
from tests.support.vendors import Vendor, status

QUERIES = [f"query {n}" for n in range(200)]
DROPPED, REFUSED = httpx.ReadError("reset"), httpx.ConnectError("refused")


@pytest.mark.parametrize(("code", "reason"), [(429, "rate_limit"), (503, "network")])
def test_a_long_retry_after_is_remembered(vendors, code, reason):
    vendors.script = lambda seen: status(code, retry_after="60")
    outputs = vendors.client().search_many(QUERIES)
    assert {output.reason for output in outputs} == {reason}
    assert sum(output.usage.requests for output in outputs) == len(vendors.seen) <= 8
    assert "asked to wait another" in outputs[-1].message


def test_requests_resume_when_a_retry_after_has_passed(vendors):
    vendors.script = lambda seen: status(429, retry_after="1") if len(vendors.seen) == 1 else None
    client = vendors.client(timeout=0.5)
    assert [client.search(query).reason for query in "ab"] == ["rate_limit"] * 2
    time.sleep(0.7)
    assert client.search("c").kind == "results"
    assert vendors.seen[1].at - vendors.seen[0].at >= 1


@pytest.mark.parametrize(("code", "reason"), [(401, "auth"), (403, "auth"), (402, "quota")])
def test_a_refused_key_stops_a_batch_and_a_new_key_works_at_once(vendors, code, reason):
    keys = ["old-key"]
    vendors.script = lambda seen: status(code) if seen.key == "old-key" else None
    client = vendors.client(api_key=lambda: keys[-1])
    assert {output.reason for output in client.search_many(QUERIES)} == {reason}
    assert len(vendors.seen) <= 10
    keys.append("new-key")
    assert client.search("q").kind == "results"


@pytest.mark.parametrize("period", ["COOLDOWN_S", "_PAUSE_S"])
def test_a_refused_key_is_tried_again_after_the_cooldown_or_a_pause(vendors, monkeypatch, period):
    monkeypatch.setattr(throttles, period, 0.5)
    vendors.script = lambda seen: status(402) if len(vendors.seen) <= 3 else None
    client = vendors.client()
    assert [client.search(query).usage.requests for query in "abcd"] == [1, 1, 1, 0]
    time.sleep(0.6)
    assert [client.search(query).kind for query in "ef"] == ["results"] * 2


def test_pages_that_a_vendor_will_not_read_say_nothing_about_the_key():
    vendor = Vendor(status(403))
    vendor.client("firecrawl").search_many(QUERIES[:6], concurrency=1)
    assert len(vendor.requests) == 6


def test_the_first_provider_is_first_again_when_its_cooldown_ends(vendors, monkeypatch):
    monkeypatch.setattr(chain, "COOLDOWN_S", 0.5)
    vendors.script = lambda seen: status(402) if len(vendors.seen) == 1 else None
    client = vendors.client("first", "second")
    assert [client.search(query).provider for query in "ab"] == ["second", "second"]
    time.sleep(0.6)
    assert client.search("c").provider == "first"


def test_calls_slow_down_after_a_429_and_speed_up_again(vendors):
    vendors.script = lambda seen: status(429, retry_after="0.1") if len(vendors.seen) <= 2 else None
    client = vendors.client()
    client.search("q")
    backoff = client.resources.throttles.account("first", "key-of-everyone").backoff
    client.search_many(QUERIES[:2])
    assert vendors.seen[-1].at - vendors.seen[-3].at > 0.15
    client.search_many(QUERIES[2:20])
    time.sleep(0.02)
    assert not backoff.is_slowed


async def test_waiting_in_our_own_queue_starts_no_cooldown(vendors):
    client = vendors.client("first", "second", rate_limit={"first": 1}, timeout=1)
    assert [(await client.asearch(query)).provider for query in "ab"] == ["first", "second"]
    await asyncio.sleep(0.6)
    assert (await client.asearch("d")).provider == "first"


@pytest.mark.parametrize(("queries", "next_provider"), [(["late", "quick"], "first"), (["late"], "second")])
async def test_a_timeout_starts_a_cooldown_unless_others_were_answered(vendors, queries, next_provider):
    vendors.delay = lambda seen: 60 if (seen.provider, seen.query) == ("first", "late") else 0.05
    client = vendors.client("first", "second", timeout=1)
    await asyncio.gather(*map(client.asearch, queries))
    assert (await client.asearch("next")).provider == next_provider


def test_a_timeout_in_our_own_queue_says_so(vendors):
    client = vendors.client(rate_limit=0.1, timeout=0.3)
    client.search("a")
    output = client.search("b")
    assert (output.reason, output.usage.requests, "for a turn" in output.message) == ("timeout", 0, True)


def test_a_fallbacks_rate_does_not_throttle_a_batch(vendors):
    vendors.delay = lambda seen: 0.5
    vendors.script = lambda seen: None if len(vendors.seen) == 16 else status(400)
    client = vendors.client("first", "second", rate_limit={"second": 0.1}, timeout=4)
    assert {output.provider for output in client.search_many(QUERIES[:16], concurrency=16)} == {"first"}


@pytest.mark.parametrize(
    ("faults", "sent"),
    [
        ([504], 2),
        ([524], 2),
        ([DROPPED], 2),
        ([504, 503], 2),
        ([DROPPED, 429], 2),
        ([503, 504], 2),
        ([REFUSED], 3),
        ([503], 3),
    ],
)
def test_a_request_that_may_have_been_processed_is_sent_twice_at_most(faults, sent):
    def fail(request):
        fault = faults[min(len(vendor.requests), len(faults)) - 1]
        if isinstance(fault, Exception):
            raise fault
        return status(fault, retry_after="0", x_should_retry="true")

    vendor = Vendor(fail)
    assert vendor.client("tavily").search("q").kind == "error"
    assert len(vendor.requests) == sent


def test_each_host_is_paced_apart_and_a_plain_number_paces_none():
    paced, plain = (
        WebClient(transport=Vendor(httpx.Response(200, html="<p>Hi")), rate_limit=limit, timeout=1)
        for limit in ({"web_fetch": 0.01}, 0.01)
    )
    for host in ("a.example", "b.example"):
        assert paced.fetch(f"https://{host}/").text == plain.fetch(f"https://a.example/{host}").text == "Hi"
    assert paced.fetch("https://a.example/more").reason == "timeout"
