"""A research assistant for many users, each with a key, a wiki sign-in and a budget. See docs/service.md."""

import asyncio
import os
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Body, Depends, FastAPI, Header
from langchain.agents import create_agent

from langchain_openclaw import WebToolkit, extract_citations
from openclaw_tools import Budget, Event, WebClient, check_citations

WIKI = os.environ.get("WIKI_HOST", "wiki.example")
SEARCHES_A_DAY = int(os.environ.get("SEARCHES_A_DAY", "100"))

web = WebClient("tavily", cache=os.environ.get("STORE", "assistant.db"), private_hosts=[WIKI])
# The empty key says that each run brings its own.
toolkit = WebToolkit(client=web.using(api_key=""), fixed={"web_search": {"fetch_pages": True}})
agent = create_agent(os.environ.get("MODEL", "openai:gpt-5.5"), toolkit.get_tools())
app = FastAPI()

Sent = Annotated[str, Header(min_length=1)]


async def users_client(x_user: Sent, x_tavily_key: Sent, x_wiki_cookie: Sent = "") -> WebClient:
    """Put your own sign-in here. This one trusts the headers, as it could behind a proxy that sets them."""
    return web.using(
        api_key=x_tavily_key,
        site_headers={WIKI: {"Cookie": x_wiki_cookie}} if x_wiki_cookie else None,
        budget=Budget(requests=SEARCHES_A_DAY, name=x_user, per=86_400),
    )


@app.post("/ask")
async def ask(
    question: Annotated[str, Body(embed=True)], mine: Annotated[WebClient, Depends(users_client)]
) -> AsyncIterator[dict[str, Any]]:
    """Stream a line of JSON for each request to the web, and then one with the checked answer."""
    loop, events = asyncio.get_running_loop(), asyncio.Queue[Event | None]()
    mine = mine.using(on_event=lambda event: loop.call_soon_threadsafe(events.put_nowait, event))
    messages: Any = [{"role": "user", "content": question}]
    run = asyncio.create_task(agent.ainvoke({"messages": messages}, {"configurable": {"web_client": mine}}))
    run.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while event := await events.get():
            if event.kind == "request":
                yield {"progress": f"Reading {event.url}" if event.url else "Searching"}
    finally:
        run.cancel()  # a user who hangs up spends no more

    state = run.result()
    answer = check_citations(state["messages"][-1].text, extract_citations(state))
    claims = [
        {"text": c.text, "quote": c.quote, "link": c.link, "missing_figures": c.missing_figures}
        for c in answer.claims
    ]
    yield {"answer": answer.to_markdown(), "claims": claims, "unseen": answer.unseen}
