"""The numbers in a text, compared by value however they are written."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence, Set
from decimal import Decimal

_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "k": 3, "m": 6, "mn": 6, "bn": 9}
_SCALES |= {"万": 4, "萬": 4, "만": 4, "亿": 8, "億": 8, "억": 8}
_NUMBER = re.compile(
    rf"""
    (?P<digits>\d{{1,3}}(?:[ '’]\d{{3}})+(?!\d)(?:[.,]\d+)? | \d++(?:[.,]\d++)*+)
    (?:[ -]?(?P<scale>(?ai:{"|".join(_SCALES)}))(?![A-Za-z]))?
    """,
    re.VERBOSE,
)
_DECIMAL_POINT = re.compile(r"(?:\d{1,3}(?:[, '’]\d{3})+|\d{1,2}(?:,\d\d)+,\d{3}|\d+)(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[1-9]\d{0,2}(?:[. '’]\d{3})+(?:,\d+)?|\d+,(?!\d{3}\Z)\d+|0,\d+")
_CENTURY = re.compile(r"(?<=\b(\d\d)\d\d[-–/])\d\d\b(?![-/]\d)")  # the 20 of 2019-20
_IN_A_NAME = re.compile(r"(?<=[A-Za-z_])|(?<=[A-Z]-)|(?<=[a-z]-)(?!\d{4})")  # H1N1, COVID-19, not mid-2019
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+")
_MAX_DIGITS = 40

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth"""
_WORD_VALUES = {
    word: value
    for words in (_CARDINALS, _ORDINALS)
    for word, value in zip(words.split(), [*range(20), *range(20, 101, 10)], strict=False)
}
_WORD = re.compile(r"[a-z]+")

Value = Decimal | str
"""A quantity, or the text of a number that is none, such as a version."""


def values_in(text: str) -> set[Value]:
    """Every value that a reader could find in a source's text, in digits or in English words."""
    text = unicodedata.normalize("NFKC", text)
    values: set[Value] = set(_spelled_out(text))
    for number in _NUMBER.finditer(text):
        values.update(_readings(number))
        digits = number["digits"]
        if " " in digits or not _quantities(digits):  # it may be a row of numbers, or a date
            values.update(map(Decimal, re.findall(r"\d+", digits)))
            values.update(_quantities(".".join(digits.split(".")[:2])))  # 3.11 is in 3.11.2
    return values


def missing_figures(claim: str, sources: Sequence[Set[Value]]) -> tuple[str, ...]:
    """The claim's numbers, as it writes them, that are among the values of none of its sources."""

    def is_given(readings: Iterable[Value]) -> bool:
        return any(reading in values for reading in readings for values in sources)

    claim = _ADDRESS.sub(" ", unicodedata.normalize("NFKC", claim))
    missing = (
        number["digits"]
        for number in _NUMBER.finditer(claim)
        if not _IN_A_NAME.match(claim, number.start())
        and not is_given(_readings(number))
        and not all(is_given(_quantities(part)) for part in number["digits"].split())  # "on May 5 200 came"
    )
    return tuple(dict.fromkeys(missing))


def _readings(number: re.Match[str]) -> Iterator[Value]:
    quantities = _quantities(number["digits"])
    yield from quantities
    if not quantities:
        yield number["digits"]
    if number["scale"]:
        yield from (quantity.scaleb(_SCALES[number["scale"].lower()]) for quantity in quantities)
    if year := _CENTURY.match(number.string, number.start()):
        yield Decimal(year[1] + year[0])


def _quantities(digits: str) -> list[Decimal]:
    """What the digits can mean: 1.500 is one and a half in English, and fifteen hundred in German."""
    spellings = []
    if _DECIMAL_POINT.fullmatch(digits):
        spellings.append(re.sub("[, '’]", "", digits))
    if _DECIMAL_COMMA.fullmatch(digits):
        spellings.append(re.sub("[. '’]", "", digits).replace(",", "."))
    return [Decimal(spelling) for spelling in spellings if len(spelling) <= _MAX_DIGITS]


def _spelled_out(text: str) -> Iterator[Decimal]:
    previous = 0
    for word in _WORD.findall(text.lower()):
        value = _WORD_VALUES.get(word)
        if value is not None:
            yield Decimal(value)
            if previous >= 20 and value < 10:  # twenty-five
                yield Decimal(previous + value)
        if word == "hundred" or (word in _SCALES and len(word) > 2):
            yield Decimal(previous or 1).scaleb(_SCALES.get(word, 2))
        previous = value or 0
