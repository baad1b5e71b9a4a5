"""Whether an output holds the text that a question expects."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from openclaw_tools.output.shapes import Output
from openclaw_tools.output.text import raw_json

# A letter or digit of a script that has spaces between its words: not Thai, Chinese, Japanese or Korean.
_IN_A_WORD = re.compile(r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\ud7af]")
_TYPOGRAPHY = str.maketrans("‘’“”‐–—−", "''\"\"----")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ADDRESS = re.compile(r"https?://[^\s)\]>\"]+")
_NAMES_AN_ADDRESS = re.compile(r"\S*\w\.[a-z]{2}\S*")
_MARKDOWN = re.compile(r"\]\([^()]*\)|[\[*`\\]")


def holds_fact(output: Output, question: str, expected: Sequence[str]) -> bool:
    """Whether the sources say one of the expected texts, other than by repeating the question."""
    texts = [_fold(text) for text in _source_texts(output) if text]
    prose = [_ADDRESS.sub(" ", text) for text in texts]  # "12" is not found in /2020/12/
    prose += [_MARKDOWN.sub("", text) for text in prose]
    echo = _fold(question).strip("?!.¿¡。 ")
    return any(
        _says(text, fact, echo)
        for fact in map(_fold, expected)
        for text in (texts + prose if _NAMES_AN_ADDRESS.fullmatch(fact) else prose)
    )


def _source_texts(output: Output) -> Iterator[str | None]:
    """What `to_text()` shows of the sources, without its ranks, dates and notes."""
    match output.kind:
        case "results":
            yield output.answer
            for row in output.results:
                yield from (row.title, row.url, row.snippet)
        case "answer":
            yield output.content
            for citation in output.citations:
                yield from (citation.title, citation.url)
        case "page":
            yield from (output.title, output.final_url, output.author, output.text)
        case "raw":
            yield raw_json(output.data).replace("\\n", " ")


def _fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)
    return _THOUSANDS.sub("", " ".join(text.split()))


def _says(text: str, fact: str, echo: str) -> bool:
    if fact in echo and fact != echo:
        text = _whole(echo).sub("\n", text)
    return fact in text and _whole(fact).search(text) is not None


def _whole(phrase: str) -> re.Pattern[str]:
    """Matches a phrase where it is no part of a longer word or number. A unit may follow a number."""
    word, first, last = _IN_A_WORD.pattern, phrase[0], phrase[-1]
    before = f"(?<!{word})" if _IN_A_WORD.match(first) else ""
    after = f"(?!{word})" if _IN_A_WORD.match(last) else ""
    if first.isdigit():
        before += r"(?<!\d[.,])"
    if last.isdigit():
        after = r"(?![.,]?\d)"
    return re.compile(before + re.escape(phrase) + after)
