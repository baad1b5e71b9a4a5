"""What a model pays, in cl100k tokens, for the search schema and for five results.

OPENCLAW_TOOLS_CORPUS=FOLDER python -m benchmarks.tokens
"""

import json
import os
import statistics
from pathlib import Path

import httpx
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_tavily import TavilySearch
from llama_index.core.utils import get_tokenizer

from benchmarks import server
from langchain_openclaw import WebSearchTool
from openclaw_tools import WebClient
from openclaw_tools.providers import registry

REPLIES = [
    "tavily/search-general.json",
    "brave/web-hello-world.json",
    "duckduckgo/results-with-ad.html",
    "exa/text.json",
]


def tokens(text):
    return len(get_tokenizer("gpt-4")(text))


def schema_tokens(tool):
    return tokens(json.dumps(convert_to_openai_tool(tool)))


def client(provider, body=b""):
    transport = httpx.MockTransport(lambda request: httpx.Response(200, content=body))
    return WebClient(provider, api_key="key", base_url="https://example.com", config={}, transport=transport)


def main():
    providers = sorted(registry.BUILT_IN.keys() - {"codex"})
    print(", ".join(f"{name} {schema_tokens(WebSearchTool(client=client(name)))}" for name in providers))
    print("langchain-tavily", schema_tokens(TavilySearch(tavily_api_key="key")))

    bodies = {"tavily/the benchmark's, 800 characters a row": server.search_reply("q")}
    if corpus := os.environ.get("OPENCLAW_TOOLS_CORPUS"):
        bodies |= {name: Path(corpus, "replies", name).read_bytes() for name in REPLIES}
    print("\n| Five results | `to_text()` | Indented JSON | Share |\n|---|--:|--:|--:|")
    for name, body in bodies.items():
        output = client(name.partition("/")[0], body).search("q").raise_for_error()
        draws = range(50)  # envelope ids are random, and so is their cost
        text = statistics.mean(tokens(output.to_text()) for _ in draws)
        indented = statistics.mean(
            tokens(json.dumps(output.to_dict(), indent=2, ensure_ascii=False)) for _ in draws
        )
        print(f"| {name} | {text:,.0f} | {indented:,.0f} | {text / indented:.2f} |")


if __name__ == "__main__":
    main()
