import pytest

from openclaw_tools import ConfigError, ModelInfo, resolve_route
from openclaw_tools.common.obstacles import Cause
from tests.support.vendors import web

DIRECT = ModelInfo("openai", "gpt-5")
PROXY = ModelInfo("openai", "gpt-5", base_url="https://proxy.example.com/v1")
AZURE = ModelInfo("azure", "gpt-5", api="openai-responses")
COMPLETIONS = ModelInfo("openai", "gpt-5", api="openai-completions")
CLAUDE = ModelInfo("anthropic", "claude")
CHATGPT = ModelInfo("openai", "gpt-5", api="openai-chatgpt-responses", base_url="https://chatgpt.com/x")
LIMIT = {"allowedDomains": ["example.com"]}


def app_server(provider="openai", **fields):
    return ModelInfo(provider, api="codex-app-server", **fields)


def codex(**settings):
    return web(search={"openaiCodex": settings})


@pytest.mark.parametrize("model", [DIRECT, CHATGPT, app_server(), CLAUDE], ids=repr)
@pytest.mark.parametrize(
    ("keywords", "kind", "reason"),
    [
        ({"config": web(search={"enabled": False, "provider": "brave"})}, "off", "tools.web.search.enabled"),
        ({"search_allowed": False}, "off", "this turn"),
        ({"config": {"tools": {"deny": ["group:web"]}}, "native": "always"}, "off", "tools.deny"),
        (
            {"config": web(search={"provider": "codex", "openaiCodex": {"enabled": True}})},
            "managed",
            "pinned",
        ),
        ({"provider": ["brave", "exa"], "native": "always"}, "managed", "pinned"),
        ({"provider": "brave", "config": codex(**LIMIT)}, "managed", "pinned"),
        ({"native": "never", "config": codex(**LIMIT)}, "managed", "never"),
    ],
)
def test_the_rows_that_hold_for_any_model(model, keywords, kind, reason):
    route = resolve_route(model, **keywords)
    assert (route.kind, route.hosted_tool) == (kind, None)
    assert reason in route.reason


@pytest.mark.parametrize(
    ("model", "settings", "kind"),
    [
        (DIRECT, {}, "native"),
        (DIRECT, {"enabled": False}, "native"),
        (CHATGPT, {"enabled": True}, "native"),
        (CHATGPT, {}, "managed"),
        (CHATGPT, LIMIT, "off"),
        (ModelInfo("openai", api=CHATGPT.api, signed_in=False), {"enabled": True}, "managed"),
        (ModelInfo("gateway", api=CHATGPT.api, signed_in=False), {"enabled": True}, "native"),
        (app_server(), {"enabled": False, **LIMIT}, "managed"),
        (app_server(), LIMIT, "native"),
        (app_server("codex", supports_search=True), {}, "native"),
        (app_server("ollama", supports_search=True), {}, "managed"),
        *[
            (model, settings, kind)
            for model in (
                app_server(native_tools=False),
                app_server("codex"),
                app_server("codex", supports_search=False),
                *(PROXY, AZURE, COMPLETIONS, CLAUDE),
            )
            for settings, kind in [({}, "managed"), (LIMIT, "off")]
        ],
    ],
    ids=repr,
)
def test_the_rows_that_depend_on_the_model(model, settings, kind):
    route = resolve_route(model, config=codex(**settings))
    assert (route.kind, list(route.allowed_domains)) == (kind, settings.get("allowedDomains", []))
    assert bool(route.hosted_tool) == (kind == "native" and model.api != "codex-app-server")


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", ".:443/v1"])
def test_official_urls(path):
    assert resolve_route(ModelInfo("openai", base_url=f"https://API.openai.com{path}")).kind == "native"


@pytest.mark.parametrize(
    "url",
    [
        "http://api.openai.com/v1",
        "https://eu.api.openai.com/v1",
        "https://api.openai.com.example.com/v1",
        "https://api.openai.com:8443/v1",
        "https://api.openai.com/v2",
        "https://api.openai.com/v1?a=b",
        "https://api.openai.com/v1#a",
        "https://me:secret@api.openai.com/v1",
        "not a url",
    ],
)
def test_any_other_url_is_a_proxy(url):
    route = resolve_route(model := ModelInfo("openai", base_url=url))
    assert route.kind == "managed"
    assert "secret" not in repr((route, model))


def test_always_trusts_a_host_but_needs_the_responses_api():
    models = (PROXY, AZURE, CHATGPT, COMPLETIONS, CLAUDE)
    assert [resolve_route(m, native="always").kind for m in models] == ["native"] * 3 + ["managed"] * 2


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        ("gpt-4o gpt-4o-mini gpt-4.1 gpt-4.1-mini gpt-5-mini o3 o4-mini gpt-6.3-astra", "native"),
        ("gpt-4.1-nano-2025-04-14 gpt-5-nano gpt-4o-search-preview gpt-5-search-api gpt-audio", "managed"),
        ("gpt-3.5-turbo gpt-4 gpt-4-turbo o1-pro o3-mini ft:gpt-4.1-nano:acme::1", "managed"),
    ],
)
def test_models_that_refuse_the_hosted_tool(names, kind):
    assert {resolve_route(f"openai:{name}").kind for name in names.split()} == {kind}


