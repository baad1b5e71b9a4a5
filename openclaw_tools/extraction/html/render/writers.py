"""Selected content as Markdown or plain text, with no markup that tells a model nothing."""

import re
from collections.abc import Callable
from itertools import chain
from operator import methodcaller

from turbohtml import Element, Markdown, NodeFilter, NodeIterator, PlainText, Text

from openclaw_tools.common.invisible import INVISIBLE, strip_invisible
from openclaw_tools.extraction.html.elements import HEADING, HEADING_TAGS
from openclaw_tools.extraction.html.render.anchors import place_markers, take_markers
from openclaw_tools.extraction.html.render.links import remove_permalinks, tidy_links
from openclaw_tools.extraction.html.render.lists import write_markers
from openclaw_tools.extraction.html.render.marks import ANCHOR, CELL_BREAK, NOT_BLANK
from openclaw_tools.extraction.html.render.tables import tables_to_lines, tidy_tables
from openclaw_tools.extraction.html.visible.notation import mark_struck_text
from openclaw_tools.extraction.result import Mode

_MARKDOWN = Markdown(
    images=Markdown.Images(mode="ignore"),
    tables=Markdown.Tables(cell_blocks="text"),
    # Names such as max_tokens must read, and be found, as they were written.
    escaping=Markdown.Escaping(asterisks=False, underscores=False),
)
_PLAIN_TEXT = PlainText(bullet="- ")
_MARKED_BLOCKS = (*HEADING_TAGS, "li", "blockquote", "pre", "table")
_LINE_ENDERS = ", ".join(("br", "p", "div", "ul", "ol", *_MARKED_BLOCKS))
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_INDENTING = "blockquote, ul, ol, menu"
_MAX_INDENTS = 8
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*(pre[-\w]*|break-spaces)")
_INDENTED_LINE = re.compile(r"\n[ \t]{2,}+\S")
_GAP = re.compile(r"\n *+\n(?: *+\n)++")


_SPACES = "\xa0\u2000-\u200a\u202f\u3000"
_FIXED_SPACE = re.compile(f"[{_SPACES}]")
_UNSEEN = re.compile(f"[{INVISIBLE}{NOT_BLANK}{CELL_BREAK}]")  # a page must not bring its own marks
_ASCII = bytes(range(128))

# The renderer escapes every backtick in prose, so a bare run of them opens code.
_CODE_OR_ESCAPE = re.compile(
    rf"""
      ` (?P<fence>`*+) (?: [^`]++ | (?!`(?P=fence)(?!`)) `++ )*+ `*+
    | \\ (?:
          \[ (?P<bracketed>[^\[\]`<\n]*+) (?<=\\)\] (?![(:{ANCHOR}])  # [1], but not [label](target)
        | \\ (?P<delimiter>\\[\[\]])  # TeX's \[ and \], which need no second escape
        | (?P<needless>
              \\ (?!\\[<`\[\]]|[\[\]])     # \frac, C:\Users
            | [.)] (?=\S)                # 3.5.1
            | [-+\#] (?=-?[\w{ANCHOR}])    # -12, --flag, #5
            | (?<!~\\) ~ (?!\\?~)        # ~/bin
          )
        | .
      )
    """,
    re.VERBOSE | re.DOTALL,
)


def render(content: Element, mode: Mode, base_url: str) -> tuple[str, dict[str, int]]:
    """Return the text of `content`, which is changed on the way, and the offset of each anchor in it."""
    remove_permalinks(content)
    names = place_markers(content)
    return take_markers(write(content, mode, base_url), names)


def write(content: Element, mode: Mode, base_url: str) -> str:
    """Return the text of `content`, which is changed on the way."""
    _tidy(content)
    if mode == "text":
        mark_struck_text(content)
        tables_to_lines(content)
        return _without_gaps(content, methodcaller("to_text", _PLAIN_TEXT)).replace(CELL_BREAK, "; ")
    tidy_links(content, base_url)
    _write_emphasis(content)
    _tidy_line_breaks(content)
    markdown = _without_gaps(content, methodcaller("to_markdown", _MARKDOWN))
    return _drop_needless_escapes(markdown).replace(CELL_BREAK, "<br>")


