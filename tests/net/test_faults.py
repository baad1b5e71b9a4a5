"""Real sockets and TLS, against the benchmark's server."""

import asyncio
import logging
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from openclaw_tools import WebClient
from tests.support.vendors import KEY


@pytest.mark.parametrize("fault", ["429", "500", "reset"])
def test_one_transient_fault_is_survived(tavily, fault):
    assert WebClient().search(f"once:{fault}").count == 5
    assert tavily.reset()["requests"] == 2


@pytest.mark.parametrize(
    ("fault", "reason", "requests"),
    [("500", "network", 3), ("429", "rate_limit", 6), ("html", "bad_reply", 1)],
)
def test_retries_are_bounded(tavily, fault, reason, requests):
    assert WebClient().search(f"fault:{fault}").reason == reason
    assert tavily.reset()["requests"] == requests


@pytest.mark.parametrize("fault", ["stall", "drip"])
async def test_the_deadline_covers_the_body(tavily, fault):
    web = WebClient(timeout=0.5)
    calls = web.asearch(f"fault:{fault} async"), asyncio.to_thread(web.search, f"fault:{fault} sync")
    outputs = await asyncio.wait_for(asyncio.gather(*calls), 20)
    assert [output.reason for output in outputs] == ["timeout", "timeout"]


@pytest.mark.parametrize("fault", ["huge", "gzip"])
def test_a_body_of_128_mib_is_refused_without_being_loaded(tavily, fault):
    web = WebClient()
    web.search("warm up")
    tracemalloc.start()
    output = web.search(f"fault:{fault}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (output.reason, "larger than" in output.message) == ("bad_reply", True)
    assert peak < 32 * 2**20


def test_an_echoed_key_and_a_password_appear_nowhere(tavily, caplog):
    caplog.set_level(logging.DEBUG)
    events = []
    web = WebClient("tavily", base_url=tavily.url.replace("//", "//user:hunter2@"), on_event=events.append)
    output = web.search("fault:echo401")
    with pytest.raises(Exception, match="TAVILY_API_KEY") as raised:
        output.raise_for_error()
    seen = (
        f"{output!r} {output} {output.to_dict()} {web!r} {events} {caplog.text} {raised.getrepr(chain=True)}"
    )
    assert KEY not in seen
    assert "hunter2" not in f"{output!r} {web!r} {events} {caplog.text}"


def test_an_untrusted_certificate_is_refused(tavily, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    output = WebClient().search("q")
    assert (output.reason, "certificate" in output.message.lower()) == ("network", True)


def test_one_connection_serves_every_loop_and_thread(tavily):
    web = WebClient()

    async def blocking_call_in_a_loop():
        return web.search("in a loop")

    outputs = [asyncio.run(web.asearch(f"run {n}")) for n in range(3)] + [
        asyncio.run(blocking_call_in_a_loop())
    ]
    with ThreadPoolExecutor(1) as pool:
        outputs.append(pool.submit(asyncio.run, web.asearch("in a thread")).result())
    assert [output.count for output in outputs] == [5] * 5
    assert tavily.reset() == {"connections": 1, "requests": 5}


async def test_identical_calls_share_a_request_and_survive_a_cancelled_caller(tavily):
    web = WebClient(cache_ttl=0)
    await web.asearch("warm up")
    tavily.reset(rtt=600)
    leader, *others = [asyncio.create_task(web.asearch("same")) for _ in range(100)]
    await asyncio.sleep(0.1)
    leader.cancel()
    assert {output.count for output in await asyncio.gather(*others)} == {5}
    assert leader.cancelled()
    assert tavily.reset()["requests"] == 1


def test_a_closed_client_still_works(tavily):
    with WebClient() as web:
        web.search("one")
    assert web.search("two").count == 5
    assert tavily.reset()["connections"] == 2


def test_a_pickle_holds_no_key_from_the_environment(tavily, monkeypatch):
    saved = pickle.dumps(WebClient(max_results=2))
    assert KEY.encode() not in saved
    assert pickle.loads(saved).search("q").count == 2
    monkeypatch.delenv("TAVILY_API_KEY")
    assert pickle.loads(saved).search("q").reason == "no_provider"


FORKING = """
import os, sys
from openclaw_tools import WebClient
web = WebClient(timeout=5)
web.search("before").raise_for_error()
for use_it in (True, False):
    if (child := os.fork()) == 0:
        sys.exit(use_it and web.search("in the child").count != 5)
    assert os.waitpid(child, 0)[1] == 0
web.search("after").raise_for_error()
"""


def test_a_forked_child_works_and_leaves_the_parents_connection_alone(tavily):
    warnings = ["-W", "error::ResourceWarning", "-W", "ignore::DeprecationWarning"]
    run = subprocess.run(
        [sys.executable, *warnings, "-c", FORKING], capture_output=True, text=True, timeout=60
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert tavily.reset() == {"connections": 2, "requests": 3}


def test_a_search_imports_no_framework_extractor_or_validator(tavily):
    code = "import sys, openclaw_tools as o; o.WebClient().search('q').raise_for_error(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    unwanted = {"langchain_core", "llama_index", "turbohtml", "markdown_it", "pydantic", "httpx", "typer"}
    assert not unwanted & set(loaded)


OUTLIVING = """
import socket, threading, time
from openclaw_tools import WebClient
from openclaw_tools.testing import Sandbox

socket.getaddrinfo = lambda *args, **options: time.sleep(600)
print(WebClient("searxng", base_url="http://stuck.test", timeout=0.5).search("q").reason)

def late():
    threading.main_thread().join()
    print(WebClient(transport=Sandbox()).fetch("https://sandbox.example/python/lambda").kind)

threading.Thread(target=late).start()
"""


def test_a_thread_may_outlive_the_main_one_and_a_stuck_lookup_does_not_delay_the_exit():
    run = subprocess.run([sys.executable, "-c", OUTLIVING], capture_output=True, text=True, timeout=60)
    assert (run.stdout.split(), run.stderr) == (["timeout", "page"], "")
