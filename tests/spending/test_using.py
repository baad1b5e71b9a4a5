"""One client, and `using` for each user's key, budget and events."""

import asyncio
import gc
import pickle
import weakref
from collections import Counter

import httpx
import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tools import create_retriever_tool
from langgraph.checkpoint.memory import InMemorySaver

from langchain_openclaw import WebFetchTool, WebSearchMiddleware, WebSearchRetriever, WebSearchTool
from openclaw_tools import Budget, ConfigError, WebClient
from tests.support.openai_api import OpenAiApi, called, said
from tests.support.vendors import KEY, Vendor, status


def run_with(client):
    return {"configurable": {"web_client": client}}


def keys_sent(vendor):
    return [request.headers["authorization"].removeprefix("Bearer ") for request in vendor.requests]


async def test_each_user_has_their_own_key_errors_and_events(vendors):
    vendors.delay = lambda seen: 0.1
    vendors.script = lambda seen: status(401) if seen.key == "bad-key" else None
    everyone, events = [], {"bad-key": [], "good-key": []}
    web = vendors.client(on_event=everyone.append)
    users = [web.using(api_key=key, on_event=seen.append) for key, seen in events.items()]
    outputs = await asyncio.gather(*(client.asearch("q") for client in [*users, web]))
    assert [output.kind for output in outputs] == ["error", "results", "results"]
    assert Counter(seen.key for seen in vendors.seen) == {"bad-key": 1, "good-key": 1, "key-of-everyone": 1}
    assert [[event.status for event in seen] for seen in events.values()] == [[None, 401], [None, 200]]
    assert len(everyone) == 6


def test_stored_results_and_pacing_are_shared(vendors):
    web = vendors.client(rate_limit=0.01, timeout=0.3)
    web.search("q")
    assert web.using(api_key="another-key").search("q").cached
    assert web.using(budget=Budget()).search("other").reason == "timeout"


def test_a_client_needs_no_key_of_its_own_and_an_empty_key_never_takes_its():
    vendor = Vendor()
    assert WebClient("tavily", transport=vendor).using(api_key="mine").search("q").kind == "results"
    assert vendor.client("tavily").using(api_key=" ").search("q").reason == "auth"
    assert keys_sent(vendor) == ["mine"]


