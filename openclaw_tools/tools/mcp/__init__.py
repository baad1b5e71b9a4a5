"""Our tools as an MCP server. The SDK is an extra, so it loads only when a server is built."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.obstacles import Cause
from openclaw_tools.config.policy import switch_obstacle
from openclaw_tools.providers.kit.setup import secret_obstacle
from openclaw_tools.tools.definition import ToolDef
from openclaw_tools.tools.fixed import FixedArguments
from openclaw_tools.tools.sharing import client_for
from openclaw_tools.tools.toolset import checked_fixed, get_tools

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server
    from starlette.requests import Request
    from starlette.types import ASGIApp


def mcp_server(
    client: WebClient | Callable[[Request], WebClient | Awaitable[WebClient]] | None = None,
    include: Sequence[str] | None = None,
    fixed: FixedArguments | None = None,
    *,
    agent: str | None = None,
    allowed_hosts: Sequence[str] | None = None,
) -> ASGIApp:
    """Return an ASGI app that serves the tools over MCP's Streamable HTTP. It needs the `mcp` extra.

    It answers wherever it is mounted, needs no lifespan, and keeps nothing between requests.
    It has no sign-in of its own.

    Args:
        client: A client, or a function that is given each Starlette `Request` and returns that user's.
            The function may be async, and refuses a request by raising `HTTPException`.
        include, fixed, agent: As for `get_tools`.
        allowed_hosts: The names by which the server is reached, such as `["mcp.example.com"]`.
            Without it, a request that arrives on a loopback address must be for `localhost`.

    Example:
        >>> app.mount("/mcp", mcp_server(lambda request: web.using(api_key=request.user.key)))
    """
    require_sdk()
    from starlette.concurrency import run_in_threadpool

    from openclaw_tools.tools.mcp.http import Endpoint
    from openclaw_tools.tools.mcp.protocol import build_server

    if not callable(client):
        server = build_server(tools_to_serve(client_for(client), include, fixed, agent))
        return Endpoint(server, allowed_hosts)

    checked_fixed(fixed)

    async def server_for(request: Request) -> Server:
        # A plain function may look its user up in a database, so it runs on a thread, as in FastAPI.
        given = (
            client(request)
            if inspect.iscoroutinefunction(client)
            else await run_in_threadpool(client, request)
        )
        mine = await given if inspect.isawaitable(given) else given
        if not isinstance(mine, WebClient):  # `get_tools` would take None for the server's own keys
            raise ConfigError("mcp_server's function must return a WebClient, or raise HTTPException.")
        return build_server(get_tools(mine, include, fixed, agent=agent))

    return Endpoint(server_for, allowed_hosts)


def require_sdk() -> None:
    if find_spec("mcp") is None:
        raise ConfigError('The MCP server needs the extra: pip install "openclaw-tools[mcp]".')


def tools_to_serve(
    client: WebClient, include: Sequence[str] | None, fixed: FixedArguments | None, agent: str | None
) -> list[ToolDef]:
    """As `get_tools`, but each provider that was named must be set up: few users see a server's log."""
    settings = client.settings
    if (include is None or "web_search" in include) and not switch_obstacle("web_search", settings.config):
        for setup in map(settings.set_up, settings.pinned or ()):
            obstacle = secret_obstacle(setup) or settings.obstacle(setup)
            if obstacle and obstacle.cause is Cause.NOT_SET_UP:
                raise ConfigError(obstacle)
    return get_tools(client, include, fixed, agent=agent)
