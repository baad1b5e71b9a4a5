"""What a crawl gives: its pages, and what it learns on the way."""

from dataclasses import dataclass, field
from typing import Literal

from openclaw_tools.output.shapes import ErrorOutput, FetchResult

NOT_READ_NOW = "The page could not be read now, so this is the copy from an earlier crawl."


@dataclass(frozen=True, kw_only=True)
class CrawledPage(FetchResult):
    """A whole page of a crawl. `cached` says that it comes from the store."""

    change: Literal["new", "changed", "unchanged"]
    """How it compares with the store's copy. Without a store, every page is new."""


@dataclass
class Findings:
    """What a walk has found besides its pages. `known` counts the addresses that it has come across."""

    failures: list[tuple[str, ErrorOutput]] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    complete: bool = False
    known: int = 0
