"""A secret that knows where it came from and does not show itself."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from openclaw_tools.common.errors import ConfigError

ApiKey = str | Callable[[], str | Awaitable[str]]
"""A key, or a function that returns one and is asked on each call."""
ApiKeys = ApiKey | Mapping[str, ApiKey]
"""One key, or a key for each provider id."""
Secret = str | Callable[[], str]
"""A secret from the config, or a function that reads it when it is needed."""

_UNSENDABLE = re.compile(r"[^\x20-\x7e\xa0-\xff]")
_PLACEHOLDER = re.compile(
    r'\$?\{[^"]+\}|\$\(.+\)|\$(env:)?[A-Z_][A-Z0-9_]*|%\w+%'  # a variable that a shell or host left unfilled
    r"|<.+>|(?i:your[-_ ][a-z_ -]*(key|token)([-_ ]here)?)"  # a manual's stand-in
)


@dataclass(frozen=True)
class Unavailable:
    """Stands for a secret that is configured but cannot be had, so that no other is tried in its place."""

    reason: str

    def __call__(self) -> str:
        raise ConfigError(self.reason)


@dataclass(frozen=True)
class Credential:
    """A key and where it came from: `source` names a variable, a config key or a keyword.

    A callable `secret` is read only when a call needs it, off the network loop,
    and raises `ConfigError` when it is unavailable.
    """

    source: str
    secret: ApiKey = field(repr=False)


def clean_key(key: str) -> str:
    """Drop what pasting adds to a key: white space around it, control and invisible characters."""
    return _UNSENDABLE.sub("", key).strip()


def is_placeholder(key: object) -> bool:
    """Whether a key is a stand-in that nobody filled in, such as `${BRAVE_API_KEY}`."""
    return isinstance(key, str) and bool(_PLACEHOLDER.fullmatch(clean_key(key)))


def placeholder_advice(source: str) -> str:
    return f"{source} is still a placeholder, so it counts as unset. Put the key itself there."


def read_secret(secret: Secret) -> str:
    return secret if isinstance(secret, str) else secret()
