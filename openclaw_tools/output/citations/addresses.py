"""The addresses in an answer, and the source that each leads to."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from markdown_it.common.utils import unescapeAll

from openclaw_tools.output.citations.citation import Citation
from openclaw_tools.output.citations.markdown import Layout, Span
from openclaw_tools.output.fields import MAX_URL, page_identity, split_place, web_url

_START = re.compile(r"https?://(?=[\w\[])|(?<![a-z0-9@./_-])www\.(?=[\w-]+\.\w)", re.IGNORECASE)
# All that could belong to an address. It may hold one level of brackets, as Wikipedia's do, but not "[1]".
_CHARACTER = r"[^\s<>()\[\]\"`“”«»]"
_RUN = re.compile(rf"(?:\\?\({_CHARACTER}*+\)|\\?\[(?!\^?\d+\\?\](?!=)){_CHARACTER}*+\]|{_CHARACTER})++")

UNSPACED = "\u0e00-\u0eff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Thai, Lao, kana, Han and Hangul, in which no space need follow a word."""
_WIDE_PUNCTUATION = "\u3001-\u3004\u3008-\u303f\uff01-\uff0f\uff1a-\uff20"
_TRAILING_PUNCTUATION = ".,;:!?'’*_~|…–-}\\"
# Where prose most likely resumes with no space before it. An address that is in no source ends here.
_LIKELY_END = re.compile(
    rf"""
      [{_WIDE_PUNCTUATION}|—…] | \*\* | &nbsp;
    | (?<=[A-Za-z0-9)]) [{UNSPACED}]
    | [,;.] (?=[{UNSPACED}]|https?://|www\.)
    """,
    re.VERBOSE,
)
# Within one script, only a particle or a common verb tells the next word from the rest of a longer name.
_PARTICLE = "[をにのはがでとへも]|から|[에을를은는이가의와과로]|으로|입니다|[的了是和与中上里]|查看|获取"
# Where prose may resume. Only a source's address ends here, and never inside a name or a pair of numbers.
_POSSIBLE_END = re.compile(
    rf"""
      {_LIKELY_END.pattern}
    | (?<!\d)[,;] | [,;](?!-?\d) | –(?![A-Z0-9]) | -- | \.\.\. | ['’]s\b | \\?\[
    | (?<=/) [{UNSPACED}] (?![^/{_WIDE_PUNCTUATION}]*/)
    | (?<![{UNSPACED}\#/=_-]) [{UNSPACED}]
    | (?<=[{UNSPACED}]) (?:{_PARTICLE})
    """,
    re.VERBOSE,
)
_MAX_ENDS = 24


class Target(NamedTuple):
    """A source, and the place on it that the model named, if any."""

    source: Citation
    place: str = ""


class Address(NamedTuple):
    """A link or a bare address in an answer. It has no `target` if it is in no source."""

    span: Span
    url: str
    target: Target | None
    words: Span | None = None
    is_definition: bool = False


class AddressFinder:
    """Finds the addresses in an answer, and looks them up among the sources."""

    def __init__(self, text: str, sources: Iterable[Citation]) -> None:
        self._text = text
        self._pages = {page_identity(url): page for page in sources for url in (page.url, *page.aliases)}

    def links(self, layout: Layout) -> Iterator[Address]:
        """The links that lead to the web."""
        for span, url, words, is_definition in layout.links:
            if _START.match(url):
                yield Address(span, url, self.target(url), words, is_definition)

    def bare(self, within: Span) -> Iterator[Address]:
        """The addresses in a stretch of text that has no links."""
        position = within.start
        while found := _START.search(self._text, position, within.end):
            run = _RUN.match(self._text, found.start(), min(within.end, found.start() + MAX_URL))
            url, target = self._leading_address(run[0] if run else found[0])
            position = found.start() + len(url)
            yield Address(Span(found.start(), position), url, target)

    def target(self, written: str) -> Target | None:
        url = web_url(f"https://{written}" if written[:4].lower() == "www." else written)
        source = self._pages.get(page_identity(url)) if url else None
        return Target(source, split_place(url)[1]) if url and source else None

    def _leading_address(self, run: str) -> tuple[str, Target | None]:
        """The longest source's address that a run of characters starts with, or else its likeliest one."""
        best: tuple[str, Target] | None = None
        for end in [*islice(_possible_ends(run), _MAX_ENDS), len(run)]:
            url = run[:end].rstrip(_TRAILING_PUNCTUATION)
            for written in (url, run[: min(len(url) + 1, end)]):  # it can end in a full stop of its own
                target = self.target(unescapeAll(written))
                if not target or _is_a_parent(written, run, target.source):
                    continue
                # A longer address of the same page has only taken prose into its fragment.
                if not best or best[1].source is not target.source:
                    best = written, target
        if best:
            return best
        likely = _LIKELY_END.search(run)
        return run[: likely.start() if likely else None].rstrip(_TRAILING_PUNCTUATION), None


def _possible_ends(run: str) -> Iterator[int]:
    """A source's address fits any fragment, so it takes more to end one. A text fragment has commas too."""
    for found in _POSSIBLE_END.finditer(run):
        end = found.start()
        is_comma = found[0] == "," and ":~:" not in run[:end]
        if "#" not in run[:end] or is_comma or _LIKELY_END.match(run, end):
            yield end


def _is_a_parent(written: str, run: str, source: Citation) -> bool:
    """Whether the run goes on to a page below the source, with a slash that the source does not have."""
    goes_on = written.endswith("/") and run[len(written) :][:1].isalpha()
    return goes_on and not any(url.endswith("/") for url in (source.url, *source.aliases))