def test_a_plain_key_is_for_the_one_detected_provider_and_is_never_guessed(monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    vendor = Vendor()
    vendor.client(None).using(api_key="mine").search("q")
    assert keys_sent(vendor) == ["mine"]
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    with pytest.raises(ConfigError, match="which provider"):
        vendor.client(None).using(api_key="mine")
    with pytest.raises(ConfigError, match="Did you mean 'tavily'"):
        vendor.client(None).using(api_key={"tavly": "mine"})


def test_budgets_add_up_and_bind_a_users_client_in_any_context(vendors):
    team, own = Budget(requests=3), Budget(requests=2)
    web = vendors.client().using(budget=team)
    assert [web.using(budget=own).search(query).kind for query in "abc"] == ["results", "results", "error"]
    assert [web.search(query).kind for query in "de"] == ["results", "error"]
    assert (team.spent.requests, own.spent.credits) == (3, 4)


def test_a_users_client_holds_nothing_after_its_last_use(vendors):
    web, budget = vendors.client(), Budget(requests=5)
    mine = web.using(api_key="users-key", budget=budget, on_event=lambda event: None)
    mine.search("q")
    held = [weakref.ref(mine), weakref.ref(budget)]
    del mine, budget
    web.search("another")  # by then the loop has let go of the first call
    gc.collect()
    assert [reference() for reference in held] == [None, None]


def test_a_users_client_shows_no_secret_and_is_not_pickled(vendors):
    mine = vendors.client().using(api_key="users-key", site_headers={"a.org": {"Cookie": "users-cookie"}})
    assert "users-" not in repr(mine) + repr(vars(mine))
    with pytest.raises(TypeError, match="using"):
        pickle.dumps(mine)


async def test_langchains_tools_and_retriever_take_the_runs_client():
    vendor = Vendor()
    web = vendor.client("tavily", cache_ttl=0)
    retriever = WebSearchRetriever(client=web)
    for runnable in (WebSearchTool(client=web), retriever, create_retriever_tool(retriever, "web", "Search")):
        vendor.requests.clear()
        runnable.invoke("q", run_with(web.using(api_key="sync")))
        await runnable.ainvoke("q", run_with(web.using(api_key="async")))
        runnable.invoke("q")
        assert keys_sent(vendor) == ["sync", "async", KEY]


@pytest.mark.parametrize("way", ["tool", "middleware"])
async def test_an_agents_run_takes_the_client_which_reaches_no_checkpoint_or_trace(way):
    class Recorder(BaseCallbackHandler):
        def on_chain_start(self, *given, **more):
            traced.append(repr((given, more)))

        on_tool_start = on_chat_model_start = on_chain_start

    vendor, saver, traced = Vendor(), InMemorySaver(), []
    web = vendor.client("tavily")
    parts = (
        {"tools": [WebSearchTool(client=web)]}
        if way == "tool"
        else {"middleware": [WebSearchMiddleware(client=web)]}
    )
    agent = create_agent(
        OpenAiApi([called("web_search", query="q")], [said()]).chat_model(), checkpointer=saver, **parts
    )
    configurable = {"thread_id": "1", "web_client": web.using(api_key="users-key")}
    await agent.ainvoke({"messages": "Tides?"}, {"configurable": configurable, "callbacks": [Recorder()]})
    kept = repr((traced, list(saver.list(None))))
    assert (keys_sent(vendor), "users-key" in kept, "web_client" in kept) == (["users-key"], False, False)


def test_a_runs_client_cannot_widen_the_tools_limits():
    vendor, budget = Vendor(), Budget(requests=1)
    own = vendor.client("tavily", allowed_domains=["site1.example.com"], max_results=2).using(budget=budget)
    wider = run_with(vendor.client("tavily", api_key="wider", max_results=9))
    search = WebSearchTool(client=own)
    search.invoke({"query": "q", "count": 9}, wider)
    assert (keys_sent(vendor), vendor.sent["include_domains"], vendor.sent["max_results"]) == (
        ["wider"],
        ["site1.example.com"],
        2,
    )
    assert "budget" in search.invoke("another", wider)


def test_a_runs_client_cannot_open_a_private_host():
    site = Vendor(httpx.Response(200, html="<p>Inside"))
    wider = run_with(site.client(None, private_hosts=["10.0.0.5", "10.0.0.6"]))
    fetch = WebFetchTool(client=site.client(None, private_hosts=["10.0.0.5"]))
    assert ["Inside" in fetch.invoke(f"http://10.0.0.{n}/", wider) for n in (5, 6)] == [True, False]


def test_a_runs_narrower_limit_binds_hosted_search():
    model = OpenAiApi([said()])
    agent = create_agent(model.chat_model(), middleware=[WebSearchMiddleware(client=WebClient(config={}))])
    agent.invoke({"messages": "Tides?"}, run_with(WebClient(config={}, allowed_domains=["example.com"])))
    assert model.sent["tools"] == [{"type": "web_search", "filters": {"allowed_domains": ["example.com"]}}]


def test_something_else_in_the_runs_config_is_named():
    with pytest.raises(ConfigError, match="web_client"):
        WebSearchTool(client=Vendor().client("tavily")).invoke("q", run_with("tavily"))


def test_a_placeholder_is_not_sent_as_a_key():
    vendor = Vendor()
    error = vendor.client("tavily").using(api_key="${TAVILY_API_KEY}").search("q")
    assert (error.reason, "placeholder" in error.advice, vendor.requests) == ("auth", True, [])


def test_a_hook_that_would_never_be_awaited_is_refused(vendors):
    with pytest.raises(ConfigError, match="not async"):
        vendors.client().using(on_event=asyncio.Queue().put)


def test_closing_a_users_client_leaves_the_shared_connections(tavily):
    web = WebClient()
    for query in "ab":
        with web.using(budget=Budget()) as mine:
            mine.search(query).raise_for_error()
    assert tavily.reset()["connections"] == 1


def test_a_runs_client_with_another_store_does_not_start_the_tools_budget_again():
    vendor = Vendor()
    search = WebSearchTool(client=vendor.client("tavily").using(budget=Budget(requests=1, name="team")))
    for number in range(3):
        search.invoke(f"q{number}", run_with(vendor.client("tavily")))
    assert len(vendor.requests) == 1


def test_a_client_without_a_provider_searches_with_the_users_key():
    vendor = Vendor()
    web = vendor.client(None)
    assert web.using(api_key={"tavily": "users-key"}).search("q").provider == "tavily"
    assert (keys_sent(vendor), web.search("q").reason) == (["users-key"], "no_provider")
