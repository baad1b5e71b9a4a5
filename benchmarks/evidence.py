"""How often the chosen passages hold what was asked for. docs/benchmarks.md gives the method.

    OPENCLAW_TOOLS_CORPUS=<folder> python benchmarks/evidence.py questions [--rerank MODEL]
    python benchmarks/evidence.py manuals
    python benchmarks/evidence.py huge

`questions` needs `evidence/score.py` and `evidence/dev/` in the folder, and compares with the frameworks'
splitters where langchain-text-splitters, bm25s and PyStemmer are installed. `--rerank` needs
sentence-transformers. `manuals` needs Debian's python3-doc, postgresql-doc and git-doc.

A third of the pages is held out. Work on the ranking with `--part tuning`, and never read held-out cases.
"""

import argparse
import hashlib
import os
import random
import re
import runpy
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import mean, quantiles
from typing import Any

import httpx
import turbohtml

from openclaw_tools import WebClient, extract
from openclaw_tools.extraction.passages import Candidate, Ranking

Reranker = Callable[[str, Sequence[str]], Sequence[float]]

ORDERS = ("pages", "search_order")
MANUALS = {
    "Python": "python3/html/library/*.html",
    "PostgreSQL": "postgresql-doc-*/html/*.html",
    "Git": "git-doc/git-*.html",
}
LOOKUP_CHARS = 2000
LOOKUPS_A_PAGE = 5
DEFINITION_LETTERS = 60
HUGE_CHARS = 5_000_000
HUGE_PAGES = {
    "English paragraphs": "The committee met again.\n\n",
    "Links": "[The committee](https://example.com/minutes) ",
    "Table rows": "| 1234 | 5678 |\n",
    "French": "Le comité s'est réuni à nouveau. ",
    "Chinese": "委员会再次开会讨论日常事务。",
    "Korean": "위원회가 다시 모였다. ",
}


def part_of(page: str) -> str:
    return "held-out" if hashlib.sha256(page.encode()).digest()[0] % 3 == 0 else "tuning"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(f"{cell:.0f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |")


def serve(pages: dict[str, str], titles: dict[str, str], **options: Any) -> WebClient:
    """Return a client whose search finds `pages`, in order and without snippets, and whose web has them."""
    rows = [{"title": title, "url": url, "content": ""} for url, title in titles.items()]

    def answer(request: httpx.Request) -> httpx.Response:
        if request.url.host == "search.example.com":
            return httpx.Response(200, json={"results": rows})
        return httpx.Response(200, html=pages[str(request.url)])

    transport = httpx.MockTransport(answer)
    return WebClient(
        "searxng", base_url="https://search.example.com", transport=transport, config={}, **options
    )


# Questions over five pages


def cross_encoder(name: str) -> Reranker:
    from sentence_transformers import CrossEncoder

    model = CrossEncoder(name)
    known: dict[tuple[str, str], float] = {}  # each case is run at three budgets and in two orders

    def rerank(query: str, passages: Sequence[str]) -> list[float]:
        pairs = [(query, passage) for passage in passages]
        if new := [pair for pair in pairs if pair not in known]:
            known.update(zip(new, model.predict(new, batch_size=8).tolist(), strict=True))
        return [known[pair] for pair in pairs]

    return rerank


def search_and_rerank(rerank: Reranker) -> Callable[[str, list[Any], int], str]:
    """Return the scorer's `search-and-read` method, with a reranker."""

    def method(question: str, pages: list[Any], budget: int) -> str:
        html, titles = {page.url: page.html for page in pages}, {page.url: page.title for page in pages}
        room = budget - sum(len(f"Source: {page.url}\n\n\n") for page in pages)
        with serve(html, titles, rerank=rerank, page_timeout=60) as web:
            rows = web.search(question, fetch_pages=True, max_chars=room).raise_for_error().results
        return "\n\n".join(f"Source: {row.url}\n{row.snippet or ''}" for row in rows)

    return method


def ranking_ms(case: dict[str, Any], pages: dict[str, Any]) -> float:
    sources = [Candidate(pages[url].markdown, pages[url].title) for url in case["pages"]]
    started = time.process_time()
    Ranking(sources, case["question"]).select(4000)
    return 1000 * (time.process_time() - started)


