"""Perplexity: the Search API, Sonar chat (direct or through OpenRouter), and the Agent API."""

import re
from dataclasses import replace
from typing import Any

from openclaw_tools.providers import (
    DATE_FILTERS,
    Api,
    Config,
    Failure,
    Json,
    Option,
    Provider,
    Reply,
    SearchRequest,
    Setup,
    Usage,
    answer,
    citations,
    compact,
    dig,
    joined,
    month_first,
    native,
    objects,
    reported_usage,
    row,
    string,
    web_url,
)

_DIRECT = "https://api.perplexity.ai"
_OPENROUTER = "https://openrouter.ai/api/v1"
_MAX_DOMAINS = 20
_COMMON = native("country", *DATE_FILTERS, "domain_filter")
_BUDGETS = native("max_tokens", "max_tokens_per_page")
_RETIRED = 'Sonar chat is retired. Use mode "search" or "agent".'


class _Retired(Failure):
    """Perplexity's refusal of Sonar chat."""


class Perplexity(Provider):
    id = "perplexity"
    order = 50
    env = ("PERPLEXITY_API_KEY", "OPENROUTER_API_KEY")
    base_url = _DIRECT
    options = {"mode": Option(choices=("search", "chat", "agent")), "model": Option()}
    filters = _COMMON | native("language") | _BUDGETS
    max_query = 8192
    checked_against = "recorded replies; SDK (Search API)"

    def configure(self, setup: Setup, config: Config) -> Setup:
        key, source = (setup.credential.secret, setup.credential.source) if setup.credential else ("", "")
        routed = source == "OPENROUTER_API_KEY" or (source not in self.env and _is_openrouter(key))
        base_url = _OPENROUTER if routed and not setup.base_url_source else setup.base_url
        model = setup.options["model"]
        mode = setup.options["mode"] or ("chat" if routed or model or setup.base_url_source else "search")
        setup = replace(setup, base_url=base_url, options={"mode": mode})
        if mode == "search":
            return setup
        if mode == "agent":
            return replace(setup, kind="answer", filters=_COMMON | _BUDGETS)
        direct = f"{base_url}/".startswith(f"{_DIRECT}/")
        model = model or "perplexity/sonar-pro"
        options = {
            "mode": mode,
            "direct": direct,
            "model": model.removeprefix("perplexity/") if direct else model,
        }
        # No gateway is known to forward the other filters, and none may be dropped unseen.
        filters = _COMMON | native("language") if direct else native("freshness")
        return replace(setup, kind="answer", options=options, filters=filters)

    async def search(self, request: SearchRequest, api: Api) -> Json:
        source = api.setup.credential and api.setup.credential.source
        if _is_openrouter(api.key) and api.setup.base_url == _DIRECT and source not in self.env:
            raise Failure(
                "auth", f"{source} is an OpenRouter key. Set {self.section}.baseUrl to {_OPENROUTER}."
            )
        mode = api.options["mode"]
        # Rows can be checked against exclusions here, but an answer cannot.
        if mode == "search":
            request = replace(request, exclude=() if request.include else request.exclude[:_MAX_DOMAINS])
        if (request.include and request.exclude) or len(request.include or request.exclude) > _MAX_DOMAINS:
            advice = f"perplexity takes at most {_MAX_DOMAINS} domains, all allowed or all excluded."
            raise Failure("bad_request", advice)
        if mode == "search":
            return await _search(request, api)
        if mode == "chat":
            try:
                return await _chat(request, api)
            except Failure as failure:
                if not (api.options["direct"] and isinstance(failure, _Retired)):
                    raise
            api.note("Sonar chat is retired; Perplexity's Agent API answered instead.")
            if request.language:
                api.unlisted("language", request.language)
        return await _agent(request, api)

    def check(self, reply: Reply, api: Api) -> None:
        kind = dig(reply.data, "error", "type")
        if kind == "insufficient_quota":
            raise api.failure("quota", reply)
        if kind == "chat_completions_not_available":
            raise _Retired(**vars(api.failure("bad_request", reply, _RETIRED)))

    def usage(self, reply: Reply) -> Usage | None:
        cost = dig(reply.data, "usage", "cost")  # Perplexity itemizes it, and OpenRouter gives a number
        dollars = cost.get("total_cost") if isinstance(cost, dict) else cost
        return reported_usage(tokens=dig(reply.data, "usage", "total_tokens"), cost_usd=dollars)


