"""The tool policy and the switches, as both frameworks' toolkits obey them."""

import pickle

import pytest

from langchain_openclaw import WebFetchTool, WebSearchTool, WebToolkit
from llama_index.tools.openclaw import WebToolSpec
from openclaw_tools import ConfigError, ModelInfo, WebClient
from openclaw_tools.testing import Sandbox
from tests.support.openai_api import OpenAiApi
from tests.support.vendors import Vendor, plugin, web

ALL = ["web_search", "web_fetch", "x_search"]


def offline(config):
    return WebClient(config=config, transport=Sandbox())


@pytest.fixture(params=["langchain", "llamaindex"])
def names(request):
    def build(config, **keywords):
        if request.param == "langchain":
            return [tool.name for tool in WebToolkit(client=offline(config), **keywords).get_tools()]
        return [tool.metadata.name for tool in WebToolSpec(client=offline(config), **keywords).to_tool_list()]

    return build


@pytest.mark.parametrize("include", [None, ALL])
@pytest.mark.parametrize(
    ("tools", "expected"),
    [
        ({"profile": "coding", "exec": {"host": "sandbox"}}, ALL),
        ({"profile": "minimal"}, []),
        ({"profile": "messaging", "alsoAllow": ["web_fetch"]}, ["web_fetch"]),
        ({"profile": "minimal", "allow": ["web_fetch"]}, []),
        ({"allow": []}, ALL),
        ({"allow": ["WEB_*"]}, ["web_search", "web_fetch"]),
        ({"allow": ["group:openclaw"], "deny": ["*search"]}, ["web_fetch"]),
        ({"allow": ["web_search"], "deny": ["group:web"]}, []),
        ({"byProvider": {"xai": {"deny": ["web_search"]}}}, ["web_fetch", "x_search"]),
        ({"byProvider": {"xai/grok-4.7": {"profile": "minimal"}}}, []),
        ({"byProvider": {"openai": {"profile": "minimal"}}}, ALL),
        ({"deny": ["web_fetch"], "byProvider": {"xai": {"allow": ["web_fetch"]}}}, []),
        ({"web": {"search": {"enabled": False}}}, ["web_fetch", "x_search"]),
        ({"web": {"fetch": {"enabled": False}}}, ["web_search", "x_search"]),
    ],
    ids=str,
)
def test_the_config_decides(names, tools, expected, include):
    assert names({"tools": tools}, model="xai:grok-4.7", include=include) == expected


def test_an_agents_policy_narrows_for_that_agent(names, caplog):
    config = {"agents": {"entries": {"main": {}, "kid": {"tools": {"deny": ["web_fetch"]}}}}}
    assert names(config) == names(config, agent="main") == ["web_search", "web_fetch"]
    assert names(config, agent="kid") == ["web_search"]
    assert "agents.entries.kid.tools.deny covers web_fetch" in caplog.text
    with pytest.raises(ConfigError, match="Did you mean 'kid'"):
        names(config, agent="kids")


@pytest.mark.parametrize("config", [{"tools": {"deny": ["tavily_search"]}}, web(search={"enabled": False})])
def test_a_dedicated_tool_obeys_too(names, config):
    assert names(config, include=["tavily_search", "tavily_extract"]) == ["tavily_extract"]


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ({"deny": "web_search"}, r"tools\.deny"),
        ({"profile": "codng"}, r"tools\.profile"),
        ({"allow": ["a"], "alsoAllow": ["b"]}, "both allow and alsoAllow"),
        ({"byProvider": ["openai"]}, r"tools\.byProvider must be an object"),
        ({"byProvider": {"openai": {"denny": []}}}, "Did you mean 'deny'"),
    ],
)
def test_a_wrong_policy_is_named(names, tools, message):
    with pytest.raises(ConfigError, match=message):
        names({"tools": tools})


@pytest.mark.parametrize(
    ("model", "enabled", "offered"),
    [
        ("xai:grok-4.7", None, True),
        (ModelInfo("xai"), None, True),
        ("xai:grok-4.7", False, False),
        ("openai:gpt-5", None, False),
        ("openai:gpt-5", True, True),
        (None, True, False),
    ],
)
def test_the_rule_for_x_search(names, model, enabled, offered):
    config = {} if enabled is None else plugin("xai", "xSearch", enabled=enabled)
    assert ("x_search" in names(config, model=model)) == offered


@pytest.mark.parametrize(("url", "count"), [("https://api.x.ai/v1", 3), ("https://api.openai.com/v1", 2)])
def test_a_frameworks_model_decides_on_x_search(url, count):
    api, client = OpenAiApi(), offline({})
    assert len(WebToolkit(client=client, model=api.chat_model(base_url=url).with_retry()).tools) == count
    assert len(WebToolSpec(client=client, model=api.llm(api_base=url)).to_tool_list()) == count


def test_a_spec_can_rename_a_tool_that_the_config_took_away():
    spec = WebToolSpec(client=offline({"tools": {"deny": ["web_search"]}}), name="lookup")
    assert [tool.metadata.name for tool in spec.to_tool_list()] == ["web_fetch"]


def test_the_configs_domain_limit_binds_every_tool():
    vendor, config = Vendor(), web(search={"openaiCodex": {"allowedDomains": ["site1.example.com"]}})
    client = vendor.client("tavily", config=config)
    for search in (WebSearchTool(client=client), *WebToolkit(client=client, include="tavily_search").tools):
        found = search.invoke({"query": "tides"})
        assert ("site1.example.com" in found, "site2" in found) == (True, False)
    assert WebFetchTool(client=client).tool.call("https://example.org/").is_error
    assert len(vendor.requests) == 2
    assert pickle.loads(pickle.dumps(WebFetchTool(client=offline(config)))).tool.call("example.org").is_error
