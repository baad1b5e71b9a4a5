"""Where to look for the content again, when the rules have left next to nothing."""

from turbohtml import Element

from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.extraction.html.load import parse, read_source
from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.metadata.obstacles import MAX_STAND_IN_BYTES, is_loading
from openclaw_tools.extraction.html.metadata.schema import Item
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.frame import CONSENT_NOTICES
from openclaw_tools.extraction.html.select.hints import Genre
from openclaw_tools.extraction.html.select.region import MUCH_PROSE
from openclaw_tools.extraction.html.select.surroundings import drop_link_lists, drop_surroundings
from openclaw_tools.extraction.html.visible.body import visible_body

# Content shorter than this, in bytes, is checked against what else the page has to offer.
THIN = 300
# So is content with less prose than this. What replaces it must be this many times as long.
_MIN_PROSE = 150
_FULLER_FACTOR = 3
_MIN_ARTICLE_CHARS = 100


def find_fuller_content(draft: Draft, schema: list[Item], obstacle: Obstacle | None) -> Element | None:
    """Look for the article in what was taken for boilerplate, then in the page's JSON-LD."""
    size = draft.region.size
    lacks_prose = size.prose < _MIN_PROSE
    may_have_missed = size.text < THIN or (lacks_prose and not obstacle and size.text <= MAX_STAND_IN_BYTES)
    if not may_have_missed or (obstacle and obstacle.cause is Cause.NOT_FOUND):
        return None
    # Around "Loading…", any prose is the site's small print.
    if lacks_prose and not is_loading(draft.region.root.to_text()) and (prose := _any_prose(draft)):
        return prose
    return _declared_article(schema, least=max(_MIN_ARTICLE_CHARS, 2 * size.text))


def _any_prose(draft: Draft) -> Element | None:
    """Return the page's prose if it has much. No name is believed, except for those of notices."""
    body = visible_body(parse(draft.source)).body
    body.remove(f"[role*=dialog], {CONSENT_NOTICES}")
    second = Draft(body, None, Genre.OTHER, draft.url, draft.source)
    if second.region.size.prose < max(MUCH_PROSE, _FULLER_FACTOR * draft.region.size.text):
        return None
    drop_surroundings(second)
    drop_link_lists(second)
    return second.region.root


def _declared_article(schema: list[Item], *, least: int) -> Element | None:
    article = next((item["articleBody"] for item in schema if isinstance(item.get("articleBody"), str)), "")
    if len(article) < least:
        return None
    if "</" not in article:
        article = "".join(f"<p>{line}" for line in article.replace("<", "&lt;").splitlines())
    body = visible_body(parse(read_source(article)[0])).body
    return body if text_length(body) else None
