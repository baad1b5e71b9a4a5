"""What a call is doing, told to `logging` and to the `on_event` hook. No event holds a secret."""

import inspect
import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.log import logger
from openclaw_tools.net.privacy import public_part
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import Output, Reason
from openclaw_tools.output.usage import Usage

EventKind = Literal["request", "response", "retry", "fallback", "cache_hit"]


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a client did, as `on_event` is told of it. Each `request` gets one `response`.

    Attributes:
        provider: A provider's id, or `"web_fetch"`. For a `fallback`, it is the one that is tried next.
        detail: A few words for a log.
        status: The HTTP status of a `response`, or None if no reply came.
        took_ms: How long a `response` took.
        usage: What the request of a `response` cost. It is None for a page's own site.
        reason: The failure behind a `retry` or a `fallback`.
        wait: The seconds until a `retry`.
        call_id: The same for all the events of one call, such as a search and the pages that it reads.
        url: The address of the page that it concerns, without a query or anything else that may be secret.
    """

    kind: EventKind
    provider: str
    detail: str = ""
    status: int | None = None
    took_ms: float | None = None
    usage: Usage | None = None
    reason: Reason | None = None
    wait: float | None = None
    call_id: str = ""
    url: str | None = None


Hook = Callable[[Event], object]


def read_hook(hook: Hook | None) -> tuple[Hook, ...]:
    """The `on_event` keyword as a list of hooks. Raises `ConfigError`."""
    if hook is not None and (not callable(hook) or inspect.iscoroutinefunction(hook)):
        raise ConfigError(
            "on_event must be a callable that takes one event, and is not async. To reach your loop, pass "
            "lambda event: loop.call_soon_threadsafe(queue.put_nowait, event)."
        )
    return () if hook is None else (hook,)


class Events:
    """Sends the events of one call to the log and to its hooks."""

    __slots__ = ("_call_id", "_hooks", "_is_heard")

    def __init__(self, hooks: Sequence[Hook]) -> None:
        self._hooks = hooks
        self._is_heard = bool(hooks) or logger.isEnabledFor(logging.DEBUG)
        self._call_id = os.urandom(8).hex() if hooks else ""

    def requesting(self, provider: str, endpoint: str, url: str | None = None) -> None:
        if self._is_heard:
            self._emit("request", provider, endpoint, url)

    def responded(
        self,
        provider: str,
        status: int | None,
        took_ms: float,
        usage: Usage | None = None,
        url: str | None = None,
    ) -> None:
        """Report the end of a request. `status` is None if no HTTP reply came."""
        if self._is_heard:
            detail = f"{f'HTTP {status}' if status else 'ended'} after {took_ms:.0f} ms"
            self._emit("response", provider, detail, url, status=status, took_ms=took_ms, usage=usage)

    def retrying(self, provider: str, failure: Failure, wait: float, url: str | None = None) -> None:
        detail = f"{failure.reason}; waiting {wait:.2f} s"
        self._emit("retry", provider, detail, url, reason=failure.reason, wait=wait)

    def falling_back(self, provider: str, failed: str, reason: Reason, url: str | None = None) -> None:
        """Report that `provider` is tried because `failed` did."""
        self._emit("fallback", provider, f"{failed} failed ({reason})", url, reason=reason)

    def cache_hit(self, output: Output) -> None:
        self._emit("cache_hit", output.provider, "", output.url if output.kind == "page" else None)

    def _emit(self, kind: EventKind, provider: str, detail: str, url: str | None, **fields: Any) -> None:
        level = logging.INFO if kind in ("retry", "fallback") else logging.DEBUG
        logger.log(level, "%s %s %s", kind, provider, detail)
        for hook in self._hooks:
            event = Event(
                kind, provider, detail, call_id=self._call_id, url=url and public_part(url), **fields
            )
            try:
                hook(event)
            except (Exception, SystemExit):  # `sys.exit()` would end the network loop, not the program
                logger.exception("The on_event hook failed; the call goes on")
