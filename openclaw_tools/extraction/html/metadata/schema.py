"""What a page declares about itself in schema.org's JSON-LD."""

import json
from collections.abc import Iterator
from typing import Any

from turbohtml import Document

MAX_JSON_CHARS = 1_000_000

# Not itemListElement, comment or the like, which describe other things than the page.
_SUBJECT_KEYS = ("@graph", "mainEntity")
_OF_INTEREST = ("datePublished", "dateModified", "author", "articleBody", "Article", "Posting", "QAPage")
_MAX_DEPTH = 6
_ARTICLE_TYPES = ("Article", "Posting", "Report", "Recipe", "Question", "HowTo")

Item = dict[str, Any]


def read_schema(document: Document) -> list[Item]:
    """Return the items that describe the page, articles first. Broken or oversized blocks are skipped."""
    items: list[Item] = []
    allowance = MAX_JSON_CHARS
    for script in document.select("script[type='application/ld+json' i]"):
        block = script.text
        if len(block) <= allowance and any(word in block for word in _OF_INTEREST):
            allowance -= len(block)
            try:
                items.extend(_subjects(json.loads(block, strict=False), _MAX_DEPTH))
            except (ValueError, RecursionError):
                continue
    return sorted(items, key=lambda item: not is_article(item))


def has_type(item: Item, *endings: str) -> bool:
    """Tell whether one of the item's types ends in one of these, as NewsArticle does in Article."""
    return any(isinstance(name, str) and name.endswith(endings) for name in as_list(item.get("@type")))


def is_article(item: Item) -> bool:
    """Tell whether the item is a piece of writing."""
    return has_type(item, *_ARTICLE_TYPES)


def as_list(value: Any) -> list[Any]:
    """Return the values of a property, which may hold one or several."""
    return value if isinstance(value, list) else [value]


def _subjects(value: object, depth: int) -> Iterator[Item]:
    for item in as_list(value) if depth else ():
        if isinstance(item, dict):
            yield item
            for key in _SUBJECT_KEYS:
                yield from _subjects(item.get(key), depth - 1)
