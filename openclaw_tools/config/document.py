"""A loaded config with its environment: where every other layer looks things up."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.common.json import dig
from openclaw_tools.common.log import logger
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config import profiles
from openclaw_tools.config.credentials import (
    Credential,
    Secret,
    Unavailable,
    clean_key,
    is_placeholder,
    placeholder_advice,
)
from openclaw_tools.config.paths import Paths
from openclaw_tools.config.references import Secrets
from openclaw_tools.config.settings import (
    X_SEARCH_SECTION,
    FetchSettings,
    SearchSettings,
    Section,
    XSearchSettings,
)
from openclaw_tools.config.substitution import Unresolved, without_unresolved
from openclaw_tools.config.tree import PLUGIN_SECTIONS, KeyPath, key_path, mapping_at, walk
from openclaw_tools.config.validation import check_keys, check_outline, validate

S = TypeVar("S", bound=Section)

_WEB_SETTINGS = (
    "tools.web",
    "tools.allow",
    "tools.alsoAllow",
    "tools.deny",
    "tools.byProvider",
    "plugins.allow",
    "plugins.deny",
)


class Config:
    """A config's web settings and its environment.

    A *source* is a dotted key path into the document, or the name of an environment variable.
    For a credential it may also be an auth profile, if `reads_profiles`.

    Attributes:
        found: The file was read from its usual place, and nobody named it.
        notices: What was left out, for a warning.
        legacy: The path of each setting that OpenClaw has moved, with the plugin that it belongs to.
    """

    def __init__(
        self,
        data: Mapping[str, Any],
        env: Mapping[str, str],
        origin: str = "config",
        *,
        secrets: Secrets | None = None,
        reads_profiles: bool = False,
        found: bool = False,
    ) -> None:
        self.data = data
        self.env = env
        self.origin = origin
        self.found = found
        self.notices: list[str] = []
        self.legacy: Mapping[str, str] = {}
        self._secrets = secrets or Secrets(data, env, Paths(env))
        self._reads_profiles = reads_profiles
        self._asked_for: set[str] = set()
        check_outline(data, origin)
        check_keys(mapping_at(data, "tools", "web"), ("search", "fetch"), f"{origin}: tools.web")
        self.search = self.section(SearchSettings, "tools.web.search")
        self.fetch = self.section(FetchSettings, "tools.web.fetch")
        if clean_key(self.fetch.user_agent) != self.fetch.user_agent.strip():
            raise ConfigError(f"{origin}: tools.web.fetch.userAgent must be one line of Latin-1 text.")
        self.x_search = self.section(XSearchSettings, X_SEARCH_SECTION)

    @property
    def variables(self) -> Mapping[str, str]:
        """Every variable that a `${VAR}` or a reference may read, which can be more than `env`."""
        return self._secrets.variables

    def get(self, source: str) -> Any:
        """The value at a source, or None."""
        return self.env.get(source) if source.isupper() else dig(self.data, *source.split("."))

    def section(self, kind: type[S], path: str) -> S:
        return validate(kind, without_unresolved(self.get(path)), path=path, origin=self.origin)

    def text(self, *sources: str) -> str | None:
        """The first of the sources that holds any text. A reference that is unresolved or lazy holds none."""
        return next((text for text in map(self.secret, sources) if text and isinstance(text, str)), None)

    def credential(self, *sources: str) -> Credential | None:
        """The first of the sources that holds a key, or that refers to one, available or not."""
        if not sources:
            return None
        source, *others = sources
        if source.startswith(profiles.PREFIX):
            return self._profile(source, self.credential(*others))
        secret = self.secret(source)
        secret = clean_key(secret) if isinstance(secret, str) else secret
        is_set = secret and not is_placeholder(secret)
        return Credential(source, secret) if is_set else self.credential(*others)

    def placeholders(self, *sources: str) -> list[str]:
        """What to tell of the sources that `credential` passes over because they hold a placeholder."""
        return [placeholder_advice(source) for source in sources if is_placeholder(self.secret(source))]

    def secret(self, source: str) -> Secret:
        """The text at a source, or a callable for a reference that is lazy or unavailable."""
        if source.isupper():
            return self.env.get(source, "").strip()
        return self.follow(self.get(source), source)

    def follow(self, value: object, path: str) -> Secret:
        """As `secret`, for a value in hand."""
        return self._secrets.read(value, f"{self.origin}: {path}")

    def web_secrets(self) -> Iterator[Secret]:
        """Every key and reference in the web settings that are on, and every unresolved `${VAR}` there."""
        sections: list[KeyPath] = [*map(key_path, _WEB_SETTINGS)]
        for plugin in filter(self.plugin_enabled, mapping_at(self.data, "plugins", "entries")):
            sections += [("plugins", "entries", plugin, "config", name) for name in PLUGIN_SECTIONS]
        for section in sections:
            for path, value in walk(dig(self.data, *section), section):
                if isinstance(value, Unresolved) or _takes_reference(path):
                    yield self._follow_if_readable(value, ".".join(path))

    def _follow_if_readable(self, value: object, path: str) -> Secret:
        """As `follow`, but in a found file a value that only its plugin can read is merely unavailable."""
        try:
            return self.follow(value, path)
        except ConfigError as error:
            if not self.found:
                raise
            return Unavailable(str(error))

    def unresolved(self) -> list[str]:
        """What is wrong with those of them that are known not to resolve."""
        return list(dict.fromkeys(s.reason for s in self.web_secrets() if isinstance(s, Unavailable)))

    def plugin_enabled(self, plugin: str) -> bool:
        return not (self._rule_against(plugin) or self._blanket_rule(plugin))

    def plugin_obstacle(self, plugin: str) -> Obstacle | None:
        """Which setting keeps a plugin's providers from running, with the fix."""
        excused = self.found and plugin in self._asked_for
        rule = self._rule_against(plugin) or (None if excused else self._blanket_rule(plugin))
        if not rule:
            return None
        advice = f"The {plugin} plugin is turned off in {self.origin}: {rule}. Change that there."
        return Obstacle(Cause.TURNED_OFF, advice)

    def ask_for(self, plugin: str) -> None:
        """Record that the caller named one of a plugin's providers in code.

        In a file that was only found, a rule about OpenClaw's plugins in general then no longer stops it.
        """
        self._asked_for.add(plugin)

    def concerns_caller(self, plugin: str) -> bool:
        """Whether a mistake in a plugin's settings is an error. If not, it is worth only a warning."""
        return not (self.found and self._asked_for) or plugin in self._asked_for

    def check_legacy(self) -> None:
        """Raise for legacy settings that the caller may be relying on, and warn of the others."""
        if not self.legacy:
            return
        problem = (
            f"{self.origin}: {', '.join(self.legacy)}: this is a legacy place for settings that are now "
            "under plugins.entries. Run `openclaw-tools doctor --fix` to move them."
        )
        # OpenClaw accepts `search.parallel`, and ignores it.
        if any(self.concerns_caller(plugin) and plugin != "parallel" for plugin in self.legacy.values()):
            raise ConfigError(problem)
        logger.warning("%s", problem)

    def _rule_against(self, plugin: str) -> str | None:
        if self.get(f"plugins.entries.{plugin}.enabled") is False:
            return f"plugins.entries.{plugin}.enabled is false"
        return "plugins.deny lists it" if plugin in (self.get("plugins.deny") or ()) else None

    def _blanket_rule(self, plugin: str) -> str | None:
        if self.get("plugins.enabled") is False:
            return "plugins.enabled is false"
        allowed = self.get("plugins.allow")
        return "plugins.allow does not list it" if allowed and plugin not in allowed else None

    def _profile(self, source: str, weaker: Credential | None) -> Credential | None:
        if not self._reads_profiles:
            return weaker
        stored = profiles.Profiles(source, self._secrets.paths.state, self._secrets)
        if not stored.exist() or (weaker and stored.are_stale()):
            return weaker
        fallback: Any = weaker and weaker.secret
        return Credential(source, replace(stored, fallback=fallback))


def _takes_reference(path: KeyPath) -> bool:
    inner = path[5:] if path[0] == "plugins" else ()
    return inner in (("apiKey",), ("baseUrl",)) or (len(inner) == 2 and inner[0] == "headers")
