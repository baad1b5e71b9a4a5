import asyncio
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context

import pytest
from langchain.agents import create_agent
from llama_index.core.agent.workflow import FunctionAgent

from langchain_openclaw import WebSearchTool
from llama_index.tools.openclaw import WebToolSpec
from openclaw_tools import Budget, ConfigError, Usage, WebClient
from openclaw_tools.testing import Sandbox
from tests.support.openai_api import OpenAiApi, called, said
from tests.support.servers import free_port
from tests.support.vendors import Vendor, status

ADVICE = "answer with what you have"


def test_past_the_limit_only_hits_work_and_afterwards_everything(vendors):
    client = vendors.client("first", "second")
    with client.budget(requests=2) as spent:
        outputs = [client.search(query) for query in "abca"]
        assert spent == Usage(2, credits=4, tokens=20, cost_usd=0.02)
    assert [output.kind for output in outputs] == ["results", "results", "error", "results"]
    assert (outputs[2].reason, outputs[2].usage, outputs[2].notes) == ("quota", Usage(), ())
    assert ADVICE in outputs[2].to_text()
    assert client.search("c").provider == "first"
    assert (spent.requests, vendors.count(provider="second")) == (2, 0)


def test_a_retry_and_a_fallback_need_budget_too(vendors):
    vendors.script = lambda seen: status(503, retry_after="0")
    client = vendors.client("first", "second")
    with client.budget(requests=4):
        output = client.search("q")
    assert (output.reason, output.usage.requests, len(vendors.seen)) == ("quota", 4, 4)
    assert output.notes == ("first failed (network).",)


def test_budgets_nest_and_bind_only_their_own_client(vendors):
    client, other = vendors.client(), vendors.client()
    with client.budget(requests=3) as outer:
        with client.budget(requests=1) as tight:
            client.search_many("a b".split())
        with client.budget(requests=9) as loose:
            client.search_many("c d e f".split())
        assert other.search("g").kind == "results"
    assert (outer.requests, tight.requests, loose.requests) == (3, 1, 2)


@pytest.mark.parametrize("limit", [{"requests": 7}, {"cost_usd": 0.07}, {"cost_usd": 0.065}])
async def test_a_limit_holds_for_tasks_and_threads_at_once(vendors, limit):
    vendors.delay = lambda seen: 0.1
    client = vendors.client()
    with client.budget(**limit) as spent:
        threads = [asyncio.to_thread(client.search, f"thread {n}") for n in range(5)]
        outputs = await asyncio.gather(*threads, *(client.asearch(f"task {n}") for n in range(25)))
    assert sum(output.kind == "results" for output in outputs) == spent.requests == len(vendors.seen) == 7


async def test_a_cost_limit_lets_calls_of_a_known_price_run_together(vendors):
    vendors.delay = lambda seen: 0.3
    client = vendors.client(timeout=2)
    with client.budget(cost_usd=1):
        outputs = await client.asearch_many(map(str, range(20)), concurrency=20)
    assert {output.kind for output in outputs} == {"results"}


async def test_a_refusal_does_not_reach_those_who_joined_from_outside(vendors):
    vendors.delay = lambda seen: 0.2
    vendors.script = lambda seen: status(503, retry_after="0") if len(vendors.seen) == 1 else None
    client = vendors.client()
    with client.budget(requests=1) as spent:
        inside = asyncio.create_task(client.asearch("q"))
    await vendors.have_seen(1)
    outside = await asyncio.gather(*(client.asearch("q") for _ in range(5)))
    assert ((await inside).reason, {output.kind for output in outside}) == ("quota", {"results"})
    assert (spent.requests, sum(output.usage.requests for output in outside), len(vendors.seen)) == (1, 1, 2)


async def test_a_cancelled_request_is_counted(vendors):
    vendors.delay = lambda seen: 60
    client = vendors.client()
    with client.budget(requests=1) as spent:
        call = asyncio.create_task(client.asearch("q"))
        await vendors.have_seen(1)
        call.cancel()
        assert (await client.asearch("another")).reason == "quota"
    assert spent == Usage(1)


def test_pages_from_their_own_site_are_free():
    client = WebClient("tavily", transport=Sandbox())
    with client.budget(requests=1) as spent:
        output = client.search("lambda", fetch_pages=2)
        assert client.x_search("lambda").reason == "quota"
    assert (output.results[0].fetched, output.usage.requests, spent.requests) == (True, 1, 1)


@pytest.mark.parametrize(
    "limit", [{"requests": -1}, {"requests": 1.5}, {"cost_usd": "1"}, {"cost_usd": float("nan")}]
)
def test_a_wrong_limit_is_named(vendors, limit):
    with pytest.raises(ConfigError, match=next(iter(limit))):
        vendors.client().budget(**limit)


@pytest.fixture
def eager_model(vendors):
    """A model that asks for eight searches at once."""
    vendors.delay = lambda seen: 0.05
    calls = [
        called("web_search", query=f"q{n}") | {"id": f"fc_{n}", "call_id": f"call_{n}"} for n in range(8)
    ]
    return OpenAiApi(calls, [said()])


@pytest.mark.parametrize("asynchronous", [False, True])
async def test_a_budget_holds_in_a_langchain_agent(vendors, eager_model, asynchronous):
    client, question = vendors.client(), {"messages": "Tides?"}
    agent = create_agent(eager_model.chat_model(), tools=[WebSearchTool(client=client)])
    with client.budget(requests=3) as spent:
        state = await agent.ainvoke(question) if asynchronous else agent.invoke(question)
    assert sum(ADVICE in message.text for message in state["messages"]) == 5
    assert spent.requests == len(vendors.seen) == 3


