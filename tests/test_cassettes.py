"""One recorded search for each HTTP provider, through the real connections. See `cassettes/README.md`."""

import asyncio
import os
import re
from pathlib import Path

import httpx
import pytest

from openclaw_tools import WebClient
from openclaw_tools.providers import registry
from openclaw_tools.testing import Sandbox
from tests.support.searx import ROWS, searx
from tests.support.vendors import KEY

LIVE = bool(os.environ.get("OPENCLAW_TOOLS_LIVE"))
ENVIRONMENT = dict(os.environ)  # as it was before each test is given a clean one
SEARX = "https://searx.example"
BASE_URLS = {"searxng": SEARX, "ollama": "https://ollama.com"}
KEPT_HEADERS = ("content-type", "location", "mcp-session-id")
VARYING = re.compile(rb'"(session_id|version|timeout)":(?:"[^"]*"|\d+)')


def case(provider, method="search"):
    # Skipped before the cassette is opened, since rewriting deletes it.
    declared = registry.find(provider)
    wanted = (
        ["PERPLEXITY_API_KEY"]
        if provider == "perplexity"
        else declared.env or [declared.base_url_env] * (provider == "searxng")
    )
    lacks = LIVE and wanted and not any(map(ENVIRONMENT.get, wanted))
    name = provider if method == "search" else method
    marks = [
        pytest.mark.default_cassette(f"{name}.yaml"),
        pytest.mark.skipif(bool(lacks), reason=f"needs one of {wanted}"),
    ]
    return pytest.param(provider, method, marks=marks, id=name)


@pytest.fixture(scope="module")
def vcr_cassette_dir():
    return str(Path(__file__).parents[1] / "cassettes")


@pytest.fixture
def vcr_config(provider, recording_url):
    secrets = [value for name, value in ENVIRONMENT.items() if name in registry.find(provider).env and value]

    def scrub_request(request):
        if recording_url:
            request.uri = request.uri.replace(recording_url, public_url(provider)).replace(
                "/experimental", ""
            )
        request.headers = {}
        request.body = request.body and VARYING.sub(rb'"\1":"-"', request.body)
        return request

    def scrub_response(response):
        response["headers"] = {k: v for k, v in response["headers"].items() if k.lower() in KEPT_HEADERS}
        for secret in secrets if response["body"] else ():
            response["body"]["string"] = response["body"]["string"].replace(secret.encode(), b"***")
        return response

    return {
        "match_on": ["method", "uri", "raw_body"],
        "filter_query_parameters": ["api_key"],
        "decode_compressed_response": True,
        "before_record_request": scrub_request,
        "before_record_response": scrub_response,
    }


def public_url(provider):
    return BASE_URLS.get(provider) or registry.find(provider).base_url


@pytest.fixture
def recording_url(provider, record_mode, site, tmp_path):
    """Where a recording is made, if that is not the vendor's own address."""
    if record_mode == "none" or LIVE:
        yield ENVIRONMENT["SEARXNG_BASE_URL"].rstrip("/") if LIVE and provider == "searxng" else None
    elif provider == "searxng":
        with searx(tmp_path) as url:
            yield url
    else:
        for title, url, text in ROWS:
            (tmp_path / f"{url.rpartition('/')[2]}.md").write_text(f"# {title}\n\n{text}")
        sandbox = Sandbox(tmp_path)

        def relay(handler):
            request = httpx.Request(handler.command, site.url + handler.path, content=handler.body)
            reply = asyncio.run(sandbox.handle_async_request(request))
            session = {"mcp-session-id": reply.headers.get("mcp-session-id")}
            handler.reply(reply.content, reply.status_code, reply.headers.get("content-type"), session)

        site.routes["*"] = relay
        yield site.url


@pytest.mark.vcr
@pytest.mark.parametrize(
    ("provider", "method"),
    [*map(case, sorted(registry.BUILT_IN.keys() - {"codex"})), case("grok", "x_search")],
)
def test_a_search(provider, method, recording_url, vcr, monkeypatch):
    for name in registry.find(provider).env:
        monkeypatch.setenv(name, ENVIRONMENT.get(name, "") if LIVE else KEY)
    client = WebClient(provider, base_url=recording_url or BASE_URLS.get(provider), config={}, timeout=120)
    output = getattr(client, method)("harbour").raise_for_error()
    assert output.sources or output.content
    assert vcr.all_played or vcr.dirty


def test_no_cassette_holds_a_key(vcr_cassette_dir):
    texts = [file.read_text("utf-8") for file in Path(vcr_cassette_dir).rglob("*.yaml")]
    assert texts
    assert not [text for text in texts if KEY in text or "api_key=" in text]
