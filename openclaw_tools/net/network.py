"""A client's way out: one request past the guard, and its reply up to a cap."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from openclaw_tools.net.addresses import is_private
from openclaw_tools.net.body import ACCEPT_ENCODING, read_body
from openclaw_tools.net.dns import look_up
from openclaw_tools.net.guard import Guard
from openclaw_tools.net.messages import REDIRECTS, Reply, Request, Sender, Stream, origin_of
from openclaw_tools.net.proxies import Proxies

if TYPE_CHECKING:
    import httpx

MAX_REPLY = 8 * 2**20
_MAX_ERROR_BODY = 64_000


@dataclass(frozen=True)
class Rules:
    """Where an exchange may go, and how much of its reply is read."""

    guard: Guard
    max_bytes: Callable[[str, Mapping[str, str]], int] = lambda url, headers: MAX_REPLY
    """The cap for a reply, by its URL and headers. It may raise a `Failure` to refuse the body unread."""
    keep_partial: bool = False
    keep_cookies: bool = False
    max_redirects: int = 3
    use_proxy: bool = True


class BrokenReply(Reply):
    """A reply that was cut by a fault of the connection, so that another request may get all of it."""


class Scope(NamedTuple):
    """Whose view of the web a call gets. A caller's transport may be signed in, and as anyone.

    Attributes:
        name: Starts each cache entry's name, so that one scope's results never answer another's calls.
        keeps_pages: Whether a page may answer another call of this client.
        shares_pages: Whether it may enter a store that other clients read.
    """

    name: str
    keeps_pages: bool = True
    shares_pages: bool = True


_LIVE = Scope("live")


class Network:
    """Sends a client's requests, over its own connections or through the caller's transport."""

    def __init__(self, proxies: Proxies, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self.proxies = proxies
        self.transport = transport

    @cached_property
    def _sender(self) -> Sender:
        if self.transport is None:
            from openclaw_tools.net.connections import Connections

            return Connections()
        from openclaw_tools.net.transport import HttpxSender

        return HttpxSender(self.transport)

    def scope(self) -> Scope:
        """The scope in the current context. It may differ for each call, as the transport's user does."""
        if self.transport is None:
            return _LIVE
        kind, declared = type(self.transport), None
        name = f"{kind.__module__}.{kind.__qualname__}"
        with suppress(Exception):  # it has none, or none here, as when a context variable is not set
            declared = self.transport.cache_scope  # type: ignore[attr-defined]
        if isinstance(declared, str):
            return Scope(name + declared)
        adds_no_identity = kind.__module__.partition(".")[0] == "httpx"
        return Scope(name, keeps_pages=adds_no_identity, shares_pages=False)

    async def close(self) -> None:
        if "_sender" in vars(self):
            await self._sender.close()

    async def is_public(self, host: str) -> bool:
        """Whether a name is known to resolve to public addresses only."""
        if not self._sender.resolves_names:
            return False
        try:
            async with asyncio.timeout(1):  # it was looked up a moment ago
                return not any(map(is_private, await look_up(host)))
        except OSError:
            return False

    def prepare(self, request: Request, rules: Rules) -> Callable[[], Awaitable[Reply]]:
        """Show a request to the guard, and return the function that sends it. No redirect is followed."""
        host, port, tls = origin_of(request.url)
        proxy = self.proxies.choose(host, port, tls=tls) if rules.use_proxy and not self.transport else None
        rules.guard.check_host(host, tls=tls, resolving=self._sender.resolves_names and not proxy)
        headers = {"Accept-Encoding": ACCEPT_ENCODING, **request.headers}
        outgoing = Request(request.method, request.url.partition("#")[0], headers, request.body)
        return partial(
            self._sender.exchange, outgoing, rules.guard, proxy, partial(_read, request.url, rules)
        )


async def _read(url: str, rules: Rules, stream: Stream) -> Reply:
    if stream.status in REDIRECTS:
        return Reply(url, stream.status, stream.headers, b"")
    if stream.status >= 300:
        body, fault = await read_body(stream, _MAX_ERROR_BODY, partial=True)
    else:
        body, fault = await read_body(
            stream, rules.max_bytes(url, stream.headers), partial=rules.keep_partial
        )
    if fault is None:
        return Reply(url, stream.status, stream.headers, body)
    if fault.reason == "bad_reply":
        return Reply(url, stream.status, stream.headers, body, fault.advice)
    return BrokenReply(url, stream.status, stream.headers, body, "The reply broke off.")
