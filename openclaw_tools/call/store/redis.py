"""Cache, pacing, budgets and one request for identical calls, across processes and machines."""

import math
import os
import time
from contextlib import suppress
from typing import cast

import redis
from pyrate_limiter import RedisStateStore, StateStore
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.client import Pipeline

from openclaw_tools.call.store.protocols import Change, Record
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.host.workers import Workers

_PREFIX = "openclaw-tools"
_LEASE_MS = 3000  # renewed while the leader lives, so this is how long its death delays the others
_RENEW_S = 0.5
# Gives each lease that is still ours a new lifetime. A lifetime of 0 deletes it.
_SET_LIFETIME = """
    for _, lease in ipairs(KEYS) do
        if redis.call("get", lease) == ARGV[1] then redis.call("pexpire", lease, ARGV[2]) end
    end
"""


class RedisDatabase:
    """A `Database` and a `Coordinator` in Redis. The store's lanes bound its connections and its waits."""

    label = "Redis"
    faults: tuple[type[Exception], ...] = (redis.RedisError, OSError)
    width = 8

    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url, timeout=None, socket_timeout=None, socket_connect_timeout=None, protocol=2
            )
            pool.make_connection()  # type: ignore[no-untyped-call]  # no I/O, but it checks the URL's options
        except (ValueError, TypeError):
            raise ConfigError("cache is not a valid Redis URL, such as redis://localhost:6379/0.") from None
        self._redis = Redis.from_pool(pool)
        self._blocking = redis.Redis.from_pool(
            redis.BlockingConnectionPool.from_url(
                url, max_connections=1, socket_timeout=1, socket_connect_timeout=1, protocol=2
            )
        )
        self._token = os.urandom(16).hex()
        self._leases: set[str] = set()
        self._renewer = Workers(1)
        self._renewal_is_queued = False

    async def read(self, name: str) -> bytes | None:
        return cast(bytes | None, await self._redis.get(f"{_PREFIX}:entry:{name}"))

    async def write(self, name: str, entry: bytes, ttl: float) -> None:
        await self._redis.set(f"{_PREFIX}:entry:{name}", entry, px=math.ceil(ttl * 1000))

    async def update(self, name: str, change: Change) -> Record:
        key = f"{_PREFIX}:record:{name}"

        async def attempt(transaction: Pipeline) -> Record:
            stored = await transaction.get(key)
            record = change(None if stored is None else Record(cast(bytes, stored), None))
            transaction.multi()  # type: ignore[no-untyped-call]
            transaction.set(
                key, record.data, pxat=math.ceil(record.expires * 1000) if record.expires else None
            )
            return record

        return cast(Record, await self._redis.transaction(attempt, key, value_from_callable=True))

    async def acquire(self, lease: str) -> bool:
        if not await self._redis.set(_lease_key(lease), self._token, nx=True, px=_LEASE_MS):
            return False
        self._leases.add(_lease_key(lease))
        if not self._renewal_is_queued:
            self._renewal_is_queued = True
            self._renewer.submit(self._renew)
        return True

    async def release(self, lease: str) -> None:
        await self._redis.eval(_SET_LIFETIME, 1, _lease_key(lease), self._token, 0)

    def abandon(self, lease: str) -> None:
        self._leases.discard(_lease_key(lease))

    def limiter_state(self, name: str) -> StateStore:
        return RedisStateStore(self._redis, f"{_PREFIX}:pace:{name}")

    async def close(self) -> None:
        await self._redis.aclose()

    def _renew(self) -> None:
        """Runs on a thread, since a loop that is held up, say by an import, would let the leases run out."""
        self._renewal_is_queued = False
        while self._leases:
            time.sleep(_RENEW_S)
            leases = tuple(self._leases)
            with suppress(*self.faults):  # the store's own commands report a fault
                self._blocking.eval(_SET_LIFETIME, len(leases), *leases, self._token, _LEASE_MS)
        self._blocking.connection_pool.disconnect()


def _lease_key(lease: str) -> str:
    return f"{_PREFIX}:lead:{lease}"
