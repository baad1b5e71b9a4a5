"""Removal of what a reader cannot see, which is where a page would hide instructions for a model."""

import re

from turbohtml import Document

from openclaw_tools.fetch.extraction.styles import hides_content

_UNRENDERED = (
    "script, style, template, svg, canvas, iframe, object, embed, meta, link,"
    "noembed, noframes, datalist, audio, video, rp, annotation, annotation-xml"
)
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
        "input",
        "dialog:not([open])",
        *(f"[class~={name} i]" for name in _HIDING_CLASSES),
    ]
)
_INVISIBLE_CHARACTERS = re.compile(
    "[\u00ad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff\U000e0000-\U000e007f]"
)


def remove_hidden(document: Document) -> None:
    """Drop every element hidden by its tag, attributes, class or inline style."""
    document.remove(_UNRENDERED).remove(_HIDDEN)
    for element in document.select("[style]"):
        if hides_content(element.attr("style") or ""):
            element.decompose()


def strip_invisible(text: str) -> str:
    """Drop zero-width, bidirectional-control and tag characters."""
    return _INVISIBLE_CHARACTERS.sub("", text)
