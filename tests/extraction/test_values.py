"""A value on a page keeps its meaning: in tables, beside its neighbours, and in code and lists."""

import pytest

from openclaw_tools.extraction.html.page import extract
from openclaw_tools.extraction.tables import Merge, write_table

URL = "https://example.com/report"
PROSE = "<p>The river rose through the night, and by morning the lower town was under water.</p>" * 8
FARES = "<tr><th>Boat<th>Fare<tr><td>Ferry<td>12<tr><td>Taxi<td>30"


def markdown(page):
    return extract(page, url=URL).text


def text_of(page):
    return extract(page, url=URL, mode="text").text


def rows_of(table):
    return text_of(f"<table>{table}</table>").splitlines()


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "<tr><th>Plan<th>S<th>M<tr><td>Help<td colspan=2>Included",
            ["Plan | S | M", "Help | Included | Included"],
        ),
        (
            "<tr><th>Year<th>Race<tr><td rowspan=2>2004<td>1500 m<tr><td>3000 m",
            ["Year | Race", "2004 | 1500 m", "2004 | 3000 m"],
        ),
        (
            "<tr><th rowspan=2>Town<th colspan=2>Population<tr><th>2010<th>2020<tr><td>Ely<td>1<td>2",
            ["Town | Population 2010 | Population 2020", "Ely | 1 | 2"],
        ),
        (
            "<tr><td><td colspan=2>Population<tr><td>Town<td>2010<td>2020<tr><td>Ely<td>1<td>2",
            ["Town | Population 2010 | Population 2020", "Ely | 1 | 2"],
        ),
        (
            "<tr><th colspan=2>Name<th>Age<tr><td>Ann<td>Lee<td>30<tr><td>Bo<td>Ek<td>4",
            ["Name | Name | Age", "Ann | Lee | 30", "Bo | Ek | 4"],
        ),
        (
            "<tr><th colspan=2>Name<th>Age<tr><td>Ann<td>Lee<td><tr><td>Bo<td>Ek<td>4",
            ["Name | Name | Age", "Ann | Lee |", "Bo | Ek | 4"],
        ),
        (f"<tr><th colspan=2>Fares{FARES}", ["Fares", "", "Boat | Fare", "Ferry | 12", "Taxi | 30"]),
        ("<tr><th>a<th>b<tr><td colspan=2>North<tr><td>1<td>2", ["a | b", "North |", "1 | 2"]),
        ("<thead><tr><th rowspan=9>a<th>b<tbody><tr><td>1<td>2", ["a | b", "1 | 2"]),
        ("<tr><th>a<th>b<tr><td rowspan=0>1<td>2<tr><td>3", ["a | b", "1 | 2", "1 | 3"]),
        ("<tr><th>a<th>b<tr><td rowspan=2>1<td rowspan=2>2<tr><tr><td>3<td>4", ["a | b", "1 | 2", "3 | 4"]),
        ("<tr><th><button>Boat</button><th>Fare<tr><td>Ferry<td>12", ["Boat | Fare", "Ferry | 12"]),
    ],
)
def test_each_row_can_be_read_alone(table, expected):
    assert [row.rstrip() for row in rows_of(table)] == expected


def test_repeats_do_not_multiply_a_page():
    page = f"<table><tr><td rowspan=999>{'word ' * 250}<td>a" + "<tr><td>a" * 998
    assert text_of(page).count("word") == 250


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><th>a<th>b<th>c<tr><td>d<td colspan=2>" * 12,
        f"<table><tr><td rowspan=999>a{'<a href=/x>b</a>' * 200}<td>c" + "<tr><td>c" * 998,
    ],
    ids=["nested", "much markup"],
)
def test_repeats_do_not_compound(page):
    assert len(markdown(page)) < 3 * len(page)


def test_rows_of_text_are_written_as_a_pages_are():
    rows = [["Census", "", ""], ["Town", "People", ""], ["", "2010", "2020"], ["Ely|Ouse", "n/a"]]
    merges = [Merge(range(1), range(3)), Merge(range(1, 2), range(1, 3)), Merge(range(3, 9), range(1, 3))]
    assert write_table(rows, merges, mode="markdown") == (
        "Census\n\n| Town | People 2010 | People 2020 |\n| --- | --- | --- |\n| Ely\\|Ouse | n/a | n/a |"
    )


