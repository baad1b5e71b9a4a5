"""A small site for the tests of crawls."""

import zlib

from openclaw_tools import WebClient


def client(**keywords):
    return WebClient(config={}, private_hosts=["127.0.0.1"], **keywords)


def html(title, *links, text=None, head=""):
    """A page whose links are all in its navigation, which extraction removes."""
    menu = "".join(link if "<" in link else f'<a href="{link}">More</a>' for link in links)
    text = text or f"This page is about {title}, and says enough of it to be worth reading."
    return f"<title>{title}</title>{head}<nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p></main>"


class Docs:
    """Files on a `Site`, with ETags. A path that does not start with a slash is under /docs/."""

    def __init__(self, site):
        self.site = site
        self.url = f"{site.url}/docs/"
        self.sent = []

    def file(self, path, body, type="text/html", headers=None):
        body = body.encode() if isinstance(body, str) else body
        etag = f'"{zlib.crc32(body)}"'

        def serve(handler):
            if handler.headers.get("if-none-match") == etag:
                handler.start(304, None)
                return
            self.sent.append(handler.path.removeprefix("/docs/"))
            handler.reply(body, type=type, headers={"etag": etag, **(headers or {})})

        self.route(path, serve)

    def page(self, path, *links, **parts):
        self.file(path, html(path or "Home", *links, **parts))

    def robots(self, *lines):
        self.file("/robots.txt", "\n".join(lines), "text/plain")

    def sitemap(self, path, *paths):
        urls = "".join(f"<url><loc>{self.url}{path}</loc></url>" for path in paths)
        self.file(path, f"<urlset>{urls}</urlset>", "application/xml")

    def status(self, path, status, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.route(path, lambda handler: handler.reply("", status, headers=headers))

    def route(self, path, serve):
        self.site.routes[path if path.startswith(("/", "*")) else f"/docs/{path}"] = serve

    def names(self, urls):
        return sorted(getattr(url, "url", url).removeprefix(self.url) for url in urls)

    def failed(self, crawl):
        return self.names(url for url, _ in crawl.failures)

    @property
    def asked(self):
        return [seen.path.removeprefix("/docs/") for seen in self.site.seen]
