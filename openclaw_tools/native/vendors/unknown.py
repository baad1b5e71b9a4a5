"""Entries that look like hosted web tools, and that no vendor's class can read.

We cannot write a domain limit into one, so it is sent as it is or not at all.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from openclaw_tools.common.json import Json, dig, string
from openclaw_tools.native.hosted import HostedTool, Vendor

# By a name's words, joined with underscores. A search of files, tools or a private index is none of these.
_ENGINES = "web|internet|online|live|news|browser|google|bing|brave|exa|parallel|perplexity|tavily"
_KINDS = {
    "x_search": re.compile(r"(?<![a-z])(?:x|twitter)_?(?:[a-z]+_)?search"),
    "web_search": re.compile(
        rf"(?<![a-z])(?:{_ENGINES})_?(?:[a-z]+_)?search|search_?(?:the_)?web|(?:web|bing|nova)_?grounding"
    ),
    "web_fetch": re.compile(
        r"(?:web|url)_?(?:fetch|extract|read|scrap|crawl|brows|context)|(?:fetch|visit|open|read)_?(?:web|url)"
    ),
}
_ALLOWED = re.compile(r"(?:allow|includ).*(?:domains|sites)", re.IGNORECASE)
_BLOCKED = re.compile(r"(?:block|exclud).*(?:domains|sites)", re.IGNORECASE)


class Unknown(Vendor):
    id = "unknown"

    def read(self, entry: Json) -> HostedTool | None:
        names = [re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower() for name in _names(entry)]
        kind = next((kind for kind, pattern in _KINDS.items() if any(map(pattern.search, names))), None)
        if kind is None:
            return None
        return HostedTool.filtered(self, kind, entry, _domains(entry, _ALLOWED), _domains(entry, _BLOCKED))


UNKNOWN = Unknown()


def _names(entry: Json) -> Iterator[str]:
    """What an entry may call a hosted tool. A function's name is never among them."""
    if entry.get("type") == "builtin_function":  # Kimi
        yield string(dig(entry, "function", "name"))
    elif "type" in entry:
        yield string(entry["type"])
    else:
        yield from (str(key) for key, value in entry.items() if value is not None)
        yield string(dig(entry, "systemTool", "name"))  # Bedrock


def _domains(options: Mapping[str, Any], name: re.Pattern[str]) -> Any:
    """The first list of domains with such a name, at any depth."""
    for key, value in options.items():
        if found := _domains(value, name) if isinstance(value, Mapping) else name.search(key) and value:
            return found
    return None
