"""Parallel: the Search API, and the key-free MCP server."""

import uuid
from dataclasses import replace

from openclaw_tools.providers import (
    DATE_FILTERS,
    LONG_SNIPPET,
    Api,
    Config,
    Json,
    Option,
    Provider,
    Reply,
    SearchRequest,
    Setup,
    compact,
    dig,
    joined,
    local,
    mcp,
    native,
    objects,
    row,
    with_sites,
)

_MAX_QUERY = 200  # characters of a search query; the objective carries the whole


class Parallel(Provider):
    id = "parallel"
    order = 75
    env = ("PARALLEL_API_KEY",)
    key_header = "x-api-key"
    base_url = "https://api.parallel.ai"
    options = {"mode": Option(choices=("turbo", "fast", "basic", "advanced"))}
    filters = native("country", "freshness", "date_after", "domain_filter") | local("date_before")
    max_query = 5000
    checked_against = "SDK"

    async def search(self, request: SearchRequest, api: Api) -> Json:
        settings = {
            "max_results": request.count,
            "location": request.country and request.country.lower(),
            "excerpt_settings": {"max_chars_per_result": LONG_SNIPPET},
            "source_policy": {
                "after_date": request.earliest,
                "include_domains": request.include,
                "exclude_domains": None if request.include else request.exclude,
            },
        }
        body = {**_question(request), "mode": api.options["mode"], "advanced_settings": settings}
        return _results((await api.post("/v1/search", compact(body))).json())


class ParallelFree(Provider):
    id = "parallel-free"
    plugin = "parallel"
    base_url = "https://mcp.parallel.ai"
    filters = local(*DATE_FILTERS)
    max_query = 5000
    checked_against = "SDK (reply model); documentation only (MCP)"

    def configure(self, setup: Setup, config: Config) -> Setup:
        # The plugin's key and base URL are the paid API's.
        return replace(setup, credential=None, base_url=self.base_url, base_url_source=None)

    async def search(self, request: SearchRequest, api: Api) -> Json:
        session_id = api.state.setdefault("session_id", str(uuid.uuid4()))  # Parallel limits its rate by this
        arguments = {**_question_with_domains(request), "session_id": session_id}
        return _results(await mcp.call_tool(api, "/mcp", "web_search", arguments))

    def check(self, reply: Reply, api: Api) -> None:
        errors = [dig(message, "error", "message") for message in mcp.messages(reply)]
        if reply.status == 429 or "free-tier rate limit" in joined(errors).lower():
            advice = "The free tier's rate limit was reached. Wait some minutes, or set PARALLEL_API_KEY."
            raise api.failure("rate_limit", reply, advice, final=True)


def _question(request: SearchRequest) -> Json:
    return {"objective": request.query, "search_queries": [request.query[:_MAX_QUERY]]}


def _question_with_domains(request: SearchRequest) -> Json:
    """The question with its domains in words and as operators, as the free server has no source policy."""
    wishes = {"Use only sources from": request.include, "Use no sources from": request.exclude}
    sentences = [f"{wish} {', '.join(domains)}." for wish, domains in wishes.items() if domains]
    objective = "\n".join([request.query, *sentences])
    return {
        "objective": objective if len(objective) <= ParallelFree.max_query else request.query,
        "search_queries": [with_sites(request, _MAX_QUERY)[:_MAX_QUERY]],
    }


def _results(reply: Json) -> Json:
    return {"results": [_row(hit) for hit in objects(reply, "results")]}


def _row(hit: Json) -> Json:
    snippet = joined(hit.get("excerpts"), "\n\n")[:LONG_SNIPPET]
    return row(hit.get("title"), hit.get("url"), snippet, hit.get("publish_date"))
