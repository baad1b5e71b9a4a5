"""Time every interface beside the peers, on loopback, and print Markdown tables.

    python -m benchmarks.run [PART ...] [--rounds N] [--only "NAME;..."]

With no part named, the main ones run for one round each. Several need the saved pages in
OPENCLAW_TOOLS_CORPUS, and those with PDFs some manuals under /usr/share/doc.
Each client has a process of its own, the clients take turns within a round, and medians are shown.
"""

import argparse
import gzip
import io
import itertools
import json
import os
import pydoc
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks import clients, features, readers, server
from tests.support.servers import free_port, running

RTT = 40
# column: figure, round trip in ms, mode, concurrency, calls, query
SEARCHES = {
    "200 async, calls/s": ("per_s", RTT, "async", 200, 2000, "small {n}"),
    "32 threads, calls/s": ("per_s", RTT, "sync", 32, 256, "small {n}"),
    "200 async, large replies, calls/s": ("per_s", RTT, "async", 200, 1000, "large {n}"),
    "Sequential latency, ms": ("latency_ms", RTT, "sync", 1, 8, "small {n}"),
    "CPU a call, sync, ms": ("cpu_ms", 0, "sync", 1, 100, "small {n}"),
    "CPU a call, async, ms": ("cpu_ms", 0, "async", 1, 100, "small {n}"),
    "CPU a large call, sync, ms": ("cpu_ms", 0, "sync", 1, 60, "large {n}"),
    "Requests for 100 identical calls": ("requests", RTT, "async", 100, 100, "same"),
}


