"""The effect of each key on the requests that go out."""

import asyncio

import pytest

from openclaw_tools import WebClient
from openclaw_tools.testing import Sandbox
from openclaw_tools.testing.vendors import fields_of
from tests.support.openclaw import SECRET, key_of, merged, refusal, request_of
from tests.support.vendors import KEY, Vendor, plugin, web


def section(name, key, part="webSearch"):
    return f"plugins.entries.{name}.config.{part}.{key}"


def document(values):
    """A config from dotted paths and variables."""
    result = {}
    for source, value in values.items():
        for key in reversed(["env", "vars", source] if source.isupper() else source.split(".")):
            value = {key: value}
        result = merged(result, value)
    return result


KEYS = {
    "brave": [section("brave", "apiKey"), "BRAVE_API_KEY"],
    "exa": [section("exa", "apiKey"), "EXA_API_KEY"],
    "firecrawl": [
        section("firecrawl", "apiKey", "webFetch"),
        section("firecrawl", "apiKey"),
        "FIRECRAWL_API_KEY",
    ],
    "gemini": [section("google", "apiKey"), "GEMINI_API_KEY", "models.providers.google.apiKey"],
    "grok": [section("xai", "apiKey"), "XAI_API_KEY"],
    "kimi": [section("moonshot", "apiKey"), "KIMI_API_KEY", "MOONSHOT_API_KEY"],
    "minimax": [
        section("minimax", "apiKey"),
        *"MINIMAX_CODE_PLAN_KEY MINIMAX_CODING_API_KEY MINIMAX_OAUTH_TOKEN MINIMAX_API_KEY".split(),
    ],
    "parallel": [section("parallel", "apiKey"), "PARALLEL_API_KEY"],
    "perplexity": [section("perplexity", "apiKey"), "PERPLEXITY_API_KEY", "OPENROUTER_API_KEY"],
    "tavily": [section("tavily", "apiKey"), "TAVILY_API_KEY"],
}
BASE_URLS = {
    "brave": [section("brave", "baseUrl")],
    "exa": [section("exa", "baseUrl")],
    "firecrawl": [
        section("firecrawl", "baseUrl"),
        section("firecrawl", "baseUrl", "webFetch"),
        "FIRECRAWL_BASE_URL",
    ],
    "gemini": [section("google", "baseUrl"), "models.providers.google.baseUrl"],
    "grok": [section("xai", "baseUrl")],
    "kimi": [section("moonshot", "baseUrl")],
    "ollama": [
        section("ollama", "baseUrl"),
        "models.providers.ollama.baseUrl",
        "models.providers.ollama.baseURL",
    ],
    "parallel": [section("parallel", "baseUrl")],
    "perplexity": [section("perplexity", "baseUrl")],
    "searxng": [section("searxng", "baseUrl"), "SEARXNG_BASE_URL"],
    "tavily": [section("tavily", "baseUrl"), "TAVILY_BASE_URL"],
}


def ranks(table):
    return [
        pytest.param(name, row[n:], id=f"{name}-{row[n]}")
        for name, row in table.items()
        for n in range(len(row))
    ]


@pytest.mark.parametrize(("provider", "sources"), ranks(KEYS))
def test_a_key_beats_the_weaker_ones_and_is_detected(provider, sources):
    config = document({source: f"key-{rank}" for rank, source in enumerate(sources)})
    assert key_of(request_of(config=config)) == "key-0"
    assert WebClient(config=config, transport=Vendor()).search("query").provider == provider
    assert key_of(request_of(provider, config=config, api_key=KEY)) == KEY


@pytest.mark.parametrize("provider", KEYS)
def test_an_unresolved_key_does_not_fall_through(provider):
    first, *weaker = KEYS[provider]
    config = document({first: "${MISSING}", **dict.fromkeys(weaker, SECRET)})
    assert f"{first} needs the variable MISSING" in refusal(provider, config=config)


@pytest.mark.parametrize(("provider", "sources"), ranks(BASE_URLS))
def test_a_base_url_beats_the_weaker_ones(provider, sources):
    config = document({source: f"http://127.0.0.1:{8000 + rank}" for rank, source in enumerate(sources)})
    assert request_of(provider, config=config, api_key=KEY).url.port == 8000
    assert request_of(provider, config=config, api_key=KEY, base_url="http://127.0.0.1:9000").url.port == 9000


@pytest.mark.parametrize("provider", BASE_URLS)
def test_an_unresolved_base_url_stops_the_provider(provider):
    first, *weaker = BASE_URLS[provider]
    config = document({first: "https://${HOSTED_AT}/v1", **dict.fromkeys(weaker, "http://127.0.0.1:8000")})
    assert "HOSTED_AT" in refusal(provider, config=config, api_key=KEY)


CN_KIMI, CN_MINIMAX = "https://api.moonshot.cn/v1", "https://api.minimaxi.com/anthropic"
SEARX = {"SEARXNG_BASE_URL": "https://searx.example.org"}


