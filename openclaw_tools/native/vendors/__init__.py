"""The vendors whose hosted web tools we recognise, one file each."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from openclaw_tools.native.hosted import HostedTool, Vendor, as_json
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.native.vendors.anthropic import Anthropic
from openclaw_tools.native.vendors.gemini import Gemini, split_entry
from openclaw_tools.native.vendors.openai import OpenAI
from openclaw_tools.native.vendors.openrouter import OpenRouter
from openclaw_tools.native.vendors.unknown import UNKNOWN
from openclaw_tools.native.vendors.xai import XAI
from openclaw_tools.output.citations.sources import Source

VENDORS: tuple[Vendor, ...] = (OpenAI(), XAI(), Anthropic(), Gemini(), OpenRouter(), UNKNOWN)


def vendor_of(model: ModelInfo) -> Vendor | None:
    """The vendor in whose format a model is called, if that format has hosted tools."""
    return next((vendor for vendor in VENDORS if vendor.serves(model)), None)


def split_hosted(tools: Iterable[Any]) -> tuple[list[HostedTool], list[Any]]:
    """The hosted web tools in a list of tools, and the rest."""
    hosted, rest = [], []
    for tool in chain.from_iterable(map(split_entry, tools)):
        entry = as_json(tool)
        readings = (vendor.read(entry) for vendor in VENDORS if isinstance(entry, dict))
        reading = next(filter(None, readings), None)
        if reading:
            hosted.append(reading)
        else:
            rest.append(tool)
    return hosted, rest


def in_reply(reply: object) -> list[Source]:
    """The sources in a reply of any vendor's, or in one event of a streamed reply."""
    return [source for vendor in VENDORS for source in vendor.sources(reply)]


def endpoint_of(*clients: object) -> str | None:
    """The base URL of a model's sync and async SDK clients. If either leaves the vendor, that one's."""
    urls = [str(url) for client in clients if (url := getattr(client, "base_url", None))]
    return min(urls, key=lambda url: any(vendor.owns(url) for vendor in VENDORS), default=None)
