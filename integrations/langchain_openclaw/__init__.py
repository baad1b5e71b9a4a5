"""OpenClaw's web tools for LangChain."""

import re
from importlib.util import find_spec
from typing import TYPE_CHECKING

if find_spec("langchain_core") is None:
    raise ModuleNotFoundError('langchain_openclaw needs the extra: pip install "openclaw-tools[langchain]"')

from langchain_openclaw.binding import bind_web_tools
from langchain_openclaw.citations import extract_citations
from langchain_openclaw.loader import WebLoader
from langchain_openclaw.merging import AnyTool
from langchain_openclaw.models import AnyRunnable, Model
from langchain_openclaw.retriever import WebSearchRetriever, document_prompt
from langchain_openclaw.sites import SiteLoader
from langchain_openclaw.toolkit import WebToolkit
from langchain_openclaw.tools import WebFetchTool, WebSearchTool, XSearchTool

__all__ = [
    "AnyRunnable",
    "AnyTool",
    "Model",
    "SiteLoader",
    "WebFetchTool",
    "WebLoader",
    "WebSearchMiddleware",
    "WebSearchRetriever",
    "WebSearchTool",
    "WebToolkit",
    "XSearchTool",
    "bind_web_tools",
    "document_prompt",
    "extract_citations",
]

if TYPE_CHECKING:
    from langchain_openclaw.middleware import WebSearchMiddleware
else:

    def __getattr__(name):
        if name != "WebSearchMiddleware":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if find_spec("langchain") is None:  # everything else needs langchain-core alone
            raise ModuleNotFoundError(f'{name} needs the extra: pip install "openclaw-tools[langchain]"')
        from importlib.metadata import version

        if tuple(map(int, re.findall(r"\d+", version("langchain")))) < (1, 2, 16):
            raise ImportError(
                f"{name} needs langchain 1.2.16 or later, and {version('langchain')} is installed. "
                'Run pip install "langchain>=1.2.16", or use bind_web_tools.'
            )
        from langchain_openclaw.middleware import WebSearchMiddleware

        return WebSearchMiddleware
