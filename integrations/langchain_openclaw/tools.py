"""Our tools as `BaseTool`s: text for the model, and OpenClaw's JSON as the artifact."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, ToolException
from pydantic import Field, InstanceOf

from langchain_openclaw.runs import run_client
from openclaw_tools import ApiKeys, ConfigError, OutputFormat, ProviderChoice, ToolDef, ToolResult, WebClient
from openclaw_tools.tools import client_for

# The fields of `BaseTool` that would have no effect here.
_INSTEAD = {
    "args_schema": "To take an argument out of the schema, give it a value, as in count=3.",
    "handle_validation_error": "A wrong argument is a failed call: use handle_tool_error.",
    "response_format": "A tool message always has its artifact.",
}


class WebTool(BaseTool):
    """One of our tools for LangChain.

    A failure becomes a `ToolMessage` with `status="error"`, and the agent goes on. `handle_tool_error`
    works as for any tool: False raises `ToolException`, and a string or a function gives the text.
    A run's `configurable["web_client"]` takes the place of the tool's client, within that one's limits.
    """

    tool: InstanceOf[ToolDef] = Field(exclude=True, repr=False)
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    handle_tool_error: bool | str | Callable[[ToolException], Any] | None = True

    def __init__(self, tool: ToolDef, **fields: Any) -> None:
        for name, instead in _INSTEAD.items():
            if fields.pop(name, None) not in (None, True, "content_and_artifact"):  # these two hold anyway
                raise ConfigError(f"{name} cannot be set on this tool. {instead}")
        super().__init__(
            **{"name": tool.name, "description": tool.description, **fields},
            args_schema=tool.schema,
            tool=tool,
        )

    @property
    def client(self) -> WebClient:
        return self.tool.client

    def bind(self, **arguments: Any) -> Self:
        """Return a copy with these arguments fixed, as if they had been given to the constructor."""
        return self.redefined(replace(self.tool, fixed={**self.tool.fixed, **arguments}))

    def redefined(self, definition: ToolDef) -> Self:
        """Return a copy that runs another definition, with its LangChain fields as they were."""
        return self.model_copy(update={"tool": definition, "args_schema": definition.schema})

    def run(self, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        self._refuse_arguments(kwargs)
        return super().run(tool_input, *args, **kwargs)

    async def arun(self, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        self._refuse_arguments(kwargs)
        return await super().arun(tool_input, *args, **kwargs)

    def _refuse_arguments(self, keywords: dict[str, Any]) -> None:
        """LangChain hands the keywords of `invoke` to callbacks only."""
        for name in filter(self.tool.takes, keywords):
            raise ConfigError(
                f"{name} would be ignored here. Put it in the input, or use tool.bind({name}=...)."
            )

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[Any, dict[str, Any]]:
        # The only hook that sees the call's id, which a message with both a status and an artifact needs.
        return (tool_input, tool_call_id), {}

    def _run(self, tool_input: Any = None, tool_call_id: str | None = None) -> tuple[str | ToolMessage, Any]:
        return self._reply(self._for_run().call(tool_input), tool_call_id)

    async def _arun(
        self, tool_input: Any = None, tool_call_id: str | None = None
    ) -> tuple[str | ToolMessage, Any]:
        return self._reply(await self._for_run().acall(tool_input), tool_call_id)

    def _for_run(self) -> ToolDef:
        client = run_client()
        return self.tool.for_run(client) if client else self.tool

    def _reply(self, result: ToolResult, tool_call_id: str | None) -> tuple[str | ToolMessage, Any]:
        content, artifact, is_error = result
        if is_error and self.handle_tool_error is not True:
            raise ToolException(content)
        if is_error and tool_call_id is not None:
            return ToolMessage(
                content, artifact=artifact, tool_call_id=tool_call_id, name=self.name, status="error"
            ), None
        return content, artifact


class _NamedTool(WebTool):
    """Subclasses restate `__init__`, or type checkers would derive one from the fields."""

    kind: ClassVar[str]

    def __init__(
        self,
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKeys | None = None,
        name: str | None = None,
        output: OutputFormat = "text",
        strict: bool = False,
        **keywords: Any,
    ) -> None:
        if self.kind == "x_search" and api_key and not provider:
            provider = "grok"
        fields = {field: keywords.pop(field) for field in BaseTool.model_fields if field in keywords}
        client = client_for(client, provider, api_key)
        super().__init__(
            ToolDef(self.kind, name or self.kind, client, output, strict, keywords).ready(), **fields
        )


class WebSearchTool(_NamedTool):
    """A tool that searches the web. Its schema offers only the filters that the provider honours.

    Set a provider's key, such as `BRAVE_API_KEY` or `TAVILY_API_KEY`, or name a provider that needs none.

    Args:
        client, provider, api_key: A `WebClient`, or the shortcuts for building one.
        name: What the model calls the tool, for hosts that reserve `web_search`.
        output: `"json"` gives the model OpenClaw's JSON instead of compact text.
        strict: Give the schema in OpenAI's strict form.
        **keywords: Any of `SearchArguments` is fixed: it leaves the schema, and wins over what a model sends.
            The fields of `BaseTool`, such as `description`, work too.

    Example:
        >>> tool = WebSearchTool(fetch_pages=True, count=5)
        >>> print(tool.invoke("heat pump subsidies"))
    """

    kind = "web_search"
    __init__ = _NamedTool.__init__


class WebFetchTool(_NamedTool):
    """A tool that reads a page or a document, never from the private network. It needs no key.

    It takes the keywords of `WebSearchTool`, and fixes any of `FetchArguments`.

    Example:
        >>> print(WebFetchTool(max_chars=6000).invoke("https://example.com/"))
    """

    kind = "web_fetch"
    __init__ = _NamedTool.__init__


class XSearchTool(_NamedTool):
    """A tool that searches posts on X through Grok. It needs an xAI key, such as `XAI_API_KEY`.

    It takes the keywords of `WebSearchTool`, and fixes any of `XFilters`.

    Example:
        >>> print(XSearchTool(allowed_x_handles=["nasa"]).invoke("launch date"))
    """

    kind = "x_search"
    __init__ = _NamedTool.__init__


def as_langchain(tool: ToolDef) -> WebTool:
    classes: dict[str, type[_NamedTool]] = {
        cls.kind: cls for cls in (WebSearchTool, WebFetchTool, XSearchTool)
    }
    if named := classes.get(tool.kind):
        return named(client=tool.client, name=tool.name, output=tool.output, strict=tool.strict, **tool.fixed)
    return WebTool(tool)
