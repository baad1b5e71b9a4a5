"""Whole pages as LangChain documents."""

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Literal

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from langchain_openclaw.retriever import as_document
from openclaw_tools import ApiKeys, ErrorOutput, ProviderChoice, WebClient
from openclaw_tools.tools import PageLoader, client_for


class WebLoader(BaseLoader):
    """A document loader that gives one document for each URL, in order.

    Args:
        client, provider, api_key: A `WebClient`, or the shortcuts for building one.
        extract_mode: `"markdown"`, `"text"`, or `"full"` for all that a reader sees on a page.
        continue_on_failure: Log a page that cannot be read, leave it out and list it in `failures`.
            Otherwise it raises `WebToolError`.
        split: `"sections"` gives a document for each section instead.

    Example:
        >>> documents = WebLoader(["https://example.com/"], continue_on_failure=True).load()
    """

    def __init__(
        self,
        urls: str | Iterable[str],
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKeys | None = None,
        extract_mode: Literal["markdown", "text", "full"] = "markdown",
        continue_on_failure: bool = False,
        split: Literal["sections"] | None = None,
    ) -> None:
        self.urls = [urls] if isinstance(urls, str) else list(urls)
        self.client = client_for(client, provider, api_key)
        self._pages = PageLoader(self.client, extract_mode, continue_on_failure, split)

    @property
    def failures(self) -> list[tuple[str, ErrorOutput]]:
        """The URL and the error of each page that the latest load left out."""
        return self._pages.failures

    def lazy_load(self) -> Iterator[Document]:
        for page in self._pages.load(self.urls):
            yield as_document(page)

    async def alazy_load(self) -> AsyncIterator[Document]:
        async for page in self._pages.aload(self.urls):
            yield as_document(page)
