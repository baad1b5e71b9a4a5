"""Build the whole page, as the cache keeps it: sanitized once, however often it is paged."""

import re
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from openclaw_tools.extraction.result import Extracted, Mode
from openclaw_tools.fetch.urls import leads_to_front_page
from openclaw_tools.output.fields import published_day, web_url
from openclaw_tools.output.redaction import mask_whole
from openclaw_tools.output.sanitize import inert, inert_page
from openclaw_tools.output.shapes import FetchResult

_MAX_LABEL = 256
_MAX_WARNING = 512
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,64}/[\w.+-]{1,128}", re.ASCII)
_INCOMPLETE = "Part of the document was too long or too damaged to read."
_FRONT_PAGE = "The address led to the site's front page, so the page that was asked for may be gone."


def whole_page(
    content: Extracted,
    *,
    extractor: str,
    url: str,
    final_url: object,
    status: int,
    content_type: str,
    mode: Mode,
    started: float,
    secrets: Collection[str],
    provider: str = "web_fetch",
) -> FetchResult:
    """Return the output for extracted content, with each of `secrets` masked wherever the page echoes it."""

    def clean(text: str) -> str:
        return mask_whole(inert_page(text), secrets)

    def label(text: str | None, longest: int = _MAX_LABEL) -> str:
        return clean(" ".join(text[: 4 * longest].split()))[:longest] if text else ""

    text = clean(content.text)
    asked = web_url(url) or inert(url)
    arrived = asked if final_url == url else web_url(final_url) or asked
    kind = _MEDIA_TYPE.match(content_type.lower())
    return FetchResult(
        provider=provider,
        notes=(_FRONT_PAGE,) if leads_to_front_page(asked, arrived) else (),
        url=asked,
        final_url=arrived,
        status=status,
        content_type=kind and kind[0],
        title=label(content.title),
        text=text,
        extract_mode=mode,
        extractor=extractor,
        fetched_at=datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        raw_length=len(text),
        took_ms=round(1000 * (time.monotonic() - started)),
        truncated=content.truncated,
        warning=label(content.warning, _MAX_WARNING) or (_INCOMPLETE if content.truncated else None),
        published=_day(content.published),
        updated=_day(content.updated),
        author=label(content.author) or None,
        anchors=dict(content.anchors) if text == content.text else _moved_anchors(content, text, clean),
    )


def in_full(page: FetchResult, content: Extracted, secrets: Collection[str]) -> FetchResult:
    """Return the output for the same download, extracted in the mode "full"."""
    full = whole_page(
        content,
        extractor=page.extractor,
        url=page.url,
        final_url=page.final_url,
        status=page.status,
        content_type=page.content_type or "",
        mode="full",
        started=time.monotonic(),
        secrets=secrets,
    )
    download = ("fetched_at", "took_ms", "first_cost", "cached", "via", "private", "interrupted", "rendered")
    return replace(full, **{name: getattr(page, name) for name in download})


def _day(value: str | None) -> str | None:
    day = published_day(value)
    return day.isoformat() if day else None


def _moved_anchors(content: Extracted, cleaned: str, clean: Callable[[str], str]) -> Mapping[str, int]:
    """Return where the anchors are in the cleaned text, by cleaning the pieces between them."""
    moved, position = {0: 0}, 0
    for start, end in pairwise(sorted({0, *content.anchors.values()})):
        piece = clean(content.text[start:end])
        if not cleaned.startswith(piece, position):  # what was replaced lay across an anchor
            break
        position = moved[end] = position + len(piece)
    return {name: moved[offset] for name, offset in content.anchors.items() if offset in moved}
