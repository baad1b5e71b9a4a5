"""Firecrawl: search, with a key or without, and scraping for `web_fetch`."""

import asyncio
import re
from dataclasses import replace
from typing import Any

from openclaw_tools.config.settings import FIRECRAWL_FETCH_SECTION, FirecrawlFetchSettings
from openclaw_tools.net.messages import origin_of
from openclaw_tools.providers import (
    DATE_FILTERS,
    LONG_SNIPPET,
    Api,
    Config,
    Failure,
    Json,
    Provider,
    Reason,
    Reply,
    SearchRequest,
    Setup,
    Usage,
    compact,
    dig,
    google_period,
    iso_date,
    native,
    objects,
    reported_usage,
    row,
    string,
    within_dates,
)
from openclaw_tools.providers.kit.base_url import BaseUrl
from openclaw_tools.providers.kit.replies import reason_for_status

_ROW_LISTS = """
    data.web data.news data.images data.research data.developer data.results data.data data
    results web.results
""".split()
_PAPER_SITES = {
    "arxiv": "https://arxiv.org/abs/",
    "doi": "https://doi.org/",
    "pmcid": "https://pmc.ncbi.nlm.nih.gov/articles/",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov/",
}
_MAX_SECONDS = 300
_ROWS_PER_PRICE = 10
_ACCOUNT_STATUSES = (401, 402, 429)
_DAILY_LIMITS = ("requests", "credits")
_USE_A_KEY = "Set FIRECRAWL_API_KEY, and use the provider firecrawl."


class Firecrawl(Provider):
    id = "firecrawl"
    plugin = "firecrawl"
    order: int | None = 60
    env: tuple[str, ...] = ("FIRECRAWL_API_KEY",)
    base_url = "https://api.firecrawl.dev"
    base_url_env = "FIRECRAWL_BASE_URL"
    filters = native("topic", "country", "language", *DATE_FILTERS, "domain_filter")
    max_query = 500
    checked_against = "recorded replies; SDK; server source"

    @property
    def key_sources(self) -> tuple[str, ...]:
        return (f"{FIRECRAWL_FETCH_SECTION}.apiKey", *super().key_sources)

    @property
    def base_url_sources(self) -> tuple[str, ...]:
        return (f"{self.section}.baseUrl", f"{FIRECRAWL_FETCH_SECTION}.baseUrl", "FIRECRAWL_BASE_URL")

    def configure(self, setup: Setup, config: Config) -> Setup:
        origin = "/".join(BaseUrl.of(setup).url.split("/")[:3])
        own = origin_of(f"{origin}/").host == "api.firecrawl.dev"
        scrape = config.section(FirecrawlFetchSettings, FIRECRAWL_FETCH_SECTION)
        return replace(setup, base_url=origin, private_only=not own, options={"scrape": scrape})

    async def search(self, request: SearchRequest, api: Api) -> Json:
        dated_news = request.topic and google_period(request)  # `tbs` does not filter news
        body = {
            "query": request.query,
            "limit": _ROWS_PER_PRICE if dated_news else request.count,
            "sources": request.topic and [request.topic],
            "country": request.country,
            "lang": request.base_language,
            "tbs": google_period(request),
            "includeDomains": request.include,
            "excludeDomains": None if request.include else request.exclude,
        }
        try:
            rows = await search_firecrawl(api, body)
        except Failure as failure:
            if not (request.language and failure.status == 400):
                raise
            rows = await search_firecrawl(api, body | {"lang": None})  # newer servers refuse it
            api.unlisted("language", request.language)
        return {"results": within_dates(rows, request, api) if dated_news else rows}

    async def fetch(self, url: str, api: Api, **overrides: Any) -> Json:
        settings: FirecrawlFetchSettings = api.options["scrape"]
        body = {
            "url": url,
            "formats": ["markdown"],
            "onlyMainContent": settings.only_main_content,
            "timeout": min(1000 * settings.timeout_seconds, _milliseconds_left(api)),
            "maxAge": settings.max_age_ms,
            "proxy": "auto",
            "storeInCache": not api.options.get("unasked"),
        }
        reply = (await api.post("/v2/scrape", body | compact(overrides))).json()
        facts = {
            key: dig(value, 0) if isinstance(value, list) else value
            for key, value in (dig(reply, "data", "metadata") or {}).items()
        }
        if not 200 <= (status := int(facts.get("statusCode") or 200)) < 300:
            advice = f"The page answered Firecrawl with HTTP {status}."
            raise Failure(reason_for_status(status), advice, status=status)
        return {
            "text": dig(reply, "data", "markdown"),
            "title": facts.get("title"),
            "finalUrl": facts.get("url") or facts.get("sourceURL"),
            "status": status,
            "contentType": facts.get("contentType"),
            "warning": dig(reply, "data", "warning") or reply.get("warning"),
        }

    def check(self, reply: Reply, api: Api) -> None:
        code = string(dig(reply.data, "code"))
        if code.startswith("SCRAPE_") and reply.status not in _ACCOUNT_STATUSES:  # the page's fault
            reason: Reason = "timeout" if code == "SCRAPE_TIMEOUT" else "bad_reply"
            raise api.failure(
                reason, reply, "Firecrawl could not read the page. Try another source.", final=True
            )
        if not api.key and (reply.status == 401 or (reply.status == 403 and "IP address" in reply.text)):
            advice = "Without a key, Firecrawl refuses IPv6 and many cloud, VPN and proxy addresses."
            raise api.failure("auth", reply, f"{advice} {_USE_A_KEY}")
        keyless_wait = not api.key and dig(reply.data, "retry_after_seconds")
        if reply.status == 429 and (dig(reply.data, "reason") in _DAILY_LIMITS or keyless_wait):
            raise api.failure("quota", reply, f"The daily limit without a key is used up. {_USE_A_KEY}")
        if reply.status == 429:
            asked = re.search(r"retry after (\d+)s", reply.text, re.IGNORECASE)
            raise api.failure("rate_limit", reply, final=not api.key, wait=int(asked[1]) if asked else None)

    def usage(self, reply: Reply) -> Usage | None:
        scrape = dig(reply.data, "data", "metadata", "creditsUsed")
        return reported_usage(credits=dig(reply.data, "creditsUsed") if scrape is None else scrape)


