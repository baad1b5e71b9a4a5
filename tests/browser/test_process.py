"""Finding the browser, and the life of its process."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from openclaw_tools import ConfigError, WebClient
from openclaw_tools.browser import process, programs
from tests.support.browsing import FACT, SHOW_FACT, app, browsing
from tests.support.needs import program

pytestmark = pytest.mark.slow


class Launcher:
    """A path for `browser=` that notes each start, so that a test has a process of its own."""

    def __init__(self, folder):
        self.path, self._log = folder / "browser", folder / "starts"
        self._log.touch()
        shell = program("chromium-headless-shell")
        self.path.write_text(f'#!/bin/sh\necho $$ "$@" >> {self._log}\nexec {shell} "$@"\n')
        self.path.chmod(0o755)

    @property
    def starts(self):
        return [line.split() for line in self._log.read_text().splitlines()]

    def processes(self):
        """Playwright's driver, the latest browser, and all else that belongs to that."""
        started = psutil.Process(int(self.starts[-1][0]))
        family = [started, *started.children(recursive=True)]
        browser = next(one for one in family if "chromium" in one.exe())  # past the scripts that start it
        return [started.parent(), browser, *family]


@pytest.fixture
def launcher(tmp_path):
    return Launcher(tmp_path)


@pytest.fixture
def url(site):
    return site.serve("/", app(SHOW_FACT))


def have_ended(processes):
    def is_running(one):
        with suppress(psutil.NoSuchProcess):
            return one.status() != psutil.STATUS_ZOMBIE

    for _ in range(200):
        if not any(map(is_running, processes)):
            return True
        time.sleep(0.1)
    return False


def test_a_missing_browser_or_extra_says_what_to_install(monkeypatch, tmp_path):
    with pytest.raises(ConfigError, match="is not a program"):
        WebClient(browser=tmp_path / "chrome")
    with pytest.raises(ConfigError, match="must be True, or the path"):
        WebClient(browser=1.5)
    monkeypatch.setattr(programs, "_installed", list)
    with pytest.raises(ConfigError, match="apt-get install chromium"):
        WebClient(browser=True)
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(ConfigError, match=r"openclaw-tools\[browser\]"):
        WebClient(browser=True)


def test_an_installed_browser_is_found_and_else_playwrights_own(monkeypatch, tmp_path):
    assert programs.find_program(True) == program("chromium-headless-shell")
    own = tmp_path / "chromium-1200/chrome-linux64/chrome"
    own.parent.mkdir(parents=True)
    own.touch(0o755)
    monkeypatch.setattr(programs, "_PROGRAMS", ())
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert programs.find_program(True) == str(own)


def test_a_program_that_is_no_browser_is_an_error(url):
    error = browsing(browser=program("false")).fetch(url)
    assert (error.reason, "did not start" in error.advice) == ("no_provider", True)


def test_it_starts_for_the_first_shell_and_ends_on_close(launcher, site, url):
    web = browsing(browser=launcher.path, cache_ttl=0)
    assert web.fetch(site.serve("/plain", f"<p>{FACT}</p>")).text == FACT
    assert launcher.starts == []
    assert web.fetch(url).text == browsing(browser=launcher.path).fetch(url).text == FACT
    assert len(launcher.starts) == 1
    processes = launcher.processes()
    web.close()
    assert have_ended(processes)
    with web:
        assert web.fetch(url).text == FACT


def test_it_ends_when_idle(launcher, url, monkeypatch):
    monkeypatch.setattr(process, "IDLE_S", 1)
    web = browsing(browser=launcher.path)
    web.fetch(url)
    assert have_ended(launcher.processes())


@pytest.mark.parametrize("victim", [0, 1], ids=["driver", "browser"])
def test_it_survives_its_own_crash(launcher, site, url, victim):
    with browsing(browser=launcher.path, cache_ttl=0) as web:
        web.fetch(url)
        (processes := launcher.processes())[victim].kill()
        assert web.fetch(url).raise_for_error().text == FACT
        assert have_ended(processes)

        site.routes["/crash"] = lambda handler: launcher.processes()[victim].kill()
        error = web.fetch(site.serve("/doomed", app("await read('/crash')")))
        assert "The browser stopped" in error.advice
        assert web.fetch(url).raise_for_error().text == FACT


@pytest.mark.parametrize(("user", "is_sandboxed"), [(0, False), (1000, True)])
def test_only_root_goes_without_the_sandbox(launcher, url, monkeypatch, user, is_sandboxed):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    with browsing(browser=launcher.path) as web:
        web.fetch(url)
    assert ("--no-sandbox" not in launcher.starts[0]) == is_sandboxed


def test_only_a_few_pages_are_open_at_once(site, monkeypatch, launcher):
    monkeypatch.setattr(process, "PAGES_AT_ONCE", 2)
    site.serve("*", app(f"await read('/opened'); await sleep(300); await read('/done'); {SHOW_FACT}"))
    with browsing(browser=launcher.path) as web:
        assert {page.text for page in web.fetch_many([f"{site.url}/{n}" for n in range(5)])} == {FACT}
    steps = [{"/opened": 1, "/done": -1}.get(seen.path, 0) for seen in site.seen]
    assert max(sum(steps[:end]) for end in range(len(steps))) <= 2


PROGRAM = """
import os, sys
from openclaw_tools import WebClient
web = WebClient(config={}, browser=sys.argv[1], private_hosts=["127.0.0.1"], cache_ttl=0)
read = lambda: print(web.fetch(sys.argv[2]).text, flush=True)
read()
if input() == "fork":
    if os.fork() == 0:
        read()
        web.close()
        print("closed", flush=True)
        os.read(int(sys.argv[3]), 1)  # it outlives its parent
        os._exit(0)
    input()
    read()
    input()
"""


@pytest.mark.parametrize("ending", ["exit", "kill", "fork"])
def test_it_ends_with_the_program_and_survives_fork(launcher, url, ending):
    waiting, holding = os.pipe()
    command = [sys.executable, "-W", "ignore", "-c", PROGRAM, launcher.path, url, str(waiting)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes, text=True, pass_fds=[waiting]) as child:
        try:
            assert child.stdout.readline().strip() == FACT
            processes = launcher.processes()
            if ending != "kill":
                print(ending, file=child.stdin, flush=True)
            if ending == "fork":
                assert [child.stdout.readline().strip() for _ in range(2)] == [FACT, "closed"]
                print(file=child.stdin, flush=True)
                assert (child.stdout.readline().strip(), len(launcher.starts)) == (FACT, 2)
            if ending != "exit":
                child.kill()
            assert have_ended(processes)
        finally:
            os.close(waiting)
            os.close(holding)
        assert child.stderr.read() == ""
