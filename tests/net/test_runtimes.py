"""The hosts that the library runs in. Each case is a program of its own, since most change the process."""

import asyncio
import subprocess
import sys
import threading
from contextvars import ContextVar
from importlib.util import find_spec

import pytest

from openclaw_tools import WebClient
from openclaw_tools.host import loop
from openclaw_tools.host.workers import Workers
from tests.support.needs import unavailable
from tests.support.pdfs import plain_pdf

pytestmark = pytest.mark.slow

IMPORT = "import asyncio, os, subprocess, sys, threading, time\nfrom openclaw_tools import WebClient\n"
PATCH = "import gevent.monkey; gevent.monkey.patch_all()\n"
FIRST_CALL = "WebClient().search('first').raise_for_error()\n"
FORK = "if os.fork(): os._exit(os.waitstatus_to_exitcode(os.wait()[1]))\n"
GEVENT_ORDERS = {
    "patched first": PATCH + IMPORT,
    "imported first": IMPORT + PATCH,
    "preloaded and forked": IMPORT + FIRST_CALL + FORK + PATCH,
}
UNDER_GEVENT = pytest.mark.parametrize("prologue", GEVENT_ORDERS.values(), ids=list(GEVENT_ORDERS))


def printed(program, needs=None):
    if needs and not find_spec(needs):
        unavailable(f"needs {needs} (install it)")
    command = [sys.executable, "-W", "ignore", "-c", program]
    run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout.split()


GREENLETS = """
import gevent
web = WebClient(api_key=lambda: "key", provider="tavily")
print(web.search("alone").count)
print(asyncio._get_running_loop())  # Django refuses its ORM wherever there is one
print(asyncio.run(web.asearch("in asyncio.run")).count)

stalled = gevent.spawn(web.search, "fault:stall")
calls = [gevent.spawn(web.search, f"greenlet {n}") for n in range(200)]
print(sum(call.get().count for call in calls), stalled.ready())
stalled.kill()

from openclaw_tools.host import loop
print(loop.submit(asyncio.sleep(0.05, "submitted")).result())
"""


@pytest.mark.parametrize(
    "prologue", [*GEVENT_ORDERS.values(), IMPORT + FIRST_CALL + PATCH], ids=[*GEVENT_ORDERS, "called first"]
)
def test_gevent_keeps_its_thread_and_its_greenlets_run(tavily, prologue):
    assert printed(prologue + GREENLETS, needs="gevent") == ["5", "None", "5", "1000", "False", "submitted"]


CHILDREN = """
from openclaw_tools.host import loop
from openclaw_tools.host.workers import Workers
command = [sys.executable, "-c", "print('child'); exit(3)"]
subprocess.run(command, capture_output=True)  # from now on, the main hub reaps every child that it can

async def start_children():
    run = await Workers(1).run(lambda: subprocess.run(command, capture_output=True, timeout=30))
    print(run.stdout.decode(), run.returncode)
    child = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
    print((await child.communicate())[0].decode(), child.returncode)

loop.run_sync(start_children())
"""


@UNDER_GEVENT
def test_child_processes_start_from_our_threads_under_gevent(tavily, prologue):
    assert printed(prologue + CHILDREN, needs="gevent") == ["child", "3"] * 2


PDF = """
import gevent
web = WebClient(config={"tools": {"web": {"fetch": {"ssrfPolicy": {"allowedHostnames": ["localhost"]}}}}})
print(*(call.get().text.split()[-1] for call in [gevent.spawn(web.fetch, f"{url}?{n}") for n in range(3)]))
"""


@UNDER_GEVENT
def test_a_pdf_is_fetched_by_name_under_gevent(tavily, site, prologue):
    url = site.serve("/paper.pdf", plain_pdf("High tide"), type="application/pdf")
    program = f"{prologue}url = {url.replace('127.0.0.1', 'localhost')!r}{PDF}"
    assert printed(program, needs="gevent") == ["tide"] * 3


BLOCKED_WORKER = """
from openclaw_tools.host.workers import Workers
lock = gevent.monkey.get_original("_thread", "allocate_lock")()
lock.acquire()
job = Workers(1).submit(lock.acquire, timeout=20)
gevent.sleep(0.05)
lock.release()
print(job.result())
"""


@UNDER_GEVENT
def test_a_blocked_worker_holds_up_no_greenlet(tavily, prologue):
    assert printed(prologue + BLOCKED_WORKER, needs="gevent") == ["True"]


