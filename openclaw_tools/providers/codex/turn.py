"""Read one Codex turn: its answer, its sources, and whether it really searched."""

import re
from collections.abc import Iterable

from openclaw_tools.providers import (
    Failure,
    Json,
    Reason,
    answer,
    citations,
    dig,
    joined,
    objects,
    string,
)
from openclaw_tools.providers.kit.replies import reason_for_status

_LINK = re.compile(r"https?://(?:[^\s<>()\[\]\"`\u3000-\u303f\uff00-\uff20]|\([^\s()]*\))+(?<![.,;:!?*'])")
_REASONS: dict[str, Reason] = {
    "unauthorized": "auth",
    "usageLimitExceeded": "quota",
    "apiKeySpendLimitExceeded": "quota",
    "projectSpendLimitExceeded": "quota",
    "organizationSpendLimitExceeded": "quota",
    "rateLimitExceeded": "rate_limit",
    "serverOverloaded": "network",
    "internalServerError": "network",
    "badRequest": "bad_request",
    "modelNotFound": "bad_request",
}
_ADVICE: dict[Reason, str] = {
    "auth": "Codex's sign-in was refused. Run `codex login`, or check api_key.",
    "quota": "Codex's usage limit is reached. Wait for it to reset, or use another provider.",
    "bad_request": "Codex's request was refused. Change the query, or the model option.",
}


def cited_in(items: Iterable[object]) -> list[tuple[object, object]]:
    """The URL and title of each citation in the output items of a Responses reply."""
    parts = (part for item in items if dig(item, "type") == "message" for part in objects(item, "content"))
    marks = (mark for part in parts for mark in objects(part, "annotations"))
    return [(mark.get("url"), mark.get("title")) for mark in marks if mark.get("type") == "url_citation"]


def read_turn(turn: Json, items: list[Json], raw_items: list[Json]) -> Json:
    """A turn's answer, from Codex's `items` and the model's `raw_items`, which alone have citations."""
    if turn.get("status") != "completed":
        raise _failure(turn.get("error") or {})
    searches = [item for item in items if item.get("type") == "webSearch"]
    if not searches:
        raise Failure("bad_reply", "Codex answered without searching. Reword the query, or try again.")
    # Most models search through Codex, which reports results. The others search inside the model call.
    relayed = any(search.get("results") is not None for search in searches)
    hosted = any(
        item.get("type") == "web_search_call" and item.get("status") not in ("failed", "incomplete")
        for item in raw_items
    )
    if not (relayed or hosted):
        raise Failure("network", "Every search that Codex tried failed. Try again, or use another provider.")

    messages = [item for item in items if item.get("type") == "agentMessage"]
    final = [message for message in messages if message.get("phase") == "final_answer"]
    text = joined([message.get("text") for message in final or messages], "\n\n")
    rows = (row for search in searches for row in objects(search, "results"))
    return answer(
        text,
        citations(cited_in(raw_items))
        or citations((row.get("url"), row.get("title")) for row in rows)
        or citations((url, None) for url in _LINK.findall(text)),
    )


def _failure(error: Json) -> Failure:
    """A turn's error as a `Failure`, without Codex's message, which quotes the upstream body."""
    info = error.get("codexErrorInfo")
    if isinstance(info, dict):
        code, status = next(((name, dig(more, "httpStatusCode")) for name, more in info.items()), ("", None))
        reason = reason_for_status(status) if isinstance(status, int) else "network"
    else:
        code = string(info)
        reason = _REASONS.get(code, "bad_reply")
    advice = _ADVICE.get(reason, "Codex did not finish the search. Try again, or use another provider.")
    return Failure(reason, advice, code)
