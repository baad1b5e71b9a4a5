"""Mixed calls from threads and event loops, against a loopback server that spoils one reply in ten.

    python -X dev -m benchmarks.soak [CALLS]

The calls are searches, with and without `fetch_pages`, and fetches of pages and PDFs from thousands of
hosts, with and without `query`. Some names take 10 s to look up, and one of the two keys is revoked.
Half of the calls go through a client of their own from `using`, with a key, a sign-in, a budget and a hook.

Fails unless every call gives a closed shape by its deadline, the calls that nothing spoils succeed, and
memory, files, threads and child processes stay flat. Linux only: it reads /proc.
"""

import asyncio
import json
import os
import random
import socket
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

from benchmarks import clients, server
from openclaw_tools import Budget, WebClient
from tests.support.pdfs import plain_pdf

DEADLINE_S = 2.0
SLACK_S = 0.3
SLOW_LOOKUP_S = 10
MIN_SUCCESS = 0.99
ROUNDS = 10
THREADS, LOOPS, TASKS = 8, 2, 32
HOSTS = 5000
USERS = 2000
KINDS = {"search": 580, "read": 40, "revoked": 50, "page": 200, "query": 110, "pdf": 5, "slow lookup": 15}
FAULTS = ["429", "500", "reset", "html", "echo401"] * 20 + ["stall", "drip"] * 5 + ["huge", "gzip"]
REVOKED_KEY = "tvly-revoked-0123456789"
COOKIE = "session=signed-in"

tenant_key = ContextVar("tenant_key")


class Call(NamedTuple):
    kind: str
    method: str
    argument: str
    options: dict
    spoiled: bool


def plan(number, port):
    """One subject in ten is a repeat, so the cache takes part and the two keys ask for the same."""
    pick = random.Random(number)
    kind = pick.choices(list(KINDS), list(KINDS.values()))[0]
    fault = f"{pick.choice(['once', 'fault'])}:{pick.choice(FAULTS)}-" if pick.random() < 0.1 else ""
    topic = pick.randrange(20) if pick.random() < 0.1 else number
    subject, site = f"{fault}{topic}", f"{topic % HOSTS}.site.test:{port}/page"
    method, argument, options = {
        "search": ("search", subject, {}),
        "revoked": ("search", subject, {}),
        "read": ("search", f"{subject} local statement", {"fetch_pages": True}),
        "page": ("fetch", f"https://host{site}/page.html?{subject}", {}),
        "query": ("fetch", f"https://host{site}/page.html?{subject}", {"query": "assert statement"}),
        "pdf": ("fetch", f"https://host{site}/paper.pdf?{subject}", {}),
        "slow lookup": ("fetch", f"https://slow{site}/page.html?{subject}", {}),
    }[kind]
    return Call(kind, method, argument, options, bool(fault) or kind in ("revoked", "slow lookup"))


def look_up(host, port, *args, **options):
    """Stands in for the system's resolver: every name is this machine."""
    time.sleep(SLOW_LOOKUP_S if host.startswith("slow") else 0)
    return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]