def _without_gaps(content: Element, to_string: Callable[[Element], str]) -> str:
    """Render with no runs of blank lines, which empty blocks leave behind. Code keeps its own."""
    if not any(content.stripped_strings):
        return ""
    for block in content.iter_elements("pre"):
        for node in block if _GAP.search(f"\n{block.text}\n") else ():  # the fences add line ends
            if type(node) is Text:
                node.data = node.data.replace("\n", f"{NOT_BLANK}\n")
    return _GAP.sub("\n\n", to_string(content)).replace(NOT_BLANK, "")


def _tidy(content: Element) -> None:
    for block in content.select("center, legend"):
        block.tag = "div"
    write_markers(content)
    for block in content.select("[style*=white-space i]"):
        _tidy_spaced_text(block)
    _limit_indents(content)
    _tidy_characters(content)
    tidy_tables(content)
    for block in list(content.iter_elements(_MARKED_BLOCKS)):
        if not any(block.stripped_strings):
            block.decompose()


def _tidy_spaced_text(block: Element) -> None:
    """Keep the renderer from fencing prose. Site builders set `white-space: pre-wrap` on every paragraph."""
    style, text = _KEEPS_SPACES.search((block.attr("style") or "").lower()), block.text.strip()
    if style is None or _INDENTED_LINE.search(text) or (style[1] == "pre" and "\n" in text):
        return
    del block.attrs["style"]
    for node in [node for node in block.descendants if type(node) is Text and "\n" in node.data.strip()]:
        first, *others = node.data.split("\n")
        node.data = first
        node.insert_after(*chain.from_iterable((Element("br"), Text(line)) for line in others))


def _tidy_line_breaks(content: Element) -> None:
    """Turn a break that ends no line into a paragraph break. It would be written as a lone backslash."""
    for line_break in content.select("br"):
        earlier = (
            node for node in line_break.previous_siblings if type(node) is Element or node.text.strip()
        )
        previous = next(earlier, None)
        if previous is None or previous.matches(_LINE_ENDERS):
            line_break.tag = "p"


def _limit_indents(content: Element) -> None:
    """Flatten deeply nested quotes and lists, since each level prefixes every line in it."""
    depths: dict[Element, int] = {}
    for block in content.select(_INDENTING):
        outer = block.parent.closest(_INDENTING) if block.parent else None
        depths[block] = 1 + (depths.get(outer, 0) if outer else 0)
        if depths[block] > _MAX_INDENTS:
            for element in (block, *block.select("li")):
                element.tag = "div"


def _write_emphasis(content: Element) -> None:
    """Mark emphasis ourselves: the renderer writes HTML tags wherever Markdown could be misread."""
    for element in list(content.iter_elements(_EMPHASIS)):
        if not element.select_one("*") and not element.closest(f"code, {HEADING}"):
            text, mark = element.text, _EMPHASIS[element.tag]
            if words := text.strip():
                element.text = text.replace(words, f"{mark}{words}{mark}", 1)
        element.unwrap()


def _tidy_characters(content: Element) -> None:
    """Drop invisible characters, and make fixed spaces plain ones outside code blocks."""
    # Most pages have few other characters than ASCII, and those tell whether the tree needs a walk.
    others = content.text.encode(errors="ignore").translate(None, _ASCII).decode()
    if _UNSEEN.search(others):
        for node in _texts_beyond_ascii(content):
            node.data = strip_invisible(node.data.replace(NOT_BLANK, "").replace(CELL_BREAK, ""))
    if spaces := set(_FIXED_SPACE.findall(others)):
        for node in _texts_beyond_ascii(content):
            for space in spaces:
                if space in node.data and not (node.parent and node.parent.closest("pre")):
                    node.data = node.data.replace(space, " ")


def _texts_beyond_ascii(content: Element) -> list[Text]:
    nodes = NodeIterator(content, NodeFilter.SHOW_TEXT)
    return [node for node in nodes if type(node) is Text and not node.data.isascii()]


def _drop_needless_escapes(markdown: str) -> str:
    """Undo the escapes that would keep a version number, a path or TeX from reading as it was written."""
    return _CODE_OR_ESCAPE.sub(_plain, markdown) if "\\" in markdown else markdown


def _plain(match: re.Match[str]) -> str:
    if match["bracketed"]:
        return f"[{_drop_needless_escapes(match['bracketed'][:-1])}]"
    return match["needless"] or match["delimiter"] or match[0]
