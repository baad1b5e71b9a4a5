"""Fetching a page from its own site."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from urllib.parse import urljoin

from openclaw_tools.call.call import Call
from openclaw_tools.common.obstacles import Cause
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.extraction.result import Extracted, Mode
from openclaw_tools.fetch.content import off_loop, read_content
from openclaw_tools.fetch.download import Downloader, Refusal, Site
from openclaw_tools.fetch.formats import detect_format
from openclaw_tools.fetch.pages import in_full, whole_page
from openclaw_tools.fetch.rendering import RenderedReply, Renderer, is_shell
from openclaw_tools.net.exchange import Exchange
from openclaw_tools.net.headers import split_basic_auth
from openclaw_tools.net.messages import Reply, media_type
from openclaw_tools.net.network import BrokenReply
from openclaw_tools.net.privacy import forbids_sharing, holds_credential, is_secret_header
from openclaw_tools.output.failure import Failure, timed_out
from openclaw_tools.output.shapes import FetchOutput, FetchResult, copy_with
from openclaw_tools.settings import Settings

_EXTRACTORS = {"html": "readability", "markdown": "cf-markdown", "text": "raw"}  # OpenClaw's names

_SHORT_TEXT = 20_000  # sanitizing so many characters takes about as long as handing them to a thread
_TOKEN_WITHIN = re.compile(r"(?:^\w+ +|=)([^\s;=]{6,}=*)(?=;|$)")  # after "Bearer", or a cookie's name
_ELSEWHERE = "Try another source, or a fetch_provider."
_UNREADABLE = "The page could not be read. Try another source."
_NO_TEXT = "The page has no readable text; it may need JavaScript."
_NO_READER = (
    "tools.web.fetch.readability is false and no fetch provider read the page. Turn it on, or set one."
)


class Outcome(NamedTuple):
    """What the site gave.

    Attributes:
        urls: Every address that was asked for on the way.
        lacks_text: The error is that the site answered with a stub, a scan or an empty page.
        private: The site's answer may be one user's alone.
        reply: What the page was read from.
        content: What was read, before it was sanitized or found to be unusable.
    """

    output: FetchOutput
    urls: Sequence[str]
    lacks_text: bool = False
    private: bool = False
    reply: Reply | None = None
    content: Extracted | None = None


class DirectFetcher:
    """Downloads a page and reads it, with one client's settings."""

    def __init__(self, settings: Settings, limit: DomainLimit) -> None:
        self.downloader = Downloader(settings, limit)
        self._reads_html = settings.fetch.readability
        self._browser = settings.browser_program if self._reads_html else None
        self.browser_setting = "--browser" if settings.on_command_line else "WebClient(browser=True)"
        headers = settings.fetch.headers
        self._configured = {name: headers[name] for name in headers if name.lower() != "accept-language"}

    async def fetch(
        self,
        call: Call,
        url: str,
        mode: Mode,
        deadline: float,
        language: str | None = None,
        site: Site | None = None,
        render: bool = False,
    ) -> Outcome:
        """Return by the deadline, and raise nothing. With its own `site`, a crawl gets the links too."""
        started, seconds = time.monotonic(), deadline - call.clock.time()
        url, auth, passwords = split_basic_auth(url)
        headers = {**auth, **_preferences(mode, language)}
        exchange = self.downloader.exchange(call, url, headers, site)
        renderer = None
        if self._browser:
            # A caller that governs each request, as a crawl does, must see where a script leads.
            renderer = Renderer(
                self._browser, self.downloader, call, exchange, mode, deadline, render, may_move=not site
            )
        lacks_text = private = False
        content = None
        try:
            async with call.clock.timeout_at(deadline):
                reply, content, extractor = await self._arrive(call, exchange, mode, renderer, bool(site))
                secrets = [*passwords, *self._secrets(call)]
                private = bool(secrets or call.sign_ins.sent) or _is_private(exchange, reply)
                if advice := self._why_unusable(content, extractor):
                    lacks_text = content.obstacle is None or content.obstacle.cause is not Cause.NOT_FOUND
                    raise Failure("bad_reply", advice, content.text)
                build = partial(
                    whole_page,
                    _marked_if_cut(content, reply),
                    extractor=extractor,
                    url=url,
                    final_url=reply.url,
                    status=reply.status,
                    content_type=media_type(reply.headers),
                    mode=mode,
                    started=started,
                    secrets=secrets,
                )
                length = len(content.text)
                page = build() if length < _SHORT_TEXT else await off_loop(length, build)
            via = tuple(dict.fromkeys(urljoin(hop, "/") for hop in exchange.urls[1:]))
            page = copy_with(page, via=via, private=private, interrupted=isinstance(reply, BrokenReply))
            if isinstance(reply, RenderedReply):
                page = replace(
                    page, rendered=True, via=via + reply.origins, interrupted=bool(reply.shortfall)
                )
            return Outcome(page, exchange.urls, private=private, reply=reply, content=content)
        except Failure as raised:
            failure = raised
        except TimeoutError:
            failure = timed_out(seconds)
        except Exception as error:
            failure = Failure("bad_reply", _UNREADABLE, repr(error))
        failure = self.downloader.explained(call, failure, url)
        output = failure.to_output("web_fetch", [*passwords, *self._secrets(call, every_value=True)])
        return Outcome(output, exchange.urls, lacks_text, private, content=content)

    async def in_full(self, call: Call, page: FetchResult, reply: Reply, url: str) -> FetchOutput:
        """Return the page with all that a reader sees, from the HTML that `url` gave. It raises nothing."""
        secrets = [*split_basic_auth(url).secrets, *self._secrets(call)]
        try:
            content = _marked_if_cut((await read_content(reply, "html", "full")).content, reply)
            return await off_loop(len(content.text), partial(in_full, page, content, secrets))
        except Exception as error:
            return Failure("bad_reply", _UNREADABLE, repr(error)).to_output("web_fetch", secrets)

    async def _arrive(
        self, call: Call, exchange: Exchange, mode: Mode, renderer: Renderer | None, with_links: bool
    ) -> tuple[Reply, Extracted, str]:
        """Return the first page that does not send its reader on, with its content and its extractor."""
        while True:
            try:
                reply = await exchange.send()
            except Refusal as refusal:
                raise replace(refusal, detail=await _text_of(refusal.reply)) from None
            is_only_refresh = "refresh" in reply.headers and not reply.body.strip()
            detected = "html" if is_only_refresh else detect_format(reply)
            format, content = "html", Extracted("", "")
            if detected != "html" or self._reads_html:
                with call.span("extract"):
                    format, content = await read_content(
                        reply, detected, mode, with_links=with_links, in_batch=call.in_batch
                    )
            if renderer and format == "html":
                reply, content = await renderer.read(reply, content)
            if not content.redirect:
                return reply, content, _EXTRACTORS.get(format, format)
            exchange.redirect(reply, content.redirect)

    def _secrets(self, call: Call, *, every_value: bool = False) -> list[str]:
        """What to mask of the headers that a call sends: the values, and a token or a cookie within one."""
        return [
            secret
            for headers in (self._configured, *call.sign_ins.read)
            for name, value in headers.items()
            if every_value or is_secret_header(name, value)
            for secret in (value, *_TOKEN_WITHIN.findall(value))
        ]

    def _why_unusable(self, content: Extracted, extractor: str) -> str | None:
        is_html = extractor == _EXTRACTORS["html"]
        if is_html and not self._reads_html:
            return _NO_READER
        if is_html and is_shell(content) and not self._browser:
            return f"{content.obstacle or _NO_TEXT} {self.browser_setting} would run it. {_ELSEWHERE}"
        if content.obstacle:
            return f"{content.obstacle} {_ELSEWHERE}"
        return None if content.text.strip() else "The document is empty. Try another source."


def _preferences(mode: Mode, language: str | None) -> dict[str, str]:
    headers = {}
    if mode == "full":  # a site's own Markdown has only the main content
        headers["Accept"] = "text/html, text/markdown;q=0.9, */*;q=0.1"
    if language:
        base, _, region = language.partition("-")
        headers["Accept-Language"] = f"{language},{base};q=0.9,*;q=0.5" if region else f"{language},*;q=0.5"
    return headers


def _is_private(exchange: Exchange, reply: Reply) -> bool:
    if exchange.got_private_cookie or forbids_sharing(reply.headers):
        return True
    return any(map(holds_credential, exchange.urls))


async def _text_of(error_page: Reply | None) -> str:
    if error_page:
        with suppress(Failure):  # the status says enough about a body that is not text
            return (await read_content(error_page, detect_format(error_page), "text")).content.text
    return ""


def _marked_if_cut(content: Extracted, reply: Reply) -> Extracted:
    if isinstance(reply, RenderedReply) and reply.shortfall:
        content = replace(content, warning=f"{reply.shortfall} It may lack content. {content.warning or ''}")
    if not reply.cut:
        return content
    warning = f"{reply.cut} Only its first part was read. {content.warning or ''}"
    return replace(content, truncated=True, warning=warning)
