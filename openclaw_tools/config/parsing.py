"""From a file to text, and from JSON5 text to data.

Errors are raised outside the `except` blocks, since the libraries' own exceptions hold the content.
"""

import re
from pathlib import Path
from typing import Any

from openclaw_tools.common.errors import ConfigError

_MAX_BYTES = 2 * 2**20
_MAX_NESTING = 100
_LINE_BREAK = re.compile(r"\r\n?|\n")


def read_text(path: Path) -> str:
    """A file's text, with its line ends and byte order mark, since it may be written again."""
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        if len(content) <= _MAX_BYTES:
            return content.decode()
        problem = "is larger than 2 MiB. Move parts of it into files of their own"
    except OSError as error:
        problem = f"cannot be read ({error.strerror}). Check the path and its permissions"
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        problem = f"is not UTF-8 at line {line}. Save it as UTF-8"
    raise ConfigError(f"{path} {problem}.")


def parse(text: str, origin: object) -> Any:
    """The data in JSON5 text, which is `{}` if there is only white space and comments."""
    import pyjson5

    try:
        return pyjson5.decode(text, maxdepth=_MAX_NESTING)
    except pyjson5.Json5DecoderException as error:
        message = str(error.message)
    if message.startswith("No JSON data"):
        return {}
    position = re.search(r"near (\d+)", message)
    lines = _LINE_BREAK.split(text[: int(position[1]) if position else 0].removeprefix("\ufeff"))
    where = f"line {len(lines)}, column {max(len(lines[-1]), 1)}"
    raise ConfigError(f"{origin}: {where}: not valid JSON5. {_advice(message)}")


def _advice(message: str) -> str:
    if unclosed := re.match(r"Unclosed b'(string|comment|array|object)'", message):
        return f"The {unclosed[1]} that starts here is never closed."
    if message.startswith("Maximum nesting"):
        return f"It nests deeper than {_MAX_NESTING} levels."
    if "hexadecimal" in message:
        return "Write a backslash in a string as two."
    return "Look here for a missing or stray comma, colon, quote or bracket."
