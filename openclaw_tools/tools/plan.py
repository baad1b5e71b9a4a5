"""The web tools of one model call, and how that call and its reply are to be handled."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from openclaw_tools.common.json import Json
from openclaw_tools.common.log import logger
from openclaw_tools.common.obstacles import Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.native.hosted import Vendor
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.native.route import Route
from openclaw_tools.native.vendors import VENDORS
from openclaw_tools.output.citations.sources import Source, distinct
from openclaw_tools.output.fields import host_of

MAX_CONTINUATIONS = 5

_SEARCH = re.compile(r"web[_ ]search", re.IGNORECASE)
_REFUSED = re.compile(r"not (?:support|available|enabled)|unsupported|cannot be used", re.IGNORECASE)


@dataclass(frozen=True)
class ToolPlan:
    """The web tools of one model call.

    Attributes:
        vendor: The vendor in whose format the model is called, if that format has hosted tools.
        hosted: The hosted web tools to send, by kind, in place of any that the caller passed.
        obstacles: Why the model must not see or run a function tool, by the tool's name.
        limits: The domain filters of the caller's hosted tools, by the kind of tool that they bind.
        search_name: What our search tool is called.
    """

    model: ModelInfo
    vendor: Vendor | None
    route: Route
    hosted: Mapping[str, Json]
    obstacles: Mapping[str, Obstacle]
    limits: Mapping[str, DomainLimit]
    search_name: str

    def tool_choice(self, chosen: Any) -> Any:
        """A `tool_choice` that names search, in any spelling, made to name the search that is sent."""
        named = chosen
        if isinstance(chosen, Mapping):
            named = chosen.get("function", chosen).get("name", chosen.get("type"))
        if named not in (self.search_name, "web_search", "web_search_preview"):
            return chosen
        if self.vendor and "web_search" in self.hosted:
            return self.vendor.tool_choice(self.hosted["web_search"])
        return None if self.search_name in self.obstacles else self.search_name

    def adjusted(self, settings: Mapping[str, Any]) -> Json:
        """Those of a call's settings that must change for hosted search."""
        return self.vendor.adjusted(settings) if self.vendor and "web_search" in self.hosted else {}

    def can_replay(self, author: ModelInfo, traces: Collection[str], *, has_citations: bool) -> bool:
        """Whether an earlier reply can be sent as it is. If not, only its text and tool calls can.

        Args:
            author: The model that wrote it.
            traces: The types of its blocks, and the names of its calls of hosted tools.
            has_citations: Whether it cites pages, which each vendor marks in its own way.
        """
        kinds = {vendor.traces[name] for vendor in VENDORS for name in traces if name in vendor.traces}
        if author.provider in (self.model.provider, self.vendor and self.vendor.id):
            return kinds <= self.hosted.keys()
        return not (kinds or has_citations)

    def continuation(self, reply: Mapping[str, Any], done: int) -> Json | None:
        """The settings with which to continue a paused reply after `done` continuations, or None to stop."""
        settings = self.vendor.continuation(reply) if self.vendor else None
        if settings is not None and done >= MAX_CONTINUATIONS:
            logger.warning("%s is still paused after %d continuations. Its answer is cut.", self.model, done)
            return None
        return settings

    def report(self, reply: object, sources: Iterable[Source]) -> list[str]:
        """Log and return what went wrong inside a successful reply, which cites `sources`."""
        if not (self.vendor and self.hosted):
            return []
        faults = self.vendor.faults(reply)
        if self.hosted.keys() == {"web_search"}:  # other hosted tools cite pages under other limits
            limit = DomainLimit(self.route.allowed_domains, self.route.blocked_domains)
            hosts = dict.fromkeys(host_of(page.url) for page in distinct(sources if limit else ()))
            faults += [
                f"web_search cited {host}, outside the limit" for host in hosts if limit.obstacle(host)
            ]
        for fault in faults:
            logger.warning("%s: hosted %s.", self.model, fault)
        return faults

    @staticmethod
    def is_refusal(error: BaseException) -> bool:
        """Whether an SDK's error says that the model or the account has no hosted search."""
        text = str(error)
        return getattr(error, "status_code", None) == 400 and bool(
            _SEARCH.search(text) and _REFUSED.search(text)
        )
