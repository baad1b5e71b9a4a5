"""From the `config=` keyword to a `Config`."""

import os
from collections.abc import Mapping
from typing import Any

from openclaw_tools.config.document import Config
from openclaw_tools.config.errors import ConfigError

ConfigSource = Mapping[str, Any] | str | os.PathLike[str] | None


def load_config(source: ConfigSource = None) -> Config:
    if source is not None and not isinstance(source, Mapping):
        raise ConfigError("config must be a mapping shaped like openclaw.json.")
    return Config(source or {}, dict(os.environ))
