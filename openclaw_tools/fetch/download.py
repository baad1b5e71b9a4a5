"""Requests to sites: guarded, with the configured headers, a few at a time, and reported."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial

from openclaw_tools.call.call import Call
from openclaw_tools.call.store.names import stored_name
from openclaw_tools.call.throttles import RetryAfter
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.fetch.formats import download_limit
from openclaw_tools.net.exchange import Exchange, Peer, Send
from openclaw_tools.net.guard import SsrfPolicy
from openclaw_tools.net.messages import Origin, Reply, Request, media_type, origin_of
from openclaw_tools.net.network import Rules
from openclaw_tools.net.retry import retry_after
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import Output
from openclaw_tools.providers.kit.replies import reason_for_status
from openclaw_tools.settings import Settings

_REDIRECTS = 5
_MIN_BYTES = 32_000
_TRANSIENT = (408, 429, 500, 502, 503, 504)
_ADVICE = {
    "auth": "The site refuses access. Try another source.",
    "rate_limit": "The site is limiting requests. Try again later, or try another source.",
    "network": "The site is failing. Try again later, or try another source.",
}
_PROXY_HINT = "A proxy is set, but web_fetch uses it only with tools.web.fetch.useTrustedEnvProxy."


class Downloader:
    """Makes one client's exchanges with sites.

    Attributes:
        guard: Where they may go.
        headers: What each request carries.
    """

    def __init__(self, settings: Settings, limit: DomainLimit) -> None:
        fetch = settings.fetch
        self.guard = site_guard(settings, limit)
        usual = {
            "Accept": "text/markdown, text/html;q=0.9, */*;q=0.1",
            "User-Agent": fetch.user_agent,
            "Accept-Language": "en-US,en;q=0.9",
        }
        self.headers = _overlaid(usual, fetch.headers)
        self._max_bytes = fetch.max_response_bytes
        self._rules = Rules(
            self.guard,
            self._cap,
            max_redirects=_REDIRECTS if fetch.max_redirects is None else fetch.max_redirects,
            keep_partial=True,
            keep_cookies=True,
            use_proxy=fetch.use_trusted_env_proxy,
        )

    def exchange(
        self,
        call: Call,
        url: str,
        headers: Mapping[str, str],
        site: "Site | None" = None,
        max_bytes: int | None = None,
        *,
        anonymous: bool = False,
    ) -> Exchange:
        """A GET with some further headers. Sending it raises a `Refusal` for an error status.

        Args:
            site: For a caller that asks more of each request than a fetch does, as a crawl does.
            max_bytes: The usual cap for a file that is no page, whatever its media type.
            anonymous: Send none of the call's site headers.
        """
        site, rules = site or Site(call), self._rules
        if max_bytes:
            rules = replace(rules, max_bytes=lambda url, headers: self._capped(max_bytes))
        request = Request("GET", url, _overlaid(self.headers, {**site.headers, **headers}))
        if anonymous or not call.sign_ins:
            return Exchange(call.resources.network, request, rules, site)
        return Exchange(call.resources.network, request, rules, site, partial(self.signed, call))

    def signs_in(self, call: Call, url: str) -> bool:
        """Whether the call has site headers for an address."""
        return bool(self._patterns(call, url))

    def visitor(self, call: Call, url: str) -> str | None:
        """What stands for the site headers that the call would send to an address. Raises a `Failure`."""
        return call.sign_ins.name_for(origin_of(url).host) if self._patterns(call, url) else None

    def is_for(self, call: Call, url: str, output: Output) -> bool:
        """Whether what another call got from `url` will do, though this one may sign in where it led."""
        if output.kind != "page":
            return not call.sign_ins
        named = self._patterns(call, url)
        return all(self._patterns(call, hop) <= named for hop in (*output.via, output.final_url))

    def relay(self, request: Request, site: "Site", max_bytes: int) -> Exchange:
        """A request that a page in the browser has made, as it is: none of our headers is added."""
        rules = replace(self._rules, max_bytes=lambda url, headers: self._capped(max_bytes))
        return Exchange(site.call.resources.network, request, rules, site)

    def prefers(self, language: str) -> bool:
        """Whether requests already ask for this language first, in any of its regions."""
        accepted = next(value for name, value in self.headers.items() if name.lower() == "accept-language")
        return f"{accepted.lower().partition(',')[0].strip()}-".startswith(f"{language}-")

    def explained(self, call: Call, failure: Failure, url: str) -> Failure:
        """Add the likely cause of a failed connection on a machine whose way out is a proxy."""
        if failure.reason not in ("network", "timeout") or failure.status or self._rules.use_proxy:
            return failure
        host, port, tls = origin_of(url)
        has_proxy = call.resources.network.proxies.choose(host, port, tls=tls)
        return replace(failure, advice=f"{failure.advice} {_PROXY_HINT}") if has_proxy else failure

    def _patterns(self, call: Call, url: str) -> set[str]:
        """Which of the call's site headers go to an address. Plain HTTP is for private hosts only."""
        if not call.sign_ins:
            return set()
        host, _, tls = origin_of(url)
        return set(call.sign_ins.patterns(host)) if tls or self.guard.trusts(host) else set()

    def signed(self, call: Call, request: Request) -> Request:
        """The request with the site headers of its host, which from then on count as sent."""
        if not self._patterns(call, request.url):
            return request
        headers = call.sign_ins.send(origin_of(request.url).host)
        return replace(request, headers=_overlaid(request.headers, headers))

    def _cap(self, url: str, headers: Mapping[str, str]) -> int:
        return self._capped(download_limit(url, media_type(headers)))

    def _capped(self, usual: int) -> int:
        return max(self._max_bytes, _MIN_BYTES) if self._max_bytes else usual


