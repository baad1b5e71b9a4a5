"""What search and read says of the pages behind its hits, with a provider and sites on loopback."""

import pytest

from langchain_openclaw import WebSearchRetriever, WebSearchTool
from openclaw_tools import WebClient

ARTICLE = "".join(f"<p>Paragraph {n} is about boats, ropes and the spring tide.</p>" for n in range(60))


def client(site, *paths):
    hits = [{"title": "A hit", "url": site.url + path, "content": f"Snippet of {path}."} for path in paths]
    site.serve("/search", {"results": hits})
    return WebClient("searxng", base_url=site.url, private_hosts=["127.0.0.1"], config={})


def test_a_hit_that_is_not_the_page_keeps_its_snippet_and_gets_a_note(site):
    site.serve("/", f"<h1>Welcome</h1>{ARTICLE}")
    site.serve("/2019/tides", status=302, headers={"location": "/"})
    site.serve(
        "/soft", "<title>404 - Page not found</title><h1>404 - Page not found</h1><p>Sorry, it is gone."
    )
    site.serve("/good", ARTICLE)
    out = client(site, "/2019/tides", "/soft", "/good").search("spring tide", fetch_pages=True)
    assert [(row.fetched, row.snippet) for row in out.results[:2]] == [
        (False, "Snippet of /2019/tides."),
        (False, "Snippet of /soft."),
    ]
    assert "1 (it leads to the front page of the site), 2 (bad_reply)" in out.notes[0]
    assert out.results[2].snippet.startswith("Snippet of /good.\n\n[From the page]\n\nParagraph 0")


def test_a_name_that_is_on_none_of_the_pages_is_noted(site):
    site.serve("/a", ARTICLE)
    site.serve("/b", f"{ARTICLE}<p>It is highest in Bergen.")
    web, query = client(site, "/a", "/b"), "spring tide in Bergen and Zorblax"
    (note,) = web.search(query, fetch_pages=True).notes
    assert ('"Zorblax"' in note, "Bergen" in note) == (True, False)
    assert WebSearchRetriever(client=web, fetch_pages=True).invoke(query)[0].metadata["notes"] == note
    assert web.search(query, max_chars=500).notes == ()


def test_a_read_row_has_both_dates(site):
    dates = {"published": "2018-03-08", "modified": "2024-03-02"}
    site.serve(
        "/a", "".join(f"<meta property=article:{k}_time content={v}>" for k, v in dates.items()) + ARTICLE
    )
    web = client(site, "/a")
    assert f"{site.url}/a Published 2018-03-08 | Updated 2024-03-02" in str(
        web.search("tide", fetch_pages=True)
    )
    assert (
        WebSearchRetriever(client=web, fetch_pages=True).invoke("tide")[0].metadata["updated"] == "2024-03-02"
    )


def test_the_language_of_a_search_is_asked_of_its_hits(site):
    site.routes["/a"] = lambda handler: handler.reply(
        f"<p>Tide in {handler.headers['accept-language']}.{ARTICLE}"
    )
    web = client(site, "/a")
    for language, header in {None: "en-US,", "de": "de,", "pt-BR": "pt-br,pt;", "en": "en-US,"}.items():
        assert (
            f"Tide in {header}" in web.search("tide", language=language, fetch_pages=True).results[0].snippet
        )
    assert sum(seen.path == "/a" for seen in site.seen) == 3


@pytest.mark.parametrize(
    ("pages", "told"), [(True, "read the pages found"), (2, "read the top 2"), (False, "web. Cite")]
)
def test_the_description_says_when_pages_are_read(site, pages, told):
    assert told in WebSearchTool(client=client(site), fetch_pages=pages).description
