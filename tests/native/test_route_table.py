"""The manual's table of routes, which is made from `resolve_route`."""

from dataclasses import replace
from pathlib import Path

from openclaw_tools import ModelInfo, resolve_route
from tests.support.vendors import web

MODELS = {
    "GPT": ModelInfo("openai", "gpt-5"),
    "Claude": ModelInfo("anthropic", "claude-sonnet-4-5"),
    "Grok": ModelInfo("xai", "grok-4.7"),
    "Gemini": ModelInfo("google", "gemini-3-flash-preview"),
}
OLD_NAMES = {"openai": "gpt-4", "anthropic": "claude-3-haiku", "xai": "grok-3", "google": "gemini-1.5-pro"}
GATEWAY = "https://gateway.example.com/v1"


def codex(**settings):
    return web(search={"openaiCodex": settings})


CASES = {
    '`native="auto"`, the default': {"native": "auto"},
    '`native="any"`': {},
    '`native="always"`': {"native": "always"},
    '`native="always"`, through a gateway': {"native": "always", "base_url": GATEWAY},
    '`native="never"`': {"native": "never"},
    "A provider is pinned": {"provider": "brave"},
    "`enabled: false`": {"config": web(search={"enabled": False})},
    "The tool policy forbids `web_search`": {"config": {"tools": {"deny": ["web_search"]}}},
    "The model is behind a gateway": {"base_url": GATEWAY},
    "The model lacks the tool": {"old": True},
    "Up to 5 `allowed_domains`": {"allowed_domains": [f"{name}.com" for name in "abcde"]},
    "6 to 100 `allowed_domains`": {"allowed_domains": [f"{name}.com" for name in "abcdef"]},
    "Up to 5 `blocked_domains`": {"blocked_domains": [f"{name}.com" for name in "abcde"]},
    "6 to 100 `blocked_domains`": {"blocked_domains": [f"{name}.com" for name in range(100)]},
    "More than 100 `blocked_domains`": {"blocked_domains": [f"{name}.com" for name in range(101)]},
    "A blocked domain inside an allowed one": {"allowed_domains": ["a.com"], "blocked_domains": ["b.a.com"]},
    '`openaiCodex.mode: "cached"`': {"config": codex(mode="cached")},
    "`openaiCodex.allowedDomains`": {"config": codex(allowedDomains=["a.com"])},
    '`openaiCodex.allowedDomains`, with `native="auto"`': {
        "config": codex(allowedDomains=["a.com"]),
        "native": "auto",
    },
}


def kind(model, base_url=None, old=False, **keywords):
    model = replace(model, base_url=base_url, name=OLD_NAMES[model.provider] if old else model.name)
    return resolve_route(model, **{"native": "any", **keywords}).kind


def route_table():
    rows = [
        [case, *(kind(model, **keywords) for model in MODELS.values())] for case, keywords in CASES.items()
    ]
    lines = [f"| {' | '.join(row)} |" for row in (["Case", *MODELS], *rows)]
    return "\n".join([lines[0], "|---" * (len(MODELS) + 1) + "|", *lines[1:]])


def test_the_route_table_is_current():
    """To renew it, paste in what `python -m tests.native.test_route_table` prints."""
    assert f"\n\n{route_table()}\n\n" in (Path(__file__).parents[2] / "docs/native-search.md").read_text(
        "utf-8"
    )


if __name__ == "__main__":
    print(route_table())
