"""What Office files and their kin keep: values, formulas and numbers. And what they hide."""

from pathlib import Path

import pytest

from openclaw_tools.extraction.documents import office as reader
from openclaw_tools.extraction.documents.office import archives, read_office
from tests.support import office


def read(data, mode="markdown"):
    return read_office(data, "", mode)[1]


def cells(text):
    """The rows of a sheet, in the mode "text"."""
    return [line.split(" | ") for line in text.splitlines()[2:]]


LABEL = '<c r="A1" t="inlineStr"><is><t>Port</t></is></c>'


@pytest.mark.parametrize(
    ("format", "value", "shown"),
    [
        ("h:mm", 0.5625, "13:30:00"),
        ("[h]:mm", 1.5, "36:00:00"),
        ("0.0%", 0.256, "25.6%"),
        ("00000", 2134, "02134"),
        ("$#,##0.00_);($#,##0.00)", -1234.5, "($1,234.50)"),
        (".00", 1.51, "1.51"),
        (".0%", 1.5, "150.0%"),
        (".00&quot; kg&quot;", 12.5, "12.50 kg"),
        ("&quot;Rs.&quot;0", 12, "Rs.12"),
        ("0.00;[Red]0.00", -5, "-5.00"),
        ("0.00;[Red]-0.00", -5, "-5.00"),
        ("0.00;[Red](0.00)", -5, "(5.00)"),
        ("[&lt;5]0;[Red]0", 7, "7"),
        ("General", 0.1 + 0.2, "0.3"),
    ],
)
def test_a_cell_shows_its_true_value(format, value, shown):
    rows = f'<row r="1">{LABEL}<c r="B1" s="1"><v>{value}</v></c></row>'
    assert cells(read(office.xlsx({"A": rows}, format=format), "text").text) == [["Port", shown]]


def test_a_hidden_row_is_kept_with_its_format():
    rows = f'<row r="1" hidden="1">{LABEL}<c r="B1" s="1"><v>0.5</v></c></row>'
    assert cells(read(office.xlsx({"A": rows}, format="0%"), "text").text) == [["Port", "50%"]]


def test_a_footnote_mark_does_not_join_its_figure():
    runs = '<r><t>1,200</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>'
    rows = f'<row r="1">{LABEL}<c r="B1" t="inlineStr"><is>{runs}</is></c></row>'
    assert "1,200^3" in read(office.xlsx({"A": rows})).text


def test_cells_with_no_address_keep_their_columns():
    rows = f'<row r="1">{LABEL}</row><row r="2"><c r="A2" s="1"/><c><v>7</v></c></row>'
    assert read(office.xlsx({"A": rows})).text.endswith("|  | 7 |")


@pytest.mark.parametrize(
    ("cell", "warns"),
    [
        ('<c r="B1"><f>1+1</f><v/></c>', True),
        ('<c r="B1"><f>1+1</f></c>', True),
        ('<c r="B1"><f>1+1</f><v>2</v></c>', False),
        ('<c r="B1" t="str"><f>""</f><v></v></c>', False),
    ],
)
def test_a_formula_with_no_saved_value_gets_a_warning(cell, warns):
    sheet = read(office.xlsx({"A": f'<row r="1">{LABEL}{cell}</row>'}))
    assert ("without their values" in (sheet.warning or ""), sheet.truncated) == (warns, False)


def test_a_long_sheet_is_cut_with_a_warning():
    sheet = read(office.xlsx({"A": [[row, 1] for row in range(10_001)]}), "text")
    assert (cells(sheet.text)[-1], sheet.truncated) == (["9999", "1"], True)
    assert "too large to be read to its end" in sheet.warning


@pytest.mark.parametrize(("limit", "value"), [("MAX_CELLS", 50), ("MAX_XML_BYTES", 3_000)])
def test_a_sheet_that_is_cut_hides_none_after_it(monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)
    book = read(office.xlsx({"Long": [[row, 1] for row in range(500)], "Short": [["Oslo", 4]]}))
    assert ("| 9 | 1 |" in book.text, "| 99 |" in book.text, book.truncated) == (True, False, True)
    assert "| Oslo | 4 |" in book.text


def test_a_document_past_the_limit_is_cut_with_a_warning(monkeypatch):
    monkeypatch.setattr(reader, "MAX_BLOCKS", 2)
    deck = read(office.pptx("one", "two", "three"))
    assert ("two" in deck.text, "three" in deck.text, deck.truncated) == (True, False, True)


def test_a_hidden_slide_stays_out_beside_a_blank_one():
    assert read(office.pptx("First", "", "SECRET", "Last", hidden=["SECRET"])).text == "First\n\n---\n\nLast"


