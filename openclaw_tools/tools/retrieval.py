"""A search as documents, for the retrievers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from openclaw_tools.call.filters import FILTERS, SIGNATURE
from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.host import loop
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.output.shapes import SearchOutput, SearchResult
from openclaw_tools.output.text import answer_with_sources, raw_json
from openclaw_tools.search.web_search import WebSearch
from openclaw_tools.tools.definition import ToolDef
from openclaw_tools.tools.documents import WebDocument, stable_id

PASSAGE_CHARS = 4000


@dataclass(frozen=True)
class Retrieval:
    """A retriever's settings and its search. A failed search raises `WebToolError`.

    A model can drive a retriever, so it has the same domain limit as the tools.
    """

    client: WebClient
    count: int | None
    fetch_pages: bool | int
    max_chars: int
    filters: Mapping[str, Any]

    def __post_init__(self) -> None:
        if isinstance(self.count, int) and not 0 < self.count <= MAX_ROWS:
            raise ConfigError(
                f"A search gives 1 to {MAX_ROWS} results, not {self.count}. For more, merge several queries."
            )

    def checked_filters(self) -> dict[str, Any]:
        """The filters under their own names. Raises `ConfigError` if no search could succeed."""
        ToolDef("web_search", "web_search", self.client, fixed=self._arguments).ready()
        named = {SIGNATURE.name_of(spelling) or spelling: value for spelling, value in self.filters.items()}
        for name in named.keys() - FILTERS:
            raise ConfigError(
                f"A retriever takes no {name}. Set the number of results with k or similarity_top_k."
            )
        return named

    def for_run(self, client: WebClient) -> "Retrieval":
        """The same search through the client of one run, which cannot widen this one's limits."""
        return replace(self, client=client.within(self.client))

    def run(self, query: str) -> list[WebDocument]:
        return _documents(loop.run_sync(self._start(query)))

    async def arun(self, query: str) -> list[WebDocument]:
        return _documents(await loop.run_async(self._start(query)))

    def _start(self, query: str) -> loop.Pending[SearchOutput]:
        search = self.client.operation(WebSearch, self.client.settings.model_limit)
        return self.client.start(search.limiting_each_page, {**self._arguments, "query": query})

    @property
    def _arguments(self) -> dict[str, Any]:
        arguments = {
            "count": self.count,
            "fetch_pages": self.fetch_pages,
            "max_chars": self.max_chars,
            **self.filters,
        }
        return arguments if arguments["fetch_pages"] else {**arguments, "max_chars": None}


def _documents(output: SearchOutput) -> list[WebDocument]:
    output = output.raise_for_error()
    shared = {"provider": output.provider, "notes": " ".join(output.notes)}
    if output.kind == "results":
        rows: dict[str, SearchResult] = {}
        for row in output.results:
            rows.setdefault(row.url, row)  # ids are by URL: the better rank stays
        return [_document(row, rank, url, shared) for rank, (url, row) in enumerate(rows.items(), 1)]
    text = answer_with_sources(output) if output.kind == "answer" else raw_json(output.data)
    urls = [source.url for source in output.sources]
    whole = SearchResult(output.query if output.kind == "answer" else "", urls[0] if urls else "", text)
    return [_document(whole, 1, text, {**shared, "citations": "\n".join(urls)})]


def _document(row: SearchResult, rank: int, identity: str, shared: Mapping[str, str]) -> WebDocument:
    dates = {"published": row.published or "", "updated": row.updated or ""}
    metadata = {"url": row.url, "title": row.title, **dates, "score": 1 / rank}
    return WebDocument(stable_id(identity), row.snippet or row.title or row.url, {**metadata, **shared})
