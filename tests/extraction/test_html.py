"""Decoding, rendering and limits."""

import subprocess
import sys
from html import escape

import pytest
from ada_url import join_url
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from openclaw_tools.extraction.html import load
from openclaw_tools.extraction.html import page as html
from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.html.metadata import schema
from openclaw_tools.extraction.html.page import extract
from openclaw_tools.extraction.result import Extracted

URL = "https://example.com/docs/page"


def markdown(page):
    return extract(page, url=URL).text


def code_blocks(page):
    return [token.content for token in MarkdownIt().parse(markdown(page)) if token.type == "fence"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Hi", Extracted("", "Hi")),
        ("<title> A\n title </title><p>Hi", Extracted("A title", "Hi")),
        ("<h1>Headline</h1>", Extracted("Headline", "# Headline")),
        ("", Extracted("", "")),
        ("<h2></h2><ul><li><img src=a></ul><p>&nbsp;\u200b<hr><br>", Extracted("", "")),
        ("<frameset></frameset>", Extracted("", "")),
    ],
)
def test_tiny_pages(page, expected):
    assert extract(page, url=URL) == expected


def test_wrong_mode():
    with pytest.raises(ValueError, match="'markdown', 'text' or 'full', not 'html'"):
        extract("Hi", url=URL, mode="html")


@pytest.mark.parametrize(("charset", "words"), [("Shift_JIS", "日本語のページ"), ("GBK", "中文网页")])
@pytest.mark.parametrize("depth", [0, 600])
def test_charset_from_meta(charset, words, depth):
    page = f"<meta charset={charset}><title>{words}</title>{'<div>' * depth}{words}".encode(charset)
    assert extract(page, url=URL) == Extracted(words, words)


def test_bom_outranks_header_which_outranks_meta():
    page = "<meta charset=gbk>Привет"
    assert extract(page.encode("koi8-r"), url=URL, encoding="koi8-r").text == "Привет"
    assert extract(page.encode("utf-8-sig"), url=URL, encoding="koi8-r").text == "Привет"


@pytest.mark.parametrize("label", ["", "nonsense", "a\0b", "\ud800"], ids=ascii)
def test_unknown_charset_is_ignored(label):
    assert extract("<meta charset=gbk>中文".encode("gbk"), url=URL, encoding=label).text == "中文"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<h2>Use<a href='#use'>¶</a></h2><p>max_tokens * 2", "## Use\n\nmax_tokens * 2"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<p>a*b <b>Note: </b>it<i>s</i>&nbsp;", "a*b **Note:** it*s*"),
        ("<p style=white-space:pre-wrap>a <b>b</b> c\nd", "a **b** c  \nd"),
        ("<div style=white-space:pre-wrap>if a:\n  b</div>", "```\nif a:\n  b\n```"),
        ("<p>a<span style='white-space: pre'>\tb</span>", "a b"),
        ("<h1>Berths<pre> 2.1 </pre></h1>", "# Berths 2.1"),
        ("a<br>b<br><br>c", "a  \nb\n\nc"),
        ("<a href=../x title=t>x</a>", "[x](https://example.com/x)"),
        ("<base href=//cdn.example/v1/><a href=x>x</a>", "[x](https://cdn.example/v1/x)"),
        ("<a href=' JaVa\nScript:go()'>a</a> <a href='data:,x'>b</a> <a href='http://['>c</a>", "a b c"),
        ("<base href='javascript:/'><a href=#top>a</a><a href=/x><img src=y alt=z></a>", "a"),
        ("<a href=/x><h3>Card</h3><p>More</p></a>", "### [Card](https://example.com/x)\n\nMore"),
        ("<table><tr><th>a<th>b<tr><td>1|2<td>3</table>", "| a | b |\n| --- | --- |\n| 1\\|2 | 3 |"),
        (
            "<table><caption>c</caption><tr><th colspan=999>a<tr><td rowspan=2>1<td>2<tr><td>3</table>",
            "c\n\n| a | a |\n| --- | --- |\n| 1 | 2 |\n| 1 | 3 |",
        ),
        ("<table><tr><td><h2>Layout</h2><td><p>Text</table>", "## Layout\n\nText"),
    ],
)
def test_markdown(page, expected):
    assert markdown(page) == expected


@given(st.lists(st.sampled_from([*"/.?#,:;@~a!", "%2e", "%2E", "%20", "%", "//"]), max_size=8).map("".join))
def test_a_link_is_resolved_as_a_browser_would(path):
    page = extract(f"<p>See <a href='/a{path}'>it</a>", url="https://example.com/")
    assert page.text == f"See [it]({join_url('https://example.com/', f'/a{path}')})"


def test_absolute_links_need_no_page_url():
    assert (
        extract("<a href=http://a.example/>a</a> <a href=b>b</a>", url="").text == "[a](http://a.example/) b"
    )


