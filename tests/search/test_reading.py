"""Search and read."""

import asyncio
import sys
import threading
from collections import Counter

import httpx
import pytest

from langchain_openclaw import WebSearchRetriever, WebSearchTool
from openclaw_tools import WebClient
from openclaw_tools.testing import Sandbox
from tests.support.vendors import Vendor, web

FILLER = "".join(f"<p>Paragraph {n} is about boats, ropes and the harbour's weather.</p>" for n in range(150))
FACT = "The spring tide reaches 4.2 metres."


class Web(httpx.MockTransport):
    """A search whose hits are the given hosts. Each host's name says how its page behaves."""

    cache_scope = "public"

    def __init__(self, *hosts, snippet="Snippet of {}."):
        self.rows = [
            {"title": h, "url": f"https://{h}.example.org/", "content": snippet.format(h)} for h in hosts
        ]
        self.asked, self.cancelled = [], threading.Event()

    async def handle_async_request(self, request):
        host = request.url.host.partition(".")[0]
        self.asked.append(host)
        if host == "api":
            return httpx.Response(200, json={"results": self.rows})
        if host == "hangs":
            try:
                await asyncio.Event().wait()
            finally:
                self.cancelled.set()
        if host == "moved":
            return httpx.Response(302, headers={"location": "https://elsewhere.example.com/"})
        fact = f"<p>{FACT}</p>" if host.startswith("fact") else f"<p>This is {host}.</p>"
        side = "<footer>The chandlery opens at 07:30.</footer>" if host == "side" else ""
        html = f"<main>{FILLER}{fact}{FILLER}</main>{side}"
        return httpx.Response(404 if host == "gone" else 200, html=html)

    def client(self, **keywords):
        return WebClient("tavily", api_key="key", transport=self, **{"config": {}, **keywords})


async def test_the_fact_comes_in_one_call_and_within_the_budget():
    client = Web("plain", "fact").client()
    for out in (
        client.search("spring tide height", fetch_pages=True, max_chars=900),
        await client.asearch("spring tide height", fetch_pages=True, max_chars=900),
        client.search_many(["spring tide height"], fetch_pages=True, max_chars=900)[0],
        client.compare("spring tide height", fetch_pages=True, max_chars=900).outputs["tavily"],
    ):
        assert [(row.title, row.fetched) for row in out.results] == [("plain", True), ("fact", True)]
        assert FACT in out.results[1].snippet
        assert all(f"Snippet of {row.title}." in row.snippet for row in out.results)
        assert 450 < sum(len(row.snippet) for row in out.results) <= 900
        assert "fetched" not in str(out.to_dict())


def test_pages_come_from_the_cache_and_a_plain_search_stays_plain():
    site = Web("plain", "fact")
    client = site.client()
    client.search("spring tide", fetch_pages=True)
    assert client.fetch("https://fact.example.org/").cached
    assert client.search("spring tide").results[1].snippet == "Snippet of fact."
    assert sorted(site.asked) == ["api", "fact", "plain"]


def test_a_number_reads_the_first_so_many():
    out = Web("fact", "plain").client().search("spring tide", fetch_pages=1)
    assert [(row.fetched, row.snippet) for row in out.results][1] == (False, "Snippet of plain.")
    assert (out.results[0].fetched, out.notes) == (True, ())


def test_a_page_that_fails_or_is_late_keeps_its_snippet_and_is_marked():
    site = Web("hangs", "gone", "moved", "fact")
    client = site.client(page_timeout=1, timeout=600, allowed_domains=["example.org"])
    out = client.search("spring tide", fetch_pages=True)
    assert [row.snippet for row in out.results[:3]] == [
        f"Snippet of {h}." for h in ("hangs", "gone", "moved")
    ]
    assert [row.fetched for row in out.results] == [False, False, False, True]
    assert "1 (timeout), 2 (bad_request), 3 (blocked)" in out.to_text()
    assert site.cancelled.wait(10)
    assert "elsewhere" not in site.asked


def test_a_retriever_does_not_wait_for_a_late_page_either():
    client = Web("hangs", "fact", "plain").client(page_timeout=1, timeout=600)
    late, fact, plain = WebSearchRetriever(client=client, fetch_pages=True, max_chars=700).invoke(
        "spring tide"
    )
    assert (late.page_content, FACT in fact.page_content) == ("Snippet of hangs.", True)
    assert all(350 < len(document.page_content) <= 700 for document in (fact, plain))


