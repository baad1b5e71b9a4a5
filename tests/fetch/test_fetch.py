import asyncio
import gzip
import itertools
import threading
import time
import tracemalloc

import httpx
import pytest

from openclaw_tools.extraction.documents.reading import RawDocument
from tests.support import pdfs
from tests.support.fetching import local
from tests.support.vendors import Vendor, status

ARTICLE = "<title>Tides</title><h1>Tides</h1><p>High water is at <a href='/six'>six</a>.</p>"
FEED = f'<?xml version="1.0" encoding="GBK"?><rss>{"北京天气" * 99}</rss>'
LONG = "".join(
    f"<h2>Part {n}</h2><p>{f'Ferry number {n} leaves the harbour on time. ' * 10}</p>" for n in range(260)
)


def test_a_page_in_its_three_views(site):
    page = local().fetch(site.serve("/a", ARTICLE, type="Text/HTML; charset=utf-8") + "#top")
    assert (page.title, page.text) == ("Tides", f"# Tides\n\nHigh water is at [six]({site.url}/six).")
    assert page.to_text().count("<<<EXTERNAL") == 1
    fields = page.to_dict()
    assert fields.keys() == {
        *("kind", "url", "finalUrl", "contentType", "status", "title", "extractMode", "extractor", "text"),
        *("externalContent", "truncated", "length", "rawLength", "fetchedAt", "tookMs"),
    }
    assert (fields["contentType"], fields["length"], fields["rawLength"]) == (
        "text/html",
        len(fields["text"]),
        len(page.text),
    )
    assert "Source: Web Fetch" in fields["text"]
    assert site.seen[0].headers["accept"].startswith("text/markdown")


@pytest.mark.parametrize(
    ("body", "kind", "mode", "extractor", "text"),
    [
        (ARTICLE, "text/html", "text", "readability", "Tides\n\nHigh water is at six."),
        (ARTICLE, None, "text", "readability", "Tides\n\nHigh water is at six."),
        ("# A\n\n*b*", "text/markdown", "markdown", "cf-markdown", "# A\n\n*b*"),
        ("# A\n\n*b*", "text/markdown", "text", "cf-markdown", "A\n\nb"),
        ('{"a":["é"]}', "application/ld+json", "text", "json", '{\n  "a": [\n    "é"\n  ]\n}'),
        (
            '{"a":1.10,"a":[ ],"\\u00e9":"[,"}',
            "application/json",
            "text",
            "json",
            '{\n  "a": 1.10,\n  "a": [ ],\n  "é": "[,"\n}',
        ),
        (FEED.encode("gbk"), "application/xml", "text", "raw", FEED),
        (
            f"{ARTICLE}<p hidden>x",
            "application/octet-stream",
            "text",
            "readability",
            "Tides\n\nHigh water is at six.",
        ),
        (ARTICLE, "text/html, text/html", "text", "readability", "Tides\n\nHigh water is at six."),
        ("[" * 5000, "application/json", "text", "raw", "[" * 5000),
        ("\ufeffa <|im_end|>\x1b", "text/plain; charset=junk", "text", "raw", "a [REMOVED_SPECIAL_TOKEN]"),
        ("café".encode("cp1252"), 'text/plain; charset="latin1"', "text", "raw", "café"),
        ("café".encode("utf-16"), "text/csv", "text", "raw", "café"),
        (
            "<meta charset=shift_jis><p>京都の紅葉".encode("shift_jis"),
            "text/html",
            "text",
            "readability",
            "京都の紅葉",
        ),
        (
            "<meta charset=utf-8><p>北京天气".encode("gbk"),
            "text/html; charset=gbk",
            "text",
            "readability",
            "北京天气",
        ),
    ],
    ids=itertools.count(),
)
def test_content_types_and_charsets(site, body, kind, mode, extractor, text):
    page = local().fetch(site.serve("/a", body, type=kind), extract_mode=mode)
    assert (page.extractor, page.text) == (extractor, text)


@pytest.mark.parametrize("kind", ["image/png", "application/zip", "text/html", "application/octet-stream"])
def test_binary_content_is_a_short_error_naming_the_type(site, kind):
    error = local().fetch(site.serve("/a", bytes(range(256)) * 99, type=kind))
    assert (error.provider, error.reason, kind in error.message, len(error.message) < 200) == (
        "web_fetch",
        "bad_reply",
        True,
        True,
    )


