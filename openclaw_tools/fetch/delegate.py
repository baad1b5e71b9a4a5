"""Fetch providers: a vendor reads the page when we cannot."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from openclaw_tools.call.call import Call
from openclaw_tools.common.json import string
from openclaw_tools.common.log import logger
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.extraction.documents.reading import RawDocument
from openclaw_tools.extraction.result import Mode
from openclaw_tools.fetch.content import off_loop, read_document
from openclaw_tools.fetch.direct import Outcome
from openclaw_tools.fetch.download import site_guard
from openclaw_tools.fetch.pages import whole_page
from openclaw_tools.net.guard import SsrfPolicy, looks_internal
from openclaw_tools.net.messages import origin_of
from openclaw_tools.net.privacy import holds_credential, may_hold_credential
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import web_url
from openclaw_tools.output.shapes import FetchOutput, FetchResult
from openclaw_tools.providers import registry
from openclaw_tools.providers.kit.api import Api, run_provider
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.settings import Settings


class Delegate:
    """The fetch provider. One that was not `named` sees only plain addresses whose page held no text."""

    def __init__(self, provider: Provider, settings: Settings, limit: DomainLimit, *, named: bool) -> None:
        self.named = named
        setup = settings.set_up(provider)
        self.setup = setup if named else replace(setup, options={**setup.options, "unasked": True})
        self._guard = site_guard(settings, limit)

    async def takes(self, call: Call, url: str, direct: Outcome) -> bool:
        """Whether the provider may be asked for an address at which our own fetch failed."""
        is_final = direct.output.kind == "page" or direct.output.reason in ("blocked", "bad_reply")
        if call.sign_ins.sent:  # a vendor is not signed in, and need not know of the page
            return False
        if not direct.lacks_text and (is_final or not self.named):
            return False
        urls = {url, direct.urls[-1]}
        if not self.named and any("?" in address or may_hold_credential(address) for address in urls):
            return False
        try:
            for address in urls:
                check_delegable(address, self._guard)
        except Failure:
            return False
        if self._guard.dangerously_allow_private_network:
            network = call.resources.network
            return all([await network.is_public(origin_of(address).host) for address in urls])
        return True

    async def fetch(self, call: Call, url: str, mode: Mode, direct: Outcome) -> FetchOutput:
        async def work(api: Api) -> FetchResult:
            payload = await self.setup.provider.fetch(url, api)
            return await delegated_page(payload, url, mode, api, self._guard, suspect=direct.lacks_text)

        reason = direct.output.reason if direct.output.kind == "error" else "bad_reply"
        call.events.falling_back(self.setup.provider.id, "web_fetch", reason, url)
        return await run_provider(call, self.setup, work, call.deadline)


def choose_delegate(settings: Settings, limit: DomainLimit) -> Delegate | None:
    """Return the provider that was given or configured, else Firecrawl if it has a key."""
    config = settings.config
    if settings.page_provider:
        return Delegate(settings.page_provider, settings, limit, named=True)
    if config.fetch.provider is None:
        firecrawl = registry.find("firecrawl")
        detected = config.credential(*firecrawl.key_sources) or firecrawl.id in settings.overrides
        return (
            Delegate(firecrawl, settings, limit, named=False)
            if detected and config.plugin_enabled("firecrawl")
            else None
        )
    for provider in registry.all_providers():
        if provider.id == config.fetch.provider.strip() and provider.can("fetch"):
            enabled = config.plugin_enabled(provider.plugin_id)
            return Delegate(provider, settings, limit, named=True) if enabled else None
    logger.warning(
        "%s: tools.web.fetch.provider: %r is not a fetch provider. Use firecrawl",
        config.origin,
        config.fetch.provider,
    )
    return None


def check_delegable(url: str, guard: SsrfPolicy) -> None:
    """Refuse what the guard refuses, and also what only this machine may know of."""
    host, _, tls = origin_of(url)
    guard.check_host(host, tls=tls, resolving=False)
    if looks_internal(host) or guard.trusts(host):
        raise Failure("blocked", "A private host is never sent to a vendor. Use web_fetch for it.", host)
    if "@" in url.split("/")[2]:
        raise Failure("blocked", "An address with a user name or password is never sent to a vendor.")


async def delegated_page(
    payload: Mapping[str, Any],
    url: str,
    mode: Mode,
    api: Api,
    guard: SsrfPolicy,
    *,
    suspect: bool = False,
) -> FetchResult:
    """Return the page in a provider's reply, or raise a `Failure` if that is empty or a stub.

    `suspect` says that the site gave us no page either, so that less evidence of a stub is needed.
    """
    from openclaw_tools.extraction.documents.markdown import find_stub

    provider = api.setup.provider.id
    if final_url := web_url(payload.get("finalUrl")):  # the vendor followed the redirects, unguarded
        host, _, tls = origin_of(final_url)
        guard.check_host(host, tls=tls, resolving=False)
    title, markdown = string(payload.get("title")), string(payload.get("text"))
    document = RawDocument(markdown.encode(errors="replace"), "markdown", url, mode, "utf-8")
    _, content = await read_document(document)
    if not content.text.strip():
        raise Failure("bad_reply", f"{provider} found no text on the page. Try another source.")
    if obstacle := await off_loop(0, partial(find_stub, title, markdown, suspect=suspect)):
        raise Failure("bad_reply", f"{provider} did not get the page. {obstacle} Try another source.")
    build = partial(
        whole_page,
        replace(content, title=title, warning=string(payload.get("warning")) or content.warning),
        extractor=provider,
        url=url,
        final_url=final_url,
        status=int(payload.get("status") or 200),
        content_type=string(payload.get("contentType")),
        mode=mode,
        started=api.started,
        secrets=api.secrets,
        provider=provider,
    )
    page = await off_loop(len(content.text), build)
    return replace(page, private=any(map(holds_credential, {url, page.final_url})))
