import re
from urllib.parse import unquote

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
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


def hrefs(markdown):
    return re.findall(r'href="([^"]*)"', MarkdownIt().render(markdown))


C, MADE_UP = "https://c.org/?id=1", "https://made-up.example/cats"


def test_a_number_that_leads_nowhere_is_not_given_to_a_source():
    answer = check_citations(f"Cats purr [1]. Dogs [bark]({A}). Owls hoot [3]. Bees hum {B}.", SOURCES)
    assert answer.text == "Cats purr [1]. Dogs bark [2]. Owls hoot [3]. Bees hum [4]."
    assert (answer.unresolved, answer.numbers) == ((1, 3), (2, 4))
    items = re.findall("<li>(.*)</li>", MarkdownIt().render(answer.to_markdown()))
    assert [re.sub("<.*?>", "", item) for item in items] == [
        "(no source)",
        "Tides",
        "(no source)",
        "en.wikipedia.org",
    ]


@pytest.mark.parametrize(
    "listed",
    [
        "[1] {}\n[2] {}\n[3] {}",
        "[1]: {}\n[2]: {}\n[3]: <{}> 'Owls'",
        "Sources:\n[1]: {}\n[2]: {}\n[3]: {}",
        "## References\n\n1. Cats, {}\n2. [Dogs]({})\n3. Owls ({}).",
        "1. {}\n2. Dogs - {}\n3. [Owls]({})",
        "**Sources**\n- [1] Cats\n  {}\n- [2] Dogs\n  {}\n- **[3]** Owls: {}",
        "Sources: [1] {}, [2] {}, [3] {}",
        "参考资料：\r\n1. 猫 {}\r\n2. 狗 {}\r\n3. 鸟 {}\r\n",
    ],
)
def test_the_models_numbers_are_resolved_through_its_own_list(listed):
    text = "Cats purr [1]. Dogs bark [3]. Owls hoot [2].\n\n" + listed.format(MADE_UP, A, B)
    answer = check_citations(text, SOURCES)
    assert answer.text.startswith("Cats purr [1]. Dogs bark [2]. Owls hoot [3].")
    assert [(claim.text, claim.source.url) for claim in answer.claims] == [
        ("Dogs bark.", B),
        ("Owls hoot.", A),
    ]
    assert (answer.unresolved, answer.unseen) == ((1,), (MADE_UP,))
    assert re.findall(r"\[\d\]", answer.text) == ["[1]", "[2]", "[3]", "[1]"]
    assert MADE_UP in answer.text


@pytest.mark.parametrize(
    ("text", "numbered"),
    [
        (f"Both [2][1].\n\n[1]: {A}\n[2]: {B}", "Both [1][2]."),
        (f"Both [1][2].\n\n[1]: {A}\n[2]: {MADE_UP}", f"Both [1] [2].\n\n[2]: {MADE_UP}"),
        (f"All [2-4].\n\nSources:\n[2] {A}\n[3] {B}", "All [1] [2] [4]."),
        (f"Six.[^1]\n\n[^1]: Tide tables, {A}", "Six.[1]"),
        (f"Six [1].\n\n[1] {A}\n\nTen [1].\n\n[1] {B}", "Six [1].\n\n\nTen [2]."),
        (
            f"Six [7].\n\n[7] {A} - the only table with heights",
            "Six [1].\n\n[1] [1] - the only table with heights",
        ),
        (f"Six [1]({MADE_UP}). Ten {A}.", f"Six [1]({MADE_UP}). Ten [2]."),
        (f"Six [1].\n\n1. Open [the app]({A})\n2. Look", "Six [1].\n\n1. Open the app [2]\n2. Look"),
        (f"Six.\n[1] says that [dogs]({A}) bark.", "Six.\n[1] says that dogs [2] bark."),
        (f"Six [1].\n\nApps:\n1. [Tides]({A}) - free", "Six [1].\n\nApps:\n1. Tides [2] - free"),
        (f"Take `row[1]` from {A}.", "Take `row[1]` from [1]."),
    ],
)
def test_numbers_in_other_forms(text, numbered):
    assert check_citations(text, SOURCES).text == numbered


