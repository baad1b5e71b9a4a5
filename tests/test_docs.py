"""The manual's examples run and type-check, its links lead somewhere, and its generated parts are current."""

import ast
import inspect
import json
import os
import re
import subprocess
import sys
from importlib import import_module

import pytest

from openclaw_tools import ErrorOutput
from openclaw_tools.cli.providers import filter_summary
from openclaw_tools.config.loading import load_config
from openclaw_tools.providers import registry
from openclaw_tools.providers.kit.setup import set_up
from openclaw_tools.testing import Sandbox
from scripts.api_reference import reference
from tests.support.docs import PAGES, ROOT, examples, go_offline
from tests.support.needs import program
from tests.support.openai_api import OpenAiApi, called, response, said
from tests.support.vendors import KEY

WITH_EXAMPLES = list(filter(examples, PAGES))
GIVEN = """
from langchain_core.language_models import BaseChatModel as _Model
from llama_index.core.llms import LLM as _Llm
model: _Model
llm: _Llm
"""


@pytest.fixture
def run_examples(monkeypatch, tmp_path, site):
    """Runs code offline, and fails for each error output whose reason the code does not name."""
    go_offline(monkeypatch, Sandbox)
    monkeypatch.chdir(tmp_path)
    for variable in ("BRAVE_API_KEY", "TAVILY_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{site.url}/v1")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    site.routes["/v1/responses"] = search_then_repeat
    import_module("openclaw_tools.crawl.walk")  # its constant errors are no example's
    errors, build = [], ErrorOutput.__init__
    monkeypatch.setattr(
        ErrorOutput, "__init__", lambda self, **fields: errors.append(self) or build(self, **fields)
    )

    async def run(blocks):
        model, llm = OpenAiApi().chat_model(base_url=OFFICIAL), OpenAiApi().llm(api_base=OFFICIAL)
        names = {"__name__": "example", "model": model, "llm": llm}
        for block in blocks:
            errors.clear()
            started = eval(compile(block, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
            if inspect.iscoroutine(started):
                await started
            assert [str(error) for error in errors if error.reason not in block] == [], block

    return run


OFFICIAL = "https://api.openai.com/v1"  # those models have a mock transport


def search_then_repeat(handler):
    results = [item["output"] for item in json.loads(handler.body)["input"] if "output" in item]
    turn = said(results[0]) if results else called("web_search", query="lambda", count="2")
    # The Agents SDK has one client for the process, which would keep a connection of a closed loop.
    handler.reply(response([turn]), headers={"connection": "close"})


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.stem)
async def test_the_examples_run(page, run_examples):
    if any("browser=True" in block for block in examples(page)):
        program("chromium")
    await run_examples(examples(page))


async def test_an_example_that_prints_an_error_fails(run_examples):
    with pytest.raises(AssertionError, match="url must be"):
        await run_examples(['from openclaw_tools import WebClient\nprint(WebClient().fetch("not a url"))'])


@pytest.mark.parametrize(
    "recipe", examples(ROOT / "docs/other-frameworks.md")[1:], ids=["agents", "pydantic-ai", "openai"]
)
async def test_a_recipe_gives_the_model_our_results(recipe, run_examples, capsys):
    await run_examples([recipe])
    assert "https://sandbox.example/python/lambda" in capsys.readouterr().out


@pytest.mark.slow
def test_the_examples_pass_strict_mypy(tmp_path):
    for page in WITH_EXAMPLES:
        (tmp_path / f"page_{page.stem.replace('-', '_')}.py").write_text("\n".join([GIVEN, *examples(page)]))
    allowed = [
        "--disable-error-code=top-level-await",
        "--disable-error-code=await-not-async",
    ]  # as in a notebook
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            *allowed,
            *map(str, tmp_path.iterdir()),
            "examples/assistant.py",
            "examples/demo.py",
        ],
        cwd=ROOT,
        env={**os.environ, "MYPYPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout


def test_the_api_reference_is_current():
    """To renew it, run `make docs`."""
    assert (ROOT / "docs/api.md").read_text("utf-8") == reference()


@pytest.mark.slow
def test_the_example_provider_passes_the_contract(tmp_path):
    (tmp_path / "test_acme.py").write_text("\n".join(examples(ROOT / "docs/adding-a-provider.md")))
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def provider_table():
    lines = [
        "| Provider | Order | Variable | Gives | Filters | Checked against |",
        "|---|--:|---|---|---|---|",
    ]
    for provider in registry.all_providers():
        variable = next(iter(provider.env), None) or (provider.order and provider.base_url_env)
        filters = filter_summary(set_up(provider, load_config({}))).replace("*", r"\*")
        cells = [
            provider.id,
            provider.order or "",
            f"`{variable}`" if variable else "",
            provider.kind,
            filters,
        ]
        lines.append(f"| {' | '.join(map(str, cells))} | {provider.checked_against} |")
    return "\n".join(lines)


def test_the_provider_table_is_current():
    """To renew it, paste in what `python -m tests.test_docs` prints."""
    assert provider_table() in (ROOT / "docs/providers.md").read_text("utf-8")


if __name__ == "__main__":
    print(provider_table())
