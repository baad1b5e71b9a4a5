"""Choosing passages for a query, off the network loop and with the developer's reranker if there is one."""

import asyncio
import math
from collections.abc import Sequence
from typing import NamedTuple

from openclaw_tools.common.log import logger
from openclaw_tools.extraction.passages import Candidate, Coverage, Ranking, coverage
from openclaw_tools.host.workers import Workers
from openclaw_tools.output.sanitize import sanitize
from openclaw_tools.output.shapes import FetchResult
from openclaw_tools.settings import Reranker, Settings

# Ranking holds the GIL, so more threads add no speed. A reranker that hangs must not hold those threads.
_rankers = Workers(2)
_rerankers = Workers(8)
_SELECTING_S = 0.1
_MAX_NOTED_NAMES = 5


class Excerpts(NamedTuple):
    """The best passages of each page.

    Attributes:
        matched: Whether any word of the query was found.
        missing_names: The names in the query that were not.
        notes: What else the caller should know.
        share_found: How many of the query's words were found, from 0 to 1.
    """

    texts: list[str]
    matched: bool = True
    missing_names: Sequence[str] = ()
    notes: tuple[str, ...] = ()
    share_found: float = 1


def quoted(names: Sequence[str]) -> str:
    """The first few names, for a note."""
    return ", ".join(f'"{name}"' for name in names[:_MAX_NOTED_NAMES])


async def page_coverage(page: FetchResult, query: str) -> Coverage:
    """How much of the query is in the page's title and text."""
    return await _rankers.run(coverage, f"{page.title}\n\n{page.text}", query)


async def choose_passages(
    candidates: Sequence[Candidate], query: str, max_chars: int, settings: Settings, seconds: float
) -> Excerpts:
    """The excerpts sum to at most `max_chars`. Raises `TimeoutError` after `seconds`."""
    deadline = asyncio.get_running_loop().time() + seconds
    async with asyncio.timeout_at(deadline):
        if settings.rerank is None:
            return await _rankers.run(lambda: _select(Ranking(candidates, query), max_chars))
        ranking = await _rankers.run(Ranking, candidates, query)
        shortlist = await _rankers.run(ranking.shortlist)
        patience = min(settings.page_timeout, deadline - asyncio.get_running_loop().time() - _SELECTING_S)
        scores, notes = await _rerank(settings.rerank, query, shortlist, patience)
        return await _rankers.run(_select, ranking, max_chars, scores, notes)


def _select(
    ranking: Ranking, max_chars: int, scores: list[float] | None = None, notes: tuple[str, ...] = ()
) -> Excerpts:
    # Sanitized again, since two harmless passages could join into a marker.
    texts = [sanitize(text) for text in ranking.select(max_chars, scores)]
    return Excerpts(texts, ranking.matched, ranking.missing_names(), notes, ranking.share_found())


async def _rerank(
    rerank: Reranker, query: str, passages: list[str], patience: float
) -> tuple[list[float] | None, tuple[str, ...]]:
    if not passages:
        return None, ()
    try:
        async with asyncio.timeout(patience):
            return await _rerankers.run_callback(_scores, rerank, query, passages), ()
    except TimeoutError:
        problem = "was late"
    except Exception:
        logger.exception("The rerank function failed")
        problem = "failed"
    return None, (f"The reranker {problem}, so passages were chosen by their words alone.",)


def _scores(rerank: Reranker, query: str, passages: list[str]) -> list[float]:
    scores = [float(score) for score in rerank(query, list(passages))]
    if len(scores) != len(passages) or any(map(math.isnan, scores)):
        raise ValueError(f"rerank must return one number for each of the {len(passages)} passages")
    return scores
