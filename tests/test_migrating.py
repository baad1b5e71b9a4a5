"""Each row of docs/migrating.md does what the argument that it replaces did."""

import asyncio
import re
import time

import pytest

import langchain_openclaw
import llama_index.tools.openclaw as llamaindex
from openclaw_tools import WebClient, WebToolError
from openclaw_tools.testing import Sandbox
from tests.support.docs import ROOT, go_offline
from tests.support.vendors import KEY

SITE = "https://sandbox.example/python/"
PAGE = f"{SITE}lambda"
ROWS = re.findall(r"(?m)^\| (`.*?) \| (.*) \|$", (ROOT / "docs/migrating.md").read_text("utf-8"))

# For each row, what its requests or its result must hold.
EXPECTED = {
    "`TavilySearch`": "api.tavily.com",
    "`TavilyExtract`": "# Lambdas",
    "`BraveSearch`": "api.search.brave.com",
    "`DuckDuckGoSearchRun`": "duckduckgo.com",
    "`GoogleSerperRun`": "serper.dev",
    "`SerpAPIWrapper`": "serpapi.com",
    "`ExaSearchResults`": "api.exa.ai",
    "`SearxSearchWrapper(searx_host=url)`": "https://mine.example.org/search?",
    "`TavilySearchAPIRetriever`": "api.tavily.com",
    "`WebBaseLoader`": "# Lambdas",
    "`SimpleWebPageReader`": "# Lambdas",
    "`SitemapLoader`": "GET https://sandbox.example/sitemap.xml",
    "`RecursiveUrlLoader`": "# Lambdas",
    "`TavilyCrawl`": "# Lambdas",
    "`TavilyMap`": f"'{PAGE}'",
    "`filter_urls`, `select_paths`": "['while', 'with']",
    "`exclude_dirs`, `exclude_paths`": "['', 'while', 'with']",
    "`max_depth=1`": "['']",
    "`limit=3`": "['', 'assert', 'assignment']",
    "`TavilyToolSpec`": "api.tavily.com",
    "`max_results=3`": '"max_results":3',
    '`topic="news"`': '"topic":"news"',
    '`time_range="week"`': '"time_range":"week"',
    "`start_date`, `end_date`": '"start_date":"2026-01-01","end_date":"2026-02-01"',
    '`country="germany"`': '"country":"germany"',
    "`include_domains`": '"include_domains":["sandbox.example"]',
    "`exclude_domains`": '"exclude_domains":["pinterest.com"]',
    '`search_depth="advanced"`': '"search_depth":"advanced"',
    "`include_raw_content=True`": f"GET {PAGE}",
    "`include_answer=True`": '"include_answer":true',
    '`topic="finance"`': '"topic":"finance"',
    "`include_usage=True`": "Usage(requests=1",
    "`tavily_api_key`": "Bearer my-key",
    "`api_base_url`": "POST https://mine.example.org/search",
    "`handle_tool_error`": "Search is down.",
    '`format="text"`': "\nLambdas\n",
    "`query`": "schema: url offset",
    "`extract_depth`, `chunks_per_source`, `include_images`": '"extract_depth":"advanced"',
    "`k=3`": '"max_results":3',
    "`include_raw_content`": f"GET {PAGE}",
    "`k`, `num`, `count`": "\n3. ",
    "`gl`, `hl`": '"gl":"de","hl":"de"',
    '`tbs="qdr:w"`, `time="w"`': '"tbs":"qdr:w"',
    '`type="news"`': "serper.dev/news",
    "`region`, `safesearch`": "kl=de-de",
    "`continue_on_failure=True`": "# Lambdas",
    "`raise_for_status=True`": "HTTP 404",
    "`requests_per_second=2`": "paced",
    "`header_template`": "'x-team': 'a'",
    "`USER_AGENT`": "MyBot/1",
    '`requests_kwargs={"timeout": 1}`': "(timeout)",
    "`proxies`, `trust_env`": "use_trusted_env_proxy=True",
    "`session`": "# Lambdas",
    "`show_progress=True`": "2/2",
    "`html_to_text=True`, `bs_get_text_kwargs`": "Lambdas\n\n",
}


class Recorder(Sandbox):
    def __init__(self):
        super().__init__()
        self.log, self.times = [], []

    async def handle_async_request(self, request):
        self.times.append(time.monotonic())
        self.log.append(f"{request.method} {request.url} {dict(request.headers)} {request.content.decode()}")
        if request.url.path == "/slow":
            await asyncio.Event().wait()
        return await super().handle_async_request(request)


def use(thing):
    """What an object gives when it is used in its usual way."""
    if isinstance(thing, WebClient):
        return f"{thing.search('lambda').usage} {thing.settings.fetch}"
    if isinstance(thing, langchain_openclaw.WebToolkit):
        return use(thing.get_tools()[0])
    if isinstance(thing, llamaindex.WebToolSpec):
        return thing.to_tool_list()[0].call(query="lambda").content
    if isinstance(thing, llamaindex.WebReader):
        return thing.load_data(PAGE)[0].text
    if isinstance(thing, langchain_openclaw.WebLoader):
        return thing.load()[0].page_content
    if isinstance(thing, langchain_openclaw.SiteLoader):
        pages = {page.metadata["url"].removeprefix(SITE): page.page_content for page in thing.load()}
        return f"{list(pages)} {pages}"
    if isinstance(thing, langchain_openclaw.WebSearchRetriever):
        return thing.invoke("lambda expressions")[0].page_content
    if isinstance(thing, list):
        return str(thing)
    if isinstance(thing.handle_tool_error, str):
        return thing.invoke({"query": ""})
    text = thing.invoke("lambda expressions" if "search" in thing.name else PAGE)
    assert not text.startswith("Error"), text
    return f"{text} schema: {' '.join(thing.args)}"


@pytest.mark.parametrize(("theirs", "ours"), ROWS, ids=[theirs for theirs, _ in ROWS])
def test_a_row(theirs, ours, monkeypatch, capsys):
    if ours.startswith("No equivalent"):
        assert theirs not in EXPECTED
        return
    recorder = Recorder()
    go_offline(monkeypatch, lambda: recorder)
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    names = {
        **vars(llamaindex),
        **vars(langchain_openclaw),
        "WebClient": WebClient,
        "url": "https://mine.example.org",
        "urls": [PAGE, "https://sandbox.example/python/with"],
        "site": SITE,
        "missing": f"{PAGE}-missing",
        "slow": "https://sandbox.example/slow",
        "my_httpx_transport": Sandbox(),
    }
    try:
        result = use(eval(ours.split("`")[1], names))
    except WebToolError as error:
        result = str(error)
    paced = "paced" if recorder.times and recorder.times[-1] - recorder.times[0] > 0.4 else ""
    assert EXPECTED[theirs] in "\n".join([result, *recorder.log, paced, capsys.readouterr().err])
