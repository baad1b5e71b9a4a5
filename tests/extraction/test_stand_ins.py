"""Pages that are not the page: shells, walls, redirects, and pages that lose most of their text."""

import json

import pytest

from openclaw_tools.common.obstacles import Cause
from openclaw_tools.extraction.html.page import extract

URL = "https://example.com/docs/v1/"
SENTENCE = "The river rose through the night, and by morning the lower town was under water. "
PROSE = f"<p>{SENTENCE * 2}</p>" * 8
SCRIPT = "<script src=/app.js></script>"
MENU = "<nav><a href=/>Home</a><a href=/about>About</a></nav>"


def read(page):
    return extract(page, url=URL)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<div id=root><div class=spinner>Loading...</div></div>", "JavaScript"),
        ("<p>Loading…</p>", "JavaScript"),
        (f"<div>Ladataan…</div>{SCRIPT}", "JavaScript"),
        (f"<div role=progressbar>Odota hetki</div>{SCRIPT}", "JavaScript"),
        (f"{MENU}<div id=app></div><footer>All rights reserved.</footer>{SCRIPT}", "JavaScript"),
        (f"<button>Menu</button><main></main>{SCRIPT}", "JavaScript"),
        ("<body><noscript>Tämä sivu vaatii JavaScriptin.</noscript><div id=x></div>", "JavaScript"),
        ("<h1>JavaScript is not available.</h1><p>Please switch to a supported browser.", "JavaScript"),
        ("<p>Bitte aktivieren Sie JavaScript, um diese Seite zu nutzen.", "JavaScript"),
        ("<h1>Making sure you're not a bot!</h1><p>Loading...", "bots"),
        (f"<h1>Making sure you&#39;re not a bot!</h1>{PROSE[:900]}<script id=x_challenge></script>", "bots"),
        (f"<title>Just a moment...</title><h1>example.com</h1><p>This may take a while.{SCRIPT}", "bots"),
        ("<h1>Vahvista, että olet ihminen.</h1><div class=cf-turnstile></div>", "bots"),
        ("<h1>Kirjaudu</h1><form><input name=u><input type=password></form>", "sign in"),
        ("<h1>Members</h1><p>You must be logged in to see this page.", "sign in"),
        (
            f"<h1>Before you continue</h1>{PROSE[:700]}<form action=/consent><button>OK</button></form>",
            "consent",
        ),
        ("<h1>Acme</h1><a href=/auth>Continue with Google</a>", "sign in"),
        ("<h1>Log in to Acme</h1><button>Continue with Acme ID</button>", "sign in"),
        (
            f"{MENU}<h1>Pricing</h1><p>Choose the plan that fits your team.<p>Loading plans…</p>{SCRIPT}",
            "JavaScript",
        ),
        (f"<main><h1>Pricing</h1>Loading plans...</main><footer>{PROSE}</footer>", "JavaScript"),
        ("<title>404 - Page not found</title><p>Try the search.", "no such page"),
        (
            f"<title>Acme</title>{MENU}<h1>Oops! That page can’t be found.</h1><footer>{PROSE}</footer>",
            "no such page",
        ),
        ("<title>Acme | Seite nicht gefunden</title><h1>Hoppla</h1>", "no such page"),
        (f"<title>404 - Page not found</title><h1>Sorry</h1>{PROSE[:900]}", "no such page"),
        ("<h1>404</h1><p>The page that you wanted has sailed.", "no such page"),
        ("<h1>Ennen kuin jatkat</h1><form action=/consent/save><button>Hyväksy</button></form>", "consent"),
    ],
)
def test_a_stand_in_is_named_in_our_own_words(page, cause):
    assert cause in read(page).obstacle


