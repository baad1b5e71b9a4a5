import copy
import json
import pickle

import pytest
from langchain.agents import create_agent
from langchain_core.prompts import PromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_core.tools import create_retriever_tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_tests.integration_tests import RetrieversIntegrationTests, ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests
from langgraph.checkpoint.memory import InMemorySaver

from langchain_openclaw import (
    WebFetchTool,
    WebLoader,
    WebSearchRetriever,
    WebSearchTool,
    WebToolkit,
    XSearchTool,
    document_prompt,
)
from openclaw_tools import ConfigError, WebClient, WebToolError
from openclaw_tools.testing import Sandbox
from tests.support.models import ScriptedChatModel
from tests.support.vendors import KEY, Vendor

PAGE = "https://sandbox.example/python/lambda"


def offline(provider=None, **sandbox):
    return WebClient(provider, transport=Sandbox(**sandbox), config={})


class SearchCase:
    tool_constructor = WebSearchTool
    tool_invoke_params_example = {"query": "context managers"}

    @property
    def tool_constructor_params(self):
        return {"client": offline()}

    @property
    def init_from_env_params(self):
        return {"XAI_API_KEY": KEY}, {"provider": "grok"}, {"response_format": "content_and_artifact"}


class FetchCase(SearchCase):
    tool_constructor = WebFetchTool
    tool_invoke_params_example = {"url": PAGE}


class XCase(SearchCase):
    tool_constructor = XSearchTool


class TestSearchUnit(SearchCase, ToolsUnitTests): ...


class TestSearchIntegration(SearchCase, ToolsIntegrationTests): ...


class TestFetchUnit(FetchCase, ToolsUnitTests): ...


class TestFetchIntegration(FetchCase, ToolsIntegrationTests): ...


class TestXUnit(XCase, ToolsUnitTests): ...


class TestXIntegration(XCase, ToolsIntegrationTests): ...


class TestRetriever(RetrieversIntegrationTests):
    retriever_constructor = WebSearchRetriever
    retriever_query_example = "class"

    @property
    def retriever_constructor_params(self):
        return {"client": offline()}


@pytest.mark.parametrize(
    ("fail", "status", "kind"), [(None, "success", "results"), ("auth", "error", "error")]
)
async def test_an_agent_goes_on_and_its_checkpoint_keeps_the_artifact(fail, status, kind):
    tool = WebSearchTool(client=offline(fail=fail), name="find")
    agent = create_agent(
        ScriptedChatModel(tool="find", arguments={"query": "class"}), [tool], checkpointer=InMemorySaver()
    )
    thread = {"configurable": {"thread_id": "1"}}
    await agent.ainvoke({"messages": "?"}, thread)
    *_, message, final = agent.get_state(thread).values["messages"]
    assert (message.name, message.status, message.artifact["kind"], final.type) == (
        "find",
        status,
        kind,
        "ai",
    )
    assert json.loads(json.dumps(message.artifact)) == message.artifact


def test_plain_input_gives_text():
    tool = WebSearchTool(client=offline())
    assert tool.invoke("class").startswith("Results from brave:")
    assert tool.invoke({"query": "class", "self": 1, "config": 2}).startswith(
        "Error from brave (bad_request)"
    )


def test_copies_work_and_hold_no_key(tavily):
    tool = WebSearchTool()
    assert KEY not in f"{pickle.dumps(tool)} {tool!r} {tool.to_json()} {tool.model_dump()}"
    for twin in (copy.deepcopy(tool), pickle.loads(pickle.dumps(tool))):
        assert twin.invoke({"query": "q", "count": "2"}).count("https://docs") == 2


