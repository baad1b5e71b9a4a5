"""Domain lists: their one spelling, and how a model's list narrows the developer's."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import ada_url

from openclaw_tools.config.errors import ConfigError
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import within

_DECORATED = re.compile(r"(?:site:)?(?:https?://)?(?:\*?\.)?([^/?#@:\\]+?)\.?/?", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_][a-z0-9_-]*(?:\.[a-z0-9_-]+)*")


def read_domain(text: str) -> str:
    """A bare ASCII host. A path is refused: dropping it would widen the filter."""
    with suppress(ValueError):
        if len(text) <= 300 and (match := _DECORATED.fullmatch(text.strip())):
            host: str = ada_url.URL(f"https://{match[1]}").hostname
            if _HOST.fullmatch(host):
                return host
    raise ValueError("a list of domains such as example.com, with no path")


def read_allowed_domains(domains: Iterable[str] | None, setting: str = "allowed_domains") -> tuple[str, ...]:
    """Empty if there is no limit, which is also what a lone `*` means."""
    try:
        listed = [domains] if isinstance(domains, str) else list(domains or ())
        return () if listed == ["*"] else tuple(dict.fromkeys(map(read_domain, listed)))
    except (ValueError, TypeError):
        raise ConfigError(f"{setting} must be a list of domains such as example.com, with no path.") from None


def overlap(first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
    """The domains that both lists admit."""
    common = [d for d in first if within(d, second)] + [d for d in second if within(d, first)]
    return tuple(dict.fromkeys(common))


def narrow(
    include: Sequence[str], exclude: Sequence[str], allowed: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The shortest lists that mean `include` less `exclude`, inside `allowed`."""
    wanted = overlap(include, allowed) if include and allowed else tuple(include or allowed)
    if include and not wanted:
        raise Failure("blocked", f"domain_filter is outside the allowed domains: {', '.join(allowed)}.")
    if not wanted:
        return (), tuple(exclude)
    if not (kept := tuple(domain for domain in wanted if not within(domain, exclude))):
        raise Failure("bad_request", "domain_filter excludes every domain that may be searched. Remove some.")
    return kept, tuple(domain for domain in exclude if within(domain, kept))
