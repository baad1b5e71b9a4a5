import gzip
import json
import runpy

import pytest

from openclaw_tools.extraction.html.explain import removed_by
from openclaw_tools.extraction.html.page import extract, extract_without

SENTENCE = "The river rose through the night, and by morning the lower town was under water. "
PROSE = f"<p>{SENTENCE * 2}</p>" * 5
MENU = "".join(f"<li><a href=/{number}>NOISE</a>" for number in range(6))


def text_of(page, url="https://example.com/a"):
    return extract(page, url=url, mode="text").text


@pytest.mark.parametrize(
    "boilerplate",
    [
        "<nav>NOISE</nav>",
        "<aside>NOISE</aside>",
        "<div role=dialog>NOISE</div>",
        "<div class=shareButtons>NOISE</div>",
        "<div id=related_posts>NOISE</div>",
        "<div id=related><h2>Related</h2><a href=/x>NOISE, the headline of another story</a></div>",
        "<div id=cookie-consent><h2>Cookie consent</h2>NOISE<button>Accept</button></div>",
        "<p id=copyright>Copyright NOISE</p>",
        "<form><label>NOISE</label><select><option>NOISE</select><button>NOISE</button></form>",
        "<noscript>NOISE</noscript>",
        f"<div><ul>{MENU}</ul></div>",
        f"<footer>NOISE {PROSE * 5}</footer>",
        f"<div id=consent-box>NOISE {PROSE * 5}</div>",
        f"<div id=comments>NOISE {PROSE * 5}</div>",
        f"<div>NOISE {SENTENCE}</div>",
    ],
    ids=lambda markup: markup[:24],
)
def test_boilerplate_is_dropped(boilerplate):
    text = text_of(f"<div class=story><h1>Flood</h1>{PROSE}</div>{boilerplate}")
    assert text.startswith("Flood")
    assert text.count(SENTENCE.strip()) == 10
    assert "NOISE" not in text


@pytest.mark.parametrize(
    "page",
    [
        f"<div class=sidebar-layout>{PROSE}KEPT</div>",
        f"<form>{PROSE}KEPT</form>",
        f"<nav><a href=/>Home</a><main>{PROSE}KEPT</main>",
        f"<header><h1>KEPT</h1></header><div class=body>{PROSE}</div>",
        f"<h1>Question</h1><div class=q>KEPT {SENTENCE}</div><div class=answers>{PROSE * 5}</div>",
        f"<div class=post>{PROSE * 5}</div><div class=post>KEPT</div>",
        f"{PROSE}<p>A term such as <span class=tooltip>KEPT</span> belongs to its sentence.",
        f"{PROSE}<aside class=note>KEPT</aside>",
        f"{PROSE}<button aria-expanded=false>KEPT</button>",
        f"{PROSE}<section id=related-objects><h2>Related objects</h2>KEPT</section>",
        f"{PROSE}<table><tr><th>Book<th>By<tr><td>Emma<td class=author>KEPT</table>",
        f"{PROSE}<ul>{MENU.replace('NOISE', 'KEPT')}</ul>",
        f"<noscript>{PROSE}KEPT</noscript><div id=app>Loading</div>",
        f"<div class=comment>{PROSE}</div><div class=comment>KEPT</div>",
        "<h1>News</h1>" + "<div class=promo><a href=/x>KEPT: a headline of some length</a></div>" * 20,
        "<nav><a href=/x>KEPT</a></nav>",
    ],
    ids=lambda page: page.replace(PROSE, "")[:40],
)
def test_content_that_resembles_boilerplate_is_kept(page):
    assert "KEPT" in text_of(page)


@pytest.mark.parametrize(
    ("head", "url"),
    [
        ("", "https://example.com/forum/1"),
        (
            '<script type=application/ld+json>{"@type":"DiscussionForumPosting"}</script>',
            "https://example.com/1",
        ),
    ],
)
def test_a_thread_keeps_its_replies_and_their_authors(head, url):
    page = f"{head}{PROSE}<div class=comment><div class=author>Ada</div><p>Agreed.</div>"
    assert text_of(page, url).endswith("Ada\n\nAgreed.")


@pytest.mark.parametrize(
    "sentence",
    ["河水整夜上涨，到了早晨，下城区已经被水淹没了。", "川は夜通し増水し、朝には下町が水に浸かっていた。"],
)
def test_cjk_page_without_semantic_markup(sentence):
    links = "<a href=/a>首页</a><a href=/b>新闻</a><a href=/c>体育</a>" * 8
    page = (
        f"<div class=a>{links}</div><div class=b>{f'<p>{sentence}</p>' * 5}</div><div class=c>版权所有</div>"
    )
    assert text_of(page) == "\n\n".join([sentence] * 5)


