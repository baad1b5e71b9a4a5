"""How many connections are opened and kept, and what happens when one fails."""

import asyncio
import ctypes
import socket
import struct
import sys
import threading
import time
from contextlib import suppress

import httpx
import pytest

from openclaw_tools import WebClient
from openclaw_tools.net import pool
from openclaw_tools.net.dns import Lookups
from tests.support.servers import free_port
from tests.support.vendors import KEY

RESULTS = {"results": [{"title": "T", "url": "https://example.com/"}]}
LOOPBACK = {"tools": {"web": {"fetch": {"ssrfPolicy": {"dangerouslyAllowPrivateNetwork": True}}}}}


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def hang_up(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.close_connection = True


def hang(handler):
    handler.server.stopping.wait(30)


def break_off(handler):
    handler.start(type="application/json", headers={"content-length": 100})
    handler.close_connection = True


def requests_made(**options):
    events = []
    assert WebClient(on_event=events.append, **options).search("q").kind == "error"
    return sum(event.kind == "request" for event in events)


@pytest.mark.parametrize("provider", ["searxng", "tavily"], ids=["GET", "POST"])
@pytest.mark.parametrize("fault", [hang_up, break_off])
def test_a_request_that_may_have_arrived_is_sent_twice(site, provider, fault):
    site.routes["*"] = fault
    assert WebClient(provider, api_key=KEY, base_url=site.url).search("q").reason == "network"
    assert len(site.seen) == 2


def test_a_request_that_cannot_have_arrived_is_tried_three_times():
    assert requests_made(provider="searxng", base_url=f"http://127.0.0.1:{free_port()}") == 3


@pytest.mark.parametrize(
    ("error", "requests"),
    [(httpx.ConnectError, 3), (httpx.ReadError, 2), (httpx.ReadTimeout, 2), (httpx.UnsupportedProtocol, 1)],
)
def test_a_callers_transport_is_held_to_the_same_counts(error, requests):
    def fail(request):
        raise error("failed")

    assert requests_made(provider="tavily", api_key=KEY, transport=httpx.MockTransport(fail)) == requests


async def warm_pool(site, stale, **options):
    """A client with 8 idle connections, on which `stale` takes the place of an answer."""
    together, known = threading.Barrier(8), {}

    def answer(handler):
        if "warm" in handler.body.decode():
            known[handler.client_address] = handler.connection
            together.wait(20)
        elif handler.client_address in known:
            return stale(handler)
        return handler.reply(RESULTS)

    site.routes["*"] = answer
    web = WebClient("tavily", api_key=KEY, base_url=site.url, **options)
    await asyncio.gather(*(web.asearch(f"warm {n}") for n in range(8)))
    assert len(known) == 8
    site.seen.clear()
    return web, known.values()


async def test_after_a_reset_the_same_call_gets_a_fresh_connection(site):
    web, _ = await warm_pool(site, hang_up)
    assert [(await web.asearch(f"q {n}")).kind for n in range(3)] == ["results"] * 3
    assert len(site.seen) == 4


async def test_after_a_silence_the_next_call_gets_a_fresh_connection(site):
    web, _ = await warm_pool(site, hang, timeout=1)
    assert [(await web.asearch(f"q {n}")).kind for n in range(3)] == ["error", "results", "results"]


def drop_all_packets(sock):
    """Act as a firewall that has forgotten the connection: not even an acknowledgement is sent."""
    attach_filter, return_nothing = 26, ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))
    sock.setsockopt(socket.SOL_SOCKET, attach_filter, struct.pack("HP", 1, ctypes.addressof(return_nothing)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs TCP_USER_TIMEOUT")
async def test_a_connection_that_swallows_packets_is_replaced_within_the_call(site, monkeypatch):
    monkeypatch.setattr(pool, "_UNACKNOWLEDGED_MS", 300)
    web, sockets = await warm_pool(site, hang, timeout=10)
    for sock in sockets:
        drop_all_packets(sock)
    assert ((await web.asearch("q")).kind, len(site.seen)) == ("results", 1)


async def test_a_slow_answer_is_waited_for_and_costs_no_connection(site, monkeypatch):
    monkeypatch.setattr(pool, "_UNACKNOWLEDGED_MS", 300)
    web, sockets = await warm_pool(site, lambda handler: (time.sleep(1), handler.reply(RESULTS)))
    assert ((await web.asearch("q")).kind, len(site.seen)) == ("results", 1)
    assert all(sock.fileno() != -1 for sock in sockets)


async def test_the_clients_of_a_process_keep_100_idle_connections_to_sites(site, dns):
    sockets = []
    site.routes["*"] = lambda handler: (
        sockets.append(handler.connection),
        handler.reply("Hi", type="text/plain"),
    )
    clients = [WebClient(config=LOOPBACK) for _ in range(3)]
    for n in range(150):
        dns[f"site{n}.test"] = ["127.0.0.1"]
        assert (await clients[n % 3].afetch(f"http://site{n}.test:{site.port}/")).text == "Hi"
    await until(lambda: all(sock.fileno() == -1 for sock in sockets[:50]))
    assert all(sock.fileno() != -1 for sock in sockets[-10:])


async def test_a_hanging_site_gets_six_fetches_and_holds_up_no_other(site, dns):
    dns["hanging.test"] = dns["healthy.test"] = ["127.0.0.1"]
    site.routes["*"] = hang
    site.serve("/page", "Hi", type="text/plain")
    web = WebClient(config=LOOPBACK)
    hanging = asyncio.gather(*(web.afetch(f"http://hanging.test:{site.port}/{n}") for n in range(300)))
    await until(lambda: len(site.seen) >= 6)
    assert (await asyncio.wait_for(web.afetch(f"http://healthy.test:{site.port}/page"), 10)).text == "Hi"
    assert len(site.seen) == 7
    hanging.cancel()
    with suppress(asyncio.CancelledError):
        await hanging


async def test_a_burst_on_a_cold_pool_reuses_its_first_connections(tavily, monkeypatch):
    monkeypatch.setattr(pool, "_PATIENCE_S", 20)
    tavily.reset(rtt=100)
    web = WebClient()
    assert {
        output.count for output in await asyncio.gather(*(web.asearch(f"q {n}") for n in range(200)))
    } == {5}
    assert tavily.reset()["connections"] <= 64 + 200 // 4


async def test_a_slow_provider_still_gets_every_request_at_once(site):
    together = threading.Barrier(100)
    site.routes["*"] = lambda handler: (together.wait(20), handler.reply(RESULTS))
    web = WebClient("tavily", api_key=KEY, base_url=site.url)
    assert {out.kind for out in await asyncio.gather(*(web.asearch(f"q {n}") for n in range(100)))} == {
        "results"
    }


@pytest.fixture
def stuck(dns):
    """Addresses for `dns` that come only when `stuck.release` is set."""

    def addresses():
        addresses.release.wait(30)
        return ["127.0.0.1"]

    addresses.release = threading.Event()
    yield addresses
    addresses.release.set()


async def strand_lookups(dns, stuck, site, count):
    dns.update({f"stuck{n}.test": stuck for n in range(count)})
    web = WebClient(config=LOOPBACK, timeout=1)
    outputs = await asyncio.gather(*(web.afetch(f"http://stuck{n}.test:{site.port}/") for n in range(count)))
    assert {output.reason for output in outputs} == {"timeout"}


async def test_stuck_lookups_hold_up_no_other_fetch(dns, stuck, site):
    await strand_lookups(dns, stuck, site, 96)
    dns["healthy.test"] = ["127.0.0.1"]
    site.serve("/", "<p>The tide turns at noon.")
    page = await WebClient(config=LOOPBACK, timeout=10).afetch(
        f"http://healthy.test:{site.port}/", query="tide"
    )
    assert "noon" in page.text


async def test_any_number_of_stuck_lookups_spares_providers_and_takes_bounded_threads(dns, stuck, site):
    for _ in range(2):
        await strand_lookups(dns, stuck, site, 400)
    dns["searx.test"] = ["127.0.0.1"]
    site.serve("/search", RESULTS)
    output = await WebClient("searxng", base_url=f"http://searx.test:{site.port}", timeout=10).asearch("q")
    assert output.kind == "results"
    assert len(dns.asked) <= 256 + 1


async def test_a_lookup_is_shared_outlives_a_caller_and_is_dropped_unbegun(dns, stuck):
    dns["shared.test"] = dns["queued.test"] = dns["last.test"] = stuck
    lookups = Lookups(threads=1)
    first, second, queued = [
        asyncio.create_task(lookups.look_up(f"{name}.test")) for name in ("shared", "shared", "queued")
    ]
    await until(lambda: dns.asked)
    first.cancel()
    queued.cancel()
    await asyncio.wait([first, queued])
    stuck.release.set()
    assert await second == await lookups.look_up("last.test")
    assert dns.asked == ["shared.test", "last.test"]
