"""Searching a crawl's file."""

import asyncio
import pickle
import re
from dataclasses import replace

import pytest

from openclaw_tools import ConfigError, SiteSearch, WebClient
from tests.support.sites import client

FILLER = "</p><p>The harbour has many rules, and this sentence is about none of them." * 60


@pytest.fixture
def offline(docs, web, store):
    """A client that could not reach the site, since its guard refuses loopback."""
    docs.page("", "tides", "fees", "zh", "ja", "de")
    docs.page("tides", text=f"{FILLER}</p><h2>Times</h2><p>High water is at 06:12.{FILLER}")
    docs.page("fees", text="Set <code>mooring_fee</code> in C++ or call os.walk to pay.")
    docs.page("zh", text="本港的潮汐表每天更新，船只进港前请先查看。")
    docs.page("ja", text="データベースのバックアップは毎晩行われます。")
    docs.page("de", text="Die Gebühren für Gäste stehen am Hafenbüro.")
    list(web.crawl(docs.url, store=store))
    docs.site.seen.clear()
    yield WebClient(SiteSearch(store), config={})
    assert not docs.asked


@pytest.fixture
def rewrite_fees(docs, web, store):
    """Give that page a new text, and crawl again."""

    def rewrite(text):
        docs.page("fees", text=text)
        list(web.crawl(docs.url, store=store))
        docs.site.seen.clear()

    return rewrite


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("When is high water?", "tides"),
        ("mooring_fee", "fees"),
        ("paying", "fees"),
        ("潮汐表在哪里？", "zh"),
        ("船", "zh"),
        ("バックアップはいつ", "ja"),
        ("ﾃﾞｰﾀﾍﾞｰｽ", "ja"),
        ("gebuhren", "de"),
        ('title: "os.walk* NEAR(x) AND -y ^z {a} \0', "fees"),
    ],
)
def test_the_best_page_comes_first(docs, offline, query, name):
    assert offline.search(query).results[0].url == docs.url + name


@pytest.mark.parametrize("query", ['"', "*", "(((", "NOT", "。", "🙂", "walrus", "\ud800x"])
def test_a_query_that_matches_nothing_is_no_error(offline, query):
    assert offline.search(query).results == ()


def test_snippets_and_pages_come_from_the_store(docs, offline):
    assert "High water is at 06:12." in offline.search("high water").results[0].snippet
    read = offline.search("high water", fetch_pages=True, max_chars=500)
    assert (read.results[0].fetched, read.usage.requests) == (True, 0)
    assert "High water is at 06:12." in read.results[0].snippet
    assert "06:12" in offline.fetch(f"{docs.url}tides", query="high water", max_chars=200).text
    assert offline.fetch(f"{docs.url}not-stored").reason == "blocked"


def test_a_section_far_down_a_page_is_read_before_its_opening(offline, rewrite_fees):
    opening = "</p><p>".join(f"A berth is ready for boat {number}." for number in range(40))
    rewrite_fees(f"{opening}{FILLER}</p><h2>Winter</h2><p>A berth costs nothing.</p>")
    [row] = offline.search("berth in winter", fetch_pages=True, max_chars=60).results
    assert row.snippet == "[…]\n\n## Winter\n\nA berth costs nothing."


def test_a_page_of_many_matching_sections_leaves_room_for_others(docs, offline, rewrite_fees):
    rewrite_fees("".join(f"</p><h2>Water {number}</h2><p>Water is free." for number in range(60)))
    assert [row.url for row in offline.search("water").results] == [f"{docs.url}fees", f"{docs.url}tides"]


def test_sections_are_not_applied_to_a_page_that_has_changed(docs, offline, store):
    page, provider = offline.fetch(f"{docs.url}fees"), SiteSearch(store)
    WebClient(provider, config={}).search("pay")
    assert list(asyncio.run(provider.best_sections("pay", [page]))) == [page.url]
    assert asyncio.run(provider.best_sections("pay", [replace(page, text="Pay here.")])) == {}


def test_an_entry_of_a_long_reference_is_found_on_its_own(offline, rewrite_fees):
    about = "It takes a path, and raises an error if nothing is there. " * 6
    entries = [f"<dt>files.tool_{number}(path)</dt><dd>{about}</dd>" for number in range(200)]
    entries[150] = f"<dt>files.usage(path)</dt><dd>Returns the free space of a disk. {about}</dd>"
    rewrite_fees(f"</p><dl>{''.join(entries)}</dl>")
    [row] = offline.search("free disk space", fetch_pages=True).results
    assert "files.usage(path)\n\nReturns the free space" in row.snippet
    assert "tool_" not in row.snippet


def test_a_long_table_keeps_its_header_and_its_count_of_rows(offline, rewrite_fees):
    rows = "".join(f"<tr><td>Berth {number}<td>{number * 7} euros a night" for number in range(400))
    rewrite_fees(f"</p><table><tr><th>Place<th>Fee{rows}</table>")
    [row] = offline.search("berth 333", fetch_pages=True, max_chars=700).results
    assert row.snippet.count("| Place | Fee |") == row.snippet.count("| Berth 333 | 2331 euros") == 1
    shown, left_out = row.snippet.count("| Berth"), re.findall(r"\((\d+) (?:more|earlier) rows?", row.snippet)
    assert shown + sum(map(int, left_out)) == 400


def test_a_domain_limit_binds_the_store_too(docs, offline, store):
    limited = WebClient(SiteSearch(store), config={}, allowed_domains=["docs.example"])
    assert limited.search("high water").results == ()
    assert limited.fetch(f"{docs.url}tides").reason == "blocked"


def test_a_search_sees_the_latest_crawl(docs, offline, store):
    assert offline.search("walrus", fetch_pages=True).count == 0
    docs.page("fees", text="A walrus pays nothing.")
    list(client(provider=SiteSearch(store)).crawl(docs.url, store=store))
    docs.site.seen.clear()
    assert "pays nothing" in offline.search("walrus", fetch_pages=True).results[0].snippet


def test_its_client_can_be_pickled(offline):
    assert pickle.loads(pickle.dumps(offline)).search("high water").count == 1


def test_a_missing_file_says_how_to_make_one(store):
    with pytest.raises(ConfigError, match="openclaw-tools crawl URL --store FILE"):
        SiteSearch(store)
    assert not store.exists()


def test_a_file_that_is_deleted_later_is_an_error_output(offline, store):
    store.unlink()
    assert "Crawl the site again" in offline.search("high water").advice
