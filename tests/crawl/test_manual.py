"""PostgreSQL's manual is crawled over HTTP, and agents answer from it. Only the models are scripted."""

import os
import sys

import pytest
from langchain.agents import create_agent
from llama_index.core.agent.workflow import FunctionAgent
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.manuals import POSTGRESQL, served
from langchain_openclaw import WebSearchRetriever, WebSearchTool, extract_citations
from llama_index.tools.openclaw import WebToolSpec
from openclaw_tools import SiteSearch, check_citations
from tests.support.models import ScriptedChatModel, scripted_llm
from tests.support.needs import unavailable
from tests.support.sites import client

pytestmark = pytest.mark.slow

QUESTION = "How do I change the owner of all objects of a role?"
FACT = "REASSIGN OWNED"


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The server has stopped by the time that the tests run."""
    if not POSTGRESQL.folder:
        unavailable(f"needs {POSTGRESQL.package} (install it, as .ci/run does)")
    with served(POSTGRESQL) as server:
        server.store = tmp_path_factory.mktemp("manual") / "postgresql.db"
        server.crawl = client().crawl(f"{server.url}/index.html", max_pages=2000, store=server.store)
        server.found = [page.url.removeprefix(server.url) for page in server.crawl]
    return server


def test_every_allowed_page_is_found_once_and_no_other_is_asked_for(manual):
    allowed = [path for path in POSTGRESQL.paths() if not path.startswith(POSTGRESQL.forbidden)]
    assert len(POSTGRESQL.paths()) > len(allowed) > 1000
    assert (sorted(manual.found), manual.crawl.complete) == (allowed, True)
    assert not [path for path in manual.asked if path.startswith(POSTGRESQL.forbidden)]


def test_create_agent(manual):
    tool = WebSearchTool(provider=SiteSearch(manual.store), fetch_pages=True)
    state = create_agent(ScriptedChatModel(arguments={"query": QUESTION}), tools=[tool]).invoke(
        {"messages": QUESTION}
    )
    assert FACT in state["messages"][-1].content
    answer = check_citations(f"Use {FACT} ({manual.url}/sql-reassign-owned.html).", extract_citations(state))
    assert FACT in answer.claims[0].quote


async def test_function_agent(manual):
    tools = WebToolSpec(
        provider=SiteSearch(manual.store), fixed={"web_search": {"fetch_pages": True}}
    ).to_tool_list()
    assert FACT in str(await FunctionAgent(llm=scripted_llm({"query": QUESTION}), tools=tools).run(QUESTION))


def test_a_retriever(manual):
    documents = WebSearchRetriever(provider=SiteSearch(manual.store), fetch_pages=True).invoke(QUESTION)
    assert any(FACT in document.page_content for document in documents)


async def test_the_mcp_server(manual):
    arguments = ["-m", "openclaw_tools.cli", "mcp", "--site", str(manual.store)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        found = await session.call_tool("web_search", {"query": QUESTION})
        page = await session.call_tool("web_fetch", {"url": f"{manual.url}/sql-reassign-owned.html"})
    assert FACT in found.content[0].text
    assert FACT in page.content[0].text
