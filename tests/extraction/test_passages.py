import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from openclaw_tools.extraction.passages import Candidate, Ranking
from openclaw_tools.extraction.passages.splitting import GAP

FILLER = "The committee met again and discussed the usual business of the day. "
FACT = "The lighthouse keeper was paid 412 crowns."


PADDING = f"{FILLER * 4}\n\n" * 30


def excerpt(text, query, max_chars, title=""):
    return Ranking([Candidate(text, title)], query).select(max_chars)[0]


def buried(text):
    return f"{PADDING}{text}\n\n{PADDING}"


def test_passages_come_in_page_order_under_their_headings():
    other = FILLER * 4
    blocks = ["# Guide", other, "## Cats", "One owl.", other, "## X", other, "## Birds", "Owl, owl.", other]
    expected = ["# Guide", GAP, "## Cats", "One owl.", GAP, "## Birds", "Owl, owl.", GAP]
    assert excerpt("\n\n".join(blocks), "owl", 80) == "\n\n".join(expected)


def test_the_title_is_not_paid_for_twice():
    found = excerpt(f"# Guide\n\n{buried(FACT)}", "lighthouse", 80, title="Guide | Example")
    assert found == f"{GAP}\n\n{FACT}\n\n{GAP}"


@pytest.mark.parametrize("query", ["lighthouse", "zebra"])
def test_a_page_that_fits_comes_whole(query):
    text = f"# Guide\n\nTerm\n\n{FACT}\n\n```sh\nls\n```\n\n| a |\n| - |\n| 1 |\n\n## End"
    assert excerpt(text, query, 500, title="Guide") == text


def test_spare_room_is_filled():
    assert 2800 < len(excerpt(buried(FACT), "lighthouse", 3000)) <= 3000


@pytest.mark.parametrize("query", ["zebra", "what is the zebra", "", "?!", "commit42", "mitt"])
def test_no_match_gives_the_start(query):
    ranking = Ranking([Candidate(f"First words.\n\n{PADDING}")], query)
    assert not ranking.matched
    assert ranking.select(500)[0].startswith(f"First words.\n\n{FILLER}")


@pytest.mark.parametrize("max_chars", [100, 2000])
@pytest.mark.parametrize("separator", ["\n\n", "\r\n\r\n", "\n", " "])
def test_a_fact_deep_in_a_long_page(separator, max_chars):
    text = separator.join([FILLER] * 1200 + [FACT] + [FILLER] * 250)
    found = excerpt(text, "How much did the committee pay the lighthouse keeper?", max_chars)
    assert FACT in found
    assert len(found) <= max_chars


@pytest.mark.parametrize(
    ("filler", "fact", "query"),
    [
        ("委员会再次开会讨论日常事务。", "灯塔看守人的工资是四百克朗。", "看守人的工资是多少"),
        ("委員会は再び会合を開いた。", "灯台守の給料は四百クローネだった。", "灯台守の給料"),
        ("위원회가 다시 모였다. ", "등대지기의 급여는 높았다.", "등대지기 급여"),
        ("คณะกรรมการประชุมอีกครั้ง ", "ผู้ดูแลประภาคารได้รับเงิน", "ประภาคาร"),
        ("समिति की बैठक फिर हुई। ", "रक्षक का वेतन अधिक था।", "वेतन"),
        ("委员会再次开会。", "我们使用Python编程。", "python"),
        ("委员会再次开会。", "我有一只猫。", "猫"),
        ("委员会在这里开会。", "这只猫很可爱。", "猫在哪里"),
        ("委員会は再び会合を開いた。", "この猫がかわいい。", "猫はどこ"),
        ("جلسه برگزار شد. ", "من می\u200cخواهم.", "میخواهم"),
    ],
)
def test_other_scripts(filler, fact, query):
    assert fact in excerpt(filler * 3000 + fact + filler * 500, query, 300)


@pytest.mark.parametrize(
    ("entry", "query"),
    [
        ("**Refund deadline**\n\n30 days after delivery.", "refund deadline"),
        ("**Refund deadline**\n\n30 days after delivery\n\n## Other", "refund deadline"),
        ("**Refund deadline**  \n30 days after delivery.", "refund deadline"),
        ("## Refunds\n\nWithin 30 days.", "refund"),
        ("Can I get a refund?\n\nYes, within 30 days.", "refund"),
        ("To uninstall:\n\n```\nrm app\n```", "uninstall"),
        (f"{FILLER * 5}To uninstall, run this:\n\n```\nrm app\n```", "uninstall"),
        ("\\--autostash\n\n\\--no-autostash\n\nSaves your changes first.", "What does --autostash do?"),
        (f"os.walk(top, {'option=None, ' * 12}last=False)\n\nYields every folder.", "os.walk"),
        ("".join(f"class ast.Op{n}\n\n" for n in range(12)) + "Operator tokens.", "ast.Op1"),
        (f"If {'the parcel is late and ' * 6}I ask, is there a refund?\n\nYes, in 30 days.", "refund"),
        (f"\\--mode=[{'fast|slow|' * 12}]\n\nSets the pace.", "--mode"),
        ("退款期限\n\n收货后三十天。", "退款期限"),
    ],
)
def test_a_label_comes_with_what_it_introduces(entry, query):
    answer = entry.removesuffix("\n\n## Other").rpartition("\n\n")[2]
    assert answer in excerpt(buried(entry), query, 520)


