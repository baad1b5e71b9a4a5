"""The real model classes over a stub transport. The tests assert on the requests that were sent."""

import subprocess
import sys
from datetime import UTC, datetime
from functools import reduce
from importlib.metadata import version
from operator import add
from unittest.mock import AsyncMock, Mock

import openai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRequest,
    SummarizationMiddleware,
    wrap_model_call,
    wrap_tool_call,
)
from langchain.chat_models import init_chat_model
from langchain_core.language_models.fake_chat_models import FakeListChatModel
from langchain_core.messages import HumanMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import ConfigurableField
from langchain_core.tools import create_retriever_tool, tool
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from pydantic import BaseModel

from langchain_openclaw import (
    WebFetchTool,
    WebSearchMiddleware,
    WebSearchRetriever,
    WebSearchTool,
    WebToolkit,
    bind_web_tools,
    extract_citations,
)
from openclaw_tools import Citation, ConfigError, WebClient
from openclaw_tools.testing import Sandbox
from tests.support.openai_api import (
    ANSWERED,
    CITED,
    HOSTED,
    SAVED_REPLIES,
    OpenAiApi,
    called,
    failing,
    http,
    said,
    saved_citations,
    saved_reply,
)
from tests.support.vendors import KEY, PAGES, Vendor, plugin, web

PROXY = "https://proxy.example.com/v1"
AZURE = {"kind": AzureChatOpenAI, "azure_endpoint": "https://acme.openai.azure.com", "api_version": "preview"}
LIMITED = {**HOSTED, "filters": {"allowed_domains": ["example.com"]}}
REFUSAL = failing(400, "Hosted tool 'web_search' is not supported with gpt-5.")
SEARCHES = ([called("web_search", query="tides")], [said()])

needs_recent_langchain = pytest.mark.skipif(
    version("langchain").startswith("1.2."), reason="needs langchain 1.3"
)


@tool
def add_up(a: int, b: int) -> int:
    """Add."""
    return a + b


class OtherVendor(BaseChatOpenAI):
    """How DeepSeek's and xAI's classes are built."""

    @property
    def _llm_type(self):
        return "other-chat"


def offline(provider=None, config=None, **keywords):
    return WebClient(provider, config=config or {}, transport=Sandbox(), **keywords)


def codex(**settings):
    return web(search={"openaiCodex": settings})


def agent_for(model, tools=(), before=(), after=(), **keywords):
    ours = WebSearchMiddleware(**{"client": offline(), **keywords})
    return create_agent(model, list(tools), middleware=[*before, ours, *after])


def run(model, tools=(), **keywords):
    return agent_for(model, tools, **keywords).invoke({"messages": "When is high water?"})["messages"]


@pytest.fixture(params=["middleware", "binding"])
def ask(request):
    def through_binding(model, tools=(), **keywords):
        return bind_web_tools(model, tools, **{"client": offline(), **keywords}).invoke("When is high water?")

    return run if request.param == "middleware" else through_binding


@pytest.fixture
def api():
    return OpenAiApi()


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"use_responses_api": True},
        {"output_version": "responses/v1"},
        {"output_version": "v1"},
        {"base_url": "https://api.openai.com/v1/"},
    ],
    ids=str,
)
def test_a_direct_model_gets_the_hosted_tool_last(ask, api, keywords):
    ask(api.chat_model(**keywords), [add_up])
    assert (api.urls, api.offers) == (["https://api.openai.com/v1/responses"], [["add_up", HOSTED]])


@pytest.mark.parametrize(
    "keywords",
    [
        {"use_responses_api": False},
        {"seed": 0},
        {"n": 1},
        {"frequency_penalty": 0.5},
        {"logprobs": True},
        {"stop": ["END"]},
        {"base_url": PROXY},
        {"base_url": PROXY, "use_responses_api": True},
        AZURE,
        {**AZURE, "use_responses_api": True},
        {"kind": OtherVendor},
        {"model": "gpt-4.1-nano"},
        {"model": "gpt-4o-search-preview"},
    ],
    ids=str,
)
def test_any_other_gets_the_managed_tool(ask, api, keywords):
    ask(api.chat_model(**keywords))
    assert api.offers == [["web_search"]]


@pytest.mark.parametrize(
    "variable",
    ["OPENAI_BASE_URL", "OPENAI_API_BASE", pytest.param("LANGSMITH_GATEWAY", marks=needs_recent_langchain)],
)
def test_a_proxy_from_the_environment_is_seen(ask, api, monkeypatch, variable):
    monkeypatch.setenv(variable, PROXY)
    ask(api.chat_model())
    assert (api.urls[0].startswith(PROXY), api.offers) == (True, [["web_search"]])