@pytest.mark.parametrize(
    ("provider", "values", "url"),
    [
        (
            "brave",
            {section("brave", "mode"): "llm-context"},
            "https://api.search.brave.com/res/v1/llm/context",
        ),
        (
            "brave",
            {section("brave", "baseUrl"): "https://a.example.org/b?c=d"},
            "https://a.example.org/b/res/v1/",
        ),
        ("exa", {section("exa", "baseUrl"): "a.example.org"}, "https://a.example.org/search"),
        (
            "gemini",
            {section("google", "model"): "m"},
            "https://generativelanguage.googleapis.com/v1beta/models/m:",
        ),
        (
            "gemini",
            {"models.providers.google.baseUrl": "https://generativelanguage.googleapis.com/"},
            "https://generativelanguage.googleapis.com/v1beta/models/",
        ),
        ("kimi", {"models.providers.moonshot.baseUrl": CN_KIMI}, f"{CN_KIMI}/tools/search"),
        ("kimi", {"models.providers.moonshot.baseUrl": "https://a.example.org"}, "https://api.moonshot.ai/"),
        ("kimi", {section("moonshot", "model"): "m"}, "https://api.moonshot.ai/v1/tools/search"),
        ("minimax", {section("minimax", "region"): "cn"}, "https://api.minimaxi.com/"),
        ("minimax", {"MINIMAX_API_HOST": CN_MINIMAX}, "https://api.minimaxi.com/"),
        ("minimax", {"models.providers.minimax.baseUrl": CN_MINIMAX}, "https://api.minimaxi.com/"),
        ("minimax", {"models.providers.minimax-portal.baseUrl": CN_MINIMAX}, "https://api.minimaxi.com/"),
        (
            "minimax",
            {section("minimax", "region"): "global", "MINIMAX_API_HOST": CN_MINIMAX},
            "https://api.minimax.io/",
        ),
        ("ollama", {"models.providers.ollama.baseUrl": "http://127.0.0.1:1/v1/"}, "http://127.0.0.1:1/api/"),
        ("parallel-free", {section("parallel", "baseUrl"): "${MISSING}"}, "https://mcp.parallel.ai/mcp"),
        ("perplexity", {}, "https://api.perplexity.ai/search"),
        ("perplexity", {section("perplexity", "model"): "m"}, "https://api.perplexity.ai/chat/completions"),
        (
            "perplexity",
            {section("perplexity", "baseUrl"): "https://a.example.org"},
            "https://a.example.org/chat/",
        ),
        ("perplexity", {section("perplexity", "apiKey"): "SK-OR-1"}, "https://openrouter.ai/api/v1/chat/"),
    ],
)
def test_a_setting_chooses_the_endpoint(provider, values, url):
    config = document(dict.fromkeys(KEYS.get(provider, [])[:1], KEY) | values)
    assert str(request_of(provider, config=config).url).startswith(url)


@pytest.mark.parametrize(
    ("provider", "values", "field", "expected"),
    [
        ("brave", {}, "count", "5"),
        ("brave", {"tools.web.search.maxResults": 3}, "count", "3"),
        ("brave", {"tools.web.search.maxResults": 50}, "count", "10"),
        ("duckduckgo", {section("duckduckgo", "region"): "de-de"}, "kl", "de-de"),
        ("duckduckgo", {section("duckduckgo", "safeSearch"): "off"}, "kp", "-2"),
        ("grok", {section("xai", "model"): "m"}, "model", "m"),
        ("grok", {section("xai", "model"): "${MISSING}"}, "model", "grok-4.7"),
        ("grok", {section("xai", "model", "xSearch"): "m"}, "model", "grok-4.7"),
        ("perplexity", {section("perplexity", "model"): "perplexity/m"}, "model", "m"),
        ("searxng", {**SEARX, section("searxng", "categories"): "news"}, "categories", "news"),
        ("searxng", {**SEARX, section("searxng", "language"): "fr"}, "language", "fr"),
    ],
)
def test_a_setting_reaches_the_request(provider, values, field, expected):
    config = document(dict.fromkeys(KEYS.get(provider, [])[:1], KEY) | values)
    assert fields_of(request_of(provider, config=config))[field] == expected


@pytest.mark.parametrize(
    ("values", "key"),
    [
        ({"models.providers.ollama.apiKey": KEY}, KEY),
        ({"models.providers.ollama.apiKey": "ollama-local"}, None),
        ({"OLLAMA_API_KEY": KEY}, None),
        ({"OLLAMA_API_KEY": KEY, section("ollama", "baseUrl"): "https://ollama.com"}, KEY),
    ],
)
def test_ollama_keys(values, key):
    assert key_of(request_of("ollama", config=document(values))) == key


