"""The two kinds of field that are checked instead of wrapped: URLs and dates."""

import re
from collections.abc import Iterable
from datetime import date
from urllib.parse import unquote

from ada_url import normalize_url

from openclaw_tools.output.sanitize import sanitize

MAX_URL = 2048
TRACKING_PARAMETER = re.compile(
    r"utm_.*|.*clid|[gw]braid|msclkid|igshid|mc_[ce]id|srsltid|_ga|_gl", re.IGNORECASE
)
"""Matches, in full, the name of a query parameter that says where a visitor came from."""

_AUTHORITY = re.compile(r"(https?://)(?:[^/@]*@)?(\[[^\]]*\]|[^/:]+)")
# Most URLs need no change. Asking the parser would release the GIL, which under load costs more than parsing.
_CANONICAL = re.compile(
    r"https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++"
    r"(?:/(?!\.|%2[eE])[\w.~!$&()*+,;=:@%-]*+)++"
    r"(?:\?[\w.~!$&()*+,;=:@%/?-]*+)?",
    re.ASCII,
)
_ROUTE = re.compile(r"[/!](?:(?!:~:)[^#])*+")
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?"
_PUBLISHED = re.compile(rf"(\d{{4}}-\d\d-\d\d)(?:[T ](?=.{{,20}}\Z){_TIME})?", re.ASCII)


def web_url(value: object) -> str | None:
    """The WHATWG form of an absolute http(s) URL, less its userinfo; None for anything else."""
    if not isinstance(value, str) or len(value) > MAX_URL:
        return None
    if _CANONICAL.fullmatch(value):
        return value
    try:
        href: str = normalize_url(value)
    except ValueError:
        return None
    if not (authority := _AUTHORITY.match(href)):
        return None
    rest = href[authority.end() :]
    if "[" in rest and sanitize(rest) != rest:
        rest = rest.replace("[", "%5B").replace("]", "%5D")
    href = authority[1] + authority[2] + rest
    return href if len(href) <= MAX_URL else None


def host_of(url: str) -> str:
    """The host of a URL that is in WHATWG form."""
    authority = _AUTHORITY.match(url)
    return authority[2].rstrip(".") if authority else ""


def within(host: str, domains: Iterable[str]) -> bool:
    """Whether `host` is one of `domains` or a subdomain of one."""
    return any(host == domain or host.endswith("." + domain) for domain in domains)


def split_place(url: str) -> tuple[str, str]:
    """Split a URL into the page's address and the fragment that only names a place on that page.

    A script shows another page for each `#/route` or `#!route`, so those stay in the address.

    Example:
        >>> split_place("https://a.org/guide#install"), split_place("https://a.org/#/guide#install")
        (('https://a.org/guide', 'install'), ('https://a.org/#/guide', 'install'))
    """
    address, _, fragment = url.partition("#")
    route = _ROUTE.match(fragment)
    if not route:
        return address, fragment
    is_home = not route[0].strip("/!")
    return address if is_home else f"{address}#{route[0]}", fragment[route.end() :].removeprefix("#")


def page_identity(url: str) -> str:
    """Equal for URLs that differ only in scheme, `www.`, escaping, a final slash, tracking or place."""
    address, _, route = split_place(url)[0].partition("#")
    address, _, query = address.partition("?")
    path = address.partition("://")[2].removeprefix("www.").rstrip("/")
    kept = (part for part in query.split("&") if not TRACKING_PARAMETER.fullmatch(part.partition("=")[0]))
    return unquote(f"{path}?{'&'.join(filter(None, kept))}#{route.rstrip('/')}")


def published_day(value: object) -> date | None:
    """The day of an ISO date or timestamp; None if it is neither."""
    if not isinstance(value, str) or not (match := _PUBLISHED.fullmatch(value)):
        return None
    try:
        return date.fromisoformat(match[1])
    except ValueError:
        return None
