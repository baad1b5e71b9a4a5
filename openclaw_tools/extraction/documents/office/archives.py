"""The ZIP archive that an Office file, an OpenDocument file or an EPUB is, as parts that can be rewritten."""

import re
import zlib
from io import BytesIO
from itertools import islice
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, ZipInfo

from openclaw_tools.common.shares import fair_limit
from openclaw_tools.extraction.result import UnreadableDocument

MAX_XML_BYTES = 20_000_000
MAX_BULK_BYTES = 100_000_000  # of a workbook's strings, and of embedded files
MAX_ROWS = 10_000
MAX_CELLS = 200_000

DAMAGED = "The document is damaged, incomplete or encrypted. Look for another copy or an HTML version."
_TOO_LARGE = "The document unpacks to more than {:,} bytes. Look for a smaller one, or a CSV."

SHEET = re.compile(r"xl/worksheets/[^/]+\.xml", re.IGNORECASE)
_BULK = re.compile(
    r"xl/(?:sharedStrings\.|externalLinks/|worksheets/[^/]+\.bin)|\w+/embeddings/", re.IGNORECASE
)
_UNREAD = re.compile(r"xl/(?:calcChain|pivotCache/)", re.IGNORECASE)
_TEXT = re.compile(r"mimetype|xl/[^/]+\.bin|.*\.(?:xml|rels|vml|opf|css|x?html?)", re.IGNORECASE)
_STUB_BYTES = 64  # enough to tell a picture's kind, so that its description is kept
_TAIL_BYTES = 1_000_000
_CELL = re.compile(rb"<(?:\w+:)?c[\s>]")
_ROW = re.compile(rb"<(?:\w+:)?row[\s>]")
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
# A row or a cell with no `r` takes its place from the one before it, which must then stay.
_EMPTY_ROW = re.compile(rb"<row r=[^>]*(?:/>|></row>)(?=<row r=|</sheetData>)")
_EMPTY_CELL = re.compile(rb"<c r=[^>]*/>(?=<c r=|</row>)")
_DATA_END = re.compile(rb"</(?:\w+:)?sheetData>")

Parts = dict[str, bytes]


def unpack(data: bytes) -> tuple[Parts, bool]:
    """Return the parts by name, and whether a sheet was cut."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            # Some writers put backslashes in the names.
            members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
            sheets = {name: member for name, member in members.items() if SHEET.fullmatch(name)}
            others = {name: member for name, member in members.items() if name not in sheets}
            parts, is_cut = _read_sheets(archive, sheets)
            return _read_parts(archive, others) | parts, is_cut
    except (BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UnreadableDocument(DAMAGED) from None


def pack(parts: Parts) -> bytes:
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parse_xml(content: bytes) -> ElementTree.Element:
    """Parse a part, so that `ElementTree.tostring` writes it with the prefixes that the libraries expect."""
    try:
        events = ElementTree.iterparse(BytesIO(content), ["start-ns"])
        for _, (prefix, uri) in events:
            if prefix and not re.fullmatch(r"ns\d+", prefix):  # these are ElementTree's own
                ElementTree.register_namespace(prefix, uri)
    except ElementTree.ParseError:
        raise UnreadableDocument(DAMAGED) from None
    return events.root  # type: ignore[attr-defined,no-any-return]


def _read_parts(archive: ZipFile, members: dict[str, ZipInfo]) -> Parts:
    members = {name: member for name, member in members.items() if not _UNREAD.match(name)}
    bulk = {name for name in members if _BULK.match(name)}
    texts = {name for name in members if _TEXT.fullmatch(name)} - bulk
    for names, limit in ((texts, MAX_XML_BYTES), (bulk, MAX_BULK_BYTES)):
        if sum(members[name].file_size for name in names) > limit:
            raise UnreadableDocument(_TOO_LARGE.format(limit))
    return {
        name: _head(archive, member, member.file_size if name in texts or name in bulk else _STUB_BYTES)
        for name, member in members.items()
    }


def _read_sheets(archive: ZipFile, members: dict[str, ZipInfo]) -> tuple[Parts, bool]:
    """Read the top of each sheet. They share the limits, so that a long one hides none after it."""
    max_bytes = fair_limit([member.file_size for member in members.values()], MAX_XML_BYTES)
    tops = {name: _EMPTY_CELL.sub(b"", _head(archive, member, max_bytes)) for name, member in members.items()}
    tops = {name: _EMPTY_ROW.sub(b"", top) for name, top in tops.items()}  # styled far past the last value
    stops = {name: _place_of(_ROW, MAX_ROWS, top) for name, top in tops.items()}
    max_cells = fair_limit([len(_CELL.findall(top, 0, stops[name])) for name, top in tops.items()], MAX_CELLS)
    is_cut = False
    for name, top in tops.items():
        stop = min(stops[name], _place_of(_CELL, max_cells, top))
        if stop < len(top) or members[name].file_size > max_bytes:
            end = max((row.end() for row in _ROW_END.finditer(top, 0, stop)), default=0)
            if not end:
                raise UnreadableDocument(_TOO_LARGE.format(MAX_XML_BYTES))
            tops[name], is_cut = top[:end] + _tail(archive, members[name]), True
    return tops, is_cut


def _place_of(tag: re.Pattern[bytes], count: int, xml: bytes) -> int:
    """Return where the first tag past this count begins, or else the end."""
    excess = next(islice(tag.finditer(xml), count, None), None)
    return excess.start() if excess else len(xml)


def _head(archive: ZipFile, member: ZipInfo, size: int) -> bytes:
    with archive.open(member) as file:
        return file.read(size)


def _tail(archive: ZipFile, member: ZipInfo) -> bytes:
    """Return what follows a sheet's rows: its merged cells and its links."""
    with archive.open(member) as file:
        file.seek(max(member.file_size - _TAIL_BYTES, 0))
        tail = file.read()
    end = _DATA_END.search(tail)
    return tail[end.start() :] if end else b"</sheetData></worksheet>"
