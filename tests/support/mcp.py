"""The MCP server and the official Python client, with version 1 or version 2 of the SDK."""

import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

COMMAND = [sys.executable, "-m", "openclaw_tools.cli", "mcp"]
ACCEPT = {"Accept": "application/json, text/event-stream"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@asynccontextmanager
async def over_stdio(*flags):
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *flags], env=dict(os.environ))
    async with stdio_client(server, errlog=subprocess.DEVNULL) as streams, ClientSession(*streams) as client:
        await client.initialize()
        yield client


@asynccontextmanager
async def over_http(*flags):
    with listening(*flags) as server:
        async with connected(server.url) as client:
            yield client


@asynccontextmanager
async def connected(url, headers=None):
    async with (
        create_mcp_http_client(headers) as http,
        streamable_http_client(url, http_client=http) as streams,
        ClientSession(*streams[:2]) as client,
    ):
        await client.initialize()
        yield client


@contextmanager
def listening(*flags):
    """The command's process, with the `url` that it announced."""
    with subprocess.Popen(
        [*COMMAND, "--http", "--port", "0", *flags], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            announced = (re.match(r"Serving MCP at (\S+)", line) for line in server.stderr)
            server.url = next(filter(None, announced))[1]
            yield server
        finally:
            server.kill()


async def listed(client):
    return {tool["name"]: tool for tool in (await client.list_tools()).model_dump(by_alias=True)["tools"]}


async def called(client, name, /, **arguments):
    result = (await client.call_tool(name, arguments)).model_dump(by_alias=True)
    return result["isError"], result["content"][0]["text"]


def message(method, params, **id):
    return {"jsonrpc": "2.0", "method": method, "params": params, **id}


def tool_call(name, /, **arguments):
    return message("tools/call", {"name": name, "arguments": arguments}, id=2)