def _is_openrouter(key: object) -> bool:
    return string(key).lower().startswith("sk-or-")


def _filters(request: SearchRequest) -> Json:
    return {
        "search_domain_filter": request.include or request.domain_filter,
        "search_recency_filter": request.freshness,
        "search_after_date_filter": month_first(request.date_after),
        "search_before_date_filter": month_first(request.date_before),
        "search_language_filter": request.base_language and [request.base_language],
    }


def _budgets(request: SearchRequest) -> Json:
    return {"max_tokens": request.max_tokens, "max_tokens_per_page": request.max_tokens_per_page}


async def _search(request: SearchRequest, api: Api) -> Json:
    body = {"query": request.query, "max_results": request.count, "country": request.country}
    reply = (await api.post("/search", compact(body | _filters(request) | _budgets(request)))).json()
    hits = objects(reply, "results")
    return {"results": [row(h.get("title"), h.get("url"), h.get("snippet"), h.get("date")) for h in hits]}


async def _chat(request: SearchRequest, api: Api) -> Json:
    body = {
        "model": api.options["model"],
        "messages": [{"role": "user", "content": request.query}],
        "web_search_options": {"user_location": {"country": request.country}},
    }
    reply = (await api.post("/chat/completions", compact(body | _filters(request)))).json()
    marks = [
        mark for choice in objects(reply, "choices") for mark in objects(choice, "message", "annotations")
    ]
    annotated = [mark.get("url_citation") or mark for mark in marks if mark.get("type") == "url_citation"]
    titles = {string(s.get("url")): s.get("title") for s in [*annotated, *objects(reply, "search_results")]}
    urls = reply.get("citations") or [source.get("url") for source in annotated] or list(titles)
    choice = dig(reply, "choices", 0)
    sources = [(url, titles.get(string(url))) for url in urls]
    return _renumbered_answer(
        string(dig(choice, "message", "content")), sources, cut=dig(choice, "finish_reason") == "length"
    )


async def _agent(request: SearchRequest, api: Api) -> Json:
    filters = _filters(replace(request, language=None))
    tool = {"type": "web_search", "filters": filters, "user_location": {"country": request.country}}
    body = {"effort": "fast", "input": request.query, "tools": [compact(tool | _budgets(request))]}
    reply = (await api.post("/v1/responses", body)).json()
    if reply.get("status") not in (None, "completed"):
        raise Failure(
            "bad_reply", "Perplexity's agent did not finish. Try again.", f"Status: {reply['status']}"
        )
    items = objects(reply, "output")
    parts = [part for item in items if item.get("type") == "message" for part in objects(item, "content")]
    hits = [hit for item in items if item.get("type") == "search_results" for hit in objects(item, "results")]
    return _renumbered_answer(
        joined([part.get("text") for part in parts]), [(h.get("url"), h.get("title")) for h in hits]
    )


def _renumbered_answer(text: str, sources: list[tuple[Any, Any]], cut: bool = False) -> Json:
    """An answer whose marks, such as [2], are renumbered to follow the sources that are kept."""
    cited = citations(sources)
    marks = {citation["url"]: f"[{rank}]" for rank, citation in enumerate(cited, 1)}
    moved = {f"[{rank}]": marks.get(web_url(url), "") for rank, (url, _) in enumerate(sources, 1)}
    return answer(re.sub(r"\[\d+\]", lambda mark: moved.get(mark[0], mark[0]), text), cited, cut=cut)
