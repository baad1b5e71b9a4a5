"""Which tools a toolkit holds."""

from collections.abc import Sequence

from openclaw_tools.client import WebClient
from openclaw_tools.net.events import logger
from openclaw_tools.tools.tool import OutputFormat, Tool


def toolset(
    client: WebClient,
    *,
    include: Sequence[str] | None = None,
    model_provider: str | None = None,
    output: OutputFormat = "text",
    strict: bool = False,
) -> list[Tool]:
    """The tools in `include`, which must all be ready; else those of the usual ones that are."""
    if include is not None:
        kinds = [include] if isinstance(include, str) else dict.fromkeys(include)
        return [Tool(kind, kind, client, output, strict).ready() for kind in kinds]
    kinds = ["web_search", "web_fetch"]
    if model_provider == "xai" or (model_provider and client.engine.context.config.x_search.enabled):
        kinds.append("x_search")
    tools = [Tool(kind, kind, client, output, strict) for kind in kinds]
    for tool in tools:
        if tool.operation.obstacle:
            logger.warning("%s is left out: %s", tool.kind, tool.operation.obstacle)
    return [tool for tool in tools if not tool.operation.obstacle]
