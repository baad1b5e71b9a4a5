"""A running crawl's use of its file: off the network loop, and with many pages to a transaction."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from concurrent.futures import Future
from itertools import islice

from openclaw_tools.crawl.store import Record, SiteStore
from openclaw_tools.host import loop
from openclaw_tools.host.workers import Workers

_WRITE_AFTER_S = 0.5
_MAX_UNWRITTEN_CHARS = 1_000_000
# One thread for all crawls, so that each sees what an earlier one has left to be written.
_thread = Workers(1)


class Memory:
    """What a crawl recalls of earlier runs, and keeps for later ones. With no store, that is nothing.

    Attributes:
        folder: The crawl's own, to which new records belong.
    """

    def __init__(self, store: SiteStore | None) -> None:
        self.folder = ""
        self._store = store
        self._known: dict[str, bool] = {}  # whether each is listed
        self._listed: list[str] = []
        self._unwritten: list[Record] = []
        self._unwritten_chars = 0
        self._writes: list[Future[None]] = []

    def __contains__(self, url: str) -> bool:
        return url in self._known

    async def learn(self, root: str) -> None:
        """Find out which addresses of a site have a record."""
        if self._store:
            self._known |= await _thread.run(self._store.urls, root)
            self._listed = sorted(filter(self._known.get, self._known))

    def neighbours(self, url: str, admits: Callable[[str], bool]) -> list[str]:
        """The stored pages just before and after an address in the alphabet, and so near it on its site."""
        listed = self._listed
        sides = (reversed(listed[: bisect_left(listed, url)]), listed[bisect_right(listed, url) :])
        return [other for side in sides for other in islice(filter(admits, side), 1)]

    async def recall(self, url: str) -> Record | None:
        return await _thread.run(self._store.get, url) if self._store and url in self._known else None

    async def found_before(self) -> dict[str, bool]:
        """The addresses that belong to the folder, and whether each is listed."""
        return await _thread.run(self._store.found_under, self.folder) if self._store else {}

    async def keep(self, record: Record) -> None:
        """Have a record written within a moment. Raises the fault of an earlier write."""
        if not self._store:
            return
        if not self._unwritten:
            loop.hold(self)
            asyncio.get_running_loop().call_later(_WRITE_AFTER_S, self.start_writing)
        self._unwritten.append(record)
        self._unwritten_chars += (len(record.page.text) if record.page else 0) + sum(map(len, record.links))
        if self._unwritten_chars > _MAX_UNWRITTEN_CHARS:
            self.start_writing()
        while self._writes and (len(self._writes) > 1 or self._writes[0].done()):
            await self._finish_a_write()

    async def forget(self, urls: list[str]) -> None:
        if self._store and urls:
            await _thread.run(self._store.remove, urls)

    def start_writing(self) -> None:
        if self._store and self._unwritten:
            self._writes.append(_thread.submit(self._store.put, self._unwritten, self.folder))
            self._unwritten, self._unwritten_chars = [], 0

    async def close(self) -> None:
        self.start_writing()
        try:
            while self._writes:
                await self._finish_a_write()
        finally:
            loop.let_go(self)

    async def _finish_a_write(self) -> None:
        await asyncio.shield(asyncio.wrap_future(self._writes.pop(0)))  # Ctrl-C must not drop it
