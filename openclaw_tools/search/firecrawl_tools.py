"""`firecrawl_search` and `firecrawl_scrape`: Firecrawl with its own arguments."""

from typing import cast

from openclaw_tools.fetch.delegate import delegated_page
from openclaw_tools.fetch.fetcher import EXTRACT_MODE, URL
from openclaw_tools.fetch.paging import MIN_CHARS, window
from openclaw_tools.fetch.policy import check_delegable, fetch_restriction
from openclaw_tools.output.shapes import Output
from openclaw_tools.parameters import Signature, choice, flag, integer, one_of, strings, text
from openclaw_tools.providers import Api, SearchRequest
from openclaw_tools.providers.domains import read_domain
from openclaw_tools.providers.firecrawl import Firecrawl, firecrawl_rows
from openclaw_tools.providers.payloads import Json, compact
from openclaw_tools.search.arguments import QUERY, read_country
from openclaw_tools.search.reading import read_payload
from openclaw_tools.search.vendor import VendorOperation

_TIMEOUT = integer("timeout_seconds", "", 1, 300)
_SCRAPE_CHARS = 50_000


class FirecrawlSearch(VendorOperation):
    name = "firecrawl_search"
    provider_id = "firecrawl"
    signature = Signature(
        QUERY,
        integer("count", "1-100", 1, 100),
        strings("sources", "web, news, images", one_of(("web", "news", "images")), most=3),
        strings("categories", "github, research, pdf", one_of(("github", "research", "pdf")), most=3),
        strings("include_domains", "", read_domain, most=150),
        strings("exclude_domains", "", read_domain, most=150),
        text("tbs", "Time filter, e.g. qdr:w"),
        text("location", "e.g. Germany"),
        text("country", "ISO code, e.g. DE", read=read_country),
        flag("scrape_results", "Add each page's content"),
        _TIMEOUT,
    )

    def prepare(self, arguments: Json) -> Json:
        return {"count": self.context.max_results, **self.narrowed(arguments)}

    async def run(self, arguments: Json, api: Api) -> Output:
        include, exclude = arguments["include_domains"], arguments["exclude_domains"]
        scraped = arguments.get("scrape_results", False)
        body = {
            name: arguments.get(name) for name in ("query", "sources", "categories", "tbs", "location")
        } | {
            "limit": arguments["count"],
            "country": None if arguments.get("country") == "ALL" else arguments.get("country"),
            "includeDomains": include,
            "excludeDomains": None if include else exclude,
            "scrapeOptions": {"formats": ["markdown"]} if scraped else None,
        }
        if "tbs" in arguments and set(arguments.get("sources", ())) - {"web"}:
            api.note("Firecrawl applies tbs to the web source only.")
        rows = firecrawl_rows((await api.post("/v2/search", compact(body))).json(), scraped=scraped)
        count = arguments["count"] * len(arguments.get("sources", ["web"]))  # the limit is for each source
        request = SearchRequest(arguments["query"], count, include=include, exclude=exclude)
        return read_payload({"results": rows}, request, api)


class FirecrawlScrape(VendorOperation):
    name = "firecrawl_scrape"
    provider_id = "firecrawl"
    signature = Signature(
        URL,
        EXTRACT_MODE,
        integer("max_chars", "", MIN_CHARS),
        integer("offset", "Where to continue a page that was cut", 0),
        flag("only_main_content", ""),
        integer("max_age_ms", "Accept Firecrawl's copy up to this age", 0),
        choice("proxy", "", "auto", "basic", "enhanced", "stealth"),
        flag("store_in_cache", "Let Firecrawl keep the page"),
        _TIMEOUT,
    )

    @property
    def default_timeout(self) -> float:
        return float(self.setup.options["scrape"].timeout_seconds) + 5

    @property
    def cache_minutes(self) -> float:
        return self.context.config.fetch.cache_ttl_minutes

    def restriction(self) -> str | None:
        return fetch_restriction(self.context)

    def prepare(self, arguments: Json) -> Json:
        check_delegable(arguments["url"], self.context)
        cap = self.context.config.fetch.max_chars_cap
        return {
            "extract_mode": "markdown",
            **arguments,
            "max_chars": min(arguments.get("max_chars", _SCRAPE_CHARS), cap),
        }

    async def run(self, arguments: Json, api: Api) -> Output:
        url, seconds = arguments["url"], arguments.get("timeout_seconds")
        payload = await cast(Firecrawl, api.setup.provider).fetch(
            url,
            api,
            onlyMainContent=arguments.get("only_main_content"),
            maxAge=arguments.get("max_age_ms"),
            proxy=arguments.get("proxy"),
            storeInCache=arguments.get("store_in_cache"),
            timeout=seconds and 1000 * seconds,
        )
        page = await delegated_page(payload, url, arguments["extract_mode"], api, self.context)
        return window(page, arguments.get("offset", 0), arguments["max_chars"])