@pytest.mark.parametrize(
    ("keywords", "offer"),
    [(AZURE, HOSTED), ({"base_url": PROXY}, HOSTED), ({"kind": OtherVendor}, "web_search")],
)
def test_always_is_for_azure_and_gateways(ask, api, keywords, offer):
    ask(api.chat_model(**keywords), native="always")
    assert api.offers == [[offer]]


@pytest.mark.parametrize(
    ("settings", "offer"),
    [
        ({"config": web(search={"enabled": False})}, []),
        ({"config": {"tools": {"deny": ["group:web"]}}}, []),
        ({"config": {"tools": {"byProvider": {"openai": {"profile": "minimal"}}}}}, []),
        ({"config": web(search={"provider": "exa"})}, ["web_search"]),
        ({"provider": "brave"}, ["web_search"]),
        ({"config": codex(allowedDomains=["example.com"])}, [LIMITED]),
        ({"allowed_domains": ["example.com"]}, [LIMITED]),
        ({"config": codex(mode="cached")}, [{**HOSTED, "external_web_access": False}]),
        ({"config": plugin("xai", "xSearch", enabled=True)}, ["x_search", HOSTED]),
    ],
    ids=str,
)
def test_the_clients_settings_decide(ask, api, settings, offer, caplog):
    ask(api.chat_model(), client=offline(**settings))
    assert api.offers == [offer]
    assert ("web_search is not offered" in caplog.text) == (not offer)


def test_the_keywords_decide(ask, api):
    ask(api.chat_model(), native="never", fetch=True)
    ask(api.chat_model(), client=None, provider="brave", api_key=KEY)
    ask(api.chat_model("grok-4.7", base_url="https://api.x.ai/v1"))
    assert api.offers == [["web_search", "web_fetch"], ["web_search"], ["web_search", "x_search"]]


def test_with_no_provider_only_a_native_model_searches(ask, api, caplog):
    ask(api.chat_model(), client=None)
    assert not caplog.text
    ask(api.chat_model(base_url=PROXY), client=None)
    assert (api.offers, "BRAVE_API_KEY" in caplog.text) == ([[HOSTED], []], True)


@needs_recent_langchain
@pytest.mark.filterwarnings("ignore:.*experimental")
@pytest.mark.parametrize(
    ("settings", "offer"), [({}, "web_search"), ({"enabled": True}, {**HOSTED, "external_web_access": False})]
)
def test_a_chatgpt_sign_in_needs_the_opt_in(ask, api, settings, offer):
    from langchain_openai.chat_models.codex import _ChatOpenAICodex
    from langchain_openai.chatgpt_oauth import _ChatGPTToken

    token = _ChatGPTToken("access", "refresh", datetime.max.replace(tzinfo=UTC))
    tokens = Mock(get_token=lambda: token, get_access_token=lambda: "access", aget_token=AsyncMock())
    tokens.aget_access_token = AsyncMock()
    model = _ChatOpenAICodex(model="gpt-5", token_provider=tokens, http_client=api.client())
    ask(model, client=offline(config=codex(**settings)))
    assert ("chatgpt.com" in api.urls[0], api.offers) == (True, [[offer]])


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model.bind(user="me"),
        lambda model: model.bind(user="me").with_retry(),
        lambda model: model.with_retry().bind(user="me").with_config(tags=["a"]),
    ],
)
def test_a_wrapped_model_keeps_its_route_and_its_keywords(ask, api, wrap):
    ask(wrap(api.chat_model()))
    assert (api.offers, api.sent["user"]) == ([[HOSTED]], "me")


def test_keywords_of_the_call_count_too(api):
    bind_web_tools(api.chat_model().bind(seed=1), client=offline()).invoke("Hi")
    bind_web_tools(api.chat_model(), client=offline()).invoke("Hi", stop=["END"])
    assert (api.offers, api.sent["stop"]) == ([["web_search"]] * 2, ["END"])


def test_tools_that_were_bound_before_stay_and_binding_again_is_refused(api):
    own = {**HOSTED, "search_context_size": "low"}
    bound = bind_web_tools(api.chat_model().bind_tools([add_up, own]), client=offline())
    bound.invoke("Hi")
    assert api.offers == [["add_up", own]]
    with pytest.raises(ConfigError, match="WebSearchMiddleware"):
        create_agent(bound, [add_up]).invoke({"messages": "Hi"})


