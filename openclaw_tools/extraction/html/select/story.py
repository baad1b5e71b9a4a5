"""The longest run of paragraphs on a page, which is the body of an article if the page is one."""

from collections import Counter, defaultdict
from collections.abc import Set
from typing import NamedTuple

from turbohtml import Element, Node

from openclaw_tools.extraction.html.elements import ARTICLE_BODY
from openclaw_tools.extraction.html.select.region import MIN_ARTICLE_PROSE, MUCH_PROSE, Region

WRAPPERS = frozenset({"div", "section", "article", "main", "td"})
MAX_CARD = 500  # bytes of text in a teaser or a caption

_MARGINS = "aside, footer, [role=complementary]"
_DIALOGS = "dialog, [role*=dialog]"
_MAX_CANDIDATES = 10
_MIN_SHARE_OF_SCOPE = 0.5


class Story(NamedTuple):
    """A run of paragraphs, and its place on the page.

    Attributes:
        body: The element whose paragraphs they are.
        scope: The smallest element that holds the headline too, if there is a headline.
        is_whole: Whether the paragraphs are many, and most of their scope. If not, they may be only an
            introduction to what follows, or one section of several.
    """

    body: Element
    scope: Node | None
    is_whole: bool

    def reaches(self, element: Node) -> bool:
        """Tell whether the element is in the story's scope."""
        return self.scope in set(element.ancestors)


def find_story(region: Region, comments: Set[Element], furniture: Set[Element]) -> Story | None:
    """Return the element with the most prose in paragraphs of its own, if that is enough for an article."""
    stories: list[Story] = []
    for element, prose in _own_prose(region).most_common(_MAX_CANDIDATES):
        lineage = (element, *element.ancestors)
        if prose < MIN_ARTICLE_PROSE or region.root not in lineage or element.closest(_DIALOGS):
            continue
        margin = element.closest(_MARGINS) or next(filter(comments.__contains__, reversed(lineage)), None)
        if margin is None or margin in region.holds_headline:
            stories.append(_locate(region, element))
            if furniture.isdisjoint(lineage):
                break
    if not stories:
        return None
    # All but the last are named like furniture, which is often wrong. Nearness to the headline decides.
    longest, plainest = stories[0], stories[-1]
    return plainest if plainest.scope and not plainest.reaches(longest.body) else longest


def _own_prose(region: Region) -> Counter[Element]:
    sizes = region.sizes
    runs: dict[Element, list[Element]] = defaultdict(list)
    for element in sizes.paragraphs:
        # Some sites wrap each paragraph. Others have none, but only text and line breaks.
        if element.tag in WRAPPERS and sizes[element].running > MAX_CARD:
            runs[element].append(element)
        elif element.tag in WRAPPERS or element.tag == "p":
            runs[sizes.first_larger(element)].append(element)
    prose: Counter[Element] = Counter()
    for holder, run in runs.items():
        is_boxed_alone = len(run) == 1 and not (run[0].tag == "p" and run[0].parent == holder)
        prose[run[0] if is_boxed_alone else holder] += sum(sizes[paragraph].running for paragraph in run)
    return prose


def _locate(region: Region, body: Element) -> Story:
    scope = next((outer for outer in (body, *body.ancestors) if outer in region.holds_headline), None)
    if scope is None:
        return Story(body, None, is_whole=False)
    prose = region.sizes[body].prose
    is_long = prose >= MUCH_PROSE or body.closest(ARTICLE_BODY) is not None
    return Story(body, scope, is_long and prose >= _MIN_SHARE_OF_SCOPE * region.sizes[scope].prose)
