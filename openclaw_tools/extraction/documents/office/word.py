"""What Word works out as it shows a document, written into its XML as text: formulas and clause numbers."""

import re
from collections import defaultdict
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from openclaw_tools.extraction.documents.markup import render_markup
from openclaw_tools.extraction.documents.office.archives import Parts, parse_xml
from openclaw_tools.extraction.numerals import MAX_ROMAN, roman

_STORY = re.compile(r"word/(?:document|footnotes|endnotes)\d*\.xml")
_LEVELS = 9

# The marks of a clause and of a subclause. Text that opens with a number would be escaped in Markdown.
_CLAUSE, _SUBCLAUSE = "\uf8f3", "\uf8f4"
_BETWEEN_CLAUSES = re.compile(f"(?m)^([{_CLAUSE}{_SUBCLAUSE}].*\n)\n(?=[{_CLAUSE}{_SUBCLAUSE}])")
_SUBCLAUSE_START = re.compile(f"(?m)^{_SUBCLAUSE}")
_PLACEHOLDER = re.compile(r"%([1-9])")

_TOKEN = re.compile(r"(?P<mn>\d+(?:[.,]\d+)*)|(?P<mi>[^\W\d]+)|(?P<mtext>\s+)|(?P<mo>.)")
# For each of Word's constructs, MathML's element and the parts that it takes.
_CONSTRUCTS = {
    "f": ("mfrac", "num", "den"),
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}


def spell_out(parts: Parts) -> None:
    """Rewrite the formulas and the numbered paragraphs of a document's text and its notes."""
    has_numbering = b"numPr" in parts.get("word/styles.xml", b"")
    for name in filter(_STORY.fullmatch, parts):
        if has_numbering or b"numPr" in parts[name] or b"oMath" in parts[name]:
            numbering = _Numbering(parts)
            story = parse_xml(parts[name])
            for paragraph in story.iterfind(".//{*}p"):
                _write_formulas(paragraph)
                _write_number(paragraph, numbering)
            parts[name] = tostring(story, encoding="utf-8")


def finish_clauses(text: str) -> str:
    """Set the numbered paragraphs of the written text as a list."""
    if _CLAUSE not in text and _SUBCLAUSE not in text:
        return text
    text = _SUBCLAUSE_START.sub("   ", _BETWEEN_CLAUSES.sub(r"\1", text))
    return text.replace(_CLAUSE, "").replace(_SUBCLAUSE, "")


class _Level(NamedTuple):
    """How one level of a list is numbered. In `pattern`, %1 stands for the number of the first level."""

    format: str = "none"
    pattern: str = ""
    start: int = 1
    is_legal: bool = False
    restarts: bool = True


class _Numbering:
    """A document's lists, and how far each has counted. Lists with one definition share their counts."""

    def __init__(self, parts: Parts) -> None:
        numbering, styles = (
            parse_xml(parts.get(f"word/{name}.xml", b"<none/>")) for name in ("numbering", "styles")
        )
        self._lists = {_attribute(item, "numId"): item for item in numbering.iterfind("{*}num")}
        self._definitions = {
            _attribute(item, "abstractNumId"): item for item in numbering.iterfind("{*}abstractNum")
        }
        self._styles = {_attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[Element] = set()

    def label(self, paragraph: Element) -> tuple[str, int] | None:
        """Count a paragraph, and return its number as Word shows it, with its level."""
        list_id, depth = self._property(paragraph, "numId"), _integer(self._property(paragraph, "ilvl"), 0)
        instance = self._lists.get(list_id)
        definition = None if instance is None else self._definition(instance)
        if instance is None or definition is None or depth >= _LEVELS:
            return None
        levels = [_level(instance, definition, index) for index in range(depth + 1)]
        counts = self._counts[definition]
        counts[depth] = counts.get(depth, levels[depth].start - 1) + 1
        override = _child_at(instance, "lvlOverride", depth)
        if (
            override is not None
            and override not in self._restarted
            and (start := _value(override, "startOverride"))
        ):
            self._restarted.add(override)
            counts[depth] = _integer(start, 1)
        for index in list(counts):
            if index > depth and _level(instance, definition, index).restarts:
                del counts[index]
        if levels[depth].format == "bullet":
            return None

        def number(placeholder: re.Match[str]) -> str:
            index = min(int(placeholder[1]) - 1, depth)
            format = "decimal" if levels[depth].is_legal else levels[index].format
            return _numeral(counts.setdefault(index, levels[index].start), format)

        return _PLACEHOLDER.sub(number, levels[depth].pattern), depth

    def _property(self, paragraph: Element, name: str) -> str:
        """A paragraph takes its list from its style, and that from the style on which it is based."""
        value, style_id = _value(paragraph, f"pPr/numPr/{name}"), _value(paragraph, "pPr/pStyle")
        for _ in range(_LEVELS):
            if value or (style := self._styles.get(style_id)) is None:
                break
            value, style_id = _value(style, f"pPr/numPr/{name}"), _value(style, "basedOn")
        return value

    def _definition(self, instance: Element) -> Element | None:
        definition = self._definitions.get(_value(instance, "abstractNumId"))
        if definition is not None and (style := _value(definition, "numStyleLink")):
            return next(
                (other for other in self._definitions.values() if _value(other, "styleLink") == style), None
            )
        return definition


def _level(instance: Element, definition: Element, depth: int) -> _Level:
    override = _child_at(instance, "lvlOverride", depth)
    level = None if override is None else override.find("{*}lvl")
    if level is None and (level := _child_at(definition, "lvl", depth)) is None:
        return _Level()
    start = _integer(_value(level, "start"), 0)
    is_legal = level.find("{*}isLgl") is not None
    return _Level(
        _value(level, "numFmt"), _value(level, "lvlText"), start, is_legal, _value(level, "lvlRestart") != "0"
    )


def _numeral(number: int, format: str) -> str:
    if format == "none":
        return ""
    if not 0 < number <= MAX_ROMAN or not format.endswith(("Letter", "Roman")):
        return f"{number:02}" if format == "decimalZero" else str(number)
    if format.endswith("Letter"):
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("A") + letter) * (rounds + 1)
    else:
        text = roman(number).upper()
    return text.lower() if format.startswith("lower") else text


