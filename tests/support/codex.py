"""What the real Codex program talks to in tests: a mock of OpenAI on loopback."""

import json

from openclaw_tools import WebClient
from openclaw_tools.providers.codex.server import find_codex
from tests.support.needs import unavailable
from tests.support.openai_api import ANSWERED, event_stream
from tests.support.vendors import KEY

HOSTED_MODEL = "gpt-5.5"
"""Codex gives this model the hosted tool. For its default model it runs the search itself."""


class Upstream:
    """Gives its replies in turn, then repeats the last: output items, or a function of the handler."""

    def __init__(self, site, *replies):
        self.program = find_codex() or unavailable("needs Codex (pip install openai-codex-cli-bin)")
        self.site, self.url, self.replies = site, f"{site.url}/v1", list(replies or [ANSWERED])
        site.routes["/v1/responses"] = self.answer

    def answer(self, handler):
        if handler.command == "GET":  # Codex tries a WebSocket first
            return handler.reply(status=426)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return (
            reply(handler)
            if callable(reply)
            else handler.reply(event_stream(reply), type="text/event-stream")
        )

    def posted(self, path="/v1/responses"):
        return [
            json.loads(seen.body) for seen in self.site.seen if (seen.method, seen.path) == ("POST", path)
        ]

    @property
    def hosted_tools(self):
        """Of each request."""
        return [[t for t in body.get("tools", ()) if t["type"] == "web_search"] for body in self.posted()]

    def client(self, model=HOSTED_MODEL, command=None, **keywords):
        """With a key, the provider makes a fresh home, and turns off analytics, updates and plugins."""
        options = {"model": model, "command": command}
        defaults = {"api_key": KEY, "base_url": self.url, "options": options, "config": {}, "timeout": 60}
        return WebClient("codex", **{**defaults, **keywords})
