"""From markup to a tree that can be trusted to say what is inside what."""

from collections.abc import Iterator
from functools import partial
from html import escape
from itertools import chain, islice

import turbohtml
from turbohtml import Document, Token, TokenType

from openclaw_tools.extraction.html.elements import HEADING_TAGS
from openclaw_tools.extraction.html.hidden import is_hidden
from openclaw_tools.extraction.html.links import MAX_TARGET_CHARS

# No real page comes near this depth. Beyond it recursion is unsafe, and at twice it the parser stops
# nesting, so that the text of a script or hidden element lands beside it.
_TOO_DEEP = "/*" * 256
# The parser copies each of these that is left open, attributes and all, into every paragraph that follows.
_FORMATTING = frozenset(
    {"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
)
_MAX_FORMATTING_ELEMENTS = 100_000
_MAX_ATTRIBUTE_CHARS = 10_000_000
# If even a copy of the whole source in each element would come to less, attributes are not worth adding up.
_HARMLESS_CHARS = 300_000_000
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
# What still makes sense without its wrappers, and cannot nest in itself.
_KEPT = frozenset({"title", "base", "a", "p", "br", "pre", *HEADING_TAGS})
_LINE_ENDING = frozenset({"div", "section", "article", "blockquote", "li", "dt", "dd", "tr", "td", "th"})

# Shadow roots stay plain templates: turbohtml 1.16.5 crashes the process on one at its depth limit.
_parse = partial(turbohtml.parse, positions=False, allow_declarative_shadow_roots=False)


def parse(source: str) -> Document:
    """Parse a page. One that is absurdly deep, or that the parser multiplies, is flattened."""
    document = _parse(source)
    # A browser with scripts skips a <noscript>, so sites never notice an <iframe/> in it that never ends.
    if any("</noscript" in frame.text and frame.closest("noscript") for frame in document.select("iframe")):
        source = source.replace("</noscript", "</iframe></noscript")
        document = _parse(source)
    if not (_is_inflated(document, source) or document.xpath(_TOO_DEEP)):
        return document
    del document  # before a second tree is built
    return _parse("".join(_flattened(_visible(turbohtml.tokenize(source)))))


def _is_inflated(document: Document, source: str) -> bool:
    # Asking for one tag at a time uses the document's index of tags, where all at once would walk the tree.
    by_tag = (document.find_all(tag, limit=_MAX_FORMATTING_ELEMENTS) for tag in _FORMATTING)
    elements = list(islice(chain.from_iterable(by_tag), _MAX_FORMATTING_ELEMENTS))
    if len(elements) == _MAX_FORMATTING_ELEMENTS:
        return True
    if len(elements) * len(source) < _HARMLESS_CHARS:
        return False
    total = 0
    for element in elements:
        for name in element.attrs:
            total += len(name) + len(element.attr(name) or "")
        if total > _MAX_ATTRIBUTE_CHARS:
            return True
    return False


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
            href = token.attr("href") or ""
            yield f'<{token.tag} href="{escape(href) if len(href) <= MAX_TARGET_CHARS else ""}">'
        elif token.tag in _LINE_ENDING and line_is_open:
            line_is_open = False
            yield "<br>"