def test_gemini_headers():
    headers = {"X-Team": "blue", "X-Token": "$TOKEN", "X-Goog-Api-Key": "other"}
    values = {section("google", "headers"): headers, "models.providers.google.headers": {"X-No": "1"}}
    request = request_of("gemini", api_key=KEY, config=document({**values, "TOKEN": SECRET}))
    assert [request.headers.get(name) for name in [*headers, "X-No"]] == ["blue", SECRET, KEY, None]
    assert "headers.X-Token needs the variable TOKEN" in refusal(
        "gemini", api_key=KEY, config=document(values)
    )


def test_an_unresolved_fetch_header_is_left_out():
    vendor = Vendor({})
    config = web(fetch={"headers": {"X-Token": "${MISSING}", "X-Team": "blue"}})
    WebClient(config=config, transport=vendor).fetch("https://example.org/")
    assert [vendor.requests[0].headers.get(name) for name in ("X-Token", "X-Team")] == [None, "blue"]


TWO_KEYS = document({"BRAVE_API_KEY": KEY, "EXA_API_KEY": KEY})


@pytest.mark.parametrize(
    ("values", "provider"),
    [
        ({}, "brave"),
        ({"tools.web.search.provider": " exa "}, "exa"),
        ({"tools.web.search.provider": "firecrawl-free"}, "firecrawl-free"),
        ({"tools.web.search.provider": "tavily"}, None),
        ({"tools.web.search.enabled": False}, None),
        ({"plugins.enabled": False}, None),
        ({"plugins.deny": ["brave"]}, "exa"),
        ({"plugins.allow": []}, "brave"),
        ({"plugins.allow": ["exa"], "plugins.entries.brave.enabled": True}, "exa"),
        ({"plugins.entries.brave.enabled": False}, "exa"),
        ({"plugins.deny": ["brave"], "tools.web.search.provider": "brave"}, None),
        ({section("brave", "apiKey"): "${MISSING}"}, "exa"),
    ],
)
def test_which_provider_runs(values, provider):
    output = WebClient(config=merged(TWO_KEYS, document(values)), transport=Vendor()).search("query")
    assert (None if output.kind == "error" else output.provider) == provider


def test_keywords_beat_the_config():
    config = merged(
        TWO_KEYS, web(search={"provider": "exa", "maxResults": 2}), plugin("brave", mode="llm-context")
    )
    request = request_of("brave", config=config, max_results=7, options={"mode": "web"})
    assert request.url.params["count"] == "7"


X = "plugins.entries.xai.config.xSearch"
TOOLS = pytest.mark.parametrize(("tool", "path"), [("search", "tools.web.search"), ("x_search", X)])


def xai(values):
    return document({"XAI_API_KEY": KEY, **values})


@TOOLS
@pytest.mark.parametrize(("minutes", "requests"), [(0, 2), (0.5, 1)])
def test_cache_ttl_minutes(tool, path, minutes, requests):
    vendor = Vendor()
    call = getattr(WebClient(config=xai({f"{path}.cacheTtlMinutes": minutes}), transport=vendor), tool)
    assert call("query").kind == call("query").kind == "answer"
    assert len(vendor.requests) == requests


@TOOLS
async def test_timeout_seconds(tool, path):
    client = WebClient(config=xai({f"{path}.timeoutSeconds": 1}), transport=Sandbox(fail="timeout"))
    output = await asyncio.wait_for(getattr(client, f"a{tool}")("query"), 25)  # the defaults are longer
    assert output.reason == "timeout"


@pytest.mark.parametrize(("tool", "part"), [("search", "webSearch"), ("x_search", "xSearch")])
@pytest.mark.parametrize("wanted", [True, False])
def test_inline_citations(tool, part, wanted):
    mark = {"type": "url_citation", "url": "https://example.org/", "start_index": 0, "end_index": 2}
    vendor = Vendor({"output": [{"type": "output_text", "text": "Yes", "annotations": [mark]}]})
    client = WebClient(config=xai({section("xai", "inlineCitations", part): wanted}), transport=vendor)
    assert bool(getattr(client, tool)("query").inline_citations) == wanted


def test_x_search_settings():
    def sent(values):
        return request_of(tool="x_search", config=xai(values))

    shared = {section("xai", "baseUrl"): "https://a.example.org", section("xai", "model"): "other"}
    assert (sent(shared).url.host, fields_of(sent(shared))["model"]) == ("a.example.org", "grok-4.7")
    own = sent({**shared, f"{X}.baseUrl": "https://b.example.org", f"{X}.model": "m", f"{X}.maxTurns": 2})
    assert (own.url.host, fields_of(own)["model"], fields_of(own)["max_turns"]) == ("b.example.org", "m", 2)
    assert "xSearch.enabled" in refusal(tool="x_search", config=xai({f"{X}.enabled": False}))
    assert "MISSING" in refusal(tool="x_search", config=xai({f"{X}.baseUrl": "${MISSING}"}))
