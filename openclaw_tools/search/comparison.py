"""One query over several providers, side by side."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from openclaw_tools.call.call import Call
from openclaw_tools.call.steps import start
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.host.loop import await_on_loop
from openclaw_tools.output.fields import host_of, page_identity
from openclaw_tools.output.shapes import Citation, SearchOutput, SearchResult, SearchResults
from openclaw_tools.output.usage import Cost, Usage
from openclaw_tools.providers.choice import pinned_providers
from openclaw_tools.providers.kit.provider import Provider
from openclaw_tools.search.chain import Chain, choose_chain
from openclaw_tools.search.web_search import WebSearch
from openclaw_tools.settings import Settings

_FUSION_K = 60  # the constant of Cormack, Clarke and Büttcher's reciprocal rank fusion


@dataclass(frozen=True)
class Comparison:
    """What several providers gave for one query. `outputs` holds each one's output by its id."""

    query: str
    outputs: Mapping[str, SearchOutput]
    latency_ms: Mapping[str, float]
    """How long each provider took; for a cached output, how long it took the first time."""

    @property
    def usage(self) -> Usage:
        """What the whole comparison cost."""
        return sum((output.usage for output in self.outputs.values()), Usage())

    def to_records(self) -> list[dict[str, Any]]:
        """A row for each provider, as `pandas.DataFrame` takes them.

        `overlap` is the share of its pages that another provider found too, and `urls` lists them, best
        first. `requests`, `credits`, `tokens` and `cost_usd` are the figures of its `Usage`.
        """
        pages = {provider: set(_ranking(output)) for provider, output in self.outputs.items()}
        finders = Counter(page for found in pages.values() for page in found)
        return [
            {
                "provider": provider,
                "kind": output.kind,
                "latency_ms": self.latency_ms[provider],
                "count": len(output.sources),
                "overlap": round(
                    sum(finders[page] > 1 for page in pages[provider]) / (len(pages[provider]) or 1), 2
                ),
                "cached": output.kind != "error" and output.cached,
                "error": f"{output.reason}: {output.message}" if output.kind == "error" else None,
                **asdict(output.usage),
                "query": self.query,
                "urls": [source.url for source in output.sources],
            }
            for provider, output in self.outputs.items()
        ]

    def summary(self) -> list[dict[str, Any]]:
        """The records for a table that people read: without the query, the URLs and unreported figures.

        If an output is cached, `first_cost` says what its search cost when it was made.
        """
        records = self.to_records()
        unreported = [name for name, figure in asdict(self.usage).items() if figure is None]
        for record in records:
            for name in ("query", "urls", *unreported):
                del record[name]
        if any(record["cached"] for record in records):
            for record, output in zip(records, self.outputs.values(), strict=True):
                record["first_cost"] = _in_words(output.first_cost) if record["cached"] else None
        return records

    def merged(self) -> SearchResults:
        """Every page once, ranked by reciprocal rank fusion."""
        scores: defaultdict[str, float] = defaultdict(float)
        rows: dict[str, SearchResult] = {}
        for output in self.outputs.values():
            for rank, (page, source) in enumerate(_ranking(output).items(), 1):
                scores[page] += 1 / (_FUSION_K + rank)
                rows[page] = _combine(rows.get(page), source)
        return SearchResults(
            provider="+".join(name for name, output in self.outputs.items() if output.kind != "error")
            or "none",
            query=self.query,
            usage=self.usage,
            results=tuple(rows[page] for page in sorted(rows, key=scores.__getitem__, reverse=True)),
            notes=tuple(
                f"{name} failed ({out.reason})." for name, out in self.outputs.items() if out.kind == "error"
            ),
        )

    def _repr_html_(self) -> str:
        from openclaw_tools.output.notebook import card, table

        return card(f"Providers on “{self.query}”", table(self.summary()))


def separate_searches(
    settings: Settings, own: Chain, providers: Sequence[str | Provider] | None
) -> dict[str, WebSearch]:
    """One search for each provider, or for each of the client's own, by id."""
    if providers is None:
        chains = {setup.provider.id: Chain([setup]) for setup in own.setups}
    else:
        named = pinned_providers(
            providers if isinstance(providers, str) else list(providers), settings.config
        )
        chains = {provider.id: choose_chain(settings, [provider], settings.limit) for provider in named or ()}
    if not chains:
        raise ConfigError(own.obstacle)
    return {name: WebSearch(settings, settings.limit, chain) for name, chain in chains.items()}


async def compare(
    call: Call, searches: Mapping[str, WebSearch], query: str, filters: Mapping[str, Any]
) -> Comparison:
    async def timed(search: WebSearch) -> tuple[SearchOutput, float]:
        started = time.monotonic()
        output = await await_on_loop(start(call.child(), search, {**filters, "query": query}))
        took = None if output.kind == "error" else output.took_ms
        return output, round(1000 * (time.monotonic() - started)) if took is None else took

    began = call.clock.time()
    runs = dict(zip(searches, await asyncio.gather(*map(timed, searches.values())), strict=True))
    call.would_have_waited(max(latency for _, latency in runs.values()) / 1000, began)
    outputs = {name: replace(output, provider=name) for name, (output, _) in runs.items()}
    return Comparison(query, outputs, {name: latency for name, (_, latency) in runs.items()})


def _in_words(cost: Cost | None) -> str:
    if not (cost and cost.usage):
        return "unknown"
    return ", ".join(
        f"{name} {figure:g}" for name, figure in asdict(cost.usage).items() if figure is not None
    )


def _ranking(output: SearchOutput) -> dict[str, SearchResult | Citation]:
    ranking: dict[str, SearchResult | Citation] = {}
    for source in output.sources:
        ranking.setdefault(page_identity(source.url), source)
    return ranking


def _combine(known: SearchResult | None, source: SearchResult | Citation) -> SearchResult:
    if isinstance(source, Citation):
        source = SearchResult(source.title or "", source.url, site_name=host_of(source.url))
    if known is None:
        return source
    facts = ("title", "snippet", "published", "updated")
    return replace(known, **{name: getattr(known, name) or getattr(source, name) for name in facts})
