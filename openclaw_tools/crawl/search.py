"""`SiteSearch`: a provider that searches a crawl's file."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from openclaw_tools.common.errors import ConfigError, OpenClawToolsError
from openclaw_tools.common.json import Json
from openclaw_tools.common.log import logger
from openclaw_tools.host.workers import CallbackError, Workers
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import FetchResult
from openclaw_tools.providers.kit.api import Api
from openclaw_tools.providers.kit.payloads import row
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.providers.kit.request import SearchRequest

if TYPE_CHECKING:
    from openclaw_tools.crawl.store import Hit, SectionScores, SiteStore

Embedder = Callable[[list[str]], Iterable[Any]]
"""Takes some texts, and returns a vector for each: a list of numbers, or a row of an array."""

_SNIPPET_CHARS = 400
_RECENT_PAGES = 4096
_EMBEDDING_S = 5
_threads = Workers(4)
_embedders = Workers(8)  # a model that hangs must not hold the threads that search


class SiteSearch(Provider):
    """A provider that searches the file of a crawl, with no key and no network.

    A client that has it also reads the stored pages from that file, for `fetch_pages` and for `fetch`.

    Args:
        store: The file. One that is missing, or is not a crawl's, raises `ConfigError`.
        embed: A function from texts to their vectors, with which sections are found by their meaning too.
            The sections that the file has no vector for are embedded now, which may take minutes.

    Example:
        >>> WebClient(SiteSearch("docs.db")).search("rotate a key", fetch_pages=True)
    """

    id = "site"

    def __init__(self, store: str | os.PathLike[str], *, embed: Embedder | None = None) -> None:
        from openclaw_tools.crawl.store import SiteStore

        self._store = SiteStore(store)
        self._embed = embed
        self._meaning = None if embed is None else _Meaning(self._store, embed)
        self._recent = _RecentSections()

    async def search(self, request: SearchRequest, api: Api) -> Json:
        query = request.query
        try:
            scores = await _threads.run(self._store.search, query)
            if self._meaning:
                scores = await self._meaning.blend(query, scores, api)
            chosen = await _threads.run(self._choose, query, scores, request.count)
        except OpenClawToolsError as error:
            raise Failure(
                "no_provider", "The crawl's file cannot be read. Crawl the site again.", str(error)
            ) from None
        self._recent.keep(query, _best_sections([hit for hit, _ in chosen]))
        return {"results": [row(page.title, page.url, text, page.published) for (page, _), text in chosen]}

    async def stored_page(self, url: str) -> FetchResult | None:
        try:
            record = await _threads.run(self._store.get, url)
        except OpenClawToolsError:
            return None
        if not (record and (page := record.page)):
            return None
        return replace(page, notes=(*page.notes, "This is the page as a crawl stored it."))

    async def best_sections(
        self, query: str, pages: Sequence[FetchResult]
    ) -> Mapping[str, Mapping[tuple[int, int], float]]:
        return {page.url: found for page in pages if (found := self._recent.find(query, page))}

    def _choose(self, query: str, scores: Mapping[int, float], count: int) -> list[tuple[Hit, str]]:
        """The pages with the best passages, each with its snippet."""
        from openclaw_tools.extraction.passages import Candidate, Ranking

        hits = self._store.hits(scores, count)
        candidates = [Candidate(page.text, page.title, sections=best) for page, best in _best_sections(hits)]
        snippets = Ranking(candidates, query).best_pages(count, _SNIPPET_CHARS)
        return [(hits[place], snippet) for place, snippet in snippets.items()]

    def __reduce__(self) -> tuple[Callable[[], SiteSearch], tuple[()]]:
        return partial(type(self), self._store.path, embed=self._embed), ()

    def __repr__(self) -> str:
        return f"SiteSearch({str(self._store.path)!r})"


class _Meaning:
    """A store's vectors, for the network loop. If the model fails or is late, a search does without."""

    def __init__(self, store: SiteStore, embed: Embedder) -> None:
        if not callable(embed):
            raise ConfigError("embed must be a function of a list of texts, such as model.embed_documents.")
        if find_spec("numpy") is None:
            raise ConfigError('embed needs the extra: pip install "openclaw-tools[embeddings]".')
        from openclaw_tools.crawl.vectors import Vectors

        self._vectors = Vectors(store, embed)
        self._vectors.refresh(progress=None)
        self._refresher = Workers(1)

    async def blend(self, query: str, by_words: dict[int, float], api: Api) -> dict[int, float]:
        seconds_left = api.deadline - asyncio.get_running_loop().time()
        try:
            async with asyncio.timeout(min(_EMBEDDING_S, seconds_left / 2)):
                await self._refresher.run_callback(self._vectors.refresh)  # which goes on past the timeout
                return await _embedders.run_callback(self._vectors.blend, query, by_words)
        except TimeoutError:
            problem = "was late"
        except CallbackError:
            logger.exception("The embed function failed")
            problem = "failed"
        api.note(f"The embedding model {problem}, so pages were found by their words alone.")
        return by_words


class _RecentSections:
    """What the latest searches found, which `fetch_pages` asks for next. For the loop thread."""

    def __init__(self) -> None:
        self._sections: LRUCache[tuple[str, str, int], SectionScores] = LRUCache(_RECENT_PAGES)

    def keep(self, query: str, hits: Iterable[Hit]) -> None:
        for page, sections in hits:
            self._sections[query, page.url, hash(page.text)] = sections

    def find(self, query: str, page: FetchResult) -> SectionScores | None:
        """None too if a crawl has changed the page since."""
        return self._sections.get((query, page.url, hash(page.text)))


def _best_sections(hits: Sequence[Hit]) -> list[Hit]:
    """The hits with only the best few dozen of their sections. Each keeps at least one."""
    from openclaw_tools.crawl.store import SECTIONS_READ

    places = [(-score, at, span) for at, hit in enumerate(hits) for span, score in hit.sections.items()]
    best: list[SectionScores] = [{} for _ in hits]
    for rank, (score, at, span) in enumerate(sorted(places)):
        if rank < SECTIONS_READ or not best[at]:
            best[at][span] = -score
    return [hit._replace(sections=sections) for hit, sections in zip(hits, best, strict=True)]
