"""Tavily."""

from openclaw_tools.call.locales import COUNTRY_NAMES
from openclaw_tools.providers import (
    DATE_FILTERS,
    Api,
    Json,
    Option,
    Provider,
    Reply,
    SearchRequest,
    Usage,
    compact,
    day_after,
    dig,
    native,
    objects,
    reported_usage,
    row,
    within_dates,
)

_FAST_DEPTHS = ("fast", "ultra-fast")
DEPTHS = ("basic", "advanced", *_FAST_DEPTHS)
MAX_ROWS = 20
_MAX_EXCLUDED = 150


class Tavily(Provider):
    id = "tavily"
    order = 70
    env = ("TAVILY_API_KEY",)
    base_url = "https://api.tavily.com"
    base_url_env = "TAVILY_BASE_URL"
    options = {"search_depth": Option(choices=DEPTHS)}
    filters = native("topic", "country", "language", *DATE_FILTERS, "domain_filter")
    checked_against = "recorded replies; SDK"

    async def search(self, request: SearchRequest, api: Api) -> Json:
        body = {
            "query": request.query,
            "max_results": request.count,
            "topic": request.topic,
            "country": _country(request, api),
            "language": request.base_language,
            "filter_by_language": request.language and True,
            "time_range": request.freshness,
            "start_date": request.date_after,
            "end_date": request.date_before,
            "include_domains": request.include,
            "exclude_domains": request.exclude,
        }
        if body["country"] and api.options["search_depth"] in _FAST_DEPTHS:
            body["search_depth"] = "basic"  # which costs the same
            api.note("tavily takes no country at its fast depths; the search ran at search_depth basic.")
        one_day = request.date_after if request.date_after == request.date_before else None
        if one_day:  # Tavily is reported to refuse equal dates
            body |= {"end_date": day_after(one_day), "max_results": MAX_ROWS}
        rows = [tavily_row(hit) for hit in objects(await ask_tavily(api, body), "results")]
        return {"results": within_dates(rows, request, api) if one_day else rows}

    def check(self, reply: Reply, api: Api) -> None:
        if reply.status in (432, 433):
            raise api.failure("quota", reply)

    def usage(self, reply: Reply) -> Usage | None:
        return reported_usage(credits=dig(reply.data, "usage", "credits"))


async def ask_tavily(api: Api, body: Json) -> Json:
    """Send a search, and ask for the dates and the cost, which Tavily otherwise leaves out."""
    defaults = {
        "search_depth": api.options["search_depth"],
        "include_published_date": True,
        "include_usage": True,
    }
    excluded = body.get("exclude_domains", ())[:_MAX_EXCLUDED]  # the core applies the rest
    return (await api.post("/search", compact(defaults | body | {"exclude_domains": excluded}))).json()


def tavily_row(hit: Json) -> Json:
    return row(hit.get("title"), hit.get("url"), hit.get("content"), hit.get("published_date"))


def _country(request: SearchRequest, api: Api) -> str | None:
    if not request.country:
        return None
    if request.topic:
        api.note("tavily applies no country to news; the search ran without it.")
        return None
    if request.country not in COUNTRY_NAMES:
        api.unlisted("country", request.country)
    return COUNTRY_NAMES.get(request.country)
