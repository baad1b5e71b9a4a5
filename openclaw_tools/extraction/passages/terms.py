"""Finding a word, name or number in text, however the text spells or inflects it."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no space marks where a word or its stem ends.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
ACCENTS = "\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u093c\u200c\u200d"  # and joiners

_ACCENT = re.compile(f"[{ACCENTS}]")
_MARKS = "".join(filter(unicodedata.combining, map(chr, range(0x300, 0x10000)))) + "\U00010000-\U0001ffff"
_PILE_OF_MARKS = re.compile(f"[{_MARKS}][{_MARKS}]{{30,}}")
_NOT_LETTER = re.compile(r"\W")
_ASCII = bytes(range(128))
_FEW = 30  # too few for a pile of marks
_NOT_ASCII_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())

_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+")
_DOTTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:\.[0-9]{3}){2}|(?:\.[0-9]{3})*\.000)")
_ENDING = re.compile(
    r"(?:ations?|ings?|ie[sd]|e[sdn]|(?<!s)s|[aeioy]|[аяыиеоуюь]|[ао][мв]|ами|ах|[ةه]|ات|[وي]ن)$"
)
_ARABIC_ARTICLE = re.compile("^(?:[وبفك]?ال|لل)(?=...)")
_LATIN_END = "\u0250"
# What a word counts for inside a longer one, which may be no compound: "script" is in "transcript".
_IN_A_COMPOUND = 0.3


def fold(text: str) -> str:
    """Remove the differences of case, accent, width and escaping."""
    text = text.replace("\\_", "_")
    if text.isascii():
        return text.lower()
    # Most text has few other characters, such as quotation marks, and those tell that there is no more to do.
    others = text.encode(errors="ignore").translate(None, _ASCII).decode()
    if len(others) < _FEW and unicodedata.is_normalized("NFKD", others) and not _ACCENT.search(others):
        return text.casefold().replace("ı", "i")
    # Normalizing takes quadratic time on a pile of marks, and turns U+FDFA into 18 characters.
    decomposed = unicodedata.normalize("NFKD", _PILE_OF_MARKS.sub(" ", text.replace("\ufdfa", " ")))
    return _ACCENT.sub("", decomposed).casefold().replace("ı", "i")


def letters(text: str) -> str:
    """Keep only letters and digits, so that two renderings of one text compare equal."""
    # Deleting bytes is many times faster than a pattern, and leaves it little to do.
    rest = fold(text).encode(errors="ignore").translate(None, _NOT_ASCII_LETTERS).decode()
    return rest if rest.isascii() else _NOT_LETTER.sub("", rest)


@dataclass(frozen=True)
class Term:
    """Something to look for.

    Attributes:
        pattern: Finds it in folded text, or in the text as written if `cased` is true.
            Its named group matches where the term is only part of a longer word.
        anchor: What every match contains once it is folded. A text without it is spared the pattern.
        weight: What it is worth beside a word of the query.
    """

    pattern: str
    anchor: str
    cased: bool = False
    weight: float = 1

    def __hash__(self) -> int:
        return hash(self.anchor)

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        """The pattern. Compiling it takes longer than searching a page."""
        return re.compile(self.pattern)

    def search(self, text: str, folded: str) -> re.Match[str] | None:
        return self.compiled.search(text if self.cased else folded) if self.anchor in folded else None


Weights = Mapping[Term, float]
Hits = Mapping[Term, Mapping[int, float]]  # how often each term occurs in each passage of a page


class Index:
    """Short texts, joined so that one scan finds a term in all of them."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._folded, self._ends = _joined([fold(text) for text in self._texts])

    def count(self, term: Term) -> dict[int, float]:
        """Return how often `term` occurs in each text that has it, by the text's position."""
        if term.anchor not in self._folded:
            return {}
        joined, ends = _joined(self._texts) if term.cased else (self._folded, self._ends)
        counts: dict[int, float] = defaultdict(float)
        for match in term.compiled.finditer(joined):
            counts[bisect_right(ends, match.start())] += _IN_A_COMPOUND if match.lastgroup else 1
        return counts

    def weigh(self, weights: Weights) -> list[float]:
        """Return for each text the sum of the weights of the terms that it has."""
        sums = [0.0] * len(self._texts)
        for term, weight in weights.items():
            for position in self.count(term):
                sums[position] += weight
        return sums


def _joined(texts: list[str]) -> tuple[str, list[int]]:
    return "\n".join(texts), list(accumulate(len(text) + 1 for text in texts))


