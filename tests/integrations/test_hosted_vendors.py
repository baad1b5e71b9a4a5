"""Anthropic's, xAI's and Gemini's hosted tools, through both frameworks' real classes over stubs."""

import json
import re
from functools import reduce
from operator import add
from types import MappingProxyType

import anthropic
import pytest
from google.genai import types
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain_core.messages import HumanMessage
from langchain_xai import ChatXAI
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage
from openai.types.responses import WebSearchTool

import langchain_openclaw
from langchain_openclaw import WebSearchMiddleware, bind_web_tools
from llama_index.tools.openclaw import extract_citations, with_web_tools
from openclaw_tools import Citation, WebClient
from openclaw_tools.output.fields import web_url
from openclaw_tools.testing import Sandbox
from tests.support.hosted_apis import (
    CLAUDE_FETCH,
    CLAUDE_SEARCH,
    PAGE,
    AnthropicApi,
    GeminiApi,
    found,
    searching,
    text,
    uses,
)
from tests.support.openai_api import ANSWERED, HOSTED, OpenAiApi, failing, said, saved_reply
from tests.support.vendors import Vendor, web

OURS = {**CLAUDE_SEARCH, "max_uses": 5}
A_COM = {"allowed_domains": ["a.com"]}
NO_B_COM = {"blocked_domains": ["b.com"]}
NO_SEARCH = {"config": web(search={"enabled": False})}
NO_FETCH = {"config": web(fetch={"enabled": False})}
DENIED = {"config": {"tools": {"deny": ["group:web"]}}}
GATEWAY = {"base_url": "https://gateway.example.com"}
GOOGLE, URL_CONTEXT, X_SEARCH = {"google_search": {}}, {"url_context": {}}, {"type": "x_search"}
PAUSED = ([text("Looking. "), searching(1), found(1), searching(2)], [found(2), text("At 06:12.", PAGE)])


def stable_id(value):
    """Without a function's address, which differs between the workers of one run."""
    return re.sub(" at 0x[0-9a-f]+", "", str(value))


def add_up(a: int, b: int) -> int:
    """Add."""
    return a + b


def offline(provider=None, config=None, **keywords):
    return WebClient(provider, config=config or {}, transport=Sandbox(), **keywords)


def grok(api, name="grok-4.7", **keywords):
    return api.chat_model(name, kind=ChatXAI, **keywords)


def grok_llm(api, name="grok-4.7", **keywords):
    return api.llm(name, api_base="https://api.x.ai/v1", context_window=10_000, **keywords)


def names(offer):
    return sorted(offer, key=str)


@pytest.fixture(params=["middleware", "binding", "llamaindex"])
def ask(request):
    """One call of an API's model with the caller's hosted tools, which gives the tools that were sent."""

    async def ask(api, hosted=(), functions=(), model=None, client=None, **keywords):
        keywords["client"], model = offline(**client or {}), model or {}
        if request.param == "llamaindex":
            if isinstance(api, GeminiApi):
                tools = types.Tool(**{key: value for entry in hosted for key, value in entry.items()})
                llm = api.llm(built_in_tool=tools if hosted else None)
            elif isinstance(api, OpenAiApi):
                llm = grok_llm(api, built_in_tools=list(hosted), **model)
            else:
                llm = api.llm(tools=list(hosted), **model)
            llm, tools = with_web_tools(llm, functions, **keywords)
            await FunctionAgent(llm=llm, tools=tools, streaming=False).run("Hi")
        else:
            chat = grok(api, **model) if isinstance(api, OpenAiApi) else api.chat_model(**model)
            if request.param == "binding":
                bind_web_tools(chat, [*hosted, *functions], **keywords).invoke("Hi")
            else:
                middleware = [WebSearchMiddleware(**keywords)]
                create_agent(chat, [*hosted, *functions], middleware=middleware).invoke({"messages": "Hi"})
        return names(api.offers[-1])

    return ask


