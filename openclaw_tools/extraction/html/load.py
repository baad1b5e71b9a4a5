"""From a page's bytes to a tree that can be trusted to say what is inside what."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape
from itertools import chain, islice

import turbohtml
from turbohtml import Comment, Document, Element, Node, Token, TokenType

from openclaw_tools.extraction.decoding import decode
from openclaw_tools.extraction.html.elements import HEADING_TAGS, VOID_TAGS
from openclaw_tools.extraction.html.render.links import MAX_TARGET_CHARS
from openclaw_tools.extraction.html.visible.hidden import is_hidden

# Time and memory go by the number of nodes, not of bytes.
MAX_TAGS = 100_000

_MIN_TAG_CHARS = len("<p>")
_CHUNK_CHARS = 32_768
_XHTML = ("<?xml", "w3.org/1999/xhtml", "//DTD XHTML")
_XHTML_WINDOW = 2_048
# HTML ignores the slash in <script/>, and each of these would then swallow the rest of the page.
_SWALLOWING = "script|style|textarea|title|iframe|noscript|object|canvas|audio|video|select|template"
_SWALLOWING_TAG = re.compile(rf"<(?:{_SWALLOWING})\b", re.IGNORECASE)
_SELF_CLOSED = re.compile(
    rf"""
      <(?P<raw>script|style|textarea)(?=[\s>])[^<>]*+(?<!/)>.*?(?:</(?P=raw)|\Z)  # no markup in here
    | <(?P<tag>{_SWALLOWING})(?=[\s/])[^<>]*+(?<=/)>
        (?!(?:[^<]++|<(?!/?(?P=tag)))*+</)  # unless it has an end tag after all
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)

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
# What still makes sense without its wrappers, and cannot nest in itself.
_KEPT = frozenset({"title", "base", "a", "p", "br", "pre", *HEADING_TAGS})
_LINE_ENDING = frozenset({"div", "section", "article", "blockquote", "li", "dt", "dd", "tr", "td", "th"})

# Shadow roots stay plain templates: turbohtml 1.16.5 crashes the process on one at its depth limit.
_parse = partial(turbohtml.parse, positions=False, allow_declarative_shadow_roots=False)

_SEGMENTS = "[id*='S:']"
_MAX_FALLBACK_NODES = 50
_MAX_SLOT_DEPTH = 100


def read_source(html: str | bytes, encoding: str | None = None) -> tuple[str, int]:
    """Return the markup, and how many characters were cut from it at `MAX_TAGS`."""
    source = html if isinstance(html, str) else decode(html, encoding, is_html=True)
    if any(sign in source[:_XHTML_WINDOW] for sign in _XHTML) and _may_swallow(source):
        source = _SELF_CLOSED.sub(_with_end_tag, source)
    if not _has_too_many_tags(source):
        return source, 0
    first_excess = next(islice(re.finditer("<", source), MAX_TAGS, None))
    return source[: first_excess.start()], len(source) - first_excess.start()


def _may_swallow(source: str) -> bool:
    """Look at the few tags that close themselves, where `_SELF_CLOSED` must stop at every tag."""
    return any(_SWALLOWING_TAG.match(piece, piece.rfind("<")) for piece in source.split("/>", MAX_TAGS)[:-1])


def _has_too_many_tags(source: str) -> bool:
    """Count no further than needed: a short enough rest has no room for the tags that are still allowed."""
    count = 0
    for start in range(0, len(source), _CHUNK_CHARS):
        if len(source) - start <= _MIN_TAG_CHARS * (MAX_TAGS - count):
            return False
        count += source.count("<", start, start + _CHUNK_CHARS)
    return count > MAX_TAGS


def _with_end_tag(match: re.Match[str]) -> str:
    return f"{match[0]}</{match['tag']}>" if match["tag"] else match[0]


def parse(source: str) -> Document:
    """Parse a page, and put what it streams in its place."""
    document = _parse_within_limits(source)
    _assemble_streamed(document)
    return document


def _parse_within_limits(source: str) -> Document:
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
        elif token.tag not in VOID_TAGS and not (token.self_closing and token.tag == "svg"):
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


def _assemble_streamed(document: Document) -> None:
    """Put each segment (id "S:1") where its boundary ("B:1") or placeholder ("P:1") is."""
    slots = document.select("template:is([id*='B:'], [id*='P:'])")
    if not slots:
        return
    segments = {segment.attr("id"): segment for segment in document.select(_SEGMENTS)}
    for slot in slots:
        prefix, _, number = (slot.attr("id") or "").rpartition(":")
        segment = segments.pop(f"{prefix[:-1]}S:{number}", None)
        if segment is None or not _is_in_place(slot, document):
            continue
        if prefix.endswith("B"):
            _remove_fallback(slot)
        slot.replace_with(segment)
        segment.unwrap()


def _is_in_place(slot: Element, document: Document) -> bool:
    """Tell whether the slot is in the page itself, and no deeper than a parser would nest."""
    return document in islice(slot.ancestors, _MAX_SLOT_DEPTH) and not slot.closest(_SEGMENTS)


def _remove_fallback(slot: Element) -> None:
    """Remove what shows until the segment comes, up to the comment that closes the boundary."""
    fallback: list[Node] = []
    for node in islice(slot.next_siblings, _MAX_FALLBACK_NODES):
        if isinstance(node, Comment) and node.data == "/$":
            for shown in fallback:
                shown.decompose()
            return
        fallback.append(node)
