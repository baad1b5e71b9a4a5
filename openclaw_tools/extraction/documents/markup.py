"""HTML that is all content, such as a converted document or a feed's entry."""

from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.html.render.writers import render_markdown, render_text
from openclaw_tools.extraction.html.visible.body import visible_body
from openclaw_tools.extraction.result import Mode


def render_markup(html: str, url: str, mode: Mode) -> str:
    """Return all that a reader would see, written as a web page's content is."""
    body = visible_body(parse(html)).body
    return render_text(body) if mode == "text" else render_markdown(body, url)
