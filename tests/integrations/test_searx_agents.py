"""A real search server answers real agents. Only the models are scripted."""

import httpx
import pytest
from langchain.agents import create_agent
from llama_index.core.agent.workflow import FunctionAgent

from langchain_openclaw import WebSearchTool
from llama_index.tools.openclaw import WebToolSpec
from tests.support.models import ScriptedChatModel, scripted_llm
from tests.support.searx import searx

pytestmark = pytest.mark.slow

ARGUMENTS = {"query": "high water", "count": "3", "freshness": "null"}
FOUND = "1. Tide tables\nhttps://example.org/tides\nHigh water at the harbour is at 06:12.\n<<<END"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with searx(tmp_path_factory.mktemp("searx")) as url:
        assert [
            engine["name"] for engine in httpx.get(f"{url}/config", trust_env=False).json()["engines"]
        ] == ["pages"]
        yield url


@pytest.fixture(autouse=True)
def detected(server, monkeypatch):
    monkeypatch.setenv("SEARXNG_BASE_URL", server)


def test_create_agent():
    agent = create_agent(ScriptedChatModel(arguments=ARGUMENTS), tools=[WebSearchTool()])
    assert FOUND in agent.invoke({"messages": "When is high water?"})["messages"][-1].content


async def test_function_agent():
    agent = FunctionAgent(llm=scripted_llm(ARGUMENTS), tools=WebToolSpec().to_tool_list())
    assert FOUND in str(await agent.run("When is high water?"))


def test_a_bang_is_searched_for_and_does_not_redirect():
    assert WebSearchTool().client.search("!!g harbour").count == 0
