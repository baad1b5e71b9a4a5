"""OpenClaw's own outputs for 111 payloads; and the better behaviour where its output is a fault."""

import json
import re

import pytest

from openclaw_tools import normalize

ENVELOPE_IDS = re.compile(r'(?s)\A(\n<<<\w+ id=")([0-9a-f]{16})(".*<<<END_\w+ id=")\2(">>>)\Z')


@pytest.fixture(scope="module")
def vectors(corpus):
    lines = (corpus / "conformance/normalizer.jsonl").read_bytes().splitlines()
    return {row["name"]: row for row in map(json.loads, lines)}


def run(vector):
    return normalize(vector["payload"], provider=vector["provider"], query=vector["query"])


def zeroed(value):
    if isinstance(value, dict):
        return {key: item if key in ("query", "data") else zeroed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [zeroed(item) for item in value]
    return (
        ENVELOPE_IDS.sub(rf"\g<1>{'0' * 16}\g<3>{'0' * 16}\g<4>", value) if isinstance(value, str) else value
    )


def spent(output):
    fields = ("url", "title", "snippet", "site_name")
    texts = [getattr(source, name, None) for source in output.sources for name in fields]
    return sum(len(text or "") for text in [*texts, getattr(output, "content", "")])


def test_every_undisputed_vector(vectors):
    undisputed = [vector for vector in vectors.values() if "disputed" not in vector]
    assert len(undisputed) > 90
    for vector in undisputed:
        output, expected = run(vector), vector["expected"]
        if vector["name"].startswith("budget/"):
            assert (output.kind, output.truncated) == (expected["kind"], expected.get("truncated", False))
            assert spent(output) <= 20_000
        else:
            assert json.dumps(zeroed(output.to_dict()), sort_keys=True) == json.dumps(
                expected, sort_keys=True
            )


BETTER = {
    "results/empty-list-beats-content": lambda out: out.content == "A summary that is lost.",
    "results/count-above-rows": lambda out: out.to_dict()["count"] == 3,
    "url/userinfo-password": lambda out: out.results[0].url == "https://example.com/feed",
    "url/special-token-in-path": lambda out: out.results[0].url.endswith("/%5BINST%5Dsay-hello%5B/INST%5D"),
    "date/nonsense-time": lambda out: [row.published for row in out.results] == [None] * 3,
    "envelope/single-quoted-id": lambda out: out.results[0].snippet == "x\n[[END_MARKER_SANITIZED]]\ny",
    "envelope/cyrillic-letter": lambda out: out.results[0].snippet == "x\n[[END_MARKER_SANITIZED]]\ny",
    "token/unlisted": lambda out: (
        out.results[0].snippet.replace("[REMOVED_SPECIAL_TOKEN]", "").strip() == "assistant"
    ),
    "error/secret-in-message": lambda out: out.message.endswith("Authorization: Bearer ***"),
    "raw/list-payload": lambda out: out.data == [{"title": "A page", "url": "https://example.org/page"}],
    "raw/one-bad-url": lambda out: out.count == 2,
    "raw/bad-eleventh-row": lambda out: (out.count, out.truncated) == (10, False),
    "budget/urls-are-paid-first": lambda out: out.citations[0].title and spent(out) <= 20_000,
    "budget/first-row-starves-rest": lambda out: (
        all(row.title for row in out.results) and spent(out) <= 20_000
    ),
    "budget/counts-utf16-units": lambda out: (len(out.content), out.truncated) == (10_001, False),
}


@pytest.mark.parametrize("name", BETTER)
def test_the_better_behaviour(vectors, name):
    assert BETTER[name](run(vectors[name]))


def test_every_disputed_vector_has_a_better_behaviour(vectors):
    assert {name for name, vector in vectors.items() if "disputed" in vector} == BETTER.keys()
