"""aiohttp's connection pool, with the means to open connections gradually and to drop idle ones early."""

import asyncio
import socket
import time
from collections.abc import Hashable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

_UNACKNOWLEDGED_MS = 3000
_SUSPECT_SILENCE_S = 0.2

_FIRST_WINDOW = 64
_FINISHED_TO_WIDEN = 4
_PATIENCE_S = 0.3


class _Rest(NamedTuple):
    route: Hashable
    since: float


class IdleConnections:
    """The connections that wait in one or more pools, oldest first. Past `limit`, the oldest is closed."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._resting: WeakKeyDictionary[ResponseHandler, _Rest] = WeakKeyDictionary()

    def add(self, connection: ResponseHandler, route: Hashable) -> None:
        if connection.should_close:
            return
        self._resting[connection] = _Rest(route, time.monotonic())
        if len(self._resting) > self._limit:
            self._drop(next(iter(self._resting)))

    def remove(self, connection: ResponseHandler) -> bool:
        """Tell whether the connection was idle."""
        return self._resting.pop(connection, None) is not None

    def drop_older(self, route: Hashable, moment: float) -> None:
        """Close the connections of a route that have been idle since before a moment."""
        for connection, rest in list(self._resting.items()):
            if rest.route == route and rest.since <= moment:
                self._drop(connection)

    def forget(self) -> None:
        """Leave every connection as it is, as a forked child must."""
        self._resting.clear()

    def _drop(self, connection: ResponseHandler) -> None:
        del self._resting[connection]
        if connection.transport:
            connection.transport.abort()  # aiohttp skips a closed connection


class Lease:
    """One request's use of a connection. Make the request inside it, as a context manager.

    A router or firewall that forgets one idle connection has forgotten its siblings too. So when a reused
    connection fails or stays silent, they are dropped, and the next request gets a fresh one.
    """

    def __init__(self, idle: IdleConnections) -> None:
        self._idle = idle
        self.connected = self.reused = self.answered = False

    def __enter__(self) -> Self:
        self._token = _lease.set(self)
        return self

    def begin(self, connection: Connection, route: Hashable) -> None:
        protocol, transport = connection.protocol, connection.transport
        if protocol is None or transport is None:
            return
        self._protocol, self._transport, self._route = protocol, transport, route
        self._began = time.monotonic()
        self.connected, self.reused = True, self._idle.remove(protocol)
        connection.add_callback(partial(self._idle.add, protocol, route))
        if not self.reused:
            _limit_unacknowledged_time(transport)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        _lease.reset(self._token)
        del self._token
        if not self.connected:
            return
        if self._transport.is_closing():
            self._idle.remove(self._protocol)
            self._transport.abort()  # a polite end of TLS would wait 30 s for a peer that hangs
        if self.reused and not self.answered:
            abandoned = isinstance(error, asyncio.CancelledError)
            if not abandoned or time.monotonic() - self._began > _SUSPECT_SILENCE_S:
                self._idle.drop_older(self._route, self._began)


_lease: ContextVar[Lease] = ContextVar("lease")


class LeasingConnector(aiohttp.TCPConnector):
    """A connector that tells the current `Lease` which connection its request got."""

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        lease = _lease.get()
        if lease.connected:  # aiohttp would repeat a dropped GET, which may be a paid one
            raise aiohttp.ServerDisconnectedError
        connection = await super().connect(req, *args, **kwargs)
        lease.begin(connection, (req.url.raw_host, req.url.port))
        return connection


def _limit_unacknowledged_time(transport: asyncio.Transport) -> None:
    """Have Linux end a connection that swallows what is sent. A slow server acknowledges it at once."""
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        with suppress(OSError):
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNACKNOWLEDGED_MS)


class Ramp:
    """A context manager that admits requests as TCP's slow start admits packets.

    A burst on a cold pool finishes sooner if the first connections are reused than if every call
    pays for a TLS handshake. No request waits long: one that has waited a while widens the window.
    """

    def __init__(self) -> None:
        self._window = asyncio.Semaphore(_FIRST_WINDOW)
        self._waiting = 0
        self._finished = 0

    async def __aenter__(self) -> None:
        if not self._window.locked():
            await self._window.acquire()
            return
        widening = asyncio.get_running_loop().call_later(_PATIENCE_S, self._window.release)
        self._waiting += 1
        try:
            await self._window.acquire()
        finally:
            self._waiting -= 1
            widening.cancel()

    async def __aexit__(self, *error: object) -> None:
        self._window.release()
        self._finished += 1
        if self._waiting and self._finished % _FINISHED_TO_WIDEN == 0:
            self._window.release()
