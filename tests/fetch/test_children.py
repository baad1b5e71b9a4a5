"""The child processes that read documents."""

import asyncio
import os
import subprocess
import sys
import textwrap
import time

import pytest

from openclaw_tools.extraction.documents import pool
from openclaw_tools.extraction.documents.reading import RawDocument
from openclaw_tools.extraction.result import UnreadableDocument
from openclaw_tools.fetch import backlog, content
from tests.support.fetching import local, served
from tests.support.pdfs import inflating_pdf, plain_pdf

PDF = "application/pdf"
SLOW_PDF = plain_pdf(*["1 2 3 4 5 6 7 8 9\n" * 400] * 500)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and fork")]


def children():
    return {child.pid for child in list(pool._pool.children)}


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:  # noqa: PTH123
            return status.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def busy():
    return children() - {child.pid for child in list(pool._pool.idle)}


def test_a_child_is_reused_and_replaced_if_it_has_died():
    served(plain_pdf("one"), PDF)
    before = children()
    assert (served(plain_pdf("two"), PDF).text, children()) == ("two", before)
    for pid in before:
        os.kill(pid, 9)
    assert eventually(lambda: all(child.returncode for child in list(pool._pool.children)))
    assert served(plain_pdf("three"), PDF).text == "three"


def test_each_of_many_callers_gets_its_own_text(site):
    texts = [f"RawDocument {number}" for number in range(40)]
    urls = [site.serve(f"/{number}", plain_pdf(text), type=PDF) for number, text in enumerate(texts)]
    assert [page.text for page in local().fetch_many(urls, concurrency=40)] == texts
    assert len(children()) <= 4


@pytest.fixture
def long_batch(site, monkeypatch):
    """A function that fetches a batch, which counts as long at once; and what children were given of it."""
    asked, ask = [], pool._Pool.ask
    monkeypatch.setattr(
        pool._Pool, "ask", lambda self, document: asked.append(document) or ask(self, document)
    )
    monkeypatch.setattr(backlog, "PAGES_BEFORE_CHILDREN", 0)
    monkeypatch.setattr(content._backlog, "_has_cores", True)
    monkeypatch.setattr(content._backlog, "_under_way", 2)
    pages = [
        "<meta name=author content=Åse><h1>Tides</h1><h2 id=mole>Mole</h2><p>High <a href=/w>water</a>.",
        "<title>404 - Page not found</title><h1>Page not found</h1>",
    ]
    urls = [site.serve(f"/{number}", page) for number, page in enumerate(pages)]

    def told(page):
        return page.message if page.kind == "error" else (page.text, page.author, page.anchors)

    alone = [told(local().fetch(url)) for url in urls]
    assert not asked
    return lambda: [told(page) for page in local().fetch_many(urls)] == alone, asked


def test_a_long_batch_gets_the_same_pages_from_children(long_batch):
    is_the_same, asked = long_batch
    assert (is_the_same(), len(asked)) == (True, 2)


def test_a_long_batch_loses_no_page_if_children_fail(long_batch, monkeypatch):
    async def fail(child, document):
        raise UnreadableDocument("The child died.")

    monkeypatch.setattr(pool, "_exchange", fail)
    is_the_same, asked = long_batch
    assert (is_the_same(), len(asked)) == (True, 2)


def test_idle_children_go_away(monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 1)
    served(plain_pdf("one"), PDF)
    used = list(pool._pool.idle)[-1].pid
    assert eventually(lambda: used not in children() and not is_alive(used))


def test_a_pdf_that_inflates_is_refused():
    assert "too much time or memory" in served(inflating_pdf(), PDF).message


async def test_long_pdfs_hold_up_no_small_page_and_are_killed_when_nobody_waits(site):
    site.serve("/long", SLOW_PDF, type=PDF)
    calls = [asyncio.create_task(local(120).afetch(f"{site.url}/long?{n}")) for n in range(10)]
    assert await asyncio.to_thread(eventually, lambda: len(busy()) == 2)
    readers = busy()
    assert (await local().afetch(site.serve("/page", "<p>High water."))).text == "High water."
    assert (await local().afetch(site.serve("/short", plain_pdf("Low water"), type=PDF))).text == "Low water"
    assert (busy(), any(call.done() for call in calls)) == (readers, False)
    killed = [child for child in list(pool._pool.children) if child.pid in readers]
    for call in calls:
        call.cancel()
    assert await asyncio.to_thread(eventually, lambda: not busy())
    assert [process.returncode for process in killed] == [-9, -9]


