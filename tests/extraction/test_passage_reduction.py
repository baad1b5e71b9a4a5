"""Pages too large to be cut into passages whole."""

import tracemalloc

import pytest

from openclaw_tools.extraction.passages import Candidate, Ranking
from openclaw_tools.extraction.passages.splitting import GAP

FILLER = "The committee met again.\n\n" * 30_000


def excerpt(text, query, max_chars=300):
    return Ranking([Candidate(text)], query).select(max_chars)[0]


def test_a_fact_keeps_its_headings_and_label():
    text = (
        f"# Top\n\n## Old\n\n{FILLER}## Staff\n\n{FILLER}### Pay\n\n{FILLER}Café\n\n412 crowns.\n\n{FILLER}"
    )
    found = excerpt(text, "committee cafe", 90)
    assert [block for block in found.split("\n\n") if block != GAP][:5] == [
        "# Top", "## Staff", "### Pay", "Café", "412 crowns."
    ]  # fmt: skip
    assert found.endswith(GAP)


def test_rows_keep_their_header():
    header = "| Town | People |\n| --- | --- |\n"
    rows = "\n".join(f"| Town{number} | {7 * number} |" for number in range(100_000))
    found = excerpt(f"Census.\n\n{header}{rows}", "456,785")
    assert f"{header}| Town" in found
    assert "| Town65255 | 456785 |" in found


def test_code_stays_fenced_and_its_comments_are_no_headings():
    lines = "".join(f"# step\nrun_{number}()\n" for number in range(60_000))
    found = excerpt(f"```\n{lines}```", "run_43210", 150)
    assert found.startswith(f"{GAP}\n\n```\n")
    assert found.endswith(f"\n```\n\n{GAP}")
    assert "run_43210()" in found


def test_link_targets_do_not_draw_the_search_away():
    links = "[Next](https://example.com/owl/owl)\n\n" * 50_000
    assert "An owl hoots." in excerpt(f"{links}An owl hoots.\n\n{links}", "owl")


@pytest.mark.parametrize("unit", ["owl.\n\n", "# owl\n", "[", "`", "猫"])
@pytest.mark.slow
def test_memory_stays_modest(unit):
    text = unit * (3_000_000 // len(unit))
    tracemalloc.start()
    try:
        excerpt(text, "owl 猫")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 40_000_000
