import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from openclaw_tools.config.substitution import Unresolved, substitute

NAMES = st.sampled_from(["A", "B_2", "_C"])
TRICKY = st.text("${}AB_2 \\1é", max_size=8)


@pytest.mark.parametrize("text", ["${a}", "${A:-x}", "${ A }", "${1A}", "${A", "$A", "$$", "${}"])
def test_what_is_no_variable_stays(text):
    assert substitute(text, {"A": "x", "a": "x"}) == text


def test_keys_are_left_alone():
    assert substitute({"${A}": ["${A}", 1, None]}, {"A": "x"}) == {"${A}": ["x", 1, None]}


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.sampled_from(["plain", "escaped", "variable"]), NAMES, TRICKY)),
    st.dictionaries(NAMES, TRICKY),
)
def test_pieces_are_filled_in_once(pieces, variables):
    text, expected, missing = "", "", set()
    for kind, name, noise in pieces:
        written = f"${{{name}}}"
        if kind == "plain":
            written = result = noise.replace("$", "")
        elif kind == "escaped":
            written, result = f"${written}", written
        elif variables.get(name, "").strip():
            result = variables[name]
        else:
            result = written
            missing.add(name)
        text, expected = text + written, expected + result
    filled = substitute(text, variables)
    assert filled == expected
    assert (set(filled.missing) if isinstance(filled, Unresolved) else set()) == missing
