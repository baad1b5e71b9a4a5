"""A later run costs little, and loses nothing."""

import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from openclaw_tools import ConfigError, SiteSearch, WebClient, WebToolError
from tests.support.sites import client, html

ALL = ["", "a", "behind-a", "unlinked"]
WALL = '<title>Sign in</title><p>Please sign in.</p><form><input type="password"></form>'


@pytest.fixture
def refresh(docs, store):
    """Crawls the site again, after a first run. Gives the crawl, and each page's change by its name."""
    docs.page("", "a")
    docs.page("a", "behind-a")
    docs.page("behind-a")
    docs.page("unlinked")
    docs.sitemap("sitemap.xml", "unlinked")

    def run(url=docs.url, **keywords):
        docs.sent.clear()
        crawl = client().crawl(url, store=store, **keywords)
        run.pages = {page.url.removeprefix(docs.url): page for page in crawl}
        return crawl, {name: page.change for name, page in run.pages.items()}

    assert run()[1] == dict.fromkeys(ALL, "new")
    return run


def found(store, query):
    return [
        row.url.rpartition("/")[2] for row in WebClient(SiteSearch(store), config={}).search(query).results
    ]


def test_a_second_run_downloads_nothing_and_yields_everything(docs, refresh, store):
    first = refresh.pages
    crawl, changes = refresh()
    assert changes == dict.fromkeys(ALL, "unchanged")
    assert (docs.sent, crawl.complete) == ([], True)
    assert [(page.text, page.title, page.anchors) for page in refresh.pages.values()] == [
        (page.text, page.title, page.anchors) for page in first.values()
    ]
    assert stat.S_IMODE(store.stat().st_mode) == 0o600


def test_only_a_change_of_the_text_is_a_change(docs, refresh, store):
    docs.page("", "a", "added")
    docs.page("added")
    docs.page("behind-a", text="Now it is about a walrus.")
    assert refresh()[1] == dict.fromkeys(ALL, "unchanged") | {"added": "new", "behind-a": "changed"}
    assert found(store, "walrus") == ["behind-a"]
    assert "behind-a" not in found(store, "worth reading")
    assert set(refresh()[1].values()) == {"unchanged"}


@pytest.mark.parametrize(
    ("change", "gone"),
    [
        (lambda docs: docs.status("behind-a", 404), ["behind-a"]),
        (lambda docs: docs.status("a", 410), ["a", "behind-a"]),
        (lambda docs: docs.page("a"), ["behind-a"]),
        (lambda docs: docs.sitemap("sitemap.xml"), ["unlinked"]),
        (lambda docs: docs.robots("User-agent: *", "Disallow: /docs/behind"), ["behind-a"]),
        (lambda docs: docs.page("behind-a", head='<meta name="robots" content="noindex">'), ["behind-a"]),
        (lambda docs: docs.status("behind-a", 301, location="unlinked"), ["behind-a"]),
    ],
    ids=["404", "410", "unlinked", "unlisted", "forbidden", "noindex", "moved"],
)
def test_what_makes_a_page_gone(docs, refresh, store, change, gone):
    change(docs)
    crawl, changes = refresh()
    assert (docs.names(crawl.gone), crawl.failures, crawl.complete) == (gone, [], True)
    assert sorted([*changes, *gone]) == ALL
    assert sorted(found(store, "reading")) == sorted(changes)
    assert refresh()[0].gone == []


def test_a_page_that_moves_is_gone_and_new(docs, refresh):
    docs.site.routes["/docs/b"] = docs.site.routes["/docs/a"]  # with the same ETag
    docs.status("a", 301, location="b")
    crawl, changes = refresh()
    assert (docs.names(crawl.gone), changes["b"], changes["behind-a"]) == (["a"], "new", "unchanged")


