"""Each client that is timed, through the interface that its users call.

A factory takes the server's URL and returns a sync and an async function of one query or page address.
Imports are inside, because each client runs in a process of its own and its start-up is timed too.
"""

import os

KEY = "tvly-bench-" + "0" * 16


def web(url, **keywords):
    from openclaw_tools import WebClient

    return WebClient("tavily", api_key=KEY, base_url=url, **keywords)


def fetching(url):
    policy = {"allowedHostnames": ["127.0.0.1"]}
    return web(url, config={"tools": {"web": {"fetch": {"ssrfPolicy": policy}}}})


def as_langchain(tool, argument="query"):
    """Called as an agent calls it, with a tool call, so that the message and its artifact are built."""

    def call(value):
        return {"type": "tool_call", "id": "1", "name": tool.name, "args": {argument: value}}

    return lambda value: tool.invoke(call(value)), lambda value: tool.ainvoke(call(value))


def as_llamaindex(tool, argument="query"):
    return lambda value: tool.call(**{argument: value}), lambda value: tool.acall(**{argument: value})


def client(url, **keywords):
    searcher = web(url, **keywords)
    return searcher.search, searcher.asearch


def langchain_tool(url):
    from langchain_openclaw import WebSearchTool

    return as_langchain(WebSearchTool(client=web(url)))


def llamaindex_tool(url):
    from llama_index.tools.openclaw import WebToolSpec

    return as_llamaindex(WebToolSpec(client=web(url)).to_tool_list()[0])


def langchain_retriever(url):
    from langchain_openclaw import WebSearchRetriever

    retriever = WebSearchRetriever(client=web(url))
    return retriever.invoke, retriever.ainvoke


def llamaindex_retriever(url):
    from llama_index.tools.openclaw import WebSearchRetriever

    retriever = WebSearchRetriever(client=web(url))
    return retriever.retrieve, retriever.aretrieve


def langchain_tavily(url):
    from langchain_tavily import TavilySearch

    return as_langchain(TavilySearch(max_results=5, tavily_api_key=KEY, api_base_url=url))


def llamaindex_tavily(url):
    from llama_index.tools.tavily_research import TavilyToolSpec

    spec = TavilyToolSpec(api_key=KEY)
    spec.client.base_url = url  # the spec has no argument for it
    return as_llamaindex(spec.to_tool_list()[0])


def tavily_python(url):
    from functools import cache

    from tavily import AsyncTavilyClient, TavilyClient

    blocking, awaiting = (
        TavilyClient(KEY, api_base_url=url),
        cache(lambda: AsyncTavilyClient(KEY, api_base_url=url)),
    )
    return lambda query: blocking.search(query, max_results=5), lambda query: awaiting().search(
        query, max_results=5
    )


def litellm_search(url):
    import litellm

    litellm.suppress_debug_info = True
    options = {"search_provider": "tavily", "max_results": 5, "api_key": KEY, "api_base": url}
    return lambda query: litellm.search(query, **options), lambda query: litellm.asearch(query, **options)


def client_fetch(url):
    fetcher = fetching(url)
    return fetcher.fetch, fetcher.afetch


def langchain_fetch(url):
    from langchain_openclaw import WebFetchTool

    return as_langchain(WebFetchTool(client=fetching(url)), "url")


def llamaindex_fetch(url):
    from llama_index.tools.openclaw import WebToolSpec

    return as_llamaindex(WebToolSpec(client=fetching(url)).to_tool_list()[1], "url")


def langchain_loader(url):
    from langchain_openclaw import WebLoader

    fetcher = fetching(url)
    return lambda page: WebLoader(page, client=fetcher).load(), lambda page: WebLoader(
        page, client=fetcher
    ).aload()


def llamaindex_reader(url):
    from llama_index.tools.openclaw import WebReader

    reader = WebReader(client=fetching(url))
    return reader.load_data, reader.aload_data


def httpx_trafilatura(url):
    import httpx
    import trafilatura

    blocking, awaiting = httpx.Client(), httpx.AsyncClient(timeout=60)

    def markdown(reply):
        text = trafilatura.extract(
            reply.raise_for_status().text, url=str(reply.url), output_format="markdown", include_links=True
        )
        return text or ""

    async def aread(page):
        return markdown(await awaiting.get(page))

    return lambda page: markdown(blocking.get(page)), aread


OURS = {
    "WebClient": client,
    "LangChain tool": langchain_tool,
    "LlamaIndex tool": llamaindex_tool,
    "LangChain retriever": langchain_retriever,
    "LlamaIndex retriever": llamaindex_retriever,
}
PEERS = {
    "langchain-tavily": langchain_tavily,
    "LlamaIndex's Tavily tool": llamaindex_tavily,
    "tavily-python": tavily_python,
    "litellm": litellm_search,
}
STORES = {
    "memory": client,
    "SQLite": lambda url: client(url, cache=os.environ["BENCH_SQLITE"]),
    "Redis": lambda url: client(url, cache=os.environ["BENCH_REDIS"]),
}
FETCHERS = {
    "WebClient.fetch": client_fetch,
    "LangChain fetch tool": langchain_fetch,
    "LlamaIndex fetch tool": llamaindex_fetch,
    "WebLoader": langchain_loader,
    "WebReader": llamaindex_reader,
    "httpx + trafilatura": httpx_trafilatura,
}
ALL = OURS | PEERS | STORES | FETCHERS
