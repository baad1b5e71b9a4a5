"""A search after its arguments were repaired: what a provider is asked, also in Google's syntax."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from openclaw_tools.call.filters import FILTERS, FRESHNESS_DAYS
from openclaw_tools.common.dates import day_after

_MAX_SITES = 10  # Google reads 32 words of a query, and each OR is one
_GOOGLE_LANGUAGES = {
    "fil": "tl",
    "nb": "no",
    "pt-br": "pt-br",
    "pt-pt": "pt-pt",
    "zh": "zh-cn",
    "zh-hant": "zh-tw",
    "zh-hk": "zh-tw",
    "zh-tw": "zh-tw",
}


@dataclass(frozen=True)
class SearchRequest:
    """Only filters that the provider declares are set. Countries are upper case, languages lower."""

    query: str
    count: int = 5
    country: str | None = None
    worldwide: bool = False
    """The caller asked for country `ALL`, which matters where a vendor defaults to one country."""
    language: str | None = None
    search_lang: str | None = None
    ui_lang: str | None = None
    freshness: str | None = None
    date_after: date | None = None
    date_before: date | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_tokens: int | None = None
    max_tokens_per_page: int | None = None
    topic: str | None = None

    @property
    def domain_filter(self) -> tuple[str, ...]:
        return (*self.include, *map("-{}".format, self.exclude))

    @property
    def filters(self) -> list[str]:
        """The names of the filters in use."""
        return [name for name in FILTERS if getattr(self, name)]

    @property
    def base_language(self) -> str | None:
        """`language` without its region or script."""
        return self.language and self.language.partition("-")[0]

    @property
    def earliest(self) -> date | None:
        """The first day that `freshness` or `date_after` admits."""
        return today() - timedelta(FRESHNESS_DAYS[self.freshness]) if self.freshness else self.date_after

    @property
    def date_range(self) -> tuple[date, date] | None:
        """The two dates with an open end filled in, for vendors that want both."""
        if not (self.date_after or self.date_before):
            return None
        first = self.date_after or date(1970, 1, 1)
        return first, self.date_before or max(first, today())


def today() -> date:
    """The current day in UTC."""
    return datetime.now(UTC).date()


def with_sites(request: SearchRequest, max_length: int = 2000) -> str:
    """The query with `domain_filter` as operators, as in `tides (site:a.org OR site:b.org) -site:c.org`.

    Operators that do not fit are left out. The core filters the rows either way.
    """
    wanted = " OR ".join(f"site:{domain}" for domain in request.include)
    operators = [f"-site:{domain}" for domain in request.exclude[:_MAX_SITES]]
    if 0 < len(request.include) <= _MAX_SITES:
        operators.insert(0, f"({wanted})" if len(request.include) > 1 else wanted)
    query = request.query
    for operator in operators:
        if len(query) + len(operator) < max_length:
            query += f" {operator}"
    return query


def with_dates(query: str, request: SearchRequest) -> str:
    """A query with the dates as Google's operators, which it obeys where it ignores the range in `tbs`."""
    if request.date_after:
        query += f" after:{request.date_after}"
    if request.date_before:
        query += f" before:{day_after(request.date_before)}"
    return query


def google_period(request: SearchRequest) -> str | None:
    """`freshness` or the dates as Google's `tbs` parameter."""
    if request.date_range:
        return "cdr:1,cd_min:{},cd_max:{}".format(*map(month_first, request.date_range))
    return request.freshness and f"qdr:{request.freshness[0]}"


def google_language(request: SearchRequest) -> str | None:
    """`language` as Google's `hl` parameter."""
    base = request.base_language or ""
    return _GOOGLE_LANGUAGES.get(request.language or "") or _GOOGLE_LANGUAGES.get(base, base) or None


def month_first(day: date | None) -> str | None:
    """A date as Americans write it: `3/5/2026`."""
    return f"{day.month}/{day.day}/{day.year}" if day else None
