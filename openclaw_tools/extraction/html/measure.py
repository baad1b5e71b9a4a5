"""How much text each element holds, and of what kind."""

from collections.abc import Iterable
from dataclasses import dataclass

from turbohtml import Element, Node, Text

from openclaw_tools.extraction.html.elements import HEADING

_INLINE = frozenset(
    {"a", "abbr", "b", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "q", "ruby", "s"}
    | {"samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var"}
)
# A block's unlinked text counts as prose from about the length of a short sentence.
MIN_PROSE = 60
_MIN_CLAUSE = 20
_WEIGHT_OF_FRAGMENTS = 0.2
_MAX_LINK_DENSITY_OF_TEXT = 0.1


def text_length(node: Node) -> int:
    """Count the characters of text, without the white space between tags."""
    return sum(map(len, node.stripped_strings))


@dataclass(slots=True)
class Size:
    """Amounts of text in UTF-8 bytes, so that a Chinese character counts for about three letters."""

    text: int = 0
    prose: int = 0
    linked: int = 0
    running: int = 0  # unlinked text that is not inside a further block

    @property
    def is_unlinked(self) -> bool:
        """Whether there are no more links than an author sets in a text."""
        return self.linked < _MAX_LINK_DENSITY_OF_TEXT * self.text

    @property
    def weight(self) -> float:
        """How much this looks like content: sentences count for more than labels and links."""
        return self.prose + _WEIGHT_OF_FRAGMENTS * (self.text - self.prose)


class Sizes(dict[Node | None, Size]):
    """The size of each element with text under a root, kept current by `drop` and `move`.

    Attributes:
        paragraphs: The blocks whose own running text is prose.
    """

    def __init__(self, root: Element) -> None:
        self.paragraphs: list[Element] = []
        self._measure(root, root.tag)

    def __missing__(self, node: Node | None) -> Size:
        return Size()

    def _measure(self, element: Element, tag: str) -> Size | None:
        text = prose = linked = running = 0
        for child in element:
            if type(child) is Text:
                if words := child.data.strip():
                    running += len(words) if words.isascii() else len(words.encode(errors="replace"))
            elif type(child) is Element and (inner := self._measure(child, inner_tag := child.tag)):
                text += inner.text
                prose += inner.prose
                linked += inner.linked
                if inner.running and inner_tag in _INLINE:  # it is counted below, with its neighbours
                    text -= inner.running
                    running += inner.running
                    if inner.running >= MIN_PROSE:
                        prose -= inner.running
        text += running
        if not text:
            return None
        if tag == "a" and element.attr("href"):
            linked, running = text, 0
        elif running >= MIN_PROSE or tag == "pre":
            prose += running
            self.paragraphs.append(element)
        size = self[element] = object.__new__(Size)  # calling __init__ takes an eighth of this walk
        size.text = text
        size.prose = prose
        size.linked = linked
        size.running = running
        return size

    def total(self, elements: Iterable[Element]) -> Size:
        """Return the text and prose of the elements together."""
        total = Size()
        for element in elements:
            size = self[element]
            total.text += size.text
            total.prose += size.prose
        return total

    def first_larger(self, element: Element) -> Element:
        """Return the nearest ancestor that has more text than the element."""
        text = self[element].text
        for outer in element.ancestors:
            if self[outer].text > text and isinstance(outer, Element):
                return outer
        return element

    def is_in_a_sentence(self, element: Element) -> bool:
        """Tell whether removing the element would leave a hole in running text or a heading."""
        if element.tag not in _INLINE:
            return False
        line, size = self[element.parent], self[element]
        if line.running - size.running >= _MIN_CLAUSE:
            return True
        return 2 * size.text > line.text and element.matches(f"{HEADING} > *")

    def drop(self, element: Element) -> None:
        """Remove the element from the page."""
        self._add_to_ancestors(element, -1)
        element.decompose()

    def move(self, element: Element, parent: Element) -> None:
        """Make the element the first child of `parent`."""
        self._add_to_ancestors(element, -1)
        parent.insert(0, element)
        self._add_to_ancestors(element, 1)

    def _add_to_ancestors(self, element: Element, sign: int) -> None:
        size = self[element]
        text, prose, linked = sign * size.text, sign * size.prose, sign * size.linked
        for outer in filter(None, map(self.get, element.ancestors)) if text else ():
            outer.text += text
            outer.prose += prose
            outer.linked += linked
