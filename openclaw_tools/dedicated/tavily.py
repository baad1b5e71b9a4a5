"""`tavily_search` and `tavily_extract`: Tavily with its own arguments."""

import math
from dataclasses import replace

from openclaw_tools.call.arguments import Signature, choice, flag, integer, strings, text
from openclaw_tools.call.filters import FRESHNESS_DAYS, FRESHNESS_SYNONYMS, QUERY
from openclaw_tools.common.json import Json, string
from openclaw_tools.config.domains import read_domain
from openclaw_tools.dedicated.base import DedicatedTool
from openclaw_tools.fetch.delegate import check_delegable
from openclaw_tools.fetch.download import site_guard
from openclaw_tools.fetch.urls import read_url
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import web_url
from openclaw_tools.output.normalizer import prose
from openclaw_tools.output.shapes import Output
from openclaw_tools.providers import Api, SearchRequest
from openclaw_tools.providers.kit.payloads import joined, objects, row
from openclaw_tools.providers.tavily import DEPTHS, MAX_ROWS, ask_tavily, tavily_row
from openclaw_tools.search.payload import read_payload, scrub

_MAX_IMAGES = 20
_MAX_ANSWER = 4000


class TavilySearch(DedicatedTool):
    name = "tavily_search"
    label = provider_id = "tavily"
    signature = Signature(
        query=QUERY,
        search_depth=choice("", *DEPTHS),
        topic=choice("", "general", "news", "finance"),
        max_results=integer(f"1-{MAX_ROWS}", 1, MAX_ROWS, aliases=("count",)),
        include_answer=flag("Add a short answer"),
        time_range=choice("", *FRESHNESS_DAYS, synonyms=FRESHNESS_SYNONYMS),
        include_domains=strings("", read_domain, most=300),
        exclude_domains=strings("", read_domain, most=150),
    )

    def prepare(self, arguments: Json) -> Json:
        body = {"max_results": self.settings.count, **self.narrowed(arguments)}
        return {name: value for name, value in body.items() if value}

    async def run(self, arguments: Json, api: Api) -> Output:
        reply = await ask_tavily(api, arguments)
        hits = objects(reply, "results")
        request = SearchRequest(
            arguments["query"],
            arguments["max_results"],
            freshness=arguments.get("time_range"),
            include=arguments.get("include_domains", ()),
            exclude=arguments.get("exclude_domains", ()),
        )
        summary = prose(scrub(string(reply.get("answer")), api))[:_MAX_ANSWER]
        output = read_payload(
            {"results": [tavily_row(hit) for hit in hits]}, request, api, answer=summary or None
        )
        assert output.kind == "results"
        scores = {web_url(hit.get("url")): _score(hit.get("score")) for hit in hits}
        return replace(
            output, results=tuple(replace(hit, score=scores.get(hit.url)) for hit in output.results)
        )


class TavilyExtract(DedicatedTool):
    name = "tavily_extract"
    label = provider_id = "tavily"
    signature = Signature(
        urls=strings(
            f"1-{MAX_ROWS} pages", read_url, most=MAX_ROWS, required=True, split=r"\s+|,(?=\s*http)"
        ),
        query=text("Return only the chunks that match this"),
        extract_depth=choice("", "basic", "advanced"),
        chunks_per_source=integer("1-5; needs query; 0 for the default", 1, 5),
        include_images=flag(),
    )

    @property
    def default_timeout(self) -> float:
        return 60

    def prepare(self, arguments: Json) -> Json:
        if "chunks_per_source" in arguments and "query" not in arguments:
            raise Failure("bad_request", "chunks_per_source needs query. Add one, or leave it out.")
        for url in arguments["urls"]:
            check_delegable(url, site_guard(self.settings, self.limit))
        return {name: value for name, value in arguments.items() if value}

    async def run(self, arguments: Json, api: Api) -> Output:
        reply = (await api.post("/extract", arguments | {"include_usage": True})).json()
        pages, failed = objects(reply, "results"), objects(reply, "failed_results")
        if not pages:
            reasons = "; ".join(f"{miss.get('url')}: {miss.get('error')}" for miss in failed)
            raise Failure("bad_reply", "No page could be read. Check the URLs, or use web_fetch.", reasons)
        missed = {web_url(miss.get("url")) for miss in failed}
        if unread := tuple(url for url in map(web_url, arguments["urls"]) if url and url in missed):
            api.note(f"These pages could not be read: {' '.join(unread)}")
        include, exclude = self.limit.narrow()
        request = SearchRequest(arguments.get("query", ""), MAX_ROWS, include=include, exclude=exclude)
        return read_payload({"results": list(map(_page_row, pages))}, request, api, failed_urls=unread)


def _score(value: object) -> float | None:
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def _page_row(page: Json) -> Json:
    listed = page["images"][:_MAX_IMAGES] if isinstance(page.get("images"), list) else []
    images = joined([web_url(image) for image in listed])
    return row(
        page.get("title"), page.get("url"), joined([page.get("raw_content"), images and f"Images:\n{images}"])
    )