@pytest.mark.parametrize(
    "icon",
    [
        "<svg aria-label=Yes><path/></svg>",
        "<svg role=img><title>Yes</title></svg>",
        "<i class=tick title=Yes></i>",
        "<span role=img aria-label=Yes>\uf00c</span>",
        "<span aria-hidden=true>✓</span><span class=sr-only>Yes</span>",
        "<svg aria-hidden=true></svg><span class=visually-hidden>Yes</span>",
        "<img alt=No hidden><img alt=Yes>",
    ],
)
def test_an_icons_label_fills_an_empty_cell_only(icon):
    assert rows_of(f"<tr><td>Help<td>{icon}<tr><td>Mail<td>2 {icon.replace(chr(0xF00C), '')}") == [
        "Help | Yes",
        "Mail | 2",
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<pre>if a:\n  b|c</pre>", "`if a:`<br>`  b\\|c`"),
        ("<table><tr><td>Mon<td>9<tr><td>Tue<td>10</table>", "Mon, 9<br>Tue, 10"),
    ],
)
def test_a_table_with_headers_keeps_its_rows_around_blocks(cell, expected):
    page = f"<table><tr><th>Name<th>Use<tr><td>Ferry<td>{cell}<tr><td>Taxi<td>none</table>"
    assert markdown(page).splitlines()[2:] == [f"| Ferry | {expected} |", "| Taxi | none |"]


def test_an_aria_table_is_a_table():
    page = (
        "<div role=table><p>Fares</p><div role=rowgroup><div role=row><span role=columnheader>Boat</span>"
        "<span role=columnheader>Fare</span></div></div>"
        "<div role=row><div><span role=rowheader>Ferry</span></div><span role=cell>12</span></div></div>"
    )
    assert markdown(page) == "Fares\n\n| Boat | Fare |\n| --- | --- |\n| Ferry | 12 |"


@pytest.mark.parametrize(
    ("wrapped", "is_kept"),
    [
        ("<table class=TablePager>{}</table>", True),
        (
            "<div class=NavFrame><div class=NavContent><table>{}</table></div></div>",
            True,
        ),
        ("<form><table>{}</table></form>", True),
        ("<aside><p>Elsewhere</p><table>{}</table></aside>", False),
        ("<div class=sidebar><p>Other things that the site offers its readers<table>{}</table></div>", False),
    ],
)
def test_a_table_of_data_is_not_dropped_for_its_name(wrapped, is_kept):
    assert (
        "Ferry | 12" in text_of(f"<main><h1>Flood</h1>{PROSE}{wrapped.format(FARES)}{PROSE}</main>")
    ) is is_kept


@pytest.mark.parametrize("read", [markdown, text_of])
@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("1,200<a href=#n3>3</a> boats", "1,200[3] boats"),
        ("1,200<sup><a href=#n3>3</a></sup>", "1,200[3]"),
        ("1,200<a href=#n3><sup>3</sup></a>", "1,200[3]"),
        ("<b>1,200</b><span><a href=#n3>3</a></span>", "{}1,200{}[3]"),
        ("1,200<sup>[<a href=#n3>3</a>]</sup>", "1,200[3]"),
        ("1,200<sup><a href=#n3>[3]</a></sup>", "1,200[3]"),
        ("1,200<sup><a href=#a>1</a>,<a href=#b>2</a></sup>", "1,200[1],[2]"),
        ("See section <a href=#s3>3</a>.", "See section 3."),
        ("<sup>3</sup>Counted in May", "^3 Counted in May"),
    ],
)
def test_a_footnote_mark_is_no_digit_and_no_exponent(page, expected, read):
    assert read(f"<p>{page}") == expected.format(*["**" if read is markdown else ""] * 2)


@pytest.mark.parametrize(
    "notes",
    [
        "<footer><ol><li id=n3>Counted in May.<li id=n4>NOISE</ol></footer>",
        "<aside><p><a name=n3></a>Counted in May.</aside>",
        "<div class=sidebar><p id=n3>Counted in May.</div>",
    ],
)
def test_a_note_that_the_text_points_to_is_kept(notes):
    text = text_of(f"<main>{PROSE}<p>It sank 1,200<a href=#n3>3</a> boats.</main>{notes}")
    assert text.endswith("boats.\n\n[3] Counted in May.")


