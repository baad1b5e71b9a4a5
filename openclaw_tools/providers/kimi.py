"""Kimi: Moonshot's search endpoints, or the `$web_search` chat loop that came before them."""

import json
from contextlib import suppress
from dataclasses import replace

from openclaw_tools.common.log import logger
from openclaw_tools.providers import (
    DATE_FILTERS,
    Api,
    Config,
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
    row,
    string,
)

REGIONS = {"global": "https://api.moonshot.ai/v1", "cn": "https://api.moonshot.cn/v1"}
DEFAULT_MODEL = "kimi-k2.6"
_MAX_SITES = 5
_MAX_ROWS = 20
_MAX_ROUNDS = 3
_TOOLS = [{"type": "builtin_function", "function": {"name": "$web_search"}}]


class Kimi(Provider):
    id = "kimi"
    plugin = "moonshot"
    order = 40
    env = ("KIMI_API_KEY", "MOONSHOT_API_KEY")
    base_url = REGIONS["global"]
    options = {"mode": Option(choices=("search", "chat")), "model": Option()}
    filters = native(*DATE_FILTERS, "domain_filter")
    checked_against = "documentation only"

    def configure(self, setup: Setup, config: Config) -> Setup:
        inherited = (config.text("models.providers.moonshot.baseUrl") or "").rstrip("/")
        if not setup.base_url_source and inherited in REGIONS.values():
            setup = replace(setup, base_url=inherited)
        mode, model = setup.options["mode"], setup.options["model"]
        if mode == "chat":
            return replace(setup, kind="answer", filters={}, options={"model": model or DEFAULT_MODEL})
        if model and not mode and model != config.text(f"{self.section}.model"):  # OpenClaw always writes one
            logger.warning('kimi ignores the option model, unless the option mode is "chat".')
        return replace(setup, options={})

    async def search(self, request: SearchRequest, api: Api) -> Json:
        if api.setup.kind == "answer":
            return await _chat(request.query, api)
        window = {"start": request.earliest, "end": request.date_before}
        pro = compact(
            {"sites": request.include if len(request.include) <= _MAX_SITES else (), "time_window": window}
        )
        all_sent = len(pro.get("sites", ())) == len(request.domain_filter)  # the core applies the rest
        body = {"text_query": request.query, "limit": request.count if all_sent else _MAX_ROWS, **pro}
        reply = (await api.post("/tools/search_pro" if pro else "/tools/search", body)).json()
        if reply.get("search_results") is None:
            raise Failure("bad_reply", "The reply has no search_results. Check the base URL.")
        return {"results": [_row(hit) for hit in objects(reply, "search_results")]}

    def check(self, reply: Reply, api: Api) -> None:
        kind = dig(reply.data, "error", "type")
        if kind == "exceeded_current_quota_error" or (
            kind == "rate_limit_reached_error" and "TPD" in reply.text
        ):
            raise api.failure("quota", reply)
        if reply.status == 401:
            advice = (
                "The key was refused. KIMI_API_KEY must be a Moonshot platform key of the base URL's region."
            )
            raise api.failure("auth", reply, advice)

    def usage(self, reply: Reply) -> Usage | None:
        return reported_usage(tokens=dig(reply.data, "usage", "total_tokens"))


def _row(hit: Json) -> Json:
    snippet = hit.get("snippet") or joined([chunk.get("text") for chunk in objects(hit, "chunks")])
    return row(hit.get("title"), hit.get("url"), snippet, hit.get("date"))


async def _chat(query: str, api: Api) -> Json:
    messages: list[Json] = [{"role": "user", "content": query}]
    body = {"model": api.options["model"], "messages": messages, "tools": _TOOLS}
    if body["model"] in ("kimi-k2.5", "kimi-k2.6"):
        body["thinking"] = {"type": "disabled"}
    sources: list[Json] = []
    searched = False
    for _ in range(_MAX_ROUNDS):
        reply = (await api.post("/chat/completions", body)).json()
        choice = reply["choices"][0]
        message = choice["message"]
        sources += objects(reply, "search_results")
        calls = objects(message, "tool_calls") if choice.get("finish_reason") == "tool_calls" else []
        if not (echoes := list(filter(None, map(_echo, calls)))):
            text = string(message.get("content")).strip() or string(message.get("reasoning_content"))
            cited = citations((source.get("url"), source.get("title")) for source in sources)
            if text and not (
                searched or cited or any(source.get("title") or source.get("content") for source in sources)
            ):
                raise Failure("bad_reply", 'Kimi answered without searching (ungrounded). Use mode "search".')
            return answer(text, cited, cut=choice.get("finish_reason") == "length")
        searched |= any(echo["name"] == "$web_search" for echo in echoes)
        sources += [source for echo in echoes for source in _sources_in(echo["content"])]
        turn = {"role": "assistant", "content": message.get("content") or "", "tool_calls": calls}
        messages += [turn | compact({"reasoning_content": message.get("reasoning_content")}), *echoes]
    raise Failure(
        "bad_reply", f"Kimi was still searching after {_MAX_ROUNDS} rounds. Ask a narrower question."
    )


def _echo(call: Json) -> Json | None:
    """The message that has Moonshot run a search: the call's arguments, byte for byte."""
    name, arguments = dig(call, "function", "name"), dig(call, "function", "arguments")
    echo = {"role": "tool", "tool_call_id": call.get("id"), "name": name, "content": string(arguments)}
    return echo if all(echo.values()) else None


def _sources_in(arguments: str) -> list[Json]:
    with suppress(ValueError, Failure):
        if isinstance(parsed := json.loads(arguments), dict):
            return [parsed, *objects(parsed, "search_results")]
    return []
