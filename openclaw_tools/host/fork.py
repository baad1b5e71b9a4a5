"""What happens around `os.fork`, whose child has only the thread that called it."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from traceback import walk_stack
from types import FrameType

from openclaw_tools.host.threads import unpatched

PATIENCE_S = 5
"""How long a fork waits for each thing that should come first."""

_PACKAGE = __name__.partition(".")[0]


def after_fork(reset: Callable[[], object]) -> None:
    """Call `reset` in each forked child."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


def around_fork(manager: Callable[[], AbstractContextManager[object]]) -> None:
    """Make each fork happen inside a context manager. The parent and the child both leave it."""
    if hasattr(os, "register_at_fork"):
        entered = ExitStack()
        os.register_at_fork(
            before=lambda: entered.enter_context(manager()),
            after_in_parent=entered.close,
            after_in_child=entered.close,
        )


def let_go_of(descriptor: int) -> None:
    """In a forked child, close its copy of a pipe. The number stays taken, as its owner may yet close it."""
    with Path(os.devnull).open("wb") as nothing:
        os.dup2(nothing.fileno(), descriptor, inheritable=False)


def wait_for_imports() -> None:
    """Let other threads finish the imports that this library began.

    A child would inherit such a module half made, with a lock that no thread is left to release.
    """
    deadline, this_thread = time.monotonic() + PATIENCE_S, unpatched("_thread", "get_ident")()
    while time.monotonic() < deadline and any(
        _is_importing(frame) for thread, frame in sys._current_frames().items() if thread != this_thread
    ):
        unpatched("time", "sleep")(0.005)


def _is_importing(innermost: FrameType) -> bool:
    modules = (frame.f_globals.get("__name__") or "" for frame, _ in walk_stack(innermost))
    # The second search goes on outwards from where the first one ended.
    return "importlib._bootstrap" in modules and any(name.startswith(_PACKAGE) for name in modules)
