"""Which pages a crawl finds."""

import base64
import gzip
import logging
import threading

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from openclaw_tools import ConfigError, WebClient, WebToolError, extract
from openclaw_tools.crawl.links import page_links
from tests.support.pdfs import plain_pdf
from tests.support.servers import Site
from tests.support.sites import client, html


def test_each_page_under_the_folder_comes_once_and_whole(docs, web):
    docs.page("", "a", "a#part", "a?utm_source=x", "index.html", "/blog/post", "logo.png", "mailto:a@b.c")
    docs.site.routes["/docs/index.html"] = docs.site.routes["/docs/"]
    docs.page("a", "./", "deep/b", text="A long page. " * 4000)
    docs.page("deep/b", "../a")
    crawl = web.crawl(docs.url)
    pages = list(crawl)
    assert docs.names(pages) == ["", "a", "deep/b"]
    assert {page.change for page in pages} == {"new"}
    assert pages[1].text.count("A long page.") == 4000
    assert (crawl.complete, crawl.failures, crawl.gone) == (True, [], [])
    assert len(docs.asked) == len(set(docs.asked))
    assert not {"/blog/post", "logo.png"} & set(docs.asked)


async def test_acrawl_is_one_call(docs):
    events = []
    docs.page("", "a")
    docs.page("a")
    crawl = client(on_event=events.append).acrawl(docs.url)
    assert docs.names([page async for page in crawl]) == ["", "a"]
    assert crawl.complete
    assert len({event.call_id for event in events}) == 1


def test_a_crawl_is_one_trace(docs):
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    docs.page("")
    list(client(tracer=provider.get_tracer("test")).crawl(docs.url))
    *parts, whole = spans.get_finished_spans()
    assert (whole.name, {part.parent.span_id for part in parts}) == ("crawl", {whole.context.span_id})


def test_documents_markdown_frames_and_a_base_are_followed(docs, web):
    docs.page("", "paper.pdf", "notes.md", '<iframe src="framed"></iframe>', head='<base href="/docs/v2/">')
    docs.file("v2/paper.pdf", plain_pdf("Tides follow the moon."), "application/pdf")
    docs.file(
        "v2/notes.md", "# Notes\n\nSee [the rest](rest) and [this][1].\n\n[1]: other\n", "text/markdown"
    )
    for name in ("v2/framed", "v2/rest", "v2/other"):
        docs.page(name)
    pages = {page.url.removeprefix(f"{docs.url}v2/"): page for page in web.crawl(docs.url)}
    assert pages.keys() == {docs.url, "paper.pdf", "notes.md", "framed", "rest", "other"}
    assert "Tides follow the moon." in pages["paper.pdf"].text


def test_sitemaps_and_llms_txt_add_unlinked_pages(docs, web):
    docs.robots(f"Sitemap: {docs.site.url}/maps/all.xml", "User-agent: *", "Disallow: /maps/secret")
    with Site() as elsewhere:
        maps = [f"{docs.site.url}/maps/{name}" for name in ("1.xml.gz", "secret.xml", "all.xml")]
        index = "".join(
            f"<sitemap><loc>\n {url} </loc></sitemap>" for url in [*maps, f"{elsewhere.url}/s.xml"]
        )
        docs.file(
            "/maps/all.xml", f"\ufeff<?xml version='1.0'?><sitemapindex>{index}</sitemapindex>", "text/xml"
        )
        urls = f"<loc><![CDATA[{docs.url}a]]></loc><loc>{docs.url}b?x=1&amp;y=2</loc>"
        urls += f"<loc>{docs.site.url}/c</loc>"
        docs.file("/maps/1.xml.gz", gzip.compress(f"<urlset>{urls}</urlset>".encode()), "application/gzip")
        docs.sitemap("sitemap.xml", "d")
        docs.file("/llms.txt", "# Docs\n- [E](/docs/e.md): only here\n- [A](/docs/a.md)", "text/plain")
        docs.file("e.md", "# E\n\nOnly in Markdown.", "text/markdown")
        for name in ("", "a", "b", "d"):
            docs.page(name)
        crawl = web.crawl(docs.url)
        assert docs.names(crawl) == ["", "a", "b?x=1&y=2", "d", "e.md"]
    assert crawl.complete
    assert not elsewhere.seen
    assert not {"/maps/secret.xml", "/c", "a.md"} & set(docs.asked)


