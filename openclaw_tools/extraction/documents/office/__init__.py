"""Word, Excel and PowerPoint files, their OpenDocument twins, RTF and EPUB. This runs in a child process.

Each becomes HTML, which is then written as a web page's content is. The stages:

1. `archives`: a ZIP is unpacked within limits, without its pictures.
2. `word`, `sheets` and `open_formats` rewrite what the libraries would lose, or show though it is hidden.
3. office-oxide makes HTML of Microsoft's formats, and anydoc, through `blocks`, of the others.
4. `sheets` replaces a workbook's tables, whose number formats office-oxide misreads.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import anydoc
import office_oxide

from openclaw_tools.extraction.documents.markup import render_markup
from openclaw_tools.extraction.documents.office import open_formats, sheets, word
from openclaw_tools.extraction.documents.office.archives import DAMAGED, Parts, pack, unpack
from openclaw_tools.extraction.documents.office.blocks import document_html
from openclaw_tools.extraction.result import Extracted, Mode, UnreadableDocument

MAX_BLOCKS = 200_000

_ENCRYPTED = "The document is encrypted and needs a password. Look for an unprotected copy."
_NO_DOCUMENT = "The address serves binary content, not a page or a document. Try another source."
_CUT = f"Only the first {MAX_BLOCKS:,} paragraphs and cells of the document were read."

_SECTION_BREAK = "\n<hr />\n"
_FONT = re.compile(r"<span\b[^>]*>|</span>")
_CELL_PARAGRAPH = re.compile(r"(<t[dh]\b[^>]*>)<p>([^<]*)</p>(?=</t[dh]>)")
_BLOCK = re.compile(r"<(?:p|td|th)\b")
_NOTES = '<aside class="speaker-notes">'
_HIDDEN_SLIDE = re.compile(rb"""<((?:\w+:)?sld)\s[^>]*\bshow=["'](?:0|false)["'][^>]*>""")


@dataclass
class _Converted:
    format: str
    title: str
    html: str
    warnings: list[str] = field(default_factory=list)


def read_office(data: bytes, url: str, mode: Mode) -> tuple[str, Extracted]:
    """Return a file's format, and its title and text without its hidden text, sheets and slides.

    Raises:
        UnreadableDocument: The file is damaged, encrypted, too large or of another kind.
    """
    try:
        converted = _convert_archive(data) if data.startswith(b"PK") else _convert_binary(data)
    except (anydoc.ConvertError, office_oxide.OfficeOxideError) as error:
        raise UnreadableDocument(_ENCRYPTED if "encrypted" in str(error) else DAMAGED) from None
    html, warnings = converted.html, converted.warnings
    if sheets.OMISSION.search(html):
        warnings.append(sheets.CUT)
    if excess := next(islice(_BLOCK.finditer(html), MAX_BLOCKS, None), None):
        html = html[: excess.start()]
        warnings.append(_CUT)
    text = word.finish_clauses(render_markup(html, url, mode))
    is_cut = _CUT in warnings or sheets.CUT in warnings
    warning = " ".join(dict.fromkeys(warnings)) or None
    return converted.format, Extracted(word.finish_clauses(converted.title), text, is_cut, warning=warning)


def _convert_archive(data: bytes) -> _Converted:
    parts, is_cut = unpack(data)
    match anydoc.format_from_bytes(pack(parts)):
        case "epub":
            return _Converted("epub", *open_formats.read_epub(parts))
        case "odt" | "ods" | "odp" as format:
            title = open_formats.prepare_odf(parts)
            return _Converted(format, title, _by_anydoc(pack(parts), format))
        case "docx":
            word.spell_out(parts)
            return _by_oxide(pack(parts), "docx")
        case "pptx":
            _empty_hidden_slides(parts)
            return _by_oxide(pack(parts), "pptx")
        case "xlsx":
            sheets.show_hidden_cells(parts)
            sheets.mend_formats(parts)
            sheets.drop_placeholders(parts)
            converted = _by_oxide(pack(parts), "xlsx")
            converted.warnings += [sheets.CUT] * is_cut + sheets.unsaved_formulas(parts)
            return converted
    raise UnreadableDocument(_NO_DOCUMENT)


def _convert_binary(data: bytes) -> _Converted:
    format = anydoc.format_from_bytes(data)
    if format == "rtf":
        return _Converted(format, "", _by_anydoc(open_formats.prepare_rtf(data), format))
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableDocument(_ENCRYPTED)
    # office-oxide tells the three old formats apart itself, and reads older files than anydoc knows.
    for guess in ("xls", "doc"):
        try:
            return _by_oxide(data, guess)
        except office_oxide.OfficeOxideError:
            if format:
                raise
    raise UnreadableDocument(_NO_DOCUMENT)


def _by_anydoc(data: bytes, format: Literal["odt", "ods", "odp", "rtf"]) -> str:
    return open_formats.with_scripts(document_html(anydoc.to_document(data, format)))


def _by_oxide(data: bytes, format: Literal["docx", "xlsx", "pptx", "doc", "xls"]) -> _Converted:
    with office_oxide.Document.from_bytes(data, format) as document:
        found, html = document.format, _plain(document.to_html())
        outline = json.loads(document.to_ir_json(), object_hook=_without_content)
    sections = _shown_sections(html, outline["sections"])
    if found in ("xls", "xlsx"):
        sections = sheets.with_true_values(sections, data)
    return _Converted(found, outline["metadata"].get("title") or "", _SECTION_BREAK.join(sections))


def _without_content(node: dict[str, Any]) -> dict[str, Any] | None:
    """Keep only the file's and its sections' properties. All the cells of a sheet would not fit in memory."""
    return None if "type" in node or "content" in node else node


def _shown_sections(html: str, sections: list[dict[str, Any]]) -> list[str]:
    """Return the HTML of each sheet or slide that is not hidden."""
    parts = html.split(_SECTION_BREAK)
    if len(parts) == len(sections):
        return [part for part, section in zip(parts, sections, strict=True) if not section.get("hidden")]
    hidden = {section.get("title") for section in sections if section.get("hidden")}
    return [part for part in parts if sheets.name_of(part) not in hidden]


def _empty_hidden_slides(parts: Parts) -> None:
    """Blank slides leave no mark in the library's HTML, so the hidden ones could not be counted there."""
    for name, content in list(parts.items()):
        if root := _HIDDEN_SLIDE.search(content):
            parts[name] = b"%s</%s>" % (root[0], root[1])
            folder, _, file = name.rpartition("/")
            parts.pop(f"{folder}/_rels/{file}.rels", None)  # its notes and comments


def _plain(html: str) -> str:
    """Drop the wrappers that only set a font, which would triple the size of the tree."""
    html = _CELL_PARAGRAPH.sub(r"\1\2", _FONT.sub("", html))
    return html.replace(_NOTES, f"{_NOTES}<p>Speaker notes:</p>")
