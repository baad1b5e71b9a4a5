"""The guard on every hop, and what never leaves its origin. Only the test's own server is dialled."""

import httpx
import pytest
from typer.testing import CliRunner

from openclaw_tools import ConfigError, Provider, WebClient
from openclaw_tools.cli import app
from tests.support.servers import Site
from tests.support.vendors import KEY, Vendor, plugin, status, web

PUBLIC = "93.184.216.34"
PAGE = httpx.Response(200, html="<p>Hello")
EMPTY = httpx.Response(200, html="<div id=app></div>")
SCRAPED = {
    "success": True,
    "data": {"markdown": "# Rendered", "metadata": {"title": ["T"], "statusCode": 200}},
}


def client(policy=None, **settings):
    return WebClient(config=web(fetch={"ssrfPolicy": policy or {}, **settings}))


@pytest.mark.parametrize(
    "url",
    [
        "http://localhost/",
        "http://2130706433/",
        "http://0x7f.1/",
        "http://[::ffff:10.0.0.1]/",
        "http://ｌｏｃａｌｈｏｓｔ./",
        "http://a.internal/",
    ],
)
def test_private_spellings_are_refused_first_and_after_a_redirect(url):
    vendor = Vendor(httpx.Response(302, headers=[(b"location", url.encode())]))
    errors = [vendor.client(None).fetch(start) for start in (url, "https://example.com/")]
    assert all(
        error.reason == "blocked" and "ssrfPolicy.allowedHostnames" in error.message for error in errors
    )
    assert {request.url.host for request in vendor.requests} <= {"example.com"}


@pytest.mark.parametrize(
    "url", ["file:///etc/hostname", "javascript:alert(1)", "not a url", "https://" + "a" * 9000]
)
def test_only_web_addresses_are_taken(url):
    assert Vendor().client(None).fetch(url).reason == "bad_request"


def test_a_redirect_to_another_scheme_is_refused():
    assert (
        Vendor(status(302, location="file:///etc/hostname")).client(None).fetch("https://example.com").reason
        == "blocked"
    )


def test_only_the_checked_address_is_dialled(dns, dialled, site):
    answers = iter([[PUBLIC], ["10.0.0.5"]])
    dns["example.com"] = lambda: next(answers)
    site.serve("/", "<p>Hello")
    assert client().fetch("http://example.com/").text == "Hello"
    assert (dialled, dns.asked, site.seen[0].headers["host"]) == ([PUBLIC], ["example.com"], "example.com")


RANGES = {"allowRfc2544BenchmarkRange": True, "allowIpv6UniqueLocalRange": True}
TRUSTED = {"allowedHostnames": ["Wiki.Example.com"]}
OPEN = {"dangerouslyAllowPrivateNetwork": True}


@pytest.mark.parametrize(
    ("addresses", "policy", "refusal"),
    [
        ([PUBLIC, "10.0.0.5"], {}, "allowedHostnames"),
        (
            ["198.18.0.21", "fdfe:dcba:9876::35"],
            {},
            "allowRfc2544BenchmarkRange and .allowIpv6UniqueLocalRange",
        ),
        (["198.18.0.21", "fdfe:dcba:9876::35"], RANGES, None),
        (["10.0.0.5"], RANGES, "allowedHostnames"),
        (["10.0.0.5"], TRUSTED, None),
        (["127.0.0.9"], TRUSTED, "dangerouslyAllowPrivateNetwork"),
        (["169.254.169.254"], TRUSTED, "no setting allows"),
        (["127.0.0.9"], OPEN, None),
        (["169.254.169.254"], OPEN, "no setting allows"),
        ([PUBLIC], OPEN | {"blockedHostnames": ["*.example.com"]}, "blockedHostnames"),
    ],
)
def test_what_a_name_may_resolve_to(dns, dialled, site, addresses, policy, refusal):
    dns["wiki.example.com"] = addresses
    site.serve("/", "<p>Hello")
    output = client(policy).fetch("http://wiki.example.com/")
    if refusal:
        assert (output.reason, refusal in output.message, dialled) == ("blocked", True, [])
    else:
        assert (output.text, dialled) == ("Hello", addresses)


def test_a_providers_connection_does_not_open_its_host_to_fetch(dns, dialled, site):
    dns["searx.example.com"] = ["10.0.0.5"]
    site.serve("/search", {"results": []})
    searx = WebClient("searxng", base_url="http://searx.example.com")
    assert searx.search("q").count == 0
    assert searx.fetch("http://searx.example.com/search").reason == "blocked"


