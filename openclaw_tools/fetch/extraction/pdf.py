"""The text layer of a PDF."""

import os
import threading
import time
from contextlib import closing

import pypdfium2  # type: ignore[import-untyped]

from openclaw_tools.fetch.extraction.hidden import strip_invisible
from openclaw_tools.fetch.extraction.result import MAX_TEXT_CHARS, Extracted, UnreadableDocument

MAX_PAGES = 2_000
MAX_SECONDS = 10.0

_ENCRYPTION_ERRORS = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_ENCRYPTED = "The PDF is encrypted and needs a password. Look for an unprotected copy or an HTML version."
_DAMAGED = "The PDF is damaged or incomplete. Look for another copy or an HTML version."
# PDFium's mark for a hyphen that it found breaking a word across lines.
_LINE_END_HYPHEN = "\ufffe"

# PDFium is not thread-safe. A fork waits for the lock, so a child never inherits a call in progress.
_pdfium_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pdfium_lock.acquire, after_in_parent=_pdfium_lock.release, after_in_child=_pdfium_lock.release
    )


def extract_pdf(data: bytes) -> Extracted:
    """Return a PDF's title and text; a scan without a text layer has none.

    `truncated` is set if a page was unreadable, or the limit on pages, time or text was reached.

    Raises:
        UnreadableDocument: The file is encrypted or damaged.
    """
    with _pdfium_lock:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                return _read(document)
        except pypdfium2.PdfiumError as error:
            cause = _ENCRYPTED if error.err_code in _ENCRYPTION_ERRORS else _DAMAGED
            raise UnreadableDocument(cause) from error


def _read(document: pypdfium2.PdfDocument) -> Extracted:
    deadline = time.monotonic() + MAX_SECONDS
    pages: list[str] = []
    chars = 0
    for index in range(min(len(document), MAX_PAGES)):
        try:
            pages.append(_page_text(document, index))
        except pypdfium2.PdfiumError:
            pass  # the other pages are still worth having
        else:
            chars += len(pages[-1])
        if chars > MAX_TEXT_CHARS or time.monotonic() >= deadline:
            break
    if not pages:
        raise UnreadableDocument(_DAMAGED)
    text = "\n\n".join(filter(None, pages))
    truncated = len(pages) < len(document) or len(text) > MAX_TEXT_CHARS
    return Extracted(_title(document), text[:MAX_TEXT_CHARS], truncated)


def _page_text(document: pypdfium2.PdfDocument, index: int) -> str:
    # Closed here, under the lock: the garbage collector would do it from any thread.
    with closing(document[index]) as page, closing(page.get_textpage()) as layer:
        text = layer.get_text_range()
    return strip_invisible(text.replace("\r\n", "\n").replace(_LINE_END_HYPHEN, "")).strip()


def _title(document: pypdfium2.PdfDocument) -> str:
    try:
        title = document.get_metadata_value("Title")
    except UnicodeDecodeError:
        return ""
    return " ".join(strip_invisible(title).split())
