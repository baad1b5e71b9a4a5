"""The Markdown syntax that readers write and passages read. Importing it loads no parser."""

import re

# A block of code with its fences, to embed in a pattern that is compiled with MULTILINE and VERBOSE.
# A block that is never closed runs to the end of the text, and has no `closing`.
FENCED_CODE = r"""
    ^(?P<opening>[ \t]*+(?:(?:[-*+]|\d{1,9}\.)[ ])?(?P<fence>`{3,}+(?!.*`)|~{3,}+).{0,80})\n
    (?:.*+\n)*?(?:(?P<closing>[ \t]*+(?P=fence)[`~]*+)[ \t\r]*+$|.*+\Z)
"""

_BACKTICKS = re.compile("`{3,}")


def fenced(code: str, language: str = "") -> str:
    """Return the code between fences that nothing in it can close."""
    fence = "`" + max(_BACKTICKS.findall(code), key=len, default="``")
    return f"{fence}{language}\n{code}\n{fence}"
