"""`web_fetch`: one cached download of the whole page serves every offset, query and size."""

import math
from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, TypedDict, get_args

from openclaw_tools.call.arguments import Signature, choice, flag, integer, parameters_of, query, text
from openclaw_tools.call.call import Call
from openclaw_tools.call.steps import Operation, Plan, run
from openclaw_tools.call.store.names import page_names
from openclaw_tools.call.throttles import REQUESTS_PER_HOST, Throttles
from openclaw_tools.common.json import Json
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.config.policy import switch_obstacle
from openclaw_tools.extraction.result import Mode
from openclaw_tools.fetch.content import off_loop
from openclaw_tools.fetch.delegate import choose_delegate
from openclaw_tools.fetch.direct import DirectFetcher, Outcome
from openclaw_tools.fetch.left_out import RecentHtml, as_plain_text, widened
from openclaw_tools.fetch.paging import MIN_CHARS, matching, section, window
from openclaw_tools.fetch.sections import anchored_section, titled_section
from openclaw_tools.fetch.urls import read_url
from openclaw_tools.host.loop import await_on_loop
from openclaw_tools.net.messages import Reply, origin_of
from openclaw_tools.output.failure import Failure, timed_out
from openclaw_tools.output.fields import host_of, split_place
from openclaw_tools.output.shapes import FetchOutput, FetchResult
from openclaw_tools.settings import Settings

URL = text(read=read_url, required=True, aliases=("link", "uri"))
_SYNONYMS = {"md": "markdown", "plain": "text"}
EXTRACT_MODE = choice("", "markdown", "text", synonyms=_SYNONYMS)
"""The modes of a vendor's tool, which has its own option for the full page."""
_MODE = choice(
    "full adds sidebars, menus and all else that was left out", *get_args(Mode), synonyms=_SYNONYMS
)
_RENDER = flag("Run the page's JavaScript, if content is missing")

_USUAL_PAGE_S = 2  # a paced host needs only as many calls at once as it allows in this time

_NOT_FULL = "A fetch provider read this page, and may have left out what is around the main content."


class FetchArguments(TypedDict, total=False):
    """The keywords of a fetch.

    Attributes:
        query: Return the passages that match this best, in page order under their headings.
        offset: Where to start, in characters of the extracted text. Without it, the URL's fragment decides.
        max_chars: How many characters to return: 20,000 by default, and never more than `maxCharsCap`.
        extract_mode: `"markdown"`, the default, `"text"`, or `"full"`: Markdown of all that a reader sees,
            navigation and side columns included.
        render: Run the page's scripts even if it seems to need none. It takes a client with a `browser`.
    """

    query: Annotated[str | None, query("Return only the passages that match this")]
    offset: Annotated[int | None, integer("Where to continue a page that was cut", 0)]
    max_chars: Annotated[int | None, integer("", MIN_CHARS)]
    extract_mode: Annotated[Mode | None, _MODE]
    render: Annotated[bool | None, _RENDER]


class WholePage(Operation[FetchOutput]):
    """A page in its full length, from its own site or else from a fetch provider. It is not for models."""

    name = label = "web_fetch"
    signature = Signature(url=URL, extract_mode=_MODE, language=text(), render=_RENDER)

    def __init__(self, settings: Settings, limit: DomainLimit) -> None:
        self.obstacle = switch_obstacle("web_fetch", settings.config)
        self._settings = settings
        self._ttl = settings.ttl(settings.fetch.cache_ttl_minutes)
        self._timeout = settings.timeout or settings.fetch.timeout_seconds
        self.direct = DirectFetcher(settings, limit)
        self._limit = limit
        self._keepers = [provider for provider in settings.pinned or () if provider.can("stored_page")]
        self._delegate = choose_delegate(settings, limit)
        delegate = self._delegate.setup if self._delegate else None
        self._names = page_names(settings, self.direct.downloader.headers, limit, delegate)
        self._recent = RecentHtml()
        self._hits: RecentHtml | None = None

    def plan(self, call: Call, arguments: Mapping[str, Any]) -> Plan[FetchOutput]:
        return self._plan_download(call, self._repair(arguments), self._hits)

    def for_hits(self, call: Call) -> "WholePage":
        """Return the operation for the hits of one search, which keeps their HTML for `with_rest`."""
        operation = copy(self)
        operation._hits = self._recent_for(call)
        return operation

    async def with_rest(
        self, call: Call, page: FetchResult, arguments: Mapping[str, Any], query: str
    ) -> FetchResult:
        """Return the full page, if it has more of the query and its HTML is at hand. It makes no request."""
        asked = self._repair(arguments)
        html = self._hits.find(self._plan_download(call, asked).name, page) if self._hits else None
        if html is None:
            return page
        return await widened(page, query, html, partial(self.direct.in_full, call, page, html, asked["url"]))

    def _recent_for(self, call: Call) -> RecentHtml:
        """The HTML of a page that is not cached is for this call alone."""
        return self._recent if call.scope.keeps_pages and self._ttl else RecentHtml()

    def _repair(self, arguments: Mapping[str, Any]) -> Json:
        if self.obstacle:
            raise Failure("blocked", self.obstacle)
        asked = self.signature.repair(arguments)
        if asked.get("render") and not self._settings.browser:
            raise Failure("bad_request", f"render needs a browser: use {self.direct.browser_setting}.")
        return asked

    def _plan_download(self, call: Call, asked: Json, recent: RecentHtml | None = None) -> Plan[FetchOutput]:
        language, downloader = asked.get("language"), self.direct.downloader
        # The one mapping both names the entry and makes it, so no argument can stay out of the name.
        page = {
            "url": split_place(asked["url"])[0],
            "extract_mode": asked.get("extract_mode", "markdown"),
            "language": None if not language or downloader.prefers(language) else language,
            "render": asked.get("render") or None,
        }
        visitor = downloader.visitor(call, page["url"])
        name = self._names(call.scope.name, {**page, "visitor": visitor}) if call.scope.keeps_pages else None
        plan = Plan(
            label=self.label,
            produce=partial(self._fetch, keep=partial(recent.keep, name) if recent else None, **page),
            name=name,
            ttl=self._ttl,
            timeout=self._timeout,
            shared=call.scope.shares_pages and not visitor,
            suits=partial(downloader.is_for, call, page["url"]),
        )
        if self._keepers and page["extract_mode"] == "markdown" and not page["render"]:
            return replace(plan, name=None, produce=partial(self._stored, url=page["url"], otherwise=plan))
        return plan

    async def _stored(self, call: Call, url: str, otherwise: Plan[FetchOutput]) -> FetchOutput:
        """A provider's own copy of a page, which stays out of the cache. Without one, the page is fetched."""
        for provider in () if self._limit.obstacle(host_of(url)) else self._keepers:
            if page := await provider.stored_page(url):
                return page
        return await await_on_loop(run(call, replace(otherwise, timeout=call.seconds_left)))

    async def _fetch(
        self,
        call: Call,
        url: str,
        extract_mode: Mode,
        language: str | None,
        render: bool | None,
        keep: Callable[[Outcome], None] | None,
    ) -> FetchOutput:
        delegate = self._delegate
        deadline = call.halfway if delegate and delegate.named else call.deadline
        direct = await self.direct.fetch(call, url, extract_mode, deadline, language, render=bool(render))
        if keep and not call.is_personal:
            keep(direct)
        if direct.output.kind == "page" or not (delegate and await delegate.takes(call, url, direct)):
            return direct.output
        output = await delegate.fetch(call, url, extract_mode, direct)
        if output.kind == "page":
            notes = (*output.notes, _NOT_FULL) if extract_mode == "full" else output.notes
            return replace(output, notes=notes, private=output.private or direct.private)
        note = f"{output.provider} failed too ({output.reason}). {output.advice}"
        return replace(direct.output, notes=(note,))


