"""A vendor whose replies a test scripts."""

import json

import httpx

from openclaw_tools import WebClient
from openclaw_tools.testing import Page
from openclaw_tools.testing.vendors import dated_for, fields_of, vendor_reply

KEY = "test-key-0123456789abcdef"
PAGES = [Page(f"https://site{n}.example.com/", f"Title {n}", f"Snippet {n}", "2026-03-05") for n in range(10)]


class Vendor(httpx.MockTransport):
    """Gives its replies in turn, then repeats the last: JSON, a response, a function, or None for success."""

    def __init__(self, *replies):
        super().__init__(self.answer)
        self.replies, self.requests = list(replies or [None]), []

    def answer(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        if reply is None:
            return vendor_reply(request, dated_for(request, PAGES))
        return httpx.Response(200, content=json.dumps(reply)) if isinstance(reply, dict | list) else reply

    @property
    def sent(self):
        """The last request's JSON body or query parameters."""
        return fields_of(self.requests[-1])

    def client(self, provider, **keywords):
        single = {"api_key": KEY} if provider and not isinstance(provider, list) else {}
        if provider == "searxng":
            single = {"base_url": "https://searx.example.org"}
        return WebClient(provider, **{**single, "transport": self, **keywords})


def status(code, body=None, **headers):
    return httpx.Response(code, json=body, headers={name.replace("_", "-"): v for name, v in headers.items()})


def plugin(name, section="webSearch", **settings):
    return {"plugins": {"entries": {name: {"config": {section: settings}}}}}


def web(**sections):
    return {"tools": {"web": sections}}
