"""Build the whole page, as the cache keeps it: sanitized once, however often it is paged."""

import re
import time
from collections.abc import Collection
from datetime import UTC, datetime

from openclaw_tools.fetch.content import Content, Mode
from openclaw_tools.output.fields import web_url
from openclaw_tools.output.redaction import mask_whole
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.shapes import FetchResult

_MAX_LABEL = 256
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,64}/[\w.+-]{1,128}", re.ASCII)


def whole_page(
    content: Content,
    *,
    url: str,
    final_url: object,
    status: int,
    content_type: str,
    mode: Mode,
    started: float,
    secrets: Collection[str],
    warning: str | None = None,
    provider: str = "web_fetch",
) -> FetchResult:
    def clean(text: str) -> str:
        return mask_whole(inert(text), secrets)

    def label(text: str) -> str:
        return clean(" ".join(text[: 4 * _MAX_LABEL].split()))[:_MAX_LABEL]

    if content.truncated and not warning:
        warning = "Part of the document was too long or too damaged to read."
    text = clean(content.text)
    asked, arrived = web_url(url) or inert(url), web_url(final_url)
    kind = _MEDIA_TYPE.match(content_type.lower())
    return FetchResult(
        provider=provider,
        url=asked,
        final_url=arrived or asked,
        status=status,
        content_type=kind and kind[0],
        title=label(content.title),
        text=text,
        extract_mode=mode,
        extractor=content.extractor,
        fetched_at=datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        raw_length=len(text),
        took_ms=round(1000 * (time.monotonic() - started)),
        truncated=content.truncated,
        warning=label(warning) if warning else None,
    )
