"""A page as a source, with what the tools returned from it."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Citation:
    """A page that an answer cites, or that a tool returned."""

    url: str
    title: str | None = None
    aliases: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """Other addresses of the same page, such as one that redirects to it."""