def test_a_crawl_can_start_at_a_sitemap(docs, web, store):
    docs.page("a")
    docs.page("b")
    for names in (["a"], ["a", "b"], ["a", "b"]):
        docs.sitemap("page-sitemap.xml", *names)
        assert docs.names(web.crawl(f"{docs.url}page-sitemap.xml", store=store)) == names
    with pytest.raises(WebToolError, match="404"):
        list(web.crawl(f"{docs.url}sitemap.xml"))


def test_a_sitemap_that_inflates_past_its_limit_is_a_failure(docs, web):
    docs.page("")
    docs.robots(f"Sitemap: {docs.url}map.gz")
    docs.file("map.gz", gzip.compress(b" " * 51 * 2**20, 1), "application/gzip")
    crawl = web.crawl(docs.url)
    assert (docs.names(crawl), docs.failed(crawl)) == ([""], ["map.gz"])


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"include": ["/docs/api/*"]}, ["api/a", "api/old"]),
        ({"include": "api/*", "exclude": ["*/old"]}, ["api/a"]),
        ({"exclude": ["/docs/api/*"]}, ["", "guide"]),
        ({"max_depth": 0}, [""]),
        ({"max_depth": 1}, ["", "api/a", "guide"]),
    ],
)
def test_patterns_and_depth_narrow_a_crawl(docs, web, keywords, expected):
    docs.page("", "api/a", "guide")
    docs.page("api/a", "old")
    docs.page("api/old")
    docs.page("guide")
    assert docs.names(web.crawl(docs.url, **keywords)) == expected
    assert {name for name in docs.asked if "." not in name} == {"", *expected}


@pytest.mark.parametrize(
    ("start", "target", "links"),
    [
        ("/docs", "/docs/", ["a"]),
        ("/docs", None, ["/docs/a"]),
        ("/docs/intro.html", None, ["a"]),
        ("/docs/", "/docs/start/here", ["../a"]),
        ("/latest/", "/docs/", ["a"]),
        ("/latest", "/docs/intro", ["a"]),
    ],
)
def test_the_folder_follows_the_start_page(docs, web, start, target, links):
    if target:
        docs.status(start, 302, location=target)
    docs.page(target or start, *links, "/blog")
    docs.page("a")
    docs.page("/blog")
    urls = [page.url for page in web.crawl(docs.site.url + start)]
    assert urls == [docs.site.url + (target or start), f"{docs.url}a"]


def test_a_redirect_gives_its_page_once_and_stays_in_scope(docs, web):
    docs.robots("User-agent: *", "Disallow: /docs/private")
    docs.page("", "old", "a", "also-a", "out", "sneaky", "loop", "refresh")
    docs.page("a")
    docs.page("new")
    docs.page("fresh")
    docs.file("refresh", '<meta http-equiv="refresh" content="0; url=fresh">')
    for name, target in {
        "old": "new",
        "also-a": "a",
        "out": "/blog",
        "sneaky": "private",
        "loop": "loop",
    }.items():
        docs.status(name, 301, location=target)
    crawl = web.crawl(docs.url)
    assert (docs.names(crawl), docs.failed(crawl)) == (["", "a", "fresh", "new"], ["loop"])
    assert docs.asked.count("a") == 1
    assert not {"/blog", "private"} & set(docs.asked)


def test_a_canonical_link_drops_only_a_variant_by_query(docs, web):
    docs.page("", "list?sort=up", "b")
    canonical = '<link rel="canonical" href="list">'
    docs.route(
        "list", lambda handler: handler.reply(html("List", text=f"At {handler.path}.", head=canonical))
    )
    docs.page("b", head=canonical)
    assert docs.names(web.crawl(docs.url)) == ["", "b", "list"]


def test_a_route_is_a_page_and_its_headings_are_not():
    url = "https://docs.example/#/tides"
    content = extract(
        html("Tides", "#/tides?id=times", "#/ship?id=3", text='<b id="times">Times</b>'),
        url=url,
        with_links=True,
    )
    assert page_links(content, url, obey_nofollow=True, routes=True) == [
        url,
        "https://docs.example/#/ship?id=3",
    ]
    assert page_links(content, url, obey_nofollow=True) == ["https://docs.example/"]


