"""Gemini's hosted `google_search` and `url_context`. They take no allow-list, so we never add them."""

import re
from collections.abc import Mapping
from typing import Any

from openclaw_tools.common.json import Json, dig, string
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.settings import camel
from openclaw_tools.native.hosted import HostedTool, Vendor, as_json
from openclaw_tools.native.model import GEMINI, ModelInfo
from openclaw_tools.output.citations.sources import Source
from openclaw_tools.providers import objects

_SEARCHES = "google_search google_search_retrieval enterprise_web_search parallel_ai_search exa_ai_search"
_KINDS = {**dict.fromkeys(_SEARCHES.split(), "web_search"), "url_context": "web_fetch"}
_NAMES = {spelling: name for name in _KINDS for spelling in (name, camel(name))}
_BEFORE_3 = re.compile(r"gemini-[12]\b")


class Gemini(Vendor):
    id = "google"
    traces = {**_KINDS, "google_search_web": "web_search"}

    def read(self, entry: Json) -> HostedTool | None:
        # The name is the entry's one key, or in the Interactions API its type.
        name = next((key for key in entry if _is_web_tool(entry, key)), string(entry.get("type")))
        if name not in _KINDS:
            return None
        options = as_json(entry.get(name, entry))
        excluded = dig(options, "exclude_domains") or dig(options, "excludeDomains")
        return HostedTool.filtered(self, _KINDS[name], entry, None, excluded)

    def serves(self, model: ModelInfo) -> bool:
        return model.api == GEMINI

    def mixing_obstacle(self, model: ModelInfo, call: Mapping[str, Any]) -> Obstacle | None:
        asked = dig(as_json(call.get("tool_config")), "include_server_side_tool_invocations")
        if asked and not _BEFORE_3.match(model.name):
            return None
        return Obstacle(Cause.UNSUPPORTED, f"{model} does not take hosted tools beside function tools.")

    def sources(self, reply: object) -> list[Source]:
        grounding = dig(reply, "grounding_metadata")
        supports = objects(grounding, "grounding_supports", strict=False)
        cited = [index for support in supports for index in support.get("grounding_chunk_indices") or ()]
        pages = (dig(grounding, "grounding_chunks", index, "web") for index in cited)
        return [Source(dig(page, "uri"), dig(page, "title")) for page in pages]


def split_entry(tool: Any) -> list[Any]:
    """Split one of Gemini's entries into one for each web tool in it, and one for the rest."""
    entry = as_json(tool)
    names = [key for key in entry if _is_web_tool(entry, key)] if isinstance(entry, dict) else []
    if not names:
        return [tool]
    rest = {key: value for key, value in entry.items() if key not in names and value is not None}
    return [*({_NAMES[name]: entry[name]} for name in names), *([rest] if rest else [])]


def _is_web_tool(entry: Json, key: str) -> bool:
    return key in _NAMES and entry[key] is not None
