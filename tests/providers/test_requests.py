"""What is particular to each vendor: how it spells its filters, and its exchanges of several steps."""

import json
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openclaw_tools import ConfigError, WebClient
from openclaw_tools.common.json import dig
from openclaw_tools.providers import Reply, Usage, registry
from openclaw_tools.providers.kit.request import today
from openclaw_tools.providers.mcp import event_data
from openclaw_tools.testing.vendors import vendor_reply
from tests.support.vendors import KEY, PAGES, Vendor, plugin, status

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
RANGE = {"date_after": "2026-03-01", "date_before": "2026-03-05"}
WEEK_AGO = str(today() - timedelta(7))


@pytest.mark.parametrize(
    ("provider", "filters", "sent"),
    [
        ("brave", {}, {"text_decorations": "false", "count": "5", "country": None}),
        ("brave", {"language": "zh"}, {"search_lang": "zh-hans"}),
        ("brave", {"language": "zh-CN"}, {"search_lang": "zh-hans"}),
        ("brave", {"language": "zh-TW"}, {"search_lang": "zh-hant"}),
        ("brave", {"language": "en", "search_lang": "ja"}, {"search_lang": "jp"}),
        ("brave", {"language": "pt"}, {"search_lang": "pt-br"}),
        ("brave", {"search_lang": "de-de", "ui_lang": "de"}, {"search_lang": "de", "ui_lang": "de-DE"}),
        ("brave", {"country": "VN"}, {"country": "ALL"}),
        ("brave", {"country": "de"}, {"country": "DE"}),
        ("brave", {"country": "all"}, {"country": "ALL"}),
        ("brave", {"freshness": "day"}, {"freshness": "pd"}),
        ("brave", {"date_before": "2026-03-05"}, {"freshness": "1970-01-01to2026-03-05"}),
        ("brave", {"date_after": "2026-03-05"}, {"freshness": f"2026-03-05to{today()}"}),
        ("brave", {"domain_filter": ["a.com"]}, {"goggles": "$discard\n$boost,site=a.com"}),
        ("brave", {"domain_filter": ["-a.com"]}, {"goggles": "$discard,site=a.com"}),
        ("duckduckgo", {"country": "GB"}, {"kl": "uk-en", "kp": "-1"}),
        ("duckduckgo", {"country": "CH", "language": "fr"}, {"kl": "ch-fr"}),
        ("duckduckgo", {"language": "ja"}, {"kl": "jp-jp"}),
        ("duckduckgo", {"query": "!g css", "domain_filter": ["-a.com"]}, {"q": '"!g" css -site:a.com'}),
        ("duckduckgo", RANGE, {"df": "2026-03-01..2026-03-05"}),
        ("searxng", {"query": "!!g :de python <3"}, {"q": '"!!g" ":de" python "<3"', "format": "json"}),
        ("searxng", {"language": "zh-Hans"}, {"language": "zh-CN"}),
        ("searxng", {"language": "de", "country": "AT"}, {"language": "de-AT"}),
        ("searxng", {"date_after": WEEK_AGO}, {"time_range": "month"}),
        ("minimax", {"freshness": "day"}, {"q": "q", "freshness": None}),
        ("exa", RANGE, {"startPublishedDate": "2026-03-01", "endPublishedDate": "2026-03-05T23:59:59.999Z"}),
        ("firecrawl", RANGE, {"tbs": "cdr:1,cd_min:3/1/2026,cd_max:3/5/2026", "limit": 5}),
        ("kimi", {"freshness": "week"}, {"time_window": {"start": WEEK_AGO}, "text_query": "q"}),
        (
            "perplexity",
            RANGE,
            {"search_after_date_filter": "3/1/2026", "search_before_date_filter": "3/5/2026"},
        ),
        ("kimi", {"domain_filter": ["-a.com"]}, {"limit": 20, "sites": None}),
        ("perplexity", {"domain_filter": ["-a.com"]}, {"search_domain_filter": ["-a.com"]}),
        ("parallel", {"query": "x" * 300}, {"objective": "x" * 300, "search_queries": ["x" * 200]}),
        (
            "grok",
            {"domain_filter": ["a.com"]},
            {"tools": [{"type": "web_search", "filters": {"allowed_domains": ["a.com"]}}]},
        ),
        ("grok", {}, {"tools": [{"type": "web_search"}], "store": False, "reasoning": {"effort": "low"}}),
        ("gemini", {}, {"tools": [{"google_search": {}}]}),
        ("tavily", {}, {"include_published_date": True, "include_usage": True, "search_depth": None}),
        ("serper", {"language": "zh-Hant", "country": "TW"}, {"hl": "zh-tw", "gl": "tw", "num": None}),
        (
            "serper",
            {"domain_filter": ["a.com", "b.com", "-x.a.com"]},
            {"q": "q (site:a.com OR site:b.com) -site:x.a.com"},
        ),
        ("serpapi", RANGE, {"tbs": "cdr:1,cd_min:3/1/2026,cd_max:3/5/2026"}),
        (
            "youcom",
            {"domain_filter": ["a.com", "-x.a.com"]},
            {"include_domains": ["a.com"], "exclude_domains": None},
        ),
        ("linkup", {"freshness": "week"}, {"fromDate": WEEK_AGO, "depth": "fast"}),
        ("minimax", {"domain_filter": ["a.com"]}, {"q": "q site:a.com"}),
        ("ollama", {"domain_filter": ["a.com"]}, {"query": "q site:a.com"}),
        ("searxng", {"domain_filter": ["-a.com"]}, {"q": "q -site:a.com"}),
    ],
)
def test_wire_form(provider, filters, sent):
    vendor = Vendor()
    vendor.client(provider).search(**{"query": "q", **filters}).raise_for_error()
    assert {name: vendor.sent.get(name) for name in sent} == sent


