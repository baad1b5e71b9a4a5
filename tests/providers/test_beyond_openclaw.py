"""The providers that OpenClaw lacks: when they are detected, what `configure` writes, and SerpApi's key."""

import json
import logging
from urllib.parse import quote, quote_plus

import httpx
import pytest

from openclaw_tools import WebClient
from openclaw_tools.search.web_search import WebSearch
from tests.support.openclaw import SECRET, command, install, request_of  # noqa: F401
from tests.support.vendors import Vendor, status, web

VARIABLES = {
    "serper": "SERPER_API_KEY",
    "serpapi": "SERPAPI_API_KEY",
    "youcom": "YDC_API_KEY",
    "linkup": "LINKUP_API_KEY",
}


def detected():
    return [setup.provider.id for setup in WebClient(config={}).operation(WebSearch).chain.setups]


def test_one_is_detected_and_only_if_no_other_provider_is(monkeypatch):
    for provider, variable in reversed(VARIABLES.items()):
        monkeypatch.setenv(variable, SECRET)
        assert detected() == [provider]
    monkeypatch.setenv("SEARXNG_BASE_URL", "https://searx.example.org")
    assert detected() == ["searxng"]
    assert Vendor(status(401), None).client(["searxng", "linkup"]).search("q").provider == "linkup"


@pytest.mark.usefixtures("install")
@pytest.mark.parametrize("flags", [("--api-key", SECRET), ("--api-key-env", "MY_KEY")])
def test_configure_saves_only_a_variable(tmp_path, monkeypatch, flags):
    monkeypatch.setenv("MY_KEY", SECRET)
    assert command("configure", "--provider", "serper", *flags).exit_code == 0
    saved = (tmp_path / ".openclaw/openclaw.json").read_text()
    assert ("SERPER_API_KEY" in saved, "serper" in saved) == (True, False)
    assert request_of().headers["x-api-key"] == SECRET


@pytest.mark.parametrize(
    ("document", "flags"),
    [
        (web(search={"provider": "brave"}), ()),
        ({"env": {"vars": {"TAVILY_API_KEY": "k"}}}, ()),
        ({"plugins": {"allow": ["telegram"]}}, ()),
        ({}, ("--base-url", "https://example.org")),
    ],
)
def test_configure_refuses_what_the_file_cannot_say(tmp_path, document, flags):
    (file := tmp_path / "openclaw.json").write_text(json.dumps(document))
    result = command("configure", "--config", file, "--provider", "serper", "--api-key", SECRET, *flags)
    assert (result.exit_code != 0, json.loads(file.read_text())) == (True, document)


ODD_KEY = "0123456789+abcdef/key=0123456789"


def refuse(request):
    raise httpx.ConnectError(f"Cannot reach {request.url}")


@pytest.mark.parametrize(
    "reply",
    [
        None,
        refuse,
        lambda request: status(401, {"error": f"Invalid key in {request.url}"}),
        lambda request: httpx.Response(200, html=f"<p>Blocked: {request.url}"),
        lambda request: status(302, location=str(request.url)),
        lambda request: status(302, location=str(request.url.copy_with(host="elsewhere.example"))),
        lambda request: {
            "organic_results": [{"title": "T", "link": "https://a.com/", "snippet": str(request.url)}]
        },
    ],
)
def test_serpapis_key_appears_in_nothing_that_is_shown(reply, caplog):
    caplog.set_level(logging.DEBUG)
    vendor, events = Vendor(reply), []
    client = vendor.client("serpapi", api_key=ODD_KEY, on_event=events.append, timeout=1)
    output = client.search("q")
    assert {(r.url.host, r.url.params["api_key"]) for r in vendor.requests} == {("serpapi.com", ODD_KEY)}
    shown = str([output, str(output), output.to_dict(), events, caplog.text, client])
    assert not [form for form in (ODD_KEY, quote(ODD_KEY), quote_plus(ODD_KEY)) if form in shown]


def test_one_tenants_bad_serpapi_key_does_not_stop_anothers():
    keys = iter(["bad"] * 4 + ["good"])
    vendor = Vendor(lambda request: status(401) if request.url.params["api_key"] == "bad" else None)
    client = vendor.client("serpapi", api_key=lambda: next(keys))
    assert [client.search(query).kind for query in "abcde"] == ["error"] * 4 + ["results"]


def test_serpapis_empty_reply_is_no_error():
    empty = {"search_metadata": {"status": "Success"}, "error": "Google hasn't returned any results."}
    assert Vendor(empty).client("serpapi").search("q").count == 0
    assert (
        Vendor(empty | {"search_metadata": {"status": "Error"}}).client("serpapi").search("q").kind == "error"
    )


def test_serper_asks_again_without_operators_that_a_free_account_may_not_use():
    vendor = Vendor(status(400, {"message": "Query pattern not allowed for free accounts."}), None)
    output = vendor.client("serper").search("q", domain_filter=["site1.example.com"])
    assert (vendor.sent["q"], output.count, "free plan" in output.notes[0]) == ("q", 1, True)


def test_youcom_keeps_some_news_within_the_count():
    sections = {
        name: [{"title": name, "url": f"https://{name}.com/{n}"} for n in range(3)]
        for name in ("web", "news")
    }
    rows = Vendor({"results": sections}).client("youcom").search("q", count=3).results
    assert [row.title for row in rows] == ["web", "news", "web"]
