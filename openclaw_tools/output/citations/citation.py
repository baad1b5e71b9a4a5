"""A page as a source, with what the tools returned from it."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Text that a tool returned from a page: a snippet, some passages or all of it."""

    text: str
    published: str = ""
    """The date that came with the text."""
    place: str = ""
    """The fragment of the address under which the text came, such as a section's anchor."""
    number: int | None = None
    """The number under which `CitationQueryEngine` showed the text to its model."""


@dataclass(frozen=True, slots=True)
class Citation:
    """A page that an answer cites, or that a tool returned."""

    url: str
    title: str | None = None
    aliases: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """Other addresses of the same page, such as one that redirects to it."""
    excerpts: tuple[Excerpt, ...] = field(default=(), repr=False, compare=False)
    """What the tools returned from the page. Hosted search and providers that answer return nothing."""
