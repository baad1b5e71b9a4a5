import pytest

from openclaw_tools.extraction.passages import Candidate, Ranking
from openclaw_tools.extraction.passages.reduction import drop_link_targets


def matches(written, asked):
    return Ranking([Candidate(f"See {written} now.")], asked).matched


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        *[
            ("Café", "CAFE"),
            ("resume", "résumé"),
            ("Straße", "strasse"),
            ("ＡＰＩ", "api"),
            ("книги", "книга"),
        ],
        *[("subsidies", "subsidy"), ("policy", "policies"), ("run", "running"), ("stopped", "stop")],
        *[("cities", "city"), ("making", "make"), ("box", "boxes"), ("installation", "installing")],
        *[("max_tokens", "tokens"), ("it", "it"), ("added", "adding"), ("add", "added"), ("ILIK", "ılık")],
        *[("بالمدرسة", "المدرسة"), ("second", "2"), ("3", "three"), ("Tesla", "Tesla's")],
        *[("3.11", "3.11"), ("3.11.2", "3.11"), ("v3.11", "3.11"), ("3.11", "v3.11"), ("3.11", "python3.11")],
        *[("3,000", "3000"), ("3000", "3,000"), ("3\u202f000", "3000"), ("1.250.000", "1,250,000")],
        *[("$3,000.00", "3000"), ("1234.5", "1,234.5"), ("32.9", "32,9"), ("2018, 300", "2018"), ("5", "$5")],
        *[("C++", "c++"), ("C++17", "C++"), ("C#", "c#"), ("ASP.NET", ".NET"), ("C", "C"), ("64GB", "64")],
        *[("IT", "what is IT"), ("WHO", "who is the WHO"), ("A", "what is A"), ("with", "what is `with`")],
        *[("\\--autostash", "--autostash"), ("--\\[no-\\]verify", "--verify"), ("`-S`", "-S")],
        *[("`->>`", "what does ->> do"), (":=", "what is :=?"), ("**", "`**`"), ("__init__", "__init__")],
        *[("Stornierungsgebühr", "Gebühr"), ("Mahngebühren", "gebühr"), ("Stornierungsgebühr", "Gebühren")],
        *[("Stornierungsgebühr", "Stornierung"), ("Lieferzeit", "Zeit"), ("annuleringskosten", "kosten")],
        *[("COVID-19", "covid19"), ("setTimeout", "timeout")],
    ],
)
def test_a_spelling_matches(written, asked):
    assert matches(written, asked)


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        *[("3 or 11", "3.11"), ("3.1", "3.11"), ("3.11", "3.1"), ("13.11", "3.11"), ("2.3.11", "3.11")],
        *[("3.11", "11"), ("3,000", "3"), ("13,000", "3000"), ("3,000,000", "3000"), ("1,250", "250")],
        *[("C#", "C++"), ("C++", "C#"), ("C", "C++"), ("C++", "C"), ("F", "F#")],
        *[("it", "what is IT"), ("us", "is the US"), ("-s", "-S"), ("--strategy", "-s"), ("a -> b", "->>")],
        *[("it is", "WHAT IS IT WORTH TODAY"), ("a", "A zebra"), ("I", "can I fly")],
        *[("generate", "rate"), ("orange", "range"), ("support", "port"), ("description", "script")],
    ],
)
def test_a_different_term_does_not_match(written, asked):
    assert not matches(written, asked)


@pytest.mark.parametrize(
    ("near_miss", "exact", "query"),
    [
        ("the os can walk", "os.walk", "os.walk"),
        ("os.fwalk", "os.walk", "os.walk"),
        ("--no-autostash", "--autostash", "--autostash"),
        ("--force-with-lease", "--force", "--force"),
        ("tokens at max", "max\\_tokens", "max_tokens"),
        ("a vector in std", "std::vector", "std::vector"),
        ("a transcript", "a script", "script"),
        ("the net", ".NET", ".NET"),
        ("it has a budget", "IT has a budget", "IT budget"),
    ],
)
def test_the_whole_name_outranks_its_parts(near_miss, exact, query):
    text = f"We saw {near_miss} here.\n\nNothing.\n\n" * 3 + f"We saw {exact} here."
    assert f"We saw {exact} here." in Ranking([Candidate(text)], query).shortlist()[0]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("[Home](https://example.com/owl)", "Home"),
        ("[Home](https://example.com/Owl_(bird)) page", "Home page"),
        ("[Home](https://example.com/Owl_\\(bird\\))", "Home"),
        ('[Home](/owl "The (owl) page")', "Home"),
        ("[Home](<https://example.com/an owl> 'owl')", "Home"),
        ("[![Build](https://example.com/owl.svg)](owl.html)", "Build"),
        ("Fact[\\[1\\]](https://example.com/owl)", "Fact\\[1\\]"),
        ("见[首页](owl.html)。", "见首页。"),
        ("[`a[0]`](owl.html) and `b`", "`a[0]` and `b`"),
        ("Text\n\n[1]: https://example.com/owl", "Text\n\n"),
    ],
)
def test_link_targets_are_neither_returned_nor_scored(markdown, expected):
    ranking = Ranking([Candidate(markdown)], "owl")
    assert not ranking.matched
    assert ranking.select(200) == [expected.strip()]


@pytest.mark.parametrize(
    "code",
    [
        "Write `[a](https://example.com)` for a link.",
        "Write `` `[a](b)` `` for it.",
        "```md\n[a](https://example.com)\n\n[1]: https://example.com\n```",
        "- item\n\n  ~~~\n  [a](b)\n  ~~~",
        "handlers[name](event)",
        "\\[a](b)",
    ],
)
def test_code_keeps_what_looks_like_a_link(code):
    assert drop_link_targets(f"{code}\n\n[x](y)") == f"{code}\n\nx"
