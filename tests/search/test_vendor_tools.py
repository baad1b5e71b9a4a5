import json

import pytest

from openclaw_tools import Usage, WebClient
from openclaw_tools.dedicated.firecrawl import FirecrawlScrape
from openclaw_tools.host.loop import run_sync
from openclaw_tools.testing import Sandbox
from openclaw_tools.tools.definition import ToolDef
from tests.support.vendors import KEY, Vendor, status, web

PAGE = "https://sandbox.example/python/with"


def call(kind, vendor, arguments, **keywords):
    client = WebClient(kind.partition("_")[0], api_key=KEY, transport=vendor, **keywords)
    return ToolDef(kind, kind, client).call(arguments)


def test_x_search_sends_its_filters_flat_and_gives_the_answer_shape():
    vendor = Vendor()
    output = vendor.client("grok").x_search(
        "launch",
        allowed_x_handles=["@nasa", "https://x.com/esa"],
        excluded_x_handles=[],
        from_date="2026-01-01",
        to_date="2026-01-31",
        enable_image_understanding="true",
        enable_video_understanding=False,
    )
    assert vendor.sent["tools"] == [
        {
            "type": "x_search",
            "allowed_x_handles": ["nasa", "esa"],
            "from_date": "2026-01-01",
            "to_date": "2026-02-01",
            "enable_image_understanding": True,
        }
    ]
    assert (output.kind, output.provider, output.to_dict()["externalContent"]["source"]) == (
        "answer",
        "xai",
        "x_search",
    )


@pytest.mark.parametrize(
    "filters",
    [
        {"allowed_x_handles": ["a"], "excluded_x_handles": ["b"]},
        {"allowed_x_handles": [f"user{n}" for n in range(21)]},
        {"from_date": "2026-02-02", "to_date": "2026-02-01"},
        {"to_date": "2026-02-30"},
    ],
)
def test_x_search_refuses_before_any_request(filters):
    vendor = Vendor()
    assert (vendor.client("grok").x_search("q", **filters).reason, vendor.requests) == ("bad_request", [])


async def test_x_search_needs_only_an_xai_key(monkeypatch):
    assert "XAI_API_KEY" in Vendor().client("brave").x_search("q").message
    monkeypatch.setenv("XAI_API_KEY", "xai-key")
    vendor = Vendor()
    assert (await vendor.client("brave").ax_search("q")).kind == "answer"
    assert vendor.requests[0].headers["authorization"] == "Bearer xai-key"


def test_x_search_obeys_allowed_domains():
    assert "allowed_domains" in Vendor().client("grok", allowed_domains=["example.com"]).x_search("q").message


def test_x_search_names_its_own_model_setting():
    assert "xSearch.model" in Vendor(status(404)).client("grok").x_search("q").message


def test_tavily_search_keeps_score_and_answer():
    sandbox = Sandbox()
    arguments = {
        "query": "class",
        "max_results": 15,
        "include_answer": True,
        "topic": "NEWS",
        "include_domains": [],
    }
    result = call("tavily_search", sandbox, arguments)
    assert json.loads(sandbox.requests[0].content) == {
        "query": "class",
        "max_results": 15,
        "include_answer": True,
        "topic": "news",
        "include_published_date": True,
        "include_usage": True,
    }
    assert (result.artifact["count"], result.artifact["results"][0]["score"]) == (15, 1)
    assert "UNTRUSTED" in result.artifact["answer"]
    assert result.content.count("<<<EXTERNAL") == 1


def test_tavily_extract_reports_the_pages_that_failed():
    result = call("tavily_extract", Sandbox(), {"urls": [PAGE, f"{PAGE}-missing"]})
    assert [row["url"] for row in result.artifact["results"]] == [PAGE]
    assert result.artifact["failedResults"] == [{"url": f"{PAGE}-missing"}]
    assert result.content.endswith(f"could not be read: {PAGE}-missing")
    assert call("tavily_extract", Sandbox(), {"urls": f"{PAGE}-missing"}).is_error
    assert "needs query" in call("tavily_extract", Sandbox(), {"urls": PAGE, "chunks_per_source": 2}).content


def test_firecrawl_search_merges_its_sources():
    hit = {"title": "T", "url": "https://example.com/", "snippet": "S", "markdown": "# Whole page"}
    vendor = Vendor(
        {"success": True, "data": {"web": [hit], "news": [hit | {"url": "https://example.org/"}]}}
    )
    result = call(
        "firecrawl_search", vendor, {"query": "q", "count": 1, "sources": "web,news", "scrapeResults": True}
    )
    assert vendor.sent == {
        "query": "q",
        "limit": 1,
        "sources": ["web", "news"],
        "timeout": pytest.approx(25_000, abs=5000),
        "scrapeOptions": {"formats": ["markdown"]},
    }
    assert result.content.count("# Whole page") == 2


def test_firecrawl_scrape_sends_its_arguments_and_pages():
    sandbox = Sandbox()
    arguments = {"url": PAGE, "maxChars": 200, "store_in_cache": False, "max_age_ms": 0, "proxy": "stealth"}
    page = call("firecrawl_scrape", sandbox, arguments).artifact
    sent = json.loads(sandbox.requests[0].content)
    assert (sent["storeInCache"], sent["maxAge"], sent["proxy"], sent["timeout"]) == (
        False,
        0,
        "stealth",
        60_000,
    )
    assert (page["nextOffset"], page["externalContent"]["provider"]) == (200, "firecrawl")