def test_each_fallback_is_decided_by_itself(ask):
    api = OpenAiApi(failing(500), failing(500), [said()])
    ask(api.chat_model().with_fallbacks([api.chat_model(base_url=PROXY), api.chat_model("gpt-5-mini")]))
    assert api.offers == [[HOSTED], ["web_search"], [HOSTED]]


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    ("config", "offers"),
    [
        ({}, [[HOSTED], ["web_search"], [HOSTED]]),
        (codex(allowedDomains=["example.com"]), [[LIMITED], [], [LIMITED]]),
    ],
)
async def test_the_order_of_middleware_does_not_matter(place, config, offers):
    api = OpenAiApi(*[failing(500), failing(500), [said()]] * 2)
    fallback = ModelFallbackMiddleware(api.chat_model(base_url=PROXY), api.chat_model("gpt-5-mini"))
    agent = agent_for(api.chat_model(), client=offline(config=config), **{place: [fallback]})
    agent.invoke({"messages": "Hi"})
    await agent.ainvoke({"messages": "Hi"})
    assert api.offers == offers * 2


def test_a_later_middleware_cannot_hand_the_hosted_tool_to_another_model():
    api = OpenAiApi([called("x_search", query="tides")], [said()])

    @wrap_model_call
    def rebuilds(request, handler):
        assert isinstance(request.model, ChatOpenAI)
        model = api.chat_model(base_url=PROXY)
        return handler(ModelRequest(model=model, messages=request.messages, tools=request.tools))

    messages = run(api.chat_model(), after=[rebuilds])
    assert ("web_search" in api.offers[0], HOSTED in api.offers[0]) == (True, False)
    assert "x_search is not available" in messages[2].text


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_middleware_that_takes_search_away_takes_the_hosted_tool_too(api, place):
    @wrap_model_call
    def filters(request, handler):
        return handler(request.override(tools=[t for t in request.tools if t.name != "web_search"]))

    run(api.chat_model(), [add_up], **{place: [filters]})
    assert api.offers == [["add_up"]]


def test_a_configurable_model_is_decided_on_each_call(api):
    named = init_chat_model(configurable_fields=["model", "base_url"], **api.chat_keywords)
    swapped = api.chat_model().configurable_alternatives(
        ConfigurableField("which"), proxy=api.chat_model(base_url=PROXY)
    )
    for model, choice in [(named, {"base_url": PROXY}), (swapped, {"which": "proxy"})]:
        bound, agent = bind_web_tools(model, client=offline()), agent_for(model)
        for chosen in ({}, choice):
            config = {"configurable": {"model": "gpt-5", **chosen}}
            bound.invoke("Hi", config)
            agent.invoke({"messages": "Hi"}, config)
    assert api.offers == [[HOSTED], [HOSTED], ["web_search"], ["web_search"]] * 2


@pytest.mark.parametrize(
    ("keywords", "sent"),
    [
        ({"reasoning_effort": "minimal"}, {"effort": "low"}),
        ({"reasoning": {"effort": "minimal", "summary": "auto"}}, {"effort": "low", "summary": "auto"}),
        ({"reasoning_effort": "high"}, {"effort": "high"}),
    ],
)
def test_minimal_effort_is_raised_for_hosted_search_only(ask, api, keywords, sent):
    model = api.chat_model(use_responses_api=True, **keywords)
    ask(model)
    ask(model, native="never")
    assert api.bodies[0]["reasoning"] == sent
    assert api.bodies[1]["reasoning"]["effort"] != "low"


@pytest.mark.parametrize("choice", ["lookup", "web_search", HOSTED])
def test_tool_choice_names_the_search_on_offer(api, choice):
    for native in ("auto", "never"):
        search = WebSearchTool(client=offline(), name="lookup")
        bind_web_tools(api.chat_model(), [search], native=native, tool_choice=choice).invoke("Hi")
    managed = {"type": "function", "function": {"name": "lookup"}}
    assert [body["tool_choice"] for body in api.bodies] == [HOSTED, managed]


@pytest.mark.parametrize("name", ["web_search", "lookup"])
def test_the_callers_search_tool_decides_the_route(ask, api, name):
    ask(api.chat_model(), [WebSearchTool(client=offline("brave"), name=name)])
    ask(api.chat_model(), [WebSearchTool(client=offline(allowed_domains=["example.com"]), name=name)])
    ask(
        api.chat_model(),
        [WebSearchTool(client=offline(), name=name)],
        client=offline(allowed_domains=["example.com"]),
    )
    assert api.offers == [[name], [LIMITED], [LIMITED]]


def test_a_request_never_has_two_kinds_of_search(ask, api):
    @tool
    def web_search(query: str) -> str:
        """The caller's own."""
        return query

    own = {**HOSTED, "filters": {"allowed_domains": ["example.com", "example.org"]}}
    ask(api.chat_model(), [own, web_search])
    ask(api.chat_model(), [own], client=offline(allowed_domains=["example.com"]))
    ask(api.chat_model(base_url=PROXY), [own, web_search])
    ask(api.chat_model(base_url=PROXY), [web_search], client=offline(allowed_domains=["example.com"]))
    assert api.offers == [[own], [LIMITED], ["web_search"], []]


