"""OpenClaw's web tools for LlamaIndex."""

from importlib.util import find_spec

if find_spec("llama_index.core") is None:
    raise ModuleNotFoundError(
        'llama_index.tools.openclaw needs the extra: pip install "openclaw-tools[llamaindex]"'
    )

from llama_index.tools.openclaw.citations import Cited, extract_citations
from llama_index.tools.openclaw.models import Model
from llama_index.tools.openclaw.native import AnyTool, with_web_tools
from llama_index.tools.openclaw.reader import WebReader
from llama_index.tools.openclaw.retriever import WebSearchRetriever
from llama_index.tools.openclaw.sites import SiteReader
from llama_index.tools.openclaw.spec import WebToolSpec

__all__ = [
    "AnyTool",
    "Cited",
    "Model",
    "SiteReader",
    "WebReader",
    "WebSearchRetriever",
    "WebToolSpec",
    "extract_citations",
    "with_web_tools",
]
