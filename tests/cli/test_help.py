import subprocess
import sys

import pytest

from tests.support.openclaw import command

COMMANDS = [
    "search",
    "fetch",
    "crawl",
    "x-search",
    "compare",
    "evaluate",
    "providers",
    "configure",
    "doctor",
    "mcp",
]


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_is_short_and_has_an_example(name):
    result = command(*name.split(), "--help")
    assert result.exit_code == 0
    assert f"Example: openclaw-tools {name}" in result.output
    assert len(result.output.splitlines()) <= 45


def test_help_imports_nothing_heavy():
    code = f"""
import sys
from openclaw_tools.cli import app
for name in {COMMANDS}:
    app([name, "--help"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stderr.split()
    assert "openclaw_tools.cli.doctor" in modules
    heavy = {"langchain_core", "llama_index", "turbohtml", "pypdfium2", "aiohttp", "httpx"}
    assert not heavy.intersection(modules)
