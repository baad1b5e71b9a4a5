"""The terms of a query, and the names among them."""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from openclaw_tools.extraction.passages import terms
from openclaw_tools.extraction.passages.terms import ACCENTS, UNSPACED, Term, fold

_MAX_QUERY_CHARS = 2000
_MAX_TERMS = 64
_MAX_WORD_CHARS = 100

_NUMBER = r"[0-9]++(?:[.,][0-9]++)++"
# python3.11 is a word and a number. The vowel signs of Indic scripts are not in \w.
_WORD = rf"(?:(?![0-9]++\.[0-9])[^\W_{UNSPACED}]|[{ACCENTS}\u0900-\u0963\u0981-\u0dff])++"
_PART = re.compile(f"{_NUMBER}|{_WORD}")
# In order: unspaced text, a number, a word or a name such as --no-verify or C++, an operator such as ->>.
_TOKEN = re.compile(
    rf"""
      (?P<unspaced>[{UNSPACED}]+)
    | [vV]?(?P<number>{_NUMBER})
    | (?:(?<![^\s`"'(,])(?:(?:--?|[.@$%\\])(?!\d)|__?))?
      {_WORD}(?:(?:::|->|[-./_]|__)(?:{_NUMBER}|{_WORD}))*+(?:__|\+\+|\#(?!\w))?
    | (?<![^\s`"'])(?!(?:[-.!]+|\?\?\?)(?!\S))(?P<operator>[-+*/%<>=!&|^~:?@\#.]{{2,3}}?)(?=[`"']|\??(?!\S))
    """,
    re.VERBOSE,
)
_MODEL = re.compile(r"([a-z]{3,}+)([0-9]++)")  # covid19 is also COVID-19, and iphone17 iPhone 17
_SHORT_OPTION = re.compile(r"[-%\\][A-Za-z]")  # -S is not -s, nor %M %m
# One Han character can be a whole word. These are words of grammar, which say nothing of the subject.
_HAN_WORD = re.compile("(?![的了是在有和与吗呢吧这那哪里什么怎为多少个我你他她它们何])[\u3400-\u9fff]")
_HAN_PARTICLES = frozenset("的了是吗呢吧哪什么怎")  # a pair of characters with one of these is seldom a word
_NUMERALS = tuple(
    zip(
        map(str, range(2, 11)),
        "two three four five six seven eight nine ten".split(),
        "second third fourth fifth sixth seventh eighth ninth tenth".split(),
        strict=True,
    )
)
STOP_WORDS = frozenset(
    """a about an and are as at be been by can could did do does for from had has have he her his how i in
    into is it its many me much my of on or our s she should that the their them there these they this those
    to us was we were what when where which who whom whose why will with would you your""".split()
)
# Words that have a capital only because a request begins with them.
_OPENERS = frozenset(
    """any best check compare current define describe explain find get give if latest list look name new
    please recent search show summarise summarize tell top""".split()
)
_SEARCH_OPERATOR = re.compile(r"(?<!\S)(?:-?[a-z]++:[^\s:]\S*+|-\w\w\S*+|-\"[^\"]*+\"|(?:OR|AND|NOT)(?!\S))")
_IDENTIFIER = re.compile(r"--\w|.*\w\w(?:[._]|::)\w|[^\W\d]++-?\d")  # --force, os.walk, gpt-5
_NUMBERED = re.compile(r"-\d")


@dataclass(frozen=True)
class Name:
    """A proper name, identifier or version, as the query spells it.

    Attributes:
        parts: The terms that together stand for it, as a page may write `Path.glob` for `pathlib.Path.glob`.
    """

    spelling: str
    whole: Term
    parts: tuple[Term, ...]

    def is_among(self, found: Container[Term]) -> bool:
        return self.whole in found or (bool(self.parts) and all(part in found for part in self.parts))


