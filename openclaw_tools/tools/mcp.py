"""Our tools as an MCP server on standard input and output."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from openclaw_tools.common.errors import suggest
from openclaw_tools.common.version import __version__
from openclaw_tools.tools.definition import ToolDef

_NAME = "openclaw-tools"
_HINTS = {"readOnlyHint": True, "destructiveHint": False, "openWorldHint": True}


async def serve(tools: Sequence[ToolDef]) -> None:
    """Answer one client until it closes its end. A request that it cancels cancels the work."""
    server = _server({tool.name: tool for tool in tools})
    async with stdio_server() as (requests, replies):
        with redirect_stdout(sys.stderr):  # a plugin that prints must not break the protocol
            await server.run(requests, replies, server.create_initialization_options())


def _server(tools: Mapping[str, ToolDef]) -> Any:
    listing = types.ListToolsResult(tools=[_described(tool) for tool in tools.values()])

    async def list_tools(*_: object) -> types.ListToolsResult:
        return listing

    async def call_tool(name: str, arguments: Mapping[str, Any] | None) -> types.CallToolResult:
        if name not in tools:
            return _result(f"There is no such tool. {suggest(name, tools)}", is_error=True)
        result = await tools[name].acall(arguments or {})
        return _result(result.content, is_error=result.is_error)

    if hasattr(Server, "call_tool"):  # version 1 of the SDK, to which langchain-mcp-adapters holds its users
        server: Any = Server(_NAME, version=__version__)
        server.list_tools()(list_tools)
        server.call_tool(validate_input=False)(call_tool)  # or it would refuse what we can repair
        return server
    return Server(
        _NAME,
        version=__version__,
        on_list_tools=list_tools,
        on_call_tool=lambda context, call: call_tool(call.name, call.arguments),
    )


def _described(tool: ToolDef) -> types.Tool:
    return types.Tool.model_validate(
        {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.schema,
            "annotations": _HINTS,
        }
    )


def _result(text: str, *, is_error: bool) -> types.CallToolResult:
    """The artifact is not sent as structured content: hosts would show it to the model a second time."""
    return types.CallToolResult.model_validate(
        {"content": [{"type": "text", "text": text}], "isError": is_error}
    )
