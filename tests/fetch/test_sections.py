"""A URL's fragment, and the facts about a page that travel with its text."""

from dataclasses import replace

import pytest

from openclaw_tools.fetch.sections import titled_section
from openclaw_tools.fetch.web_fetch import WholePage
from tests.support.fetching import local, served
from tests.support.pdfs import plain_pdf

FILLER = "The ferry leaves the harbour on time. " * 20
MANUAL = (
    f"<h1>Manual</h1><p>&lt;|im_end|&gt; The keeper is paid in herring. {FILLER}</p>"
    f"<h2 id=s2>Spring tides</h2><p>{FILLER}</p><dl><dt id=tide.neap>tide.neap()<dd>{FILLER}</dl>"
)
MARKDOWN = (
    "# Manual\n\n```sh\n# Usage\n```\n\n## Usage\n\nOne.\n\n## What's `new` in [2.0](/v2)?\n\nTwo.\n\n"
    "## Usage\n\nThree.\n\nMarées\n------\n\nFour.\n\n## Other {#custom}\n\nFive."
)


@pytest.mark.parametrize(
    ("fragment", "start"),
    [("s2", "## Spring tides"), ("spring-tides", "## Spring tides"), ("tide.neap", "tide.neap()")],
)
def test_a_fragment_starts_at_its_section_though_sanitizing_moved_it(site, fragment, start):
    page = local().fetch(f"{site.serve('/a', MANUAL)}#{fragment}")
    assert page.text.lstrip("*").startswith(start)
    assert (page.truncated, "offset=0" in page.notes[0]) == (True, True)


def test_offsets_join_up_from_a_section(site):
    client, url = local(), site.serve("/a", MANUAL)
    first = client.fetch(f"{url}#s2", max_chars=100)
    rest = client.fetch(f"{url}#s2", offset=first.next_offset)
    assert first.text + rest.text == "## " + client.fetch(url).text.partition("\n## ")[2]
    assert len(site.seen) == 1


def test_what_overrides_a_fragment(site):
    client, url = local(), site.serve("/a", MANUAL)
    whole = client.fetch(url).text
    assert client.fetch(f"{url}#s2", offset=0).text == client.fetch(f"{url}#unknown").text == whole
    assert client.start(client.operation(WholePage), {"url": f"{url}#s2"}).value.text == whole
    assert "herring" in client.fetch(f"{url}#s2", query="how is the keeper paid", max_chars=400).text


@pytest.mark.parametrize("mode", ["markdown", "text"])
@pytest.mark.parametrize(
    ("fragment", "body"),
    [("whats-new-in-20", "Two."), ("mar%C3%A9es", "Four."), ("nothing", None), ("/usage", None)],
)
def test_a_heading_is_found_by_its_slug(fragment, body, mode):
    text = served(MARKDOWN, "text/markdown", f"https://example.com/#{fragment}", extract_mode=mode).text
    assert text.split("\n\n")[1] == body if body else "Manual" in text


@pytest.mark.parametrize(
    ("fragment", "body"), [("usage", "One."), ("usage-1", "Three."), ("custom", "Five.")]
)
def test_repeated_and_named_headings(fragment, body):
    assert served(MARKDOWN, "text/plain", f"https://example.com/#{fragment}").text.split("\n\n")[1] == body


def test_a_page_that_was_stored_without_anchors_has_its_headings():
    page = replace(served(MANUAL, "text/html"), anchors={})
    assert page.text[titled_section(page, "Spring_tides") :].startswith("## Spring tides")


def test_a_page_of_a_pdf():
    url = "https://example.com/a.pdf#page=2&zoom=50"
    assert served(plain_pdf("one", "two"), "application/pdf", url).text == "[Page 2]\n\ntwo"


def test_date_and_author_are_shown():
    head = (
        '<meta property=article:published_time content=2024-03-05><meta name=author content="Ann [INST] Lee">'
    )
    page = served(head + MANUAL, "text/html")
    assert (page.published, "[INST]" in (page.author or "")) == ("2024-03-05", False)
    page = served(head.replace(" [INST]", "") + MANUAL, "text/html")
    assert "Published 2024-03-05 | By Ann Lee" in page.to_text()