def test_objects_with_equal_settings_share_a_client(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    client = WebSearchTool().client
    monkeypatch.setenv("UNRELATED", "1")
    assert client is WebSearchRetriever().client is WebToolkit().client
    assert (
        WebSearchTool(provider="brave", api_key="one").client
        is not WebSearchTool(provider="brave", api_key="two").client
    )
    monkeypatch.setenv("BRAVE_API_KEY", "another")
    assert WebSearchTool().client is not client


@pytest.mark.parametrize(
    ("build", "advice"),
    [
        (WebSearchTool, "BRAVE_API_KEY.*duckduckgo"),
        (WebSearchRetriever, "BRAVE_API_KEY.*duckduckgo"),
        (XSearchTool, "XAI_API_KEY"),
        (lambda: WebSearchTool(client=offline(), cache_ttl=3), "cache_ttl.*WebClient"),
        (lambda: WebSearchTool(client=offline(), provider="brave"), "not both"),
        (lambda: WebSearchRetriever(client=offline(), freshnes="day"), "Did you mean 'freshness'"),
        (lambda: WebSearchRetriever(client=offline(), freshness="hour"), "freshness must be"),
        (lambda: WebToolkit(include=["web_serch"]), "Did you mean 'web_search'"),
    ],
)
def test_wrong_settings(build, advice):
    with pytest.raises(ConfigError, match=advice):
        build()


def test_the_strict_form_survives_langchains_conversion():
    tool = WebSearchTool(client=offline("tavily"), strict=True)
    assert convert_to_openai_tool(tool, strict=True)["function"]["parameters"] == tool.args_schema
    assert tool.invoke(dict.fromkeys(tool.args) | {"query": "class"}).startswith("Results")


def test_a_toolkit_adds_dedicated_tools_by_name():
    assert [tool.name for tool in WebToolkit(client=offline()).get_tools()] == ["web_search", "web_fetch"]
    [extract] = WebToolkit(client=offline(), include=["tavily_extract"]).get_tools()
    assert PAGE in extract.invoke({"urls": [PAGE]})


async def test_a_chain_and_a_retriever_tool_show_each_url_in_an_envelope():
    retriever = WebSearchRetriever(client=offline(), k=2)

    def context(documents):
        return "\n".join(document_prompt.format(page_content=d.page_content, **d.metadata) for d in documents)

    chain = {
        "context": retriever | context,
        "question": RunnablePassthrough(),
    } | PromptTemplate.from_template("{context}\n{question}")
    tool = create_retriever_tool(retriever, "web", "Search", document_prompt=document_prompt)
    query = "lambda expressions"
    for text in (
        chain.invoke(query).text,
        (await chain.ainvoke(query)).text,
        tool.invoke(query),
        await tool.ainvoke(query),
    ):
        assert f"---\nURL: {PAGE}\n" in text
        assert text.count("<<<EXTERNAL") == 2


def test_documents_are_plain_with_stable_ids_and_flat_metadata():
    first, second = Vendor().client("tavily"), Vendor().client("exa")
    [document, *_], [twin, *_] = (WebSearchRetriever(client=client).invoke("q") for client in (first, second))
    assert (document.page_content, document.id) == ("Snippet 0", twin.id)
    assert document.metadata == {
        "notes": "",
        "url": "https://site0.example.com/",
        "title": "Title 0",
        "published": "2026-03-05",
        "updated": "",
        "provider": "tavily",
        "score": 1,
    }


def test_an_answer_comes_with_its_citations():
    [answer] = WebSearchRetriever(client=offline("grok")).invoke("lambda expressions")
    assert PAGE in answer.page_content
    assert PAGE in answer.metadata["citations"].split()


def test_fetched_pages_fall_back_to_their_snippets():
    sandbox = Sandbox().fail("auth", match=PAGE)
    client = WebClient(transport=sandbox, config={})
    plain, fetched = (
        {
            d.metadata["url"]: d.page_content
            for d in WebSearchRetriever(client=client, fetch_pages=deep).invoke("lambda expressions")
        }
        for deep in (False, True)
    )
    assert [url for url in plain if plain[url] == fetched[url]] == [PAGE]


async def test_the_loader_gives_whole_pages_in_order_until_one_fails():
    urls = [f"https://sandbox.example/python/{name}" for name in ("specialnames", "with", "missing")]
    loader = WebLoader(urls[:2], client=offline())
    documents = loader.load()
    assert documents == await loader.aload()
    assert ([d.metadata["url"] for d in documents], len(documents[0].page_content) > 50_000) == (
        urls[:2],
        True,
    )
    lazy = WebLoader(urls, client=offline()).lazy_load()
    assert [next(lazy), next(lazy)] == documents
    with pytest.raises(WebToolError, match="python/missing: HTTP 404"):
        next(lazy)


def test_a_retriever_raises():
    with pytest.raises(WebToolError, match="quota"):
        WebSearchRetriever(client=offline(fail="quota")).invoke("q")
