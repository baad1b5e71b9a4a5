"""A page's requests, taken from the browser before they are sent.

This uses the DevTools protocol, because Playwright's own routing approves every preflight, adds CORS headers
to each answer, and lets redirects past. Here the browser applies its usual rules to what the site said.
"""

from __future__ import annotations

import asyncio
import re
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import copy_context
from enum import Enum, auto
from typing import TYPE_CHECKING

import ada_url

from openclaw_tools.common.json import Json
from openclaw_tools.net.headers import is_sendable
from openclaw_tools.net.messages import Reply, Request

if TYPE_CHECKING:
    from playwright.async_api import CDPSession


class Purpose(Enum):
    """What a page wants an answer for."""

    NAVIGATION = auto()
    FRAME = auto()
    RESOURCE = auto()


Answer = Callable[[Request, Purpose], Awaitable[Reply | None]]
"""Gives the reply to one request, or None to refuse it. The browser asks anew for a redirect's target."""

# Not images, media, fonts, beacons, prefetches or event streams. A worker's script is "Other".
_WANTED = {"Document", "Stylesheet", "Script", "XHR", "Fetch", "Preflight", "Other"}
# What this leaves out, a page cannot do: open windows, show dialogs, download or start other programs.
_SANDBOX = ("Content-Security-Policy", "sandbox allow-scripts allow-same-origin allow-forms")
_FLOOD = 800
_TIMESTAMP = re.compile(r"\d{6,}")


class Traffic:
    """Has each request of one page answered, and knows which of them its content may be waiting for.

    A request that the page has made before is polling, which no content waits for.

    Attributes:
        awaited: How many first requests are open.
        answered: How many have ended.
        on_flood: Called when the page has asked for so much that even refusing it would take too long.
    """

    def __init__(self, session: CDPSession, answer: Answer) -> None:
        self.awaited = 0
        self.answered = 0
        self.on_flood: Callable[[], None] = lambda: None
        self._taken = 0
        self._session = session
        self._answer = answer
        self._context = copy_context()  # the caller's, which Playwright's callbacks do not have
        self._main_frame = ""
        self._seen: set[int] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def is_active(self) -> bool:
        return bool(self._tasks)

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._take)
        await self._session.send("Fetch.enable")

    def stop(self) -> None:
        """Give up the open requests, and leave later ones unanswered."""
        self._session.remove_listener("Fetch.requestPaused", self._take)
        for task in self._tasks:
            task.cancel()

    def _take(self, event: Json) -> None:
        self._taken += 1
        if self._taken > _FLOOD:
            self.on_flood()
            return
        task = asyncio.create_task(self._serve(event), context=self._context.copy())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, event: Json) -> None:
        from playwright.async_api import Error

        url = _address(event["request"])
        request, purpose = _read_request(url, event["request"]), self._purpose(event) if url else None
        identity = hash(_TIMESTAMP.sub("", f"{request.method} {request.url} {request.body!r}"))
        is_first = purpose is not None and (purpose is not Purpose.RESOURCE or identity not in self._seen)
        self._seen.add(identity)
        self.awaited += is_first
        try:
            reply = await self._answer(request, purpose) if purpose else None
            with suppress(Error):  # the page no longer waits for it
                await self._hand_over(event["requestId"], reply, purpose)
        finally:
            self.awaited -= is_first
            self.answered += is_first

    def _purpose(self, event: Json) -> Purpose | None:
        kind = event["resourceType"]
        accepted = event["request"]["headers"].get("Accept", "")  # tells the site's icon, and an event stream
        if kind not in _WANTED or accepted.startswith(("image/", "text/event-stream")):
            return None
        if kind != "Document":
            return Purpose.RESOURCE
        self._main_frame = self._main_frame or event["frameId"]
        return Purpose.NAVIGATION if event["frameId"] == self._main_frame else Purpose.FRAME

    async def _hand_over(self, request_id: str, reply: Reply | None, purpose: Purpose | None) -> None:
        if reply is None:
            # After a navigation that is "Aborted", the page stays as it is.
            reason = "Aborted" if purpose is Purpose.NAVIGATION else "Failed"
            await self._session.send("Fetch.failRequest", {"requestId": request_id, "errorReason": reason})
            return
        headers = _header_lines(reply) + ([] if purpose is Purpose.RESOURCE else [_SANDBOX])
        response = {
            "requestId": request_id,
            "responseCode": reply.status,
            "responsePhrase": "OK" if reply.ok else "Not OK",  # without one, an unusual status is refused
            "responseHeaders": [{"name": name, "value": value} for name, value in headers],
            "body": b64encode(reply.body).decode(),
        }
        await self._session.send("Fetch.fulfillRequest", response)


def _address(paused: Json) -> str:
    """A request's address as our guard reads it, without a password. Empty unless it is http or https."""
    try:
        url = ada_url.URL(paused["url"] + paused.get("urlFragment", ""))
    except ValueError:
        return ""
    if url.protocol not in ("http:", "https:"):
        return ""
    url.username = url.password = ""
    return url.href


def _read_request(url: str, paused: Json) -> Request:
    headers = {name: value for name, value in paused["headers"].items() if is_sendable(name, value)}
    body = b"".join(b64decode(part.get("bytes", "")) for part in paused.get("postDataEntries", ()))
    return Request(paused["method"], url, headers, body or None)


def _header_lines(reply: Reply) -> list[tuple[str, str]]:
    """The reply's headers, less those about how it travelled."""
    lines = getattr(reply.headers, "multi_items", reply.headers.items)()  # httpx's `items` joins cookies
    return [
        (name, value.encode(errors="replace").decode())
        for name, value in lines
        if is_sendable(name, "") and name.lower() != "content-encoding"
    ]
