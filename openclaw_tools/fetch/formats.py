"""What kind of document a reply holds. Servers mislabel files, so its first bytes count for most."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from openclaw_tools.extraction.documents.reading import Format
from openclaw_tools.net.messages import Reply, media_type
from openclaw_tools.output.failure import Failure

MAX_PAGE_BYTES = 3_000_000
MAX_DOCUMENT_BYTES = 50_000_000

_HEAD_BYTES = 2_048
_MAX_STRAY_CONTROLS = 2
_MAX_CONTROL_SHARE = 0.03
HTML_TYPES = ("text/html", "application/xhtml+xml")
_MARKDOWN = ("text/markdown", "text/x-markdown")
# Sites send CSV and HTML tables as Excel or Word, so that the browser opens that program.
_UNSTATED = re.compile(
    r"|(?:application|binary)/(?:octet-stream|(?:x-|force-)?download|vnd\.ms-excel|msword)"
)
_OFFICE_TYPE = re.compile(
    r".*/(?:msword|rtf|epub\+zip"
    r"|vnd\.(?:ms-(?:excel|word|powerpoint)|openxmlformats-officedocument|oasis\.opendocument).*)"
)
_OFFICE_NAME = re.compile(r"\.(?:(?:doc|xls|ppt|pps)[xmb]?|od[tsp]|rtf|epub)$", re.IGNORECASE)
_DOCUMENT_TYPE = re.compile(
    rf".*/(?:(?:x-)?pdf|octet-stream|(?:x-|force-)?download|x-ipynb\+json)|{_OFFICE_TYPE.pattern}"
)
_DOCUMENT_NAME = re.compile(rf"\.(?:pdf|ipynb)$|{_OFFICE_NAME.pattern}", re.IGNORECASE)
_BINARY_TYPE = re.compile(
    r"(?:image|audio|video|font|model)/"
    r"|application/(?:zip|gzip|wasm|java-archive|x-(?:tar|gzip|bzip2|xz|7z|rar)|vnd\.ms-)"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MARKUP = re.compile(r"\s*<(?!\?xml)")
_FEED = re.compile(
    r"(?:\s|<\?[^>]*>|<!DOCTYPE[^>]*>|<!--.*?-->)*+"
    r"<(?:rss[\s>]|(?:\w+:)?feed\s[^>]*/Atom|rdf:RDF\s[^>]*purl\.org/rss/)",
    re.DOTALL,
)
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor)"')

_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


def download_limit(url: str, kind: str) -> int:
    """Return how many bytes to read of this media type. One such as a video raises a `Failure` instead."""
    if kind not in HTML_TYPES and (
        _DOCUMENT_TYPE.fullmatch(kind) or _DOCUMENT_NAME.search(urlsplit(url).path)
    ):
        return MAX_DOCUMENT_BYTES
    if _BINARY_TYPE.match(kind):
        raise _not_text(kind)
    return MAX_PAGE_BYTES


def detect_format(reply: Reply) -> Format:
    """Raises a `Failure` for binary content that no reader takes."""
    from openclaw_tools.extraction.decoding import decode

    kind, start = media_type(reply.headers), reply.body[:_HEAD_BYTES]
    if start.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if start.startswith(_OFFICE_SIGNATURES):
        return "office"
    # The signs below are in ASCII, so only UTF-16 and UTF-32 are worth detecting on the network loop.
    head = decode(
        start, charset_of(reply) or (None if b"\0" in start else "utf-8"), is_html=kind in HTML_TYPES
    )
    if kind == "application/pdf" and not _MARKUP.match(head):
        return "pdf"
    if len(_CONTROL.findall(head)) > max(_MAX_STRAY_CONTROLS, _MAX_CONTROL_SHARE * len(head)):
        if _OFFICE_NAME.search(urlsplit(reply.url).path) or _OFFICE_TYPE.fullmatch(kind):
            return "office"  # the oldest formats have no signature
        raise _not_text(kind)
    if _FEED.match(head):
        return "feed"
    if kind in HTML_TYPES or (
        _MARKUP.match(head) and (_UNSTATED.fullmatch(kind) or kind == "application/pdf")
    ):
        return "html"
    if _NOTEBOOK.match(head) and b'"nbformat"' in reply.body:
        return "notebook"
    if kind in _MARKDOWN:
        return "markdown"
    return "json" if kind.endswith(("/json", "+json")) else "text"


def charset_of(reply: Reply) -> str | None:
    """Return the charset that the Content-Type header names."""
    return _charset_in(reply.headers.get("content-type", ""))


@lru_cache(maxsize=16)  # a site sends the same one with every page
def _charset_in(content_type: str) -> str | None:
    from email.message import Message

    header = Message()
    header["content-type"] = content_type
    return header.get_content_charset()


def _not_text(kind: str) -> Failure:
    advice = "The address serves binary content, not a page. Try another source."
    return Failure("bad_reply", advice, f"Type: {kind[:100] or 'no stated type'}")
