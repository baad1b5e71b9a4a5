"""The sender for a caller's httpx transport, such as `Sandbox` or `httpx.MockTransport`."""

from collections.abc import AsyncIterator

import httpx
from cachetools import TTLCache

from openclaw_tools.net.dns import look_up, look_up_configured
from openclaw_tools.net.guard import Endpoint, Guard
from openclaw_tools.net.messages import Attempts, Reader, Reply, Request, Stream, network_failure, origin_of
from openclaw_tools.output.failure import Failure

_PROVIDER_DNS_S = 10  # as aiohttp caches them
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, ConnectionRefusedError)
_LASTING = (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError)


class HttpxSender:
    """Sends requests through a transport, which picks proxies and dials by itself."""

    def __init__(self, transport: httpx.AsyncBaseTransport) -> None:
        self._transport = transport
        self._checked: TTLCache[Guard, bool] = TTLCache(maxsize=256, ttl=_PROVIDER_DNS_S)
        self.resolves_names = not isinstance(transport, httpx.MockTransport | httpx.ASGITransport)

    async def exchange(self, request: Request, guard: Guard, proxy: str | None, read: Reader) -> Reply:
        if self.resolves_names and guard not in self._checked:
            await self._check_addresses(request, guard)
        try:
            headers = httpx.Headers(request.headers, encoding="latin-1")
            reply = await self._transport.handle_async_request(
                httpx.Request(request.method, request.url, headers=headers, content=request.body)
            )
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise _failure(error) from None
        # A reply that was built from bytes has been decoded by httpx already.
        encoding = "" if reply.is_stream_consumed else reply.headers.get("content-encoding", "")
        try:
            return await read(Stream(reply.status_code, reply.headers, _chunks(reply), encoding))
        finally:
            await reply.aclose()

    async def close(self) -> None:
        """The transport is the caller's to close."""

    async def _check_addresses(self, request: Request, guard: Guard) -> None:
        """Show the guard what the name resolves to now. The transport will look it up again."""
        host, _, tls = origin_of(request.url)
        is_provider = isinstance(guard, Endpoint)
        try:
            addresses = await (look_up_configured if is_provider else look_up)(host)
        except (OSError, ValueError):  # the transport may be a proxy, which knows names that we do not
            guard.check_host(host, tls=tls, resolving=False)
        else:
            guard.check_addresses(host, addresses)
        if is_provider:
            self._checked[guard] = True


async def _chunks(reply: httpx.Response) -> AsyncIterator[bytes]:
    try:
        async for chunk in reply.aiter_bytes() if reply.is_stream_consumed else reply.aiter_raw():
            yield chunk
    except (httpx.HTTPError, OSError) as error:
        raise _failure(error) from None


def _failure(error: Exception) -> Failure:
    failure = network_failure(error, _attempts(error))
    if isinstance(error, httpx.TimeoutException):
        failure.reason = "timeout"
    return failure


def _attempts(error: Exception) -> Attempts:
    if isinstance(error, _LASTING):
        return Attempts.LASTING
    return Attempts.NOT_SENT if isinstance(error, _NOT_SENT) else Attempts.MAYBE_RECEIVED
