"""Beyond the main content: the rest of a page, its dates, its language, and where its address led."""

import re

import pytest

from langchain_openclaw import WebLoader
from openclaw_tools.fetch.urls import leads_to_front_page
from openclaw_tools.tools.definition import ToolDef
from tests.support.fetching import local

ARTICLE = "".join(
    f"<p>The museum's room {n} shows boats, ropes and the harbour's past.</p>" for n in range(60)
)
DATES = (
    "<meta property=article:published_time content=2018-03-08>"
    "<meta property=article:modified_time content=2024-03-02>"
)
PAGE = (
    f"<title>Museum</title>{DATES}<nav><a href=/shop>Shop</a></nav><main><h1>Museum</h1>{ARTICLE}</main>"
    "<footer><p>Opening hours: daily until 17:30. Run by Brekke.</p></footer>"
)


def test_full_has_what_the_main_content_leaves_out(site):
    client, url = local(), site.serve("/a", PAGE)
    main, full = client.fetch(url), client.fetch(url, extract_mode="full")
    assert ("17:30" in main.text, "17:30" in full.text, f"[Shop]({site.url}/shop)" in full.text) == (
        False,
        True,
        True,
    )
    assert (full.extract_mode, full.to_dict()["extractMode"]) == ("full", "markdown")
    assert site.seen[1].headers["accept"].startswith("text/html")
    assert WebLoader([url], client=client, extract_mode="full").load()[0].page_content == full.text
    mode = ToolDef("web_fetch", "web_fetch", client).schema["properties"]["extract_mode"]
    assert ("full" in mode["enum"], "full" in mode["description"]) == (True, True)


@pytest.mark.parametrize("max_chars", [300, 20_000])
@pytest.mark.parametrize(
    "query", ["opening hours", "What are the museum's opening hours?", "museum room boats harbour Brekke"]
)
def test_a_query_finds_its_words_in_the_part_that_was_left_out(site, query, max_chars):
    page = local().fetch(site.serve("/a", PAGE), query=query, max_chars=max_chars)
    assert ("17:30" in page.text, page.extract_mode, len(site.seen)) == (True, "full", 1)
    assert 'extract_mode="full"' in page.notes[0]


def test_the_rest_is_plain_text_if_that_was_asked_for(site):
    page = local().fetch(site.serve("/a", PAGE), query="opening hours", extract_mode="text")
    assert ("17:30" in page.text, "Shop" in page.text, "](" in page.text) == (True, True, False)


@pytest.mark.parametrize("word", ["Geb&uuml;hren", "<span>Ge</span>bühren", "Ge&shy;bühren", "GEBÜHREN"])
def test_a_word_that_was_left_out_is_found_however_the_markup_spells_it(site, word):
    page = local().fetch(site.serve("/a", PAGE.replace("Brekke", word)), query="Gebühr")
    assert page.extract_mode == "full"


@pytest.mark.parametrize("query", ["boats and ropes", "zebra crossing"])
def test_the_main_content_stays_if_the_rest_has_no_more_of_the_query(site, query):
    page = local().fetch(site.serve("/a", PAGE), query=query)
    assert ("17:30" in page.text, page.extract_mode, len(site.seen)) == (False, "markdown", 1)


@pytest.mark.parametrize(("cache_ttl", "downloads"), [(None, 1), (0, 2)])
def test_the_rest_costs_no_download_of_its_own(site, cache_ttl, downloads):
    client, url = local(keywords={"cache_ttl": cache_ttl}), site.serve("/a", PAGE)
    client.fetch(url)
    assert ("17:30" in client.fetch(url, query="opening hours").text, len(site.seen)) == (True, downloads)


def test_a_stored_page_is_downloaded_once_more_for_the_rest_and_stands_if_that_fails(site, tmp_path):
    first, later = (local(keywords={"cache": tmp_path / "cache.db"}) for _ in range(2))
    url, gone = site.serve("/a", PAGE), site.serve("/b", PAGE)
    first.fetch_many([url, gone])
    assert all("17:30" in later.fetch(url, query=query).text for query in ("opening hours", "Brekke"))
    assert len(site.seen) == 3
    site.serve("/b", "Gone", status=410)
    assert later.fetch(gone, query="opening hours").text == first.fetch(gone).text


@pytest.mark.parametrize(("body", "kind"), [("<p>One moment.", "text/html"), ("", None)])
def test_the_refresh_header_is_followed_as_the_tag_is(site, body, kind):
    target = site.serve("/a", PAGE)
    assert (
        local().fetch(site.serve("/b", body, type=kind, headers={"Refresh": "3; url=/a"})).final_url == target
    )