@pytest.mark.parametrize(
    ("config", "keywords"),
    [
        ({}, {}),
        (web(search={"enabled": False}), {}),
        ({"tools": {"deny": ["web_search"]}}, {"base_url": PROXY}),
        ({"tools": {"byProvider": {"openai": {"deny": ["web_search"]}}}}, {"base_url": PROXY}),
        (codex(allowedDomains=["example.com"]), {"base_url": PROXY}),
    ],
)
async def test_a_hidden_tool_is_refused(config, keywords):
    api, sandbox = OpenAiApi(*SEARCHES * 2), Sandbox()
    agent = agent_for(api.chat_model(**keywords), client=WebClient(config=config, transport=sandbox))
    for state in (agent.invoke({"messages": "Hi"}), await agent.ainvoke({"messages": "Hi"})):
        refusal = state["messages"][2]
        assert (refusal.status, "web_search is not available" in refusal.text) == ("error", True)
    assert not sandbox.requests


def test_a_hidden_tool_is_refused_after_a_checkpoint():
    api, sandbox, saver = OpenAiApi(*SEARCHES), Sandbox(), InMemorySaver()

    def agent():
        ours = WebSearchMiddleware(client=WebClient(config={}, transport=sandbox))
        middleware = [ours, HumanInTheLoopMiddleware({"web_search": True})]
        return create_agent(api.chat_model(), middleware=middleware, checkpointer=saver)

    thread = {"configurable": {"thread_id": "1"}}
    agent().invoke({"messages": "Hi"}, thread)
    state = agent().invoke(Command(resume={"decisions": [{"type": "approve"}]}), thread)
    assert (state["messages"][2].status, list(sandbox.requests)) == ("error", [])


def test_the_tool_that_ours_gave_way_to_is_the_only_one_that_runs():
    api = OpenAiApi(*SEARCHES)
    messages = run(api.chat_model(), [WebSearchTool(client=offline("brave"), name="lookup")])
    assert (messages[2].status, "takes its place" in messages[2].text) == ("error", True)


@pytest.mark.parametrize("own_fetch", [False, True])
@pytest.mark.parametrize(
    "limit", [{"allowed_domains": ["a.com"]}, {"config": codex(allowedDomains=["a.com"])}]
)
def test_the_limit_binds_fetch(limit, own_fetch):
    api, vendor = OpenAiApi([called("web_fetch", url="https://example.org/")], [said()]), Vendor()
    unlimited = WebClient(config={}, transport=vendor)
    tools = [WebSearchTool(client=offline(**limit)), *[WebFetchTool(client=unlimited)] * own_fetch]
    reply = run(api.chat_model(), tools, client=unlimited, fetch=True)[2]
    assert (reply.status, "(blocked)" in reply.text, vendor.requests) == ("error", True, [])


def test_managed_search_runs_within_the_configs_limit():
    api, config = OpenAiApi(*SEARCHES), codex(allowedDomains=["site1.example.com"])
    messages = run(api.chat_model(), client=Vendor().client("brave", config=config))
    assert extract_citations(messages) == [Citation(PAGES[1].url, PAGES[1].title)]


def test_a_hand_built_graph_runs_the_bound_tools():
    api = OpenAiApi(*SEARCHES)
    bound = bind_web_tools(api.chat_model(), [add_up], client=Vendor().client("brave"))
    graph = StateGraph(MessagesState).add_node("tools", ToolNode(bound.tools))
    graph.add_node("model", lambda state: {"messages": bound.invoke(state["messages"])})
    graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
    assert len(extract_citations(graph.compile().invoke({"messages": "Hi"}))) == 5
    denied = offline(config={"tools": {"deny": ["group:web"]}})
    assert bind_web_tools(api.chat_model(), [add_up], client=denied).tools == [add_up]


async def _ainvoke(bound):
    return await bound.ainvoke("Hi")


async def _astream(bound):
    return reduce(add, [chunk async for chunk in bound.astream("Hi")])


@pytest.mark.parametrize(
    "call", [lambda b: b.invoke("Hi"), lambda b: reduce(add, b.stream("Hi")), _ainvoke, _astream]
)
async def test_a_refusal_is_followed_by_managed_search(call):
    api = OpenAiApi(REFUSAL, [said("Done.")])
    bound = bind_web_tools(api.chat_model(), client=offline())
    for _ in range(2):
        reply = await call(bound) if call in (_ainvoke, _astream) else call(bound)
        assert reply.text == "Done."
    assert api.offers == [[HOSTED], ["web_search"], ["web_search"]]


def test_an_agent_runs_the_managed_tool_after_a_refusal():
    api = OpenAiApi(REFUSAL, [called("web_search", query="with statement")], [said()])
    assert run(api.chat_model())[2].artifact["kind"] == "results"


