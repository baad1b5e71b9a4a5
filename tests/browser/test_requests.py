"""What a page in the browser may ask for, and with whose sign-in."""

import gzip
import time
from contextvars import ContextVar

import httpx
import pytest

from openclaw_tools.browser import traffic
from openclaw_tools.fetch import page_requests
from tests.support.browsing import FACT, SHOW_FACT, app, asked, browsing, by_name
from tests.support.servers import Site
from tests.support.vendors import web as web_config

pytestmark = pytest.mark.slow

TOKEN = "k3Zq9xW2mP7vL4nR8tY6"
SIGNED_IN = {"localhost": {"Cookie": f"session={TOKEN}"}}


def read(site, script, **keywords):
    return browsing(**keywords).fetch(site.serve("/", app(script)))


def account(site, headers):
    """An address on another site, whose answer depends on who asks."""
    site.routes["/account"] = lambda handler: handler.reply(
        "Balance: 420 euros." if handler.headers["cookie"] else "Nobody is signed in.", headers=headers
    )
    return by_name(f"{site.url}/account")


def test_the_guard_binds_each_request_and_is_named_for_a_shell(site):
    script = f"<div id=app></div><script src='{by_name(site.serve('/app.js', ''))}'></script>"
    error = browsing(private_hosts=["127.0.0.1"]).fetch(site.serve("/", script))
    assert "private_hosts" in error.advice
    assert not asked(site, "/app.js")


def test_a_domain_limit_binds_each_request_and_each_redirect(site):
    other = by_name(site.serve("/other", FACT, headers={"access-control-allow-origin": "*"}))
    site.serve("/moved", status=302, headers={"location": other})
    script = f"show(await read('{other}')); show(await read('/moved')); location = '{other}'"
    assert read(site, script, blocked_domains=["localhost"]).text == "Refused.\n\nRefused."
    assert not asked(site, "/other")


def test_a_public_page_cannot_ask_a_private_host(site, dns, dialled):
    dns["public.example"] = ["93.184.216.34"]
    wiki = site.serve("/wiki", FACT, headers={"access-control-allow-origin": "*"})
    site.serve("/", app(f"show(await read('{wiki}'))"))
    assert browsing().fetch("http://public.example/").text == "Refused."
    assert not asked(site, "/wiki")


def test_cors_binds_a_page_also_after_a_redirect(site):
    closed = by_name(site.serve("/closed", "Secret."))
    shared = by_name(site.serve("/shared", FACT, headers={"access-control-allow-origin": "*"}))
    site.serve("/moved", status=302, headers={"location": closed})
    script = f"for (const url of ['{closed}', '/moved', '{shared}']) show(await read(url))"
    assert read(site, script).text == f"Refused.\n\nRefused.\n\n{FACT}"


@pytest.mark.parametrize("allowed", ["content-type", "x-other"])
def test_the_site_itself_answers_a_preflight(site, allowed, monkeypatch):
    handler = site.RequestHandlerClass
    monkeypatch.setattr(handler, "do_OPTIONS", handler.serve, raising=False)
    headers = {"access-control-allow-origin": "*", "access-control-allow-headers": allowed}
    api = by_name(site.serve("/api", FACT, headers=headers))
    post = "{method: 'POST', body: '{}', headers: {'content-type': 'application/json'}}"
    text = read(site, f"show(await read('{api}', {post}))").text
    sent = [(seen.method, seen.body) for seen in asked(site, "/api")]
    if allowed == "content-type":
        assert (text, sent) == (FACT, [("OPTIONS", b""), ("POST", b"{}")])
    else:
        assert (text, sent) == ("Refused.", [("OPTIONS", b"")])


