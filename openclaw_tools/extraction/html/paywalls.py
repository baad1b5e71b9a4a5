"""Whether an article was served only in part, as a paywall serves it."""

from openclaw_tools.extraction.html.parsing import parse
from openclaw_tools.extraction.html.schema import Item, is_article

# Half of what a word takes with its space. It is also less than a Chinese character takes.
_BYTES_IN_HALF_A_WORD = 2.75
_MIN_STATED_WORDS = 150
_MAX_OPENING_BYTES = 2_500
_MARKUP = """
    meta[property$=content_tier][content=locked i],
    :is(div, section):is([class*=paywall i], [id*=paywall i]):not([class*=no-paywall i], :empty)
"""


def describe_paywall(source: str, schema: list[Item], size: int) -> str | None:
    """Return a sentence that says why `size` bytes of text may not be the whole article, or None."""
    article = next(filter(is_article, schema), {})
    words = str(article.get("wordCount"))[:9]
    if words.isdecimal() and int(words) >= _MIN_STATED_WORDS:
        if size >= _BYTES_IN_HALF_A_WORD * int(words):
            return None
        return (
            f"The page gives its length as {int(words):,} words, but less than half of that could be read. "
            "The rest may be behind a paywall."
        )
    if size <= _MAX_OPENING_BYTES and (_is_paid(article) or _has_markup(source)):
        return "The page is marked as having a paywall, so this may be only the beginning of the article."
    return None


def _is_paid(article: Item) -> bool:
    return str(article.get("isAccessibleForFree")).lower().endswith("false")


def _has_markup(source: str) -> bool:
    """The page is parsed afresh, since such elements were removed. Most pages are spared that."""
    return ("aywall" in source or "content_tier" in source) and parse(source).select_one(_MARKUP) is not None
