"""The quality of the quotes and missing figures in `answer.claims`, and their CPU time.

    OPENCLAW_TOOLS_CORPUS=<folder> python -m benchmarks.claims

The folder holds `claims/`, with its claims and `score.py`. docs/benchmarks.md says where they come from.
"""

import hashlib
import os
import runpy
import statistics
import time
from pathlib import Path
from typing import Any

from openclaw_tools import check_citations

Row = dict[str, Any]

TIMED_PASSES = 3


def is_held_out(row: Row) -> bool:
    """Half of the pages are for scoring only, so whoever changes the rules must not look at them."""
    return hashlib.sha256("".join(row["sentences"]).encode()).digest()[0] % 2 == 1


def milliseconds_a_claim(rows: list[Row], scorer: dict[str, Any]) -> float:
    """Each answer has one claim, which therefore bears the whole cost of reading its source."""
    answers = [(f"{row['claim'].rstrip('. ')} ({scorer['URL']}).", scorer["shown"](row)) for row in rows]
    passes = []
    for _ in range(TIMED_PASSES):
        started = time.process_time()
        for text, page in answers:
            check_citations(text, page)
        passes.append(time.process_time() - started)
    return 1000 * statistics.median(passes) / len(answers)


def main() -> None:
    folder = Path(os.environ["OPENCLAW_TOOLS_CORPUS"], "claims")
    scorer = runpy.run_path(str(folder / "score.py"))
    everything = scorer["load"](folder)
    for name, held_out in (("held out", True), ("tuned on", False)):
        rows = [row for row in everything if is_held_out(row) == held_out]
        supported = sum(row["label"] == "supported" for row in rows)
        right, flagged, others_flagged = scorer["summary"](rows)
        print(
            f"{name}: a right quote for {right:.1%} of {supported} supported claims; a missing figure on "
            f"{flagged:.1%} of them and on {others_flagged:.1%} of {len(rows) - supported} others; "
            f"{milliseconds_a_claim(rows, scorer):.1f} ms a claim"
        )


if __name__ == "__main__":
    main()