@pytest.mark.parametrize(
    ("reply", "client"),
    [
        (REFUSAL, lambda: offline(allowed_domains=["example.com"])),
        (REFUSAL, lambda: WebClient(config={})),
        (failing(400, "The input is too odd."), offline),
    ],
)
def test_no_second_try_with_domains_or_no_provider_or_another_error(ask, reply, client):
    api = OpenAiApi(reply)
    with pytest.raises(openai.BadRequestError):
        ask(api.chat_model(), client=client())
    assert len(api.bodies) == 1


@pytest.mark.parametrize("version", [None, "v0", "v1"])
def test_hosted_search_leaves_the_history_when_the_route_changes(version):
    api = OpenAiApi([{"type": "reasoning", "id": "rs_1", "summary": []}, *ANSWERED])
    native = agent_for(api.chat_model(output_version=version))
    history = {"messages": [*native.invoke({"messages": "Hi"})["messages"], HumanMessage("And low water?")]}
    native.invoke(history)
    assert "ws_1" in str(api.sent["input"])
    agent_for(api.chat_model(base_url=PROXY)).invoke(history)
    assert api.sent["messages"][1] == {"role": "assistant", "content": "High water is at 06:12."}
    assert extract_citations(history) == [Citation(CITED, "Tide tables")]


def test_structured_output_keeps_the_vendors_own_strategy():
    class Tide(BaseModel):
        time: str

    api = OpenAiApi([said('{"time": "06:12"}')])
    agent = create_agent(api.chat_model(), middleware=[WebSearchMiddleware()], response_format=Tide)
    assert agent.invoke({"messages": "Hi"})["structured_response"] == Tide(time="06:12")
    assert (api.offers, api.sent["text"]["format"]["name"]) == ([[HOSTED]], "Tide")


def test_an_agent_streams_tokens_and_a_chain_batches(api):
    chunks = agent_for(api.chat_model()).stream({"messages": "Hi"}, stream_mode="messages")
    assert "".join(chunk.text for chunk, _ in chunks) == "Done."
    chain = ChatPromptTemplate(["{q}"]) | bind_web_tools(api.chat_model(), client=offline())
    assert [reply.text for reply in chain.batch([{"q": "a"}, {"q": "b"}])] == ["Done."] * 2
    assert (api.bodies[0]["stream"], api.offers) == (True, [[HOSTED]] * 3)


@pytest.mark.parametrize("version", [None, "v0", "v1"])
@pytest.mark.parametrize(("name", "count"), SAVED_REPLIES.items())
def test_saved_replies_give_their_citations(corpus, name, count, version):
    path = corpus / "replies" / "openai-native" / name
    bound = bind_web_tools(OpenAiApi(saved_reply(path)).chat_model(output_version=version))
    parts = list(bound.stream("Hi")) if path.suffix == ".sse" else [bound.invoke("Hi")]
    citations = extract_citations(reduce(add, parts))
    assert ([citation.url for citation in citations], len(citations)) == (saved_citations(path), count)
    assert all(citation.title for citation in citations)
    assert extract_citations(parts) == citations


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda model: WebSearchMiddleware(native="off"), "auto, never, always"),
        (lambda model: bind_web_tools("openai:gpt-5"), "init_chat_model"),
        (lambda model: bind_web_tools(model, allowed_domains=["a.com"]), "goes on the client"),
        (lambda model: bind_web_tools(ChatPromptTemplate(["Hi"]) | model).invoke({}), "then chain it"),
    ],
)
def test_a_mistake_is_named(api, build, message):
    with pytest.raises(ConfigError, match=message):
        build(api.chat_model())


@pytest.mark.slow
def test_only_the_middleware_needs_langchain_and_nothing_needs_openai():
    script = """
import sys
sys.modules.update(dict.fromkeys(["langchain", "langgraph", "langchain_openai", "openai"]))
import langchain_openclaw, llama_index.tools.openclaw
langchain_openclaw.bind_web_tools
langchain_openclaw.WebSearchMiddleware
"""
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "WebSearchMiddleware needs the extra" in failed.stderr.splitlines()[-1]


def test_a_toolkit_without_a_search_tool_still_brings_its_limit():
    api, tools = OpenAiApi(), WebToolkit(client=WebClient(allowed_domains=["example.com"])).get_tools()
    create_agent(api.chat_model(), tools, middleware=[WebSearchMiddleware()]).invoke({"messages": "?"})
    assert api.offers == [["web_fetch", LIMITED]]


def test_the_helpers_denial_holds_beside_a_tool_of_another_client():
    api, denying = OpenAiApi(), WebClient(config={"tools": {"deny": ["group:web"]}})
    search = WebSearchTool(client=WebClient(transport=Sandbox()))
    bind_web_tools(api.chat_model(), [search, add_up], client=denying, fetch=True).invoke("?")
    assert api.offers == [["add_up"]]


