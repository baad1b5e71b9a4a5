"""Where a page, a sitemap or an llms.txt leads."""

import re
import zlib
from collections import Counter
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote
from xml.sax.saxutils import unescape

from ada_url import join_url

from openclaw_tools.crawl.scope import root_of
from openclaw_tools.extraction.result import Extracted
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.fields import MAX_URL, TRACKING_PARAMETER, split_place, web_url

MAX_SITEMAP_BYTES = 50 * 2**20  # the protocol's own limit
SITEMAP = "sitemap:"

_MARKDOWN_LINK = re.compile(r"\]\(<?((?:[^\s()<>]|\([^\s()]*+\))++)|^\[[^\]\n]++\]: ++(\S++)", re.MULTILINE)
_LOCATION = re.compile(r"<(?:(?!image:|video:)\w++:)?loc>\s*+(?:<!\[CDATA\[\s*+)?([^\s<]+?)\s*+(?:\]\]>|<)")
_BARE_ADDRESS = re.compile(r"^https?://\S++(?=\s*?$)", re.MULTILINE)
_SITEMAP_INDEX = re.compile(r"<(?:\w++:)?sitemapindex[\s>]")
_GZIP = b"\x1f\x8b"


def page_links(content: Extracted, url: str, *, obey_nofollow: bool, routes: bool = False) -> list[str]:
    """The addresses on the same site that a page links to. `routes` keeps a script's `#/route`."""
    if not (links := content.links):
        return resolve(_markdown_links(content.text), url, url)
    targets: Iterable[str] = links.targets
    if obey_nofollow and links.nofollow:
        targets = Counter(targets) - Counter(links.nofollow)
    if routes:
        targets = [_without_heading(target, content.anchors) for target in targets]
    return resolve([*targets, *filter(None, [links.canonical])], links.base_url, url, routes=routes)


def listed_links(body: bytes, url: str) -> list[str]:
    """The addresses in a sitemap or an llms.txt. Those of further sitemaps start with `SITEMAP`."""
    text = _unzipped(body).decode("utf-8-sig", errors="replace")
    if locations := _LOCATION.findall(text):
        links = resolve((unescape(location, {"&apos;": "'"}) for location in locations), url, url)
        return [SITEMAP + link for link in links] if _SITEMAP_INDEX.search(text) else links
    return resolve([*_markdown_links(text), *_BARE_ADDRESS.findall(text)], url, url)


def resolve(references: Iterable[str], base_url: str, site: str, *, routes: bool = False) -> list[str]:
    """The distinct addresses that lead to the origin of `site`, in order."""
    root, base_folder = root_of(site), _join(base_url, ".")
    found: dict[str | None, None] = {}
    for reference in dict.fromkeys(references if routes else (r.partition("#")[0] for r in references)):
        if len(reference) > MAX_URL:  # such as an image in a data: address
            continue
        is_own_page = reference.strip()[:1] in ("", "?", "#")
        found[_on_site(reference, base_url if is_own_page else base_folder, root)] = None
    return list(filter(None, found))


@lru_cache(maxsize=4096)  # the pages of a folder share most of their links
def _on_site(reference: str, base_url: str, root: str) -> str | None:
    url = _join(base_url, reference)
    insecure_root = root.replace("https:", "http:", 1)  # old links and sitemaps often still say so
    if url.startswith((root, insecure_root)) and (checked := web_url(url)):
        return address_of(root + checked[len(root_of(checked)) :])
    return None


def _join(base_url: str, reference: str) -> str:
    try:
        return join_url(base_url, reference)
    except ValueError:
        return ""


def address_of(url: str) -> str:
    """A URL without what names only a place on its page, or where its visitor came from."""
    url = split_place(url)[0]
    if "?" not in url or "#" in url:
        return url
    address, _, query = url.partition("?")
    kept = [part for part in query.split("&") if not TRACKING_PARAMETER.fullmatch(part.partition("=")[0])]
    return f"{address}?{'&'.join(kept)}" if any(kept) else address


def _without_heading(reference: str, anchors: Container[str]) -> str:
    """docsify links a heading as `#/page?id=heading`. In other apps, `?id=3` is a page of its own."""
    route, _, name = reference.rpartition("?id=")
    return route if "#" in route and unquote(name) in anchors else reference


def _markdown_links(text: str) -> list[str]:
    return [inline or defined for inline, defined in _MARKDOWN_LINK.findall(text)]


def _unzipped(body: bytes) -> bytes:
    if not body.startswith(_GZIP):
        return body
    unzipper = zlib.decompressobj(zlib.MAX_WBITS | 16)
    with suppress(zlib.error):
        body = unzipper.decompress(body, MAX_SITEMAP_BYTES)
    if not unzipper.eof:
        raise Failure("bad_reply", "The sitemap is damaged, or larger than the 50 MB that one may be.")
    return body
