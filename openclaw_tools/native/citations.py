"""The pages that hosted search cited."""

from openclaw_tools.native.vendors import VENDORS
from openclaw_tools.output.citations.sources import Source


def in_reply(reply: object) -> list[Source]:
    """The sources in a reply of any vendor's, or in one event of a streamed reply."""
    return [source for vendor in VENDORS for source in vendor.sources(reply)]
