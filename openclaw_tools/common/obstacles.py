"""Why something cannot run, for programs to tell apart and for people to read."""

from enum import StrEnum, auto
from typing import Self


class Cause(StrEnum):
    """The kinds of `Obstacle`."""

    TURNED_OFF = auto()
    """An `enabled` switch, a plugin setting or a keyword says no."""
    POLICY = auto()
    """The tool policy does not allow it."""
    NOT_SET_UP = auto()
    """A key, a base URL, a program or a sign-in is missing."""
    DOMAIN_LIMIT = auto()
    """A domain limit rules it out, or could not be enforced."""
    UNSUPPORTED = auto()
    """The provider, the vendor or the model cannot do what is asked."""
    INVALID = auto()
    """The arguments contradict each other or the settings."""
    REPLACED = auto()
    """Another tool does its job."""
    NEEDS_JAVASCRIPT = auto()
    """The page is an empty shell that its scripts would fill."""
    BOT_CHECK = auto()
    """The site sent a check for bots instead of the page."""
    SIGN_IN_WALL = auto()
    """The site asks visitors to sign in first."""
    CONSENT_WALL = auto()
    """The site asks for consent to cookies first."""
    NOT_FOUND = auto()
    """The page says that it does not exist, whatever its HTTP status."""
    SCAN = auto()
    """The document holds only pictures of its text."""


class Obstacle(str):
    """A message that says why something cannot run and what to change, with its typed `cause`."""

    cause: Cause

    def __new__(cls, cause: Cause, message: str) -> Self:
        obstacle = super().__new__(cls, message)
        obstacle.cause = cause
        return obstacle

    def __reduce__(self) -> tuple[type[Self], tuple[Cause, str]]:
        return type(self), (self.cause, str(self))
