"""Which names and addresses are not on the public internet. No I/O."""

import re
import unicodedata
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address
Networks = tuple[IPv4Network | IPv6Network, ...]


def _networks(listing: str) -> Networks:
    return tuple(map(ip_network, listing.split()))


# Proxies such as Surge, Clash and sing-box answer every lookup from these two ranges.
FAKE_IPV4 = ip_network("198.18.0.0/15")
FAKE_IPV6 = ip_network("fc00::/7")

_METADATA = _networks("100.100.100.200/32 168.63.129.16/32 fd00:ec2::254/128")
_NEVER = _METADATA + _networks("0.0.0.0/8 169.254.0.0/16 ::/128 fe80::/10 64:ff9b:1::/48")
_PRIVATE = _NEVER + _networks(
    """
    10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
    192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
    ::1/128 100::/64 2001::/23 2001:db8::/32 3fff::/20 5f00::/16 fc00::/7 fec0::/10 ff00::/8
    """
)
_PUBLIC_EXCEPTIONS = _networks("2001::/32 2001:3::/32 2001:4:112::/48 2001:10::/28 2001:30::/28")
_ENDS_IN_IPV4 = _networks("::ffff:0:0/96 ::ffff:0:0:0/96 ::/96 64:ff9b::/96")
_ISATAP = {0x0000_5EFE, 0x0100_5EFE, 0x0200_5EFE, 0x0300_5EFE}

_PRIVATE_SUFFIXES = (".localhost", ".localhost.localdomain", ".local", ".internal", ".home.arpa")
_NUMERIC = re.compile(r"(?:\d*|0x\w+)(?:\.(?:\d*|0x\w+)){0,3}", re.ASCII)


def canonical_host(host: str) -> str:
    host = unicodedata.normalize("NFKC", host).strip().lower().replace("。", ".")
    return host.rstrip(".").removeprefix("[").removesuffix("]")


def parse_address(host: str) -> Address | None:
    if ":" not in host and not host[-1:].isdigit():
        return None
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_private_name(host: str) -> bool:
    """A name of the local network, or an address spelled so that parsers may disagree on it."""
    return f".{host}".endswith(_PRIVATE_SUFFIXES) or ":" in host or _NUMERIC.fullmatch(host) is not None


def is_private(address: Address, allowed: Networks = ()) -> bool:
    return is_forbidden(address) or any(
        _inside(form, _PRIVATE) and not _inside(form, _PUBLIC_EXCEPTIONS + allowed)
        for form in _forms(address)
    )


def is_forbidden(address: Address) -> bool:
    """Unspecified, link-local or a cloud's metadata service: no setting allows these."""
    return any(_inside(form, _NEVER) for form in _forms(address))


def is_loopback(address: Address) -> bool:
    return any(form.is_loopback for form in _forms(address))


def _inside(address: Address, networks: Networks) -> bool:
    return any(address in network for network in networks)


def _forms(address: Address) -> list[Address]:
    """The address, and any IPv4 address that it would be routed to."""
    if isinstance(address, IPv4Address) or int(address) <= 1:
        return [address]
    low_bits = IPv4Address(int(address) & 0xFFFF_FFFF)
    if _inside(address, _ENDS_IN_IPV4):
        return [low_bits]
    isatap = low_bits if (int(address) >> 32) & 0xFFFF_FFFF in _ISATAP else None
    teredo = address.teredo[1] if address.teredo else None
    return [address, *filter(None, (isatap, teredo, address.sixtofour))]
