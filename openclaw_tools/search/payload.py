"""From a provider's payload to an output: scrub, filter, normalize."""

import time
from dataclasses import replace
from typing import Any

from openclaw_tools.call.filters import DATE_FILTERS
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import host_of, web_url, within
from openclaw_tools.output.normalizer import MAX_CITATIONS, plain_json, row_url, shape
from openclaw_tools.output.redaction import mask_whole, redact
from openclaw_tools.output.sanitize import strip_controls
from openclaw_tools.output.shapes import InlineCitation, SearchAnswer, SearchOutput
from openclaw_tools.providers.kit.api import Api
from openclaw_tools.providers.kit.payloads import counted, within_dates, without_misdated
from openclaw_tools.providers.kit.request import SearchRequest


def read_payload(payload: object, request: SearchRequest, api: Api, **extra: Any) -> SearchOutput:
    """The output for a provider's payload. `extra` sets fields of a successful one."""
    data = scrub(payload, api)
    if isinstance(data, dict) and isinstance(data.get("results"), list) and _are_rows(data["results"]):
        data["results"] = _select(data["results"], request, api)
    if request.domain_filter and isinstance(data, dict) and isinstance(data.get("citations"), list):
        data["citations"] = _admitted_citations(data["citations"], request, api)
    extra |= {"took_ms": round(1000 * (time.monotonic() - api.started)), "notes": tuple(api.notes)}
    output = shape(data, provider=api.setup.provider.id, query=request.query, max_rows=request.count, **extra)

    if output.kind == "error":
        return replace(output, detail=redact(output.detail, api.secrets))
    if output.kind != "results" and (unmet := local_filters(request, api)):
        raise Failure("bad_reply", f"The reply has no rows, so {unmet[0]} cannot be enforced.")
    if output.kind == "answer" and data.get("inlineCitations") and isinstance(payload, dict):
        return _with_spans(output, data["inlineCitations"], payload["content"])
    return output


def scrub(payload: object, api: Api) -> Any:
    """A copy without control characters, and without the key if the vendor echoed it."""
    try:
        return plain_json(payload, lambda text: mask_whole(strip_controls(text), api.secrets))
    except TypeError as error:
        raise Failure(
            "bad_reply", "The provider returned a value that JSON cannot hold.", str(error)
        ) from None


def local_filters(request: SearchRequest, api: Api) -> list[str]:
    return [
        name for name, how in api.setup.filters.items() if how == "local" and getattr(request, name, None)
    ]


def _are_rows(items: list[Any]) -> bool:
    """Whether a list holds search results. A third party's list of something else passes whole, as raw."""
    return any(
        isinstance(item, dict) and "url" in item and isinstance(item.get("title"), str) for item in items
    )


def _select(items: list[Any], request: SearchRequest, api: Api) -> list[dict[str, Any]]:
    usable = [(row, url) for row in items if (url := row_url(row))]
    if not usable:
        advice = "None of the results has a usable address. Try again, or use another provider."
        raise Failure("bad_reply", advice)
    if len(usable) < min(len(items), request.count):
        api.note("Results with no usable address were left out.")
    rows = [row for row, url in usable if _admits(request, url)]
    if len(rows) < min(len(usable), request.count):
        api.note(f"The domain filter dropped {counted(len(usable) - len(rows), 'result')}.")
    is_local = not set(DATE_FILTERS).isdisjoint(local_filters(request, api))
    rows = within_dates(rows, request, api) if is_local else without_misdated(rows, request, api)
    return rows[: request.count]


def _admitted_citations(items: list[Any], request: SearchRequest, api: Api) -> list[Any]:
    urls = (web_url(item.get("url") if isinstance(item, dict) else item) for item in items)
    kept = [item for item, url in zip(items, urls, strict=True) if not url or _admits(request, url)]
    if len(kept) < len(items):
        api.note("The answer also cites pages outside the domains; those are left out of its sources.")
    return kept


def _admits(request: SearchRequest, url: str) -> bool:
    if not (request.include or request.exclude):
        return True
    host = host_of(url)
    return (not request.include or within(host, request.include)) and not within(host, request.exclude)


def _with_spans(answer: SearchAnswer, spans: list[dict[str, Any]], original: str) -> SearchAnswer:
    """The answer with its inline citations, if our text is the vendor's, into which their offsets count."""
    if answer.content != original.rstrip():
        return answer
    inline = [
        InlineCitation(span["start_index"], span["end_index"], url)
        for span in spans
        if (url := web_url(span.get("url")))
        and 0 <= span.get("start_index", -1) <= span.get("end_index", -1) <= len(answer.content)
    ]
    return replace(answer, inline_citations=tuple(inline[:MAX_CITATIONS]))
