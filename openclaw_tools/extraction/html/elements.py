"""The kinds of element that several stages look for, and ways to get from one element to another."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from turbohtml import Element, Node

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
RUNNING_TEXT_TAGS = frozenset({"p", "pre", "dl", "ul", "ol", "table", "blockquote"})
VOID_TAGS = frozenset("area base br col embed hr img input link meta source track wbr".split())

# Selectors.
HEADING = f":is({', '.join(HEADING_TAGS)})"
MAIN = "main, [role=main]"
ARTICLE_BODY = "[itemprop=articleBody]"
DATA = "li + li, tr + tr, dd"


class Row(NamedTuple):
    """A `<tr>` and its cells."""

    element: Element
    cells: list[Element]


def only_elements(nodes: Iterable[Node]) -> Iterator[Element]:
    """Skip the text and comments among the nodes."""
    return (node for node in nodes if type(node) is Element)


def next_element(node: Node) -> Element | None:
    """Return the first element among the node's later siblings."""
    return next(only_elements(node.next_siblings), None)


def previous_element(node: Node) -> Element | None:
    """Return the nearest element among the node's earlier siblings."""
    return next(only_elements(node.previous_siblings), None)


def with_ancestors(*elements: Element | None) -> set[Node]:
    """Return the elements and everything that holds one of them."""
    found: set[Node] = set()
    for element in filter(None, elements):
        found.add(element)
        found.update(element.ancestors)
    return found


def own_rows(table: Element) -> list[Row]:
    """Return a table's rows, without those of the tables in it."""
    rows = table.select("tr")
    if not table.select_one("table"):
        return [Row(row, row.select("th, td")) for row in rows]
    return [
        Row(row, [cell for cell in row.select("th, td") if cell.closest("tr") == row])
        for row in rows
        if row.closest("table") == table
    ]
