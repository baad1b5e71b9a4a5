"""The heading that names a page."""

import re
from itertools import islice

from turbohtml import Element

from openclaw_tools.extraction.html.elements import MAIN

_MAX_HEADINGS = 40
_MAX_CHARS = 500
_NOT_A_LETTER = re.compile(r"[\W_]+")
_OPENING_LETTERS = 40
# A title often adds the site's name, which is the shorter part.
_MIN_SHARE_OF_TITLE = {"h1": 0.35, "h2": 0.5, "h3": 0.5}


def find_headline(body: Element, title: str) -> Element | None:
    """Return the heading that the page's title repeats, or else its first `<h1>`."""
    wanted = _letters(title)
    first_level = list(islice(body.iter_elements("h1"), _MAX_HEADINGS))
    for headings in (first_level, islice(body.iter_elements(("h2", "h3")), _MAX_HEADINGS)):
        if repeated := [heading for heading in headings if _is_repeated(heading, wanted)]:
            return max(repeated, key=_is_inside)
    return max((heading for heading in first_level if heading.text.strip()), key=_is_inside, default=None)


def _is_repeated(heading: Element, title: str) -> bool:
    least = _MIN_SHARE_OF_TITLE[heading.tag] * len(title)
    text = heading.text
    if len(text) <= least:
        return False
    letters = _letters(text)
    return len(letters) > least and letters[:_OPENING_LETTERS] in title


def _is_inside(heading: Element) -> bool:
    return heading.closest(f"{MAIN}, article") is not None


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text[:_MAX_CHARS]).lower()
