"""Every tool: what a model is told of it, and what runs it."""

from collections.abc import Callable
from typing import NamedTuple

from openclaw_tools.call.steps import Operation
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.dedicated.firecrawl import FirecrawlScrape, FirecrawlSearch
from openclaw_tools.dedicated.tavily import TavilyExtract, TavilySearch
from openclaw_tools.dedicated.x_search import XSearch
from openclaw_tools.fetch.web_fetch import WebFetch
from openclaw_tools.output.shapes import Output
from openclaw_tools.search.web_search import WebSearch
from openclaw_tools.settings import Settings


class CatalogEntry(NamedTuple):
    """One tool. `config/policy.py` says which settings govern it."""

    operation: Callable[[Settings, DomainLimit], Operation[Output]]
    description: str


_FILTERS = 'Omit filters you do not need, or send "any", "", 0, [].'

SEARCH_AND_READ = (
    "Search the web and read {}. A result has its page's best passages for the query, "
    f"so fetch it only if you need more. Cite sources by URL. {_FILTERS}"
)
"""What a model is told of `web_search` if the developer has set `fetch_pages`."""

CATALOG = {
    "web_search": CatalogEntry(WebSearch, f"Search the web. Cite sources by URL. {_FILTERS}"),
    "web_fetch": CatalogEntry(
        WebFetch, "Read a web page or document as Markdown; cite it by URL. For a long one, pass query."
    ),
    "x_search": CatalogEntry(
        XSearch, "Search posts on X (Twitter). Returns an answer with links to the posts; cite them by URL."
    ),
    "tavily_search": CatalogEntry(
        TavilySearch,
        "Search the web with Tavily's own controls: depth, topic and a short answer. Cite sources by URL.",
    ),
    "tavily_extract": CatalogEntry(
        TavilyExtract,
        "Read up to 20 web pages at once through Tavily, also ones that need JavaScript. Cite them by URL.",
    ),
    "firecrawl_search": CatalogEntry(
        FirecrawlSearch,
        "Search the web, news or images with Firecrawl, optionally with each page's content. Cite by URL.",
    ),
    "firecrawl_scrape": CatalogEntry(
        FirecrawlScrape, "Read a web page through Firecrawl, also one that needs JavaScript. Cite it by URL."
    ),
}
