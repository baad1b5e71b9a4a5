"""One list of sources, whether hosted search cited them or a tool of ours returned them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from openclaw_tools.common.json import dig, string
from openclaw_tools.output.envelope import unwrap_field
from openclaw_tools.output.fields import page_identity, web_url
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.shapes import Citation

_MAX_TITLE = 500
_FOOTNOTE = re.compile(r"\d{1,2}")


class Source(NamedTuple):
    """A page as a reply or a tool names it. Nothing in it has been checked yet."""

    url: object
    title: object = None
    aliases: Sequence[object] = ()


def distinct(sources: Iterable[Source]) -> list[Citation]:
    """Each page once, in order of first mention. The addresses of a redirect are one page."""
    found: dict[int, Citation] = {}
    places: dict[str, int] = {}  # by page identity
    for place, source in enumerate(sources):
        citation = _checked(source)
        if citation is None:
            continue
        earlier = sorted({places[page] for page in _pages(citation) if page in places})
        for other in reversed(earlier):
            citation = _merged(found.pop(other), citation)
        first = min(earlier, default=place)
        found[first] = citation
        places.update(dict.fromkeys(_pages(citation), first))
    return [found[place] for place in sorted(found)]


def in_tool_result(artifact: object) -> list[Source]:
    """The sources in an output's `to_dict()`, or in a list of our documents. Other tools' data has none."""
    if isinstance(artifact, list):
        return [source for document in artifact for source in _in_document(document)]
    if not isinstance(artifact, Mapping) or "externalContent" not in artifact:
        return []
    if artifact.get("kind") == "page":
        return [Source(artifact.get("finalUrl"), artifact.get("title"), [artifact.get("url")])]
    entries = [*artifact.get("results", ()), *artifact.get("citations", ())]
    return [Source(dig(entry, "url"), dig(entry, "title")) for entry in entries]


def _in_document(document: object) -> list[Source]:
    metadata = getattr(document, "metadata", None) or dig(document, "metadata")  # a checkpoint holds dicts
    if not isinstance(metadata, Mapping) or not metadata.keys() >= {"url", "provider"}:
        return []
    if "citations" in metadata:  # a provider's answer
        return [Source(url) for url in string(metadata["citations"]).split()]
    return [Source(metadata["url"], metadata.get("title"), [metadata.get("source")])]


def _checked(source: Source) -> Citation | None:
    url = web_url(source.url)
    if url is None:
        return None
    title = inert(" ".join(inert(unwrap_field(string(source.title))).split())[:_MAX_TITLE])
    if _FOOTNOTE.fullmatch(title):  # xAI gives a citation's number as its title
        title = ""
    aliases = (alias for alias in map(web_url, source.aliases) if alias and alias != url)
    return Citation(url, title or None, tuple(dict.fromkeys(aliases)))


def _merged(earlier: Citation, later: Citation) -> Citation:
    """The earlier address stands, unless it is known to redirect."""
    redirects = page_identity(earlier.url) in map(page_identity, later.aliases)
    url = later.url if redirects else earlier.url
    moved = [c.url for c in (earlier, later) if page_identity(c.url) != page_identity(url)]
    aliases = dict.fromkeys((*earlier.aliases, *later.aliases, *moved))
    return Citation(url, earlier.title or later.title, tuple(alias for alias in aliases if alias != url))


def _pages(citation: Citation) -> list[str]:
    return [page_identity(url) for url in (citation.url, *citation.aliases)]
