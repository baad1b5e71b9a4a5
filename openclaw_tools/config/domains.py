"""Domain limits: how they are read, how they combine, and how a model's filter narrows them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import ada_url

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.document import Config
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import within

ALLOWED_DOMAINS = "tools.web.search.openaiCodex.allowedDomains"

_DECORATED = re.compile(r"(?:site:)?(?:https?://)?(?:\*?\.)?([^/?#@:\\]+?)\.?/?", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_][a-z0-9_-]*(?:\.[a-z0-9_-]+)*")

Domains = tuple[str, ...]


@dataclass(frozen=True)
class DomainLimit:
    """The sites that may be searched and read. Each domain stands for its subdomains too.

    `a & b` admits what both admit. A limit that admits everything is falsy.

    Attributes:
        allowed: If there are any, only these.
        blocked: Never these.
    """

    allowed: Domains = ()
    blocked: Domains = ()

    def __post_init__(self) -> None:
        if self.allowed and all(within(domain, self.blocked) for domain in self.allowed):
            raise ConfigError("blocked_domains covers every allowed domain. Remove some from it.")

    def __bool__(self) -> bool:
        return bool(self.allowed or self.blocked)

    def __and__(self, other: "DomainLimit") -> "DomainLimit":
        allowed = _overlap(self.allowed, other.allowed)
        if self.allowed and not allowed:  # an empty list would mean no limit
            raise ConfigError(
                f"The domain limits ({', '.join(self.allowed)}) and ({', '.join(other.allowed)}) have "
                f"nothing in common. Change allowed_domains or {ALLOWED_DOMAINS}."
            )
        return DomainLimit(allowed, tuple(dict.fromkeys(self.blocked + other.blocked)))

    @property
    def keyword(self) -> str:
        """What to call this limit in a message."""
        return "allowed_domains" if self.allowed else "blocked_domains"

    def obstacle(self, host: str) -> Obstacle | None:
        """Why a host may not be read."""
        if within(host, self.blocked):
            return Obstacle(Cause.DOMAIN_LIMIT, "The host is in blocked_domains. Use another source.")
        if self.allowed and not within(host, self.allowed):
            advice = f"The host is outside allowed_domains. Use a page on: {', '.join(self.allowed)}."
            return Obstacle(Cause.DOMAIN_LIMIT, advice)
        return None

    def narrow(self, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> tuple[Domains, Domains]:
        """The shortest two lists that mean `include` less `exclude`, inside this limit.

        Raises a `Failure` if nothing is left.
        """
        inside = _overlap(tuple(include), self.allowed)
        wanted = tuple(domain for domain in inside if not within(domain, self.blocked))
        if include and not inside:
            raise Failure(
                "blocked", f"domain_filter is outside the allowed domains: {', '.join(self.allowed)}."
            )
        if include and not wanted:
            raise Failure("blocked", "domain_filter lists only blocked domains. Search other sites.")
        unwanted = tuple(dict.fromkeys((*exclude, *self.blocked)))
        if not wanted:
            return (), unwanted
        kept = tuple(domain for domain in wanted if not within(domain, exclude))
        if not kept:
            raise Failure(
                "bad_request", "domain_filter excludes every domain that may be searched. Remove some."
            )
        return kept, tuple(domain for domain in unwanted if within(domain, kept))


def read_domain(text: str) -> str:
    """A bare ASCII host. A path is refused: dropping it would widen the filter."""
    with suppress(ValueError):
        if len(text) <= 300 and (match := _DECORATED.fullmatch(text.strip())):
            host: str = ada_url.URL(f"https://{match[1]}").hostname
            if _HOST.fullmatch(host):
                return host
    raise ValueError("a list of domains such as example.com, with no path")


def read_limit(
    allowed: Iterable[str] | None, blocked: Iterable[str] | None = None, setting: str = "allowed_domains"
) -> DomainLimit:
    """A limit from a developer's lists. `setting` names the first, where a lone `*` means every domain."""
    return DomainLimit(_read_list(allowed, setting, star=True), _read_list(blocked, "blocked_domains"))


def configured_limit(config: Config) -> DomainLimit:
    """The config's limit on hosted search. It binds all that a model can drive, or it could be bypassed."""
    listed = [entry.strip() for entry in config.search.openai_codex.allowed_domains if entry.strip()]
    return read_limit(listed, setting=f"{config.origin}: {ALLOWED_DOMAINS}")


def _read_list(domains: Iterable[str] | None, setting: str, *, star: bool = False) -> Domains:
    try:
        listed = [domains] if isinstance(domains, str) else list(domains or ())
        return () if star and listed == ["*"] else tuple(dict.fromkeys(map(read_domain, listed)))
    except (ValueError, TypeError):
        raise ConfigError(f"{setting} must be a list of domains such as example.com, with no path.") from None


def _overlap(first: Domains, second: Domains) -> Domains:
    """The domains that both lists admit, where an empty list admits all."""
    if not (first and second):
        return first or second
    common = [d for d in first if within(d, second)] + [d for d in second if within(d, first)]
    return tuple(dict.fromkeys(common))
