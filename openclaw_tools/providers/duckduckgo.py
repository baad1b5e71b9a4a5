"""DuckDuckGo's page for browsers without JavaScript. Unofficial, and needs no key."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import unquote

from openclaw_tools.config.settings import BROWSER_USER_AGENT
from openclaw_tools.providers import (
    Api,
    Failure,
    Json,
    Option,
    Provider,
    Reply,
    SearchRequest,
    iso_date,
    local,
    native,
    objects,
    row,
    unmarked,
    web_url,
    with_sites,
    within_dates,
)

if TYPE_CHECKING:
    from turbohtml import Element

# Country first. Each country's, and each language's, default comes before its others.
_REGIONS = """
    us-en es-es de-de fr-fr br-pt nl-nl cn-zh ar-es au-en at-de be-nl be-fr bg-bg ca-en ca-fr es-ca
    ct-ca cl-es co-es hr-hr cz-cs dk-da ee-et fi-fi gr-el tw-tzh hk-tzh hu-hu is-is in-en id-en
    ie-en il-en it-it jp-jp kr-kr lv-lv lt-lt my-en mx-es nz-en no-no pk-en pe-es ph-en pl-pl pt-pt
    ro-ro ru-ru xa-ar sg-en sk-sk sl-sl za-en se-sv ch-de ch-fr th-en tr-tr us-es ua-uk uk-en vn-en
""".split()
_COUNTRY_CODES = {"GB": "uk", "SA": "xa", "SI": "sl", "SL": "none"}
_LANGUAGE_CODES = {"ja": "jp", "ko": "kr", "nb": "no", "zh-tw": "tzh", "zh-hk": "tzh", "zh-hant": "tzh"}
_SAFE_SEARCH = {"strict": 1, "moderate": -1, "off": -2}
_BANG = re.compile(r'(?<!\S)(?:[!\\][^\s"]+|\w+!(?!\S))')
_REDIRECT = re.compile(r"(?:(?:https?:)?//duckduckgo\.com)?/l/\?(?:.*&)?uddg=([^&]+)")
_CHALLENGE = re.compile(
    r'challenge-form|anomaly-modal|bots use duckduckgo|g-recaptcha|are you a human|name="challenge"', re.I
)
_BLOCKED = (
    "DuckDuckGo is refusing this client as a bot, which on some networks it always does. "
    "Use another provider, such as parallel-free or firecrawl-free."
)
_CHANGED = "DuckDuckGo's page has a layout that is not known. Use another provider."
_NEWS_HOST = "https://duckduckgo.com"
_NEWS_TOKEN = re.compile(r"""vqd=["']?([\w-]+)""")


class DuckDuckGo(Provider):
    id = "duckduckgo"
    base_url = "https://html.duckduckgo.com"
    options = {"region": Option(), "safe_search": Option("moderate", tuple(_SAFE_SEARCH))}
    filters = native("topic", "country", "language", "freshness") | local("date_after", "date_before")
    max_query = 499
    checked_against = "saved pages (web); the ddgs package (news)"

    async def search(self, request: SearchRequest, api: Api) -> Json:
        if request.topic:
            return await _news(request, api)
        import turbohtml

        dates = "{}..{}".format(*request.date_range) if request.date_range else None
        params = {
            "q": _query(request),
            "kl": _region(request, api),
            "kp": _SAFE_SEARCH[api.options["safe_search"]],
            "df": request.freshness[0] if request.freshness else dates,
        }
        reply = await api.get("/html/", params, {"User-Agent": BROWSER_USER_AGENT, "Accept": "text/html"})
        page = turbohtml.parse(reply.text, allow_declarative_shadow_roots=False)  # deep ones crash the parser
        rows = [hit for block in page.select(".web-result:not(.result--ad)") if (hit := _row(block))]
        if not rows and _CHALLENGE.search(reply.text) and not page.select_one(".no-results"):
            raise Failure("rate_limit", _BLOCKED)
        if not rows and not page.select_one(".no-results, .result--no-result, .result--ad"):
            raise Failure("bad_reply", _CHANGED)
        return {"results": rows}

    def check(self, reply: Reply, api: Api) -> None:
        if reply.status in (202, 403, 429):
            raise Failure("rate_limit", f"HTTP {reply.status}. {_BLOCKED}")
        if reply.status >= 500:
            failure = api.failure("network", reply)
            failure.attempts = 2  # every request brings a block nearer
            raise failure


async def _news(request: SearchRequest, api: Api) -> Json:
    """Search the news on the main site, with a token from the page for the same query."""
    site = api if api.setup.base_url_source else api.elsewhere(_NEWS_HOST, "")
    query, browser = _query(request), {"User-Agent": BROWSER_USER_AGENT}
    page = (await site.get("/", {"q": query}, browser | {"Accept": "text/html"})).text
    if not (token := _NEWS_TOKEN.search(page)):
        raise Failure("rate_limit", _BLOCKED) if _CHALLENGE.search(page) else Failure("bad_reply", _CHANGED)
    params = {
        "q": query,
        "vqd": token[1],
        "o": "json",
        "noamp": 1,
        "l": _region(request, api) or "wt-wt",
        "p": _SAFE_SEARCH[api.options["safe_search"]],
        "df": request.freshness and request.freshness[0],
    }
    rows = [
        _news_row(hit) for hit in objects((await site.get("/news.js", params, browser)).json(), "results")
    ]
    return {"results": within_dates(rows, request, api) if request.freshness else rows}  # df may be ignored


def _news_row(hit: Json) -> Json:
    seconds = hit.get("date")
    published = datetime.fromtimestamp(seconds, UTC).isoformat() if isinstance(seconds, int) else None
    return row(
        unmarked(hit.get("title")), hit.get("url"), unmarked(hit.get("excerpt")), published, hit.get("source")
    )


def _query(request: SearchRequest) -> str:
    query = _BANG.sub(r'"\g<0>"', request.query)  # a bang would redirect to another site
    return with_sites(replace(request, query=query), DuckDuckGo.max_query)


def _region(request: SearchRequest, api: Api) -> str | None:
    regions = _REGIONS
    if request.country:
        country = _COUNTRY_CODES.get(request.country, request.country.lower())
        regions = [region for region in regions if region.startswith(f"{country}-")] or _REGIONS
        if regions is _REGIONS:
            api.unlisted("country", request.country)
    if request.language and (base := request.base_language):
        language = _LANGUAGE_CODES.get(request.language) or _LANGUAGE_CODES.get(base, base)
        if not (speaking := [region for region in regions if region.endswith(f"-{language}")]):
            api.unlisted("language", request.language)
        regions = speaking or regions
    if regions is not _REGIONS:
        return regions[0]
    return "wt-wt" if request.worldwide else api.options["region"]


def _row(block: Element) -> Json | None:
    link, snippet = block.select_one("a.result__a"), block.select_one(".result__snippet")
    if link is None:
        return None
    href = str(link.attrs.get("href") or "")
    url = unquote(redirect[1]) if (redirect := _REDIRECT.match(href)) else href
    if not web_url(url) or url.startswith("https://duckduckgo.com/y.js"):  # the latter is an ad
        return None
    published = next(filter(None, (iso_date(span.text) for span in block.select("span:not([class])"))), None)
    return row(_text(link), url, _text(snippet), published)


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join(element.text.split())
