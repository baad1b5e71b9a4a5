"""Whole pages as LlamaIndex documents."""

from collections.abc import Iterable, Iterator
from typing import Literal

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document

from llama_index.tools.openclaw.nodes import node_fields
from openclaw_tools.client import WebClient
from openclaw_tools.config.credentials import ApiKey
from openclaw_tools.search.choice import ProviderChoice
from openclaw_tools.tools.loading import aload, load
from openclaw_tools.tools.sharing import client_for


class WebReader(BaseReader):
    """One document for each URL, in order. A page that cannot be read raises `WebToolError`."""

    def __init__(
        self,
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKey | None = None,
        extract_mode: Literal["markdown", "text"] = "markdown",
    ) -> None:
        self.client = client_for(client, provider, api_key)
        self.extract_mode = extract_mode

    def lazy_load_data(self, urls: str | Iterable[str]) -> Iterator[Document]:
        for page in load(self.client, urls, self.extract_mode):
            yield Document(**node_fields(page))

    async def aload_data(self, urls: str | Iterable[str]) -> list[Document]:
        return [Document(**node_fields(page)) async for page in aload(self.client, urls, self.extract_mode)]

    async def alazy_load_data(self, urls: str | Iterable[str]) -> Iterable[Document]:
        return await self.aload_data(urls)  # iterating lazily would block the caller's loop
