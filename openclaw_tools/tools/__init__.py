"""Tools, retrieval and routing in no framework's terms. The integrations import these and translate them."""

from openclaw_tools.call.filters import FILTERS
from openclaw_tools.common.errors import suggest
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.native.model import CHATGPT, COMPLETIONS, RESPONSES
from openclaw_tools.native.vendors import endpoint_of, in_reply, split_hosted
from openclaw_tools.output.citations.sources import Source, distinct, in_tool_result
from openclaw_tools.tools.catalog import CATALOG
from openclaw_tools.tools.documents import WebDocument, for_prompt
from openclaw_tools.tools.loading import PageLoader
from openclaw_tools.tools.plan import ToolPlan
from openclaw_tools.tools.retrieval import PASSAGE_CHARS, Retrieval
from openclaw_tools.tools.routing import RoutingOptions, ToolRouter
from openclaw_tools.tools.sharing import client_for
from openclaw_tools.tools.sites import CrawlLoader
from openclaw_tools.tools.toolset import kinds_in

__all__ = [
    "CATALOG",
    "CHATGPT",
    "COMPLETIONS",
    "FILTERS",
    "PASSAGE_CHARS",
    "RESPONSES",
    "CrawlLoader",
    "DomainLimit",
    "PageLoader",
    "Retrieval",
    "RoutingOptions",
    "Source",
    "ToolPlan",
    "ToolRouter",
    "WebDocument",
    "client_for",
    "distinct",
    "endpoint_of",
    "for_prompt",
    "in_reply",
    "in_tool_result",
    "kinds_in",
    "split_hosted",
    "suggest",
]
