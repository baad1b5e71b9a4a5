"""Threads for blocking work: name lookups, extraction, SQLite."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class Workers(ThreadPoolExecutor):
    """A daemon thread for each job, `at_once` of them running.

    The standard pool would hold up the program's exit for a stuck lookup, and refuses work once the main
    thread has ended, while the caller's own threads may still be searching. asyncio demands its type.
    """

    def __init__(self, at_once: int) -> None:
        super().__init__(at_once)
        self._slots = threading.Semaphore(at_once)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            with self._slots:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(fn(*args, **kwargs))
                    except BaseException as error:
                        future.set_exception(error)

        threading.Thread(target=run, name="openclaw-tools-worker", daemon=True).start()
        return future
