"""Whole pages as LlamaIndex documents."""

from collections.abc import Iterable, Iterator
from typing import Literal

from llama_index.core.readers.base import BasePydanticReader
from llama_index.core.schema import Document
from pydantic import Field, PrivateAttr

from llama_index.tools.openclaw.nodes import node_fields
from openclaw_tools import ApiKeys, ErrorOutput, ProviderChoice, WebClient
from openclaw_tools.tools import PageLoader, client_for


class ClientReader(BasePydanticReader):
    """A reader of the kind that `ReaderConfig` takes. Its client may hold keys, and so is in no dump."""

    is_remote: bool = True
    client: WebClient = Field(exclude=True)

    def __init__(self, client: WebClient) -> None:
        super().__init__(client=client)  # type: ignore[call-arg]

    @classmethod
    def class_name(cls) -> str:
        return cls.__name__


class WebReader(ClientReader):
    """A reader that gives one document for each URL, in order.

    Args:
        client, provider, api_key: A `WebClient`, or the shortcuts for building one.
        extract_mode: `"markdown"`, `"text"`, or `"full"` for all that a reader sees on a page.
        continue_on_failure: Log a page that cannot be read, leave it out and list it in `failures`.
            Otherwise it raises `WebToolError`.
        split: `"sections"` gives a document for each section instead.

    Example:
        >>> documents = WebReader(continue_on_failure=True).load_data(["https://example.com/"])
    """

    _pages: PageLoader = PrivateAttr()

    def __init__(
        self,
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKeys | None = None,
        extract_mode: Literal["markdown", "text", "full"] = "markdown",
        continue_on_failure: bool = False,
        split: Literal["sections"] | None = None,
    ) -> None:
        super().__init__(client_for(client, provider, api_key))
        self._pages = PageLoader(self.client, extract_mode, continue_on_failure, split)

    @property
    def failures(self) -> list[tuple[str, ErrorOutput]]:
        """The URL and the error of each page that the latest load left out."""
        return self._pages.failures

    def lazy_load_data(self, urls: str | Iterable[str]) -> Iterator[Document]:
        for page in self._pages.load(urls):
            yield Document(**node_fields(page))

    async def aload_data(self, urls: str | Iterable[str]) -> list[Document]:
        return [Document(**node_fields(page)) async for page in self._pages.aload(urls)]

    async def alazy_load_data(self, urls: str | Iterable[str]) -> Iterable[Document]:
        return await self.aload_data(urls)  # iterating lazily would block the caller's loop
