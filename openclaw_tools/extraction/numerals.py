"""Roman numerals, for the markers of lists and clauses."""

MAX_ROMAN = 3_999

_VALUES = dict(
    zip(
        "m cm d cd c xc l xl x ix v iv i".split(),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)


def roman(number: int) -> str:
    """Return a number from 1 to `MAX_ROMAN` in lower case."""
    numeral = ""
    for letters, value in _VALUES.items():
        count, number = divmod(number, value)
        numeral += letters * count
    return numeral
