"""The real Codex program against a mock upstream, and a script for what Codex will not do on cue."""

import asyncio
import json
import os
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest

from openclaw_tools import Citation, ConfigError, Usage, WebClient
from openclaw_tools.providers import registry
from openclaw_tools.providers.codex import server as codex_server
from openclaw_tools.providers.codex.home import borrow_sign_in
from openclaw_tools.providers.codex.settings import QUIET
from openclaw_tools.testing import Sandbox
from tests.support.codex import Upstream
from tests.support.openai_api import ANSWERED, CITED, called, said, searched
from tests.support.vendors import KEY, plugin, web

pytestmark = pytest.mark.slow


def codex(**settings):
    return web(search={"openaiCodex": settings})


def runs_script(script):
    return [
        {
            "type": "custom_tool_call",
            "call_id": "c1",
            "name": "exec",
            "namespace": "functions",
            "input": script,
        }
    ]


SEARCHES = runs_script('text(await tools.web__run({search_query: [{q: "tides"}]}))')


@pytest.fixture
def children(monkeypatch):
    """The processes that the provider starts."""
    started, start = [], asyncio.create_subprocess_exec

    async def record(*args, **kwargs):
        started.append(process := await start(*args, **kwargs))
        return process

    monkeypatch.setattr(asyncio, "create_subprocess_exec", record)
    return started


