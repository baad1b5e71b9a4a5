"""Threads of the operating system, also in a process that gevent has patched."""

import sys
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any


def gevent_is_active() -> bool:
    """Whether gevent has patched the standard library. It may do so long after this library is imported."""
    monkey = sys.modules.get("gevent.monkey")
    return monkey is not None and bool(monkey.is_anything_patched())


def unpatched(module: str, name: str) -> Any:
    """A member of the standard library as it was before gevent replaced it."""
    member = getattr(import_module(module), name)
    if gevent_is_active() and str(getattr(member, "__module__", "")).startswith("gevent"):
        return sys.modules["gevent.monkey"].get_original(module, name)
    return member


def native_lock() -> threading.Lock:
    """A lock that blocks a whole thread. No greenlet may yield while it holds one."""
    lock: threading.Lock = unpatched("_thread", "allocate_lock")()
    return lock


def start_thread(target: Callable[[], object], name: str) -> None:
    """Start a daemon thread. Under gevent, `threading` would start a greenlet on the caller's thread."""
    if gevent_is_active():
        from openclaw_tools.host.greenlets import start_native_thread

        start_native_thread(target)
    else:
        threading.Thread(target=target, name=name, daemon=True).start()
