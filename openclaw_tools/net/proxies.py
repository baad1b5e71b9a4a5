"""Which proxy, if any, the environment names for a host."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from ipaddress import ip_network
from typing import Self

from openclaw_tools.net.addresses import canonical_host, is_loopback, parse_address
from openclaw_tools.output.fields import within

_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):(\d+)")


@dataclass(frozen=True)
class Proxies:
    http: str | None = field(default=None, repr=False)
    https: str | None = field(default=None, repr=False)
    exempt: tuple[str, ...] = ()

    @classmethod
    def from_env(cls, env: Mapping[str, str]) -> Self:
        def read(name: str) -> str:
            return env.get(name, env.get(name.upper(), "")).strip()  # lower case wins, even when blank

        def url(name: str) -> str | None:
            return (value if "://" in value else f"http://{value}") if (value := read(name)) else None

        exempt = tuple(read("no_proxy").replace(",", " ").split())
        return cls(url("http_proxy"), url("https_proxy") or url("http_proxy"), exempt)

    def choose(self, host: str, port: int, *, tls: bool) -> str | None:
        proxy = self.https if tls else self.http
        if proxy is None or _is_this_machine(host) or any(_covers(rule, host, port) for rule in self.exempt):
            return None
        return proxy


def _is_this_machine(host: str) -> bool:
    address = parse_address(host)
    return is_loopback(address) if address else host == "localhost"


def _covers(rule: str, host: str, port: int) -> bool:
    if with_port := _WITH_PORT.fullmatch(rule):
        return int(with_port[2]) == port and _covers(with_port[1], host, port)
    rule = canonical_host(rule)
    if rule == "*" or within(host, [rule.removeprefix("*").removeprefix(".")]):
        return True
    if (address := parse_address(host)) is None:
        return False
    try:
        return address in ip_network(rule, strict=False)
    except ValueError:
        return fnmatchcase(host, rule)
