"""`evaluate`: what counts as found, what each arm is charged, and how arms are run."""

import asyncio
import json
import os
import signal
import sqlite3
import threading
import time
from functools import partial

import httpx
import pytest
from typer.testing import CliRunner

from openclaw_tools import (
    ConfigError,
    ErrorOutput,
    RawOutput,
    SearchAnswer,
    SearchResult,
    SearchResults,
    Usage,
    WebClient,
    aevaluate,
    evaluate,
)
from openclaw_tools.cli import app
from tests.support.vendors import status

COSTS = ("requests", "credits", "cost_usd")


def saying(snippet, url="https://a.example/2020/12/"):
    row = SearchResult("A title", url, snippet, published="2019-07-04")
    return lambda question: SearchResults(provider="mine", query=question, results=(row,), notes=("Paris",))


def only_row(questions, arm, **keywords):
    [row] = evaluate(questions, {"arm": arm}, **keywords).summary()
    return row


@pytest.mark.parametrize(
    ("expected", "text"),
    [
        ("12", "It has 12."),
        (12, "It is 12km long."),
        ("bram stoker", "By BRAM\n Stoker, in 1897"),
        (["Lyon", "Paris"], "In Paris."),
        ("1500", "About 1,500 people"),
        ("O'Brien", "Flann O\u2019Brien"),
        ("Bram Stoker", "[**Bram**](https://a.example/b) Stoker"),
        ("__enter__", r"Call \_\_enter\_\_ first"),
        ("**kwargs", "Pass `**kwargs` on"),
        ("C++", "In C++17"),
        ("東京", "首都は東京です"),
        ("2012", "2012年に"),
        ("a.example/2020", ""),
    ],
)
def test_a_fact_is_found_however_it_is_set(expected, text):
    assert only_row({"Which?": expected}, saying(text))["found"] == 1


@pytest.mark.parametrize(
    ("expected", "text"),
    [
        ("12", "In 2012, 3.12, 12.5, 120, 12,000 and A12"),
        ("12", "See [this](https://a.example/12/)"),
        ("art", "A party of artists"),
        ("1", "The rank is no fact"),
        ("2019", "Nor is the date of the row"),
        ("Paris", "Nor is a note"),
        ("untrusted", "Nor is the envelope"),
        ("title here", "here two fields meet"),
    ],
)
def test_a_fact_is_not_found_in_what_only_looks_like_it(expected, text):
    assert only_row({"Which?": expected}, saying(text))["found"] == 0


def test_neither_an_error_nor_an_echo_of_the_question_holds_a_fact():
    arms = {
        "error": lambda question: ErrorOutput(provider="mine", reason="bad_request", detail="Lyon"),
        "query": saying(""),
        "echo": lambda question: SearchAnswer(
            provider="mine", query=question, content=f"You ask: {question}"
        ),
        "raw": lambda question: RawOutput(provider="mine", data={"query": question}),
        "echo and answer": saying("Nice or Lyon? It is Lyon."),
    }
    found = {row["arm"]: row["found"] for row in evaluate({"Nice or Lyon?": "Lyon"}, arms).summary()}
    assert found == dict.fromkeys(arms, 0) | {"echo and answer": 1}


def test_the_share_has_wilsons_interval_and_a_list_has_no_score():
    row = only_row({f"q{n}": "yes" if n < 8 else "never" for n in range(10)}, saying("yes"))
    assert [row["found_low"], row["found"], row["found_high"]] == pytest.approx(
        [0.4902, 0.8, 0.9433], abs=1e-4
    )
    row = only_row(["a", "b"], saying("yes"))
    assert (row["questions"], row["found"], row["found_low"]) == (2, None, None)


@pytest.fixture(params=["memory", "sqlite", "redis"])
def clients(request, tmp_path, vendors):
    """Gives clients with one cache. Those of a shared store have nothing else in common."""
    if request.param == "memory":
        client = vendors.client()
        return lambda: client
    cache = tmp_path / "c.db" if request.param == "sqlite" else request.getfixturevalue("redis_server").url
    return partial(vendors.client, cache=cache)


