"""Headers that come from settings or from a URL's userinfo."""

import base64
import re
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


def take_basic_auth(url: ada_url.URL) -> tuple[dict[str, str], tuple[str, ...]]:
    """Move the URL's userinfo into a header. Returns that, and the secrets that it holds."""
    if not (url.username or url.password):
        return {}, ()
    user, password = unquote(url.username), unquote(url.password)
    url.username = url.password = ""
    token = base64.b64encode(f"{user}:{password}".encode()).decode()
    return {"Authorization": f"Basic {token}"}, (token, password or user)
