"""The notes that the kept text points to, which sites often set in a footer or a side column."""

from urllib.parse import unquote

from turbohtml import Element, Text

from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.render.anchors import TARGETS, target_names
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.visible.body import visible_body
from openclaw_tools.extraction.html.visible.notation import NOTE_MARK

_MAX_NOTES = 500
_MAX_NOTE_CHARS = 3_000
_MAX_MARK_CHARS = 10


def restore_notes(draft: Draft) -> None:
    """Put each note that was left out back at the end, after its mark."""
    root = draft.region.root
    marks = _marks(root, draft.url)
    missing = marks.keys() - _targets(root).keys() if marks else set()
    if not missing:
        return
    body = visible_body(parse(draft.source)).body  # afresh, since the site's frame is long gone
    targets = _targets(body)
    kept = "".join(root.text.split())
    for name in [name for name in marks if name in missing and name in targets][:_MAX_NOTES]:
        note = _note_at(targets[name])
        if note and body in note.ancestors and "".join(note.text.split()) not in kept:
            root.append(_labelled(note, marks[name]))


def _marks(root: Element, url: str) -> dict[str, str]:
    """Return the label of each mark, by the name of the place on this page that it points to."""
    marks = {}
    for link in root.select(NOTE_MARK):
        page, _, name = (link.attr("href") or "").partition("#")
        if url.partition("#")[0].endswith(page):
            marks[unquote(name)] = link.text.strip()
    return marks


def _targets(root: Element) -> dict[str, Element]:
    return {unquote(name): element for element in root.select(TARGETS) for name in target_names(element)}


def _note_at(target: Element) -> Element | None:
    """Return the target, or the block that it starts if it is only an anchor or the note's number."""
    note = target if text_length(target) > _MAX_MARK_CHARS else target.closest("li, p, dd, tr, div, aside")
    return note if note and 0 < text_length(note) <= _MAX_NOTE_CHARS else None


def _labelled(note: Element, label: str) -> Element:
    note.tag = "div"
    first = next((node for node in note.descendants if type(node) is Text and node.data.strip()), None)
    if first and not first.data.lstrip(" \n[^(").startswith(label.strip("[]")):
        first.data = f"{label} {first.data.lstrip()}"
    return note