def test_text_mode_has_no_markup():
    page = "<h1>T</h1><p><b>a</b> <a href=/x>[b]</a><pre>  c</pre><table><tr><td>1<td>2<tr><td>3<td>4</table>"
    assert extract(page, url=URL, mode="text").text == "T\n\na [b]\n\n  c\n\n1 | 2\n3 | 4"


@pytest.mark.parametrize(
    "page",
    [
        "<pre><code><span class=comment>if x:</span>\n\n<span class='meta nav'>\ty</span></code></pre>",
        "<pre><div>if x:</div><div><br></div><div>\ty</div></pre>",
        "<pre><div>if x:</div>\n<div></div>\n<div>\ty</div></pre>",
        "<pre>if x:<div></div><div>\ty</div></pre>",
        "<pre>if x:<br><br>\ty<button>Copy</button></pre>",
        "<pre><span class=linenos>1</span>if x:\n<span class=linenos>2</span>\n\ty</pre>",
        "<table><tr><td class=linenos><pre>1\n2\n3</pre><td><pre>if x:\n\n\ty</pre></table>",
        "<code><pre>if x:\n\n\ty</pre></code>",
        "<code style='white-space:pre'>if x:\n\n\ty</code>",
        "<ul><li>Step<pre>if x:\n\n\ty</pre></ul>",
        "<a href=/x><pre>if x:\n\n\ty</pre></a>",
    ],
)
def test_code_survives_its_markup(page):
    assert code_blocks(page) == ["if x:\n\n\ty\n"]


@given(st.text("a`~*_\\<&| \t\n\xa0é").filter(str.strip))
@example("\n\n<")
def test_code_survives_byte_for_byte(code):
    assert code_blocks(f"<pre><code>{escape(code)}\n</code></pre>") == [f"{code}\n"]


@pytest.mark.parametrize(
    "page", ["<pre><code class='hljs language-c++'>x", "<div class=highlight-c++><div><pre class=a>x"]
)
def test_code_keeps_its_language(page):
    assert markdown(page) == "```c++\nx\n```"


@pytest.mark.parametrize("mode", ["markdown", "text"])
@pytest.mark.parametrize("depth", [60, 250, 10_000])
@pytest.mark.parametrize("opening", ["<div>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<b>"])
def test_deep_nesting_keeps_all_text_and_stays_small(opening, depth, mode):
    text = extract(f"{opening}word " * depth, url=URL, mode=mode).text
    assert text.count("word") == depth
    assert len(text) < 50 * depth


@pytest.mark.parametrize("mode", ["markdown", "text"])
@pytest.mark.parametrize(
    "page",
    [
        "<table>" + "<tr><td colspan=99999999999 rowspan=65534>a<td>b" * 1000,
        "<table><tr>" + "<td>a" * 1000 + "<tr><td>a<td>b" * 1000,
        "<table><tr><td>" + "a" * 1400 + "<td>b" + "<tr><td>a<td>b" * 1000,
    ],
    ids=["spans", "one wide row", "one long cell"],
)
def test_table_padding_is_bounded(page, mode):
    assert 0 < len(extract(page, url=URL, mode=mode).text) < len(page)


def test_link_targets_are_bounded():
    text = markdown(f"<base href=/{'a' * 1900}/>" + "<a href=x>Z</a>" * 10_000)
    assert text.count("Z") == 10_000
    assert len(text) < 2_100_000


def test_a_cut_is_reported(monkeypatch):
    monkeypatch.setattr(html, "MAX_TEXT_CHARS", 3)
    assert extract("abcdef", url=URL) == Extracted("", "abc", truncated=True)


def test_import_leaves_out_the_slow_libraries():
    script = "import sys, openclaw_tools.extraction; print({'pypdfium2', 'markdown_it'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("label", ["utf-16", "utf-16be", "x-user-defined", "iso-2022-kr", "latin1"])
def test_a_bom_outranks_any_label_and_any_label_can_be_decoded(label):
    assert extract("é".encode("utf-16"), url=URL, encoding=label).text == "é"
    assert extract(b"ab", url=URL, encoding=label).text


XHTML = '<html xmlns="http://www.w3.org/1999/xhtml"><head>{}</head><body><p>Hi</p><script>a</script></body>'


@pytest.mark.parametrize(
    "head",
    [
        '<script src="a.js"/>',
        '<title/><style /><script src="a.js"/><script src="b.js" />',
        '<script src="a.js"/>hidden()</script>',
        "<script>write('<script/>', '<script/>', hidden)</script>",
    ],
)
def test_self_closed_tags_in_xhtml(head):
    assert markdown(XHTML.format(head)) == "Hi"


