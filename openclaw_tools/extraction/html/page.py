"""From an HTML page to its title and main content."""

from typing import get_args

from turbohtml import Document, Element

from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.common.obstacles import Obstacle
from openclaw_tools.extraction.html.load import parse, read_source
from openclaw_tools.extraction.html.measure import Sizes, text_length
from openclaw_tools.extraction.html.metadata.credits import Credits
from openclaw_tools.extraction.html.metadata.obstacles import MAX_STAND_IN_BYTES, find_obstacle
from openclaw_tools.extraction.html.metadata.redirects import find_redirect
from openclaw_tools.extraction.html.metadata.schema import Item, read_schema
from openclaw_tools.extraction.html.render.anchors import place_markers, take_markers
from openclaw_tools.extraction.html.render.links import remove_permalinks
from openclaw_tools.extraction.html.render.writers import render_markdown, render_text
from openclaw_tools.extraction.html.select.frame import remove_site_frame
from openclaw_tools.extraction.html.select.headline import find_headline
from openclaw_tools.extraction.html.select.hints import Genre, find_genre
from openclaw_tools.extraction.html.select.losses import describe_cut, describe_loss, describe_paywall
from openclaw_tools.extraction.html.select.selection import Selection, select_content, select_prose
from openclaw_tools.extraction.html.visible.body import visible_body
from openclaw_tools.extraction.result import MAX_TEXT_CHARS, Extracted, Mode

# Content shorter than this, in bytes, is checked against what else the page has to offer.
_THIN = 300
# So is content with less prose than this. What replaces it must be this many times as long.
_MIN_PROSE = 150
_FULLER_FACTOR = 3
_MIN_ARTICLE_CHARS = 100


def extract(
    html: str | bytes,
    *,
    url: str,
    mode: Mode = "markdown",
    encoding: str | None = None,
    refresh: str | None = None,
) -> Extracted:
    """Return the title and main content of a page, without navigation, boilerplate or hidden text.

    The result also has the page's date, author and anchors, and says so if this is not the page that a
    reader would see, or not all of it.

    Args:
        html: The page. Bytes are decoded by BOM, then `encoding`, then `<meta>`, else by detection.
        url: Where the page came from, to make its links absolute.
        mode: "markdown" keeps headings, links, tables and code fences; "text" has no markup; "full" is
            Markdown of all that a reader sees, navigation and side columns included.
        encoding: The charset of the Content-Type header. An unknown label is ignored.
        refresh: The value of the Refresh header, which counts as a `<meta>` refresh does.
    """
    if mode not in get_args(Mode):
        raise ValueError(f"mode must be 'markdown', 'text' or 'full', not {mode!r}")
    source, cut_chars = read_source(html, encoding)
    document = parse(source)
    base_url = document.base_url(url) if document.select_one("base") else url
    schema = read_schema(document)
    credits = Credits(document, schema, url)
    redirect = find_redirect(document, url, base_url, refresh)

    remove_site_frame(document)  # early, since it is much of the tree and each later step walks all of that
    genre = find_genre(document, schema, url)
    body, hidden = visible_body(document)
    title = _title(document)
    headline = find_headline(body, title)
    published, author = credits.published(headline), credits.author(headline)
    updated = credits.updated(headline, published)
    if published and genre is Genre.OTHER:
        genre = Genre.DATED
    selection = select_content(body, headline, genre, url)
    content, obstacle = _second_look(selection, source, schema, title)

    if redirect and not redirect.is_immediate and not obstacle and text_length(content) >= _THIN:
        redirect = None
    if content is not selection.content:
        selection = Selection(content, Sizes(content)[content], boilerplate=0, comments=0)
    loss = describe_loss(selection, hidden)
    if genre in (Genre.ARTICLE, Genre.DATED) and not (loss or obstacle):
        loss = describe_paywall(source, schema, selection.size.text)
    text, anchors = _render(_whole_body(source) if mode == "full" else content, mode, base_url)
    excess_chars = max(0, len(text) - MAX_TEXT_CHARS)
    return Extracted(
        title,
        text[:MAX_TEXT_CHARS],
        truncated=bool(cut_chars or excess_chars),
        warning=describe_cut(len(source), cut_chars) or describe_cut(MAX_TEXT_CHARS, excess_chars) or loss,
        published=published,
        updated=updated,
        author=author,
        partial=mode != "full",
        obstacle=obstacle,
        redirect=redirect.url if redirect else None,
        anchors={name: offset for name, offset in anchors.items() if offset < MAX_TEXT_CHARS},
    )


def _render(content: Element, mode: str, base_url: str) -> tuple[str, dict[str, int]]:
    remove_permalinks(content)
    names = place_markers(content)
    return take_markers(render_text(content) if mode == "text" else render_markdown(content, base_url), names)


def _second_look(
    selection: Selection, source: str, schema: list[Item], title: str
) -> tuple[Element, Obstacle | None]:
    """Return the content to render and any obstacle. Only a page with little text needs looking into."""
    size = selection.size.text
    if size > MAX_STAND_IN_BYTES:
        return selection.content, None
    obstacle = find_obstacle(source, title, selection.content.to_text().strip())
    may_have_missed = size < _THIN or (selection.size.prose < _MIN_PROSE and not obstacle)
    if may_have_missed and (fuller := _fuller_content(source, schema, selection)):
        return fuller, None
    # A page that is all navigation is still worth reading.
    return selection.content if size else _whole_body(source), obstacle


def _fuller_content(source: str, schema: list[Item], selection: Selection) -> Element | None:
    """Look for the article again: in what was taken for boilerplate, then in the page's JSON-LD."""
    if selection.size.prose < _MIN_PROSE:
        prose = select_prose(_whole_body(source), exceeding=_FULLER_FACTOR * selection.size.text)
        if prose:
            return prose
    article = next((item["articleBody"] for item in schema if isinstance(item.get("articleBody"), str)), "")
    if len(article) < max(_MIN_ARTICLE_CHARS, 2 * selection.size.text):
        return None
    markup = (
        article
        if "</" in article
        else "".join(f"<p>{line}" for line in article.replace("<", "&lt;").splitlines())
    )
    body = _whole_body(read_source(markup)[0])
    return body if text_length(body) else None


def _whole_body(source: str) -> Element:
    return visible_body(parse(source)).body


def _title(document: Document) -> str:
    for tag in ("title", "h1"):
        if (element := document.find(tag)) and (words := strip_invisible(element.text).split()):
            return " ".join(words)
    return ""
