"""Whole pages as documents, for the loaders."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from openclaw_tools.call.driver import Driver
from openclaw_tools.client import WebClient
from openclaw_tools.common.log import logger
from openclaw_tools.fetch.web_fetch import WholePage, fetches_per_host, site_of
from openclaw_tools.host import loop
from openclaw_tools.output.fields import web_url
from openclaw_tools.output.shapes import ErrorOutput, FetchOutput
from openclaw_tools.tools.documents import Split, WebDocument, check_split, page_documents

# The window widens as pages are taken, so a caller who stops early has wasted little.
_FIRST_AHEAD = 8
_MOST_AHEAD = 32


@dataclass
class PageLoader:
    """Reads pages in order, a few ahead. One that cannot be read raises `WebToolError`.

    Attributes:
        continue_on_failure: Log such a page and leave it out instead.
        failures: The URL and the error of each page that the latest load left out.
    """

    client: WebClient
    extract_mode: str = "markdown"
    continue_on_failure: bool = False
    split: Split = None
    failures: list[tuple[str, ErrorOutput]] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_split(self.split, self.extract_mode)

    def load(self, urls: Iterable[str] | str) -> Iterator[WebDocument]:
        with self._reading(urls) as pages:
            for url, page in pages:
                yield from self._documents(url, loop.run_sync(page))

    async def aload(self, urls: Iterable[str] | str) -> AsyncIterator[WebDocument]:
        with self._reading(urls) as pages:
            for url, page in pages:
                for document in self._documents(url, await loop.run_async(page)):
                    yield document

    @contextmanager
    def _reading(
        self, urls: Iterable[str] | str
    ) -> Iterator[Iterator[tuple[str, loop.Pending[FetchOutput]]]]:
        """Each URL with the work that gives its page. Leaving early cancels the downloads that are ahead."""
        self.failures = []
        unread = iter([urls] if isinstance(urls, str) else urls)
        driver: Driver[FetchOutput] = Driver(
            per_host=partial(fetches_per_host, self.client.resources.throttles)
        )
        pages: deque[asyncio.Future[FetchOutput]] = deque()

        async def next_page(further: list[str]) -> FetchOutput:
            pages.extend(driver.submit(partial(self._start, url), site_of(url)) for url in further)
            return await pages.popleft()

        def in_order() -> Iterator[tuple[str, loop.Pending[FetchOutput]]]:
            further = list(islice(unread, _FIRST_AHEAD))
            ahead = deque(further)
            while ahead:
                yield ahead.popleft(), next_page(further)
                further = list(islice(unread, min(2, _MOST_AHEAD - len(ahead))))
                ahead.extend(further)

        try:
            yield in_order()
        finally:
            loop.call_soon(driver.close)

    def _start(self, url: str) -> loop.Pending[FetchOutput]:
        arguments = {"url": url, "extract_mode": self.extract_mode}
        return self.client.start(self.client.operation(WholePage), arguments, in_batch=True)

    def _documents(self, url: str, output: FetchOutput) -> list[WebDocument]:
        if output.kind == "page":
            return page_documents(output, self.split)
        address = (web_url(url) or "").partition("?")[0]  # a query string can hold a secret
        if not self.continue_on_failure:
            replace(
                output, advice=f"{address}: {output.advice}" if address else output.advice
            ).raise_for_error()
        logger.warning("%s is left out (%s): %s", address or "An address", output.reason, output.advice)
        self.failures.append((url, output))
        return []
