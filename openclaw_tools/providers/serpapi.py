"""SerpApi: Google's results. Its key travels in the query string."""

from urllib.parse import quote_plus

from openclaw_tools.providers import (
    DATE_FILTERS,
    Api,
    Json,
    NoResults,
    Provider,
    Reply,
    SearchRequest,
    dig,
    google_language,
    google_period,
    native,
    objects,
    row,
    with_dates,
    with_sites,
)


class SerpApi(Provider):
    id = "serpapi"
    order = 310
    env = ("SERPAPI_API_KEY", "SERPAPI_KEY")
    key_header = ""  # it takes the key in the query string only
    base_url = "https://serpapi.com"
    filters = native("topic", "country", "language", *DATE_FILTERS, "domain_filter")
    checked_against = "recorded replies (not of news); SDK (path and key)"

    async def search(self, request: SearchRequest, api: Api) -> Json:
        params = {
            "engine": "google",
            "q": with_dates(with_sites(request), request),
            "gl": request.country and request.country.lower(),
            "hl": google_language(request),
            "tbs": google_period(request),
            "tbm": request.topic and "nws",
            "api_key": api.key,
        }
        api.secrets.append(quote_plus(api.key))  # as an echo of the URL would spell it
        try:
            reply = await api.get("/search", params)
        except NoResults:
            return {"results": []}
        hits = objects(reply.json(), "news_results" if request.topic else "organic_results")
        return {"results": [_row(hit) for hit in hits]}

    def check(self, reply: Reply, api: Api) -> None:
        if (
            reply.ok
            and dig(reply.data, "error")
            and dig(reply.data, "search_metadata", "status") == "Success"
        ):
            raise NoResults
        if reply.status == 429 and "run out of searches" in reply.text:
            raise api.failure("quota", reply)
        if reply.status == 429:
            advice = "The hourly limit was reached. Try again later, or use another provider."
            raise api.failure("rate_limit", reply, advice, final=True)


def _row(hit: Json) -> Json:
    return row(hit.get("title"), hit.get("link"), hit.get("snippet"), hit.get("date"), hit.get("source"))
