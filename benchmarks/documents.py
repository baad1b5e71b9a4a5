"""The quality and CPU time of reading PDFs, against liteparse and pdf-inspector.

    OPENCLAW_TOOLS_CORPUS=<folder> python -m benchmarks.documents [PDF ...]

The folder holds `pdfs/`, with its files, their truth and `score.py`. docs/benchmarks.md says where they come
from. Other PDFs that are named are compared with the words that poppler's `pdftotext` finds in them.
"""

import os
import runpy
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import pdf_inspector
import pypdfium2
from liteparse import LiteParse

from openclaw_tools.extraction.documents.pdf import read_pdf

Read = Callable[[bytes], str]

TIMED_PASSES = 3

_liteparse = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True, image_mode="off")
READERS: dict[str, Read] = {
    "openclaw-tools": lambda data: read_pdf(data).text,
    "liteparse": lambda data: _liteparse.parse(data).text,
    "pdf-inspector": lambda data: pdf_inspector.process_pdf_bytes(data).markdown or "",
}


def held_out(folder: Path) -> list[Path]:
    """Every third file is for scoring only, so whoever changes the rules must not look at it."""
    return sorted(folder.glob("*.pdf"))[2::3]


def milliseconds_a_page(read: Read, paths: list[Path]) -> float:
    files = [path.read_bytes() for path in paths]
    passes = []
    for _ in range(TIMED_PASSES):
        started = time.process_time()
        for data in files:
            read(data)
        passes.append(time.process_time() - started)
    return 1000 * min(passes) / sum(len(pypdfium2.PdfDocument(data)) for data in files)


def report(title: str, paths: list[Path], score: Callable[[Path, str], dict[str, float]]) -> None:
    print(f"{title}, {len(paths)} files")
    for name, read in READERS.items():
        scores = [score(path, read(path.read_bytes())) for path in paths]
        means = (f"{kind} {mean(one[kind] for one in scores if kind in one):.3f}" for kind in scores[0])
        print(f"  {name:<16}", *means, f"CPU {milliseconds_a_page(read, paths):.1f} ms a page", sep="  ")


def main() -> None:
    corpus = Path(os.environ["OPENCLAW_TOOLS_CORPUS"], "pdfs")
    scorer = runpy.run_path(str(corpus / "score.py"))

    def against_truth(path: Path, text: str) -> dict[str, float]:
        return scorer["score"](scorer["truth_of"](path), text)

    def against_poppler(path: Path, text: str) -> dict[str, float]:
        wanted = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout
        return {"words": scorer["recall"](Counter(scorer["words"](wanted)), Counter(scorer["words"](text)))}

    for name in ("icdar2013", "jose"):
        report(name, held_out(corpus / name), against_truth)
    if others := [Path(name) for name in sys.argv[1:]]:
        report("Others", others, against_poppler)


if __name__ == "__main__":
    main()
