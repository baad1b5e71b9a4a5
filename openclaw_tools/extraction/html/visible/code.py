"""Code blocks, reduced to their exact text before anything else can mistake their markup for boilerplate."""

import re

from turbohtml import Element, Text

from openclaw_tools.extraction.html.elements import HEADING, next_element, previous_element
from openclaw_tools.extraction.html.render.anchors import TARGETS, target_names

_LINE_NUMBERS = """
    .lnt, .ln, [class*=lineno i], [class*=linenum i], [class*=line-n i], [class*=line_n], [class*=ln-n],
    [class*=numbering], [class*=gutter], [style*=user-select]
"""
_PREFORMATTED = "pre, xmp, listing, plaintext, code[style*=white-space i]"
_LISTING_OF_DIVS = "div[class=fragment]:has(> div.line)"
_LINES_OF_A_TABLE = "td.blob-code, td.code > .container > .line"  # GitHub and SyntaxHighlighter
_LISTING_TABLE = f"table:is(.highlight, .syntaxhighlighter > *):has({_LINES_OF_A_TABLE})"
_ONE_LINE_WRAPPERS = f"code, kbd, samp, tt, {HEADING}"
_LINES = """
    div, p, li, tr, span:is(
        .line, .code-line, .token-line, .ec-line, [data-line],
        [style*='display:block'], [style*='display: block']
    ):not(.line *)
"""
_LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight-source|highlight)-([\w+#-]{1,20})(?!\S)")
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text"})


def flatten_code_blocks(body: Element) -> None:
    """Leave each `<pre>` with only text and anchors, and its language as its only class."""
    for block in body.select(f"{_PREFORMATTED}, {_LISTING_OF_DIVS}, {_LISTING_TABLE}"):
        # A block inside another has just been flattened with it, and is no longer on the page.
        if body not in block.ancestors or (block.tag == "code" and "\n" not in block.text):
            continue
        if block.closest(HEADING) and "\n" not in block.text.strip():  # a badge, such as a version
            block.tag = "span"
            continue
        if block.tag == "div":
            block.remove(":scope > :not(.line)")  # tooltips
        elif block.tag == "table":
            lines = (line.text.strip("\n") for line in block.select(_LINES_OF_A_TABLE))
            block.text = "\n".join(lines).replace("\xa0", " ")
        if block.closest(_LINE_NUMBERS) and block.closest("td") and _is_only_numbers(block):
            block.decompose()  # the gutter of a listing laid out as a table
            continue
        for gutter in filter(None, (previous_element(block), next_element(block))):
            if gutter.tag != "pre" and gutter.matches(_LINE_NUMBERS) and _is_only_numbers(gutter):
                gutter.decompose()
        block.tag = "pre"
        while wrapper := block.closest(_ONE_LINE_WRAPPERS):
            wrapper.tag = "div"
        language = _language(block)
        _reduce_to_text(block)
        name = block.attr("id")
        block.attrs.clear()
        if name:
            block.attrs["id"] = name
        if language:
            block.attrs["class"] = f"language-{language}"


def _language(block: Element) -> str | None:
    """Return the language that is named on the `<code>`, the `<pre>` or a wrapper close around it."""
    parent = block.parent
    for element in (block.find("code"), block, parent, parent and parent.parent):
        if isinstance(element, Element) and (named := _LANGUAGE.search(element.attr("class") or "")):
            return None if named[1] in _NO_LANGUAGE else named[1]
    return None


def _is_only_numbers(element: Element) -> bool:
    return not element.text.strip("0123456789 \t\n\xa0")


def _listings(block: Element) -> list[Element]:
    """Return the `<code>` children if they are listings or lines. Some highlighters make one per token."""
    parts = [child for child in block if isinstance(child, Element) and child.tag == "code"]
    if len(parts) < 2 or any(type(child) is Text and child.data.strip("\n") for child in block):
        return []
    classes = {part.attr("class") or "" for part in parts}
    return parts if len(classes) == 1 or all(map(_LANGUAGE.search, classes)) else []


def _reduce_to_text(block: Element) -> None:
    for decoration in block.select(_LINE_NUMBERS):
        if decoration.tag != "code" and _is_only_numbers(decoration):
            decoration.decompose()
    block.remove("button")
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    for line in reversed(block.select(_LINES) or _listings(block)[:-1]):
        preceding, following = line.previous_sibling, line.next_sibling
        if isinstance(preceding, Text) and not preceding.data.endswith("\n") and preceding.data.strip():
            preceding.data += "\n"
        ends_itself = line.text.endswith("\n") or (isinstance(following, Text) and following.data[:1] == "\n")
        if not ends_itself:
            line.append(Text("\n"))
    targets = block.select(TARGETS)
    if not targets:
        block.text = block.text
        return
    for target in targets:  # a section of an RFC, say, can still be linked to
        target.insert_before(*(Element("wbr", {"id": name}) for name in target_names(target)))
    block.strip_tags(":not(wbr)")