@pytest.mark.parametrize(
    ("provider", "filters"),
    [
        ("brave", {"language": "sw"}),
        ("tavily", {"country": "HK"}),
        ("duckduckgo", {"country": "SL"}),
        ("searxng", {"country": "DE"}),
        ("tavily", {"country": "DE", "topic": "news"}),
        ("youcom", {"country": "VN"}),
        ("youcom", {"language": "sw"}),
    ],
)
def test_an_unlisted_country_or_language_runs_unrestricted_with_a_note(provider, filters):
    vendor = Vendor()
    output = vendor.client(provider).search("q", **filters)
    assert "ran without it" in output.notes[0]
    assert not {"search_lang", "country", "kl", "language"} & vendor.sent.keys()


@pytest.mark.parametrize(
    ("provider", "filters"),
    [
        ("brave", {"query": "x" * 401}),
        ("brave", {"query": "x " * 51}),
        ("grok", {"domain_filter": [f"site{n}.com" for n in range(6)]}),
        ("grok", {"domain_filter": ["a.com", "-x.a.com"]}),
        ("perplexity", {"domain_filter": [f"site{n}.com" for n in range(21)]}),
        ("gemini", {"date_after": "2999-01-01"}),
    ],
)
def test_a_vendors_limit_is_refused_before_any_request(provider, filters):
    vendor = Vendor()
    assert (vendor.client(provider).search(**{"query": "q", **filters}).reason, vendor.requests) == (
        "bad_request",
        [],
    )


@pytest.mark.parametrize("provider", ["gemini", "grok", "kimi", "perplexity"])
def test_a_retired_model_is_named_with_its_setting(provider):
    options = {"model": "old-1", "mode": "chat"} if provider == "kimi" else {"model": "old-1"}
    message = Vendor(status(404)).client(provider, options=options).search("q").message
    assert "old-1" in message
    assert "config.webSearch.model" in message


def test_searxng_asks_again_in_general_when_a_category_is_empty():
    vendor = Vendor({"results": []}, None)
    assert vendor.client("searxng", options={"categories": "news"}).search("q").count == 5
    assert [request.url.params["categories"] for request in vendor.requests] == ["news", "general"]


def test_duckduckgos_202_is_a_rate_limit():
    assert Vendor(status(202)).client("duckduckgo").search("q").reason == "rate_limit"


def test_firecrawl_resends_without_a_language_that_the_server_refuses():
    vendor = Vendor(status(400), None)
    assert "language de" in vendor.client("firecrawl").search("q", language="de").notes[0]
    assert "lang" not in vendor.sent


