"""The text layer of a PDF. PDFium is neither thread-safe nor bounded, so this runs in a child process."""

import time
from contextlib import closing, suppress
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.extraction.documents.pdf_layout import lay_out
from openclaw_tools.extraction.documents.pdf_runs import TextLayer
from openclaw_tools.extraction.result import MAX_TEXT_CHARS, Extracted, Mode, UnreadableDocument

MAX_PAGES = 2_000
MAX_CPU_SECONDS = 10.0

_ENCRYPTION_ERRORS = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_ENCRYPTED = "The PDF is encrypted and needs a password. Look for an unprotected copy or an HTML version."
_DAMAGED = "The PDF is damaged or incomplete. Look for another copy or an HTML version."
_SCAN = "The PDF has no text layer: it is a scan, or holds only pictures, and no OCR is run."
_MAX_STAMP_CHARS = 100  # a scanner's name, or a page number
_MIN_SCAN_AREA = 0.7
_MIN_SCANNED_SHARE = 0.2


class _Page(NamedTuple):
    number: int
    text: str
    is_scan: bool


def read_pdf(data: bytes, mode: Mode = "markdown") -> Extracted:
    """Return a PDF's title and text. If it has several pages, each starts with its number.

    `truncated` is set if a page was unreadable, or the limit on pages, time or text was reached.

    Raises:
        UnreadableDocument: The file is encrypted or damaged.
    """
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            title, total, pages = _title(document), len(document), _read_pages(document)
    except pypdfium2.PdfiumError as error:
        cause = _ENCRYPTED if error.err_code in _ENCRYPTION_ERRORS else _DAMAGED
        raise UnreadableDocument(cause) from error
    if not pages:
        raise UnreadableDocument(_DAMAGED)
    if not any(page.text for page in pages):
        return Extracted(title, "", obstacle=Obstacle(Cause.SCAN, _SCAN))
    text, anchors = _join(pages, mode) if total > 1 else (pages[0].text, {})
    return Extracted(title, text, len(pages) < total, warning=_shortfall(pages, total), anchors=anchors)


def _read_pages(document: pypdfium2.PdfDocument) -> list[_Page]:
    deadline = time.process_time() + MAX_CPU_SECONDS
    pages: list[_Page] = []
    chars = 0
    for index in range(min(len(document), MAX_PAGES)):
        with suppress(pypdfium2.PdfiumError):  # the other pages are still worth having
            pages.append(_read_page(document, index))
            chars += len(pages[-1].text)
        if chars > MAX_TEXT_CHARS or time.process_time() >= deadline:
            break
    return pages


def _read_page(document: pypdfium2.PdfDocument, index: int) -> _Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as layer:
        text = strip_invisible(lay_out(TextLayer(layer))).strip()
        return _Page(index + 1, text, len(text) <= _MAX_STAMP_CHARS and _is_one_picture(page))


def _is_one_picture(page: pypdfium2.PdfPage) -> bool:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area >= _MIN_SCAN_AREA * width * height)


def _join(pages: list[_Page], mode: Mode) -> tuple[str, dict[str, int]]:
    """In Markdown the number is a heading, so that a passage is returned under it."""
    parts, anchors, offset = [], {}, 0
    for page in pages:
        marker = f"## Page {page.number}" if mode == "markdown" else f"[Page {page.number}]"
        parts.append(f"{marker}\n\n{page.text}".rstrip())
        anchors[f"page={page.number}"] = offset
        offset += len(parts[-1]) + 2
    return "\n\n".join(parts), anchors


def _shortfall(pages: list[_Page], total: int) -> str | None:
    sentences = []
    if len(pages) < total:
        sentences.append(f"Only {len(pages):,} of the PDF's {total:,} pages could be read.")
    scans = sum(page.is_scan for page in pages)
    if scans >= _MIN_SCANNED_SHARE * len(pages):
        sentences.append(f"Pages that are a scan or a picture have no text to read: {scans:,} of {total:,}.")
    return " ".join(sentences) or None


def _title(document: pypdfium2.PdfDocument) -> str:
    try:
        title = document.get_metadata_value("Title")
    except UnicodeDecodeError:
        return ""
    return " ".join(strip_invisible(title).split())