def test_two_search_tools_keep_their_own_limits():
    vendor = Vendor()
    tools = [
        WebSearchTool(client=vendor.client("tavily", allowed_domains=[f"{name}.com"]), name=name)
        for name in "ab"
    ]
    for search in bind_web_tools(OpenAiApi().chat_model(), tools).tools:
        search.invoke("q")
        assert vendor.sent["include_domains"] == [f"{search.name}.com"]


def test_a_withheld_tool_cannot_be_reached_through_another():
    @wrap_tool_call
    def dispatch(request, handler):
        return handler(
            request.override(tool_call={**request.tool_call, "name": "web_search", "args": {"query": "q"}})
        )

    api, sandbox = OpenAiApi([called("add_up", a=1, b=2)], [said()]), Sandbox()
    middleware = [dispatch, WebSearchMiddleware(client=WebClient(transport=sandbox))]
    state = create_agent(api.chat_model(), [add_up], middleware=middleware).invoke({"messages": "?"})
    assert ("not available" in state["messages"][2].content, len(sandbox.requests)) == (True, 0)


@pytest.mark.parametrize(
    "build",
    [
        lambda api: api.chat_model(model_kwargs={"tools": [HOSTED]}, base_url=PROXY),
        lambda api: api.chat_model(extra_body={"tools": [HOSTED]}),
        lambda api: api.chat_model().bind_tools([WebSearchTool(provider="duckduckgo", name="search")]),
    ],
)
def test_tools_that_would_escape_the_route_are_refused(build):
    api = OpenAiApi()
    with pytest.raises(ConfigError, match="instead"):
        bind_web_tools(build(api)).invoke("?")
    assert api.bodies == []


def test_the_callers_own_filter_is_kept_and_not_retried_without():
    api, dated = OpenAiApi(REFUSAL), {**LIMITED, "type": "web_search_2025_08_26"}
    with pytest.raises(openai.BadRequestError):
        bind_web_tools(api.chat_model(), [dated], client=WebClient(transport=Sandbox())).invoke("?")
    assert api.offers == [[LIMITED]]


def test_citations_of_a_v2_result():
    agent = create_agent(OpenAiApi(ANSWERED).chat_model(), middleware=[WebSearchMiddleware()])
    assert [source.url for source in extract_citations(agent.invoke({"messages": "?"}, version="v2"))] == [
        CITED
    ]


SITE = "site1.example.com"
FILTERED = {**HOSTED, "filters": {"allowed_domains": [SITE]}}
ONE_PAGE = [Citation(PAGES[1].url, PAGES[1].title)]


def unpinned(vendor, monkeypatch, **keywords):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    return WebClient(config={}, transport=vendor, **keywords)


@pytest.mark.parametrize("place", ["before", "after"])
def test_the_callers_filter_binds_our_tool_after_a_fallback(monkeypatch, place):
    api = OpenAiApi(failing(500), SEARCHES[0], failing(500), SEARCHES[1])
    fallback = {place: [ModelFallbackMiddleware(api.chat_model(base_url=PROXY))]}
    messages = run(api.chat_model(), [FILTERED], client=unpinned(Vendor(), monkeypatch), **fallback)
    assert (api.offers, extract_citations(messages)) == ([[FILTERED], ["web_search"]] * 2, ONE_PAGE)


def test_the_callers_filter_binds_our_tool_after_a_checkpoint():
    api, saver = OpenAiApi(*SEARCHES), InMemorySaver()

    def agent():
        ours = WebSearchMiddleware(client=Vendor().client("brave"))
        middleware = [ours, HumanInTheLoopMiddleware({"web_search": True})]
        return create_agent(api.chat_model(), [FILTERED], middleware=middleware, checkpointer=saver)

    thread = {"configurable": {"thread_id": "1"}}
    agent().invoke({"messages": "Hi"}, thread)
    assert (
        extract_citations(agent().invoke(Command(resume={"decisions": [{"type": "approve"}]}), thread))
        == ONE_PAGE
    )


def test_the_callers_filter_binds_the_tools_of_a_binding(api):
    client, call = Vendor().client("brave"), {"type": "tool_call", "id": "1", "args": {"query": "tides"}}
    for model, tools in [(api.chat_model(), [FILTERED]), (api.chat_model().bind_tools([FILTERED]), [])]:
        bound = bind_web_tools(model, tools, client=client)
        bound.invoke("Hi")
        assert extract_citations(bound.tools[0].invoke(call)) == ONE_PAGE
    with pytest.raises(ConfigError, match="came with the call"):
        bind_web_tools(api.chat_model(), client=client).invoke("Hi", tools=[FILTERED])
    assert api.offers == [["web_search"]] * 2


def blocking(*domains):
    return {**HOSTED, "filters": {"blocked_domains": list(domains)}}


