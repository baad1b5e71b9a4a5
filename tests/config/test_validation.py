import pytest

from tests.support.openclaw import SECRET, config_error, merged, refusal
from tests.support.vendors import plugin, web

BRAVE = "plugins.entries.brave"


@pytest.mark.parametrize(
    ("document", "path", "fix"),
    [
        (web(search={"maxResult": 3}), "tools.web.search.maxResult", "'maxResults'?"),
        (web(serach={}), "tools.web.serach", "'search'?"),
        (web(search={"maxResults": "5"}), "tools.web.search.maxResults", "integer"),
        (web(search={"timeoutSeconds": 0}), "tools.web.search.timeoutSeconds", "greater than 0"),
        (web(search={"cacheTtlMinutes": -1}), "tools.web.search.cacheTtlMinutes", "equal to 0"),
        (web(search={"openaiCodex": {"mod": "live"}}), "openaiCodex.mod", "'mode'?"),
        (
            web(fetch={"ssrfPolicy": {"allowedHostname": []}}),
            "ssrfPolicy.allowedHostname",
            "'allowedHostnames'?",
        ),
        (web(fetch={"useTrustedEnvProxy": "yes"}), "useTrustedEnvProxy", "boolean"),
        (web(fetch={"headers": {"A": [SECRET]}}), "tools.web.fetch.headers.A", "string"),
        (web(fetch={"userAgent": "a\nb"}), "tools.web.fetch.userAgent", "one line"),
        (web(search=SECRET), "tools.web.search", "object"),
        (web(search={"provider": "brvae"}), "tools.web.search.provider", "'brave'?"),
        (web(search={"provider": "Brave"}), "tools.web.search.provider", "'brave'?"),
        (web(search={"provider": "auto"}), "tools.web.search.provider", "remove the setting"),
        (web(search={"provider": " "}), "tools.web.search.provider", "remove the setting"),
        (web(search={"provider": "${WHICH}"}), "tools.web.search.provider", "WHICH"),
        (web(search={"provider": f"tvly-{SECRET}"}), "tools.web.search.provider", "Choose from"),
        (merged(web(search={"provider": "xai"}), plugin("xai")), "tools.web.search.provider", "is grok"),
        (merged(web(search={"provider": "openai"}), plugin("openai")), "search.provider", "Choose from"),
        (plugin("brave", apikey=SECRET), f"{BRAVE}.config.webSearch.apikey", "'apiKey'?"),
        (plugin("brave", "websearch", apiKey=SECRET), f"{BRAVE}.config.websearch", "'webSearch'?"),
        (plugin("brave", mode="llm"), f"{BRAVE}.config.webSearch.mode", "llm-context"),
        (plugin("brave", apiKey=[SECRET]), f"{BRAVE}.config.webSearch.apiKey", "must be a string"),
        (plugin("brave", apiKey={"source": "env", "id": SECRET}), "apiKey.id", "name of a variable"),
        (plugin("brave", apiKey={"source": "vault", "id": "A"}), "apiKey.source", "env, file"),
        (plugin("brave", apiKey={"source": "exec", "id": "a/../b"}), "apiKey.id", "a name"),
        (
            plugin("brave", apiKey={"source": "env", "provider": "No", "id": "A"}),
            "apiKey.provider",
            "default",
        ),
        (plugin("brave", apiKey={"sorce": "env"}), "apiKey.sorce", "'source'?"),
        (plugin("gemini", apiKey=SECRET), "plugins.entries.gemini", "plugins.entries.google"),
        (plugin("perplexity", mode="agent"), "webSearch.mode", 'options={"mode"'),
        (plugin("moonshot", mode="chat"), "webSearch.mode", 'options={"mode"'),
        (plugin("codex", baseUrl="https://example.org"), "webSearch.baseUrl", "not a setting"),
        (plugin("minimax", baseUrl="https://example.org"), "webSearch.baseUrl", "region"),
        (plugin("xai", inlineCitations="yes"), "webSearch.inlineCitations", "bool"),
        (plugin("xai", "xSearch", maxTurn=2), "xSearch.maxTurn", "'maxTurns'?"),
        (plugin("firecrawl", "webFetch", maxAge=2), "webFetch.maxAge", "'maxAgeMs'?"),
        ({"plugins": {"entries": {"brave": {"enabeld": False}}}}, f"{BRAVE}.enabeld", "'enabled'?"),
        ({"plugins": {"entries": {"brave": {"enabled": "false"}}}}, f"{BRAVE}.enabled", "true or false"),
        ({"plugins": {"entries": {"brave": {"config": {"webSearch": SECRET}}}}}, "webSearch", "an object"),
        ({"plugins": {"entries": ["brave"]}}, "plugins.entries", "an object"),
        ({"plugins": {"deny": "brave"}}, "plugins.deny", "a list"),
        ({"plugins": {"allow": [1]}}, "plugins.allow", "a list"),
        ({"plugins": []}, "plugins", "an object"),
        (web(search={"apiKey": SECRET}), "tools.web.search.apiKey", "doctor --fix"),
        (web(search={"tavily": {"apiKey": SECRET}}), "tools.web.search.tavily", "doctor --fix"),
        (web(fetch={"firecrawl": {}}), "tools.web.fetch.firecrawl", "doctor --fix"),
        (web(x_search={"model": "grok-3"}), "tools.web.x_search", "doctor --fix"),
    ],
)
def test_a_mistake_is_named_with_file_path_and_fix(install, document, path, fix):
    file = install.write(document)
    message = config_error()
    assert str(file) in message
    assert path in message
    assert fix in message


@pytest.mark.parametrize(
    "record", [{"allow": ["old", "brave"]}, {"entries": {"old": {}}}, {"installs": {"old": {}}}]
)
def test_a_stale_provider_warns_and_no_other_takes_over(record, monkeypatch, caplog):
    monkeypatch.setenv("BRAVE_API_KEY", SECRET)
    assert "doctor --fix" in refusal(config=merged(web(search={"provider": "old"}), {"plugins": record}))
    assert "stale" in caplog.text
