"""A crawl is a good guest."""

import threading
import time
from itertools import pairwise

import pytest

from tests.support.sites import client, html


def timed(docs, names):
    """Serve pages, and return the list of the times at which they are asked for."""
    times = []
    for name in names:
        docs.route(name, lambda handler: times.append(time.monotonic()) or handler.reply(html(handler.path)))
    return times


def test_the_rules_for_our_name_count(docs, web):
    rules = ["Disallow: /docs/no", "Allow: /docs/no/but", "Disallow: /*.txt$"]
    docs.robots("\ufeffUser-agent: openclaw-tools", *rules, "", "User-agent: *", "Disallow: /")
    docs.page("", "no/way", "no/but", "a.txt")
    docs.page("no/but")
    assert docs.names(web.crawl(docs.url)) == ["", "no/but"]
    assert not {"no/way", "a.txt", "llms.txt"} & set(docs.asked)
    assert {seen.headers["user-agent"].partition("/")[0] for seen in docs.site.seen} == {"openclaw-tools"}


def test_a_chosen_user_agent_is_sent_and_matched(docs):
    docs.robots("User-agent: mybot", "Disallow: /docs/a")
    docs.page("", "a")
    assert docs.names(client(user_agent="MyBot/1").crawl(docs.url)) == [""]
    assert {seen.headers["user-agent"] for seen in docs.site.seen} == {"MyBot/1"}
    assert "a" not in docs.asked


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refused_robots_txt_allows_all(docs, web, status):
    for name in ("/robots.txt", "/sitemap.xml", "llms.txt"):
        docs.status(name, status)
    docs.page("")
    crawl = web.crawl(docs.url)
    assert (docs.names(crawl), crawl.failures, crawl.complete) == ([""], [], True)


@pytest.fixture
def reserved(docs):
    docs.robots("User-agent: *", "Disallow: /docs/forbidden")
    both = ['<a rel="nofollow" href="both">x</a>', "both"]
    docs.page(
        "",
        "noindex",
        "nofollow",
        "header",
        "other",
        '<a rel="ugc NOFOLLOW" href="ad">x</a>',
        *both,
        "forbidden",
    )
    docs.page("noindex", "behind-noindex", head='<meta name="ROBOTS" content="NoIndex, follow">')
    docs.page("nofollow", "behind-nofollow", head='<meta name="openclaw-tools" content="nofollow">')
    docs.file("header", html("Header"), headers={"x-robots-tag": "noindex"})
    docs.file("other", html("Other"), headers={"x-robots-tag": "otherbot: noindex"})
    for name in ("behind-noindex", "behind-nofollow", "ad", "both", "forbidden"):
        docs.page(name)


def test_noindex_and_nofollow_are_obeyed(docs, web, reserved):
    assert docs.names(web.crawl(docs.url)) == ["", "behind-noindex", "both", "nofollow", "other"]
    assert not {"ad", "behind-nofollow", "forbidden"} & set(docs.asked)


def test_an_owner_can_switch_all_that_off_on_a_later_run(docs, web, reserved, store):
    list(web.crawl(docs.url, store=store))
    docs.site.seen.clear()
    assert len(list(web.crawl(docs.url, store=store, obey_robots=False))) == 10
    assert "/robots.txt" not in docs.asked


def test_crawl_delay_spaces_requests_and_uses_up_no_timeout(docs):
    docs.robots("User-agent: *", "Crawl-delay: 0.15")
    docs.page("", *"abcde")
    times = timed(docs, "abcde")
    assert len(list(client(timeout=0.6).crawl(docs.url, max_pages=6))) == 6
    assert times[-1] - times[0] > 4 * 0.12


def test_a_host_has_at_most_six_requests_at_once(docs, web):
    under_way, counts, six_are_here = [], [], threading.Event()

    def serve(handler):
        under_way.append(1)
        counts.append(len(under_way))
        if len(under_way) == 6:
            threading.Timer(0.1, six_are_here.set).start()
        six_are_here.wait(5)
        under_way.pop()
        handler.reply(html(handler.path))

    docs.page("", *map(str, range(20)))
    for number in range(20):
        docs.route(str(number), serve)
    assert len(list(web.crawl(docs.url))) == 21
    assert max(counts) == 6


def test_retry_after_is_waited_for(docs, web):
    times = []

    def serve(handler):
        times.append(time.monotonic())
        handler.reply(html("A"), *([429, "text/html", {"retry-after": "0.4"}] if len(times) == 1 else []))

    docs.page("", "a")
    docs.route("a", serve)
    assert docs.names(web.crawl(docs.url)) == ["", "a"]
    assert [later - earlier >= 0.4 for earlier, later in pairwise(times)] == [True]


def test_a_pause_that_is_longer_than_the_timeout_is_sat_out(docs, caplog):
    names, times = list(map(str, range(20))), []

    def serve(handler):
        times.append(time.monotonic())
        if times[-1] < times[0] + 1:
            handler.reply("", 429, headers={"retry-after": "1.2"})
        else:
            handler.reply(html(handler.path))

    docs.page("", *names)
    for name in names:
        docs.route(name, serve)
    crawl = client(timeout=1).crawl(docs.url)
    assert (docs.names(crawl), crawl.failures, crawl.complete) == (sorted(["", *names]), [], True)
    assert len(times) <= 20 + 6
    assert "asks for a pause of 2 s" in caplog.text


def test_a_site_that_asks_for_a_long_wait_is_left_alone(docs, web):
    docs.page("", *map(str, range(50)))
    docs.status("*", 429, retry_after="600")
    docs.robots()
    crawl = web.crawl(docs.url)
    assert (docs.names(crawl), crawl.complete) == ([""], False)
    assert len(docs.asked) <= 2 + 6
