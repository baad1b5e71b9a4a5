"""One search through the LangChain tool and the LlamaIndex tool, then a fetch of the first hit."""

import sys

from langchain_openclaw import WebFetchTool, WebSearchTool
from llama_index.tools.openclaw import WebToolSpec
from openclaw_tools import ConfigError, WebClient
from openclaw_tools.testing import Sandbox

query = sys.argv[1]
try:
    search = WebSearchTool()
except ConfigError as error:
    print(f"{error}\n\nUsing the offline sandbox instead: these pages are not from the web.")
    search = WebSearchTool(client=WebClient(transport=Sandbox(), config={}))

print(f"\n== LangChain: web_search({query!r})")
print(search.invoke({"query": query, "count": 3}))

print("\n== LlamaIndex: the same call, so the client's cache answers")
[llama_search] = WebToolSpec(client=search.client, include=["web_search"]).to_tool_list()
found = llama_search.call(query=query, count=3)
print(found.content)
if found.is_error:
    sys.exit(1)

for hit in (found.raw_output.get("results") or found.raw_output.get("citations") or [])[:1]:
    print(f"\n== LangChain: web_fetch({hit['url']!r})")
    print(WebFetchTool(client=search.client).invoke({"url": hit["url"], "query": query, "max_chars": 800}))
