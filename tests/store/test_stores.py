import asyncio
import json
import math
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import redis

from openclaw_tools import Usage, WebClient, normalize
from openclaw_tools.call.steps import Plan, run
from openclaw_tools.call.store import entries
from openclaw_tools.call.store.memory import MemoryStore
from openclaw_tools.call.store.protocols import Slot
from openclaw_tools.call.store.shared import CommandQueue
from openclaw_tools.call.store.sqlite import SqliteDatabase
from openclaw_tools.host.loop import run_sync
from openclaw_tools.testing import Sandbox
from tests.support.vendors import KEY, Vendor

WORKER = """
import json, sys
from openclaw_tools import WebClient
keywords, queries = json.loads(sys.argv[1])
web = WebClient("searxng", **keywords)
sys.exit(any(output.kind != "results" for output in web.search_many(queries)))
"""
QUERIES = [f"query {n}" for n in range(50)]
RESULTS = {"results": [{"title": "T", "url": "https://example.com/"}]}


def worker(site, cache, queries, **keywords):
    arguments = json.dumps([{"base_url": site.url, "cache": str(cache), **keywords}, queries])
    return subprocess.Popen([sys.executable, "-c", WORKER, arguments])


def wait_for(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("the condition was never met")


@pytest.fixture(params=["sqlite", "redis"])
def cache(request, tmp_path):
    return (
        tmp_path / "new/cache.db"
        if request.param == "sqlite"
        else request.getfixturevalue("redis_server").url
    )


def stored(cache, replacement=None):
    """Every entry's bytes, overwritten first if there is a replacement."""
    if isinstance(cache, str):
        with redis.Redis.from_url(cache) as server:
            names = server.keys("*:entry:*")
            if replacement:
                server.mset(dict.fromkeys(names, replacement))
            return server.mget(names)
    with closing(sqlite3.connect(cache)) as database, database:
        database.execute("UPDATE openclaw_tools_cache SET entry = coalesce(?, entry)", [replacement])
        return [entry for (entry,) in database.execute("SELECT entry FROM openclaw_tools_cache")]


async def test_memory_is_bounded_in_bytes_and_keeps_what_is_used():
    store, output = (
        MemoryStore(max_bytes=100_000),
        normalize({"content": "x" * 15_000}, provider="p", query="q"),
    )
    for n in range(50):
        await store.put(Slot(str(n), ttl=60, deadline=math.inf), output)
        assert store.peek("0")
    assert 3 < sum(store.peek(str(n)) is not None for n in range(50)) < 7


def test_every_kind_of_output_survives_a_new_client(cache):
    def calls(client):
        return [
            client.search("class"),
            client.x_search("class"),
            client.fetch("https://sandbox.example/python/with"),
        ]

    sandbox = Sandbox()
    first, second = (
        calls(WebClient("tavily", api_key=KEY, cache=cache, transport=sandbox)) for _ in range(2)
    )
    assert [vars(output) | {"cached": True, "usage": Usage()} for output in first] == [
        vars(output) for output in second
    ]
    assert len(sandbox.requests) == 3
    assert [json.loads(entry)["version"] for entry in stored(cache)] == [1, 1, 1]
    assert KEY not in str(stored(cache))


def test_a_sandbox_result_never_passes_for_another_transports(cache):
    WebClient("tavily", cache=cache, transport=Sandbox()).search("q")
    assert not Vendor().client("tavily", cache=cache).search("q").cached


def test_a_shorter_ttl_does_not_take_an_older_entry(cache):
    Vendor().client("tavily", cache=cache).search("q")
    time.sleep(0.1)
    assert not Vendor().client("tavily", cache=cache, cache_ttl=0.05).search("q").cached


@pytest.mark.parametrize(
    ("entry", "warns"), [(b'{"version": 99}', False), (b"\x80\x04junk", True), (b"[]", True)]
)
def test_an_unknown_or_damaged_entry_is_a_miss_and_is_replaced(cache, caplog, entry, warns):
    client = Vendor().client("tavily", cache=cache)
    client.search("q")
    stored(cache, entry)
    assert [client.search("q").cached for _ in range(2)] == [False, True]
    assert ("damaged" in caplog.text) == warns


@pytest.mark.parametrize(
    "line", Path(__file__).with_name("version-1.jsonl").read_text().splitlines(), ids=range(4)
)
def test_version_1_entries_open_whole(line):
    """That file is what the first release wrote. Never edit it."""

    def holds(new, old):
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return all(holds(new[key], old[key]) for key in old) if isinstance(old, dict) else new == old

    decoded = entries.decode(line, ttl=math.inf)
    assert holds(json.loads(entries.encode(decoded))["output"], json.loads(line)["output"] | {"cached": True})


def test_a_page_of_the_first_release_passes_through_todays_sanitizer():
    entry = json.loads(Path(__file__).with_name("version-1.jsonl").read_text().splitlines()[-1])
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    entry["output"] |= {"title": f"Tides{hidden}", "text": f"At{hidden} six.", "raw_length": 11}
    page = entries.decode(json.dumps(entry), ttl=math.inf)
    assert (page.title, page.text, page.raw_length) == ("Tides", "At six.", 7)


@pytest.mark.parametrize("trouble", ["corrupt", "locked", "folder", "not a redis"])
def test_a_store_in_trouble_costs_one_warning(tmp_path, caplog, site, trouble):
    cache = tmp_path / "cache.db"
    with closing(sqlite3.connect(cache, isolation_level=None)) as holder:
        if trouble == "corrupt":
            cache.write_text("someone's notes " * 99)
        elif trouble == "locked":
            holder.execute("BEGIN EXCLUSIVE")
        else:
            cache = tmp_path if trouble == "folder" else f"redis://:hunter2@127.0.0.1:{site.port}"
        client = Vendor().client("tavily", cache=cache, rate_limit=100)
        assert [client.search("q").cached for _ in range(2)] == [False, True]
    assert (caplog.text.count("cache failed"), "hunter2" in caplog.text) == (1, False)
    assert trouble != "corrupt" or cache.read_text().startswith("someone's notes")


@pytest.mark.slow
def test_two_processes_share_a_sqlite_cache(site, tmp_path):
    site.serve("/search", RESULTS)
    halves = [worker(site, tmp_path / "cache.db", queries) for queries in (QUERIES[:25], QUERIES[25:])]
    assert [process.wait(60) for process in halves] == [0, 0]
    assert worker(site, tmp_path / "cache.db", QUERIES).wait(60) == 0
    assert len(site.seen) == 50


@pytest.mark.slow
def test_four_processes_make_each_request_once_and_keep_to_one_rate(site, redis_server):
    times = []
    site.routes["/search"] = lambda handler: (times.append(time.monotonic()), handler.reply(RESULTS))
    rotations = [QUERIES[12 * n :] + QUERIES[: 12 * n] for n in range(4)]
    workers = [worker(site, redis_server.url, queries, rate_limit=10) for queries in rotations]
    assert [process.wait(90) for process in workers] == [0] * 4
    assert len(times) == 50
    assert times[-1] - times[0] > 3.5  # 4.9 s at one rate of 10; 1.2 s at four


@pytest.mark.slow
def test_killing_the_leader_loses_no_call(site, redis_server):
    site.routes["/search"] = lambda handler: site.stopping.wait(60)
    leader = worker(site, redis_server.url, ["q"])
    wait_for(lambda: site.seen)
    site.serve("/search", RESULTS)
    with ThreadPoolExecutor() as pool:
        follower = pool.submit(WebClient("searxng", base_url=site.url, cache=redis_server.url).search, "q")
        time.sleep(4)  # longer than the lease, which the living leader renews
        assert len(site.seen) == 1
        leader.kill()
        leader.wait()
        assert follower.result().count == 1


async def test_killing_redis_loses_no_call(site, redis_server):
    def slow(handler):
        if len(site.seen) >= 10:
            redis_server.kill()
        site.stopping.wait(0.05)
        handler.reply(RESULTS)

    site.routes["/search"] = slow
    clients = [
        WebClient("searxng", base_url=site.url, cache=redis_server.url, rate_limit=100) for _ in range(2)
    ]
    batches = await asyncio.gather(*(client.asearch_many(QUERIES) for client in clients))
    assert [output.count for batch in batches for output in batch] == [1] * 100
    assert redis_server.poll() is not None


def test_a_hung_redis_costs_a_warning_even_under_a_short_timeout(redis_server, caplog):
    redis_server.send_signal(signal.SIGSTOP)
    client = Vendor().client("tavily", cache=redis_server.url, rate_limit=50, timeout=1)
    assert [client.search(query).count for query in "abc"] == [5, 5, 5]
    assert caplog.text.count("cache failed") == 1


@contextmanager
def stalled(cache, request):
    """The store answers no write, and Redis no read either."""
    if isinstance(cache, str):
        server = request.getfixturevalue("redis_server")
        server.send_signal(signal.SIGSTOP)
        yield
        server.send_signal(signal.SIGCONT)
    else:
        with closing(sqlite3.connect(cache, isolation_level=None, check_same_thread=False)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            yield


def test_a_store_that_stalls_during_a_call_keeps_it_inside_its_deadline(cache, request):
    def stall(_):
        stack.enter_context(stalled(cache, request))

    client = Vendor(None, stall, None).client("tavily", cache=cache, timeout=1, rate_limit=100)
    client.search("warm up")
    with ExitStack() as stack:
        for query, cached in [("a", False), ("b", False), ("a", True)]:
            began = time.monotonic()
            assert client.search(query).cached == cached
            assert time.monotonic() - began < 1.3
    client.close()


SHORT_LIVED = """
import sys
from openclaw_tools import WebClient
print(WebClient("searxng", base_url=sys.argv[1], cache=sys.argv[2], timeout=1.5).search("q").kind, flush=True)
"""


@pytest.mark.slow
def test_a_write_that_outlasts_its_call_is_made_before_the_program_exits(site, cache, request):
    site.routes["/search"] = lambda handler: (
        stack.enter_context(stalled(cache, request)),
        handler.reply(RESULTS),
    )
    command = [sys.executable, "-c", SHORT_LIVED, site.url, str(cache)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program, ExitStack() as stack:
        assert program.stdout.readline() == "results\n"
        time.sleep(0.1)
    assert len(stored(cache)) == 1


def test_a_failed_write_leaves_reads_on(cache, caplog):
    client = Vendor().client("tavily", cache=cache)
    client.search("earlier")
    if isinstance(cache, str):
        with redis.Redis.from_url(cache) as server:
            server.config_set("maxmemory", 1)
    else:
        with closing(sqlite3.connect(cache)) as database:
            database.execute(
                "CREATE TRIGGER no_room BEFORE INSERT ON openclaw_tools_cache "
                "BEGIN SELECT raise(ABORT, 'disk full'); END"
            )
    assert [client.search(query).cached for query in ("later", "earlier", "later")] == [False, True, True]
    assert caplog.text.count("cache failed") == 1


async def test_a_burst_of_500_is_stored_whole(cache, caplog):
    async with Vendor().client("tavily", cache=cache) as client:
        await asyncio.gather(*(client.asearch(f"query {n}") for n in range(500)))
    assert (len(stored(cache)), "cache failed" in caplog.text) == (500, False)


@pytest.mark.slow
async def test_a_loop_that_is_held_up_keeps_its_leases(site, redis_server, caplog):
    """A slow import does this to a process's first request, on a loaded machine."""
    site.serve("/search", RESULTS)
    others = []

    def hold_up(event):
        if event.kind == "request" and not others:
            others.append(worker(site, redis_server.url, QUERIES[:1]))
            time.sleep(4.5)

    client = WebClient("searxng", base_url=site.url, cache=redis_server.url, on_event=hold_up)
    await client.asearch_many(QUERIES[:8])
    assert (others[0].wait(60), len(site.seen), "cache failed" in caplog.text) == (0, 8, False)


async def test_a_loop_that_is_held_up_does_not_blame_the_store(tmp_path):
    async def two_round_trips():
        asyncio.get_running_loop().call_soon(time.sleep, 0.6)
        for _ in range(2):
            await asyncio.sleep(0.01)
        return "answer"

    lane = CommandQueue(SqliteDatabase(tmp_path / "cache.db"), on_fault=pytest.fail)
    assert await lane.run(two_round_trips, patience=0.3) == "answer"


@pytest.mark.slow
def test_keys_in_redis_are_paced_and_led_apart_under_names_that_hide_them(redis_server):
    async def stuck(request):
        await asyncio.sleep(3)

    keywords = {"cache": redis_server.url, "rate_limit": 0.01}
    first = Vendor(stuck).client("tavily", api_key="first-secret", timeout=2, **keywords)
    second = Vendor().client("tavily", api_key="second-secret", **keywords)
    with ThreadPoolExecutor() as pool, redis.Redis.from_url(redis_server.url) as server:
        leading = pool.submit(first.search, "q")
        wait_for(lambda: server.keys("*:pace:*"))
        assert (second.search("q").kind, leading.done()) == ("results", False)
        assert (len(server.keys("*:pace:*")), "secret" in str(server.keys())) == (2, False)
    again = Vendor().client("tavily", api_key="first-secret", timeout=0.5, **keywords)
    assert again.search("another").reason == "timeout"


@pytest.mark.parametrize(("shared", "private"), [(False, False), (True, True)])
def test_an_unshared_or_private_page_stays_in_memory(cache, shared, private):
    client = WebClient("tavily", cache=cache, transport=Sandbox())
    page = replace(client.fetch("https://sandbox.example/python/with"), private=private)

    async def produce(call):
        return page

    plan = Plan(label="web_fetch", produce=produce, name="n", ttl=60, timeout=9, shared=shared)
    outputs = [run_sync(run(client.new_call(), plan)) for _ in "12"]
    assert ([output.cached for output in outputs], len(stored(cache))) == ([False, True], 1)
