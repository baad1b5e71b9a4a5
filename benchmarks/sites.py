"""Crawling and searching Debian's manuals, beside Scrapy. docs/benchmarks.md has the method."""

import argparse
import csv
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.manuals import POSTGRESQL, PYTHON, TENFOLD, Server, served
from openclaw_tools import SiteSearch, WebClient

MANUALS = {"postgresql": POSTGRESQL, "python": PYTHON, "tenfold": TENFOLD}
QUESTIONS = Path(__file__).with_name("site_questions.tsv")


class Run(NamedTuple):
    """The figures of one crawl."""

    found: str
    duplicates: int
    forbidden: int
    pages_a_cpu_second: float
    peak_mb: int
    bytes_sent: int


def crawl(server: Server, crawler: str, file: Path, python: str = sys.executable) -> Run:
    server.asked.clear()
    server.sent.clear()
    command = [python, "-W", "ignore", "-m", "benchmarks.crawlers", crawler, f"{server.url}/", str(file)]
    run, manual = json.loads(subprocess.check_output(command)), server.manual
    paths = [re.sub("/$", "/index.html", url.removeprefix(server.url)) for url in run["urls"]]
    allowed = {path for path in manual.paths() if not path.startswith(manual.forbidden)}
    return Run(
        f"{len(allowed.intersection(paths))} of {len(allowed)}",
        len(paths) - len(set(paths)),
        sum(path.startswith(manual.forbidden) for path in server.asked),
        round(len(paths) / run["cpu_s"], 1),
        round(run["peak_mb"]),
        sum(server.sent),
    )


def embedded_again(server: Server, store: Path) -> str:
    """How many sections LangChain's `index` embeds on a second load."""
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.indexing import InMemoryRecordManager, index
    from langchain_core.vectorstores import InMemoryVectorStore

    from langchain_openclaw import SiteLoader

    web = WebClient(config={}, private_hosts=["127.0.0.1"])
    loader = SiteLoader(f"{server.url}/", client=web, store=store, split="sections", max_pages=20_000)
    records, vectors = InMemoryRecordManager("docs"), InMemoryVectorStore(DeterministicFakeEmbedding(size=1))
    first, second = (index(loader, records, vectors, cleanup="full", key_encoder="sha256") for _ in range(2))
    return f"{second['num_added']} of {first['num_added']} sections embedded again"


class Embedder:
    """The model, which is not asked again for the text of a page's copy. A query is always embedded."""

    def __init__(self) -> None:
        from benchmarks.embedding import MiniLM

        self._model, self._known = MiniLM(), {}

    def __call__(self, texts: list[str]) -> list[object]:
        if len(texts) == 1:
            return self._model(texts)
        texts = [re.sub(r" /copy-\d+", "", text, count=1) for text in texts]
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(new, self._model(new), strict=True))
        return [self._known[text] for text in texts]


def answer(provider: SiteSearch, manual: str) -> str:
    """How often the fact is in what a search gives, and how long that takes."""
    web = WebClient(provider, config={})
    web.search("warm up", fetch_pages=True)
    with QUESTIONS.open(encoding="utf-8") as lines:
        table = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        rows = [row for row in table if row["manual"] == manual]
    report = []
    for label, keywords in (("snippets", {}), ("fetch_pages", {"fetch_pages": True, "max_chars": 4000})):
        found, took_ms = 0, []
        for row in rows:
            began = time.perf_counter()
            output = web.search(row["question"], **keywords).raise_for_error()
            took_ms.append(1000 * (time.perf_counter() - began))
            text = " ".join(" ".join(hit.snippet or "" for hit in output.results).split())
            found += bool(re.search(row["fact"], re.sub(r"`|\*|\\(?=_)", "", text), re.IGNORECASE))
        times = f"median {statistics.median(took_ms):.0f}, most {max(took_ms):.0f} ms"
        report.append(f"{label}: {found} of {len(rows)} facts ({times})")
    return "; ".join(report)


def searches(name: str, store: Path, embed: Embedder | None) -> list[str]:
    manual = "postgresql" if name == "tenfold" else name
    lines = [f"{name}, by words: {answer(SiteSearch(store), manual)}"]
    if embed:
        began = time.perf_counter()
        provider = SiteSearch(store, embed=embed)
        lines.append(f"{name}, embedded in {time.perf_counter() - began:.0f} s: {answer(provider, manual)}")
    return lines


def measure(name: str, folder: Path, rounds: int, peer_python: str, embed: Embedder | None) -> list[str]:
    """Print the rows of one site, and return what else was found."""
    manual, runs = MANUALS[name], defaultdict(list)
    with served(manual) as server:
        for number in range(1 if manual is TENFOLD else rounds):
            store = folder / f"{name}-{number}.db"
            runs["ours"].append(crawl(server, "ours", store))
            runs["ours, again"].append(crawl(server, "ours", store))
            if manual is not TENFOLD:
                runs["Scrapy"].append(crawl(server, "scrapy", store.with_suffix(".jsonl"), peer_python))
        for label, all_runs in runs.items():
            row = all_runs[-1]._replace(
                pages_a_cpu_second=statistics.median(run.pages_a_cpu_second for run in all_runs),
                peak_mb=max(run.peak_mb for run in all_runs),
            )
            print("|", " | ".join(map(str, (name, label, *row))), "|", flush=True)
        if manual is TENFOLD:
            return searches(name, store, embed)
        embedded = embedded_again(server, folder / f"{name}-index.db")
    return [f"{name}: {embedded}", *searches(name, store, embed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=list(MANUALS), help=", ".join(MANUALS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has Scrapy")
    parser.add_argument("--no-embeddings", action="store_true", help="they take about five minutes")
    arguments = parser.parse_args()
    if missing := {manual.package for manual in MANUALS.values() if not manual.folder}:
        print(f"The benchmark of sites is left out. It needs: apt-get install {' '.join(sorted(missing))}")
        return
    print("|", " | ".join(["site", "crawler", *Run._fields]), "|")
    embed, notes = None if arguments.no_embeddings else Embedder(), []
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.sites:
            notes += measure(name, Path(folder), arguments.rounds, arguments.peer_python, embed)
    print(*notes, sep="\n")


if __name__ == "__main__":
    main()
