"""Check the links in a model's answer against the sources that it was given."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from openclaw_tools.output.fields import host_of, page_identity, web_url
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.shapes import BaseOutput, Citation, FetchResult, Output, SearchResult

KnownSource = Citation | SearchResult | Output | str
"""A citation, a row, a whole output, or an address."""

# An address may hold one level of brackets, as Wikipedia's do. CJK punctuation ends it.
_PLAIN = r"[^\s<>()\[\]\"`“”«»\u3000-\u303f\uff01-\uff20]"
_URL = rf"(?i:https?://)(?:{_PLAIN}|\({_PLAIN}*+\)|\[(?!\d+\](?!=)){_PLAIN}*+\])++"
_LINK = re.compile(
    rf"""
      (?P<fence>^[ ]*+(?P<mark>`{{3,}}+|~{{3,}}+)(?s:.*?)(?:^[ ]*+(?P=mark)|\Z))
    | !?\[(?P<words>(?:[^\[\]\n]|\[[^\[\]\n]{{0,300}}+\]){{0,500}}+)\]
        \([ ]*+<?(?P<target>{_URL})>?(?:[ ]++(?:"[^"\n]{{0,500}}+"|'[^'\n]{{0,500}}+'))?[ ]*+\)
    | [<`](?P<enclosed>{_URL})[>`]
    | (?P<code>`[^`\n]++`)
    | (?P<bare>{_URL})
    """,
    re.MULTILINE | re.VERBOSE,
)
_SENTENCE_PUNCTUATION = ".,;:!?'’*_~|…"
_MARKER = re.compile(r"[\[^ ]*\d{0,2}[\] ]*")
_MARKUP = re.compile(r"[\\`*_\[\]<>&$~|]")


@dataclass(frozen=True)
class CheckedAnswer:
    """An answer whose links were checked by `check_citations`.

    Attributes:
        text: The answer, in which each link to a known source has become `[n]`.
        sources: The sources that it cites, in order of first mention: `[1]` is the first.
        unseen: Its addresses that are in no source. They stay in `text` as they were written.
    """

    text: str
    sources: tuple[Citation, ...]
    unseen: tuple[str, ...]

    def to_markdown(self) -> str:
        """Return the text, then the numbered list of its sources."""
        listed = [f"{number}. {_markdown_link(source)}" for number, source in enumerate(self.sources, 1)]
        return "\n".join([self.text.rstrip(), "", *listed]) if listed else self.text

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def check_citations(text: str, sources: Iterable[KnownSource] | Output) -> CheckedAnswer:
    """Number the links in an answer that lead to `sources`, and report the others.

    Fragments and tracking parameters do not count, and the two addresses of a redirect are one page.
    An address inside code is checked but not replaced. This shows that the model was given a page,
    and not that the page supports the claim.

    Args:
        text: A model's answer.
        sources: What `extract_citations` returns, or rows, outputs or addresses.

    Example:
        >>> check_citations("See [the tables](https://a.org/#x).", ["https://a.org/"]).text
        'See the tables [1].'
    """
    if not isinstance(text, str):
        raise TypeError(
            f"check_citations takes a string, not {type(text).__name__}. Pass the message's text."
        )
    checker = _Checker([sources] if isinstance(sources, BaseOutput | str) else sources)
    numbered = _LINK.sub(checker.replace, text)
    return CheckedAnswer(numbered, tuple(checker.numbers), tuple(checker.unseen))


class _Checker:
    def __init__(self, sources: Iterable[KnownSource]) -> None:
        self.numbers: dict[Citation, int] = {}
        self.unseen: dict[str, None] = {}
        self._pages: dict[str, Citation] = {}
        citations = [citation for source in sources for citation in _citations(source)]
        # Redirects first, since each joins two pages that would otherwise be numbered apart.
        for citation in sorted(citations, key=lambda citation: not citation.aliases):
            pages = [page_identity(url) for url in map(web_url, (citation.url, *citation.aliases)) if url]
            first = next((self._pages[page] for page in pages if page in self._pages), citation)
            self._pages.update(dict.fromkeys(pages, first))

    def replace(self, link: re.Match[str]) -> str:
        if link["fence"] or link["code"]:
            for address in re.findall(_URL, link[0]):
                self._find(address)
            return link[0]
        if link["bare"]:
            source, rest = self._find(link["bare"])
            return f"{self._marker(source)}{rest}" if source else link[0]
        source, _ = self._find(link["target"] or link["enclosed"], exact=True)
        if source is None:
            return link[0]
        words = link["words"] or ""
        if _MARKER.fullmatch(words) or self._source_at(words) == source:
            return self._marker(source)
        return f"{_LINK.sub(self.replace, words)} {self._marker(source)}"

    def _find(self, written: str, *, exact: bool = False) -> tuple[Citation | None, str]:
        """The source at an address, and the punctuation after it. An unknown address is noted."""
        address = written if exact else written.rstrip(_SENTENCE_PUNCTUATION)
        for end in (len(address), len(address) + 1):  # an address can end in a full stop of its own
            if source := self._source_at(written[:end]):
                return source, written[end:]
        self.unseen[address] = None
        return None, ""

    def _source_at(self, address: str) -> Citation | None:
        url = web_url(address)
        return self._pages.get(page_identity(url)) if url else None

    def _marker(self, source: Citation) -> str:
        return f"[{self.numbers.setdefault(source, len(self.numbers) + 1)}]"


def _citations(source: KnownSource) -> Iterator[Citation]:
    match source:
        case Citation():
            yield source
        case str():
            yield Citation(web_url(source) or source)
        case SearchResult():
            yield Citation(source.url, source.title or None)
        case FetchResult():
            aliases = () if source.url == source.final_url else (source.url,)
            yield Citation(source.final_url, source.title or None, aliases)
        case BaseOutput():
            for listed in source.sources:
                yield from _citations(listed)
        case _:
            raise TypeError(f"sources cannot hold a {type(source).__name__}. Pass extract_citations(...).")


def _markdown_link(source: Citation) -> str:
    """The title comes from the web, so it must not become markup."""
    url = web_url(source.url) or ""
    title = _MARKUP.sub(r"\\\g<0>", inert(" ".join((source.title or host_of(url)).split())))
    return f"[{title}]({url.replace('(', '%28').replace(')', '%29')})"
