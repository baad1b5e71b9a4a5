"""`firecrawl_search` and `firecrawl_scrape`: Firecrawl with its own arguments."""

from collections.abc import Awaitable
from dataclasses import replace
from functools import partial
from typing import Any, cast

from openclaw_tools.call.arguments import (
    ANY,
    Parameter,
    Reader,
    Signature,
    choice,
    flag,
    integer,
    one_of,
    strings,
    text,
)
from openclaw_tools.call.call import Call
from openclaw_tools.call.filters import QUERY
from openclaw_tools.call.locales import read_country
from openclaw_tools.call.steps import Plan, run
from openclaw_tools.common.json import Json
from openclaw_tools.config.domains import read_domain
from openclaw_tools.dedicated.base import DedicatedTool
from openclaw_tools.fetch.delegate import check_delegable, delegated_page
from openclaw_tools.fetch.download import site_guard
from openclaw_tools.fetch.paging import MIN_CHARS, window
from openclaw_tools.fetch.web_fetch import EXTRACT_MODE, URL
from openclaw_tools.host.loop import await_on_loop
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import FetchResult, Output
from openclaw_tools.providers import Api, SearchRequest
from openclaw_tools.providers.firecrawl import Firecrawl, search_firecrawl
from openclaw_tools.search.payload import read_payload

_TIMEOUT = integer("0 for the default", 1, 300)
_SCRAPE_CHARS = 50_000
_CATEGORIES = ("developer", "research", "pdf", "gov")
_OWN_INDEXES = {"developer", "gov"}
_WINDOW_ARGUMENTS = ("offset", "max_chars", "timeout_seconds")


def _switch(description: str) -> Parameter:
    """A flag whose default may be true, so that `false` cannot stand for "not set"."""
    read = flag().read
    return Parameter(choice(description, "true", "false").schema, lambda value: _unless_any(value, read))


def _unless_any(value: Any, read: Reader = str) -> Any:
    return None if str(value).strip().lower() == ANY else read(value)


class FirecrawlSearch(DedicatedTool):
    name = "firecrawl_search"
    label = provider_id = "firecrawl"
    signature = Signature(
        query=QUERY,
        count=integer("1-100", 1, 100, aliases=("max_results",)),
        sources=strings("web, news, images", one_of(("web", "news", "images")), most=3),
        categories=strings(
            "research, pdf; or only developer; or only gov", one_of(_CATEGORIES, {"github": "github"}), most=4
        ),
        include_domains=strings("", read_domain, most=150),
        exclude_domains=strings("", read_domain, most=150),
        tbs=text("Time filter, e.g. qdr:w", read=_unless_any),
        location=text("e.g. Germany", read=_unless_any),
        country=text("ISO code, e.g. DE", read=read_country),
        scrape_results=flag("Add each page's content"),
        timeout_seconds=_TIMEOUT,
    )

    def prepare(self, arguments: Json) -> Json:
        return {"count": self.settings.count, **self.narrowed(arguments)}

    async def run(self, arguments: Json, api: Api) -> Output:
        include, exclude = arguments["include_domains"], arguments["exclude_domains"]
        # Firecrawl has replaced `github` with `developer`.
        categories = sorted({name.replace("github", "developer") for name in arguments.get("categories", ())})
        if len(categories) > 1 and _OWN_INDEXES.intersection(categories):
            raise Failure("bad_request", "The categories developer and gov must each stand alone. Keep one.")
        body = {name: arguments.get(name) for name in ("query", "sources", "tbs", "location")} | {
            "categories": categories,
            "limit": arguments["count"],
            "country": None if arguments.get("country") == "ALL" else arguments.get("country"),
            "includeDomains": include,
            "excludeDomains": None if include else exclude,
            "scrapeOptions": {"formats": ["markdown"]} if arguments.get("scrape_results") else None,
        }
        if "tbs" in arguments and set(arguments.get("sources", ())) - {"web"}:
            api.note("Firecrawl applies tbs to the web source only.")
        rows = await search_firecrawl(api, body)
        count = arguments["count"] * len(arguments.get("sources", ["web"]))  # the limit is for each source
        request = SearchRequest(arguments["query"], count, include=include, exclude=exclude)
        return read_payload({"results": rows}, request, api)


class FirecrawlScrape(DedicatedTool):
    name = "firecrawl_scrape"
    label = provider_id = "firecrawl"
    signature = Signature(
        url=URL,
        extract_mode=EXTRACT_MODE,
        max_chars=integer("", MIN_CHARS),
        offset=integer("Where to continue a page that was cut", 0),
        only_main_content=_switch(""),
        max_age_ms=integer("Accept Firecrawl's copy up to this age; -1 for the default", 0),
        proxy=choice("", "auto", "basic", "enhanced", "stealth"),
        store_in_cache=_switch("Let Firecrawl keep the page"),
        timeout_seconds=_TIMEOUT,
    )

    @property
    def default_timeout(self) -> float:
        return float(self.setup.options["scrape"].timeout_seconds) + 5

    @property
    def cache_minutes(self) -> float:
        return self.settings.config.fetch.cache_ttl_minutes

    def prepare(self, arguments: Json) -> Json:
        check_delegable(arguments["url"], site_guard(self.settings, self.limit))
        cap = self.settings.config.fetch.max_chars_cap
        return {
            "extract_mode": "markdown",
            **arguments,
            "max_chars": min(arguments.get("max_chars", _SCRAPE_CHARS), cap),
        }

    def plan_request(self, call: Call, arguments: Json) -> Plan[Output]:
        """Each window has its own entry, and all are cut from one more, so that a page is paid for once."""
        plan = super().plan_request(call, arguments)
        whole_page = replace(
            plan,
            name=self.entry_name(call, {k: v for k, v in arguments.items() if k not in _WINDOW_ARGUMENTS}),
            cut=partial(window, offset=arguments.get("offset", 0), max_chars=arguments["max_chars"]),
        )

        def produce(call: Call) -> Awaitable[Output]:
            return await_on_loop(run(call.child(), replace(whole_page, timeout=call.seconds_left)))

        return replace(plan, produce=produce)

    async def run(self, arguments: Json, api: Api) -> FetchResult:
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
        return await delegated_page(
            payload, url, arguments["extract_mode"], api, site_guard(self.settings, self.limit)
        )
