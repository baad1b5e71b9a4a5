"""What is set around an article, and the pages on which the same markup is content."""

import pytest

from openclaw_tools.extraction.html.page import extract

PROSE = "<p>The river rose through the night, and by morning the lower town was under water.</p>" * 12
DATED = "<meta property=article:published_time content=2019-03-04>"
LINKED_LINE = "<p>KEPT, said at such length that it counts as prose, by none but <a href=/b>the mayor</a>."
HEADLINE = "The lower town is under water after a night of rain"


def text_of(page):
    return extract(page, url="https://example.com/a", mode="text").text


def article(inside="", after=""):
    return text_of(
        f"{DATED}<article><h1>{HEADLINE}</h1><div>{PROSE}{inside}{PROSE}</div></article><p>End.{after}"
    )


@pytest.mark.parametrize(
    "parts",
    [
        {"inside": "<p>Read more: <a href=/b>NOISE, another story of ours</a></p>"},
        {"inside": "<figure><img src=a><figcaption>NOISE (Photo: agency)</figcaption></figure>"},
        {"inside": "<div class=image><img src=a><p>NOISE, in a file photo from the agency.</div>"},
        {"inside": f"<div class=wp-caption>{'NOISE, at the theatre. ' * 8}</div>" * 7},
        {"inside": f"<div class=bar-title>NOISE {HEADLINE}</div>"},
        {"after": "<div><h3><a href=/b>NOISE, another story</a></h3><p>NOISE in a sentence.</p></div>"},
        {"after": f"<article><h2>NOISE</h2>{PROSE}</article>"},
        {"after": "<h2>NOISE</h2>"},
    ],
)
def test_an_article_loses_what_is_not_its_own(parts):
    text = article(**parts)
    assert text.startswith(HEADLINE)
    assert text.count("river") == 24
    assert "NOISE" not in text


@pytest.mark.parametrize(
    "inside",
    [
        "<p><a href=https://other.example/report>KEPT, the report that this is from</a></p>",
        "<p><a href=/report.pdf>KEPT, the report that this is from</a></p>",
        "<h2><a href=/b>KEPT, the first on our list</a></h2>",
        "<ul><li>Flour<li><a href=/b>KEPT, a stock that is made at home</a></ul>",
        "<figure><img src=a><figcaption>Figure 2: KEPT</figcaption></figure>",
        "<figure><math><mi>KEPT</mi></math></figure>",
        "<figure><pre>x</pre><figcaption>KEPT</figcaption></figure>",
    ],
)
def test_an_article_keeps_its_sources_lists_and_figures(inside):
    assert "KEPT" in article(inside)


@pytest.mark.parametrize(
    ("url", "is_thread"),
    [
        ("https://forum.example.com/1", True),
        ("https://example.com/showthread.php?t=1", True),
        ("https://example.com/org/repo/discussions/1", True),
        ("https://example.com/news/leaders-discuss-trade-at-summit", False),
        ("https://example.com/news/what-was-said-at-the-forum", False),
    ],
)
def test_a_word_in_a_headline_does_not_make_a_thread(url, is_thread):
    assert ("Agreed" in extract(f"{PROSE}<div class=comment>Agreed.</div>", url=url).text) == is_thread


def test_a_listing_keeps_its_cards():
    card = "<div><h3><a href=/b>KEPT, a story of ours</a></h3><p>A sentence about it.</p></div>"
    assert (
        text_of(f"<h1>News</h1><div>{PROSE[:400]}</div><div class=search>{card * 20}</div>").count("KEPT")
        == 20
    )


@pytest.mark.parametrize(("href", "count"), [("/chapter", 5), ("#section", 0)])
def test_contents_are_kept_if_they_lead_to_other_pages(href, count):
    entries = f"<dt><a href={href}>Entry</a></dt>" * 5
    page = f"<div><h1>Part I</h1><div>{PROSE}<div class=toc><dl class=toc>{entries}</dl></div></div></div>"
    assert text_of(page).count("Entry") == count


@pytest.mark.parametrize(
    "section",
    [
        "<div class=part><h2>See also</h2>"
        "<div><a href=/a>KEPT</a>, <a href=/b>b</a>, <a href=/c>c</a></div></div>",
        "<div class=part id=syntax-comments><h2>Remarks</h2><p>KEPT</p></div>",
        "<div class=part><h2><a class=toc-backref href=#x>KEPT</a></h2><p>Text.</p></div>",
    ],
)
def test_a_manual_keeps_every_section(section):
    assert "KEPT" in text_of(f"<h1>Manual</h1>{f'<div class=part><h2>Use</h2>{PROSE}</div>' * 2}{section}")