@pytest.mark.parametrize(
    "page",
    [
        "OK",
        "42",
        f"<h1>Status</h1><p>All systems are operational.</p>{SCRIPT}",
        f"<h1>Coming soon</h1>{SCRIPT}",
        f"<div id=root><h1>Hours</h1><p>Open from 9 to 5.</p></div>{SCRIPT}",
        f"<body><noscript>Enable JavaScript</noscript><p>The office is closed today.</p>{SCRIPT}",
        "<h1>Loading a ship</h1><p>Heavy cargo goes in first.",
        "<p>JavaScript is a programming language.",
        "<header><form><input type=password></form></header><p>Closed today.",
        "<div hidden><input type=password></div><p>Closed today.",
        "<p>Closed today.</p><form><textarea name=comment></textarea><div class=g-recaptcha></div></form>",
        "<p>Closed today.</p><div id=consent>We use cookies.<button>OK</button></div>",
        "<h1>Bot checks</h1><p>Some sites say “Making sure you're not a bot!” first.",
        f"<h1>Are you a robot?</h1>{PROSE * 2}<div class=captcha></div>{SCRIPT}",
        f"<h1>Making sure you're not a bot</h1>{PROSE[:700]}{SCRIPT}",
        MENU,
        "<h1>Setup</h1><p>Plug it in.</p><a href=/2>Continue with step 2</a>",
        "<header><a href=/auth>Sign in with Google</a></header><p>Closed today.",
        f"<h1>Hours</h1><p>Closed today.</p><p>Loading comments...</p>{SCRIPT}",
        f"<title>404 Not Found - HTTP</title><h1>404 Not Found</h1>{PROSE}",
        "<title>Area codes | 404</title><h1>Atlanta</h1><p>404",
        "<h1>How to fix 404 Page not found</h1><p>Check the address.",
    ],
    ids=lambda page: page[:50],
)
def test_a_page_that_is_short_or_about_stand_ins_passes(page):
    result = read(page)
    assert result.text
    assert (result.obstacle, result.warning) == (None, None)


@pytest.mark.parametrize("body", [SENTENCE * 3, f"<p>{SENTENCE * 3}</p><p hidden>SECRET</p>"])
def test_an_article_in_json_ld_is_used_only_if_that_is_all(body):
    data = json.dumps({"@graph": [{"@type": "NewsArticle", "articleBody": body}]})
    script = f"<script type=application/ld+json>{data}</script>"
    shell = read(f"{script}<div id=root>Loading...</div>")
    assert (shell.text, shell.obstacle) == ((SENTENCE * 3).strip(), None)
    assert SENTENCE.strip() not in read(script + PROSE.replace("river", "tide")).text


@pytest.mark.parametrize("wrapper", ["<nav>{}</nav>", "<footer>{}</footer>", "<div role=navigation>{}</div>"])
def test_a_long_article_never_comes_back_as_its_menu(wrapper):
    assert read(f"<div>Menu</div>{wrapper.format(PROSE)}").text.count("river") == 16


def test_a_consent_notice_is_not_the_article():
    page = read(f"<div id=app></div><div id=consent>{PROSE}<button>OK</button></div>{SCRIPT}")
    assert page.obstacle


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<meta http-equiv="refresh" content="0; url=../v2/">', "https://example.com/docs/v2/"),
        ("<meta http-equiv=Refresh content=\"3;URL='/a b'\">Moved.", "https://example.com/a%20b"),
        ("<base href=//b.example/><meta http-equiv=refresh content='0,x'>", "https://b.example/x"),
        (
            "<noscript><meta http-equiv=refresh content='0;url=/plain'></noscript>",
            "https://example.com/plain",
        ),
        (f"<noscript><meta http-equiv=refresh content='0;url=/plain'></noscript>{PROSE}", None),
        (f"<meta http-equiv=refresh content='5;url=/home'>{PROSE}", None),
        (f"<meta http-equiv=refresh content='0;url=/home'>{PROSE}", "https://example.com/home"),
        (f"<title>Club</title><iframe src=/club></iframe>{SCRIPT}", "https://example.com/club"),
        ("<h1>Club</h1><iframe src=/club height=100%></iframe>", "https://example.com/club"),
        ("<h1>Our film</h1><iframe src=/player></iframe>", None),
        (f"{PROSE}<iframe src=/club height=100%></iframe>", None),
        ("<iframe src=/a></iframe><iframe src=/b></iframe>", None),
        ("<div id=app></div><iframe src=/count style=display:none></iframe>", None),
        ("<iframe src=/captcha/ height=100%></iframe>", None),
        ("<meta http-equiv=refresh content=5>", None),
        ("<meta http-equiv=refresh content='0;url=./#top'>", None),
        ("<meta http-equiv=refresh content='900;url=/logout'>", None),
        ("<meta http-equiv=refresh content='0;url=javascript:go()'>", None),
        ("<meta http-equiv=refresh content='0;url=file:///etc/hosts'>", None),
        ("<template><meta http-equiv=refresh content='0;url=/x'></template>", None),
        ("<frameset cols='20%,*'><frame src=/a><frame src=/b></frameset>", "https://example.com/b"),
        ("<frameset rows='*,80'><frame src=/a><frame src=/b></frameset>", "https://example.com/a"),
        ("<frameset><frame name=main src=/a><frame name=x src=/b></frameset>", "https://example.com/a"),
        (
            "<frameset rows=90,*,30><frame src=/a><frameset cols=*,200><frame src=/b><frame src=/c>"
            "</frameset><frame src=/d></frameset>",
            "https://example.com/b",
        ),
    ],
)
def test_redirect(page, expected):
    assert read(page).redirect == expected


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (f"<div hidden>SECRET{PROSE * 3}</div>", "hides"),
        (f"<div style=display:none><h1>SECRET</h1>{PROSE * 3}</div>", "hides"),
        (f"<div id=comments>SECRET{PROSE * 3}</div>", "comments"),
    ],
)
def test_losing_most_of_the_text_is_reported(rest, cause):
    page = read(f"<h1>Flood</h1><p>{SENTENCE * 4}</p>{rest}")
    assert cause in page.warning
    assert "SECRET" not in page.text


