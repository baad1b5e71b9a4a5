"""A loaded config with its environment: where every other layer looks things up."""

from collections.abc import Mapping
from typing import Any, TypeVar

from openclaw_tools.config.credentials import Credential, clean_key
from openclaw_tools.config.errors import ConfigError
from openclaw_tools.config.settings import FetchSettings, SearchSettings, Section, XSearchSettings
from openclaw_tools.config.validation import validate

S = TypeVar("S", bound=Section)


class Config:
    """A *source* is a dotted key path into the document, or the name of an environment variable."""

    def __init__(self, data: Mapping[str, Any], env: Mapping[str, str], origin: str = "config") -> None:
        self.data = data
        self.env = env
        self.origin = origin
        self.search = self.section(SearchSettings, "tools.web.search")
        self.fetch = self.section(FetchSettings, "tools.web.fetch")
        self.x_search = self.section(XSearchSettings, "plugins.entries.xai.config.xSearch")

    def get(self, source: str) -> Any:
        """The value at a source, or None."""
        if source.isupper():
            return self.env.get(source)
        value: Any = self.data
        for key in source.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def section(self, kind: type[S], path: str) -> S:
        return validate(kind, self.get(path), path=path, origin=self.origin)

    def text(self, *sources: str) -> str | None:
        """The first of the sources that holds any text."""
        return next(filter(None, (self._string(source).strip() for source in sources)), None)

    def credential(self, *sources: str) -> Credential | None:
        """The first of the sources that holds a key."""
        for source in sources:
            if key := clean_key(self._string(source)):
                return Credential(source, key)
        return None

    def plugin_enabled(self, plugin: str) -> bool:
        allowed = self.get("plugins.allow")
        return (
            self.get("plugins.enabled") is not False
            and self.get(f"plugins.entries.{plugin}.enabled") is not False
            and plugin not in (self.get("plugins.deny") or ())
            and (not allowed or plugin in allowed)
        )

    def _string(self, source: str) -> str:
        value = self.get(source)
        if value is not None and not isinstance(value, str):
            raise ConfigError(f"{self.origin}: {source} must be a string.")
        return value or ""
