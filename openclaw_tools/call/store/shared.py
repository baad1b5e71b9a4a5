"""A store that processes share, with this client's memory to fall back on."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from openclaw_tools.call.store import entries
from openclaw_tools.call.store.memory import MAX_PACERS, MemoryStore
from openclaw_tools.call.store.names import stored_name
from openclaw_tools.call.store.protocols import Change, Coordinator, Database, Record, Slot, Unavailable
from openclaw_tools.common.log import logger
from openclaw_tools.host import loop
from openclaw_tools.output.redaction import redact
from openclaw_tools.output.shapes import Output

if TYPE_CHECKING:
    from openclaw_tools.call.store.pacing import Pacer


T = TypeVar("T")

_WAIT_FOR_WRITE_S = 0.5
_WRITE_STALL_S = 3  # nobody waits that long: the write has gone on in the background
_FIRST_POLL_S = 0.02
_LAST_POLL_S = 0.2

_REST_S = 10
_TICK_S = 0.05


class SharedStore:
    """A `Store` in a `Database`. With a `Coordinator`, its processes share requests and rates too.

    Commands run as tasks of their own. So a call can stop waiting for one, while the command goes on to
    finish or to show that the database has stalled.
    """

    def __init__(self, database: Database, coordinator: Coordinator | None = None) -> None:
        self._database = database
        self._coordinator = coordinator
        self._memory = MemoryStore()
        self._reads = CommandQueue(database, self._give_up_all)
        self._writes = CommandQueue(database, self._warn)
        self._coordination = CommandQueue(database, self._warn)
        self._updates = CommandQueue(database, self._warn_of_budgets)
        self._updating: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._writing: dict[Slot, asyncio.Task[bool]] = {}
        self._pacers: LRUCache[str, Pacer] = LRUCache(MAX_PACERS)

    def peek(self, name: str) -> Output | None:
        return self._memory.peek(name)

    @asynccontextmanager
    async def claim(self, slot: Slot) -> AsyncIterator[Output | None]:
        if not (slot.shared and self._reads.is_up):
            yield self.peek(slot.name)
            return
        found: asyncio.Future[Output | None] = asyncio.get_running_loop().create_future()
        ended = asyncio.Event()
        self._spawn(self._find_or_lead(slot, found, ended))
        try:
            await asyncio.wait([found], timeout=_left(slot.deadline) / 2)
            yield self.peek(slot.name) if found.cancel() else found.result()
        finally:
            found.cancel()
            ended.set()

    async def put(self, slot: Slot, output: Output) -> None:
        if slot.shared and self._writes.is_up and not (output.kind == "page" and output.private):
            writing = self._writing[slot] = self._spawn(self._write(slot, entries.encode(output)))
            writing.add_done_callback(lambda _: self._writing.pop(slot, None))
            await asyncio.wait([writing], timeout=min(_WAIT_FOR_WRITE_S, _left(slot.deadline) / 2))
            if writing.done() and writing.result():
                return
        await self._memory.put(slot, output)

    async def update(self, name: str, change: Change) -> Record:
        async with self._updating.setdefault(name, asyncio.Lock()):  # so that only processes compete
            update = partial(self._database.update, stored_name(name), change)
            return await asyncio.shield(self._spawn(self._updates.run(update, _WRITE_STALL_S)))

    async def pace(self, name: str, rate: float, seconds_left: float) -> None:
        if self._coordinator and self._coordination.is_up:
            from openclaw_tools.call.store.pacing import Pacer

            if name not in self._pacers:
                self._pacers[name] = Pacer(rate, self._coordinator.limiter_state(name))
            pacer = self._pacers[name]
            take = partial(self._coordination.run, pacer.take, _patience(seconds_left))
            with suppress(Unavailable):
                return await pacer.turn(lambda: asyncio.shield(self._spawn(take())))
        return await self._memory.pace(name, rate, seconds_left)

    async def close(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_WRITE_STALL_S)
        with suppress(*self._database.faults):
            await self._database.close()
        loop.let_go(self)

    async def _find_or_lead(
        self, slot: Slot, found: asyncio.Future[Output | None], ended: asyncio.Event
    ) -> None:
        """Settle `found`. On a miss, first take the entry's lease, and hold it until the entry is written."""
        coordinator, lease = self._coordinator, stored_name(slot.name + slot.owner)
        hit, leads, poll = None, False, _FIRST_POLL_S
        with suppress(Unavailable):
            hit = await self._read(slot)
            while coordinator and self._writes.is_up and not (hit or leads or found.done()):
                acquire = partial(coordinator.acquire, lease)
                leads = await self._coordination.run(acquire, _patience(_left(slot.deadline)))
                if not leads:
                    await asyncio.sleep(poll)
                    poll = min(2 * poll, _LAST_POLL_S)
                hit = await self._read(slot)  # the last leader may have stored it
        if not found.done():
            found.set_result(hit or self.peek(slot.name))
        if coordinator and leads:
            await ended.wait()
            if slot in self._writing:
                await asyncio.wait([self._writing[slot]])
            coordinator.abandon(lease)
            await self._coordination.run(partial(coordinator.release, lease), _WRITE_STALL_S)

    async def _read(self, slot: Slot) -> Output | None:
        read = partial(self._database.read, stored_name(slot.name))
        stored = await self._reads.run(read, _patience(_left(slot.deadline)))
        try:
            return entries.decode(stored, slot.ttl) if stored else self.peek(slot.name)
        except ValueError as error:
            logger.warning("In the %s cache, %s; it will be replaced", self._database.label, error)
            return None

    async def _write(self, slot: Slot, entry: bytes) -> bool:
        write = partial(self._database.write, stored_name(slot.name), entry, slot.ttl)
        try:
            await self._writes.run(write, _WRITE_STALL_S)
        except Unavailable:
            return False
        return True

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        loop.hold(self)  # so the program's exit waits for what is still to be written
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        with suppress(Unavailable, asyncio.CancelledError):
            task.result()  # the loop logs any other exception

    def _warn(self, fault: Exception) -> None:
        if self._reads.is_up and self._writes.is_up and self._coordination.is_up:
            cause = redact(str(fault)) or "no answer"
            logger.warning("The %s cache failed (%s); using memory for now", self._database.label, cause)

    def _warn_of_budgets(self, fault: Exception) -> None:
        cause = redact(str(fault)) or "no answer"
        logger.warning("%s failed (%s); named budgets allow no request for now", self._database.label, cause)

    def _give_up_all(self, fault: Exception) -> None:
        self._warn(fault)
        self._writes.rest()
        self._coordination.rest()


