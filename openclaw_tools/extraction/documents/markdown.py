"""Markdown from a site or a vendor, less what it hides: comments, hidden elements and unused definitions."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from itertools import accumulate, islice
from typing import Any, NamedTuple

import turbohtml

from openclaw_tools.common.obstacles import Obstacle
from openclaw_tools.extraction.documents.markup import render_markup
from openclaw_tools.extraction.html.elements import VOID_TAGS
from openclaw_tools.extraction.html.page import extract
from openclaw_tools.extraction.html.visible.hidden import is_hidden
from openclaw_tools.extraction.result import Extracted, Mode

# The parser's time and memory go by the number of lines and marks, not of characters.
MAX_LINES = 100_000
MAX_MARKS = 100_000

_LINE_END = re.compile(r"\r\n?|\n")
_MARK = re.compile(r"[\n\r|\[<>`*_]")
# An embedded file, which a model cannot use. A short one that is no link's target may be an example in code.
_PAYLOAD = re.compile(
    r"""
      ( (?: (?P<is_target>\]\(<?) | (?P<is_attribute>src=") )?
        data: [\w.+/-]{0,100}+ (?:;[\w.+=-]{1,100}+){0,4} , )
      (?(is_target) (?: [^\s()>]++ | \([^\s()]*+\) | >(?!\)) )++
      | (?(is_attribute) [^"\n]{40,}+ | (?: (?<=base64,) [\w+/=%-]{40,}+ | [^\s)"]{200,}+ ) ) )
    """,
    re.VERBOSE | re.ASCII,
)
_MAX_STUB_CHARS = 3_000  # with its link targets
_MAX_STUB_BYTES = 1_000
_OPENING_BYTES = 200
_TOO_LONG = f"Only the first {MAX_LINES:,} lines of the document were read."
_MARKUP_LEFT = "The document is too large to turn into plain text, so its later part is still Markdown."

_MAY_HIDE = re.compile(r"<[!?A-Za-z]|\]:")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_TAG = r"""<(?P<closes>/)?(?P<tag>[A-Za-z][\w-]*+)(?P<attributes>[\s/](?:[^<>"']++|"[^"]*+"|'[^']*+')*+)?>"""
_IN_HTML = re.compile(rf"(?P<comment><!--)|{_TAG}")
_IN_PROSE = re.compile(rf"\\.|(?P<ticks>`+)|(?P<comment><!--)|{_TAG}")
_TICKS = re.compile("`+")
_TABLE_RULE = re.compile(r"^[ >|]*+:?-++:?[ ]*+\|[ |:-]*+\r?$|^[ >]*+\|[ |:-]++\r?$", re.MULTILINE)
_CELL = re.compile(r"(?:\\.|[^|\n])++")
_LABEL = re.compile(r"\[([^\[\]]{1,999}+)\]")

Span = tuple[int, int]


def read_markdown(markdown: str, mode: Mode) -> Extracted:
    """Return what a reader of the rendered Markdown would see, in its own markup or in none."""
    is_cut = False
    markdown = _PAYLOAD.sub(r"\1…", markdown) if "data:" in markdown else markdown
    if _may_hide(markdown):
        markdown, excess = _split(markdown, _LINE_END, MAX_LINES)
        markdown, is_cut = _without_hidden(markdown), bool(excess)
    warning = _TOO_LONG if is_cut else None
    if mode == "text":
        markdown, rest = _split(markdown, _MARK, MAX_MARKS)
        markdown = "\n".join(filter(None, [render_markup(_to_html(markdown), "", "text"), rest]))
        warning = warning or (_MARKUP_LEFT if rest else None)
    return Extracted("", markdown, is_cut, warning=warning)


def find_stub(title: str, markdown: str, *, suspect: bool) -> Obstacle | None:
    """Return why a vendor's Markdown is not the page, or None.

    Markdown has none of the markup that gives a stub away. For a `suspect` page the opening words decide.
    """
    if len(markdown) > _MAX_STUB_CHARS:
        return None
    text = render_markup(_to_html(markdown), "", "text").encode(errors="replace")
    if suspect and len(text) <= _MAX_STUB_BYTES:
        text = text[:_OPENING_BYTES]
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in text.decode(errors="ignore").splitlines())
    return extract(f"<title>{escape(title)}</title>{paragraphs}", url="", mode="text").obstacle


def _to_html(markdown: str) -> str:
    from markdown_it import MarkdownIt  # slow to import, and most replies are HTML

    return str(MarkdownIt("js-default", {"html": True}).render(markdown))


def _split(markdown: str, unit: re.Pattern[str], limit: int) -> tuple[str, str]:
    """Split before the line in which the count of `unit` passes the limit."""
    excess = next(islice(unit.finditer(markdown), limit, None), None)
    if excess is None:
        return markdown, ""
    end = max(markdown.rfind(line_end, 0, excess.start()) for line_end in "\r\n") + 1
    return markdown[:end], markdown[end:]


class _Block(NamedTuple):
    """A stretch of the source that is not code."""

    start: int
    end: int
    is_html: bool


class _Mark(NamedTuple):
    """A tag, or a comment, which has no `tag`."""

    start: int
    end: int
    block: _Block
    tag: str = ""
    closes: bool = False
    attributes: str = ""


def _may_hide(markdown: str) -> bool:
    """Tell whether the text has a tag or a definition. Most have neither, and need no parser."""
    return _MAY_HIDE.search(markdown) is not None


def _without_hidden(markdown: str) -> str:
    """Return the source less what a reader of the rendered page would not see. Code is left as it is."""
    blocks, definitions = _parse(markdown)
    marks = [mark for block in blocks for mark in _marks(markdown, block)]
    pieces, position = [], 0
    for start, end in sorted([*_hidden(markdown, marks), *_unused(markdown, definitions)]):
        pieces.append(markdown[position:start])
        position = max(position, end)
    return "".join([*pieces, markdown[position:]])


def _parse(markdown: str) -> tuple[list[_Block], list[tuple[str, Span]]]:
    """Return the blocks, and each link definition with its label."""
    from markdown_it import MarkdownIt  # slow to import, and most replies are HTML

    found: dict[str, Any] = {}
    tokens = MarkdownIt("commonmark").disable(["inline", "text_join"]).parse(markdown, found)
    offsets = [0, *accumulate(map(len, _LINE.findall(markdown)))]
    blocks: list[_Block] = []
    for token in tokens:
        if token.map and token.type in ("inline", "html_block"):
            start, end = offsets[token.map[0]], offsets[token.map[1]]
            if token.type == "inline" and "`" in token.content and _TABLE_RULE.search(token.content):
                blocks += [_Block(*cell.span(), False) for cell in _CELL.finditer(markdown, start, end)]
            else:
                end = start + len(markdown[start:end].rstrip())
                blocks.append(_Block(start, end, token.type == "html_block"))
    definitions = [(label, link["map"]) for label, link in found.get("references", {}).items()]
    definitions += [("", link["map"]) for link in found.get("duplicate_refs", ())]  # only the first counts
    return blocks, [(label, (offsets[first], offsets[last])) for label, (first, last) in definitions]


def _marks(markdown: str, block: _Block) -> Iterator[_Mark]:
    text = markdown[block.start : block.end]
    if "<" not in text:
        return
    ticks: defaultdict[int, list[int]] = defaultdict(list)
    for run in _TICKS.finditer(text):
        ticks[len(run[0])].append(run.start())
    last_comment_end, position = text.rfind("-->"), 0
    while match := (_IN_HTML if block.is_html else _IN_PROSE).search(text, position):
        start, position = match.span()
        if match.lastgroup == "ticks":  # code runs to the next run of the same length, if there is one
            runs = ticks[len(match[0])]
            if (index := bisect_left(runs, position)) < len(runs):
                position = runs[index] + len(match[0])
        elif match["comment"] and (start < last_comment_end or block.is_html):
            position = text.index("-->", start + 2) + 3 if start < last_comment_end else len(text)
            yield _Mark(block.start + start, block.start + position, block)
        elif match["tag"]:
            tag, closes, attributes = match["tag"], bool(match["closes"]), match["attributes"] or ""
            yield _Mark(block.start + start, block.start + position, block, tag, closes, attributes.strip())


def _hidden(markdown: str, marks: list[_Mark]) -> Iterator[Span]:
    unclosed: defaultdict[str, list[_Mark]] = defaultdict(list)
    for mark in marks:
        tag = mark.tag.lower()
        if not tag:
            yield mark.start, mark.end
        elif mark.closes:
            if unclosed[tag] and _hides(opening := unclosed[tag].pop()):
                yield opening.start, mark.end
        elif tag in VOID_TAGS or mark.attributes.endswith("/"):
            if "=" in mark.attributes and _hides(mark):  # a bare <source> is a placeholder in a usage line
                yield mark.start, mark.end
        else:
            unclosed[tag].append(mark)
    for mark in (mark for openings in unclosed.values() for mark in openings):
        if mark.attributes and _hides(mark):  # "the <script> tag" hides nothing
            # What hides by its tag alone, such as an <iframe>, is an embed whose end tag was forgotten.
            runs_on = mark.block.is_html and mark.tag.lower() != "p" and _hides(mark._replace(tag="div"))
            yield mark.start, len(markdown) if runs_on else mark.block.end


def _hides(mark: _Mark) -> bool:
    # In MDX a capital starts a component's name, and <Link> or <Video> shows its children.
    tag = "div" if mark.tag.istitle() and mark.tag not in ("Script", "Style") else mark.tag.lower()
    token = next(turbohtml.tokenize(f"<div {mark.attributes}>"), None)
    attributes = dict(token.attrs or ()) if token else {}
    if "classname" in attributes:
        attributes.setdefault("class", attributes["classname"])
    return is_hidden(tag, attributes)


def _unused(markdown: str, definitions: list[tuple[str, Span]]) -> Iterator[Span]:
    """Yield the definitions that nothing refers to, such as the comment `[//]: # (words)`."""
    mentions = Counter(map(_normalized, _LABEL.findall(markdown) if definitions else ()))
    own_labels = (_LABEL.search(markdown, *span) for _, span in definitions)
    defined = Counter(_normalized(match[1]) for match in own_labels if match)
    for label, span in definitions:
        if mentions[_normalized(label)] <= defined[_normalized(label)]:
            yield span


def _normalized(label: str) -> str:
    return " ".join(label.split()).casefold()