class Bench:
    def __init__(self, remote, folder, rounds, only):
        self.remote, self.folder, self.rounds, self.only = remote, folder, rounds, only
        self.tags = itertools.count()
        self.samples = defaultdict(lambda: defaultdict(list))
        self.env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        for name in ("SSL_CERT_DIR", "PYTHONDONTWRITEBYTECODE"):
            self.env.pop(name, None)
        self.env.update(
            SSL_CERT_FILE=remote.bundle,
            REQUESTS_CA_BUNDLE=remote.bundle,
            LITELLM_LOCAL_MODEL_COST_MAP="True",
            USER_AGENT="benchmark",
            LANGSMITH_TRACING="false",
            OPENCLAW_HOME=str(folder),
            BENCH_SQLITE=str(folder / "cache.db"),
        )

    def reading(self):
        pages, pick = self.real_pages(), random.Random(0)
        cases = [pick.sample(pages, 5) for _ in range(20)]

        def queries(cases, hanging=False):
            for hits in cases:
                tag = next(self.tags)  # new hosts and addresses, so that no connection or page is reused
                rows = [
                    (self.on_site(url, f"{tag}-{n}"), title, title) for n, (url, title) in enumerate(hits)
                ]
                if hanging:
                    rows[2] = (f"{rows[2][0]}?fault:stall", *rows[2][1:])
                # Punctuation makes the query new. A number would be a name that no page has.
                mark = f"{tag:b}".replace("0", ",").replace("1", ";")
                server.publish_hits(self.folder, query := f"{hits[tag % 5][1]} {mark}".strip(), rows)
                yield query

        self.remote.reset(RTT)
        with self.workers(readers.SEARCH_AND_READ) as workers:
            for name in self.turns(workers):
                workers[name]("load", [*queries(cases[:2])], "async", 1)
                measured = workers[name]("load", [*queries(cases)], "async", 1)
                hung = workers[name]("load", [*queries(cases[:2], hanging=True)], "async", 1)
                self.samples[name]["Wall time, ms"].append(1000 / measured["per_s"])
                self.samples[name]["CPU, ms"].append(measured["cpu_ms"])
                self.samples[name]["Slowest call when one hit hangs, s"].append(hung["slowest_s"])

    def many(self):
        pages = self.real_pages()
        self.remote.reset(RTT)
        for name in self.turns(readers.MANY_PAGES):
            with self.worker(name) as ask:
                for batch, size in enumerate((250, 1000, 1000)):
                    tag, cycle = next(self.tags), itertools.cycle(pages)
                    urls = [f"{self.on_site(next(cycle)[0], f'{tag}-{n % 100}')}?{n}" for n in range(size)]
                    measured = ask("many", urls, allowed_failures=size // 10)
                    if batch:  # the first only warms up
                        self.samples[name][f"Peak MB after batch {batch}"].append(measured["peak_mb"])
            self.samples[name]["Pages/s"].append(measured["per_s"])
            self.samples[name]["Pages with no text"].append(measured["failed"])

    def pdfs(self):
        urls = [self.publish(f"{n}.pdf", body) for n, body in enumerate(small_pdfs(50))]
        self.remote.reset()
        for name in self.turns(readers.PDFS if urls else ()):
            with self.worker(name) as ask:
                for label, mode, width in [("First", "sync", 1), ("Next", "sync", 1), ("Next", "async", 16)]:
                    measured = ask(
                        "load", [f"{url}?{next(self.tags)}" for url in urls], mode, width, allowed_failures=2
                    )
                    self.samples[name][f"{label} 50 PDFs, {mode}, a second"].append(measured["per_s"])

    def real_pages(self):
        """The address and the title of each saved page that is in UTF-8, as the server says they are."""
        pages = []
        for file in sorted(Path(os.environ["OPENCLAW_TOOLS_CORPUS"], "pages-wide/html").glob("*.gz")):
            html = gzip.decompress(file.read_bytes()).decode(errors="replace")
            if "\ufffd" not in html and (title := re.search(r"<title[^>]*>([^<]{10,200})", html)):
                pages.append((self.publish(file.stem, html.encode()), " ".join(title[1].split())))
        return pages

    def on_site(self, url, site):
        return url.replace("127.0.0.1", f"s{site}.site.test")

    def search(self):
        with self.workers(clients.OURS | clients.PEERS) as workers:
            for column, (figure, rtt, mode, concurrency, calls, query) in SEARCHES.items():
                for name in self.turns(workers):
                    self.remote.reset(rtt)
                    workers[name](
                        "load", self.inputs("small {n}", concurrency), mode, concurrency
                    )  # warm the pool
                    self.remote.reset(rtt)
                    measured = workers[name]("load", self.inputs(query, calls), mode, concurrency)
                    self.samples[name][column].append((measured | self.remote.reset())[figure])

    def cold(self):
        for name in self.turns([*list(clients.OURS)[:3], *clients.PEERS]):
            with self.worker(name) as ask:
                self.remote.reset()
                self.samples[name]["Import and first search, CPU s"].append(
                    ask("load", ["first"], "sync", 1)["process_cpu_s"]
                )
                ask("load", ["first async"], "async", 1)
                self.remote.reset(RTT)
                burst = ask("load", self.inputs("small {n}", 200), "async", 200)
                self.samples[name]["Burst of 200 on a cold pool, calls/s"].append(burst["per_s"])

    def stores(self):
        port = free_port()
        self.env["BENCH_REDIS"] = f"redis://127.0.0.1:{port}"
        command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
        self.remote.reset()
        with running(command, port), self.workers(clients.STORES) as workers:
            for name, mode in itertools.product(self.turns(workers), ("sync", "async")):
                queries = self.inputs("small {n}", 300)
                for outcome in ("Miss", "Hit"):
                    measured = workers[name]("load", queries, mode, 1)
                    self.samples[name][f"{outcome}, {mode}, CPU ms"].append(measured["cpu_ms"])

    def batch(self):
        for size in self.turns(["1000", "10000"]):
            with self.worker("WebClient") as ask:
                ask("batch", 64)
                self.remote.reset(RTT)
                measured = ask("batch", int(size))
            for column, figure in {
                "Queries/s": "per_s",
                "CPU a query, ms": "cpu_ms",
                "Peak MB": "peak_mb",
            }.items():
                self.samples[f"search_many, {size} queries"][column].append(measured[figure])

    def fetch(self):
        pages = {
            "Small page": [self.module_page(*SMALL)] * 40,
            "Large page": [self.module_page(*LARGE)] * 2,
        }
        if corpus := os.environ.get("OPENCLAW_TOOLS_CORPUS"):
            files = sorted(Path(corpus, "pages/html").glob("*.gz"))
            pages["120 real pages"] = [
                self.publish(file.stem, gzip.decompress(file.read_bytes())) for file in files
            ]
        self.remote.reset()
        with self.workers(clients.FETCHERS) as workers:
            for name in workers:
                workers[name](
                    "load", [f"{url}?{next(self.tags)}" for url in pages["Small page"]], "async", 16
                )
                workers[name]("load", pages["Small page"][:1], "sync", 1)
            for (label, urls), (mode, width) in itertools.product(
                pages.items(), [("sync", 1), ("async", 16)]
            ):
                for name in self.turns(workers):
                    fresh = [f"{url}?{next(self.tags)}" for url in urls]
                    measured = workers[name]("load", fresh, mode, width, allowed_failures=len(urls) // 30)
                    self.samples[name][f"{label}, {mode}, pages/s"].append(measured["per_s"])

    def features(self):
        cases = {}  # the arguments of each call, and how many such calls are timed
        for size, modules, rows, pdf_pages, calls in [
            ("small", SMALL, 20, 3, 40),
            ("large", LARGE, 5000, 100, 3),
        ]:
            page = self.module_page(*modules)
            kinds = {
                "Page": {"url": page},
                "Full": {"url": page, "extract_mode": "full"},
                "Query": {"url": page, "query": "how to insert an item"},
                "Absent query": {"url": page, "query": "zebra crossing"},
                "Table": {"url": self.publish(f"{size}-table", features.table_page(rows))},
                "Sheet": {"url": self.publish(f"{size}.xlsx", features.workbook(rows))},
            }
            for pdf in small_pdfs(1, pdf_pages):
                kinds["PDF"] = {"url": self.publish(f"{size}.pdf", pdf)}
            cases |= {f"{kind}, {size}": (arguments, calls) for kind, arguments in kinds.items()}

        def fresh(arguments, calls):
            return [{**arguments, "url": f"{arguments['url']}?{next(self.tags)}"} for _ in range(calls)]

        self.remote.reset()
        with self.workers(features.INTERFACES) as workers:
            for ask in workers.values():
                ask("load", [fresh(arguments, 1)[0] for arguments, _ in cases.values()], "sync", 1)
            for (case, (arguments, calls)), name in itertools.product(cases.items(), self.turns(workers)):
                measured = workers[name](
                    "load", fresh(arguments, 1 if name == "Command" else calls), "sync", 1
                )
                self.samples[case][name].append(measured["cpu_ms"])

    def command(self):
        program = shutil.which("openclaw-tools", path=Path(sys.executable).parent)
        env = self.env | {"TAVILY_API_KEY": clients.KEY, "TAVILY_BASE_URL": self.remote.url}
        self.remote.reset()
        for arguments in self.turns(["--help", "search pooling", "providers"]):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([program, *arguments.split()], env=env, check=True, stdout=subprocess.DEVNULL)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            self.samples[f"openclaw-tools {arguments}"]["CPU s"].append(sum(after[:2]) - sum(before[:2]))

    def inputs(self, template, count):
        tag = next(self.tags)
        return [f"{template.format(n=n)} {tag}" for n in range(count)]

    def turns(self, names):
        names = self.chosen(names)
        return [name for turn in range(self.rounds) for name in names[:: -1 if turn % 2 else 1]]

    def chosen(self, names):
        return [name for name in names if not self.only or name in self.only]

    def module_page(self, *modules):
        body = "".join(pydoc.html.document(pydoc.locate(module)) for module in modules)
        return self.publish(f"{modules[0]}.html", pydoc.html.page(modules[0], body).encode())

    def publish(self, name, body):
        (self.folder / name).write_bytes(body)
        return f"{self.remote.url}/page/{name}"

    @contextmanager
    def worker(self, name):
        command = [sys.executable, "-m", "benchmarks.worker", name, self.remote.url]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=self.env
        ) as child:

            def ask(*message, allowed_failures=0):
                print(json.dumps(message), file=child.stdin, flush=True)
                measured = json.loads(child.stdout.readline())
                if measured["failed"] > allowed_failures:
                    raise SystemExit(
                        f"{name}: {measured['failed']} calls failed, so the figures would mislead"
                    )
                return measured

            yield ask

    @contextmanager
    def workers(self, names):
        with ExitStack() as stack:
            yield {name: stack.enter_context(self.worker(name)) for name in self.chosen(names)}

    def report(self):
        medians = {
            name: {column: statistics.median(runs) for column, runs in row.items()}
            for name, row in self.samples.items()
        }
        if not medians:
            return {}
        columns = list(next(iter(medians.values())))
        print("| | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
        for name, row in medians.items():
            print(
                f"| {name} | "
                + " | ".join(f"{v:,.0f}" if v >= 100 else f"{v:.3g}" for v in row.values())
                + " |"
            )
        print(flush=True)
        return medians


def small_pdfs(count, pages=3):
    """A few consecutive pages each, taken in turn from the PDF manuals that are installed."""
    import pypdfium2

    def parts(file):
        whole = pypdfium2.PdfDocument(gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file)
        for first in range(0, len(whole) - pages + 1, pages):
            part = pypdfium2.PdfDocument.new()
            part.import_pages(whole, list(range(first, first + pages)))
            part.save(saved := io.BytesIO())
            yield saved.getvalue()

    manuals = sorted(
        file for ending in ("pdf", "pdf.gz") for file in Path("/usr/share/doc").glob(f"*/*.{ending}")
    )
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*map(parts, manuals)))
    return list(itertools.islice(filter(None, in_turn), count))