@pytest.mark.parametrize("provider", ["firecrawl-free", "parallel-free"])
def test_a_free_provider_never_sends_the_paid_key(provider):
    vendor = Vendor()
    WebClient(provider, transport=vendor, config=plugin(provider.removesuffix("-free"), apiKey=KEY)).search(
        "q"
    )
    assert vendor.requests
    assert KEY not in str([request.headers.raw for request in vendor.requests])


def test_exa_refuses_unknown_contents():
    with pytest.raises(ConfigError, match=r"contents\.text"):
        Vendor().client("exa", options={"contents": {"text": {"maxCharacters": 0}}})


def test_gemini_widens_a_single_day_and_ends_after_it():
    vendor = Vendor()
    vendor.client("gemini").search("q", date_after="2026-03-05", date_before="2026-03-05")
    span = dig(vendor.sent, "tools", 0, "google_search", "timeRangeFilter")
    assert span == {"startTime": "2026-03-04T23:59:59Z", "endTime": "2026-03-06T00:00:00Z"}
    vendor.client("gemini").search("q", freshness="week")
    start = datetime.fromisoformat(
        dig(vendor.sent, "tools", 0, "google_search", "timeRangeFilter", "startTime")
    )
    assert (datetime.now(UTC) - start).days == 7


def test_gemini_resolves_redirect_links_and_keeps_those_that_fail():
    targets = {"a": "https://example.com/a", "b": "http://10.0.0.5/", "c": None, "d": "https://example.com/a"}
    links = [f"https://vertexaisearch.cloud.google.com/grounding-api-redirect/{name}" for name in targets]
    parts = [{"text": "Thinking", "thought": True}, {"text": "Answer"}]
    grounding = {"groundingChunks": [{"web": {"uri": link}} for link in links]}

    def google(request):
        if request.method == "POST":
            return {"candidates": [{"content": {"parts": parts}, "groundingMetadata": grounding}]}
        assert KEY not in str(request.headers.raw)
        if target := targets[request.url.path[-1]]:
            return status(302, location=target)
        raise httpx.ConnectError("refused")

    vendor = Vendor(google)
    answer = vendor.client("gemini").search("q")
    assert (answer.content, [c.url for c in answer.citations]) == (
        "Answer",
        ["https://example.com/a", *links[1:3]],
    )
    assert len(vendor.requests) == 5


ARGUMENTS = '{"search_result":  {"search_id": "é1"}}'
CALL = {"id": "c1", "type": "builtin_function", "function": {"name": "$web_search", "arguments": ARGUMENTS}}
SEARCHING = {"choices": [{"finish_reason": "tool_calls", "message": {"content": None, "tool_calls": [CALL]}}]}
DONE = {"choices": [{"finish_reason": "stop", "message": {"content": " Answer "}}]}


def test_kimi_echoes_arguments_and_retries_only_the_failed_round():
    vendor = Vendor(SEARCHING, status(503, retry_after="0"), DONE)
    answer = vendor.client("kimi", options={"mode": "chat"}).search("q")
    assert (answer.content, answer.citations, len(vendor.requests)) == ("Answer", (), 3)
    assert vendor.sent["thinking"] == {"type": "disabled"}
    assert vendor.sent["messages"][1:] == [
        {"role": "assistant", "content": "", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "name": "$web_search", "content": ARGUMENTS},
    ]


@pytest.mark.parametrize(("reply", "words"), [(DONE, "without searching"), (SEARCHING, "after 3 rounds")])
def test_kimi_without_a_grounded_answer_is_an_error(reply, words):
    assert words in Vendor(reply).client("kimi", options={"mode": "chat"}).search("q").message


def test_the_mcp_handshake_is_reused_and_redone_once_when_it_expires():
    vendor = Vendor(None, None, None, None, status(404), None)
    client = vendor.client("parallel-free")
    assert [client.search(query).count for query in "abc"] == [5, 5, 5]
    methods = [json.loads(request.content)["method"].rpartition("/")[2] for request in vendor.requests]
    assert methods == [
        "initialize",
        "initialized",
        "call",
        "call",
        "call",
        "initialize",
        "initialized",
        "call",
    ]
    assert vendor.requests[-1].headers["mcp-session-id"] == "sandbox"


