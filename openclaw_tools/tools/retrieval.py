"""A search as documents, for the retrievers. A failure raises `WebToolError`."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from openclaw_tools.client import WebClient
from openclaw_tools.config.errors import ConfigError, suggest
from openclaw_tools.net import loop
from openclaw_tools.output.envelope import SEARCH, wrap
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.shapes import SearchOutput, SearchResult
from openclaw_tools.output.text import answer_with_sources, raw_json
from openclaw_tools.providers.request import FILTERS
from openclaw_tools.search.arguments import read_request

PASSAGE_CHARS = 4000


@dataclass(frozen=True)
class Passage:
    """Every metadata value is a string or a number, which any vector store accepts."""

    id: str
    text: str
    metadata: dict[str, Any]


def for_prompt(url: str, text: str) -> str:
    """A document as a model should see it: with its address, inside the envelope."""
    return wrap(inert(f"URL: {url}\n{text}" if url else text), SEARCH).lstrip()


@dataclass(frozen=True)
class Retrieval:
    client: WebClient
    filters: Mapping[str, Any] = field(default_factory=dict)
    fetch_pages: bool = False
    max_chars: int = PASSAGE_CHARS

    def __post_init__(self) -> None:
        engine = self.client.engine
        if obstacle := engine.searcher.obstacle or (self.fetch_pages and engine.fetcher.obstacle):
            raise ConfigError(obstacle)
        for name in self.filters.keys() - FILTERS:
            raise ConfigError(f"Unknown keyword {name!r}. {suggest(name, FILTERS)}")
        try:
            read_request({**self.filters, "query": "any"}, 1, engine.context.allowed_domains)
        except Failure as failure:
            raise ConfigError(failure.advice) from None

    def run(self, query: str, count: int | None, /, **filters: Any) -> list[Passage]:
        return loop.wait(self._start(query, count, filters))

    async def arun(self, query: str, count: int | None, /, **filters: Any) -> list[Passage]:
        return await loop.resolve(self._start(query, count, filters))

    def _start(
        self, query: str, count: int | None, filters: Mapping[str, Any]
    ) -> loop.Pending[list[Passage]]:
        found = self.client.engine.searcher.start({"count": count, **self.filters, **filters, "query": query})
        if isinstance(found, loop.Ready) and not self.fetch_pages:
            return loop.Ready(_passages(found.value))
        return self._finish(found, query)

    async def _finish(self, found: loop.Pending[SearchOutput], query: str) -> list[Passage]:
        output = await loop.settled(found)
        passages = _passages(output)
        if self.fetch_pages and output.kind == "results":
            return await asyncio.gather(*(self._read(passage, query) for passage in passages))
        return passages

    async def _read(self, hit: Passage, query: str) -> Passage:
        arguments = {"url": hit.metadata["url"], "query": query, "max_chars": self.max_chars}
        page = await loop.settled(self.client.engine.fetcher.start(arguments))
        return hit if page.kind == "error" else replace(hit, text=page.text)


def _passages(output: SearchOutput) -> list[Passage]:
    output = output.raise_for_error()
    if output.kind == "results":
        rows = {row.url: row for row in reversed(output.results)}  # ids are by URL: the better rank stays
        distinct = [row for row in output.results if rows[row.url] is row]
        return [_passage(row, rank, output.provider, row.url) for rank, row in enumerate(distinct, 1)]
    text = answer_with_sources(output) if output.kind == "answer" else raw_json(output.data)
    urls = [source.url for source in output.sources]
    whole = SearchResult(output.query if output.kind == "answer" else "", urls[0] if urls else "", text)
    passage = _passage(whole, 1, output.provider, text)
    return [replace(passage, metadata={**passage.metadata, "citations": "\n".join(urls)})]


def _passage(row: SearchResult, rank: int, provider: str, identity: str) -> Passage:
    metadata = {"url": row.url, "title": row.title, "published": row.published or "", "provider": provider}
    return Passage(stable_id(identity), row.snippet or row.title or row.url, {**metadata, "score": 1 / rank})


def stable_id(identity: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, identity))  # some vector stores take only UUIDs
