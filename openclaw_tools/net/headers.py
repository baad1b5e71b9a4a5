"""Headers that come from settings or from a URL's userinfo."""

import base64
import re
from typing import NamedTuple
from urllib.parse import unquote

import ada_url

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VALUE = re.compile(r"[\t\x20-\x7e\x80-\xff]*")
_FRAMING = {
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
}


def is_sendable(name: str, value: str) -> bool:
    """Whether a configured header is well formed and leaves the connection's own headers alone."""
    return bool(_TOKEN.fullmatch(name) and _VALUE.fullmatch(value)) and name.lower() not in _FRAMING


class BasicAuth(NamedTuple):
    """A URL without its userinfo, the header that stands for that, and the secrets in it."""

    url: str
    headers: dict[str, str]
    secrets: tuple[str, ...]


def split_basic_auth(url: str) -> BasicAuth:
    """Move the userinfo of a URL in WHATWG form into a header."""
    parsed = ada_url.URL(url) if "@" in url else None
    if not (parsed and (parsed.username or parsed.password)):
        return BasicAuth(url, {}, ())
    user, password = unquote(parsed.username), unquote(parsed.password)
    parsed.username = parsed.password = ""
    token = base64.b64encode(f"{user}:{password}".encode()).decode()
    return BasicAuth(parsed.href, {"Authorization": f"Basic {token}"}, (token, password or user))