@pytest.mark.parametrize(
    ("keywords", "offer"),
    [
        ({}, [OURS]),
        ({"native": "auto"}, ["web_search"]),
        ({"native": "always"}, ["web_search"]),
        ({"functions": [add_up], "fetch": True}, ["add_up", "web_fetch", OURS]),
        ({"client": A_COM}, [{**OURS, **A_COM}]),
        ({"client": NO_B_COM}, [{**OURS, **NO_B_COM}]),
        ({"client": A_COM | NO_B_COM}, [{**OURS, **A_COM}]),
        ({"client": {**A_COM, "blocked_domains": ["ads.a.com"]}}, ["web_search"]),
        ({"client": {"config": web(search={"openaiCodex": {"mode": "cached"}})}}, ["web_search"]),
        (
            {"client": {"config": web(search={"openaiCodex": {"userLocation": {"city": "Oslo"}}})}},
            [{**OURS, "user_location": {"type": "approximate", "city": "Oslo"}}],
        ),
        ({"client": DENIED}, []),
        ({"model": GATEWAY}, ["web_search"]),
        ({"model": {"base_url": "https://bedrock-runtime.us-east-1.amazonaws.com"}}, ["web_search"]),
        ({"model": {"model": "claude-3-haiku-20240307"}}, ["web_search"]),
        ({"fixed": {"web_search": {"domain_filter": ["-b.com"]}}}, [{**OURS, **NO_B_COM}]),
    ],
    ids=stable_id,
)
async def test_claudes_route(ask, keywords, offer):
    assert await ask(AnthropicApi(), **{"native": "any", **keywords}) == names(offer)


@pytest.mark.parametrize(
    ("hosted", "keywords", "offer"),
    [
        ([CLAUDE_SEARCH], {}, [CLAUDE_SEARCH]),
        ([CLAUDE_SEARCH, OURS], {"native": "any"}, [CLAUDE_SEARCH]),
        ([CLAUDE_SEARCH], {"client": A_COM}, [{**CLAUDE_SEARCH, **A_COM}]),
        ([{**OURS, "allowed_domains": ["a.com", "b.com"]}], {"client": NO_B_COM}, [{**OURS, **A_COM}]),
        ([{**OURS, "blocked_domains": ["ads.a.com"]}], {"client": A_COM}, ["web_search"]),
        ([{**OURS, "allowed_domains": ["a.com/docs"]}], {}, [{**OURS, "allowed_domains": ["a.com/docs"]}]),
        ([{**OURS, "allowed_domains": ["a.com/docs"]}], {"native": "never"}, []),
        ([CLAUDE_SEARCH], {"native": "never"}, ["web_search"]),
        ([CLAUDE_SEARCH], {"model": GATEWAY}, [CLAUDE_SEARCH]),
        ([CLAUDE_SEARCH], {"model": GATEWAY, "client": A_COM}, ["web_search"]),
        ([HOSTED], {}, ["web_search"]),
        ([GOOGLE], {"native": "any"}, [OURS]),
        ([{"type": "openrouter:web_search"}], {}, ["web_search"]),
        ([CLAUDE_SEARCH, CLAUDE_FETCH], {"client": NO_SEARCH}, [CLAUDE_FETCH]),
        ([CLAUDE_SEARCH, CLAUDE_FETCH], {"client": NO_FETCH}, [CLAUDE_SEARCH]),
        ([CLAUDE_SEARCH, CLAUDE_FETCH], {"client": DENIED}, []),
        ([CLAUDE_FETCH], {"client": A_COM}, [{**CLAUDE_FETCH, **A_COM}, "web_search"]),
        ([CLAUDE_FETCH], {"client": {**A_COM, "blocked_domains": ["ads.a.com"]}}, ["web_search"]),
        ([CLAUDE_FETCH], {"fetch": True}, ["web_fetch", "web_search"]),
    ],
    ids=stable_id,
)
async def test_a_callers_own_tools_on_claude(ask, hosted, keywords, offer):
    assert await ask(AnthropicApi(), hosted, **keywords) == names(offer)


