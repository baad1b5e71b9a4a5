"""From a reply's bytes to text, on a thread or in a child process."""

import codecs
from collections.abc import Awaitable, Callable
from typing import TypeVar

from openclaw_tools.extraction.documents.reading import BINARY_FORMATS, Format, ParsedDocument, RawDocument
from openclaw_tools.extraction.result import Mode, UnreadableDocument
from openclaw_tools.fetch.backlog import Backlog
from openclaw_tools.fetch.formats import charset_of
from openclaw_tools.host.workers import Workers
from openclaw_tools.net.messages import Reply
from openclaw_tools.output.failure import Failure

T = TypeVar("T")

_LARGE = 200_000
# Parsing holds the GIL, so more threads only fight for it. With two queues a small page passes the large.
_small_jobs = Workers(1)
_large_jobs = Workers(1)  # each thread keeps the memory of the largest page that it has parsed


async def read_content(
    reply: Reply, format: Format, mode: Mode, *, with_links: bool = False, in_batch: bool = False
) -> ParsedDocument:
    """Return the text of a reply. Raises a `Failure` that says why there is none."""
    if reply.cut and format in BINARY_FORMATS:
        advice = "Part of such a file cannot be read. Try another source, or a larger maxResponseBytes."
        raise Failure("bad_reply", f"{reply.cut} {advice}")
    refresh = reply.headers.get("refresh")
    # JSON is UTF-8 whatever its header says (RFC 8259), but an old server's may really be Latin-1.
    charset = "utf-8" if format in ("json", "notebook") and _is_utf_8(reply.body) else charset_of(reply)
    document = RawDocument(reply.body, format, reply.url, mode, charset, refresh, with_links)
    if in_batch and format == "html" and not with_links:  # a crawl waits for its one host, not for a core
        return await _backlog.read(document)
    return await read_document(document)


async def read_document(document: RawDocument) -> ParsedDocument:
    """Read a document where that does the least harm if it is hostile, or if nobody waits for it."""
    try:
        if document.needs_child:
            from openclaw_tools.extraction.documents.pool import read_in_child

            return await read_in_child(document)
        return await off_loop(len(document.data), document.read)
    except UnreadableDocument as error:
        raise Failure("bad_reply", str(error)) from None


_backlog = Backlog(read_document)


def off_loop(size: int, function: Callable[[], T]) -> Awaitable[T]:
    """Call a function whose cost goes by `size`, in bytes or characters. Cancelling drops it if it waits."""
    return (_large_jobs if size > _LARGE else _small_jobs).run(function)


def _is_utf_8(body: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(body)  # which allows for a cut in the last character
    except UnicodeDecodeError:
        return False
    return True
