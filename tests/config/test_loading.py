import os
import subprocess
import sys

import pytest

from openclaw_tools import WebClient
from openclaw_tools.config.loading import load_config
from tests.support.openclaw import SECRET, config_error, key_of, merged, oauth, refusal, request_of
from tests.support.vendors import plugin, web

BRAVE = plugin("brave", apiKey=SECRET)
CLEAN = (
    '{\n"tools": {"web": {"search": {"maxResults": 3}, "fetch": {"userAgent": "Zoë"}}},\n'
    f'"plugins": {{"entries": {{"brave": {{"config": {{"webSearch": {{"apiKey": "{SECRET}"}}}}}}}}}}\n}}\n'
)


@pytest.mark.parametrize(
    ("variables", "path"),
    [
        ({"OPENCLAW_HOME": "@/a", "HOME": "@/b"}, "a/.openclaw/openclaw.json"),
        ({"OPENCLAW_HOME": "~/a", "HOME": "@/b"}, "b/a/.openclaw/openclaw.json"),
        ({"OPENCLAW_HOME": " ", "HOME": "@/b", "USERPROFILE": "@/c"}, "b/.openclaw/openclaw.json"),
        ({"OPENCLAW_HOME": "undefined", "HOME": "null", "USERPROFILE": "@/c"}, "c/.openclaw/openclaw.json"),
        ({}, ".clawdbot/clawdbot.json"),
        ({}, ".openclaw/clawdbot.json"),
        ({"OPENCLAW_STATE_DIR": "~/state"}, "state/openclaw.json"),
        ({"OPENCLAW_STATE_DIR": "~/state", "OPENCLAW_CONFIG_PATH": "~/mine.json5"}, "mine.json5"),
        ({"OPENCLAW_PROFILE": "work"}, ".openclaw/openclaw.json"),
    ],
)
def test_the_file_is_found(variables, path, tmp_path, monkeypatch):
    for name, value in {"OPENCLAW_HOME": "@", **variables}.items():
        monkeypatch.setenv(name, value.replace("@", str(tmp_path)))
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_bytes(CLEAN.encode())
    assert key_of(request_of()) == SECRET


def test_a_named_file_must_exist(install, monkeypatch):
    assert load_config().data == {}
    assert "openclaw.json does not exist" in config_error(install.file)
    assert "cannot be read" in config_error(install.state)
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", "~/gone.json")
    assert "gone.json does not exist" in config_error()