def test_an_endless_site_ends_at_max_pages(docs, web, caplog):
    docs.route("*", lambda handler: handler.reply(html(handler.path, "x/", "y/", "z/")))
    crawl = web.crawl(docs.url, max_pages=25)
    with caplog.at_level(logging.WARNING):
        assert len(list(crawl)) == 25
    assert not crawl.complete
    assert "max_pages" in caplog.text
    assert len(docs.asked) == 25 + 1  # and robots.txt


def test_a_site_with_endless_copies_of_one_page_ends_too(docs, web):
    docs.route("*", lambda handler: handler.reply(html("Same", "x/", "y/")))
    crawl = web.crawl(docs.url, max_pages=5)
    assert (len(list(crawl)), crawl.complete) == (1, False)
    assert len(docs.asked) < 120


def test_a_site_of_exactly_max_pages_is_complete(docs, web):
    docs.page("", "missing", "a")
    docs.page("a")
    crawl = web.crawl(docs.url, max_pages=2)
    assert (docs.names(crawl), docs.failed(crawl), crawl.complete) == (["", "a"], ["missing"], True)


def test_a_slow_page_holds_up_no_other(docs, web):
    released = threading.Event()
    docs.page("", "slow", "a")
    docs.page("a")
    docs.route("slow", lambda handler: released.wait(10) and handler.reply(html("Slow")))
    crawl = web.crawl(docs.url)
    assert docs.names([next(crawl), next(crawl)]) == ["", "a"]
    released.set()
    assert docs.names(crawl) == ["slow"]


def test_a_reader_who_stops_early_costs_few_requests(docs, web):
    docs.route("*", lambda handler: handler.reply(html(handler.path, *(f"{n}/" for n in range(100)))))
    crawl = web.crawl(docs.url)
    assert next(crawl).url == docs.url
    next(crawl)
    crawl.close()
    assert (list(crawl), crawl.complete) == ([], False)
    assert len(docs.asked) <= 20


def test_a_password_in_the_address_serves_the_whole_site_and_is_kept_nowhere(docs, web, store):
    docs.page("", "a")
    docs.page("a")
    pages = list(web.crawl(docs.url.replace("//", "//ann:hunter2secret@"), store=store))
    assert docs.names(pages) == ["", "a"]
    token = base64.b64encode(b"ann:hunter2secret").decode()
    assert {seen.headers["authorization"] for seen in docs.site.seen} == {f"Basic {token}"}
    assert b"hunter2" not in store.read_bytes()


@pytest.mark.parametrize(
    ("prepare", "reason", "words"),
    [
        (lambda docs: None, "bad_request", "HTTP 404"),
        (lambda docs: docs.status("", 403), "auth", "HTTP 403"),
        (lambda docs: docs.status("", 302, location="/login?next=/docs/"), "auth", "sign in"),
        (
            lambda docs: docs.status("", 302, location=docs.url.replace("127.0.0.1", "localhost")),
            "blocked",
            "localhost",
        ),
        (lambda docs: docs.robots("User-agent: *", "Disallow: /"), "blocked", "robots.txt forbids"),
        (
            lambda docs: docs.status("/robots.txt", 503, retry_after="0"),
            "network",
            "robots.txt gave HTTP 503",
        ),
        (lambda docs: docs.page("", head='<meta name="robots" content="none">'), "blocked", "noindex"),
    ],
)
def test_a_start_page_that_cannot_be_read_is_an_error(docs, web, prepare, reason, words):
    prepare(docs)
    with pytest.raises(WebToolError, match=words) as raised:
        list(web.crawl(docs.url))
    assert raised.value.reason == reason


@pytest.mark.parametrize("keywords", [{}, {"private_hosts": ["127.0.0.1"], "allowed_domains": ["a.example"]}])
def test_the_guard_and_the_domain_limit_bind_a_crawl(docs, keywords):
    with pytest.raises(WebToolError, match="blocked"):
        list(WebClient(config={}, **keywords).crawl(docs.url, obey_robots=bool(keywords)))
    assert not docs.asked


@pytest.mark.parametrize(
    "keywords",
    [
        {"url": "docs"},
        {"max_pages": 0},
        {"max_depth": -1},
        {"include": [3]},
        {"exclude": "https://a.b/*"},
        {"store": 3},
    ],
)
def test_a_wrong_argument_is_named(web, keywords):
    with pytest.raises(ConfigError, match=next(iter(keywords))):
        web.crawl(**{"url": "https://docs.example/", **keywords})
