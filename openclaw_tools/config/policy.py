"""What the config allows: the `enabled` switches, and OpenClaw's tool policy by provider and agent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple, Protocol

from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.json import dig
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.document import Config
from openclaw_tools.config.settings import X_SEARCH_SECTION, Section, camel
from openclaw_tools.config.validation import validate


class Switch(NamedTuple):
    """One `enabled` setting. A tool is on unless its switch is false."""

    subject: str
    setting: str


SEARCH = Switch("Web search", "tools.web.search.enabled")
FETCH = Switch("Fetching", "tools.web.fetch.enabled")
X_SEARCH = Switch("x_search", f"{X_SEARCH_SECTION}.enabled")


class _Controls(NamedTuple):
    """What governs a tool: its switch, and the names of its group, as in `deny: ["group:web"]`."""

    switch: Switch
    groups: tuple[str, ...]


_WEB, _PLUGINS = ("group:web", "group:openclaw"), ("group:plugins",)
_TOOLS = {
    "web_search": _Controls(SEARCH, _WEB),
    "web_fetch": _Controls(FETCH, _WEB),
    "x_search": _Controls(X_SEARCH, _WEB),
    "tavily_search": _Controls(SEARCH, _PLUGINS),
    "tavily_extract": _Controls(FETCH, _PLUGINS),
    "firecrawl_search": _Controls(SEARCH, _PLUGINS),
    "firecrawl_scrape": _Controls(FETCH, _PLUGINS),
}


def switch_obstacle(tool: str, config: Config) -> Obstacle | None:
    """Why a tool is off, by the `enabled` setting that governs it."""
    subject, setting = _TOOLS[tool].switch
    if config.get(setting) is False:
        return Obstacle(Cause.TURNED_OFF, f"{subject} is turned off by {setting} in {config.origin}.")
    return None


class Model(Protocol):
    """A model, as `byProvider` names it."""

    @property
    def provider(self) -> str: ...
    @property
    def name(self) -> str: ...


@dataclass(frozen=True)
class PolicyRules(Section):
    """The profile and the lists of one scope."""

    profile: Literal["minimal", "messaging", "coding", "full"] | None = None
    allow: tuple[str, ...] = ()
    also_allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    def rule_against(self, tool: str) -> str | None:
        """The key that keeps a tool out, and how."""
        if _lists(self.deny, tool):
            return f"deny covers {tool}"
        if self.profile in ("minimal", "messaging") and not _lists(self.also_allow, tool):
            return f"profile is {self.profile}, and alsoAllow lacks {tool}"
        if self.allow and not _lists(self.allow, tool):
            return f"allow lacks {tool}"
        return None


@dataclass(frozen=True)
class _Scope:
    """The rules at one path of the config."""

    path: str
    rules: PolicyRules
    model: str | None = None
    """A provider, or `provider/model`. None for every model."""

    def covers(self, model: Model | None) -> bool:
        names = (model.provider, f"{model.provider}/{model.name}".lower()) if model else ()
        return self.model is None or self.model in names


class ToolPolicy:
    """The config's tool policy. A tool must pass every scope that covers it, so a scope can only narrow."""

    def __init__(self, config: Config, agent: str | None = None) -> None:
        self._config = config
        self._scopes = list(self._read(config.get("tools"), "tools"))
        if agent is not None and (agents := self.agents()):
            if agent not in agents:
                raise ConfigError(
                    f"{config.origin}: agents.entries has no {agent!r}. {suggest(agent, agents)}"
                )
            path = f"agents.entries.{agent}"
            self._scopes += self._read(self._mapping(agents[agent], path).get("tools"), f"{path}.tools")

    def agents(self) -> Mapping[str, Any]:
        """The agents' entries by id. Older configs have them in a list."""
        listed = self._config.get("agents.list")
        older = {str(dig(agent, "id")): agent for agent in listed} if isinstance(listed, list) else {}
        return {**older, **self._mapping(self._config.get("agents.entries"), "agents.entries")}

    def obstacle(self, tool: str, model: Model | None = None) -> Obstacle | None:
        """Why the config rules out a tool: by its `enabled` switch, or by the policy."""
        config = self._config
        if switched_off := switch_obstacle(tool, config):
            return switched_off
        for scope in self._scopes:
            if scope.covers(model) and (rule := scope.rules.rule_against(tool)):
                return Obstacle(Cause.POLICY, f"In {config.origin}, {scope.path}.{rule}.")
        return None

    def _read(self, data: object, path: str) -> Iterator[_Scope]:
        tools = self._mapping(data, path)
        # The section also holds the settings of OpenClaw's other tools.
        keys = tools.keys() & {camel(field.name) for field in fields(PolicyRules)}
        yield _Scope(path, self._rules({key: tools[key] for key in keys}, path))
        for model, rules in self._mapping(tools.get("byProvider"), f"{path}.byProvider").items():
            where = f"{path}.byProvider.{model}"
            yield _Scope(where, self._rules(rules, where), model.strip().lower())

    def _rules(self, data: object, path: str) -> PolicyRules:
        origin = self._config.origin
        rules = validate(PolicyRules, data, path=path, origin=origin)
        if rules.allow and rules.also_allow:
            raise ConfigError(f"{origin}: {path} has both allow and alsoAllow. Keep one.")
        return rules

    def _mapping(self, data: object, path: str) -> Mapping[str, Any]:
        if data is not None and not isinstance(data, Mapping):
            raise ConfigError(f"{self._config.origin}: {path} must be an object.")
        return data or {}


def _lists(entries: tuple[str, ...], tool: str) -> bool:
    names = (entry.strip().lower() for entry in entries)
    return any(name in _TOOLS[tool].groups or fnmatchcase(tool, name) for name in names)