def test_an_answer_starts_with_its_score_and_accepted_mark():
    answers = "".join(
        f"<div itemprop={kind}Answer><div class=vote><b itemprop=upvoteCount>{score}</b></div><p>{kind}</div>"
        for kind, score in (("accepted", 7), ("suggested", -2))
    )
    assert text_of(f"<div itemtype=https://schema.org/QAPage>{answers}</div>") == (
        "Accepted answer. Score: 7\n\naccepted\n\nScore: -2\n\nsuggested"
    )


def story_then(after):
    return text_of(f"{DATED}<div class=story><h1>{HEADLINE}</h1>{PROSE}</div>{after}")


def test_short_texts_among_links_do_not_trail_an_article():
    promotion = (
        "<div><p>NOISE from a partner of ours, with enough words in it to pass for a sentence.</p>"
        "<a href=https://partner.example/>See what else they have to offer</a></div>"
    )
    text = story_then(f"<section>{promotion * 8}</section>")
    assert text.count("river") == 12
    assert "NOISE" not in text


def test_a_story_goes_on_after_its_first_block():
    assert story_then(f"<div class='story second'>{LINKED_LINE * 10}</div>").count("KEPT") == 10


def test_a_long_lead_is_not_the_whole_article():
    page = (
        f"{DATED}<article><header><h1>{HEADLINE}</h1>{PROSE}</header><div>{LINKED_LINE * 6}</div></article>"
    )
    assert text_of(page).count("KEPT") == 6


def test_a_teaser_takes_its_label_with_it():
    text = article(inside="<p>NOISE, see also:</p><p><a href=/b>NOISE, another story of ours</a></p>")
    assert text.count("river") == 24
    assert "NOISE" not in text


HEADLINES = "<li><a href=/b>NOISE, one more of the stories that we ran today</a>" * 40
LIVE_POST = f"<div><p>{'NOISE from our live blog. ' * 9}</div>"
CARD = "<div><h3><a href=/b>KEPT, a lamp of ours</a></h3><p>In stock, at 20 euros.</p></div>"


@pytest.mark.parametrize("dated", [DATED, ""])
@pytest.mark.parametrize(
    "column",
    [
        f"<div id=right><h2>NOISE</h2><ul>{HEADLINES}</ul></div>",
        f"<div id=right><table><tr><td>NOISE<td><ul>{HEADLINES}</ul></table></div>",
        f"<div class=sidebar>{LIVE_POST * 20}</div>",
    ],
    ids=["headlines", "table", "longer than the story"],
)
def test_a_column_beside_an_article_is_dropped_whatever_its_size(dated, column):
    text = text_of(f"{dated}<div id=left><h1>{HEADLINE}</h1><div>{PROSE * 2}</div></div>{column}")
    assert text.count("river") == 24
    assert "NOISE" not in text


def test_a_list_after_the_text_in_the_same_article_is_kept():
    appendix = f"<ul>{'<li>KEPT, 200 g' * 8}</ul>"
    story = f"<div class=story><h1>{HEADLINE}</h1>{PROSE * 2}</div>"
    assert text_of(f"{DATED}<article>{story}<div>{appendix}</div></article>").count("KEPT") == 8


def test_an_aside_of_the_author_is_kept():
    assert "KEPT" in article(f"<aside><p>{'KEPT, a note on other devices. ' * 10}</aside>")


@pytest.mark.parametrize("wrapper", ["div class=tone-comment", "aside"])
def test_a_story_under_its_headline_is_kept_whatever_it_is_called(wrapper):
    about = (
        f"<div>{'<p>We are a newspaper that has been owned by its readers for a hundred years.' * 40}</div>"
    )
    story = f"<article><h1>{HEADLINE}</h1><{wrapper}>{PROSE * 4}</{wrapper.split()[0]}></article>"
    assert text_of(f"{DATED}{story}{about}").count("river") == 48


def test_an_article_that_is_set_in_an_aside_is_still_an_article():
    teaser = "<p>Read more: <a href=/b>NOISE, another story of ours</a></p>"
    text = text_of(f"{DATED}<main><aside><h1>{HEADLINE}</h1><div>{PROSE[:704]}{teaser}</div></aside></main>")
    assert text.count("river") == 8
    assert "NOISE" not in text


def test_one_long_comment_does_not_replace_a_short_story():
    comment = f"<div id=comments><div>{PROSE.replace('river', 'NOISE') * 3}</div></div>"
    text = text_of(f"{DATED}<article><h1>{HEADLINE}</h1><div>{PROSE[:440]}</div>{comment}</article>")
    assert "river" in text
    assert "NOISE" not in text


