"""Keep secrets out of error messages."""

import html
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

MASK = "***"
_MIN_FRAGMENT = 12

_SECRET_SHAPES = re.compile(
    r"""
      (?P<label>
          \b(?i:bearer|basic)[ ]+(?=[\w.~+/=-]*[\d_.=-][\w=])
        | \b(?i:api[_-]?key|access[_-]?token|secret|password|user_id)\\?["']?[ ]?[:=][ ]?\\?["']?
        | [?&](?i:key|token)=
      ) [\w.~+/=%-]{6,}
    | (?P<scheme>://) [^/\s@]{1,512} (?=@)
    | \b(?:sk|pplx|tvly|xai|fc|ak|org)-[\w-]{12,}
    | \bAIza[\w-]{20,}
    """,
    re.VERBOSE,
)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Mask the given secrets, also encoded or cut short, and whatever else looks like a key."""
    forms = {form for secret in secrets if secret for form in _encodings(secret)}
    if forms:
        text = re.sub("|".join(map(_pattern, sorted(forms, key=len, reverse=True))), MASK, text)
    return _SECRET_SHAPES.sub(lambda m: (m["label"] or m["scheme"] or "") + MASK, text)


def mask_whole(text: str, secrets: Iterable[str]) -> str:
    """Mask exact echoes in content. A short secret could be an ordinary word there, and is left."""
    for secret in secrets:
        if len(secret) >= _MIN_FRAGMENT:
            text = text.replace(secret, MASK)
    return text


def _encodings(secret: str) -> tuple[str, ...]:
    return secret, quote(secret), quote(secret, safe=""), quote_plus(secret), html.escape(secret)


def _pattern(secret: str) -> str:
    if len(secret) < _MIN_FRAGMENT:
        return rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])"
    return rf"{re.escape(secret[:_MIN_FRAGMENT])}[{re.escape(secret)}]*"