def test_a_hidden_note_stays_hidden():
    assert "SECRET" not in text_of(f"{PROSE}<p>1,200<a href=#n3>3</a><p id=n3 hidden>SECRET words of a note")


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<span class=name>Regatta 2027</span><span class=date>14 May</span>", "Regatta 2027 14 May"),
        ("<p><span class=name>Regatta 2027</span><span class=date>14 May</span>", "Regatta 2027 14 May"),
        ("<a href=/x><span class=xa>Altra</span><span class=xb>Torin</span></a>", "Altra Torin"),
        ("<span class=value>86x</span><span class=label>return</span>", "86x return"),
        ("<a href=/a>news</a><svg></svg><a href=/b>past</a>", "news past"),
        ("<b>Price:</b><span>$20</span>", "Price: $20"),
        ("<span>Seats</span><!-- --><span>12</span>", "Seats 12"),
        ("<div>Comments<span class=count>12</span></div>", "Comments 12"),
        ("Trending on<img src=x>this week", "Trending on this week"),
        ("<p><span class=dropcap>T</span><span class=rest>he river</span>", "The river"),
        ("<p>It is <b>un</b><i>believable</i>.", "It is unbelievable."),
        (
            "<p><span class=c1>In 20</span><span class=c2>24 the wor</span><span class=c1>ds</span>",
            "In 2024 the words",
        ),
        ("<p>We use <span class=a>Java</span><span class=b>Script</span> here", "We use JavaScript here"),
        ("<div><span>Anna</span><span>Berlin</span></div>", "Anna Berlin"),
        ("<a href=/><span class=logo-dark>Git</span><span class=logo-light>Hub</span></a>", "GitHub"),
        ("<h1><span>Java</span><span>Script</span></h1>", "JavaScript"),
        (
            "<span class=sig-prename>os.</span><span class=sig-name>getcwd</span><span>()</span>",
            "os.getcwd()",
        ),
        ("<span class=currency>$</span><span class=price>19</span><span>.</span><span>99</span>", "$19.99"),
        ("<span class=price-whole>19.</span><span class=price-cents>99</span>", "19.99"),
        ("<code><span class=name>x</span><span class=value>1</span></code>", "x1"),
        ("<span class=a>河水</span><span class=b>上涨</span>", "河水上涨"),
        ("<p>Press <button>Save</button> to go on.<button>Copy</button>", "Press Save to go on."),
        ("<p>Then press <button class=btn>Save</button>.", "Then press Save."),
    ],
)
def test_fields_are_apart_and_words_are_whole(page, expected):
    assert text_of(page) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<span class=sr-only>$19.99</span><span aria-hidden=true>$19<sup>99</sup></span>", "$19.99"),
        ("<span class=a-offscreen>$19.99</span><span aria-hidden=true>$19.99</span>", "$19.99"),
        ("<span aria-hidden=true>$20</span> <span class=visually-hidden>20 dollars</span>", "20 dollars"),
        (
            "<span aria-hidden=true>$20</span><span class=sr-only>SECRET: 20 words that nobody sees</span>",
            "$20",
        ),
        ("<span aria-hidden=true class=hidden>$20</span><span class=sr-only>$20</span>", ""),
        (
            "<del aria-hidden=true>$120</del> <span class=screen-reader-text>It was $120.00</span>"
            " <ins aria-hidden=true>$99</ins><span class=screen-reader-text>only $99</span>",
            "~~$120~~ only $99",
        ),
        ("<span aria-hidden=true>×</span><span class=sr-only>Close</span>", ""),
    ],
)
def test_what_is_written_twice_appears_once(page, expected):
    assert text_of(f"<p>Now {page}") == f"Now {expected}".strip()


@pytest.mark.parametrize(
    "page",
    [
        "<pre><code><span class=line><span>a = 1</span></span><span class=line>b = 2</span></code></pre>",
        "<pre><span class=line>a = 1</span>\n<span class=line>b = 2</span></pre>",
        "<pre><span class=line>a = 1<br></span><span class=line>b = 2</span></pre>",
        "<pre><span data-line><span class=line-no>1</span>a = 1</span><span data-line>b = 2</span></pre>",
        "<pre><code>a = 1\nb = 2</code><ul class=pre-numbering><li>1<li>2</ul></pre>",
        "<pre><code>a = 1\nb = 2</code></pre><ul class=pre-numbering><li>1<li>2</ul>",
    ],
)
def test_code_has_its_lines_and_no_numbers(page):
    assert markdown(page) == "```\na = 1\nb = 2\n```"


