import subprocess
import sys

import pytest

from tests.support.docs import ROOT

pytestmark = pytest.mark.slow


def test_the_demo_ends_with_the_quote_and_its_link():
    question = "when are default parameter values evaluated"
    printed = subprocess.check_output([sys.executable, ROOT / "examples/demo.py", question], text=True)
    *_, link, quote = printed.splitlines()
    assert link.startswith("[1] https://sandbox.example/") and "#:~:text=Default%20parameter" in link
    assert quote.startswith("“Default parameter values are evaluated ")
