"""The closed set of outputs. Attributes hold sanitized text with no envelope."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NoReturn, Self, TypeVar

from openclaw_tools.common.errors import WebToolError
from openclaw_tools.output import interchange, text
from openclaw_tools.output.citations.citation import Citation as Citation
from openclaw_tools.output.usage import Cost, Usage

Reason = Literal[
    "auth", "quota", "rate_limit", "timeout", "network", "bad_request", "bad_reply", "blocked", "no_provider"
]
"""Why a call failed."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    """One row of a search. `published` is an ISO date or timestamp."""

    title: str
    url: str
    snippet: str | None = None
    published: str | None = None
    site_name: str | None = None
    score: float | None = None
    """The vendor's relevance score, from the dedicated tools only."""
    fetched: bool = False
    """Whether `fetch_pages` read the page, so that `snippet` can hold its passages."""
    updated: str | None = None
    """The day of the page's last change, if `fetch_pages` read it and it says."""


@dataclass(frozen=True, slots=True)
class InlineCitation:
    """A span of an answer's `content` and the source that it cites."""

    start_index: int
    end_index: int
    url: str


@dataclass(frozen=True, kw_only=True)
class BaseOutput:
    """What every output has. `kind` tells the outputs apart."""

    provider: str
    notes: tuple[str, ...] = ()
    """What the caller should know, such as a fallback. Our own words: shown outside the envelope."""
    usage: Usage = field(default=Usage(), compare=False)
    """What this call cost with providers."""
    first_cost: Cost | None = field(default=None, repr=False, compare=False)
    """The `usage` and `seconds` of the search or the download behind it, which a cache hit keeps."""

    def to_dict(self) -> dict[str, Any]:
        """OpenClaw's JSON shape, each prose field in an envelope."""
        return interchange.to_dict(self)

    def to_text(self) -> str:
        """Compact text for a model, with all provider text in one envelope."""
        return text.to_text(self)

    def raise_for_error(self) -> Self:
        """Return the output, unless it is an error: then raise `WebToolError`."""
        return self

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from openclaw_tools.output.notebook import to_html

        return to_html(self)


@dataclass(frozen=True, kw_only=True)
class Success(BaseOutput):
    """What every output but an error has. `truncated` says that text was left out."""

    took_ms: float | None = None
    cached: bool = False
    truncated: bool = False


@dataclass(frozen=True, kw_only=True)
class SearchResults(Success):
    """The rows of a search, best first."""

    kind: ClassVar[Literal["results"]] = "results"
    query: str
    results: tuple[SearchResult, ...]
    answer: str | None = None
    """The vendor's summary, from `tavily_search` only."""
    failed_urls: tuple[str, ...] = ()
    """The pages that `tavily_extract` could not read."""

    @property
    def count(self) -> int:
        return len(self.results)

    @property
    def sources(self) -> tuple[SearchResult, ...]:
        return self.results


@dataclass(frozen=True, kw_only=True)
class SearchAnswer(Success):
    """A written answer with its citations, from a provider that searches through a model."""

    kind: ClassVar[Literal["answer"]] = "answer"
    query: str
    content: str
    citations: tuple[Citation, ...] = ()
    inline_citations: tuple[InlineCitation, ...] = ()
    source: str = "web_search"
    lists_citations: bool = field(default=True, repr=False)
    """OpenClaw's shape tells a provider that sent no list from one that sent an empty one."""

    @property
    def sources(self) -> tuple[Citation, ...]:
        return self.citations


@dataclass(frozen=True, kw_only=True)
class RawOutput(Success):
    """A third party's payload of neither shape. `data` is as it came: only `to_text` makes it safe."""

    kind: ClassVar[Literal["raw"]] = "raw"
    sources: ClassVar[tuple[Citation, ...]] = ()
    data: Any


@dataclass(frozen=True, kw_only=True)
class FetchResult(Success):
    """A page or a document. `text` is the part that was asked for; `raw_length` counts the whole."""

    kind: ClassVar[Literal["page"]] = "page"
    url: str
    final_url: str
    status: int
    content_type: str | None
    title: str
    text: str
    extract_mode: str
    extractor: str
    fetched_at: str
    raw_length: int
    next_offset: int | None = None
    warning: str | None = None
    published: str | None = None
    updated: str | None = None
    author: str | None = None
    anchors: Mapping[str, int] = field(default_factory=dict, repr=False, compare=False)
    """Where in the whole text each fragment of the address points."""
    via: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The origins that it was redirected to on its way."""
    private: bool = field(default=False, repr=False, compare=False)
    """The page may be one user's alone, so it stays out of SQLite and Redis."""
    interrupted: bool = False
    """The connection broke, or the browser did not get all of the page, so another fetch may get more."""
    rendered: bool = False
    """The page was read in the browser, after its scripts had run."""


@dataclass(frozen=True, kw_only=True)
class ErrorOutput(BaseOutput):
    """A failed call. `advice` is in our words and says what to change; `detail` quotes the other side."""

    kind: ClassVar[Literal["error"]] = "error"
    error: ClassVar[str] = "provider_error"
    sources: ClassVar[tuple[Citation, ...]] = ()
    reason: Reason
    advice: str = ""
    detail: str = ""
    docs: str | None = None
    status: int | None = None
    """The HTTP status behind the error, or None if there was none."""

    @property
    def message(self) -> str:
        return f"{self.advice} {self.detail}".strip(" ")

    def raise_for_error(self) -> NoReturn:
        raise WebToolError(self)


SearchOutput = SearchResults | SearchAnswer | RawOutput | ErrorOutput
"""What a search returns. `kind` tells which."""
FetchOutput = FetchResult | ErrorOutput
"""What a fetch returns. `kind` tells which."""
Output = SearchOutput | FetchResult
"""What any call returns."""

_Output = TypeVar("_Output", bound=BaseOutput)


def copy_with(output: _Output, **changes: object) -> _Output:
    """`dataclasses.replace`, at a tenth of the cost."""
    twin = object.__new__(type(output))
    vars(twin).update(vars(output), **changes)
    return twin
