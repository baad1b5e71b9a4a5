"""Huge pages reduced to the regions near matches, so that ranking costs little whatever comes in."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from openclaw_tools.common.shares import fair_shares
from openclaw_tools.extraction.passages.splitting import BREAK, GAP
from openclaw_tools.extraction.passages.terms import Term, fold, rarity

# Work is counted in characters. A line may become a passage, which costs as much as 50 of them.
_MAX_WORK = 1_000_000
_LINE_WORK = 50
_MAX_SCANNED_CHARS = 200_000_000  # each term is one more scan
_REGION_CHARS = 2000
_FENCE = "```"

_LINK_TARGET = re.compile(r"\]\(http[^\s)]*+")
_TABLE_HEADER = re.compile(r"\n*+(\|.{0,400}+\n\|[-:| \r]{1,400}+\n)")


def narrow(texts: Sequence[str], terms: Sequence[Term]) -> list[str]:
    """Return `texts`, unchanged unless together they are huge. Then `GAP` replaces their poorest regions."""
    works = [_work(text, 0, len(text)) for text in texts]
    scans = max(_MAX_SCANNED_CHARS // max(sum(map(len, texts)), 1), 1)
    longest = sorted(terms, key=lambda term: -len(term.anchor) * term.weight)[:scans]
    return [
        text if work <= share else _join(text, _best_regions(text, longest, share))
        for text, work, share in zip(texts, works, fair_shares(works, _MAX_WORK), strict=True)
    ]


def _work(text: str, start: int, end: int) -> int:
    return end - start + _LINE_WORK * text.count("\n", start, end)


def _regions(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = min(start + _REGION_CHARS, len(text))
        if end < len(text):
            cuts = (
                (text.rfind(cut, end - _REGION_CHARS // 2, end), cut)
                for cut in (BREAK, "\n", "。", ". ", " ")
            )
            end = next((place + len(cut) for place, cut in cuts if place >= 0), end)
        yield start, end
        start = end


def _best_regions(text: str, terms: Sequence[Term], work: int) -> list[tuple[int, int]]:
    """Return the stretches to keep: the best regions with their neighbours, and then the page's start."""
    regions = list(_regions(text))
    counts: list[dict[int, int]] = [{} for _ in terms]
    for index, (start, end) in enumerate(regions):
        region = _LINK_TARGET.sub("", text[start:end])
        folded = fold(region)
        for term, hits in zip(terms, counts, strict=True):
            count = folded.count(term.anchor)
            # Where a tenth of the text is the anchor, the pattern would be slow and could tell little.
            if count and (10 * count * len(term.anchor) > len(folded) or term.search(region, folded)):
                hits[index] = count

    scores = [0.0] * len(regions)
    for term, hits in zip(terms, counts, strict=True):
        weight = term.weight * rarity(len(hits), len(regions))
        for index, count in hits.items():
            scores[index] += weight * count / (count + 0.3)

    kept: set[int] = set()
    for best in sorted(range(len(regions)), key=lambda index: -scores[index]):
        for index in {0, max(best - 1, 0), best, min(best + 1, len(regions) - 1)} - kept:
            kept.add(index)
            work -= _work(text, *regions[index])
        if work <= 0:
            break
    runs = groupby(enumerate(sorted(kept)), lambda pair: pair[1] - pair[0])
    stretches = ([regions[index] for _, index in run] for _, run in runs)
    return [(stretch[0][0], stretch[-1][1]) for stretch in stretches]


def _join(text: str, stretches: Sequence[tuple[int, int]]) -> str:
    """Write each stretch after the headings, fence or table header that were in force where it began."""
    parts: list[str] = []
    previous_start = previous_end = fences = 0
    header = ""
    for start, end in stretches:
        if start:
            parts += GAP, *_headings(text, previous_end, start, fences)
        fences += text.count(_FENCE, previous_end, start)
        block_start = text.rfind(BREAK, previous_start, start)
        if block_start >= 0 or not start:
            table = _TABLE_HEADER.match(text, max(block_start, 0))
            header = table[1] if table else ""
        continues_table = start > max(block_start, 0) + len(BREAK) and text.startswith("|", start)
        opening = f"{_FENCE}\n" if fences % 2 else header if continues_table else ""
        fences += text.count(_FENCE, start, end)
        parts.append(opening + text[start:end].rstrip() + (f"\n{_FENCE}" if fences % 2 else ""))
        previous_start, previous_end = start, end
    return BREAK.join(parts if previous_end == len(text) else [*parts, GAP])


def _headings(text: str, start: int, end: int, fences: int) -> Iterator[str]:
    """Yield the headings in `text[start:end]` whose sections are still open at `end`, each with a gap."""
    if text.find("#", start, end) < 0:
        return
    for level in range(1, 7):
        place = text.rfind(f"\n{'#' * level} ", max(start - 1, 0), end) + 1
        if place and (fences + text.count(_FENCE, start, place)) % 2 == 0:  # else a comment in code
            fences, start = 0, place
            yield from (text[place : place + 300].partition("\n")[0], GAP)
