"""Runs the server for the command: on standard input and output, or on a port. Ctrl-C ends either at once."""

import asyncio
import os
import socket
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from hmac import compare_digest

import anyio
import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.routing import Route

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.config.credentials import is_placeholder
from openclaw_tools.tools.mcp.http import Endpoint, is_loopback

TOKEN_VARIABLE = "OPENCLAW_TOOLS_MCP_TOKEN"


def serve_stdio(server: Server) -> None:
    """Answer one client until it closes its end, or dies. A request that it cancels cancels the work."""

    async def serve() -> None:
        async with stdio_server(_Input.open()) as (requests, replies):
            with redirect_stdout(sys.stderr):  # a plugin that prints must not break the protocol
                await server.run(requests, replies, server.create_initialization_options())

    try:
        asyncio.run(serve())
    except* (ConnectionError, anyio.BrokenResourceError, anyio.ClosedResourceError):
        # Python flushes standard output as it exits, and would report the broken pipe then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def serve_http(server: Server, host: str, port: int, allowed_hosts: Sequence[str]) -> None:
    """Answer at `/mcp` until a signal comes. Raises `ConfigError` if that would be open to a network."""
    token = _read_token(host)

    async def signed_in(request: Request) -> Server:
        scheme, _, sent = request.headers.get("authorization", "").partition(" ")
        if token and not (
            scheme.lower() == "bearer" and compare_digest(sent.strip().encode("latin-1"), token.encode())
        ):
            advice = f"Send the value of {TOKEN_VARIABLE} as a bearer token."
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        return server

    in_url = f"[{host}]" if ":" in host else host
    app = Starlette(routes=[Route("/mcp", Endpoint(signed_in, [in_url, *allowed_hosts]))])
    with _listen(host, port) as listener:
        print(f"Serving MCP at http://{in_url}:{listener.getsockname()[1]}/mcp", file=sys.stderr)
        _PromptServer(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none")).run([listener])


def _read_token(host: str) -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if is_placeholder(token):  # anyone could guess it, and going on without one is not what was meant
        raise ConfigError(f"{TOKEN_VARIABLE} is still a placeholder. Set it to a long random text.")
    if not (token or is_loopback(host)):
        raise ConfigError(
            f"Anyone who can reach {host} could use your keys. Set {TOKEN_VARIABLE} to a long random text, "
            "and have clients send it as a bearer token."
        )
    return token


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ConfigError(f"Cannot listen: {error.strerror}. Change --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does so only on its own sockets
    return listener


class _Input(anyio.AsyncFile[str]):
    """Standard input. The SDK's own reader cannot be cancelled while it waits for a line."""

    @classmethod
    def open(cls) -> "_Input":
        # Not `sys.stdin`, which Python cannot close at exit while a thread still reads from it.
        return cls(open(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False))

    async def readline(self) -> str:
        return await anyio.to_thread.run_sync(self.wrapped.readline, abandon_on_cancel=True)


class _PromptServer(uvicorn.Server):
    """Hangs up at a signal, which cancels the calls under way. uvicorn would wait for them."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)
