"""Extraction quality and CPU time, against trafilatura.

    OPENCLAW_TOOLS_CORPUS=<folder> python benchmarks/extraction.py [--ablate]

The folder holds `pages/`, `pages-wide/` and `tables/`, each with its pages, labels and `score.py`.
docs/benchmarks.md says where they come from. Quality is scored on the pages that are held out, and CPU time
on `pages/`. trafilatura must be installed.

`--ablate` switches each rule of selection off in turn, on the pages that are not held out.
"""

import gzip
import hashlib
import json
import os
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import htmldate
import trafilatura

from openclaw_tools.extraction.html.page import extract, extract_without
from openclaw_tools.extraction.html.select.rules import RULE_NAMES
from openclaw_tools.extraction.result import Mode

Sample = dict[str, Any]  # a page's labels, with its bytes under "html"

SETS = ("articles", "multilingual", "wcxb", "wcxb-lost")
TUNED_SETS = ("articles", "wcxb-lost")  # some rules were written from their held-out pages
TIMED_PASSES = 3
MIN_RECALL = 0.6  # a page with less has lost much of its text
MIN_CHANGE = 0.01  # of F1, for a rule to have helped or hurt a page


def is_held_out(site: str) -> bool:
    """Two sites in five are for scoring only, so whoever changes the rules must not look at their pages."""
    return hashlib.sha256(site.encode()).digest()[0] % 5 >= 3


def read_page(folder: Path, name: str) -> bytes:
    return gzip.decompress((folder / f"html/{name}.html.gz").read_bytes())


def print_row(label: str, *cells: object) -> None:
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"{label:<36}" + "".join(f"{cell:>11}" for cell in shown))


def score_text(pages: list[Sample], scorer: dict[str, Any]) -> None:
    print_row("Text", "pages", "F1", "precision", "recall")
    for name in SETS:
        chosen = [page for page in pages if page["set"] == name]
        for label, extractor in (("openclaw-tools", scorer["ours"]), ("trafilatura", scorer["peer"])):
            tallies = [scorer["tally"](page, extractor(page, page["html"])) for page in chosen]
            print_row(f"{name}, {label}", len(chosen), *scorer["summary"](name, tallies))
    print(f"Do not publish our figures for {' or '.join(TUNED_SETS)}: the rules were tuned on those pages.")


def score_field(pages: list[Sample], field: str, finders: dict[str, Callable[[Sample], str | None]]) -> None:
    """Count the pages on which the label, or one name of it, is in what was found."""
    print_row(f"\n{field.title()}", "pages", "right", "wrong", "none")
    for name in SETS:
        chosen = [page for page in pages if page["set"] == name and page.get(field)]
        for label, find in finders.items() if chosen else ():
            answers = [(find(page), page[field]) for page in chosen]
            right = sum(agrees(found, expected) for found, expected in answers if found)
            missing = sum(found is None for found, _ in answers)
            print_row(f"{name}, {label}", len(chosen), right, len(chosen) - right - missing, missing)


def agrees(found: str, expected: str | list[str]) -> bool:
    names = expected.split(";") if isinstance(expected, str) else expected
    return any(name.strip().casefold() in found.casefold() for name in names if name.strip())


def score_tables(folder: Path) -> None:
    scorer = runpy.run_path(str(folder / "score.py"))
    pages = [page for page in scorer["load"](folder) if is_held_out(page["url"])]
    readers = {
        "openclaw-tools": scorer["ours"],
        "trafilatura": lambda page: trafilatura.extract(page["html"], output_format="markdown") or "",
    }
    print_row("\nTables", "pages", "rows", "tables")
    for merged in (True, False):
        chosen = [page for page in pages if page["merged"] == merged]
        for label, read in readers.items():
            print_row(
                f"{'merged' if merged else 'plain'}, {label}", len(chosen), *scorer["summary"](chosen, read)
            )


