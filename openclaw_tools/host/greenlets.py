"""What this library's threads need in order to live beside gevent. It is imported only under gevent."""

# mypy: disable-error-code="import-untyped, import-not-found, misc, name-defined"

import asyncio
import os
from collections.abc import Callable
from typing import Any, Self
from weakref import WeakValueDictionary

import gevent
from gevent.event import Event
from gevent.hub import Hub, set_hub
from gevent.monkey import get_original

_POLL_S = 0.01
_REPORT_S = 1
_main_loop: Any = None


class GreenletWaiter:
    """A wait during which other greenlets run, and which any thread may end."""

    def __init__(self) -> None:
        self._loop, self._woken = gevent.get_hub().loop, Event()

    def put(self, item: object) -> None:
        self._loop.run_callback_threadsafe(self._woken.set)

    def get(self, timeout: float | None = None) -> None:
        with self._loop.async_() as expecting:  # without a watcher, an idle hub reports a deadlock
            expecting.start(self._woken.set)
            self._woken.wait(timeout)


def start_native_thread(target: Callable[[], object]) -> None:
    """Start a real thread, on which gevent's `subprocess` works as it does on the main one."""
    global _main_loop
    if (loop := gevent.get_hub().loop).default:
        _main_loop = loop
    get_original("_thread", "start_new_thread")(_run_with_own_hub, (target,))


def _run_with_own_hub(target: Callable[[], object]) -> None:
    hub = Hub(_PollingLoop(default=False))
    set_hub(hub)
    try:
        target()
    finally:
        hub.destroy(destroy_loop=True)


def watch_children_cooperatively(loop: asyncio.AbstractEventLoop) -> None:
    """Replace Python 3.14's watcher, which may block the loop's thread in a call that gevent leaves alone."""
    if hasattr(loop, "_watcher"):
        loop._watcher = _AsyncioChildWatcher()


class _AsyncioChildWatcher:
    def add_child_handler(self, pid: int, callback: Callable[..., object], *args: object) -> None:
        loop, hub = asyncio.get_running_loop(), gevent.get_hub()
        watcher = hub.loop.child(pid)

        def report() -> None:
            with watcher:
                hub.wait(watcher)
            loop.call_soon_threadsafe(callback, pid, os.waitstatus_to_exitcode(watcher.rstatus), *args)

        gevent.spawn(report)


class _Child:
    """A child process's exit status. The main hub may reap any child, so both it and a thread wait for it."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.status: int | None = None
        if _main_loop:
            _main_loop.run_callback_threadsafe(self._watch)
        get_original("_thread", "start_new_thread")(self._wait, ())

    def _watch(self) -> None:
        self._watcher = watcher = _main_loop.child(self.pid, ref=False)
        watcher.start(lambda: setattr(self, "status", watcher.rstatus))

    def _wait(self) -> None:
        try:
            self.status = get_original("os", "waitpid")(self.pid, 0)[1]
        except ChildProcessError:
            get_original("time", "sleep")(_REPORT_S)
            self.status = self.status or 0  # if it is lost, `subprocess` assumes success too
        if _main_loop:
            _main_loop.run_callback_threadsafe(lambda: self._watcher.close())


_children: WeakValueDictionary[int, _Child] = WeakValueDictionary()


class _PollingLoop(gevent.config.loop):
    """A hub's loop that polls for the end of child processes, since only the main one gets SIGCHLD."""

    def child(self, pid: int, trace: bool = False, ref: bool = True) -> "_ChildWatcher":
        return _ChildWatcher(self, _children.get(pid) or _children.setdefault(pid, _Child(pid)))

    def install_sigchld(self) -> None:
        pass


class _ChildWatcher:
    """gevent's `IChildWatcher`, on a timer."""

    def __init__(self, loop: Any, child: _Child) -> None:
        self.loop, self._child = loop, child
        self.pid = self.rpid = child.pid
        self._timer = loop.timer(_POLL_S, _POLL_S)
        self.stop, self.close = self._timer.stop, self._timer.close

    @property
    def rstatus(self) -> int | None:
        return self._child.status

    def start(self, callback: Callable[..., object], *args: object) -> None:
        self._timer.start(lambda: self.rstatus is None or callback(*args))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