def math(name, **parts):
    """One of Word's constructs. A part is text, or another construct."""
    content = {part: xml if "<" in xml else f"<m:r><m:t>{xml}</m:t></m:r>" for part, xml in parts.items()}
    return f"<m:{name}>{''.join(f'<m:{part}>{xml}</m:{part}>' for part, xml in content.items())}</m:{name}>"


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (math("f", num="a+b", den="2"), "(a+b)/2"),
        ("<m:r><m:t>3</m:t></m:r>" + math("f", num="1", den="2"), "3 1/2"),
        (math("sSup", e="e", sup=math("f", num="x", den="2")), "e^(x/2)"),
        (math("sSubSup", e="x", sub="i", sup="2"), "x_i^2"),
        (math("rad", deg="", e="x+1"), "√(x+1)"),
        (math("rad", deg="3", e="8"), "8^(1/3)"),
        (math("sSup", e=math("d", e="a-b"), sup="2"), "(a-b)^2"),
        (math("nary", sub="0", sup="1", e="x"), "∫_0^1 x"),
    ],
)
def test_a_formula_keeps_its_structure(formula, text):
    assert read(office.word(f"<w:p><m:oMath>{formula}</m:oMath></w:p>"), "text").text == text


LEVELS = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{format}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (format, text) in enumerate(LEVELS)
    )
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
)


def clause(depth, list=1):
    numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list}"/></w:numPr>'
    return f"<w:p><w:pPr>{numbering}</w:pPr><w:r><w:t>Term</w:t></w:r></w:p>"


@pytest.mark.parametrize("mode", ["markdown", "text"])
def test_clauses_keep_their_numbers(mode):
    body = "".join(map(clause, [0, 1, 2, 2, 1, 2, 0, 1])) + clause(0, list=2) * 2
    labels = ["1.", "   1.1", "   (i)", "   (ii)", "   1.2", "   (i)", "2.", "   2.1", "7.", "8."]
    assert read(office.word(body, numbering=NUMBERING), mode).text == "\n".join(
        f"{label} Term" for label in labels
    )


def test_rtf_keeps_its_exponents_and_not_its_hidden_text():
    format, document = read_office(
        rb"{\rtf1\ansi 10{\super 6} J{\v SECRET}, H\sub 2\nosupersub O\par}", "", "text"
    )
    assert (format, document.text) == ("rtf", "10^6 J, H₂O")


def test_odt_keeps_its_exponents_and_not_its_hidden_text():
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "text")
    )
    content = f"""<office:document-content {namespaces}><office:automatic-styles>
    <style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
    <style:style style:name="gone"><style:text-properties text:display="none"/></style:style>
    </office:automatic-styles><office:body><office:text><text:h text:outline-level="1">Energy</text:h>
    <text:p>10<text:span text:style-name="up">6</text:span> J<text:span
    text:style-name="gone">SECRET</text:span></text:p>
    </office:text></office:body></office:document-content>"""
    data = office.archive({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
    format, document = read_office(data, "", "markdown")
    assert (format, document.text) == ("odt", "# Energy\n\n10^6 J")


def test_an_epub_is_its_chapters_in_order():
    package = """<package><metadata><title>Tides</title></metadata>
    <manifest><item id="a" href="a.xhtml"/><item id="b" href="b%201.xhtml"/></manifest>
    <spine><itemref idref="b"/><itemref idref="a"/></spine></package>"""
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/content.opf"/></container>',
        "book/content.opf": package,
        "book/a.xhtml": "<html><head><link href='s.css'/><style>p + p{display:none}</style></head>"
        "<body><p>10<sup>6</sup></p><p>Hidden</p><div class='a b'>Hidden</div></body></html>",
        "book/s.css": "body .b { display: none }",
        "book/b 1.xhtml": '<html><body><span hidden=""/><h1>First</h1></body></html>',
    }
    format, book = read_office(office.archive(members), "", "markdown")
    assert (format, book.title, book.text) == ("epub", "Tides", "# First\n\n10^6")


@pytest.mark.parametrize(("calculates_on_opening", "shown"), [(True, ""), (False, "0")])
def test_a_zero_that_only_stands_in_for_a_formulas_value_is_not_shown(calculates_on_opening, shown):
    parts, _ = archives.unpack(
        office.xlsx({"A": f'<row r="1">{LABEL}<c r="B1"><f>1+1</f><v>0</v></c></row>'})
    )
    if calculates_on_opening:
        end = b"</workbook>"
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(
            end, b'<calcPr fullCalcOnLoad="1"/>' + end
        )
    sheet = read(archives.pack(parts), "text")
    assert (sheet.text.partition("Port")[2].strip(" |"), bool(sheet.warning)) == (
        shown,
        calculates_on_opening,
    )


def test_an_old_workbook_gets_its_minus_too():
    assert "| -5 | -5" in read((Path(__file__).parents[1] / "fetch/file_kinds/formats.xls").read_bytes()).text


def test_a_title_above_the_header_is_not_the_header():
    sheet = read(office.xlsx({"A": [["Calls"], ["In 2024"], ["Port", "In", "Out"], ["Oslo", 4, 2]]}))
    assert sheet.text.startswith("## A\n\nCalls\n\nIn 2024\n\n| Port | In | Out |\n| ---")
