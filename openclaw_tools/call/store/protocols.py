"""What a client needs of a store, and what a shared store needs of SQLite or Redis."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, NamedTuple, Protocol

from openclaw_tools.output.shapes import Output

if TYPE_CHECKING:
    from pyrate_limiter import StateStore


class Slot(NamedTuple):
    """The place of one entry, as one call sees it.

    Attributes:
        ttl: The seconds for which the entry counts.
        deadline: When the call must end, on the loop's clock.
        owner: Stands for the call's API keys. A call waits for another only if they have the same owner.
        shared: False keeps the entry in this client's memory.
    """

    name: str
    ttl: float
    deadline: float
    owner: str = ""
    shared: bool = True


class Record(NamedTuple):
    """Bytes that are changed in place, such as a budget's count. `expires` is in seconds since the epoch."""

    data: bytes
    expires: float | None


Change = Callable[[Record | None], Record]
"""Makes a record from the one before, if there is one. It may be called more than once, on any thread."""


class Unavailable(Exception):
    """The database failed just now, or is still being left alone."""


class Store(Protocol):
    """Keeps results, rate limits and budgets. Only for a budget does a fault of its own fail a call."""

    def peek(self, name: str) -> Output | None:
        """A hit that costs no I/O. This is the one method that any thread may call."""

    def claim(self, slot: Slot) -> AbstractAsyncContextManager[Output | None]:
        """Give the entry, or None: then it is the caller's to `put` before the block ends."""

    async def put(self, slot: Slot, output: Output) -> None: ...

    async def update(self, name: str, change: Change) -> Record:
        """Change a record in one atomic step, and return it. Raises `Unavailable`."""

    async def pace(self, name: str, rate: float, seconds_left: float) -> None:
        """Return when one more request may be sent. The caller enforces the deadline."""

    async def close(self) -> None:
        """Finish writing, then give back files and connections. They are opened again when needed."""


class Database(Protocol):
    """Bytes by name, outside this process.

    Attributes:
        faults: The exceptions that mean that it is in trouble.
        width: How many reads it takes at once, and how many writes.
    """

    label: str
    faults: tuple[type[Exception], ...]
    width: int

    async def read(self, name: str) -> bytes | None: ...

    async def write(self, name: str, entry: bytes, ttl: float) -> None: ...

    async def update(self, name: str, change: Change) -> Record: ...

    async def close(self) -> None: ...


class Coordinator(Protocol):
    """Lets processes agree on who makes a request, and when."""

    async def acquire(self, lease: str) -> bool:
        """Take a lease if it is free. It lasts until `release`, or until this process dies."""

    async def release(self, lease: str) -> None: ...

    def abandon(self, lease: str) -> None:
        """Let a lease run out by itself. This needs no I/O."""

    def limiter_state(self, name: str) -> StateStore: ...