@pytest.mark.parametrize("kind", ["tavily_extract", "firecrawl_scrape"])
@pytest.mark.parametrize(
    ("url", "keywords"),
    [
        ("http://10.0.0.5/", {}),
        ("http://intranet/", {}),
        ("https://user:pw@example.com/", {}),
        (
            "https://wiki.example.com/",
            {"config": web(fetch={"ssrfPolicy": {"allowedHostnames": ["wiki.example.com"]}})},
        ),
        ("https://example.org/", {"allowed_domains": ["example.com"]}),
        ("https://example.org/", {"config": web(fetch={"enabled": False})}),
    ],
)
def test_what_may_not_be_fetched_is_not_sent_to_a_vendor(kind, url, keywords):
    vendor = Vendor()
    assert (call(kind, vendor, url, **keywords).is_error, vendor.requests) == (True, [])


@pytest.mark.parametrize("kind", ["tavily_search", "firecrawl_search"])
def test_dedicated_searches_obey_allowed_domains(kind):
    result = call(kind, Vendor(), "q", allowed_domains=["site1.example.com"])
    assert [row["url"] for row in result.artifact["results"]] == ["https://site1.example.com/"]


@pytest.mark.parametrize(
    "kind", ["x_search", "tavily_search", "tavily_extract", "firecrawl_search", "firecrawl_scrape"]
)
def test_a_model_that_must_send_every_argument_can_leave_each_unset(kind):
    def sent(fill):
        sandbox = Sandbox()
        client = WebClient(transport=sandbox, config={})
        tool = ToolDef(kind, kind, client)
        required = {name: "class" if name == "query" else PAGE for name in tool.schema["required"]}
        assert not tool.call(fill(tool.schema["properties"]) | required).is_error
        return json.loads(sandbox.requests[0].content) | {"timeout": None}

    def unset(name, schema):
        if "enum" in schema:
            return schema["enum"][-1]
        return (
            -1
            if name == "max_age_ms"
            else {"string": "", "integer": 0, "array": [], "boolean": False}[schema["type"]]
        )

    assert sent(lambda schemas: {name: unset(name, s) for name, s in schemas.items()}) == sent(
        lambda schemas: {}
    )


def test_tavilys_depth_is_an_option_that_the_dedicated_tool_can_override():
    vendor, depths = Vendor(), []
    for kind, arguments in [
        ("web_search", {}),
        ("tavily_search", {}),
        ("tavily_search", {"search_depth": "fast"}),
    ]:
        client = vendor.client("tavily", options={"search_depth": "advanced"})
        ToolDef(kind, kind, client).call({"query": "q", **arguments})
        depths.append(vendor.sent["search_depth"])
    assert depths == ["advanced", "advanced", "fast"]


def test_firecrawls_github_category_is_sent_as_developer_and_stands_alone():
    vendor = Vendor()
    assert call("firecrawl_search", vendor, {"query": "q", "categories": ["developer", "pdf"]}).is_error
    assert vendor.requests == []
    call("firecrawl_search", vendor, {"query": "q", "categories": ["github"]})
    assert vendor.sent["categories"] == ["developer"]


def test_firecrawls_papers_are_rows():
    paper = {"paperId": "1", "primaryId": "arxiv:2105.05233", "title": "Diffusion", "abstract": "We show"}
    vendor = Vendor({"success": True, "data": {"research": [paper]}})
    [row] = vendor.client("firecrawl").search("q").results
    assert (row.url, row.snippet) == ("https://arxiv.org/abs/2105.05233", "We show")


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        ({"web": [], "patents": [{"url": "https://example.com/"}]}, "error"),
        ({"research": [{"primaryId": "other:1"}]}, "error"),
        ({"web": [], "tools": [{"name": "x"}]}, "results"),
    ],
)
def test_firecrawl_rows_that_cannot_be_placed_are_an_error(data, kind):
    assert Vendor({"success": True, "data": data}).client("firecrawl").search("q").kind == kind


def test_a_pages_fault_is_scraped_once():
    vendor = Vendor(status(500, {"success": False, "code": "SCRAPE_SSL_ERROR", "error": "Bad certificate"}))
    assert "Bad certificate" in call("firecrawl_scrape", vendor, PAGE).content
    assert len(vendor.requests) == 1


def test_the_windows_of_a_page_cost_one_scrape():
    sandbox = Sandbox()
    tool = ToolDef("firecrawl_scrape", "firecrawl_scrape", WebClient(transport=sandbox, config={}))
    pages = [tool.call({"url": PAGE, "max_chars": 100, "offset": offset}).artifact for offset in (0, 100)]
    assert ([page["nextOffset"] for page in pages], len(sandbox.requests)) == ([100, 200], 1)
    tool.call({"url": PAGE, "only_main_content": False})
    assert len(sandbox.requests) == 2


def test_a_scrape_is_counted_once_and_stays_within_a_budget():
    vendor = Vendor({"success": True, "data": {"markdown": "word " * 100, "metadata": {"creditsUsed": 5}}})
    client = vendor.client("firecrawl")

    def scrape(url, offset):
        return run_sync(client.start(client.operation(FirecrawlScrape), {"url": url, "offset": offset}))

    with client.budget(requests=1) as spent:
        assert [scrape(PAGE, offset).usage for offset in (0, 100)] == [Usage(1, credits=5), Usage()]
        assert scrape(f"{PAGE}-2", 0).reason == "quota"
    assert (spent.credits, len(vendor.requests)) == (5, 1)
