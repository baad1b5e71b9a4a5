"""A PDF's blocks as Markdown or plain text."""

import re
from collections.abc import Callable
from itertools import pairwise

from openclaw_tools.extraction.documents.pdf.blocks import ITEM, had_room
from openclaw_tools.extraction.documents.pdf.layout import (
    LINE_END_HYPHEN,
    Body,
    Line,
    Paragraph,
    PdfPage,
    Table,
    space_between,
)
from openclaw_tools.extraction.markdown import fenced
from openclaw_tools.extraction.result import Mode
from openclaw_tools.extraction.tables import write_table

_MIN_WRAPPED_WIDTH = 10  # in ems; shorter lines are an address or a list
_MIN_SURE_WIDTH = 20
_MAX_INDENT = 40
_MIN_WORD_CHARS = 3

# What would open a heading, a code block, a table or a page, or underline the line above.
_MARKUP = re.compile(r"^(?=#{1,6}(?:\s|$)|```|~~~|\||\[Page \d+\]$|(?:=+|-+)$)", re.MULTILINE)
_PAGE_MARKER = re.compile(r"^(?=\[Page \d+\]$)", re.MULTILINE)
_LEADER = re.compile(r"\.(?: ?\.){4,}")
_OPEN_RANGE = re.compile(r"[^\W\d] \d+[-–]$")
_BROKEN_WORD = re.compile(rf"{LINE_END_HYPHEN}(\w*)")
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"


def write_pages(pages: list[PdfPage], body: Body, mode: Mode) -> list[str]:
    """Return the text of each page."""
    texts = ["\n\n".join(_block(block, body, mode) for block in page.blocks) for page in pages]
    mend = _hyphen_mender(texts)
    return [mend(text) for text in texts]


def _block(block: Paragraph | Table, body: Body, mode: Mode) -> str:
    if isinstance(block, Table):
        return write_table(block.rows, mode=mode)
    is_code = not (block.level or body.font.is_monospaced) and all(
        line.font.is_monospaced for line in block.lines
    )
    text = block.text if block.level else _listing(block.lines) if is_code else _prose(block.lines)
    if mode == "text" or is_code:
        text = _PAGE_MARKER.sub(r"\\", text)
        return text if mode == "text" else fenced(text)
    return f"{'#' * block.level} {text}" if block.level else _MARKUP.sub(r"\\", text)


def _listing(lines: list[Line]) -> str:
    """Keep the indents and the columns of text whose characters are all of one width."""
    margin = min(line.left for line in lines)
    longest = max((span for line in lines for span in line.spans), key=lambda span: len(span.text))
    advance = (longest.right - longest.left) / len(longest.text) or 1
    written = []
    for line in lines:
        text = ""
        for span in line.spans:
            spaces = round((span.left - margin) / advance) - len(text)
            text += " " * min(max(spaces, bool(text)), _MAX_INDENT) + span.text
        written.append(text.replace(LINE_END_HYPHEN, "-"))
    return "\n".join(written)


def _prose(lines: list[Line]) -> str:
    """Join the lines that only the margin broke."""
    margin = max(line.right for line in lines)
    text = lines[0].text + "".join(
        _separator(above, line, margin) + line.text for above, line in pairwise(lines)
    )
    return _LEADER.sub("...", text)


def _separator(above: Line, line: Line, margin: float) -> str:
    if above.text.endswith(LINE_END_HYPHEN) or (_OPEN_RANGE.search(above.text) and line.text[0].isdigit()):
        return ""
    width = (above.right - above.left) / above.size
    is_wrapped = (
        width >= (_MIN_WRAPPED_WIDTH if line.text[0].islower() else _MIN_SURE_WIDTH)
        and not ITEM.match(line.text)
        and (line.baseline > above.baseline or not had_room(above, line, margin))
        and not _LEADER.search(above.text)
        and len(line.spans) == 1
        and (len(above.spans) == 1 or (line.left > above.left + line.size and not line.text[0].isdigit()))
    )
    return space_between(above.text, line.text) if is_wrapped else "\n"


def _hyphen_mender(texts: list[str]) -> Callable[[str], str]:
    """Return a function that drops the hyphens of broken words, and keeps those of compounds.

    The document is its own dictionary: it shows how it spells a word elsewhere, and whether it breaks any.
    """
    whole = "\n".join(texts)
    breaks = [_halves(match) for match in _BROKEN_WORD.finditer(whole)]
    words = {word.strip(_PUNCTUATION) for word in set(whole.lower().split())} if breaks else set()
    words |= {part for word in words if "-" in word for part in word.split("-")}

    def is_compound(head: str, tail: str) -> bool | None:
        if f"{head}-{tail}".lower() in words:
            return True
        if (head + tail).lower() in words:
            return False
        if not (head[-1:].isalpha() and tail[:1].isalpha()) or (tail[0].isupper() != head[-1].isupper()):
            return True
        if min(len(head), len(tail)) >= _MIN_WORD_CHARS and {head.lower(), tail.lower()} <= words:
            return True
        return None

    verdicts = {halves: is_compound(*halves) for halves in breaks}
    known = list(verdicts.values())
    breaks_words = False in known or known.count(None) > known.count(True)

    def hyphen(match: re.Match[str]) -> str:
        verdict = verdicts.get(_halves(match))
        return "-" + match[1] if verdict or (verdict is None and not breaks_words) else match[1]

    return lambda text: _BROKEN_WORD.sub(hyphen, text)


def _halves(match: re.Match[str]) -> tuple[str, str]:
    before = match.string[max(match.start() - 40, 0) : match.start()]
    return re.split(r"[^\w-]", before)[-1], match[1]
