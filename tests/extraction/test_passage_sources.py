"""Several pages at once: their shares, their snippets and a reranker's scores."""

import math

import pytest

from openclaw_tools.extraction.passages import Candidate, Ranking

FACT = "The lighthouse keeper was paid 412 crowns."
QUERY = "lighthouse keeper pay"


def prose(name, sentences=4):
    return " ".join(
        f"The {name} committee met on day {day} and went through its usual business."
        for day in range(sentences)
    )


def page(name, middle=""):
    paragraphs = [prose(f"{name}{number}") for number in range(40)]
    return "\n\n".join(filter(None, [*paragraphs[:20], middle, *paragraphs[20:]]))


def test_the_page_with_the_fact_gets_the_room_whatever_its_rank():
    sources = [*(Candidate(page(name, "A keeper came.")) for name in "abcd"), Candidate(page("e", FACT))]
    excerpts = Ranking(sources, QUERY).select(60)
    assert excerpts[:4] == [""] * 4
    assert FACT in excerpts[4]


def test_the_search_order_decides_between_equals():
    first, second = Ranking([Candidate(page("a", FACT)), Candidate(page("b", FACT))], QUERY).select(60)
    assert FACT in first
    assert not second


def test_one_page_does_not_take_all_when_another_matches_as_well():
    sources = [Candidate(f"{FACT}\n\n" * 100), Candidate(f"{FACT}\n\n" * 100)]
    assert all(FACT in excerpt for excerpt in Ranking(sources, QUERY).select(1000))


def test_no_match_gives_the_start_of_every_page():
    excerpts = Ranking([Candidate(page(name)) for name in "abcde"], "zebra").select(1000)
    assert [excerpt[:7] for excerpt in excerpts] == [f"The {name}0 " for name in "abcde"]


def test_no_sources():
    ranking = Ranking([], QUERY)
    assert (ranking.matched, ranking.shortlist(), ranking.select(100, [])) == (False, [], [])


def test_every_snippet_is_kept():
    sources = [
        Candidate(page("a", FACT), snippet="Wages rose."),
        Candidate("", snippet="A lighthouse."),
        Candidate(""),
    ]
    read, unread, empty = Ranking(sources, QUERY).select(300)
    assert read.startswith("Wages rose.\n\n[From the page]\n\n")
    assert FACT in read
    assert (unread, empty) == ("A lighthouse.", "")


def test_a_snippet_alone_can_match():
    assert Ranking([Candidate(page("a"), snippet=FACT)], QUERY).matched


def test_snippets_of_unread_pages_that_just_fit_are_not_shortened():
    sources = [Candidate("", snippet=prose(name)) for name in "abc"]
    assert Ranking(sources, QUERY).select(3 * len(prose("a"))) == [prose(name) for name in "abc"]


def test_snippets_that_would_fit_do_not_crowd_out_the_passages():
    sources = [Candidate(page(name, FACT), snippet=prose("vendor", 16)) for name in "abcde"]
    assert sum(len(source.snippet) for source in sources) < 6000
    parts = [text.split("[From the page]") for text in Ranking(sources, QUERY).select(6000)]
    assert all(snippet.startswith("The vendor") and FACT in passages for snippet, passages in parts)
    assert sum(len(passages) for _, passages in parts) > 2700


@pytest.mark.parametrize("max_chars", [400, 100_000])
@pytest.mark.parametrize(
    "snippet",
    [
        FACT,
        "keeper was paid 412 crowns. He left",
        "... was paid 412 crowns ... left in the spring …",
        f"Pay. {FACT}",
    ],
)
def test_a_snippet_on_the_page_is_not_shown_twice(snippet, max_chars):
    text = page("a", f"Pay.\n\n{FACT.replace('paid', '**paid**')}\n\nHe left in the spring.")
    (excerpt,) = Ranking([Candidate(text, snippet=snippet)], QUERY).select(max_chars)
    assert excerpt.count("412 crowns") == 1
    assert "He left in the spring." in excerpt