def _left(deadline: float) -> float:
    return deadline - asyncio.get_running_loop().time()


def _patience(seconds_left: float) -> float:
    """How long a command may go unanswered. A short call must keep time for its request."""
    return min(max(seconds_left / 4, 0.2), 1)


class CommandQueue:
    """One kind of command, such as the writes. Each kind queues, fails and rests apart from the others."""

    def __init__(self, database: Database, on_fault: Callable[[Exception], None]) -> None:
        self._faults: tuple[type[Exception], ...] = (TimeoutError, *database.faults)
        self._on_fault = on_fault
        self._places = asyncio.Semaphore(database.width)
        self._down_until = 0.0

    @property
    def is_up(self) -> bool:
        return time.monotonic() >= self._down_until

    def rest(self) -> None:
        """Leave the database alone for a while, so that calls stay quick."""
        self._down_until = time.monotonic() + _REST_S

    async def run(self, command: Callable[[], Awaitable[T]], patience: float) -> T:
        """Raises `Unavailable`. `patience` starts once the command is sent: our own queue is no stall."""
        async with self._places:
            if not self.is_up:
                raise Unavailable
            try:
                return await _unless_stalled(command(), patience)
            except self._faults as fault:
                self._on_fault(fault)
                self.rest()
                raise Unavailable from None


async def _unless_stalled(command: Awaitable[T], patience: float) -> T:
    """Count the time in ticks. While our own loop is held up, only one passes: that is no stall either."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def tick(left: float) -> None:
        nonlocal timer
        if left > 0:
            timer = loop.call_later(_TICK_S, tick, left - _TICK_S)
        else:
            limit.reschedule(loop.time())

    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(_TICK_S, tick, patience - _TICK_S)
        try:
            return await command
        finally:
            timer.cancel()
