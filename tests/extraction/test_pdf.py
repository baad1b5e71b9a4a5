import pytest

from openclaw_tools import extract
from openclaw_tools.extraction.documents import pdf
from openclaw_tools.extraction.documents.pdf import read_pdf
from openclaw_tools.extraction.result import Extracted, UnreadableDocument
from tests.support.pdfs import PICTURE, at, broken_pdf, drawn_pdf, encrypted_pdf, plain_pdf

SIDEWAYS = "0 1 -1 0 612 0 cm "


def test_title_lines_and_numbered_pages():
    document = plain_pdf("First line\nCafé line", "Second page", title="A report")
    read = read_pdf(document)
    assert read == Extracted("A report", "## Page 1\n\nFirst line\nCafé line\n\n## Page 2\n\nSecond page")
    assert read.text[read.anchors["page=2"] :] == "## Page 2\n\nSecond page"
    assert read_pdf(document, "text").text.endswith("\n\n[Page 2]\n\nSecond page")
    assert read_pdf(plain_pdf("Alone")).text == "Alone"


def test_a_word_broken_across_lines_is_joined():
    assert read_pdf(plain_pdf("The light-\nhouse stands\nalone")).text == "The lighthouse stands\nalone"


@pytest.mark.parametrize("turn", ["", SIDEWAYS], ids=["upright", "sideways"])
@pytest.mark.parametrize(
    ("parts", "html"),
    [
        (["About 10", ("6.6", 8, 5), " joules"], "About 10<sup>6.6</sup> joules"),
        (["About 10", ("-3", 12, 5), " m"], "About 10<sup>-3</sup> m"),
        (["H", ("2", 8, -2), "O and CO", ("2", 8, -2), "."], "H<sub>2</sub>O and CO<sub>2</sub>."),
        (["2", ("n", 8, 4), ("+1", 7.9, 4), " ways"], "2<sup>n+1</sup> ways"),
        (["the 21", ("st", 8, 4), " day"], "the 21<sup>st</sup> day"),
        ([("14", 8, 4), "C dating"], "<sup>14</sup>C dating"),
        (["x", ("max", 8, -2), " = 5"], "x<sub>max</sub> = 5"),
        (["S", ("MALL", 9, 0), " caps"], "SMALL caps"),
    ],
)
def test_raised_and_lowered_text_is_written_as_for_html(parts, html, turn):
    page = turn + at(72, 500, *parts) + at(72, 486, "Next line")
    assert (
        read_pdf(drawn_pdf(page, rotate=90 if turn else 0)).text
        == f"{extract(html, url='', mode='text').text}\nNext line"
    )


def test_a_shifted_letter_of_full_size_is_no_index():
    assert read_pdf(drawn_pdf(at(72, 500, "T", ("E", 12, -3), "X"))).text == "TEX"


def table(*rows, lefts=(72, 200, 300, 400)):
    return "".join(
        at(left, 500 - 14 * number, cell)
        for number, row in enumerate(rows)
        for left, cell in zip(lefts, row, strict=True)
        if cell
    )


def test_an_empty_cell_keeps_its_place():
    rows = [
        ("Port", "Spring tide", "Neap", "Range"),
        ("Port Isaac", "", "2.1", "1 500"),
        ("", "", "7", ""),
        ("", "5.5", "1.9", ""),
        ("", "", "", "9"),
    ]
    prose = "All heights are in metres above the chart datum of the nearest standard port."
    assert read_pdf(drawn_pdf(table(*rows) + at(72, 425, prose))).text.splitlines() == [
        *(f"| {' | '.join(row)} |" for row in rows),
        prose,
    ]


@pytest.mark.parametrize("indent", [-30, 30])
def test_a_heading_that_is_not_above_its_values_still_heads_them(indent):
    values = [at(x + indent, y, "1") for y, xs in [(486, (72, 200, 330)), (472, (72, 330))] for x in xs]
    page = table(("A", "B", "C"), lefts=(72, 200, 330)) + "".join(values)
    assert read_pdf(drawn_pdf(page)).text == "| A | B | C |\n| 1 | 1 | 1 |\n| 1 |  | 1 |"


