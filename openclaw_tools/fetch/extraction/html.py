"""From an HTML page to its title and main content."""

from typing import Literal

import turbohtml
from turbohtml import Document

from openclaw_tools.fetch.extraction.code import flatten_code_blocks
from openclaw_tools.fetch.extraction.hidden import remove_hidden, strip_invisible
from openclaw_tools.fetch.extraction.rendering import render_markdown, render_text
from openclaw_tools.fetch.extraction.result import MAX_TEXT_CHARS, Extracted
from openclaw_tools.fetch.extraction.selection import select_content


def extract(
    html: str | bytes,
    *,
    url: str,
    mode: Literal["markdown", "text"] = "markdown",
    encoding: str | None = None,
) -> Extracted:
    """Return the title and main content of a page, without navigation, boilerplate or hidden text.

    Args:
        html: The page. Bytes are decoded as in a browser: by BOM, then `encoding`, then `<meta>`.
        url: Where the page came from, to make its links absolute.
        mode: "markdown" keeps headings, links, tables and code fences; "text" has no markup.
        encoding: The charset of the Content-Type header. An unknown label is ignored.
    """
    if mode not in ("markdown", "text"):
        raise ValueError(f"mode must be 'markdown' or 'text', not {mode!r}")
    document = _parse(html, encoding)
    base_url = document.base_url(url)
    remove_hidden(document)
    title = _title(document)
    body = document.find("body")
    if body is None:
        return Extracted(title, "")
    flatten_code_blocks(body)
    content = select_content(body)
    text = render_markdown(content, base_url) if mode == "markdown" else render_text(content)
    text = strip_invisible(text).strip("\n") if strip_invisible(text).strip() else ""
    return Extracted(title, text[:MAX_TEXT_CHARS], truncated=len(text) > MAX_TEXT_CHARS)


def _parse(html: str | bytes, encoding: str | None) -> Document:
    try:
        return turbohtml.parse(html, encoding=encoding, positions=False, detect_encoding=True)
    except (LookupError, ValueError):  # a server may send anything as its charset
        return turbohtml.parse(html, positions=False, detect_encoding=True)


def _title(document: Document) -> str:
    for tag in ("title", "h1"):
        if (element := document.find(tag)) and (words := strip_invisible(element.text).split()):
            return " ".join(words)
    return ""
