"""From bytes or text to a tree that can be trusted to say what is inside what."""

from collections.abc import Iterator
from functools import partial
from html import escape

import turbohtml
import turbohtml.detect  # registers the whatwg-* codecs
from turbohtml import Document, Token, TokenType

from openclaw_tools.fetch.extraction.hidden import is_hidden

# No real page comes near this depth. Beyond it recursion is unsafe, and at twice it the parser stops
# nesting, so that the text of a script or hidden element lands beside it.
_TOO_DEEP = "/*" * 256
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
# What still makes sense without its wrappers, and cannot nest in itself.
_KEPT = frozenset({"title", "base", "a", "p", "br", "pre", "h1", "h2", "h3", "h4", "h5", "h6"})
_LINE_ENDING = frozenset({"div", "section", "article", "blockquote", "li", "dt", "dd", "tr", "td", "th"})

# Shadow roots stay plain templates: turbohtml 1.16.5 crashes the process on one at its depth limit.
_parse = partial(turbohtml.parse, positions=False, detect_encoding=True, allow_declarative_shadow_roots=False)


def parse(html: str | bytes, encoding: str | None = None) -> Document:
    """Parse a page, ignoring an `encoding` that is no known label. An absurdly deep page is flattened."""
    try:
        document = _parse(html, encoding=encoding)
    except (LookupError, ValueError):
        document = _parse(html)
    if not document.xpath(_TOO_DEEP):
        return document
    source = html if isinstance(html, str) else html.decode(f"whatwg-{document.encoding}")
    return _parse("".join(_flattened(_visible(turbohtml.tokenize(source)))))


def _visible(tokens: Iterator[Token]) -> Iterator[Token]:
    """Leave out each hidden element, up to the end tag that matches it."""
    for token in tokens:
        if token.type is not TokenType.START_TAG or not is_hidden(token.tag or "", dict(token.attrs or ())):
            yield token
        elif token.tag not in _VOID and not (token.self_closing and token.tag == "svg"):
            depth = 1
            while depth and (inner := next(tokens, None)):
                if inner.tag == token.tag:
                    depth += 1 if inner.type is TokenType.START_TAG else -1


def _flattened(tokens: Iterator[Token]) -> Iterator[str]:
    """Write the tokens back as markup without wrappers."""
    line_is_open = False
    for token in tokens:
        if token.type is TokenType.TEXT and (text := token.data):
            line_is_open = line_is_open or not text.isspace()
            yield escape(text)
        elif token.tag in _KEPT and token.type is TokenType.END_TAG:
            yield f"</{token.tag}>"
        elif token.tag in _KEPT:
            yield f'<{token.tag} href="{escape(token.attr("href") or "")}">'
        elif token.tag in _LINE_ENDING and line_is_open:
            line_is_open = False
            yield "<br>"
