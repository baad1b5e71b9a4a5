"""A request, its reply, and the seam between them."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

import ada_url

from openclaw_tools.net.addresses import canonical_host
from openclaw_tools.net.guard import Guard
from openclaw_tools.output.failure import Failure

REDIRECTS = {301, 302, 303, 307, 308}


class Origin(NamedTuple):
    host: str
    port: int
    tls: bool


def origin_of(url: str) -> Origin:
    """The origin of a URL that is in WHATWG form."""
    return _parse_origin(url[: url.index("/", 8) + 1])


@lru_cache(maxsize=256)
def _parse_origin(prefix: str) -> Origin:
    url = ada_url.URL(prefix)
    tls = url.protocol == "https:"
    return Origin(canonical_host(url.hostname), int(url.port or (443 if tls else 80)), tls)


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Reply:
    """An HTTP reply whose body has been read."""

    url: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    cut: str | None = None
    """Why the body is incomplete, if it is."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_redirect(self) -> bool:
        return self.status in REDIRECTS

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @cached_property
    def data(self) -> Any:
        """The body as JSON, or None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def json(self) -> dict[str, Any]:
        """The body as a JSON object. Anything else fails the call."""
        if not isinstance(self.data, dict):
            advice = "The reply is not a JSON object. Check the base URL and any proxy in between."
            raise Failure("bad_reply", advice, self.text)
        return self.data


def media_type(headers: Mapping[str, str]) -> str:
    return headers.get("content-type", "").partition(";")[0].partition(",")[0].strip().lower()


class Stream(NamedTuple):
    """A reply whose body is still to be read. Header names ignore case."""

    status: int
    headers: Mapping[str, str]
    chunks: AsyncIterator[bytes]
    encoding: str


Reader = Callable[[Stream], Awaitable[Reply]]


class Sender(Protocol):
    """Sends one request and follows no redirect. Its faults are raised as `Failure`."""

    resolves_names: bool

    async def exchange(self, request: Request, guard: Guard, proxy: str | None, read: Reader) -> Reply: ...

    async def close(self) -> None: ...


class Attempts(IntEnum):
    """How many times in all a request may be sent, by how it failed."""

    LASTING = 1
    """The same would happen again."""
    MAYBE_RECEIVED = 2
    """The server may have done the work, and charged for it."""
    NOT_SENT = 3


def network_failure(error: BaseException, attempts: Attempts = Attempts.MAYBE_RECEIVED) -> Failure:
    advice = "The connection failed. Check the address, the network and any proxy."
    return Failure("network", advice, f"{type(error).__name__}: {error}", attempts=attempts)