def rarity(matching: int, total: int) -> float:
    """Return BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (total - matching + 0.5) / (matching + 0.5))


def literal(text: str, weight: float = 1) -> Term:
    """Match folded `text` wherever it stands."""
    return Term(re.escape(text), text, weight=weight)


def exact(text: str, not_beside: str, cased: bool = False) -> Term:
    """Match `text` unless a character of the class `not_beside` touches it."""
    return Term(f"{_starting(text, not_beside)}(?!{not_beside})", fold(text), cased)


def compound(name: str) -> Term:
    """Match a name that has punctuation in it, such as `os.walk`, `--autostash` or `C++`."""
    if name.startswith("--"):
        option = name.removeprefix("--")
        after = "|".join(f"(?<={start}.{{{len(option)}}})" for start in ("--", r"\[no-\]", r"\[no-\\\]"))
        return Term(rf"{re.escape(option)}(?:{after})(?![-\w])", option)
    letter = _letter(name)
    parts = re.split(r"(?<=[^\W_])[-_](?=[^\W_])", name)
    start = re.escape(parts[0]) if name.startswith(".") else _starting(parts[0], letter)  # ASP.NET
    end = "" if name.endswith("+") else f"s?(?!_?{letter})"  # C++17
    return Term("[-_ ‐–]?".join([start, *map(re.escape, parts[1:])]) + end, max(parts, key=len))


def number(text: str) -> Term:
    """Match a number with or without thousands separators, and never as part of another number."""
    whole, point, fraction = (text, "", "") if _DOTTED_THOUSANDS.fullmatch(text) else text.partition(".")
    if "," in whole and not _THOUSANDS.fullmatch(whole):  # a decimal comma
        whole, point, fraction = text.partition(",")
    digits = re.sub("[.,]", "", whole)
    head = (len(digits) - 1) % 3 + 1
    pattern = _starting(digits[:head], r"\d") + rf"(?<!\d\..{{{head}}})"
    if head == 3:
        pattern += r"(?<!\d,...)"
    pattern += "".join(f"[,. ']?{digits[index : index + 3]}" for index in range(head, len(digits), 3))
    if not point:
        return Term(pattern + r"(?!\d|\.\d*[1-9]|,\d{3}(?!\d))", digits[-3:])
    pattern += rf"[.{point}]{re.escape(fraction)}(?!\d)"  # 3.11 is in 3.11.2
    return Term(pattern, f"{digits[-1]}.{fraction}" if point == "." else fraction)


def word(text: str) -> Term:
    """Match a folded word, its inflections and the compounds that it is part of."""
    text = _ARABIC_ARTICLE.sub("", text)
    stem = _ENDING.sub("", text)
    if len(stem) < 3 or any(map(str.isdigit, text)):
        stem = text
    elif len(stem) > 3 and stem[-1] == stem[-2] and text.endswith(("ing", "ed")):
        stem = stem[:-1]  # running, stopped
    if len(stem) > 3 and stem.isalpha() and max(stem) < _LATIN_END:
        return Term(_latin_word(text, stem), stem)
    letter = _letter(text)
    if len(stem) == 1:
        ending = r"(?!\+\+|#)"
    elif len(stem) == 2 or stem[-1].isdigit():
        ending = "s?"
    elif len(stem) == 3 and stem.isascii():
        ending = f"(?:{text[3:]}|e?s|e|y|ie[sd]|{stem[-1]}?(?:ed|ing))?"
    else:
        ending = f"{letter}{{0,6}}"
    # Arabic and Hebrew join articles and prepositions to the front of a word.
    takes_prefix = len(stem) > 2 and "\u05d0" <= stem[0] <= "\u06ff"
    start = re.escape(stem) if takes_prefix else _starting(stem, letter)
    return Term(f"{start}{ending}(?!{letter})", stem)


def _latin_word(text: str, stem: str) -> str:
    """Match `stem` with an ending of up to six letters, or as part of a word such as Stornierungsgebühr.

    The shorter a stem, the likelier it is in a longer word by chance, and so the more is asked of that word.
    """
    letter = "[0-9a-zæø]"
    begins_word = f"(?<!{letter}.{{{len(stem)}}})"
    letters_before = 3 if len(text) > 4 else 5
    in_compound = rf"(?<={letter}{{{letters_before + len(stem)}}})(?:{text.removeprefix(stem)}|e?[nrs]?)\b"
    if len(stem) > 5:
        in_compound += f"|{begins_word}"
    return f"{stem}(?:{begins_word}{letter}{{0,6}}+(?!{letter})|(?P<in_compound>{in_compound}))"


def _letter(text: str) -> str:
    """Match a letter or digit that could continue `text`. A class of every script is slow to compile."""
    script = ord(max(text)) // 128 * 128
    return rf"(?:(?=[0-\u024f\U{script:08x}-\U{script + 127:08x}])[^\W_])"


def _starting(text: str, not_after: str) -> str:
    """Match `text` unless it follows `not_after`. The text comes first, since `re` finds that fastest."""
    return f"{re.escape(text)}(?<!{not_after}.{{{len(text)}}})"