class Soak:
    def __init__(self, url):
        self.web = WebClient(
            "tavily",
            api_key=tenant_key.get,
            base_url=url,
            timeout=DEADLINE_S,
            config={"tools": {"web": {"fetch": {"ssrfPolicy": {"dangerouslyAllowPrivateNetwork": True}}}}},
        )
        self.port, self.lock = url.rpartition(":")[2], threading.Lock()
        self.outcomes, self.unspoiled, self.slowest = defaultdict(Counter), Counter(), Counter()
        self.held = WeakSet()  # the clients from `using` that are still alive

    def begin(self, number, prefix=""):
        """A call's plan, and its output or, with the prefix "a", its coroutine."""
        call = plan(number, self.port)
        tenant_key.set(REVOKED_KEY if call.kind == "revoked" else clients.KEY)
        web = self.users_client(number // 2 % USERS, call) if number % 2 else self.web
        return call, getattr(web, prefix + call.method)(call.argument, **call.options)

    def users_client(self, user, call):
        mine = self.web.using(
            api_key=REVOKED_KEY if call.kind == "revoked" else f"{clients.KEY}-{user}",
            site_headers={"*.site.test": {"Cookie": f"{COOKIE}-{user}"}},
            budget=Budget(requests=10_000, name=f"user {user}" if user % 2 else None, per=60),
            on_event=[].append,
        )
        with self.lock:
            self.held.add(mine)
        return mine

    def check(self, call, output, started):
        took, outcome = time.monotonic() - started, getattr(output, "reason", output.kind)
        shown = json.dumps(output.to_dict()) + output.to_text()
        assert not any(secret in shown for secret in (clients.KEY, REVOKED_KEY, COOKIE))
        assert call.spoiled or outcome != "auth", "one key's refusal reached the other"
        with self.lock:
            self.outcomes[call.kind][outcome] += 1
            self.slowest[call.kind] = max(self.slowest[call.kind], took)
            if not call.spoiled:
                self.unspoiled["failed" if output.kind == "error" else "succeeded"] += 1

    def from_a_thread(self, numbers):
        for number in numbers:
            started = time.monotonic()
            self.check(*self.begin(number), started)

    async def from_a_loop(self, numbers):
        async def lane():
            for number in numbers:
                if number % 50 == 0:
                    abandoned = asyncio.ensure_future(self.begin(number, "a")[1])
                    asyncio.get_running_loop().call_later(number % 3 / 1000, abandoned.cancel)
                started = time.monotonic()
                call, output = self.begin(number, "a")
                self.check(call, await output, started)

        await asyncio.gather(*(lane() for _ in range(TASKS)))

    def round(self, numbers):
        """Make the calls, and return the most that the process held meanwhile."""
        peak = Counter(footprint())
        with ThreadPoolExecutor(THREADS + LOOPS) as pool:
            runs = [pool.submit(self.from_a_thread, numbers) for _ in range(THREADS)]
            runs += [pool.submit(asyncio.run, self.from_a_loop(numbers)) for _ in range(LOOPS)]
            while not all(run.done() for run in runs):
                time.sleep(0.5)
                peak |= Counter(footprint())
        for run in runs:
            run.result()
        return peak


def footprint():
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    threads, children = list(Path("/proc/self/task").iterdir()), 0
    for thread in threads:
        with suppress(OSError):  # it has just ended
            children += len((thread / "children").read_text().split())
    return {
        "MB": resident_pages * os.sysconf("SC_PAGE_SIZE") // 2**20,
        "files": len(list(Path("/proc/self/fd").iterdir())),
        "threads": len(threads),
        "children": children,
    }


def main(calls=50_000):
    with tempfile.TemporaryDirectory() as folder, server.started(folder) as remote:
        Path(folder, "page.html").write_text(f"<title>Page</title><p>{server.PROSE[:8000]}")
        Path(folder, "paper.pdf").write_bytes(plain_pdf(*(f"Page {n} of a paper." for n in range(20))))
        os.environ["SSL_CERT_FILE"] = remote.bundle
        socket.getaddrinfo = look_up
        soak, size, peaks = Soak(remote.url), calls // ROUNDS, []
        for start in range(0, calls, size):
            peaks.append(soak.round(iter(range(start, start + size))))
            held = {name: peaks[-1][name] for name in footprint()}
            print(
                f"{start + size:>7,} calls", held, f"slowest {max(soak.slowest.values()):.2f} s", flush=True
            )
    for kind in KINDS:
        print(f"{kind:>12}: slowest {soak.slowest[kind]:.2f} s of {DEADLINE_S} s", dict(soak.outcomes[kind]))
    print("   unspoiled:", dict(soak.unspoiled))

    early, last = peaks[: ROUNDS // 2], peaks[-1]
    assert sum(outcomes.total() for outcomes in soak.outcomes.values()) == calls
    assert not soak.held
    assert max(soak.slowest.values()) < DEADLINE_S + SLACK_S
    assert soak.unspoiled["succeeded"] >= MIN_SUCCESS * soak.unspoiled.total()
    assert all(last[name] <= 1.25 * max(then[name] for then in early) + 4 for name in last)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
