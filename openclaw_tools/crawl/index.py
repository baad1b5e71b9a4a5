"""The words of pages and queries, as SQLite's FTS5 is given them."""

import re
import unicodedata
from collections.abc import Iterator

from openclaw_tools.crawl.sections import split_sections
from openclaw_tools.extraction.passages.query import STOP_WORDS
from openclaw_tools.output.shapes import FetchResult

_MAX_QUERY_CHARS = 2000
_MAX_PHRASES = 32
_MAX_EMBEDDED_CHARS = 3000  # a hosted model refuses a text that is too long

# A reference manual has a whole module under one heading, where each function must be found on its own.
_MIN_PART_CHARS = 300
_PART_CHARS = 1200
# A cut goes before a signature or a term, which is a line that is no sentence, or else between paragraphs.
_ENTRY = re.compile(r"\n\n(?<=[.。`|]\n\n)(?=(?!```|\|).{1,300}+(?<![.。:：])\n\n[^\W\d_a-z])")
_PARAGRAPH = re.compile(r"\n\n(?<=[.。`|)]\n\n)(?!```)")

# FTS5 takes a whole sentence of these scripts for one word, so each character is indexed on its own.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_LINK_TARGET = re.compile(r"\]\([^\s()]*+\)")
_PUNCTUATION = re.compile(r"[\x00-/:-@\[-`{-\x7f\u2000-\u206f\u3000-\u3004\u3008-\u3020\ud800-\udfff]+")


def index_rows(page: FetchResult) -> Iterator[tuple[str, str, str, int, int]]:
    """The title, the headings, the text, the start and the end of each section, or part of a long one."""
    title = _spaced(page.title)
    for section in split_sections(page):
        headings, start = _spaced(" ".join(section.headings)), section.start
        while start < section.end:
            end = _end_of_part(page.text, start, section.end)
            yield title, headings, _spaced(_LINK_TARGET.sub("]", page.text[start:end])), start, end
            start = end


def text_to_embed(title: str, headings: str, text: str) -> str:
    return f"{title}\n{headings}\n{_LINK_TARGET.sub(']', text)}"[:_MAX_EMBEDDED_CHARS]


def match_phrases(query: str) -> list[str]:
    """What to look for. Each phrase is in quotes and has no punctuation, so none is read as syntax."""
    query = unicodedata.normalize("NFKC", query[:_MAX_QUERY_CHARS]).lower()
    phrases = []
    for token in _UNSPACED_RUN.sub(r" \1 ", query).split():
        if _UNSPACED_RUN.match(token):
            phrases += [" ".join(token[at : at + 2]) for at in range(max(len(token) - 1, 1))]
        elif words := _PUNCTUATION.sub(" ", token).split():
            phrases += [" ".join(words), *words]  # os.walk counts as a whole, and by its parts
    telling = [phrase for phrase in phrases if phrase not in STOP_WORDS] or phrases
    return [f'"{phrase}"' for phrase in dict.fromkeys(telling)][:_MAX_PHRASES]


def count_words(query: str) -> float:
    """Two characters of a script that has no spaces count as one."""
    return len(_UNSPACED_RUN.sub(" ", query).split()) + sum(map(len, _UNSPACED_RUN.findall(query))) / 2


def _end_of_part(text: str, start: int, end: int) -> int:
    if end - start <= _MIN_PART_CHARS:
        return end
    usual, latest = start + _PART_CHARS, min(start + 2 * _PART_CHARS, end)
    cut = _ENTRY.search(text, start + _MIN_PART_CHARS, min(usual + _MIN_PART_CHARS, end))
    if cut := cut or _PARAGRAPH.search(text, usual, latest):
        return cut.end()
    return end if latest == end else text.find("\n", usual, end) + 1 or end


def _spaced(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFKC", text))
