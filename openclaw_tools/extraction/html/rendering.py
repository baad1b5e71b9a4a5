"""Selected content as Markdown or plain text, with no markup that tells a model nothing."""

import re
from collections.abc import Callable
from operator import methodcaller

from turbohtml import Element, Markdown, PlainText, Text

from openclaw_tools.extraction.html.characters import NOT_BLANK, tidy_characters
from openclaw_tools.extraction.html.elements import HEADING, HEADING_TAGS
from openclaw_tools.extraction.html.escapes import drop_needless_escapes
from openclaw_tools.extraction.html.links import tidy_links
from openclaw_tools.extraction.html.notation import mark_struck_text
from openclaw_tools.extraction.html.tables import tables_to_lines, tidy_tables

_MARKDOWN = Markdown(
    images=Markdown.Images(mode="ignore"),
    tables=Markdown.Tables(cell_blocks="text"),
    # Names such as max_tokens must read, and be found, as they were written.
    escaping=Markdown.Escaping(asterisks=False, underscores=False),
)
_PLAIN_TEXT = PlainText(bullet="- ")
_MARKED_BLOCKS = (*HEADING_TAGS, "li", "blockquote", "pre", "table")
_LINE_ENDERS = ", ".join(("br", "p", "div", "ul", "ol", *_MARKED_BLOCKS))
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_INDENTING = "blockquote, ul, ol, menu"
_MAX_INDENTS = 8
_GAP = re.compile(r"\n *+\n(?: *+\n)++")


def render_markdown(content: Element, base_url: str) -> str:
    """Render `content`, which is changed on the way."""
    _tidy(content)
    tidy_links(content, base_url)
    _write_emphasis(content)
    _tidy_line_breaks(content)
    return drop_needless_escapes(_without_gaps(content, methodcaller("to_markdown", _MARKDOWN)))


def render_text(content: Element) -> str:
    """Render `content`, which is changed on the way."""
    _tidy(content)
    mark_struck_text(content)
    tables_to_lines(content)
    return _without_gaps(content, methodcaller("to_text", _PLAIN_TEXT))


def _without_gaps(content: Element, render: Callable[[Element], str]) -> str:
    """Render with no runs of blank lines, which empty blocks leave behind. Code keeps its own."""
    if not any(content.stripped_strings):
        return ""
    for block in content.iter_elements("pre"):
        for node in block if _GAP.search(f"\n{block.text}\n") else ():  # the fences add line ends
            if type(node) is Text:
                node.data = node.data.replace("\n", f"{NOT_BLANK}\n")
    return _GAP.sub("\n\n", render(content)).replace(NOT_BLANK, "")


def _tidy(content: Element) -> None:
    for block in content.select("center, legend"):
        block.tag = "div"
    _limit_indents(content)
    tidy_tables(content)
    content.remove("img")
    tidy_characters(content)
    for block in list(content.iter_elements(_MARKED_BLOCKS)):
        if not any(block.stripped_strings):
            block.decompose()


def _tidy_line_breaks(content: Element) -> None:
    """Turn a break that ends no line into a paragraph break. It would be written as a lone backslash."""
    for line_break in content.select("br"):
        earlier = (
            node for node in line_break.previous_siblings if type(node) is Element or node.text.strip()
        )
        previous = next(earlier, None)
        if previous is None or previous.matches(_LINE_ENDERS):
            line_break.tag = "p"


def _limit_indents(content: Element) -> None:
    """Every level of quotes or lists prefixes each line in it, so deep nesting multiplies the output."""
    depths: dict[Element, int] = {}
    for block in content.select(_INDENTING):
        outer = block.parent.closest(_INDENTING) if block.parent else None
        depths[block] = 1 + (depths.get(outer, 0) if outer else 0)
        if depths[block] > _MAX_INDENTS:
            for element in (block, *block.select("li")):
                element.tag = "div"


def _write_emphasis(content: Element) -> None:
    """Mark emphasis ourselves: the renderer writes HTML tags wherever Markdown could be misread."""
    for element in list(content.iter_elements(_EMPHASIS)):
        if not element.select_one("*") and not element.closest(f"code, {HEADING}"):
            text, mark = element.text, _EMPHASIS[element.tag]
            if words := text.strip():
                element.text = text.replace(words, f"{mark}{words}{mark}", 1)
        element.unwrap()
