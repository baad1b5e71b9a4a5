"""No result of the MCP server is longer than hosts pass on whole."""

import re

import httpx
import pytest

from openclaw_tools import Provider, WebClient, mcp_server
from tests.support.mcp import ACCEPT, tool_call

JAPANESE = "\n\n".join(
    f"第{n}段。吾輩は猫である。名前はまだ無い。どこで生れたかとんと見当がつかぬ。" for n in range(1200)
)
ENVELOPE = re.compile(r'<<<EXTERNAL_UNTRUSTED_CONTENT id="(\w+)">>>\n(.*)\n<<<END_\w+ id="\1">>>', re.DOTALL)


async def call(web, name, /, fixed=None, **arguments):
    """A result's text, once its size on the wire has been checked."""
    transport = httpx.ASGITransport(mcp_server(web, [name], fixed and {name: fixed}))
    async with httpx.AsyncClient(transport=transport, headers=ACCEPT) as http:
        reply = await http.post("http://localhost/", json=tool_call(name, **arguments))
    assert len(reply.content) <= 40_000
    return reply.json()["result"]["content"][0]["text"]


async def read_through(web, name, url):
    """The parts of a page, as a model gets them by following the notes."""
    parts, offset = [], 0
    for _ in range(20):
        text = await call(web, name, url=url, offset=offset)
        parts.append(ENVELOPE.search(text)[2].partition("\n\n")[2])
        if not (more := re.search(r"offset=(\d+) for more", text)):
            break
        offset = int(more[1])
    return parts


@pytest.mark.parametrize(
    "text", [JAPANESE, "🐈" * 30_000, '"\\\n' * 15_000 + ".", "a" * 19_000 + "猫" * 40_000], ids=range(4)
)
async def test_the_parts_of_a_page_join_into_the_whole_from_one_download(text, site):
    url = site.serve("/page", text, type="text/plain; charset=utf-8")
    parts = await read_through(WebClient(private_hosts=["127.0.0.1"]), "web_fetch", url)
    assert ("".join(parts), len(site.seen)) == (text, 1)
    assert min(len(part.encode()) for part in parts[:-1]) > 19_000


async def test_a_scraped_page_is_paid_for_once(site, dns):
    dns["cats.example"] = ["93.184.216.34"]  # only Firecrawl's stand-in is dialled
    site.serve("/v2/scrape", {"success": True, "data": {"markdown": JAPANESE, "metadata": {}}})
    web = WebClient("firecrawl", api_key="key", base_url=site.url)
    parts = await read_through(web, "firecrawl_scrape", "https://cats.example/")
    assert ("".join(parts), len(site.seen)) == (JAPANESE, 1)


async def test_the_best_passage_stays_though_it_is_the_last(site):
    url = site.serve("/page", f"{JAPANESE}\n\n猫の名前は漱石タマである。", type="text/plain; charset=utf-8")
    text = await call(WebClient(private_hosts=["127.0.0.1"]), "web_fetch", url=url, query="猫の名前 漱石タマ")
    assert "漱石タマ" in ENVELOPE.search(text)[2]


async def test_a_size_that_the_developer_fixed_is_capped_too(site):
    url = site.serve("/page", JAPANESE, type="text/plain; charset=utf-8")
    text = await call(WebClient(private_hosts=["127.0.0.1"]), "web_fetch", {"maxChars": 20_000}, url=url)
    assert f"offset={len(ENVELOPE.search(text)[2].partition(chr(10) * 2)[2])} for more" in text


def replying(payload):
    class Canned(Provider):
        id, needs_key, base_url = "canned", False, "https://canned.example"

        async def search(self, request, api):
            return payload

    return WebClient(Canned())


URLS = [f"https://cats.example/{n}" for n in range(5)]


@pytest.mark.parametrize(
    "payload",
    [
        {"results": [{"title": "猫", "url": url, "snippet": JAPANESE[:3900]} for url in URLS]},
        {"content": JAPANESE, "citations": URLS},
        {"links": URLS, "other": JAPANESE},
    ],
    ids=["results", "answer", "raw"],
)
async def test_a_search_keeps_its_sources_and_its_envelope(payload):
    text = await call(replying(payload), "web_search", query="猫")
    assert all(url in ENVELOPE.search(text)[2] for url in URLS)
    assert (text.endswith("Note: The reply was cut short."), len(text.encode()) > 35_000) == (True, True)


async def test_an_error_that_repeats_a_long_argument():
    assert "bad_request" in await call(
        WebClient(), "web_fetch", **{"url": "https://a.example", "猫" * 50_000: 1}
    )
