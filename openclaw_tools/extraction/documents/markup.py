"""HTML that is all content, such as a converted document or a feed's entry."""

from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.html.render.writers import write
from openclaw_tools.extraction.html.visible.body import visible_body
from openclaw_tools.extraction.result import Mode


def render_markup(html: str, url: str, mode: Mode) -> str:
    """Return all that a reader would see, written as a web page's content is."""
    return write(visible_body(parse(html)).body, mode, url)
