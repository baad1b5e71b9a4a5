"""One list of sources, whether hosted search cited them or a tool of ours returned them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from openclaw_tools.common.json import dig, string
from openclaw_tools.output.citations.citation import Citation, Excerpt
from openclaw_tools.output.envelope import unwrap_field
from openclaw_tools.output.fields import page_identity, split_place, web_url
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.shapes import BaseOutput, FetchResult, Output, SearchResult

KnownSource = Citation | SearchResult | Output | str
"""A citation, a row, a whole output, or an address."""

_MAX_TITLE = 500
_FOOTNOTE = re.compile(r"\d{1,2}")
_NUMBERED_CHUNK = re.compile(r"Source (\d{1,3}):\n")  # as CitationQueryEngine heads each


class Source(NamedTuple):
    """A page as a reply or a tool names it. Nothing in it has been checked yet."""

    url: object
    title: object = None
    aliases: Sequence[object] = ()
    excerpts: Sequence[Excerpt] = ()


def distinct(sources: Iterable[Source]) -> list[Citation]:
    """Each page once, in order of first mention. The addresses of a redirect are one page."""
    mentions = list(filter(None, map(_checked, sources)))
    return [_merged(group) for group in _by_page(mentions)]


def in_known(known: KnownSource) -> list[Source]:
    """The sources in something that a caller passed to `check_citations`."""
    match known:
        case str():
            return [Source(known)]
        case Citation():
            return [Source(known.url, known.title, known.aliases, known.excerpts)]
        case SearchResult():
            return [_returned(known.url, known.title, known.snippet, known.published)]
        case FetchResult():
            return [_returned(known.final_url, known.title, known.text, known.published, known.url)]
        case BaseOutput():
            return [source for listed in known.sources for source in in_known(listed)]
    raise TypeError(f"sources cannot hold a {type(known).__name__}. Pass extract_citations(...).")


def in_tool_result(artifact: object) -> list[Source]:
    """The sources in an output's `to_dict()`, or in a list of our documents or of citations.

    Other tools' data has none. A checkpoint may have turned the documents and citations into dicts.
    """
    if isinstance(artifact, list):
        return [source for item in artifact for source in _in_citation(item) or _in_document(item)]
    if not isinstance(artifact, Mapping) or "externalContent" not in artifact:
        return []
    if artifact.get("kind") == "page":
        url, title, text, asked = map(artifact.get, ("finalUrl", "title", "text", "url"))
        return [_returned(url, title, text, asked=asked)]
    rows = [*artifact.get("results", ()), *artifact.get("citations", ())]
    return [_returned(*(dig(row, key) for key in ("url", "title", "snippet", "published"))) for row in rows]


def _in_citation(item: object) -> list[Source]:
    if isinstance(item, Citation):
        return in_known(item)
    if not isinstance(item, Mapping) or item.keys() - {"excerpts"} != {"url", "title", "aliases"}:
        return []
    excerpts = [Excerpt(**excerpt) for excerpt in item.get("excerpts", ())]
    return [Source(item["url"], item["title"], item["aliases"], excerpts)]


def _in_document(document: Any) -> list[Source]:
    metadata = _field(document, "metadata")
    if not isinstance(metadata, Mapping) or not metadata.keys() >= {"url", "provider"}:
        return []
    if "citations" in metadata:  # a provider's answer, whose text is a model's and not a page's
        return [Source(url) for url in string(metadata["citations"]).split()]
    text = document.get_content() if hasattr(document, "get_content") else _field(document, "page_content")
    url, title = metadata["url"], metadata.get("title")
    heading = _NUMBERED_CHUNK.match(string(text))
    text = string(text)[heading.end() if heading else 0 :].strip()
    if text in (title, url):  # these stand in for a hit with no snippet
        text = ""
    number = int(heading[1]) if heading else None
    return [_returned(url, title, text, metadata.get("published"), metadata.get("source"), number)]


def _field(document: object, name: str) -> Any:
    return getattr(document, name, None) or dig(document, name)


def _returned(
    url: object,
    title: object,
    text: object,
    published: object = None,
    asked: object = None,
    number: int | None = None,
) -> Source:
    excerpt = Excerpt(unwrap_field(string(text)), string(published), split_place(string(url))[1], number)
    return Source(url, title, [asked], [excerpt] if excerpt.text or number else [])


def _checked(source: Source) -> Citation | None:
    url = web_url(source.url)
    if url is None:
        return None
    title = inert(" ".join(inert(unwrap_field(string(source.title))).split())[:_MAX_TITLE])
    if _FOOTNOTE.fullmatch(title):  # xAI gives a citation's number as its title
        title = ""
    aliases = (alias for alias in map(web_url, source.aliases) if alias and alias != url)
    return Citation(url, title or None, tuple(aliases), tuple(source.excerpts))


def _by_page(mentions: Sequence[Citation]) -> Iterable[list[Citation]]:
    """Group the mentions that redirects connect, with a disjoint-set forest of page identities."""
    parents: dict[str, str] = {}

    def root(page: str) -> str:
        while (parent := parents.setdefault(page, page)) != page:
            parents[page] = parents[parent]  # halves the path for the next search
            page = parents[page]
        return page

    pages = [page_identity(mention.url) for mention in mentions]
    for page, mention in zip(pages, mentions, strict=True):
        for alias in mention.aliases:
            parents[root(page_identity(alias))] = root(page)
    groups: dict[str, list[Citation]] = {}
    for page, mention in zip(pages, mentions, strict=True):
        groups.setdefault(root(page), []).append(mention)
    return groups.values()


def _merged(mentions: Sequence[Citation]) -> Citation:
    """One page's mentions as one. The earliest address stands, unless it is known to redirect."""
    url = next(_final_urls(mentions), mentions[0].url)
    page = page_identity(url)
    aliases = [alias for mention in mentions for alias in mention.aliases if alias != url]
    aliases += [mention.url for mention in mentions if page_identity(mention.url) != page]
    title = next((mention.title for mention in mentions if mention.title), None)
    excerpts = (excerpt for mention in mentions for excerpt in mention.excerpts)
    return Citation(url, title, tuple(dict.fromkeys(aliases)), tuple(dict.fromkeys(excerpts)))


def _final_urls(mentions: Sequence[Citation]) -> Iterator[str]:
    redirects = {page_identity(alias): mention.url for mention in mentions for alias in mention.aliases}
    for mention in mentions:
        page = page_identity(mention.url)
        target = redirects.get(page, mention.url)
        if page_identity(target) == page:  # it stays, or only gains https or a slash
            yield target
