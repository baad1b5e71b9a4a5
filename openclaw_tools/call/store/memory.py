"""The store of one client."""

from __future__ import annotations

import math
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from time import time
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from cachetools import LRUCache, TLRUCache

from openclaw_tools.call.store.protocols import Change, Record, Slot
from openclaw_tools.host.threads import native_lock
from openclaw_tools.output.shapes import Output, copy_with
from openclaw_tools.output.usage import Usage

if TYPE_CHECKING:
    from openclaw_tools.call.store.pacing import Pacer

T = TypeVar("T", bound=Output)

MAX_BYTES = 32 * 2**20
MAX_PACERS = 4096  # one for each key or host that was used lately
_ENTRY_BYTES = 1000  # the objects around an entry's text
_SOURCE_BYTES = 400
_ANCHOR_BYTES = 150
_FREE = Usage()


class _Entry(NamedTuple):
    output: Output
    expires: float
    size: int


class MemoryStore:
    """A `Store` in this process, which drops the entries that were used least recently."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._entries: TLRUCache[str, _Entry] = TLRUCache(
            max_bytes,
            ttu=lambda name, entry, now: entry.expires,
            timer=time,
            getsizeof=lambda entry: entry.size,
        )
        self._lock = native_lock()
        self._pacers: LRUCache[str, Pacer] = LRUCache(MAX_PACERS)
        # Of any size, since to forget a budget's count would lift its limit.
        self._records: TLRUCache[str, Record] = TLRUCache(
            math.inf, ttu=lambda name, record, now: record.expires or math.inf, timer=time
        )

    def peek(self, name: str) -> Output | None:
        with self._lock:
            entry = self._entries.get(name)
        return entry.output if entry else None

    def claim(self, slot: Slot) -> AbstractAsyncContextManager[Output | None]:
        return nullcontext(self.peek(slot.name))

    async def put(self, slot: Slot, output: Output) -> None:
        entry = _Entry(as_cached(output), time() + slot.ttl, sys.getsizeof(slot.name) + _size(output))
        if entry.size <= self._entries.maxsize:
            with self._lock:
                self._entries[slot.name] = entry

    async def update(self, name: str, change: Change) -> Record:
        self._records[name] = record = change(self._records.get(name))
        return record

    async def pace(self, name: str, rate: float, seconds_left: float) -> None:
        if name not in self._pacers:
            from openclaw_tools.call.store.pacing import Pacer

            self._pacers[name] = Pacer(rate)
        await self._pacers[name].turn()

    async def close(self) -> None:
        """There is nothing to give back."""


def as_cached(output: T) -> T:
    """The output for a caller who did not pay for it."""
    if output.kind == "error":
        return copy_with(output, usage=_FREE)
    return copy_with(output, usage=_FREE, cached=True)


def _size(output: Output) -> int:
    match output.kind:
        case "results":
            texts = [text for row in output.results for text in (row.title, row.url, row.snippet)]
            overhead = _SOURCE_BYTES * len(output.results)
        case "page":
            texts, overhead = (
                [output.text, output.title, output.url, output.final_url],
                _ANCHOR_BYTES * len(output.anchors),
            )
        case _:
            texts, overhead = [repr(output)], _SOURCE_BYTES * len(output.sources)
    return _ENTRY_BYTES + overhead + sum(map(sys.getsizeof, texts))
