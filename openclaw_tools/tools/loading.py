"""Whole pages as documents, for the loaders. A page that cannot be read raises `WebToolError`."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from openclaw_tools.client import WebClient
from openclaw_tools.net import loop
from openclaw_tools.output.fields import web_url
from openclaw_tools.tools.retrieval import Passage, stable_id

_READ_AHEAD = 8


def load(client: WebClient, urls: Iterable[str] | str, extract_mode: str) -> Iterator[Passage]:
    with _reading(client, urls, extract_mode) as pages:
        for page in pages:
            yield page.result()


async def aload(client: WebClient, urls: Iterable[str] | str, extract_mode: str) -> AsyncIterator[Passage]:
    with _reading(client, urls, extract_mode) as pages:
        for page in pages:
            yield await asyncio.wrap_future(page)


@contextmanager
def _reading(client: WebClient, urls: Iterable[str] | str, mode: str) -> Iterator[Iterator[Future[Passage]]]:
    """The pages in order, a few downloading ahead. Leaving early cancels those."""
    started = (loop.submit(_read(client, url, mode)) for url in ([urls] if isinstance(urls, str) else urls))
    ahead = deque(islice(started, _READ_AHEAD))

    def in_order() -> Iterator[Future[Passage]]:
        while ahead:
            yield ahead[0]
            ahead.popleft()
            ahead.extend(islice(started, 1))

    try:
        yield in_order()
    finally:
        for page in ahead:
            page.cancel()


async def _read(client: WebClient, url: str, mode: str) -> Passage:
    output = await loop.settled(client.engine.fetcher.start({"url": url, "extract_mode": mode}, whole=True))
    if output.kind == "error" and (address := web_url(url)):
        output = replace(output, advice=f"{address.partition('?')[0]}: {output.advice}")
    page = output.raise_for_error()
    metadata = {
        "url": page.final_url,
        "source": page.url,
        "title": page.title,
        "provider": page.provider,
        "content_type": page.content_type or "",
        "warning": page.warning or "",
    }
    return Passage(stable_id(page.url), page.text, metadata)