def _overlaid(headers: Mapping[str, str], others: Mapping[str, str]) -> dict[str, str]:
    replaced = {name.lower() for name in others}
    return {**{name: value for name, value in headers.items() if name.lower() not in replaced}, **others}


class Refusal(Failure):
    """A site's error status. `reply` may say more, unless no request was sent."""

    reply: Reply | None = None


class Site(Peer):
    """The sites of one exchange. Their requests are paced by host, and cost nothing.

    Attributes:
        headers: What the exchange sends in place of the client's usual headers, or besides.
    """

    def __init__(self, call: Call, headers: Mapping[str, str] | None = None) -> None:
        self.call = call
        self.headers = headers or {}

    def seconds_left(self) -> float:
        return self.call.seconds_left

    async def attempt(self, request: Request, send: Send) -> Reply:
        call, origin = self.call, origin_of(request.url)
        delay, slots = self.retry_after(origin), call.resources.throttles.slots(origin)
        while True:
            await self._rest(delay)
            await self._pace("web_fetch", origin.host)
            async with slots.hold(call.clock):
                await self._pace("web_fetch:slot", origin.host)  # or slots that free up at once make a burst
                if delay.is_pending:  # asked for in the meantime; other visitors can use the slot
                    continue
                reply = await self._report(request, send)
                slots.answered()
                if reply.ok or reply.is_redirect:
                    return reply
                refusal = _refusal(reply)
                delay.remember(refusal)
                raise refusal

    def retry_after(self, origin: Origin) -> RetryAfter:
        """The wait that a site has asked of this call's visitor."""
        call = self.call
        return call.resources.throttles.retry_after(origin, (call.scope, call.sign_ins.mark))

    def retrying(self, request: Request, failure: Failure, wait: float) -> None:
        self.call.events.retrying("web_fetch", failure, wait, request.url)

    async def _rest(self, delay: RetryAfter) -> None:
        if wait := delay.rest(self.call.seconds_left):
            with self.call.queueing():
                await asyncio.sleep(wait)

    async def _pace(self, queue: str, host: str) -> None:
        call, resources = self.call, self.call.resources
        if rate := resources.throttles.host_rate:
            with call.queueing():
                await resources.store.pace(f"{queue}:{stored_name(host)}", rate, call.seconds_left)

    async def _report(self, request: Request, send: Send) -> Reply:
        events, started, status = self.call.events, time.monotonic(), None
        # Only the host is logged, since a path can hold a secret.
        events.requesting("web_fetch", f"{request.method} {origin_of(request.url).host}", request.url)
        try:
            reply = await self.call.send(request, send)
            status = reply.status
        finally:
            events.responded("web_fetch", status, 1000 * (time.monotonic() - started), url=request.url)
        return reply


def _refusal(reply: Reply) -> Refusal:
    reason = "auth" if reply.status == 402 else reason_for_status(reply.status)
    refusal = Refusal(
        reason,
        f"HTTP {reply.status}. {_ADVICE.get(reason, 'Check the address, or try another source.')}",
        attempts=3 if reply.status in _TRANSIENT else 1,
        retry_after=retry_after(reply.headers),
        status=reply.status,
    )
    refusal.reply = reply
    return refusal


@dataclass(frozen=True)
class _SiteGuard(SsrfPolicy):
    """The address guard with the domain limit, which so binds every redirect too."""

    limit: DomainLimit = DomainLimit()
    on_command_line: bool = False

    def check_host(self, host: str, *, tls: bool, resolving: bool) -> None:
        if obstacle := self.limit.obstacle(host):
            raise Failure("blocked", obstacle, host)
        super().check_host(host, tls=tls, resolving=resolving)

    @property
    def _allow_list(self) -> str:
        return "--private-hosts" if self.on_command_line else super()._allow_list


def site_guard(settings: Settings, limit: DomainLimit) -> SsrfPolicy:
    """The guard for the addresses that a model, a page or a search chose."""
    policy = asdict(settings.fetch.ssrf_policy)
    return _SiteGuard(**policy, limit=limit, on_command_line=settings.on_command_line)
