"""What a provider is handed for one call: its settings, and HTTP that is guarded, paced and retried."""

from __future__ import annotations

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import urlencode

from openclaw_tools.call.call import Call
from openclaw_tools.call.throttles import Account
from openclaw_tools.net.exchange import Exchange, Peer, Send
from openclaw_tools.net.messages import Reply, Request
from openclaw_tools.net.retry import retry_after
from openclaw_tools.output.failure import Failure, timed_out
from openclaw_tools.output.shapes import ErrorOutput, Reason
from openclaw_tools.providers.kit.base_url import BaseUrl
from openclaw_tools.providers.kit.provider import Setup
from openclaw_tools.providers.kit.receipts import Receipt, admit
from openclaw_tools.providers.kit.replies import attempts_for, message_of, never_arrived, reason_for

T = TypeVar("T")

_ADVICE: dict[Reason, str] = {
    "auth": "Access was refused. Check {key}.",
    "quota": "The quota or credit is used up. Add credit, or use another provider.",
    "rate_limit": "The rate limit was reached. Try again later, or lower rate_limit.",
    "timeout": "The provider timed out. Try again later.",
    "network": "The provider is failing. Try again later, or use another provider.",
    "bad_request": "The request was refused. Change the query or the filters.",
    "bad_reply": "The provider reported an error. Try again, or use another provider.",
}
_HEADERS = {"Accept": "application/json", "User-Agent": "openclaw-tools"}
_JSON = json.JSONEncoder(separators=(",", ":"), default=str)  # `str` gives a date its ISO form
_NO_SUCH_MODEL = re.compile(r"model.{0,120}(not found|not exist|not.{1,3}valid|retired|deprecated)", re.I)


@dataclass
class Api:
    """What a provider is handed for one call: its settings, its key, and `get` and `post`."""

    setup: Setup
    call: Call = field(repr=False)
    _deadline: float = field(repr=False)
    started: float = field(default_factory=time.monotonic)
    key: str = field(default="", repr=False)
    notes: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list, repr=False)

    @property
    def options(self) -> Mapping[str, Any]:
        return self.setup.options

    @property
    def deadline(self) -> float:
        """When the provider must be done, on the clock of the running loop."""
        return asyncio.get_running_loop().time() + self._deadline - self.call.clock.time()

    @property
    def state(self) -> dict[str, Any]:
        """Kept between this client's calls with this key, for such things as a session id."""
        return self._account.state

    @property
    def _account(self) -> Account:
        return self.call.resources.throttles.account(self.setup.provider.id, self.key)

    def note(self, text: str) -> None:
        """Tell the caller something, in your own words: notes are not wrapped."""
        self.notes.append(text)

    def unlisted(self, name: str, value: str) -> None:
        self.note(f"{self.setup.provider.id} does not offer {name} {value}; the search ran without it.")

    def elsewhere(self, base_url: str, key: str) -> Api:
        """The same call, against another of the vendor's hosts and with that host's key."""
        self.secrets.append(key)
        return replace(self, setup=replace(self.setup, base_url=base_url, base_url_source=None), key=key)

    async def get(
        self, path: str, params: Mapping[str, Any], headers: Mapping[str, str] | None = None
    ) -> Reply:
        """Parameters that are None are left out."""
        query = urlencode({name: value for name, value in params.items() if value is not None})
        return await self._send("GET", path, query and f"?{query}", None, headers or {})

    async def post(self, path: str, body: object, headers: Mapping[str, str] | None = None) -> Reply:
        content = _JSON.encode(body).encode()
        return await self._send(
            "POST", path, "", content, {"Content-Type": "application/json", **(headers or {})}
        )

    @asynccontextmanager
    async def own_request(self, detail: str) -> AsyncIterator[Receipt]:
        """Pace, budget and report a request that the provider makes by other means than `get` and `post`.

        Example:
            >>> async with api.own_request("acme program") as receipt:
            ...     receipt.usage = Usage(tokens=1200)
        """
        async with await self._admit(detail) as receipt:
            with self.call.span(detail):
                yield receipt

    def failure(
        self,
        reason: Reason,
        reply: Reply,
        advice: str = "",
        *,
        final: bool = False,
        wait: float | None = None,
    ) -> Failure:
        """A failure that quotes the reply. Transient reasons are retried unless `final`."""
        credential = self.setup.credential
        advice = advice or _ADVICE[reason].format(
            key=f"the key in {credential.source}" if credential else "the settings"
        )
        asked = retry_after(reply.headers)
        return Failure(
            reason,
            advice if reply.status == 200 else f"HTTP {reply.status}. {advice}",
            message_of(reply),
            attempts=1 if final else attempts_for(reason, reply),
            retry_after=wait if asked is None else asked,
            status=reply.status,
        )

    def _send(
        self, method: str, path: str, query: str, body: bytes | None, extra: Mapping[str, str]
    ) -> Awaitable[Reply]:
        provider, target = self.setup.provider, BaseUrl.of(self.setup)
        self.secrets += target.secrets
        headers = {**_HEADERS, **target.headers, **self.setup.headers, **extra}
        if self.key and provider.key_header:
            bearer = provider.key_header == "Authorization"
            headers[provider.key_header] = f"Bearer {self.key}" if bearer else self.key
        request = Request(method, target.join(path) + query, headers, body)
        return Exchange(self.call.resources.network, request, target.rules, _Vendor(self)).send()

    def _admit(self, endpoint: str) -> Awaitable[Receipt]:
        return admit(self.call, self.setup.provider, self._account, endpoint, self._deadline)


