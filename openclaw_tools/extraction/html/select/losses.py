"""When so much of a page is missing that its reader should be told."""

from turbohtml import Element

from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.html.measure import MIN_PROSE, Sizes
from openclaw_tools.extraction.html.metadata.schema import Item, is_article
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.hints import hint

# Less prose than this, in bytes, is the small print that any page has.
_MIN_LOSS = 500
_MIN_KEPT_SHARE = 0.6
_MIN_KEPT_SHARE_OF_NEWS = 0.45  # many a short story is whole, and outweighed by the teasers around it
_REMEDY = 'extract_mode="full" returns all of it.'

# Half of what a word takes with its space. It is also less than a Chinese character takes.
_BYTES_IN_HALF_A_WORD = 2.75
_MIN_STATED_WORDS = 150
_MAX_OPENING_BYTES = 2_500
_MARKUP = """
    meta[property$=content_tier][content=locked i],
    :is(div, section):is([class*=paywall i], [id*=paywall i]):not([class*=no-paywall i], :empty)
"""


def describe_loss(draft: Draft, hidden: list[Element], frame_text: int, *, is_full: bool) -> str | None:
    """Return a sentence that says why much of the text outside the navigation is missing, if it is.

    Args:
        draft: The page after selection.
        hidden: The elements that it hid.
        frame_text: The length of the paragraphs that went with the site's frame.
        is_full: Whether all that a reader sees is returned.
    """
    region = draft.region
    kept, whole = region.size.text, region.whole.text + frame_text
    if _hides_more_prose(hidden, than=max(_MIN_LOSS, kept + region.whole.prose - region.size.prose)):
        return "Most of this page's text was left out because the page hides it from readers."
    lost = whole - kept
    share = _MIN_KEPT_SHARE_OF_NEWS if draft.is_dated and draft.article else _MIN_KEPT_SHARE
    if is_full or lost <= _MIN_LOSS or kept >= share * whole:
        return None
    if 2 * draft.comment_prose > lost:
        return f"Much of this page's text is readers' comments, which were left out. {_REMEDY}"
    return (
        f"Much of this page's text was left out because it looked like menus, teasers or notices. {_REMEDY}"
    )


def describe_cut(kept: int, cut: int) -> str | None:
    """Return a sentence that says that a size limit took most of the page, if it did."""
    if cut > max(_MIN_LOSS, kept):
        return "Most of this page was cut off because it is larger than the limit on extraction."
    return None


def _hides_more_prose(hidden: list[Element], *, than: int) -> bool:
    """Tell whether more prose than that is hidden, apart from closed menus and dialogs."""
    # Measuring is slow, so a rough length comes first.
    lengths = {element: len(element.text.encode(errors="replace")) for element in hidden}
    suspects = [element for element, length in lengths.items() if length >= MIN_PROSE and not hint(element)]
    if sum(map(lengths.__getitem__, suspects)) <= than:
        return False
    return sum(Sizes(element)[element].prose for element in suspects) > than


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
    """Tell whether the page has a paywall's markup."""
    # It is parsed afresh, since such elements were removed. Most pages are spared that.
    return ("aywall" in source or "content_tier" in source) and parse(source).select_one(_MARKUP) is not None
