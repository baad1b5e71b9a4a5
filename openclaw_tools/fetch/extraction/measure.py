"""How much text each element holds, and of what kind."""

from dataclasses import dataclass

from turbohtml import Element, Node, Text

_INLINE = frozenset(
    {"a", "abbr", "b", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "q", "ruby", "s"}
    | {"samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var"}
)
# A block's unlinked text counts as prose from about the length of a short sentence.
_MIN_PROSE = 60
_MIN_CLAUSE = 20
_WEIGHT_OF_FRAGMENTS = 0.2


@dataclass(slots=True)
class Size:
    """Amounts of text in UTF-8 bytes, so that a Chinese character counts for about three letters."""

    text: int = 0
    prose: int = 0
    linked: int = 0
    unplaced: int = 0  # inline text that has not yet met its block

    @property
    def weight(self) -> float:
        """How much this looks like content: sentences count for more than labels and links."""
        return self.prose + _WEIGHT_OF_FRAGMENTS * (self.text - self.prose)


class Sizes(dict[Node | None, Size]):
    """The size of every element under a root, found in one pass and kept current by `drop`."""

    def __init__(self, root: Element) -> None:
        # Backwards, every element comes after all that it contains.
        for node in reversed([root, *root.descendants]):
            if isinstance(node, Text):
                if text := node.data.strip():
                    length = len(text.encode(errors="replace"))
                    parent = self[node.parent]
                    parent.text += length
                    parent.unplaced += length
            elif (size := self.get(node)) and isinstance(node, Element):
                self._hand_up(node, size)

    def __missing__(self, node: Node | None) -> Size:
        size = self[node] = Size()
        return size

    def _hand_up(self, element: Element, size: Size) -> None:
        parent = self[element.parent]
        tag = element.tag
        if tag == "a" and element.attr("href"):
            size.linked = size.text
        elif tag in _INLINE:
            parent.unplaced += size.unplaced
        elif size.unplaced >= _MIN_PROSE or tag == "pre":
            size.prose += size.unplaced
        parent.text += size.text
        parent.prose += size.prose
        parent.linked += size.linked

    def is_in_a_sentence(self, element: Element) -> bool:
        """Tell whether removing the element would leave a hole in running text."""
        return (
            element.tag in _INLINE and self[element.parent].unplaced - self[element].unplaced >= _MIN_CLAUSE
        )

    def drop(self, element: Element) -> None:
        """Remove the element from the page, and its text from the size of its ancestors."""
        size = self[element]
        for ancestor in element.ancestors:
            outer = self[ancestor]
            outer.text -= size.text
            outer.prose -= size.prose
            outer.linked -= size.linked
        element.decompose()
