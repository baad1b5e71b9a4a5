"""Cookies that last for one fetch, since many sites set one and redirect to see whether it comes back."""

import re
import string
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from email.message import Message
from functools import cache
from http.client import HTTPResponse
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request as JarRequest

from openclaw_tools.net.messages import Reply, Request

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# What a browser must accept. More would only cost time on the network loop.
_MAX_COOKIES_PER_REPLY = 50
_MAX_COOKIE_CHARS = 4_096

_ATTRIBUTE = re.compile(r"max-age\s*=\s*-?[0-9]{1,18}|(?:domain|expires|path)\s*=.+|secure(?:\s*=.*)?", re.I)
_UNSENDABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")  # surrogates are bytes that are not UTF-8
_PLAIN = string.punctuation.replace("%", " ")


class Cookies:
    """The standard library's jar, with its rules for domains, paths, expiry and `Secure`.

    A port that is spelled out has a jar of its own, because another port is often another service.
    """

    def __init__(self) -> None:
        self._jars: defaultdict[int | None, CookieJar] = defaultdict(_new_jar)

    @property
    def contents(self) -> Hashable:
        """A value that changes when a cookie does."""
        return frozenset(
            (port, cookie.domain, cookie.path, cookie.name, cookie.value)
            for port, jar in self._jars.items()
            for cookie in jar
        )

    def keep(self, reply: Reply) -> None:
        """Store the cookies that a reply sets."""
        headers = Message()
        host = urlsplit(reply.url).hostname or ""
        for line in _set_cookie_lines(reply.headers)[:_MAX_COOKIES_PER_REPLY]:
            if len(line) <= _MAX_COOKIE_CHARS and (cookie := _normalized(line, host)):
                headers["Set-Cookie"] = cookie
        response = cast(HTTPResponse, SimpleNamespace(info=lambda: headers))
        self._jars[urlsplit(reply.url).port].extract_cookies(response, JarRequest(reply.url))

    def attach(self, request: Request) -> Request:
        """Return the request with its cookies, which replace configured ones of the same name."""
        carrier = JarRequest(request.url)
        self._jars[urlsplit(request.url).port].add_cookie_header(carrier)
        if not (stored := unquote(carrier.get_header("Cookie", ""))):
            return request
        headers = {name: value for name, value in request.headers.items() if name.lower() != "cookie"}
        configured = [value for name, value in request.headers.items() if name not in headers]
        names = set(map(_name, stored.split(";")))
        kept = [pair.strip() for line in configured for pair in line.split(";") if _name(pair) not in names]
        return replace(request, headers={**headers, "Cookie": "; ".join(filter(None, [*kept, stored]))})


def _new_jar() -> CookieJar:
    host_only = DefaultCookiePolicy.DomainStrictNonDomain  # a cookie with no Domain is not for subdomains
    return CookieJar(DefaultCookiePolicy(strict_ns_domain=host_only))


def _set_cookie_lines(headers: Any) -> list[str]:
    """Each `Set-Cookie`, decoded as its transport will encode it: UTF-8 for aiohttp, Latin-1 for httpx."""
    if hasattr(headers, "getall"):
        return list(headers.getall("set-cookie", ()))
    return [value.decode("latin-1") for name, value in headers.raw if name.lower() == b"set-cookie"]


def _normalized(line: str, host: str) -> str | None:
    """A cookie in a form that the jar reads as RFC 6265 does, or None if it must be ignored.

    The RFC skips an attribute that it cannot read, where the jar would drop the cookie.
    """
    if _UNSENDABLE.search(line):
        return None
    pair, *parts = line.split(";")
    readable = (part.strip().partition("=") for part in parts if _ATTRIBUTE.fullmatch(part.strip()))
    attributes = {name.strip().lower(): value.strip() for name, _, value in readable}
    domain = attributes.get("domain", "").removeprefix(".").lower()
    if domain and not _is_one_site(domain):
        if domain != host:
            return None
        del attributes["domain"]
    # Encoded, since the jar would strip some bytes of UTF-8 as white space.
    pair = quote(pair.strip(" \t"), safe=_PLAIN)
    return "; ".join([pair, *(f"{name}={value}" if value else name for name, value in attributes.items())])


def _is_one_site(domain: str) -> bool:
    """Whether a domain and its subdomains have one owner, unlike `co.uk`, `github.io` or part of an IP."""
    return not domain.rpartition(".")[2].isdecimal() and public_suffixes().is_private(domain)


@cache
def public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def _name(pair: str) -> str:
    return pair.partition("=")[0].strip()
