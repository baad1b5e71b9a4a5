"""The one path of every request, to a provider or to a site: guard, pace, send, retry, redirect."""

from __future__ import annotations

import string
from collections.abc import Awaitable, Callable, Hashable
from typing import TYPE_CHECKING
from urllib.parse import quote

import ada_url

from openclaw_tools.net.messages import Reply, Request, origin_of
from openclaw_tools.net.network import Network, Rules
from openclaw_tools.net.privacy import forbids_sharing
from openclaw_tools.net.retry import with_retries
from openclaw_tools.output.failure import Failure

if TYPE_CHECKING:
    from openclaw_tools.net.cookies import Cookies

_CROSS_ORIGIN_HEADERS = {"accept", "accept-language", "user-agent"}

Send = Callable[[], Awaitable[Reply]]


class Peer:
    """How one call deals with a provider or a site. By default nothing is paced, reported or retried."""

    def seconds_left(self) -> float:
        """How long there is for retries."""
        return 0

    async def attempt(self, request: Request, send: Send) -> Reply:
        """Wait for a turn, `send` the request, and report it. Raise a `Failure` for a reply that is one."""
        return await send()

    def retrying(self, request: Request, failure: Failure, wait: float) -> None:
        """Take note that a request will be sent again in `wait` seconds."""


class Exchange:
    """One request and the redirects that follow from it, which share their cookies.

    Args:
        sign: Adds the headers that belong to a request's host. It is asked anew after each redirect.

    Attributes:
        request: The next to be sent, or the last. Its URL is in WHATWG form.
        last_sent: The last request as it went out, with its cookies and its host's headers.
        urls: The address of each request so far.
        got_private_cookie: A redirect that was not for sharing set a cookie, as a sign-in link does.
    """

    def __init__(
        self,
        network: Network,
        request: Request,
        rules: Rules,
        peer: Peer,
        sign: Callable[[Request], Request] = lambda request: request,
    ) -> None:
        self.request = self.last_sent = request
        self.urls = [request.url]
        self.got_private_cookie = False
        self._network = network
        self._rules = rules
        self._peer = peer
        self._sign = sign
        self._cookies: Cookies | None = None
        self._redirected: tuple[Hashable, ...] = ()

    async def send(self, follows: Callable[[str], object] = lambda url: True) -> Reply:
        """Return the first reply that is no redirect, or a redirect to where `follows` will not go."""
        while (reply := await self._send_with_retries()).is_redirect:
            self.redirect(reply)
            if not follows(self.request.url):
                break
        return reply

    def redirect(self, reply: Reply, location: str | None = None) -> None:
        """Move on to where a reply's header leads, or to the `location` that its body names."""
        self._redirected += (self._state(),)
        if self._rules.keep_cookies and "set-cookie" in reply.headers:
            from openclaw_tools.net.cookies import Cookies  # slow to import, and seldom needed

            self._cookies = self._cookies or Cookies()
            self._cookies.keep(reply)
            self.got_private_cookie |= forbids_sharing(reply.headers)
        self.request = _redirected(self.request, reply, location or reply.headers.get("location"))
        if self._state() in self._redirected:
            raise Failure("bad_reply", "The server redirects in a loop.", self.request.url)
        if len(self._redirected) > self._rules.max_redirects:
            advice = f"The server redirected more than {self._rules.max_redirects} times (maxRedirects)."
            raise Failure("bad_reply", advice, self.request.url)
        self.urls.append(self.request.url)

    def _send_with_retries(self) -> Awaitable[Reply]:
        request = self._sign(self.request)
        request = self.last_sent = self._cookies.attach(request) if self._cookies else request
        send = self._network.prepare(request, self._rules)  # the guard refuses here, before any wait
        return with_retries(self._peer, request, send)

    def _state(self) -> Hashable:
        """What makes a request the same as an earlier one. With new cookies it is a new request."""
        return self.request.method, self.request.url, self._cookies.contents if self._cookies else frozenset()


def _redirected(request: Request, reply: Reply, location: str | None) -> Request:
    """The request that a redirect asks for. Nothing private crosses to another origin."""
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
