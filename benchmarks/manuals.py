"""Debian's manuals of PostgreSQL and Python, and a generated site, served on loopback."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Manual:
    """The pages of a Debian package, with a sitemap, and a robots.txt that forbids some."""

    package: str
    pattern: str
    forbidden: tuple[str, ...]

    @property
    def folder(self) -> Path | None:
        return max(Path("/usr/share/doc").glob(self.pattern), default=None)

    def paths(self) -> list[str]:
        assert self.folder, f"Install Debian's {self.package}."
        return sorted(f"/{path.relative_to(self.folder)}" for path in self.folder.rglob("*.html"))

    def read(self, path: str) -> bytes | None:
        file = Path(f"{self.folder}{path}")
        return file.read_bytes() if ".." not in path and file.is_file() else None


@dataclass(frozen=True)
class Copies(Manual):
    """A manual several times over. Each copy has its own folder and titles, so no two pages are equal."""

    times: int = 10

    def paths(self) -> list[str]:
        paths = super().paths()
        return [*paths, *(f"/copy-{copy}{path}" for copy in range(1, self.times) for path in paths)]

    def read(self, path: str) -> bytes | None:
        copy = re.match(r"/copy-\d+", path)
        body = super().read(path[copy.end() :] if copy else path)
        return body.replace(b"</title>", f" {copy[0]}</title>".encode()) if body and copy else body


POSTGRESQL = Manual("postgresql-doc", "postgresql-doc-*/html", ("/release-",))
PYTHON = Manual("python3-doc", "python3.*/html", ("/whatsnew/",))
TENFOLD = Copies(POSTGRESQL.package, POSTGRESQL.pattern, POSTGRESQL.forbidden)


class Server(ThreadingHTTPServer):
    """Serves a manual with ETags. It notes each path that is asked for, and the bytes of the bodies."""

    request_queue_size = 128

    def __init__(self, manual: Manual) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.manual = manual
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.asked: list[str] = []
        self.sent: list[int] = []
        self.listing = cache(self._listing)

    def _listing(self, path: str) -> bytes:
        if path == "/robots.txt":
            rules = "".join(f"Disallow: {prefix}\n" for prefix in self.manual.forbidden)
            return f"User-agent: *\n{rules}Sitemap: {self.url}/sitemap.xml\n".encode()
        urls = "".join(f"<url><loc>{self.url}{path}</loc></url>" for path in self.manual.paths())
        return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'.encode()

    def handle_error(self, *_: Any) -> None:
        """Crawlers hang up when they have enough."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        path += "index.html" if path.endswith("/") else ""
        is_listing = path in ("/robots.txt", "/sitemap.xml")
        body = self.server.listing(path) if is_listing else self.server.manual.read(path)
        status = 404 if body is None else 304 if self.headers["If-None-Match"] == '"1"' else 200
        body = body if body and status == 200 else b""
        self.server.asked.append(path)
        self.server.sent.append(len(body))
        self.send_response(status)
        self.send_header("ETag", '"1"')
        if status != 304:
            self.send_header("Content-Type", f"{guess_type(path)[0] or 'text/plain'}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def served(manual: Manual) -> Iterator[Server]:
    with Server(manual) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
