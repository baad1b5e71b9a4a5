"""An address as a model wrote it: perhaps with no scheme, or inside quotes, markup or punctuation."""

import re
from urllib.parse import urlsplit

import ada_url

_MAX_URL = 8192
_BARE_HOST = re.compile(r"(?://)?[^\s/:@?#]+\.[^\s/:@?#]+(?::\d+)?(?:[/?#]|$)")
_PAIRS = dict(zip("`\"'*_<([{“‘„«「（", "`\"'*_>)]}”’“»」）", strict=True))
_PUNCTUATION = ".,;:!?。，；"
_MAX_LAYERS = 12
_MARKDOWN_LINK = re.compile(r"""!?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\(\s*+(\S+)(?:\s++["'].*["'])?\s*\)""")
_NEVER_LAST = '`">”,;。，；'
_BRACKETS = {")": "(", "]": "[", "）": "（"}
# A full stop or "!" may end a name, as in /wiki/Apple_Inc., or a query's value.
_SENTENCE_END = re.compile(r"[^?]*(?:/[a-z0-9_#-]*|\.[a-z][a-z0-9]+(?::\d+)?|\))[.:!]")

# The root, perhaps in a language and by one of its usual names.
_FRONT_PATH = re.compile(
    r"(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?(?:/(?:index|home|default)(?:\.\w+)?)?/?", re.IGNORECASE
)
_CHOOSES_A_PAGE = re.compile(
    r"(?:^|&)(?:[pqs]|\w*id|page|post|title|article|path)=", re.IGNORECASE
)  # /?p=123


def read_url(text: str) -> str:
    """Return the WHATWG form of an address as a model wrote it. Raises `ValueError` for anything else."""
    text = re.sub(r"^(\w+://)\s+", r"\1", _undecorate(text) if len(text) <= 2 * _MAX_URL else "")
    try:
        href: str = ada_url.normalize_url(f"https://{text}" if _BARE_HOST.match(text) else text)
    except ValueError:
        href = ""
    if not href.startswith(("http://", "https://")) or len(href) > _MAX_URL:
        raise ValueError(f"an http:// or https:// address of at most {_MAX_URL:,} characters")
    return href


def _undecorate(text: str) -> str:
    """Remove only what is plainly no part of the address: `/wiki/Mercury_(planet)` keeps its bracket."""
    for _ in range(_MAX_LAYERS):
        text = text.strip()
        if (inner := _peel(text)) == text:
            break
        text = inner
    return text


def _peel(text: str) -> str:
    if not text:
        return text
    wrapped = text.rstrip(_PUNCTUATION)
    if link := _MARKDOWN_LINK.fullmatch(wrapped):
        return link[1]
    if closer := _PAIRS.get(text[0]):
        return wrapped[1:-1] if wrapped.endswith(closer) else text[1:]
    last = text[-1]
    if wrapped.endswith(("`", '"', "”")):
        return wrapped[:-1]
    is_stray_bracket = last in _BRACKETS and text.count(last) > text.count(_BRACKETS[last])
    return text[:-1] if last in _NEVER_LAST or is_stray_bracket or _SENTENCE_END.fullmatch(text) else text


def leads_to_front_page(url: str, final_url: str) -> bool:
    """Whether a deep link ended at a front page, where many sites send those whose page is gone."""
    if url == final_url:
        return False
    asked, final = urlsplit(url), urlsplit(final_url)
    if not _FRONT_PATH.fullmatch(final.path) or _FRONT_PATH.fullmatch(asked.path):
        return False
    if _CHOOSES_A_PAGE.search(final.query) or final.fragment.startswith(("/", "!")):
        return False
    segments = asked.path.strip("/").split("/")
    old_site, new_site = ((address.hostname or "").removeprefix("www.") for address in (asked, final))
    if old_site == new_site:
        return segments[-1] != final.path.strip("/")  # /products/ai may have become /ai
    # A short link may stand for a front page, and /docs/latest may have moved to docs.example.org.
    return len(segments) > 1 and new_site.partition(".")[0] not in segments
