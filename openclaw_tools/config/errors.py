"""The error for a wrong setting."""

from collections.abc import Iterable


class ConfigError(ValueError):
    """A setting is wrong. The message names it and the fix, and never holds a secret."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Say which of `choices` a mistyped `word` is closest to, and list them."""
    from difflib import get_close_matches

    known = {choice.lower(): choice for choice in choices}
    listing = f"Choose from: {', '.join(known.values()) or 'none'}."
    nearest = get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {known[nearest[0]]!r}? {listing}" if nearest else listing
