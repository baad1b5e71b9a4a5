"""What a reply means when its provider has nothing particular to say about it."""

import re
from typing import Any

from openclaw_tools.net.messages import Attempts, Reply
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import Reason

_ATTEMPTS: dict[Reason, int] = {"network": 3, "timeout": 3, "rate_limit": 6}
_GATEWAY_TIMEOUTS = (504, 524)  # the vendor behind the gateway may have done the work

_BY_STATUS: dict[int, Reason] = {
    401: "auth",
    402: "quota",
    403: "auth",
    407: "network",
    408: "timeout",
    409: "network",
    429: "rate_limit",
}
_MESSAGE_KEYS = ("error", "errors", "detail", "message", "msg", "base_resp", "status_msg")
_NO_CONTENT = re.compile(r"errors?|detail|message|msg|status|type|.*code|.*id|time.*", re.IGNORECASE)
_MARKUP = re.compile(r"(?is)<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>")


def attempts_for(reason: Reason, reply: Reply) -> int:
    """How many times in all a request that got this reply may be sent."""
    attempts = _ATTEMPTS.get(reason, 1)
    should_retry = reply.headers.get("x-should-retry")
    if should_retry:
        attempts = max(attempts, 3) if should_retry == "true" else 1
    return min(attempts, Attempts.MAYBE_RECEIVED) if reply.status in _GATEWAY_TIMEOUTS else attempts


def never_arrived(failure: Failure) -> bool:
    """Whether a failure from the network came before the vendor could see the request."""
    unconnected = failure.reason in ("network", "timeout", "blocked")
    return unconnected and failure.attempts != Attempts.MAYBE_RECEIVED


def reason_for_status(status: int) -> Reason:
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    return "network" if status >= 500 else "bad_request" if status >= 400 else "bad_reply"


def reason_for(reply: Reply) -> Reason | None:
    """None for a success. A 200 can hold an error too."""
    if not reply.ok:
        return reason_for_status(reply.status)
    data = reply.data if isinstance(reply.data, dict) else {}
    error = data.get("error") or data
    flagged = data.get("error") or data.get("success") is False or data.get("status") == "error"
    if not (flagged or (all(map(_NO_CONTENT.fullmatch, data)) and _sentence(data))):
        return None
    code = error.get("code") if isinstance(error, dict) else None
    if isinstance(code, int) and 400 <= code < 600:
        return reason_for_status(code)
    return "quota" if re.search("quota|credit", message_of(reply), re.IGNORECASE) else "bad_reply"


def message_of(reply: Reply) -> str:
    """The vendor's own sentence, without the account ids and sign-in links that bodies also hold."""
    return _MARKUP.sub(" ", reply.text[:8000]) if reply.data is None else _sentence(reply.data)


def _sentence(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = [value.get(key) for key in _MESSAGE_KEYS]
    parts = value[:10] if isinstance(value, list) and depth < 4 else ()
    return " ".join(filter(None, (_sentence(part, depth + 1) for part in parts)))
