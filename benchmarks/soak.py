"""Mixed calls from threads and event loops, against a loopback server that spoils one reply in ten.

    python -X dev -m benchmarks.soak [CALLS]

Fails unless every call gives a closed shape by its deadline, and memory, sockets and threads stay flat.
Linux only: it reads /proc.
"""

import asyncio
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import clients, server
from openclaw_tools import WebClient

DEADLINE_S = 1.0
SLACK_S = 1.0  # for a busy machine, since 72 callers share one GIL
ROUNDS = 10
THREADS, LOOPS, TASKS = 8, 2, 32
FAULTS = ["429", "500", "reset", "html", "echo401"] * 20 + ["stall", "drip"] * 5 + ["huge", "gzip"]


class Soak:
    def __init__(self, url):
        fetch = {"ssrfPolicy": {"allowedHostnames": ["127.0.0.1"]}}
        self.web = WebClient(
            "tavily",
            api_key=clients.KEY,
            base_url=url,
            timeout=DEADLINE_S,
            config={"tools": {"web": {"fetch": fetch}}},
        )
        self.url, self.outcomes, self.slowest, self.lock = url, Counter(), 0.0, threading.Lock()

    def call(self, number):
        """A method's name and its argument. One subject in ten is a repeat, so the cache takes part."""
        pick = random.Random(number)
        fault = f"{pick.choice(['once', 'fault'])}:{pick.choice(FAULTS)}-" if pick.random() < 0.1 else ""
        subject = f"{fault}{pick.randrange(20) if pick.random() < 0.1 else number}"
        return (
            ("fetch", f"{self.url}/page/page.html?{subject}") if pick.random() < 0.3 else ("search", subject)
        )

    def check(self, output, started):
        took = time.monotonic() - started
        assert clients.KEY not in json.dumps(output.to_dict()) + output.to_text()
        with self.lock:
            self.outcomes[getattr(output, "reason", output.kind)] += 1
            self.slowest = max(self.slowest, took)

    def from_a_thread(self, numbers):
        for method, argument in map(self.call, numbers):
            started = time.monotonic()
            self.check(getattr(self.web, method)(argument), started)

    async def from_a_loop(self, numbers):
        async def lane():
            for number in numbers:
                (method, argument), started = self.call(number), time.monotonic()
                if number % 50 == 0:
                    abandoned = asyncio.ensure_future(getattr(self.web, f"a{method}")(argument))
                    asyncio.get_running_loop().call_later(number % 3 / 1000, abandoned.cancel)
                self.check(await getattr(self.web, f"a{method}")(argument), started)

        await asyncio.gather(*(lane() for _ in range(TASKS)))

    def round(self, numbers):
        with ThreadPoolExecutor(THREADS + LOOPS) as pool:
            runs = [pool.submit(self.from_a_thread, numbers) for _ in range(THREADS)]
            runs += [pool.submit(asyncio.run, self.from_a_loop(numbers)) for _ in range(LOOPS)]
        for run in runs:
            run.result()


def footprint():
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "MB": resident_pages * os.sysconf("SC_PAGE_SIZE") // 2**20,
        "files": len(list(Path("/proc/self/fd").iterdir())),
        "threads": threading.active_count(),
    }


def main(calls=50_000):
    with tempfile.TemporaryDirectory() as folder, server.started(folder) as remote:
        Path(folder, "page.html").write_text(f"<title>Page</title><p>{server.PROSE[:8000]}")
        os.environ["SSL_CERT_FILE"] = remote.bundle
        soak, size, footprints = Soak(remote.url), calls // ROUNDS, []
        for start in range(0, calls, size):
            soak.round(iter(range(start, start + size)))
            footprints.append(footprint())
            print(f"{start + size:>7,} calls", footprints[-1], flush=True)
    print(dict(soak.outcomes), f"slowest {soak.slowest:.2f} s of a {DEADLINE_S} s deadline")

    early, last = footprints[: ROUNDS // 2], footprints[-1]
    assert soak.outcomes.total() == calls
    assert soak.slowest < DEADLINE_S + SLACK_S
    assert all(last[name] <= 1.25 * max(then[name] for then in early) + 4 for name in last)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
