"""Markdown as the parser reads it: where an answer's links and code are, and any text without its markup."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

CELL_BREAK = " | "

_LINE_END = re.compile(r"\r\n?|\n")
_OPENING_ANCHOR = re.compile(r"""<a\s(?:[^>]*?\s)?href\s*=\s*["']?([^"'\s>]*)""", re.IGNORECASE)
_LONE_ADDRESS = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
# With "[1]: address" below it, Markdown takes "[1]" for a link and "[1][2]" for one link. A model does not.
_BARE_NUMBER = re.compile(r"!?\[\^?\d{1,3}\](?!\(|\[[^\d^\]])")
_NUMBER_LABEL = re.compile(r"\^?\d{1,3}")
# The HTML blocks that a blank line does not end.
_RAW_HTML = re.compile(r"\s*<(?:(?P<tag>pre|script|style|textarea)\b|(?P<mark>!--|\?|!\[CDATA\[|!))", re.I)
_RAW_HTML_ENDS = {"!--": "-->", "?": "?>", "![CDATA[": "]]>", "!": ">"}
_MAX_OPEN_BRACKETS = 8  # each "[" on a page costs as many steps

_InlineRule = Callable[[StateInline, bool], bool]


class Span(NamedTuple):
    """A stretch of an answer."""

    start: int
    end: int


class _Placed(Protocol):
    @property
    def span(self) -> Span: ...


_Part = TypeVar("_Part", bound=_Placed)


class Link(NamedTuple):
    """A link in any of Markdown's forms, or the definition of a reference link.

    `words` is what a reader sees of it, if that is not the address.
    """

    span: Span
    target: str
    words: Span | None = None
    is_definition: bool = False


@dataclass
class Layout:
    """Where the parts of an answer are, each kind in order.

    Attributes:
        prose: Its paragraphs, headings and table rows, as whole lines.
        literals: Its code and HTML tags, which must stay as they are.
    """

    prose: list[Span] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    literals: list[Span] = field(default_factory=list)


def read_layout(text: str) -> Layout:
    """Find the parts of an answer."""
    line_starts = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]

    def span_of(lines: Sequence[int]) -> Span:
        return Span(line_starts[lines[0]], line_starts[lines[1]])

    layout = Layout()
    env: dict[str, Any] = {"references": {}, "duplicate_refs": []}
    prose = set()  # a row's cells all have the row's lines
    for token in _answer_parser().parse(text, env):
        if token.map and token.type in ("fence", "code_block"):
            layout.literals.append(span_of(token.map))
        elif token.map and token.type in ("inline", "html_block"):
            prose.add(span_of(token.map))
    definitions = [{**found, "label": label} for label, found in env["references"].items()]
    for definition in definitions + env["duplicate_refs"]:
        span = span_of(definition["map"])
        if _NUMBER_LABEL.fullmatch(definition["label"]):  # an entry in the model's own list of sources
            prose.add(span)
        else:
            layout.links.append(Link(span, definition["href"], is_definition=True))
    layout.prose = sorted(prose)
    for block in layout.prose:
        _read_inline(text, block, env, layout)
    layout.links = outermost(layout.links)  # what stands in a link's words leads where the link does
    layout.literals.sort()
    return layout


def gaps(blocks: Iterable[Span], taken: Iterable[Span]) -> Iterator[Span]:
    """The parts of the blocks that are in none of the `taken` spans, which may nest."""
    spans = sorted(taken)
    for start, end in blocks:
        position = start
        first, last = (bisect_right(spans, (offset,)) for offset in (start, end))
        for span in spans[first:last]:
            if span.start > position:
                yield Span(position, span.start)
            position = max(position, span.end)
        if position < end:
            yield Span(position, end)


def outermost(parts: Iterable[_Part]) -> list[_Part]:
    """The parts in order, less those that start inside another."""
    kept: list[_Part] = []
    for part in sorted(parts, key=lambda part: (part.span.start, -part.span.end)):
        if not kept or part.span.start >= kept[-1].span.end:
            kept.append(part)
    return kept


