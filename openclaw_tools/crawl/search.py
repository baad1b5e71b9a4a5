"""`SiteSearch`: a provider that searches a crawl's file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from openclaw_tools.common.errors import OpenClawToolsError
from openclaw_tools.common.json import Json
from openclaw_tools.host.workers import Workers
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import FetchResult
from openclaw_tools.providers.kit.api import Api
from openclaw_tools.providers.kit.payloads import row
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.providers.kit.request import SearchRequest

_SNIPPET_CHARS = 400
_threads = Workers(4)


class SiteSearch(Provider):
    """A provider that searches the file of a crawl, with no key and no network.

    A client that has it also reads the stored pages from that file, for `fetch_pages` and for `fetch`.

    Args:
        store: The file. One that is missing, or is not a crawl's, raises `ConfigError`.

    Example:
        >>> WebClient(SiteSearch("docs.db")).search("rotate a key", fetch_pages=True)
    """

    id = "site"

    def __init__(self, store: str | os.PathLike[str]) -> None:
        from openclaw_tools.crawl.store import SiteStore

        self._store = SiteStore(store)

    async def search(self, request: SearchRequest, api: Api) -> Json:
        try:
            return {"results": await _threads.run(self._rows, request.query, request.count)}
        except OpenClawToolsError as error:
            raise Failure(
                "no_provider", "The crawl's file cannot be read. Crawl the site again.", str(error)
            ) from None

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
        try:
            return await _threads.run(self._store.best_sections, query, pages)
        except OpenClawToolsError:
            return {}

    def _rows(self, query: str, count: int) -> list[Json]:
        from openclaw_tools.extraction.passages import Candidate, Ranking

        hits = self._store.search(query, count)
        ranking = Ranking([Candidate(page.text, page.title, sections=best) for page, best in hits], query)
        chosen = ((hits[at].page, text) for at, text in ranking.best_pages(count, _SNIPPET_CHARS).items())
        return [row(page.title, page.url, snippet, page.published) for page, snippet in chosen]

    def __repr__(self) -> str:
        return f"SiteSearch({str(self._store.path)!r})"