def test_a_page_number_under_a_table_is_no_value():
    page = table(("a", "b", "c", "d"), ("1", "2", "3", "4")) + at(300, 40, "17")
    assert read_pdf(drawn_pdf(page)).text.endswith("| 4 |\n17")


def test_a_row_drawn_in_one_piece_is_split_at_its_gaps():
    page = "BT /F1 10 Tf 72 500 Td [(1) -5000 (2) -5000 (3)] TJ 0 -12 Td [(4) -10556 (6)] TJ ET"
    assert read_pdf(drawn_pdf(page)).text == "| 1 | 2 | 3 |\n| 4 |  | 6 |"


def test_two_columns_are_no_table():
    page = table(("1.1", "Tides"), ("1.2", "Winds"), lefts=(72, 120))
    assert read_pdf(drawn_pdf(page)).text == "1.1 Tides\n1.2 Winds"


def test_a_figure_does_not_move_up_to_the_label_above_it():
    rows = [("Port", "High"), ("Leith", ""), ("", "4.1 m"), ("Hull", "3.3 m")]
    page = table(*rows, lefts=(72, 200))
    assert read_pdf(drawn_pdf(page)).text.splitlines() == [f"| {' | '.join(row)} |" for row in rows]


def test_a_list_with_a_hanging_indent_is_no_table():
    page = table(("1.", "Check the tide"), ("", "twice"), ("2.", "Cast off"), lefts=(72, 120))
    assert read_pdf(drawn_pdf(page)).text == "1. Check the tide\ntwice\n2. Cast off"


def test_a_bullet_from_a_symbol_font_is_a_bullet():
    pdf = drawn_pdf(at(72, 500, "* Leith")).replace(b"/WinAnsiEncoding", b"<< /Differences [42 /uniF0B7] >>")
    assert read_pdf(pdf).text == "• Leith"


def test_a_numbered_listing_is_no_table():
    page = table(("1", "if (high) {", ""), ("2", "", "sail();"), ("3", "}", ""), lefts=(72, 100, 180))
    assert read_pdf(drawn_pdf(page)).text == "1 if (high) {\n2 sail();\n3 }"


def test_a_scan_is_called_a_scan():
    assert "scan" in read_pdf(drawn_pdf(PICTURE, PICTURE)).obstacle
    mixed = read_pdf(drawn_pdf(at(72, 500, "Cover letter"), PICTURE, PICTURE + at(72, 20, "3")))
    assert (mixed.obstacle, "scan" in mixed.warning, "2 of 3" in mixed.warning) == (None, True, True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(broken_pdf(), "damaged"), (b"", "damaged"), (b"<html>", "damaged"), (encrypted_pdf(), "encrypted")],
    ids=["cut off", "empty", "not a PDF", "encrypted"],
)
def test_unreadable_pdf_names_cause_and_fix(data, cause):
    with pytest.raises(UnreadableDocument, match=f"{cause}.*Look for"):
        read_pdf(data)


FIRST_OF_TWO = Extracted("", "## Page 1\n\none", True, warning="Only 1 of the PDF's 2 pages could be read.")


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_PAGES", 1), ("MAX_CPU_SECONDS", 0), ("MAX_TEXT_CHARS", 2)]
)
def test_a_cut_is_reported(monkeypatch, limit, value):
    monkeypatch.setattr(pdf, limit, value)
    assert read_pdf(plain_pdf("one", "two")) == FIRST_OF_TWO


def test_a_lost_page_is_reported():
    assert read_pdf(plain_pdf("one", "two").replace(b"[5 0 R 7 0 R]", b"[5 0 R 0 0 R]")) == FIRST_OF_TWO
