import os
import shutil
from importlib import import_module

import pytest


def unavailable(reason):
    """Skip on a developer's machine; fail in CI, which must have everything. Start `reason` with "needs"."""
    (pytest.fail if os.environ.get("OPENCLAW_TOOLS_NO_SKIPS") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or unavailable(f"needs {name} (install it, as .ci/run does)")


def module(name):
    try:
        return import_module(name)
    except ModuleNotFoundError:
        unavailable("needs the SDKs and the notebook runner (run `make groups`)")
