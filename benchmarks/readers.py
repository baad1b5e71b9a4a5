"""Each client that is timed on search and read, on many pages and on PDFs. They work as in `clients`."""

import asyncio
import io
import json
import os
import socket
import sys
import tempfile
from contextlib import ExitStack
from functools import partial

from benchmarks import clients

PAGE_TIMEOUT = 1
CONCURRENCY = 32
# The sites all resolve to the benchmark's own server.
CONFIG = {"tools": {"web": {"fetch": {"ssrfPolicy": {"dangerouslyAllowPrivateNetwork": True}}}}}
READING = {"fetch_pages": True}
HELD_OPEN = ExitStack()  # until the worker ends


def resolve_sites_to_loopback():
    look_up = socket.getaddrinfo

    def local(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        if not (name == "127.0.0.1" or name.endswith(".site.test")):
            raise socket.gaierror(socket.EAI_NONAME, "The benchmark knows only its own server")
        return look_up("127.0.0.1", *args, **kwargs)

    socket.getaddrinfo = local


def web(url):
    return clients.web(url, config=CONFIG, page_timeout=PAGE_TIMEOUT)


def client(url):
    reader = web(url)
    return lambda query: reader.search(query, **READING), lambda query: reader.asearch(query, **READING)


def langchain_tool(url):
    from langchain_openclaw import WebSearchTool

    return clients.as_langchain(WebSearchTool(client=web(url), **READING))


def llamaindex_tool(url):
    from llama_index.tools.openclaw import WebToolSpec

    return clients.as_llamaindex(
        WebToolSpec(client=web(url), fixed={"web_search": READING}).to_tool_list()[0]
    )


def mcp_tool(url):
    flags = ["--fetch-pages", f"--page-timeout={PAGE_TIMEOUT}"]
    config = HELD_OPEN.enter_context(tempfile.NamedTemporaryFile("w", buffering=1))  # noqa: SIM115
    print(json.dumps(CONFIG), file=config)
    start = mcp_session(
        mcp_child([sys.executable, "-m", __name__, "mcp", *flags, "--config", config.name], url)
    )

    def search(query):
        return start("web_search", {"query": query})

    return lambda query: search(query).result(), lambda query: asyncio.wrap_future(search(query))


def mcp_child(command, url):
    """The transport to a server in a child process."""
    from mcp import StdioServerParameters, stdio_client

    env = {**os.environ, "TAVILY_API_KEY": clients.KEY, "TAVILY_BASE_URL": url}
    return stdio_client(StdioServerParameters(command=command[0], args=command[1:], env=env))


def mcp_session(transport):
    """Return a function that starts a tool's call through the official client, and gives its future."""
    from anyio.from_thread import start_blocking_portal
    from mcp import ClientSession

    portal = HELD_OPEN.enter_context(start_blocking_portal())
    streams = HELD_OPEN.enter_context(portal.wrap_async_context_manager(transport))
    session = HELD_OPEN.enter_context(portal.wrap_async_context_manager(ClientSession(*streams)))
    portal.call(session.initialize)
    return partial(portal.start_task_soon, session.call_tool)


def markdown(html, url):
    import trafilatura

    return trafilatura.extract(html, url=url, output_format="markdown") or ""


def tavily_trafilatura_bm25(url):
    """The usual recipe, with its pages downloaded in parallel and the same limits as ours."""
    import httpx
    from langchain_community.retrievers import BM25Retriever
    from langchain_text_splitters import RecursiveCharacterTextSplitter
    from tavily import AsyncTavilyClient

    tavily, sites = AsyncTavilyClient(clients.KEY, api_base_url=url), httpx.AsyncClient(timeout=PAGE_TIMEOUT)
    splitter = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=0)

    async def read(row):
        try:
            return f"{row['content']}\n\n{markdown((await sites.get(row['url'])).text, row['url'])}"
        except httpx.TimeoutException:
            return row["content"]

    async def search(query):
        rows = (await tavily.search(query, max_results=5))["results"]
        chunks = splitter.create_documents(await asyncio.gather(*map(read, rows)))
        return BM25Retriever.from_documents(chunks, k=12).invoke(query)

    return None, search


def fetch_many(url):
    reader = web(url)
    return None, lambda urls: reader.afetch_many(urls, concurrency=CONCURRENCY, progress=False)


def web_loader(url):
    from langchain_openclaw import WebLoader

    reader = web(url)
    return None, lambda urls: WebLoader(urls, client=reader, continue_on_failure=True).aload()


def web_reader(url):
    from llama_index.tools.openclaw import WebReader

    return None, WebReader(client=web(url), continue_on_failure=True).aload_data


def web_base_loader(url):
    from langchain_community.document_loaders import WebBaseLoader

    async def load(urls):
        loader = WebBaseLoader(
            urls, requests_per_second=CONCURRENCY, continue_on_failure=True, show_progress=False
        )
        return list(map(markdown, await loader.fetch_all(urls), urls))

    return None, load


def httpx_pypdf(url):
    import httpx
    from pypdf import PdfReader

    blocking, awaiting = httpx.Client(), httpx.AsyncClient()

    def text(reply):
        return "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(reply.content)).pages)

    async def aread(document):
        return text(await awaiting.get(document))

    return lambda document: text(blocking.get(document)), aread


SEARCH_AND_READ = {
    "WebClient, reading": client,
    "LangChain tool, reading": langchain_tool,
    "LlamaIndex tool, reading": llamaindex_tool,
    "MCP, reading": mcp_tool,
    "tavily-python + httpx + trafilatura + BM25": tavily_trafilatura_bm25,
}
MANY_PAGES = {
    "fetch_many": fetch_many,
    "WebLoader, many": web_loader,
    "WebReader, many": web_reader,
    "WebBaseLoader + trafilatura": web_base_loader,
}
PDFS = {
    "WebClient.fetch": clients.client_fetch,
    "LangChain fetch tool": clients.langchain_fetch,
    "LlamaIndex fetch tool": clients.llamaindex_fetch,
    "httpx + pypdf": httpx_pypdf,
}
ALL = SEARCH_AND_READ | MANY_PAGES | PDFS

if __name__ == "__main__":
    from openclaw_tools.cli import app

    resolve_sites_to_loopback()
    app()
