import pyjson5
import pytest

from tests.support.openclaw import SECRET, command, key_of, merged, oauth, request_of
from tests.support.openclaw import install as install
from tests.support.vendors import plugin, web

LEGACY = """\ufeff// My assistant
{
  channels: { $include: './channels.json5' }, // kept apart
  tools: {
    web: {
      search: {
        apiKey: '${MY_KEY}', // the paid plan
        /* regional */ kimi: { baseUrl: "https://api.moonshot.cn/v1", },
        maxResults: 0x3,
      },
    },
  },
}
""".replace("\n", "\r\n")


def enabled(name, section="webSearch", **settings):
    return merged(plugin(name, section, **settings), {"plugins": {"entries": {name: {"enabled": True}}}})


def fixed(install, document):
    install.write(document)
    before = install.files()
    assert command("doctor").exit_code == 1
    assert install.files() == before
    assert "Fixed" in command("doctor", "--fix").output
    after = install.files()
    assert "Fixed" not in command("doctor", "--fix").output
    assert install.files() == after
    return pyjson5.decode(install.file.read_text("utf-8"))


def test_it_says_which_provider_would_run_and_why(install, monkeypatch):
    assert (result := command("doctor")).exit_code == 1
    assert "BRAVE_API_KEY" in result.output
    monkeypatch.setenv("EXA_API_KEY", SECRET)
    install.shared_profiles({"xai:a": oauth(SECRET)})
    assert (result := command("doctor")).exit_code == 0
    assert (
        "grok would run, because it is the first that is set up; its key is in auth-profile" in result.output
    )
    assert "If it fails: exa." in result.output
    named = install.write(web(search={"provider": "exa"}), "other.json")
    assert "provider names it; its key is in EXA_API_KEY" in command("doctor", "--config", named).output


def test_what_is_off_or_left_out_on_purpose_is_no_problem(install):
    install.write(web(search={"enabled": False}, fetch={"headers": {"Cookie": SECRET}}))
    assert (result := command("doctor")).exit_code == 0
    assert "Note:" in result.output


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (plugin("exa", apiKey="${MISSING}"), "needs the variable MISSING"),
        (plugin("exa", apiKey={"source": "store", "id": "MISSING"}), "nothing is kept"),
        (plugin("exa", apikey=SECRET), "Did you mean 'apiKey'?"),
        (web(fetch={"provider": "firecrawler"}), "not a fetch provider"),
        (f"{{a: '{SECRET}'\n b}}", "line 2"),
    ],
)
def test_a_problem_that_fix_cannot_mend(install, monkeypatch, document, expected):
    monkeypatch.setenv("BRAVE_API_KEY", SECRET)
    install.write(document)
    before = install.files()
    result = command("doctor", "--fix")
    assert (result.exit_code, result.output.count(expected)) == (1, 1)
    assert install.files() == before


def test_it_tells_of_the_tool_policy(install):
    install.write(merged(plugin("brave", apiKey=SECRET), {"tools": {"deny": ["web_fetch"]}}))
    output = command("doctor").output
    assert "web_search: ready" in output
    assert "web_fetch: Kept from agents" in output


def test_only_the_chosen_providers_command_is_run(install):
    vault = {"source": "exec", "command": str(install.script("sys.exit(3)"))}
    reference = {"source": "exec", "provider": "vault", "id": "exa"}
    document = merged(plugin("exa", apiKey=reference), {"secrets": {"providers": {"vault": vault}}})
    assert "exited with 3" in command("doctor", "--config", install.write(document)).output
    file = install.write(merged(document, plugin("brave", apiKey=SECRET)))
    assert command("doctor", "--config", file).exit_code == 0


def test_fix_loses_nothing(install, monkeypatch):
    monkeypatch.setenv("MY_KEY", SECRET)
    fixed(install, LEGACY)
    text = install.file.read_bytes().decode()
    kept = [
        "\ufeff// My assistant",
        LEGACY.splitlines()[2],
        "// the paid plan",
        "/* regional */",
        "${MY_KEY}",
        "0x3",
    ]
    assert all(part in text for part in kept)
    assert SECRET not in text
    assert text.count("\n") == text.count("\r\n")
    assert (install.state / "openclaw.json.bak").read_bytes() == LEGACY.encode()
    assert key_of(request_of()) == SECRET
    assert command("doctor").exit_code == 0