def test_the_hosted_tool_holds_only_what_is_configured():
    assert resolve_route(DIRECT).hosted_tool == {"type": "web_search"}
    assert resolve_route(CHATGPT, config=codex(enabled=True)).hosted_tool["external_web_access"] is False
    place = {"country": "US", "city": " "}
    config = codex(mode="live", contextSize="high", userLocation=place, **LIMIT)
    assert resolve_route(DIRECT, config=config).hosted_tool == {
        "type": "web_search",
        "external_web_access": True,
        "filters": {"allowed_domains": ["example.com"]},
        "search_context_size": "high",
        "user_location": {"type": "approximate", "country": "US"},
    }


@pytest.mark.parametrize(
    ("configured", "keyword", "limit"),
    [
        ([" *.Example.COM. ", "example.com", ""], None, ("example.com",)),
        (["*"], None, ()),
        (["*"], ["example.com"], ("example.com",)),
        (["example.com", "example.net"], ["docs.example.com", "example.org"], ("docs.example.com",)),
    ],
)
def test_the_limit_is_what_both_lists_admit(configured, keyword, limit):
    route = resolve_route(DIRECT, config=codex(allowedDomains=configured), allowed_domains=keyword)
    assert route.allowed_domains == limit


def test_the_keyword_alone_leaves_managed_search_within_it():
    route = resolve_route(CLAUDE, allowed_domains=["example.com"])
    assert (route.kind, route.allowed_domains) == ("managed", ("example.com",))


def test_the_environment_is_not_read(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://proxy.example.com")
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", "missing.json")
    assert resolve_route("gpt-5").kind == "native"


@pytest.mark.parametrize(
    ("text", "provider", "name"),
    [
        ("xai:grok-4.7", "xai", "grok-4.7"),
        ("x-ai/grok-4.7", "xai", "grok-4.7"),
        ("grok-4.7", "xai", "grok-4.7"),
        ("xai", "xai", ""),
        ("ollama:llama3:8b", "ollama", "llama3:8b"),
    ],
)
def test_a_model_from_a_string(text, provider, name):
    assert ModelInfo.parse(text) == ModelInfo(provider, name)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"native": "alway"}, "Did you mean 'always'"),
        ({"native": False}, "auto, never, always"),
        ({"provider": "auto"}, "Unknown provider"),
        ({"config": "openclaw.json"}, "reads no file"),
        ({"config": codex(allowedDomains=["example.com/docs"])}, "allowedDomains must be a list of domains"),
        ({"config": codex(**LIMIT), "allowed_domains": ["example.org"]}, "nothing in common"),
        ({"model": object()}, "model must be a ModelInfo"),
    ],
)
def test_a_wrong_setting_is_named(keywords, message):
    with pytest.raises(ConfigError, match=message):
        resolve_route(**{"model": DIRECT, **keywords})


def test_agents_in_a_list_have_their_policy_too():
    config = {"agents": {"list": [{"id": "kid", "tools": {"deny": ["group:web"]}}]}}
    assert resolve_route("openai:gpt-5", config=config, agent="kid").kind == "off"


@pytest.mark.parametrize("model", [DIRECT, app_server()], ids=repr)
def test_more_domains_than_openai_takes_are_refused(model):
    domains = [f"site{number}.com" for number in range(101)]
    assert resolve_route(model, allowed_domains=domains[:100]).kind == "native"
    with pytest.raises(ConfigError, match="at most 100 allowed domains, and there are 101"):
        resolve_route(model, allowed_domains=domains)
    assert resolve_route(model, allowed_domains=domains, native="never").kind == "managed"


def test_openais_search_takes_blocked_domains():
    route = resolve_route(DIRECT, blocked_domains=["b.com"])
    assert route.hosted_tool == {"type": "web_search", "filters": {"blocked_domains": ["b.com"]}}


@pytest.mark.parametrize(
    "model", [ModelInfo("openai", api="openai-chatgpt-responses"), app_server()], ids=repr
)
def test_blocked_domains_make_codexs_route_managed(model):
    route = resolve_route(model, blocked_domains=["b.com"], native="always")
    assert (route.kind, route.blocked_domains, route.hosted_tool) == ("managed", ("b.com",), None)


def test_claude_on_vertex_has_hosted_search_and_on_bedrock_has_none():
    urls = [
        "https://us-east5-aiplatform.googleapis.com/v1",
        "https://bedrock-runtime.us-east-1.amazonaws.com",
    ]
    routes = [
        resolve_route(ModelInfo("anthropic", "claude-opus-4", base_url=url), native="any") for url in urls
    ]
    assert [route.kind for route in routes] == ["native", "managed"]
    assert "Bedrock" in routes[1].reason


@pytest.mark.parametrize(
    ("model", "keywords", "cause"),
    [
        ("gpt-5", {}, None),
        ("gpt-5", {"native": "never"}, Cause.TURNED_OFF),
        ("gpt-5", {"provider": "brave"}, Cause.REPLACED),
        ("gpt-5", {"config": {"tools": {"deny": ["web_search"]}}}, Cause.POLICY),
        ("gpt-5", {"allowed_domains": ["a.com"], "blocked_domains": ["b.a.com"]}, Cause.DOMAIN_LIMIT),
        ("gpt-4", {}, Cause.UNSUPPORTED),
    ],
)
def test_a_route_without_hosted_search_has_a_typed_cause(model, keywords, cause):
    obstacle = resolve_route(model, **keywords).obstacle
    assert (obstacle and obstacle.cause) == cause
