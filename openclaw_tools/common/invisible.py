"""Characters that take no room, and so can carry a message that only a model sees."""

import re
from functools import cache

INVISIBLE_IN_BMP = (
    "\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
)
INVISIBLE = f"{INVISIBLE_IN_BMP}\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
"""Unicode's default-ignorable code points and annotation marks, as the inside of a character class."""

_RUN = re.compile(f"[{INVISIBLE}][{INVISIBLE}]*")  # spelled out, a pattern's first character is found faster
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")

_EMOJI = (
    "[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935\u2b05-\u2b55"
    "\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_HAN = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
_MONGOLIAN = "[\u1820-\u18aa]"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Arabic to Sinhala, Tibetan, Myanmar, Khmer, Tifinagh, the scripts of Indonesia, and Adlam.
_JOINING = (
    "[\u0600-\u0dff\u0f00-\u109f\u1780-\u17ff\u1b00-\u1bff\u2d30-\u2d7f\ua980-\ua9df\ufb50-\ufdff\ufe70-\ufefc"
    "\U0001e900-\U0001e95f]"
)
# Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts and Javanese, which put no space between words.
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\ua980-\ua9df]"


def strip_invisible(text: str) -> str:
    """Drop the invisible characters, except for those that spell a word or build an emoji."""
    return _RUN.sub(_needed_part, text)


def strip_terminal_codes(text: str) -> str:
    """Drop the escape sequences that set a terminal's colours or move its cursor."""
    return _TERMINAL_CODE.sub("", text)


def _needed_part(run: re.Match[str]) -> str:
    needed = _needed().match(run.string, run.start())
    return needed[0] if needed else ""


@cache
def _needed() -> re.Pattern[str]:
    """What may stay at the start of a run. Each use takes a character or two, and only beside its script."""
    flags = "|".join(_as_tags(region) for region in ("gbeng", "gbsct", "gbwls"))
    uses = (
        f"(?<=\U0001f3f4)(?:{flags})\U000e007f",
        f"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])",
        "(?<=[0-9#*])\ufe0f(?=\u20e3)",  # a keycap
        # No character has more than 32 registered variants. The later selectors could spell ASCII.
        f"(?<={_HAN})[\ufe00-\ufe02\U000e0100-\U000e011f]",
        f"(?<={_MONGOLIAN})[\u180b-\u180d\u180f]?[\u180e\u200c\u200d]?",
        f"(?<={_JOINING})[\u200c\u200d]",
        f"(?<={_UNSPACED})\u200b",
        # The same before such a letter, as in a Persian suffix on a Latin word.
        f"(?:[\u200c\u200d](?={_JOINING}|{_MONGOLIAN})|\u200b(?={_UNSPACED}))(?![{INVISIBLE}])",
        f"(?<={_RIGHT_TO_LEFT})[\u034f\u061c\u200e\u200f]",
    )
    return re.compile("|".join(uses))


def _as_tags(letters: str) -> str:
    return "".join(chr(0xE0000 + ord(letter)) for letter in letters)