def test_the_refresh_header_counts_as_the_tag():
    assert extract("Moved.", url=URL, refresh="3; url=../v2/").redirect == "https://example.com/docs/v2/"
    assert extract(PROSE, url=URL, refresh="3; url=../v2/").redirect is None


def test_an_obstacle_has_a_cause():
    assert read("<p>Loading…</p>").obstacle.cause is Cause.NEEDS_JAVASCRIPT
    assert read("<h1>Page not found</h1>").obstacle.cause is Cause.NOT_FOUND


@pytest.mark.parametrize("rest", ["<aside>{}</aside>", "<footer>{}</footer>", "<div class=related>{}</div>"])
def test_what_was_left_out_is_announced_and_can_be_had(rest):
    beside = rest.format(PROSE.replace("river", "tide") * 2)
    page = f"{MENU}<main><h1>Flood</h1>{PROSE}</main>{beside}<p hidden>SECRET"
    main, full = read(page), extract(page, url=URL, mode="full")
    assert ("tide" in main.text, 'extract_mode="full"' in main.warning) == (False, True)
    assert (full.text.count("tide"), full.warning) == (32, None)
    assert "[About](https://example.com/about)" in full.text
    assert "SECRET" not in full.text


def test_a_long_menu_is_no_loss():
    assert read(f"{MENU * 300}<main>{PROSE}</main>").warning is None


def test_a_hidden_dialog_is_no_loss():
    assert read(f"<p>{SENTENCE * 4}</p><div class=modal hidden>{PROSE * 3}</div>").warning is None


def news(body=PROSE, **facts):
    schema = json.dumps({"@type": "NewsArticle", **facts})
    return read(f"<script type=application/ld+json>{schema}</script><h1>Flood</h1>{body}")


@pytest.mark.parametrize(
    "parts",
    [
        {"wordCount": 900},
        {"wordCount": "9000", "body": PROSE * 4},
        {"isAccessibleForFree": False},
        {"isAccessibleForFree": "https://schema.org/False"},
        {"body": f"{PROSE}<div class=articlePaywall>Jetzt weiterlesen</div>"},
        {"body": f"<meta property=article:content_tier content=locked>{PROSE}"},
    ],
)
def test_the_opening_of_a_paid_article_is_not_passed_off_as_the_whole(parts):
    page = news(**parts)
    assert "river" in page.text
    assert "paywall" in page.warning


@pytest.mark.parametrize(
    "parts",
    [
        {"isAccessibleForFree": False, "wordCount": 260},
        {"isAccessibleForFree": False, "body": PROSE * 4},
        {"isAccessibleForFree": True, "wordCount": {"value": "²"}},
        {"wordCount": 600, "body": f"<p>{'洪水淹没了下城区。' * 70}"},
        {"body": f"{PROSE}<div id=paywall></div><script>paywall()</script><a class=paywall-link>Offers</a>"},
    ],
)
def test_an_article_that_came_whole_has_no_warning(parts):
    assert news(**parts).warning is None


@pytest.mark.parametrize(
    ("heading", "cause"),
    [
        ("Uh oh! Page not found", "not_found"),
        ("This page isn't available", "not_found"),
        ("The page you requested was not found", "not_found"),
        ("404 - File or directory not found.", "not_found"),
        ("Log in to Acme", "sign_in_wall"),
        ("File not found", None),
    ],
)
def test_the_heading_of_a_bare_page(heading, cause):
    obstacle = extract(f"<h1>{heading}</h1><p>Ask us for help.</p>", url="https://example.com/a").obstacle
    assert (obstacle and obstacle.cause) == cause


def test_a_dated_report_of_a_missing_page_is_a_page():
    report = "<p>Since the last release the link to the manual leads nowhere, on every browser.</p>" * 6
    page = f"<meta property=article:published_time content=2024-03-02><h1>Page not found</h1>{report}"
    assert extract(page, url="https://example.com/a").obstacle is None
