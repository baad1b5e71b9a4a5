"""Code blocks, reduced to their exact text before anything else can mistake their markup for boilerplate."""

import re

from turbohtml import Element, Text

_LINE_NUMBERS = (
    ".linenos, .lineno, .line-number, .line-numbers-rows, .linenumber, .gutter, .rouge-gutter, .lnt, .ln"
)
_ONE_LINE_WRAPPERS = "code, kbd, samp, tt, h1, h2, h3, h4, h5, h6"
_LINES = "div, p, li, tr"
_LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight-source|highlight)-([\w+#-]{1,20})(?!\S)")
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text"})


def flatten_code_blocks(body: Element) -> None:
    """Leave each `<pre>` with one text node, and its language as its only class."""
    for code in body.select("code[style*=white-space i]"):
        if "\n" in code.text and not code.closest("pre"):
            code.tag = "pre"
    for obsolete in body.select("xmp, listing, plaintext"):
        obsolete.tag = "pre"
    body.strip_tags("pre pre")
    for block in body.select("pre"):
        while wrapper := block.closest(_ONE_LINE_WRAPPERS):
            wrapper.tag = "div"
        language = _language(block)
        block.text = _source(block)
        block.attrs.clear()
        if language:
            block.attrs["class"] = f"language-{language}"


def _language(block: Element) -> str | None:
    """Highlighters name the language on the `<code>`, the `<pre>` or a wrapper close around it."""
    parent = block.parent
    for element in (block.find("code"), block, parent, parent and parent.parent):
        if isinstance(element, Element) and (named := _LANGUAGE.search(element.attr("class") or "")):
            return None if named[1] in _NO_LANGUAGE else named[1]
    return None


def _source(block: Element) -> str:
    for decoration in block.select(_LINE_NUMBERS):
        if not decoration.text.strip("0123456789 \n"):
            decoration.decompose()
    block.remove("button")
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    for line in reversed(block.select(_LINES)):
        following = line.next_sibling
        ends_itself = line.text.endswith("\n") or (isinstance(following, Text) and following.data[:1] == "\n")
        if not ends_itself:
            line.append(Text("\n"))
    return block.text
