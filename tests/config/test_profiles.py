import sqlite3
from contextlib import closing

import pytest

from openclaw_tools import WebClient
from tests.support.openclaw import SECRET, cell, key_of, oauth, refusal, request_of
from tests.support.vendors import Vendor, plugin, status

STORED_KEY = {"type": "api_key", "provider": "xai", "key": "stored"}


@pytest.mark.parametrize(
    ("profiles", "configured", "search", "x_search"),
    [
        ([STORED_KEY, oauth("token")], "configured", "token", "configured"),
        ([oauth("token")], None, "token", "token"),
        ([STORED_KEY], "configured", "configured", "configured"),
        ([STORED_KEY, oauth("token", -1)], None, "stored", "stored"),
        ([{"type": "token", "provider": "xai", "token": "fixed"}], None, "fixed", "fixed"),
        (
            [{"type": "api_key", "provider": "xai", "keyRef": {"source": "env", "id": "MINE"}}],
            None,
            "mine",
            "mine",
        ),
        ([oauth("openclaw-oauth-refresh-fence:v1:x")], None, "env", "env"),
        ([oauth("token") | {"provider": "openai"}], None, "env", "env"),
        ([oauth("token") | {"expires": "soon"}, oauth(5), "text"], None, "env", "env"),
    ],
)
def test_the_order_of_credentials(install, monkeypatch, profiles, configured, search, x_search):
    monkeypatch.setenv("XAI_API_KEY", "env")
    monkeypatch.setenv("MINE", "mine")
    install.write(plugin("xai", apiKey=configured))
    install.shared_profiles({f"xai:{number}": profile for number, profile in enumerate(profiles)})
    before = install.files()
    assert (key_of(request_of()), key_of(request_of(tool="x_search"))) == (search, x_search)
    assert install.files() == before


def test_which_store_is_in_force(install, monkeypatch):
    install.shared_profiles({"xai:a": oauth("shared")}, location="elsewhere")
    assert "No search provider" in refusal()
    install.shared_profiles({"xai:a": oauth("shared"), "xai:b": oauth("second")})
    assert key_of(request_of()) == "shared"
    install.agent_profiles({"xai:a": oauth("local")})
    assert key_of(request_of()) == "local"
    install.agent_profiles({"xai:a": oauth("moved")}, "other")
    monkeypatch.setenv("OPENCLAW_AGENT_DIR", "~/.openclaw/other")
    assert key_of(request_of()) == "moved"
    install.write({"auth": {"order": {"xai": ["xai:b"]}}})
    assert key_of(request_of()) == "second"


@pytest.mark.parametrize("content", ["not json", "[]", '{"version": 2, "profiles": {}}', None])
def test_an_unknown_layout_is_no_profile(install, content):
    install.write("not a database", "state/openclaw.sqlite")
    install.agent_profiles(content)
    assert "No search provider" in refusal()


def test_a_rotated_token_is_read_from_the_write_ahead_log(install):
    install.agent_profiles({"xai:a": oauth("first")})
    client = WebClient(transport=(vendor := Vendor()))
    client.search("one")
    with closing(sqlite3.connect(install.state / "agents/main/agent/openclaw-agent.sqlite")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("UPDATE auth_profile_store SET store_json = ?", [cell({"xai:a": oauth("second")})])
        database.commit()
        client.search("two")
    assert list(map(key_of, vendor.requests)) == ["first", "second"]


def test_an_expired_sign_in_is_not_detected_and_works_once_renewed(install):
    install.shared_profiles({"xai:a": oauth(SECRET, -1)})
    assert "has expired" in refusal()
    client = WebClient("grok", transport=Vendor())
    assert "has expired" in client.search("query").message
    install.shared_profiles({"xai:a": oauth(SECRET)})
    assert client.search("query").kind == "answer"


def test_a_token_that_expires_gives_way_to_a_key(install, monkeypatch):
    monkeypatch.setenv("XAI_API_KEY", "key")
    install.shared_profiles({"xai:a": oauth(SECRET)})
    client = WebClient(transport=(vendor := Vendor()))
    install.shared_profiles({"xai:a": oauth(SECRET, -1)})
    client.search("query")
    assert list(map(key_of, vendor.requests)) == ["key"]


@pytest.mark.parametrize("tool", ["search", "x_search"])
def test_a_refused_token_gives_way_to_a_newer_one_and_then_a_key(install, monkeypatch, tool):
    def rotate(request):
        install.shared_profiles({"xai:a": oauth("newer")})
        return status(401)

    monkeypatch.setenv("XAI_API_KEY", "key")
    install.shared_profiles({"xai:a": oauth("older")})
    vendor = Vendor(rotate, status(403, {"code": "unauthenticated:bad-credentials"}), None)
    assert getattr(WebClient(transport=vendor), tool)("query").kind == "answer"
    assert list(map(key_of, vendor.requests)) == ["older", "newer", "key"]


def test_a_refused_token_alone_is_sent_once(install):
    install.shared_profiles({"xai:a": oauth(SECRET)})
    output = WebClient(transport=(vendor := Vendor(status(401, {"error": SECRET})))).search("query")
    assert (output.reason, len(vendor.requests)) == ("auth", 1)
    assert "renew" in output.message
    assert SECRET not in output.message