def test_mirrors_do_not_spend_the_budget_twice():
    assert str(Web("fact1", "fact2").client().search("spring tide", fetch_pages=True)).count(FACT) == 1


def test_max_chars_bounds_long_snippets_with_or_without_pages():
    client = Web("gone", "plain", snippet="Long words about {0}. " * 80).client()
    for pages in (True, False):
        out = client.search("tide", fetch_pages=pages, max_chars=500)
        assert out.truncated
        assert all(row.snippet for row in out.results)
        assert sum(len(row.snippet) for row in out.results) <= 500


def test_an_answer_is_returned_as_it_is():
    vendor = Vendor()
    assert vendor.client("gemini").search("q", fetch_pages=True).kind == "answer"
    assert len(vendor.requests) == 1


def test_reading_obeys_the_fetch_switch():
    site = Web("fact")
    out = site.client(config=web(fetch={"enabled": False})).search("q", fetch_pages=True)
    assert (out.reason, site.asked) == ("blocked", [])


def test_the_tool_reads_for_the_model():
    assert FACT in WebSearchTool(client=Web("fact").client(), fetch_pages=True).invoke("spring tide")


def test_a_reranker_decides_off_the_network_loop():
    threads = []

    def rerank(query, passages):
        threads.append(threading.current_thread().name)
        return [float("4.2 metres" in passage) for passage in passages]

    client = Web("plain", "fact").client(rerank=rerank)
    assert FACT in str(client.search("boats and ropes tide", fetch_pages=True, max_chars=1500))
    assert FACT in client.fetch("https://fact.example.org/", query="boats tide", max_chars=1500).text
    assert len(threads) == 2
    assert "openclaw-tools-loop" not in threads


@pytest.mark.parametrize(
    ("rerank", "note"),
    [
        (lambda query, passages: 1 / 0, "failed"),
        (lambda query, passages: sys.exit(), "failed"),
        (lambda query, passages: [1.0] * (len(passages) + 1), "failed"),
        (lambda query, passages: threading.Event().wait(5), "was late"),
    ],
)
def test_the_lexical_order_stands_when_a_reranker_does_not_deliver(rerank, note):
    client = Web("fact").client(rerank=rerank, page_timeout=1)
    out = client.search("spring tide", fetch_pages=True)
    assert FACT in out.results[0].snippet
    assert f"The reranker {note}" in out.notes[0]


async def test_fetch_many_keeps_the_order_and_each_failure():
    client, urls = Web().client(), [f"https://{host}.example.org/" for host in ("fact", "gone", "plain")]
    for outputs in (
        client.fetch_many(urls, max_chars=200),
        await client.afetch_many(iter(urls), max_chars=200),
    ):
        assert [output.kind for output in outputs] == ["page", "error", "page"]
        assert (outputs[2].url, len(outputs[2].text)) == (urls[2], 200)


def test_a_search_and_its_pages_are_one_call():
    events = []
    client = Web("fact", "plain").client(on_event=events.append)
    for query in ("spring tide", "neap tide"):
        client.search(query, fetch_pages=True)
    assert list(Counter(event.call_id for event in events).values()) == [6, 4]
    assert {event.url for event in events} == {
        None,
        "https://fact.example.org/",
        "https://plain.example.org/",
    }


def test_a_detected_provider_that_gives_an_answer_does_not_turn_reading_off(monkeypatch):
    for variable in ("GEMINI_API_KEY", "TAVILY_API_KEY"):
        monkeypatch.setenv(variable, "key")
    client = WebClient(transport=Sandbox(), config={})
    assert client.search("lambda").provider == "gemini"
    out = client.search("lambda", fetch_pages=True)
    assert (out.provider, out.results[0].fetched) == ("tavily", True)
    assert out.notes[0] == "gemini cannot run this search; tavily answered instead."


@pytest.mark.parametrize("cache_ttl", [None, 0])
def test_words_that_are_only_outside_the_main_content_are_found_with_no_further_request(cache_ttl):
    site = Web("plain", "side")
    out = site.client(cache_ttl=cache_ttl).search("when does the chandlery open", fetch_pages=True)
    assert ["07:30" in row.snippet for row in out.results] == [False, True]
    assert sorted(site.asked) == ["api", "plain", "side"]
    assert "outside the main content of these results: 2." in out.notes[0]
