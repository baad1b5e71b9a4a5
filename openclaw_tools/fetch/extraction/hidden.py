"""Removal of what a reader cannot see, which is where a page would hide instructions for a model."""

import re
from functools import cache

from turbohtml import Document, Element

from openclaw_tools.fetch.extraction.styles import hides_content

_UNRENDERED = frozenset(
    {"script", "style", "template", "svg", "canvas", "iframe", "object", "embed", "meta", "link", "input"}
    | {
        "noembed",
        "noframes",
        "datalist",
        "img",
        "source",
        "audio",
        "video",
        "rp",
        "annotation",
        "annotation-xml",
    }
)
_HIDING_ATTRIBUTES = ("hidden", "aria-hidden", "class")
_HIDING_CLASSES = (
    "sr-only",
    "visually-hidden",
    "visuallyhidden",
    "d-none",
    "hidden",
    "invisible",
    "screen-reader-only",
    "screen-reader-text",
    "offscreen",
)
_HIDDEN = ", ".join(
    [
        "[hidden]",
        "[aria-hidden*=true i]",
        "dialog:not([open])",
        *(f"[class~={name} i]" for name in _HIDING_CLASSES),
    ]
)
_INVISIBLE_CHARACTERS = re.compile(
    "[\u00ad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff\U000e0000-\U000e007f]"
)


def remove_hidden(document: Document) -> None:
    """Drop every element hidden by its tag, attributes, class or inline style."""
    document.remove(", ".join(_UNRENDERED)).remove(_HIDDEN)
    hides = cache(hides_content)  # a page repeats a few styles many times
    for element in document.select("[style]"):
        if hides(element.attr("style") or ""):
            element.decompose()


def is_hidden(tag: str, attributes: dict[str, str]) -> bool:
    """Tell whether `remove_hidden` would drop an element with this start tag."""
    if tag in _UNRENDERED or (tag == "dialog" and "open" not in attributes):
        return True
    telling = {name: attributes[name] for name in _HIDING_ATTRIBUTES if name in attributes}
    if telling and Element("div", telling).matches(_HIDDEN):
        return True
    return "style" in attributes and hides_content(attributes["style"])


def strip_invisible(text: str) -> str:
    """Drop zero-width, bidirectional-control and tag characters."""
    return _INVISIBLE_CHARACTERS.sub("", text)
