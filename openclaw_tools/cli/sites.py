"""The `crawl` command."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote, urlsplit

import typer

from openclaw_tools.cli.common import open_client
from openclaw_tools.cli.display import say, wrapped
from openclaw_tools.cli.flags import CLIENT, SOURCE, option, with_flags
from openclaw_tools.common.errors import ConfigError, OpenClawToolsError

if TYPE_CHECKING:
    from openclaw_tools.crawl.crawl import Crawl

_CLIENT = {name: flag for name, flag in CLIENT.items() if name != "page_timeout"}
_UNSAFE_IN_A_NAME = re.compile(r"[^\w.@+,=()-]|^\.")
_MAX_NAME_CHARS = 50  # a file system allows 255 bytes
_MAX_FOLDERS = 12


@with_flags(_CLIENT, SOURCE)
def crawl(
    url: Annotated[str, typer.Argument(metavar="URL", help="The start page. Its folder is read.")],
    store: Annotated[Path | None, option("Keep the pages here, to refresh and search.", "FILE")] = None,
    out: Annotated[Path | None, option("Write each page here as Markdown.", "DIR")] = None,
    include: Annotated[list[str] | None, option("Read only paths that match.", "GLOB")] = None,
    exclude: Annotated[list[str] | None, option("Never read paths that match.", "GLOB")] = None,
    max_pages: Annotated[int, option("Stop after so many; 1,000.", "N")] = 1000,
    max_depth: Annotated[int | None, option("Follow at most so many links in a row.", "N")] = None,
    ignore_robots: Annotated[bool, typer.Option("--ignore-robots", help="For your own site.")] = False,
    **flags: Any,
) -> None:
    """Read a whole site, or bring a stored one up to date."""
    with open_client(flags) as web:
        pages = web.crawl(url, include, exclude, max_pages, max_depth, store, obey_robots=not ignore_robots)
        try:
            changes = _read(pages, out, lists_pages=not (store or out))
        except ConfigError:
            raise
        except (OpenClawToolsError, OSError) as error:
            say(wrapped(f"Error: {error}", hanging="  "), err=True, fg="red")
            raise typer.Exit(1) from None
        finally:
            pages.close()
    for address, failure in pages.failures:
        say(wrapped(f"Failed: {address} ({failure.reason}): {failure.advice}", hanging="  "), err=True)
    counts = {**changes, "gone": len(pages.gone), "failed": len(pages.failures)}
    summary = ", ".join(f"{count} {label}" for label, count in counts.items())
    say(f"{summary}." if pages.complete else f"{summary}. The crawl is not complete.")


def _read(pages: Crawl, out: Path | None, lists_pages: bool) -> Counter[str]:
    changes = Counter({"new": 0, "changed": 0, "unchanged": 0})
    for page in pages:
        changes[page.change] += 1
        if lists_pages:
            say(page.url)
        if out:
            file = out / file_name(page.url)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600 if page.private else 0o666)
            file.write_text(f"<!-- {page.url} -->\n\n{page.text}\n", "utf-8")
    if out:
        for url in pages.gone:
            (out / file_name(url)).unlink(missing_ok=True)
    return changes


def file_name(url: str) -> Path:
    """A relative path that no other address has. It is the page's own path where that is safe."""
    parts = urlsplit(url)
    *folders, name = map(unquote, parts.path.split("/")[1:])
    spelled = [*folders[:_MAX_FOLDERS], name or "index"]
    safe = [_UNSAFE_IN_A_NAME.sub("_", part)[:_MAX_NAME_CHARS] or "_" for part in spelled]
    safe[:-1] = [folder.replace(".md", "_md") for folder in safe[:-1]]  # which could be a file's name too
    if safe != [*folders, name or "index"] or name == "index" or parts.query or parts.fragment:
        safe[-1] += f"~{hashlib.sha256(url.encode()).hexdigest()[:10]}"
    return Path(_UNSAFE_IN_A_NAME.sub("_", parts.netloc), *safe[:-1], f"{safe[-1]}.md")
