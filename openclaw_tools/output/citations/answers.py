"""Check a model's answer against the sources that it was given."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from openclaw_tools.output import notebook
from openclaw_tools.output.citations.addresses import Target
from openclaw_tools.output.citations.citation import Citation
from openclaw_tools.output.citations.claims import Claim, find_claims
from openclaw_tools.output.citations.markdown import closed
from openclaw_tools.output.citations.numbering import Numbering
from openclaw_tools.output.citations.sources import KnownSource as KnownSource
from openclaw_tools.output.citations.sources import distinct, in_known
from openclaw_tools.output.fields import host_of
from openclaw_tools.output.shapes import BaseOutput, Output

_MARKUP = re.compile(r"[\\`*_\[\]<>&$~|]")
_SAFE_IN_A_LINK = "%/:?#@!&'*+,;=~"
_LINK_TARGET = re.compile(r"\(|\[[^\]]")
_DEFINITION = re.compile(r":[ \t]*+\S++[ \t]*+(?:[\"'(\r\n]|\Z)")


@dataclass(frozen=True)
class CheckedAnswer:
    """An answer whose citations were checked by `check_citations`.

    Attributes:
        text: The answer, in which each citation of a known source has become `[n]`.
        sources: The sources that it cites, in order of first mention.
        unseen: Its addresses that are in no source. They stay in `text` as they were written.
        unresolved: The numbers that the model wrote itself and that lead to no source. They stay too.
        numbers: The `n` of each of `sources`. They count from 1, and skip the unresolved numbers.
        claims: For each citation, its sentence and what the source said.
    """

    text: str
    sources: tuple[Citation, ...]
    unseen: tuple[str, ...]
    unresolved: tuple[int, ...]
    numbers: tuple[int, ...]
    claims: tuple[Claim, ...]
    _linked_text: str = field(repr=False)

    def to_markdown(self) -> str:
        """Return the text, in which a number links to the place that it cites, then the list of sources."""
        if not self.sources:
            return self.text
        links = dict(zip(self.numbers, map(_source_link, self.sources), strict=True))
        # Markdown counts the items itself, so a number that was skipped needs one too.
        items = [f"{number}. {links.get(number, '(no source)')}" for number in range(1, max(links) + 1)]
        return "\n".join([closed(self._linked_text), "", *items])

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return notebook.answer_to_html(self)


def check_citations(text: str, sources: Iterable[KnownSource] | Output) -> CheckedAnswer:
    """Number an answer's citations of `sources`, find a quote for each, and report those that lead elsewhere.

    It makes no request. It shows that the model was given a page and what that page said, and gives no
    verdict on whether the page supports the claim.

    Args:
        text: A model's answer, as Markdown or plain text.
        sources: What `extract_citations` returns, or rows, outputs or addresses.

    Example:
        >>> check_citations("See [the tables](https://a.org/#x).", ["https://a.org/"]).text
        'See the tables [1].'
    """
    if not isinstance(text, str):
        raise TypeError(
            f"check_citations takes a string, not {type(text).__name__}. Pass the message's text."
        )
    given = [sources] if isinstance(sources, BaseOutput | str) else sources
    numbering = Numbering(text, distinct(source for known in given for source in in_known(known)))
    claims = find_claims(text, numbering)
    return CheckedAnswer(
        text=_rewritten(text, numbering, [f"[{claim.number}]" for claim in claims]),
        sources=tuple(numbering.numbers),
        unseen=numbering.unseen,
        unresolved=numbering.unresolved,
        numbers=tuple(numbering.numbers.values()),
        claims=claims,
        _linked_text=_rewritten(text, numbering, [_claim_link(claim) for claim in claims]),
    )


def _rewritten(text: str, numbering: Numbering, citations: Sequence[str]) -> str:
    """The answer with its edits made, and each claim's citation written as given."""
    remaining = iter(citations)

    def written(part: str | Target, is_label: bool) -> str:
        if isinstance(part, str):
            return part
        return f"[{numbering.numbers[part.source]}]" if is_label else next(remaining)

    pieces: list[str] = []
    position = 0
    following = [*(edit.span.start for edit in numbering.edits[1:]), len(text)]
    for ((start, end), parts, is_label), next_start in zip(numbering.edits, following, strict=False):
        before, new = text[position:start], "".join(written(part, is_label) for part in parts)
        new = _kept_apart(before, new, text[end:next_start])
        pieces += before, new
        position = end
    rest = text[position:]
    ends_in_removal = numbering.edits and not numbering.edits[-1].parts and not rest.strip()
    return "".join(pieces).rstrip() if ends_in_removal else "".join(pieces) + rest


def _kept_apart(before: str, citation: str, after: str) -> str:
    """Add a space where Markdown would join a citation and its neighbour into an image or another link."""
    if citation.startswith("[[") and before.endswith(("!", "\\")):
        return f" {citation}"
    starts_line = not before.rpartition("\n")[2].strip(" >*+-.0123456789")
    joins = _LINK_TARGET.match(after) or (starts_line and _DEFINITION.match(after))
    return f"{citation} " if citation.endswith("]") and joins else citation


def _claim_link(claim: Claim) -> str:
    """A citation as a link, unless the list of sources has the same one."""
    number = f"[{claim.number}]"
    return number if claim.link == claim.source.url else _link(number, claim.link)


def _source_link(source: Citation) -> str:
    """The title comes from the web, so it must not become markup."""
    return _link(_MARKUP.sub(r"\\\g<0>", source.title or host_of(source.url)), source.url)


def _link(label: str, url: str) -> str:
    scheme_and_host = url[: url.index("/", len("https://"))]  # an IPv6 host keeps its brackets
    return f"[{label}]({scheme_and_host}{quote(url.removeprefix(scheme_and_host), _SAFE_IN_A_LINK)})"
