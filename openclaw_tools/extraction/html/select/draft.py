"""A page on its way through the rules of selection, with what has been found out about it."""

from functools import cached_property

from turbohtml import Element, Node

from openclaw_tools.extraction.html.select.hints import Clutter, Genre, Hint, find_suspects, hint
from openclaw_tools.extraction.html.select.listings import find_listing
from openclaw_tools.extraction.html.select.region import Region
from openclaw_tools.extraction.html.select.story import Story, find_story

# A span that has no name, or is a detail of something small, is judged with what holds it.
_IDLE_SPANS = "span:not([id]):is(:empty, :not([class], [role], [itemprop]), :is(a, span, td) > *)"
# The share of the region's prose that makes a story the subject of its page.
_MIN_STORY_SHARE = {Genre.ARTICLE: 0.15, Genre.DATED: 0.25, Genre.OTHER: 0.3}


class Suspects:
    """The elements of a region whose tag, role or name says that they are not content.

    Attributes:
        hints: What speaks against each.
        spared: Those that a rule has cleared.
        comments: Those that are named as readers' comments.
        furniture: Those that are named as a part of the site.
    """

    def __init__(self, region: Region) -> None:
        self._region = region
        self._by_kind: dict[Clutter, list[Element]] = {kind: [] for kind in Clutter}
        self.hints: dict[Element, Hint] = {}
        for element in find_suspects(region.root, region.sizes):
            found = hint(element) if element not in region.protected else None
            if found and not region.sizes.is_in_a_sentence(element):
                self.hints[element] = found
                self._by_kind[found.kind].append(element)
        self.spared: set[Element] = set()
        self.comments = frozenset(self._by_kind[Clutter.COMMENTS])
        self.furniture = frozenset(self._by_kind[Clutter.FURNITURE])

    def of_kind(self, *kinds: Clutter) -> list[Element]:
        """Return the suspects of these kinds that are neither protected nor spared."""
        protected = self._region.protected
        suspects = (element for kind in kinds for element in self._by_kind[kind])
        return [element for element in suspects if element not in protected and element not in self.spared]


class Draft:
    """What the rules work on. Each finding is made when a rule first asks for it, and then stands.

    Attributes:
        body: The body as a reader sees it, which the rules change.
        source: The page's markup, for a rule that must look at what is already gone.
        is_thread: Whether the page says that it is a discussion.
        is_dated: Whether it says that it is an article, or has a day of publication.
        parts: What a page that is no article is made of: its contents list, sections or items.
        tables: The tables of data, and their ancestors.
        comment_prose: The bytes of prose in the readers' comments that were dropped.
    """

    def __init__(self, body: Element, headline: Element | None, genre: Genre, url: str, source: str) -> None:
        self.body = body
        self.url = url
        self.source = source
        self.parts: set[Element] = set()
        self.tables: set[Node] = set()
        self.comment_prose = 0
        self.is_thread = genre is Genre.DISCUSSION
        self.is_dated = genre in (Genre.ARTICLE, Genre.DATED)
        self._headline = headline
        self._stated_genre = genre

    @cached_property
    def region(self) -> Region:
        """The main region, measured."""
        self.body.strip_tags(_IDLE_SPANS)  # so that fewer elements have to be measured
        return Region(self.body, self._headline)

    @cached_property
    def suspects(self) -> Suspects:
        """What the markup calls boilerplate."""
        return Suspects(self.region)

    @cached_property
    def story(self) -> Story | None:
        """The longest run of paragraphs. A thread has none, since every post counts."""
        if self.is_thread:
            return None
        return find_story(self.region, self.suspects.comments, self.suspects.furniture)

    @cached_property
    def genre(self) -> Genre:
        """The kind of page. Some sites date every page, or call it an article, though it is a listing."""
        return Genre.OTHER if self.is_dated and self._opens_with_listing() else self._stated_genre

    @cached_property
    def article(self) -> Story | None:
        """The story, if the page is built around it."""
        story, region = self.story, self.region
        if story is None or self.parts:
            return None
        is_most = region.sizes[story.body].prose >= _MIN_STORY_SHARE[self.genre] * region.size.prose
        return story if story.is_whole or is_most else None

    def _opens_with_listing(self) -> bool:
        """Tell whether a listing comes between the headline and the page's prose, if it has any."""
        story = self.story
        if story is None:
            return bool(find_listing(self.region))
        return not story.is_whole and any(
            story.reaches(listing) and story.body in listing.following
            for listing in find_listing(self.region)
        )
