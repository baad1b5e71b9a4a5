"""From bytes to text, as a browser does it."""

import re
from functools import lru_cache

import turbohtml
import turbohtml.detect  # registers the whatwg-* codecs

_BOM_BYTES = 3
_META_WINDOW = 65_536
# A declaration that can be read as ASCII is wrong to say UTF-16.
_XML_DECLARATION = re.compile(rb"""<\?xml[^>]{0,100}?encoding=["'](?!(?i:utf-16))([\w-]{1,40})""")


def decode(body: bytes, charset: str | None = None, *, is_html: bool = False) -> str:
    """Return the text of a reply. Bytes that make no sense become U+FFFD.

    The encoding is that of a byte order mark, else `charset`, else an HTML `<meta>`, else an XML
    declaration. If there is none, chardet chooses.

    Args:
        body: The bytes, whole or cut short.
        charset: The charset of the Content-Type header. An unknown label is ignored.
        is_html: Whether a `<meta>` in the body speaks for it.
    """
    xml = _XML_DECLARATION.match(body)
    codec = (
        _marked_or_labelled(body[:_BOM_BYTES], charset)
        or (is_html and _declared(body[:_META_WINDOW], None))
        or (xml and _declared(b"", xml[1].decode()))
        or _detected(body)
    )
    return body.decode(codec, "replace").removeprefix("\ufeff")


def _declared(start: bytes, label: str | None) -> str | None:
    """Return the codec that a byte order mark, the label or a `<meta>` names."""
    try:
        document = turbohtml.parse(start, encoding=label, allow_declarative_shadow_roots=False)
    except (LookupError, ValueError):  # an unknown label
        return _declared(start, None)
    return f"whatwg-{document.encoding}" if document.encoding_confidence == "certain" else None


_marked_or_labelled = lru_cache(maxsize=64)(_declared)  # a site's pages all begin alike


def _detected(body: bytes) -> str:
    import chardet  # slow to import, and most replies declare their encoding

    # All of it is looked at, since a page may start with 200 kB of scripts.
    found = chardet.detect(body, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(body) + 1)
    return found["encoding"] or "utf-8"
