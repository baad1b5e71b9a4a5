"""Each vendor's side of its protocol: given a request and the pages to report, the reply."""

import html
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import quote

import httpx

from openclaw_tools.common.json import Json, dig
from openclaw_tools.providers import FRESHNESS_DAYS, today
from openclaw_tools.testing.library import Page

_QUERY_PATHS = (
    ("q",),
    ("query",),
    ("text_query",),
    ("objective",),
    ("params", "arguments", "objective"),
    ("contents", 0, "parts", 0, "text"),
    ("messages", 0, "content"),
    ("input", 0, "content"),
    ("input",),
)
_COUNT_KEYS = ("count", "max_results", "maximum_number_of_urls", "limit", "numResults", "maxResults")
_DATE_FIELD = re.compile(r'"(?:tbs|df|start|end|\w*(?:date|fresh|range|recency|since)\w*)": "([^"]+)"', re.I)
_OPEN_START = "1970-01-01"
_OPERATORS = re.compile(r"(?: OR)? [(-]?(?:site|after|before):\S+|\nUse (?:only|no) sources from .*")


def fields_of(request: httpx.Request) -> Json:
    """The JSON body, or else the query's parameters."""
    return json.loads(request.content) if request.content else dict(request.url.params)


def question(request: httpx.Request) -> tuple[str, int]:
    """The query, and how many results were asked for."""
    fields = _fields_or_form(request)
    longest = max((value for value in fields.values() if isinstance(value, str)), key=len, default="")
    known = (dig(fields, *path) for path in _QUERY_PATHS)
    query = _OPERATORS.sub("", next((value for value in known if isinstance(value, str)), longest))
    limits = {**fields, **fields.get("advanced_settings", {})}
    return query, int(next(filter(None, map(limits.get, _COUNT_KEYS)), 10))


def dated_for(request: httpx.Request, pages: list[Page]) -> list[Page]:
    """The pages with dates that the request's date filter admits: its first day, or within its period."""
    filters = " ".join(_DATE_FIELD.findall(json.dumps(_fields_or_form(request))))
    if not filters:
        return pages
    named = re.findall(r"\d{4}-\d\d-\d\d", filters)
    named += [f"{y}-{m:0>2}-{d:0>2}" for m, d, y in re.findall(r"(\d\d?)/(\d\d?)/(\d{4})", filters)]
    if day := min(set(named) - {_OPEN_START}, default=None):
        return [replace(page, published=day) for page in pages]
    period = next((days for name, days in FRESHNESS_DAYS.items() if re.search(rf"\bp?{name[0]}", filters)), 1)
    ages = ((today() - date.fromisoformat(page.published)).days % period for page in pages)
    return [replace(p, published=str(today() - timedelta(age))) for p, age in zip(pages, ages, strict=True)]


def _fields_or_form(request: httpx.Request) -> Json:
    try:
        return dict(fields_of(request))
    except (TypeError, ValueError):  # a plugin may send a form
        return dict(httpx.QueryParams(request.content))


def vendor_reply(request: httpx.Request, pages: Sequence[Page]) -> httpx.Response:
    """The reply of the vendor that has the request's path, so that a moved base URL changes nothing."""
    if request.url.path.endswith("/html/"):
        return httpx.Response(200, html=_duckduckgo(pages))
    if request.url.path == "/" and "q" in request.url.params:
        return httpx.Response(200, html='<script>vqd="4-0"</script>')  # the token for DuckDuckGo's news
    if request.url.path.endswith("/mcp"):
        return _mcp(fields_of(request), pages)
    body = _json_reply(request, pages)
    return (
        httpx.Response(200, json=body)
        if body
        else httpx.Response(404, text="The sandbox has no such address.")
    )


