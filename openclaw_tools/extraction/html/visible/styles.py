"""Whether an element's class names or style hide it on a desktop screen."""

import re
import sys
from collections.abc import Callable
from typing import cast

from turbohtml import Document, Element

_FOR_SCREEN_READERS = frozenset(
    {"sr-only", "visually-hidden", "visuallyhidden", "offscreen", "a-offscreen"}
    | {"screen-reader-only", "screen-reader-text"}
)
_ALWAYS_HIDING = _FOR_SCREEN_READERS | {"invisible"}
_NOT_DISPLAYED = frozenset({"hidden", "d-none"})
_HIDING = sorted(_ALWAYS_HIDING | _NOT_DISPLAYED)
# Tailwind's "md:block" and Bootstrap's "d-md-block" hold from that width up, so the widest one wins.
_WIDTHS = ("sm", "md", "lg", "xl")
_DISPLAY_FROM_WIDTH = re.compile(
    r"(?:d-)?(sm|md|lg|xl)[-:]"
    r"(?:(hidden|none)|(?:inline-)?(?:block|flex|grid|table)|inline|contents|table-cell|table-row)"
)

_COMMENT_OR_PRIORITY = re.compile(r"/\*.*?(?:\*/|\Z)|!\s*important", re.DOTALL | re.IGNORECASE)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))")
# Most styles have none of these, and need no parsing.
_MAY_HIDE = re.compile(
    r"none|hidden|collapse|clip|opacity|scale|matrix|transparent|\\|/|-[\d.]|a\(|,[^,]*,[^,]*,|#(?:\w{3}0|\w{6}00)\b"
)
_MAY_SET_FONT = re.compile(r"font|\\", re.IGNORECASE)
_QUANTITY = re.compile(r"([+-]?(?:\d++(?:\.\d++)?|\.\d++)(?:e[+-]?\d+)?)([a-z%]*)")
_FUNCTION = re.compile(r"(?<![\w-])([\w-]+)\(([^)]*)\)?")
_TRANSPARENT_HEX = re.compile(r"#(?:[0-9a-f]{3}0|[0-9a-f]{6}00)")

