"""Where results and rate limits are kept: in memory, in SQLite or in Redis."""

import os
from pathlib import Path

from openclaw_tools.call.store.memory import MemoryStore
from openclaw_tools.call.store.protocols import Store
from openclaw_tools.common.errors import ConfigError

CacheSetting = str | os.PathLike[str]
"""`"memory"`, the path of a SQLite file, or a `redis://` URL."""


def open_store(setting: CacheSetting) -> Store:
    """The store for the `cache=` keyword. Nothing is opened until a call needs it."""
    if setting == "memory":
        return MemoryStore()
    from openclaw_tools.call.store.shared import SharedStore

    location = os.fspath(setting) if isinstance(setting, str | os.PathLike) else ""
    if location.startswith(("redis://", "rediss://", "unix://")):
        try:
            from openclaw_tools.call.store.redis import RedisDatabase
        except ModuleNotFoundError:
            raise ConfigError('A Redis cache needs the extra: pip install "openclaw-tools[redis]".') from None
        redis = RedisDatabase(location)
        return SharedStore(redis, coordinator=redis)
    if "://" in location or location in ("", "redis", "sqlite"):
        raise ConfigError(
            'cache must be "memory", a SQLite file\'s path or a redis:// URL; cache_ttl=0 is off.'
        )
    from openclaw_tools.call.store.sqlite import SqliteDatabase

    return SharedStore(SqliteDatabase(Path(location).expanduser().absolute()))
