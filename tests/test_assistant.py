"""examples/assistant.py under uvicorn. One local server plays the model, Tavily, a wiki and a news site."""

import asyncio
import json
import os
import re
import sys
import threading
from collections import Counter
from contextlib import ExitStack

import httpx
import pytest

from tests.support.docs import ROOT
from tests.support.openai_api import called, completion, said
from tests.support.servers import free_port, running

pytestmark = pytest.mark.slow

USERS = [f"user{number:02}" for number in range(50)]
WORKERS = 2
BUDGET = 4


class World:
    """The model makes the calls that a question lists, all at once. It then cites what the wiki said."""

    def __init__(self, site):
        self.site = site
        self.wiki = f"http://127.0.0.1:{site.port}/wiki/desk"
        self.news = f"http://localhost:{site.port}/news/"
        self.all_asking = threading.Barrier(len(USERS) * WORKERS)
        site.routes |= {"/v1/chat/completions": self.model, "/search": self.tavily, "*": self.page}

    def model(self, handler):
        question, *later = (message["content"] for message in json.loads(handler.body)["messages"])
        if later:
            read = " ".join(later[1:])
            cited = " ".join(
                f"[{desk}]({self.wiki})." for desk in re.findall(r"The desk of \w+ is \d+", read)
            )
            items = [said(f"{cited}\n\n{read.count('(quota)')} refused. See https://made-up.example/")]
        else:
            self.all_asking.wait(300)
            calls = enumerate(json.loads(question))
            items = [called(name, **arguments) | {"call_id": f"call_{n}"} for n, (name, arguments) in calls]
        handler.reply(completion(items))

    def tavily(self, handler):
        query = json.loads(handler.body)["query"]
        handler.reply({"results": [{"title": query, "url": self.news + query, "content": query}]})

    def page(self, handler):
        user = handler.headers.get("Cookie", "nobody").removeprefix("session=cookie-")
        text = f"The desk of {user} is {user[-2:]}." if handler.path.startswith("/wiki") else "Some news."
        handler.reply(text, type="text/plain; charset=utf-8")

    def seen(self, prefix):
        return [request for request in self.site.seen if request.path.startswith(prefix)]


@pytest.fixture
def workers(site, tmp_path):
    """The addresses of processes that share a store."""
    config = {"tools": {"web": {"fetch": {"ssrfPolicy": {"allowedHostnames": ["localhost"]}}}}}
    (tmp_path / "openclaw.json").write_text(json.dumps(config))
    env = os.environ | {
        "OPENAI_API_KEY": "key",
        "OPENAI_BASE_URL": f"{site.url}/v1",
        "TAVILY_BASE_URL": site.url,
        "OPENCLAW_CONFIG_PATH": str(tmp_path / "openclaw.json"),
        "WIKI_HOST": "127.0.0.1",
        "STORE": str(tmp_path / "store.db"),
        "SEARCHES_A_DAY": str(BUDGET),
    }
    with ExitStack() as stack:
        urls = []
        for _ in range(WORKERS):
            port = free_port()
            command = [sys.executable, "-m", "uvicorn", "examples.assistant:app", "--port", str(port)]
            stack.enter_context(running(command, port, cwd=ROOT, env=env))
            urls.append(f"http://127.0.0.1:{port}/ask")
        yield urls


def queries_of(user, worker):
    """One user in three stays within the budget, and also asks what others ask. The rest reach or pass it."""
    own = [f"{user}-{worker}-{n}" for n in range(USERS.index(user) % 3 + 1)]
    return [*own, "common"] if len(own) == 1 else own


async def test_fifty_users_at_once(site, workers):
    world = World(site)

    async def ask(user, worker):
        calls = [("web_search", {"query": query}) for query in queries_of(user, worker)]
        question = json.dumps([("web_fetch", {"url": world.wiki}), *calls])
        sign_in = {"X-User": user, "X-Tavily-Key": f"key-{user}", "X-Wiki-Cookie": f"session=cookie-{user}"}
        reply = await http.post(workers[worker], json={"question": question}, headers=sign_in)
        return [json.loads(line) for line in reply.raise_for_status().text.splitlines()]

    async with httpx.AsyncClient(timeout=400, limits=httpx.Limits()) as http:
        asked = [asyncio.gather(*(ask(user, worker) for worker in range(WORKERS))) for user in USERS]
        streams = dict(zip(USERS, await asyncio.gather(*asked), strict=True))

    paid = {user: [] for user in USERS}
    for request in world.seen("/search"):
        payer = request.headers["Authorization"].removeprefix("Bearer key-")
        paid[payer].append(json.loads(request.body)["query"])

    for user in USERS:
        wanted = {query for worker in range(WORKERS) for query in queries_of(user, worker)}
        own = wanted - {"common"}
        assert set(paid[user]) <= wanted
        assert len(own.intersection(paid[user])) == min(len(own), BUDGET)
        assert len(paid[user]) <= BUDGET

        progress = Counter(line["progress"] for stream in streams[user] for line in stream[:-1])
        assert progress.pop("Searching") == len(paid[user])
        assert progress.pop(f"Reading {world.wiki}") == WORKERS
        assert set(progress) <= {f"Reading {world.news}{query}" for query in wanted}
        assert set(re.findall(r"user\d\d", json.dumps(streams[user]))) == {user}

        endings = [stream[-1] for stream in streams[user]]
        refused = sum(int(re.search(r"(\d+) refused", ending["answer"])[1]) for ending in endings)
        assert refused == max(0, len(own) - BUDGET)
        for ending in endings:
            [claim] = ending["claims"]
            assert claim["quote"] == f"The desk of {user} is {user[-2:]}."
            assert (claim["link"].startswith(world.wiki), claim["missing_figures"]) == (True, [])
            assert ending["unseen"] == ["https://made-up.example/"]

    assert world.seen("/news")
    for request in site.seen:
        sent = f"{request.headers}{request.body}"
        assert ("cookie-user" in sent) == request.path.startswith("/wiki")
        assert ("key-user" in sent) == (request.path == "/search")


async def test_progress_comes_while_the_work_goes_on_and_hanging_up_ends_it(site, workers):
    world, hung_up = World(site), threading.Event()
    world.all_asking = threading.Barrier(1)
    asked = threading.Event()
    site.routes["/wiki/desk"] = lambda handler: (asked.set(), handler.connection.recv(1), hung_up.set())
    body = {"question": json.dumps([("web_fetch", {"url": world.wiki})])}
    async with (
        httpx.AsyncClient(timeout=60, headers={"X-User": "a", "X-Tavily-Key": "key"}) as http,
        http.stream("POST", workers[0], json=body) as reply,
    ):
        lines = reply.aiter_lines()
        assert json.loads(await anext(lines)) == {"progress": f"Reading {world.wiki}"}
        assert await asyncio.to_thread(asked.wait, 60)
        assert not hung_up.is_set()
    assert await asyncio.to_thread(hung_up.wait, 20)  # sooner than the fetch would time out
