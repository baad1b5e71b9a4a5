"""Servers on loopback that a test starts and stops."""

import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes
    port: int


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(
            Seen(self.command, self.path, self.headers, self.body, self.client_address[1])
        )
        route = self.server.routes.get(self.path.partition("?")[0]) or self.server.routes.get("*")
        route(self) if route else self.reply("Not found", status=404)

    do_GET = do_POST = do_HEAD = do_CONNECT = serve

    def reply(self, body=b"", status=200, type="text/html", headers=None):
        if isinstance(body, dict | list):
            body, type = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        self.start(status, type, {**(headers or {}), "content-length": len(body)})
        self.wfile.write(body)

    def start(self, status=200, type="text/html", headers=None):
        self.send_response(status)
        for name, value in {"content-type": type, **(headers or {})}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    """`routes` maps a path, or `*`, to a function of the handler."""

    request_queue_size = 512

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.routes, self.seen, self.stopping = {}, [], threading.Event()

    def serve(self, path, *args, **kwargs):
        self.routes[path] = lambda handler: handler.reply(*args, **kwargs)
        return self.url + path

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self.shutdown()
        self.server_close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, port, **options):
    """Run a server program until the block ends."""
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    ) as process:
        try:
            for _ in range(300):
                assert process.poll() is None, f"{command[0]} exited"
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield process
        finally:
            process.kill()


@contextmanager
def serving(app):
    """Run an ASGI app under uvicorn until the block ends, and give its address."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(30)