class _Vendor(Peer):
    """The provider of one exchange. Its requests are paced by key, budgeted and paid for."""

    def __init__(self, api: Api) -> None:
        self._api = api

    def seconds_left(self) -> float:
        return self._api._deadline - self._api.call.clock.time()

    async def attempt(self, request: Request, send: Send) -> Reply:
        async with await self._api._admit(f"{request.method} {request.url.partition('?')[0]}") as receipt:
            try:
                reply = await self._api.call.send(request, send)
            except Failure as failure:
                receipt.arrived = not never_arrived(failure)
                raise
            receipt.read(reply)
            if not reply.is_redirect:
                self._check(reply)
        return reply

    def retrying(self, request: Request, failure: Failure, wait: float) -> None:
        api = self._api
        if failure.reason == "rate_limit":
            api._account.backoff.refused(wait)
        api.call.events.retrying(api.setup.provider.id, failure, wait)

    def _check(self, reply: Reply) -> None:
        api, provider = self._api, self._api.setup.provider
        provider.check(reply, api)
        if (reason := reason_for(reply)) is None:
            return
        advice = ""
        if reason == "bad_request" and (model := api.options.get("model")):
            if reply.status == 404 or _NO_SUCH_MODEL.search(message_of(reply)):
                setting = (
                    api.options.get("model_setting")
                    or f'options={{"model": ...}} or {provider.section}.model'
                )
                advice = f"The model {model} was not found; it may be retired. Name another in {setting}."
        elif reply.status == 404:
            advice = "The endpoint was not found. Check the base URL."
        raise api.failure(reason, reply, advice)


async def run_provider(
    call: Call, setup: Setup, work: Callable[[Api], Awaitable[T]], deadline: float
) -> T | ErrorOutput:
    """Run a provider's code. Whatever goes wrong comes back by the deadline, as a redacted error."""
    api = Api(setup, call, deadline, secrets=list(setup.headers.values()))
    began, queued_before = call.clock.time(), call.queued_s
    try:
        async with call.clock.timeout_at(deadline):
            if setup.credential:
                api.key = await call.keys.key(setup.credential, deadline - began)
                api.secrets.append(api.key)
            return await work(api)
    except Failure as raised:
        failure = raised
    except TimeoutError:
        seconds = call.clock.time() - began
        failure = timed_out(seconds)
        if call.queued_s - queued_before > seconds / 2:
            failure.advice += " Most of that was spent waiting for a turn to send: make fewer calls at once."
    except Exception as error:  # a reply of a shape that the provider's code did not expect
        advice = "The reply could not be read. Check the base URL, or use another provider."
        failure = Failure("bad_reply", advice, f"{type(error).__name__}: {error}")
    return replace(failure.to_output(setup.provider.id, api.secrets), notes=tuple(api.notes))
