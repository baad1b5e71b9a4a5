"""`web_fetch`: one cached download of the whole page serves every offset, query and size."""

import asyncio
import math
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from openclaw_tools.common.loop import Pending, Ready, await_on_loop
from openclaw_tools.extraction.result import Mode
from openclaw_tools.fetch.delegate import choose_delegate
from openclaw_tools.fetch.direct import DirectFetcher
from openclaw_tools.fetch.paging import MIN_CHARS, matching, section, window
from openclaw_tools.fetch.policy import read_url
from openclaw_tools.fetch.sections import anchored_section, titled_section
from openclaw_tools.fetch.threads import off_loop
from openclaw_tools.limits.switches import FETCH
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import ErrorOutput, FetchOutput, FetchResult
from openclaw_tools.runtime.context import ClientContext
from openclaw_tools.runtime.errors import timed_out
from openclaw_tools.runtime.filters import parameters_of
from openclaw_tools.runtime.parameters import choice, integer, query, text
from openclaw_tools.runtime.signature import Signature
from openclaw_tools.store.names import EntryNames

URL = text(read=read_url, required=True, aliases=("link", "uri"))
EXTRACT_MODE = choice("", "markdown", "text", synonyms={"md": "markdown", "plain": "text"})

# The share of its time that a fetch may wait for a turn. It waits again after each redirect and retry.
_QUEUE_SHARE = 0.15


class FetchArguments(TypedDict, total=False):
    """The keywords of a fetch.

    Attributes:
        query: Return the passages that match this best, in page order under their headings.
        offset: Where to start, in characters of the extracted text. Without it, the URL's fragment decides.
        max_chars: How many characters to return: 20,000 by default, and never more than `maxCharsCap`.
        extract_mode: `"markdown"`, the default, or `"text"`.
    """

    query: Annotated[str | None, query("Return only the passages that match this")]
    offset: Annotated[int | None, integer("Where to continue a page that was cut", 0)]
    max_chars: Annotated[int | None, integer("", MIN_CHARS)]
    extract_mode: Annotated[Literal["markdown", "text"] | None, EXTRACT_MODE]


class Fetcher:
    """The `web_fetch` tool.

    Attributes:
        capacity: How many fetches may be under way before pacing would make the last miss its deadline.
    """

    label = "web_fetch"
    signature = Signature(url=URL, **parameters_of(FetchArguments))

    def __init__(self, context: ClientContext) -> None:
        self.obstacle = FETCH.obstacle(context.config)
        self._context = context
        self._settings = settings = context.config.fetch
        self._timeout = context.timeout or settings.timeout_seconds
        self._direct = DirectFetcher(context)
        self._delegate = choose_delegate(context, context.fetch_provider)
        rate = context.resources.host_rate
        self.capacity = max(1, rate * self._timeout * _QUEUE_SHARE) if rate else math.inf
        self._names = EntryNames(
            "web_fetch",
            [self._delegate.setup] if self._delegate else [],
            context.limit.allowed,
            context.limit.blocked,
            fetch_settings=settings,
            fetch_headers=self._direct.downloader.headers,
        )

    def obstacle_to(self, fixed: Mapping[str, Any]) -> str | None:
        return None

    def start(self, arguments: Mapping[str, Any], *, whole: bool = False) -> Pending[FetchOutput]:
        """With `whole`, the output is the entire page: that is for loaders, not for models."""
        if self.obstacle:
            return Ready(ErrorOutput(provider="web_fetch", reason="blocked", advice=self.obstacle))
        try:
            asked = self.signature.repair(arguments)
        except Failure as failure:
            return Ready(failure.to_output("web_fetch"))
        context, settings = self._context, self._settings
        url, _, fragment = asked["url"].partition("#")
        mode = asked.get("extract_mode", "markdown")
        scope = context.resources.network.scope()
        name = self._names.of(scope.name, {"url": url, "extract_mode": mode})
        page = context.resources.cache.get_or_compute(
            name if scope.keeps_pages else os.urandom(16).hex(),  # a name that no other call joins
            partial(self._fetch, url, mode),
            ttl=context.ttl(settings.cache_ttl_minutes) if scope.keeps_pages else 0,
            timeout=self._timeout,
            shared=scope.shares_pages,
        )
        if whole:
            return page
        size = max(MIN_CHARS, min(asked.get("max_chars", settings.max_chars), settings.max_chars_cap))
        offset = asked.get("offset", 0)
        if "offset" in asked:
            fragment = ""
        if isinstance(page, Ready) and page.value.kind == "page" and not (fragment or "query" in asked):
            return Ready(window(page.value, offset, size))
        return self._select(page, asked.get("query"), fragment, offset, size)

    async def _select(
        self, pending: Pending[FetchOutput], query: str | None, fragment: str, offset: int, size: int
    ) -> FetchOutput:
        deadline = asyncio.get_running_loop().time() + self._timeout
        page = await await_on_loop(pending)
        if page.kind == "error":
            return page
        try:
            if query:
                return await matching(page, query, offset, size, self._context, deadline)
            if fragment:
                return section(page, await _find_section(page, fragment, deadline), size)
        except TimeoutError:
            return replace(timed_out(self._timeout).to_output("web_fetch"), usage=page.usage)
        return window(page, offset, size)

    async def _fetch(self, url: str, mode: Mode, deadline: float) -> FetchOutput:
        delegate = self._delegate
        halfway = (asyncio.get_running_loop().time() + deadline) / 2
        direct = await self._direct.fetch(url, mode, halfway if delegate and delegate.named else deadline)
        if direct.output.kind == "page" or not (delegate and await delegate.takes(url, direct)):
            return direct.output
        output = await delegate.fetch(url, mode, direct, deadline)
        if output.kind == "page":
            return replace(output, private=output.private or direct.private)
        note = f"{output.provider} failed too ({output.reason}). {output.advice}"
        return replace(direct.output, notes=(note,), usage=output.usage)


async def _find_section(page: FetchResult, fragment: str, deadline: float) -> int | None:
    if (start := anchored_section(page, fragment)) is not None:
        return start
    async with asyncio.timeout_at(deadline):
        return await off_loop(page.raw_length, partial(titled_section, page, fragment))