async def test_small_files_that_prove_slow_give_way_and_still_finish(monkeypatch):
    release, running = asyncio.Event(), []

    async def read(self, document):
        running.append(document)
        try:
            if document.data != b"quick":
                await release.wait()
            return document.data
        finally:
            running.remove(document)

    monkeypatch.setattr(pool, "SLOW_SECONDS", 0.01)
    monkeypatch.setattr(pool._Pool, "_read", read)
    readers, names = pool._Pool(), [b"slow %d" % number for number in range(6)]
    slow = [asyncio.create_task(readers.ask(RawDocument(name, "pdf", ""))) for name in names]
    await asyncio.sleep(0)
    assert await asyncio.wait_for(readers.ask(RawDocument(b"quick", "pdf", "")), 20) == b"quick"
    assert len(running) <= 3
    release.set()
    assert await asyncio.gather(*slow) == names


@pytest.mark.parametrize(
    "table",
    ["|a|b|\n|-|-|\n" + "|1|2|\n" * 400_000, "|a" * 300 + "\n" + "|-" * 300 + "\n|1" * 200],
    ids=["long", "wide"],
)
def test_a_large_markdown_table_is_read_in_a_child(table, monkeypatch):
    monkeypatch.setattr(RawDocument, "read", lambda document: pytest.fail("it was read in this process"))
    assert served(table, "text/markdown", extract_mode="text").text.startswith("a | ")


def test_a_frozen_application_is_not_launched_again(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(pool._Pool, "ask", lambda *arguments: pytest.fail("a child was asked for"))
    assert "frozen application" in served(plain_pdf("one"), PDF).message
    assert served("**a**\n\n" * 9_000, "text/markdown", extract_mode="text").text.startswith("a\n\na")


PROGRAM = """
import os, sys, threading, time
from openclaw_tools.extraction.documents import pool
from tests.support.fetching import served
from tests.support.pdfs import plain_pdf

def read(*pages):
    return served(plain_pdf(*pages), "application/pdf").text

def report():
    print(*(child.pid for child in pool._pool.children), flush=True)
"""


def run(program, before=""):
    code = before + PROGRAM + textwrap.dedent(program)
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", code]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment, check=False)
    assert not ended.stderr
    return ended.stdout.split()


# The fork lives until the child has gone, and fails if that takes too long.
OUTLIVED_BY_A_FORK = """
import warnings
from tests.fetch.test_children import eventually, is_alive
warnings.simplefilter("ignore", DeprecationWarning)
(child,) = pool._pool.children
if os.fork():
    os.kill(os.getpid(), 9)
assert eventually(lambda: not is_alive(child.pid))
"""


@pytest.mark.parametrize(
    "ending", ["sys.exit()", "os.kill(os.getpid(), 9)", OUTLIVED_BY_A_FORK], ids=["exit", "kill", "fork"]
)
def test_children_end_with_the_program(ending):
    (pid,) = run(f"read('one'); report()\n{ending}")
    assert eventually(lambda: not is_alive(pid))


def test_a_fork_has_children_of_its_own():
    parents, forks, parents_again = run("""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        read("one"); report()
        if os.fork() == 0:
            assert read("two") == "two"
            report(); sys.exit()
        os.wait()
        assert read("three") == "three"
        report()
    """)
    assert parents == parents_again != forks


@pytest.mark.parametrize("is_patched_first", [True, False])
def test_gevent(is_patched_first):
    pytest.importorskip("gevent")
    patch = "from gevent import monkey; monkey.patch_all(ssl=False)\n"
    program = """
import gevent
from tests.support.pdfs import inflating_pdf
jobs = [gevent.spawn(read, word) for word in ("one", "two", "three")]
print(*(job.get() for job in jobs), "memory" in served(inflating_pdf(), "application/pdf").message)
"""
    output = run(program, patch) if is_patched_first else run(patch + program)
    assert output == ["one", "two", "three", "True"]
