"""An offline web."""

import asyncio
import copy
import math
import os
from collections import deque
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, cast, get_args

import httpx

from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.json import Json
from openclaw_tools.providers import Provider, Setup, registry
from openclaw_tools.providers.kit.base_url import BaseUrl
from openclaw_tools.providers.kit.setup import set_up
from openclaw_tools.settings import Settings
from openclaw_tools.testing.library import HOST, Library, Page
from openclaw_tools.testing.vendors import dated_for, fields_of, question, vendor_reply

Fault = Literal["auth", "quota", "rate_limit", "network", "timeout", "bad_request", "bad_reply", "empty"]
"""A way in which the sandbox can be told to fail."""

_STATUS = {"auth": 401, "quota": 402, "rate_limit": 429, "network": 503, "bad_request": 400}
_KEPT_REQUESTS = 1000


@dataclass
class _Plan:
    fault: Fault
    times: float
    match: str


class _KeylessSettings(Settings):
    """The settings of a client in the sandbox, where every provider is ready without a key."""

    def detected(self) -> list[Provider]:
        return super().detected() or [next(p for p in registry.all_providers() if p.can("search"))]

    def set_up(self, provider: Provider) -> Setup:
        setup = super().set_up(provider)
        if variable := setup.missing_setting:
            placeholder = f"https://search.{HOST}" if variable.endswith("_URL") else "sandbox-placeholder-key"
            config = copy.copy(self.config)
            config.env = {**config.env, variable: placeholder}
            setup = set_up(provider, config, self.overrides.get(provider.id))
        cast(Sandbox, self.transport)._serve(setup)
        return setup


class Sandbox(httpx.MockTransport):
    """Not the web: `WebClient(transport=Sandbox())` searches Python's language reference, or a folder.

    It speaks every provider's protocol, needs no key, and serves the pages that it lists.
    Of the filters it honours only the count, and its dates are made up to fit a date filter.
    """

    settings_class = _KeylessSettings

    def __init__(self, folder: str | os.PathLike[str] | None = None, *, fail: Fault | None = None) -> None:
        super().__init__(self._answer)
        self.requests: deque[httpx.Request] = deque(maxlen=_KEPT_REQUESTS)
        """The latest requests, oldest first."""
        self._folder = None if folder is None else Path(folder)
        self._library = _reference() if self._folder is None else Library(self._folder)
        self._plans: list[_Plan] = []
        self._plugins: dict[str, Provider] = {}
        if fail:
            self.fail(fail)

    def fail(self, fault: Fault, *, times: int | None = None, match: str = "") -> Self:
        """Fail the next `times` requests, or all, whose URL holds `match`. A fault is an error's `reason`."""
        if fault not in get_args(Fault):
            raise ConfigError(f"Unknown fault {fault!r}. {suggest(fault, get_args(Fault))}")
        self._plans.append(_Plan(fault, math.inf if times is None else times, match))
        return self

    @property
    def cache_scope(self) -> str:
        """Keeps sandboxes over different folders apart in a shared cache."""
        return str(self._folder.resolve()) if self._folder else ""

    def _serve(self, setup: Setup) -> None:
        """Remember a plugin's address, so that its requests get its own reply."""
        provider = setup.provider
        is_built_in = isinstance(provider, tuple(map(type, registry.BUILT_IN.values())))
        if setup.base_url and (provider.can("sandbox_reply") or not is_built_in):
            self._plugins[BaseUrl.of(setup).url] = provider

    async def _answer(self, request: httpx.Request) -> httpx.Response:
        self.requests.append(request)
        fault = self._next_fault(str(request.url))
        if fault == "timeout":
            await asyncio.Event().wait()
        if fault in _STATUS:
            body = {"error": {"message": f"The sandbox was told to fail with {fault}."}}
            return httpx.Response(_STATUS[fault], json=body, headers={"retry-after": "0"})
        if fault == "bad_reply":
            return httpx.Response(200, html="<!doctype html><title>Just a moment</title>")
        if request.url.host == HOST:
            return self._page(str(request.url))
        if plugin := self._plugin_at(str(request.url)):
            pages = [] if fault else self._search(request)
            advice = (
                f"The sandbox does not know {plugin.id}'s protocol. Give the provider a sandbox_reply method."
            )
            return plugin.sandbox_reply(request, pages) or httpx.Response(400, json={"error": advice})
        if request.url.path.endswith(("/extract", "/v2/scrape")):
            return httpx.Response(200, json=self._scrape(fields_of(request)))
        return vendor_reply(request, [] if fault else self._search(request))

    def _search(self, request: httpx.Request) -> list[Page]:
        return dated_for(request, self._library.search(*question(request)))

    def _plugin_at(self, url: str) -> Provider | None:
        address = url.partition("?")[0] + "/"
        bases = [base for base in list(self._plugins) if address.startswith(f"{base}/")]
        return self._plugins[max(bases, key=len)] if bases else None

    def _next_fault(self, url: str) -> Fault | None:
        for plan in self._plans:
            if plan.times and plan.match in url:
                plan.times -= 1
                return plan.fault
        return None

    def _page(self, url: str) -> httpx.Response:
        if (document := self._library.documents.get(url)) is None:
            if contents := self._library.contents(url):
                return httpx.Response(200, html=contents)
            return httpx.Response(404, text="The sandbox has no such page. It is not the web.")
        return httpx.Response(200, content=document.body, headers={"content-type": document.media_type})

    def _scrape(self, fields: Json) -> Json:
        """Tavily takes `urls`, and Firecrawl one `url`."""
        documents = self._library.documents
        urls = fields.get("urls") or [fields["url"]]
        pages = [documents[url].page for url in urls if url in documents]
        if "urls" in fields:
            return {
                "results": [
                    {"url": page.url, "title": page.title, "raw_content": page.snippet} for page in pages
                ],
                "failed_results": [
                    {"url": url, "error": "Not found"} for url in urls if url not in documents
                ],
            }
        found = [
            {"markdown": p.snippet, "metadata": {"url": p.url, "title": p.title, "statusCode": 200}}
            for p in pages
        ]
        return {"success": True, "data": found[0] if found else {"metadata": {"statusCode": 404}}}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._folder,), {"_plans": self._plans}

    def __repr__(self) -> str:
        return f"<Sandbox of {len(self._library.documents)} offline pages; not the web>"


@cache
def _reference() -> Library:
    return Library(None)