PLUGINS = {name: name for name in "brave exa firecrawl minimax parallel perplexity tavily".split()}
PLUGINS |= {"gemini": "google", "grok": "xai", "kimi": "moonshot"}
X_SETTINGS = {
    "enabled": False,
    "model": "m",
    "baseUrl": "https://example.org",
    "inlineCitations": True,
    "maxTurns": 2,
    "timeoutSeconds": 9,
    "cacheTtlMinutes": 0,
}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            (web(search={name: {"apiKey": SECRET}}), enabled(to, apiKey=SECRET))
            for name, to in PLUGINS.items()
        ),
        (web(search={"duckduckgo": {"region": "de-de"}}), enabled("duckduckgo", region="de-de")),
        (
            web(search={"ollama": {"baseUrl": "https://a.example"}}),
            enabled("ollama", baseUrl="https://a.example"),
        ),
        (web(search={"searxng": {"language": "fr"}}), enabled("searxng", language="fr")),
        (
            web(search={"apiKey": SECRET, "brave": {"apiKey": "loses", "mode": "web"}}),
            enabled("brave", apiKey=SECRET, mode="web"),
        ),
        (
            web(fetch={"firecrawl": {"enabled": False, "maxAgeMs": 5}}),
            enabled("firecrawl", "webFetch", maxAgeMs=5),
        ),
        (
            web(x_search={"apiKey": SECRET, **X_SETTINGS}),
            merged(enabled("xai", apiKey=SECRET), plugin("xai", "xSearch", **X_SETTINGS)),
        ),
        (
            merged(web(search={"apiKey": "loses"}), plugin("brave", apiKey=SECRET)),
            plugin("brave", apiKey=SECRET),
        ),
        (
            merged(
                web(search={"apiKey": SECRET}), off := {"plugins": {"entries": {"brave": {"enabled": False}}}}
            ),
            merged(plugin("brave", apiKey=SECRET), off),
        ),
        (web(search={"grok": {"model": "grok-4-1-fast-reasoning"}}), enabled("xai", model="grok-4.3")),
        (web(x_search={"model": "grok-3"}), enabled("xai", "xSearch", model="grok-4.3")),
        (plugin("xai", model="grok-code-fast-1"), plugin("xai", model="grok-build-0.1")),
    ],
)
def test_migrations(install, old, new):
    document = fixed(install, old)
    assert document["plugins"] == new["plugins"]
    assert not any(document.get("tools", {}).get("web", {}).values())


def test_a_legacy_key_moves_between_included_files(install):
    install.write("{web: {search: {apiKey: 'moved'}}}", "tools.json")
    plugins = install.write("{/* none yet */}", "plugins.json")
    main = {"tools": {"$include": "tools.json"}, "plugins": {"$include": "plugins.json"}}
    assert fixed(install, main) == main
    assert "moved" in plugins.read_text()
    assert key_of(request_of()) == "moved"


def test_a_fix_that_is_unsafe_is_printed(install):
    install.write({"apiKey": SECRET}, "exa.json")
    install.write(web(search={"exa": {"$include": "exa.json"}}))
    before = install.files()
    assert (result := command("doctor", "--fix")).exit_code == 1
    assert "by hand:\n  move tools.web.search.exa.apiKey to plugins.entries.exa" in result.output
    assert install.files() == before


def test_stale_entries_go_and_other_plugins_stay(install):
    install.write("", "extensions/theirs/index.js")
    others = merged(
        plugin("theirs", apiKey="a"), plugin("voice", "tts", speed=1), plugin("brave", apiKey="b")
    )
    records = {"allow": ["old", "brave"], "installs": {"old": {"installPath": "~/gone"}}}
    stale = merged(
        web(search={"provider": "old"}), plugin("old"), plugin("older", "webFetch"), {"plugins": records}
    )
    document = fixed(install, merged(stale, others))
    assert document == merged(web(search={}), others, {"plugins": {"allow": ["brave"], "installs": {}}})


@pytest.mark.parametrize(
    "rest",
    [
        {"plugins": {"allow": ["old"]}},
        {"plugins": {"allow": ["old", "exa"]}, "agents": {"defaults": {"model": {"primary": "old/large"}}}},
    ],
)
def test_fix_neither_widens_nor_breaks_the_allow_list(install, rest):
    assert fixed(install, merged(web(search={"provider": "old"}), rest)) == merged(web(search={}), rest)


def test_a_plugin_that_may_be_loaded_from_a_path_is_kept(install):
    document = merged(plugin("acme", apiKey="k"), {"plugins": {"load": {"paths": [str(install.home)]}}})
    before = install.write(document).read_bytes()
    command("doctor", "--fix")
    assert install.file.read_bytes() == before


def test_a_stale_fetch_provider_goes_with_its_plugin(install):
    install.write(
        merged(
            plugin("acme", "webFetch", apiKey="k"),
            web(search={"provider": "duckduckgo"}, fetch={"provider": "acme"}),
        )
    )
    assert command("doctor", "--fix").exit_code == 0
    assert "acme" not in install.file.read_text()


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (web(search={"openaiCodex": {"allowedDomains": ["a.com/docs"]}}), "no path"),
        (web(search={"provider": "gemini", "openaiCodex": {"allowedDomains": ["a.com"]}}), "cannot enforce"),
        ({"agents": {"entries": {"a": {"tools": {"allow": ["x"], "alsoAllow": ["y"]}}}}}, "Keep one"),
        ({"tools": {"byProvider": {"openai": {"deny": ["${NOPE}"]}}}}, "NOPE"),
        (web(search={"provider": SECRET}), "looks like a key"),
    ],
)
def test_what_would_trip_an_agent_is_a_problem(install, monkeypatch, document, words):
    monkeypatch.setenv("GEMINI_API_KEY", "k")
    install.write(document)
    result = command("doctor")
    assert (result.exit_code, words in result.output) == (1, True), result.output


def test_variables_may_use_each_other_and_other_plugins_are_not_judged(install):
    other = {"plugins": {"entries": {"voice": {"config": {"provider": "x", "webSearch": True}}}}}
    install.write({"env": {"vars": {"A": "chained", "BRAVE_API_KEY": "${A}"}}, **other})
    assert key_of(request_of()) == "chained"


def test_a_value_that_is_not_text_is_refused(install):
    result = command("configure", "--provider", "kimi", "--model", "a\udcff")
    assert (result.exit_code != 0, "UTF-8" in result.output, install.files()) == (True, True, {})