def test_a_page_with_content_outlasts_its_delayed_refresh(site):
    url = site.serve("/a", PAGE, headers={"Refresh": "600; url=/signed-out"})
    assert local().fetch(url).final_url == url


def test_a_name_that_is_not_on_the_page_is_noted(site):
    page = local().fetch(site.serve("/a", PAGE), query="boats of Zorblax", max_chars=300)
    assert 'Not found on the page: "Zorblax".' in page.notes


def test_both_dates_are_labelled_and_stored(site, tmp_path):
    url = site.serve("/a", PAGE)
    client, later = (local(keywords={"cache": tmp_path / "cache.db"}) for _ in range(2))
    for page in client.fetch(url), later.fetch(url):
        assert (page.published, page.updated) == ("2018-03-08", "2024-03-02")
        assert "Published 2018-03-08 | Updated 2024-03-02" in page.to_text()
    assert page.cached
    assert WebLoader([url], client=client).load()[0].metadata["updated"] == "2024-03-02"


def test_one_day_is_shown_once(site):
    assert "Updated" not in str(local().fetch(site.serve("/a", PAGE.replace("2024-03-02", "2018-03-08"))))


@pytest.mark.parametrize("name", ["Accept-Language", "accept-language"])
def test_accept_language_can_be_set(site, name):
    page = local(headers={name: "de-CH,de;q=0.9"}).fetch(site.serve("/a", PAGE))
    assert (site.seen[0].headers.get_all("accept-language"), page.private) == (["de-CH,de;q=0.9"], False)


def test_tokens_that_are_also_code_stay_readable(site):
    page = local().fetch(site.serve("/a", f"{ARTICLE}<pre>&lt;s&gt;[INST] hi [/INST]&lt;/s&gt;</pre>"))
    assert "<s >[INST ] hi [/INST ]</s >" in page.to_text()


ROWS = "".join(f"<tr><td><a href=/t{n}>Town{n}</a><td>{n}<td>{2 * n}" for n in range(400))
TABLE = (
    f"<h1>Census</h1><table><tr><th rowspan=2>Town<th colspan=2>Population<tr><th>2010<th>2020{ROWS}</table>"
)


def test_the_rows_that_a_passage_lacks_are_at_the_offset_that_it_gives(site):
    client, url = local(), site.serve("/a", TABLE)
    text = client.fetch(url, query="Town200", max_chars=700).text
    assert "| Town | Population 2010 | Population 2020 |" in text
    count, offset = map(int, re.findall(r"\((\d+) more rows at offset=(\d+)\)", text)[-1])
    rest = client.fetch(url, offset=offset).text.splitlines()
    assert (len(rest), rest[0][:10]) == (count, f"| [Town{400 - count}")


def test_a_cut_in_a_table_counts_the_rows_that_are_not_whole(site):
    client, url = local(), site.serve("/a", f"{ARTICLE}{TABLE}{ARTICLE}")
    whole = client.fetch(url, max_chars=20_000).text
    row_ends = [row.end() for row in re.finditer(r"\| \[Town.*", whole)]
    for cut in range(whole.index("| Town |"), row_ends[2]):
        missing = 400 - sum(end <= cut for end in row_ends)
        assert f" {missing} more rows" in client.fetch(url, max_chars=cut).notes[0]
    assert "table" not in client.fetch(url, max_chars=200).notes[0]


@pytest.mark.parametrize(
    ("asked", "final", "expected"),
    [
        ("a.org/2019/tides", "a.org/", True),
        ("a.org/tides.html", "www.a.org/index.php?from=404", True),
        ("a.org/de/tides", "a.org/de-CH/", True),
        ("old.org/news/tides", "new.org/home", True),
        ("a.org/", "a.org/en/", False),
        ("a.org/index.html", "a.org/", False),
        ("a.org/tides", "a.org/news/tides", False),
        ("a.org/tides", "a.org/?p=12", False),
        ("a.org/tides", "a.org/#/tides", False),
        ("a.org/products/ai", "a.org/ai", False),
        ("short.example/x7Yq", "a.org/", False),
        ("a.org/docs/latest", "docs.a.org/", False),
    ],
)
def test_what_counts_as_landing_on_the_front_page(asked, final, expected):
    assert leads_to_front_page(f"https://{asked}", f"https://{final}") is expected


def test_a_fetch_that_lands_on_the_front_page_says_so(site):
    site.serve("/", PAGE)
    page = local().fetch(site.serve("/2019/tides", status=301, headers={"location": "/"}))
    assert "front page" in page.notes[0]
