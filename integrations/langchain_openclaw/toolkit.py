"""The tools as one toolkit."""

from collections.abc import Sequence
from typing import Any

from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import Field, InstanceOf

from langchain_openclaw.tools import as_langchain
from openclaw_tools.client import WebClient
from openclaw_tools.config.credentials import ApiKey
from openclaw_tools.search.choice import ProviderChoice
from openclaw_tools.tools.sharing import client_for
from openclaw_tools.tools.tool import OutputFormat
from openclaw_tools.tools.toolset import toolset


class WebToolkit(BaseToolkit):
    """Search and fetch, or the tools that `include` names. `model` decides on `x_search`."""

    client: InstanceOf[WebClient] = Field(exclude=True)
    tools: list[BaseTool]

    def __init__(
        self,
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKey | None = None,
        model: str | None = None,
        include: Sequence[str] | None = None,
        output: OutputFormat = "text",
        strict: bool = False,
    ) -> None:
        client = client_for(client, provider, api_key)
        tools = toolset(client, include=include, model_provider=model, output=output, strict=strict)
        fields: dict[str, Any] = {"client": client, "tools": [as_langchain(tool) for tool in tools]}
        super().__init__(**fields)

    def get_tools(self) -> list[BaseTool]:
        return list(self.tools)
