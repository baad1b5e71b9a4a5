import re

import pytest

from openclaw_tools import extract
from openclaw_tools.extraction.documents import pdf
from openclaw_tools.extraction.documents.pdf import read_pdf
from openclaw_tools.extraction.result import Extracted, UnreadableDocument
from tests.support.pdfs import PICTURE, at, broken_pdf, drawn_pdf, encrypted_pdf, plain_pdf, rule

SIDEWAYS = "0 1 -1 0 612 0 cm "


def test_title_lines_and_numbered_pages():
    document = plain_pdf("First line\nCafé line", "Second page", title="A report")
    read = read_pdf(document)
    assert read == Extracted("A report", "[Page 1]\n\nFirst line\nCafé line\n\n[Page 2]\n\nSecond page")
    assert read.text[read.anchors["page=2"] :] == "[Page 2]\n\nSecond page"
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


def markdown(*rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def text_of(*pages, **parts):
    return read_pdf(drawn_pdf(*pages, **parts)).text


def test_an_empty_cell_keeps_its_place():
    rows = [
        ("Port", "Spring tide", "Neap", "Range"),
        ("Port Isaac", "", "2.1", "1 500"),
        ("", "", "7", ""),
        ("", "5.5", "1.9", ""),
        ("", "", "", "9"),
    ]
    prose = "All heights are in metres above the chart datum of the nearest standard port."
    assert text_of(table(*rows) + at(72, 425, prose)) == f"{markdown(*rows)}\n\n{prose}"


@pytest.mark.parametrize("indent", [-30, 30])
def test_a_heading_that_is_not_above_its_values_still_heads_them(indent):
    values = [at(x + indent, y, "1") for y, xs in [(486, (72, 200, 330)), (472, (72, 330))] for x in xs]
    page = table(("A", "B", "C"), lefts=(72, 200, 330)) + "".join(values)
    assert read_pdf(drawn_pdf(page)).text == markdown("ABC", "111", ["1", "", "1"])


def test_a_page_number_under_a_table_is_no_value():
    page = table(("a", "b", "c", "d"), ("1", "2", "3", "4")) + at(300, 40, "17")
    assert read_pdf(drawn_pdf(page)).text.endswith("| 4 |\n\n17")


def test_a_row_drawn_in_one_piece_is_split_at_its_gaps():
    page = "BT /F1 10 Tf 72 500 Td [(1) -5000 (2) -5000 (3)] TJ 0 -12 Td [(4) -10556 (6)] TJ ET"
    assert read_pdf(drawn_pdf(page)).text == markdown("123", ["4", "", "6"])


def test_two_columns_are_no_table():
    page = table(("1.1", "Tides"), ("1.2", "Winds"), lefts=(72, 120))
    assert read_pdf(drawn_pdf(page)).text == "1.1 Tides\n1.2 Winds"


def test_a_figure_does_not_move_up_to_the_label_above_it():
    rows = [("Port", "High"), ("Leith", ""), ("", "4.1 m"), ("Hull", "3.3 m")]
    page = table(*rows, lefts=(72, 200))
    assert read_pdf(drawn_pdf(page)).text == markdown(*rows)


def test_a_list_with_a_hanging_indent_is_no_table():
    page = table(("1.", "Check the tide"), ("", "twice"), ("2.", "Cast off"), lefts=(72, 120))
    assert read_pdf(drawn_pdf(page)).text == "1. Check the tide twice\n2. Cast off"


def test_a_bullet_from_a_symbol_font_is_a_bullet():
    pdf = drawn_pdf(at(72, 500, "* Leith")).replace(b"/WinAnsiEncoding", b"<< /Differences [42 /uniF0B7] >>")
    assert read_pdf(pdf).text == "• Leith"


def test_a_numbered_listing_is_no_table():
    page = table(("1", "if (high) {", ""), ("2", "", "sail();"), ("3", "}", ""), lefts=(72, 100, 180))
    assert read_pdf(drawn_pdf(page)).text == "1 if (high) {\n2 sail();\n3 }"


def grid(xs, ys):
    return "".join([*(rule(x, ys[0], x, ys[-1]) for x in xs), *(rule(xs[0], y, xs[-1], y) for y in ys)])


@pytest.mark.parametrize("turn", ["", SIDEWAYS], ids=["upright", "sideways"])
def test_rules_keep_a_wrapped_cell_in_its_row(turn):
    cells = table(
        ("Port", "Rule"), ("Oslo", "Call the"), ("", "Harbour Master"), ("Hull", "None"), lefts=(72, 200)
    )
    page = turn + grid((68, 196, 300), (511, 497, 469, 455)) + cells
    assert text_of(page) == markdown(("Port", "Rule"), ("Oslo", "Call the Harbour Master"), ("Hull", "None"))


def test_a_rule_parts_cells_that_nearly_touch():
    page = grid((68, 87, 110), (511, 497, 483)) + at(72, 500, "17 9") + at(72, 486, "28 5")
    assert text_of(page) == markdown(("17", "9"), ("28", "5"))


def test_a_merged_cell_is_repeated():
    rules = grid((68, 196, 296, 396), (511, 497, 469)) + rule(196, 483, 396, 483)
    cells = table(
        ("Coast", "Port", "Ships"), ("North", "Oslo", "4"), ("", "Turku", "17"), lefts=(72, 200, 300)
    )
    assert text_of(rules + cells) == markdown(
        ("Coast", "Port", "Ships"), ("North", "Oslo", "4"), ("North", "Turku", "17")
    )


def test_rows_of_figures_with_no_rule_between_them_stay_rows():
    rows = [("Port", "Ships"), ("Oslo", "17"), ("Hull", "9")]
    assert text_of(grid((68, 196, 296), (511, 497, 469)) + table(*rows, lefts=(72, 200))) == markdown(*rows)


def test_a_heading_over_a_short_rule_heads_each_of_its_columns():
    rules = "".join(rule(68, y, 450, y) for y in (526, 497, 469)) + rule(296, 511, 450, 511)
    cells = table(("Port", "Berths", "2023", "2024"), ("Oslo", "2", "4", "5"), ("Hull", "3", "6", "7"))
    assert text_of(rules + at(355, 514, "Ships") + cells).startswith(
        "| Port | Berths | Ships 2023 | Ships 2024 |"
    )


def test_a_table_drawn_column_by_column_keeps_its_rows():
    rows = [("Port", "Ships", "Berths"), *((f"Quay {n}", f"{n}7", f"{n}") for n in range(1, 25))]
    page = "".join(at(72 + 100 * x, 700 - 14 * y, row[x]) for x in range(3) for y, row in enumerate(rows))
    assert text_of(page) == markdown(*rows)


@pytest.mark.parametrize(
    "page",
    [
        table(
            ("(a)", "Tides", "See below"),
            ("(b)", "Winds", "See above"),
            ("(c)", "Fog", "Rare"),
            lefts=(72, 110, 300),
        ),
        table(("x", "= a + b", "(1)"), ("y", "= a - b", "(2)"), ("z", "= 2 a", "(3)"), lefts=(72, 110, 300)),
        table(
            ("1", "Tides . . . . . .", "3"),
            ("2", "Winds . . . . . .", "9"),
            ("3", "Fog . . . . .", "12"),
            lefts=(72, 110, 300),
        ),
        grid(range(70, 400, 60), range(400, 700, 50))
        + "".join(at(75 + 60 * n, 410 + 50 * n, f"{n}0%") for n in range(5)),
    ],
    ids=["list", "formulas", "contents", "chart"],
)
def test_what_only_lines_up_is_no_table(page):
    assert "|" not in text_of(page)


def test_a_table_that_goes_on_over_the_page_has_its_header_again():
    header, rows = ("Port", "Ships", "Berths"), [("Oslo", "4", "2"), ("Hull", "9", "5")]
    pages = (table(*part, lefts=(72, 200, 300)) for part in ([header, *rows], rows))
    assert text_of(*pages).endswith(f"[Page 2]\n\n{markdown(header, *rows)}")


def test_a_value_that_is_centred_beside_its_label_stays_with_it():
    header = table(("Port", "Ships", "Berths"), ("Hull", "9", "5"), lefts=(72, 200, 300))
    row = at(72, 472, "Newcastle") + at(72, 458, "Upon Tyne") + at(200, 465, "4") + at(300, 465, "2")
    assert text_of(header + row).endswith("| Newcastle Upon Tyne | 4 | 2 |")


def test_a_glossary_keeps_its_lines():
    page = table(
        ("ebb", "the tide as it runs out to the sea"),
        ("flood", "the tide as it runs in to the land"),
        lefts=(72, 150),
    )
    assert text_of(page) == "ebb the tide as it runs out to the sea\nflood the tide as it runs in to the land"


PROSE = "The ferry leaves the north quay each morning and comes back before the"


def section(y, title, size=12, font="Bold"):
    return at(72, y, (title, size, 0), font=font) + at(72, y - 24, PROSE) + at(72, y - 38, "tide turns.")


def headings(text):
    return re.findall(r"(?m)^#.*", text)


def test_headings_take_their_levels_from_their_fonts():
    page = (
        section(700, "Ports", 20, "F1")
        + section(600, "Oslo", 15)
        + section(500, "Fees")
        + section(400, "Hull", 15)
    )
    assert headings(text_of(page)) == ["# Ports", "## Oslo", "### Fees", "## Hull"]
    assert read_pdf(drawn_pdf(page), "text").text.startswith(f"Ports\n\n{PROSE} tide turns.\n\nOslo")


def test_numbers_give_the_levels_of_headings_in_one_font():
    page = section(700, "1 Ports") + section(600, "1.1 Oslo") + section(500, "2 Fees")
    assert headings(text_of(page)) == ["# 1 Ports", "## 1.1 Oslo", "# 2 Fees"]


def test_the_outline_finds_headings_that_no_font_marks():
    pages = (
        section(600, "1 Ports", font="F1") + section(500, "Oslo", font="F1"),
        section(400, "Fees", font="F1"),
    )
    outline = [("Ports", 0, [("Oslo", 0, [])]), ("Fees", 1, [])]
    assert headings(text_of(*pages, outline=outline)) == ["# 1 Ports", "## Oslo", "# Fees"]


@pytest.mark.parametrize("line", ["# of ships", "[Page 7]", "```", "| x | < 1"])
def test_a_line_of_text_is_no_markup(line):
    assert read_pdf(plain_pdf(line)).text == f"\\{line}"


def test_a_listing_is_fenced_with_its_indents():
    code = (
        at(72, 640, "# sail", font="Code")
        + at(72, 626, "if high:", font="Code")
        + at(100.8, 612, "go()", font="Code")
    )
    assert text_of(section(700, "Use") + code).endswith("\n\n```\n# sail\nif high:\n    go()\n```")


def test_an_indent_starts_a_paragraph():
    lines = [(72, PROSE), (72, f"{PROSE} end."), (90, PROSE), (72, "tide turns.")]
    page = "".join(at(x, 500 - 14 * number, line) for number, (x, line) in enumerate(lines))
    assert text_of(page) == f"{PROSE} {PROSE} end.\n\n{PROSE} tide turns."


def test_running_text_stands_once_and_page_numbers_not_at_all():
    pages = [
        at(72, 760, "Annual report") + at(72, 500, "Same words") + at(300, 30, f"Page {n} of 9")
        for n in (4, 5)
    ]
    assert text_of(*pages) == "[Page 1]\n\nAnnual report\n\nSame words\n\n[Page 2]\n\nSame words"


@pytest.mark.parametrize(
    "lines",
    [("Invoice 1001", "Invoice 1002"), ("Due: 40", "Due: 75"), ("Berth 1 is shut", "Berth 2 is shut")],
)
def test_a_figure_in_the_margin_is_kept(lines):
    text = text_of(*(at(72, 760, line) + at(72, 500, "Text") for line in lines))
    assert [line for line in lines if line in text] == list(lines)


def test_the_rows_of_a_widely_spaced_table_are_no_running_text():
    def page(number):
        return "".join(
            at(72, 740 - 30 * n, f"Quay {number}{n}") + at(300, 740 - 30 * n, "Open") for n in range(23)
        )

    assert text_of(page("A"), page("B"), page("C")).count("Open") == 69


def test_the_numbers_of_a_manuscripts_lines_are_dropped():
    page = "".join(at(40, 500 - 14 * n, (f"{n + 1}", 7, 0)) + at(72, 500 - 14 * n, PROSE) for n in range(5))
    assert text_of(page) == " ".join([PROSE] * 5)


LEFT = ["The ferry leaves the quay at six", "and comes back before the tide", "turns late in the afternoon."]
RIGHT = [
    "Tickets are sold at the kiosk by",
    "the gate, and children under six",
    "may travel for nothing at all.",
]


@pytest.mark.parametrize(
    "order", [(0, 3, 1, 4, 2, 5), (3, 4, 5, 0, 1, 2), range(6)], ids=["rows", "right first", "in order"]
)
def test_columns_are_read_one_after_the_other(order):
    lines = [
        at(x, 500 - 14 * n, line) for x, column in [(72, LEFT), (300, RIGHT)] for n, line in enumerate(column)
    ]
    assert text_of("".join(lines[index] for index in order)).split() == " ".join(LEFT + RIGHT).split()


@pytest.mark.parametrize(
    ("lines", "word"),
    [
        ("A high-level walk, a high-\nlevel view", "high-level view"),
        ("The outcome is the out-\ncome of it", "outcome of"),
        ("Since COVID-\n19 came", "COVID-19"),
        ("All the non-\nEuropean ports", "non-European"),
        ("We saw it on pages 10-\n12 of the guide", "10-12"),
    ],
)
def test_a_hyphen_is_kept_where_it_belongs_to_the_word(lines, word):
    assert word in read_pdf(plain_pdf(lines)).text


def test_form_fields_stand_beside_their_labels():
    fields = [
        "/FT /Tx /V (4200 EUR) /Rect [160 495 280 515]",
        "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 6 0 R >> >> /Rect [50 398 62 410]",
        "/FT /Ch /Ff 131072 /V (no) /Opt [[(fi) (Finland)] [(no) (Norway)]] /Rect [160 295 280 315]",
        "/FT /Tx /V (SECRET) /F 2 /Rect [300 495 380 515]",
    ]
    page = at(72, 500, "Due:") + at(72, 400, "Paid") + at(72, 300, "Flag:")
    assert text_of(page, fields=fields) == "Due: 4200 EUR\n\n[x] Paid\n\nFlag: Norway"


@pytest.mark.parametrize("ligature", ["FEFC", "06440627"], ids=["one character", "two"])
def test_lam_alef_keeps_its_order(ligature):
    drawn_from_the_left = {"a": "0645", "b": ligature, "c": "0633"}
    assert text_of(at(72, 500, "abc"), unicode=drawn_from_the_left) == "\u0633\u0644\u0627\u0645"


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


FIRST_OF_TWO = Extracted("", "[Page 1]\n\none", True, warning="Only 1 of the PDF's 2 pages could be read.")


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_PAGES", 1), ("MAX_CPU_SECONDS", 0), ("MAX_TEXT_CHARS", 2)]
)
def test_a_cut_is_reported(monkeypatch, limit, value):
    monkeypatch.setattr(pdf, limit, value)
    assert read_pdf(plain_pdf("one", "two")) == FIRST_OF_TWO


def test_a_lost_page_is_reported():
    assert read_pdf(plain_pdf("one", "two").replace(b"[5 0 R 7 0 R]", b"[5 0 R 0 0 R]")) == FIRST_OF_TWO


def test_a_running_header_is_no_row_of_the_table_below_it():
    top = at(72, 760, "Annual report") + at(300, 760, "Harbour Office")
    rows = "".join(at(72, 736 - 14 * n, f"Quay {n}") + at(300, 736 - 14 * n, f"{n}0") for n in range(1, 5))
    text = text_of(*[top + at(72, 500, "Text")] * 2, top + rows)
    assert (text.count("Annual report"), "| Quay 4 | 40 |" in text) == (1, True)


def test_a_bitmap_font_keeps_its_dashes_and_ligatures_and_may_be_code():
    page = at(72, 600, PROSE) + at(72, 500, "line 100\x15110 \x1cts", font="Nameless")
    assert text_of(page) == f"{PROSE}\n\n```\nline 100–110 fits\n```"
