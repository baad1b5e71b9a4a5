import pickle

import pytest

from openclaw_tools import ConfigError, WebClient
from openclaw_tools.providers import registry
from openclaw_tools.testing import Sandbox


@pytest.mark.parametrize("provider", sorted(registry.BUILT_IN.keys() - {"codex"}))
def test_every_provider_finds_a_page_that_can_be_fetched_with_no_key(provider):
    client = WebClient(provider, transport=Sandbox())
    first = client.search("lambda expressions").raise_for_error().sources[0]
    assert first.url == "https://sandbox.example/python/lambda"
    assert "not from the web" in client.fetch(first.url).text


@pytest.mark.parametrize("query", ['" OR (', "天气", "zzzz", "NEAR AND"])
def test_any_query_finds_something(query):
    assert WebClient(transport=Sandbox()).search(query, count=2).count == 2


@pytest.mark.parametrize(
    "fault", ["auth", "quota", "rate_limit", "network", "timeout", "bad_request", "bad_reply"]
)
def test_each_fault_is_the_errors_reason(fault):
    assert WebClient(transport=Sandbox(fail=fault), timeout=0.5).search("q").reason == fault


def test_a_fault_can_pass_and_survives_a_pickle():
    client = WebClient(transport=pickle.loads(pickle.dumps(Sandbox().fail("empty", times=1))))
    assert [client.search(query).count for query in ("class", "def")] == [0, 5]


def test_a_folder_as_people_save_it(tmp_path):
    with pytest.raises(ConfigError, match="found no"):
        Sandbox(tmp_path)
    (tmp_path / "Café notes.MD").write_bytes("\ufeff# Café\r\n\r\nEspresso is served.".encode())
    (tmp_path / "tides.html").write_text("<title>Tides</title><p>High water at six.")
    (tmp_path / "wide.txt").write_bytes("Ferries\nThey leave hourly.".encode("utf-16"))
    client = WebClient(transport=Sandbox(tmp_path))
    for query, title in {"espresso": "Café", "water": "Tides", "hourly": "Ferries"}.items():
        [hit] = client.search(query).results
        assert hit.title == f"{title} [sandbox]"
        assert query in client.fetch(hit.url).text.lower()


def test_folders_share_no_cache_entry_and_japanese_is_ranked(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.txt").write_text("フェリーは毎時出ます", "utf-8")
        (tmp_path / name / "2.txt").write_text(f"{name}\n今日の満潮は六時です", "utf-8")
        client = WebClient(transport=Sandbox(tmp_path / name), cache=tmp_path / "cache.db")
        assert [hit.title for hit in client.search("満潮").results] == [f"{name} [sandbox]"]