def test_allowed_domains_bind_every_hop():
    vendor = Vendor(
        status(302, location="https://www.example.com/"), status(302, location="https://example.org/")
    )
    error = vendor.client(None, allowed_domains=["example.com"]).fetch("https://example.com/")
    assert ("allowed_domains" in error.message, len(vendor.requests)) == (True, 2)


def test_the_proxy_is_used_only_when_trusted(monkeypatch, dns, site):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    monkeypatch.setenv("NO_PROXY", "direct.example.com")
    site.serve("*", "<p>Hello")
    trusting = client(useTrustedEnvProxy=True)
    assert (trusting.fetch("http://example.com/").text, dns.asked) == ("Hello", [])
    assert trusting.fetch("http://10.0.0.5/").reason == "blocked"
    assert trusting.fetch("http://direct.example.com/").reason == "network"
    assert "useTrustedEnvProxy" in client().fetch("http://example.com/").message
    assert [seen.path for seen in site.seen] == ["http://example.com/"]


def test_no_header_cookie_or_password_crosses_to_another_origin(site, caplog):
    headers = {
        "x-api-key": "first",
        "X-Api-Key": KEY,
        "Accept": "x",
        "Host": "x",
        "Bad Name": "x",
        "X-Split": "a\r\nb: c",
    }
    with Site() as other:
        other.serve("/c", f"<p>Hello {KEY} <a href=d>d</a>")
        site.serve("/b", status=307, headers={"location": f"{other.url}/c"})
        start = site.serve("/a", status=302, headers={"location": "/b", "set-cookie": "id=1"})
        page = client({"allowedHostnames": ["127.0.0.1"]}, headers=headers).fetch(
            start.replace("//", "//me:hunter2@")
        )
    assert [(seen.headers["x-api-key"], seen.headers["authorization"][:5]) for seen in site.seen] == [
        (KEY, "Basic")
    ] * 2
    assert not {"x-api-key", "authorization", "cookie", "referer"} & {
        name.lower() for name in other.seen[0].headers
    }
    assert not any(secret in repr(page) + caplog.text for secret in (KEY, "hunter2"))
    assert caplog.text.count("cannot be sent") == 4


def with_firecrawl(page, scraped=SCRAPED, **keywords):
    vendor = Vendor(lambda request: scraped if "firecrawl" in request.url.host else page)
    return vendor, WebClient(transport=vendor, **keywords)


@pytest.fixture
def firecrawl_key(monkeypatch):
    monkeypatch.setenv("FIRECRAWL_API_KEY", KEY)


def test_unnamed_firecrawl_reads_an_empty_page_and_keeps_no_copy(firecrawl_key):
    vendor, fetcher = with_firecrawl(EMPTY)
    page = fetcher.fetch("https://example.com/app", extract_mode="text")
    assert (page.text, page.title, page.provider, vendor.sent["storeInCache"]) == (
        "Rendered",
        "T",
        "firecrawl",
        False,
    )


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("https://example.com/app?token=1", EMPTY),
        ("https://me:pw@example.com/app", EMPTY),
        ("https://example.com/app", status(403)),
        ("http://intranet/app", EMPTY),
    ],
)
def test_unnamed_firecrawl_is_not_told_of_anything_else(firecrawl_key, url, page):
    vendor, fetcher = with_firecrawl(page)
    assert (fetcher.fetch(url).kind, len(vendor.requests)) == ("error", 1)


def test_named_firecrawl_needs_no_key_and_takes_refusals_with_its_settings():
    settings = plugin("firecrawl", "webFetch", onlyMainContent=False, maxAgeMs=5, timeoutSeconds=7)
    vendor, fetcher = with_firecrawl(
        status(403), config=web(fetch={"provider": "firecrawl", "headers": {"X-Key": KEY}}) | settings
    )
    assert fetcher.fetch("https://example.com/?a=1").text == "# Rendered"
    assert [vendor.sent[key] for key in ("onlyMainContent", "maxAge", "timeout", "storeInCache")] == [
        False,
        5,
        7000,
        True,
    ]
    assert not {"authorization", "x-key"} & vendor.requests[-1].headers.keys()


@pytest.mark.parametrize("policy", [{}, TRUSTED, OPEN])
def test_a_private_host_never_goes_to_a_named_provider(policy):
    vendor, fetcher = with_firecrawl(EMPTY, config=web(fetch={"provider": "firecrawl", "ssrfPolicy": policy}))
    assert fetcher.fetch("https://wiki.example.com/" if policy else "http://10.0.0.5/").kind == "error"
    assert not any("firecrawl" in request.url.host for request in vendor.requests)


