"""SearXNG, or its ancestor searx, on a host of the user's."""

import re
from dataclasses import replace

from openclaw_tools.providers import (
    FRESHNESS_DAYS,
    LONG_SNIPPET,
    Api,
    Failure,
    Json,
    Option,
    Provider,
    Reply,
    SearchRequest,
    dig,
    distinct,
    iso_date,
    local,
    native,
    objects,
    row,
    today,
    unmarked,
    web_url,
    with_sites,
)

# A word that starts with one of these picks an engine, a language or a timeout, or redirects.
_COMMAND = re.compile(r'(?<!\S)[!:<?][^\s"]*')
_TIMED_ENGINE = re.compile(r"total_\d+_([^;]+);")
_SCRIPT_REGIONS = {"hans": "CN", "hant": "TW"}


class SearXNG(Provider):
    id = "searxng"
    order = 200
    base_url_env = "SEARXNG_BASE_URL"
    options = {"categories": Option(), "language": Option()}
    filters = native("topic", "country", "language", "freshness") | local("date_after", "date_before")
    checked_against = "a real server (Debian's searx); recorded SearXNG replies"

    async def search(self, request: SearchRequest, api: Api) -> Json:
        query = _COMMAND.sub(r'"\g<0>"', request.query)
        categories = request.topic or api.options["categories"]
        params = {
            "q": with_sites(replace(request, query=query)),
            "format": "json",
            "language": _language(request, api),
            "time_range": request.freshness or _covering_range(request),
            "categories": categories,
        }
        wider = [{"q": query}] if request.domain_filter else []  # some engines do not know `site:`
        if categories and not request.topic and "general" not in re.split(r"\s*,\s*", categories):
            wider.append({"categories": "general"})
        for change in [{}, *wider]:
            params |= change
            # The limiter refuses a client that does not accept HTML.
            reply = await api.get("/search", params, {"Accept": "application/json, text/html;q=0.9"})
            if rows := _rows(reply.json(), request, api):
                return {"results": rows}
        _check_empty_reply(reply, api)
        return {"results": []}

    def check(self, reply: Reply, api: Api) -> None:
        if reply.status == 403:
            advice = "The instance does not serve JSON. Add json to search.formats in its settings.yml."
            raise api.failure("auth", reply, advice)
        if reply.status == 429 and "retry-after" not in reply.headers:
            advice = (
                "The instance's limiter refused the request. Turn off server.limiter, or exempt this host."
            )
            raise api.failure("rate_limit", reply, advice, final=True)


def _rows(data: Json, request: SearchRequest, api: Api) -> list[Json]:
    hits = [hit for hit in objects(data, "results") if isinstance(hit.get("title"), str)]
    if not request.topic:
        boxes = [box for box in map(_infobox_row, objects(data, "infoboxes")) if box["url"]]
        return distinct([*boxes, *map(_row, hits)])
    categories = [hit["category"] for hit in hits if hit.get("category")]
    if categories and request.topic not in categories:
        api.note("The instance seems to have no news engine, so these may not be news.")
    return [_row(hit) for hit in hits]


def _check_empty_reply(reply: Reply, api: Api) -> None:
    """Raise for an empty reply if engines failed and none is known to have answered."""
    data = reply.json()
    failed = {str(dig(engine, 0)): str(dig(engine, 1)) for engine in data.get("unresponsive_engines") or ()}
    if not failed:
        return
    if not _any_answered(reply, failed):
        advice = "Nothing was found and engines failed. Try again, or check the instance's engines."
        raise Failure("network", advice, "; ".join(f"{engine}: {why}" for engine, why in failed.items()))
    api.note("Some of the instance's engines did not answer, and the others found nothing.")


def _any_answered(reply: Reply, failed: dict[str, str]) -> bool:
    """Whether an engine answered, mostly by `Server-Timing`, as the body lists only those that failed."""
    if any(map(reply.json().get, ("answers", "corrections", "infoboxes", "suggestions"))):
        return True
    timings = reply.headers.get("server-timing", "")
    timed = _TIMED_ENGINE.findall(timings)
    if "render;" in timings:  # SearXNG names the engines that answered
        return any(engine not in failed for engine in timed)
    # searx times those that failed too, under other names. A suspended engine is routine.
    just_failed = [why for why in failed.values() if "suspended" not in why.lower()]
    return len(timed) > len(just_failed) or not just_failed


def _language(request: SearchRequest, api: Api) -> str | None:
    configured: str | None = api.options["language"]
    if not (request.language or request.country):
        return configured
    language, _, variant = (request.language or configured or "all").lower().partition("-")
    if language in ("all", "auto"):
        api.note("searxng applies a country only together with a language; the search ran without it.")
        return configured
    region = request.country or _SCRIPT_REGIONS.get(variant) or (variant.upper() if len(variant) == 2 else "")
    return f"{language}-{region}" if region else language


def _covering_range(request: SearchRequest) -> str | None:
    if not request.date_after:
        return None
    age = (today() - request.date_after).days
    return next((name for name, days in FRESHNESS_DAYS.items() if age < days), None)


def _row(hit: Json) -> Json:
    published = iso_date(hit.get("publishedDate")) or hit.get("pubdate")
    return row(unmarked(hit["title"]), hit.get("url"), unmarked(hit.get("content")), published)


def _infobox_row(box: Json) -> Json:
    url = web_url(box.get("id")) or dig(box, "urls", 0, "url")
    return row(unmarked(box.get("infobox")), url, unmarked(box.get("content"))[:LONG_SNIPPET])
