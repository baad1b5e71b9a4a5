"""The main region of a page, as it is pared down."""

from collections.abc import Iterable
from dataclasses import replace

from turbohtml import Element, Node

from openclaw_tools.extraction.html.elements import ARTICLE_BODY, MAIN, with_ancestors
from openclaw_tools.extraction.html.measure import Sizes

MIN_ARTICLE_PROSE = 250
MUCH_PROSE = 1_000
_MIN_MAIN_SHARE = 0.5
_MAX_HEADER = 600
_MAX_HEADER_LINK_DENSITY = 0.25


class Region:
    """A page's `<main>`, if that has most of its text, or else its body.

    Attributes:
        sizes: The size of each element.
        whole: The size that the body had at first.
        root: The region's element.
        size: Its current size.
        headline: The page's headline, if it is in the region.
        holds_headline: The headline and its ancestors.
        holds_code: Code blocks and their ancestors.
        protected: What must not be dropped, and its ancestors.
    """

    def __init__(self, body: Element, headline: Element | None) -> None:
        self.sizes = sizes = Sizes(body)
        self.whole = replace(sizes[body])
        main = max(body.select(MAIN), key=lambda region: sizes[region].weight, default=body)
        self.root = main if sizes[main].weight >= _MIN_MAIN_SHARE * sizes[body].weight else body
        own_main = headline.closest(MAIN) if headline else None
        if (
            own_main
            and sizes[own_main].prose >= MIN_ARTICLE_PROSE
            and not self.has(own_main)
            and own_main != self.root != body
        ):
            self.root, main = body, own_main  # the largest of several holds other stories
        if headline and not self.has(headline) and not self.root.select_one("h1"):
            self._take_in(headline)
        self.size = sizes[self.root]
        self.headline = headline if headline and self.has(headline) else self.root.select_one("h1")
        self.holds_headline = with_ancestors(self.headline)
        self.holds_code = with_ancestors(*self.root.select("pre"))
        self.protected = with_ancestors(self.headline, main, main.select_one(ARTICLE_BODY))

    def protect(self, *elements: Element | None) -> None:
        """Keep the elements from being dropped whole. Their parts still may be."""
        self.protected |= with_ancestors(*elements)

    def must_keep(self, element: Node) -> bool:
        """Tell whether the element is protected or holds code."""
        return element in self.protected or element in self.holds_code

    def has(self, element: Element) -> bool:
        """Tell whether the element is still in the region."""
        return self.root in element.ancestors

    def children(self, parent: Element) -> list[Element]:
        """Return the child elements that have text."""
        sizes = self.sizes
        return [child for child in parent if type(child) is Element and child in sizes and sizes[child].text]

    def drop(self, elements: Iterable[Element]) -> None:
        """Remove those of the elements that are not protected."""
        for element in elements:
            if element not in self.protected:
                self.sizes.drop(element)

    def holds_share(self, elements: list[Element], share: float) -> bool:
        """Tell whether the elements together have that share of the region's text and of its prose."""
        total = self.sizes.total(elements)
        return total.weight >= share * self.size.weight and total.prose >= share * self.size.prose

    def outermost(self, elements: Iterable[Element]) -> list[Element]:
        """Return those that are still in the region and not inside another of them."""
        chosen = dict.fromkeys(elements)
        stops = {self.root, *chosen}
        nearest = (next(filter(stops.__contains__, element.ancestors), None) for element in chosen)
        return [element for element, stop in zip(chosen, nearest, strict=True) if stop == self.root]

    def _take_in(self, headline: Element) -> None:
        """Move a headline that stands above `<main>` into it, with its lead."""
        header, lineage = headline, with_ancestors(self.root)
        is_logo = headline.closest("a") or headline.select_one("a")
        if is_logo or headline in lineage:  # one that is never closed holds the page
            return
        for outer in headline.ancestors:
            size = self.sizes[outer]
            is_bulky = size.text > _MAX_HEADER or size.linked > _MAX_HEADER_LINK_DENSITY * size.text
            if is_bulky or outer in lineage or not isinstance(outer, Element):
                break
            header = outer
        self.sizes.move(header, self.root)