@pytest.mark.parametrize("how", ["refresh", "302"])
def test_a_page_that_moves_by_other_means_is_gone_once_no_link_leads_to_it(docs, refresh, how):
    docs.page("a", "b")
    docs.site.routes["/docs/b"] = docs.site.routes["/docs/behind-a"]
    docs.status("behind-a", 302, location="b")
    if how == "refresh":
        docs.file("behind-a", '<meta http-equiv="refresh" content="0;url=b">')
    crawl, changes = refresh()
    assert (docs.names(crawl.gone), changes["b"], crawl.failures) == (["behind-a"], "new", [])


def break_off(handler):
    handler.start(headers={"content-length": 10_000})
    handler.wfile.write(html("Half a page").encode())
    handler.close_connection = True


TROUBLE = {
    "503": lambda docs, name: docs.status(name, 503, retry_after="0"),
    "429": lambda docs, name: docs.status(name, 429, retry_after="0"),
    "401": lambda docs, name: docs.status(name, 401),
    "403": lambda docs, name: docs.status(name, 403),
    "broken off": lambda docs, name: docs.route(name, break_off),
    "empty": lambda docs, name: docs.file(name, ""),
    "to a sign-in": lambda docs, name: docs.status(name, 302, location="/login"),
    "for good to a sign-in": lambda docs, name: docs.status(name, 301, location="/docs/signin"),
    "to a sign-in by another name": lambda docs, name: docs.status(name, 302, location="/docs/welcome"),
    "out of the folder": lambda docs, name: docs.status(name, 307, location="/welcome"),
    "by a refresh": lambda docs, name: docs.file(
        name, '<meta http-equiv="refresh" content="0;url=/welcome">'
    ),
    "a wall": lambda docs, name: docs.file(name, WALL),
    "a wall in other words": lambda docs, name: docs.file(
        name,
        html("Intranet", '<input type="password">', text="Tervetuloa, tämä on henkilöstön sivusto. " * 30),
    ),
}


@pytest.mark.parametrize("names", [["a"], [*ALL, "sitemap.xml"]], ids=["one page", "every page"])
@pytest.mark.parametrize("trouble", TROUBLE)
def test_trouble_deletes_and_overwrites_nothing(docs, refresh, trouble, names):
    first, routes = refresh.pages, dict(docs.site.routes)
    docs.page("/welcome")
    for name in names:
        TROUBLE[trouble](docs, name)
    crawl, changes = refresh()
    assert (changes, crawl.gone) == (dict.fromkeys(ALL, "unchanged"), [])
    assert {name: page.text for name, page in refresh.pages.items()} == {n: p.text for n, p in first.items()}
    assert set(docs.failed(crawl)) >= set(names) - {"sitemap.xml"}
    assert "earlier crawl" in refresh.pages["a"].notes[-1]

    docs.site.routes = routes
    assert refresh()[1] == dict.fromkeys(ALL, "unchanged")
    assert refresh.pages["a"].notes == ()


@pytest.mark.parametrize("has_sitemap", [True, False])
@pytest.mark.parametrize("names", [ALL, ["a", "behind-a"]], ids=["every page", "one part"])
def test_a_notice_with_no_marks_of_one_overwrites_nothing(docs, refresh, store, names, has_sitemap):
    if not has_sitemap:
        docs.status("sitemap.xml", 404)
        docs.page("", "a", "unlinked")
        refresh()
    first = refresh.pages
    for name in names:
        words = "Tämä sivusto on vain henkilöstölle, joten jatka kirjautumalla oman yksikkösi kautta."
        docs.file(name, html("Intranet", text=f"{words * 20} Pyysit sivua /docs/{name}"))
    crawl, changes = refresh()
    assert (changes, crawl.gone, crawl.complete) == (dict.fromkeys(ALL, "unchanged"), [], False)
    assert {name: page.text for name, page in refresh.pages.items()} == {n: p.text for n, p in first.items()}
    assert (docs.failed(crawl), found(store, "sivusto")) == (names, [])


def test_pages_that_are_rewritten_each_in_its_own_way_have_changed(docs, refresh):
    docs.page("a", "behind-a", text="Walruses haul out on the ice.")
    docs.page("behind-a", text="Narwhals have a single tusk.")
    crawl, changes = refresh()
    assert (changes["a"], changes["behind-a"], crawl.failures) == ("changed", "changed", [])


