"""The arguments of `web_search`."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, TypedDict

from openclaw_tools.output.failure import Failure
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.parameters import Signature, choice, day, integer, strings, text
from openclaw_tools.providers.domains import narrow, read_domain
from openclaw_tools.providers.request import FRESHNESS_DAYS, SearchRequest

_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,4}){0,2}")
_BRAVE_RANGE = re.compile(r"\s*([\d-]{10})\s*to\s*([\d-]{10})\s*")


class SearchFilters(TypedDict, total=False):
    """`freshness` is day, week, month or year. In `domain_filter`, a leading `-` excludes."""

    count: int | None
    country: str | None
    language: str | None
    search_lang: str | None
    ui_lang: str | None
    freshness: str | None
    date_after: str | date | None
    date_before: str | date | None
    domain_filter: Sequence[str] | None
    max_tokens: int | None
    max_tokens_per_page: int | None


def read_country(value: str) -> str:
    code = {"UK": "GB", "USA": "US"}.get(value.upper(), value.upper())
    if not re.fullmatch("[A-Z]{2}|ALL", code):
        raise ValueError("a two-letter ISO code such as DE")
    return code


def _read_language(value: str) -> str | None:
    code = value.lower().replace("_", "-")
    if code in ("all", "any", "auto"):
        return None
    if not _LANGUAGE.fullmatch(code):
        raise ValueError("an ISO code such as de or pt-BR")
    return code


def _read_signed_domain(entry: str) -> str:
    return f"-{read_domain(entry[1:])}" if entry.startswith("-") else read_domain(entry)


QUERY = text("query", "", required=True)
FRESHNESS_ALIASES = {
    alias: name for name in FRESHNESS_DAYS for alias in (name[0], f"p{name[0]}", f"past {name}")
}

SIGNATURE = Signature(
    QUERY,
    integer("count", f"Results, 1-{MAX_ROWS}", 1, MAX_ROWS),
    text("country", "ISO code, e.g. DE", read=read_country),
    text("language", "ISO code, e.g. de", read=_read_language),
    text("search_lang", "Overrides language", read=_read_language),
    text("ui_lang", "Locale, e.g. de-DE", read=_read_language),
    choice("freshness", "Not with dates", *FRESHNESS_DAYS, aliases=FRESHNESS_ALIASES),
    day("date_after", "YYYY-MM-DD"),
    day("date_before", "YYYY-MM-DD"),
    strings("domain_filter", "Only these domains; -domain excludes", _read_signed_domain, most=150),
    integer("max_tokens", "Content budget in all", 1, 1_000_000),
    integer("max_tokens_per_page", "Content budget a result", 1, 1_000_000),
)


def read_request(arguments: Mapping[str, Any], default_count: int, allowed: Sequence[str]) -> SearchRequest:
    freshness = arguments.get("freshness")
    has_dates = arguments.get("date_after") or arguments.get("date_before")
    if isinstance(freshness, str) and not has_dates and (span := _BRAVE_RANGE.fullmatch(freshness)):
        arguments = {**arguments, "freshness": None, "date_after": span[1], "date_before": span[2]}
    fields = SIGNATURE.repair(arguments)

    if "freshness" in fields and ("date_after" in fields or "date_before" in fields):
        raise Failure("bad_request", "freshness cannot be combined with date_after or date_before. Keep one.")
    if fields.get("date_after", date.min) > fields.get("date_before", date.max):
        raise Failure("bad_request", "date_after is later than date_before. Swap them.")
    if fields.get("country") == "ALL":
        fields |= {"country": None, "worldwide": True}
    if (entries := fields.pop("domain_filter", ())) or allowed:
        include = [entry for entry in entries if not entry.startswith("-")]
        exclude = [entry[1:] for entry in entries if entry.startswith("-")]
        fields["include"], fields["exclude"] = narrow(include, exclude, allowed)
    fields.setdefault("count", default_count)
    return SearchRequest(**fields)
