"""Small tools for building requests and reading replies whose fields may be missing or null."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from openclaw_tools.common.dates import day_ago, day_in_words
from openclaw_tools.common.json import Json, dig, string
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import host_of, published_day, web_url
from openclaw_tools.output.usage import Usage

if TYPE_CHECKING:
    from openclaw_tools.providers.kit.api import Api
    from openclaw_tools.providers.kit.request import SearchRequest

LONG_SNIPPET = 1500
"""The most characters of a snippet, from vendors that would send pages."""

# Only pairs and whole entities, since a title such as "<div>: the element" or "?a=1&copy=2" means itself.
_MARKED = re.compile(r"<(a|b|code|em|i|mark|p|span|strong|u)(?:\s[^<>]*+)?>([^<]*+)</\1>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_FRACTION = re.compile(r"(?<=:\d\d)\.\d{4,}")
_GOOGLE_REDIRECT = re.compile(r"(?:(?:https?:)?//(?:\w+\.)?google(?:\.\w{2,3}){1,2})?/(?:goto|url)\?", re.I)

_ROUGH_AGE = re.compile(r"(?<![a-z])(w|mo|y)[a-z]* ago", re.IGNORECASE)
_UNIT_DAYS = {"w": 7, "mo": 35, "y": 366}
_PRECISION = "publishedWithinDays"
"""A row's key for the days that its date may be off by, if the vendor said only "3 months ago"."""


class NoResults(Exception):
    """Raise this in `Provider.check` for an error that means "nothing found". Catch it in `search`."""


def objects(data: Any, *path: str | int, strict: bool = True) -> list[Json]:
    """The objects in the list at a path. A missing list is empty; if `strict`, a non-list is a bad reply."""
    items = dig(data, *path)
    if isinstance(items, list):
        return [item for item in items if isinstance(item, dict)]
    if strict and items is not None:
        raise Failure("bad_reply", f"The reply's {path[-1]} is not a list. Check the base URL.")
    return []


def joined(parts: object, separator: str = "\n") -> str:
    """The non-blank strings of a list, as one."""
    items = parts if isinstance(parts, list) else ()
    return separator.join(item for item in items if isinstance(item, str) and item.strip())


def unmarked(value: object) -> str:
    """Text without the highlighting tags and entities that search engines add."""
    text = _MARKED.sub(r"\2", _MARKED.sub(r"\2", string(value)))  # a link may hold a highlight
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def row(
    title: object, url: object, snippet: object = None, published: object = None, site: object = None
) -> Json:
    """One result. The core drops it if the URL is not a web address. `site` defaults to the URL's host."""
    href = _destination(string(url))
    result: Json = {
        "title": string(title),
        "url": href,
        "snippet": string(snippet) or None,
        "published": iso_date(published),
        "siteName": string(site) or (href and host_of(href)),
    }
    if result["published"] and (rough := _ROUGH_AGE.search(string(published))):
        result[_PRECISION] = _UNIT_DAYS[rough[1].lower()]
    return result


def _destination(url: str) -> str | None:
    """The web address that a result's link leads to. Google's `/goto` encrypts it, and so has none."""
    if redirect := _GOOGLE_REDIRECT.match(url):
        fields = dict(parse_qsl(url[redirect.end() :]))
        url = fields.get("q") or fields.get("url", "")
    return web_url(url)


def distinct(rows: Iterable[Json]) -> list[Json]:
    """The first row for each URL."""
    by_url: dict[str | None, Json] = {}
    for result in rows:
        by_url.setdefault(result["url"], result)
    return list(by_url.values())


def iso_date(value: object) -> str | None:
    """A vendor's date in ISO form, or None. It may be ISO, an HTTP date, "Nov 14, 2025" or "10 hours ago"."""
    if not (text := string(value).strip()):
        return None
    for candidate in (text, _FRACTION.sub("", text)):
        if published_day(candidate):
            return candidate
    if day := day_in_words(text) or day_ago(text, datetime.now(UTC)):
        return day.isoformat()
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).isoformat()
    return None


def within_dates(rows: list[Json], request: SearchRequest, api: Api) -> list[Json]:
    """The rows that `freshness` or the dates admit, with a note of those that were dropped.

    The core does this for filters that are declared `local`. Call it where a vendor lacks one only at times.
    """
    if not (request.earliest or request.date_before):
        return rows
    first, last = request.earliest or date.min, request.date_before or date.max
    days = [published_day(result.get("published")) for result in rows]
    kept = [result for result, day in zip(rows, days, strict=True) if day and first <= day <= last]
    if undated := days.count(None):
        api.note(f"The date filter dropped {counted(undated, 'undated result')}.")
    elif rows and not kept:
        api.note(f"The date filter dropped {counted(len(rows), 'result')}.")
    return kept


def without_misdated(rows: list[Json], request: SearchRequest, api: Api) -> list[Json]:
    """The rows less those whose date is plainly outside the range that the vendor was sent, with a note."""
    if not (request.earliest or request.date_before):
        return rows
    first, last = request.earliest or date.min, request.date_before or date.max
    kept = [result for result in rows if not _is_outside(result, first, last)]
    if dropped := len(rows) - len(kept):
        api.note(f"The date filter dropped {counted(dropped, 'result')} dated outside the range.")
    return kept


def _is_outside(result: Json, first: date, last: date) -> bool:
    """Whether a row is outside a range in any time zone, and however its age was rounded."""
    if not (day := published_day(result.get("published"))):
        return False
    precision: int = result.get(_PRECISION, 0)
    return (first - day).days > 1 + precision // 2 or (day - last).days > 1 + precision


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def reported_usage(*, credits: object = None, tokens: object = None, cost_usd: object = None) -> Usage | None:
    """What a reply says that it cost, for `Provider.usage`. A figure that is no amount is left out."""
    credited, counted_tokens, dollars = map(_amount, (credits, tokens, cost_usd))
    usage = Usage(
        credits=credited, tokens=None if counted_tokens is None else int(counted_tokens), cost_usd=dollars
    )
    return None if usage == Usage() else usage


def _amount(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value < math.inf else None


def citations(sources: Iterable[tuple[object, object]]) -> list[Json]:
    """Distinct citations in order, from pairs of URL and title."""
    titles: dict[str, str] = {}
    for url, title in sources:
        if href := web_url(url):
            titles[href] = titles.get(href) or string(title)
    return [{"url": url, "title": title or None} for url, title in titles.items()]


def answer(content: str, cited: list[Json], *, cut: bool = False) -> Json:
    """The payload of a provider that gives an answer. `cut` says that the vendor stopped it short."""
    if not content.strip():
        raise Failure("bad_reply", "The provider gave no answer. Reword the query, or use another provider.")
    return {"content": content, "citations": cited, "truncated": cut}
