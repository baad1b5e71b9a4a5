"""MCP's Streamable HTTP as an ASGI app. It has no sessions, so any worker can answer any request."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import anyio
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import (  # type: ignore[attr-defined, unused-ignore]
    DEFAULT_MAX_REQUEST_BODY_SIZE,
    RequestBodyLimitMiddleware,
    StreamableHTTPSessionManager,
)
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from openclaw_tools.common.errors import ConfigError

_HOW_TO_ALLOW = "If the name is this server's, add it to allowed_hosts, or pass --allowed-hosts."


class Endpoint:
    """Refuses foreign requests, and has the SDK answer the others.

    Args:
        server: The SDK's server, or a function that gives the one for a request.
        allowed_hosts: The server's names, besides loopback's and its address. With None they are unknown,
            and only requests that arrive on loopback have their `Host` judged.
    """

    def __init__(
        self, server: Server | Callable[[Request], Awaitable[Server]], allowed_hosts: Sequence[str] | None
    ) -> None:
        self._server = server
        self._names = None if allowed_hosts is None else _read_names(allowed_hosts)
        self._app = RequestBodyLimitMiddleware(self._handle, DEFAULT_MAX_REQUEST_BODY_SIZE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await (self._refusal(Request(scope)) or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        """A web page can reach a local server under its own name, by DNS rebinding, or under ours."""
        address = (request.scope.get("server") or ("",))[0]
        host = _host_of(f"//{request.headers.get('host', '')}")
        names = {address, *(self._names or ())}
        if self._names is None and not is_loopback(address):
            names.add(host)

        def is_ours(name: str) -> bool:
            return bool(name) and (name in names or is_loopback(name))

        if not is_ours(host):
            return PlainTextResponse(f"The Host header is foreign. {_HOW_TO_ALLOW}", 421)
        if "origin" in request.headers and not is_ours(_host_of(request.headers["origin"])):
            return PlainTextResponse(f"The Origin header is foreign. {_HOW_TO_ALLOW}", 403)
        return None

    async def _handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        with suppress(ClientDisconnect):  # the SDK would log a traceback
            body = await request.body()
            server = self._server if isinstance(self._server, Server) else await self._server(request)
            if request.method == "POST":
                await _answer(server, request, body, send)
            else:  # a GET asks for a stream of the server's own messages, and there are none
                await Response(status_code=405, headers={"Allow": "POST"})(scope, receive, send)


async def _answer(server: Server, request: Request, body: bytes, send: Send) -> None:
    """Answer one request. If its client hangs up, the work is cancelled."""
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        if not unread:  # the SDK is waiting for a disconnect, which the task below sees first
            await anyio.sleep_forever()
        return unread.pop()

    async def cancel_on_disconnect() -> None:
        await request.receive()  # nothing else can follow the body
        tasks.cancel_scope.cancel()

    # A manager for each request, since a mounted app is given no lifespan in which to run one.
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with anyio.create_task_group() as tasks, manager.run():
        tasks.start_soon(cancel_on_disconnect)
        await manager.handle_request(request.scope, replay, send)
        tasks.cancel_scope.cancel()


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _read_names(hosts: Sequence[str]) -> set[str]:
    given = [hosts] if isinstance(hosts, str) else hosts
    names = {_host_of(host if "//" in host else f"//{host}") for host in map(str.strip, given)}
    if any(not name or "*" in name for name in names):
        raise ConfigError('allowed_hosts must be exact names, such as ["mcp.example.com"].')
    return names
