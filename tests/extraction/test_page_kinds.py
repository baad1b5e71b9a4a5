"""Small pages of kinds that are easy to misread, each with the strings that must and must not come out."""

import json
from pathlib import Path

import pytest

from openclaw_tools.extraction.html.page import extract

FOLDER = Path(__file__).with_name("page_kinds")
EXPECTATIONS = json.loads((FOLDER / "expectations.json").read_bytes())


@pytest.mark.parametrize("mode", ["markdown", "text"])
@pytest.mark.parametrize("name", EXPECTATIONS)
def test_page_kind(name, mode):
    expected = EXPECTATIONS[name]
    page = extract((FOLDER / name).read_bytes(), url=expected["url"], mode=mode)
    assert [words for words in expected["must"] if words not in page.text] == []
    assert [words for words in expected["must_not"] if words in page.text] == []
    assert page.obstacle is None
    assert (page.warning is not None) == name.startswith(("08b-comments", "09-teasers"))
