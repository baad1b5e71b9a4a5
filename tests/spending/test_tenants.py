"""One client, and a key for each user in a context variable."""

import asyncio
import sys
import threading
import time
from contextvars import ContextVar

import pytest

from openclaw_tools.call import throttles
from tests.support.vendors import status

user_key = ContextVar("user_key")


async def search_as(key, client, query="q"):
    async def search():
        user_key.set(key)
        return await client.asearch(query)

    return await asyncio.create_task(search())


def refusing(key, reply):
    return lambda seen: reply if seen.key == key else None


async def test_a_call_in_flight_is_joined_only_with_the_same_key(vendors):
    vendors.delay, vendors.script = lambda seen: 0.3, refusing("bad-key", status(401))
    client = vendors.client(api_key=user_key.get)
    outputs = await asyncio.gather(*(search_as(key, client) for key in ["bad-key", "good-key"] * 3))
    assert [output.kind for output in outputs] == ["error", "results"] * 3
    assert (vendors.count(key="bad-key"), vendors.count(key="good-key")) == (1, 1)


async def test_callers_part_when_a_fallback_needs_their_own_keys(vendors):
    vendors.delay = lambda seen: 60 if seen.key == "stuck-key" else 0.3
    vendors.script = refusing("shared-key", status(400))
    client = vendors.client(api_key={"first": "shared-key", "second": user_key.get}, timeout=10)
    stuck = asyncio.create_task(search_as("stuck-key", client))
    await vendors.have_seen(1)
    outputs = await asyncio.gather(*(search_as("good-key", client) for _ in range(3)))
    assert ({output.provider for output in outputs}, stuck.done()) == ({"second"}, False)
    assert vendors.count(key="good-key") == 1
    stuck.cancel()


def test_a_callable_is_asked_once_a_call_and_only_when_needed(vendors):
    asked = []
    keys = {id: lambda id=id: asked.append(id) or f"{id}-key" for id in ("first", "second")}
    client = vendors.client(api_key=keys)
    assert [client.search("q").cached for _ in range(2)] == [False, True]
    assert asked == ["first"]


@pytest.mark.parametrize("reply", [status(429, retry_after="8"), status(429, retry_after="600"), status(402)])
async def test_one_keys_trouble_holds_up_no_other(vendors, reply):
    vendors.script = refusing("bad-key", reply)
    client = vendors.client(api_key=user_key.get)
    troubled = [asyncio.create_task(search_as("bad-key", client, query)) for query in "abc"]
    await vendors.have_seen(1)
    await asyncio.sleep(0.1)
    assert (await asyncio.wait_for(search_as("good-key", client), 5)).kind == "results"
    for call in troubled:
        call.cancel()


async def test_cooldown_pacing_and_state_belong_to_one_key(vendors):
    vendors.script = lambda seen: status(402) if (seen.provider, seen.key) == ("first", "spent-key") else None
    client = vendors.client("first", "second", api_key=user_key.get, rate_limit=0.01, timeout=2)
    outputs = [await search_as(f"{user}-key", client, user) for user in ("spent", "one", "two")]
    assert [output.provider for output in outputs] == ["second", "first", "first"]
    assert [output.results[0].title for output in outputs] == ["spent", "one", "two"]


async def test_a_client_remembers_only_so_many_keys(vendors, monkeypatch):
    monkeypatch.setattr(throttles, "MAX_ACCOUNTS", 3)
    client = vendors.client(api_key=user_key.get, cache_ttl=0)
    for user in "abcd":
        await search_as(f"key-{user}", client, "earlier")
    outputs = [await search_as(f"key-{user}", client, "later") for user in "da"]
    assert [output.results[0].title for output in outputs] == ["earlier", "later"]
    assert not client.resources.flights


async def test_a_stuck_key_callable_ends_with_its_deadline_and_holds_up_no_other(vendors):
    released = threading.Event()

    def key():
        if user_key.get() == "stuck-key":
            released.wait(30)
        return user_key.get()

    client, other = vendors.client(api_key=key, timeout=1), vendors.client(api_key=key, timeout=1)
    stuck = asyncio.gather(*(search_as("stuck-key", client) for _ in range(5)))
    crowd = asyncio.gather(*(search_as("stuck-key", other) for _ in range(40)))
    await asyncio.sleep(0.1)
    assert (await search_as("good-key", client)).kind == "results"
    assert {output.reason for output in await asyncio.wait_for(crowd, 5)} == {"timeout"}
    await asyncio.wait_for(stuck, 5)
    released.set()


def test_a_stuck_key_callable_leaves_time_for_a_fallback(vendors):
    client = vendors.client(api_key={"first": lambda: time.sleep(5), "second": "plain-key"}, timeout=1)
    assert client.search("q").notes == ("first failed (timeout); second answered instead.",)


async def exit_later():
    sys.exit(1)


@pytest.mark.parametrize("key", [sys.exit, exit_later, iter(()).__next__, user_key.get])
def test_whatever_a_key_callable_raises_is_an_auth_error(vendors, key):
    assert vendors.client(api_key=key, timeout=5).search("q").reason == "auth"
    assert vendors.client().search("q").kind == "results"


async def test_a_hook_sees_the_callers_context_and_cannot_end_the_loop(vendors):
    seen = []

    def hook(event):
        seen.append((event.kind, user_key.get()))
        sys.exit(1)

    client = vendors.client(on_event=hook)
    assert [(await search_as(user, client)).kind for user in ("one", "two")] == ["results"] * 2
    assert seen == [("request", "one"), ("response", "one"), ("cache_hit", "two")]


async def test_joining_a_later_call_does_not_extend_a_deadline(vendors):
    pauses = [0.6, 0]

    async def key():
        await asyncio.sleep(pauses.pop(0))
        return "same-key"

    vendors.delay = lambda seen: 60
    client = vendors.client(api_key=key, timeout=1)
    earlier = asyncio.create_task(client.asearch("q"))
    await asyncio.sleep(0.5)
    later = asyncio.create_task(client.asearch("q"))
    assert ((await earlier).reason, later.done(), len(vendors.seen)) == ("timeout", False, 1)
    assert (await later).usage.requests == 1
