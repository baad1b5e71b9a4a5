"""`openclaw-tools crawl`, and `--site`."""

import pytest

from openclaw_tools.cli.sites import file_name
from tests.support.openclaw import command


@pytest.fixture
def crawl(docs):
    docs.page("", "a.html", "part/", "missing")
    docs.page("a.html", text="High water is at 06:12.")
    docs.page("part/")
    return lambda *flags: command("crawl", docs.url, "--private-hosts", "127.0.0.1", *map(str, flags))


def test_it_sums_up_each_run_and_keeps_the_files_in_step(docs, crawl, store, tmp_path):
    def files():
        return sorted(path.as_posix().rpartition("/docs/")[2] for path in tmp_path.rglob("*.md"))

    first = crawl("--store", store, "--out", tmp_path)
    assert (first.exit_code, first.stdout) == (0, "3 new, 0 changed, 0 unchanged, 0 gone, 1 failed.\n")
    assert f"Failed: {docs.url}missing" in first.stderr
    assert files() == ["a.html.md", "index.md", "part/index.md"]

    docs.page("a.html", text="High water is at 07:03.")
    docs.status("part/", 404)
    assert crawl("--store", store, "--out", tmp_path).stdout.startswith(
        "0 new, 1 changed, 1 unchanged, 1 gone"
    )
    assert files() == ["a.html.md", "index.md"]
    assert "07:03" in next(tmp_path.rglob("a.html.md")).read_text()
    assert "07:03" in command("search", "high water", "--site", str(store), "--fetch-pages").stdout


def test_with_nowhere_to_put_the_pages_it_lists_them(docs, crawl):
    *urls, summary = crawl("--max-pages", 2).stdout.splitlines()
    assert (docs.names(urls), summary.endswith("not complete.")) == (["", "a.html"], True)


def test_errors_have_their_exit_status(docs, crawl, store):
    docs.robots("User-agent: *", "Disallow: /")
    forbidden, missing = crawl(), command("search", "tides", "--site", str(store))
    assert (forbidden.exit_code, "--ignore-robots" in forbidden.stderr) == (1, True)
    assert (missing.exit_code, "openclaw-tools crawl" in missing.stderr) == (2, True)
    assert crawl("--ignore-robots").exit_code == 0


def test_each_address_has_a_file_of_its_own_inside_the_folder(tmp_path):
    paths = [
        "",
        "index",
        "a",
        "a/",
        "a.md",
        "a.md/b",
        "a?p=1",
        "a?p=2",
        "..%2F..%2Fx",
        "a//b",
        "a/_/b",
        "%00",
    ]
    paths += ["é" * 300, "é" * 301, "deep/" * 400]
    files = [tmp_path / file_name(f"https://docs.example/{path}") for path in paths]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(exist_ok=False)
        assert file.resolve().is_relative_to(tmp_path / "docs.example")