@pytest.mark.parametrize(
    ("hosted", "keywords", "offer"),
    [
        ([], {}, [HOSTED, "x_search"]),
        ([], {"native": "auto"}, ["web_search", "x_search"]),
        ([], {"client": A_COM}, [{**HOSTED, "filters": A_COM}]),
        ([], {"client": NO_B_COM}, [{**HOSTED, "filters": {"excluded_domains": ["b.com"]}}, "x_search"]),
        ([], {"client": {"allowed_domains": [f"{n}.com" for n in "abcdef"]}}, ["web_search"]),
        ([], {"model": {"name": "grok-3"}}, ["web_search", "x_search"]),
        ([{**HOSTED, "search_context_size": "low"}], {}, [HOSTED, "x_search"]),
        (
            [{**HOSTED, "allowed_domains": ["a.com", "b.com"]}],
            {"client": A_COM},
            [{**HOSTED, "filters": A_COM}],
        ),
        ([X_SEARCH], {}, [HOSTED, X_SEARCH]),
        ([X_SEARCH], {"client": A_COM}, [{**HOSTED, "filters": A_COM}]),
        ([X_SEARCH], {"client": {"config": {"tools": {"deny": ["x_search"]}}}}, [HOSTED]),
        ([X_SEARCH, HOSTED], {"client": DENIED}, []),
    ],
    ids=stable_id,
)
async def test_groks_route(ask, hosted, keywords, offer):
    assert await ask(OpenAiApi(), hosted, **{"native": "any", **keywords}) == names(offer)


UNKNOWN_SEARCHES = [
    {**HOSTED, "enable_image_understanding": True, "user_location": {"country": "NO"}},
    {**HOSTED, "filters": {"excluded_domains": ["c.com"]}, "max_results": 3},
    {"type": "web_search_preview", "enable_image_search": True},
    {"type": "web_search_v2", "name": "web_search"},
    {"type": "web_search_20270101_beta"},
    {"type": "web_search_premium"},
    {"type": "WebSearch"},
    {"type": "browser_search"},
    {"type": "gateway:web-search"},
    {"type": "googleSearch"},
    {"type": "builtin_function", "function": {"name": "$web_search"}},
    {"webSearch": {}},
    {"systemTool": {"name": "nova_grounding"}},
]
UNKNOWN_FETCHES = [{"type": name} for name in ("web_fetch", "web_extractor", "fetch_url", "visit_website")]
UNKNOWN_X_SEARCHES = [{"type": name} for name in ("x_search_20270101", "xSearch", "x_keyword_search")]


@pytest.mark.parametrize("entry", [*UNKNOWN_SEARCHES, *UNKNOWN_FETCHES, *UNKNOWN_X_SEARCHES], ids=str)
async def test_an_entry_that_is_not_understood_never_escapes_the_settings(ask, entry):
    assert await ask(OpenAiApi(), [entry], client=DENIED) == []
    assert await ask(OpenAiApi(), [entry], client=A_COM) == ["web_search"]
    assert await ask(AnthropicApi(), [entry], client=NO_B_COM) == ["web_search"]