def score_losses(pages: list[Sample], folder: Path, scorer: dict[str, Any]) -> None:
    def recall(page: Sample, mode: Mode) -> float:
        text = extract(page["html"], url=page["url"], encoding=page["charset"], mode=mode).text
        right, _, missed = scorer["tally"](page, text)
        return float(right / (right + missed))

    glued = runpy.run_path(str(folder / "glued.py"))["glued"]
    chosen = [page for page in pages if page["set"] == "wcxb"]
    lost = [page for page in chosen if recall(page, "markdown") < MIN_RECALL]
    print_row("\nLosses", "pages", "glued", "lost", "silently", "warnings", "full")
    print_row(
        "wcxb",
        len(chosen),
        sum(bool(glued(page, page["html"])) for page in chosen),
        len(lost),
        sum(not page["ours"].warning for page in lost),
        sum(bool(page["ours"].warning) for page in chosen),
        fmean(recall(page, "full") for page in chosen),
    )


def ablate(pages: list[Sample], scorer: dict[str, Any]) -> None:
    def scores(*skipped: str) -> Iterator[float]:
        for page in pages:
            mode: Mode = "text" if page["set"] == "multilingual" else "markdown"
            found = extract_without(
                {*skipped}, page["html"], url=page["url"], mode=mode, encoding=page["charset"]
            )
            yield scorer["f1"](*scorer["tally"](page, found.text))

    with_all = list(scores())
    print_row(f"Rule, on {len(pages)} pages", "helps", "hurts", "mean gain")
    for rule in RULE_NAMES:
        gains = [on - off for on, off in zip(with_all, scores(rule), strict=True)]
        helped, hurt = sum(gain > MIN_CHANGE for gain in gains), sum(gain < -MIN_CHANGE for gain in gains)
        print_row(rule, helped, hurt, fmean(gains))


def measure_cpu(folder: Path) -> None:
    truth = json.loads((folder / "truth.json").read_bytes())
    pages = [(read_page(folder, name).decode(), labels["url"]) for name, labels in truth.items()]
    extractors: dict[str, Callable[[str, str], object]] = {
        "openclaw-tools": lambda html, url: extract(html, url=url),
        "trafilatura": lambda html, url: trafilatura.extract(
            html, url=url, output_format="markdown", include_links=True
        ),
    }
    # Taking turns page by page, each finds the processor's caches filled by the other.
    orders = {
        "a pass each": [(label, page) for label in extractors for page in pages],
        "page by page": [(label, page) for page in pages for label in extractors],
    }
    print_row("\nCPU, mean ms", "pages", "ours", "peer", "ratio")
    for name, order in orders.items():
        seconds = dict.fromkeys(extractors, 0.0)
        for label, page in order * TIMED_PASSES:
            started = time.process_time()
            extractors[label](*page)
            seconds[label] += time.process_time() - started
        ours, peer = (1000 * total / len(pages) / TIMED_PASSES for total in seconds.values())
        print_row(name, len(pages), ours, peer, peer / ours)


def main() -> None:
    corpus = os.environ.get("OPENCLAW_TOOLS_CORPUS")
    if not corpus:
        sys.exit("Set OPENCLAW_TOOLS_CORPUS to the folder that holds pages/, pages-wide/ and tables/.")
    folder = Path(corpus, "pages-wide")
    truth = json.loads(gzip.decompress((folder / "truth.json.gz").read_bytes()))
    scorer = runpy.run_path(str(folder / "score.py"))
    samples = [labels | {"html": read_page(folder, name)} for name, labels in truth.items()]
    if "--ablate" in sys.argv:
        ablate([page for page in samples if not is_held_out(page["site"])], scorer)
        return
    pages = [page for page in samples if is_held_out(page["site"])]
    for page in pages:
        page["ours"] = extract(page["html"], url=page["url"], encoding=page["charset"])

    score_text(pages, scorer)
    score_tables(Path(corpus, "tables"))
    score_losses(pages, folder, scorer)
    score_field(pages, "date", {"openclaw-tools": lambda page: page["ours"].published, "htmldate": peer_date})
    score_field(
        pages, "author", {"openclaw-tools": lambda page: page["ours"].author, "trafilatura": peer_author}
    )
    print()
    for field in ("obstacle", "warning", "redirect"):
        print(f"{sum(bool(getattr(page['ours'], field)) for page in pages)} of {len(pages)} have `{field}`")
    measure_cpu(Path(corpus, "pages"))


def peer_date(page: Sample) -> str | None:
    return htmldate.find_date(page["html"], url=page["url"], original_date=True, extensive_search=False)


def peer_author(page: Sample) -> str | None:
    return trafilatura.extract_metadata(page["html"], default_url=page["url"], extensive=False).author


if __name__ == "__main__":
    main()
