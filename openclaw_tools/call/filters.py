"""The arguments of searches. The schema, the repair, the client's keywords and the flags come from here."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, TypedDict

from openclaw_tools.call.arguments import (
    Signature,
    choice,
    day,
    flag,
    integer,
    parameters_of,
    query,
    strings,
    text,
)
from openclaw_tools.call.locales import read_country, read_language
from openclaw_tools.config.domains import read_domain
from openclaw_tools.output.normalizer import MAX_ROWS

FRESHNESS_DAYS = {"day": 1, "week": 7, "month": 31, "year": 365}
"""How many days each value of `freshness` reaches back."""
DATE_FILTERS = ("freshness", "date_after", "date_before")
"""The names of the three date filters, as in `native(*DATE_FILTERS)`."""

_HANDLE = re.compile(r"(?:(?:https?://)?(?:www\.)?(?:x|twitter)\.com/)?@?(\w{1,50})/?")
_SPANS = {
    "day": ("24h", "24 hours", "1d", "1 day", "today", "daily"),
    "week": ("7d", "7 days", "1w", "1 week", "weekly"),
    "month": ("30d", "30 days", "31d", "1m", "1mo", "1 month", "monthly"),
    "year": ("365d", "365 days", "12 months", "1y", "1 year", "yearly"),
}
FRESHNESS_SYNONYMS = {
    f"{lead}{span}": name
    for name, spans in _SPANS.items()
    for span in (name, name[0], f"p{name[0]}", *spans)
    for lead in ("", "past ", "last ", "this ")
}


def _read_signed_domain(entry: str) -> str:
    return f"-{read_domain(entry[1:])}" if entry.startswith("-") else read_domain(entry)


class SearchFilters(TypedDict, total=False):
    """The filters of a search. Each provider has some of them, and one that it lacks is an error.

    Attributes:
        count: How many results, from 1 to 10. A provider that gives an answer ignores it.
        topic: `"news"` searches news only.
        country: An ISO code such as `"DE"`, or `"ALL"`.
        language, search_lang, ui_lang: An ISO code such as `"de"` or `"pt-BR"`.
        freshness: `"day"`, `"week"`, `"month"` or `"year"`. It cannot be combined with the dates.
        date_after, date_before: The first and the last day, as a `date` or `"YYYY-MM-DD"`.
        domain_filter: Only these domains and their subdomains. `"-example.com"` excludes one.
        max_tokens, max_tokens_per_page: Content budgets, in all and for each result.
    """

    count: Annotated[
        int | None,
        integer(f"Results, 1-{MAX_ROWS}", 1, MAX_ROWS, aliases=("max_results", "num_results", "limit")),
    ]
    topic: Annotated[str | None, choice("", "news", synonyms={"general": "", "web": "", "all": ""})]
    country: Annotated[str | None, text("ISO code, e.g. DE", read=read_country)]
    language: Annotated[str | None, text("ISO code, e.g. de", read=read_language, rivals=("search_lang",))]
    search_lang: Annotated[str | None, text("Overrides language", read=read_language)]
    ui_lang: Annotated[str | None, text("Locale, e.g. de-DE", read=read_language)]
    freshness: Annotated[
        str | None,
        choice(
            "Not with dates",
            *FRESHNESS_DAYS,
            synonyms=FRESHNESS_SYNONYMS,
            aliases=("time_range",),
            rivals=("date_after", "date_before"),
        ),
    ]
    date_after: Annotated[
        str | date | None, day("YYYY-MM-DD", aliases=("start_date",), rivals=("freshness",))
    ]
    date_before: Annotated[str | date | None, day("YYYY-MM-DD", aliases=("end_date",), rivals=("freshness",))]
    domain_filter: Annotated[
        Sequence[str] | None,
        strings("Only these domains; -domain excludes", _read_signed_domain, most=150),
    ]
    max_tokens: Annotated[int | None, integer("Content budget in all", 1, 1_000_000)]
    max_tokens_per_page: Annotated[int | None, integer("Content budget a result", 1, 1_000_000)]


def _read_handle(text: str) -> str:
    if not (match := _HANDLE.fullmatch(text)):
        raise ValueError("a list of X handles")
    return match[1]


class XFilters(TypedDict, total=False):
    """The filters of a search on X.

    Attributes:
        allowed_x_handles, excluded_x_handles: Only these accounts, or all but these. Up to 20, and not both.
        from_date, to_date: The first and the last day, as a `date` or `"YYYY-MM-DD"`.
        enable_image_understanding, enable_video_understanding: Let Grok look at the media in posts.
    """

    allowed_x_handles: Annotated[
        Sequence[str] | None,
        strings("Only these accounts, at most 20", _read_handle, most=20, rivals=("excluded_x_handles",)),
    ]
    excluded_x_handles: Annotated[
        Sequence[str] | None,
        strings("Not with allowed_x_handles", _read_handle, most=20, rivals=("allowed_x_handles",)),
    ]
    from_date: Annotated[str | date | None, day("YYYY-MM-DD")]
    to_date: Annotated[str | date | None, day("YYYY-MM-DD")]
    enable_image_understanding: Annotated[bool | None, flag("Look at images in posts")]
    enable_video_understanding: Annotated[bool | None, flag("Look at videos in posts")]


QUERY = query(required=True)
SIGNATURE = Signature(query=QUERY, **parameters_of(SearchFilters))
FILTERS = tuple(name for name in SearchFilters.__annotations__ if name != "count")
"""The filters that a provider can declare."""
