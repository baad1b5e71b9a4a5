"""What a passage is shown with: its table's header and missing rows, its list's lead-in, its PDF page."""

import re

import pytest

from openclaw_tools.extraction.passages import Candidate, Ranking

PROSE = "The committee met again and discussed the usual business of the day.\n\n"
PADDING = PROSE * 60
HEADER = "| Town | Population 2010 |\n| --- | --- |\n"
MISSING = re.compile(r"\(([\d,]+) (?:more|earlier) rows? at offset=(\d+)\)")


def excerpt(text, query, max_chars, start=0):
    return Ranking([Candidate(text, start=start)], query).select(max_chars)[0]


def table(count, header=HEADER):
    return header + "\n".join(f"| [Town{n}](https://example.com/{n}) | {7 * n} |" for n in range(count))


def rows_accounted_for(found, text):
    """The rows that are shown, and those that are where the excerpt says, in the excerpt's order."""
    rows = []
    for line in found.splitlines():
        rows += re.findall(r"^\| Town(\d+)", line)
        for count, offset in MISSING.findall(line):
            missing = text[int(offset) :].splitlines()[: int(count.replace(",", ""))]
            rows += (re.match(r"\| \[Town(\d+)", row)[1] for row in missing)
    return list(map(int, rows))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("count", [900, 30_000])
@pytest.mark.parametrize("query", ["town450", "town0", "town899", "town100 town700", "population"])
def test_every_row_is_shown_or_counted_with_its_offset(query, count, line_end):
    text = f"See [the office](https://example.com/).\n\n{table(count)}\n\nThe end.".replace("\n", line_end)
    found = excerpt(text, query, 1200)
    assert rows_accounted_for(found, text) == list(range(count))
    assert len(found) <= 1200


def test_a_gap_between_two_tables_counts_the_rows_of_each():
    text = f"{table(300)}\n\n{table(300).replace('| 1400 |', '| owl |')}".replace("| 70 |", "| owl |", 1)
    assert rows_accounted_for(excerpt(text, "owl", 900), text) == [*range(300), *range(300)]


def test_a_whole_table_has_no_count():
    found = excerpt(f"{PADDING}{table(3)}\n\n{PADDING}", "town1", 300)
    assert ("| Town2 | 14 |" in found, "offset" in found) == (True, False)


def test_an_offset_inside_a_table_keeps_its_header_and_the_true_offsets():
    text = f"## Census\n\n{table(900)}"
    found = excerpt(text, "town10 town600", 600, start=text.index("Town500"))
    assert ("## Census" in found, HEADER in found, "| Town10 " in found) == (True, True, False)
    assert rows_accounted_for(found, text) == list(range(900))


def test_a_long_joined_header_is_kept():
    header = f"| Town |{' Population by the census of 2010 |' * 30}\n|{' --- |' * 31}\n"
    found = excerpt(table(900, header), "town450", 2000)
    assert (header in found, "| Town450 |" in found) == (True, True)


def test_in_little_room_the_header_outlasts_the_counts():
    assert f"{HEADER}| Town450 | 3150 |" in excerpt(table(900), "town450", 100)


@pytest.mark.parametrize("caption", ["In thousands:", "Table 2: people in thousands"])
def test_a_caption_comes_with_every_part_of_its_table(caption):
    assert caption in excerpt(f"{PADDING}{caption}\n\n{table(900)}", "town450", 700)


def items(bullet="- ", between="\n"):
    return between.join(f"{bullet}Article number {n} of the schedule, of any size." for n in range(100, 160))


@pytest.mark.parametrize(
    "listing",
    [
        f"These are banned:\n\n{items()}",
        f"These are banned:\n{items()}",
        f"These are banned.\n\n{items('1. ')}",
        "These are banned:\n\n" + items("a) ", between="\n\n"),
        "These are banned:\n" + items("• ", between="\nand more\n"),
        f"{PROSE.strip() * 9} These are banned:\n\n{items()}",
        f"Rules:\n\n- Allowed:\n  - Books\n- These are banned:\n{items('  - ')}\n- Other",
    ],
    ids=["apart", "attached", "no colon", "loose", "wrapped", "long paragraph", "nested"],
)
def test_an_item_comes_with_the_lead_in_of_its_list(listing):
    found = excerpt(f"{PADDING}{listing}\n\n{PADDING}", "150", 500)
    assert "These are banned" in found.partition("number 150")[0]
    assert ("number 150" in found, "Allowed" in found) == (True, False)


def test_a_lead_in_brings_its_whole_list():
    found = excerpt(f"{PADDING}These are banned:\n\n{items()}\n\n{PADDING}", "what is banned", 3400)
    assert f"These are banned:\n\n{items()}" in found


def test_a_lead_in_ends_with_its_list():
    assert "banned" not in excerpt(f"These are banned:\n\n{items()}\n\n{PADDING}An owl.", "owl", 40)


def pdf(pages):
    texts = {
        2: f"## Methods\n\n{PROSE}",
        5: f"{PROSE}An owl hoots.\n\n",
        7: "## Results\n\nA lark sings.\n\n",
    }
    return "".join(f"[Page {n}]\n\n{texts.get(n, '')}{PADDING}" for n in range(1, pages))


@pytest.mark.parametrize("pages", [9, 400])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("owl", ["[Page 2]", "## Methods", "[Page 5]", "An owl hoots."]),
        ("lark", ["[Page 7]", "## Results", "A lark sings."]),
    ],
)
def test_a_passage_of_a_pdf_has_its_page_and_its_section(query, expected, pages):
    assert [block for block in excerpt(pdf(pages), query, 90).split("\n\n") if block != "[…]"] == expected


def test_the_page_number_outlasts_a_long_heading():
    text = pdf(9).replace("Results", "Results " * 10)
    assert "[Page 7]" in excerpt(text, "lark", 100)


def test_an_offset_inside_a_pdf_page_keeps_its_number():
    assert "[Page 5]" in excerpt(pdf(9), "owl", 100, start=pdf(9).index("An owl"))


@pytest.mark.parametrize(
    ("second_row", "is_header"),
    [("| Town | 2010 | 2020 |", True), ("|  | 2010 | 2020 |", True), ("| Ely | 2010 | 2020 |", False)],
)
def test_part_of_a_table_keeps_the_row_under_a_heading_of_several_columns(second_row, is_header):
    text = table(300, f"| Town | Population | Population |\n| --- | --- | --- |\n{second_row}\n")
    assert (second_row in excerpt(text, "Town217", 400)) == is_header
