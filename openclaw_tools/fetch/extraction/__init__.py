"""The readable text of a downloaded document. PDFs are read by the `pdf` submodule."""

from openclaw_tools.fetch.extraction.html import extract
from openclaw_tools.fetch.extraction.markdown import markdown_to_text
from openclaw_tools.fetch.extraction.result import Extracted, UnreadableDocument

__all__ = ["Extracted", "UnreadableDocument", "extract", "markdown_to_text"]