def test_an_mcp_tool_error_is_an_error():
    failed = {"id": 2, "result": {"isError": True, "content": [{"type": "text", "text": "Engine down"}]}}
    assert "Engine down" in Vendor(None, None, failed).client("parallel-free").search("q").message


@seeded
@given(
    st.lists(st.lists(st.text(st.characters(exclude_characters="\r\n"), max_size=8), min_size=1, max_size=3)),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
)
def test_event_streams_round_trip(events, newline, ended):
    blocks = [
        newline.join([": comment", "event: message", *(f"data: {line}" for line in lines)])
        for lines in events
    ]
    assert event_data((newline * 2).join(blocks) + newline * 2 * ended) == [
        "\n".join(lines) for lines in events
    ]


@pytest.mark.parametrize("local", [status(404), "refused"])
def test_ollama_keeps_each_key_to_its_host(monkeypatch, local):
    def hosts(request):
        if request.url.host != "ollama.com" and local == "refused":
            raise httpx.ConnectError("refused")
        return None if request.url.host == "ollama.com" else local

    monkeypatch.setenv("OLLAMA_API_KEY", "hosted-key")
    vendor = Vendor(hosts)
    assert vendor.client("ollama").search("q").count == 5
    keys = {(request.url.host, request.headers["authorization"]) for request in vendor.requests}
    assert keys == {("127.0.0.1", f"Bearer {KEY}"), ("ollama.com", "Bearer hosted-key")}


def test_ollamas_sign_in_link_stays_out_of_the_message():
    message = (
        Vendor(status(401, {"error": "unauthorized", "signin_url": "https://ollama.com/x"}))
        .client("ollama")
        .search("q")
        .message
    )
    assert ("ollama signin" in message, "https://" in message) == (True, False)


def mutated(data, draw):
    """The JSON with some of its values swapped for others of any type."""
    if draw(st.integers(0, 11)) == 11:
        return draw(st.sampled_from([None, 0, True, "", "x", [], {}, [None], [[]], {"a": None}]))
    if isinstance(data, dict):
        return {key: mutated(value, draw) for key, value in data.items()}
    return [mutated(item, draw) for item in data] if isinstance(data, list) else data


@pytest.mark.parametrize(
    "provider", sorted(registry.BUILT_IN.keys() - {"codex", "duckduckgo", "parallel-free"})
)
@settings(seeded, max_examples=40)
@given(data=st.data())
def test_any_reply_gives_a_closed_shape(provider, data):
    sample = Vendor()
    sample.client(provider).search("q")
    reply = mutated(vendor_reply(sample.requests[0], PAGES[:2]).json(), data.draw)
    output = Vendor(httpx.Response(200, json=reply)).client(provider, timeout=1).search("q")
    assert output.kind in ("results", "answer", "error")
    json.dumps(output.to_dict(), allow_nan=False)


PIECES = [
    *(
        '<div class="web-result">',
        '<div class="result--ad web-result">',
        "</div>",
        "</a>",
        "<b>",
        "text",
        "&amp;",
    ),
    *(
        '<a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.com%2F%2541&rut=1">',
        "<a class=result__a>",
    ),
    *(
        '<a class="result__a" href="javascript:x">',
        '<a class="result__snippet">',
        "<span>2026-02-30</span>",
        "\x00",
    ),
    "<template shadowrootmode=open>" * 600,
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_duckduckgo_page_gives_web_links_or_says_that_its_layout_changed(page):
    output = Vendor(httpx.Response(200, html=page)).client("duckduckgo").search("q")
    assert {row.url for row in output.sources} <= {"https://a.com/%41"}
    assert output.sources or "result--ad" in page or "layout" in output.message


def test_perplexitys_marks_follow_their_sources_and_a_cut_answer_says_so():
    choice = {"finish_reason": "length", "message": {"content": "A[1] B[2] C[3] D[4] x[9]"}}
    reply = {"choices": [choice], "citations": ["https://a.com", "https://a.com", "junk", "https://d.com"]}
    answer = Vendor(reply).client("perplexity", options={"mode": "chat"}).search("q")
    assert (answer.content, answer.citations[1].url) == ("A[1] B[1] C D[2] x[9]", "https://d.com/")
    assert answer.to_text().endswith("Note: The reply was cut short.")


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ('<a href="x">a <strong>b</strong></a> &amp; &lt;b&gt;', "a b & <b>"),
        ("<div>: Option<A> a<b and c>d ?a=1&copy=2", "<div>: Option<A> a<b and c>d ?a=1&copy=2"),
    ],
)
def test_only_highlighting_is_taken_out_of_a_title(sent, shown):
    vendor = Vendor({"results": [{"title": sent, "url": "https://example.com/"}]})
    assert vendor.client("searxng").search("q").results[0].title == shown


