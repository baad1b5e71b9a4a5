import copy
import pickle

import pytest
from llama_index.core.agent.workflow import FunctionAgent, ToolCallResult
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.query_engine import CitationQueryEngine, RetrieverQueryEngine
from llama_index.core.schema import MetadataMode
from llama_index.core.tools import FunctionTool

from llama_index.tools.openclaw import WebReader, WebSearchRetriever, WebToolSpec, extract_citations
from openclaw_tools import WebClient, WebToolError
from openclaw_tools.testing import Sandbox
from tests.support.models import scripted_llm
from tests.support.vendors import KEY, Vendor

PAGE = "https://sandbox.example/python/lambda"


def offline(provider=None, **sandbox):
    return WebClient(provider, transport=Sandbox(**sandbox), config={})


async def test_tools_repair_arguments_and_keep_json_in_raw_output():
    search, fetch = WebToolSpec(client=offline()).to_tool_list()
    assert isinstance(search, FunctionTool)
    for output in (
        search.call(query="class", count="2"),
        search("class", 2),
        await search.acall(query="class", count=2),
    ):
        assert (output.raw_output["count"], output.is_error, output.content[:7]) == (2, False, "Results")
    assert fetch.call(url=PAGE, maxChars="200").raw_output["nextOffset"] == 200


async def test_an_error_is_flagged_and_the_agent_goes_on():
    tools = WebToolSpec(client=offline(fail="auth"), name="find").to_tool_list()
    run = FunctionAgent(llm=scripted_llm({"query": "class"}, tool="find"), tools=tools).run("?")
    [result] = [event async for event in run.stream_events() if isinstance(event, ToolCallResult)]
    assert (result.tool_output.is_error, result.tool_output.raw_output["kind"]) == (True, "error")
    assert "Error from brave (auth)" in str(await run)


@pytest.mark.parametrize("strict", [False, True])
def test_llms_get_our_schema_whichever_way_they_ask(strict):
    tool, _ = WebToolSpec(client=offline(), strict=strict).to_tool_list()
    assert tool.metadata.to_openai_tool()["function"]["parameters"] == tool.tool.schema
    assert tool.metadata.fn_schema.model_json_schema() == tool.tool.schema


def test_copies_work_and_hold_no_key(tavily):
    tool, _ = WebToolSpec().to_tool_list()
    assert KEY.encode() not in pickle.dumps(tool)
    for twin in (copy.deepcopy(tool), pickle.loads(pickle.dumps(tool))):
        assert twin.call(query="q").raw_output["count"] == 5


@pytest.mark.parametrize("build", [RetrieverQueryEngine.from_args, CitationQueryEngine])
async def test_query_engines_show_the_llm_each_url_in_an_envelope(build):
    engine = build(retriever=WebSearchRetriever(client=offline(), similarity_top_k=2), llm=MockLLM())
    for response in (engine.query("lambda expressions"), await engine.aquery("lambda expressions")):
        assert f"---\nURL: {PAGE}\n" in str(response)  # this LLM repeats its prompt
        assert str(response).count("<<<EXTERNAL") == 2
        assert PAGE in [source.metadata["url"] for source in response.source_nodes]


def test_long_metadata_breaks_no_splitter():
    url = "https://example.com/?" + "{%E4}" * 390
    row = {"title": "Long title " * 300, "url": url, "content": "A {sentence}. " * 200}
    [hit] = WebSearchRetriever(client=Vendor({"results": [row]}).client("tavily")).retrieve("q")
    assert hit.get_content(MetadataMode.EMBED) == hit.text == row["content"].strip()
    chunks = SentenceSplitter(chunk_size=64, chunk_overlap=0)([hit.node])
    assert len(chunks) > 1
    assert all("URL: https://example.com/?%7B" in chunk.get_content(MetadataMode.LLM) for chunk in chunks)


async def test_the_reader():
    reader = WebReader(client=offline())
    [page], [twin] = reader.load_data([PAGE]), await reader.aload_data(PAGE)
    assert (page.id_, page.text, page.metadata["url"]) == (twin.id_, twin.text, PAGE)
    assert page.text.startswith("# Lambdas")
    with pytest.raises(WebToolError):
        reader.load_data([f"{PAGE}-missing"])


def test_citations_of_predict_and_call():
    tools = WebToolSpec(client=offline()).to_tool_list()
    result = scripted_llm({"query": "lambda expressions"}).predict_and_call(tools, "?")
    assert extract_citations(result)[0].url == PAGE
