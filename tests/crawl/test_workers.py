"""The manual's recipe for Celery, with two real workers and a real Redis."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from openclaw_tools import SiteSearch, WebClient
from tests.support.docs import ROOT, examples
from tests.support.sites import html

pytestmark = pytest.mark.slow

RATE, PAGES = 10, 10
SEND = """
import json, sys, tasks
results = [tasks.crawl_section.delay(url, "docs.db") for url in sys.argv[1:]]
print(json.dumps([result.get(timeout=60) for result in results]))
"""


def test_two_workers_share_a_store_and_the_rate_of_a_host(docs, redis_server, tmp_path):
    [recipe] = [code for code in examples(ROOT / "docs/crawling.md") if "Celery" in code]
    (tmp_path / "tasks.py").write_text(recipe)
    config = tmp_path / "openclaw.json"
    config.write_text(
        json.dumps({"tools": {"web": {"fetch": {"ssrfPolicy": {"allowedHostnames": ["127.0.0.1"]}}}}})
    )
    options = {
        "cwd": tmp_path,
        "env": {**os.environ, "REDIS_URL": redis_server.url, "OPENCLAW_CONFIG_PATH": str(config)},
    }

    both_have_begun, times = threading.Barrier(2), []

    def serve(handler):
        if handler.path.endswith("/"):
            both_have_begun.wait(60)  # a worker takes one task at a time, so these are two
        else:
            times.append(time.monotonic())
        handler.reply(html(handler.path, *map(str, range(PAGES))))

    for name in ["", *range(PAGES)]:
        docs.route(f"a/{name}", serve)
        docs.route(f"b/{name}", serve)

    with ExitStack() as workers:
        for name in "12":
            flags = ["--concurrency=1", f"--hostname={name}@test", "--without-mingle", "--without-gossip"]
            worker = subprocess.Popen(
                [sys.executable, "-m", "celery", "-A", "tasks", "worker", *flags], **options
            )
            workers.enter_context(worker)
            workers.callback(worker.terminate)
        sent = subprocess.check_output(
            [sys.executable, "-c", SEND, f"{docs.url}a/", f"{docs.url}b/"], **options
        )

    assert [len(urls) for urls in json.loads(sent)] == [PAGES + 1, PAGES + 1]
    assert times[-1] - times[0] > 0.9 * (2 * PAGES - 1) / RATE  # each at its own rate would take half
    assert (
        WebClient(SiteSearch(tmp_path / "docs.db"), config={}).search("b/7").results[0].url
        == f"{docs.url}b/7"
    )
