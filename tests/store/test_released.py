"""What the first release stored is still found, under the same names."""

import copy
import shutil
from dataclasses import fields, make_dataclass
from pathlib import Path

import pytest
from pydantic import SecretStr

from openclaw_tools import Provider, WebClient
from openclaw_tools.call.store.names import page_names
from openclaw_tools.config.settings import FetchSettings
from openclaw_tools.settings import Settings
from tests.support import released


@pytest.mark.parametrize("name", released.CALLS)
def test_an_entry_of_the_first_release_is_a_hit(name, tmp_path, dns):
    cache = shutil.copy(Path(__file__).with_name("version-1.db"), tmp_path)
    output = released.run(name, cache)
    assert output.get("cached"), output
    assert name in ("plugin", "sandbox") or "06:12" in str(output)


def test_providers_that_look_alike_share_no_entry(tmp_path):
    class Index(Provider):
        id = "index"

        def __init__(self, tenant):
            self.tenant = SecretStr(tenant)

        async def search(self, request, api):
            return {"content": self.tenant.get_secret_value()}

    clients = [WebClient(Index(tenant), cache=tmp_path / "cache.db") for tenant in "ab"]
    assert [client.search("q").content for client in clients] == ["a", "b"]


def page_name(settings, **arguments):
    return page_names(settings, {}, settings.limit, None)(
        "live", {"url": "u", "extract_mode": "text", **arguments}
    )


def test_a_new_fetch_setting_joins_a_name_where_it_is_set():
    settings = WebClient(config={}).settings

    def name_with(value):
        changed = copy.copy(settings)
        vars(changed)["fetch"] = later(proxy_country=value)
        return page_name(changed)

    later = make_dataclass(
        "FetchSettings", [("proxy_country", str, None)], bases=(FetchSettings,), frozen=True
    )
    later.__module__ = FetchSettings.__module__
    assert page_name(settings) == name_with(None) != name_with("DE") != name_with("FR")


def test_a_new_keyword_or_argument_joins_a_name_where_it_is_set():
    settings = WebClient(config={}).settings
    later = make_dataclass("Settings", [("proxy_country", str)], bases=(Settings,), frozen=True)
    keywords = {field.name: getattr(settings, field.name) for field in fields(settings)}
    unset, given = (page_name(later(value, **keywords)) for value in (None, "DE"))
    assert page_name(settings) == unset == page_name(settings, proxy_country=None)
    assert len({unset, given, page_name(settings, proxy_country="DE")}) == 3


@pytest.mark.parametrize("keywords", [{"user_agent": "mine/1"}, {"private_hosts": ["wiki.corp"]}])
def test_the_keywords_of_fetch_are_in_the_name(keywords):
    assert page_name(WebClient(config={}).settings) != page_name(WebClient(config={}, **keywords).settings)
