"""The one place where names are resolved."""

import asyncio
import socket
from concurrent.futures import Future
from functools import partial
from ipaddress import ip_address

from openclaw_tools.host.fork import after_fork
from openclaw_tools.host.threads import unpatched
from openclaw_tools.host.workers import Workers
from openclaw_tools.net.addresses import Address


class Lookups:
    """Name lookups, on threads of their own: the system's call blocks, and cannot be interrupted.

    Callers who ask for one name share a lookup. A lookup that has not begun is dropped with its last caller.
    """

    def __init__(self, threads: int) -> None:
        self._workers = Workers(threads)
        self._lookups: dict[str, _Lookup] = {}
        after_fork(self._lookups.clear)

    async def look_up(self, host: str) -> list[Address]:
        """Every address of a name, IPv4 first."""
        lookup = self._lookups.get(host)
        if lookup is None or lookup.job.done():
            lookup = self._lookups[host] = _Lookup(self._workers.submit(_addresses, host))
            lookup.answer.add_done_callback(partial(self._forget, host, lookup))
        return await lookup.wait()

    def _forget(self, host: str, lookup: "_Lookup", answer: asyncio.Future[list[Address]]) -> None:
        if not answer.cancelled():
            answer.exception()  # or asyncio would log one that no caller was left to see
        if self._lookups.get(host) is lookup:
            del self._lookups[host]


class _Lookup:
    def __init__(self, job: Future[list[Address]]) -> None:
        self.job = job
        self.answer = asyncio.wrap_future(job)
        self._callers = 0

    async def wait(self) -> list[Address]:
        self._callers += 1
        try:
            await asyncio.wait([self.answer])  # which, when cancelled, leaves the answer to the others
            return self.answer.result()
        finally:
            self._callers -= 1
            if not self._callers:
                self.job.cancel()


def _addresses(host: str) -> list[Address]:
    answers = unpatched("socket", "getaddrinfo")(host, 0, type=socket.SOCK_STREAM)
    return sorted(
        dict.fromkeys(ip_address(answer[4][0]) for answer in answers), key=lambda address: address.version
    )


# Apart, so that no search waits behind the stuck lookups of names that a model or a page chose.
look_up = Lookups(threads=256).look_up
"""Look up any name."""
look_up_configured = Lookups(threads=32).look_up
"""Look up the name of a provider or a proxy."""
