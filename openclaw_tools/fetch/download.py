"""A guarded GET with the configured headers, and the redirects that follow from it."""

from __future__ import annotations

import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from openclaw_tools.common.log import logger
from openclaw_tools.config.settings import FetchSettings
from openclaw_tools.fetch.content import read_content
from openclaw_tools.fetch.formats import MAX_DOCUMENT_BYTES, detect_format, download_limit
from openclaw_tools.fetch.policy import fetch_policy
from openclaw_tools.fetch.privacy import forbids_sharing
from openclaw_tools.net.headers import is_sendable
from openclaw_tools.net.http import Redirects, Rules, follow, is_redirect
from openclaw_tools.net.messages import Reply, Request, media_type, origin_of
from openclaw_tools.net.retry import retry_after, with_retries
from openclaw_tools.output.failure import Failure
from openclaw_tools.runtime.context import ClientContext
from openclaw_tools.runtime.errors import reason_for_status

if TYPE_CHECKING:
    from openclaw_tools.net.cookies import Cookies

_REDIRECTS = 5
_MIN_BYTES = 32_000
_OUR_HEADERS = ("accept", "accept-language", "user-agent", "sec-fetch-mode")
_TRANSIENT = (408, 429, 500, 502, 503, 504)
_ADVICE = {
    "auth": "The site refuses access. Try another source.",
    "rate_limit": "The site is limiting requests. Try again later, or try another source.",
    "network": "The site is failing. Try again later, or try another source.",
}
_PROXY_HINT = "A proxy is set, but web_fetch uses it only with tools.web.fetch.useTrustedEnvProxy."


class Downloader:
    """Sends one client's requests to sites: guarded, paced, retried and reported."""

    def __init__(self, context: ClientContext) -> None:
        settings = context.config.fetch
        self._resources = context.resources
        self._max_bytes = settings.max_response_bytes
        self.max_redirects = _REDIRECTS if settings.max_redirects is None else settings.max_redirects
        self.configured_headers = _configured_headers(settings)
        self.headers = {
            "Accept": "text/markdown, text/html;q=0.9, */*;q=0.1",
            "User-Agent": settings.user_agent,
            "Accept-Language": "en-US,en;q=0.9",
            **self.configured_headers,
        }
        self._rules = Rules(
            fetch_policy(context), keep_partial=True, use_proxy=settings.use_trusted_env_proxy
        )

    async def send(self, request: Request, deadline: float) -> Reply:
        """Return a success or a redirect. Any other status is raised as a `Failure`."""
        on_retry = partial(self._resources.events.retrying, "web_fetch")
        return await with_retries(partial(self._attempt, request), deadline, on_retry)

    def explain(self, failure: Failure, url: str) -> Failure:
        """Add the likely cause of a failed connection on a machine whose way out is a proxy."""
        host, port, tls = origin_of(url)
        unconnected = failure.reason in ("network", "timeout") and failure.status is None
        if (
            unconnected
            and not self._rules.use_proxy
            and self._resources.network.proxies.choose(host, port, tls=tls)
        ):
            failure.advice += f" {_PROXY_HINT}"
        return failure

    async def _attempt(self, request: Request) -> Reply:
        resources, host = self._resources, origin_of(request.url).host
        await resources.pace_host(host)
        # A refusal of the guard is raised here, before a request is reported that is never sent.
        exchange = resources.network.hop(
            request, replace(self._rules, max_bytes=partial(self._cap, request.url))
        )
        resources.events.emit("request", "web_fetch", f"GET {host}")  # a path can hold a secret
        started, status = time.monotonic(), None
        try:
            reply = await exchange
            status = reply.status
        finally:
            resources.events.responded("web_fetch", status, 1000 * (time.monotonic() - started))
        if not (reply.ok or is_redirect(reply)):
            raise await _refusal(reply)
        return reply

    def _cap(self, url: str, headers: Mapping[str, str]) -> int:
        usual = download_limit(url, media_type(headers))
        return min(max(self._max_bytes, _MIN_BYTES), MAX_DOCUMENT_BYTES) if self._max_bytes else usual


class Visit:
    """The requests of one fetch, which share their cookies and their count of redirects.

    Attributes:
        urls: The address of each request so far.
        got_private_cookie: A redirect that was not for sharing set a cookie, as a sign-in link does.
    """

    def __init__(self, downloader: Downloader, url: str, auth: Mapping[str, str], deadline: float) -> None:
        self.urls = [url]
        self.got_private_cookie = False
        self._downloader = downloader
        self._deadline = deadline
        self._request = Request("GET", url, {**downloader.headers, **auth})
        self._redirects = Redirects(downloader.max_redirects)
        self._cookies: Cookies | None = None

    async def download(self) -> Reply:
        """Return the first reply from here on that is not an HTTP redirect."""
        while True:
            request = self._cookies.attach(self._request) if self._cookies else self._request
            reply = await self._downloader.send(request, self._deadline)
            if not is_redirect(reply):
                return reply
            self.redirect(reply)

    def redirect(self, reply: Reply, location: str | None = None) -> None:
        """Move on to where a reply's header leads, or to the `location` that its body names."""
        self._redirects.leave(self._request, self._cookie_contents)
        if "set-cookie" in reply.headers:
            from openclaw_tools.net.cookies import Cookies  # slow to import, and seldom needed

            self._cookies = self._cookies or Cookies()
            self._cookies.keep(reply)
            self.got_private_cookie |= forbids_sharing(reply.headers)
        self._request = follow(self._request, reply, location)
        self._redirects.check(self._request, self._cookie_contents)
        self.urls.append(self._request.url)

    @property
    def _cookie_contents(self) -> Hashable:
        return self._cookies.contents if self._cookies else frozenset()


async def _refusal(reply: Reply) -> Failure:
    reason = "auth" if reply.status == 402 else reason_for_status(reply.status)
    detail = ""
    with suppress(Failure):  # the status says enough about a body that is not text
        detail = (await read_content(reply, detect_format(reply), "text")).content.text
    return Failure(
        reason,
        f"HTTP {reply.status}. {_ADVICE.get(reason, 'Check the address, or try another source.')}",
        detail,
        attempts=3 if reply.status in _TRANSIENT else 1,
        retry_after=retry_after(reply.headers),
        status=reply.status,
    )


def _configured_headers(settings: FetchSettings) -> dict[str, str]:
    last_wins = {name.lower(): (name, value) for name, value in settings.headers.items()}
    headers = {}
    for name, value in last_wins.values():
        if is_sendable(name, value) and name.lower() not in _OUR_HEADERS:
            headers[name] = value.strip()
        else:
            logger.warning("tools.web.fetch.headers: %r cannot be sent, and is left out", name)
    return headers
