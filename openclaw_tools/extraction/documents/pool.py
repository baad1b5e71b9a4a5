"""The process's few child processes for reading documents.

A native reader cannot be interrupted or given a memory limit, and a small file can inflate to gigabytes.
A child can be killed. It is kept for the next document, since starting Python costs more than a small PDF.
"""

import asyncio
import json
import os
import pickle
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import ExitStack, suppress
from typing import Any

from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.extraction.documents.reading import ParsedDocument, RawDocument, can_start_python
from openclaw_tools.extraction.result import Extracted, UnreadableDocument
from openclaw_tools.host import loop
from openclaw_tools.host.fork import after_fork, let_go_of

IDLE_SECONDS = 30.0
SLOW_SECONDS = 1.0

_LARGE_BYTES = 100_000
_LONG_SECONDS = 2.0  # a child that has worked so long holds a large heap, and is not kept
_MAX_ANSWER_BYTES = 2**26
_CHILDREN_PER_QUEUE = 2

_TOO_MUCH = "The document takes too much time or memory to read. Look for another copy or an HTML version."
_FROZEN = (
    "PDF and Office files are read in a child Python process, which a frozen application cannot start. "
    "Look for an HTML version."
)
_NO_PYTHON = (
    "The child process that reads documents did not run. Check that sys.executable is a Python "
    "that can import openclaw_tools."
)


async def read_in_child(document: RawDocument) -> ParsedDocument:
    """Read a document, from the network loop. Cancelling drops it if it waits, and else kills its child.

    Raises:
        UnreadableDocument: The file is encrypted, damaged or past the limits.
    """
    if not can_start_python():
        raise UnreadableDocument(_FROZEN)
    answer = await _pool.ask(document)
    if "error" in answer:
        raise UnreadableDocument(answer["error"])
    fields = answer["content"]
    if fields["obstacle"]:  # JSON keeps only its message
        fields["obstacle"] = Obstacle(Cause(answer["cause"]), fields["obstacle"])
    return ParsedDocument(answer["format"], Extracted(**fields))


class _Pool:
    """The children of this process. Small files, large files and web pages each have a queue for them."""

    def __init__(self) -> None:
        self.children: set[Process] = set()
        self.idle: dict[Process, asyncio.TimerHandle] = {}
        self._small = asyncio.Semaphore(_CHILDREN_PER_QUEUE)
        self._large = asyncio.Semaphore(_CHILDREN_PER_QUEUE)
        self._pages = asyncio.Semaphore(_CHILDREN_PER_QUEUE)
        self._exits: set[asyncio.Task[None]] = set()

    async def ask(self, document: RawDocument) -> dict[str, Any]:
        """A small file that proves slow joins the large ones, where it starts again if it must wait."""
        if document.format == "html":
            async with self._pages:
                return await self._read(document)
        if len(document.data) <= _LARGE_BYTES:
            with ExitStack() as on_leaving:
                async with self._small:
                    reading = asyncio.create_task(self._read(document))
                    on_leaving.callback(reading.cancel)
                    await asyncio.wait([reading], timeout=SLOW_SECONDS)
                if reading.done():
                    return reading.result()
                if not self._large.locked():
                    async with self._large:
                        return await reading
        async with self._large:
            return await self._read(document)

    async def close(self) -> None:
        """End every child, as the program exits."""
        for child in list(self.children):
            self._end(child)
        await asyncio.gather(*self._exits)

    def disown(self) -> None:
        """In a fork, let go of the children's stdin. Its closing is what ends them if their parent dies."""
        for child in self.children:
            if child.stdin and not child.stdin.is_closing():
                pipe = child.stdin.get_extra_info("pipe") or child.stdin.get_extra_info("socket")
                let_go_of(pipe.fileno())

    async def _read(self, document: RawDocument) -> dict[str, Any]:
        child = self._take_idle() or await self._start()
        started, is_reusable = time.monotonic(), False
        try:
            answer = await _exchange(child, document)
            is_reusable = time.monotonic() - started < _LONG_SECONDS
            return answer
        finally:
            if is_reusable:
                self.idle[child] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._end, child)
            else:
                self._end(child)

    def _take_idle(self) -> Process | None:
        """Take the latest, so that a child which steady work does not need stays idle and goes."""
        while self.idle:
            child, timer = self.idle.popitem()
            timer.cancel()
            if child.returncode is None:
                return child
            self._end(child)
        return None

    async def _start(self) -> Process:
        try:
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", f"{__package__}.child"),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                limit=_MAX_ANSWER_BYTES,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        except OSError:
            raise UnreadableDocument(_NO_PYTHON) from None
        self.children.add(child)
        loop.hold(self)
        return child

    def _end(self, child: Process) -> None:
        if timer := self.idle.pop(child, None):
            timer.cancel()
        with suppress(ProcessLookupError):
            child.kill()
        self._exits.add(waiting := asyncio.create_task(self._reap(child)))
        waiting.add_done_callback(self._exits.discard)

    async def _reap(self, child: Process) -> None:
        await child.wait()
        self.children.discard(child)


async def _exchange(child: Process, document: RawDocument) -> dict[str, Any]:
    assert child.stdin and child.stdout
    try:
        child.stdin.write(pickle.dumps(document))
        output = await child.stdout.readuntil(b"\0")
    except (asyncio.IncompleteReadError, OSError):
        # Past a limit the child aborts or is killed. These are the exit codes of a Python that fails.
        raise UnreadableDocument(_NO_PYTHON if await child.wait() in (1, 2) else _TOO_MUCH) from None
    except asyncio.LimitOverrunError:
        raise UnreadableDocument(_TOO_MUCH) from None
    return dict(json.loads(output[output.rindex(b"\n") : -1]))  # a start-up hook may have printed first


_pool = _Pool()


def _leave_parents_pool() -> None:
    global _pool
    _pool.disown()
    _pool = _Pool()


after_fork(_leave_parents_pool)
