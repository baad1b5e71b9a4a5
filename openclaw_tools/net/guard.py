"""Where a request may go. Asked about every hop, and about every address before it is dialled."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol, Self

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.config.settings import SsrfSettings
from openclaw_tools.config.validation import validate
from openclaw_tools.net.addresses import (
    FAKE_IPV4,
    FAKE_IPV6,
    Address,
    Networks,
    canonical_host,
    is_forbidden,
    is_loopback,
    is_private,
    is_private_name,
    parse_address,
)
from openclaw_tools.output.failure import Failure

_POLICY = "tools.web.fetch.ssrfPolicy"
_NEVER_ALLOWED = "The host is an unspecified, link-local or cloud metadata address, which no setting allows."
_HOST_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_INTRANET_SUFFIXES = (".lan", ".home", ".corp", ".svc", ".test")


class Guard(Protocol):
    """Both checks raise a `blocked` failure. Guards are hashable: each has its own connections."""

    def check_host(self, host: str, *, tls: bool, resolving: bool) -> None:
        """Judge a name or literal. `resolving` tells whether `check_addresses` will follow."""

    def check_addresses(self, host: str, addresses: Sequence[Address]) -> None:
        """Judge everything that the name resolved to."""


@dataclass(frozen=True)
class SsrfPolicy(SsrfSettings):
    """The guard for addresses that a model or a page chose: the public internet, unless widened."""

    @classmethod
    def model_validate(cls, mapping: Mapping[str, Any]) -> Self:
        """Build a policy from OpenClaw's key names, such as `allowedHostnames`."""
        return validate(cls, mapping, path="ssrfPolicy")

    def blocks(self, host: str) -> bool:
        """Whether a name or literal address is refused as it stands, before any lookup."""
        try:
            self._check_spelling(canonical_host(host))
        except Failure:
            return True
        return False

    def check_host(self, host: str, *, tls: bool, resolving: bool) -> None:
        self._check_name_or_literal(host)

    @lru_cache(maxsize=256)  # noqa: B019  (a policy is a small value, and this runs on every request)
    def _check_name_or_literal(self, host: str) -> None:
        self._check_spelling(host)
        if address := parse_address(host):
            self.check_addresses(host, [address])

    def check_addresses(self, host: str, addresses: Sequence[Address]) -> None:
        if any(map(is_forbidden, addresses)):
            raise Failure("blocked", _NEVER_ALLOWED, host)
        if self.dangerously_allow_private_network:
            return
        if any(map(is_loopback, addresses)) and not _names_loopback(host):
            advice = (
                f"The host resolves to loopback. Use localhost, and list that in {self._allow_list}, or set "
                f"{_POLICY}.dangerouslyAllowPrivateNetwork."
            )
            raise Failure("blocked", advice, host)
        private = [address for address in addresses if is_private(address, self._open_ranges)]
        if private and not self.trusts(host):
            raise Failure("blocked", self._private_advice(private), host)

    @property
    def _open_ranges(self) -> Networks:
        ranges = {
            FAKE_IPV4: self.allow_rfc2544_benchmark_range,
            FAKE_IPV6: self.allow_ipv6_unique_local_range,
        }
        return tuple(network for network, allowed in ranges.items() if allowed)

    def trusts(self, host: str) -> bool:
        return host in map(_ascii_host, self.allowed_hostnames)

    def _check_spelling(self, host: str) -> None:
        if matches(host, self.blocked_hostnames):
            raise Failure("blocked", f"The host is listed in {_POLICY}.blockedHostnames.", host)
        if self.dangerously_allow_private_network or self.trusts(host):
            return
        if address := parse_address(host):
            self.check_addresses(host, [address])
        elif is_private_name(host):
            raise Failure("blocked", self._private_advice([]), host)

    @property
    def _allow_list(self) -> str:
        """What the caller would list a private host in."""
        return "the client's private_hosts="

    def _private_advice(self, addresses: Sequence[Address]) -> str:
        advice = (
            f"The host is on a private network. To allow it, list it in {self._allow_list}, "
            f"or in {_POLICY}.allowedHostnames of a config that you name."
        )
        if addresses and all(address in FAKE_IPV4 or address in FAKE_IPV6 for address in addresses):
            advice += (
                " Fake-IP proxies use its range too. Behind one, set "
                f"{_POLICY}.allowRfc2544BenchmarkRange and .allowIpv6UniqueLocalRange."
            )
        return advice


@dataclass(frozen=True)
class Endpoint:
    """The guard for a provider: one host, which may be private if the user configured it."""

    host: str
    tls: bool = True
    self_hosted: bool = False
    private_only: bool = False

    @lru_cache(maxsize=256)  # noqa: B019  (an endpoint is a small value, and this runs on every call)
    def check_host(self, host: str, *, tls: bool, resolving: bool) -> None:
        if host != self.host or (self.tls and not tls):
            raise Failure("blocked", "The provider redirected to another site. Check its base URL.", host)
        if address := parse_address(host):
            self.check_addresses(host, [address])
        elif not (resolving or looks_internal(host)):
            self._check_public()

    def check_addresses(self, host: str, addresses: Sequence[Address]) -> None:
        if any(map(is_forbidden, addresses)):
            raise Failure("blocked", _NEVER_ALLOWED, host)
        if self.self_hosted and all(map(is_private, addresses)):
            return
        if any(is_private(address, (FAKE_IPV4, FAKE_IPV6)) for address in addresses):
            advice = "The provider's host resolves to a private address. Check DNS, or set its base URL."
            raise Failure("blocked", advice, host)
        self._check_public()

    def _check_public(self) -> None:
        if self.private_only:
            raise Failure("blocked", "This provider's base URL must be its own or a private host.", self.host)
        if not self.tls:
            raise Failure("blocked", "A public host needs an https:// base URL.", self.host)


def looks_internal(host: str) -> bool:
    """Whether a host cannot be on the public internet, as far as its spelling tells."""
    if address := parse_address(host):
        return is_private(address)
    return "." not in host or host.endswith(_INTRANET_SUFFIXES) or is_private_name(host)


def read_hosts(hosts: Iterable[str] | None) -> tuple[str, ...]:
    """The `private_hosts` keyword as exact hosts. Raises `ConfigError` for anything more than a host."""
    listed = [hosts] if isinstance(hosts, str) else hosts or ()
    with suppress(TypeError, AttributeError, UnicodeError):
        read = tuple(map(_ascii_host, listed))
        if all(parse_address(host) or _HOST_NAME.fullmatch(host) for host in read):
            return read
    raise ConfigError(
        "private_hosts must be a list of exact hosts such as wiki.corp, with no scheme, port, path or *."
    )


def _ascii_host(name: str) -> str:
    name = canonical_host(name)
    return name if name.isascii() else name.encode("idna").decode()


def matches(host: str, patterns: Iterable[str]) -> bool:
    """Whether a host is one of some exact names, or lies under a `*.suffix`."""
    return any(
        host.endswith(pattern[1:]) if pattern.startswith("*.") else host == pattern
        for pattern in map(_ascii_host, patterns)
    )


def _names_loopback(host: str) -> bool:
    return parse_address(host) is not None or f".{host}".endswith((".localhost", ".localhost.localdomain"))
