"""What an extraction returns or raises."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from openclaw_tools.common.obstacles import Obstacle

MAX_TEXT_CHARS = 5_000_000

# "full" is Markdown too. It differs only for a web page, of which it keeps all that a reader sees.
Mode = Literal["markdown", "text", "full"]


@dataclass(frozen=True, slots=True)
class Extracted:
    """The readable part of a document. Nothing in it is sanitized.

    Attributes:
        title: The document's title, or "".
        text: Its main content, or "".
        truncated: Whether a limit cut the text short.
        warning: A sentence that says what was left out and why, if that is most of the page.
        partial: Whether `text` is a selection from a web page, of which the mode "full" may give more.
        published: The day of publication, as an ISO date.
        updated: The day of the last change, as an ISO date.
        author: The author's name.
        obstacle: Why this is not the page that a reader would see: a sentence, with a typed `cause`.
        redirect: The absolute address that the page sends its reader on to, by a refresh or a frame.
        anchors: Where in `text` each fragment of the page's address points.
    """

    title: str
    text: str
    truncated: bool = False
    _: KW_ONLY
    warning: str | None = None
    partial: bool = field(default=False, compare=False)
    published: str | None = None
    updated: str | None = None
    author: str | None = None
    obstacle: Obstacle | None = None
    redirect: str | None = None
    anchors: Mapping[str, int] = field(default_factory=dict, repr=False, compare=False)


class UnreadableDocument(ValueError):
    """The document cannot be opened. The message says why, and what to do instead."""