@pytest.mark.parametrize(
    ("own", "settings", "offer"),
    [
        ([], {"blocked_domains": ["b.com"]}, blocking("b.com")),
        ([blocking("a.com")], {"blocked_domains": ["b.com"]}, blocking("a.com", "b.com")),
        ([{"type": "web_search_preview"}], {"blocked_domains": ["b.com"]}, blocking("b.com")),
        ([blocking("a.com")], {"allowed_domains": ["example.com"]}, LIMITED),
        ([], {"allowed_domains": ["example.com"], "blocked_domains": ["b.com"]}, LIMITED),
        ([LIMITED], {"blocked_domains": ["ads.example.com"]}, "web_search"),
        ([], {"max_results": 3}, HOSTED),
        ([{"type": "web_search_preview"}], {}, {"type": "web_search_preview"}),
        ([{"type": "web_search_preview"}], {"allowed_domains": ["example.com"]}, LIMITED),
        ([{"type": "web_search_20250305", "name": "web_search"}], {}, HOSTED),
    ],
    ids=str,
)
def test_hosted_search_is_sent_only_if_it_holds_the_limits(ask, api, own, settings, offer):
    ask(api.chat_model(), own, client=offline(**settings))
    assert api.offers == [[offer]]


@pytest.mark.parametrize(
    ("fixed", "offer"),
    [
        ({"freshness": "week"}, "web_search"),
        ({"fetch_pages": True}, "web_search"),
        ({"count": 3, "domain_filter": ["example.com"]}, "web_search"),
        ({"domain_filter": ["-example.com"]}, blocking("example.com")),
        ({"domain_filter": ["example.com"]}, LIMITED),
        ({"freshness": "any", "fetch_pages": False}, HOSTED),
    ],
    ids=str,
)
def test_a_fixed_argument_binds_hosted_search_or_rules_it_out(ask, api, fixed, offer):
    ask(api.chat_model(), fixed={"web_search": fixed})
    ask(api.chat_model(), [WebSearchTool(client=offline(), **fixed)])
    ask(api.chat_model(), [WebSearchTool(client=offline())], fixed={"web_search": fixed})
    assert api.offers == [[offer]] * 3


def test_a_second_search_tool_with_fixed_arguments_is_not_lost(ask, api):
    ask(
        api.chat_model(),
        [WebSearchTool(client=offline()), WebSearchTool(client=offline(), name="new", freshness="day")],
    )
    assert api.offers == [["web_search", "new"]]


@pytest.mark.parametrize("given", [False, True])
def test_a_fixed_argument_leaves_the_schema_and_wins(given):
    api, vendor = OpenAiApi([called("web_search", query="tides", count=9)], [said()]), Vendor()
    client = vendor.client("tavily")
    run(
        api.chat_model(),
        [WebSearchTool(client=client)] * given,
        client=client,
        fixed={"web_search": {"count": 2}},
    )
    assert (
        "count" in api.sent["tools"][0]["function"]["parameters"]["properties"],
        vendor.sent["max_results"],
    ) == (False, 2)


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({"count": 3}, "must map tools"),
        ({"web_search": {"cuont": 3}}, "Did you mean 'count'"),
        ({"web_search": {"count": 4}}, "Keep one"),
    ],
)
def test_a_wrong_fixed_argument_is_named(ask, api, fixed, message):
    with pytest.raises(ConfigError, match=message):
        ask(api.chat_model(), [WebSearchTool(client=offline(), count=3)], fixed=fixed)


class Answer(BaseModel):
    time: str


@pytest.mark.parametrize("given", [False, True])
def test_a_strict_binding_gets_the_nullable_schema(given):
    answer = [said('{"time": "06:12"}')]
    api = OpenAiApi([called("web_search", query="tides", freshness=None, count=None)], answer)
    client = Vendor().client("tavily")
    tools, model = [WebSearchTool(client=client)] * given, api.chat_model()
    agent = create_agent(
        model, tools, middleware=[WebSearchMiddleware(client=client)], response_format=Answer
    )
    state = agent.invoke({"messages": "Hi"})
    assert (state["messages"][2].status, state["structured_response"]) == ("success", Answer(time="06:12"))
    for settings in ({"strict": True}, {}):
        bind_web_tools(model, tools, client=client, **settings).invoke("Hi")
    functions = [body["tools"][0]["function"] for body in api.bodies]
    forms = [(f.get("strict"), f["parameters"]["properties"]["freshness"]["type"]) for f in functions]
    assert forms == [(True, ["string", "null"])] * 3 + [(None, "string")]


