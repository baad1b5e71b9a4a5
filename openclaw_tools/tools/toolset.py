"""Which tools a toolkit holds."""

from collections.abc import Sequence

from openclaw_tools.client import WebClient
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.native.policy import ToolPolicy
from openclaw_tools.net.events import logger
from openclaw_tools.tools.tool import OutputFormat, Tool


def toolset(
    client: WebClient,
    *,
    include: Sequence[str] | None = None,
    model: ModelInfo | None = None,
    agent: str | None = None,
    output: OutputFormat = "text",
    strict: bool = False,
) -> list[Tool]:
    """Those in `include`, which must be ready, or the usual ones that are; none that the config forbids."""
    policy = ToolPolicy(client.engine.context.config, agent)
    usual = ["web_search", "web_fetch", *["x_search"] * gets_x_search(client, model)]
    tools = []
    for kind in usual if include is None else kinds_in(include):
        tool = Tool(kind, kind, client, output, strict)
        if why := policy.objection(kind, model) or (include is None and tool.operation.obstacle):
            logger.warning("%s is left out: %s", kind, why)
        else:
            tools.append(tool.ready())
    return tools


def kinds_in(include: Sequence[str]) -> list[str]:
    return [include] if isinstance(include, str) else list(dict.fromkeys(include))


def gets_x_search(client: WebClient, model: ModelInfo | None) -> bool:
    """xAI's own models do. Others send their queries to xAI only if the config says so."""
    if model is None or not model.provider:
        return False
    return model.provider == "xai" or bool(client.engine.context.config.x_search.enabled)
