"""The public names, which `openclaw_tools` loads on first use."""

from openclaw_tools.call.budget import Budget
from openclaw_tools.call.events import Event
from openclaw_tools.call.filters import SearchFilters, XFilters
from openclaw_tools.call.site_headers import SiteHeaders
from openclaw_tools.call.store import CacheSetting
from openclaw_tools.call.throttles import RateLimit
from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError, OpenClawToolsError, WebToolError
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.credentials import ApiKey, ApiKeys
from openclaw_tools.config.loading import ConfigSource
from openclaw_tools.crawl.crawl import Crawl, CrawlArguments
from openclaw_tools.crawl.findings import CrawledPage
from openclaw_tools.crawl.search import Embedder, SiteSearch
from openclaw_tools.evaluation.results import Evaluation
from openclaw_tools.evaluation.running import Arm, Questions, aevaluate, evaluate
from openclaw_tools.extraction.result import Extracted
from openclaw_tools.fetch.web_fetch import FetchArguments
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.native.route import Native, Route, resolve_route
from openclaw_tools.net.guard import SsrfPolicy
from openclaw_tools.output.citations.citation import Excerpt
from openclaw_tools.output.citations.sources import KnownSource
from openclaw_tools.output.normalizer import normalize
from openclaw_tools.output.shapes import (
    Citation,
    ErrorOutput,
    FetchOutput,
    FetchResult,
    InlineCitation,
    Output,
    RawOutput,
    Reason,
    SearchAnswer,
    SearchOutput,
    SearchResult,
    SearchResults,
)
from openclaw_tools.output.usage import Usage
from openclaw_tools.providers.choice import ProviderChoice
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.search.comparison import Comparison
from openclaw_tools.search.web_search import SearchArguments
from openclaw_tools.settings import Reranker
from openclaw_tools.tools.definition import OutputFormat, ToolDef, ToolResult
from openclaw_tools.tools.fixed import FixedArguments
from openclaw_tools.tools.mcp import mcp_server
from openclaw_tools.tools.toolset import get_tools

__all__ = [
    "ApiKey",
    "ApiKeys",
    "Arm",
    "Budget",
    "CacheSetting",
    "Cause",
    "Citation",
    "Comparison",
    "ConfigError",
    "ConfigSource",
    "Crawl",
    "CrawlArguments",
    "CrawledPage",
    "Embedder",
    "ErrorOutput",
    "Evaluation",
    "Event",
    "Excerpt",
    "Extracted",
    "FetchArguments",
    "FetchOutput",
    "FetchResult",
    "FixedArguments",
    "InlineCitation",
    "KnownSource",
    "ModelInfo",
    "Native",
    "Obstacle",
    "OpenClawToolsError",
    "Output",
    "OutputFormat",
    "Provider",
    "ProviderChoice",
    "Questions",
    "RateLimit",
    "RawOutput",
    "Reason",
    "Reranker",
    "Route",
    "SearchAnswer",
    "SearchArguments",
    "SearchFilters",
    "SearchOutput",
    "SearchResult",
    "SearchResults",
    "SiteHeaders",
    "SiteSearch",
    "SsrfPolicy",
    "ToolDef",
    "ToolResult",
    "Usage",
    "WebClient",
    "WebToolError",
    "XFilters",
    "aevaluate",
    "evaluate",
    "get_tools",
    "mcp_server",
    "normalize",
    "resolve_route",
]
