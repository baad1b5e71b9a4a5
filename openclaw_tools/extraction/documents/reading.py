"""A downloaded document, and the reader for each format. A reader is imported when it is first needed."""

import sys
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from openclaw_tools.common.invisible import strip_terminal_codes
from openclaw_tools.extraction.result import MAX_TEXT_CHARS, Extracted, Mode, UnreadableDocument

Format = Literal["html", "text", "markdown", "json", "feed", "notebook", "pdf", "office"]
"""What a reply seems to be. "office" is any archive or binary file that may be a document."""

BINARY_FORMATS = ("pdf", "office")

_NO_EXTRA = (
    "Reading Word, Excel, PowerPoint, OpenDocument, RTF and EPUB files needs the documents extra. "
    'Install "openclaw-tools[documents]", or look for a PDF or an HTML version.'
)

# Up to these sizes a reader in pure Python takes a moment, so it does no harm that a thread cannot be killed.
_MAX_THREAD_BYTES = {"markdown": 20_000, "feed": 100_000, "notebook": 20_000, "json": 500_000}
_MAX_THREAD_CELLS = 50_000


class ParsedDocument(NamedTuple):
    """A document's content, and the format that it proved to have: "docx", or "text" for bad JSON."""

    format: str
    content: Extracted


@dataclass(frozen=True)
class RawDocument:
    """The bytes of a document, and how to read them.

    Attributes:
        url: Where it came from, to make its links absolute.
        charset: The charset of the Content-Type header.
        refresh: The value of the Refresh header.
        with_links: Whether a web page's links are wanted too.
    """

    data: bytes = field(repr=False)
    format: Format
    url: str
    mode: Mode = "markdown"
    charset: str | None = None
    refresh: str | None = None
    with_links: bool = False

    @property
    def needs_child(self) -> bool:
        """Whether its reader could take so much time or memory that it must run in a child process."""
        return self.format in BINARY_FORMATS or (self._is_costly() and can_start_python())

    def _is_costly(self) -> bool:
        data = self.data
        if self.format not in _MAX_THREAD_BYTES:
            return False
        if self.format == "markdown" and self.mode != "text" and b"<" not in data and b"]:" not in data:
            return False  # it hides nothing, and is not parsed
        if len(data) > _MAX_THREAD_BYTES[self.format]:
            return True
        # Rendering fills up the short rows of a Markdown table, so a few bytes can make many cells.
        lines = sum(map(data.count, (b"\n", b"\r", b"\\n")))
        return self.mode == "text" and data.count(b"|") * lines > _MAX_THREAD_CELLS

    def read(self) -> ParsedDocument:
        """Read it in this process. Raises `UnreadableDocument` for a binary file that cannot be opened."""
        if self.format == "html":
            from openclaw_tools.extraction.html.page import extract

            page = extract(
                self.data,
                url=self.url,
                mode=self.mode,
                encoding=self.charset,
                refresh=self.refresh,
                with_links=self.with_links,
            )
            return ParsedDocument("html", page)
        if self.format in BINARY_FORMATS:
            format, binary = self._read_binary()
            return ParsedDocument(format, _within_limit(binary))
        from openclaw_tools.extraction.decoding import decode

        text = decode(self.data, self.charset)
        if content := self._read_text(text):
            return ParsedDocument(self.format, _within_limit(content))
        return ParsedDocument("text", _within_limit(Extracted("", strip_terminal_codes(text))))

    def _read_binary(self) -> tuple[str, Extracted]:
        if self.format == "pdf":
            from openclaw_tools.extraction.documents.pdf import read_pdf

            return "pdf", read_pdf(self.data, self.mode)
        try:
            from openclaw_tools.extraction.documents.office import read_office
        except ImportError:
            raise UnreadableDocument(_NO_EXTRA) from None
        return read_office(self.data, self.url, self.mode)

    def _read_text(self, text: str) -> Extracted | None:
        match self.format:
            case "markdown":
                from openclaw_tools.extraction.documents.markdown import read_markdown

                return read_markdown(text, self.mode)
            case "feed":
                from openclaw_tools.extraction.documents.feeds import read_feed

                return read_feed(text, self.url, self.mode)
            case "notebook":
                from openclaw_tools.extraction.documents.notebooks import read_notebook

                return read_notebook(text, self.mode)
            case "json":
                from openclaw_tools.extraction.documents.json_layout import indent

                indented = indent(text)
                return Extracted("", indented) if indented else None
        return None


def can_start_python() -> bool:
    """In a frozen application `sys.executable` is the application itself."""
    is_frozen = getattr(sys, "frozen", False) or "__compiled__" in globals()  # the latter is Nuitka's mark
    return bool(sys.executable) and not is_frozen


def _within_limit(content: Extracted) -> Extracted:
    if len(content.text) <= MAX_TEXT_CHARS:
        return content
    warning = f"Only the first {MAX_TEXT_CHARS:,} characters of the document were kept."
    return replace(content, text=content.text[:MAX_TEXT_CHARS], truncated=True, warning=warning)
