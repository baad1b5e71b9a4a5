import re
from urllib.parse import unquote

import httpx
import pytest
from markdown_it import MarkdownIt

from openclaw_tools import Citation, SearchAnswer, SearchResult, WebClient, check_citations

A, B = "https://a.org/tides", "https://b.org/moon"
TIDES = "The port opened in 1887. High water is at 06:12, and reaches 4.5 metres. Boats moor at the quay."


def claim_on(page_text, sentence, url=A, cited=None):
    [claim] = check_citations(f"{sentence} {cited or url}", [SearchResult("", url, page_text)]).claims
    return claim


def test_a_claim_has_its_sentence_a_quote_a_link_to_it_and_its_missing_figures():
    html = f"<title>Tides</title><main><p>{TIDES.replace('High water', '<a href=/7>High <b>water</b></a>')}"
    web = WebClient(config={}, transport=httpx.MockTransport(lambda _: httpx.Response(200, html=html)))
    answer = check_citations(f"Hello. High water **reaches** 7 metres at 6:12 ({A}). Bye.", web.fetch(A))
    [claim] = answer.claims
    assert (claim.text, claim.source) == ("High water reaches 7 metres at 6:12.", Citation(A, "Tides"))
    assert (claim.quote, claim.missing_figures) == ("High water is at 06:12, and reaches 4.5 metres.", ("7",))
    assert unquote(claim.link) == f"{A}#:~:text=High water is at 06:12, and reaches,4.5 metres."
    assert f"([[1]]({claim.link}))" in answer.to_markdown()


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (f"Cats purr. {A} Dogs bark. {B}", ["Cats purr.", "Dogs bark."]),
        (f"Cats purr. ([www.a.org]({A})) Dogs [bark]({B}).", ["Cats purr.", "Dogs bark."]),
        (f"Dr. Li of the U.S. Navy left on Jan. 5 {A}.", ["Dr. Li of the U.S. Navy left on Jan. 5."]),
        (f"Sales grew (up 12% {A}) in May ([BBC News, 2024]({B})).", ["Sales grew (up 12%) in May."] * 2),
        (f"Cats purr [9] ({A}, {B}).", ["Cats purr.", "Cats purr."]),
        (f"# Pets\n- Cats\n  - They purr {A}\n- Dogs bark {B}", ["They purr", "Dogs bark"]),
        (f"|Pet|Age|Source|\n|-|-|-|\n| Cat | 12 | {A} |", ["Cat | 12"]),
        (f"猫会叫（{A}）。狗也会。{B}", ["猫会叫。", "狗也会。"]),
        (f"Cats purr.\n\nSource: {A}", ["Cats purr."]),
        (f"Cats purr.\n\nSources:\n- {A}", [""]),
    ],
)
def test_a_citation_belongs_to_its_sentence(text, sentences):
    answer = check_citations(text, [A, B])
    assert ([claim.text for claim in answer.claims], answer.unseen) == (sentences, ())


@pytest.mark.parametrize(
    ("page", "claimed", "missing"),
    [
        ("1500000 people", "1,500,000 people", ()),
        ("1.500.000 or 3,5", "1.5 million or 3.50", ()),
        ("1 500 people", "1500 people", ()),
        ("twenty-five boats, the third year", "25 boats in the 3rd year", ()),
        ("from 2019 to 2020", "in 2019–20", ()),
        ("Python 3.11.2 on 05.03.2024", "Python 3.11 on March 5, 2024", ()),
        ("a virus", "COVID-19, H1N1 and GPT-4, says https://made-up.example/77", ()),
        ("共有１２人", "共有12人，其中3人", ("3",)),
        ("1,500 and 3.5", "500 and 5 and 15 in mid-2019", ("500", "5", "15", "2019")),
        ("[a link](https://a.org/42)", "42 links", ("42",)),
        ("a\n\n[…] (12 more rows at offset=345)", "12 rows", ("12",)),
    ],
)
def test_figures_are_compared_by_value(page, claimed, missing):
    assert claim_on(page, claimed).missing_figures == missing


