"""Calendar days, as pages, vendors and models write them."""

import re
import unicodedata
from datetime import date, datetime, timedelta

_EARLIEST = date(1900, 1, 2)  # earlier ones are placeholders
_UNIX_EPOCH = date(1970, 1, 1)
# English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian, without their accents.
_MONTH_NAMES = """
    january januar janner janvier enero gennaio janeiro januari stycznia января
    february februar fevrier febrero febbraio fevereiro februari lutego февраля
    march marz maerz mrz mars marzo marco maart marca марта
    april avril abril aprile kwietnia апреля
    may mai mayo maggio maio mei maja мая
    june juni juin junio giugno junho czerwca июня
    july juli juillet julio luglio julho lipca июля
    august aout agosto augustus sierpnia августа
    september septembre septiembre settembre setembro wrzesnia сентября
    october oktober octobre octubre ottobre outubro pazdziernika октября
    november novembre noviembre novembro listopada ноября
    december dezember decembre diciembre dicembre dezembro grudnia декабря
"""
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES.strip().splitlines(), start=1)
    for name in names.split()
    for spelling in (name, name[:4], name[:3])
    if spelling != "jui"  # June or July
}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)"
_NAMED_MONTH = r"(?P<month>[^\W\d]{3,12})\.?"
_ORDINAL = r"(?:\.|st|nd|rd|th|er|º)?"
_FORMS_IN_WORDS = (
    rf"{_DAY}{_ORDINAL}[ -]?(?:de |of )?{_NAMED_MONTH},?[ -](?:de )?{_YEAR}",
    rf"\b{_NAMED_MONTH} {_DAY}{_ORDINAL},? {_YEAR}",
)
_FORMS = (
    rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}",
    *_FORMS_IN_WORDS,
    rf"{_DAY}\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"{_DAY}\.(?P<month>\d\d?)\.(?P<year>[012]\d)(?=,? [-|]? ?\d\d?:\d\d)",  # else it may be a version
    rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
)
_EITHER_ORDER = rf"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]{_YEAR}(?!\d)"
_AGO = re.compile(r"(\d{1,4}|an?) ?([a-z]+?)s? ago")
_UNITS = {
    "sec second": timedelta(seconds=1),
    "min minute": timedelta(minutes=1),
    "h hr hour": timedelta(hours=1),
    "d day": timedelta(1),
    "w wk week": timedelta(7),
    "mo month": timedelta(30),
    "y yr year": timedelta(365),
}


def find_day(text: str, language: str = "") -> date | None:
    """Return a day that the text names, unless it is in the future or could be read in two ways.

    Args:
        text: A timestamp or a short phrase. A time zone is ignored, so the day is the publisher's own.
        language: The page's language tag, which may settle whether 03/04/2019 is in March.
    """
    text = " ".join(text.split())
    for form in _FORMS:
        for match in re.finditer(rf"(?<![\d.]){form}(?!\d)", text, re.IGNORECASE):
            if day := _if_past(_matched_day(match)):
                return day
    if numbers := re.search(_EITHER_ORDER, text):
        first, second, year = map(int, numbers.groups())
        day_first, month_first = _if_past(_day(year, second, first)), _if_past(_day(year, first, second))
        if first == second or max(first, second) > 12:
            return day_first or month_first
        if language and not language.lower().startswith("en"):
            return day_first
    return None


def day_in_words(text: str) -> date | None:
    """The day that "Nov 14, 2025" or "5th March 2026" names; None for anything else."""
    words = " ".join(text.split())
    matches = filter(None, (re.fullmatch(form, words, re.IGNORECASE) for form in _FORMS_IN_WORDS))
    return next(map(_matched_day, matches), None)


def day_ago(text: str, now: datetime) -> date | None:
    """The day that "10 hours ago" or "yesterday" means at `now`; None for anything else.

    Weeks, months and years ago are only as exact as the words.
    """
    words = " ".join(text.lower().split())
    match = _AGO.fullmatch({"today": "0 days ago", "yesterday": "1 day ago"}.get(words, words))
    if match is None:
        return None
    units = [length for names, length in _UNITS.items() if match[2] in names.split()]
    try:
        return (now - units[0] * (int(match[1]) if match[1].isdecimal() else 1)).date()
    except (IndexError, OverflowError):
        return None


def day_after(day: date) -> date:
    """The end of a range whose last day is `day`, for a vendor that leaves the end out."""
    return day if day == date.max else day + timedelta(1)


def _matched_day(match: re.Match[str]) -> date | None:
    return _day(int(match["year"]), _month(match["month"]), int(match["day"]))


def _month(word: str) -> int:
    if word.isdecimal():
        return int(word)
    letters = unicodedata.normalize("NFD", word.lower())
    return _MONTHS.get("".join(filter(str.isalpha, letters)), 0)


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year if year > 99 else 2000 + year, month, day)
    except ValueError:
        return None


def _if_past(day: date | None) -> date | None:
    """Rule out the future, and the days that stand in for an unknown one."""
    return (
        day if day and _EARLIEST <= day <= date.today() + timedelta(days=1) and day != _UNIX_EPOCH else None
    )
