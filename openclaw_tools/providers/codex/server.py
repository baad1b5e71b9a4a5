"""A Codex app-server as a child process, spoken to in lines of JSON-RPC."""

import asyncio
import itertools
import json
import os
import re
import shutil
import signal
import sys
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec

from openclaw_tools.providers import (
    Failure,
    Json,
    dig,
    string,
)
from openclaw_tools.providers.codex.home import their_home

_MAX_LINE = 16 * 2**20
_GRACE_S = 0.5  # killed while it saves a refreshed token, Codex could sign the user out
# What Codex needs to start, to find its sign-in and to reach the network. No key is among them.
_INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TE?MP|SYSTEMROOT|USERPROFILE|(LOCAL)?APPDATA"
    r"|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|CODEX_(HOME|CA_CERTIFICATE)",
    re.IGNORECASE,
)


def find_codex(command: str | None = None) -> str | None:
    """The program that was named, else the one on `PATH`, else the one from the `codex` extra."""
    if found := shutil.which(command or "codex"):
        return os.path.abspath(found)  # noqa: PTH100 - resolving a link could change how it starts
    if command is None and find_spec("codex_cli_bin"):
        from codex_cli_bin import bundled_codex_path  # type: ignore[import-untyped]

        return str(bundled_codex_path())
    return None


class AppServer:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout
        self._ids = itertools.count(1)
        self._notifications: deque[Json] = deque()

    async def call(self, method: str, params: Json) -> Json:
        request_id = self.send(method, params)
        while (message := await self._receive()).get("id") != request_id:
            if "method" in message:
                self._notifications.append(message)
        if "error" in message:
            advice = f"Codex refused {method}. Check its config.toml, or update Codex."
            raise Failure("bad_reply", advice, string(dig(message, "error", "message")))
        result: Json = message["result"]
        return result

    def send(self, method: str, params: Json) -> int:
        """Make a request without waiting for its answer."""
        self._write({"id": (request_id := next(self._ids)), "method": method, "params": params})
        return request_id

    def notify(self, method: str) -> None:
        self._write({"method": method})

    async def notification(self) -> Json:
        return self._notifications.popleft() if self._notifications else await self._receive()

    async def _receive(self) -> Json:
        """The next answer or notification. Whatever the server asks for, such as an approval, is refused."""
        while line := await self._output.readline():
            message: Json = json.loads(line)
            if not ("id" in message and "method" in message):
                return message
            self._write(
                {"id": message["id"], "error": {"code": -32601, "message": "Only search is allowed."}}
            )
        raise Failure("bad_reply", "Codex exited early. Run `codex app-server` to see why, or update Codex.")

    def _write(self, message: Json) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")


@asynccontextmanager
async def app_server(
    program: str, *, cwd: str, home: str | None, settings: Mapping[str, object]
) -> AsyncIterator[AppServer]:
    """An initialized server, which is gone when the block ends. With no `home` it uses the user's."""
    env = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    env["CODEX_HOME"] = home or str(their_home())
    if home or sys.platform != "darwin":  # macOS finds the keychain by the real one
        env |= {"HOME": cwd, "USERPROFILE": cwd}  # or Codex would read the user's ~/.agents
    overrides = [word for key, value in settings.items() for word in ("-c", f"{key}={json.dumps(value)}")]
    try:
        process = await asyncio.create_subprocess_exec(
            *(program, "app-server", "--listen", "stdio://", *overrides),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            cwd=cwd,
            env=env,
            limit=_MAX_LINE,
            start_new_session=True,  # so that its own children can be ended with it
        )
    except OSError as error:
        raise Failure("no_provider", "Codex could not be started. Install it again.", str(error)) from None
    try:
        server = AppServer(process)
        client = {"name": "openclaw-tools", "version": "1"}
        await server.call("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
        server.notify("initialized")
        yield server
    finally:
        await _reap(process)


async def _reap(process: asyncio.subprocess.Process) -> None:
    assert process.stdin
    process.stdin.close()
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_S):
                await process.communicate()
    finally:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a dead group
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
