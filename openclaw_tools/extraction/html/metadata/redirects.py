"""Pages that only send their reader on to another address."""

import re
from operator import attrgetter
from typing import NamedTuple

from turbohtml import Document, Element

from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.html.measure import text_length
from openclaw_tools.extraction.html.render.links import absolute_url
from openclaw_tools.extraction.html.visible.body import visible_body
from openclaw_tools.extraction.html.visible.hidden import is_out_of_sight

# A longer wait is a session's timeout or a slide show, and the page is meant to be read.
_MAX_DELAY_SECONDS = 10
_REFRESH = re.compile(
    r"""\s*+(\d{0,9}+)[\d.]*+[\s;,]++(?:url\s*+=\s*+)?+(?:"([^"]*)|'([^']*)|(.*))""",
    re.IGNORECASE | re.DOTALL,
)
_MAIN_FRAME = re.compile("main|content|body|class|haupt|inhalt", re.IGNORECASE)
_SIDE_FRAME = re.compile("nav|menu|toc|list|head|foot|top|banner|side|left", re.IGNORECASE)
_NOT_A_PAGE = (
    "noscript *, [width='0'], [width='1'], [height='0'], [height='1'], [src*=captcha i], [src*=_Incapsula_]"
)
_FULL_HEIGHT = "[height='100%'], [style*='height:100%'], [style*='height: 100%'], [style*='100vh']"
_SCREEN_PIXELS = 1_000
_TRACK = re.compile(r"\s*(\d{1,5})(?:\.\d*)?\s*(%|px)?\s*")


class Redirect(NamedTuple):
    """An absolute http(s) address that a page leads on to.

    Attributes:
        is_immediate: Whether a browser leaves at once. If not, a page that has content is there to be read.
    """

    url: str
    is_immediate: bool


def find_redirect(document: Document, url: str, base_url: str, header: str | None) -> Redirect | None:
    """Return where a `Refresh` header, a `<meta>` refresh or a frameset leads, unless that is this page."""
    found = [_refresh(header, url)] if header else []
    for meta in document.select("meta"):
        if (meta.attr("http-equiv") or "").lower() == "refresh" and not meta.closest("template"):
            found.append(
                _refresh(meta.attr("content") or "", base_url, is_fallback=bool(meta.closest("noscript")))
            )
    for frameset in document.select("frameset")[:1]:
        found.append(_redirect(_main_frame(frameset), base_url, is_immediate=True))
    onward = [redirect for redirect in found if redirect and not _is_same_page(redirect.url, url)]
    return max(onward, key=attrgetter("is_immediate"), default=None)


def find_sole_frame(source: str, url: str, base_url: str, obstacle: Obstacle | None) -> str | None:
    """Return the address of the one `<iframe>` that a page with next to no content is there to show."""
    if obstacle and obstacle.cause is not Cause.NEEDS_JAVASCRIPT:  # a bot check often is a frame
        return None
    document = parse(source)  # afresh, with its frames
    frames = [frame for frame in document.select("iframe[src]") if _is_shown(frame)]
    if len(frames) != 1:
        return None
    # Beside any text, a frame that does not fill the window is a video or a map.
    if not frames[0].matches(_FULL_HEIGHT) and text_length(visible_body(parse(source)).body):
        return None
    redirect = _redirect(frames[0].attr("src"), base_url, is_immediate=True)
    return redirect.url if redirect and not _is_same_page(redirect.url, url) else None


def _refresh(value: str, base_url: str, *, is_fallback: bool = False) -> Redirect | None:
    refresh = _REFRESH.match(value)
    if refresh is None or (delay := int(refresh[1] or 0)) > _MAX_DELAY_SECONDS:
        return None
    return _redirect(
        refresh[2] or refresh[3] or refresh[4], base_url, is_immediate=not (delay or is_fallback)
    )


def _redirect(reference: str | None, base_url: str, *, is_immediate: bool) -> Redirect | None:
    target = absolute_url(reference, base_url) if reference else None
    return Redirect(target, is_immediate) if target and target.startswith(("http:", "https:")) else None


def _is_same_page(target: str, url: str) -> bool:
    return target.partition("#")[0] == (absolute_url(url, url) or "").partition("#")[0]


def _is_shown(frame: Element) -> bool:
    return not (frame.matches(_NOT_A_PAGE) or is_out_of_sight(frame))


def _main_frame(frameset: Element) -> str | None:
    """Return the address of the main frame, by name and then by area. Of equals the last wins."""
    areas = {frameset: 1.0}
    for parent in (frameset, *frameset.select("frameset")):
        children = [child for child in parent if isinstance(child, Element)]
        tracks = (parent.attr("cols") or parent.attr("rows") or "").split(",")
        for child, share in zip(children, _shares(tracks), strict=False):
            areas[child] = areas.get(parent, 0) * share

    def rank(frame: Element) -> tuple[bool, bool, float]:
        name = frame.attr("name") or ""
        return not _SIDE_FRAME.search(name), bool(_MAIN_FRAME.search(name)), areas.get(frame, 0)

    frames = [frame for frame in frameset.select("frame[src]") if frame.attr("src") != "about:blank"]
    return max(reversed(frames), key=rank).attr("src") if frames else None


def _shares(tracks: list[str]) -> list[float]:
    """Read sizes such as "20%,150,*" as shares of the screen."""
    sizes = [_TRACK.fullmatch(track) for track in tracks]
    fixed = [int(size[1]) / (100 if size[2] == "%" else _SCREEN_PIXELS) if size else None for size in sizes]
    rest = max(0, 1 - sum(filter(None, fixed))) / max(1, fixed.count(None))
    return [rest if share is None else share for share in fixed]
