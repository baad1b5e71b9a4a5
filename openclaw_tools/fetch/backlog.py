"""A second core for the web pages of a batch, when they come faster than this process reads them."""

import os
import time
from collections.abc import Awaitable, Callable

from openclaw_tools.extraction.documents.reading import ParsedDocument, RawDocument
from openclaw_tools.extraction.result import UnreadableDocument

# Starting the children costs as much as reading about this many pages.
PAGES_BEFORE_CHILDREN = 100
_PAUSE_S = 2  # after so long with no page waiting, the count starts again


class Backlog:
    """Reads pages in this process, and in its children once many have had to wait. For the loop thread.

    A child takes more CPU time for a page, so a batch that the network holds back never starts one.
    """

    def __init__(self, read_here: Callable[[RawDocument], Awaitable[ParsedDocument]]) -> None:
        self._read_here = read_here
        self._has_cores = (os.cpu_count() or 1) > 1
        self._under_way = 0
        self._waited = 0
        self._last_wait = 0.0

    async def read(self, page: RawDocument) -> ParsedDocument:
        must_wait = self._under_way > 1
        if must_wait:
            self._count_wait()
        self._under_way += 1
        try:
            if must_wait and self._waited > PAGES_BEFORE_CHILDREN and self._has_cores:
                return await self._read_in_child(page)
            return await self._read_here(page)
        finally:
            self._under_way -= 1

    def _count_wait(self) -> None:
        now = time.monotonic()
        self._waited = self._waited + 1 if now - self._last_wait < _PAUSE_S else 1
        self._last_wait = now

    async def _read_in_child(self, page: RawDocument) -> ParsedDocument:
        from openclaw_tools.extraction.documents.pool import read_in_child

        try:
            return await read_in_child(page)
        except UnreadableDocument:  # the child is only for speed, so its failure must not cost the page
            self._waited = 0
            return await self._read_here(page)
