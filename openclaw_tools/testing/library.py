"""The sandbox's pages, and a ranked search over them."""

import html
import re
import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.extraction.decoding import decode
from openclaw_tools.providers.kit.request import today

HOST = "sandbox.example"

_MEDIA_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".md": "text/markdown",
    ".rst": "text/plain",
    ".txt": "text/plain",
}
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # Chinese and Japanese, indexed by character
_UNDERLINED = re.compile(r"(.+)\n([*=~^-])\2{2,}")


@dataclass(frozen=True)
class Page:
    """A search hit, as a fake vendor is given it."""

    url: str
    title: str
    snippet: str
    published: str


@dataclass(frozen=True)
class Document:
    page: Page
    body: bytes
    media_type: str


class Library:
    def __init__(self, folder: Path | None) -> None:
        self.documents = {d.page.url: d for d in (_folder(folder) if folder else _language_reference())}
        if not self.documents:
            raise ConfigError(f"The sandbox found no {', '.join(_MEDIA_TYPES)} files in {folder}.")
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text, characters, tokenize=porter)"
        )
        pages = (document.page for document in self.documents.values())
        self._index.executemany(
            "INSERT INTO pages VALUES (?, ?, ?, ?)",
            [(p.url, p.title, p.snippet, " ".join(_UNSPACED.findall(p.snippet))) for p in pages],
        )

    def search(self, query: str, count: int) -> list[Page]:
        """Like a web engine, it always finds something: the first pages, if no word matches."""
        words = (
            " OR ".join(f'"{word}"' for word in re.findall(r"\w+", _UNSPACED.sub(r" \g<0> ", query))[:64])
            or '""'
        )
        ranked = self._index.execute(
            "SELECT url, snippet(pages, 2, '', '', '…', 40) FROM pages WHERE pages MATCH ?"
            " ORDER BY bm25(pages, 0, 5, 1) LIMIT ?",
            (words, count),
        ).fetchall() or [(url, d.page.snippet[:240]) for url, d in list(self.documents.items())[:count]]
        pages = ((self.documents[url].page, snippet) for url, snippet in ranked)
        return [
            replace(page, title=f"{page.title} [sandbox]", snippet=" ".join(snippet.split()))
            for page, snippet in pages
        ]

    def contents(self, folder: str) -> str | None:
        """A page of links to the documents under an address that ends in a slash, for a crawl to start at."""
        pages = [
            d.page for url, d in self.documents.items() if folder.endswith("/") and url.startswith(folder)
        ]
        links = "".join(f'<li><a href="{page.url}">{html.escape(page.title)}</a></li>' for page in pages)
        return f"<!doctype html><title>Contents</title><h1>Contents</h1><ul>{links}</ul>" if pages else None


def _document(path: str, title: str, text: str, body: bytes, media_type: str) -> Document:
    made_up_date = today() - timedelta(zlib.crc32(path.encode()) % 400)
    return Document(Page(f"https://{HOST}/{quote(path)}", title, text, str(made_up_date)), body, media_type)


def _language_reference() -> Iterator[Document]:
    from pydoc_data.topics import topics

    for name, text in topics.items():
        title = text.partition("\n")[0].strip()[:80]
        body = "".join(map(_block_as_html, text.split("\n\n")))
        notice = "<p>This page is from the offline sandbox of openclaw-tools, not from the web.</p>"
        page = f"<!doctype html><title>{html.escape(title)}</title><main>{body}{notice}</main>"
        yield _document(f"python/{name}", title, _UNDERLINED.sub(r"\1.", text), page.encode(), "text/html")


def _block_as_html(block: str) -> str:
    if heading := _UNDERLINED.fullmatch(block.strip()):
        tag, block = ("h1" if heading[2] == "*" else "h2"), heading[1]
        anchor = "-".join(re.findall(r"\w+", block.lower()))
        return f'<{tag} id="{anchor}">{html.escape(block)}</{tag}>'
    tag = "pre" if block.startswith("   ") else "p"
    return f"<{tag}>{html.escape(block)}</{tag}>"


def _folder(folder: Path) -> Iterator[Document]:
    for file in sorted(folder.rglob("*")):
        if not (media_type := _MEDIA_TYPES.get(file.suffix.lower())) or not file.is_file():
            continue
        body, path = file.read_bytes(), file.relative_to(folder).as_posix()
        if media_type == "text/html":
            from openclaw_tools.extraction.html.page import extract

            page = extract(body, url=f"https://{HOST}/", mode="text")
            title, text = page.title, page.text
        else:
            text = decode(body)
            title = text.strip().partition("\n")[0].strip("# \r")[:80]
        yield _document(path, title or file.stem, text, body, media_type)
