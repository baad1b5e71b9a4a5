"""Fetching a page from its own site."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import ada_url

from openclaw_tools.extraction.result import Extracted, Mode
from openclaw_tools.fetch.content import read_content
from openclaw_tools.fetch.download import Downloader, Visit
from openclaw_tools.fetch.formats import detect_format
from openclaw_tools.fetch.pages import whole_page
from openclaw_tools.fetch.privacy import forbids_sharing, holds_credential, is_secret_header
from openclaw_tools.fetch.threads import off_loop
from openclaw_tools.net.headers import take_basic_auth
from openclaw_tools.net.http import BrokenReply
from openclaw_tools.net.messages import Reply, media_type
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import FetchOutput
from openclaw_tools.runtime.context import ClientContext
from openclaw_tools.runtime.errors import timed_out

_EXTRACTORS = {"html": "readability", "markdown": "cf-markdown", "text": "raw"}  # OpenClaw's names

_ELSEWHERE = "Try another source, or a fetch_provider."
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
    """

    output: FetchOutput
    urls: Sequence[str]
    lacks_text: bool = False
    private: bool = False


class DirectFetcher:
    """Downloads a page and reads it, with one client's settings."""

    def __init__(self, context: ClientContext) -> None:
        self.downloader = Downloader(context)
        self._reads_html = context.config.fetch.readability
        configured = self.downloader.configured_headers
        self._secrets = [
            secret
            for name, value in configured.items()
            if is_secret_header(name, value)
            for secret in (value, value.rpartition(" ")[2])  # also the token alone, without "Bearer"
        ]

    async def fetch(self, url: str, mode: Mode, deadline: float) -> Outcome:
        """Return by the deadline, and raise nothing."""
        started = time.monotonic()
        auth, passwords = take_basic_auth(address := ada_url.URL(url))
        secrets = [*passwords, *self._secrets]
        visit = Visit(self.downloader, address.href, auth, deadline)
        lacks_text = private = False
        try:
            async with asyncio.timeout_at(deadline):
                reply, content, extractor = await self._arrive(visit, mode)
                private = bool(auth) or self._is_private(visit, reply)
                if obstacle := self._obstacle(content, extractor):
                    lacks_text = True
                    raise Failure("bad_reply", obstacle, content.text)
                build = partial(
                    whole_page,
                    _marked_if_cut(content, reply),
                    extractor=extractor,
                    url=address.href,
                    final_url=reply.url,
                    status=reply.status,
                    content_type=media_type(reply.headers),
                    mode=mode,
                    started=started,
                    secrets=secrets,
                )
                page = await off_loop(len(content.text), build)
            page = replace(page, private=private, interrupted=isinstance(reply, BrokenReply))
            return Outcome(page, visit.urls, private=private)
        except Failure as raised:
            failure = raised
        except TimeoutError:
            failure = timed_out(time.monotonic() - started)
        except Exception as error:
            failure = Failure("bad_reply", "The page could not be read. Try another source.", repr(error))
        secrets += self.downloader.configured_headers.values()
        output = self.downloader.explain(failure, address.href).to_output("web_fetch", secrets)
        return Outcome(output, visit.urls, lacks_text, private)

    async def _arrive(self, visit: Visit, mode: Mode) -> tuple[Reply, Extracted, str]:
        """Return the first page that does not send its reader on, with its content and its extractor."""
        while True:
            reply = await visit.download()
            format, content = detect_format(reply), Extracted("", "")
            if format != "html" or self._reads_html:
                format, content = await read_content(reply, format, mode)
            if not content.redirect:
                return reply, content, _EXTRACTORS.get(format, format)
            visit.redirect(reply, content.redirect)

    def _is_private(self, visit: Visit, reply: Reply) -> bool:
        signed_in = bool(self._secrets) or visit.got_private_cookie
        return signed_in or forbids_sharing(reply.headers) or any(map(holds_credential, visit.urls))

    def _obstacle(self, content: Extracted, extractor: str) -> str | None:
        if content.obstacle:
            return f"{content.obstacle} {_ELSEWHERE}"
        if content.text.strip():
            return None
        if extractor != _EXTRACTORS["html"]:
            return "The document is empty. Try another source."
        return f"{_NO_TEXT} {_ELSEWHERE}" if self._reads_html else _NO_READER


def _marked_if_cut(content: Extracted, reply: Reply) -> Extracted:
    if not reply.cut:
        return content
    warning = f"{reply.cut} Only its first part was read. {content.warning or ''}"
    return replace(content, truncated=True, warning=warning)