def test_certificates_are_still_checked_after_gevent_replaces_ssl(tavily):
    program = "del os.environ['SSL_CERT_FILE']\nweb = WebClient()\nweb.search('before')\n"
    program += PATCH + "print('certificate' in web.search('after').message)"
    assert printed(IMPORT + program, needs="gevent") == ["True"]


NESTED = """
import nest_asyncio
nest_asyncio.apply(asyncio.new_event_loop())
web = WebClient(timeout=1)
print(web.search("sync").count, asyncio.run(web.asearch("async")).count, web.search("fault:stall").reason)
"""


@pytest.mark.parametrize("before", ["", FIRST_CALL], ids=["applied first", "called first"])
def test_nest_asyncio(tavily, before):
    assert printed(IMPORT + before + NESTED, needs="nest_asyncio") == ["5", "5", "timeout"]


TRIO = """
import trio
web = WebClient()

async def main():
    print((await web.asearch("q")).count, len(await web.asearch_many(["a", "b"])))
    with trio.move_on_after(0.1) as scope:
        await web.asearch("fault:stall")
    print(scope.cancelled_caught)

trio.run(main)
"""


def test_trio(tavily):
    assert printed(IMPORT + TRIO, needs="trio") == ["5", "2", "True"]


EXITING = """
from openclaw_tools.host import loop

def leave():
    raise {error}

async def leave_in_a_task():
    async def inner():
        leave()

    await asyncio.create_task(inner())

async def leave_in_a_callback():
    asyncio.get_running_loop().call_soon(leave)

try:
    loop.run_sync(leave_in_a_task())
except {error}:
    print("raised")
loop.run_sync(leave_in_a_callback())
print(WebClient().search("q").count)
"""


@pytest.mark.parametrize("error", ["SystemExit", "KeyboardInterrupt"])
def test_an_exit_reaches_its_caller_and_the_loop_goes_on(tavily, error):
    assert printed(IMPORT + EXITING.format(error=error)) == ["raised", "5"]


FORK_WHILE_IMPORTING = """
import signal
from openclaw_tools.testing import Sandbox
importing = threading.Event()

class SlowImport:
    def find_spec(self, name, *args):
        if name == "{module}":
            sys.meta_path.remove(self)
            from importlib.util import find_spec
            spec = find_spec(name)
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (importing.set(), time.sleep(0.3), run(module))
            return spec

sys.meta_path.insert(0, SlowImport())
call = lambda: {call}.raise_for_error()
threading.Thread(target=call).start()
assert importing.wait(20)
if os.fork() == 0:
    signal.alarm(20)
    call()
    os._exit(0)
print(os.wait()[1])
"""


@pytest.mark.parametrize(
    ("module", "call"),
    [
        ("aiohttp", "WebClient().search('q')"),
        (
            "openclaw_tools.extraction.html",
            "WebClient(transport=Sandbox()).fetch('https://sandbox.example/python/lambda')",
        ),
    ],
    ids=["on the loop", "on a worker"],
)
def test_a_fork_during_the_first_calls_imports_leaves_a_working_child(tavily, module, call):
    assert printed(IMPORT + FORK_WHILE_IMPORTING.format(module=module, call=call)) == ["0"]


FORK_WITH_A_FULL_POOL = """
from openclaw_tools.host.workers import Workers
pool = Workers(1)
pool.submit(time.sleep, 30)
pool.submit(print, "queued in the parent", flush=True)
if os.fork() == 0:
    os._exit(pool.submit(int, "7").result(10))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def test_a_pool_starts_empty_in_a_forked_child():
    assert printed(IMPORT + FORK_WITH_A_FULL_POOL) == ["7"]


async def test_the_callers_context_reaches_the_loop_and_its_workers():
    tenant = ContextVar("tenant")

    async def read():
        return tenant.get(), await Workers(1).run(tenant.get)

    tenant.set("sync")
    assert loop.run_sync(read()) == ("sync", "sync")
    tenant.set("async")
    assert await loop.run_async(read()) == ("async", "async")
    tenant.set("submitted")
    assert loop.submit(read()).result(10) == ("submitted", "submitted")


def test_a_blocking_call_from_a_hook_is_refused(tavily, caplog):
    inner = WebClient()
    assert WebClient(on_event=lambda event: inner.search("inner")).search("outer").count == 5
    assert "would never return" in caplog.text


def test_cancelling_a_submitted_future_cancels_its_work():
    cancelled = threading.Event()

    async def work():
        try:
            await asyncio.sleep(30)
        finally:
            cancelled.set()

    assert loop.submit(work()).cancel()
    assert cancelled.wait(10)