async def test_a_budget_holds_in_a_llamaindex_agent(vendors, eager_model):
    client = vendors.client()
    agent = FunctionAgent(
        llm=eager_model.llm(), tools=WebToolSpec(client=client).to_tool_list(), streaming=False
    )
    with client.budget(requests=3) as spent:
        await agent.run("Tides?")
    assert str(eager_model.sent["input"]).count(ADVICE) == 5
    assert spent.requests == len(vendors.seen) == 3


async def test_credits_stop_parallel_calls_at_the_limit(vendors):
    vendors.delay = lambda seen: 0.05
    budget = Budget(credits=10)
    await vendors.client().using(budget=budget).asearch_many(map(str, range(20)), concurrency=20)
    assert (budget.spent.credits, len(vendors.seen)) == (10, 5)


@pytest.fixture(params=["memory", "sqlite", "redis"])
def cache(request, tmp_path):
    if request.param == "redis":
        return request.getfixturevalue("redis_server").url
    return "memory" if request.param == "memory" else str(tmp_path / "cache.db")


@pytest.mark.parametrize("limit", [{"requests": 7}, {"credits": 14}])
def test_budgets_of_one_name_share_an_exact_count_across_threads(vendors, cache, limit):
    def search(number):
        return web.using(budget=Budget(**limit, name="ann" if number % 2 else "bob")).search(str(number))

    web = vendors.client(cache=cache)
    with ThreadPoolExecutor(20) as pool:
        kinds = [output.kind for output in pool.map(search, range(40))]
    assert (kinds[::2].count("results"), kinds[1::2].count("results"), len(vendors.seen)) == (7, 7, 14)


SPENDER = """
import os, sys
from openclaw_tools import Budget, WebClient
web = WebClient("searxng", base_url=sys.argv[1], cache=sys.argv[2])
web.using(budget=Budget(requests=25, name="ann")).search_many(f"{os.getpid()} {n}" for n in range(20))
"""


@pytest.mark.parametrize("cache", ["sqlite", "redis"], indirect=True)
@pytest.mark.slow
def test_a_named_budget_is_exact_across_processes(site, cache):
    site.serve("/search", {"results": []})
    workers = [subprocess.Popen([sys.executable, "-c", SPENDER, site.url, cache]) for _ in range(3)]
    assert ([worker.wait(60) for worker in workers], len(site.seen)) == ([0] * 3, 25)


@pytest.mark.parametrize("name", [None, "ann"])
def test_a_count_starts_again_after_its_period(vendors, cache, name):
    budget = Budget(requests=1, name=name, per=1)
    client = vendors.client(cache=cache).using(budget=budget)
    assert ([client.search(query).kind for query in "ab"], budget.spent.requests) == (["results", "error"], 1)
    time.sleep(1.05)
    assert (budget.spent, client.search("c").kind) == (Usage(), "results")


def test_no_request_is_sent_while_a_named_budgets_store_is_down(vendors, tmp_path):
    (tmp_path / "cache.db").write_text("This is no database, but it is long enough to be read as one. " * 9)
    for cache in (f"redis://127.0.0.1:{free_port()}", tmp_path / "cache.db"):
        output = vendors.client(cache=cache).using(budget=Budget(requests=9, name="ann")).search("q")
        assert (output.reason, "cannot be reached" in output.advice, vendors.seen) == ("quota", True, [])


def test_a_block_may_be_left_in_another_context(vendors, caplog):
    client, entered = vendors.client(), copy_context()
    block = client.budget(requests=0)
    entered.run(block.__enter__)
    assert entered.run(client.search, "q").reason == "quota"
    block.__exit__(None, None, None)
    assert (entered.run(client.search, "q").kind, "using(budget=" in caplog.text) == ("results", True)


def test_a_limit_that_cannot_stop_a_provider_is_logged_once(vendors, caplog):
    web = Vendor().client("brave")
    for query in "abc":
        web.using(budget=Budget(cost_usd=1)).search(query)
        vendors.client().using(budget=Budget(cost_usd=1)).search(query)
    assert [record.getMessage()[:25] for record in caplog.records] == ["brave reports no cost_usd"]


def test_two_budgets_of_one_name_count_a_request_once(vendors):
    requests, credits = Budget(requests=4, name="ann"), Budget(credits=100, name="ann")
    mine = vendors.client().using(budget=requests).using(budget=credits)
    assert [mine.search(f"q{n}").kind for n in range(5)] == ["results"] * 4 + ["error"]
    assert requests.spent == credits.spent
    assert (credits.spent.requests, credits.spent.credits) == (4, 8)


def test_a_call_that_ends_while_the_store_counts_it_is_not_charged(vendors, tmp_path):
    cache, budget = tmp_path / "cache.db", Budget(requests=2, name="ann")
    web = vendors.client(cache=cache, cache_ttl=0, timeout=0.5).using(budget=budget)
    web.search("first")
    with closing(sqlite3.connect(cache)) as busy:
        busy.execute("BEGIN IMMEDIATE")
        assert web.search("late").reason == "timeout"
    time.sleep(0.5)
    assert (web.search("second").kind, budget.spent.requests, len(vendors.seen)) == ("results", 2, 2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_block_binds_a_process_that_is_forked_inside_it(vendors):
    web = vendors.client()
    with web.budget(requests=0):
        if not (child := os.fork()):
            os._exit(web.search("q").kind != "error")
    assert os.waitpid(child, 0)[1] == 0
