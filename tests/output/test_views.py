import dataclasses
import pickle

import pytest
import turbohtml

from openclaw_tools import WebToolError, normalize
from openclaw_tools.output.redaction import redact

ROW = {
    "title": "Café\n«Zürich»",
    "url": "https://example.com/a",
    "snippet": "Open daily",
    "published": "2026-03-05T10:00:00Z",
}
HOSTILE = '<img src=x onerror=alert(1)><script>alert(1)</script>"'


def output(payload):
    return normalize(payload, provider="acme", query="q")


def test_text_is_numbered_with_real_characters_and_notes_outside_the_envelope():
    text = dataclasses.replace(output({"results": [ROW]}), notes=("Mind this.",)).to_text()
    assert "\n1. Café «Zürich»\nhttps://example.com/a Published 2026-03-05\nOpen daily\n<<<END_" in text
    assert text.endswith(">>>\nNote: Mind this.")


def test_notes_are_never_in_the_dict():
    assert "Mind" not in str(dataclasses.replace(output({"results": [ROW]}), notes=("Mind",)).to_dict())


def test_an_answer_lists_its_sources():
    assert "Yes.\n\nSources:\n1. T https://example.com/" in str(
        output({"content": "Yes.", "citations": [{"url": "https://example.com", "title": "T"}]})
    )


def test_raw_text_is_wrapped_and_bounded():
    text = output({"blob": "<|im_start|>" + "x" * 30_000}).to_text()
    assert "[truncated]\n<<<END_" in text
    assert "<|im_start|>" not in text
    assert len(text) < 20_200


def test_outputs_are_frozen_and_pickle():
    out = output({"results": [ROW]})
    with pytest.raises(dataclasses.FrozenInstanceError):
        out.query = "other"
    assert pickle.loads(pickle.dumps(out)) == out.raise_for_error()


def test_raise_for_error():
    with pytest.raises(WebToolError, match=r"acme failed \(auth\): missing_acme_api_key") as raised:
        output({"error": "missing_acme_api_key"}).raise_for_error()
    assert pickle.loads(pickle.dumps(raised.value)).reason == "auth"


def test_what_json_cannot_hold_is_an_error():
    loop = {}
    loop["self"] = loop
    assert [output(payload).kind for payload in ({"results": {1, 2}}, loop)] == ["error", "error"]


@pytest.mark.parametrize(
    "payload",
    [
        {"results": [{"title": HOSTILE, "snippet": HOSTILE, "url": "https://example.com/'onclick='x"}]},
        {
            "content": HOSTILE,
            "citations": [{"url": "https://example.com/", "title": HOSTILE}, "javascript:x"],
        },
        {"error": HOSTILE},
        {"other": HOSTILE},
    ],
)
def test_html_shows_provider_text_as_text(payload):
    page = turbohtml.parse(normalize(payload, provider=HOSTILE, query=HOSTILE)._repr_html_())
    assert not page.select("img, script, [onclick], [onerror]")
    assert "<script>alert(1)</script>" in page.select_one("body").text
    assert all(link.attrs["href"].startswith("https://") for link in page.select("a"))


@pytest.mark.parametrize(
    "echo", ["k3y/with+odd=chars&more", "k3y%2Fwith%2Bodd%3Dchars%26more", "k3y/with+odd=ch"]
)
def test_a_key_is_masked_encoded_or_cut_short(echo):
    assert redact(f"bad key {echo}", ["k3y/with+odd=chars&more"]) == "bad key ***"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("https://user:pw@host/", "https://***@host/"),
        ('{"api_key": "abcdef123456"}', '{"api_key": "***"}'),
        ("GET /x?key=abcdef123456&q=1", "GET /x?key=***&q=1"),
        ("account org-0123456789abcdef <ak-0123456789abcdef>", "account *** <***>"),
        ("the basic features of a bearer bond", "the basic features of a bearer bond"),
    ],
)
def test_unknown_secrets_are_masked_by_shape(text, masked):
    assert redact(text) == masked
