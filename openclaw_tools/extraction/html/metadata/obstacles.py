"""Whether a page with little text is only standing in for the one that was asked for.

Each kind of stand-in has markup, which is the same in every language, and wording. Either one decides for a
page with next to no text. A page of a few sentences needs both, and a longer one is never a stand-in.
"""

import re
from typing import NamedTuple

from turbohtml import Document, Element

from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.extraction.html.load import parse
from openclaw_tools.extraction.html.measure import Size, text_length
from openclaw_tools.extraction.html.visible.hidden import is_out_of_sight

# In UTF-8 bytes of the content.
MAX_STAND_IN_BYTES = 1_500
_MAX_BYTES_FOR_ONE_SIGN = 300
_MAX_LABEL_BYTES = 60

_OPENING_CHARS = 400
_QUOTED = re.compile(r'"[^"\n]*"|[“„«「][^“”«»「」\n]*[”“»」]')
_SENTENCE_END = re.compile(r"\w[.!?](?!\S)|[。！？]")
_PERIPHERY = (
    "header, nav, aside, footer, dialog, [class*=sidebar i], [id*=sidebar i], form:has(textarea[name])"
)
_APP_ROOT = "main, #root, #app, #__next, #__nuxt, #___gatsby, app-root, [data-reactroot], [ng-app], [ng-view]"
_MAX_CANDIDATES = 50
_MAX_LINKS_ON_A_BOT_CHECK = 15


class _StandIn(NamedTuple):
    obstacle: Obstacle
    markup: str
    wording: re.Pattern[str]


def _named(*words: str) -> str:
    return ", ".join(f"[{attribute}*={word} i]" for word in words for attribute in ("id", "class"))


def _phrases(pattern: str) -> re.Pattern[str]:
    """Compile alternatives that are set one or several to a line. They are for text in lower case."""
    return re.compile("|".join(line.strip() for line in pattern.strip().splitlines()))


_SPINNER = _named("spinner", "skeleton", "loading", "loader")
_BOT_CHECK = _StandIn(
    Obstacle(Cause.BOT_CHECK, "The site sent a check for bots instead of the page."),
    f""":is(div, form, img):is({_named("captcha", "turnstile", "challenge-")}):not(.grecaptcha-badge),
    script[id*=challenge i], form[action*=captcha i], form[action*=challenge i], iframe[src*=captcha i]""",
    _phrases(r"""
        you(?:.re| are) (?:not )?(?:a |an )?(?:human|(?:ro)?bot|real person)
        are you (?:a )?(?:human|(?:ro)?bot)
        i.?a?m not a robot|checking (?:your browser|if the site connection)|verifying your browser
        unusual (?:traffic|activity) from your|(?:complete|solve) the (?:security check|captcha)
        ^(?:just a moment|one more step|attention required|human verification|access denied)\W*(?:$|\|)
        kein (?:ro)?bot(?:er)? (?:sind|bist)|ein mensch (?:sind|bist)|n.êtes pas un robot|êtes (?:un )?humain
        no (?:eres|es) un (?:ro)?bot|eres (?:un )?humano|non sei un (?:ro)?bot|não é um robô|geen robot bent
        nie jesteś (?:ro)?botem|вы не (?:ро)?бот
        ロボットでは|人間であること|不是机器人|人机验证|是真人|로봇이 아
    """),
)
_LOGIN_WALL = _StandIn(
    Obstacle(Cause.SIGN_IN_WALL, "The site asks visitors to sign in before it shows the page."),
    "input[type=password i]",
    _phrases(r"""
        (?:sign|log) ?in to (?:continue|view|see|read|access|your account)|^please (?:sign|log) ?in
        you (?:must|need to) (?:be )?(?:sign|log)(?:g?ed)? ?in|^(?:login|sign.in) required
        ^(?:sign|log) ?in to \w+$
        melden sie sich an, um|connectez-vous pour|inicia sesión para|accedi per
        请先?登录|ログインしてください
    """),
)
_CONSENT_WALL = _StandIn(
    Obstacle(Cause.CONSENT_WALL, "The site asks for consent to cookies before it shows the page."),
    f"form[action*=consent i], :is({_named('consent', 'cookiewall', 'cookie-wall')}):has(button)",
    _phrases(r"""
        ^before you continue|^bevor sie (?:zu|fortfahren)|^avant d.accéder|^antes de (?:ir|continuar)
        we (?:and our partners )?use cookies|accept (?:all |our )?cookies|wir (?:verwenden|nutzen) cookies
        nous utilisons des cookies|(?:usamos|utilizamos) cookies|utilizziamo i cookie|gebruiken cookies
    """),
)
_NEEDS_SCRIPTS = _StandIn(
    Obstacle(
        Cause.NEEDS_JAVASCRIPT,
        "The page builds its content with JavaScript, which is not run, so only its empty shell came.",
    ),
    f"{_SPINNER}, [aria-busy=true], [role=progressbar], {_APP_ROOT}",
    _phrases(r"""
        (?:please|must|need to|^) ?(?:enable|turn on|activate) (?:javascript|js)\b
        (?:site|page|app|application) (?:requires|needs) javascript|without javascript enabled
        javascript (?:is (?:required|disabled|not (?:available|enabled)|turned off)|must be|required)
        (?:aktivieren sie|activer|activez|activa|habilit[ae]r?|abilita|ative o|włącz|включите) javascript
        javascript ?(?:aktivieren|ist deaktiviert|を有効)|启用 ?javascript
        ^(?:loading|please wait|redirecting|wird geladen|chargement|cargando|загрузка|加载中|読み込み中)\W*$
    """),
)
_KINDS = (_BOT_CHECK, _LOGIN_WALL, _CONSENT_WALL, _NEEDS_SCRIPTS)


