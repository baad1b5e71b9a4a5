"""Selected content as Markdown or plain text, with no markup that tells a model nothing."""

from turbohtml import Element, Markdown, PlainText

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


def render_markdown(content: Element, base_url: str) -> str:
    """Render `content`, which is changed on the way."""
    _tidy(content)
    tidy_links(content, base_url)
    return content.to_markdown(_MARKDOWN)


def render_text(content: Element) -> str:
    """Render `content`, which is changed on the way."""
    _tidy(content)
    tables_to_lines(content)
    return content.to_text(_PLAIN_TEXT)


def _tidy(content: Element) -> None:
    tidy_tables(content)
    for block in content.select(_MARKED_BLOCKS):
        if not any(block.stripped_strings):
            block.decompose()
