"""The answers to MCP's requests, for any transport and for versions 1 and 2 of the SDK."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from mcp import types
from mcp.server.lowlevel import Server

from openclaw_tools.common.errors import suggest
from openclaw_tools.common.version import __version__
from openclaw_tools.tools.definition import ToolDef
from openclaw_tools.tools.mcp.size import call_within_limits, cut_to_fit

T = TypeVar("T")

_NAME = "openclaw-tools"
_HINTS = {"readOnlyHint": True, "destructiveHint": False, "openWorldHint": True}
# What hosts add to a model's arguments. They are listed, since any other name may be meant as a filter.
_BOOKKEEPING = {
    *("toolCallId", "tool", "sessionId", "action", "chatInput"),  # n8n
    "task_progress",  # Cline
    "wait_for_previous",  # Gemini CLI
    "_meta",  # the protocol's own, which belongs beside the arguments
}


def build_server(tools: Sequence[ToolDef], max_chars: int | None = None) -> Server:
    """The SDK's server for these tools. `max_chars` is the most that one call may read of a page."""
    by_name = {tool.name: tool for tool in tools}

    async def call_tool(name: str, sent: Mapping[str, Any] | None) -> types.CallToolResult:
        if name not in by_name:
            return _result(f"There is no such tool. {suggest(name, by_name)}", is_error=True)
        arguments = {key: value for key, value in (sent or {}).items() if key not in _BOOKKEEPING}
        output = await call_within_limits(by_name[name], arguments, max_chars)
        return _result(output.to_text(), is_error=output.kind == "error")

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in tools])

    # Some hosts ask for every list, and take "method not found" for a broken server.
    if hasattr(Server, "call_tool"):  # version 1 of the SDK, to which langchain-mcp-adapters holds its users
        server: Any = Server(_NAME, version=__version__)
        server.list_tools()(list_tools)
        server.call_tool(validate_input=False)(call_tool)  # or it would refuse what we can repair
        for register in (server.list_prompts, server.list_resources, server.list_resource_templates):
            register()(_answering([]))
        return cast(Server, server)
    return Server(
        _NAME,
        version=__version__,
        on_list_tools=list_tools,
        on_call_tool=lambda context, call: call_tool(call.name, call.arguments),
        on_list_prompts=_answering(types.ListPromptsResult(prompts=[])),
        on_list_resources=_answering(types.ListResourcesResult(resources=[])),
        on_list_resource_templates=_answering(types.ListResourceTemplatesResult(resource_templates=[])),
    )


def _answering(answer: T) -> Callable[..., Awaitable[T]]:
    async def handler(*_: object) -> T:
        return answer

    return handler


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
        {"content": [{"type": "text", "text": cut_to_fit(text)}], "isError": is_error}
    )
