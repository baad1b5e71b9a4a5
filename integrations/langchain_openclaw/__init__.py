"""OpenClaw's web tools for LangChain."""

from importlib.util import find_spec

if find_spec("langchain_core") is None:
    raise ModuleNotFoundError('langchain_openclaw needs the extra: pip install "openclaw-tools[langchain]"')

from langchain_openclaw.loader import WebLoader
from langchain_openclaw.retriever import WebSearchRetriever, document_prompt
from langchain_openclaw.toolkit import WebToolkit
from langchain_openclaw.tools import WebFetchTool, WebSearchTool, XSearchTool

__all__ = [
    "WebFetchTool",
    "WebLoader",
    "WebSearchRetriever",
    "WebSearchTool",
    "WebToolkit",
    "XSearchTool",
    "document_prompt",
]
