"""Where a page leads, and what it asks of crawlers."""

from typing import cast

from turbohtml import Document

from openclaw_tools.extraction.result import Links

_ROBOTS = "meta:is([name=robots i], [name=openclaw-tools i])"


def read_links(document: Document, base_url: str) -> Links:
    """Read a page of which nothing has been removed yet. Nothing is resolved, since few callers need it."""
    nofollow = document.select("a[href][rel~=nofollow i]")
    canonical = document.select_one("link[rel~=canonical i]")
    return Links(
        base_url,
        targets=cast(list[str], document.xpath("//a/@href | //area/@href | //frame/@src | //iframe/@src")),
        nofollow=[link.attr("href") or "" for link in nofollow],
        robots=",".join(meta.attr("content") or "" for meta in document.select(_ROBOTS)),
        canonical=canonical.attr("href") if canonical else None,
        asks_password=any(
            (field.attr("type") or "").lower() == "password" for field in document.select("input")
        ),
    )