def questions(part: str, only: list[str] | None, model: str | None) -> None:
    corpus = os.environ.get("OPENCLAW_TOOLS_CORPUS")
    if not corpus:
        sys.exit("Set OPENCLAW_TOOLS_CORPUS to the folder that holds evidence/score.py.")
    score = runpy.run_path(str(Path(corpus, "evidence/score.py")))
    cases, pages = score["load"]("dev")
    cases = [case for case in cases if part_of(case["gold"][0]) == part]
    methods = {name: method for name, method in score["built_in"]().items() if not only or name in only}
    if model:
        methods["search-and-rerank"] = search_and_rerank(cross_encoder(model))

    sets = [case["set"] for case in cases]
    print(f"Evidence found in {len(cases)} {part} cases, %. Single sets are at 4,000 characters.")
    print_row("Method", *score["BUDGETS"], *(f"{name} ({sets.count(name)})" for name in dict.fromkeys(sets)))
    results = {}
    for name, method in methods.items():
        rows = results[name] = [row for by in ORDERS for row in score["run"](method, cases, pages, order=by)]
        by_set = score["by_set"](rows, lambda row: 100 * row["found"][4000])
        print_row(name, *(score["recall"](rows, budget) for budget in score["BUDGETS"]), *by_set.values())

    if ours := results.pop("search-and-read", None):
        print("\nThe lead of search-and-read in points, with a 95% interval")
        for name, rows in results.items():
            leads = (score["difference"](ours, rows, budget) for budget in score["BUDGETS"])
            print_row(name, *("{:+.0f} ({:+.0f} to {:+.0f})".format(*lead) for lead in leads))
        times = [ranking_ms(case, pages) for case in cases]
        p95 = quantiles(times, n=20)[-1]
        print(f"\nRanking, CPU ms: mean {mean(times):.0f}, 95th percentile {p95:.0f}, most {max(times):.0f}")


# Terms in reference manuals


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"\]\([^()\s]*\)", "", text).casefold())


def definitions(html: str) -> dict[str, list[str]]:
    """Map each term of the page's definition lists to how its definitions begin."""
    found = defaultdict(list)
    for entry in turbohtml.parse(html).select("dl"):
        terms: list[str] = []
        for child in entry.children:
            tag = getattr(child, "tag", None)
            if tag == "dt" and not child.closest(".toc, .index, .footnote, .citation, .field-list"):
                # A Python signature marks its name. Elsewhere the name ends where its arguments begin.
                first = child.select_one(".term") or child
                name = "".join(part.text for part in child.select(".sig-prename, .sig-name"))
                terms.append(name or re.split(r"[(\[<=,]", " ".join(first.text.split()))[0].strip())
            elif tag == "dd":
                for term in filter(letters, terms):
                    found[term].append(letters(child.text)[:DEFINITION_LETTERS])
                terms = []
    return found


def lookups(pattern: str, part: str) -> Iterator[tuple[Path, str, str, list[str]]]:
    """Yield a few terms of each page that is too long to return whole, with their definitions."""
    for path in sorted(Path("/usr/share/doc").glob(pattern)):
        if part_of(path.name) != part:
            continue
        html = path.read_text(encoding="utf-8")
        text = letters(extract(html, url="https://docs.example.com/").text)
        if len(text) < 2 * LOOKUP_CHARS:
            continue
        # A definition that extraction lost, or one of a word or two, tells nothing about ranking.
        usable = {
            term: [start for start in starts if len(start) >= 20 and start in text]
            for term, starts in definitions(html).items()
        }
        terms = [term for term, starts in usable.items() if starts]
        for term in random.Random(path.name).sample(terms, min(len(terms), LOOKUPS_A_PAGE)):
            yield path, html, term, usable[term]


def phrasings(path: Path, term: str) -> tuple[str, str]:
    command = f"git {path.stem.removeprefix('git-')} " if path.name.startswith("git-") else ""
    return term, f"What does {command}{term} do?"


def manuals(part: str) -> None:
    url = "https://docs.example.com/page.html"
    client = cache(lambda html: serve({url: html}, {}))
    print(f"The start of the definition is within {LOOKUP_CHARS} characters, on {part} pages, %")
    print_row("Manual", "Pages", "Terms", "The term alone", "In a question")
    for manual, pattern in MANUALS.items():
        paths, outcomes = set(), []
        for path, html, term, starts in lookups(pattern, part):
            replies = (
                client(html).fetch(url, query=q, max_chars=LOOKUP_CHARS) for q in phrasings(path, term)
            )
            texts = [letters(reply.raise_for_error().text) for reply in replies]
            outcomes.append([any(start in text for start in starts) for text in texts])
            paths.add(path)
        if not outcomes:
            sys.exit(f"No pages match /usr/share/doc/{pattern}. Install the {manual} manual.")
        shares = (f"{100 * mean(column):.1f}" for column in zip(*outcomes, strict=True))
        print_row(manual, len(paths), len(outcomes), *shares)


# The largest input


def huge() -> None:
    print(f"Five pages of {HUGE_CHARS:,} characters each")
    print_row("Pages", "CPU ms", "Peak MB")
    query = "What did the committee say about lighthouse 1234? 委员会"
    for name, unit in HUGE_PAGES.items():
        sources = [Candidate(unit * (HUGE_CHARS // len(unit)))] * 5
        started = time.process_time()
        Ranking(sources, query).select(6000)
        seconds = time.process_time() - started
        tracemalloc.start()  # it slows the run, so time is measured without it
        Ranking(sources, query).select(6000)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print_row(name, 1000 * seconds, peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=("questions", "manuals", "huge"))
    parser.add_argument("--part", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--only", nargs="+", metavar="METHOD", help="the scorer's methods to run")
    parser.add_argument("--rerank", metavar="MODEL", help="a cross-encoder to try")
    options = parser.parse_args()
    if options.benchmark == "questions":
        questions(options.part, options.only, options.rerank)
    elif options.benchmark == "manuals":
        manuals(options.part)
    else:
        huge()


if __name__ == "__main__":
    main()
