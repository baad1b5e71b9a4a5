"""Formulas, exponents, footnote marks and struck-out text, whose meaning would be lost with their markup.

MathML is written from the elements that a reader sees. Its TeX annotation and `alttext` are never shown,
so they could say anything. The `alt` of a formula's picture is believed only if it does not read as prose.
"""

import re
from contextlib import suppress
from itertools import islice

from turbohtml import Document, Element, Node, Text

NOTE_MARK = "a[role=doc-noteref]"

_MARK_LABEL = re.compile(r"\[?(\d{1,3}|[a-z]|[*†‡]{1,3})\]?")
_STYLED_AS_A_TAG = """
    span:is([style*=line-through], [style*=':super'], [style*=': super'], .sup, .superscript, .footnote-ref)
"""
_CLOUDFLARE_LINK = "/cdn-cgi/l/email-protection"
_MAX_SCRIPT_CHARS = 40  # anything longer is small print
_FORMULA_IMAGES = (
    "img[alt]:is(.latex, .tex, .math, .equation, [class^=formula], [class*=-math-], [src*='latex.'], .math *)"
    ":not([hidden], [style*=none], [width='0'], [width='1'])"
)
_TASK_BOXES = "li input[type=checkbox][disabled]"
_MAX_TEX_CHARS = 1_000
_PROSE = re.compile(r"(?<!\S)(?:[^\W\d]{2,}+[,.]?\s++){3}")
_NUMBER = re.compile(r"[-−+]?\d+(?:\.\d+)?")
_BRACKETED = re.compile(r"\([^()]*\)")
# Ordinals, trade marks, bracketed footnotes and bare symbols read well as they are.
_READS_AS_IT_IS = re.compile(r"st|nd|rd|th|er|ème|[ºª]|TM|SM|\[.*\]|\W*")
_ENDS_A_WORD = re.compile(r"""[\w.,;:!?%)\]"”’]\Z""")
_NO_BAR = re.compile(r"0[a-z]*")
_LOWERED_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SCRIPT_MARKS = {"sup": "^", "sub": "_"}
# The mark that goes before each child after the first.
_OPERATORS = {
    "mfrac": ("/",),
    **dict.fromkeys(("msup", "mover"), ("^",)),
    **dict.fromkeys(("msub", "munder"), ("_",)),
    **dict.fromkeys(("msubsup", "munderover"), ("_", "^")),
}


def reveal_notation(document: Document) -> None:
    """Turn into text what a script, a picture or a checkbox shows, before those are removed."""
    # All are looked up before the tree changes, while its index of tags is still good.
    scripts, images, boxes = map(document.select, ("script[type^='math/tex']", _FORMULA_IMAGES, _TASK_BOXES))
    masked = document.select("[data-cfemail]:is(a, span)")
    for script in scripts:
        script.replace_with(_tex(script.text))
    for image in images:
        source = image.attr("alt") or ""
        if 0 < len(source) <= _MAX_TEX_CHARS and not _PROSE.search(source) and not _repeats_mathml(image):
            image.insert_before(_tex(source))
    for box in boxes:
        box.insert_before(Text("[x] " if box.checked else "[ ] "))
    for address in masked:
        _unmask(address)


def write_notation(body: Element) -> None:
    """Spell out formulas, superscripts and subscripts, or ten squared would read as 102."""
    for span in body.select(_STYLED_AS_A_TAG):
        span.tag = "s" if "line-through" in (span.attr("style") or "") else "sup"
    for link in reversed(body.select("a:is([href*='#'], [href*=note], [class*=note])")):
        if (label := _MARK_LABEL.fullmatch(link.text.strip())) and _is_note_mark(link):
            _write_note_mark(link, label[1])
    for element in reversed(list(body.iter_elements(("math", "sup", "sub", "rt")))):
        if element.tag == "rt":  # a reading would run into its word
            element.decompose()
        elif element.tag == "math":
            element.replace_with(Element("span", children=[Text(_formula(element))]))
        elif element.tag in _SCRIPT_MARKS and not _write_fraction(element):
            _mark_script(element)


def mark_struck_text(content: Element) -> None:
    """Mark in plain text what is crossed out, or an old price would read as a current one."""
    for element in content.select("s, del, strike"):
        if any(element.stripped_strings):
            element.insert(0, Text("~~"))
            element.append(Text("~~"))


def _unmask(masked: Element) -> None:
    """Restore what Cloudflare took for a mail address, such as `kit@2.4.1`. The first byte is an XOR key."""
    with suppress(ValueError):
        key, *codes = bytes.fromhex(masked.attr("data-cfemail") or "")
        masked.text = bytes(code ^ key for code in codes).decode() or masked.text
        if link := masked.closest(f"a[href*='{_CLOUDFLARE_LINK}']"):
            link.unwrap()


