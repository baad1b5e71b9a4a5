"""Which requests a page in the browser may make, and with whose sign-in. Each is a guarded download."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urljoin

from openclaw_tools.browser.traffic import Purpose
from openclaw_tools.call.call import Call
from openclaw_tools.fetch.download import Downloader, Refusal, Site
from openclaw_tools.fetch.formats import HTML_TYPES
from openclaw_tools.net.addresses import parse_address
from openclaw_tools.net.messages import Reply, Request, media_type, origin_of
from openclaw_tools.output.failure import Failure

MAX_REQUESTS = 400
MAX_BYTES = 50_000_000
MAX_FILE_BYTES = 15_000_000

_AT_ONCE = 12
_METHODS = ("GET", "POST", "HEAD", "OPTIONS")  # many pages ask for their data by POST
_CLOSED_SHADOW_ROOT = re.compile(rb"""(<template\s[^<>]{0,200}shadowrootmode=["']?)closed""")
_FOR_ONE_REQUEST = ("accept", "if-modified-since", "if-none-match")
_FOR_ANY_SITE = ("accept-language", "user-agent")

_TOO_MUCH = f"The page asked for more than {MAX_REQUESTS} requests or {MAX_BYTES // 10**6} MB."
_FAILED = "A request of the page to its own site failed."


class PageRequests:
    """Answers the requests of one page, which stays at one origin for as long as it is in the browser.

    Args:
        document: The page as it was downloaded, which answers the browser's first request.
        sent: The request for it.
        may_move: Whether the browser may go on to other pages of the origin. It may always reload.

    Attributes:
        document: The latest page that the browser was given.
        left_for: Where a script tried to go, if the browser did not follow.
        shortfall: Why the page may lack something.
        origins: Where its requests have gone.
        blocked: The first request that the guard or a domain limit refused.
    """

    def __init__(
        self, call: Call, downloader: Downloader, document: Reply, sent: Request, *, may_move: bool
    ) -> None:
        self.document = document
        self.left_for: str | None = None
        self.shortfall: str | None = None
        self.blocked: Failure | None = None
        self.origins: set[str] = set()
        self._call = call
        self._downloader = downloader
        self._origin = origin_of(document.url)
        self._headers = {k.lower(): v for k, v in sent.headers.items() if k.lower() not in _FOR_ONE_REQUEST}
        self._is_signed_in = downloader.signs_in(call, document.url)
        self._may_move = may_move
        self._is_loaded = False
        self._requests_left, self._bytes_left = MAX_REQUESTS, MAX_BYTES
        self._turns = asyncio.Semaphore(_AT_ONCE)

    @property
    def user_agent(self) -> str:
        return self._headers["user-agent"]

    async def answer(self, request: Request, purpose: Purpose) -> Reply | None:
        try:
            if purpose is Purpose.NAVIGATION:
                return await self._navigate(request)
            if purpose is Purpose.FRAME and not self._is_same_site(request.url):
                return None
            return await self._send(request)
        except Exception as error:  # a caller's transport may raise anything
            if isinstance(error, Failure) and error.reason == "blocked":
                self.blocked = self.blocked or error
            elif self._is_same_site(request.url):
                self.shortfall = self.shortfall or _FAILED
            return None

    async def _navigate(self, request: Request) -> Reply | None:
        if not self._is_loaded:
            self._is_loaded = True
            return _as_page(self.document)
        target = origin_of(request.url)
        is_reload = request.url.partition("#")[0] == self.document.url.partition("#")[0]
        if is_reload or (self._may_move and target == self._origin):
            reply = await self._send(request)
            if not reply or reply.headers.get("content-disposition", "").lower().startswith("attachment"):
                return None
            if reply.is_redirect:
                return reply
            if reply.status == 200 and media_type(reply.headers) in HTML_TYPES:
                self.document, self.left_for = reply, None
                return reply
        self._downloader.guard.check_host(target.host, tls=target.tls, resolving=True)
        self.left_for = request.url if request.method == "GET" else None
        return None

    async def _send(self, request: Request) -> Reply | None:
        """Send a request as a browser would with a sign-in that is a cookie, or more strictly.

        The browser does not know of the sign-in, so it is we who keep its answers from other origins.
        """
        target, guard = origin_of(request.url), self._downloader.guard
        if request.method not in _METHODS:
            return None
        if guard.trusts(target.host) and not guard.trusts(self._origin.host):
            raise Failure("blocked", "A public page may not ask a private host for anything.", target.host)
        headers = {name.lower(): value for name, value in request.headers.items()}
        asker = headers.get("origin")
        if target == self._origin and (asker is None or self.document.url.startswith(f"{asker}/")):
            return await self._download(replace(request, headers=_with_cookies(headers, self._headers)))

        anonymous = replace(request, headers=headers | {name: self._headers[name] for name in _FOR_ANY_SITE})
        is_cors_get = bool(asker) and request.method == "GET"
        is_trusted = self._is_signed_in and self._is_same_site(request.url) and request.method != "OPTIONS"
        if (is_cors_get or is_trusted) and self._downloader.signs_in(self._call, request.url):
            sign_in = self._downloader.signed(self._call, Request("GET", request.url)).headers
            reply = await self._download(replace(request, headers=_with_cookies(anonymous.headers, sign_in)))
            if reply is None or _shares_no_more_than_meant(reply, asker):
                return reply
            if not is_cors_get:
                return _without(reply, "access-control-allow-origin")
        return await self._download(anonymous)  # what a stranger gets, the site may share with anyone

    async def _download(self, request: Request) -> Reply | None:
        self._requests_left -= 1
        self._bytes_left -= len(request.body or b"")
        if self._requests_left < 0:
            self.shortfall = _TOO_MUCH
            return None
        async with self._turns:
            if self._bytes_left <= 0:
                self.shortfall = _TOO_MUCH
                return None
            call = self._call.child()  # so that its waits do not stop the page's clock
            call.deadline = call.clock.time() + self._call.seconds_left
            site = _Once(call) if request.method == "POST" else Site(call)
            self.origins.add(urljoin(request.url, "/"))
            exchange = self._downloader.relay(request, site, min(MAX_FILE_BYTES, self._bytes_left))
            try:
                reply = await exchange.send(follows=lambda url: False)
            except Refusal as refusal:
                if refusal.reply is None:
                    raise
                if refusal.attempts > 1 and self._is_same_site(request.url):  # it may work another time
                    self.shortfall = self.shortfall or _FAILED
                reply = refusal.reply
        self._bytes_left -= len(reply.body)
        if reply.cut and reply.ok:
            self.shortfall = f"A file that the page asked for was left out. {reply.cut}"
            return None
        return reply

    def _is_same_site(self, url: str) -> bool:
        host = origin_of(url).host
        return host == self._origin.host or _site_of(host) == _site_of(self._origin.host)


class _Once(Site):
    """For a request that may change something, and so is not sent again."""

    def seconds_left(self) -> float:
        return 0


def _site_of(host: str) -> str:
    from openclaw_tools.net.cookies import public_suffixes  # slow to import

    return host if parse_address(host) else public_suffixes().privatesuffix(host) or host


def _shares_no_more_than_meant(reply: Reply, asker: str | None) -> bool:
    """Whether the browser would judge a signed-in answer rightly. With cookies, `*` allows nobody."""
    allowed = reply.headers.get("access-control-allow-origin")
    allows_credentials = reply.headers.get("access-control-allow-credentials") == "true"
    return allowed is None or (allowed == asker and allows_credentials)


def _with_cookies(asked: Mapping[str, str], ours: Mapping[str, str]) -> dict[str, str]:
    """Our headers over the browser's. Its cookies are the later ones, and so replace ours of their name."""
    pairs = (pair.strip() for headers in (ours, asked) for pair in headers.get("cookie", "").split(";"))
    cookie = "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())
    return {**asked, **ours, **({"cookie": cookie} if cookie else {})}


def _as_page(reply: Reply) -> Reply:
    """The reply in a form that a browser shows, whatever type its server gave it, and that we can read."""
    reply = replace(reply, body=_CLOSED_SHADOW_ROOT.sub(rb"\1open", reply.body))
    if media_type(reply.headers) in HTML_TYPES and "content-disposition" not in reply.headers:
        return reply
    return replace(reply, headers={"content-type": "text/html"})


def _without(reply: Reply, header: str) -> Reply:
    kept: Mapping[str, str] = {name: value for name, value in reply.headers.items() if name.lower() != header}
    return replace(reply, headers=kept)
