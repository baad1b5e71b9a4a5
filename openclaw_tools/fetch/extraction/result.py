"""What an extraction returns or raises."""

from dataclasses import dataclass

MAX_TEXT_CHARS = 5_000_000


@dataclass(frozen=True, slots=True)
class Extracted:
    """A document's title and text, each "" if it has none; `truncated` if some text was left out."""

    title: str
    text: str
    truncated: bool = False


class UnreadableDocument(ValueError):
    """The document cannot be opened. The message says why, and what to do instead."""