def test_cached_calls_count_at_their_first_cost_and_time(vendors, clients):
    vendors.delay = lambda seen: 0.2
    vendors.script = lambda seen: (
        status(503, retry_after="0") if vendors.count(query=seen.query) == 1 else None
    )
    first, again = (evaluate(["a", "b", "c"], {"arm": clients().search}) for _ in range(2))
    for run in (first, again):
        [row] = run.summary()
        assert ([row[name] for name in COSTS], row["unknown_cost"]) == ([6, 6, 0.03], 0)
        assert row["latency_ms"] >= 400
    assert (first.usage.requests, again.usage, again.summary()[0]["cached"]) == (6, Usage(), 3)
    assert again.outputs["arm"]["a"].usage == Usage()


def test_arms_that_share_a_request_each_count_it(vendors):
    vendors.delay, web = lambda seen: 0.1, vendors.client(cache_ttl=0)
    run = evaluate(["a"], {"one": web.search, "other": web.asearch})
    assert ([row["credits"] for row in run.summary()], run.usage.credits) == ([2, 2], 2)


def test_an_entry_without_a_cost_is_counted_as_unknown(vendors, tmp_path):
    cache = tmp_path / "c.db"
    with vendors.client(cache=cache) as web:
        web.search("old")
    database = sqlite3.connect(cache)
    with database:
        [(stored,)] = database.execute("SELECT entry FROM openclaw_tools_cache")
        entry = json.loads(stored)
        assert (entry["version"], entry.pop("cost")["usage"]["credits"]) == (1, 2)
        entry["output"]["took_ms"] = 700
        database.execute("UPDATE openclaw_tools_cache SET entry = ?", [json.dumps(entry)])
    database.close()
    web = vendors.client(cache=cache)
    run = evaluate(["old", "new"], {"arm": web.search})
    old, new = run.to_records()
    assert (old["requests"], old["latency_ms"] >= 700, new["requests"]) == (None, True, 1)
    assert (run.summary()[0]["unknown_cost"], run.summary()[0]["credits"]) == (1, 2)
    assert "first cost is unknown" in run._repr_html_()
    assert only_row(["old"], web.search)["requests"] is None
    assert [web.compare(query).summary()[0]["first_cost"] for query in ("old", "new")] == [
        "unknown",
        "requests 1, credits 2, tokens 10, cost_usd 0.01",
    ]


def test_cached_pages_count_at_the_time_of_the_slowest():
    async def answer(request):
        await asyncio.sleep(0.3)
        rows = [{"title": "T", "url": f"https://site{n}.example/a"} for n in range(5)]
        return httpx.Response(200, **{"json": {"results": rows}} if request.content else {"text": "Tides"})

    transport = httpx.MockTransport(answer)
    transport.cache_scope = "public"
    arm = partial(WebClient("tavily", api_key="key", transport=transport).search, fetch_pages=True)
    first, again = (only_row({"sea": "tides"}, arm) for _ in range(2))
    assert (again["found"], again["cached"], again["requests"]) == (1, 1, 1)
    assert 600 <= again["latency_ms"] <= first["latency_ms"] + 300


def test_an_arm_pays_for_all_its_calls_even_if_it_raises(vendors):
    web = vendors.client()

    def twice(question):
        web.search(f"about {question}")
        return web.search(question)

    async def broken(question):
        await web.asearch(question)
        raise StopAsyncIteration("no more")

    refusal = ErrorOutput(provider="mine", reason="quota")
    arms = {"twice": twice, "broken": broken, "raises": lambda _: refusal.raise_for_error(), "text": str}
    records = evaluate({"a": "more"}, arms).to_records()
    assert [(row["requests"], row["found"]) for row in records] == [(2, False), (1, False), *[(0, False)] * 2]
    assert records[1]["error"] == "bad_reply: The arm raised StopAsyncIteration. no more"
    assert (records[2]["error"].startswith("quota"), "returned str" in records[3]["error"]) == (True, True)


def test_an_output_that_no_client_made_counts_at_its_own_usage():
    output = SearchResults(provider="mine", query="", results=(), usage=Usage(1, cost_usd=0.1))
    assert only_row(["a", "b", "c"], lambda question: output)["cost_usd"] == 0.3


def test_a_wait_for_a_rate_limit_is_neither_latency_nor_a_timeout(vendors):
    row = only_row([f"q{n}" for n in range(8)], vendors.client(rate_limit=4, timeout=1).search)
    assert (row["errors"], row["latency_ms"] < 500) == (0, True)


