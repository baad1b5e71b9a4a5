import asyncio
import json
import subprocess
import sys

import httpx
import pytest

from openclaw_tools import ConfigError, Provider, WebClient
from openclaw_tools.providers import Failure
from tests.support.vendors import KEY, Vendor, status


def test_outputs_keep_input_order_with_bounded_concurrency_and_failures():
    running, peaks = set(), []

    async def vendor(request):
        query = json.loads(request.content)["query"]
        running.add(query)
        peaks.append(len(running))
        await asyncio.sleep(0.03 / (1 + int(query)))
        running.remove(query)
        return status(400) if query == "7" else httpx.Response(200, json={"results": []})

    client = WebClient("tavily", api_key=KEY, transport=httpx.MockTransport(vendor))
    outputs = client.search_many((str(n) for n in range(20)), concurrency=3)
    assert [getattr(output, "query", None) for output in outputs] == [
        None if n == 7 else str(n) for n in range(20)
    ]
    assert max(peaks) == 3


async def test_repeats_are_paid_once_and_the_bar_counts_them(capsys):
    vendor = Vendor()
    outputs = await vendor.client("tavily").asearch_many(["a", "", "a", "b"], progress=True, count=2)
    assert [len(output.sources) for output in outputs] == [2, 0, 2, 2]
    assert len(vendor.requests) == 2
    assert "4/4" in capsys.readouterr().err


def test_misuse_is_named():
    client = Vendor().client("tavily")
    assert client.search_many([]) == []
    with pytest.raises(TypeError, match="takes a list"):
        client.search_many("one query")
    with pytest.raises(ConfigError, match="concurrency"):
        client.search_many(["q"], concurrency=0)


@pytest.fixture
def comparison(monkeypatch):
    def rows(*urls):
        return [{"title": url, "url": url, "content": "from tavily"} for url in urls]

    def vendors(request):
        if "brave" in request.url.host:
            return {"web": {"results": rows("https://a.com/", "https://www.b.com/x/?utm_source=brave")}}
        return {"results": rows("https://c.com/", "http://b.com/x#top", "https://b.com/x")}

    for variable in ("BRAVE_API_KEY", "TAVILY_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    return Vendor(vendors).client(None).compare("<b>q</b>", ["brave", "tavily", "exa"])


def test_compare_gives_a_record_for_each_provider(comparison):
    brave, tavily, exa = comparison.to_records()
    assert (brave["count"], brave["overlap"], brave["error"], tavily["count"]) == (2, 0.5, None, 3)
    assert (exa["provider"], "EXA_API_KEY" in exa["error"]) == ("exa", True)
    assert "&lt;b&gt;q" in comparison._repr_html_()


def test_merged_ranks_the_page_that_both_found_first(comparison):
    merged = comparison.merged()
    assert [row.site_name for row in merged.results] == ["www.b.com", "a.com", "c.com"]
    assert (merged.results[0].snippet, merged.notes) == ("from tavily", ("exa failed (no_provider).",))


def test_a_slow_rate_limit_does_not_time_a_batch_out():
    outputs = Vendor().client("tavily", rate_limit=4, timeout=1).search_many(map(str, range(8)))
    assert [output.kind for output in outputs] == ["results"] * 8


INTERRUPTED = """
import os, signal, sys, threading
from openclaw_tools import WebClient

threading.Thread(target=lambda: sys.stdin.read(1) and os.kill(os.getpid(), signal.SIGINT)).start()
try:
    WebClient("searxng", base_url=sys.argv[1]).search_many(["a", "b", "stuck", "d"], concurrency=1)
except KeyboardInterrupt as interrupt:
    print([output and output.query for output in interrupt.outputs])
"""


def test_ctrl_c_keeps_what_had_finished(site):
    def answer(handler):
        if "stuck" not in handler.path:
            return handler.reply({"results": []})
        program.stdin.write("!")
        program.stdin.flush()
        return site.stopping.wait(60)

    site.routes["/search"] = answer
    command = [sys.executable, "-c", INTERRUPTED, site.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout.read().strip() == "['a', 'b', None, None]"


def test_a_batch_slows_down_for_a_fallback_that_takes_over():
    class Broken(Provider):
        id = "broken"

        async def search(self, request, api):
            raise Failure("network", "Down.")

    under_way, seen = set(), []

    class Paced(Provider):
        id = "paced"

        async def search(self, request, api):
            under_way.add(request.query)
            seen.append(len(under_way))
            await asyncio.sleep(0.01)
            under_way.remove(request.query)
            return {"results": []}

    client = WebClient([Broken(), Paced()], rate_limit={"paced": 1}, timeout=8)
    outputs = client.search_many(map(str, range(40)), concurrency=16)
    assert {output.provider for output in outputs} == {"paced"}
    assert (max(seen[:16]), max(seen[16:])) == (16, 2)