_NOT_FOUND = Obstacle(Cause.NOT_FOUND, "The site says that there is no such page.")
_NO_SUCH_PAGE = _phrases(r"""
    (?:the |this )?(?:requested )?(?:(?:page|article|content|product|post|url) )?(?:was )?not found
    404\W*file (?:or directory )?not found|nothing found
    (?:the |this |that )?page (?:you.{5,30} )?(?:(?:can.?n?o?t|could ?n.t) be|was ?n.t) found
    (?:the |this |that )?page (?:you.{5,30} )?(?:does ?n.t exist|no longer exists|is ?n.t available)
    (?:we )?(?:can.?n?o?t|could ?n.t) find (?:the|this|that) page(?: you.{5,30})?
    (?:die )?seite (?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?|diese seite existiert nicht
    page (?:introuvable|non trouvée)|cette page n.existe pas
    página (?:no|não) encontrada|pagina (?:non trovata|niet gevonden)
    nie znaleziono strony|страница не найдена
    ページが見つかりません|页面(?:未找到|不存在)|找不到(?:页面|网页)|페이지를 찾을 수 없습니다
""")
_STATUS = r"(?:(?:(?:wh)?oo+ps|uh.oh|oh no|hmm+|(?:we.re )?sorry|http|error|fehler|erreur|404)\W*)"
_ERROR_LINE = re.compile(
    rf"\W*(?:{_STATUS}*(?:{_NO_SUCH_PAGE.pattern})\W*{_STATUS}*|{_STATUS}*404\W*{_STATUS}*)", re.IGNORECASE
)
_TITLE_SEPARATOR = re.compile(r" [-–—|·•:]+ |\||: (?=(?i:page not found)$)")
_MAX_ERROR_LINE_CHARS = 120
# An error page has an apology and perhaps some teasers, where an article about such errors has more prose.
_MAX_ERROR_PROSE = 1_500
_MAX_PROSE_UNDER_STATUS = 400  # "404 Not Found" is also the title of short entries in references
_STATUS_NAME = re.compile(r"(?:\W|404|http|error|not found)*", re.IGNORECASE)

# What loads beside a page's content does not make the page a shell.
_LOADING = re.compile(
    r"^(?:loading|fetching) (?!(?:comments|more|ads?|map|video|player|related|reviews)\b)"
    r"[\w ]{1,30}(?:…|\.\.\.)$",
    re.IGNORECASE | re.MULTILINE,
)
_SIGN_IN_WITH = re.compile(
    r"(?:continue|(?:sign|log) ?in|weiter|anmelden|continuer|continuar) "
    r"(?:with|using|via|mit|avec|con) (?P<service>.{1,30})",
    re.IGNORECASE,
)
_IDENTITY_SERVICE = re.compile(
    "google|apple|microsoft|git(?:hub|lab)|facebook|linkedin|slack|discord|okta"
    "|sso|saml|single sign|e-?mail|passkey",
    re.IGNORECASE,
)
_SIGN_IN = re.compile(r"\b(?:sign|log)[ -]?in\b", re.IGNORECASE)


def find_obstacle(source: str, title: str, content: Element, size: Size, *, is_post: bool) -> Obstacle | None:
    """Return why this is not the page, or None if it is merely short.

    Args:
        source: The page's markup.
        title: Its title.
        content: What was selected from it.
        size: The size of that.
        is_post: Whether it is a thread or has a date. A report of a missing page has an error page's title.
    """
    most_prose = _MAX_BYTES_FOR_ONE_SIGN if is_post else _MAX_ERROR_PROSE
    if size.prose <= most_prose and _says_not_found(title, content, size):
        return _NOT_FOUND
    if size.text > MAX_STAND_IN_BYTES:
        return None
    text = content.to_text().strip()
    if size.prose <= _MAX_BYTES_FOR_ONE_SIGN and is_loading(text):
        return _NEEDS_SCRIPTS.obstacle
    return _find_stand_in(source, title, text)


