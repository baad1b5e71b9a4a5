"""Many searches, a bounded number at a time."""

import asyncio
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from openclaw_tools.config.errors import ConfigError
from openclaw_tools.net.loop import Pending, settled
from openclaw_tools.output.shapes import SearchOutput
from openclaw_tools.search.searcher import Searcher


def search_many(
    searcher: Searcher,
    queries: Iterable[str],
    filters: Mapping[str, Any],
    concurrency: int,
    progress: bool | None,
) -> Pending[list[SearchOutput]]:
    """`queries` is read here, on the caller's thread, since a generator may block."""
    if isinstance(queries, str):
        raise TypeError("search_many takes a list of queries. For one query, call search.")
    if not isinstance(concurrency, int) or concurrency < 1:
        raise ConfigError("concurrency must be a whole number, 1 or more.")
    return _run(searcher, list(queries), filters, concurrency, progress)


async def _run(
    searcher: Searcher,
    queries: list[str],
    filters: Mapping[str, Any],
    concurrency: int,
    progress: bool | None,
) -> list[SearchOutput]:
    from tqdm import tqdm

    outputs: dict[int, SearchOutput] = {}
    waiting = enumerate(queries)
    watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())

    with tqdm(
        total=len(queries), unit="query", disable=not (watched if progress is None else progress)
    ) as bar:

        async def work() -> None:
            # A query's deadline starts when a worker takes it, not while it waits its turn.
            for index, query in waiting:
                outputs[index] = await settled(searcher.start({**filters, "query": query}))
                bar.update()
                await asyncio.sleep(0)  # a run of cache hits must not hold up the loop

        await asyncio.gather(*(work() for _ in range(int(min(concurrency, searcher.capacity, len(queries))))))
    return [outputs[index] for index in range(len(queries))]
