"""What an evaluation found, and what it cost."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from openclaw_tools.evaluation.facts import holds_fact
from openclaw_tools.output.shapes import Output
from openclaw_tools.output.usage import Cost, Usage

_Z = statistics.NormalDist().inv_cdf(0.975)
_FIGURES = tuple(asdict(Usage()))


@dataclass(frozen=True)
class Trial:
    """One arm's try at one question.

    Attributes:
        expected: The texts of which one suffices. With none, the question is not scored.
        cost: What the arm's calls would have cost and taken with nothing cached.
        paid: What they did cost.
    """

    question: str
    expected: tuple[str, ...]
    arm: str
    output: Output
    cost: Cost
    paid: Usage

    @cached_property
    def found(self) -> bool | None:
        return holds_fact(self.output, self.question, self.expected) if self.expected else None

    def to_record(self) -> dict[str, Any]:
        output, usage = self.output, self.cost.usage
        return {
            "question": self.question,
            "arm": self.arm,
            "found": self.found,
            "characters": len(output.to_text()),
            "latency_ms": round(1000 * self.cost.seconds, 1),
            "error": f"{output.reason}: {output.message}" if output.kind == "error" else None,
            **(asdict(usage) if usage else dict.fromkeys(_FIGURES)),
            "cached": output.kind != "error" and output.cached,
            "provider": output.provider,
            "urls": [output.final_url] if output.kind == "page" else [row.url for row in output.sources],
        }


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found. A notebook shows its summary, and the questions on which the arms differ."""

    arms: tuple[str, ...]
    _trials: Sequence[Trial] = field(repr=False)

    @property
    def outputs(self) -> dict[str, dict[str, Output]]:
        """Each output, by its arm and then by its question."""
        return {arm: {trial.question: trial.output for trial in self._of(arm)} for arm in self.arms}

    @property
    def usage(self) -> Usage:
        """What this run really cost. Here a cached call is free."""
        return sum((trial.paid for trial in self._trials), Usage())

    def summary(self) -> list[dict[str, Any]]:
        """A row for each arm.

        `found` is the share of its questions whose expected text it found, and `found_low` to `found_high` is
        the 95% interval. `characters` is the mean and `latency_ms` the median of the calls that succeeded.
        `requests`, `credits`, `tokens` and `cost_usd` are totals, with cached calls at their first cost.
        They leave out the `unknown_cost` calls whose cache entries do not say what that was.
        """
        return [_summarize(arm, self._of(arm)) for arm in self.arms]

    def to_records(self) -> list[dict[str, Any]]:
        """A row for each call, as `pandas.DataFrame` takes them. If a cost is unknown, `requests` is None."""
        return [trial.to_record() for trial in self._trials]

    def differences(self) -> dict[str, dict[str, bool]]:
        """The questions whose text only some arms found, each with whether each arm did."""
        found: dict[str, dict[str, bool]] = {}
        for trial in self._trials:
            if trial.found is not None:
                found.setdefault(trial.question, {})[trial.arm] = trial.found
        return {question: arms for question, arms in found.items() if len(set(arms.values())) > 1}

    def tables(self) -> dict[str, list[Mapping[str, object]]]:
        """What a notebook and the command show, by heading: the summary, the differences and the errors."""
        heading = "Facts found, with 95% intervals; cached calls count at their first cost and time"
        if any(trial.cost.usage is None for trial in self._trials):
            heading += "; the totals leave out the calls whose first cost is unknown"
        tables = {
            heading: self._summary_table(),
            "Questions on which the arms differ": self._differences_table(),
            "The first error of each arm": self._errors_table(),
        }
        return {heading: rows for heading, rows in tables.items() if rows}

    def _repr_html_(self) -> str:
        from openclaw_tools.output.notebook import card, table

        return "".join(card(heading, table(rows)) for heading, rows in self.tables().items())

    def _summary_table(self) -> list[Mapping[str, object]]:
        rows = self.summary()
        for row in rows:
            low, high = row.pop("found_low"), row.pop("found_high")
            if row["found"] is not None:
                row["found"] = f"{row['found']:.0%} ({low:.0%} to {high:.0%})"
            row["unknown_cost"] = row["unknown_cost"] or None
        filled = [name for name in rows[0] if any(row[name] is not None for row in rows)]
        return [{name: row[name] for name in filled} for row in rows]

    def _differences_table(self) -> list[Mapping[str, object]]:
        def arms_with(found: Mapping[str, bool], verdict: bool) -> str:
            return ", ".join(arm for arm in found if found[arm] is verdict)

        return [
            {"question": question, "found by": arms_with(found, True), "missed by": arms_with(found, False)}
            for question, found in self.differences().items()
        ]

    def _errors_table(self) -> list[Mapping[str, object]]:
        first: dict[str, Mapping[str, object]] = {}
        for record in (trial.to_record() for trial in self._trials if trial.output.kind == "error"):
            first.setdefault(record["arm"], {name: record[name] for name in ("arm", "question", "error")})
        return list(first.values())

    def _of(self, arm: str) -> list[Trial]:
        return [trial for trial in self._trials if trial.arm == arm]


def _summarize(arm: str, trials: Sequence[Trial]) -> dict[str, Any]:
    verdicts = [trial.found for trial in trials if trial.found is not None]
    low, high = _wilson_interval(sum(verdicts), len(verdicts)) if verdicts else (None, None)
    # An arm that fails at once is neither quick nor brief.
    successes = [trial.to_record() for trial in trials if trial.output.kind != "error"]
    known = [trial.cost.usage for trial in trials if trial.cost.usage]
    total = asdict(sum(known, Usage())) if known else dict.fromkeys(_FIGURES)
    return {
        "arm": arm,
        "questions": len(trials),
        "found": statistics.fmean(verdicts) if verdicts else None,
        "found_low": low,
        "found_high": high,
        "characters": round(statistics.mean(row["characters"] for row in successes)) if successes else None,
        "latency_ms": round(statistics.median(row["latency_ms"] for row in successes)) if successes else None,
        "errors": len(trials) - len(successes),
        **{name: figure and round(figure, 9) for name, figure in total.items()},  # 0.1 + 0.2 is 0.3
        "cached": sum(row["cached"] for row in successes),
        "unknown_cost": len(trials) - len(known),
    }


def _wilson_interval(found: int, count: int) -> tuple[float, float]:
    """Unlike the normal approximation, it holds for few questions, and for shares near 0 and 1."""
    centre = (found + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * math.sqrt(found * (count - found) / count + _Z**2 / 4) / (count + _Z**2)
    return centre - margin if found else 0.0, centre + margin if found < count else 1.0
