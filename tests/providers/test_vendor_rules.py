"""Rules that vendors state in their guides, source or trackers, each with a mock that enforces it."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from openclaw_tools import ToolDef, WebClient
from openclaw_tools.host.loop import run_sync
from openclaw_tools.providers import registry, today
from openclaw_tools.testing import Sandbox
from openclaw_tools.testing.vendors import fields_of, vendor_reply
from openclaw_tools.tools import CATALOG
from tests.support.vendors import PAGES, Vendor, status

MARCH = {"date_after": "2026-03-01", "date_before": "2026-03-05"}
SENT_DATES = "brave exa kimi perplexity serpapi serper tavily youcom".split()


def ignoring_dates(*dates):
    pages = [replace(page, published=date) for page, date in zip(PAGES, dates, strict=False)]
    return Vendor(lambda request: vendor_reply(request, pages))


@pytest.mark.parametrize("provider", SENT_DATES)
def test_a_row_that_is_plainly_outside_the_dates_is_dropped(provider):
    vendor = ignoring_dates("2026-02-20", "2026-02-28", "", "2026-03-06", "2026-03-07")
    output = vendor.client(provider).search("q", **MARCH)
    assert [row.title for row in output.results] == ["Title 1", "Title 2", "Title 3"]
    assert output.notes == ("The date filter dropped 2 results dated outside the range.",)


def test_a_freshness_that_the_vendor_widened_is_enforced():
    vendor = ignoring_dates(str(today() - timedelta(20)), str(today() - timedelta(7)))
    assert vendor.client("youcom").search("news this month", freshness="week").count == 1
    tool = ToolDef("tavily_search", "tavily_search", vendor.client("tavily"))
    assert "dropped 1 result dated" in tool.call({"query": "q", "time_range": "week"}).content


@pytest.mark.parametrize(
    ("age", "days_back", "is_kept"),
    [
        ("3 months ago", (115, 110), True),
        ("3 months ago", (200, 150), False),
        ("1 year ago", (600, 590), True),
        ("1 year ago", (7, 0), False),
        ("2 weeks ago", (20, 19), True),
        ("14 days ago", (20, 19), False),
    ],
)
def test_a_rough_age_counts_for_every_day_that_it_may_mean(age, days_back, is_kept):
    first, last = (today() - timedelta(days) for days in days_back)
    output = ignoring_dates(age).client("serper").search("q", date_after=first, date_before=last)
    assert output.count == is_kept


@pytest.mark.parametrize("provider", ["serpapi", "serper"])
def test_google_is_sent_the_dates_as_operators(provider):
    def google(request):
        obeys = fields_of(request)["q"] == "q after:2026-03-01 before:2026-03-06"
        return vendor_reply(request, [replace(PAGES[0], published="Mar 5, 2026" if obeys else "Aug 1, 2026")])

    output = Vendor(google).client(provider).search("q", **MARCH)
    assert (output.count, output.notes) == (1, ())


@pytest.mark.parametrize("filters", [{"freshness": "day"}, MARCH, {"date_before": "2020-01-31"}], ids=str)
@pytest.mark.parametrize("provider", SENT_DATES)
def test_the_sandbox_has_results_for_any_dates(provider, filters):
    output = WebClient(provider, config={}, transport=Sandbox()).search("class", **filters)
    assert (output.count, output.notes) == (5, ())


def test_the_sandboxs_dates_are_spread_over_a_period():
    rows = WebClient("brave", config={}, transport=Sandbox()).search("class", freshness="year").results
    assert len({row.published for row in rows}) == 5


def linking_to(*links):
    return {"organic_results": [{"title": "Tides", "link": link} for link in links]}


@pytest.mark.parametrize(
    "link",
    ["/goto?url=CAESegHr", "https://www.google.com/goto?url=CAESegHr", "https://google.co.uk/goto?url=C"],
)
def test_googles_encrypted_links_are_no_results_and_are_not_cached(link):
    client = Vendor(linking_to(link), linking_to(link, "https://a.com/")).client("serpapi")
    assert client.search("q").reason == "bad_reply"
    output = client.search("q")
    assert ([row.url for row in output.results], "left out" in output.notes[0]) == (["https://a.com/"], True)


def test_googles_plain_redirects_are_judged_by_where_they_lead():
    links = [f"https://www.google.nl/url?q=https%3A//{host}/x&sa=U" for host in ("a.com", "b.com")]
    vendor = Vendor(linking_to(*links, "https://www.google.com/maps", "https://c.com/goto?url=1"))
    rows = vendor.client("serpapi", blocked_domains=["b.com"]).search("q").results
    assert [row.url for row in rows] == [
        "https://a.com/x",
        "https://www.google.com/maps",
        "https://c.com/goto?url=1",
    ]


@pytest.mark.parametrize(
    "provider", [name for name in registry.BUILT_IN if registry.find(name).kind == "results"]
)
def test_a_reply_with_only_unusable_rows_is_an_error(provider):
    pages = [replace(page, url="/relative") for page in PAGES]
    output = Vendor(lambda request: vendor_reply(request, pages)).client(provider).search("q")
    assert (output.kind, output.reason) == ("error", "bad_reply")


def test_parallel_free_keeps_one_session_id_for_a_client():
    vendor = Vendor()
    first, second = vendor.client("parallel-free"), vendor.client("parallel-free")
    for client, query in ((first, "a"), (first, "b"), (second, "c")):
        client.search(query).raise_for_error()
    bodies = [json.loads(request.content) for request in vendor.requests]
    a, b, c = (body["params"]["arguments"]["session_id"] for body in bodies if body["method"] == "tools/call")
    assert a == b != c
    assert {str(request.url) for request in vendor.requests} == {"https://mcp.parallel.ai/mcp"}


@pytest.mark.parametrize(
    ("code", "body", "reason"),
    [
        (401, {"error": "Unauthorized"}, "auth"),
        (403, {"error": "Unfortunately, your IP address looks suspicious."}, "auth"),
        (429, {"error": "You've hit the keyless rate limit.", "reason": "credits"}, "quota"),
    ],
)
def test_firecrawl_free_names_the_key_that_ends_its_refusals(code, body, reason):
    output = Vendor(status(code, {"success": False, **body})).client("firecrawl-free").search("q")
    assert (output.reason, "Set FIRECRAWL_API_KEY" in output.advice) == (reason, True)


def test_a_refused_firecrawl_key_is_not_blamed_on_the_address():
    assert "Check the key" in Vendor(status(401)).client("firecrawl").search("q").advice


def test_the_status_that_a_page_gave_firecrawl_is_in_the_error():
    client = Vendor({"success": True, "data": {"metadata": {"statusCode": 404}}}).client("firecrawl")
    scrape = client.operation(CATALOG["firecrawl_scrape"].operation)
    assert run_sync(client.start(scrape, {"url": "https://example.com/"})).status == 404


@pytest.mark.parametrize("depth", ["fast", "ultra-fast"])
def test_tavily_keeps_the_country_at_a_depth_that_takes_it(depth):
    def tavily(request):
        body = json.loads(request.content)
        return status(400) if "country" in body and "fast" in body["search_depth"] else None

    vendor = Vendor(tavily)
    client = vendor.client("tavily", options={"search_depth": depth})
    [note] = client.search("q", country="DE").raise_for_error().notes
    assert (vendor.sent["country"], "search_depth basic" in note) == ("germany", True)
    assert (client.search("q").notes, vendor.sent["search_depth"]) == ((), depth)


def invalid(field, message):
    details = [{"field": field, "message": message}]
    return status(400, {"error": {"code": "VALIDATION_ERROR", "message": "Failed", "details": details}})


def linkup(request):
    body = json.loads(request.content)
    if not "1970-01-01" < body.get("fromDate", "1970-01-02") < body.get("toDate", "9999"):
        return invalid("fromDate", "is out of range")
    return None


def test_linkup_gets_only_dates_that_it_takes():
    vendor = Vendor(linkup)
    client = vendor.client("linkup")
    [note] = client.search("q", date_after="2026-03-05", date_before="2026-03-05").raise_for_error().notes
    assert (vendor.sent["toDate"], "day after" in note) == ("2026-03-06", True)
    assert client.search("q", date_after="1970-01-01").count == 5


def test_linkups_error_names_the_field():
    output = Vendor(invalid("includeDomains", "is too long")).client("linkup").search("q")
    assert (output.reason, output.detail) == ("bad_request", "Failed; includeDomains: is too long")
