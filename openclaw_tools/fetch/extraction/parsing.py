"""From bytes or text to a tree that can be trusted to say what is inside what."""

from collections.abc import Iterator
from html import escape

import turbohtml
import turbohtml.detect  # registers the whatwg-* codecs
from turbohtml import Document, Token, TokenType

from openclaw_tools.fetch.extraction.hidden import is_hidden

# At this depth the parser stops nesting, and the text of a script or hidden element lands beside it.
_AT_DEPTH_LIMIT = "/*" * 512
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
# What still makes sense without its wrappers, and cannot nest in itself.
_KEPT = frozenset({"title", "base", "a", "p", "br", "pre", "h1", "h2", "h3", "h4", "h5", "h6"})
_LINE_ENDING = frozenset({"div", "section", "article", "blockquote", "li", "dt", "dd", "tr", "td", "th"})


def parse(html: str | bytes, encoding: str | None = None) -> Document:
    """Parse a page, ignoring an `encoding` that is no known label."""
    try:
        document = turbohtml.parse(html, encoding=encoding, positions=False, detect_encoding=True)
    except (LookupError, ValueError):
        document = turbohtml.parse(html, positions=False, detect_encoding=True)
    if not document.xpath(_AT_DEPTH_LIMIT):
        return document
    source = html if isinstance(html, str) else html.decode(f"whatwg-{document.encoding}")
    return turbohtml.parse("".join(_flattened(_visible(turbohtml.tokenize(source)))), positions=False)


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