def test_configured_headers_go_only_to_the_origin_that_was_asked_for(site):
    config = web_config(fetch={"headers": {"X-Api-Key": TOKEN}})
    with Site() as other:
        site.serve("/moved", status=302, headers={"location": other.serve("/data", "")})
        script = f"await read('/own'); await read('/moved'); await read('{other.url}/data'); {SHOW_FACT}"
        page = read(site, script, config=config, user_agent="ferry/1.0")
        assert (page.text, page.private) == (FACT, True)
        assert {seen.headers["x-api-key"] for seen in site.seen} == {TOKEN}
        assert [seen.headers["x-api-key"] for seen in other.seen] == [None, None]
        assert {seen.headers["user-agent"] for seen in site.seen + other.seen} == {"ferry/1.0"}

        # Nor to a page that a redirect led to, or back from there.
        site.serve("/away", status=302, headers={"location": other.serve("/", app(script))})
        assert browsing(config=config).fetch(f"{site.url}/away").text == FACT
        assert {seen.headers["x-api-key"] for seen in other.seen} == {None}


@pytest.mark.parametrize(
    ("origin", "credentials", "expected"),
    [
        (None, None, "Refused."),
        ("*", "true", "Nobody is signed in."),
        ("the page", None, "Nobody is signed in."),
        ("the page", "true", "Balance: 420 euros."),
    ],
)
def test_a_page_reads_a_signed_in_answer_only_if_its_site_shares_that(site, origin, credentials, expected):
    headers = {
        "access-control-allow-origin": site.url if origin == "the page" else origin,
        "access-control-allow-credentials": credentials,
    }
    page = read(site, f"show(await read('{account(site, headers)}'))", site_headers=SIGNED_IN)
    assert (page.text, page.private) == (expected, True)


def test_another_site_gets_no_sign_in_with_a_script_or_a_post(site):
    url = account(site, {})
    script = f"""app.append(Object.assign(document.createElement('script'), {{src: '{url}'}}));
        await read('{url}', {{method: 'POST'}}); await read('{url}', {{mode: 'no-cors'}}); {SHOW_FACT}"""
    assert not read(site, script, site_headers=SIGNED_IN).private
    assert [seen.headers["cookie"] for seen in asked(site, "/account")] == [None] * 3


def test_a_signed_in_app_has_its_headers_and_its_cookies(site):
    site.serve("/enter", status=302, headers={"location": "/", "set-cookie": "door=1"})
    script = "document.cookie = 'script=3'; show(await read('/echo'))"
    site.serve("/", app(script), headers={"set-cookie": "page=2"})
    site.routes["/echo"] = lambda handler: handler.reply(f"Cookies: {handler.headers['cookie']}.")
    page = browsing(site_headers=SIGNED_IN).fetch(by_name(f"{site.url}/enter"))
    sent = set(asked(site, "/echo")[0].headers["cookie"].split("; "))
    assert sent == {f"session={TOKEN}", "door=1", "page=2", "script=3"}
    assert (page.private, TOKEN in page.text) == (True, False)


def test_each_page_has_a_fresh_context(site):
    script = (
        "show(`Seen: ${localStorage.seen} ${document.cookie}.`); localStorage.seen = document.cookie = 'a=1'"
    )
    assert [read(site, script).text for _ in range(2)] == ["Seen: undefined ."] * 2


def test_a_redirected_module_finds_its_neighbours(site):
    site.serve("/latest.js", status=302, headers={"location": "/v2/main.js"})
    site.serve("/v2/main.js", "export {fact} from './fact.js'", type="text/javascript")
    packed = gzip.compress(f"export const fact = {FACT!r}; // {'x' * 4_000_000}".encode())
    site.serve("/v2/fact.js", packed, type="text/javascript", headers={"content-encoding": "gzip"})
    assert read(site, "show((await import('/latest.js')).fact)").text == FACT


def test_a_worker_can_fetch(site):
    site.serve("/fact", FACT)
    site.serve("/worker.js", "fetch('/fact').then((r) => r.text()).then(postMessage)", type="text/javascript")
    assert read(site, "new Worker('/worker.js').onmessage = (event) => show(event.data)").text == FACT