# Relative units are taken at the default font size, on a screen of 1,000 pixels each way.
_ABSOLUTE_UNITS = {"pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78}
_PIXELS = _ABSOLUTE_UNITS | {"em": 16, "rem": 16, "ex": 8, "ch": 8, "vw": 10, "vh": 10}
_OFF_SCREEN_PIXELS = -999
_ANIMATING = ("transform", "transition", "animation", "will-change")
_AT_REST = re.compile(
    r"""(?: none | auto | initial | unset | inherit | all | 0m?s | \s
        | (?:translate|rotate|skew)\w*\( (?:0[a-z%]*+|[\s,])* \) | scale\w*\( [1\s,]* \) )*+""",
    re.VERBOSE,
)
_NEGLIGIBLE = 0.01
_MIN_LEGIBLE_PIXELS = 6
# Not em or %, which multiply an inherited size of zero.
_OWN_FONT_SIZE = re.compile(r"\d+(?:\.\d+)?(?:px|pt|rem)|\.\d+rem|(?:x+-)?(?:small|large)|medium|initial")


def find_hidden_by_class(document: Document) -> list[Element]:
    """Return the elements that a class name hides."""
    # Each name in a selector is tried on every element, and a page uses few of them.
    in_use = " ".join(set(cast(list[str], document.xpath("//@class")))).lower()
    selector = ", ".join(f"[class~={name} i]" for name in _HIDING if name in in_use)
    suspects = document.select(selector) if selector else []
    return [element for element in suspects if hidden_by_class(element.attr("class") or "")]


def hidden_by_class(classes: str) -> bool:
    """Tell whether a name hides the element, and none shows it again on a wider screen."""
    names = classes.lower().split()
    if not _ALWAYS_HIDING.isdisjoint(names):
        return True
    if _NOT_DISPLAYED.isdisjoint(names):
        return False
    rules = filter(None, map(_DISPLAY_FROM_WIDTH.fullmatch, classes.split()))
    _, hidden = max(((_WIDTHS.index(rule[1]), bool(rule[2])) for rule in rules), default=(0, True))
    return hidden


def is_for_screen_readers(element: Element) -> bool:
    """Tell whether a class name, or the style that it stands for, hides the element from the eye alone."""
    if "clip" in (style := element.attr("style") or ""):
        return "1px" in style and "none" not in style
    return not _FOR_SCREEN_READERS.isdisjoint((element.attr("class") or "").lower().split())


def hides_content(style: str) -> bool:
    """Tell whether any declaration hides the element, even one that a later one might override."""
    if not _MAY_HIDE.search(style.lower()):
        return False
    declarations = _declarations(style)
    if any(name in _HIDES and _HIDES[name](value) for name, value in declarations):
        return True
    if not any(name.startswith("overflow") and _has_word(v, "hidden", "clip") for name, v in declarations):
        return False
    collapsed = {name.removeprefix("max-") for name, value in declarations if _is_speck(value)}
    # A panel whose height is animated is a closed accordion, which a click opens.
    unfolds = any(name == "transition" and "height" in value for name, value in declarations)
    return "width" in collapsed or ("height" in collapsed and not unfolds)


def is_only_transparent(style: str) -> bool:
    """Tell whether a style that hides its element does so by its opacity alone."""
    if "opacity" not in style:
        return False
    others = [f"{name}:{value}" for name, value in _declarations(style) if name != "opacity"]
    return not hides_content(";".join(others))


def is_animating(style: str) -> bool:
    """Tell whether the style sets up an animation, which `transform: none` does not."""
    return any(
        name.startswith(_ANIMATING) and not _AT_REST.fullmatch(value) for name, value in _declarations(style)
    )


def shrinks_text(style: str) -> bool:
    """Tell whether the font size is next to nothing, which a descendant can undo."""
    if not _MAY_SET_FONT.search(style):
        return False
    return any(
        _is_speck(value) if name == "font-size" else any(map(_is_speck, value.partition("/")[0].split()))
        for name, value in _fonts(style)
    )


def resets_font_size(style: str) -> bool:
    """Tell whether the text is legible whatever size it inherits."""
    fonts = _fonts(style)
    return bool(fonts) and all(name == "font-size" and _is_legible(value) for name, value in fonts)


def _fonts(style: str) -> list[tuple[str, str]]:
    return [(name, value) for name, value in _declarations(style) if name in ("font", "font-size", "all")]


def _is_legible(size: str) -> bool:
    is_own = _OWN_FONT_SIZE.fullmatch(size) is not None
    return is_own and all(length >= _MIN_LEGIBLE_PIXELS for length in _lengths(size))


def _declarations(style: str) -> list[tuple[str, str]]:
    plain = _ESCAPE.sub(_unescape, _COMMENT_OR_PRIORITY.sub(" ", style)).lower().replace("-webkit-", "")
    parts = [declaration.partition(":") for declaration in plain.split(";")]
    return [(name.strip(), value.strip()) for name, _, value in parts if value]


def _unescape(escape: re.Match[str]) -> str:
    return escape[2] or chr(min(int(escape[1], 16), sys.maxunicode))


def _lengths(value: str) -> list[float]:
    return [float(number) * _PIXELS.get(unit, 1) for number, unit in _QUANTITY.findall(value)]


def _has_word(value: str, *words: str) -> bool:
    return not set(words).isdisjoint(value.split())


def _is_zero(value: str) -> bool:
    quantity = _QUANTITY.fullmatch(value.removeprefix("calc(").removesuffix(")").strip())
    return quantity is not None and float(quantity[1]) <= _NEGLIGIBLE


def _is_speck(value: str) -> bool:
    return _is_zero(value) or value == "1px"


def _is_off_screen(value: str) -> bool:
    return any(length <= _OFF_SCREEN_PIXELS for length in _lengths(value))


def _scales_to_nothing(factors: str) -> bool:
    return any(abs(factor) <= _NEGLIGIBLE for factor in _lengths(factors)[:2])


def _transforms_away(value: str) -> bool:
    return any(
        (name.startswith("scale") and _scales_to_nothing(arguments))
        or (name.startswith("translate") and _is_off_screen(arguments))
        or (name == "matrix" and not any(_lengths(arguments)[:4]))
        for name, arguments in _FUNCTION.findall(value)
    )


def _is_transparent(colour: str) -> bool:
    if function := _FUNCTION.match(colour):
        channels = function[2].replace(",", " ").replace("/", " ").split()
        has_alpha = "/" in function[2] or function[2].count(",") == 3
        return has_alpha and any(map(_is_zero, channels[-1:]))
    return colour == "transparent" or _TRANSPARENT_HEX.fullmatch(colour) is not None


def _clips_away(value: str) -> bool:
    return any(
        (name == "inset" and _has_percentage(arguments.partition("round")[0]))
        or (name == "rect" and all(edge <= 1 for edge in _lengths(arguments)) and "auto" not in arguments)
        or (name == "circle" and _is_zero(arguments.partition(" at ")[0]))
        for name, arguments in _FUNCTION.findall(value)
    )


def _has_percentage(value: str) -> bool:
    return any(unit == "%" and float(number) > 0 for number, unit in _QUANTITY.findall(value))


_OFFSETS = ("left", "top", "right", "bottom", "inset", "translate", "text-indent")
_HIDES: dict[str, Callable[[str], bool]] = {
    "display": lambda value: _has_word(value, "none"),
    "visibility": lambda value: _has_word(value, "hidden", "collapse"),
    "content-visibility": lambda value: _has_word(value, "hidden"),
    "opacity": _is_zero,
    "filter": lambda value: any(n == "opacity" and _is_zero(level) for n, level in _FUNCTION.findall(value)),
    "color": _is_transparent,
    "scale": _scales_to_nothing,
    "transform": _transforms_away,
    "clip": _clips_away,
    "clip-path": _clips_away,
    **dict.fromkeys((*_OFFSETS, "margin", "margin-left", "margin-top"), _is_off_screen),
}
