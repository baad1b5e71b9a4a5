"""What calls cost with providers."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

_Number = TypeVar("_Number", int, float)


@dataclass(frozen=True, slots=True)
class Usage:
    """What a call cost with providers, retries and fallbacks included. Add two to get their total.

    Attributes:
        requests: The requests that providers were sent. Downloading a page from its own site is free.
        credits, tokens, cost_usd: The vendors' own figures, or None where no vendor reported one.
    """

    requests: int = 0
    credits: float | None = None
    tokens: int | None = None
    cost_usd: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            _sum(self.credits, other.credits),
            _sum(self.tokens, other.tokens),
            _sum(self.cost_usd, other.cost_usd),
        )


class Cost(NamedTuple):
    """What it took to make an output. `usage` is None for a cache entry that does not say."""

    usage: Usage | None
    seconds: float


def _sum(first: _Number | None, second: _Number | None) -> _Number | None:
    if first is None or second is None:
        return second if first is None else first
    return first + second
