"""What an extraction returns or raises."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

from openclaw_tools.common.obstacles import Obstacle

MAX_TEXT_CHARS = 5_000_000

# "full" is Markdown too. It differs only for a web page, of which it keeps all that a reader sees.
Mode = Literal["markdown", "text", "full"]


class Links(NamedTuple):
    """A web page's links as it spells them, those of its navigation included.

    Attributes:
        base_url: What they are relative to.
        nofollow: Those of `targets` that have `rel=nofollow`, each as often as it has that.
        robots: The content of the `<meta>` tags for crawlers.
        asks_password: Whether the page has a field for one.
    """

    base_url: str
    targets: Sequence[str] = ()
    nofollow: Sequence[str] = ()
    robots: str = ""
    canonical: str | None = None
    asks_password: bool = False


@dataclass(frozen=True, slots=True)
class Extracted:
    """The readable part of a document. Nothing in it is sanitized.

    Attributes:
        title: The document's title, or "".
        text: Its main content, or "".
        truncated: Whether a limit cut the text short.
        warning: A sentence that says what was left out and why, if that is most of the page.
        published: The day of publication, as an ISO date.
        updated: The day of the last change, as an ISO date.
        author: The author's name.
        obstacle: Why this is not the page that a reader would see: a sentence, with a typed `cause`.
        redirect: The absolute address that the page sends its reader on to, by a refresh or a frame.
        links: Where a web page leads, if that was asked for; None for other formats.
        anchors: Where in `text` each fragment of the page's address points.
    """

    title: str
    text: str
    truncated: bool = False
    _: KW_ONLY
    warning: str | None = None
    published: str | None = None
    updated: str | None = None
    author: str | None = None
    obstacle: Obstacle | None = None
    redirect: str | None = None
    links: Links | None = field(default=None, repr=False, compare=False)
    anchors: Mapping[str, int] = field(default_factory=dict, repr=False, compare=False)


class UnreadableDocument(ValueError):
    """The document cannot be opened. The message says why, and what to do instead."""
