"""Time to content, CPU and memory for pages that need JavaScript, beside Crawl4AI and plain Playwright.

    python -m benchmarks.browser [--program chromium] [--peers PYTHON] [--rounds 5] [--pages 200]

`--peers` names the Python of an environment that has Crawl4AI. Each reader runs in a process of its own,
with the same browser program. docs/benchmarks.md has the figures.
"""

import argparse
import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from benchmarks import apps

Read = Callable[[str], Awaitable[str]]

TIMEOUT_S = 10
# The peers' browsers ask for nothing of their own, and reach only the loopback server.
FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"),
    *("--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]


@asynccontextmanager
async def ours(program: str) -> AsyncIterator[Read]:
    from openclaw_tools import WebClient

    async def read(url: str) -> str:
        return (await web.afetch(url)).to_text()

    async with WebClient(
        config={}, browser=program, private_hosts=["127.0.0.1"], cache_ttl=0, timeout=TIMEOUT_S
    ) as web:
        yield read


@asynccontextmanager
async def playwright(program: str) -> AsyncIterator[Read]:
    """A fresh context for each page, and the body's text once the network is idle."""
    from playwright.async_api import TimeoutError, async_playwright

    async def read(url: str) -> str:
        async with await browser.new_page() as page:
            with suppress(TimeoutError):
                await page.goto(url, wait_until="networkidle", timeout=1000 * TIMEOUT_S)
            return await page.inner_text("body")

    async with async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=program, args=FLAGS)
        yield read
        await browser.close()


@asynccontextmanager
async def crawl4ai(program: str, **settings: Any) -> AsyncIterator[Read]:
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
    from playwright.async_api import BrowserType

    launch = BrowserType.launch

    async def launch_ours(self: BrowserType, **options: Any) -> Any:  # it has no setting for the program
        options |= {"executable_path": program, "channel": None, "args": [*options["args"], *FLAGS]}
        return await launch(self, **options)

    async def read(url: str) -> str:
        return str((await crawler.arun(url, config)).markdown)

    config = CrawlerRunConfig(
        cache_mode=CacheMode.BYPASS, page_timeout=1000 * TIMEOUT_S, verbose=False, **settings
    )
    with patch.object(BrowserType, "launch", launch_ours):
        async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
            yield read


READERS = {
    "openclaw-tools": ours,
    "Playwright, networkidle": playwright,
    "Crawl4AI, default": crawl4ai,
    "Crawl4AI, networkidle": partial(crawl4ai, wait_until="networkidle"),
}


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def total(measure: Callable[[psutil.Process], float]) -> float:
    amounts = []
    for process in family():
        with suppress(psutil.Error):
            amounts.append(measure(process))
    return sum(amounts)


def cpu_seconds() -> float:
    return total(lambda process: sum(process.cpu_times()[:4]))  # with the children that have ended


def megabytes() -> float:
    """Shared pages are divided among the processes that map them, where the system can say."""
    return total(lambda process: getattr(memory := process.memory_full_info(), "pss", memory.uss)) / 1e6


async def compare(reader: str, program: str, site: str, rounds: int) -> dict[str, Any]:
    seconds: dict[str, list[float]] = {name: [] for name in apps.APPS}
    found = dict.fromkeys(apps.APPS, 0)
    memory = []
    async with READERS[reader](program) as read:
        await read(site + apps.APPS["Vite React"].path)  # the start is not timed
        cpu = -cpu_seconds()
        for name, app in [*apps.APPS.items()] * rounds:
            began = time.perf_counter()
            found[name] += app.fact in " ".join((await read(site + app.path)).split())
            seconds[name].append(time.perf_counter() - began)
            measuring = time.process_time()
            memory.append(megabytes())
            cpu -= time.process_time() - measuring
        cpu += cpu_seconds()
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    return {"seconds": medians, "found": found, "cpu": cpu / len(memory), "memory": statistics.median(memory)}


async def soak(program: str, site: str, pages: int) -> None:
    early = list(islice(cycle(app for app in apps.APPS.values() if app.is_early), pages))
    step, misses, seen = max(1, pages // 5), 0, set()
    async with ours(program) as read:
        for start in range(0, pages, step):
            batch = early[start : start + step]
            for app in batch:
                misses += app.fact not in await read(site + app.path)
                seen.update(family()[1:])
            await asyncio.sleep(1)  # for the last page to close
            print(f"after {start + len(batch)} pages: {megabytes():.0f} MB in {len(family())} processes")
    _, alive = psutil.wait_procs(seen, timeout=2)
    stray = [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    print(f"{misses} misses, and {len(stray)} processes left after close")


def report(results: dict[str, dict[str, Any]], rounds: int) -> None:
    def row(label: str, cell: Callable[[dict[str, Any]], str]) -> None:
        print(f"| {label} | {' | '.join(map(cell, results.values()))} |")

    def timing(name: str, result: dict[str, Any]) -> str:
        misses = rounds - result["found"][name]
        return f"{result['seconds'][name]:.2f} s" + (f", missed {misses}" if misses else "")

    print(f"| | {' | '.join(results)} |\n|---|{'--:|' * len(results)}")
    for name in apps.APPS:
        row(name, partial(timing, name))
    row("Facts found", lambda result: f"{sum(result['found'].values())} of {rounds * len(apps.APPS)}")
    row("CPU a page", lambda result: f"{result['cpu']:.2f} s")
    row("Memory", lambda result: f"{result['memory']:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=shutil.which("chromium-headless-shell") or "chromium")
    parser.add_argument("--peers")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--worker", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    program = shutil.which(options.program) or sys.exit(f"{options.program} is not installed.")
    if options.worker:
        reader, site = options.worker
        print(json.dumps(asyncio.run(compare(reader, program, site, options.rounds))))
        return

    with tempfile.TemporaryDirectory() as folder, apps.served(apps.build(Path(folder))) as site:
        environment = {
            **os.environ,
            "CRAWL4_AI_BASE_DIRECTORY": folder,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        results = {}
        for reader in READERS:
            if python := options.peers if reader.startswith("Crawl4AI") else sys.executable:
                arguments = ["--program", program, "--rounds", str(options.rounds), "--worker", reader, site]
                output = subprocess.check_output([python, "-m", __spec__.name, *arguments], env=environment)
                results[reader] = json.loads(output.splitlines()[-1])
        report(results, options.rounds)
        if options.pages:
            asyncio.run(soak(program, site, options.pages))


if __name__ == "__main__":
    main()