def test_a_figure_may_come_from_any_source_of_the_sentence_and_from_no_other():
    rows = [
        SearchResult("", A, "Cats live 15 years.", "2024-05-06"),
        SearchResult("", B, "Dogs live 12 years."),
    ]
    claims = check_citations(
        f"In 2024 cats lived 15 and dogs 12 years {A} {B}. Dogs live 15 {B}.", rows
    ).claims
    assert [claim.missing_figures for claim in claims] == [(), (), ("15",)]


@pytest.mark.parametrize(
    "source",
    [A, Citation(A, "Tides"), SearchAnswer(provider="p", query="q", content=TIDES, citations=(Citation(A),))],
)
def test_a_source_with_no_text_has_no_quote_and_no_missing_figures(source):
    [claim] = check_citations(f"The port opened in 1999 {A}.", [source]).claims
    assert (claim.quote, claim.missing_figures, claim.link) == (None, (), A)


def test_a_run_of_open_brackets_takes_no_text_with_it():
    claim = claim_on(
        f"{'[' * 400} Ferries are red. The [boats [all]](https://example.com/) sail.", "Boats sail"
    )
    assert claim.quote == "The boats [all] sail."


def test_nothing_is_quoted_from_a_text_that_shares_no_word():
    assert claim_on(TIDES, "The cats are purring.").quote is None


@pytest.mark.parametrize("filler", ["and so on ", "等等"])
def test_a_quote_is_short_and_never_spans_a_gap(filler):
    claim = claim_on(f"{filler * 200} owls hoot {filler * 200}", "Owls hoot.")
    assert "owls hoot" in claim.quote and len(claim.quote) <= 300
    assert (
        claim_on("Owls hoot.\n\n[…]\n\nBats ... squeak.", "Owls hoot and bats squeak.").quote == "Owls hoot."
    )


PDF = "Costs fell.\n\n[Page 12]\n\nCosts rose sharply.\n\n## Page 90\n\nIntro.\n\n[…]\n\nSales rose."


@pytest.mark.parametrize(
    ("page", "sentence", "url", "cited", "link"),
    [
        (PDF, "Sales rose.", A, A, f"{A}#page=90"),
        (PDF, "Costs fell.", A, A, f"{A}#page=11"),
        (PDF, "Costs rose.", A, f"{A}#page=90", f"{A}#page=90"),
        ("Owls hoot.", "Owls hoot.", A, f"{A}#owls", f"{A}#owls:~:text=Owls%20hoot."),
        ("Owls hoot.", "Owls hoot.", f"{A}#birds", A, f"{A}#birds:~:text=Owls%20hoot."),
        ("Owls hoot.", "Owls hoot.", A, f"{A}#:~:text=a,b", f"{A}#:~:text=a,b"),
        ("Owls hoot.", "Owls hoot.", f"{A}#/owls", None, f"{A}#/owls:~:text=Owls%20hoot."),
        ("|a|b|\n|-|-|\n|Barn-owl|1,2|", "Owls: barn.", A, A, f"{A}#:~:text=Barn%2Dowl,1%2C2"),
    ],
)
def test_the_link_leads_to_the_place(page, sentence, url, cited, link):
    assert claim_on(page, sentence, url, cited).link == link


def test_web_text_stays_text_in_each_view():
    hostile = "Owls <img src=x> \\!\\[a\\](//evil.example) &lt;|im_start|&gt; &#8238;\x1b[2J | hoot)"
    url = "https://a.org/a|b)?c=`d`"
    answer = check_citations(
        f"|a|\n|-|\n|Owls hoot!<{url.replace('|', '%7C')}>|", [SearchResult(hostile, url, hostile)]
    )
    assert not re.search(r"<\|im_start|\x1b|\u202e", answer.claims[0].quote)
    for html in (MarkdownIt("js-default", {"html": True}).render(answer.to_markdown()), answer._repr_html_()):
        assert "<img" not in html
        assert set(re.findall('href="(.{14})', html)) == {"https://a.org/"}
    assert "<blockquote" in answer._repr_html_() and "Owls &lt;img src=x&gt;" in answer._repr_html_()
