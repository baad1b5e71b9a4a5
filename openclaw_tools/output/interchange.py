"""The `to_dict` view: OpenClaw's JSON shapes."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, cast

from openclaw_tools.common.json import Json
from openclaw_tools.output.envelope import FETCH, wrap

if TYPE_CHECKING:
    from openclaw_tools.output.shapes import (
        BaseOutput,
        FetchResult,
        Output,
        SearchAnswer,
        SearchResult,
        SearchResults,
    )


def to_dict(base: BaseOutput) -> Json:
    output = cast("Output", base)
    match output.kind:
        case "results":
            rows = [_row(row) for row in output.results]
            failed = [{"url": url} for url in output.failed_urls]
            extras = {"answer": _prose(output.answer), "failedResults": failed or None}
            return _search(output, "web_search", len(rows), results=rows, **extras)
        case "answer":
            return _answer(output)
        case "page":
            return _page(output)
        case "raw":
            return {"kind": "raw", "provider": output.provider, "data": copy.deepcopy(output.data)}
        case "error":
            return _present(
                kind="error",
                provider=output.provider,
                error=output.error,
                message=wrap(output.message),
                docs=output.docs,
            )


def _present(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _prose(text: str | None) -> str | None:
    return text and wrap(text)


def _search(output: SearchResults | SearchAnswer, source: str, count: int | None = None, **body: Any) -> Json:
    return _present(
        kind=output.kind,
        provider=output.provider,
        query=output.query,
        count=count,
        tookMs=output.took_ms,
        **body,
        externalContent={"untrusted": True, "source": source, "wrapped": True, "provider": output.provider},
        cached=output.cached or None,
        truncated=output.truncated or None,
    )


def _row(row: SearchResult) -> Json:
    return _present(
        title=wrap(row.title),
        url=row.url,
        snippet=_prose(row.snippet),
        published=row.published,
        siteName=_prose(row.site_name),
        score=row.score,
    )


def _answer(answer: SearchAnswer) -> Json:
    citations = [_present(url=citation.url, title=_prose(citation.title)) for citation in answer.citations]
    spans = [
        {"start_index": span.start_index, "end_index": span.end_index, "url": span.url}
        for span in answer.inline_citations
    ]
    return _search(
        answer,
        answer.source,
        content=wrap(answer.content),
        citations=citations if answer.lists_citations else None,
        inlineCitations=spans if spans and answer.source == "x_search" else None,
    )


def _page(page: FetchResult) -> Json:
    text = wrap(page.text, FETCH)
    provider = None if page.provider == "web_fetch" else page.provider
    return _present(
        kind="page",
        url=page.url,
        finalUrl=page.final_url,
        contentType=page.content_type,
        status=page.status,
        title=wrap(page.title, FETCH) or None,
        extractMode="text" if page.extract_mode == "text" else "markdown",  # OpenClaw has no "full"
        extractor=page.extractor,
        externalContent=_present(untrusted=True, source="web_fetch", wrapped=True, provider=provider),
        truncated=page.truncated,
        length=len(text),
        rawLength=page.raw_length,
        nextOffset=page.next_offset,
        fetchedAt=page.fetched_at,
        tookMs=page.took_ms,
        text=text,
        warning=page.warning and wrap(page.warning, FETCH),
        cached=page.cached or None,
    )
