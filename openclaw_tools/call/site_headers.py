"""Headers that belong to one site, such as a user's cookie for a wiki."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from openclaw_tools.call.keys import fingerprint
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.net.guard import matches, read_hosts
from openclaw_tools.net.headers import is_sendable
from openclaw_tools.output.failure import Failure

Headers = Mapping[str, str]
SiteHeaders = Mapping[str, Headers | Callable[[], Headers]]
"""Headers by exact host or `*.suffix`. A callable is asked once by each call that goes there."""


_MUST_BE = "must be a mapping of header names to one line of Latin-1 text each"


def read_site_headers(given: SiteHeaders | None) -> SiteHeaders:
    """A checked copy of the keyword, with its hosts in their one form. Raises `ConfigError`."""
    if not isinstance(given, Mapping | None):
        raise ConfigError('site_headers must map hosts to headers: {"wiki.corp": {"Cookie": ...}}.')
    read: dict[str, Headers | Callable[[], Headers]] = {}
    for pattern, headers in (given or {}).items():
        try:
            wildcard = "*." if pattern.startswith("*.") else ""
            [host] = read_hosts([pattern.removeprefix(wildcard)])
        except (ConfigError, AttributeError):
            raise ConfigError(
                "site_headers takes hosts such as wiki.corp or *.corp, with no scheme, port or path."
            ) from None
        if not (callable(headers) or _are_sendable(headers)):
            raise ConfigError(f"site_headers for {host} {_MUST_BE}, or a callable that gives one.")
        read[wildcard + host] = headers if callable(headers) else dict(headers)
    return read


@dataclass
class SignIns:
    """The site headers of one call. A callable is asked once, so all its requests are the same user's.

    Attributes:
        sent: By pattern, the headers that this call or a part of it has sent.
    """

    _sites: SiteHeaders = field(repr=False)
    _parent: "SignIns | None" = None
    _asked: dict[str, Headers] = field(default_factory=dict, repr=False)
    _named: frozenset[str] = frozenset()
    sent: dict[str, Headers] = field(default_factory=dict, repr=False)

    def __bool__(self) -> bool:
        return bool(self._sites)

    def child(self) -> "SignIns":
        return SignIns(self._sites, self)

    def patterns(self, host: str) -> list[str]:
        """The patterns that cover a host, the most specific last."""
        covering = (pattern for pattern in self._sites if matches(host, [pattern]))
        return sorted(covering, key=lambda pattern: (pattern == host, len(pattern)))

    def name_for(self, host: str) -> str | None:
        """What stands for a host's headers in the name of its page, if it has any. Raises a `Failure`."""
        self._named |= {*self.patterns(host)}
        headers = self._headers(host)
        return fingerprint(repr(sorted(headers.items()))) if headers else None

    @property
    def read(self) -> Iterable[Headers]:
        """Every set of headers that the call has asked for, and that a page may therefore echo."""
        return (self._asked | self.sent).values()

    @property
    def mark(self) -> str:
        """Stands for the headers that have been sent, so that one user's trouble holds up no other."""
        return fingerprint(repr(self.sent)) if self.sent else ""

    @property
    def exceed_the_name(self) -> bool:
        """Whether the call has sent headers that its name does not tell of, as after a redirect."""
        return not self._named.issuperset(self.sent)

    def _headers(self, host: str) -> dict[str, str]:
        layers = map(self._ask, self.patterns(host))
        return {name.lower(): value.strip() for headers in layers for name, value in headers.items()}

    def send(self, host: str) -> dict[str, str]:
        """The headers for a request to a host, by their names in lower case. Raises a `Failure`."""
        self._record({pattern: self._ask(pattern) for pattern in self.patterns(host)})
        return self._headers(host)

    def _record(self, sent: Mapping[str, Headers]) -> None:
        self.sent |= sent
        if self._parent is not None:
            self._parent._record(sent)

    def _ask(self, pattern: str) -> Headers:
        if pattern not in self._asked:
            source = self._sites[pattern]
            try:
                headers = source() if callable(source) else source
            except (Exception, SystemExit) as error:  # its text could hold a token
                raise Failure(
                    "auth", f"Reading site_headers for {pattern} raised {type(error).__name__}."
                ) from None
            if not _are_sendable(headers):
                raise Failure("auth", f"What the site_headers callable for {pattern} gives {_MUST_BE}.")
            self._asked[pattern] = dict(headers)
        return self._asked[pattern]


def _are_sendable(headers: object) -> bool:
    return isinstance(headers, Mapping) and all(
        isinstance(name, str) and isinstance(value, str) and is_sendable(name, value.strip())
        for name, value in headers.items()
    )
