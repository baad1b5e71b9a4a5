"""The addresses that a crawl has yet to visit, and the limits on them."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from openclaw_tools.call.driver import Driver

T = TypeVar("T")

_AHEAD = 16
_OVERTAKE_AFTER_S = 1
# Redirects, copies and broken links are no pages, but a site may have no end of those too.
_VISITS_PER_PAGE = 3
_SPARE_VISITS = 100
_MARKDOWN_ENDING = re.compile(r"(?:/index)?(?:\.html)?\.mdx?$")


class _UnderWay(NamedTuple, Generic[T]):
    outcome: asyncio.Future[T]
    depth: int
    late_at: float


class Frontier(Generic[T]):
    """Visits each address that it admits once, nearest first, and a few ahead of its reader.

    Attributes:
        seen: Every address that has been visited, or is to be.
        pages: How many pages the visits have given so far. The reader counts them.
        overflowed: Whether `max_pages` has kept an address from being visited.
    """

    def __init__(
        self,
        visit: Callable[[str], Coroutine[Any, Any, T]],
        admits: Callable[[str], bool],
        driver: Driver[T],
        max_pages: int,
        max_depth: int | None,
    ) -> None:
        self.seen: set[str] = set()
        self.pages = 0
        self.overflowed = False
        self._is_too_deep = False
        self._visit = visit
        self._admits = admits
        self._driver = driver
        self._max_pages = max_pages
        self._max_depth = max_depth
        self._waiting: deque[tuple[str, int]] = deque()
        self._under_way: list[_UnderWay[T]] = []

    @property
    def is_cut_short(self) -> bool:
        return self.overflowed or self._is_too_deep

    def add(self, urls: Iterable[str], depth: int) -> None:
        for url in urls:
            if url in self.seen or not self._admits(url) or self._is_twin(url):
                continue
            if self._max_depth is not None and depth > self._max_depth:
                self._is_too_deep = True
            elif len(self.seen) >= _VISITS_PER_PAGE * self._max_pages + _SPARE_VISITS:
                self.overflowed = True
            else:
                self.seen.add(url)
                is_nearest = self._waiting and depth < self._waiting[0][1]
                (self._waiting.appendleft if is_nearest else self._waiting.append)((url, depth))

    async def next(self) -> tuple[T, int] | None:
        """The outcome of a visit with its depth, or None if there are no more."""
        # A visit holds a place under `max_pages` from before its request.
        while self._waiting and len(self._under_way) < min(_AHEAD, self._max_pages - self.pages):
            url, depth = self._waiting.popleft()
            late_at = asyncio.get_running_loop().time() + _OVERTAKE_AFTER_S
            self._under_way.append(_UnderWay(self._driver.submit(partial(self._visit, url)), depth, late_at))
        if not self._under_way:
            self.overflowed |= bool(self._waiting)
            return None
        finished = await self._first_finished()
        self._under_way.remove(finished)
        return finished.outcome.result(), finished.depth

    async def _first_finished(self) -> _UnderWay[T]:
        """Keep the order, so that each run finds the same pages. Only a slow visit is overtaken."""
        oldest = self._under_way[0]
        if not oldest.outcome.done():
            # A page that overtook another could find an address by a longer way than its shortest.
            patience = oldest.late_at - asyncio.get_running_loop().time()
            await asyncio.wait([oldest.outcome], timeout=patience if self._max_depth is None else None)
        if not oldest.outcome.done():
            outcomes = [visit.outcome for visit in self._under_way]
            await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        return next(visit for visit in self._under_way if visit.outcome.done())

    def _is_twin(self, url: str) -> bool:
        """Whether this is the Markdown of a page that was found as HTML, as an llms.txt lists them."""
        stem, is_markdown = _MARKDOWN_ENDING.subn("", url)
        endings = ("", "/", ".html", "/index.html")
        return bool(is_markdown) and any(stem + ending in self.seen for ending in endings)
