"""The part of a whole page that a call asked for."""

from dataclasses import replace

from openclaw_tools.output.shapes import ErrorOutput, FetchOutput, FetchResult
from openclaw_tools.settings import Settings

MIN_CHARS = 100


def window(page: FetchResult, offset: int, max_chars: int) -> FetchOutput:
    """Return the text from `offset` on. Windows that follow each other join into exactly the whole text."""
    total, end = page.raw_length, offset + max_chars
    if offset and offset >= total:
        advice = f"offset is past the end: the page has {total} characters. Use a smaller one."
        return ErrorOutput(provider="web_fetch", reason="bad_request", advice=advice)
    if end >= total:
        return replace(page, text=page.text[offset:]) if offset else page
    note = f"Cut at character {end} of {total}. Fetch with offset={end} for more, or with query to search it."
    return replace(
        page, text=page.text[offset:end], next_offset=end, truncated=True, notes=(*page.notes, note)
    )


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
    from openclaw_tools.extraction.passages import Source  # a search alone must not load the ranker
    from openclaw_tools.fetch.passages import choose_passages

    if page.raw_length - offset <= max_chars:
        return window(page, offset, max_chars)
    source = Source(page.text[offset:], page.title)
    excerpts = await choose_passages([source], query, max_chars, settings, seconds)
    notes = (*page.notes, *excerpts.notes)
    if not (excerpts.matched and excerpts.texts[0]):
        unmatched = replace(page, notes=(*notes, "Nothing on the page matches the query."))
        return window(unmatched, offset, max_chars)
    note = (
        f"These are the best passages of {page.raw_length} characters. Fetch without query to read in order."
    )
    return replace(page, text=excerpts.texts[0], truncated=True, notes=(*notes, note))
