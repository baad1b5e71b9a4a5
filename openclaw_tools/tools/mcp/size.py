"""Keeps a result within what hosts pass on whole. Codex cuts the middle out of a longer one."""

import json
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from openclaw_tools.fetch.paging import MIN_CHARS
from openclaw_tools.output.envelope import CLOSING_MARK
from openclaw_tools.output.shapes import FetchResult, Output, SearchAnswer, SearchResults
from openclaw_tools.tools.definition import ToolDef

MAX_BYTES = 40_000

_FRAME_BYTES = 300  # the JSON-RPC message around the text
_NOTE_BYTES = 300  # what a page gains by being cut: the note that tells where to go on


async def call_within_limits(tool: ToolDef, arguments: Mapping[str, Any], max_chars: int | None) -> Output:
    """Call a tool, and make its output small enough in the way that loses least."""
    if max_chars and tool.kind == "web_fetch":
        arguments = {"max_chars": max_chars, **arguments}
    output = await tool.aoutput(arguments)
    # The tool cuts the cached page again, since only it knows the next offset and the best passages.
    while output.kind == "page" and (chars := _page_chars(output, max_chars)) < len(output.text):
        output = await replace(tool, fixed={**tool.fixed, "max_chars": chars}).aoutput(arguments)
    if (output.kind == "results" or output.kind == "answer") and not _fits(output.to_text()):
        long = output
        return _shortened(long, _most(MAX_BYTES, lambda chars: _shortened(long, chars).to_text()))
    return output


def cut_to_fit(text: str) -> str:
    """The last resort, as for a raw reply: drop the end of what the envelope holds, and keep it closed."""
    if _fits(text):
        return text
    start, mark, rest = text.partition(CLOSING_MARK)
    end = f"{mark}{rest[:1000]}\nNote: The reply was cut short."
    return start[: _most(len(start), lambda chars: start[:chars] + end)] + end


def _page_chars(page: FetchResult, max_chars: int | None) -> int:
    """How many characters of its text a page may keep."""
    chars = min(len(page.text), max_chars or len(page.text))
    if not _fits(page.to_text()):
        rest = replace(page, text="").to_text() + " " * _NOTE_BYTES
        chars = _most(min(chars, len(page.text) - 1), lambda chars: rest + page.text[:chars])
    return max(chars, MIN_CHARS)


def _shortened(output: SearchResults | SearchAnswer, chars: int) -> Output:
    """Only prose is cut, so every source stays."""
    if output.kind == "answer":
        return replace(output, content=output.content[:chars], truncated=True)
    rows = tuple(replace(row, snippet=row.snippet and row.snippet[:chars]) for row in output.results)
    return replace(output, results=rows, answer=output.answer and output.answer[:chars], truncated=True)


def _most(limit: int, text_with: Callable[[int], str]) -> int:
    """The most characters, up to `limit`, with which a text fits."""
    return bisect_right(range(1, limit + 1), False, key=lambda chars: not _fits(text_with(chars)))


def _fits(text: str) -> bool:
    """A host may count the text as JSON, in which a quote or a line break takes two bytes."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) + _FRAME_BYTES <= MAX_BYTES