SMALL = ("bisect", "heapq")
LARGE = ("decimal", "argparse", "typing", "tarfile", "logging")
TIMED = ["search", "reading", "many", "fetch", "pdfs", "features", "cold", "command", "stores", "batch"]
QUICK = ["search", "reading", "many", "fetch", "pdfs", "command"]
# The parts that are modules of their own, with their arguments.
MODULES = {"tokens": [], "sites": [], "browser": ["--peers", ".venv-crawl4ai/bin/python"]}
CORPUS_MODULES = {"turns": [], "evidence": ["questions"], "extraction": [], "documents": [], "claims": []}
ROUNDS = 5


def time_part(part, rounds, only):
    with tempfile.TemporaryDirectory() as folder, server.started(folder) as remote:
        bench = Bench(remote, Path(folder), rounds, only)
        getattr(bench, part)()
        return bench.report()


def main():
    modules = MODULES | CORPUS_MODULES
    every_part = [*TIMED, *modules]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all, {', '.join(every_part)}")
    parser.add_argument("--rounds", type=int, help=f"{ROUNDS} if a part is named, and else 1")
    parser.add_argument("--only", type=lambda names: names.split(";"), help="the clients to run")
    parser.add_argument("--chart", type=Path, help="draw the search throughput to this SVG file")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"all", *every_part}:
        parser.error(f"There is no part {unknown.pop()}. Choose from all, {', '.join(every_part)}.")
    rounds = arguments.rounds or (ROUNDS if arguments.parts else 1)
    for part in every_part if "all" in arguments.parts else arguments.parts or QUICK:
        print(f"## {part}\n", flush=True)
        if part in ("reading", "many", *CORPUS_MODULES) and not os.environ.get("OPENCLAW_TOOLS_CORPUS"):
            print("Left out, since OPENCLAW_TOOLS_CORPUS is not set.\n")
        elif part in modules:
            subprocess.run([sys.executable, "-m", f"benchmarks.{part}", *modules[part]], check=True)
        else:
            medians = time_part(part, rounds, arguments.only)
            if part == "search" and arguments.chart and rounds >= ROUNDS:
                from benchmarks.chart import draw

                draw(medians, list(SEARCHES)[:2], arguments.chart)


if __name__ == "__main__":
    main()
