"""A cache in a file: it survives a restart and serves the processes of one machine."""

import random
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from openclaw_tools.call.store.protocols import Change, Record
from openclaw_tools.host.workers import Workers

_BUSY_S = 3
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS openclaw_tools_cache (name TEXT PRIMARY KEY, expires REAL, entry BLOB);
    CREATE INDEX IF NOT EXISTS openclaw_tools_cache_expires ON openclaw_tools_cache (expires);
"""

# Made on first use, so that a file that may only be read still opens.
_RECORDS = (
    "CREATE TABLE IF NOT EXISTS openclaw_tools_records (name TEXT PRIMARY KEY, data BLOB, expires REAL)"
)

T = TypeVar("T")


class SqliteDatabase:
    """A `Database` in a file. Reads have their own connection, so a blocked write holds none of them up."""

    label = "SQLite"
    faults: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    width = 4

    def __init__(self, path: Path) -> None:
        self._reader = _Connection(path)
        self._writer = _Connection(path)

    async def read(self, name: str) -> bytes | None:
        select = "SELECT entry FROM openclaw_tools_cache WHERE name = ? AND expires > ?"
        rows = await self._reader.transact(lambda db: db.execute(select, (name, time.time())).fetchall())
        return rows[0][0] if rows else None

    async def write(self, name: str, entry: bytes, ttl: float) -> None:
        def write(db: sqlite3.Connection) -> None:
            now = time.time()
            db.execute("DELETE FROM openclaw_tools_cache WHERE expires <= ?", (now,))
            db.execute("REPLACE INTO openclaw_tools_cache VALUES (?, ?, ?)", (name, now + ttl, entry))

        await self._writer.transact(write)

    async def update(self, name: str, change: Change) -> Record:
        def update(db: sqlite3.Connection) -> Record:
            db.execute("BEGIN IMMEDIATE")
            db.execute(_RECORDS)
            row = db.execute(
                "SELECT data, expires FROM openclaw_tools_records WHERE name = ?", (name,)
            ).fetchone()
            if row is None:  # the table grows only here
                db.execute("DELETE FROM openclaw_tools_records WHERE expires <= ?", (time.time(),))
            record = change(row and Record(*row))
            db.execute("REPLACE INTO openclaw_tools_records VALUES (?, ?, ?)", (name, *record))
            return record

        return await self._writer.transact(update)

    async def close(self) -> None:
        await self._reader.close()
        await self._writer.close()


class _Connection:
    """A connection that opens on first use, and the one thread that uses it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = Workers(1)
        self._database: sqlite3.Connection | None = None

    async def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await self._thread.run(self._transact, work)

    async def close(self) -> None:
        if self._database:
            try:
                await self._thread.run(self._close)  # it may write, and a statement may still be waiting
            except RuntimeError:  # the program is exiting, and can start no thread
                self._close()

    def _close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        self._database = database = self._database or _open(self._path)
        with database:
            return work(database)


def _open(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # it will hold the user's queries
    give_up = time.monotonic() + _BUSY_S
    while True:
        database = sqlite3.connect(path, timeout=_BUSY_S, check_same_thread=False)
        try:
            database.executescript(_SCHEMA)
        except sqlite3.Error as error:
            database.close()
            # The switch to WAL does not wait for a busy file, and processes often start together.
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > give_up:
                raise
            time.sleep(random.uniform(0.01, 0.05))
        else:
            return database
