import httpx
import pytest
from markdown_it import MarkdownIt

from openclaw_tools import Citation, WebClient, check_citations

A, B = "https://a.org/tides", "https://en.wikipedia.org/wiki/Tide_(sea)"
SOURCES = [Citation(A, "Tides"), Citation(B), Citation("https://c.org/?id=1&utm_source=openai")]


@pytest.mark.parametrize(
    ("text", "numbered"),
    [
        (f"At six ({A}).", "At six ([1])."),
        (f"See {B}, {A}. Again: **{B}**!", "See [1], [2]. Again: **[1]**!"),
        (f'See [the [new] table]({A}#six "Title").', "See the [new] table [1]."),
        (f"[{A}]({A}) [[7]]({B}) [3]({A})", "[1] [2] [1]"),
        (f"In [1999]({A}).", "In 1999 [1]."),
        (f"<{A}> `{B}` [{A}]", "[1] [2] [[1]]"),
        (f"{A}/?utm_medium=x&fbclid=1 HTTP://WWW.A.ORG/tides", "[1] [1]"),
        ("https://c.org/?id=1", "[1]"),
        ("https://en.wikipedia.org/wiki/Tide_%28sea%29", "[1]"),
        (f"六点（{A}）。见{A}。", "六点（[1]）。见[1]。"),
        (f"Run `curl {A}`:\n```\ncurl {A}\n```\n{B}", f"Run `curl {A}`:\n```\ncurl {A}\n```\n[1]"),
    ],
)
def test_links_to_sources_become_numbers(text, numbered):
    answer = check_citations(text, SOURCES)
    assert (answer.text, answer.unseen) == (numbered, ())


def test_an_address_that_no_tool_returned_is_reported_and_left():
    text = f"[Made up](https://a.org/other), https://c.org/?id=2. And {A}; https://a.org/other"
    answer = check_citations(text, SOURCES)
    assert answer.unseen == ("https://a.org/other", "https://c.org/?id=2")
    assert (answer.text, answer.sources) == (text.replace(A, "[1]"), (SOURCES[0],))


def test_the_two_addresses_of_a_redirect_are_one_page():
    def site(request):
        if request.url.path == "/old":
            return httpx.Response(301, headers={"location": A})
        return httpx.Response(200, html="<title>Tides</title><p>High water is at six.")

    page = WebClient(transport=httpx.MockTransport(site)).fetch("https://a.org/old")
    answer = check_citations(f"https://a.org/old {A}", ["https://a.org/old", A, page])
    assert answer.to_markdown() == f"[1] [1]\n\n1. [Tides]({A})"


def test_a_title_cannot_become_markup():
    answer = check_citations(B, [Citation(B, "a](https://evil.example) <img src=x>\n# ![b](c)")])
    html = MarkdownIt().render(answer.to_markdown())
    assert (html.count("<a "), "<img" in html, "<h1" in html) == (1, False, False)


@pytest.mark.parametrize("arguments", [(["text"], []), ("text", [{"url": A}])])
def test_misuse_is_named(arguments):
    with pytest.raises(TypeError, match="Pass"):
        check_citations(*arguments)
