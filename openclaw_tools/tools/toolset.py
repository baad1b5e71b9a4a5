"""Which tools a toolkit holds."""

from collections.abc import Mapping, Sequence

from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.log import logger
from openclaw_tools.config.policy import ToolPolicy
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.tools.catalog import CATALOG
from openclaw_tools.tools.definition import OutputFormat, ToolDef
from openclaw_tools.tools.fixed import FixedArguments
from openclaw_tools.tools.sharing import client_for


def get_tools(
    client: WebClient | None = None,
    include: Sequence[str] | None = None,
    fixed: FixedArguments | None = None,
    *,
    model: ModelInfo | None = None,
    agent: str | None = None,
    output: OutputFormat = "text",
    strict: bool = False,
) -> list[ToolDef]:
    """Return the web tools for any framework, less those that the config's tool policy forbids.

    Args:
        client: Without one, the tools use the keys and the config that `WebClient()` finds.
        include: The tools by name, which must be set up. Without it: search and fetch, if they are.
        fixed: Arguments that the model cannot change, as in `{"web_search": {"fetch_pages": True}}`.
        model, agent: Select the narrower scopes of the tool policy. An xAI model gets `x_search` too.
        output: `"json"` gives the model OpenClaw's JSON instead of compact text.
        strict: Give the schemas in OpenAI's strict form.

    Example:
        >>> search, fetch = get_tools()
        >>> print(search.call({"query": "tide tables"}).content)
    """
    client = client_for(client)
    policy = ToolPolicy(client.settings.config, agent)
    usual = ["web_search", "web_fetch", *(["x_search"] if gets_x_search(client, model) else [])]
    fixed = checked_fixed(fixed)
    tools = []
    for kind in usual if include is None else kinds_in(include):
        tool = ToolDef(kind, kind, client, output, strict, fixed.get(kind, {}))
        obstacle = policy.obstacle(kind, model) or (include is None and tool.obstacle)
        if obstacle:
            logger.warning("%s is left out: %s", kind, obstacle)
        else:
            tools.append(tool.ready())
    return tools


def checked_fixed(fixed: FixedArguments | None) -> FixedArguments:
    """Raise `ConfigError` unless this maps the names of tools to arguments."""
    if not (
        isinstance(fixed, Mapping | None) and all(isinstance(v, Mapping) for v in (fixed or {}).values())
    ):
        raise ConfigError('fixed must map tools to their arguments: {"web_search": {"count": 3}}.')
    for kind in fixed or ():
        if kind not in CATALOG:
            raise ConfigError(f"fixed has an unknown tool {kind!r}. {suggest(kind, CATALOG)}")
    return fixed or {}


def kinds_in(include: Sequence[str]) -> list[str]:
    return [include] if isinstance(include, str) else list(dict.fromkeys(include))


def gets_x_search(client: WebClient, model: ModelInfo | None) -> bool:
    """xAI's own models do. Others send their queries to xAI only if the config says so."""
    if model is None or not model.provider:
        return False
    return model.provider == "xai" or bool(client.settings.config.x_search.enabled)