def test_no_excluded_page_is_asked_for_to_tell_a_notice(docs, refresh):
    docs.page("a", "behind-a", text="Walruses haul out on the ice.")
    docs.site.seen.clear()
    assert refresh(exclude="behind-*")[1]["a"] == "changed"
    assert "behind-a" not in docs.asked


def test_a_signed_in_crawl_outlasts_its_cookie(docs, web, store):
    valid = {"session=first-secret-cookie"}

    def guard(serve):
        def guarded(handler):
            is_known = handler.headers["cookie"] in valid
            serve(handler) if is_known else handler.reply(status=302, headers={"location": "/login"})

        return guarded

    docs.page("", "a", "logout")
    docs.page("a", text="You are signed in with first-secret-cookie.")
    docs.route("*", lambda handler: handler.reply(status=404))
    docs.site.routes = {path: guard(serve) for path, serve in docs.site.routes.items()}
    docs.file("/login", WALL)
    mine = web.using(site_headers={"127.0.0.1": {"Cookie": "session=first-secret-cookie"}})
    assert docs.names(mine.crawl(docs.url, store=store)) == ["", "a"]
    assert "logout" not in docs.asked
    assert b"first-secret-cookie" not in store.read_bytes()

    valid.clear()
    crawl = mine.crawl(docs.url, store=store)
    assert [page.change for page in crawl] == ["unchanged", "unchanged"]
    assert ([error.reason for _, error in crawl.failures], crawl.gone) == (["auth", "auth"], [])


@pytest.mark.parametrize("trouble", ["503", "403", "empty", "a wall", "to a sign-in"])
def test_a_sitemap_in_trouble_keeps_the_pages_that_only_it_lists(docs, refresh, trouble):
    TROUBLE[trouble](docs, "sitemap.xml")
    assert refresh()[1] == dict.fromkeys(ALL, "unchanged")


@pytest.mark.parametrize(("cookie", "change"), [({"Cookie": "session=old"}, "unchanged"), (None, "changed")])
def test_a_password_field_under_the_same_title_is_a_wall_only_if_signed_in(docs, web, store, cookie, change):
    mine = web.using(site_headers={"127.0.0.1": cookie}) if cookie else web
    docs.page("")
    list(mine.crawl(docs.url, store=store))
    docs.page("", '<input type="password">', text="Tervetuloa, tämä on henkilöstön sivusto. " * 30)
    assert [page.change for page in mine.crawl(docs.url, store=store)] == [change]


def test_a_public_start_page_that_hides_its_links_deletes_nothing(docs, refresh):
    docs.page("")
    docs.status("a", 401)
    crawl, changes = refresh()
    assert (sorted(changes), crawl.gone, crawl.complete) == (ALL, [], False)


def test_a_new_page_that_fails_may_hide_stored_ones(docs, refresh):
    docs.page("", "contents")
    docs.status("contents", 503, retry_after="0")
    crawl, changes = refresh()
    assert (sorted(changes), crawl.gone, crawl.complete) == (ALL, [], False)


def test_a_site_that_is_down_comes_from_the_store(docs, refresh):
    docs.status("/docs", 301, location="/docs/")
    refresh(docs.url[:-1])
    docs.status("/robots.txt", 503, retry_after="0")
    docs.site.seen.clear()
    crawl, changes = refresh(docs.url[:-1])
    assert (changes, crawl.gone, crawl.complete) == (dict.fromkeys(ALL, "unchanged"), [], False)
    assert set(docs.asked) == {"/robots.txt"}


def test_a_missing_start_page_leaves_the_store_alone(docs, refresh, store):
    docs.site.routes.clear()
    with pytest.raises(WebToolError, match="404"):
        refresh()
    assert sorted(found(store, "reading")) == ALL


