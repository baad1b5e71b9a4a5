"""The default sender: aiohttp's connection pools, which dial only addresses that the guard has seen."""

import os
import socket
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import nullcontext
from typing import Any, NamedTuple

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from openclaw_tools.host import loop
from openclaw_tools.host.fork import after_fork
from openclaw_tools.net.addresses import Address, canonical_host
from openclaw_tools.net.certificates import Authorities
from openclaw_tools.net.dns import look_up, look_up_configured
from openclaw_tools.net.guard import Endpoint, Guard
from openclaw_tools.net.messages import Attempts, Reader, Reply, Request, Stream, network_failure
from openclaw_tools.net.pool import IdleConnections, Lease, LeasingConnector, Ramp
from openclaw_tools.net.proxies import check_proxy, is_socks
from openclaw_tools.output.failure import Failure

_MAX_CONNECTIONS = 256
_PROVIDER_IDLE_S = 50  # load balancers commonly forget a connection after 60
_SITE_IDLE_S = 15
_CONNECT_S = 10  # leaves time to try again; the call's deadline covers the rest
_MAX_HEADER = 65_536  # content security policies outgrow aiohttp's 8 kB

_idle_site_connections = IdleConnections(limit=100)  # of all clients, which share the process's file limit
after_fork(_idle_site_connections.forget)


class Connections:
    """A client's connections."""

    resolves_names = True

    def __init__(self) -> None:
        # A pool for each guard: a connection that one allowed must not serve a stricter one.
        self._pools: dict[tuple[Guard, str | None], _Pool] = {}
        self._authorities = Authorities.from_env(os.environ)
        self._ramps: defaultdict[Guard, Ramp] = defaultdict(Ramp)

    async def exchange(self, request: Request, guard: Guard, proxy: str | None, read: Reader) -> Reply:
        lease = None
        try:
            url = URL(request.url, encoded=True)
            async with self._ramps[guard] if isinstance(guard, Endpoint) else nullcontext():
                pool = self._pools.get((guard, proxy)) or self._open_pool(guard, proxy)
                uses_tls = url.scheme == "https" or (proxy or "").lower().startswith("https:")
                with Lease(pool.idle) as lease:
                    async with pool.session.request(
                        request.method,
                        url,
                        headers=request.headers,
                        data=request.body,
                        allow_redirects=False,
                        ssl=self._authorities.context() if uses_tls else True,
                    ) as reply:
                        lease.answered = True
                        encoding = reply.headers.get("content-encoding", "")
                        return await read(Stream(reply.status, reply.headers, _chunks(reply), encoding))
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise self._failure(error, lease) from None

    async def close(self) -> None:
        pools, self._pools = self._pools, {}
        await loop.close(*(pool.session for pool in pools.values()))

    def _open_pool(self, guard: Guard, proxy: str | None) -> "_Pool":
        pool = self._pools[guard, proxy] = _new_pool(guard, proxy)
        loop.hold(pool.session)
        return pool

    def _failure(self, error: Exception, lease: Lease | None) -> Failure:
        cause = error.__cause__
        if isinstance(cause, ssl.SSLCertVerificationError):
            return self._authorities.refusal(cause)
        if isinstance(error, aiohttp.ClientResponseError):  # its own text would quote the proxy's address
            return network_failure(OSError(f"{error.status} {error.message}"), Attempts.LASTING)
        if isinstance(error, aiohttp.ClientSSLError | aiohttp.ClientConnectorDNSError | ValueError):
            return network_failure(error, Attempts.LASTING)
        if not (lease and lease.connected):
            return network_failure(error, Attempts.NOT_SENT)
        failure = network_failure(error, Attempts.MAYBE_RECEIVED)
        if lease.reused:
            failure.retry_after = 0  # the connection was stale, and the server needs no rest
        return failure


class _Pool(NamedTuple):
    session: aiohttp.ClientSession
    idle: IdleConnections


def _new_pool(guard: Guard, proxy: str | None) -> _Pool:
    if proxy:
        check_proxy(proxy)
    is_provider = isinstance(guard, Endpoint)
    options: dict[str, Any] = {
        "limit": _MAX_CONNECTIONS,
        "keepalive_timeout": _PROVIDER_IDLE_S if is_provider else _SITE_IDLE_S,
        "use_dns_cache": is_provider,  # with it, a lookup goes on when its callers have left
    }
    connector: LeasingConnector
    if proxy is None:
        resolver = _Resolver(look_up_configured if is_provider else look_up, guard)
        connector = LeasingConnector(resolver=resolver, **options)
    elif is_socks(proxy):
        from openclaw_tools.net.socks import SocksConnector

        connector, proxy = SocksConnector(proxy, **options), None
    else:
        connector = LeasingConnector(resolver=_Resolver(look_up_configured), **options)
    session = aiohttp.ClientSession(
        connector=connector,
        proxy=proxy,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_S),
        auto_decompress=False,
        max_line_size=_MAX_HEADER,
        max_field_size=_MAX_HEADER,
    )
    return _Pool(session, IdleConnections(_MAX_CONNECTIONS) if is_provider else _idle_site_connections)


async def _chunks(reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    try:
        while chunk := await reply.content.readany():
            yield chunk
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
        raise network_failure(error) from None


class _Resolver(AbstractResolver):
    """aiohttp dials exactly what this returns, so a second lookup cannot change what the guard has seen."""

    def __init__(self, find: Callable[[str], Awaitable[list[Address]]], guard: Guard | None = None) -> None:
        self._find = find
        self._guard = guard

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        addresses = await self._find(host)
        if self._guard:
            self._guard.check_addresses(canonical_host(host), addresses)
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        pass
