"""Serper: Google's results."""

from openclaw_tools.providers import (
    DATE_FILTERS,
    Api,
    Failure,
    Json,
    Provider,
    Reply,
    SearchRequest,
    Usage,
    compact,
    dig,
    google_language,
    google_period,
    native,
    objects,
    reported_usage,
    row,
    with_dates,
    with_sites,
)


class Serper(Provider):
    id = "serper"
    order = 300
    env = ("SERPER_API_KEY", "SERPERDEV_API_KEY")
    key_header = "X-API-KEY"
    base_url = "https://google.serper.dev"
    filters = native("topic", "country", "language", *DATE_FILTERS, "domain_filter")
    checked_against = "recorded replies; no SDK exists, and its errors are from users' reports"

    async def search(self, request: SearchRequest, api: Api) -> Json:
        path, section = ("/news", "news") if request.topic else ("/search", "organic")
        # No `num`: a page has 10 rows anyway, and free accounts are reported to be refused with it.
        body = compact(
            {
                "q": with_dates(with_sites(request), request),
                "gl": request.country and request.country.lower(),
                "hl": google_language(request),
                "tbs": google_period(request),
            }
        )
        try:
            reply = await api.post(path, body)
        except Failure as failure:
            if body["q"] == request.query or "pattern not allowed" not in failure.detail:
                raise
            reply = await api.post(path, body | {"q": request.query})
            api.note(
                "Serper's free plan refuses operators in a query, so its results were filtered afterwards."
            )
        return {"results": [_row(hit) for hit in objects(reply.json(), section)]}

    def check(self, reply: Reply, api: Api) -> None:
        if reply.status == 400 and "not enough credits" in reply.text.lower():
            raise api.failure("quota", reply)

    def usage(self, reply: Reply) -> Usage | None:
        return reported_usage(credits=dig(reply.data, "credits"))


def _row(hit: Json) -> Json:
    return row(hit.get("title"), hit.get("link"), hit.get("snippet"), hit.get("date"), hit.get("source"))