def test_score_on_real_pages(corpus):
    folder = corpus / "pages"
    truth = json.loads((folder / "truth.json").read_bytes())
    texts = {
        name: extract(gzip.decompress((folder / f"html/{name}.html.gz").read_bytes()), url=page["url"]).text
        for name, page in truth.items()
    }
    scores = runpy.run_path(str(folder / "score.py"))["score"](texts, truth)
    assert scores["overall"].f1 >= 0.86
    assert scores["article"].f1 >= 0.96


@pytest.mark.parametrize(
    "part",
    [
        "<div class=code-toolbar><pre>KEPT</pre><div class=toolbar>NOISE</div></div>",
        "<div class=signature>KEPT(x, y)</div>",
        "<section id=search-api><h2>Searching</h2><p>KEPT</p></section>",
        "<section id=filters><h2>Narrowing down</h2><p>KEPT</p></section>",
        "<div id=informed-consent><h2>Informed consent</h2><p>KEPT</p></div>",
        "<h2><span id=Advertisement>KEPT</span></h2>",
        "<p id=filter>KEPT</p>",
    ],
)
def test_a_name_does_not_cost_a_document_its_parts(part):
    text = text_of(f"<main>{PROSE}{part}</main>")
    assert "KEPT" in text
    assert "NOISE" not in text


def test_an_entry_named_by_its_id_needs_no_main():
    assert "KEPT" in text_of(f"{PROSE}<p id=filter><b>filter</b> KEPT</p>")


def test_code_beside_the_prose_is_kept():
    assert "KEPT" in text_of(f"<main><div class=text>{PROSE}</div><div><pre>KEPT</pre></div></main>")


def test_a_thread_loses_its_signatures():
    assert "NOISE" not in text_of(f"{PROSE}<div class=signature>NOISE</div>", "https://example.com/forum/1")


@pytest.mark.parametrize(("heading", "is_kept"), [("4.1.5. Comments", True), ("1.024 Comments", False)])
def test_a_numbered_section_about_comments_is_not_the_readers(heading, is_kept):
    section = f"<div id=SYNTAX-COMMENTS><h3>{heading}</h3><p>Two dashes start one.</p></div>"
    assert ("Two dashes" in text_of(f"<h1>Syntax</h1>{PROSE}{section}{PROSE}")) is is_kept


@pytest.mark.parametrize("name", ["comments-enabled", "allow-comments", "without-sidebar"])
def test_a_name_that_gives_a_setting_is_not_believed(name):
    assert "KEPT" in text_of(f"<h1>Flood</h1>{PROSE}<div class={name}><p>KEPT {SENTENCE}</p></div>")


def test_a_listing_is_kept_in_a_wrapper_named_for_its_filters():
    items = "<div><a href=/shirt>Shirt</a> KEPT, slim fit, $36</div>" * 30
    page = f"<h1>Shirts</h1><div class=filters-and-pagination>{items}</div><div>{PROSE * 2}</div>"
    assert text_of(page).count("KEPT") == 30


@pytest.mark.parametrize(("sentences", "is_kept"), [(5, False), (45, True)])
def test_prose_taken_for_the_frame_comes_back_only_if_it_dwarfs_the_labels(sentences, is_kept):
    labels = "<div>Opening hours and directions</div>" * 20
    text = text_of(f"{labels}<footer>{PROSE}<p>{SENTENCE * sentences}</p></footer>")
    assert ("river" in text) is is_kept


@pytest.mark.parametrize(
    ("block", "rule"),
    [
        ("<p>NOISE", None),
        ("<p hidden>NOISE", "hidden"),
        ("<nav>NOISE</nav>", "drop_site_frame"),
        ("<div><button>NOISE</button></div>", "drop_controls"),
        ("<div class=share>NOISE</div>", "drop_furniture"),
        ("<div id=comments>NOISE</div>", "drop_comments"),
        ("</main><div>NOISE</div>", "outside_main"),
    ],
)
def test_a_developer_can_ask_which_rule_removed_a_block(block, rule):
    assert removed_by("NOISE", f"<main><h1>Flood</h1>{PROSE}{block}", url="https://example.com/") == rule


def test_a_rule_can_be_switched_off():
    page = f"{PROSE}<div class=share>NOISE</div>{PROSE}"
    assert "NOISE" in extract_without({"drop_furniture"}, page, url="").text
