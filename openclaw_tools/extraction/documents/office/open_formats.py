"""OpenDocument, RTF and EPUB. anydoc would show their hidden text, and write ten squared as 102."""

import posixpath
import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element, tostring

import turbohtml
from turbohtml.cssom import computed_style

from openclaw_tools.extraction.decoding import decode
from openclaw_tools.extraction.documents.office.archives import DAMAGED, Parts, parse_xml
from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.result import UnreadableDocument

# Characters of private use carry raised and lowered text through anydoc.
_RAISED, _LOWERED, _LEVEL = "\uf8f0", "\uf8f1", "\uf8f2"
_SCRIPT = re.compile(f"([{_RAISED}{_LOWERED}])([^{_LEVEL}]*){_LEVEL}")

_HIDING = {("display", "none"), ("display", "false"), ("visibility", "hidden")}
_NOT_TEXT = ("annotation", "page-number")

_RTF_TOKEN = re.compile(
    rb"(?P<text>(?:\\u-?\d+ ?|\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}\r\n]++)++)|\\(?P<word>[a-z]+-?\d*) ?|[{}]|\\."
)
_RTF_SCRIPTS = {b"super": _RAISED, b"sub": _LOWERED, b"nosupersub": "", b"plain": ""}
_RTF_HIDING = {b"v": True, b"v1": True, b"v0": False, b"plain": False}

_SELF_CLOSED = re.compile(r"<((?!br|hr)\w+)(\s[^<>]*)?/>")  # XHTML may close any element so


def prepare_odf(parts: Parts) -> str:
    """Take the hidden text, sheets and slides out of a file, mark its exponents, and return its title."""
    content, styles, meta = (
        parse_xml(parts.get(f"{name}.xml", b"<none/>")) for name in ("content", "styles", "meta")
    )
    properties = {
        _attributes(style).get("name"): {
            name: value for part in style for name, value in _attributes(part).items()
        }
        for source in (styles, content)
        for style in source.iterfind(".//{*}style")
    }
    for element in list(content.iterfind("{*}body//*")):
        attributes = _attributes(element)
        style = properties.get(attributes.get("style-name", ""), {})
        is_hidden = _HIDING & style.items() or attributes.get("display") == "none"
        if is_hidden or element.tag.rpartition("}")[2] in _NOT_TEXT:
            element.text, element[:] = None, []
        elif element.text and (position := style.get("text-position", "0")[:3]) and position[0] != "0":
            element.text = (
                f"{_LOWERED if position == 'sub' or position[0] == '-' else _RAISED}{element.text}{_LEVEL}"
            )
    parts["content.xml"] = tostring(content, encoding="utf-8")
    return meta.findtext(".//{*}title", "")


def prepare_rtf(data: bytes) -> bytes:
    """Take the hidden text out of a file, and mark its exponents."""
    groups = [("", False)]

    def rewrite(token: re.Match[bytes]) -> bytes:
        script, is_hidden = groups[-1]
        if token["text"] and (script or is_hidden):
            return b"" if is_hidden else rb"{\uc0\u%d }%s{\uc0\u%d }" % (ord(script), token[0], ord(_LEVEL))
        if word := token["word"]:
            groups[-1] = _RTF_SCRIPTS.get(word, script), _RTF_HIDING.get(word, is_hidden)
        elif token[0] == b"{":
            groups.append(groups[-1])
        elif token[0] == b"}" and len(groups) > 1:
            groups.pop()
        return token[0]

    return _RTF_TOKEN.sub(rewrite, data)


def with_scripts(html: str) -> str:
    """Turn the marks of raised and lowered text into elements."""
    html = _SCRIPT.sub(
        lambda text: "<{0}>{1}</{0}>".format("sup" if text[1] == _RAISED else "sub", text[2]), html
    )
    return html.replace("</sup><sup>", "").replace("</sub><sub>", "")


def read_epub(parts: Parts) -> tuple[str, str]:
    """Return a book's title, and the HTML of its chapters in their order."""
    try:
        path = parse_xml(parts["META-INF/container.xml"]).findall(".//{*}rootfile")[0].attrib["full-path"]
        package = parse_xml(parts[path])
        files = {item.get("id"): unquote(item.get("href", "")) for item in package.iterfind(".//{*}item")}
        names = (files[entry.get("idref")] for entry in package.iterfind(".//{*}itemref"))
        chapters = [
            parts[posixpath.normpath(posixpath.join(posixpath.dirname(path), name))] for name in names
        ]
    except LookupError:
        raise UnreadableDocument(DAMAGED) from None
    sheets = {posixpath.basename(name): decode(parts[name]) for name in parts if name.endswith(".css")}
    return package.findtext(".//{*}title", ""), "".join(_chapter(decode(one), sheets) for one in chapters)


def _chapter(xhtml: str, sheets: dict[str, str]) -> str:
    """Return a chapter without what its styles hide. A book has no scripts that would show it again."""
    linked = "".join(f"<style>{css}</style>" for name, css in sheets.items() if name in xhtml)
    html = _SELF_CLOSED.sub(r"<\1\2></\1>", xhtml).replace("</head>", f"{linked}</head>", 1)
    body = parse(html).find("body") or turbohtml.Element("body")
    if "display" in html:
        shown_or_not = body.select(":not(aside)")  # an aside is a note, which a tap opens
        for element in [one for one in shown_or_not if computed_style(one).get("display") == "none"]:
            element.extract()
    body.tag = "div"
    return body.html


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}
