"""The MCP server through langchain-mcp-adapters, which needs an environment with version 1 of the SDK."""

import os
import sys

from langchain_mcp_adapters.client import MultiServerMCPClient

from tests.support.mcp import listening


async def test_a_search_and_an_error():
    server = {
        "transport": "stdio",
        "command": sys.executable,
        "args": ["-m", "openclaw_tools.cli", "mcp", "--sandbox"],
        "env": dict(os.environ),
    }
    search, fetch = await MultiServerMCPClient({"web": server}).get_tools()
    assert "sandbox.example/python/lambda" in str(await search.ainvoke({"query": "lambda expressions"}))
    call = {"type": "tool_call", "id": "1", "name": "web_fetch", "args": {"url": "not a url"}}
    message = await fetch.ainvoke(call)
    assert (message.status, "bad_request" in message.text) == ("error", True)


async def test_over_http():
    with listening("--sandbox") as server:
        search, _ = await MultiServerMCPClient({"web": {"transport": "http", "url": server.url}}).get_tools()
        assert "sandbox.example/python/lambda" in str(await search.ainvoke({"query": "lambda expressions"}))
