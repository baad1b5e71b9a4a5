"""The markers that tell a model which text came from the web."""

import os
import re

from openclaw_tools.host.fork import after_fork

SEARCH = "Web Search"
FETCH = "Web Fetch"

_NAME = "EXTERNAL_UNTRUSTED_CONTENT"
CLOSING_MARK = f"\n<<<END_{_NAME}"
_LINE_START = r"(?<![^\n\r\u2028\u2029])[ \t]*+"
_ID = r' id="[0-9a-f]++">>>[ \t]*+'
_OPENING = re.compile(rf"{_LINE_START}<<<{_NAME}{_ID}\r?\n(?:Source: [^\n]*+\n---\r?\n)?")
_CLOSING = re.compile(rf"{_LINE_START}<<<END_{_NAME}{_ID}(?:\r?\n)?")

_nonces: list[str] = []
after_fork(_nonces.clear)


def wrap(text: str, source: str = SEARCH) -> str:
    """Put sanitized text between markers whose id its author cannot know. Empty text stays empty."""
    if not text:
        return ""
    nonce = _nonce()
    return f'\n<<<{_NAME} id="{nonce}">>>\nSource: {source}\n---\n{text}{CLOSING_MARK} id="{nonce}">>>'


def _nonce() -> str:
    while True:
        try:
            return _nonces.pop()
        except IndexError:
            # Drawn in bulk: a result needs fifteen, and each system call hands the GIL to another thread.
            _nonces.extend(os.urandom(4096).hex(" ", 8).split())


def unwrap(text: str) -> str:
    """Take off envelopes that the text already has, so that it is never wrapped twice."""
    return _CLOSING.sub("", _OPENING.sub("", text)) if "<<<" in text else text


def unwrap_field(text: str) -> str:
    """The exact inverse of `wrap`, for a prose field of `to_dict()`."""
    return unwrap(text).removeprefix("\n").removesuffix("\n")
