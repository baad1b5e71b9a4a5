"""Our requests against those of each vendor's own SDK, or against its models. Needs the `oracles` group."""

import inspect
import json
from datetime import date

import httpx
import pytest

from openclaw_tools import WebClient
from openclaw_tools.dedicated.x_search import XSearch
from openclaw_tools.testing.vendors import vendor_reply
from openclaw_tools.tools.definition import ToolDef
from tests.support.needs import module
from tests.support.vendors import KEY, PAGES, Vendor

RANGE = {"date_after": "2026-03-01", "date_before": "2026-03-05"}
DOMAINS = ["example.com"]


def sdk(name):
    return module(name)


@pytest.fixture
def both(site):
    """Runs our search, then the SDK's call, against one server. Gives the two bodies."""

    def answer(handler):
        request = httpx.Request("POST", site.url + handler.path, content=handler.body)
        reply = vendor_reply(request, [])
        handler.reply(
            reply.json() if reply.is_success else {"success": True, "results": [], "data": {"markdown": "M"}}
        )

    def run(provider, arguments, sdk_call, tool="web_search", key_header="authorization"):
        client = WebClient(provider, api_key=KEY, base_url=site.url)
        ToolDef(tool, tool, client).call(arguments)
        sdk_call(site.url)
        ours, theirs = site.seen
        assert (ours.method, ours.path) == (theirs.method, theirs.path)
        assert ours.headers[key_header] == theirs.headers[key_header]
        return json.loads(ours.body), json.loads(theirs.body)

    site.routes["*"] = answer
    return run


def test_tavily(both):
    def call(url):
        sdk("tavily").TavilyClient(KEY, api_base_url=url).search(
            "q",
            max_results=5,
            country="germany",
            language="de",
            filter_by_language=True,
            start_date="2026-03-01",
            end_date="2026-03-05",
            include_domains=DOMAINS,
            include_usage=True,
            include_published_date=True,  # the SDK passes this on unchecked
        )

    ours, theirs = both(
        "tavily", {"query": "q", "country": "DE", "language": "de", "domain_filter": DOMAINS, **RANGE}, call
    )
    assert ours == theirs


def test_tavily_extract(both):
    arguments = {
        "urls": ["https://example.com/"],
        "query": "q",
        "chunks_per_source": 2,
        "extract_depth": "advanced",
    }
    ours, theirs = both(
        "tavily",
        arguments,
        lambda url: (
            sdk("tavily").TavilyClient(KEY, api_base_url=url).extract(**arguments, include_usage=True)
        ),
        "tavily_extract",
    )
    assert ours.items() <= theirs.items()


def test_exa(both):
    def call(url):
        sdk("exa_py").Exa(KEY, base_url=url).search(
            "q",
            num_results=5,
            type="auto",
            user_location="DE",
            include_domains=DOMAINS,
            start_published_date="2026-03-01",
            end_published_date="2026-03-05T23:59:59.999Z",
            contents={"highlights": {"max_characters": 1500}},
        )

    ours, theirs = both(
        "exa",
        {"query": "q", "country": "DE", "domain_filter": DOMAINS, **RANGE},
        call,
        key_header="x-api-key",
    )
    assert ours == theirs


def test_firecrawl(both):
    def call(url):
        firecrawl = sdk("firecrawl").Firecrawl(api_key=KEY, api_url=url)
        firecrawl.search("q", limit=5, country="DE", tbs="qdr:w", include_domains=DOMAINS, timeout=30_000)

    ours, theirs = both(
        "firecrawl", {"query": "q", "country": "DE", "freshness": "week", "domain_filter": DOMAINS}, call
    )
    assert 0 < ours.pop("timeout") <= theirs["timeout"] == 30_000
    assert ours.items() <= theirs.items()


def test_firecrawl_scrape(both):
    def call(url):
        sdk("firecrawl").Firecrawl(api_key=KEY, api_url=url).scrape(
            "https://example.com/",
            formats=["markdown"],
            only_main_content=True,
            timeout=60_000,
            max_age=172_800_000,
            proxy="auto",
            store_in_cache=True,
        )

    ours, theirs = both("firecrawl", "https://example.com/", call, "firecrawl_scrape")
    assert ours.items() <= theirs.items()


def test_minimax(both):
    def call(url):
        sdk("minimax_mcp.client").MinimaxAPIClient(KEY, url).post("/v1/coding_plan/search", json={"q": "q"})

    ours, theirs = both("minimax", "q", call)
    assert ours == theirs


def test_parallel(both):
    def call(url):
        settings = {
            "max_results": 5,
            "location": "de",
            "excerpt_settings": {"max_chars_per_result": 1500},
            "source_policy": {"after_date": "2026-03-01", "include_domains": DOMAINS},
        }
        sdk("parallel").Parallel(api_key=KEY, base_url=url).search(
            objective="q", search_queries=["q"], advanced_settings=settings
        )

    arguments = {"query": "q", "country": "DE", "date_after": "2026-03-01", "domain_filter": DOMAINS}
    ours, theirs = both("parallel", arguments, call, key_header="x-api-key")
    assert ours == theirs
    # The SDK passes unknown keys on, so check the names against its types too.
    types = sdk("parallel.types")
    assert ours["advanced_settings"].keys() <= types.AdvancedSearchSettingsParam.__annotations__.keys()
    assert ours["advanced_settings"]["source_policy"].keys() <= types.SourcePolicy.model_fields.keys()


