"""Web search, X search and page fetching for agents: OpenClaw's web tools, implemented independently."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from openclaw_tools.client import WebClient as WebClient
    from openclaw_tools.common.errors import ConfigError as ConfigError
    from openclaw_tools.common.errors import OpenClawToolsError as OpenClawToolsError
    from openclaw_tools.common.errors import WebToolError as WebToolError
    from openclaw_tools.config.credentials import ApiKey as ApiKey
    from openclaw_tools.config.credentials import ApiKeys as ApiKeys
    from openclaw_tools.config.loading import ConfigSource as ConfigSource
    from openclaw_tools.extraction.html.page import extract as extract
    from openclaw_tools.extraction.result import Extracted as Extracted
    from openclaw_tools.fetch.fetcher import FetchArguments as FetchArguments
    from openclaw_tools.native.model import ModelInfo as ModelInfo
    from openclaw_tools.native.route import Native as Native
    from openclaw_tools.native.route import Route as Route
    from openclaw_tools.native.route import resolve_route as resolve_route
    from openclaw_tools.net.guard import SsrfPolicy as SsrfPolicy
    from openclaw_tools.operations.comparison import Comparison as Comparison
    from openclaw_tools.operations.web_search import SearchArguments as SearchArguments
    from openclaw_tools.output.citations.answers import CheckedAnswer as CheckedAnswer
    from openclaw_tools.output.citations.answers import KnownSource as KnownSource
    from openclaw_tools.output.citations.answers import check_citations as check_citations
    from openclaw_tools.output.citations.citation import Excerpt as Excerpt
    from openclaw_tools.output.citations.claims import Claim as Claim
    from openclaw_tools.output.events import Event as Event
    from openclaw_tools.output.normalizer import normalize as normalize
    from openclaw_tools.output.shapes import Citation as Citation
    from openclaw_tools.output.shapes import ErrorOutput as ErrorOutput
    from openclaw_tools.output.shapes import FetchOutput as FetchOutput
    from openclaw_tools.output.shapes import FetchResult as FetchResult
    from openclaw_tools.output.shapes import InlineCitation as InlineCitation
    from openclaw_tools.output.shapes import Output as Output
    from openclaw_tools.output.shapes import RawOutput as RawOutput
    from openclaw_tools.output.shapes import Reason as Reason
    from openclaw_tools.output.shapes import SearchAnswer as SearchAnswer
    from openclaw_tools.output.shapes import SearchOutput as SearchOutput
    from openclaw_tools.output.shapes import SearchResult as SearchResult
    from openclaw_tools.output.shapes import SearchResults as SearchResults
    from openclaw_tools.output.usage import Usage as Usage
    from openclaw_tools.runtime.context import Reranker as Reranker
    from openclaw_tools.runtime.filters import SearchFilters as SearchFilters
    from openclaw_tools.runtime.filters import XFilters as XFilters
    from openclaw_tools.runtime.provider import Provider as Provider
    from openclaw_tools.runtime.resources import RateLimit as RateLimit
    from openclaw_tools.search.choice import ProviderChoice as ProviderChoice
    from openclaw_tools.store import CacheSetting as CacheSetting
    from openclaw_tools.tools.definition import OutputFormat as OutputFormat
    from openclaw_tools.tools.definition import ToolDef as ToolDef
    from openclaw_tools.tools.definition import ToolResult as ToolResult
    from openclaw_tools.tools.fixed import FixedArguments as FixedArguments
    from openclaw_tools.tools.toolset import get_tools as get_tools

# Loaded on first use, so that a search never pays for the extractor, nor `--help` for either.
_EXPORTS = {
    "client": "WebClient",
    "common.errors": "ConfigError OpenClawToolsError WebToolError",
    "config.credentials": "ApiKey ApiKeys",
    "config.loading": "ConfigSource",
    "extraction.html.page": "extract",
    "extraction.result": "Extracted",
    "fetch.fetcher": "FetchArguments",
    "output.citations.answers": "CheckedAnswer KnownSource check_citations",
    "output.citations.citation": "Excerpt",
    "output.citations.claims": "Claim",
    "native.model": "ModelInfo",
    "native.route": "Native Route resolve_route",
    "net.guard": "SsrfPolicy",
    "operations.comparison": "Comparison",
    "operations.web_search": "SearchArguments",
    "output.events": "Event",
    "output.normalizer": "normalize",
    "output.shapes": (
        "Citation ErrorOutput FetchOutput FetchResult InlineCitation Output RawOutput "
        "Reason SearchAnswer SearchOutput SearchResult SearchResults"
    ),
    "output.usage": "Usage",
    "runtime.context": "Reranker",
    "runtime.filters": "SearchFilters XFilters",
    "runtime.provider": "Provider",
    "runtime.resources": "RateLimit",
    "search.choice": "ProviderChoice",
    "store": "CacheSetting",
    "tools.definition": "OutputFormat ToolDef ToolResult",
    "tools.fixed": "FixedArguments",
    "tools.toolset": "get_tools",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__():
        return [*__all__, "__version__"]