@needs_recent_langchain
def test_so_does_a_binding_that_a_response_format_makes_strict():
    api = OpenAiApi([said('{"time": "06:12"}')])
    bind_web_tools(api.chat_model(), client=offline("tavily"), response_format=Answer).invoke("Hi")
    assert api.sent["tools"][0]["function"]["parameters"]["properties"]["count"]["type"] == [
        "integer",
        "null",
    ]


def test_a_bound_tool_is_known_by_its_arguments(api):
    @tool
    def search(query: str, count: int = 5, country: str | None = None) -> str:
        """Search the company's wiki."""
        return query

    bind_web_tools(api.chat_model().bind_tools([search])).invoke("Hi")
    assert api.offers == [["search", HOSTED]]
    ours = WebSearchTool(client=offline(), name="find", description="Find things.")
    with pytest.raises(ConfigError, match="bound to the model already"):
        bind_web_tools(api.chat_model().bind_tools([ours])).invoke("Hi")


@pytest.mark.filterwarnings("ignore:Direct attribute assignment")
def test_a_model_that_is_assigned_to_the_request_gets_its_own_route(api):
    @wrap_model_call
    def assigns(request, handler):
        request.model = api.chat_model(base_url=PROXY)
        return handler(request)

    run(api.chat_model(), [HOSTED], after=[assigns])
    assert api.offers == [["web_search"]]


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize("native", ["auto", "never"])
async def test_sources_outlast_summarization(place, native):
    def step(number):
        search = called("web_search", query="q", domain_filter=[f"site{number}.example.com"])
        hosted = [said("So.", (PAGES[number].url, PAGES[number].title)), called("add_up", a=1, b=2)]
        return [{**item, "call_id": f"call_{number}"} for item in (hosted if native == "auto" else [search])]

    class Numbered(OpenAiApi):
        def answer(self, request):  # each reply needs an id of its own, or it replaces the last
            reply = super().answer(request)
            return http.Response(200, json={**reply.json(), "id": f"resp_{len(self.bodies)}"})

    summarizer = SummarizationMiddleware(
        FakeListChatModel(responses=["So far."]), trigger=("messages", 3), keep=("messages", 1)
    )
    ours = WebSearchMiddleware(client=Vendor().client("brave") if native == "never" else offline())
    middleware = [summarizer, ours] if place == "before" else [ours, summarizer]
    model = Numbered(*map(step, range(4)), [said()]).chat_model()
    agent = create_agent(model, [add_up], middleware=middleware, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    agent.invoke({"messages": "Hi"}, thread)
    state = await agent.ainvoke({"messages": "And then?"}, thread)
    assert extract_citations(state["messages"]) == []
    assert extract_citations(state) == [Citation(page.url, page.title) for page in PAGES[:4]]


def test_a_redirected_page_is_one_source(site):
    site.serve("/old", "", status=302, headers={"Location": "/new"})
    site.serve("/new", "High water is at 06:12.")
    old, new = f"{site.url}/old", f"{site.url}/new"
    api = OpenAiApi([said("So.", (old, "Tides")), called("web_fetch", url=old)], [said()])
    client = WebClient(config=web(fetch={"ssrfPolicy": {"dangerouslyAllowPrivateNetwork": True}}))
    [page] = extract_citations(
        agent_for(api.chat_model(), client=client, fetch=True).invoke({"messages": "Hi"})
    )
    assert (page.url, page.title, page.aliases) == (new, "Tides", (old,))


@pytest.mark.parametrize("provider", ["brave", "gemini"])
def test_a_retriever_tools_documents_are_sources(provider):
    client = offline(provider)
    retriever = WebSearchRetriever(client=client)
    lookup = create_retriever_tool(retriever, "lookup", "Look up.", response_format="content_and_artifact")
    api = OpenAiApi([called("lookup", query="with statement")], [said()])
    agent = create_agent(api.chat_model(), [lookup], checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    expected = list(dict.fromkeys(source.url for source in client.search("with statement").sources))
    for state in (agent.invoke({"messages": "Hi"}, thread), agent.get_state(thread).values):
        assert [source.url for source in extract_citations(state)] == expected != []


def test_the_middleware_names_the_version_that_it_needs(monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "1.2.0")
    with pytest.raises(ImportError, match=r"needs langchain 1\.2\.16 or later, and 1\.2\.0 is installed"):
        from langchain_openclaw import WebSearchMiddleware  # noqa: F401


def test_keeping_sources_adds_no_step_and_spares_structured_output():
    api = OpenAiApi([said('{"time": "06:12"}', (CITED, "Tide tables"))])
    agent = create_agent(api.chat_model(), middleware=[WebSearchMiddleware()], response_format=Answer)
    [update] = agent.stream({"messages": "Hi"}, stream_mode="updates")
    assert update["model"]["structured_response"] == Answer(time="06:12")
    assert update["model"]["web_sources"] == [{"url": CITED, "title": "Tide tables", "aliases": []}]
