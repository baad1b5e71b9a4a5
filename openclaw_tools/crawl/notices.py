"""Telling a page that was rewritten from a notice that the site sends in place of many.

A request to sign in, or word of maintenance, may come with status 200, in any language and with no form.
What gives it away is that pages which used to differ now say the same.
"""

from openclaw_tools.output.shapes import FetchResult

_MAX_PUBLIC_NOTICE_CHARS = 5000  # a longer text at two addresses is two pages that were merged
_MIN_SHARE_KEPT = 0.5
_MIN_SHARE_ALIKE = 0.8  # a notice may name the address that was asked for, or the time


def is_replaced(old: FetchResult, new: FetchResult) -> bool:
    """Whether the page has changed so much that it may be a notice."""
    may_be_notice = len(new.text) <= _MAX_PUBLIC_NOTICE_CHARS or old.private
    return may_be_notice and _shared_words(old, new) < _MIN_SHARE_KEPT


def are_alike(one: FetchResult, other: FetchResult) -> bool:
    return one.title == other.title and _shared_words(one, other) >= _MIN_SHARE_ALIKE


def _shared_words(one: FetchResult, other: FetchResult) -> float:
    words, others = set(one.text.split()), set(other.text.split())
    return len(words & others) / max(len(words), len(others), 1)
