"""A whole site as LangChain documents."""

from collections.abc import AsyncIterator, Iterator
from typing import Literal, Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from langchain_openclaw.retriever import as_document
from openclaw_tools import CrawlArguments, ErrorOutput, WebClient
from openclaw_tools.tools import CrawlLoader, client_for


class SiteLoader(BaseLoader):
    """A document loader that crawls a site. A page that has not changed gives the same documents again.

    Args:
        client: The `WebClient` whose guard, limits and sign-in apply.
        split: `"sections"` gives a document for each section, where None gives one for each page.
        crawl: The keywords of `WebClient.crawl`.

    Example:
        >>> documents = SiteLoader("https://docs.example/", store="docs.db", split="sections").load()
    """

    def __init__(
        self,
        url: str,
        *,
        client: WebClient | None = None,
        split: Literal["sections"] | None = None,
        **crawl: Unpack[CrawlArguments],
    ) -> None:
        self.url = url
        self.client = client_for(client)
        self._site = CrawlLoader(self.client, split, crawl)

    @property
    def failures(self) -> list[tuple[str, ErrorOutput]]:
        """The URL and the error of each address that the latest load could not read."""
        return self._site.findings.failures

    @property
    def gone(self) -> list[str]:
        """The URLs of the stored pages that the latest load found to be gone."""
        return self._site.findings.gone

    @property
    def complete(self) -> bool:
        """Whether the latest load reached every page."""
        return self._site.findings.complete

    def lazy_load(self) -> Iterator[Document]:
        for document in self._site.load(self.url):
            yield as_document(document)

    async def alazy_load(self) -> AsyncIterator[Document]:
        async for document in self._site.aload(self.url):
            yield as_document(document)
