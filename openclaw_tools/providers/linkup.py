"""Linkup."""

from datetime import date

from openclaw_tools.providers import (
    DATE_FILTERS,
    LONG_SNIPPET,
    Api,
    Failure,
    Json,
    NoResults,
    Option,
    Provider,
    Reply,
    SearchRequest,
    compact,
    day_after,
    dig,
    distinct,
    native,
    objects,
    row,
    string,
)

_MAX_DOMAINS = 100
_EPOCH = date(1970, 1, 1)


class Linkup(Provider):
    id = "linkup"
    order = 330
    env = ("LINKUP_API_KEY",)
    base_url = "https://api.linkup.so/v1"
    options = {"depth": Option("fast", ("flash", "fast", "standard", "deep"))}
    filters = native(*DATE_FILTERS, "domain_filter")
    checked_against = "SDK, with its tests' errors; a reply rebuilt from a notebook"

    async def search(self, request: SearchRequest, api: Api) -> Json:
        if len(request.include) > _MAX_DOMAINS:
            raise Failure("bad_request", f"linkup searches at most {_MAX_DOMAINS} domains. List fewer.")
        body = {
            "q": request.query,
            "depth": api.options["depth"],
            "outputType": "searchResults",
            "maxResults": request.count,
            **_dates(request, api),
            "includeDomains": request.include,
            "excludeDomains": request.exclude,
        }
        try:
            reply = (await api.post("/search", compact(body))).json()
        except NoResults:
            return {"results": []}
        return {
            "results": distinct(_row(hit) for hit in objects(reply, "results") if hit.get("type") != "image")
        }

    def check(self, reply: Reply, api: Api) -> None:
        code = dig(reply.data, "error", "code")
        if code == "SEARCH_QUERY_NO_RESULT":
            raise NoResults
        if code in ("INSUFFICIENT_FUNDS_CREDITS", "EXCEED_BUDGET_LIMIT"):
            raise api.failure("quota", reply)
        if code == "IP_NOT_WHITELISTED":
            raise api.failure("auth", reply, "The key may not be used from this address. Allow it at Linkup.")
        if reply.status == 402:  # a demand for payment without a key, not spent credit
            raise api.failure("auth", reply)
        if code == "VALIDATION_ERROR":
            failure = api.failure("bad_request", reply)
            for fault in objects(reply.data, "error", "details"):
                failure.detail += f"; {string(fault.get('field'))}: {string(fault.get('message'))}"
            raise failure


def _dates(request: SearchRequest, api: Api) -> Json:
    """The dates as Linkup takes them: `fromDate` before `toDate`, and after the first day of 1970."""
    first, last = request.earliest, request.date_before
    if first and first == last:
        last = day_after(first)
        api.note("linkup cannot search a single day; the search ran with the day after it too.")
    return {"fromDate": first if first and first > _EPOCH else None, "toDate": last}


def _row(hit: Json) -> Json:
    snippet = string(hit.get("content"))[:LONG_SNIPPET]
    return row(hit.get("name"), hit.get("url"), snippet, hit.get("publishedAt") or hit.get("date"))
