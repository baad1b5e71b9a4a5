"""The commands that make a call: search, fetch, x-search and compare."""

from typing import Annotated, Any

import typer

from openclaw_tools.cli.common import AsJson, ConfigPath, InSandbox, open_client, option
from openclaw_tools.cli.display import say, show, show_json, show_table

Query = Annotated[str, typer.Argument(metavar="QUERY", help="What to search for.")]
Providers = Annotated[
    list[str] | None,
    option("A provider's id; repeat it for several.", "ID", "--provider", "--providers", "-p"),
]
Count = Annotated[int | None, option("Results, 1-10.", "N", "--count", "-n")]
Country = Annotated[str | None, option("Such as DE.", "CODE")]
Language = Annotated[str | None, option("Such as de.", "CODE")]
Freshness = Annotated[str | None, option("day, week, month or year.", "SPAN")]
Day = Annotated[str | None, option("Inclusive.", "YYYY-MM-DD")]
Domains = Annotated[
    list[str] | None, option("Only this domain; -DOMAIN excludes.", "DOMAIN", "--domain-filter", "--domain")
]
Handles = Annotated[list[str] | None, option("Repeatable, up to 20.", "HANDLE")]
Tokens = Annotated[int | None, option("A content budget.", "N")]
Timeout = Annotated[float | None, option("For the whole call.", "SECONDS")]
Cache = Annotated[str, option("A SQLite path or redis:// URL.", "WHERE")]


def search(
    query: Query,
    provider: Providers = None,
    count: Count = None,
    country: Country = None,
    language: Language = None,
    search_lang: Language = None,
    ui_lang: Annotated[str | None, option("Such as de-DE.", "CODE")] = None,
    freshness: Freshness = None,
    date_after: Day = None,
    date_before: Day = None,
    domain_filter: Domains = None,
    max_tokens: Tokens = None,
    max_tokens_per_page: Tokens = None,
    timeout: Timeout = None,
    cache: Cache = "memory",
    config: ConfigPath = None,
    sandbox: InSandbox = False,
    as_json: AsJson = False,
) -> None:
    """Search the web."""
    with open_client(config, sandbox, provider=_split(provider), timeout=timeout, cache=cache) as web:
        output = web.search(
            query,
            count=count,
            country=country,
            language=language,
            search_lang=search_lang,
            ui_lang=ui_lang,
            freshness=freshness,
            date_after=date_after,
            date_before=date_before,
            domain_filter=_split(domain_filter),
            max_tokens=max_tokens,
            max_tokens_per_page=max_tokens_per_page,
        )
    show(output, as_json)


def fetch(
    url: Annotated[str, typer.Argument(metavar="URL", help="A page or a PDF.")],
    query: Annotated[str | None, option("Show only the passages that match.", "TEXT")] = None,
    offset: Annotated[int | None, option("Start at this character.", "N")] = None,
    max_chars: Annotated[int | None, option("At most 20,000 by default.", "N")] = None,
    extract_mode: Annotated[str | None, option("markdown or text.", "MODE")] = None,
    timeout: Timeout = None,
    cache: Cache = "memory",
    config: ConfigPath = None,
    sandbox: InSandbox = False,
    as_json: AsJson = False,
) -> None:
    """Read a page as Markdown."""
    arguments: dict[str, Any] = {
        "query": query,
        "offset": offset,
        "max_chars": max_chars,
        "extract_mode": extract_mode,
    }
    with open_client(config, sandbox, timeout=timeout, cache=cache) as web:
        show(web.fetch(url, **arguments), as_json)


def x_search(
    query: Query,
    allowed_x_handles: Handles = None,
    excluded_x_handles: Handles = None,
    from_date: Day = None,
    to_date: Day = None,
    images: Annotated[bool, typer.Option("--enable-image-understanding", help="Look at images.")] = False,
    videos: Annotated[bool, typer.Option("--enable-video-understanding", help="Look at videos.")] = False,
    timeout: Timeout = None,
    config: ConfigPath = None,
    sandbox: InSandbox = False,
    as_json: AsJson = False,
) -> None:
    """Search posts on X through Grok."""
    with open_client(config, sandbox, timeout=timeout) as web:
        output = web.x_search(
            query,
            allowed_x_handles=_split(allowed_x_handles),
            excluded_x_handles=_split(excluded_x_handles),
            from_date=from_date,
            to_date=to_date,
            enable_image_understanding=images,
            enable_video_understanding=videos,
        )
    show(output, as_json)


def compare(
    query: Query,
    provider: Providers = None,
    count: Count = None,
    country: Country = None,
    language: Language = None,
    freshness: Freshness = None,
    domain_filter: Domains = None,
    timeout: Timeout = None,
    config: ConfigPath = None,
    sandbox: InSandbox = False,
    as_json: AsJson = False,
) -> None:
    """Run one query on several providers. By default, on all that are set up."""
    with open_client(config, sandbox, timeout=timeout) as web:
        comparison = web.compare(
            query,
            _split(provider),
            count=count,
            country=country,
            language=language,
            freshness=freshness,
            domain_filter=_split(domain_filter),
        )
    records = comparison.to_records()
    if as_json:
        show_json(records)
    else:
        show_table(records)
        say()
        show(comparison.merged(), as_json=False)
    if all(record["error"] for record in records):
        raise typer.Exit(1)


def _split(values: list[str] | None) -> list[str] | None:
    return [item for value in values or () for item in value.split(",") if item.strip()] or None
