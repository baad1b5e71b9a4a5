"""What every vendor's hosted web tools have in common, and the protocol that each vendor's file follows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from openclaw_tools.common.json import Json
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit, read_limit
from openclaw_tools.config.settings import CodexSettings
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.output.citations.sources import Source
from openclaw_tools.providers.codex.settings import location

_PATH = re.compile(r"(?<=[^/:])/(?!/).+")
_SDK_TYPES = ("openai.types", "anthropic.types", "google.genai.types")


@dataclass(frozen=True)
class HostedTool:
    """An entry of a request's `tools` that has the model's vendor search or read the web.

    Attributes:
        kind: The tool of ours that does the same job, and whose switch and policy therefore govern it.
        limit: The entry's own domain filters.
        has_paths: Whether those filters name parts of sites, of which `limit` holds only the hosts.
        cached: Whether the entry forbids live access to the web.
    """

    vendor: "Vendor"
    kind: str
    entry: Json
    limit: DomainLimit = DomainLimit()
    has_paths: bool = False
    cached: bool = False

    @staticmethod
    def filtered(vendor: "Vendor", kind: str, entry: Json, allowed: Any, blocked: Any) -> "HostedTool":
        """A tool whose entry has these two lists of domains."""
        hosts = [_without_paths(domains) for domains in (allowed, blocked)]
        limit = read_limit(hosts[0], hosts[1], setting="A hosted tool's allowed_domains")
        return HostedTool(vendor, kind, entry, limit, has_paths=hosts[0] != allowed)

    def obstacle(self, limit: DomainLimit, model: ModelInfo) -> Obstacle | None:
        """Why this tool cannot be held to a limit as well as to its own."""
        if self.has_paths and not self.keeps(limit):
            return Obstacle(
                Cause.DOMAIN_LIMIT, "The hosted tool's filter has paths, so no limit can be added."
            )
        return self.vendor.limit_obstacle(self, DomainLimit(*(self.limit & limit).narrow()), model)

    def within(self, limit: DomainLimit) -> Json:
        """The entry, held to a limit to which it has no obstacle."""
        if self.keeps(limit):
            return self.entry
        return self.vendor.limited(self, DomainLimit(*(self.limit & limit).narrow()))

    def keeps(self, limit: DomainLimit) -> bool:
        """Whether the entry's own filters already hold it to a limit."""
        return list(map(set, (self.limit & limit).narrow())) == list(map(set, self.limit.narrow()))


class Vendor(Protocol):
    """One vendor's hosted web tools. A vendor that lacks a feature inherits the default.

    Attributes:
        id: OpenClaw's id of the vendor.
        modes: The values of `native` under which a model gets hosted search that the caller did not pass.
        has_cached_mode: Whether its search can be kept from the live web.
        traces: The kind of tool behind each call and block that its replies can hold, by name or type.
    """

    id: str
    modes: tuple[str, ...] = ()
    has_cached_mode: bool = False
    traces: Mapping[str, str] = {}

    def read(self, entry: Json) -> HostedTool | None:
        """The entry as a web tool of this vendor's, or None if it is not one."""

    def serves(self, model: ModelInfo) -> bool:
        """Whether a model is called in this vendor's format."""
        return False

    def owns(self, base_url: str) -> bool:
        """Whether an address is the vendor's own, and not a gateway's."""
        return False

    def model_obstacle(self, model: ModelInfo, settings: CodexSettings, trusted: bool) -> Obstacle | None:
        """Why a model cannot have hosted tools. `trusted` says that a gateway is known to host them."""
        return None

    def mixing_obstacle(self, model: ModelInfo, call: Mapping[str, Any]) -> Obstacle | None:
        """Why hosted tools cannot go beside function tools, in a call with these settings."""
        return None

    def limit_obstacle(self, tool: HostedTool, limit: DomainLimit, model: ModelInfo) -> Obstacle | None:
        """Why the vendor cannot enforce a limit on a tool."""
        if tool.keeps(limit):
            return None
        return Obstacle(Cause.DOMAIN_LIMIT, f"This hosted tool cannot enforce {limit.keyword}.")

    def limited(self, tool: HostedTool, limit: DomainLimit) -> Json:
        """The tool's entry, with this limit in place of its own filters."""
        return tool.entry

    def search_tool(self, model: ModelInfo, settings: CodexSettings) -> Json:
        """The entry to send when the caller passed none. Only a vendor with `modes` needs one."""
        return {}

    def tool_choice(self, entry: Json) -> Json | str | None:
        """The `tool_choice` that forces this search, if there is one."""
        return None

    def adjusted(self, call: Mapping[str, Any]) -> Json:
        """The settings of a call that must change for hosted search, in the caller's spelling."""
        return {}

    def continuation(self, reply: Mapping[str, Any]) -> Json | None:
        """The settings with which to continue a reply that the vendor paused, or None if it is complete."""
        return None

    def sources(self, reply: object) -> list[Source]:
        """The pages that a reply cites, or one event of a streamed reply."""
        return []

    def faults(self, reply: object) -> list[str]:
        """The errors of hosted tools, which come inside a successful reply."""
        return []


def lacks_search(model: ModelInfo) -> Obstacle:
    return Obstacle(Cause.UNSUPPORTED, f"{model} does not take the hosted search tool.")


def approximate_location(settings: CodexSettings) -> Json | None:
    place = location(settings)
    return {"type": "approximate", **place} if place else None


def as_json(value: Any) -> Any:
    """A dict for any mapping, or for one of the objects that the vendors' SDKs take in place of a dict."""
    if type(value).__module__.startswith(_SDK_TYPES):
        return value.model_dump(exclude_none=True)
    return dict(value) if isinstance(value, Mapping) else value


def _without_paths(domains: Any) -> Any:
    if not isinstance(domains, list | tuple):
        return domains
    return type(domains)(_PATH.sub("", entry) if isinstance(entry, str) else entry for entry in domains)
