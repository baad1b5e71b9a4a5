"""An agent's run with hosted search, recorded from the mock here unless the live service is asked for."""

import os
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from langchain_openclaw import WebSearchMiddleware, extract_citations
from openclaw_tools import WebClient
from tests.support.openai_api import response, said, searched
from tests.support.vendors import KEY

LIVE = bool(os.environ.get("OPENCLAW_TOOLS_LIVE"))
LIVE_KEY = os.environ.get("OPENAI_API_KEY", "")  # read before each test is given a clean environment
OPENAI = "https://api.openai.com"
SOURCE = "https://docs.python.org/3/library/tomllib.html"


@pytest.fixture(scope="module")
def vcr_cassette_dir():
    return str(Path(__file__).parents[2] / "cassettes" / "native")


@pytest.fixture
def vcr_config(site):
    def scrub_request(request):
        request.uri, request.headers = request.uri.replace(site.url, OPENAI), {}
        return request

    def scrub_response(reply):
        reply["headers"] = {k: v for k, v in reply["headers"].items() if k.lower() == "content-type"}
        reply["body"]["string"] = reply["body"]["string"].replace((LIVE_KEY or KEY).encode(), b"***")
        return reply

    return {
        "match_on": ["method", "uri", "raw_body"],
        "decode_compressed_response": True,
        "before_record_request": scrub_request,
        "before_record_response": scrub_response,
    }


@pytest.mark.vcr
@pytest.mark.default_cassette("passthrough.yaml")
@pytest.mark.skipif(LIVE and not LIVE_KEY, reason="needs OPENAI_API_KEY")  # before rewriting deletes the file
def test_an_agent_searches_natively(vcr, record_mode, site):
    mocked = record_mode != "none" and not LIVE
    answer = said("From the test suite's mock, not from OpenAI: Python 3.11.", (SOURCE, "tomllib"))
    site.serve("/v1/responses", response([searched(), answer]))
    model = ChatOpenAI(
        model="gpt-5-mini",
        api_key=LIVE_KEY if LIVE else KEY,
        base_url=f"{site.url if mocked else OPENAI}/v1",
        max_retries=0,
    )
    client = WebClient(config={}, allowed_domains=["python.org"])
    # The mock's address makes it a gateway. Replayed, the same request must come of the default.
    middleware = WebSearchMiddleware(client=client, native="always" if mocked else "auto")
    question = "Search the web and cite a source: which version of Python added tomllib?"
    state = create_agent(model, middleware=[middleware]).invoke({"messages": question})

    assert "3.11" in state["messages"][-1].text
    assert any("python.org/" in citation.url for citation in extract_citations(state))
    assert vcr.all_played or vcr.dirty
