"""Read-only look-ups in OpenClaw's SQLite files."""

from contextlib import closing, suppress
from pathlib import Path

from openclaw_tools.config.paths import is_present


def read_cell(database: Path, query: str, *parameters: str) -> str | None:
    """The layout is internal to OpenClaw, so any mismatch counts as no value."""
    if not is_present(database):
        return None
    import sqlite3

    address = f"{database.as_uri()}?mode=ro"  # not `immutable`, which would miss the write-ahead log
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True, timeout=2)) as connection:
        row = connection.execute(query, parameters).fetchone()
        return row[0] if row and isinstance(row[0], str) else None
    return None
