"""A whole site as LlamaIndex documents."""

from collections.abc import Iterable, Iterator
from typing import Literal, Unpack

from llama_index.core.schema import Document
from pydantic import PrivateAttr

from llama_index.tools.openclaw.nodes import node_fields
from llama_index.tools.openclaw.reader import ClientReader
from openclaw_tools import CrawlArguments, ErrorOutput, WebClient
from openclaw_tools.tools import CrawlLoader, client_for


class SiteReader(ClientReader):
    """A reader that crawls a site. A page that has not changed gives the same documents again.

    Args:
        client: The `WebClient` whose guard, limits and sign-in apply.
        split: `"sections"` gives a document for each section, where None gives one for each page.
        crawl: The keywords of `WebClient.crawl`.

    Example:
        >>> sections = SiteReader(store="docs.db", split="sections").load_data("https://docs.example/")
    """

    _site: CrawlLoader = PrivateAttr()

    def __init__(
        self,
        *,
        client: WebClient | None = None,
        split: Literal["sections"] | None = None,
        **crawl: Unpack[CrawlArguments],
    ) -> None:
        super().__init__(client_for(client))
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

    def lazy_load_data(self, url: str) -> Iterator[Document]:
        for document in self._site.load(url):
            yield Document(**node_fields(document))

    async def aload_data(self, url: str) -> list[Document]:
        return [Document(**node_fields(document)) async for document in self._site.aload(url)]

    async def alazy_load_data(self, url: str) -> Iterable[Document]:
        return await self.aload_data(url)  # iterating lazily would block the caller's loop