def is_loading(text: str) -> bool:
    """Tell whether a line such as "Loading plans…" stands in for the content."""
    return _LOADING.search(text) is not None


def _says_not_found(title: str, content: Element, size: Size) -> bool:
    """Tell whether the title, the first heading or a line of a bare page says so, and nothing else."""
    heading = content.select_one("h1") or content.select_one("h2")
    first, *others = _TITLE_SEPARATOR.split(title[:_MAX_ERROR_LINE_CHARS])
    # A later part of a title may be the site's name, or a number such as an area code.
    lines = [first, *(part for part in others if part.strip() != "404"), heading.text if heading else ""]
    if size.text <= _MAX_LABEL_BYTES * 2:
        lines += [line for line in content.to_text().splitlines() if line.strip() != "404"]
    shortened = (" ".join(line.split())[:_MAX_ERROR_LINE_CHARS] for line in lines)
    return any(
        size.prose <= _MAX_PROSE_UNDER_STATUS or not _STATUS_NAME.fullmatch(line)
        for line in filter(_ERROR_LINE.fullmatch, shortened)
    )


def _find_stand_in(source: str, title: str, text: str) -> Obstacle | None:
    size = len(text.encode(errors="replace"))
    if size > MAX_STAND_IN_BYTES:
        return None
    # A page that quotes such words is writing about them.
    opening = _QUOTED.sub("", f"{title}\n{text[:_OPENING_CHARS]}").lower()
    lines = [line.strip() for line in opening.splitlines()]
    is_bare = size <= _MAX_BYTES_FOR_ONE_SIGN
    worded = [kind for kind in _KINDS if any(map(kind.wording.search, lines))]
    if is_bare and worded:
        return worded[0].obstacle
    if not is_bare and not worded:
        return None
    document = parse(source)  # afresh, with its scripts and forms
    is_label = size <= _MAX_LABEL_BYTES and not _SENTENCE_END.search(text)
    # Any short page may have a consent banner or a spinner, but then it says something besides.
    markup_is_enough = {
        _BOT_CHECK: is_bare and len(document.select("a[href]")) <= _MAX_LINKS_ON_A_BOT_CHECK,
        _LOGIN_WALL: is_bare,
        _CONSENT_WALL: is_label,
        _NEEDS_SCRIPTS: is_label,
    }
    for kind, needs_no_words in markup_is_enough.items():
        if (kind in worded or needs_no_words) and _has_markup(document, kind):
            return kind.obstacle
    if is_bare and _offers_only_sign_in(document, lines):
        return _LOGIN_WALL.obstacle
    return _NEEDS_SCRIPTS.obstacle if _awaits_scripts(document, text, size) else None


def _offers_only_sign_in(document: Document, lines: list[str]) -> bool:
    """Tell whether the way on is a link such as "Continue with Google", and not "Continue with step 2"."""
    is_about_signing_in = any(map(_SIGN_IN.search, lines))
    for control in document.select("a, button"):
        offer = _SIGN_IN_WITH.fullmatch(" ".join(control.text.split()))
        if offer and (is_about_signing_in or _IDENTITY_SERVICE.search(offer["service"])):
            return _blocks_the_page(control)
    return False


def _has_markup(document: Document, kind: _StandIn) -> bool:
    found = document.select(kind.markup)[:_MAX_CANDIDATES]
    if kind is _NEEDS_SCRIPTS:  # what the server has filled is no shell
        found = [
            element
            for element in found
            if text_length(element) <= (0 if element.matches(_APP_ROOT) else _MAX_LABEL_BYTES)
        ]
    return any(map(_blocks_the_page, found))


def _blocks_the_page(element: Element) -> bool:
    """Tell whether the element is in the reader's way, as a site's own login box or comment form is not."""
    return not (is_out_of_sight(element) or element.closest(_PERIPHERY))


def _awaits_scripts(document: Document, text: str, size: int) -> bool:
    """Tell whether a page with scripts says nothing, one word that trails off, or that it needs them."""
    if size > _MAX_LABEL_BYTES or _SENTENCE_END.search(text):
        return False
    if not text or text.rstrip().endswith(("...", "…")):
        return document.select_one("script:not([type*=json i]), noscript") is not None
    notices = (notice.text.lower() for notice in document.select("noscript"))
    return any("javascript" in notice for notice in notices)
