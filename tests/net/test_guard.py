import json

import pytest

from openclaw_tools import ConfigError, SsrfPolicy, WebClient
from openclaw_tools.net.proxies import Proxies
from tests.support.vendors import KEY, Vendor, status

RESULTS = {"results": [{"title": "T", "url": "https://example.com/"}]}


def test_address_vectors_with_the_disputed_ones_blocked(corpus):
    rows = [json.loads(line) for line in (corpus / "conformance/addresses.jsonl").read_bytes().splitlines()]
    assert len(rows) > 80
    for row in rows:
        blocked = SsrfPolicy.model_validate(row["policy"]).blocks(row["host"])
        assert blocked == (row["blocked"] or "disputed" in row), row


@pytest.mark.parametrize(
    "host", ["fd00:ec2::254", "100.100.100.200", "::ffff:169.254.1.1", "2001:0:1::80ff:fffe", ""]
)
def test_range_opt_ins_do_not_open_metadata_or_loopback(host):
    policy = SsrfPolicy.model_validate(
        {"allowIpv6UniqueLocalRange": True, "allowRfc2544BenchmarkRange": True}
    )
    assert policy.blocks(host)


def test_a_misspelt_policy_key_is_named():
    with pytest.raises(ConfigError, match=r"blockedHostname is not a setting.*'blockedHostnames'"):
        SsrfPolicy.model_validate({"blockedHostname": []})


def test_a_provider_behind_a_fake_ip_proxy_is_dialled(dns, dialled):
    dns["api.tavily.com"] = ["fdfe:dcba:9876::35", "198.18.0.21"]
    output = WebClient("tavily", api_key=KEY, timeout=0.5).search("q")
    assert dialled[:2] == ["198.18.0.21", "fdfe:dcba:9876::35"]
    assert output.reason != "blocked"  # the stub speaks no TLS


def test_a_vendor_host_that_resolves_privately_is_refused(dns, dialled):
    dns["api.tavily.com"] = ["10.0.0.5"]
    assert WebClient("tavily", api_key=KEY).search("q").reason == "blocked"
    assert dialled == []


@pytest.mark.parametrize(
    ("addresses", "allowed"),
    [
        (["10.0.0.5"], True),
        (["169.254.169.254"], False),
        (["93.184.216.34"], False),
        (["10.0.0.5", "93.184.216.34"], False),
    ],
)
def test_plain_http_is_for_private_hosts_only(dns, dialled, site, addresses, allowed):
    dns["searx.example.org"] = addresses
    site.serve("/search", RESULTS)
    output = WebClient("searxng", base_url="http://searx.example.org").search("q")
    assert (output.kind, dialled) == (("results", addresses) if allowed else ("error", []))


@pytest.mark.parametrize(
    "url", ["http://169.254.169.254", "http://93.184.216.34", "ftp://example.com", "http://"]
)
def test_a_wrong_base_url_fails_when_the_client_is_built(url):
    with pytest.raises(ConfigError, match="base_url"):
        WebClient("searxng", base_url=url, transport=Vendor())


@pytest.mark.parametrize(
    "target", ["http://10.0.0.6/", "https://other.example.com/", "http://searx.example.org/search"]
)
def test_a_self_hosted_endpoint_cannot_redirect_away(target):
    vendor = Vendor(status(302, location=target))
    assert (vendor.client("searxng").search("q").reason, len(vendor.requests)) == ("blocked", 1)


def test_a_redirect_to_another_port_loses_the_key():
    vendor = Vendor(status(307, location="https://api.tavily.com:8443/search"), RESULTS)
    vendor.client("tavily").search("q")
    assert "authorization" not in vendor.requests[1].headers
    assert vendor.requests[1].content == b""


def test_search_goes_through_the_proxy_with_no_local_lookup(monkeypatch, dns, site):
    monkeypatch.setenv("HTTPS_PROXY", site.url.replace("//", "//user:proxy-password@"))
    site.serve("*", status=403)
    output = WebClient("tavily", api_key=KEY).search("q")
    assert [(seen.method, seen.path) for seen in site.seen] == [("CONNECT", "api.tavily.com:443")]
    assert site.seen[0].headers["proxy-authorization"].startswith("Basic ")
    assert KEY not in str(site.seen[0].headers)
    assert (output.reason, dns.asked) == ("network", [])
    assert "proxy-password" not in repr(output)


@pytest.mark.parametrize(
    ("rule", "host", "exempt"),
    [
        ("*", "a.com", True),
        ("b.org, a.com", "x.a.com", True),
        (".a.com", "a.com", True),
        ("a.com", "nota.com", False),
        ("a.com:443", "a.com", True),
        ("a.com:80", "a.com", False),
        ("10.0.0.0/8", "10.1.2.3", True),
        ("10.1.*", "10.1.2.3", True),
        ("10.2.*", "10.1.2.3", False),
        ("[fd00::1]:443", "fd00::1", True),
        ("", "127.0.0.1", True),
    ],
)
def test_no_proxy(rule, host, exempt):
    proxies = Proxies.from_env({"HTTP_PROXY": "proxy.example:3128", "NO_PROXY": rule})
    assert proxies.choose(host, 443, tls=True) == (None if exempt else "http://proxy.example:3128")


def test_a_blank_lower_case_variable_wins():
    assert (
        Proxies.from_env({"https_proxy": "", "HTTPS_PROXY": "http://p"}).choose("a.com", 443, tls=True)
        is None
    )