def test_a_budget_block_binds_sync_and_async_arms(vendors):
    web = vendors.client()
    with web.budget(requests=3):
        evaluate(["a", "b", "c", "d"], {"sync": web.search, "async": lambda text: web.asearch(f"{text}!")})
    assert len(vendors.seen) == 3


def test_sync_arms_run_side_by_side_and_an_async_one_may_block(vendors):
    together, web = threading.Barrier(3, timeout=10), vendors.client()

    async def blocks(question):
        return web.search(question)

    arms = {"waits": lambda question: (together.wait(), web.search(question))[1], "blocks": blocks}
    assert [row["errors"] for row in evaluate(["a", "b", "c"], arms).summary()] == [0, 0]


async def test_async_arms_run_on_the_callers_loop_and_end_with_it():
    loop, reached, ended = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()

    async def arm(question):
        assert asyncio.get_running_loop() is loop
        if question == "hangs":
            reached.set()
            try:
                await asyncio.sleep(60)
            finally:
                ended.set()
        return saying("yes")(question)

    assert (await aevaluate({"a": "yes"}, {"arm": arm})).summary()[0]["found"] == 1
    run = asyncio.create_task(aevaluate(["a", "hangs"], {"arm": arm}, concurrency=1))
    await reached.wait()
    run.cancel()
    with pytest.raises(asyncio.CancelledError) as cancelled:
        await run
    await asyncio.wait_for(ended.wait(), 5)
    assert list(cancelled.value.evaluation.outputs["arm"]) == ["a"]


@pytest.mark.parametrize("by", ["signal", "arm"])
def test_ctrl_c_keeps_what_had_finished_and_starts_no_more(by):
    asked = []

    def arm(question):
        asked.append(question)
        if question == "c" and by == "arm":
            raise KeyboardInterrupt
        if question == "c":
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.3)
        return saying("yes")(question)

    with pytest.raises(KeyboardInterrupt) as interrupt:
        evaluate(dict.fromkeys("abcde", "yes"), {"arm": arm}, concurrency=1)
    time.sleep(0.5)
    [row] = interrupt.value.evaluation.summary()
    assert (row["questions"], row["found"], "e" in asked) == (2, 1, False)


def test_the_notebook_shows_intervals_differences_and_errors_as_text(capsys):
    markup = "<img src=x onerror=alert(1)>"
    arms = {
        "<b>": saying("yes"),
        "fails": lambda question: ErrorOutput(provider="mine", reason="network", detail=markup),
    }
    run = evaluate({f"Is {markup}?": "yes", "Missed by all?": "never"}, arms, progress=True)
    view = run._repr_html_()
    assert run.differences() == {f"Is {markup}?": {"<b>": True, "fails": False}}
    assert ("50% (9% to 91%)" in view, view.count("&lt;img")) == (True, 3)
    assert not any(text in view for text in ("<img", "<b>", "Missed by all"))
    assert "4/4" in capsys.readouterr().err


@pytest.mark.parametrize("questions", ["one", [], None, [None], {"q": ""}, {"q": []}, {"q": float("nan")}])
def test_wrong_questions_are_refused_before_any_call(questions):
    with pytest.raises(ConfigError, match="must"):
        evaluate(questions, {"arm": pytest.fail})


@pytest.mark.parametrize("arms", [{}, [str], {"web": "brave"}])
def test_wrong_arms_are_refused(arms):
    with pytest.raises(ConfigError, match="arms must"):
        evaluate(["q"], arms)


def test_the_command_makes_an_arm_of_each_provider(tmp_path):
    file = tmp_path / "questions.json"
    command = ["evaluate", str(file), "--sandbox", "-p", "brave,tavily", "--fetch-pages"]
    missing = CliRunner().invoke(app, command)
    assert (missing.exit_code, "must hold JSON" in missing.output) == (2, True)
    file.write_text('{"Which exception does a failed assert raise?": "AssertionError"}', "utf-8-sig")
    assert "tavily\t1\t100% (21% to 100%)" in CliRunner().invoke(app, command).stdout
    records = json.loads(CliRunner().invoke(app, [*command, "--json", "--budget-requests", "1"]).stdout)
    assert sorted((row["found"], row["requests"]) for row in records) == [(False, 0), (True, 1)]