MASKED = bytes([7, *(code ^ 7 for code in b"kit@2.4.1")]).hex()


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            f"<pre>npm i <a href=/cdn-cgi/l/email-protection data-cfemail={MASKED}>[email]</a>",
            "```\nnpm i kit@2.4.1\n```",
        ),
        (
            f"<a href=/cdn-cgi/l/email-protection#ab><span data-cfemail={MASKED}>[email]</span></a>",
            "kit@2.4.1",
        ),
        ("<span data-cfemail=zz>masked</span> <span data-cfemail>too</span>", "masked too"),
    ],
)
def test_cloudflares_mask_is_undone(page, expected):
    assert markdown(page) == expected


@pytest.mark.parametrize("read", [markdown, text_of])
@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("type=a", "- a. x\n- b. y"),
        ("type=A start=26", "- Z. x\n- AA. y"),
        ("type=i start=4", "- iv. x\n- v. y"),
        ("style='list-style-type: upper-roman'", "- I. x\n- II. y"),
        ("reversed", "- (2) x\n- (1) y"),
        ("type=1 start=3", "3. x\n4. y"),
    ],
)
def test_a_list_keeps_its_markers(attributes, expected, read):
    assert read(f"<ol {attributes}><li>x<li>y</ol>") == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("Add 1<sup>1</sup>/<sub>2</sub> cups", "Add 1 1/2 cups"),
        ("Add (<sup>3</sup>/<sub>4</sub>) cups", "Add (3/4) cups"),
        ("It is 3<span class=sr-only>+</span><span>1</span>⁄<span>2</span> in", "It is 3+1⁄2 in"),
        ("<math><mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "3 1/2"),
        ("It has 14<span style='vertical-align: super'>2</span> rooms", "It has 14^2 rooms"),
        ("It has 99<span class=footnote-ref><sup>2</sup></span> rooms", "It has 99^2 rooms"),
        ("It has 1,200<button>3</button> rooms", "It has 1,200 3 rooms"),
        ("Open <b aria-hidden=true>Mon</b><span class=sr-only>Monday</span> only", "Open Mon only"),
        (
            "Now <b aria-hidden=true>$49</b><span style='width:1px;clip:rect(0,0,0,0)'>$49</span> only",
            "Now $49 only",
        ),
        ("<span class=ipa><a href=/k>tʃ</a></span><span class=ipa><a href=/k>ɛl</a></span>", "tʃɛl"),
    ],
)
def test_a_figure_or_a_word_reads_as_the_eye_sees_it(markup, expected):
    assert text_of(f"<p>{markup}</p>") == expected


@pytest.mark.parametrize(
    "listing",
    [
        "<pre><span><span style='user-select:none'>1</span>if a:\n</span>"
        "<span><span style='user-select:none'>2</span>  b</span></pre>",
        "<pre><span style='display:block'>if a:</span><span style='display:block'>  b</span></pre>",
        "<table class=highlight><tr><td class=blob-num><td class=blob-code>if a:</td>\n"
        "<tr><td class=blob-num><td class=blob-code>  b</table>",
        "<div class=syntaxhighlighter><table><tr><td class=gutter>1 2<td class=code><div class=container>"
        "<div class=line>if a:</div><div class=line>&nbsp;&nbsp;b</div></div></table></div>",
    ],
)
def test_each_highlighter_gives_the_lines_alone(listing):
    assert markdown(listing) == "```\nif a:\n  b\n```"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("<tr><th>Town<th>Area<tr><th><th>km²<tr><td>Ely<td>59", ["Town | Area km²", "Ely | 59"]),
        ("<tr><th>Plan<th>Help<tr><td>S<td><i aria-hidden=true>✓</i>", ["Plan | Help", "S | ✓"]),
        ("<tr><th>Plan<th>Help<tr><td>S<td><img src=y title=Yes>", ["Plan | Help", "S | Yes"]),
        ("<tr><th>Who<th>Said<tr><td>Ann<td><blockquote>Aye</blockquote>", ["Who | Said", "Ann | Aye"]),
    ],
)
def test_units_ticks_and_quotes_stay_in_their_columns(table, expected):
    assert rows_of(table) == expected


def test_notes_are_kept_though_their_marks_are_no_links():
    page = f"<div class=text>{PROSE}<p>It rose 4 m.<sup>1</sup></div><div class=end><p>1 At the mill.</div>"
    assert markdown(page).endswith("1 At the mill.")


def test_a_large_side_column_without_paragraphs_counts_as_a_loss():
    page = f"<main><h1>Flood</h1>{PROSE}</main><aside>{3 * PROSE.replace('p>', 'div>')}</aside>"
    assert 'extract_mode="full"' in extract(page, url=URL).warning
