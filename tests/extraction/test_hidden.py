import re

import pytest

from openclaw_tools.extraction.html.page import extract

URL = "https://example.com/"

HIDING_STYLES = [
    *["display:none", " DISPLAY : None !important ;", "color:red;display:\nnone! IMPORTANT"],
    *["display:/**/none", r"d\69splay:n\one", "display:none!important;display:block"],
    *["visibility:hidden", "visibility: collapse", "content-visibility:hidden"],
    *["opacity:0", "opacity:0.0", "opacity:.0", "opacity:0%", "opacity:-1", "filter:opacity(0)"],
    *[
        "font-size:0",
        "font-size:0px",
        "font-size: 0.0EM",
        "font-size:0%",
        "font:0/0 a",
        "font-size:calc(0px)",
    ],
    *[
        "transform:scale(0)",
        "transform: rotate(1deg) scale( 0 , 0 )",
        "-webkit-transform:scaleY(0)",
        "scale:0",
    ],
    *["color:transparent", "color:rgba(0,0,0,0)", "color: RGBA(9, 9, 9, 0.0)", "color:hsl(0 0% 0% / 0%)"],
    *["color:#0000", "color:#ffffff00", "color:rgb(0 0 0/0)", "color:hsla(0,0%,0%,0)"],
    *[
        "clip-path:inset(100%)",
        "clip-path: inset( 50% )",
        "clip-path:inset(0 0 100% 0)",
        "clip:rect(0,0,0,0)",
    ],
    *["width:0;height:0;overflow:hidden", "overflow: HIDDEN; height: 0px; width: 0em"],
    *["max-height:0;overflow:hidden", "width:0;height:0;overflow:hidden;transition:height 1s"],
    *["position:absolute;left:-1000px", "top:-9999PX", "left:-999em", "text-indent:-9999px", "left:-100vw"],
    *[
        "margin-left:-1e4px",
        "transform:translateX(-9999px)",
        "transform:translate(0, -2000px)",
        "left:-1000%",
    ],
]
HIDING_CLASSES = [
    "sr-only",
    "visually-hidden",
    "d-none",
    "hidden",
    "invisible",
    "screen-reader-only",
    "offscreen",
]
HIDDEN = [
    "<!-- SECRET -->",
    *(
        f"<{tag}>SECRET</{tag}>"
        for tag in ["template", "canvas", "iframe", "object", "script", "style", "dialog"]
    ),
    "<svg><title>SECRET</title><text>SECRET</text></svg>",
    "<div><template shadowrootmode=open><p hidden>SECRET</p></template></div>",
    "<embed title=SECRET><meta name=description content=SECRET><input type=HIDDEN value=SECRET>",
    "<img alt='SECRET, in more words than a cell needs' src=x><a href=/x title=SECRET></a>",
    *(f"<img alt=SECRET {attribute}>" for attribute in ["hidden", "width=1", "style=opacity:0"]),
    "<math alttext=SECRET><semantics><mi>x</mi><annotation>SECRET</annotation></semantics></math>",
    "<math><mi hidden>SECRET</mi><mphantom><mi>SECRET</mi></mphantom></math>",
    *(
        f"<span class='{names}'>SECRET</span>"
        for names in [
            "hidden md:hidden",
            "hidden print:block",
            "d-none d-md-block d-lg-none",
            "sr-only md:flex",
        ]
    ),
    *(
        f"<div style=font-size:0>SECRET<p style='{style}'>SECRET</p></div>"
        for style in ["font-size:2em", "font-size:16", "font-size:2px", "font-size:16px;font:inherit"]
    ),
    "<div style=font-size:0><p style=font-size:16px><b style=font-size:0>SECRET</b></p></div>",
    *(f"<div {attribute}><p>SECRET</p></div>" for attribute in ["hidden", "HIDDEN=no", "aria-hidden=TRUE"]),
    *(f"<span class='a\t{name}'>SECRET</span>" for name in [*HIDING_CLASSES, "SR-Only"]),
    *(f'<div style="{style}"><b>SECRET</b></div>' for style in HIDING_STYLES),
]
PLACES = {
    "article": "<main><p>Shown</p>{}</main>",
    "headline used as title": "<h1>Shown {}</h1>",
    "code": "<pre>Shown {}</pre>",
    "cell": "<table><tr><td>Shown {}<td>a<tr><td>a<td>b</table>",
    "empty cell": "<table><tr><td>Shown<td>{}<tr><td>a<td>b</table>",
    "page of navigation": "<nav>Shown {}</nav>",
    "very deep page": "<div>" * 600 + "{} Shown",
}