@pytest.mark.parametrize(
    ("entry", "keywords", "offer"),
    [
        (UNKNOWN_SEARCHES[0], {}, [UNKNOWN_SEARCHES[0], "x_search"]),
        (UNKNOWN_SEARCHES[1], {}, [UNKNOWN_SEARCHES[1], "x_search"]),
        (UNKNOWN_SEARCHES[0], {"client": NO_SEARCH}, ["x_search"]),
        (UNKNOWN_SEARCHES[0], {"native": "never"}, ["web_search", "x_search"]),
        (
            UNKNOWN_SEARCHES[0],
            {"fixed": {"web_search": {"domain_filter": ["a.com"]}}},
            ["web_search", "x_search"],
        ),
        (
            UNKNOWN_SEARCHES[1],
            {"client": NO_B_COM, "native": "any"},
            [{**HOSTED, "filters": {"excluded_domains": ["b.com", "c.com"]}}, "x_search"],
        ),
        (UNKNOWN_X_SEARCHES[0], {}, [UNKNOWN_X_SEARCHES[0], "web_search"]),
        (UNKNOWN_FETCHES[0], {"client": NO_FETCH}, ["web_search", "x_search"]),
        ({"type": "file_search"}, {"client": DENIED}, [{"type": "file_search"}]),
        ({"type": "tool_search"}, {"client": DENIED}, [{"type": "tool_search"}]),
    ],
    ids=stable_id,
)
async def test_an_entry_that_is_not_understood_goes_out_whole_or_not_at_all(ask, entry, keywords, offer):
    assert await ask(OpenAiApi(), [entry], **keywords) == names(offer)


@pytest.mark.parametrize(
    "entry", [WebSearchTool(**HOSTED), MappingProxyType(HOSTED)], ids=["object", "mapping"]
)
def test_an_entry_that_is_no_dict_obeys(entry):
    api = OpenAiApi()
    for limits in (A_COM, DENIED):
        bind_web_tools(api.chat_model(), [entry], client=offline(**limits)).invoke("Hi")
        llm = api.llm()
        llm.built_in_tools = [entry]
        with_web_tools(llm, client=offline(**limits))[0].complete("Hi")
    assert api.offers == [[{**HOSTED, "filters": A_COM}]] * 2 + [[]] * 2


def test_always_leaves_chat_xai_managed():
    api = OpenAiApi()
    bind_web_tools(grok(api), client=offline(), native="always").invoke("Hi")
    assert api.offers == [["web_search", "x_search"]]


@pytest.mark.parametrize(
    ("hosted", "keywords", "offer"),
    [
        ([], {"native": "any"}, ["web_search"]),
        ([GOOGLE, URL_CONTEXT], {}, ["googleSearch", "urlContext"]),
        ([GOOGLE, URL_CONTEXT], {"client": NO_SEARCH}, ["urlContext"]),
        ([GOOGLE, URL_CONTEXT], {"client": NO_FETCH}, ["googleSearch"]),
        ([GOOGLE, URL_CONTEXT], {"client": DENIED}, []),
        ([GOOGLE, URL_CONTEXT], {"client": A_COM}, ["web_search"]),
        ([GOOGLE, URL_CONTEXT], {"client": NO_B_COM}, ["web_search"]),
        ([GOOGLE], {"functions": [add_up]}, ["add_up", "web_search"]),
    ],
    ids=stable_id,
)
async def test_geminis_route(ask, hosted, keywords, offer):
    assert await ask(GeminiApi(), hosted, **keywords) == offer


@pytest.mark.parametrize("entry", [GOOGLE, {"googleSearch": {}}, types.Tool(google_search={})], ids=stable_id)
def test_every_spelling_of_googles_search_obeys(entry):
    api = GeminiApi()
    for client in (offline(), offline(**DENIED)):
        bind_web_tools(api.chat_model(), [entry], client=client).invoke("Hi")
    bind_web_tools(
        api.chat_model().bind_tools([GOOGLE]), [{"type": "url_context"}], client=offline(**DENIED)
    ).invoke("Hi")
    assert api.offers == [["googleSearch"], [], []]


def test_gemini_3_mixes_tools_if_the_caller_asks():
    api, asked = GeminiApi(), {"include_server_side_tool_invocations": True}
    model = api.chat_model("gemini-3-flash-preview")
    bind_web_tools(model, [GOOGLE, add_up], client=offline(), tool_config=asked).invoke("Hi")
    assert api.offers == [["googleSearch", "add_up"]]