@pytest.mark.parametrize("mode", ["markdown", "text"])
@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("10<sup>2</sup> 10<sup>3.5</sup> 2<sup><i></i>n</sup>", "10^2 10^3.5 2^n"),
        ("2<sup>n+1</sup> e<sup>x</sup>y 2<sup>2<sup>n</sup></sup>", "2^(n+1) e^(x)y 2^(2^n)"),
        ("log<sub>2</sub>8 H<sub>2</sub>O x<sub>i</sub>", "log₂8 H₂O x_i"),
        ("1<sup>st</sup> Acme<sup>®</sup>", "1st Acme®"),
        ("<s>$20</s> <span style='text-decoration:line-through'>$15</span> $10", "~~$20~~ ~~$15~~ $10"),
        (
            "<math><mi>E</mi><mo>=</mo><mi>m</mi><msup><mi>c</mi><mn>2</mn></msup><mo>+</mo>"
            "<mfrac><mn>1</mn><mn>2</mn></mfrac></math>",
            "E=mc^2+1/2",
        ),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msqrt><mi>x</mi></msqrt></math>", "(1/2)√(x)"),
        ("<math><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></mfrac></math>", "(a+b)/2"),
    ],
)
def test_notation_keeps_its_meaning(page, expected, mode):
    assert extract(page, url=URL, mode=mode).text == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("<code class='language-js mjs'>a;</code><code class='language-js cjs'>b;</code>", "a;\nb;\n"),
        ("<code>a</code><code>b</code>\n<code>c</code>", "a\nb\nc\n"),
        ("<code class=n>f</code><code class=p>()</code>", "f()\n"),
        ("<code>a</code> = <code>b</code>", "a = b\n"),
    ],
)
def test_sibling_code_elements(code, expected):
    assert code_blocks(f"<pre>{code}</pre>") == [expected]


def test_an_image_speaks_only_for_an_otherwise_empty_cell():
    page = "<img alt=Logo><table><tr><td>Free <img alt=icon><td><img alt='Y\u200bes'></table>"
    assert extract(page, url=URL, mode="text").text == "Free | Yes"


@pytest.mark.parametrize(
    "opening",
    ["".join(f"<b id={number}>" for number in range(200)), f"<a href={'x' * 100_000}>"],
    ids=["many elements", "a long attribute"],
)
def test_formatting_is_not_copied_without_end(opening):
    document = parse(f"<p>{opening}{'<p>x' * 10_000}")
    assert document.text == "x" * 10_000
    assert len(document.html) < 500_000


def test_a_page_of_too_many_tags_is_cut(monkeypatch):
    monkeypatch.setattr(load, "MAX_TAGS", 2)
    assert extract("<p>a<p>b", url=URL) == Extracted("", "a\n\nb")
    assert extract("<p>a<p>b<p hidden>c", url=URL) == Extracted("", "a\n\nb", truncated=True)


@pytest.mark.parametrize(
    "text",
    [
        "3.5.1",
        "-12",
        "--flag",
        "#5",
        "See [1].",
        "a[i] + b[j]",
        r"C:\Users",
        r"\(\frac{a}{b}\)",
        r"\[x\]",
        "~/bin",
    ],
)
def test_text_has_no_needless_escapes(text):
    assert markdown(f"<p>{text}") == text


@pytest.mark.parametrize(
    "text",
    [
        "# a",
        "- a",
        "```",
        "[a](https://b.example/)",
        "![a](b)",
        "<script>",
        r"\<b>",
        r"\`a\`",
        "~~a~~",
        "[a]: b",
    ],
)
@pytest.mark.parametrize("attribute", ["", "id=a"])
def test_text_does_not_turn_into_markup(text, attribute):
    rendered = MarkdownIt().enable("strikethrough").render(markdown(f"<p {attribute}>{escape(text)}"))
    assert rendered == f"<p>{escape(text)}</p>\n"


def test_code_keeps_its_backslashes():
    assert markdown(r"<p>a\b <code>\\ `\[x\]` 1\.5</code>") == r"a\b ``\\ `\[x\]` 1\.5``"


def test_a_term_is_a_line_of_its_own_before_its_definition():
    page = "<dl><dt id=search>search(q)<dd><p>Finds.<dt class=comment>comment<dd>Explains.</dl>"
    assert markdown(page) == "search(q)\n\nFinds.\n\ncomment\n\nExplains."


def test_json_ld_past_its_limit_is_skipped(monkeypatch):
    page = '<script type=application/ld+json>{"@type":"Article","datePublished":"2019-03-04"}</script>Hi'
    assert extract(page, url=URL).published == "2019-03-04"
    monkeypatch.setattr(schema, "MAX_JSON_CHARS", 20)
    assert extract(page, url=URL) == Extracted("", "Hi")


@pytest.mark.parametrize("mode", ["markdown", "text"])
def test_only_code_has_runs_of_blank_lines(mode):
    page = "<p>a</p><div><span> </span></div><p><img src=x></p><p>b<br><br><br><br>c<pre>d\n\n\n\ne</pre>"
    assert extract(page, url=URL, mode=mode).text.replace("```\n", "").startswith("a\n\nb\n\nc\n\nd\n\n\n\ne")


@pytest.mark.parametrize(("module", "limit"), [(load, "MAX_TAGS"), (html, "MAX_TEXT_CHARS")])
def test_losing_most_of_a_page_to_a_limit_is_explained(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 10)
    assert "larger than the limit" in extract("<p>word" * 500, url=URL).warning