def test_youcom(both):
    def call(url):
        sdk("youdotcom").You(api_key_auth=KEY).search(
            query="q",
            count=5,
            country="BR",
            language="PT-BR",
            freshness="2026-03-01to2026-03-05",
            include_domains=DOMAINS,
            knowledge=None,
            extraction=None,
            server_url=url,  # the constructor's is ignored
        )

    arguments = {"query": "q", "country": "BR", "language": "pt", "domain_filter": DOMAINS, **RANGE}
    ours, theirs = both("youcom", arguments, call, key_header="x-api-key")
    assert ours.items() <= theirs.items()
    reply = sdk("youdotcom.models").SearchResponse.model_validate(sandbox_reply(sent("youcom")))
    assert reply.results.web[0].description == "Snippet 0"


def test_linkup(both):
    def call(url):
        sdk("linkup").Client(api_key=KEY, base_url=url).search(
            "q",
            depth="fast",
            output_type="searchResults",
            max_results=5,
            from_date=date(2026, 3, 1),
            to_date=date(2026, 3, 5),
            include_domains=DOMAINS,
            exclude_domains=["old.example.com"],
        )

    ours, theirs = both(
        "linkup", {"query": "q", "domain_filter": [*DOMAINS, "-old.example.com"], **RANGE}, call
    )
    assert ours == theirs


def test_serpapi(site):
    site.serve("*", {"organic_results": []})
    WebClient("serpapi", api_key=KEY, base_url=site.url).search("q", country="DE").raise_for_error()
    client = sdk("serpapi").Client(api_key=KEY)
    client.BASE_DOMAIN = site.url
    client.search(engine="google", q="q", gl="de")
    ours, theirs = ((s.method, httpx.URL(s.path).path, dict(httpx.URL(s.path).params)) for s in site.seen)
    assert ours == theirs


def sent(provider, options=None, **filters):
    vendor = Vendor()
    vendor.client(provider, options=options).search("q", **filters).raise_for_error()
    return vendor


def sandbox_reply(vendor):
    return vendor_reply(vendor.requests[-1], PAGES).json()


def test_the_sandboxs_parallel_reply():
    assert (
        len(sdk("parallel.types").SearchResult.model_validate(sandbox_reply(sent("parallel"))).results) == 10
    )


@pytest.mark.parametrize(
    ("mode", "model", "more"),
    [
        ("search", "ApiSearchRequestInput", {"max_tokens": 900, "max_tokens_per_page": 90}),
        ("chat", "ApiChatCompletionsRequestInput", {}),
    ],
)
def test_perplexity(mode, model, more):
    vendor = sent(
        "perplexity", {"mode": mode}, country="DE", language="de", domain_filter=DOMAINS, **RANGE, **more
    )
    assert not getattr(sdk("perplexity.generated.api"), model).model_validate(vendor.sent).model_extra


def test_gemini():
    types, vendor = sdk("google.genai.types"), sent("gemini", **RANGE)
    assert (
        types.Tool.model_validate(vendor.sent["tools"][0]).google_search.time_range_filter.end_time.day == 6
    )
    assert types.Content.model_validate(vendor.sent["contents"][0]).parts[0].text == "q"
    assert types.GenerateContentResponse.model_validate(sandbox_reply(vendor)).text.startswith("Snippet 0")


def test_grok():
    tools, vendor = sdk("xai_sdk.tools"), sent("grok", domain_filter=DOMAINS)
    assert list(tools.web_search(**vendor.sent["tools"][0]["filters"]).web_search.allowed_domains) == DOMAINS
    ours = vendor.client("grok").operation(XSearch).signature.parameters
    assert ours.keys() - {"query"} == inspect.signature(tools.x_search).parameters.keys()


def test_ollama():
    ours, theirs = Vendor(), Vendor()
    ours.client("ollama", base_url="https://ollama.com").search("q")
    sdk("ollama").Client(headers={"Authorization": f"Bearer {KEY}"}, transport=theirs).web_search(
        "q", max_results=5
    )
    first, second = (
        (v.requests[0].url, v.requests[0].headers["authorization"], v.sent) for v in (ours, theirs)
    )
    assert first == second


def test_kimis_loop(site):
    site.serve("*", {"choices": []})
    vendor = sent("kimi", {"mode": "chat"})
    standard = {name: value for name, value in vendor.sent.items() if name != "thinking"}
    openai = sdk("openai").OpenAI(api_key=KEY, base_url=f"{site.url}/v1")
    openai.chat.completions.create(**standard, extra_body={"thinking": {"type": "disabled"}})
    assert (site.seen[0].path, json.loads(site.seen[0].body)) == (vendor.requests[-1].url.path, vendor.sent)


def test_duckduckgos_page_is_read_as_ddgs_reads_it(corpus):
    page = (corpus / "replies/duckduckgo/results-direct-links.html").read_text("utf-8")
    engine = sdk("ddgs.engines.duckduckgo").Duckduckgo()
    theirs = engine.post_extract_results(engine.extract_results(page))
    ours = Vendor(httpx.Response(200, html=page)).client("duckduckgo").search("q", count=10).results
    assert [(row.title, row.url) for row in ours] == [(row.title, row.href) for row in theirs]


def test_duckduckgos_news_is_asked_for_and_read_as_ddgs_does(monkeypatch):
    vendor = Vendor()
    ours = vendor.client("duckduckgo").search("q", topic="news", country="DE", count=10).results
    engine = sdk("ddgs.engines.duckduckgo_news").DuckduckgoNews()
    monkeypatch.setattr(engine, "_get_vqd", lambda query: "4-0")
    assert str(vendor.requests[-1].url.copy_with(query=None)) == engine.search_url
    assert vendor.sent == engine.build_payload("q", "de-de", "moderate", None)
    theirs = engine.extract_results(json.dumps(sandbox_reply(vendor)))
    assert [(r.url, r.snippet, r.published) for r in ours] == [(r.url, r.body, r.date) for r in theirs]
