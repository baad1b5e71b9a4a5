import os

import pytest

from openclaw_tools import WebClient
from openclaw_tools.search.web_search import WebSearch
from tests.support.openclaw import SECRET, key_of, merged, refusal, request_of
from tests.support.vendors import KEY, Vendor, plugin

ANSWER = "print(json.dumps({'protocolVersion': 1, 'values': {'web/brave': %s}}))"


def referring(source, secret_id, name="brave", key="apiKey", **settings):
    reference = {"source": source, "provider": "mine", "id": secret_id}
    providers = {"mine": {"source": source, **settings}}
    return merged(plugin(name, **{key: reference}), {"secrets": {"providers": providers}})


@pytest.fixture(autouse=True)
def weaker_key(monkeypatch):
    """It must never stand in for a reference."""
    monkeypatch.setenv("BRAVE_API_KEY", KEY)


@pytest.mark.parametrize(
    "config",
    [
        plugin("brave", apiKey="$MINE"),
        plugin("brave", apiKey="${MINE}"),
        plugin("brave", apiKey={"source": "env", "provider": "default", "id": "MINE"}),
        referring("env", "MINE", allowlist=["MINE"]),
    ],
)
def test_env(config, monkeypatch, caplog):
    monkeypatch.setenv("MINE", "")
    assert "needs the variable MINE" in refusal(config=config)
    assert "needs the variable MINE" in caplog.text
    monkeypatch.setenv("MINE", SECRET)
    assert key_of(request_of(config=config)) == SECRET


def test_env_outside_the_allowlist_or_with_an_unknown_alias(monkeypatch):
    monkeypatch.setenv("MINE", SECRET)
    assert "allowlist" in refusal(config=referring("env", "MINE", allowlist=["OTHER"]))
    assert "secrets.providers.mine" in refusal(config={"plugins": referring("env", "MINE")["plugins"]})


@pytest.mark.parametrize("marker", ["secretref-env:MINE", "__env__:MINE"])
def test_a_retired_marker_is_no_key(marker):
    assert key_of(request_of(config=plugin("brave", apiKey=marker))) == KEY


def test_file(install):
    install.write({"a/b": [{"~": SECRET}]}, "secrets.json")
    install.write(referring("file", "/a~1b/0/~0", path="~/.openclaw/secrets.json"))
    assert key_of(request_of()) == SECRET
    bare = install.write(f"\ufeff{SECRET}\r\n", "key")
    assert key_of(request_of(config=referring("file", "value", path=str(bare), mode="singleValue"))) == SECRET


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda file: file.chmod(0o640), "chmod 600"),
        (lambda file: file.unlink(), "No such file"),
        (lambda file: file.symlink_to(file.rename(file.with_name("real"))), "not a link"),
        (lambda file: os.link(file, file.with_name("twin")), "hard link"),
        (lambda file: file.write_text(SECRET), "not JSON"),
        (lambda file: file.write_text("{}"), "nothing is kept"),
        (lambda file: file.write_bytes(b"\xff"), "UTF-8"),
        (lambda file: file.write_text(" " * 2**21), "1 MiB"),
    ],
)
def test_a_file_that_will_not_do(install, spoil, expected):
    spoil(file := install.write({"key": SECRET}, "secrets.json"))
    assert expected in (message := refusal(config=referring("file", "/key", path=str(file))))
    assert "webSearch.apiKey" in message


def test_a_file_of_another_user(install, monkeypatch):
    file = install.write({"key": SECRET}, "secrets.json")
    monkeypatch.setattr(os, "getuid", lambda: file.stat().st_uid + 1)
    assert "another user" in refusal(config=referring("file", "/key", path=str(file)))