def test_the_llm_that_was_passed_keeps_its_tools():
    claude, gemini = AnthropicApi(), GeminiApi()
    for llm in (claude.llm(tools=[CLAUDE_SEARCH]), gemini.llm(built_in_tool=types.Tool(google_search={}))):
        with_web_tools(llm, client=offline(**DENIED))
        llm.complete("Hi")
    assert (claude.offers, gemini.offers) == ([[CLAUDE_SEARCH]], [["googleSearch"]])


def test_a_filter_follows_a_fallback_and_the_entry_does_not():
    claude, openai, gemini = AnthropicApi("Overloaded."), OpenAiApi(failing(500)), GeminiApi()
    middleware = [
        WebSearchMiddleware(client=offline()),
        ModelFallbackMiddleware(openai.chat_model(), gemini.chat_model()),
    ]
    create_agent(claude.chat_model(), [OURS | A_COM, CLAUDE_FETCH], middleware=middleware).invoke(
        {"messages": "Hi"}
    )
    assert claude.offers == [[CLAUDE_FETCH, OURS | A_COM]]
    assert (openai.offers, gemini.offers) == ([[{**HOSTED, "filters": A_COM}]], [["web_search"]])


def test_a_hosted_fetchs_filter_binds_ours():
    api, vendor = AnthropicApi([uses("web_fetch", url="https://b.com/")], [text()]), Vendor()
    middleware = [WebSearchMiddleware(client=vendor.client("brave"), fetch=True)]
    state = create_agent(api.chat_model(), [CLAUDE_FETCH | A_COM], middleware=middleware).invoke(
        {"messages": "Hi"}
    )
    assert ("(blocked)" in state["messages"][2].text, vendor.requests) == (True, [])


def test_tool_choice_forces_claudes_search():
    api = AnthropicApi()
    bind_web_tools(api.chat_model(), native="any", tool_choice="web_search").invoke("Hi")
    assert api.bodies[0]["tool_choice"] == {"type": "tool", "name": "web_search"}


async def test_a_refusal_by_anthropic_is_followed_by_managed_search(ask):
    api = AnthropicApi("Web search is not enabled for this organization.", [text()])
    await ask(api, native="any")
    assert api.offers == [[OURS], ["web_search"]]


async def test_another_error_is_raised(ask):
    with pytest.raises(anthropic.BadRequestError):
        await ask(AnthropicApi("The prompt is too long.", [text()]), native="any")


def assert_resent(api):
    """The second request is the first, with the paused reply at its end."""
    first, second = api.bodies
    [*earlier, paused] = second["messages"]
    assert ({**second, "messages": earlier}, paused["role"]) == (first, "assistant")
    assert [(b["type"], b.get("input")) for b in paused["content"]] == [
        (b["type"], b.get("input")) for b in PAUSED[0]
    ]
    assert paused["content"][2]["content"][0]["encrypted_content"] == "secret-page"


@pytest.mark.parametrize("version", [None, "v1"])
@pytest.mark.parametrize(
    "way", ["invoke", "ainvoke", "stream", "astream", "whole stream", "agent", "streaming agent"]
)
async def test_langchain_continues_a_paused_turn(way, version):
    api = AnthropicApi(*PAUSED)
    streaming = {"streaming agent": {"streaming": True}, "whole stream": {"disable_streaming": True}}
    model = api.chat_model(output_version=version, **streaming.get(way, {}))
    bound = bind_web_tools(model, native="any")
    if "agent" in way:
        agent = create_agent(model, middleware=[WebSearchMiddleware(native="any")])
        _, reply = agent.invoke({"messages": "Hi"})["messages"]
    elif way in ("stream", "whole stream"):
        reply = reduce(add, bound.stream("Hi"))
    elif way == "astream":
        reply = reduce(add, [chunk async for chunk in bound.astream("Hi")])
    else:
        reply = bound.invoke("Hi") if way == "invoke" else await bound.ainvoke("Hi")
    assert_resent(api)
    assert (reply.text, reply.usage_metadata["input_tokens"]) == ("Looking. At 06:12.", 20)
    assert [reply.response_metadata[key] for key in ("stop_reason", "model_name")] == [
        "end_turn",
        model.model,
    ]
    assert langchain_openclaw.extract_citations(reply) == [Citation(PAGE, "Tides")]

    bound.invoke([HumanMessage("Hi"), reply, HumanMessage("And then?")])
    resent = api.bodies[-1]["messages"][1]["content"]
    assert [block["type"] for block in resent] == [block["type"] for part in PAUSED for block in part]