def test_the_parts_of_a_story_that_share_its_misleading_name_are_kept():
    parts = "".join(f"<div class=text-widget>{PROSE * size}</div>" for size in (8, 1))
    assert text_of(f"{DATED}<div><h1>{HEADLINE}</h1>{parts}</div>").count("river") == 9 * 12


def test_a_post_that_is_named_for_its_author_is_no_byline():
    posts = "".join(f"<div class='hentry author-{name}'>{PROSE}</div>" for name in "abcde")
    assert text_of(f"<h1>News</h1>{posts}").count("river") == 5 * 12


@pytest.mark.parametrize("advice", ["", f"<div>{PROSE[:440]}</div>"])
def test_a_listing_with_a_date_is_still_a_listing(advice):
    page = f"{DATED}<h1>Lamps</h1><div class=search>{CARD * 20}</div>{advice}{PROSE[:88]}"
    assert text_of(page).count("KEPT") == 20


def test_a_headline_above_the_main_element_is_kept_with_its_lead():
    text = text_of(f"<a href=/>NOISE</a><div><h1>{HEADLINE}</h1><p>Nobody is hurt.</div><main>{PROSE}</main>")
    assert text.startswith(f"{HEADLINE}\n\nNobody is hurt.\n\nThe river")


def test_a_headline_that_is_never_closed_leaves_the_page_whole():
    assert text_of(f"<h1>{HEADLINE}<main>{PROSE}</main>").count("river") == 12


def test_a_logo_is_no_headline():
    assert text_of(f"<div><h1><a href=/>NOISE</a></h1></div><main>{PROSE}</main>").startswith("The river")


def test_a_story_of_one_paragraph_is_not_replaced_by_longer_small_print():
    story = f"<div><h1>{HEADLINE}</h1><div>{'The river rose through the night. ' * 10}</div></div>"
    small_print = f"<div class=footer-text>{'NOISE, our customer service. ' * 20}</div>"
    text = text_of(f"{DATED}<div>{story}<div><ul>{HEADLINES}</ul></div></div>{small_print}")
    assert text.count("river rose through the night.") == 10
    assert "NOISE" not in text


def test_products_above_a_long_text_are_no_teasers():
    card = "<div><h3 class=title--with-reviews><a href=/b>KEPT, our lamp!</a></h3>In stock, at 20 euros</div>"
    assert text_of(f"<h1>Lamps</h1><div>{card * 20}</div><div>{PROSE * 3}</div>").count("KEPT") == 20


def test_the_stories_of_a_front_page_may_be_called_promos():
    promos = f"<div class=promo>{CARD}</div>" * 6
    assert text_of(f"<main><h1>News</h1>{PROSE * 2}{promos}{PROSE}</main>").count("KEPT") == 6


@pytest.mark.parametrize(
    ("dialog", "is_kept"),
    [
        ("<div role=dialog><aside>{}</aside></div>", True),
        ("<div class=details-modal>{}</div>", True),
        ("<div class=modal>{}<form></form></div>", False),
        ("<div class='modal cookies'>{}</div>", False),
    ],
)
def test_a_dialog_with_the_details_of_a_product_is_kept(dialog, is_kept):
    details = dialog.format(f"<p>{'Made of particleboard and paper foil. ' * 5}")
    assert ("particleboard" in text_of(f"<main><h1>Shelf</h1>{PROSE}{details}</main>")) == is_kept


@pytest.mark.parametrize("url", ["https://forum.example.com/", "https://example.com/"])
def test_a_table_in_a_form_is_kept(url):
    rows = "<tr><td><input type=checkbox><td><a href=/t>KEPT, a thread</a><td>12 replies" * 20
    page = f"<h1>Boats</h1>{PROSE[:264]}<form><table><tr><th><th>Thread<th>Replies{rows}</table></form>"
    assert extract(page, url=url).text.count("KEPT") == 20


def test_a_list_of_links_under_the_only_paragraph_is_kept():
    modes = "<li><a href=/mode>KEPT_ROUND_TO_NEAREST</a> : to nearest" * 3
    paragraph = "It rounds each element by one of these modes. " * 8
    page = f"<h1>Rounding</h1><div><p>{paragraph}<ul>{modes}</ul></div>"
    assert text_of(page).count("KEPT") == 3


def test_a_section_of_a_manual_after_a_long_preamble_is_kept():
    entries = f"<div>{LINKED_LINE}</div>" * 20
    page = f"<div class=preamble><h1>Module</h1>{PROSE * 2}</div><div class=entries>{entries}</div>"
    assert text_of(page).count("KEPT") == 20
