"""A pytest plugin: `--quick` leaves out the slow tests, and a run ends with one line on what it skipped."""

from collections import Counter

import pytest

_SLOW = "slow"


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Skip the tests that are marked slow.")


def pytest_collection_modifyitems(config, items):
    for item in items if config.option.quick else ():
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.skip(_SLOW))


def pytest_unconfigure(config):
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    if terminal and (skipped := terminal.stats.get("skipped")):
        terminal.write_line(summary(report.longrepr[2].removeprefix("Skipped: ") for report in skipped))


def summary(reasons):
    counts = Counter(reason.removeprefix("needs ") for reason in reasons)
    slow = counts.pop(_SLOW, 0)
    parts = [f"{slow} that are slow (run `make test-all`)"] if slow else []
    parts += [f"{count} that need {need}" for need, count in counts.most_common()]
    return f"Skipped {'; '.join(parts)}."