def closed(text: str) -> str:
    """Return the text with whatever it takes for a numbered list to stand by itself below it."""
    text = text.rstrip()
    blocks = [token for token in _answer_parser().parse(f"{text}\n\n1. next") if token.level == 0]
    last = next(token for token in reversed(blocks) if token.map)
    if last.type == "fence":
        return f"{text}\n{last.markup}"
    if raw := last.type == "html_block" and _RAW_HTML.match(last.content):
        return f"{text}\n</{raw['tag']}>" if raw["tag"] else f"{text}\n{_RAW_HTML_ENDS[raw['mark'].upper()]}"
    is_continued = last.map and last.map[0] <= len(_LINE_END.findall(text))
    return f"{text}\n\n---" if is_continued else text


def plain_blocks(markdown: str) -> Iterator[str]:
    """Yield each paragraph, heading, table row and line of code as a reader sees it."""
    cells: list[str] | None = None
    for token in _text_parser().parse(markdown):
        if token.type in ("fence", "code_block"):
            yield from token.content.splitlines()
        elif token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            yield CELL_BREAK.join(filter(None, cells or ()))
            cells = None
        elif token.type == "inline" and cells is not None:
            cells.append(_plain(token))
        elif token.type == "inline":
            yield _plain(token)
        elif token.type == "list_item_open" and len(token.info) > 2:  # "1969. The year that…" is no list
            yield token.info


def _plain(inline: Token) -> str:
    return "".join(
        "\n" if token.type.endswith("break") else token.content
        for token in inline.children or ()
        if token.type != "image"
    )


def _read_inline(text: str, block: Span, env: dict[str, Any], layout: Layout) -> None:
    """Parse a block's lines as they were written, bullets and bars included, so that offsets carry over."""
    parser, lines = _answer_parser(), text[block.start : block.end]
    matches: list[tuple[Token, Span, Span | None]] = []
    parser.inline.parse(lines, parser, {**env, "lines": lines, "offset": block.start, "matches": matches}, [])
    anchor: Link | None = None
    for token, span, words in matches:
        if token.type in ("link_open", "image"):
            layout.links.append(Link(span, str(token.attrGet("href") or token.attrGet("src") or ""), words))
        elif token.type == "code_inline" and _LONE_ADDRESS.fullmatch(token.content):
            layout.links.append(Link(span, token.content))
        elif anchor and token.type == "html_inline" and token.content.lower() == "</a>":
            whole = Span(anchor.span.start, span.end)
            layout.links.append(Link(whole, anchor.target, Span(anchor.span.end, span.start)))
            anchor = None
        else:
            layout.literals.append(span)
            if token.type == "html_inline" and (opening := _OPENING_ANCHOR.match(token.content)):
                anchor = Link(span, unescapeAll(opening[1]))


def _recording(rule: _InlineRule) -> _InlineRule:
    """Make an inline rule note where it matched, which the parser's tokens do not say."""

    def record(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if _BARE_NUMBER.match(state.src, start) or not rule(state, silent):
            return False
        token = next((token for token in state.tokens[count:] if token.type != "text"), None)
        if token and state.src is state.env["lines"]:  # an image's words are parsed apart
            offset, words = state.env["offset"], None
            if rule in (rules_inline.link, rules_inline.image):
                bracket = state.src.index("[", start)
                words = Span(offset + bracket + 1, offset + state.md.helpers.parseLinkLabel(state, bracket))
            state.env["matches"].append((token, Span(offset + start, offset + state.pos), words))
        return True

    return record


class _Verbatim(MarkdownIt):
    """A parser that leaves addresses as they were written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def _answer_parser() -> MarkdownIt:
    parser = _Verbatim("js-default", {"html": True}).disable(["inline", "text_join"])
    # Models leave out the blank line that Markdown wants before a definition.
    parser.block.ruler.at("reference", rules_block.reference, {"alt": ["paragraph"]})
    for name in ("link", "image", "autolink", "html_inline"):
        parser.inline.ruler.at(name, _recording(getattr(rules_inline, name)))
    parser.inline.ruler.at("backticks", _recording(rules_inline.backtick))
    return parser


@cache
def _text_parser() -> MarkdownIt:
    parser = _Verbatim("js-default")
    parser.inline.ruler.before("link", "too_many_brackets", _give_up_on_brackets)
    return parser


def _give_up_on_brackets(state: StateInline, silent: bool) -> bool:
    """End the search for the end of a link's words, as the parser itself would only at a depth of 100."""
    if silent and state.level > _MAX_OPEN_BRACKETS:
        state.pos = state.posMax
        return True
    return False