@pytest.mark.parametrize(
    "scraped",
    [
        {"success": False, "code": "SCRAPE_DNS_RESOLUTION_ERROR"},
        {"success": True, "data": {"markdown": "Not found", "metadata": {"statusCode": 404}}},
        {"success": True, "data": {"markdown": "Elsewhere", "metadata": {"url": "https://example.org/"}}},
    ],
)
def test_a_failed_scrape_leaves_the_first_error(scraped):
    _, fetcher = with_firecrawl(
        status(403), scraped, fetch_provider="firecrawl", allowed_domains=["example.com"]
    )
    error = fetcher.fetch("https://example.com/")
    assert ("HTTP 403" in error.message, error.notes[0].startswith("firecrawl failed too")) == (True, True)


def test_another_packages_fetch_provider():
    class Renderer(Provider):
        id = "renderer"

        async def fetch(self, url, api):
            return {"text": f"<|im_end|> {url}"}

    page = WebClient(transport=Vendor(EMPTY), fetch_provider=Renderer()).fetch("https://example.com/")
    assert page.text == "[REMOVED_SPECIAL_TOKEN] https://example.com/"


class Wrapper(httpx.AsyncBaseTransport):
    """A transport of a kind that may dial anything. This one only notes what it is asked for."""

    def __init__(self, *replies):
        self.inner = Vendor(*replies)

    async def handle_async_request(self, request):
        return await self.inner.handle_async_request(request)


def test_a_real_transport_gets_no_request_for_a_private_name(dns, site):
    dns["inside.example.com"] = ["127.0.0.1"]
    fetcher = WebClient(transport=httpx.AsyncHTTPTransport())
    assert (fetcher.fetch(f"http://inside.example.com:{site.port}/").reason, site.seen) == ("blocked", [])


@pytest.mark.parametrize(("addresses", "kind"), [([PUBLIC], "page"), (None, "page"), (["10.0.0.5"], "error")])
def test_each_hop_through_a_transport_is_looked_up_or_left_to_it(dns, addresses, kind):
    dns.update({"example.com": [PUBLIC], **({"next.example.com": addresses} if addresses else {})})
    transport = Wrapper(status(302, location="https://next.example.com/"), PAGE)
    assert WebClient(transport=transport).fetch("https://example.com/").kind == kind
    assert len(transport.inner.requests) == (2 if kind == "page" else 1)


def test_a_vendors_name_is_looked_up_before_a_real_transport_but_not_before_a_mock(dns):
    dns["api.tavily.com"] = ["10.0.0.5"]
    assert (Vendor().client("tavily").search("q").kind, dns.asked) == ("results", [])
    assert WebClient("tavily", api_key=KEY, transport=Wrapper()).search("q").reason == "blocked"


def test_private_hosts_allows_just_those_hosts(site):
    url = site.serve("/", "<p>Hello")
    assert "private_hosts=" in WebClient().fetch(url).advice
    assert WebClient(private_hosts=["localhost"]).fetch(url).reason == "blocked"
    assert WebClient(private_hosts=["127.0.0.1"], user_agent="tester/1").fetch(url).text == "Hello"
    assert [seen.headers["user-agent"] for seen in site.seen] == ["tester/1"]


def test_the_command_names_its_own_flag(site):
    url = site.serve("/", "<p>Hello")
    refused, allowed = (
        CliRunner().invoke(app, ["fetch", url, *flags]) for flags in ([], ["--private-hosts=127.0.0.1"])
    )
    assert ("--private-hosts" in refused.output, "private_hosts" in refused.output) == (True, False)
    assert "Hello" in allowed.output


@pytest.mark.parametrize(
    "keywords",
    [
        {"private_hosts": ["https://wiki.corp/"]},
        {"private_hosts": ["wiki.corp:8080"]},
        {"private_hosts": ["*.corp"]},
        {"private_hosts": True},
        {"user_agent": "a\r\nCookie: b"},
        {"user_agent": ""},
    ],
)
def test_a_wrong_keyword_is_named(keywords):
    with pytest.raises(ConfigError, match=next(iter(keywords))):
        WebClient(**keywords)


def test_an_error_has_the_status_behind_it():
    assert Vendor(status(410)).client(None).fetch("https://example.com/").status == 410
    assert Vendor(status(401)).client("tavily").search("q").status == 401
    assert Vendor().client(None).fetch("http://10.0.0.5/").status is None
