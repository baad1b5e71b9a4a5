"""One file a provider, and what a provider is written with."""

from openclaw_tools.net.messages import Reply
from openclaw_tools.output.failure import Failure
from openclaw_tools.providers.api import Api
from openclaw_tools.providers.base import Option, Provider, Setup, local, native
from openclaw_tools.providers.payloads import compact, objects, row
from openclaw_tools.providers.request import SearchRequest

__all__ = [
    "Api",
    "Failure",
    "Option",
    "Provider",
    "Reply",
    "SearchRequest",
    "Setup",
    "compact",
    "local",
    "native",
    "objects",
    "row",
]
