"""Ollama's web search, through a local daemon or straight from ollama.com."""

from dataclasses import replace

from openclaw_tools.providers import (
    LONG_SNIPPET,
    Api,
    Config,
    Failure,
    Json,
    Provider,
    Reply,
    SearchRequest,
    Setup,
    objects,
    row,
    string,
    with_sites,
)

_HOSTED = "https://ollama.com"
_PLACEHOLDERS = ("ollama-local", "ollama", "local", "none")


class Ollama(Provider):
    id = "ollama"
    env = ("OLLAMA_API_KEY",)
    base_url = "http://127.0.0.1:11434"
    checked_against = "a recorded error; SDK"

    @property
    def needs_key(self) -> bool:
        return False

    @property
    def key_sources(self) -> tuple[str, ...]:
        return ("models.providers.ollama.apiKey",)

    @property
    def base_url_sources(self) -> tuple[str, ...]:
        return (
            *super().base_url_sources,
            "models.providers.ollama.baseUrl",
            "models.providers.ollama.baseURL",
        )

    def configure(self, setup: Setup, config: Config) -> Setup:
        own, hosted = (
            key if key and key.secret not in _PLACEHOLDERS else None
            for key in (setup.credential, config.credential(*self.env))
        )
        return replace(
            setup,
            credential=own,
            spare_credential=hosted,
            base_url=setup.base_url.rstrip("/").removesuffix("/v1"),
            # The default host is private, like a chosen one.
            base_url_source=setup.base_url_source or "the default host",
        )

    async def search(self, request: SearchRequest, api: Api) -> Json:
        reply = await _ask(api, {"query": with_sites(request), "max_results": request.count})
        hits = objects(reply.json(), "results")
        return {
            "results": [
                row(h.get("title"), h.get("url"), string(h.get("content"))[:LONG_SNIPPET]) for h in hits
            ]
        }

    def check(self, reply: Reply, api: Api) -> None:
        if reply.status == 401:
            hosted = reply.url.startswith(f"{_HOSTED}/")
            raise api.failure("auth", reply, "Check OLLAMA_API_KEY." if hosted else "Run `ollama signin`.")
        if reply.status == 403:
            raise api.failure("auth", reply, "Web search is off. Start the daemon without OLLAMA_NO_CLOUD.")
        if reply.status == 429 and "retry-after" not in reply.headers:
            raise api.failure("rate_limit", reply, final=True)  # the limit is hourly


async def _ask(api: Api, body: Json) -> Reply:
    """Ask the daemon, then ollama.com. Only ollama.com gets the environment's key, and never a host's."""
    hosted_key = string(api.setup.spare_credential and api.setup.spare_credential.secret)
    if api.setup.base_url.rstrip("/") == _HOSTED:
        return await api.elsewhere(_HOSTED, api.key or hosted_key).post("/api/web_search", body)
    try:
        try:
            return await api.post("/api/experimental/web_search", body)
        except Failure as failure:
            if failure.status != 404:
                raise
        return await api.post("/api/web_search", body)
    except Failure as failure:
        unreachable = failure.reason == "network" and failure.status is None
        if not (hosted_key and (unreachable or failure.status == 404)):
            raise
    return await api.elsewhere(_HOSTED, hosted_key).post("/api/web_search", body)
