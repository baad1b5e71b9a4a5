"""The program that reads documents for `pool`, one after another, until its parent goes away.

It takes pickled `RawDocument`s on stdin. Each answer is a line of JSON that ends in a zero byte, never a
pickle: a hostile file could have taken over the process.
"""

import json
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import fields
from queue import SimpleQueue
from typing import Any

from openclaw_tools.extraction.documents.reading import RawDocument
from openclaw_tools.extraction.result import UnreadableDocument

MAX_CPU_SECONDS = 20
MAX_MEMORY = 2**30


def main() -> None:
    _limit_memory()
    documents: SimpleQueue[RawDocument] = SimpleQueue()
    threading.Thread(target=_receive, args=(documents,), daemon=True).start()
    while True:
        document = documents.get()
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)  # its signal ends the process
        sys.stdout.buffer.write(b"\n%s\0" % json.dumps(_answer(document)).encode())
        sys.stdout.buffer.flush()


def _limit_memory() -> None:
    if sys.platform == "linux":  # no other system enforces it
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _receive(documents: SimpleQueue[RawDocument]) -> None:
    """Stdin closes when the parent ends, however it ends, and even a busy reader must go with it."""
    try:
        while True:
            documents.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(document: RawDocument) -> dict[str, Any]:
    try:
        format, content = document.read()
    except UnreadableDocument as error:
        return {"error": str(error)}
    except MemoryError:
        os.abort()  # as the native readers do
    except Exception as error:
        return {"error": f"The document could not be read ({type(error).__name__}). Try another source."}
    return {
        "format": format,
        "content": {field.name: getattr(content, field.name) for field in fields(content)},
        "cause": content.obstacle and content.obstacle.cause,
    }


if __name__ == "__main__":
    main()