def query_terms(query: str) -> list[Term]:
    """Return the distinct terms of `query`. Stop words count only if it has nothing else."""
    query = _normalized(query)
    words = _PART.findall(fold(query))
    found = [term for token in _TOKEN.finditer(query) for term in _token_terms(token)]
    found += (terms.literal(character, weight=0.5) for character in _HAN_WORD.findall(query))
    found += (term for word in words for term in _other_numerals(word))
    return list(dict.fromkeys(found or map(_part, words)))[:_MAX_TERMS]


def query_names(query: str) -> Iterator[Name]:
    """Yield the names in `query`: what capitals, quotes or the punctuation of code set apart."""
    follows_name = False
    for token in _TOKEN.finditer(_SEARCH_OPERATOR.sub("", _normalized(query))):
        follows_name = _is_name(token, follows_name)
        if follows_name and (found := list(_token_terms(token))):
            # Most pages have a 5 somewhere, so only the whole of GPT-5 tells anything.
            yield Name(token[0], found[0], () if _NUMBERED.search(token[0]) else tuple(found[1:]))


def _is_name(token: re.Match[str], follows_name: bool) -> bool:
    text, before = token[0], token.string[: token.start()].rstrip()
    is_fragment = token.string[token.end() : token.end() + 1].isdigit()  # the db.m of db.m5.2xlarge
    if token["unspaced"] or token["operator"] or is_fragment or len(text) > _MAX_WORD_CHARS:
        return False
    if token["number"] or text.isdigit():
        return follows_name and len(text) > 1  # Python 3.15; a page may spell a single digit out
    if _is_quoted(token) or _IDENTIFIER.match(text) or any(map(str.isupper, text[1:])):
        return True
    if not before or before.endswith((".", "?", "!", "¿")):
        # Keywords often begin with a name. A sentence begins with a capital anyway, in any language.
        is_sentence = token.string.rstrip().endswith(("?", "."))
        return text.istitle() and text.lower() not in _OPENERS and not is_sentence
    return text[0].isupper()


def _normalized(query: str) -> str:
    query = unicodedata.normalize("NFKC", query[:_MAX_QUERY_CHARS])
    is_shouted = query.isupper() and len(query.split()) > 3  # then capitals mark no acronym
    return query.lower() if is_shouted else query


def _token_terms(token: re.Match[str]) -> Iterator[Term]:
    text, folded = token[0], fold(token[0])
    if token["unspaced"]:
        for index in range(max(len(text) - 1, 1)):
            pair = fold(text[index : index + 2])
            yield terms.literal(pair, weight=1 if _HAN_PARTICLES.isdisjoint(pair) else 0.3)
    elif len(folded) > _MAX_WORD_CHARS:
        yield terms.literal(folded)
    elif token["number"]:
        yield terms.number(token["number"])
    elif token["operator"]:
        yield terms.exact(text, not_beside="[-+/%<>=!&|^~]")
    elif _SHORT_OPTION.fullmatch(text):
        yield terms.exact(text, not_beside=r"[-\w]", cased=True)
    elif not _PART.fullmatch(text):
        yield terms.compound(folded)
        if not text.endswith(("+", "#")):  # the C of C++ is another language
            yield from (_part(part) for part in _PART.findall(folded) if part not in STOP_WORDS)
    elif folded and (folded not in STOP_WORDS or _is_quoted(token)):
        yield _part(folded)
    elif text.isupper() and text != "I" and token.span() != (0, 1):  # IT, WHO, vitamin A
        yield terms.exact(text, not_beside="[0-9A-Za-z]", cased=True)


def _part(text: str) -> Term:
    if model := _MODEL.fullmatch(text):
        return terms.compound("-".join(model.groups()))
    return terms.number(text) if re.fullmatch(r"[0-9][0-9.,]*", text) else terms.word(text)


def _other_numerals(word: str) -> Iterator[Term]:
    """Let "season 2" find "second season" and "season two", at a discount."""
    for spellings in _NUMERALS:
        if word in spellings:
            yield from (replace(_part(other), weight=0.4) for other in spellings if other != word)


def _is_quoted(token: re.Match[str]) -> bool:
    around = token.string[max(token.start() - 1, 0) : token.end() + 1]
    return any(around == f"{quote}{token[0]}{quote}" for quote in "`\"'")
