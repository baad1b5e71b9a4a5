import pytest

from openclaw_tools.extraction.html.page import extract
from openclaw_tools.extraction.html.render import anchors

URL = "https://example.com/os.html"
PAGE = """
<nav id=menu>Menu</nav><h1>os</h1>
<section id=files><span id=old-name></span>
<h2>Files<a id=permalink href=#files>¶</a></h2>
<dl><dt id=os.walk><code>os.</code><b>walk</b>(top)<dd><p>Walks a tree.</dl>
<p>Some words, <a name=inline></a>then more. <b id=bold>Bold</b>.
<ol><li>One<li id=two>Two</ol>
<table><tr><td>a<td>b<tr id=row><td>c<td>d</table>
<pre id=listing>first\n<span id=L2>second</span></pre>
<p id=caf%C3%A9># Not a heading<p id=hidden hidden>SECRET</p></section><a id=end></a>
"""


@pytest.mark.parametrize(
    ("name", "markdown", "text"),
    [
        *((name, "## Files", "Files") for name in ["files", "old-name"]),
        ("os.walk", "`os.`**walk**", "os.walk"),
        ("inline", "then more", "then more"),
        ("bold", "**Bold**", "Bold"),
        ("two", "2. Two", "2. Two"),
        ("row", "| c | d |", "c | d"),
        ("listing", "```\nfirst", "first"),
        ("L2", "second", "second"),
        *((name, "\\# Not", "# Not") for name in ["café", "caf%C3%A9"]),
    ],
)
def test_an_anchor_points_at_the_start_of_its_element(name, markdown, text):
    for mode, expected in (("markdown", markdown), ("text", text)):
        page = extract(PAGE, url=URL, mode=mode)
        assert page.text[page.anchors[name] :].startswith(expected)


@pytest.mark.parametrize("mode", ["markdown", "text"])
def test_anchors_leave_the_text_as_it_was(mode):
    page = extract(PAGE, url=URL, mode=mode)
    unnamed = PAGE.replace(" id=", " lang=").replace(" name=", " lang=")
    assert page.text == extract(unnamed, url=URL, mode=mode).text
    assert page.anchors.keys().isdisjoint({"menu", "hidden", "end"})


def test_a_forged_marker_does_no_harm():
    page = extract("<p id=a>One<p>Two&#xFDD0;7&#xFDD0;&#xFDD0;0&#xFDD0;", url=URL)
    assert (page.text, page.anchors) == ("One\n\nTwo", {"a": 0})


def test_anchors_are_bounded(monkeypatch):
    monkeypatch.setattr(anchors, "MAX_ANCHORS", 5)
    page = extract("".join(f"<p id=p{number}>Z" for number in range(50)), url=URL)
    assert 0 < len(page.anchors) <= 5
    assert page.text.count("Z") == 50