def _write_number(paragraph: Element, numbering: _Numbering) -> None:
    """Open the paragraph with its number, and take it out of its list."""
    properties = paragraph.find("{*}pPr")
    if properties is None or properties.find("{*}rPr/{*}del") is not None:
        return
    label, depth = numbering.label(paragraph) or ("", 0)
    if not label:
        return
    namespace = _namespace(paragraph)
    for old in properties.findall("{*}numPr"):
        properties.remove(old)
    SubElement(SubElement(properties, f"{namespace}numPr"), f"{namespace}numId", {f"{namespace}val": "0"})
    if any(paragraph.itertext()):
        paragraph.insert(1, _run(namespace, f"{_SUBCLAUSE if depth else _CLAUSE}{label} "))


def _write_formulas(paragraph: Element) -> None:
    for parent in [paragraph, *paragraph.iterfind("{*}ins"), *paragraph.iterfind("{*}hyperlink")]:
        for index, child in enumerate(parent):
            if _name(child) in ("oMath", "oMathPara") and any(child.itertext()):
                formulas = (
                    f"<math>{_mathml(formula)}</math>" for formula in child.findall("{*}oMath") or [child]
                )
                parent[index] = _run(_namespace(paragraph), render_markup("; ".join(formulas), "", "text"))


def _mathml(element: Element | None) -> str:
    """Translate Word's notation to MathML, for which there is a writer."""
    if element is None or _name(element) == "del" or element.find("{*}rPr/{*}vanish") is not None:
        return ""

    def part(name: str) -> str:
        return f"<mrow>{_mathml(element.find('{*}' + name))}</mrow>"

    def sign(name: str, default: str) -> str:
        chosen = element.find(f"*/{{*}}{name}")
        return f"<mo>{escape(default if chosen is None else _attribute(chosen, 'val'))}</mo>"

    def has(name: str) -> bool:
        return any(text for child in element.iterfind("{*}" + name) for text in child.itertext())

    match name := _name(element):
        case "t":
            return "".join(
                f"<{t.lastgroup}>{escape(t[0])}</{t.lastgroup}>" for t in _TOKEN.finditer(element.text or "")
            )
        case _ if name in _CONSTRUCTS:
            tag, *names = _CONSTRUCTS[name]
            bar = ' linethickness="0"' if _value(element, "fPr/type") == "noBar" else ""
            return f"<{tag}{bar}>{''.join(map(part, names))}</{tag}>"
        case "rad":
            return f"<mroot>{part('e')}{part('deg')}</mroot>" if has("deg") else f"<msqrt>{part('e')}</msqrt>"
        case "d":
            items = sign("sepChr", "|").join(map(_mathml, element.iterfind("{*}e")))
            return f"<mrow>{sign('begChr', '(')}{items}{sign('endChr', ')')}</mrow>"
        case "nary":
            limits = [limit for limit in ("sub", "sup") if has(limit)]
            tag = f"m{''.join(limits) or 'row'}"
            return f"<{tag}>{sign('chr', '∫')}{''.join(map(part, limits))}</{tag}>{part('e')}"
        case "sPre":
            return f"<msubsup><mo></mo>{part('sub')}{part('sup')}</msubsup>{part('e')}"
        case "func":
            return f"{part('fName')}<mspace></mspace>{part('e')}"
        case "acc" | "bar":
            return part("e") + sign("chr", "\u0302" if name == "acc" else "\u0305")
        case "m" | "eqArr" | "mr":
            tag = "mtr" if name == "mr" else "mtable"
            items = "".join(
                f"<mrow>{_mathml(child)}</mrow>" for child in element if _name(child) in ("e", "mr")
            )
            return f"<{tag}>{items}</{tag}>"
    return "".join(map(_mathml, element))


def _run(namespace: str, text: str) -> Element:
    run = Element(f"{namespace}r")
    SubElement(run, f"{namespace}t", {"xml:space": "preserve"}).text = text
    return run


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _namespace(element: Element) -> str:
    """Word's elements are in one of two namespaces, by the edition of the standard."""
    return element.tag.removesuffix(_name(element))


def _attribute(element: Element, name: str) -> str:
    return element.get(_namespace(element) + name, "")


def _value(element: Element, path: str) -> str:
    found = element.find("{*}" + path.replace("/", "/{*}"))
    return "" if found is None else _attribute(found, "val")


def _child_at(element: Element, name: str, depth: int) -> Element | None:
    return next(
        (child for child in element.iterfind("{*}" + name) if _attribute(child, "ilvl") == str(depth)), None
    )


def _integer(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default
