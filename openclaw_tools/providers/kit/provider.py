"""What a provider declares, and what that comes to once settings are applied."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from openclaw_tools.config.credentials import Credential

if TYPE_CHECKING:
    import httpx

    from openclaw_tools.config.document import Config
    from openclaw_tools.net.messages import Reply
    from openclaw_tools.output.shapes import FetchResult
    from openclaw_tools.output.usage import Usage
    from openclaw_tools.providers.kit.api import Api
    from openclaw_tools.providers.kit.request import SearchRequest
    from openclaw_tools.testing import Page

Filters = Mapping[str, Literal["native", "local"]]
Kind = Literal["results", "answer"]


def native(*names: str) -> dict[str, Literal["native", "local"]]:
    """Filters that the provider sends to its vendor."""
    return dict.fromkeys(names, "native")


def local(*names: str) -> dict[str, Literal["native", "local"]]:
    """Date and domain filters that the core applies to the rows."""
    return dict.fromkeys(names, "local")


@dataclass(frozen=True)
class Option:
    """One of a provider's own settings: `options={"safe_search": ...}`, or `safeSearch` in the config."""

    default: Any = None
    choices: tuple[str, ...] = ()
    type: type | tuple[type, ...] = str


class Provider:
    """A declaration, and one function that builds the request and reads the reply.

    A provider keeps no state. The core owns deadlines, retries, pacing, the cache, fallback,
    redaction and wrapping.
    """

    id: str
    plugin: str | None = None
    """Its entry under `plugins.entries`, if that is not its id."""
    order: int | None = None
    """Its place in detection, lowest first. With None it runs only when named."""
    kind: Kind = "results"
    env: tuple[str, ...] = ()
    """Variables that may hold its key, strongest first."""
    key_header: str = "Authorization"
    """`Authorization` gets `Bearer KEY`; any other header gets the bare key. With none, send `api.key`."""
    base_url: str = ""
    base_url_env: str | None = None
    options: Mapping[str, Option] = {}
    filters: Filters = {}
    """Domains are filtered locally for every provider of rows, so that need not be declared."""
    timeout: float = 30
    max_query: int | None = None
    checked_against: str = ""
    """For the provider table: the evidence that it speaks its vendor's protocol."""

    async def search(self, request: SearchRequest, api: Api) -> object:
        """Return `{"results": [row(...), ...]}` or `{"content": text, "citations": [...]}`."""
        raise NotImplementedError

    async def fetch(self, url: str, api: Api) -> Mapping[str, Any]:
        """For a fetch provider: return `{"text": markdown, "title", "finalUrl", "status", "contentType"}`."""
        raise NotImplementedError

    async def stored_page(self, url: str) -> FetchResult | None:
        """For a provider that keeps the pages that it searches: return its copy, in Markdown, or None.

        A client that names the provider reads that copy instead of the site, and caches none of its searches.
        """
        return None

    async def best_sections(
        self, query: str, pages: Sequence[FetchResult]
    ) -> Mapping[str, Mapping[tuple[int, int], float]]:
        """For a provider that indexes its stored pages: return the scores of their best sections.

        It is asked after `search`. The scores are on BM25's scale, and go by a page's URL, and then by a
        start and an end in its text. `fetch_pages` reads only those parts.
        """
        return {}

    def check(self, reply: Reply, api: Api) -> None:
        """Raise `api.failure(...)` where the body says more than the status. Sees every reply."""

    def usage(self, reply: Reply) -> Usage | None:
        """Return the credits, tokens or money that the vendor says a reply cost. The core counts requests."""
        return None

    def configure(self, setup: Setup, config: Config) -> Setup:
        """Adjust the setup where the endpoint, kind or filters depend on settings."""
        return setup

    def sandbox_reply(self, request: httpx.Request, pages: Sequence[Page]) -> httpx.Response | None:
        """Return the vendor's reply that would report these pages, for `Sandbox` and `ProviderContract`."""
        return None

    @property
    def plugin_id(self) -> str:
        return self.plugin or self.id

    @property
    def section(self) -> str:
        return f"plugins.entries.{self.plugin_id}.config.webSearch"

    @property
    def needs_key(self) -> bool:
        return bool(self.env)

    @property
    def key_sources(self) -> tuple[str, ...]:
        return (f"{self.section}.apiKey", *self.env)

    @property
    def base_url_sources(self) -> tuple[str, ...]:
        return (f"{self.section}.baseUrl", *filter(None, [self.base_url_env]))

    def can(self, method: Literal["search", "fetch", "stored_page", "sandbox_reply"]) -> bool:
        return getattr(type(self), method) is not getattr(Provider, method)

    def __repr__(self) -> str:
        return f"<provider {self.id}>"


@dataclass(frozen=True)
class Setup:
    """A provider with one client's settings."""

    provider: Provider
    credential: Credential | None
    base_url: str = field(repr=False)
    base_url_source: str | None
    """Where the user set the base URL; None if it is the vendor's own."""
    options: Mapping[str, Any] = field(repr=False)
    kind: Kind
    filters: Filters
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Sent with every request, and treated as secrets."""
    private_only: bool = False
    spare_credential: Credential | None = None
    """A second key, which is never sent unless the provider's code chooses to."""

    @property
    def missing_setting(self) -> str | None:
        """The variable to set before the provider can run, or None if it is ready."""
        if self.provider.needs_key and self.credential is None:
            return self.provider.env[0] if self.provider.env else "api_key"
        return None if self.base_url else self.provider.base_url_env
