"""Where secret references lead: a private file, a command, or OpenClaw's store.

Each function raises `ConfigError` with the cause and the fix, and quotes nothing that it read.
"""

import json
import os
import stat
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import dig
from openclaw_tools.config.paths import Paths, is_present
from openclaw_tools.config.tree import mapping_at

_MAX_BYTES = 2**20
_TIMEOUT_MS = 5000
_STORED = (
    "SELECT value FROM secret_store_entries WHERE scope_kind = 'team' AND name = ? AND deleted_at_ms IS NULL"
)


def from_file(settings: Mapping[str, Any], secret_id: str, paths: Paths) -> object:
    file = paths.expand(_setting(settings, "path"))
    if _own_file(file, closed_to=0o077, fix="chmod 600").st_nlink > 1:
        raise ConfigError(f"{file} has a second hard link. Remove it.")
    with file.open("rb") as stream:
        text = _text(stream.read(_MAX_BYTES + 1), file)
    if settings.get("mode") == "singleValue":
        if secret_id != "value":
            raise ConfigError('a singleValue file has only the id "value".')
        return text
    value = _json(text, f'{file} is not JSON. For a bare key, set mode: "singleValue".')
    for step in secret_id.split("/")[1:]:
        members = {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value
        value = dig(members, step.replace("~1", "/").replace("~0", "~"))
    return value


def from_command(settings: Mapping[str, Any], alias: str, secret_id: str, env: Mapping[str, str]) -> object:
    command = Path(_setting(settings, "command"))
    if not command.is_absolute():
        raise ConfigError("its command must be an absolute path.")
    _own_file(command, closed_to=0o022, fix="chmod go-w")
    passed = {name: env[name] for name in _strings(settings, "passEnv") if name in env}
    passed |= {name: str(value) for name, value in mapping_at(settings, "env").items()}
    request = json.dumps({"protocolVersion": 1, "provider": alias, "ids": [secret_id]})
    timeout_ms = settings.get("timeoutMs")
    seconds = (timeout_ms if isinstance(timeout_ms, int) else _TIMEOUT_MS) / 1000
    output = _text(_run([str(command), *_strings(settings, "args")], passed, request, seconds), command)
    if settings.get("jsonOnly") is False and not output.lstrip().startswith("{"):
        return output
    advice = f'{command} must print {{"protocolVersion": 1, "values": {{...}}}}.'
    reply = _json(output, advice)
    if dig(reply, "protocolVersion") != 1:
        raise ConfigError(advice)
    if secret_id in mapping_at(reply, "errors"):
        raise ConfigError(f"{command} reported an error for it. Run the command to see why.")
    return dig(reply, "values", secret_id)


def from_store(secret_id: str, paths: Paths) -> object:
    return read_cell(paths.shared_database, _STORED, secret_id)


def read_cell(database: Path, query: str, *parameters: str) -> str | None:
    """The text that a query finds, read only. The layout is OpenClaw's own, so a mismatch gives None."""
    if not is_present(database):
        return None
    import sqlite3

    address = f"{database.as_uri()}?mode=ro"  # not `immutable`, which would miss the write-ahead log
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True, timeout=2)) as connection:
        row = connection.execute(query, parameters).fetchone()
        return row[0] if row and isinstance(row[0], str) else None
    return None


def _own_file(file: Path, *, closed_to: int, fix: str) -> os.stat_result:
    facts = file.lstat()
    if not stat.S_ISREG(facts.st_mode):
        raise ConfigError(f"{file} must be a regular file, not a link. Give the real path.")
    if os.name == "posix" and facts.st_uid != os.getuid():
        raise ConfigError(f"{file} belongs to another user. Use a file of your own.")
    if os.name == "posix" and facts.st_mode & closed_to:
        raise ConfigError(f"{file} is open to other users. Run `{fix}` on it.")
    return facts


def _run(command: list[str], env: Mapping[str, str], request: str, seconds: float) -> bytes:
    import subprocess

    pipe, outputs = subprocess.PIPE, []
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env)

    def converse() -> None:  # `communicate` would read without limit
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(request.encode())
        with process.stdout:
            outputs.append(process.stdout.read(_MAX_BYTES + 1))
        process.wait()

    reader = threading.Thread(target=converse, daemon=True)
    reader.start()
    reader.join(seconds)
    if reader.is_alive():
        process.kill()
        process.wait()
        raise ConfigError(f"{command[0]} gave no answer in {seconds:g} s. Raise its timeoutMs.")
    if process.returncode and len(outputs[0]) <= _MAX_BYTES:
        raise ConfigError(f"{command[0]} exited with {process.returncode}. Run it to see why.")
    return outputs[0]


def _text(content: bytes, origin: Path) -> str:
    if len(content) > _MAX_BYTES:
        raise ConfigError(f"{origin} gave more than 1 MiB. Keep only secrets in it.")
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    raise ConfigError(f"{origin} did not give UTF-8. Save or print it as UTF-8.")


def _json(text: str, advice: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    raise ConfigError(advice)


def _setting(settings: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := settings.get(key), str):
        raise ConfigError(f"its entry under secrets.providers needs a {key}.")
    return value


def _strings(settings: Mapping[str, Any], key: str) -> list[str]:
    values = settings.get(key, [])
    if not (isinstance(values, list) and all(isinstance(value, str) for value in values)):
        raise ConfigError(f"{key} in its entry under secrets.providers must be a list of strings.")
    return values
