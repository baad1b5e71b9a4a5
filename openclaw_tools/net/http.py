"""One exchange: every hop checked by a guard, redirects followed, the body capped."""

from __future__ import annotations

import asyncio
import string
from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

import ada_url

from openclaw_tools.net.addresses import is_private
from openclaw_tools.net.body import ACCEPT_ENCODING, read_body
from openclaw_tools.net.dns import look_up
from openclaw_tools.net.guard import Guard
from openclaw_tools.net.messages import Reply, Request, Sender, Stream, origin_of
from openclaw_tools.net.proxies import Proxies
from openclaw_tools.output.failure import Failure

if TYPE_CHECKING:
    import httpx

MAX_REPLY = 8 * 2**20
_MAX_ERROR_BODY = 64_000
_REDIRECTS = {301, 302, 303, 307, 308}
_CROSS_ORIGIN_HEADERS = {"accept", "accept-language", "user-agent"}


@dataclass(frozen=True)
class Rules:
    """Where an exchange may go, and how much of its reply is read."""

    guard: Guard
    max_bytes: Callable[[Mapping[str, str]], int] = lambda headers: MAX_REPLY
    """The cap for a reply with these headers. It may raise a `Failure` to refuse the body unread."""
    keep_partial: bool = False
    max_redirects: int = 3
    use_proxy: bool = True


class BrokenReply(Reply):
    """A reply that was cut by a fault of the connection, so that another request may get all of it."""


class Redirects:
    """The requests of one exchange that were redirected. It ends a loop, and a chain past the limit.

    `cookies` is any value that changes with the cookies: a request with new ones is a new request.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._visited: set[tuple[str, str, Hashable]] = set()

    def leave(self, request: Request, cookies: Hashable = None) -> None:
        """Count a request that was answered with a redirect."""
        self._visited.add((request.method, request.url, cookies))

    def check(self, request: Request, cookies: Hashable = None) -> None:
        """Raise a `Failure` unless the next request may be sent."""
        if (request.method, request.url, cookies) in self._visited:
            raise Failure("bad_reply", "The server redirects in a loop.", request.url)
        if len(self._visited) > self._limit:
            advice = f"The server redirected more than {self._limit} times (maxRedirects)."
            raise Failure("bad_reply", advice, request.url)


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

    async def send(self, request: Request, rules: Rules) -> Reply:
        """Send a request whose URL is in WHATWG form, and follow its redirects."""
        redirects = Redirects(rules.max_redirects)
        while is_redirect(reply := await self.hop(request, rules)):
            redirects.leave(request)
            request = follow(request, reply)
            redirects.check(request)
        return reply

    def hop(self, request: Request, rules: Rules) -> Awaitable[Reply]:
        """One request, with no redirect followed."""
        host, port, tls = origin_of(request.url)
        proxy = self.proxies.choose(host, port, tls=tls) if rules.use_proxy else None
        rules.guard.check_host(host, tls=tls, resolving=self._sender.resolves_names and not proxy)
        headers = {"Accept-Encoding": ACCEPT_ENCODING, **request.headers}
        outgoing = Request(request.method, request.url.partition("#")[0], headers, request.body)
        return self._sender.exchange(outgoing, rules.guard, proxy, partial(_read, request.url, rules))


async def _read(url: str, rules: Rules, stream: Stream) -> Reply:
    if stream.status in _REDIRECTS:
        return Reply(url, stream.status, stream.headers, b"")
    if stream.status >= 300:
        body, fault = await read_body(stream, _MAX_ERROR_BODY, partial=True)
    else:
        body, fault = await read_body(stream, rules.max_bytes(stream.headers), partial=rules.keep_partial)
    if fault is None:
        return Reply(url, stream.status, stream.headers, body)
    if fault.reason == "bad_reply":
        return Reply(url, stream.status, stream.headers, body, fault.advice)
    return BrokenReply(url, stream.status, stream.headers, body, "The reply broke off.")


def is_redirect(reply: Reply) -> bool:
    return reply.status in _REDIRECTS


def follow(request: Request, reply: Reply, location: str | None = None) -> Request:
    """The request that a redirect asks for. Nothing private crosses to another origin.

    `location` is where the reply's body leads, if it is not a header that says so.
    """
    location = location or reply.headers.get("location")
    if not location:
        raise Failure("bad_reply", f"The server redirected (HTTP {reply.status}) without saying where.")
    try:
        # A header's bytes that are not UTF-8 arrive as surrogates, and must go back out as they came.
        target = ada_url.URL(quote(location, string.printable, errors="surrogateescape"), base=request.url)
    except ValueError:
        raise Failure("bad_reply", "The server redirected to an invalid address.", location) from None
    if target.protocol not in ("http:", "https:"):
        raise Failure("blocked", "The server redirected to an address that is not http or https.", location)
    target.username = target.password = ""

    method, headers, body = request.method, request.headers, request.body
    if method == "POST" and reply.status <= 303:
        method, body = "GET", None
    if origin_of(target.href) != origin_of(request.url):
        headers = {name: value for name, value in headers.items() if name.lower() in _CROSS_ORIGIN_HEADERS}
        body = None
    return Request(method, target.href, headers, body)
