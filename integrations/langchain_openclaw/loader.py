"""Whole pages as LangChain documents."""

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Literal

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from langchain_openclaw.retriever import as_document
from openclaw_tools.client import WebClient
from openclaw_tools.config.credentials import ApiKey
from openclaw_tools.search.choice import ProviderChoice
from openclaw_tools.tools.loading import aload, load
from openclaw_tools.tools.sharing import client_for


class WebLoader(BaseLoader):
    """One document for each URL, in order. A page that cannot be read raises `WebToolError`."""

    def __init__(
        self,
        urls: str | Iterable[str],
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKey | None = None,
        extract_mode: Literal["markdown", "text"] = "markdown",
    ) -> None:
        self.urls = [urls] if isinstance(urls, str) else list(urls)
        self.client = client_for(client, provider, api_key)
        self.extract_mode = extract_mode

    def lazy_load(self) -> Iterator[Document]:
        for page in load(self.client, self.urls, self.extract_mode):
            yield as_document(page)

    async def alazy_load(self) -> AsyncIterator[Document]:
        async for page in aload(self.client, self.urls, self.extract_mode):
            yield as_document(page)
