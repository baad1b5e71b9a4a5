"""A crawl's pages as documents, for the site loaders."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field, replace

from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import suggest
from openclaw_tools.crawl.crawl import Crawl, CrawlArguments
from openclaw_tools.crawl.findings import NOT_READ_NOW, CrawledPage, Findings
from openclaw_tools.tools.documents import Split, WebDocument, check_split, page_documents


@dataclass
class CrawlLoader:
    """Crawls a site for each load.

    Attributes:
        findings: Those of the latest load.
    """

    client: WebClient
    split: Split
    arguments: CrawlArguments
    findings: Findings = field(default_factory=Findings)

    def __post_init__(self) -> None:
        check_split(self.split)
        known = CrawlArguments.__annotations__
        for name in self.arguments.keys() - known:
            raise TypeError(f"A crawl has no keyword {name!r}. {suggest(name, known)}")

    def load(self, url: str) -> Iterator[WebDocument]:
        for page in self._start(url):
            yield from self._documents(page)

    async def aload(self, url: str) -> AsyncIterator[WebDocument]:
        async for page in self._start(url):
            for document in self._documents(page):
                yield document

    def _start(self, url: str) -> Crawl:
        crawl = self.client.crawl(url, **self.arguments)
        self.findings = crawl.findings
        return crawl

    def _documents(self, page: CrawledPage) -> list[WebDocument]:
        # The frameworks hash metadata too, so a word about this run would have the page embedded again.
        notes = tuple(note for note in page.notes if note != NOT_READ_NOW)
        return page_documents(replace(page, notes=notes), self.split)
