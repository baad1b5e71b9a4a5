"""Pages that need JavaScript, for the browser's tests and its benchmark, and a loopback server for them."""

import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit


class App(NamedTuple):
    """A page, and a fact that only its scripts put there. One that `is_early` has nothing to wait for."""

    path: str
    fact: str
    is_early: bool = True


APPS = {
    "docsify": App("/docsify/#/tides", "Spring tides reach 4.7 metres"),
    "Swagger UI": App("/swagger.html", "List the free berths"),
    "Redoc": App("/redoc.html", "Berths longer than this many metres"),
    "Vite React": App("/react/", "Visitors pay 31 euros a night"),
    "shadow DOM": App("/shadow.html", "The crane lifts 18 tonnes"),
    "polling": App("/polling.html", "The lock opens at quarter past"),
    "late request": App("/late.html", "Diesel costs 1.84 euros", is_early=False),
    "timer": App("/timer.html", "The pilot boards at the outer buoy", is_early=False),
}

_PACKAGED_FILES = (
    "docsify/dist/docsify.min.js",
    "docsify/dist/themes/core.min.css",
    "redoc/bundles/redoc.standalone.js",
    "swagger-ui-dist/swagger-ui-bundle.js",
    "swagger-ui-dist/swagger-ui.css",
)


def build(folder: Path) -> Path:
    """Install the npm packages in a folder, and build the site there. Returns the site's root."""
    shutil.copytree(Path(__file__).parent, folder, dirs_exist_ok=True)
    run = partial(subprocess.run, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    run("npm install --prefer-offline --ignore-scripts --no-package-lock --no-audit --no-fund".split())
    run("npx vite build react --base ./ --outDir ../site/react --emptyOutDir".split())
    for name in _PACKAGED_FILES:
        shutil.copy(folder / "node_modules" / name, folder / "site")
    shutil.rmtree(folder / "node_modules")
    return folder / "site"


class _Files(SimpleHTTPRequestHandler):
    """Serves a folder. `?delay=1.2` holds an answer back for so many seconds."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        time.sleep(float(parse_qs(urlsplit(self.path).query).get("delay", ["0"])[0]))
        super().do_GET()

    def end_headers(self) -> None:
        if "delay=" in self.path:  # a browser that kept the answer would not wait for it again
            self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *args: object) -> None:
        pass  # a browser hangs up when its page is closed


@contextmanager
def served(root: Path) -> Iterator[str]:
    """Serve a built site for a block, and give its address."""
    with _Server(("127.0.0.1", 0), partial(_Files, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
