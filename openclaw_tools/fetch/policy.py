"""Which addresses may be fetched, and which may be handed to a vendor to fetch."""

import re
from dataclasses import asdict

import ada_url

from openclaw_tools.net.guard import SsrfPolicy, looks_internal
from openclaw_tools.net.http import origin_of
from openclaw_tools.output.failure import Failure
from openclaw_tools.providers.context import Context

_MAX_URL = 8192
_BARE_HOST = re.compile(r"(?://)?[^\s/:@?#]+\.[^\s/:@?#]+(?::\d+)?(?:[/?#]|$)")


def read_url(text: str) -> str:
    text = re.sub(r"^(\w+://)\s+", r"\1", text.removeprefix("<").removesuffix(">"))
    try:
        href: str = ada_url.normalize_url(f"https://{text}" if _BARE_HOST.match(text) else text)
    except ValueError:
        href = ""
    if not href.startswith(("http://", "https://")) or len(href) > _MAX_URL:
        raise ValueError(f"an http:// or https:// address of at most {_MAX_URL:,} characters")
    return href


def fetch_policy(context: Context) -> SsrfPolicy:
    allowlist = tuple(name for domain in context.allowed_domains for name in (domain, f"*.{domain}"))
    return SsrfPolicy(**asdict(context.config.fetch.ssrf_policy), hostname_allowlist=allowlist)


def fetch_restriction(context: Context) -> str | None:
    config = context.config
    return (
        None
        if config.fetch.enabled
        else f"Fetching is turned off by tools.web.fetch.enabled in {config.origin}."
    )


def check_delegable(url: str, context: Context) -> None:
    """Refuse what the guard refuses, and also what only this machine may know of."""
    policy = fetch_policy(context)
    host, _, tls = origin_of(url)
    policy.check_host(host, tls=tls, resolving=False)
    if looks_internal(host) or policy.trusts(host):
        raise Failure("blocked", "A private host is never sent to a vendor. Use web_fetch for it.", host)
    if "@" in url.split("/")[2]:
        raise Failure("blocked", "An address with a user name or password is never sent to a vendor.")