def test_a_free_gemini_key_is_asked_once_and_told_of_billing():
    error = {"code": 429, "message": "You exceeded your current quota.", "details": [{"links": []}]}
    vendor = Vendor(status(429, {"error": error}))
    output = vendor.client("gemini").search("q")
    assert (output.reason, len(vendor.requests), "billing" in output.advice) == ("quota", 1, True)


def test_the_model_that_openclaw_writes_does_not_select_kimis_loop(caplog):
    vendor = Vendor()
    assert vendor.client("kimi", config=plugin("moonshot", model="kimi-k2.5")).search("q").kind == "results"
    assert not caplog.text
    vendor.client("kimi", config=plugin("moonshot", model="kimi-k2.5"), options={"mode": "chat"}).search("q")
    assert vendor.sent["model"] == "kimi-k2.5"
    vendor.client("kimi", options={"model": "kimi-k2.5"})
    assert "ignores the option model" in caplog.text


@pytest.mark.parametrize(
    ("hint", "host"),
    [
        ("https://api.minimax.cn/v1", "api.minimax.cn"),
        ("api.minimaxi.com", "api.minimaxi.com"),
        ("notminimax.cn", "api.minimax.io"),
    ],
)
def test_minimaxs_key_goes_to_the_host_of_its_region(monkeypatch, hint, host):
    monkeypatch.setenv("MINIMAX_API_HOST", hint)
    vendor = Vendor()
    vendor.client("minimax").search("q")
    assert vendor.requests[0].url.host == host


@pytest.mark.parametrize(
    ("why", "timed", "kind"),
    [
        ("timeout", "total;dur=9, render;dur=0, total_0_bing;dur=5", "results"),
        ("Suspended: CAPTCHA", "total;dur=9, render;dur=0", "error"),
        ("timeout", "total;dur=9, total_0_br;dur=5, load_0_br;dur=5", "error"),  # as searx 1.1 sends it
        ("timeout", "total;dur=9, total_0_br;dur=5, total_1_bi;dur=6", "results"),
        ("Suspended: CAPTCHA", "", "results"),
        ("timeout", "", "error"),
    ],
)
def test_searxng_finding_nothing_is_an_error_only_if_no_engine_answered(why, timed, kind):
    reply = status(200, {"results": [], "unresponsive_engines": [["brave", why]]}, server_timing=timed)
    assert Vendor(reply).client("searxng").search("q").kind == kind


def test_searxngs_infobox_is_a_row_if_it_has_an_address():
    boxes = [
        {"infobox": "Tide", "id": "https://en.wikipedia.org/wiki/Tide", "content": "The rise"},
        {"infobox": "X"},
    ]
    [row] = Vendor({"results": [], "infoboxes": boxes}).client("searxng").search("q").results
    assert (row.title, row.url, row.snippet) == ("Tide", boxes[0]["id"], "The rise")


def test_searxng_asks_again_without_operators_that_its_engines_do_not_know():
    vendor = Vendor({"results": []}, None)
    assert vendor.client("searxng").search("q", domain_filter=["site1.example.com"]).count == 1
    assert vendor.sent["q"] == "q"


@pytest.mark.parametrize(
    ("provider", "usage", "read"),
    [
        ("tavily", {"credits": 2}, Usage(credits=2)),
        ("kimi", {"total_tokens": 40}, Usage(tokens=40)),
        *[("tavily", {"credits": odd}, None) for odd in ("2", True, -1, float("nan"), float("inf"))],
    ],
)
def test_usage_that_no_saved_reply_shows(provider, usage, read):
    reply = Reply("https://example.com/", 200, {}, json.dumps({"usage": usage}).encode())
    assert registry.find(provider).usage(reply) == read
