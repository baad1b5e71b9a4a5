import json

import pytest

from openclaw_tools import ConfigError, SsrfPolicy, WebClient
from tests.support.vendors import KEY, Vendor, status

RESULTS = {"results": [{"title": "T", "url": "https://example.com/"}]}


def test_address_vectors_with_the_disputed_ones_blocked(corpus):
    rows = [json.loads(line) for line in (corpus / "conformance/addresses.jsonl").read_bytes().splitlines()]
    assert len(rows) > 80
    for row in rows:
        if "hostnameAllowlist" in row["policy"]:  # internal to OpenClaw, and no setting of ours
            continue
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
