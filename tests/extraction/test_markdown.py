import pytest

from openclaw_tools.extraction.documents import markdown
from openclaw_tools.extraction.documents.markdown import read_markdown


def test_text_mode_has_no_markup():
    written = "# T\n\n**a** [b](/x) ![i](y)<!-- c -->\n\n```py\n  *d*\n```\n\n| 1 | 2 |\n|-|-|\n| 3 | 4 |\n"
    assert read_markdown(written, "text").text == "T\n\na b\n\n  *d*\n\n1 | 2\n3 | 4"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mode", ["markdown", "text"])
@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- SECRET -->",
        "<!--\nx\n\n```\nSECRET\n```\n-->",
        "a <!-- SECRET\nSECRET --> b",
        "a ` <!-- SECRET --> b",
        "a \\` <!-- SECRET --> `",
        "`` a ` `` <!-- SECRET --> `",
        "| a | b | c |\n|-|-|-|\n| ` | <!-- SECRET --> | ` |",
        "<div>\n` <!-- SECRET --> `\n</div>",
        "- item\n\n    <!-- SECRET -->",
        "> ```\n> code\n\n<!-- SECRET -->",
        "a <span hidden>SECRET</span> b",
        "a <SPAN style='display: none' title='>'>x <span>y</span> SECRET</span> b",
        "a <span class=sr-only>SECRET",
        '<div style="display:none">\n\n# SECRET\n\n<div>x</div>\n\n```\nSECRET\n```\n\n</div>',
        '<div className="hidden">SECRET</div>',
        "<script>\n\nSECRET\n</script>",
        '<input type="hidden" value="SECRET">',
        "[//]: # (SECRET)",
        "[//]: # (one)\n[//]: # (SECRET)",
        '[comment]: <> "SECRET"',
    ],
)
def test_what_no_reader_sees_is_removed(hidden, mode, line_end):
    text = read_markdown(f"Before\n\n{hidden}\n\nAfter".replace("\n", line_end), mode).text
    assert ("SECRET" in text, text.startswith("Before"), text.endswith("After")) == (False, True, True)


@pytest.mark.parametrize("opening", ["<!--", "<div hidden>"])
def test_what_is_never_closed_hides_the_rest(opening):
    assert read_markdown(f"Before\n\n{opening}\n\nSECRET", "markdown").text == "Before\n\n"


@pytest.mark.parametrize(
    "shown",
    [
        "```html\n<!-- a -->\n<p hidden>b</p>\n```",
        "1. Step\n\n   ~~~\n   <!-- a -->\n   ~~~",
        "Text\n\n    <!-- a -->\n",
        "Write `<!-- a -->` or ``<p hidden>`b`</p>``.",
        "| a | b |\n|-|-|\n| `<!-- a -->` | c |",
        "An escaped \\<!-- a --> and an open <!-- one",
        "Put the <script> tag last. Usage: cp <source> <object>",
        "<details><summary>More</summary>\n\nText\n\n</details>",
        '<Link href="/a">Next</Link> <https://example.com> a < b',
        "See [the docs][Docs] and [^1].\n\n[docs]: https://example.com\n[^1]: Note",
    ],
)
def test_code_and_visible_markup_stay_as_they_are(shown):
    assert read_markdown(shown, "markdown").text == shown


def test_past_the_limit_on_marks_the_text_is_kept_as_markdown(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_MARKS", 8)
    read = read_markdown("**a**\n\n**b**<!-- c -->\n", "text")
    assert (read.text, "still Markdown" in read.warning, read.truncated) == ("a\n**b**\n", True, False)


def test_lines_that_were_not_searched_for_hidden_text_are_left_out(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_LINES", 2)
    read = read_markdown("a\nb\n<!-- c -->\n", "markdown")
    assert (read.text, read.truncated) == ("a\nb\n", True)


@pytest.mark.parametrize("mode", ["markdown", "text"])
@pytest.mark.parametrize(
    "embed", ['<iframe src="/map">', '<video src="a.mp4" controls>', "<object data=a.pdf>"]
)
def test_an_embed_that_is_never_closed_takes_only_its_own_block(embed, mode):
    text = read_markdown(f"Before\n\n{embed}\n\n## After\n\nThe rest.", mode).text
    assert text.replace("## ", "").split() == ["Before", "After", "The", "rest."]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("![Map](data:image/png;base64,{})", "![Map](data:image/png;base64,…)"),
        ("![Map][m]\n\n[m]: <data:image/png;base64,{}>", "![Map][m]\n\n[m]: <data:image/png;base64,…>"),
        (
            '<img src="data:image/svg+xml;charset=utf-8,{}"> a',
            '<img src="data:image/svg+xml;charset=utf-8,…"> a',
        ),
        ("![Dot](data:image/gif;base64,R0lG)", "![Dot](data:image/gif;base64,…)"),
        ("Try `data:text/plain;base64,SGk=`.", "Try `data:text/plain;base64,SGk=`."),
    ],
)
def test_an_embedded_file_loses_its_payload(written, expected):
    assert read_markdown(written.format("iVBO+/" * 99), "markdown").text == expected


@pytest.mark.parametrize(
    "image",
    [
        "![a](data:image/svg+xml,{})".format("%3Csvg%20transform='rotate(45)'%3E"),
        "![a](<data:image/gif;base64,{}>)".format("R0lGOD"),
        '<img src="data:image/svg+xml;utf8,{}">'.format("<path d='M 1 2'/>" * 5),
    ],
)
def test_a_drawing_loses_its_whole_payload(image):
    assert read_markdown(image, "markdown").text.partition(",")[2] in ("…)", "…>)", '…">')
