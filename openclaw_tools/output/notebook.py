"""The HTML view, for notebooks. Provider text is always escaped, and only web addresses become links."""

from __future__ import annotations

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from openclaw_tools.output.fields import host_of, web_url
from openclaw_tools.output.sanitize import inert
from openclaw_tools.output.text import labelled_dates

if TYPE_CHECKING:
    from openclaw_tools.output.citations.answers import CheckedAnswer
    from openclaw_tools.output.citations.claims import Claim
    from openclaw_tools.output.shapes import BaseOutput, Citation, FetchResult, Output, SearchResult

_PREVIEW = 300
_MUTED = "opacity:.7;font-size:.85em"
_SCROLLING = "overflow-wrap:anywhere;max-height:24em;overflow:auto;margin:.4em 0"
_BLOCK = f"white-space:pre-wrap;{_SCROLLING}"


def to_html(base: BaseOutput) -> str:
    output = cast("Output", base)
    match output.kind:
        case "results":
            head, body = f"{output.count} results for “{output.query}”", _listed(map(_row, output.results))
        case "answer":
            head, body = (
                f"Answer to “{output.query}”",
                _markdown(output.content) + _listed(map(_citation, output.citations)),
            )
        case "page":
            head = f"{len(output.text):,} of {output.raw_length:,} characters"
            body = _link(output.final_url, output.title) + (
                _markdown(output.text) if _is_markdown(output) else _block(output.text)
            )
        case "raw":
            head, body = "Raw reply", _block(json.dumps(output.data, ensure_ascii=False, indent=2))
        case "error":
            head, body = f"Error ({output.reason})", _block(output.message)
    facts = [output.provider, "cached"] if output.kind != "error" and output.cached else [output.provider]
    return card(head, body + "".join(_muted(f"Note: {note}") for note in output.notes), " · ".join(facts))


def answer_to_html(answer: CheckedAnswer) -> str:
    """A checked answer, then each claim above the words of its source."""
    notes = [f"In no source: {url}" for url in answer.unseen]
    notes += [f"[{number}] leads to no source." for number in answer.unresolved]
    body = _markdown(answer.to_markdown()) + "".join([*map(_claim, answer.claims), *map(_muted, notes)])
    return card("Checked answer", body)


def card(head: str, body_html: str, facts: str = "") -> str:
    # The classes keep MathJax from reading "$5 or $6" as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:60em;line-height:1.45">'
        f'<div><strong>{_text(head)}</strong> <span style="{_MUTED}">{_text(facts)}</span></div>'
        f"{body_html}</div>"
    )


def table(records: Sequence[Mapping[str, object]]) -> str:
    def row(tag: str, cells: Iterable[object]) -> str:
        texts = ("" if cell is None else str(cell) for cell in cells)
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{_text(t)}</{tag}>' for t in texts) + "</tr>"

    return f"<table>{row('th', records[0])}{''.join(row('td', r.values()) for r in records)}</table>"


def _text(text: str) -> str:
    return html.escape(inert(text))


def _muted(text: str) -> str:
    return f'<div style="{_MUTED}">{_text(text)}</div>'


def _block(text: str) -> str:
    return f'<div style="{_BLOCK}">{_text(text)}</div>'


def _is_markdown(page: FetchResult) -> bool:
    return page.extract_mode != "text" and page.extractor not in ("raw", "json")


def _markdown(text: str) -> str:
    """Rendered with no HTML and no images, either of which could act or phone home."""
    from markdown_it import MarkdownIt

    class Renderer(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return web_url(url) is not None

    return f'<div style="{_SCROLLING}">{Renderer("js-default").disable("image").render(inert(text))}</div>'


def _link(url: str, title: str | None) -> str:
    label = _text(title or url)
    href = web_url(url)
    return (
        f'<a href="{html.escape(href)}" target="_blank" rel="noopener noreferrer">{label}</a>'
        if href
        else label
    )


def _listed(entries_html: Iterable[str]) -> str:
    items = "".join(f'<li style="margin:.5em 0">{entry}</li>' for entry in entries_html)
    return f"<ol>{items}</ol>" if items else ""


def _citation(source: Citation) -> str:
    return _link(source.url, source.title) + _muted(host_of(source.url))


def _claim(claim: Claim) -> str:
    link = _link(claim.link, f"[{claim.number}] {claim.source.title or host_of(claim.link)}")
    quote = f'<blockquote style="margin:.2em 1em">{_text(claim.quote)}</blockquote>' if claim.quote else ""
    missing = ", ".join(claim.missing_figures)
    note = _muted(f"Not in what the tools returned: {missing}") if missing else ""
    return f'<div style="margin:.6em 0">{_text(claim.text)} {link}{quote}{note}</div>'


def _row(source: SearchResult) -> str:
    link, host = _link(source.url, source.title), host_of(source.url)
    snippet = source.snippet or ""
    preview = snippet if len(snippet) <= _PREVIEW else snippet[:_PREVIEW] + "…"
    facts = " · ".join(filter(None, (host, labelled_dates(source))))
    return f"{link}{_muted(facts)}{_markdown(snippet) if source.fetched else f'<div>{_text(preview)}</div>'}"
