import asyncio

import httpx
import pytest

from openclaw_tools import Provider, Usage, WebClient
from tests.support.servers import free_port
from tests.support.vendors import KEY, status

ONE = Usage(1, credits=2, tokens=10, cost_usd=0.01)


def total(outputs):
    return sum((output.usage for output in outputs), Usage())


@pytest.mark.parametrize("cache", ["memory", "cache.db"])
def test_a_request_costs_and_a_hit_is_free(vendors, cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with vendors.client(cache=cache) as client:
        paid, hit = client.search("q"), client.search("q")
    assert (paid.usage, paid.cached, hit.usage, hit.cached) == (ONE, False, Usage(), True)
    assert "usage" not in paid.to_dict()
    assert hit.first_cost.usage == ONE


def test_retries_and_fallbacks_count_in_results_errors_and_events(vendors):
    vendors.script = lambda seen: status(503, retry_after="0") if seen.provider == "first" else None
    events = []
    output = vendors.client("first", "second", on_event=events.append).search("q")
    assert output.usage == ONE + Usage(3)
    responses = [event for event in events if event.kind == "response"]
    assert [event.status for event in responses] == [503, 503, 503, 200]
    assert total(responses) == output.usage
    assert all(event.took_ms >= 0 for event in responses)
    assert [(event.kind, event.reason, event.wait) for event in events if event.reason] == [
        ("retry", "network", 0),
        ("retry", "network", 0),
        ("fallback", "network", None),
    ]
    assert vendors.client().search("q").usage == Usage(3)


def test_a_request_that_timed_out_counts_and_has_a_response(vendors):
    vendors.delay, events = lambda seen: 60, []
    output = vendors.client(timeout=0.2, on_event=events.append).search("q")
    assert (output.reason, output.usage) == ("timeout", Usage(1))
    assert [(event.kind, event.status) for event in events] == [("request", None), ("response", None)]


def test_a_request_that_never_left_is_not_counted():
    client = WebClient("searxng", base_url=f"http://127.0.0.1:{free_port()}")
    with client.budget() as spent:
        output = client.search("q")
    assert (output.reason, output.usage, spent) == ("network", Usage(), Usage())


@pytest.mark.parametrize("reply", [None, status(400)])
async def test_one_of_the_merged_calls_reports_the_cost(vendors, reply):
    vendors.delay, vendors.script = lambda seen: 0.3, lambda seen: reply
    client = vendors.client(cache_ttl=0)
    outputs = await asyncio.gather(*(client.asearch("q") for _ in range(5)))
    assert [output.usage.requests for output in outputs] == [1, 0, 0, 0, 0]
    assert reply or [output.cached for output in outputs] == [False, True, True, True, True]
    assert len(vendors.seen) == 1


async def test_the_cost_of_a_cancelled_leader_is_still_reported(vendors):
    vendors.delay = lambda seen: 0.4
    client = vendors.client()
    leader, *others = [asyncio.create_task(client.asearch("q")) for _ in range(3)]
    await vendors.have_seen(1)
    leader.cancel()
    outputs = await asyncio.gather(*others)
    assert (total(outputs), [output.cached for output in outputs]) == (ONE, [False, True])


def test_a_provider_with_its_own_connection_is_counted_and_budgeted():
    class Program(Provider):
        id, base_url = "program", "https://program.example"

        async def search(self, request, api):
            async with api.own_request("program") as receipt:
                receipt.usage = Usage(tokens=700)
            return {"content": "An answer."}

    events = []
    client = WebClient(Program(), on_event=events.append)
    with client.budget(requests=1) as spent:
        first, second = client.search("one"), client.search("two")
    assert first.usage == spent == events[1].usage == Usage(1, tokens=700)
    assert (second.reason, [event.kind for event in events]) == ("quota", ["request", "response"])


def test_a_usage_hook_that_fails_loses_no_result(caplog):
    class Careless(Provider):
        id, base_url = "careless", "https://careless.example"

        async def search(self, request, api):
            return (await api.get("/", {})).json()

        def usage(self, reply):
            return Usage(tokens=reply.json()["tokens"])

    transport = httpx.MockTransport(lambda request: httpx.Response(200, json={"content": "An answer."}))
    output = WebClient(Careless(), api_key=KEY, transport=transport).search("q")
    assert (output.content, output.usage, "KeyError" in caplog.text) == ("An answer.", Usage(1), True)


def test_compare_reports_cost_query_and_urls(vendors):
    comparison = vendors.client("first", "second").compare("tides")
    record = comparison.to_records()[0]
    assert (record["query"], record["urls"]) == ("tides", ["https://a.com/"])
    assert (record["requests"], record["credits"], record["tokens"], record["cost_usd"]) == (1, 2, 10, 0.01)
    assert comparison.usage == comparison.merged().usage == ONE + ONE
    assert "cost_usd" in comparison._repr_html_()
