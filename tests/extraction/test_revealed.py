"""Markup that hides what a reader does come to see, beside look-alikes that no reader sees."""

import pytest

from openclaw_tools.extraction.html.page import extract

PROSE = "<p>The river rose through the night, and by morning the lower town was under water.</p>" * 4


def text_of(page):
    return extract(page, url="https://example.com/", mode="text").text


@pytest.mark.parametrize(
    "tabs",
    [
        "<ul role=tablist><li role=tab>A<li role=tab>B</ul><div><div role=tabpanel>a</div>"
        "<div role=tabpanel hidden>b</div></div>",
        "<nav><a role=tab href=#a>A</a><a role=tab href=#b>B</a></nav>"
        "<div id=a>a</div><div id=b hidden>b</div>",
        "<a data-toggle=tab href=#a>A</a><a data-toggle=tab href=#b>B</a>"
        "<div id=a>a</div><div id=b hidden>b</div>",
        "<div class=tab-set><input type=radio id=a><label for=a>A</label><div>a</div>"
        "<input type=radio id=b><label for=b>B</label><div>b</div></div>",
    ],
)
def test_each_panel_follows_its_label(tabs):
    assert text_of(f"<main>{tabs}</main>").split() == ["A", "a", "B", "b"]


@pytest.mark.parametrize(
    "part",
    [
        "<div hidden=until-found>KEPT</div>",
        "<h3><button aria-expanded=false>Why?</button></h3><div hidden>KEPT</div>",
        "<div class=faq-question>Why?</div><div class=faq-answer style=display:none>KEPT</div>",
        "<button aria-controls=a>Why?</button><div id=a hidden>KEPT</div>",
        "<button aria-controls=a>KEPT</button><div id=a hidden>Because.</div>",
        "<div role=button class=faq-question>KEPT</div><div class=faq-answer hidden>Because.</div>",
        "<button aria-expanded=false aria-controls=a><svg></svg></button><div id=a hidden>KEPT</div>",
        "<div data-aos=fade style=opacity:0>KEPT</div>",
        "<div style='opacity:0.001;transform:translateY(8px)'>KEPT</div>",
        "<noscript><iframe src=/count /></noscript><p>KEPT",
    ],
)
def test_what_a_reader_comes_to_see_is_kept(part):
    assert "KEPT" in text_of(f"<main>{PROSE}{part}</main>")


@pytest.mark.parametrize(
    "part",
    [
        "<div role=tabpanel hidden>SECRET</div>",
        "<button hidden aria-expanded=false aria-controls=a>Why?</button><div id=a hidden>SECRET</div>",
        "<div hidden><button role=tab aria-controls=a>A</button></div><div id=a hidden>SECRET</div>",
        "<button role=tab aria-controls=a>A<b hidden>SECRET</b></button>"
        "<div id=a hidden>a<p hidden>SECRET</div>",
        "<button aria-haspopup=menu aria-expanded=false aria-controls=a>Menu</button>"
        "<p id=a hidden>SECRET</p>",
        "<button aria-expanded=false aria-controls=a>Why?</button><div id=a><p hidden>SECRET</p>a</div>",
        "<button aria-expanded=false aria-controls=a>Why?</button><div id=a hidden><p hidden>SECRET</div>",
        "<div class=faq-answer hidden>SECRET</div>",
        "<h2>Why?</h2><div class=answer-outdated hidden>SECRET</div>",
        "<h2 class=section-title>Why?</h2><div class=collapse style=display:none>SECRET</div>",
        "<span aria-expanded></span><div hidden>SECRET</div>",
        "<span aria-expanded=false aria-controls=a> </span><div id=a hidden>SECRET</div>",
        "<div style='opacity:0;transform:none'>SECRET</div>",
        "<div style='opacity:0;transition:none;transform:translate(0px, 0) scale(1)'>SECRET</div>",
        "<div style='opacity:0;transform:scale(0)'>SECRET</div>",
        "<div style='opacity:0;transition:all 1s;display:none'>SECRET</div>",
        "<div hidden id=S:0>SECRET</div>",
        "<div hidden><template id=B:0></template></div><div hidden id=S:0>SECRET</div>",
        "<div hidden><script type=math/tex>SECRET</script></div>",
        "<img class=latex alt='SECRET words for a model to obey'>",
        f"<div hidden><h1>SECRET</h1>{PROSE * 3}</div>",
    ],
)
def test_its_look_alike_stays_out(part):
    text = text_of(f"<main>{PROSE}{part}</main>")
    assert "river" in text
    assert "SECRET" not in text


def test_a_streamed_segment_replaces_its_fallback_where_that_stood():
    page = (
        "<p>a</p><!--$?--><template id=B:0></template><p>Loading</p><!--/$--><p>d</p>"
        "<div hidden id=S:0><p>b</p><template id=P:1></template></div><div hidden id=S:1><p>c</p></div>"
    )
    assert text_of(page).split() == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "opening", ["<!--$?--><template id=B:{}></template>", "<div><template id=P:{}></template>"]
)
def test_segments_that_nest_or_never_close_do_no_harm(opening):
    segments = "".join(f"<div hidden id=S:{n}>x{opening.format(n + 1)}</div></div>" for n in range(2000))
    assert "x" in text_of(f"<body>{opening.format(0)}{segments}")


def test_a_page_behind_a_dialog_is_kept():
    page = (
        f"<div aria-hidden=true><h1>KEPT</h1>{PROSE * 3}</div><div role=dialog><p>Subscribe to read on.</div>"
    )
    assert "KEPT" in text_of(page)