@pytest.mark.parametrize("source", [5, CLEAN, ["a"]])
def test_config_is_a_path_or_a_mapping(source):
    assert "a path, or a mapping" in config_error(source)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " // café /* \n").replace("{", "{ /* “x” */"),
        CLEAN.replace("}", ",}"),
        CLEAN.replace(": 3}", ": 3.0}"),
        CLEAN.replace('"', "'"),
        CLEAN.replace('"tools"', "tools").replace("ë", "\\u00eb"),
        CLEAN.replace(SECRET, f" \u00a0{SECRET}\u200b\\r\\n"),
    ],
)
def test_a_file_as_people_save_it(install, text):
    install.write(text)
    request = request_of()
    assert (key_of(request), request.url.params["count"]) == (SECRET, "3")
    assert load_config().fetch.user_agent == "Zoë"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'{{a: "{SECRET}",\n  b: "é" c: 1}}', "line 2, column 10: not valid JSON5"),
        (f'\ufeff{{a: "{SECRET}"\r\n\r\n  b: 1}}', "line 3, column 3"),
        (f'{{\n a: "{SECRET}\n}}', "line 2, column 5: not valid JSON5. The string that starts here"),
        (f"{{\n a: {SECRET}}}", "line 2, column 5"),
        ('{path: "C:\\users"}', "backslash"),
        ("[" * 500, "deeper than 100"),
        (f'["{SECRET}"]', "must hold an object"),
        (CLEAN.encode("latin-1"), "is not UTF-8 at line 2"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (" " * 2**21 + "{}", "larger than 2 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file(install, text, expected):
    install.write(text)
    assert expected in (message := config_error())
    assert str(install.file) in message


def test_a_full_config_loads_quietly(install, caplog):
    others = {
        "channels": {"$include": "gone.json", "slack": {"token": "${SLACK_TOKEN}"}},
        "gateway": {"auth": {"token": {"source": "exec", "provider": "vault", "id": "gateway"}}},
        "models": {"providers": {"google": {"apiKey": "${GOOGLE_KEY}"}}},
        "tools": {"exec": {"host": "${EXEC_HOST}"}},
        "env": {"shellEnv": {"enabled": True}, "vars": {"EDITOR": "vi"}},
        "plugins": {"entries": {"voice": {"config": {"apiKey": "${VOICE}"}}, "exa": {"enabled": False}}},
    }
    install.write(merged(BRAVE, others, plugin("exa", apiKey="${EXA}")))
    assert key_of(request_of()) == SECRET
    assert not caplog.records


def test_includes_merge_in_order_and_lists_concatenate(install):
    install.write(
        {"web": {"search": {"maxResults": 1, "timeoutSeconds": 7}}, "deny": ["a"]}, "parts/one.json"
    )
    install.write({"web": {"search": {"$include": "three.json"}}, "deny": ["b"]}, "parts/two.json")
    install.write("{maxResults: '${NOT_USED}', cacheTtlMinutes: 2}", "parts/three.json")
    siblings = {"deny": ["c"], "web": {"search": {"maxResults": 9}}}
    install.write({"tools": {"$include": ["parts/one.json", "parts/two.json"], **siblings}})
    config = load_config()
    assert config.get("tools.deny") == ["a", "b", "c"]
    assert config.get("tools.web.search") == {"maxResults": 9, "timeoutSeconds": 7, "cacheTtlMinutes": 2}


@pytest.mark.parametrize(
    ("include", "expected"),
    [
        ("gone.json", "there is no file"),
        ("../outside.json", "OPENCLAW_INCLUDE_ROOTS"),
        ("link.json", "outside the config's folder"),
        ("openclaw.json", "cycle"),
        ("0.json", "10 levels"),
        (["wide.json"] * 100, "1000 files"),
        (5, "must be a path"),
    ],
)
def test_include_limits(install, include, expected):
    (install.state / "link.json").symlink_to(install.write(BRAVE, "../outside.json"))
    for depth in range(11):
        install.write({"$include": f"{depth + 1}.json"} if depth < 10 else {}, f"{depth}.json")
    install.write({"$include": ["10.json"] * 100}, "wide.json")
    install.write({"$include": include})
    assert expected in config_error()


def test_include_roots_come_from_the_process_only(install, monkeypatch):
    install.write(BRAVE, "../outside.json")
    install.write(f"OPENCLAW_INCLUDE_ROOTS={install.home}", ".env")
    install.write({"$include": "../outside.json", "env": {"vars": {"OPENCLAW_INCLUDE_ROOTS": "/"}}})
    assert "outside" in config_error()
    monkeypatch.setenv("OPENCLAW_INCLUDE_ROOTS", f"/nowhere{os.pathsep}~")
    assert key_of(request_of()) == SECRET


def test_the_stronger_variable_wins_and_the_process_is_unchanged(install, monkeypatch):
    install.write({"env": {"vars": {"BRAVE_API_KEY": "from-vars"}}})
    assert key_of(request_of()) == "from-vars"
    install.write("BRAVE_API_KEY=from-gateway", "../.config/openclaw/gateway.env")
    assert key_of(request_of()) == "from-gateway"
    install.write('\ufeffexport BRAVE_API_KEY="state-${HOME}" # mine\r\nOTHER=1\r\n', ".env")
    before = dict(os.environ)
    assert key_of(request_of()) == "state-${HOME}"
    assert dict(os.environ) == before
    monkeypatch.setenv("BRAVE_API_KEY", "from-process")
    assert key_of(request_of()) == "from-process"


def test_a_variable_that_needs_a_missing_one_is_unset():
    assert "BRAVE_API_KEY" in refusal(config={"env": {"vars": {"BRAVE_API_KEY": "${MISSING}"}}})


def test_a_restriction_that_needs_a_missing_variable_warns(caplog):
    load_config({"tools": {"deny": ["${DENIED}"]}})
    assert "tools.deny needs the variable DENIED" in caplog.text


def test_a_mapping_reads_no_file_but_has_variables(install):
    install.write(BRAVE)
    install.write(f"EXA_API_KEY={SECRET}", ".env")
    install.shared_profiles({"xai:default": oauth(SECRET)})
    assert "No search provider" in refusal(config={})
    config = merged(plugin("exa", apiKey="a-${MINE}"), {"env": {"vars": {"MINE": "b"}}})
    assert key_of(request_of(config=config)) == "a-b"
    assert "works only in a file" in config_error({"tools": {"$include": "openclaw.json"}})


WIDE = {
    "headers": {"Cookie": SECRET},
    "useTrustedEnvProxy": True,
    "ssrfPolicy": {
        "dangerouslyAllowPrivateNetwork": True,
        "allowRfc2544BenchmarkRange": True,
        "allowIpv6UniqueLocalRange": True,
        "allowedHostnames": ["127.0.0.1"],
    },
}
NARROW = web(fetch={"maxChars": 500, "ssrfPolicy": {"blockedHostnames": ["example.org"]}})


@pytest.mark.parametrize("included", [False, True])
def test_a_found_file_restricts_but_cannot_widen(install, site, caplog, included):
    install.write(document := merged(web(fetch=WIDE), NARROW), "wide.json")
    install.write({"$include": "wide.json"} if included else document)
    install.write(f"OPENCLAW_CONFIG_PATH={install.file}", ".env")
    assert load_config().fetch == load_config(NARROW).fetch
    assert WebClient().fetch(site.serve("/", "<p>Private</p>")).reason == "blocked"
    assert not site.seen
    assert all(word in caplog.text for word in [*WIDE, *WIDE["ssrfPolicy"], "OPENCLAW_CONFIG_PATH"])
    assert SECRET not in caplog.text


def test_a_named_file_can_widen(install, site, caplog, monkeypatch):
    install.write(web(fetch=WIDE))
    url = site.serve("/", "<p>Private</p>")
    assert WebClient(config=install.file).fetch(url).text == "Private"
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(install.file))
    assert WebClient().fetch(url).text == "Private"
    assert [seen.headers["cookie"] for seen in site.seen] == [SECRET, SECRET]
    assert not caplog.records


def test_found_variables_are_keys_and_endpoints_only(install, caplog):
    install.write("HTTPS_PROXY=http://proxy.example.org\nNODE_OPTIONS=x\nMINE=key", ".env")
    install.write(
        merged(plugin("exa", apiKey="${MINE}"), {"env": {"vars": {"http_proxy": "p", "CODEX_HOME": "c"}}})
    )
    acting = {"HTTPS_PROXY", "NODE_OPTIONS", "http_proxy", "CODEX_HOME"} - os.environ.keys()
    assert not acting & load_config().env.keys()
    assert "ignoring HTTPS_PROXY" in caplog.text
    assert "ignoring http_proxy" in caplog.text
    assert key_of(request_of()) == "key"
    assert acting <= load_config(install.file).env.keys()
    assert "HTTPS_PROXY" not in load_config(install.write({}, "../elsewhere.json")).env


def test_a_client_without_a_file_imports_no_parser():
    code = "import sys, openclaw_tools; openclaw_tools.WebClient(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "openclaw_tools.config.loading" in modules
    assert not {"pydantic", "pyjson5", "dotenv", "sqlite3"}.intersection(modules)