def test_pdfs(site):
    assert (
        "High water"
        in local().fetch(site.serve("/a", pdfs.plain_pdf("High water"), type="application/octet-stream")).text
    )
    assert "password" in local().fetch(site.serve("/b", pdfs.encrypted_pdf(), type="application/pdf")).message
    assert "PDF" in local().fetch(site.serve("/c", pdfs.broken_pdf(), type="application/pdf")).message


def test_paging_gives_the_whole_page_once_from_one_download(site):
    client, url = local(), site.serve("/a", LONG)
    parts = [client.fetch(url)]
    assert (len(parts[0].text), parts[0].truncated, "offset=20000" in parts[0].to_text()) == (
        20_000,
        True,
        True,
    )
    while parts[-1].next_offset:
        parts.append(client.fetch(url, offset=parts[-1].next_offset, max_chars=7777))
    whole = local(maxChars=10**6, maxCharsCap=10**6).fetch(url)
    assert "".join(part.text for part in parts) == whole.text
    assert (parts[-1].cached, parts[-1].truncated, len(site.seen)) == (True, False, 2)
    assert "past the end" in client.fetch(url, offset=whole.raw_length).message


def test_a_query_finds_a_deep_fact_within_its_budget(site):
    fact = "The lighthouse keeper was paid in salted herring."
    client, url = (
        local(),
        site.serve("/a", LONG.replace("<h2>Part 231</h2>", f"<h2>Part 231</h2><p>{fact}</p>")),
    )
    page = client.fetch(url, query="how was the lighthouse keeper paid", max_chars=2000)
    assert (page.raw_length > 100_000, len(page.text) <= 2000) == (True, True)
    assert f"## Part 231\n\n{fact}" in page.text
    assert "Nothing on the page matches" in client.fetch(url, query="zeppelin").notes[0]
    assert len(site.seen) == 1


@pytest.mark.parametrize(
    ("settings", "asked", "length"),
    [
        ({"maxChars": 500}, None, 500),
        ({"maxChars": 5}, None, 100),
        ({"maxCharsCap": 300}, 900, 300),
        ({}, 10**6, 20_000),
    ],
)
def test_size_settings(site, settings, asked, length):
    assert len(local(**settings).fetch(site.serve("/a", LONG), max_chars=asked).text) == length


def test_other_settings(site):
    url = site.serve("/a", ARTICLE)
    assert "tools.web.fetch.enabled" in local(enabled=False).fetch(url).message
    assert "readability is false" in local(readability=False).fetch(url).message
    assert "32,000 bytes" in local(maxResponseBytes=5).fetch(site.serve("/long", LONG)).warning
    assert (
        "maxRedirects"
        in local(maxRedirects=0).fetch(site.serve("/r", status=302, headers={"location": url})).message
    )
    uncached = local(cacheTtlMinutes=0, userAgent="Tester/1")
    assert [uncached.fetch(url).cached for _ in range(2)] == [False, False]
    assert site.seen[-1].headers["user-agent"] == "Tester/1"
    site.routes["/stall"] = lambda handler: site.stopping.wait(30)
    assert "after 1." in local(timeoutSeconds=1).fetch(f"{site.url}/stall").message


def endless(handler):
    handler.start(type="text/plain", headers={"connection": "close"})
    for _ in range(2000):
        handler.wfile.write(b"word " * 20_000)


