"""The options and formats of a fetch, through every interface. A call takes the fetch tool's arguments.

Imports are inside, since every worker imports this module, and some are timed from their start.
"""

import subprocess
import sys

from benchmarks import clients, readers

COMMAND = [sys.executable, "-m", "openclaw_tools.cli"]
OWN_SERVER = "--private-hosts=127.0.0.1"


def table_page(rows):
    """A table with two rows of headings, and a merged cell for every five rows."""
    head = "<tr><th rowspan=2>Region<th rowspan=2>Port<th colspan=2>Calls<tr><th>2023<th>2024"
    body = "".join(
        f"<tr>{f'<td rowspan=5>Region {n // 5}' * (n % 5 == 0)}<td>Port {n}<td>{7 * n}<td>{9 * n}"
        for n in range(rows)
    )
    return f"<title>Ports</title><h1>Ports</h1><table>{head}{body}</table>".encode()


def workbook(rows):
    from tests.support import office

    def row(n):
        figures = "".join(f'<c r="{column}{n}" s="1"><v>{n / 7}</v></c>' for column in "BCD")
        return f'<row r="{n}"><c r="A{n}" t="inlineStr"><is><t>Port {n}</t></is></c>{figures}</row>'

    return office.xlsx({"Ports": "".join(map(row, range(1, rows + 1)))}, format="#,##0.00")


def client(url):
    web = clients.fetching(url)
    return lambda arguments: web.fetch(**arguments), None


def client_for_a_user(url):
    from openclaw_tools import Budget

    web = clients.fetching(url)

    def fetch(arguments):
        budget = Budget(requests=1000, name="user", per=86400)
        return web.using(api_key=clients.KEY, budget=budget).fetch(**arguments)

    return fetch, None


def langchain_tool(url):
    from langchain_openclaw import WebFetchTool

    tool = WebFetchTool(client=clients.fetching(url))
    call = {"type": "tool_call", "id": "1", "name": tool.name}
    return lambda arguments: tool.invoke({**call, "args": arguments}), None


def llamaindex_tool(url):
    from llama_index.tools.openclaw import WebToolSpec

    tool = WebToolSpec(client=clients.fetching(url)).to_tool_list()[1]
    return lambda arguments: tool.call(**arguments), None


def mcp_on_stdio(url):
    start = readers.mcp_session(readers.mcp_child([*COMMAND, "mcp", OWN_SERVER], url))
    return lambda arguments: start("web_fetch", arguments).result(), None


def mcp_over_http(url):
    from mcp.client.streamable_http import streamable_http_client

    from tests.support.servers import free_port, running

    port = free_port()
    readers.HELD_OPEN.enter_context(running([*COMMAND, "mcp", "--http", f"--port={port}", OWN_SERVER], port))
    start = readers.mcp_session(streamable_http_client(f"http://127.0.0.1:{port}/mcp"))
    return lambda arguments: start("web_fetch", arguments).result(), None


def command(url):
    def fetch(arguments):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in arguments.items() if name != "url"]
        subprocess.run(
            [*COMMAND, "fetch", arguments["url"], OWN_SERVER, *flags], check=True, capture_output=True
        )

    return fetch, None


INTERFACES = {
    "Client": client,
    "Client with using and a budget": client_for_a_user,
    "LangChain": langchain_tool,
    "LlamaIndex": llamaindex_tool,
    "MCP on stdio": mcp_on_stdio,
    "MCP over HTTP": mcp_over_http,
    "Command": command,
}