def test_exec_gets_its_request_and_only_the_variables_it_is_given(install, monkeypatch):
    monkeypatch.setenv("PASSED", "b")
    check = (
        "assert json.load(sys.stdin) == {'protocolVersion': 1, 'provider': 'mine', 'ids': ['web/brave']}\n"
    )
    value = "sys.argv[1] + os.environ['PASSED'] + os.environ['SET'] + os.environ.get('BRAVE_API_KEY', '')"
    command = str(install.script(check + ANSWER % value))
    config = referring(
        "exec", "web/brave", command=command, args=["a;"], passEnv=["PASSED"], env={"SET": "c"}
    )
    assert key_of(request_of(config=config)) == "a;bc"


def test_exec_may_print_a_bare_key(install):
    command = str(install.script(f"print({SECRET!r})"))
    assert key_of(request_of(config=referring("exec", "value", command=command, jsonOnly=False))) == SECRET


def test_exec_runs_once_only_when_needed_and_only_from_a_named_file(install, caplog):
    runs = install.home / "runs"
    command = install.script(f"open({str(runs)!r}, 'a').write('x')\n" + ANSWER % repr(SECRET))
    install.write(referring("exec", "web/brave", command=str(command)))
    assert "only found" in refusal("brave")
    assert "runs a command" in caplog.text
    client = WebClient(config=install.file, transport=(vendor := Vendor()))
    assert key_of(request_of("exa", api_key=KEY, config=install.file)) == KEY
    assert not runs.exists()
    client.search_many(["one", "two", "three"])
    assert [key_of(request) for request in vendor.requests] == [SECRET] * 3
    assert runs.read_text() == "x"
    assert SECRET not in repr(client.operation(WebSearch).chain.setups[0].credential.secret)


@pytest.mark.parametrize(
    ("code", "settings", "expected"),
    [
        (f"print({SECRET!r}); sys.exit({SECRET!r})", {}, "exited with 1"),
        (f"print({SECRET!r})", {}, "protocolVersion"),
        (
            f"print(json.dumps({{'protocolVersion': 1, 'errors': {{'id': {SECRET!r}}}}}))",
            {},
            "reported an error",
        ),
        (ANSWER % "'another id'", {}, "nothing is kept"),
        ("print('x' * 2**21)", {}, "1 MiB"),
        ("import time; time.sleep(60)", {"timeoutMs": 100}, "no answer in 0.1 s"),
        ("", {"command": "resolver"}, "absolute path"),
        ("", {"args": "a b"}, "list of strings"),
        ("", {"args": ["${MISSING}"]}, "MISSING"),
    ],
)
def test_a_command_that_fails(install, code, settings, expected):
    config = referring("exec", "id", **{"command": str(install.script(code)), **settings})
    assert expected in refusal("brave", config=config)


def test_a_command_that_others_can_change(install):
    (command := install.script(ANSWER % repr(SECRET))).chmod(0o770)
    assert "chmod go-w" in refusal(config=referring("exec", "web/brave", command=str(command)))


def test_store_and_a_failure_is_not_remembered(install):
    install.write(plugin("brave", apiKey={"source": "store", "provider": "default", "id": "MINE"}))
    client = WebClient(transport=(vendor := Vendor()))
    install.store_secrets(("identity", "MINE", "personal", None), ("team", "MINE", "deleted", 1))
    assert client.search("query").reason == "auth"
    install.store_secrets(("team", "MINE", SECRET, None))
    client.search("query")
    assert list(map(key_of, vendor.requests)) == [SECRET]


def test_base_urls_and_headers_may_be_references(install):
    path = str(install.write({"url": "https://searx.example.org", "token": SECRET}, "secrets.json"))
    assert request_of(
        "searxng", config=referring("file", "/url", "searxng", "baseUrl", path=path)
    ).url.host == ("searx.example.org")
    headers = plugin("google", headers={"X-Token": {"source": "file", "provider": "mine", "id": "/token"}})
    config = merged(referring("file", "/token", "google", path=path), headers)
    assert request_of("gemini", config=config).headers["x-token"] == SECRET
