"""Selected content as Markdown or plain text, with no markup that tells a model nothing."""

import re

from turbohtml import Element, Markdown, PlainText, Text

from openclaw_tools.fetch.extraction.hidden import strip_invisible
from openclaw_tools.fetch.extraction.links import tidy_links
from openclaw_tools.fetch.extraction.tables import tables_to_lines, tidy_tables

_MARKDOWN = Markdown(
    images=Markdown.Images(mode="ignore"),
    tables=Markdown.Tables(cell_blocks="text"),
    # Names such as max_tokens must read, and be found, as they were written.
    escaping=Markdown.Escaping(asterisks=False, underscores=False),
)
_PLAIN_TEXT = PlainText(bullet="- ")
_MARKED_BLOCKS = "h1, h2, h3, h4, h5, h6, li, blockquote, pre, table"
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_EXPONENT = re.compile(r"[-−+]?\d+")
_INDENTING = "blockquote, ul, ol, menu"
_MAX_INDENTS = 8


def render_markdown(content: Element, base_url: str) -> str:
    """Render `content`, which is changed on the way."""
    _tidy(content)
    tidy_links(content, base_url)
    _write_emphasis(content)
    return content.to_markdown(_MARKDOWN)


def render_text(content: Element) -> str:
    """Render `content`, which is changed on the way."""
    _tidy(content)
    tables_to_lines(content)
    return content.to_text(_PLAIN_TEXT)


def _tidy(content: Element) -> None:
    _tidy_characters(content)
    content.remove("img, picture")
    for block in content.select("center, legend"):
        block.tag = "div"
    for raised in content.select("sup"):
        if not raised.select_one("*") and _EXPONENT.fullmatch(raised.text):
            raised.insert(0, Text("^"))  # or ten squared would read as 102
    _limit_indents(content)
    tidy_tables(content)
    for block in content.select(_MARKED_BLOCKS):
        if not any(block.stripped_strings):
            block.decompose()


def _tidy_characters(content: Element) -> None:
    """Drop invisible characters, and no-break spaces outside code, which would be written as entities."""
    for node in content.descendants:
        if isinstance(node, Text) and not node.data.isascii():
            text = strip_invisible(node.data)
            if "\xa0" in text and not (node.parent and node.parent.matches("pre")):
                text = text.replace("\xa0", " ")
            node.data = text


def _limit_indents(content: Element) -> None:
    """Every level of quotes or lists prefixes each line in it, so deep nesting multiplies the output."""
    depths: dict[Element | None, int] = {}
    for block in content.select(_INDENTING):
        depths[block] = depths.get(block.parent and block.parent.closest(_INDENTING), 0) + 1
    for flattened, depth in depths.items():
        if flattened and depth > _MAX_INDENTS:
            for item in flattened.children:
                if isinstance(item, Element) and item.tag == "li":
                    item.tag = "div"
            flattened.tag = "div"


def _write_emphasis(content: Element) -> None:
    """Mark emphasis ourselves: the renderer writes HTML tags wherever Markdown could be misread."""
    for element in content.select(", ".join(_EMPHASIS)):
        if not element.select_one("*") and not element.closest("code, h1, h2, h3, h4, h5, h6"):
            text, mark = element.text, _EMPHASIS[element.tag]
            if words := text.strip():
                element.text = text.replace(words, f"{mark}{words}{mark}", 1)
        element.unwrap()
