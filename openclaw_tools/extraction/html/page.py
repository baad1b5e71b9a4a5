"""From an HTML page to its title and main content."""

from collections.abc import Set
from typing import get_args

from turbohtml import Document

from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.extraction.html.load import parse, read_source
from openclaw_tools.extraction.html.measure import Sizes, text_length
from openclaw_tools.extraction.html.metadata.credits import Credits
from openclaw_tools.extraction.html.metadata.links import read_links
from openclaw_tools.extraction.html.metadata.obstacles import find_obstacle
from openclaw_tools.extraction.html.metadata.redirects import find_redirect, find_sole_frame
from openclaw_tools.extraction.html.metadata.schema import read_schema
from openclaw_tools.extraction.html.render.writers import render
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.fallbacks import THIN, find_fuller_content
from openclaw_tools.extraction.html.select.frame import drop_site_frame
from openclaw_tools.extraction.html.select.headline import find_headline
from openclaw_tools.extraction.html.select.hints import Genre, find_genre
from openclaw_tools.extraction.html.select.losses import (
    describe_cut,
    describe_loss,
    describe_paywall,
)
from openclaw_tools.extraction.html.select.rules import SITE_FRAME, apply_rules
from openclaw_tools.extraction.html.visible.body import visible_body
from openclaw_tools.extraction.result import MAX_TEXT_CHARS, Extracted, Mode


def extract(
    html: str | bytes,
    *,
    url: str,
    mode: Mode = "markdown",
    encoding: str | None = None,
    refresh: str | None = None,
    with_links: bool = False,
) -> Extracted:
    """Return the title and main content of a page, without navigation, boilerplate or hidden text.

    The result also has the page's dates, author and anchors, and says so if this is not the page that a
    reader would see, or not all of it.

    Args:
        html: The page. Bytes are decoded by BOM, then `encoding`, then `<meta>`, else by detection.
        url: Where the page came from, to make its links absolute.
        mode: "markdown" keeps headings, links, tables and code fences; "text" has no markup; "full" is
            Markdown of all that a reader sees, navigation and side columns included.
        encoding: The charset of the Content-Type header. An unknown label is ignored.
        refresh: The value of the Refresh header, which counts as a `<meta>` refresh does.
        with_links: Whether to fill in `links`, which a crawler needs.
    """
    if mode not in get_args(Mode):
        raise ValueError(f"mode must be 'markdown', 'text' or 'full', not {mode!r}")
    return extract_without(
        frozenset(), html, url=url, mode=mode, encoding=encoding, refresh=refresh, with_links=with_links
    )


def extract_without(
    rules: Set[str],
    html: str | bytes,
    *,
    url: str,
    mode: Mode = "markdown",
    encoding: str | None = None,
    refresh: str | None = None,
    with_links: bool = False,
) -> Extracted:
    """`extract` with some of `RULE_NAMES` switched off, to measure what they are worth."""
    source, cut_chars = read_source(html, encoding)
    document = parse(source)

    # What the head declares is read first, since it goes with all else that is hidden.
    base_url = document.base_url(url) if document.select_one("base") else url
    schema = read_schema(document)
    credits = Credits(document, schema, url)
    links = read_links(document, base_url) if with_links else None
    redirect = find_redirect(document, url, base_url, refresh)

    frame_text = 0 if SITE_FRAME in rules else drop_site_frame(document)
    genre = find_genre(document, schema, url)
    body, hidden = visible_body(document)
    title = _title(document)
    headline = find_headline(body, title)
    published, updated, author = credits.read(headline)

    draft = Draft(body, headline, Genre.DATED if published and genre is Genre.OTHER else genre, url, source)
    apply_rules(draft, skip=rules)
    content, size = draft.region.root, draft.region.size
    obstacle = find_obstacle(source, title, content, size, is_post=draft.is_thread or bool(published))
    if fuller := find_fuller_content(draft, schema, obstacle):
        content, size, obstacle = fuller, Sizes(fuller)[fuller], None

    has_content = not obstacle and size.text >= THIN
    if redirect and (redirect.is_immediate or not has_content):
        onward: str | None = redirect.url
    else:
        onward = None if has_content else find_sole_frame(source, url, base_url, obstacle)

    paywall = describe_paywall(source, schema, size.text) if draft.is_dated and not obstacle else None
    loss = None if fuller else describe_loss(draft, hidden, frame_text, is_full=mode == "full")
    del draft  # its measure of every element would add to the memory that rendering takes
    if mode == "full" or not size.text:  # a page that is all navigation is still worth reading
        whole = visible_body(parse(source)).body
        content = max(whole, fuller or whole, key=text_length)

    text, anchors = render(content, mode, base_url)
    excess_chars = max(0, len(text) - MAX_TEXT_CHARS)
    cut = describe_cut(len(source), cut_chars) or describe_cut(MAX_TEXT_CHARS, excess_chars)
    return Extracted(
        title,
        text[:MAX_TEXT_CHARS],
        truncated=bool(cut_chars or excess_chars),
        warning=cut or paywall or loss,
        published=published,
        updated=updated,
        author=author,
        obstacle=obstacle,
        redirect=onward,
        links=links,
        anchors={name: offset for name, offset in anchors.items() if offset < MAX_TEXT_CHARS},
    )


def _title(document: Document) -> str:
    for tag in ("title", "h1"):
        if (element := document.find(tag)) and (words := strip_invisible(element.text).split()):
            return " ".join(words)
    return ""
