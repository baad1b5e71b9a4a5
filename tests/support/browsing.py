"""Clients and pages for the tests of the browser. All clients of one program share one process."""

from openclaw_tools import WebClient
from tests.support.needs import program

FACT = "The ferry leaves at half past nine."
SHOW_FACT = f"show({FACT!r})"


def browsing(**keywords):
    """A client with a browser, which may read the test's own servers."""
    defaults = {"config": {}, "private_hosts": ["127.0.0.1", "localhost"]}
    return WebClient(**{"browser": program("chromium-headless-shell"), **defaults, **keywords})


def app(script, body='<div id="app"></div>'):
    """A shell whose script may `await`, and may `show` a paragraph."""
    return f"""<!doctype html><meta charset="utf-8"><title>Ferry</title>{body}<script type="module">
        const show = (text) => app.append(Object.assign(document.createElement("p"), {{textContent: text}}));
        const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        const read = (...request) => fetch(...request).then((reply) => reply.text(), () => "Refused.");
        {script}
    </script>"""


def by_name(url):
    """The same server as another site."""
    return url.replace("127.0.0.1", "localhost")


def asked(site, path):
    return [seen for seen in site.seen if seen.path.partition("?")[0] == path]
