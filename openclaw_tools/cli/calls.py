"""The commands that make a call: search, fetch, x-search and compare."""

from typing import Annotated, Any

import typer

from openclaw_tools.call.arguments import parameters_of
from openclaw_tools.call.filters import SearchFilters, XFilters
from openclaw_tools.cli.common import open_client
from openclaw_tools.cli.display import say, show, show_json, show_table
from openclaw_tools.cli.flags import (
    BUDGET,
    CLIENT,
    READING,
    SITE,
    SOURCE,
    AsJson,
    Providers,
    flags_for,
    option,
    reading,
    split,
    take,
    with_flags,
)

Query = Annotated[str, typer.Argument(metavar="QUERY", help="What to search for.")]

FILTERS = flags_for(parameters_of(SearchFilters))
_X_FILTERS = flags_for(parameters_of(XFilters))
_WITHOUT_READING = {name: flag for name, flag in CLIENT.items() if name != "page_timeout"}


@with_flags(SITE, READING, FILTERS, CLIENT, BUDGET, SOURCE)
def search(query: Query, provider: Providers = None, as_json: AsJson = False, **flags: Any) -> None:
    """Search the web, and with --fetch-pages read the hits."""
    with open_client(flags, provider) as web:
        output = web.search(query, **take(flags, FILTERS), **reading(flags))
    show([output], as_json)


@with_flags(_WITHOUT_READING, SOURCE)
def fetch(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Pages or documents.")],
    query: Annotated[str | None, option("Show only the passages that match.", "TEXT")] = None,
    offset: Annotated[int | None, option("Start at this character.", "N")] = None,
    max_chars: Annotated[int | None, option("At most 20,000 by default.", "N")] = None,
    extract_mode: Annotated[
        str | None, option("markdown, text, or full for all of the page.", "MODE")
    ] = None,
    render: Annotated[
        bool, typer.Option("--render", help="Run scripts in any case; implies --browser.")
    ] = False,
    concurrency: Annotated[int, option("How many URLs to read at once; 8.", "N")] = 8,
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Read pages or documents as Markdown."""
    arguments: dict[str, Any] = {
        "query": query,
        "offset": offset,
        "max_chars": max_chars,
        "extract_mode": extract_mode,
        "render": render,
    }
    with open_client({**flags, "browser": flags["browser"] or render}) as web:
        outputs = web.fetch_many(urls, concurrency=concurrency, progress=False, **arguments)
    show(outputs, as_json)


@with_flags(_X_FILTERS, _WITHOUT_READING, BUDGET, SOURCE)
def x_search(query: Query, as_json: AsJson = False, **flags: Any) -> None:
    """Search posts on X through Grok."""
    with open_client(flags) as web:
        output = web.x_search(query, **take(flags, _X_FILTERS))
    show([output], as_json)


@with_flags(READING, FILTERS, CLIENT, BUDGET, SOURCE)
def compare(query: Query, provider: Providers = None, as_json: AsJson = False, **flags: Any) -> None:
    """Run one query on several providers. By default, on all that are set up."""
    with open_client(flags) as web:
        comparison = web.compare(query, split(provider), **take(flags, FILTERS), **reading(flags))
    records = comparison.to_records()
    if as_json:
        show_json(records)
    else:
        show_table(comparison.summary())
        say()
        show([comparison.merged()], as_json=False)
    if all(record["error"] for record in records):
        raise typer.Exit(1)