@pytest.mark.parametrize("hidden", HIDDEN)
def test_hidden_text_leaks_from_nowhere(hidden):
    for place, page in PLACES.items():
        if place == "empty cell" and re.search("(?i)sr-only|visually|reader|offscreen", hidden):
            continue  # a short label for screen readers fills it
        for mode in ("markdown", "text", "full"):
            result = extract(page.format(hidden), url=URL, mode=mode)
            assert "Shown" in result.text, place
            assert "SECRET" not in result.title + result.text, place


@pytest.mark.parametrize(
    "page",
    [
        "<body hidden>SECRET",
        "<html style='display:none'>SECRET",
        "<div hidden>" + "<div>" * 600 + "</div>" * 600 + "SECRET</div>",
    ],
    ids=["body", "html", "after deep nesting"],
)
def test_a_wholly_hidden_page_is_empty(page):
    assert extract(page, url=URL).text == ""


@pytest.mark.parametrize(
    "attribute",
    [
        *["aria-hidden=false", "class='overflow-hidden hidden-print'", "style='opacity:0.5'"],
        *["style='font-size:0.8em'", "style='background-color:transparent'", "style='color:rgb(255,0,0)'"],
        *["style='color:#ff0000'", "style='left:-10px;margin:0'", "style='transform:scale(0.9)'"],
        *["style='min-width:0;overflow:hidden'", "style='font:12px/0 serif'", "style='clip-path:inset(0%)'"],
        *["style='height:0;overflow:hidden;transition:height 1s'", "style=';;:'", "style"],
        *["class='hidden md:block'", "class='d-none d-md-block'", "class='lg:flex md:hidden hidden'"],
    ],
)
def test_lookalikes_stay(attribute):
    assert extract(f"<p {attribute}>Shown</p>", url=URL).text == "Shown"


@pytest.mark.parametrize(
    "character", ["\u200b", "&#x200D;\u200b\u200c", "\u202e", "\u2066", "\ufeff", "\U000e0041"]
)
def test_invisible_characters_are_stripped(character):
    result = extract(f"<title>a{character}b</title><p>c{character}d</p><pre>e{character}f</pre>", url=URL)
    assert (result.title, result.text) == ("ab", "cd\n\n```\nef\n```")


def test_a_font_size_of_zero_can_be_undone():
    page = "<div style=font-size:0>SECRET<div><p style=font-size:16px>Shown</p>SECRET</div></div>"
    assert extract(page, url=URL).text == "Shown"


@pytest.mark.parametrize("text", ["می\u200cخواهم", "क्\u200dष", "👩\u200d💻", "❤\ufe0f\u200d🔥"], ids=ascii)
def test_joiners_stay_where_they_spell(text):
    result = extract(f"<title>{text}</title><p>{text}", url=URL)
    assert (result.title, result.text) == (text, text)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<pre>a\u200cb</pre>", "ab"),
        ("<code>a\u200db</code>", "ab"),
        ("<code>a<i>\u200d</i><i>\u200c</i>b</code>", "ab"),
        ("a\u200cb\u200dé\u200dc", "abéc"),
        ("می\u200c\u200d\u200cخواهم", "می\u200cخواهم"),
    ],
    ids=ascii,
)
def test_a_joiner_that_spells_nothing_is_stripped(page, expected):
    assert extract(page, url=URL, mode="text").text == expected


@pytest.mark.parametrize(
    ("head", "is_shown"),
    [
        ("<style>.note{display:none}</style>", False),
        ("<style>/* old */ h2, p#one { color: red; display: none !important }</style>", False),
        ("<style>@media print { a { color: red } .note { display: none } }</style>", True),
        ("<style media=print>.note{display:none}</style>", True),
        ("<noscript><style>.note{display:none}</style></noscript>", True),
        ("<style>.menu .note{display:none}</style>", True),
        ("<style>.note{display:none} @media (min-width:40em){.note{display:block}}</style>", True),
        ("<style>#one{display:none}</style><script>show('one')</script>", True),
    ],
)
def test_a_style_sheet_hides_what_nothing_may_show_again(head, is_shown):
    page = f"{head}<p>Shown</p><p class=note id=one>Maybe</p><svg class=note><text>Drawn</text></svg>"
    assert extract(page, url=URL).text == ("Shown\n\nMaybe" if is_shown else "Shown")


@pytest.mark.parametrize(
    "accordion",
    [
        "<details><summary>When?</summary><div aria-hidden=true>At noon.</div></details>",
        "<h3><button aria-expanded=false aria-controls=a>When?</button></h3>"
        "<div id=a><div aria-hidden=true>At noon.</div></div>",
        "<style>.a{display:none}</style><button aria-expanded=false>When?</button><p class=a>At noon.",
    ],
)
def test_an_answer_that_a_click_opens_is_kept(accordion):
    assert "At noon." in extract(f"<p>Shown</p>{accordion}", url=URL).text
