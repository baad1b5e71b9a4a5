"""Rules that vendors state in their guides, source or trackers, each with a mock that enforces it."""

import json

import pytest

from tests.support.vendors import Vendor, status


def test_parallel_free_keeps_one_session_id_for_a_client():
    vendor = Vendor()
    first, second = vendor.client("parallel-free"), vendor.client("parallel-free")
    for client, query in ((first, "a"), (first, "b"), (second, "c")):
        client.search(query).raise_for_error()
    bodies = [json.loads(request.content) for request in vendor.requests]
    a, b, c = (body["params"]["arguments"]["session_id"] for body in bodies if body["method"] == "tools/call")
    assert a == b != c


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
