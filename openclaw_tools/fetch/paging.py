"""The part of a whole page that a call asked for."""

import re
from dataclasses import replace

from openclaw_tools.output.shapes import ErrorOutput, FetchOutput, FetchResult
from openclaw_tools.settings import Settings

MIN_CHARS = 100

_TABLE_ROWS = re.compile(r"\|.*+(?:\n\|.*+)*+")
_TABLE_HEADER = re.compile(r"(?:.*+\n)?\|[ :]*+-{3}[-:| \r]++$", re.MULTILINE)  # or only its rule


def window(page: FetchResult, offset: int, max_chars: int) -> FetchOutput:
    """Return the text from `offset` on. Windows that follow each other join into exactly the whole text."""
    total, end = page.raw_length, offset + max_chars
    if offset and offset >= total:
        advice = f"offset is past the end: the page has {total} characters. Use a smaller one."
        return ErrorOutput(provider="web_fetch", reason="bad_request", advice=advice)
    if end >= total:
        return replace(page, text=page.text[offset:]) if offset else page
    note = f"Cut at character {end} of {total}. Fetch with offset={end} for more, or with query to search it."
    if rows := _rows_cut_off(page.text, end):
        note += (
            f" The cut is in a table: {rows:,} more {'row is' if rows == 1 else 'rows are'} at that offset."
        )
    return replace(
        page, text=page.text[offset:end], next_offset=end, truncated=True, notes=(*page.notes, note)
    )


def _rows_cut_off(text: str, end: int) -> int:
    """Return how many rows of a table are missing, whole or in part, from a text that is cut inside it."""
    rest = _TABLE_ROWS.match(text, text.rfind("\n", 0, end) + 1)
    if rest is None:
        return 0
    header = _TABLE_HEADER.match(text, rest.start())
    if header or text[end] == "\n":
        return text.count("\n", header.end() if header else end, rest.end())
    return text.count("\n", end, rest.end()) + 1


def section(page: FetchResult, start: int | None, max_chars: int) -> FetchOutput:
    """Return the text from the section that starts at `start`, or from the top if there is none."""
    if not start or start >= page.raw_length:
        return window(page, 0, max_chars)
    note = f"This starts at the section in the address, character {start}. Fetch with offset=0 for the top."
    return window(replace(page, truncated=True, notes=(*page.notes, note)), start, max_chars)


async def matching(
    page: FetchResult, query: str, offset: int, max_chars: int, settings: Settings, seconds: float
) -> FetchOutput:
    """Return the passages from `offset` on that best match `query`. Raises `TimeoutError` after `seconds`."""
    from openclaw_tools.extraction.passages import Candidate  # a search alone must not load the ranker
    from openclaw_tools.fetch.passages import choose_passages, quoted

    if page.raw_length - offset <= max_chars:
        return window(page, offset, max_chars)
    candidate = Candidate(page.text, page.title, start=offset)
    excerpts = await choose_passages([candidate], query, max_chars, settings, seconds)
    notes = (*page.notes, *excerpts.notes)
    if not (excerpts.matched and excerpts.texts[0]):
        unmatched = replace(page, notes=(*notes, "Nothing on the page matches the query."))
        return window(unmatched, offset, max_chars)
    if excerpts.missing_names:
        where = "from this offset on" if offset else "on the page"
        notes += (f"Not found {where}: {quoted(excerpts.missing_names)}.",)
    note = (
        f"These are the best passages of {page.raw_length} characters. Fetch without query to read in order."
    )
    return replace(page, text=excerpts.texts[0], truncated=True, notes=(*notes, note))
