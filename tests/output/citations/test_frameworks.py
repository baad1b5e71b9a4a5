"""Quotes reach `check_citations` by every way that a framework hands sources on."""

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.tools import create_retriever_tool, tool
from langgraph.checkpoint.memory import InMemorySaver
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import CitationQueryEngine, RetrieverQueryEngine
from llama_index.tools import openclaw as llamaindex

import langchain_openclaw as langchain
from openclaw_tools import WebClient, check_citations
from openclaw_tools.testing import Sandbox
from tests.support.openai_api import OpenAiApi, called, said

QUERY = "lambda expressions"
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def web():
    return WebClient(transport=Sandbox(), config={})


@pytest.fixture
def assert_quoted(web):
    """Asserts that sources give the same claims as the search's own output."""
    found = web.search(QUERY)
    text = f"In 1066, {found.results[0].snippet[:40]} ({found.results[0].url})"
    [expected] = check_citations(text, found).claims
    assert expected.quote and expected.missing_figures == ("1066",)

    def check(sources):
        assert check_citations(text, sources).claims == (expected,)

    return check


def api_that_calls(name):
    return OpenAiApi([called(name, query=QUERY)], [said()])


@pytest.mark.parametrize("way", ["tool", "retriever", "sub-agent"])
def test_a_langchain_run_before_and_after_a_checkpoint(web, assert_quoted, way):
    search = langchain.WebSearchTool(client=web)

    @tool(response_format="content_and_artifact")
    def research(query: str):
        """Research a question."""
        state = create_agent(api_that_calls("web_search").chat_model(), [search]).invoke({"messages": query})
        return state["messages"][-1].text, langchain.extract_citations(state)

    retriever = langchain.WebSearchRetriever(client=web)
    lookup = create_retriever_tool(retriever, "lookup", "Look up.", response_format="content_and_artifact")
    used = {"tool": search, "retriever": lookup, "sub-agent": research}[way]
    agent = create_agent(api_that_calls(used.name).chat_model(), [used], checkpointer=InMemorySaver())
    for state in (agent.invoke({"messages": "Hi"}, THREAD), agent.get_state(THREAD).values):
        assert_quoted(langchain.extract_citations(state))


def test_the_middleware_keeps_the_text_once_and_without_its_messages(web, assert_quoted):
    middleware = langchain.WebSearchMiddleware(client=web, native="never")
    model = api_that_calls("web_search").chat_model()
    agent = create_agent(model, middleware=[middleware], checkpointer=InMemorySaver())
    kept = agent.invoke({"messages": "Hi"}, THREAD)["web_sources"]
    assert agent.invoke({"messages": "And then?"}, THREAD)["web_sources"] == kept
    assert_quoted(langchain.extract_citations({**agent.get_state(THREAD).values, "messages": []}))


def test_a_state_that_was_saved_with_no_text_still_gives_its_sources():
    state = {"messages": [], "web_sources": [{"url": "https://a.org/", "title": "A", "aliases": []}]}
    assert [source.title for source in langchain.extract_citations(state)] == ["A"]


def test_a_fetched_page_is_quoted_without_its_envelope(web):
    page = web.fetch(web.search(QUERY).results[0].url)
    [source] = langchain.extract_citations(ToolMessage("", tool_call_id="1", artifact=page.to_dict()))
    assert [excerpt.text for excerpt in source.excerpts] == [page.text]


async def test_a_llamaindex_run_with_a_sub_agent(web, assert_quoted):
    def agent(name, tools):
        return FunctionAgent(llm=api_that_calls(name).llm(), tools=tools, streaming=False)

    async def research(query: str):
        """Research a question."""
        result = await agent("web_search", llamaindex.WebToolSpec(client=web).to_tool_list()).run(query)
        assert_quoted(llamaindex.extract_citations(result))
        return result

    assert_quoted(llamaindex.extract_citations(await agent("research", [research]).run("Hi")))


def test_a_query_engines_response(web, assert_quoted):
    engine = RetrieverQueryEngine.from_args(llamaindex.WebSearchRetriever(client=web), llm=MockLLM())
    assert_quoted(llamaindex.extract_citations(engine.query(QUERY)))


def test_the_numbers_of_a_citation_query_engine_are_resolved(web, assert_quoted):
    engine = CitationQueryEngine(retriever=llamaindex.WebSearchRetriever(client=web), llm=MockLLM())
    response = engine.query(QUERY)
    sources = llamaindex.extract_citations(response)
    assert_quoted(sources)
    answer = check_citations("Second [2]. First [1]. Neither [99].", sources)
    assert (answer.text, answer.unresolved) == ("Second [1]. First [2]. Neither [99].", (99,))
    assert [source.url for source in answer.sources] == [
        response.source_nodes[i].metadata["url"] for i in (1, 0)
    ]
