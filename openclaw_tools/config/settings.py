"""The `tools.web` sections, with OpenClaw's keys in snake case and its defaults.

These are plain dataclasses so that a client without a config never imports pydantic.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal


class _Bound:
    """A constraint such as `gt=0`, which pydantic applies without this module importing it."""

    def __init__(self, **bound: int) -> None:
        self._bound = bound

    def __get_pydantic_core_schema__(self, kind: type, schema_of: Any) -> dict[str, Any]:
        return {**schema_of(kind), **self._bound}


Positive = Annotated[int, _Bound(gt=0)]
Count = Annotated[int, _Bound(ge=0)]
Minutes = Annotated[float, _Bound(ge=0)]

X_SEARCH_SECTION = "plugins.entries.xai.config.xSearch"
FIRECRAWL_FETCH_SECTION = "plugins.entries.firecrawl.config.webFetch"

BROWSER_USER_AGENT = (
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 14_7_2) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/122.0.0.0 Safari/537.36"
)


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


class Section:
    __pydantic_config__: ClassVar[Any] = {"alias_generator": camel, "extra": "forbid", "strict": True}


@dataclass(frozen=True)
class UserLocation(Section):
    country: str | None = None
    region: str | None = None
    city: str | None = None
    timezone: str | None = None


@dataclass(frozen=True)
class CodexSettings(Section):
    enabled: bool | None = None
    mode: Literal["cached", "live"] | None = None
    context_size: Literal["low", "medium", "high"] | None = None
    allowed_domains: tuple[str, ...] = ()
    user_location: UserLocation = UserLocation()


@dataclass(frozen=True)
class SearchSettings(Section):
    enabled: bool = True
    provider: str | None = None
    max_results: Positive = 5
    timeout_seconds: Positive | None = None
    cache_ttl_minutes: Minutes = 15
    openai_codex: CodexSettings = CodexSettings()


@dataclass(frozen=True)
class XSearchSettings(Section):
    enabled: bool | None = None
    model: str | None = None
    base_url: Any = field(default=None, repr=False)
    inline_citations: bool = False
    max_turns: Positive | None = None
    timeout_seconds: Positive = 60
    cache_ttl_minutes: Minutes = 15


@dataclass(frozen=True)
class SsrfSettings(Section):
    dangerously_allow_private_network: bool = False
    allow_rfc2544_benchmark_range: bool = False
    allow_ipv6_unique_local_range: bool = False
    allowed_hostnames: tuple[str, ...] = ()
    blocked_hostnames: tuple[str, ...] = ()

    def __and__(self, other: "SsrfSettings") -> "SsrfSettings":
        """The policy that allows only what both allow."""
        blocked = (*self.blocked_hostnames, *other.blocked_hostnames)
        if self.dangerously_allow_private_network or other.dangerously_allow_private_network:
            stricter = other if self.dangerously_allow_private_network else self
            return replace(stricter, blocked_hostnames=blocked)
        return SsrfSettings(
            allow_rfc2544_benchmark_range=self.allow_rfc2544_benchmark_range
            and other.allow_rfc2544_benchmark_range,
            allow_ipv6_unique_local_range=self.allow_ipv6_unique_local_range
            and other.allow_ipv6_unique_local_range,
            allowed_hostnames=tuple(
                host for host in self.allowed_hostnames if host in other.allowed_hostnames
            ),
            blocked_hostnames=blocked,
        )


@dataclass(frozen=True)
class FetchSettings(Section):
    enabled: bool = True
    provider: str | None = None
    readability: bool = True
    max_chars: Positive = 20_000
    max_chars_cap: Positive = 20_000
    max_response_bytes: Positive | None = None
    timeout_seconds: Positive = 30
    max_redirects: Count | None = None
    cache_ttl_minutes: Minutes = 15
    user_agent: str = BROWSER_USER_AGENT
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    ssrf_policy: SsrfSettings = SsrfSettings()
    use_trusted_env_proxy: bool = False


@dataclass(frozen=True)
class FirecrawlFetchSettings(Section):
    api_key: Any = field(default=None, repr=False)
    base_url: Any = field(default=None, repr=False)
    only_main_content: bool = True
    max_age_ms: Count = 172_800_000
    timeout_seconds: Positive = 60