@pytest.mark.parametrize("way", ["chat", "stream", "agent", "streaming agent"])
async def test_llamaindex_continues_a_paused_turn(way):
    api = AnthropicApi(*PAUSED)
    llm, tools = with_web_tools(api.llm(), native="any")
    if "agent" in way:
        result = await FunctionAgent(llm=llm, tools=tools, streaming=way != "agent").run("Hi")
        reply = result.response
    else:
        result = (
            llm.chat([ChatMessage("Hi")]) if way == "chat" else [*llm.stream_chat([ChatMessage("Hi")])][-1]
        )
        reply = result.message
    assert_resent(api)
    assert (reply.content.split(), extract_citations(result)) == (
        ["Looking.", "At", "06:12."],
        [Citation(PAGE, "Tides")],
    )


async def test_a_turn_is_continued_only_so_often(ask, caplog):
    api = AnthropicApi([text(), searching()])
    await ask(api, native="any")
    assert (len(api.bodies), "still paused" in caplog.text) == (6, True)


async def test_a_tool_error_in_a_good_reply_is_logged(ask, caplog):
    await ask(AnthropicApi([searching(), found(error="too_many_requests"), text()]), native="any")
    assert "web_search failed: too_many_requests" in caplog.text


def test_a_tool_error_is_in_the_metadata_and_seen_in_a_stream(caplog):
    api = AnthropicApi([searching(), found(error="unavailable"), text()])
    bound = bind_web_tools(api.chat_model(), native="any")
    for reply in (bound.invoke("Hi"), reduce(add, bound.stream("Hi"))):
        assert reply.response_metadata["hosted_tool_errors"] == ["web_search failed: unavailable"]
    list(with_web_tools(api.llm(), native="any")[0].stream_complete("Hi"))
    assert caplog.text.count("web_search failed: unavailable") == 3


async def test_a_citation_outside_the_limit_is_reported(ask, caplog):
    api = OpenAiApi([said("So.", ("https://www.a.com/", "1"), ("https://b.com/", "2"))])
    await ask(api, native="any", client=A_COM)
    assert ("cited b.com, outside" in caplog.text, "cited www.a.com" in caplog.text) == (True, False)


@pytest.mark.parametrize("version", [None, "v1"])
@pytest.mark.parametrize("reader", ["openai", "xai", "anthropic", "gemini"])
@pytest.mark.parametrize(
    ("author", "marks"),
    [
        ("openai", "ws_1"),
        ("xai", "fc_25de"),
        ("anthropic", "secret-"),
        ("gemini", "93z4z1x3 codeExecutionResult EqwCCqkCAQw51sdT"),
    ],
)
def test_no_vendor_gets_anothers_blocks(corpus, author, marks, reader, version):
    folder = corpus / "more-replies"
    apis = {
        "openai": OpenAiApi(ANSWERED),
        "xai": OpenAiApi(saved_reply(folder / "hosted-xai/search.json")),
        "anthropic": AnthropicApi([searching(), found(), text("At 06:12.", PAGE)]),
        "gemini": GeminiApi(folder / "hosted-gemini/gemini3-with-functions-1.json"),
    }

    def bound(name):
        build = (lambda **keywords: grok(apis[name], **keywords)) if name == "xai" else apis[name].chat_model
        return bind_web_tools(build(output_version=version), [GOOGLE], native="any")

    reply = bound(author).invoke("Hi")
    answers = [{"role": "tool", "content": "4", "tool_call_id": call["id"]} for call in reply.tool_calls]
    bound(reader).invoke([HumanMessage("Hi"), reply, *answers, HumanMessage("And then?")])
    sent = json.dumps(apis[reader].bodies[-1])
    assert any(mark in sent for mark in marks.split()) == (author == reader)
    assert reply.text[:5] in sent