@pytest.mark.parametrize(
    ("text", "numbered"),
    [
        (f"See [the table][d] and [d].\n\n[d]: {A} 'Tides'\n", "See the table [1] and d [1]."),
        (f"See [the table][d].\n[d]: {A}", "See the table [1]."),
        (f'See <a class="x" href="{C}&amp;utm_id=2">the *table*</a>.', "See the *table* [1]."),
        (
            f"<div>\n<a href='{A}'>Tides</a> <img src='{B}'>\n</div>",
            f"<div>\nTides [1] <img src='{B}'>\n</div>",
        ),
        (f"> - [the\n>   table]({A})", "> - the\n>   table [1]"),
        (f"``a ` {A}``\n\n    curl {A}\n\n{B}", f"``a ` {A}``\n\n    curl {A}\n\n[1]"),
        (f"[`{A}`]({A}) ![A chart]({B})", "[1] A chart [2]"),
        (r"[Tide](https://en.wikipedia.org/wiki/Tide_\(sea\))", "Tide [1]"),
        (f"|a|b|\n|-|-|\n|{A}|{B}|", "|a|b|\n|-|-|\n|[1]|[2]|"),
        (f"[Tides]({A})(new)", "Tides [1] (new)"),
        (f"{{{A}}} {B}&nbsp;or {A}: tables", "{[1]} [2]&nbsp;or [1]: tables"),
        (f"{A}#ebb--flow {A}#安装与配置。{A}#x,and", "[1] [1]。[1],and"),
        (f"{A}: tables", "[1] : tables"),
    ],
)
def test_the_answer_is_read_as_markdown(text, numbered):
    answer = check_citations(text, SOURCES)
    assert (answer.text, answer.unseen) == (numbered, ())


def test_a_source_in_the_words_of_an_invented_link_is_no_citation():
    text = f"[`{A}`]({MADE_UP})"
    answer = check_citations(text, SOURCES)
    assert (answer.text, answer.unseen) == (text, (MADE_UP,))


@pytest.mark.parametrize(
    "ending", ["1. One\n2. Two", "```py\nx = 1", "~~~~\n```", "- a\n  ```\n  x", "<pre>\nx", "<!-- x", "> x"]
)
def test_no_ending_swallows_the_list_of_sources(ending):
    html = MarkdownIt().render(check_citations(f"See {A}.\n\n{ending}", SOURCES).to_markdown())
    assert html.endswith(f'<ol>\n<li><a href="{A}">Tides</a></li>\n</ol>\n')


@pytest.mark.parametrize(
    "url",
    [A, B, C, "https://a.org/", "https://ja.wikipedia.org/wiki/佐々木", "https://ko.wikipedia.org/wiki/서울"],
)
@pytest.mark.parametrize(
    "after",
    ["了解更多", "에서 확인", "を参照", "—and", "–and", "--and", "- and", ",and", "|x", "'s", "，见", "[x]"],
)
def test_an_address_is_recognised_before_anything(url, after):
    answer = check_citations(f"见{url}{after}", [url])
    assert (answer.text.replace("] [", "]["), answer.unseen) == (f"见[1]{after}", ())


@pytest.mark.parametrize(
    ("known", "invented"),
    [
        (A, f"{A}-2"),
        (A, f"{A}/潮汐"),
        (A, f"{A}–Moon"),
        (A, f"https://web.archive.org/web/2020/{A}"),
        ("https://a.org/@1", "https://a.org/@1,2"),
        ("https://a.org/東京", "https://a.org/東京都"),
        ("https://a.org/#/tides", "https://a.org/#/moon"),
        ("https://a.org/#!tides", "https://a.org/"),
        (A, "www.made-up.example/cats"),
    ],
)
def test_an_address_that_only_resembles_a_source_is_reported(known, invented):
    answer = check_citations(f"See {invented}.", [known])
    assert (answer.sources, answer.unseen) == ((), (invented,))


def test_addresses_with_nothing_between_them():
    answer = check_citations(f"{A},{MADE_UP},{B}#安装，www.a.org/tides#x—me@www.b.org", SOURCES)
    assert (answer.text, answer.unseen) == (f"[1],{MADE_UP},[2]，[1]—me@www.b.org", (MADE_UP,))