class FirecrawlFree(Firecrawl):
    id = "firecrawl-free"
    order = None
    env = ()

    def configure(self, setup: Setup, config: Config) -> Setup:
        return replace(super().configure(setup, config), credential=None)


async def search_firecrawl(api: Api, body: Json) -> list[Json]:
    """Send a search, and return the rows of all its sources."""
    reply = (await api.post("/v2/search", compact(body | {"timeout": _milliseconds_left(api)}))).json()
    lists = (dig(reply, *path.split(".")) for path in _ROW_LISTS)
    scraped = bool(body.get("scrapeOptions"))
    rows = [_row(hit, scraped) for found in lists if isinstance(found, list) for hit in objects(found)]
    sections = reply["data"] if isinstance(reply.get("data"), dict) else {}
    others = [found for name, found in sections.items() if isinstance(found, list) and name != "tools"]
    if (rows or any(others)) and not any(result["url"] for result in rows):
        advice = "Firecrawl's results have a form that is not known. Search without categories, or update."
        raise Failure("bad_reply", advice, f"Sections: {', '.join(sections)}")
    return rows


def _milliseconds_left(api: Api) -> int:
    """The time left as Firecrawl's own `timeout`, so that it stops spending when we stop waiting."""
    seconds = api.deadline - asyncio.get_running_loop().time()
    return 1000 * max(1, min(int(seconds), _MAX_SECONDS))


def _paper_url(hit: Json) -> str | None:
    """The address of a row of the research index, which has only an id such as `arxiv:2105.05233`."""
    kind, _, name = string(hit.get("primaryId")).partition(":")
    return _PAPER_SITES[kind] + name if kind in _PAPER_SITES else None


def _row(hit: Json, scraped: bool) -> Json:
    facts = hit["metadata"] if isinstance(hit.get("metadata"), dict) else {}
    url = hit.get("url") or hit.get("sourceURL") or facts.get("sourceURL") or _paper_url(hit)
    snippet = string(hit.get("description") or hit.get("snippet") or hit.get("abstract"))[:LONG_SNIPPET]
    if scraped and hit.get("markdown"):
        snippet = f"{snippet}\n\n{hit['markdown']}"
    dates = (
        *map(hit.get, ("publishedDate", "published", "date")),
        *map(facts.get, ("publishedTime", "publishedDate")),
    )
    result = row(hit.get("title") or facts.get("title"), url, snippet, next(filter(iso_date, dates), None))
    return result | {"siteName": string(result["siteName"]).removeprefix("www.")}
