"""Markup in which the landmarks of a page are nested in any way, and left open."""

import random

from openclaw_tools.extraction.html.page import extract

SENTENCE = "The river rose through the night, and by morning the lower town was under water. "
TAGS = "div main article aside section h1 h2 p form table a button header footer dialog".split()
MARKS = [
    *[""] * 8,
    *["class=modal", "class=sidebar", "id=comments", "class=promo", "role=main", "role=dialog", "href=/b"],
    *["itemprop=articleBody", "aria-controls=a", "id=a"],
]
TEXTS = [
    "Lower town",
    SENTENCE,
    f"<p>{SENTENCE * 3}</p>" * 5,
    "<div><h3><a href=/b>another story of ours</a></h3>20 euros</div>" * 9,
    "<script>SECRET</script>",
]
HEADS = ["", "<meta property=article:published_time content=2019-03-04><title>Lower town</title>"]


def soup(seed):
    choose = random.Random(seed).choice
    parts = (
        choose([f"<{choose(TAGS)} {choose(MARKS)}>", f"</{choose(TAGS)}>", choose(TEXTS)]) for _ in range(30)
    )
    return choose(HEADS) + "".join(parts)


def test_any_nesting_is_read():
    for seed in range(1_000):
        page = extract(soup(seed), url="https://example.com/a")
        assert "SECRET" not in page.text, seed
        assert all(offset <= len(page.text) for offset in page.anchors.values()), seed
