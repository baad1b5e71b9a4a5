"""The closed set of outputs. Attributes hold sanitized text with no envelope."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NoReturn, Self

from openclaw_tools.output import interchange, text

Reason = Literal[
    "auth", "quota", "rate_limit", "timeout", "network", "bad_request", "bad_reply", "blocked", "no_provider"
]


@dataclass(frozen=True, slots=True)
class Citation:
    url: str
    title: str | None = None


@dataclass(frozen=True, slots=True)
class SearchResult:
    title: str
    url: str
    snippet: str | None = None
    published: str | None = None
    site_name: str | None = None
    score: float | None = None
    """The vendor's relevance score, from the dedicated tools only."""


@dataclass(frozen=True, slots=True)
class InlineCitation:
    """A span of an answer's `content` and the source that it cites."""

    start_index: int
    end_index: int
    url: str


@dataclass(frozen=True, kw_only=True)
class BaseOutput:
    provider: str
    notes: tuple[str, ...] = ()
    """What the caller should know, such as a fallback. Our own words: shown outside the envelope."""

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
    took_ms: float | None = None
    cached: bool = False
    truncated: bool = False


@dataclass(frozen=True, kw_only=True)
class SearchResults(Success):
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
    """`text` is the part of the page that was asked for; `raw_length` counts the whole."""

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
    interrupted: bool = False
    """The connection broke during the download, so another fetch may get more."""


@dataclass(frozen=True, kw_only=True)
class ErrorOutput(BaseOutput):
    """`advice` is in our words and says what to change; `detail` quotes the other side."""

    kind: ClassVar[Literal["error"]] = "error"
    error: ClassVar[str] = "provider_error"
    sources: ClassVar[tuple[Citation, ...]] = ()
    reason: Reason
    advice: str = ""
    detail: str = ""
    docs: str | None = None

    @property
    def message(self) -> str:
        return f"{self.advice} {self.detail}".strip(" ")

    def raise_for_error(self) -> NoReturn:
        raise WebToolError(self)


SearchOutput = SearchResults | SearchAnswer | RawOutput | ErrorOutput
FetchOutput = FetchResult | ErrorOutput
Output = SearchOutput | FetchResult


class WebToolError(Exception):
    """An `ErrorOutput`, raised by `raise_for_error`, retrievers and loaders."""

    def __init__(self, output: ErrorOutput) -> None:
        super().__init__(output)
        self.output = output
        self.provider = output.provider
        self.reason = output.reason

    def __str__(self) -> str:
        return f"{self.provider} failed ({self.reason}): {self.output.message}"