class WebFetch(WholePage):
    """The `web_fetch` tool: the part of a page that a model has asked for."""

    signature = Signature(url=URL, **parameters_of(FetchArguments))

    def __init__(self, settings: Settings, limit: DomainLimit) -> None:
        super().__init__(settings, limit)
        if not settings.browser:
            self.signature = self.signature.only(self.signature.parameters.keys() - {"render"})

    def plan(self, call: Call, arguments: Mapping[str, Any]) -> Plan[FetchOutput]:
        asked, fetch = self._repair(arguments), self._settings.fetch
        recent = self._recent_for(call)
        plan = self._plan_download(call, asked, recent)
        size = max(MIN_CHARS, min(asked.get("max_chars", fetch.max_chars), fetch.max_chars_cap))
        offset = asked.get("offset", 0)
        place = "" if "offset" in asked else split_place(asked["url"])[1]
        if "query" in asked:
            html_of = partial(recent.find, plan.name)
            plan.refine = partial(self._passages, asked=asked, html_of=html_of, size=size)
        elif place:
            plan.refine = partial(self._section, place=place, size=size)
        else:
            plan.cut = partial(window, offset=offset, max_chars=size)
        return plan

    async def _passages(
        self,
        call: Call,
        page: FetchResult,
        asked: Json,
        html_of: Callable[[FetchResult], Reply | None],
        size: int,
    ) -> FetchOutput:
        query, offset = asked["query"], asked.get("offset", 0)
        try:
            if not offset:  # an offset counts in the main content, and so rules out the rest
                html = html_of(page)
                in_full = partial(self._in_full, call, page, asked, html)
                async with call.clock.timeout_at(call.deadline):
                    page = await widened(page, query, html, in_full)
            with call.span("rank"):
                part = await matching(page, query, offset, size, self._settings, call.seconds_left)
            if part.kind == "page" and (part.extract_mode, asked.get("extract_mode")) == ("full", "text"):
                return await as_plain_text(part)
            return part
        except TimeoutError:
            return timed_out(self._timeout).to_output(self.label)

    async def _in_full(self, call: Call, page: FetchResult, asked: Json, html: Reply | None) -> FetchOutput:
        url = split_place(asked["url"])[0]
        if html:
            return await self.direct.in_full(call, page, html, url)

        # The main content is in hand, so the rest is worth neither a long wait nor a vendor's fee.
        async def from_the_site(call: Call) -> FetchOutput:
            return (await self.direct.fetch(call, url, "full", call.deadline, render=page.rendered)).output

        child = call.child()
        plan = self._plan_download(child, {**asked, "extract_mode": "full"})
        timeout = min(self._settings.page_timeout, call.seconds_left / 2)
        return await await_on_loop(run(child, replace(plan, produce=from_the_site, timeout=timeout)))

    async def _section(self, call: Call, page: FetchResult, place: str, size: int) -> FetchOutput:
        start = anchored_section(page, place)
        if start is None:
            try:
                async with call.clock.timeout_at(call.deadline):
                    start = await off_loop(page.raw_length, partial(titled_section, page, place))
            except TimeoutError:
                return timed_out(self._timeout).to_output(self.label)
        return section(page, start, size)


def site_of(url: str) -> Hashable:
    """The host by which a `Driver` admits the fetch of an address. None for one that will be refused."""
    try:
        return origin_of(URL.read(url))
    except ValueError:
        return None


def fetches_per_host(throttles: Throttles) -> int:
    """How many fetches of one host a `Driver` should have under way."""
    return min(REQUESTS_PER_HOST, math.ceil((throttles.host_rate or REQUESTS_PER_HOST) * _USUAL_PAGE_S))