def test_a_page_adds_only_what_its_snippet_lacks():
    source = Candidate(page("a", FACT), snippet=f"{FACT} Only the vendor says this.")
    (excerpt,) = Ranking([source], QUERY).select(2000)
    assert excerpt.startswith(source.snippet)
    assert excerpt.count(FACT) == 1


def test_long_snippets_keep_their_best_sentences_and_leave_room_for_the_pages():
    def snippet(name):
        return f"{prose(name, 19)} The {name} lighthouse is red. {prose('last', 2)}"

    sources = [Candidate(page(name), snippet=snippet(name)) for name in "abc"]
    sources += [Candidate("", snippet=snippet("d")), Candidate(page("e", FACT), snippet=snippet("e"))]
    excerpts = Ranking(sources, QUERY).select(6000)
    assert 5700 < sum(map(len, excerpts)) <= 6000
    assert all(f"The {name} lighthouse is red." in text for name, text in zip("abcde", excerpts, strict=True))
    assert FACT in excerpts[4]
    assert min(map(len, excerpts)) > 550


def test_a_short_snippet_is_not_cut_for_a_long_one():
    sources = [Candidate("", snippet=prose("a", 50)), Candidate(page("b"), snippet=prose("b", 5))]
    assert prose("b", 5) in Ranking(sources, QUERY).select(1000)[1]


@pytest.mark.parametrize(
    ("query", "missing"),
    [
        ("What did the Zorblax keeper earn in Oslo?", ["Zorblax"]),
        ("Zorblax keeper pay", ["Zorblax"]),
        ("pay in Bergen, Tromsø and Narvik", []),
        ("keeper of Python 3.15 or Python 3.11", ["3.15"]),
        ("gpt-5 and GPT-4 in 1850", ["gpt-5"]),
        ("os.fwalk, pathlib.Path.glob and --frobnicate", ["os.fwalk", "--frobnicate"]),
        ("what is 'zorblax' on an iPad", ["zorblax", "iPad"]),
        ("COVID19 in OSLO", []),
        ("Explain the salary of zebras", []),
        ("Welche keeper?", []),
        ("keeper site:example.com -Zorblax OR pay", []),
    ],
)
def test_names_that_are_nowhere(query, missing):
    text = f"{FACT} Oslo's Python 3.11 has GPT‑4, 5 pathlib objects with Path.glob, and COVID-19."
    sources = [Candidate(text, "Bergen", "Tromsø"), Candidate("", "Narvik")]
    assert Ranking(sources, query).missing_names() == missing


def test_the_shortlist_is_plain_text_under_its_heading():
    text = f"# Guide\n\n{page('a')}\n\n## Wages\n\nThe [lighthouse](https://example.com) paid well."
    shortlist = Ranking([Candidate(text, "Guide")], "lighthouse").shortlist()
    assert shortlist[0] == "Guide\nWages\nThe lighthouse paid well."
    assert len(shortlist) == 32


def test_a_reranker_decides_what_comes_first():
    ranking = Ranking([Candidate(page("a", FACT)), Candidate(page("b", "A keeper earned little."))], QUERY)
    scores = [float("earned" in passage) for passage in ranking.shortlist()]
    first, second = ranking.select(55, scores)
    assert not first
    assert "A keeper earned little." in second


def test_a_reranker_cannot_bury_the_best_match():
    ranking = Ranking([Candidate(page("a", FACT))], QUERY)
    assert FACT in ranking.select(1200, range(len(ranking.shortlist())))[0]


def test_equal_scores_change_nothing():
    ranking = Ranking([Candidate(page("a", FACT)), Candidate(page("b"))], QUERY)
    assert ranking.select(1000, [0] * len(ranking.shortlist())) == ranking.select(1000)


@pytest.mark.parametrize("scores", [[], [1, 2], [math.nan]])
def test_unusable_scores_are_refused(scores):
    with pytest.raises(ValueError, match="one number for each of the 1 passages"):
        Ranking([Candidate(FACT)], QUERY).select(100, scores)
