"""Make text from the web unable to pose as our markers, a chat template or a terminal command."""

import re
from functools import cache

from openclaw_tools.common.invisible import INVISIBLE, INVISIBLE_IN_BMP, strip_invisible

# JavaScript's white space, which is not quite `str.strip`'s.
WHITE_SPACE = (
    " \t\n\v\f\r\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)

_OPEN = "<\uff1c\u2329\u3008\u2039\u27e8\ufe64\xab\u300a\u27ea\u27ec\u27ee\u276c\u276e\u02c2\u1438\u2770"
_CLOSE = ">\uff1e\u232a\u3009\u203a\u27e9\ufe65\xbb\u300b\u27eb\u27ed\u27ef\u276d\u276f\u02c3\u1433\u2771"
_OPENING_BRACKET = re.compile(f"[{_OPEN}]")
_UNSEEN = rf"\x00-\x08\x0e-\x1f\x7f-\x9f\u0300-\u036f{INVISIBLE}"
_SKIP = f"[{_UNSEEN}]*+"

_REMOVED = "[REMOVED_SPECIAL_TOKEN]"
# Two patterns, because one that starts with a single literal scans many times faster.
_ANGLE_TOKEN = re.compile(
    r"<(?:\|(?:[a-z][a-z0-9_]{1,48}|[A-Z_]{1,40}_TOKEN)\||｜[\w▁]{1,48}｜|</?SYS>"
    r"|/?(?:s|tool_call|tool_response)|(?:start|end)_of_turn)>"
)
_SQUARE_TOKEN = re.compile(r"\[/?(?:INST|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|SYSTEM_PROMPT)\]")
_CODE_LIKE_TOKEN = re.compile(r"</?s(?=>)|\[/?INST(?=\])")  # up to its closing bracket
_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
_CONTROL = re.compile(rf"[{_CONTROLS}]|\r(?!\n)")
# The last range lets emoji and rare scripts take the slow path, so that all other text is scanned faster.
_PLAIN = re.compile(rf"[^{_CONTROLS}\r{INVISIBLE_IN_BMP}\U00010000-\U0010ffff]*+")
_SHORT = 200  # up to here, as in a title or an address, `isprintable` is the quickest test
_PLAIN_ASCII = b"\t\n" + bytes(range(32, 127))


def sanitize(text: str) -> str:
    """Replace imitations of the envelope's markers, special tokens and lone surrogates."""
    brackets = text.count("<") if "<" in text else 0
    if not text.isascii():
        try:
            encoded = text.encode()
        except UnicodeEncodeError:
            return sanitize(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        brackets += len(_OPENING_BRACKET.findall(_without_plain_ascii(encoded)))
    if brackets >= 3:
        text = _marker().sub(lambda m: "[[END_MARKER_SANITIZED]]" if m[1] else "[[MARKER_SANITIZED]]", text)
    if brackets:
        text = _ANGLE_TOKEN.sub(_REMOVED, text)
    return _SQUARE_TOKEN.sub(_REMOVED, text) if "[" in text else text


def strip_controls(text: str) -> str:
    """Drop NUL, terminal escapes and invisible characters. Keep tabs, line ends and what scripts need."""
    if len(text) < _SHORT and text.isascii() and text.isprintable():
        return text
    rest = _without_plain_ascii(text.encode("utf-8", "ignore"))
    if not rest or _PLAIN.fullmatch(rest):
        return text
    text = _CONTROL.sub(lambda m: "\n" if m[0] in "\r\v\f\x85" else "", text)
    return text if text.isascii() else strip_invisible(text)


def inert(text: str) -> str:
    """Strip controls and then sanitize, so that the stripping cannot put a token together."""
    return sanitize(strip_controls(text))


def inert_page(text: str) -> str:
    """Make a page inert. There `<s>` or `[INST]` may be code to read, so a space breaks it: `<s >`."""
    return sanitize(_CODE_LIKE_TOKEN.sub(r"\g<0> ", strip_controls(text)))


def _without_plain_ascii(encoded: bytes) -> str:
    """Return the little that most texts leave for a pattern to scan. `translate` skips the rest faster."""
    return encoded.translate(None, _PLAIN_ASCII).decode()


@cache
def _marker() -> re.Pattern[str]:
    def word(letters: str) -> str:
        # Any non-ASCII character may stand for a letter, so no table of look-alikes can fall behind.
        return "".join(rf"(?:[{c}{c.lower()}]|[^\x00-\x7f]){_SKIP}" for c in letters)

    gap = rf"[\s_＿\-{_UNSEEN}]*+"
    name = gap.join(map(word, ("EXTERNAL", "UNTRUSTED", "CONTENT")))
    opening = f"[{_OPEN}]{_SKIP}" * 3
    closing = _SKIP.join([f"[{_CLOSE}]"] * 3)
    # The closing is optional: the text that follows this one in a prompt could supply it.
    return re.compile(f"{opening}{gap}({word('END')}{gap})?{name}(?:[^{_OPEN}{_CLOSE}]{{0,256}}+{closing})?")
