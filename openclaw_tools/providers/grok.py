"""Grok, through xAI's Responses API and its hosted search tools."""

import re

from openclaw_tools.call.keys import resolve_key
from openclaw_tools.config import profiles
from openclaw_tools.config.credentials import Credential
from openclaw_tools.providers import (
    Api,
    Failure,
    Json,
    Option,
    Provider,
    Reply,
    SearchRequest,
    Usage,
    answer,
    citations,
    compact,
    dig,
    native,
    objects,
    reported_usage,
    string,
)

DEFAULT_MODEL = "grok-4.7"
SIGN_IN = f"{profiles.PREFIX}xai:oauth"
STORED_KEY = f"{profiles.PREFIX}xai:key"
_MAX_REFUSALS = 2
_MAX_DOMAINS = 5
_TICKS_PER_DOLLAR = 10**10
_BAD_KEY = re.compile(r"incorrect api key|unauthenticated", re.IGNORECASE)
_NO_CREDIT = re.compile(r"spending.limit|credits", re.IGNORECASE)


class Grok(Provider):
    id = "grok"
    plugin = "xai"
    order = 30
    kind = "answer"
    env = ("XAI_API_KEY",)
    base_url = "https://api.x.ai/v1"
    options = {"model": Option(DEFAULT_MODEL), "inline_citations": Option(False, type=bool)}
    filters = native("domain_filter")
    timeout = 60
    checked_against = "recorded replies; SDK (names and limits)"

    @property
    def key_sources(self) -> tuple[str, ...]:
        return (SIGN_IN, f"{self.section}.apiKey", STORED_KEY, *self.env)

    async def search(self, request: SearchRequest, api: Api) -> Json:
        if (request.include and request.exclude) or len(request.domain_filter) > _MAX_DOMAINS:
            advice = (
                f"grok takes at most {_MAX_DOMAINS} domains, all allowed or all excluded. "
                "That counts domain_filter, allowed_domains and blocked_domains."
            )
            raise Failure("bad_request", advice)
        filters = {"allowed_domains": request.include, "excluded_domains": request.exclude}
        return await ask_grok(api, request.query, {"type": "web_search", "filters": filters})

    def check(self, reply: Reply, api: Api) -> None:
        if reply.status in (400, 403) and _BAD_KEY.search(reply.text):
            raise api.failure("auth", reply)
        if not reply.ok and _NO_CREDIT.search(reply.text):
            raise api.failure("quota", reply)

    def usage(self, reply: Reply) -> Usage | None:
        ticks = dig(reply.data, "usage", "cost_in_usd_ticks")
        dollars = ticks / _TICKS_PER_DOLLAR if isinstance(ticks, int) else None
        return reported_usage(tokens=dig(reply.data, "usage", "total_tokens"), cost_usd=dollars)


async def ask_grok(api: Api, query: str, tool: Json, max_turns: int | None = None) -> Json:
    model = re.sub(r"^(grok-4\.[357])-latest$", r"\1", api.options["model"])
    effort = "low" if model in ("grok-4.3", "grok-4.6", "grok-4.7") else None
    if model == "grok-4.3" and tool["type"] == "x_search":
        effort = "none"
    body = {
        "model": model,
        "input": [{"role": "user", "content": query}],
        "tools": [compact(tool)],
        "store": False,
        "max_turns": max_turns,
        "reasoning": {"effort": effort},
    }
    reply = (await _post(api, compact(body))).json()
    if reply.get("status") == "failed":
        raise Failure("bad_reply", "Grok failed to answer. Try again, or use another provider.")

    text, spans = _text_and_spans(reply)
    listed = reply["citations"] if isinstance(reply.get("citations"), list) else []
    # An annotation's title is only its footnote number.
    cited = citations((url, None) for url in listed) or citations((span["url"], None) for span in spans)
    if dig(reply, "usage", "num_server_side_tools_used") == 0:
        api.note("Grok answered without searching.")
    payload = answer(text or string(reply.get("output_text")), cited, cut=reply.get("status") == "incomplete")
    return payload | {"inlineCitations": spans if api.options["inline_citations"] else []}


async def _post(api: Api, body: Json) -> Reply:
    """Send a request. If an OAuth token is refused, try a newer one that OpenClaw stored, or a key."""
    tokens = api.setup.credential and api.setup.credential.secret
    if isinstance(tokens, profiles.Profiles) and tokens.source == SIGN_IN:
        for _ in range(_MAX_REFUSALS):
            try:
                return await api.post("/responses", body)
            except Failure as failure:
                if failure.reason != "auth":
                    raise
            tokens = tokens.without(api.key)
            api.key = await resolve_key(Credential(SIGN_IN, tokens))
            api.secrets.append(api.key)
    return await api.post("/responses", body)


def _text_and_spans(reply: Json) -> tuple[str, list[Json]]:
    text, spans = "", []
    for item in objects(reply, "output"):
        for block in objects(item, "content") if item.get("type") == "message" else [item]:
            if block.get("type") != "output_text":
                continue
            for mark in objects(block, "annotations"):
                if mark.get("type") == "url_citation":
                    ends = (key for key in ("start_index", "end_index") if isinstance(mark.get(key), int))
                    spans.append({"url": mark.get("url"), **{key: len(text) + mark[key] for key in ends}})
            text += string(block.get("text"))
    return text, spans
