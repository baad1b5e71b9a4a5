"""OpenClaw's tool policy: profiles, and allow and deny lists, by provider and by agent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from typing import Any, Literal

from openclaw_tools.config.document import Config
from openclaw_tools.config.errors import ConfigError, suggest
from openclaw_tools.config.settings import X_SEARCH_SECTION, Section, camel
from openclaw_tools.config.validation import validate
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.providers.payloads import dig

_CORE_TOOLS = ("web_search", "x_search", "web_fetch")


@dataclass(frozen=True)
class Rules(Section):
    profile: Literal["minimal", "messaging", "coding", "full"] | None = None
    allow: tuple[str, ...] = ()
    also_allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    def objection(self, tool: str) -> str | None:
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
    path: str
    rules: Rules
    model: str | None = None
    """A provider, or `provider/model`. None for every model."""

    def covers(self, model: ModelInfo | None) -> bool:
        names = (model.provider, f"{model.provider}/{model.name}".lower()) if model else ()
        return self.model is None or self.model in names


class ToolPolicy:
    """A tool must pass every scope that covers it, so a scope can only narrow."""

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
        """By id. Older configs have them in a list."""
        listed = self._config.get("agents.list")
        older = {str(dig(agent, "id")): agent for agent in listed} if isinstance(listed, list) else {}
        return {**older, **self._mapping(self._config.get("agents.entries"), "agents.entries")}

    def objection(self, tool: str, model: ModelInfo | None = None) -> str | None:
        """Why the config forbids a tool: by its `enabled` switch, or by the policy."""
        config = self._config
        if config.get(switch := _switch(tool)) is False:
            return f"{tool} is turned off by {switch} in {config.origin}."
        for scope in self._scopes:
            if scope.covers(model) and (why := scope.rules.objection(tool)):
                return f"In {config.origin}, {scope.path}.{why}."
        return None

    def _read(self, data: object, path: str) -> Iterator[_Scope]:
        tools = self._mapping(data, path)
        # The section also holds the settings of OpenClaw's other tools.
        keys = tools.keys() & {camel(field.name) for field in fields(Rules)}
        yield _Scope(path, self._rules({key: tools[key] for key in keys}, path))
        for model, rules in self._mapping(tools.get("byProvider"), f"{path}.byProvider").items():
            where = f"{path}.byProvider.{model}"
            yield _Scope(where, self._rules(rules, where), model.strip().lower())

    def _rules(self, data: object, path: str) -> Rules:
        origin = self._config.origin
        rules = validate(Rules, data, path=path, origin=origin)
        if rules.allow and rules.also_allow:
            raise ConfigError(f"{origin}: {path} has both allow and alsoAllow. Keep one.")
        return rules

    def _mapping(self, data: object, path: str) -> Mapping[str, Any]:
        if data is not None and not isinstance(data, Mapping):
            raise ConfigError(f"{self._config.origin}: {path} must be an object.")
        return data or {}


def _switch(tool: str) -> str:
    if tool == "x_search":
        return f"{X_SEARCH_SECTION}.enabled"
    return f"tools.web.{'search' if tool.endswith('_search') else 'fetch'}.enabled"


def _lists(entries: tuple[str, ...], tool: str) -> bool:
    groups = ("group:web", "group:openclaw") if tool in _CORE_TOOLS else ("group:plugins",)
    names = (entry.strip().lower() for entry in entries)
    return any(name in groups or fnmatchcase(tool, name) for name in names)
