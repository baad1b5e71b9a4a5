import os
import shutil
from importlib import import_module

import pytest


def unavailable(reason):
    """Skip on a developer's machine; fail in CI, which must have everything."""
    (pytest.fail if os.environ.get("OPENCLAW_TOOLS_NO_SKIPS") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")


def module(name, group):
    try:
        return import_module(name)
    except ModuleNotFoundError:
        unavailable(f"{name} is not installed: pip install --group {group}")
