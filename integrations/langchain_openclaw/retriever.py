"""Web search as a LangChain retriever."""

from typing import TYPE_CHECKING, Any, ClassVar

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.prompts import StringPromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from pydantic import Field, InstanceOf, create_model

from langchain_openclaw.runs import run_client
from openclaw_tools import ApiKeys, ProviderChoice, WebClient
from openclaw_tools.tools import FILTERS, PASSAGE_CHARS, Retrieval, WebDocument, client_for, for_prompt

if TYPE_CHECKING:
    _FilteredRetriever = BaseRetriever
else:  # each filter is a field, since `configurable_fields` can change nothing else
    _FilteredRetriever = create_model(
        "_FilteredRetriever", __base__=BaseRetriever, **dict.fromkeys(FILTERS, (Any, None))
    )


class _DocumentPrompt(StringPromptTemplate):
    def format(self, **document: Any) -> str:
        return for_prompt(document["url"], document["page_content"], document.get("notes", ""))


document_prompt = _DocumentPrompt(input_variables=["page_content", "url"])
"""A prompt that shows a model any document with its `url`, inside the untrusted-content envelope."""


class WebSearchRetriever(_FilteredRetriever):
    """A retriever that gives one document for each hit of a web search. A failure raises `WebToolError`.

    Args:
        client, provider, api_key: A `WebClient`, or the shortcuts for building one.
        k: How many documents, at most 10. The default is the client's `max_results`.
        fetch_pages: Read the hits, or the first so many, and give each page's best passages.
        max_chars: With `fetch_pages`, the limit for each document.
        **filters: Any of `SearchFilters`. `invoke` takes them too.

    Attributes:
        document_prompt: Shows a model each document with its URL and notes, inside the envelope.

    Example:
        >>> documents = WebSearchRetriever(k=3, fetch_pages=True).invoke("context managers")
    """

    document_prompt: ClassVar[StringPromptTemplate] = _DocumentPrompt(
        input_variables=["page_content", "url", "notes"]
    )
    client: InstanceOf[WebClient] = Field(exclude=True, repr=False)
    k: int | None = None
    fetch_pages: bool | int = False
    max_chars: int = PASSAGE_CHARS

    def __init__(
        self,
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKeys | None = None,
        k: int | None = None,
        fetch_pages: bool | int = False,
        max_chars: int = PASSAGE_CHARS,
        **filters: Any,
    ) -> None:
        fields = {name: filters.pop(name) for name in BaseRetriever.model_fields if name in filters}
        client = client_for(client, provider, api_key)
        filters = Retrieval(client, k, fetch_pages, max_chars, filters).checked_filters()
        fields.update(filters, client=client, k=k, fetch_pages=fetch_pages, max_chars=max_chars)
        super().__init__(**fields)

    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, web_client=run_client(config), **kwargs)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return await super().ainvoke(input, config, web_client=run_client(config), **kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None, **filters: Any
    ) -> list[Document]:
        return list(map(as_document, self._retrieval(k, filters).run(query)))

    async def _aget_relevant_documents(
        self,
        query: str,
        *,
        run_manager: AsyncCallbackManagerForRetrieverRun,
        k: int | None = None,
        **filters: Any,
    ) -> list[Document]:
        return list(map(as_document, await self._retrieval(k, filters).arun(query)))

    def _retrieval(self, k: int | None, given: dict[str, Any]) -> Retrieval:
        given.pop("verbose", None)  # LangChain's own, which it passes on
        client = given.pop("web_client", None)
        filters = {name: getattr(self, name) for name in FILTERS} | given
        retrieval = Retrieval(self.client, k or self.k, self.fetch_pages, self.max_chars, filters)
        return retrieval.for_run(client) if client else retrieval


def as_document(document: WebDocument) -> Document:
    return Document(document.text, id=document.id, metadata=document.metadata)