def _is_note_mark(link: Element) -> bool:
    """Tell a mark from a link such as "section 3": it is raised, bracketed or stuck to its text."""
    if link.closest("pre, code") or (link.attr("href") or "").endswith("#"):
        return False
    if link.matches(f"sup *, :has(sup), {NOTE_MARK}") or "[" in link.text:
        return True
    outer = link.parent if link.matches(":is(span, small) > *") and not link.previous_sibling else link
    before = outer.previous_sibling if outer else None
    if before is None or before.matches("a:not([role]), li, br"):  # page numbers, or an index of letters
        return False
    return (
        not link.text[0].isspace()
        and not link.text.isalpha()
        and _ENDS_A_WORD.search(before.text[-1:]) is not None
    )


def _write_note_mark(link: Element, label: str) -> None:
    """Bracket the mark, or it would read as a last digit or an exponent."""
    script = link.closest("sup")
    is_bracketed = (
        script is not None and next(script.stripped_strings).startswith("[") and "[" not in link.text
    )
    link.attrs["role"] = "doc-noteref"
    if not is_bracketed:
        link.text = f"[{label}]"


def _tex(source: str) -> Text:
    formula = source.strip()
    return Text(formula if formula.startswith(("$", "\\(", "\\[")) else f"${formula}$")


def _repeats_mathml(image: Element) -> bool:
    neighbours = islice(image.previous_siblings, 2)
    return any(isinstance(node, Element) and node.select_one("math") for node in neighbours)


def _write_fraction(denominator: Element) -> bool:
    """Level a fraction such as `1<sup>1</sup>/<sub>2</sub>`, if this is the end of one."""
    slash = denominator.previous_sibling
    if denominator.tag != "sub" or slash is None or slash.text not in ("/", "⁄"):
        return False
    numerator = slash.previous_sibling
    if not (isinstance(numerator, Element) and numerator.tag == "sup" and numerator.text.isdecimal()):
        return False
    before = numerator.previous_sibling
    if before is None or before.text[-1:].isdigit():
        numerator.insert_before(Text(" "))
    numerator.tag = denominator.tag = "span"
    return True


def _mark_script(script: Element) -> None:
    text = script.text.strip()
    if len(text) > _MAX_SCRIPT_CHARS or _READS_AS_IT_IS.fullmatch(text):
        return
    if (outer := script.parent) and outer.matches(script.tag) and outer.text == script.text:
        return  # it is raised twice over, and marked once
    if script.tag == "sub" and text.isdecimal():
        script.text = script.text.translate(_LOWERED_DIGITS)
        return
    script.insert(0, Text(_SCRIPT_MARKS[script.tag]))
    if not _stands_alone(text, _following(script)):
        script.insert(1, Text("("))
        script.append(Text(")"))
    elif script.previous_sibling is None and _following(script).isalpha():  # the number that starts a note
        script.append(Text(" "))


def _following(node: Node) -> str:
    """Return the character after the node."""
    return node.next_sibling.text[:1] if node.next_sibling else ""


def _stands_alone(operand: str, following: str = "") -> bool:
    """Tell whether it is plain, without brackets, where the operand starts and ends."""
    if _NUMBER.fullmatch(operand):
        return not following.isdigit()
    return (len(operand) <= 1 and not following.isalnum()) or _BRACKETED.fullmatch(operand) is not None


def _grouped(operand: str, following: str = "") -> str:
    return operand if _stands_alone(operand, following) else f"({operand})"


def _formula(element: Element) -> str:
    children = [child for child in element if isinstance(child, Element)]
    if not children:
        return element.text.strip() or " " * (element.tag in ("mspace", "mtext"))
    parts = [_formula(child) for child in children]
    match element.tag:
        case "semantics" | "maction":  # only the first child is shown
            return parts[0]
        case "msqrt":
            return f"√({''.join(parts)})"
        case "mroot":
            return f"{_grouped(parts[0])}^(1/{_grouped(parts[-1])})"
        case "mfenced":
            return f"({', '.join(parts)})"
        case "mtable":
            return f"({'; '.join(parts)})"
        case "mtr":
            return ", ".join(parts)
        case tag if tag in _OPERATORS:
            return _operation(element, children[0], parts)
    return "".join(parts)


def _operation(element: Element, base: Element, parts: list[str]) -> str:
    marks = _OPERATORS[element.tag]
    if element.tag == "mfrac" and _NO_BAR.fullmatch(element.attr("linethickness") or ""):
        marks = (" choose ",)
    text = parts[0] if base.tag in ("mi", "mo") else _grouped(parts[0])
    text += "".join(mark + _grouped(part) for mark, part in zip(marks, parts[1:], strict=False))
    before, after = (
        next((node.tag for node in siblings if isinstance(node, Element)), "mo")
        for siblings in (element.previous_siblings, element.next_siblings)
    )
    if element.tag == "mfrac" and before == "mn" and after == "mo" and "".join(parts).isdecimal():
        return f" {text}"  # three and a half
    if element.tag == "mfrac" and not before == after == "mo":
        return f"({text})"  # a half times x is not 1/2x
    return text if after == "mo" else f"{text} "