def test_images_media_fonts_and_changes_are_not_asked_for(site):
    style = (
        "<style>@font-face {font-family: f; src: url(/f.woff)} p {font-family: f; background: url(/b.png)}"
    )
    media = '</style><img src="/a.png"><video src="/a.mp4" autoplay></video>'
    page = read(
        site, f"app.innerHTML = `{style}{media}`; {SHOW_FACT}; await read('/a', {{method: 'DELETE'}})"
    )
    assert (page.text, [seen.path for seen in site.seen]) == (FACT, ["/"])


def test_a_page_cannot_read_files_open_windows_or_download(site, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("The password is tulip.")
    site.serve("/file", "data", headers={"content-disposition": "attachment"})
    script = f"""show(await read('{secret.as_uri()}')); show(`Window: ${{open('/window')}}.`); alert('Hello');
        app.innerHTML += '<iframe src="{secret.as_uri()}"></iframe>'; location = '/file';
        await sleep(100); location = '{secret.as_uri()}'"""
    assert read(site, script).text == "Refused.\n\nWindow: null."
    assert not asked(site, "/window")


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 5), ("MAX_BYTES", 5000)])
def test_requests_and_bytes_have_caps(site, monkeypatch, limit, value):
    monkeypatch.setattr(page_requests, limit, value)
    site.serve("/data", "x" * 1000)
    page = read(site, f"for (let n = 0; n < 20; n++) await read('/data?' + n); {SHOW_FACT}")
    assert (page.text, len(asked(site, "/data"))) == (FACT, 5)
    assert "asked for more than" in page.warning


def test_a_failed_post_is_not_repeated_and_the_page_says_so(site):
    site.serve("/api", "The timetable is down.", status=503)
    page = read(site, "show(await read('/api', {method: 'POST'}))")
    assert (page.text, page.interrupted, len(asked(site, "/api"))) == ("The timetable is down.", True, 1)


def test_a_page_stops_when_it_has_been_read(site):
    web = browsing()
    web.fetch(site.serve("/", app(f"{SHOW_FACT}; setInterval(() => fetch('/ping'), 20)"))).raise_for_error()
    time.sleep(0.3)  # for what was already on its way
    pings = len(site.seen)
    time.sleep(0.3)
    assert len(site.seen) == pings > 1


def test_a_page_that_was_read_without_a_sign_in_does_not_answer_a_user_who_has_one(site):
    headers = {"access-control-allow-origin": site.url, "access-control-allow-credentials": "true"}
    web, url = browsing(), site.serve("/", app(f"show(await read('{account(site, headers)}'))"))
    assert web.using(site_headers=SIGNED_IN).fetch(url).text == "Balance: 420 euros."
    assert web.fetch(url).text == "Nobody is signed in."
    assert web.using(site_headers=SIGNED_IN).fetch(url).text == "Balance: 420 euros."


def test_scripts_and_sites_are_told_the_same_user_agent(site):
    assert (
        read(site, "show(`I am ${navigator.userAgent}.`)", user_agent="ferry/1.0").text == "I am ferry/1.0."
    )


def test_a_transport_gets_each_request_in_its_callers_context():
    user = ContextVar("user")

    def answer(request):
        if request.url.path == "/":
            return httpx.Response(200, html=app("show(await read('/name'))"))
        return httpx.Response(200, text=f"Hello, {user.get()}.")

    web = browsing(transport=httpx.MockTransport(answer), cache_ttl=0)
    for name in ("first", "second"):
        user.set(name)
        assert web.fetch("http://127.0.0.1/").text == f"Hello, {name}."


def test_a_page_that_asks_without_end_is_stopped_and_read(site, monkeypatch):
    monkeypatch.setattr(page_requests, "MAX_REQUESTS", 5)
    monkeypatch.setattr(traffic, "_FLOOD", 20)
    site.serve("/data", "")
    page = read(site, f"{SHOW_FACT}; for (let n = 0; ; n++) await read('/data?' + n)")
    assert (page.text, "asked for more than" in page.warning) == (FACT, True)
    assert len(asked(site, "/data")) == 5
