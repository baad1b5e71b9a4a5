"""The format of an entry in a shared store: versioned JSON."""

import json
import time
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from openclaw_tools.common.json import Json
from openclaw_tools.output.normalizer import plain_json
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.shapes import FetchResult, Output, RawOutput, SearchAnswer, SearchResults
from openclaw_tools.output.usage import Cost, Usage

VERSION = 1

_FROM_THE_WEB = {"title", "text", "warning", "author", "results", "answer", "content", "citations"}

_READERS: dict[str, TypeAdapter[Any]] = {
    shape.kind: TypeAdapter(shape) for shape in (SearchResults, SearchAnswer, RawOutput, FetchResult)
}


def encode(output: Output) -> bytes:
    fields = asdict(output)
    del fields["usage"]  # a hit costs nothing
    cost = fields.pop("first_cost")
    entry = {"version": VERSION, "stored_at": time.time(), "kind": output.kind, "output": fields}
    if cost:  # beside the output, where earlier versions do not look
        entry["cost"] = cost._asdict()
    return json.dumps(entry).encode()


def decode(stored: bytes | str, ttl: float) -> Output | None:
    """None for an entry that is too old or of another version. Raises ValueError for a damaged one."""
    try:
        entry = json.loads(stored)
        if entry["version"] != VERSION or time.time() - entry["stored_at"] >= ttl:
            return None
        fields = _sanitized(entry["output"]) | {"cached": True, "first_cost": _first_cost(entry)}
        output: Output = _READERS[entry["kind"]].validate_python(fields)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError("an entry is damaged") from None
    return output


def _first_cost(entry: Json) -> Cost:
    """An entry of 0.2.0 or earlier has only its time, but a page from its own site is known to be free."""
    if "cost" in entry:
        return Cost(**entry["cost"])
    output = entry["output"]
    return Cost(Usage() if output["provider"] == "web_fetch" else None, (output.get("took_ms") or 0) / 1000)


def _sanitized(stored: Json) -> Json:
    """An entry may be from a version whose sanitizer let more through."""
    fields = stored | {name: plain_json(stored[name], inert) for name in _FROM_THE_WEB.intersection(stored)}
    if "text" in stored:
        fields["raw_length"] += len(fields["text"]) - len(stored["text"])
    return fields