@pytest.mark.parametrize(
    "keywords", [{"max_pages": 2}, {"max_depth": 1}, {"include": ["a"]}, {"exclude": ["*a"]}]
)
def test_a_narrower_crawl_removes_nothing(refresh, keywords):
    assert refresh(**keywords)[0].gone == []
    assert refresh()[1] == dict.fromkeys(ALL, "unchanged")


def test_crawls_of_other_folders_share_a_store(docs, refresh):
    docs.page("a", "behind-a", "part/one")
    docs.page("part/one")
    docs.page("part/two")
    docs.page("/blog/")
    refresh()
    assert [refresh(url)[0].gone for url in (f"{docs.site.url}/blog/", f"{docs.url}part/two")] == [[], []]


def test_a_copy_takes_over_from_a_page_that_has_gone(docs, refresh):
    docs.page("a", "behind-a", "copy")
    docs.site.routes["/docs/copy"] = docs.site.routes["/docs/behind-a"]
    assert "copy" not in refresh()[1]
    docs.status("behind-a", 404)
    assert refresh()[1]["copy"] == "new"
    assert docs.sent == []


def test_a_page_that_its_reader_did_not_finish_is_still_new(docs, web, store):
    docs.page("", "a", "b")
    docs.page("a")
    docs.page("b")
    crawl = web.crawl(docs.url, store=store)
    for page in crawl:
        if page.title == "a":
            break
    assert [page.change for page in web.crawl(docs.url, store=store)] == ["unchanged", "new", "new"]


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_the_next_run_goes_on_after_an_interruption(docs, web, store, end):
    is_stuck = threading.Event()
    docs.page("", "a", "stuck")
    docs.page("a")
    docs.route("stuck", lambda handler: (is_stuck.set(), docs.site.stopping.wait(30)))
    command = ["crawl", docs.url, "--store", store, "--private-hosts", "127.0.0.1"]
    with subprocess.Popen([sys.executable, "-m", "openclaw_tools.cli", *command]) as process:
        assert is_stuck.wait(30)
        for _ in range(100):
            if len(found(store, "reading")) == 2:
                break
            time.sleep(0.1)
        process.send_signal(end)
        assert process.wait(10) != 0
    with closing(sqlite3.connect(store)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    docs.page("stuck")
    assert [page.change for page in web.crawl(docs.url, store=store)] == ["unchanged", "unchanged", "new"]


def test_a_file_of_version_1_opens(store):
    """Never make this file again. It is what users have."""
    shutil.copy(Path(__file__).with_name("version-1.db"), store)
    assert found(store, "high water") == ["tides"]
    assert found(store, "潮汐") == ["zh"]

    def unchanged(request):
        return httpx.Response(304 if request.headers.get("if-none-match") == '"1"' else 404)

    crawl = WebClient(config={}, transport=httpx.MockTransport(unchanged)).crawl(
        "https://docs.example/", store=store
    )
    home, tides, chinese = crawl
    assert (home.change, chinese.title, crawl.gone, crawl.complete) == ("unchanged", "潮汐", [], True)
    assert (tides.url, tides.published, tides.author) == (
        "https://docs.example/tides",
        "2026-03-01",
        "Harbour office",
    )
    assert tides.text[tides.anchors["times"] :].startswith("## Times\n\nHigh water is at 06:12.")


@pytest.mark.parametrize(
    ("statement", "words"),
    [(None, "cannot be opened"), ("CREATE TABLE mine (a)", "not the file of a crawl")],
)
def test_a_foreign_file_is_refused_and_left_as_it_is(web, store, statement, words):
    if statement:
        with closing(sqlite3.connect(store)) as database:
            database.execute(statement)
    else:
        store.write_text("My notes, which are no database.")
    before = store.read_bytes()
    for use in (SiteSearch, lambda store: web.crawl("https://docs.example/", store=store)):
        with pytest.raises(ConfigError, match=f"{words}.*openclaw-tools crawl"):
            use(store)
    assert store.read_bytes() == before


def test_a_file_from_a_later_release_is_refused(refresh, store):
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(ConfigError, match="newer openclaw-tools"):
        refresh()