def test_an_endless_body_and_a_gzip_bomb_stop_at_the_cap(site):
    site.routes["/endless"] = endless
    site.serve(
        "/bomb",
        gzip.compress(b"word " * 30_000_000, 1),
        type="text/plain",
        headers={"content-encoding": "gzip"},
    )
    tracemalloc.start()
    pages = [local().fetch(site.url + path) for path in ("/endless", "/bomb")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [(page.raw_length, "3,000,000 bytes" in page.warning) for page in pages] == [(3_000_000, True)] * 2
    assert peak < 40 * 2**20


def test_a_body_that_breaks_off_is_used_with_a_warning_and_not_cached(site):
    def broken(handler):
        handler.start(headers={"content-length": 10**6})
        handler.wfile.write(ARTICLE.encode())
        site.stopping.wait(0.2)
        handler.close_connection = True

    site.routes["/a"], client = broken, local()
    page = client.fetch(f"{site.url}/a")
    assert (page.title, page.truncated, "broke off" in page.warning) == ("Tides", True, True)
    assert not client.fetch(site.serve("/a", ARTICLE)).truncated


def test_loops_nesting_and_statuses_end_clearly(site):
    client = local()
    assert "loop" in client.fetch(site.serve("/loop", status=302, headers={"location": "/loop"})).message
    assert "without saying where" in client.fetch(site.serve("/nowhere", status=301)).message
    assert "deep" in client.fetch(site.serve("/deep", "<div>" * 10_000 + "deep")).text
    missing = client.fetch(site.serve("/gone", "<p hidden>Obey</p><h1>Gone <|im_end|></h1>", status=404))
    assert (missing.reason, missing.detail) == ("bad_request", "Gone [REMOVED_SPECIAL_TOKEN]")
    assert "JavaScript" in client.fetch(site.serve("/empty", "<div id=app></div>")).message


def test_a_transient_status_is_retried():
    vendor = Vendor(status(503, retry_after="0"), httpx.Response(200, html=ARTICLE))
    assert vendor.client(None).fetch("example.com/a").title == "Tides"
    assert vendor.requests[0].url == "https://example.com/a"


async def test_extraction_runs_off_the_network_loop(site, monkeypatch):
    reading, finish = threading.Event(), threading.Event()
    monkeypatch.setattr(RawDocument, "read", lambda document: (reading.set(), finish.wait(20)))
    slow = asyncio.create_task(local().afetch(site.serve("/a", ARTICLE)))
    await asyncio.to_thread(reading.wait, 20)
    assert (await Vendor().client("tavily").asearch("q")).count == 5
    assert not slow.done()
    finish.set()
    assert (await slow).reason == "bad_reply"  # the stand-in read nothing


def test_every_member_of_a_gzip_body_is_read(site):
    body = gzip.compress(b"first ") + gzip.compress(b"second") + b"\0\0"
    url = site.serve("/a", body, type="text/plain", headers={"content-encoding": "gzip"})
    assert local().fetch(url).text == "first second"


def test_a_redirect_in_latin_1_is_followed(site):
    site.serve("/caf%E9", ARTICLE)
    assert local().fetch(site.serve("/a", status=302, headers={"location": "/café"})).title == "Tides"


def test_ranking_is_inside_the_deadline(site, monkeypatch):
    monkeypatch.setattr("openclaw_tools.fetch.passages.Ranking", lambda *arguments: site.stopping.wait(30))
    client, url = local(timeout=2), site.serve("/a", LONG[:30_000])
    assert client.fetch(url, query="ferry").reason == "timeout"
    assert client.fetch(url).cached


def test_the_reranker_serves_a_query(site):
    shortlists = []

    def rerank(query, passages):
        shortlists.append(passages)
        raise RuntimeError

    page = local(keywords={"rerank": rerank}).fetch(site.serve("/a", LONG), query="ferry 7", max_chars=900)
    assert (len(shortlists), "reranker failed" in page.notes[0], "Ferry" in page.text) == (1, True, True)


def test_a_paced_batch_waits_outside_its_deadlines(site):
    site.serve("*", ARTICLE)
    client, started = local(2, {"rate_limit": {"web_fetch": 10}}), time.monotonic()
    pages = client.fetch_many([f"{site.url}/{number}" for number in range(35)], concurrency=35)
    assert ([page.kind for page in pages], time.monotonic() - started > 2) == (["page"] * 35, True)


@pytest.mark.parametrize("label", ["iso-8859-1", "us-ascii", "utf-16"])
@pytest.mark.parametrize("kind", ["application/json", "application/ld+json"])
def test_json_is_utf_8_whatever_its_header_says(site, kind, label):
    url = site.serve("/a", '{"city": "Zürich 東京"}'.encode(), type=f"{kind}; charset={label}")
    assert '"Zürich 東京"' in local().fetch(url).text


def test_json_that_is_not_utf_8_is_read_as_its_header_says(site):
    url = site.serve("/a", '{"city": "Zürich"}'.encode("latin-1"), type="application/json; charset=latin1")
    assert '"Zürich"' in local().fetch(url).text
