"""What is at an address now, beside what the store has for it.

An expired sign-in has many looks, and each must come out as an error: that keeps the stored page.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import unquote

from openclaw_tools.common.obstacles import Cause
from openclaw_tools.crawl.guest import BROKE_OFF, Guest, Trip
from openclaw_tools.crawl.links import (
    MAX_SITEMAP_BYTES,
    SITEMAP,
    address_of,
    listed_links,
    page_links,
    resolve,
)
from openclaw_tools.crawl.memory import Memory
from openclaw_tools.crawl.notices import are_alike, is_replaced
from openclaw_tools.crawl.robots import directives
from openclaw_tools.crawl.scope import path_of, root_of
from openclaw_tools.crawl.store import Record
from openclaw_tools.extraction.result import Extracted
from openclaw_tools.fetch.content import off_loop
from openclaw_tools.fetch.direct import Outcome
from openclaw_tools.net.messages import media_type
from openclaw_tools.net.privacy import public_part
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import ErrorOutput, FetchResult, copy_with

_NOT_MODIFIED = 304
_PERMANENT = (301, 308)
_MAX_WALL_CHARS = 2000
_MISSING = (404, 410)
_OUTAGES = ("network", "rate_limit", "timeout")
_WALLS = (Cause.SIGN_IN_WALL, Cause.BOT_CHECK, Cause.CONSENT_WALL)
_SIGN_IN_PATH = re.compile(
    r"/(?:wp-)?(?:(?:log|sign)[-_]?(?:in|on)|sso|authorize)(?:\.\w+)?/?$", re.IGNORECASE
)
_WAY_BACK = re.compile(r"[?&](?:next|return\w*|redirect\w*|continue|rd|os_destination)=", re.IGNORECASE)
_SIGN_OUT = re.compile(r"[/=:](?:user)?(?:log|sign)[-_]?(?:out|off)(?:\.\w+)?/?(?:$|[?&])", re.IGNORECASE)

_SIGN_IN = Failure("auth", "The site asks visitors to sign in. Set or renew the sign-in in site_headers.")
SAME_AS_ANOTHER = Failure(
    "bad_reply", "The page now says the same as another, as a notice that stands in for many pages does."
).to_output("web_fetch")
_AWAY = Failure("bad_reply", "The page redirects elsewhere for now.")
_FAR_AWAY = Failure("auth", "The page redirects out of the folder for now, as it would to a sign-in.")


@dataclass(frozen=True)
class Visit:
    """One address, with a `record` of what is there, or else an `error`.

    Attributes:
        before: Its record in the store. If the site says that nothing has changed, `record` is this one.
        moved_to: Where it redirects. `error` then says why that was not read, if it was not.
        cause: What kind of stand-in the site sent in place of the page.
    """

    url: str
    before: Record | None
    record: Record | None = None
    error: ErrorOutput | None = None
    moved_to: str | None = None
    cause: Cause | None = None

    @property
    def page(self) -> FetchResult | None:
        return self.record.page if self.record else None

    @property
    def replaced(self) -> FetchResult | None:
        """The stored page, if little of it is left in what the site has sent."""
        old = self.before.page if self.before and self.record is not self.before else None
        return old if old and self.page and is_replaced(old, self.page) else None

    @property
    def is_missing(self) -> bool:
        return bool(self.error and self.error.status in _MISSING)

    @property
    def may_pass(self) -> bool:
        """Whether it failed in a way that may be over on the next run."""
        return bool(self.error and self.error.reason in ("auth", *_OUTAGES)) or self.cause in _WALLS


class Visitor:
    """Visits the addresses of one crawl. `admits` says which it may ask for."""

    def __init__(self, guest: Guest, memory: Memory, admits: Callable[[str], bool]) -> None:
        self._guest = guest
        self._memory = memory
        self._admits = admits
        self._notices: list[FetchResult] = []

    async def page(self, url: str, follows: Callable[[str], bool]) -> list[Visit]:
        """Visit an address. If it redirects to a page that `follows` admits, that one comes first."""
        first, *others = await self._visit(url, follows)
        if await self._is_notice(first):
            first = Visit(first.url, first.before, error=SAME_AS_ANOTHER, cause=Cause.SIGN_IN_WALL)
        return [first, *others]

    async def listing(self, url: str, *, is_guess: bool) -> Visit:
        """Visit a sitemap or an llms.txt. Its record has a name of its own, since it may be a page too."""
        before = await self._memory.recall(SITEMAP + url)
        trip = self._guest.trip(url, self._validators(before), _stay_on_site)
        try:
            reply = await self._guest.download(trip, url, MAX_SITEMAP_BYTES)
            if reply.cut:
                raise Failure("bad_reply", reply.cut)
            links = await off_loop(len(reply.body), partial(listed_links, reply.body, reply.url))
            if not links and (media_type(reply.headers) == "text/html" or not reply.body):
                raise Failure("bad_reply", "What the site sent is no sitemap.")
        except Failure as failure:
            if before and failure.status == _NOT_MODIFIED:
                return Visit(url, before, before)
            # Many hosts answer 403, or send their front page, for any file that they do not have.
            never_was = not before and failure.reason not in _OUTAGES
            if is_guess and (never_was or failure.status in _MISSING):
                return Visit(url, before, Record(SITEMAP + url))
            return Visit(url, before, error=failure.to_output("web_fetch"))
        return Visit(url, before, self._record(SITEMAP + url, links, None, reply.headers))

    async def _is_notice(self, visit: Visit) -> bool:
        """Whether the site sent what it sends for other pages too. To find out, two neighbours are asked."""
        page, old = visit.page, visit.replaced
        if page and (old or not visit.before) and any(are_alike(page, notice) for notice in self._notices):
            return True
        if not (page and old):
            return False
        for url in self._memory.neighbours(visit.url, self._admits):
            other, *_ = await self._visit(url, follows=lambda target: False)
            other_old = other.replaced
            if other.page and other_old and are_alike(page, other.page) and not are_alike(old, other_old):
                self._notices.append(page)
                return True
        return False

    async def _visit(self, url: str, follows: Callable[[str], bool]) -> list[Visit]:
        before = await self._memory.recall(url)
        check_redirect = partial(self._check_redirect, before, follows)
        trip, outcome = await self._guest.fetch(url, self._validators(before), check_redirect)
        output, arrived = outcome.output, address_of(outcome.urls[-1])
        if arrived == url:
            return [self._read(url, before, outcome)]

        if any(_asks_to_sign_in(url, target) for target in outcome.urls[1:]):
            return [Visit(url, before, error=_error(_SIGN_IN, arrived))]
        if self._must_stay(before, trip, arrived):
            failure = _AWAY if arrived.startswith(self._memory.folder or url) else _FAR_AWAY
            return [Visit(url, before, error=_error(failure, arrived), moved_to=arrived)]
        moved = Visit(url, before, Record(url, [arrived]), moved_to=arrived)
        if output.kind == "error" and output.status == _NOT_MODIFIED:  # by the validators of another page
            return [moved]
        if output.kind == "error" and arrived not in trip.requested:
            return [replace(moved, error=output)]
        landing = self._read(arrived, await self._memory.recall(arrived), outcome)
        return [landing, moved] if landing.record else [replace(landing, url=url, before=before)]

    def _check_redirect(
        self, before: Record | None, follows: Callable[[str], bool], trip: Trip, target: str
    ) -> None:
        is_suspect = _asks_to_sign_in(trip.requested[0], target) or self._must_stay(before, trip, target)
        if is_suspect or not follows(target):
            advice = "It redirects to another site. To read that one, crawl its address."
            raise Failure("blocked", advice, public_part(target))

    def _must_stay(self, before: Record | None, trip: Trip, target: str) -> bool:
        """Whether a stored page outlasts a redirect. Any but a permanent one may lead to a sign-in."""
        if not (before and before.listed) or trip.statuses[0] in _PERMANENT:
            return False
        # A static site can move a page only by a refresh.
        folder = self._memory.folder or before.url
        return not (trip.statuses[0] == 200 and target.startswith(folder))

    def _read(self, url: str, before: Record | None, outcome: Outcome) -> Visit:
        output, content, reply = outcome.output, outcome.content, outcome.reply
        if output.kind == "error":
            if before and output.status == _NOT_MODIFIED:
                return Visit(url, before, before)
            cause = content.obstacle.cause if content and content.obstacle else None
            error = _error(_SIGN_IN) if cause is Cause.SIGN_IN_WALL else output
            return Visit(url, before, error=error, cause=cause)
        if output.interrupted:
            return Visit(url, before, error=_error(BROKE_OFF))

        assert content and reply
        asked = directives(content.links, reply.headers)
        if _is_wall(before, output, content, asked):
            return Visit(url, before, error=_error(_SIGN_IN))
        asked = asked if self._guest.obeys_robots else set()
        links = [] if "nofollow" in asked else self._links(url, output, content)
        is_wanted = "noindex" not in asked and not _is_variant(url, content)
        page = copy_with(output, url=url, final_url=url) if is_wanted else None
        # What scripts have made of a page may change while its HTML stays the same.
        return Visit(url, before, self._record(url, links, page, {} if output.rendered else reply.headers))

    def _links(self, url: str, page: FetchResult, content: Extracted) -> list[str]:
        links = page_links(content, url, obey_nofollow=self._guest.obeys_robots, routes=page.rendered)
        return [link for link in links if not _SIGN_OUT.search(link)] if page.private else links

    def _record(
        self, url: str, links: Sequence[str], page: FetchResult | None, headers: Mapping[str, str]
    ) -> Record:
        etag, last_modified = (_if_sendable(headers.get(name, "")) for name in ("etag", "last-modified"))
        return Record(url, links, page, etag, last_modified, obeyed_robots=self._guest.obeys_robots)

    def _validators(self, before: Record | None) -> dict[str, str]:
        if not before or before.obeyed_robots != self._guest.obeys_robots:
            return {}
        headers = {"If-None-Match": before.etag, "If-Modified-Since": before.last_modified}
        return {name: value for name, value in headers.items() if value}


def _asks_to_sign_in(source: str, target: str) -> bool:
    def looks_so(url: str) -> bool:
        return bool(_SIGN_IN_PATH.search(path_of(url)) or _WAY_BACK.search(unquote(url)))

    return looks_so(target) and not looks_so(source)


def _is_wall(before: Record | None, page: FetchResult, content: Extracted, asked: set[str]) -> bool:
    """Whether a stored page has given way to one that has the marks of a sign-in page, but not its words."""
    if not (before and before.page) or page.text == before.page.text or len(page.text) > _MAX_WALL_CHARS:
        return False
    asks_password = bool(content.links and content.links.asks_password)
    if page.title == before.page.title:  # a public page may have a sign-in box beside its text
        return asks_password and page.private
    return asks_password or "noindex" in asked


def _is_variant(url: str, content: Extracted) -> bool:
    """Whether a page says that its query makes no difference. Other canonical links are too often wrong."""
    if not ("?" in url and content.links and content.links.canonical):
        return False
    canonical = resolve([content.links.canonical], content.links.base_url, url)
    return canonical == [url.partition("?")[0]]


def _stay_on_site(trip: Trip, target: str) -> None:
    if _asks_to_sign_in(trip.requested[0], target):
        raise replace(_SIGN_IN)
    if not target.startswith(root_of(trip.requested[0])):
        raise Failure("blocked", "It redirects to another site.", public_part(target))


def _if_sendable(validator: str) -> str | None:
    return validator if validator and validator.isascii() and validator.isprintable() else None


def _error(failure: Failure, target: str = "") -> ErrorOutput:
    return replace(failure, detail=target and public_part(target)).to_output("web_fetch")
