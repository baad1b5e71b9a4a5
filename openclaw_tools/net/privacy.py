"""Whether an address or a page may be one user's alone.

A token is told from a slug by its texture: random text changes between letters, capitals and digits every
few characters, and words do not.
"""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from openclaw_tools.output.fields import TRACKING_PARAMETER

_MIN_TOKEN_CHARS = 16
_MIN_ANNOUNCED_CHARS = 6  # after a word that says a token is coming
_MAX_RANDOM_RUN = 3.0
_MIN_VOWEL_SHARE = 0.23

_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_PIECE = re.compile(r"[A-Za-z0-9]+")
_BASE64 = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9_+/=-]{20,}")
_HEX = re.compile(r"[0-9a-f]+", re.IGNORECASE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_COMMIT = re.compile(r"[0-9a-f]{40}")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,4}$")
_SLUG_WITH_ID = re.compile(r"(?:[^\W_]{1,15}-){2,}[0-9a-f]+")

_ANNOUNCES_TOKEN = re.compile(
    r"(?:^|[-_])(?:reset|verify|verification|confirm(?:ation)?|activat(?:e|ion)|invit(?:e|ation)s?|magic"
    r"|tokens?|password|passwd|recover|log-?in|sign-?in|o?auth|sso|session|unsubscribe|shared?|secrets?"
    r"|private|(?:web)?hooks?)(?:$|[-_])",
    re.IGNORECASE,
)
_ANNOUNCES_ID = re.compile(
    r"(?:commit|blob|tree|article|post|stor(?:y|ie)|news|paper|hash|product|item|dataset|tx|block|id)s?",
    re.IGNORECASE,
)
_SECRET_NAME = re.compile(
    r"(?:token|secret|passw(?:or)?d|pwd|signature|credential|jwt|otp|sess(?:ion)?[-_]?id"
    r"|(?:api|access|auth|private)[-_]?key|(?<![a-z])(?:sig|auth|authorization|hmac))$",
    re.IGNORECASE,
)
_MAYBE_SECRET_NAME = re.compile(r"(?:key|code|ticket|^sid|session|hash|nonce)$", re.IGNORECASE)
_SECRET_HEADER = re.compile(
    "auth|key|token|secret|cookie|sess|pass|pwd|cred|sig|jwt|saml|csrf|access|login|user|account|email|id$",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"[?&;#]([^=?&;#/]+)=([^&;#]+)")

# With a list of header names, `private` speaks of those headers only.
_NOT_FOR_SHARING = re.compile(r"(?:^|,)\s*(?:no-store|private)\s*(?:,|$)", re.IGNORECASE)


def forbids_sharing(headers: Mapping[str, str]) -> bool:
    """Whether a reply's `Cache-Control` keeps it out of shared caches."""
    lines = (value for name, value in headers.items() if name.lower() == "cache-control")
    return any(map(_NOT_FOR_SHARING.search, lines))


def is_secret_header(name: str, value: str) -> bool:
    """Whether a configured header may say who is asking: by its name, or by a value that is not words."""
    return bool(_SECRET_HEADER.search(name)) or _is_code(value)


def holds_credential(url: str) -> bool:
    """Whether an address has a password or a token. An id that is plainly public does not count."""
    if "@" in urlsplit(url).netloc:
        return True
    if any(_is_secret(unquote(name), unquote(value)) for name, value in _PARAMETER.findall(url)):
        return True
    segments = _segments(url)
    return _has_announced_token(segments) or any(
        _is_random(segment) and not _is_public_id(segment, previous)
        for previous, segment in zip(["", *segments], segments, strict=False)
    )


def may_hold_credential(url: str) -> bool:
    """As `holds_credential`, but any opaque id counts too, since knowing it may be all that access takes."""
    return holds_credential(url) or any(_is_random(part) or _UUID.search(part) for part in _segments(url))


def public_part(url: str) -> str:
    """An address without its password, its query and its fragment, and without a path that may be secret."""
    scheme, authority, path, *_ = urlsplit(url)
    origin = f"{scheme}://{authority.rpartition('@')[2]}"
    return f"{origin}/" if may_hold_credential(origin + path) or ";" in path else origin + path


def _segments(url: str) -> list[str]:
    return [_EXTENSION.sub("", unquote(segment)) for segment in urlsplit(url).path.split("/")]


def _is_secret(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name):
        return True
    if _MAYBE_SECRET_NAME.search(name):
        return _is_code(value)
    return not TRACKING_PARAMETER.fullmatch(name) and _is_random(value) and not _is_public_id(value, name)


def _has_announced_token(segments: list[str]) -> bool:
    for index, segment in enumerate(segments):
        if segment.count("-") <= 2 and _ANNOUNCES_TOKEN.search(segment):  # a longer one is a headline
            return any(map(_is_code, segments[index + 1 :]))
    return False


def _is_public_id(segment: str, previous: str) -> bool:
    """A commit, a UUID, a slug that ends in a digest, or a digest after a word such as "article"."""
    if _COMMIT.fullmatch(segment) or _UUID.fullmatch(segment) or _SLUG_WITH_ID.fullmatch(segment):
        return True
    return bool(_HEX.fullmatch(segment) and _ANNOUNCES_ID.fullmatch(previous))


def _is_code(text: str) -> bool:
    """Whether this is something other than words, where a token is expected and may so be short."""
    if _is_random(text) or _UUID.search(text):
        return True
    pieces = (piece for piece in _PIECE.findall(text) if len(piece) >= _MIN_ANNOUNCED_CHARS)
    return not all(map(_is_word, pieces))


def _is_word(piece: str) -> bool:
    if len(piece) >= _MIN_TOKEN_CHARS and (piece.islower() or piece.isupper()):
        return False
    return _mean_run(piece) >= _MAX_RANDOM_RUN and sum(map(str.isdigit, piece)) < 3


def _is_random(text: str) -> bool:
    is_base64 = _BASE64.fullmatch(text) and 6 * (text.count("-") + text.count("_")) <= len(text)
    if is_base64 and _mean_run(text) <= _MAX_RANDOM_RUN:
        return True
    return any(_is_random_piece(piece) for piece in _PIECE.findall(text) if len(piece) >= _MIN_TOKEN_CHARS)


def _is_random_piece(piece: str) -> bool:
    if piece.isdigit():  # a timestamp, or a post's number
        return len(piece) >= 2 * _MIN_TOKEN_CHARS
    if _HEX.fullmatch(piece) or _mean_run(piece) <= _MAX_RANDOM_RUN:
        return True
    letters = [character for character in piece.lower() if character.isalpha()]
    vowels = sum(letter in "aeiouy" for letter in letters)
    has_inner_digits = len(re.findall(r"[A-Za-z][0-9]+(?=[A-Za-z])", piece)) >= 2
    return has_inner_digits or (len(letters) >= _MIN_TOKEN_CHARS and vowels < _MIN_VOWEL_SHARE * len(letters))


def _mean_run(text: str) -> float:
    runs = _RUN.findall(text)
    return sum(map(len, runs)) / len(runs)
