"""Gemini, grounded with Google Search."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

from openclaw_tools.call.keys import resolve_key
from openclaw_tools.config.credentials import Credential, Unavailable
from openclaw_tools.net.exchange import Exchange, Peer
from openclaw_tools.net.guard import SsrfPolicy
from openclaw_tools.net.headers import is_sendable
from openclaw_tools.net.messages import Request, origin_of
from openclaw_tools.net.network import Rules
from openclaw_tools.providers import (
    DATE_FILTERS,
    Api,
    Config,
    ConfigError,
    Failure,
    Json,
    Option,
    Provider,
    Reply,
    SearchRequest,
    Setup,
    Usage,
    answer,
    citations,
    compact,
    dig,
    joined,
    native,
    objects,
    reported_usage,
    today,
)

_ORIGIN = "https://generativelanguage.googleapis.com"
_DAYS = {"week": 7, "month": 30, "year": 365}
_LAST_DAY = "\n\nPrefer sources from the last 24 hours, and say so if there are none."
_NO_GROUNDING = (
    "The key has no quota for Google Search, which free keys lack on Gemini 3. "
    "Turn on billing for its project, or use another provider."
)
_OUR_HEADERS = ("content-type", "x-goog-api-key", "x-goog-api-client")
_RESOLVE_S = 5
_RESOLVE_RULES = Rules(SsrfPolicy(allow_rfc2544_benchmark_range=True, allow_ipv6_unique_local_range=True))


class Gemini(Provider):
    id = "gemini"
    plugin = "google"
    order = 20
    kind = "answer"
    env = ("GEMINI_API_KEY",)
    key_header = "x-goog-api-key"
    base_url = f"{_ORIGIN}/v1beta"
    options = {"model": Option("gemini-3.6-flash"), "headers": Option(type=dict)}
    filters = native(*DATE_FILTERS)
    checked_against = "recorded replies; SDK"

    @property
    def key_sources(self) -> tuple[str, ...]:
        return (*super().key_sources, "models.providers.google.apiKey")

    @property
    def base_url_sources(self) -> tuple[str, ...]:
        return (*super().base_url_sources, "models.providers.google.baseUrl")

    def configure(self, setup: Setup, config: Config) -> Setup:
        headers, references = {}, {}
        for name, given in (setup.options["headers"] or {}).items():
            if name.lower() in _OUR_HEADERS:
                continue
            path = f"{self.section}.headers.{name}"
            value = config.follow(given, path)
            if not is_sendable(name, value if isinstance(value, str) else ""):
                raise ConfigError(
                    f"{config.origin}: {self.section}.headers: {name!r} cannot be sent. Remove or correct it."
                )
            if isinstance(value, str):
                headers[name] = value
            elif isinstance(value, Unavailable):
                setup = replace(setup, credential=Credential(path, value))
            else:
                references[name] = value
        bare = setup.base_url.rstrip("/") == _ORIGIN
        return replace(
            setup,
            headers=headers,
            options={**setup.options, "headers": references},
            base_url=self.base_url if bare else setup.base_url,
        )

    async def search(self, request: SearchRequest, api: Api) -> Json:
        prompt = request.query + (_LAST_DAY if request.freshness == "day" else "")
        tool = {"google_search": compact({"timeRangeFilter": _time_range(request, api)})}
        body = {"contents": [{"parts": [{"text": prompt}]}], "tools": [tool]}
        headers = {
            name: await resolve_key(Credential(name, ref)) for name, ref in api.options["headers"].items()
        }
        api.secrets.extend(headers.values())
        reply = (await api.post(f"/models/{api.options['model']}:generateContent", body, headers)).json()

        candidate = dig(reply, "candidates", 0)
        text = joined(
            [part.get("text") for part in objects(candidate, "content", "parts") if not part.get("thought")]
        )
        if not text and (
            why := dig(reply, "promptFeedback", "blockReason") or dig(candidate, "finishReason")
        ):
            raise Failure("bad_reply", "Gemini gave no answer. Reword the query.", f"Reason: {why}")
        chunks = objects(candidate, "groundingMetadata", "groundingChunks")
        if not (chunks or dig(candidate, "groundingMetadata", "webSearchQueries")):
            api.note("Gemini answered without searching.")
        links = citations((dig(chunk, "web", "uri"), dig(chunk, "web", "title")) for chunk in chunks)[:40]
        urls = await asyncio.gather(*(_source_behind(link["url"], api) for link in links))
        cited = citations(zip(urls, (link["title"] for link in links), strict=True))
        return answer(text, cited, cut=dig(candidate, "finishReason") == "MAX_TOKENS")

    def check(self, reply: Reply, api: Api) -> None:
        details = objects(reply.data, "error", "details")
        if any(detail.get("reason") == "API_KEY_INVALID" for detail in details):
            raise api.failure("auth", reply)
        if reply.status == 429:
            spent = [violation for detail in details for violation in objects(detail, "violations")]
            if any("PerDay" in str(v.get("quotaId")) or str(v.get("quotaValue")) == "0" for v in spent):
                raise api.failure("quota", reply)
            delay = re.search(
                r"(\d+(?:\.\d+)?)s", " ".join(str(detail.get("retryDelay")) for detail in details)
            )
            if not (spent or delay) and "exceeded your current quota" in reply.text:
                raise api.failure("quota", reply, _NO_GROUNDING)
            raise api.failure("rate_limit", reply, wait=float(delay[1]) if delay else None)

    def usage(self, reply: Reply) -> Usage | None:
        return reported_usage(tokens=dig(reply.data, "usageMetadata", "totalTokenCount"))


def _time_range(request: SearchRequest, api: Api) -> Json | None:
    end = datetime.now(UTC)
    if request.freshness in _DAYS:
        start = end - timedelta(_DAYS[request.freshness])
    elif request.date_range:
        first, last = (datetime.combine(day, time(), UTC) for day in request.date_range)
        if first.date() > today():
            raise Failure("bad_request", "date_after is in the future. Give an earlier date.")
        start, end = first, min(last, end + timedelta(365)) + timedelta(1) if request.date_before else end
        if end - start <= timedelta(1):  # Gemini refuses a span of a day or less
            start = end - timedelta(days=1, seconds=1)
    else:
        if request.freshness:
            api.note("gemini has no filter for one day; it was asked to prefer the last 24 hours.")
        return None
    return {"startTime": f"{start:%Y-%m-%dT%H:%M:%SZ}", "endTime": f"{end:%Y-%m-%dT%H:%M:%SZ}"}


async def _source_behind(url: str, api: Api) -> str:
    """Ask Google where its redirect link leads. The source itself is not contacted."""
    exchange = Exchange(api.call.resources.network, Request("HEAD", url), _RESOLVE_RULES, Peer())
    give_up = min(asyncio.get_running_loop().time() + _RESOLVE_S, api.deadline - 0.1)
    with suppress(Failure, TimeoutError):
        async with asyncio.timeout_at(give_up):
            if _is_redirect_link(url):
                await exchange.send(follows=_is_redirect_link)
        source = exchange.request.url
        if not (_is_redirect_link(source) or SsrfPolicy().blocks(origin_of(source).host)):
            return source
    return url


def _is_redirect_link(url: str) -> bool:
    return "/grounding-api-redirect/" in url