@pytest.mark.parametrize(
    "entry",
    [
        "`work_mem` (`integer`)\n\nSets the limit.",
        "class db.work_mem(size)\n\nSets the limit.",
        "### work_mem\n\nSets the limit.",
        "- `work_mem`: Sets the limit.",
        "| Name | Use |\n| - | - |\n| work_mem | Sets the limit. |",
    ],
)
def test_a_definition_outranks_mentions(entry):
    mentions = "Raise work_mem if sorting is slow, since work_mem is small.\n\n" * 40
    assert "Sets the limit." in excerpt(mentions + buried(entry), "What does work_mem do?", 200)


def test_a_definition_is_followed_by_the_rest_of_its_entry():
    mentions = "Call sleep to wait, since sleep is cheap.\n\n" * 40
    entry = "sleep(delay)\n\nBlocks.\n\nReturns nothing.\n\nwake()\n\nEnds a wait."
    found = excerpt(mentions + buried(entry), "sleep", 200)
    assert "sleep(delay)\n\nBlocks.\n\nReturns nothing." in found
    assert "wake" not in found


def test_a_question_of_quantity_prefers_a_number():
    text = f"The keeper was paid well.\n\n{FILLER * 3}\n\n{FACT}"
    assert excerpt(text, "How much was the keeper paid?", 60) == f"{GAP}\n\n{FACT}"


def test_a_list_of_references_comes_after_prose():
    text = f"## References\n\nSmith wrote on the lighthouse.\n\n## Pay\n\n{FACT}"
    assert excerpt(text, "lighthouse", 60) == f"{GAP}\n\n## Pay\n\n{FACT}"


def test_a_value_comes_with_its_name():
    assert "Colour\n\nCrimson" in excerpt(
        buried("Size\n\nLarge\n\nColour\n\nCrimson\n\n## Care"), "crimson", 40
    )


def test_underlined_headings():
    text = f"Birds\n=====\n\n{PADDING}An owl."
    assert excerpt(text, "owl", 40) == f"Birds\n=====\n\n{GAP}\n\nAn owl."


def test_a_comment_in_code_is_no_heading():
    text = "# Real\n\n````sh\n```\n\n# comment\n````\n\nAn owl."
    assert excerpt(text, "owl", 25) == f"# Real\n\n{GAP}\n\nAn owl."


def test_part_of_a_code_block_is_fenced_and_indented():
    lines = [f"    step_{number}()" for number in range(500)]
    found = excerpt("```py\n" + "\n".join(lines) + "\n```", "321", 200)
    assert found.startswith(f"{GAP}\n\n```py\n    step_")
    assert found.endswith(f"()\n```\n\n{GAP}")
    assert "    step_321()" in found


def test_rows_come_with_their_header():
    header = "| Town | People |\n| --- | --- |\n"
    found = excerpt(header + "\n".join(f"| Town{n} | {7 * n} |" for n in range(2000)), "town1234", 300)
    assert found.startswith(f"{GAP} (1,230 earlier rows at offset=32)\n\n{header}| Town1230 ")
    assert "| Town1234 | 8638 |" in found


def test_the_best_passage_outranks_its_outer_headings():
    found = excerpt(f"# {'Long ' * 15}\n\n## Pay\n\n{FACT}", "lighthouse", 100)
    assert found == f"{GAP}\n\n## Pay\n\n{FACT}"


PIECES = ["\n", "\n\n", " ", ". ", "# ", "```", "| a |\n", "|-|\n", "===", "x" * 70, FILLER, "猫"]
MARKDOWN = st.lists(st.sampled_from([*PIECES, " owl "]), max_size=80).map("".join)


@given(
    st.lists(st.builds(Candidate, MARKDOWN, snippet=st.just("") | MARKDOWN), max_size=4), st.integers(0, 3000)
)
def test_output_fits_the_budget(sources, max_chars):
    excerpts = Ranking(sources, "owl committee 猫").select(max_chars)
    assert len(excerpts) == len(sources)
    assert sum(map(len, excerpts)) <= max_chars


@given(st.text(), st.text())
def test_any_query_on_any_text(text, query):
    assert len(excerpt(text, query, 100)) <= 100


@given(MARKDOWN, MARKDOWN, st.integers(100, 600))
def test_a_word_that_is_there_is_found(before, after, max_chars):
    assume(not re.search("```|~~~", before.rpartition("\n")[2]))  # a fence's opening line is markup, not text
    assert "zebra" in excerpt(f"{before} zebra {after}", "zebra", max_chars)
