"""The `mcp` command."""

import sys
from contextlib import ExitStack, redirect_stdout
from typing import Annotated, Any

import typer

from openclaw_tools.cli.common import open_client, reporting_wrong_settings
from openclaw_tools.cli.flags import (
    BUDGET,
    CLIENT,
    READING,
    SITE,
    SOURCE,
    Flag,
    Providers,
    option,
    reading,
    split,
    with_flags,
)
from openclaw_tools.common.errors import ConfigError

_HOST, _PORT = "127.0.0.1", 8000

_READING = READING | {
    "max_chars": Flag(Annotated[int | None, option("For a fetch, and for a search's passages.", "N")])
}
_HTTP = {
    "host": Flag(Annotated[str | None, option(f"Listen here; {_HOST}. Others need a token.", "ADDRESS")]),
    "port": Flag(
        Annotated[int | None, typer.Option(help=f"Listen here; {_PORT}.", metavar="N", min=0, max=65535)]
    ),
    "allowed_hosts": Flag(Annotated[list[str] | None, option("Names by which clients reach it.", "NAME")]),
}


@with_flags(_HTTP, SITE, _READING, CLIENT, BUDGET, SOURCE)
def mcp(
    provider: Providers = None,
    include: Annotated[list[str] | None, option("The tools; search and fetch by default.", "TOOL")] = None,
    agent: Annotated[str | None, option("Apply this agent's tool policy too.", "ID")] = None,
    http: Annotated[bool, typer.Option("--http", help="Serve Streamable HTTP at /mcp.")] = False,
    **flags: Any,
) -> None:
    """Serve the tools over MCP, on standard input and output or HTTP."""
    from openclaw_tools.tools.mcp import require_sdk, tools_to_serve

    with reporting_wrong_settings(), ExitStack() as stack:
        if not http and any(flags[name] is not None for name in _HTTP):
            raise ConfigError("--host, --port and --allowed-hosts need --http.")
        require_sdk()
        from openclaw_tools.tools.mcp.protocol import build_server
        from openclaw_tools.tools.mcp.serving import serve_http, serve_stdio

        with redirect_stdout(sys.stderr):  # plugins load here, and one might print
            web = stack.enter_context(open_client(flags, provider))
            tools = tools_to_serve(web, split(include), {"web_search": reading(flags)}, agent)
        server = build_server(tools, flags["max_chars"])
        if http:
            port = _PORT if flags["port"] is None else flags["port"]
            serve_http(server, flags["host"] or _HOST, port, split(flags["allowed_hosts"]) or ())
        else:
            serve_stdio(server)
