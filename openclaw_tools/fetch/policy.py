"""Which addresses may be fetched, and which may be handed to a vendor to fetch."""

import re
from dataclasses import asdict, dataclass

import ada_url

from openclaw_tools.fetch.decoration import undecorate
from openclaw_tools.limits.domains import DomainLimit
from openclaw_tools.net.guard import SsrfPolicy, looks_internal
from openclaw_tools.net.messages import origin_of
from openclaw_tools.output.failure import Failure
from openclaw_tools.runtime.context import ClientContext

_MAX_URL = 8192
_BARE_HOST = re.compile(r"(?://)?[^\s/:@?#]+\.[^\s/:@?#]+(?::\d+)?(?:[/?#]|$)")


@dataclass(frozen=True)
class LimitedPolicy(SsrfPolicy):
    """The address guard with the domain limit, which so binds every redirect too."""

    limit: DomainLimit = DomainLimit()

    def check_host(self, host: str, *, tls: bool, resolving: bool) -> None:
        if obstacle := self.limit.obstacle(host):
            raise Failure("blocked", obstacle, host)
        super().check_host(host, tls=tls, resolving=resolving)


def read_url(text: str) -> str:
    """Return the WHATWG form of an address as a model wrote it. Raises `ValueError` for anything else."""
    text = re.sub(r"^(\w+://)\s+", r"\1", undecorate(text) if len(text) <= 2 * _MAX_URL else "")
    try:
        href: str = ada_url.normalize_url(f"https://{text}" if _BARE_HOST.match(text) else text)
    except ValueError:
        href = ""
    if not href.startswith(("http://", "https://")) or len(href) > _MAX_URL:
        raise ValueError(f"an http:// or https:// address of at most {_MAX_URL:,} characters")
    return href


def fetch_policy(context: ClientContext) -> SsrfPolicy:
    return LimitedPolicy(**asdict(context.config.fetch.ssrf_policy), limit=context.limit)


def check_delegable(url: str, context: ClientContext) -> None:
    """Refuse what the guard refuses, and also what only this machine may know of."""
    policy = fetch_policy(context)
    host, _, tls = origin_of(url)
    policy.check_host(host, tls=tls, resolving=False)
    if looks_internal(host) or policy.trusts(host):
        raise Failure("blocked", "A private host is never sent to a vendor. Use web_fetch for it.", host)
    if "@" in url.split("/")[2]:
        raise Failure("blocked", "An address with a user name or password is never sent to a vendor.")
