"""When so much of a page was left out that its reader should be told."""

from turbohtml import Element

from openclaw_tools.extraction.html.hints import hint
from openclaw_tools.extraction.html.measure import MIN_PROSE, Sizes
from openclaw_tools.extraction.html.selection import Selection

# Less prose than this, in bytes, is the small print that any page has.
_MIN_LOSS = 500
# Many an ordinary page has more boilerplate than content, but not this many times more.
_BOILERPLATE_FACTOR = 4


def describe_loss(selection: Selection, hidden: list[Element]) -> str | None:
    """Return a sentence that says why most of the page's prose is missing, if it is."""
    kept = selection.size.text
    if _hidden_prose(hidden, exceeds=max(_MIN_LOSS, kept + selection.boilerplate + selection.comments)):
        return "Most of this page's text was left out because the page hides it from readers."
    if selection.boilerplate > max(_MIN_LOSS, _BOILERPLATE_FACTOR * kept):
        return "Most of this page's text was left out because it looked like menus, teasers or notices."
    if selection.comments > max(_MIN_LOSS, kept):
        return "Most of this page's text is readers' comments, which were left out."
    return None


def describe_cut(kept: int, cut: int) -> str | None:
    """Return a sentence that says that a size limit took most of the page, if it did."""
    if cut > max(_MIN_LOSS, kept):
        return "Most of this page was cut off because it is larger than the limit on extraction."
    return None


def _hidden_prose(hidden: list[Element], *, exceeds: int) -> bool:
    """Closed menus and dialogs do not count. Measuring is slow, so a rough length comes first."""
    lengths = {element: len(element.text.encode(errors="replace")) for element in hidden}
    suspects = [element for element, length in lengths.items() if length >= MIN_PROSE and not hint(element)]
    if sum(map(lengths.__getitem__, suspects)) <= exceeds:
        return False
    return sum(Sizes(element)[element].prose for element in suspects) > exceeds
