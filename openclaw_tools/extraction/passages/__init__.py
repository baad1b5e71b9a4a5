"""The passages of some pages that best match a query."""

from openclaw_tools.extraction.passages.ranking import Candidate, Coverage, Ranking, coverage

__all__ = ["Candidate", "Coverage", "Ranking", "coverage"]
