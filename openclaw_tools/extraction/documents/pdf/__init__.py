"""The text of a PDF, with its structure.

PDFium is neither thread-safe nor bounded, so this runs in a child process. The stages, each a module:

1. `runs`: the characters of a page, with their places and fonts.
2. `rules`: its ruling lines.
3. `lines`: its runs as lines, cut into spans at gaps and rules.
4. `forms`: the values of its form fields.
5. `margins`: running headers, footers and page numbers are dropped.
6. `blocks`: ruled tables (`grids`), reading order (`columns`), other `tables`, and paragraphs.
7. `headings`: by the outline, or else by their fonts.
8. `writing`: Markdown or plain text, with broken words mended.
"""

import time
from contextlib import closing, suppress

import pypdfium2  # type: ignore[import-untyped]

from openclaw_tools.common.invisible import strip_invisible
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.extraction.documents.pdf.blocks import body_style, find_blocks, repeat_headers
from openclaw_tools.extraction.documents.pdf.forms import add_fields
from openclaw_tools.extraction.documents.pdf.headings import mark_headings, read_outline
from openclaw_tools.extraction.documents.pdf.layout import Body, PdfPage, upright
from openclaw_tools.extraction.documents.pdf.lines import main_direction, read_lines
from openclaw_tools.extraction.documents.pdf.margins import drop_line_numbers, drop_running_text
from openclaw_tools.extraction.documents.pdf.rules import read_rules
from openclaw_tools.extraction.documents.pdf.runs import TextLayer
from openclaw_tools.extraction.documents.pdf.writing import write_pages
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


def read_pdf(data: bytes, mode: Mode = "markdown") -> Extracted:
    """Return a PDF's title and text. If it has several pages, each starts with its number.

    `truncated` is set if a page was unreadable, or the limit on pages, time or text was reached.

    Raises:
        UnreadableDocument: The file is encrypted or damaged.
    """
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            document.init_forms()
            title, total, outline = _title(document), len(document), read_outline(document)
            pages = _read_pages(document)
    except pypdfium2.PdfiumError as error:
        cause = _ENCRYPTED if error.err_code in _ENCRYPTION_ERRORS else _DAMAGED
        raise UnreadableDocument(cause) from error
    if not pages:
        raise UnreadableDocument(_DAMAGED)
    if not any(page.lines for page in pages):
        return Extracted(title, "", obstacle=Obstacle(Cause.SCAN, _SCAN))
    body = body_style(pages)
    drop_running_text(pages, body)
    pages = _with_blocks(pages, body)
    repeat_headers(pages)
    mark_headings(pages, outline, body)
    texts = write_pages(pages, body, mode)
    text, anchors = _join(pages, texts) if total > 1 else (texts[0], {})
    return Extracted(title, text, len(pages) < total, warning=_shortfall(pages, total), anchors=anchors)


def _read_pages(document: pypdfium2.PdfDocument) -> list[PdfPage]:
    deadline = time.process_time() + MAX_CPU_SECONDS
    pages: list[PdfPage] = []
    chars = 0
    for index in range(min(len(document), MAX_PAGES)):
        with suppress(pypdfium2.PdfiumError):  # the other pages are still worth having
            pages.append(_read_page(document, index))
            chars += sum(len(line.text) for line in pages[-1].lines)
        if chars > MAX_TEXT_CHARS or time.process_time() >= deadline:
            break
    return pages


def _read_page(document: pypdfium2.PdfDocument, index: int) -> PdfPage:
    with closing(document[index]) as page, closing(page.get_textpage()) as characters:
        layer = TextLayer(characters)
        runs = list(layer.runs())
        direction = main_direction(runs)
        rules = read_rules(page, direction)
        lines = read_lines(layer, runs, direction, rules.vertical)
        if page.formenv:
            add_fields(lines, page, direction)
        left, bottom, right, top = page.get_bbox()
        bottom, top = sorted(upright(x, y, direction)[1] for x, y in ((left, bottom), (right, top)))
        is_scan = sum(len(line.text) for line in lines) <= _MAX_STAMP_CHARS and _is_one_picture(page)
        return PdfPage(index + 1, lines, rules, bottom, top, is_scan)


def _with_blocks(pages: list[PdfPage], body: Body) -> list[PdfPage]:
    """Lay out as many pages as there is time for."""
    deadline = time.process_time() + MAX_CPU_SECONDS / 2
    for count, page in enumerate(pages, 1):
        drop_line_numbers(page)
        page.blocks = find_blocks(page, body)
        if time.process_time() >= deadline:
            return pages[:count]
    return pages


def _is_one_picture(page: pypdfium2.PdfPage) -> bool:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area >= _MIN_SCAN_AREA * width * height)


def _join(pages: list[PdfPage], texts: list[str]) -> tuple[str, dict[str, int]]:
    """Start each page with its number. That is no heading, so a section runs on over pages."""
    parts, anchors, offset = [], {}, 0
    for page, text in zip(pages, texts, strict=True):
        parts.append(f"[Page {page.number}]\n\n{text}".rstrip())
        anchors[f"page={page.number}"] = offset
        offset += len(parts[-1]) + 2
    return "\n\n".join(parts), anchors


def _shortfall(pages: list[PdfPage], total: int) -> str | None:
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
