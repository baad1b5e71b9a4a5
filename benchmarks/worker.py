"""One client in a process of its own. Reads a load from each line of stdin, and prints what it cost."""

import asyncio
import json
import os
import resource
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import clients, features, readers

MARK = "served on loopback"
READERS = readers.ALL | features.INTERFACES


def failed(result):
    if isinstance(result, Exception) or getattr(result, "is_error", False):
        return True
    return "error" in (getattr(result, "kind", None), getattr(result, "status", None))


def children():
    import psutil

    return psutil.Process().children(recursive=True)


def cpu_time():
    """With that of child processes, such as the MCP server or a command that has ended."""
    ended = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return time.process_time() + ended + sum(sum(child.cpu_times()[:4]) for child in children())


class Worker:
    def __init__(self, name, url):
        self.url, self.searches = url, name not in clients.FETCHERS | READERS
        self.call, self.acall = (clients.ALL | READERS)[name](url)
        self.cpu_time = cpu_time if name in READERS else time.process_time
        self.loop = asyncio.new_event_loop()

    def load(self, inputs, mode, concurrency):
        waiting, latencies, results = iter(inputs), [], []

        def lane(_=None):
            for value in waiting:
                started = time.perf_counter()
                results.append(self.call(value))
                latencies.append(time.perf_counter() - started)

        async def alane():
            for value in waiting:
                started = time.perf_counter()
                results.append(await self.acall(value))
                latencies.append(time.perf_counter() - started)

        async def alanes():
            await asyncio.gather(*(alane() for _ in range(concurrency)))

        cpu, wall = self.cpu_time(), time.perf_counter()
        if mode == "async":
            self.loop.run_until_complete(alanes())
        elif concurrency == 1:
            lane()
        else:
            with ThreadPoolExecutor(concurrency) as pool:
                list(pool.map(lane, range(concurrency)))
        wall = time.perf_counter() - wall
        if mode == "async":  # count the work that a client leaves to background tasks
            self.loop.run_until_complete(asyncio.sleep(0.005))
        return self.figures(results, self.cpu_time() - cpu, wall) | {
            "latency_ms": 1000 * statistics.median(latencies),
            "slowest_s": max(latencies),
        }

    def many(self, urls):
        cpu, wall = time.process_time(), time.perf_counter()
        results = self.loop.run_until_complete(self.acall(urls))
        figures = self.figures(urls, time.process_time() - cpu, time.perf_counter() - wall)
        return figures | {
            "failed": len(urls) - sum(bool(page) and not failed(page) for page in results),
            "peak_mb": figures["peak_mb"] + sum(child.memory_info().rss for child in children()) / 2**20,
        }

    def batch(self, size):
        cpu, wall = time.process_time(), time.perf_counter()
        results = clients.web(self.url).search_many((f"batch {n}" for n in range(size)), concurrency=64)
        return self.figures(results, time.process_time() - cpu, time.perf_counter() - wall)

    def figures(self, results, cpu, wall):
        total = time.process_time()
        return {
            "cpu_ms": 1000 * cpu / len(results),
            "per_s": len(results) / wall,
            "process_cpu_s": total,
            "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            "failed": sum(
                failed(result) or (self.searches and MARK not in str(result)) for result in results
            ),
        }


def main():
    answers, sys.stdout = sys.stdout, sys.stderr
    readers.resolve_sites_to_loopback()
    worker = Worker(*sys.argv[1:])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), file=answers, flush=True)
    readers.HELD_OPEN.close()
    os._exit(0)  # some peers leave threads behind


if __name__ == "__main__":
    main()