def test_the_places_that_the_model_named_are_kept():
    pdf = "https://a.org/report.pdf"
    answer = check_citations(f"Costs rose!{pdf}#page=12 Sales [fell]({pdf}#page=90).", [pdf])
    assert hrefs(answer.to_markdown()) == [f"{pdf}#page=12", f"{pdf}#page=90", pdf]


PAGES = [A, B, "https://a.org/#/cats", "https://a.org/#/dogs", "https://ja.example/々"]
INVENTED = [MADE_UP, f"{A}-2", "https://a.org/#/owls"]
FORMS = ["[more]({url})", "{url}", "({url})", "<{url}>", '<a href="{url}">more</a>', "[more][r{index}]"]
ENTRIES = ["[{}] {}", "[{}]: {}", "- [{}] A title: {}", "{}. [A title]({})"]


@settings(max_examples=300, deadline=None)
@given(
    citations=st.lists(
        st.integers(1, 6) | st.tuples(st.sampled_from(FORMS), st.sampled_from(PAGES + INVENTED)), max_size=8
    ),
    own_list=st.lists(st.sampled_from(PAGES + INVENTED), max_size=5),
    entry=st.sampled_from(ENTRIES),
    heading=st.sampled_from(["", "Sources:\n", "## References\n\n"]),
    start=st.sampled_from([" ", "\n", "\n\n", "\n- ", "\n1. ", "\n> "]),
)
def test_each_claim_still_leads_where_it_led(citations, own_list, entry, heading, start):
    text, definitions, led_to = "Intro.\n", "", []
    for index, citation in enumerate(citations):
        if isinstance(citation, int):
            written, url = f"[{citation}]", dict(enumerate(own_list, 1)).get(citation)
        else:
            form, url = citation
            written = form.format(url=url, index=index)
            definitions += f"[r{index}]: {url}\n" if "[r" in form else ""
        text += f"{start}Claim{index} holds {written}."
        led_to.append(url)
    entries = "\n".join(entry.format(*numbered) for numbered in enumerate(own_list, 1))
    answer = check_citations(f"{text}\n\n{definitions}\nThat is all.\n\n{heading}{entries}", PAGES)

    last_list = MarkdownIt().render(answer.to_markdown()).rpartition("<ol>")[2] if answer.sources else ""
    items = [re.findall('href="(.*?)"', item) for item in last_list.split("<li>")]
    claims = {claim.text.split()[0]: unquote(claim.link) for claim in answer.claims}
    for index, url in enumerate(led_to):
        sentence = re.search(rf"Claim{index} holds (.*?)\.(?:\s|$)", answer.text)[1]
        numbers = [int(number) for number in re.findall(r"\[(\d+)\]", sentence)]
        reached = [unquote(href) for number in numbers if number < len(items) for href in items[number]]
        if url in PAGES:
            assert reached == [url] == [claims[f"Claim{index}"]]
        else:
            assert (reached, f"Claim{index}" in claims) == ([], False)
            assert set(numbers) <= set(answer.unresolved)
            assert url is None or url in answer.unseen


@pytest.mark.parametrize(
    "marks",
    [("¹", "²"), ("<sup>1</sup>", "<sup>2</sup>"), ("[source 1]", "[Ref. 2]"), ("【1†a】", "【2†L5】")],
)
@pytest.mark.parametrize(
    "listed",
    ["📚 Sources:\n1. {}\n2. {}", "### Key sources\n1. {}\n2. {}", "**Links:**\n1. {}\n2. {}", "¹ {}\n² {}"],
)
def test_other_spellings_of_the_models_numbers_and_list(marks, listed):
    text = "Cats purr{}. Owls hoot{}.\n\n".format(*marks) + listed.format(MADE_UP, A)
    answer = check_citations(text, SOURCES)
    assert [(claim.text, claim.source.url, claim.number) for claim in answer.claims] == [("Owls hoot.", A, 2)]
    assert answer.unresolved == (1,)


def test_an_exponent_is_no_citation():
    text = "It has 10² m², E=mc², (a+b)² and sin²(x), or 5 km<sup>2</sup>"
    answer = check_citations(f"{text} [2].\n\nSources:\n1. {B}\n2. {A}", SOURCES)
    assert answer.text == f"{text} [1]."