def _json_reply(request: httpx.Request, pages: Sequence[Page]) -> Json | None:
    def rows(snippet: str, date: str | None = None, url: str = "url") -> list[Json]:
        return [
            {"title": p.title, url: p.url, snippet: p.snippet} | ({date: p.published} if date else {})
            for p in pages
        ]

    fields, path = fields_of(request), request.url.path
    match path.replace(":", "/").split("/"):
        case [*_, "web", "search"]:
            return {"type": "search", "web": {"results": rows("description", "page_age")}}
        case [*_, "news", "search"]:
            return {"type": "news", "results": rows("description", "page_age")}
        case [*_, "news.js"]:
            return {"results": [row | {"date": _unix_time(row["date"])} for row in rows("excerpt", "date")]}
        case [*_, "llm", "context"]:
            generic = [{"title": p.title, "url": p.url, "snippets": [p.snippet]} for p in pages]
            return {
                "grounding": {"generic": generic},
                "sources": {p.url: {"age": ["", p.published]} for p in pages},
            }
        case [*_, "coding_plan", "search"]:
            return {"organic": rows("snippet", "date", url="link"), "base_resp": {"status_code": 0}}
        case [*_, "tools", "search" | "search_pro"]:
            return {"search_results": rows("snippet", "date")}
        case [*_, "v2", "search"] if fields.get("sources") == ["news"]:
            return {"success": True, "data": {"news": rows("snippet", "date")}}
        case [*_, "v2", "search"]:
            return {"success": True, "data": {"web": rows("description")}}
        case [*_, "search"] if "outputType" in fields:
            found = [{"name": p.title, "url": p.url, "content": p.snippet} for p in pages]
            return {"results": [hit | {"type": "text", "favicon": ""} for hit in found]}
        case [*_, "v1", "search"] if "query" in fields:
            return {"results": {"web": rows("description", "page_age")}}
        case [*_, "v1", "search"]:
            return _parallel(pages)
        case [*_, "search"] if "engine" in fields:
            section = "news_results" if "tbm" in fields else "organic_results"
            return {"search_metadata": {"status": "Success"}, section: rows("snippet", "date", url="link")}
        case [*_, "search" | "news" as endpoint] if request.method == "POST" and "q" in fields:
            return {"news" if endpoint == "news" else "organic": rows("snippet", "date", url="link")}
        case [*_, "web_search"]:
            return {"results": rows("content")}
        case [*_, "search"] if request.method == "GET":
            return {"results": rows("content", "publishedDate"), "unresponsive_engines": []}
        case [*_, "search"] if "numResults" in fields:
            return {"results": [row | {"highlights": [row["text"]]} for row in rows("text", "publishedDate")]}
        case [*_, "search"]:  # Tavily's and Perplexity's requests look the same, so one reply serves both
            both = zip(rows("content", "published_date"), rows("snippet", "date"), strict=True)
            hits = [
                tavily | perplexity | {"score": 1 / rank} for rank, (tavily, perplexity) in enumerate(both, 1)
            ]
            return {
                "id": "sandbox",
                "results": hits,
                "answer": _answer(pages) if fields.get("include_answer") else None,
            }
        case [*_, "generateContent"]:
            chunks = [{"web": {"uri": p.url, "title": p.title}} for p in pages]
            return {
                "candidates": [
                    {
                        "content": {"parts": [{"text": _answer(pages)}]},
                        "groundingMetadata": {"groundingChunks": chunks},
                    }
                ]
            }
        case [*_, "responses"]:
            is_perplexity = "effort" in fields
            return _responses(
                pages, [{"type": "search_results", "results": rows("snippet")}] if is_perplexity else []
            )
        case [*_, "chat", "completions"]:
            return _chat(fields, pages, rows("snippet"))
    return None


def _unix_time(day: str) -> int | None:
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()) if day else None


def _answer(pages: Sequence[Page]) -> str:
    return " ".join(f"{page.snippet} [{rank}]" for rank, page in enumerate(pages[:3], 1))


def _parallel(pages: Sequence[Page]) -> Json:
    rows = [
        {"url": p.url, "title": p.title, "publish_date": p.published, "excerpts": [p.snippet]} for p in pages
    ]
    return {"search_id": "sandbox", "session_id": "sandbox", "results": rows}


def _responses(pages: Sequence[Page], sources: list[Json]) -> Json:
    marks = [] if sources else [{"type": "url_citation", "url": page.url} for page in pages]
    message = {
        "type": "message",
        "content": [{"type": "output_text", "text": _answer(pages), "annotations": marks}],
    }
    return {"status": "completed", "output": [*sources, message]}


def _chat(fields: Json, pages: Sequence[Page], rows: list[Json]) -> Json:
    if "tools" in fields and len(fields["messages"]) == 1:  # Kimi's first round
        call = {
            "id": "call-1",
            "type": "builtin_function",
            "function": {"name": "$web_search", "arguments": "{}"},
        }
        return {
            "choices": [{"finish_reason": "tool_calls", "message": {"content": "", "tool_calls": [call]}}]
        }
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": _answer(pages)}}
    return {"choices": [choice], "citations": [page.url for page in pages], "search_results": rows}


def _mcp(message: Json, pages: Sequence[Page]) -> httpx.Response:
    if "id" not in message:
        return httpx.Response(202)
    opening = message["method"] == "initialize"
    result: Any = {"protocolVersion": "2025-06-18"} if opening else {"structuredContent": _parallel(pages)}
    data = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result})
    headers = {"content-type": "text/event-stream", "mcp-session-id": "sandbox"}
    return httpx.Response(200, text=f"event: message\ndata: {data}\n\n", headers=headers)


def _duckduckgo(pages: Sequence[Page]) -> str:
    blocks = [
        '<div class="result web-result">'
        f'<a class="result__a" href="//duckduckgo.com/l/?uddg={quote(p.url, safe="")}">'
        f"{html.escape(p.title)}</a><span>{html.escape(p.published)}</span>"
        f'<a class="result__snippet">{html.escape(p.snippet)}</a></div>'
        for p in pages
    ]
    return f'<div id="links">{"".join(blocks) or "<div class=no-results></div>"}</div>'
