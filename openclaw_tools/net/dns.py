"""The one place where names are resolved."""

import asyncio
import socket
from ipaddress import ip_address

from openclaw_tools.net.addresses import Address


async def look_up(host: str, port: int = 0) -> list[Address]:
    """Every address of a name, IPv4 first."""
    answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return sorted(
        dict.fromkeys(ip_address(answer[4][0]) for answer in answers), key=lambda address: address.version
    )
