"""A key that nobody filled in counts as unset, and the message says so."""

import httpx
import pytest

from openclaw_tools import WebClient
from openclaw_tools.config.credentials import is_placeholder
from openclaw_tools.config.loading import load_config
from tests.support.docs import go_offline

UNFILLED = "${BRAVE_API_KEY}"
SAYS_SO = "BRAVE_API_KEY is still a placeholder, so it counts as unset"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Were a placeholder taken for a key, it would go to this transport and not to its vendor."""
    go_offline(monkeypatch, lambda: httpx.MockTransport(lambda request: httpx.Response(401)))


@pytest.mark.parametrize(
    "key",
    [
        *(
            UNFILLED,
            " ${env:KEY}\n",
            "${input:brave-key}",
            "${user_config.key}",
            "${KEY:-}",
            "$KEY",
            "$(KEY)",
        ),
        *("%KEY%", "{env:KEY}", "{{ secrets.KEY }}", "<your key>", "YOUR_API_KEY_HERE", "your-brave-api-key"),
    ],
)
def test_placeholders(key):
    assert is_placeholder(key)


@pytest.mark.parametrize(
    "key", ["BSA-x_9", "my-key", "$2b$12$abc", "a${B}c", "your-1a2b-key", '{"id": "a"}', "%41b"]
)
def test_keys(key):
    assert not is_placeholder(key)


@pytest.mark.parametrize("provider", [None, "brave"])
def test_the_message_says_so(provider, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", UNFILLED)
    failed = WebClient(provider).search("q")
    assert (failed.reason, SAYS_SO in failed.advice) == ("no_provider", True)


def test_the_next_provider_is_detected(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", UNFILLED)
    monkeypatch.setenv("TAVILY_API_KEY", "key")
    assert repr(WebClient()) == "WebClient(['tavily'])"


@pytest.mark.parametrize("key", ["${env:KEY}", "${KEY}", "$KEY", {"source": "env", "id": "KEY"}])
def test_in_a_config(key, monkeypatch):
    monkeypatch.setenv("KEY", "${input:key}")
    config = {"plugins": {"entries": {"brave": {"config": {"webSearch": {"apiKey": key}}}}}}
    assert "webSearch.apiKey is still a placeholder" in WebClient("brave", config=config).search("q").advice


def test_a_file_can_give_the_key_instead(monkeypatch, tmp_path):
    monkeypatch.setenv("BRAVE_API_KEY", UNFILLED)
    (config := tmp_path / "openclaw.json").write_text('{env: {BRAVE_API_KEY: "key"}}')
    assert load_config(config).credential("BRAVE_API_KEY").secret == "key"
