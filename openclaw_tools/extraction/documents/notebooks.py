"""Jupyter notebooks, as their cells."""

import json
import re
from collections.abc import Iterator
from typing import Any

from openclaw_tools.common.invisible import strip_terminal_codes
from openclaw_tools.common.json import dig
from openclaw_tools.extraction.documents.markdown import read_markdown
from openclaw_tools.extraction.markdown import fenced
from openclaw_tools.extraction.result import Extracted, Mode

MAX_CELLS = 5_000
MAX_OUTPUT_CHARS = 5_000

_CUT = f"Only the first {MAX_CELLS:,} cells of the notebook were read."
_EMBEDDED_IMAGE = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+")
_LANGUAGE = re.compile(r"[\w+#-]{0,30}")
_TITLE = re.compile(r"^# +(.+)", re.MULTILINE)


def read_notebook(source: str, mode: Mode) -> Extracted | None:
    """Return the prose, and each cell's code with the text that it printed. None if it is no notebook."""
    try:
        notebook = json.loads(source)
    except (ValueError, RecursionError):
        return None
    cells = dig(notebook, "cells")
    if not isinstance(cells, list):
        return None
    metadata = dig(notebook, "metadata")
    named = _text(dig(metadata, "language_info", "name") or dig(metadata, "kernelspec", "language"))
    language = named if _LANGUAGE.fullmatch(named) else ""
    blocks = [block for cell in cells[:MAX_CELLS] for block in _cell(cell, language, mode)]
    is_cut = len(cells) > MAX_CELLS
    return Extracted(
        _title(cells), "\n\n".join(filter(None, blocks)), is_cut, warning=_CUT if is_cut else None
    )


def _title(cells: list[Any]) -> str:
    opening = next((cell for cell in cells if dig(cell, "cell_type") == "markdown"), None)
    heading = _TITLE.search(read_markdown(_text(dig(opening, "source")), "markdown").text)
    return heading[1].strip() if heading else ""


def _cell(cell: Any, language: str, mode: Mode) -> Iterator[str]:
    source, kind = _text(dig(cell, "source")), dig(cell, "cell_type")
    if kind == "markdown":
        yield read_markdown(_EMBEDDED_IMAGE.sub("", source), mode).text.strip()
        return
    yield _code(source, language if kind == "code" else "", mode)
    outputs = dig(cell, "outputs")
    if printed := "\n".join(filter(None, map(_output, outputs if isinstance(outputs, list) else ()))):
        yield f"Output:\n{_code(_shortened(printed), '', mode)}"


def _output(output: Any) -> str:
    data = dig(output, "data")
    text = _text(dig(output, "text") or dig(data, "text/markdown") or dig(data, "text/plain"))
    if dig(output, "output_type") == "error":
        text = ": ".join(filter(None, (_text(dig(output, "ename")), _text(dig(output, "evalue")))))
    return strip_terminal_codes(text).rstrip()


def _shortened(printed: str) -> str:
    """A long log has its result at the end."""
    if len(printed) <= MAX_OUTPUT_CHARS:
        return printed
    half = MAX_OUTPUT_CHARS // 2
    return f"{printed[:half]}\n[{len(printed) - 2 * half:,} characters left out]\n{printed[-half:]}"


def _code(source: str, language: str, mode: Mode) -> str:
    source = source.strip("\n")
    if mode == "text" or not source.strip():
        return source.rstrip()
    return fenced(source, language)


def _text(value: object) -> str:
    """A notebook stores text as one string, or as a list of lines."""
    parts = value if isinstance(value, list) else [value]
    return "".join(part for part in parts if isinstance(part, str))