def saved_files(vendor, *names):
    return [(vendor, name) for name in " ".join(names).split()]


SAVED = [
    *saved_files(
        "anthropic",
        "search.json search-stream.sse search-second-turn.json search-vercel.json fetch.json",
        "fetch-error.json",
        "dynamic-20260209.json pause-turn-shortened.json pause-turn-continued-shortened.json",
    ),
    *saved_files(
        "gemini",
        "search.json search-stream.sse search-flash.json url-context-stream.sse",
        "gemini3-with-functions-1.json gemini3-with-functions-2.json",
    ),
    *saved_files("xai", "search.json search-stream.sse x-search.json"),
]


def saved_api(corpus, vendor, name):
    """The API that gives a saved reply, and the pages that it cites or fetched."""
    path = corpus / "more-replies" / f"hosted-{vendor}" / name
    listed = json.loads(path.with_name("expected.json").read_text())
    assert listed.keys() == {file for of, file in SAVED if of == vendor}
    fetched = listed[name]["only_seen"] if name in ("fetch.json", "dynamic-20260209.json") else []
    api = {"anthropic": AnthropicApi, "gemini": GeminiApi, "xai": lambda path: OpenAiApi(saved_reply(path))}
    return api[vendor](path), [web_url(url) for url in listed[name]["cited"] + fetched]


@pytest.mark.parametrize("version", [None, "v1"])
@pytest.mark.parametrize(("vendor", "name"), SAVED)
def test_saved_replies_give_their_citations_in_langchain(corpus, vendor, name, version):
    api, expected = saved_api(corpus, vendor, name)
    model = grok(api, output_version=version) if vendor == "xai" else api.chat_model(output_version=version)
    bound = bind_web_tools(model, native="any")
    parts = list(bound.stream("Hi")) if name.endswith(".sse") else [bound.invoke("Hi")]
    for reply in (parts, reduce(add, parts)):
        assert [source.url for source in langchain_openclaw.extract_citations(reply)] == expected


# LlamaIndex's own parser fails on an x_search_call.
@pytest.mark.parametrize(("vendor", "name"), [case for case in SAVED if case[1] != "x-search.json"])
async def test_saved_replies_give_their_citations_in_llamaindex(corpus, vendor, name):
    api, expected = saved_api(corpus, vendor, name)
    plain = grok_llm(api) if vendor == "xai" else api.llm()
    routed, tools = with_web_tools(plain, native="any")
    streaming = name.endswith(".sse")
    for llm in (plain, routed):
        reply = await (llm.astream_chat if streaming else llm.achat)([ChatMessage("Hi")])
        reply = [part async for part in reply] if streaming else reply
        assert [source.url for source in extract_citations(reply)] == expected
    if name != "gemini3-with-functions-1.json":  # it calls a function, for ever
        result = await FunctionAgent(llm=routed, tools=tools, streaming=streaming).run("Hi")
        assert [source.url for source in extract_citations(result)] == expected


def test_the_recorded_pause_is_continued(corpus):
    parts = [
        corpus / f"more-replies/hosted-anthropic/pause-turn{part}-shortened.json"
        for part in ("", "-continued")
    ]
    agent = create_agent(AnthropicApi(*parts).chat_model(), middleware=[WebSearchMiddleware(native="any")])
    llm, _ = with_web_tools(AnthropicApi(*parts).llm(), native="any")
    cited = langchain_openclaw.extract_citations(agent.invoke({"messages": "Hi"}))
    assert (len(cited), extract_citations(llm.complete("Hi"))) == (15, cited)