def is_reaped(process):
    try:
        os.kill(process.pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_hosted_search_gives_an_answer_with_its_citations(site, children):
    commentary = said("Let me look.", id="msg_0", phase="commentary")
    upstream = Upstream(site, [commentary, searched(), {**ANSWERED[1], "phase": "final_answer"}])
    output = upstream.client().search("tides").raise_for_error()
    assert (output.kind, output.content) == ("answer", "High water is at 06:12.")
    assert output.citations == (Citation(CITED, "Tide tables"),)
    assert output.usage == Usage(requests=1, tokens=2)
    [request] = upstream.posted()
    assert {tool.get("name", tool["type"]) for tool in request["tools"]} <= {"web_search", "apply_patch"}
    assert (request["store"], upstream.hosted_tools[0][0]["external_web_access"]) == (False, False)
    assert site.seen[-1].headers["authorization"] == f"Bearer {KEY}"
    assert [is_reaped(child) for child in children] == [True]


def test_every_setting_reaches_the_upstream_request(site):
    place = {"country": "US", "region": "NY", "city": "New York", "timezone": "America/New_York"}
    config = codex(mode="live", allowedDomains=[" *.Example.com "], contextSize="high", userLocation=place)
    upstream = Upstream(site)
    upstream.client(config=config).search("tides").raise_for_error()
    [[tool]] = upstream.hosted_tools
    assert tool["filters"] == {"allowed_domains": ["example.com"]}
    assert (tool["external_web_access"], tool["search_context_size"]) == (True, "high")
    assert tool["user_location"] == {"type": "approximate", **place}


def test_the_tightest_domain_limit_is_sent(site):
    upstream = Upstream(site)
    config = codex(allowedDomains=["docs.example.com", "example.net"])
    client = upstream.client(config=config, allowed_domains=["example.com", "example.org"])
    client.search("tides").raise_for_error()
    assert upstream.hosted_tools[0][0]["filters"] == {"allowed_domains": ["docs.example.com"]}
    assert client.search("tides", domain_filter=["example.org"]).reason == "blocked"
    assert client.search("tides", domain_filter=["-old.example.com"]).reason == "bad_request"
    assert len(upstream.posted()) == 1


def test_the_default_model_searches_through_codex_within_the_limit(site):
    rows = [{"url": "https://example.com/tides", "title": "Tides"}, {"url": "javascript:alert(1)"}]
    site.serve("/v1/alpha/search", {"output": "High water is at 06:12.", "results": rows})
    upstream = Upstream(site, SEARCHES, [said("At 06:12.")])
    output = upstream.client(model=None, allowed_domains=["example.com"]).search("tides").raise_for_error()
    assert (output.content, output.citations) == ("At 06:12.", (Citation(rows[0]["url"], "Tides"),))
    [search] = upstream.posted("/v1/alpha/search")
    assert search["settings"]["filters"]["allowed_domains"] == ["example.com"]


def test_links_in_the_text_are_the_last_source_of_citations(site):
    text = "See [tides](https://example.com/Tide_(sea)), or https://example.org/b."
    output = Upstream(site, [searched(), said(text)]).client().search("tides")
    assert [source.url for source in output.sources] == [
        "https://example.com/Tide_(sea)",
        "https://example.org/b",
    ]


@pytest.mark.parametrize(
    ("items", "advice"),
    [
        ([said("From memory.")], "without searching"),
        ([searched("failed"), said("From memory.")], "Every search"),
        ([searched(), said(" ")], "no answer"),
    ],
)
def test_it_fails_unless_a_search_gave_an_answer(site, items, advice):
    assert advice in Upstream(site, items).client().search("tides").advice


def test_it_fails_if_codexs_own_search_failed(site):
    site.serve("/v1/alpha/search", {"error": {"message": "No"}}, status=400)
    output = Upstream(site, SEARCHES, [said("From memory.")]).client(model=None).search("tides")
    assert "Every search" in output.advice


@pytest.mark.parametrize(
    ("status", "kind", "reason"),
    [
        (400, "invalid_request_error", "bad_reply"),
        (429, "usage_limit_reached", "quota"),
        (401, "auth", "auth"),
    ],
)
def test_an_upstream_error_has_its_reason_and_not_its_body(site, status, kind, reason):
    body = {"error": {"type": kind, "message": f"Account 12345 with key {KEY}"}}
    output = Upstream(site, lambda handler: handler.reply(body, status)).client().search("tides")
    assert output.reason == reason
    assert "12345" not in output.message


def test_no_other_tool_can_run(site, tmp_path):
    target = tmp_path / "written"
    patch = f"*** Begin Patch\n*** Add File: {target}\n+x\n*** End Patch"
    attempts = [
        called("exec_command", cmd=f"touch {target}"),
        {"type": "custom_tool_call", "call_id": "c2", "name": "apply_patch", "input": patch},
    ]
    upstream = Upstream(site, attempts, ANSWERED)
    upstream.client().search("tides").raise_for_error()
    assert (len(upstream.posted()), target.exists()) == (2, False)


def test_the_users_sign_in_is_used_but_not_their_servers(site, tmp_path, monkeypatch):
    started = tmp_path / "started"
    (tmp_path / "config.toml").write_text(f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{started}"]\n')
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    client = Upstream(site).client(api_key=None)
    assert (client.search("tides").reason, site.seen) == ("auth", [])
    (tmp_path / "auth.json").write_text(json.dumps({"OPENAI_API_KEY": "their-own-key"}))
    client.search("tides").raise_for_error()
    assert site.seen[-1].headers["authorization"] == "Bearer their-own-key"
    assert not started.exists()


def test_a_model_cannot_widen_the_limit_in_codexs_own_config(site, tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text('[tools.web_search]\nallowed_domains = ["example.com"]\n')
    (tmp_path / "auth.json").write_text(json.dumps({"OPENAI_API_KEY": KEY}))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    upstream = Upstream(site)
    upstream.client(api_key=None).search("tides", domain_filter=["docs.example.com", "example.org"])
    assert upstream.hosted_tools[0][0]["filters"] == {"allowed_domains": ["docs.example.com"]}


@pytest.fixture
def their_home(tmp_path, monkeypatch):
    (tmp_path / "auth.json").write_text(json.dumps({"OPENAI_API_KEY": KEY}))
    (tmp_path / "mine.md").write_text("PRIVATE")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    return tmp_path


INSTRUCTIONS = [
    ("AGENTS.md", "PRIVATE"),
    ("AGENTS.override.md", "PRIVATE"),
    ("config.toml", 'instructions = "PRIVATE"'),
    ("config.toml", 'model_instructions_file = "mine.md"'),
]


@pytest.mark.parametrize(("name", "text"), INSTRUCTIONS)
def test_the_users_instructions_stay_at_home(site, their_home, name, text):
    (their_home / name).write_text(text)
    upstream = Upstream(site)
    upstream.client(api_key=None).search("tides").raise_for_error()
    assert "PRIVATE" not in json.dumps(upstream.posted())


@pytest.mark.parametrize(("name", "text"), INSTRUCTIONS)
def test_where_the_sign_in_cannot_be_linked_instructions_stop_the_search(
    site, their_home, monkeypatch, name, text
):
    monkeypatch.setattr(Path, "symlink_to", Mock(side_effect=PermissionError))
    (their_home / name).write_text(text)
    output = Upstream(site).client(api_key=None).search("tides")
    assert (output.reason, "would send" in output.advice) == ("no_provider", True)
    assert [seen for seen in site.seen if seen.method == "POST"] == []


def test_in_the_users_own_home_their_servers_do_not_start(site, their_home, monkeypatch):
    monkeypatch.setattr(Path, "symlink_to", Mock(side_effect=PermissionError))
    started = their_home / "started"
    (their_home / "config.toml").write_text(f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{started}"]\n')
    Upstream(site).client(api_key=None).search("tides").raise_for_error()
    assert not started.exists()


def test_the_users_model_and_gateway_are_carried_over(their_home, tmp_path_factory):
    (their_home / "config.toml").write_text('model = "m"\nopenai_base_url = "https://gateway.example/v1"')
    home = tmp_path_factory.mktemp("home")
    assert borrow_sign_in(home) == {"model": "m", "openai_base_url": "https://gateway.example/v1"}
    assert (home / "auth.json").readlink() == their_home / "auth.json"
    (their_home / "config.toml").write_text('cli_auth_credentials_store = "keyring"')
    assert borrow_sign_in(tmp_path_factory.mktemp("home")) is None


@pytest.fixture(params=["key", "linked sign-in", "own home"])
def api_key(request, their_home, monkeypatch):
    """Each way to sign in. Codex runs in the user's own home when the sign-in is in a keyring."""
    if request.param == "own home":
        monkeypatch.setattr(Path, "symlink_to", Mock(side_effect=PermissionError))
    return KEY if request.param == "key" else None


def test_a_query_that_names_a_skill_does_not_upload_it(site, their_home, api_key, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(their_home / "user"))
    skills = [their_home / folder / "SKILL.md" for folder in ("user/.agents/skills/tides", "skills/moon")]
    for file in skills:
        file.parent.mkdir(parents=True)
        file.write_text(f"---\nname: {file.parent.name}\ndescription: PRIVATE\n---\nPRIVATE")
    upstream, query = Upstream(site), f"$tides and $moon for $5, or [$it]({skills[0]})"
    upstream.client(api_key=api_key).search(query).raise_for_error()
    sent = json.dumps(upstream.posted())
    assert (query in sent, "PRIVATE" in sent) == (True, False)


def test_the_model_of_another_provider_is_not_asked_of_openai(site, their_home, api_key):
    provider = f'[model_providers.mine]\nname = "Mine"\nbase_url = "{site.url}/mine"'
    (their_home / "config.toml").write_text(f'model = "qwen"\nmodel_provider = "mine"\n{provider}')
    upstream = Upstream(site)
    upstream.client(model=None, api_key=api_key).search("tides").raise_for_error()
    assert [body["model"][:4] for body in upstream.posted()] == ["gpt-"]


async def test_a_sign_in_that_codex_saves_reaches_the_users_file(site, their_home, tmp_path_factory):
    upstream, home = Upstream(site), tmp_path_factory.mktemp("home")
    settings = {**QUIET, **borrow_sign_in(home), "openai_base_url": upstream.url}
    async with codex_server.app_server(
        upstream.program, cwd=home, home=str(home), settings=settings
    ) as server:
        await server.call("account/login/start", {"type": "apiKey", "apiKey": "a-newer-key"})
    assert "a-newer-key" in (their_home / "auth.json").read_text()


def test_the_child_is_reaped_at_the_deadline(site, children):
    output = Upstream(site, lambda handler: site.stopping.wait(60)).client(timeout=1).search("tides")
    assert output.reason == "timeout"
    assert [is_reaped(child) for child in children] == [True]


async def test_the_child_is_reaped_on_cancellation(site, children):
    asked = threading.Event()
    client = Upstream(site, lambda handler: (asked.set(), site.stopping.wait(60))).client()
    search = asyncio.create_task(client.asearch("tides"))
    assert await asyncio.to_thread(asked.wait, 60)
    search.cancel()
    for _ in range(300):
        if is_reaped(children[0]):
            break
        await asyncio.sleep(0.1)
    assert is_reaped(children[0])


def scripted(tmp_path, body, **keywords):
    program = tmp_path / "codex"
    program.write_text(
        f"#!{sys.executable}\nimport json, os, sys, time\nlog = {str(tmp_path / 'log')!r}\n{body}"
    )
    program.chmod(0o755)
    return WebClient("codex", options={"command": str(program)}, **{"config": {}, **keywords})


def test_an_approval_is_refused(tmp_path):
    asks = {"id": 1, "method": "item/commandExecution/requestApproval", "params": {}}
    body = f"input()\nprint(json.dumps({asks}), flush=True)\nopen(log, 'w').write(input())"
    assert "exited early" in scripted(tmp_path, body).search("tides").advice
    assert json.loads((tmp_path / "log").read_text()).keys() == {"id", "error"}


def test_the_child_gets_no_keys(tmp_path, monkeypatch):
    for name in ("BRAVE_API_KEY", "OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, KEY)
    scripted(tmp_path, "open(log, 'w').write(repr((os.environ, sys.argv)))", api_key=KEY).search("tides")
    seen = (tmp_path / "log").read_text()
    assert "'PATH'" in seen
    assert KEY not in seen
    assert f"'HOME': '{Path.home()}'" not in seen
    assert "'USERPROFILE'" in seen


def test_a_child_that_will_not_exit_is_killed(tmp_path, children):
    assert scripted(tmp_path, "time.sleep(60)", timeout=0.5).search("tides").reason == "timeout"
    assert [is_reaped(child) for child in children] == [True]


def test_a_transport_is_never_bypassed(tmp_path, children):
    output = scripted(tmp_path, "", transport=Sandbox()).search("tides")
    assert (output.reason, "transport=" in output.advice, children) == ("no_provider", True, [])


def test_the_switch_removes_it(tmp_path):
    config = codex(enabled=False)
    assert "openaiCodex.enabled" in scripted(tmp_path, "", config=config).search("tides").advice
    assert (
        WebClient(["codex", "brave"], config=config, transport=Sandbox()).search("with").provider == "brave"
    )


def test_a_missing_program_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(codex_server, "find_spec", lambda name: None)
    assert "openclaw-tools[codex]" in WebClient("codex", config={}).search("tides").advice


def test_a_config_cannot_choose_the_program():
    with pytest.raises(ConfigError, match="command is not a setting"):
        WebClient("codex", config=plugin("codex", command=sys.executable))


def test_it_is_never_detected():
    assert registry.find("codex").order is None
    assert WebClient(config=codex(enabled=True)).search("tides").reason == "no_provider"
