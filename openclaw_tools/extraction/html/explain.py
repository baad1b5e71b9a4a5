"""Which rule removed a block, for whoever works on the rules."""

from openclaw_tools.extraction.html.load import parse, read_source
from openclaw_tools.extraction.html.page import extract_without
from openclaw_tools.extraction.html.select.rules import RULE_NAMES
from openclaw_tools.extraction.html.visible.body import visible_body


def removed_by(words: str, html: str | bytes, *, url: str) -> str | None:
    """Return the name of the rule that takes these words off the page, or None if they are kept.

    The answer is "hidden" if no reader sees them, and "outside_main" if they are not in the page's `<main>`.
    """

    def is_kept(rule_count: int) -> bool:
        text = extract_without(set(RULE_NAMES[rule_count:]), html, url=url, mode="text").text
        return "".join(words.split()) in "".join(text.split())

    if is_kept(len(RULE_NAMES)):
        return None
    for count in reversed(range(len(RULE_NAMES))):
        if is_kept(count):
            return RULE_NAMES[count]
    whole = visible_body(parse(read_source(html)[0])).body.text
    return "outside_main" if "".join(words.split()) in "".join(whole.split()) else "hidden"
