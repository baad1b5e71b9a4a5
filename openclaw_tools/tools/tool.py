"""Each tool's name, description, schema and call: once, for both frameworks."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from openclaw_tools.client import WebClient
from openclaw_tools.config.errors import ConfigError, suggest
from openclaw_tools.native.limits import limit_of, tightest
from openclaw_tools.net import loop
from openclaw_tools.output.envelope import wrap
from openclaw_tools.output.shapes import Output
from openclaw_tools.output.text import raw_json
from openclaw_tools.providers.context import Operation

OutputFormat = Literal["text", "json"]

DESCRIPTIONS = {
    "web_search": "Search the web for current information, with source URLs. Set filters only when needed.",
    "web_fetch": "Read a web page or PDF as Markdown. For a long page, pass query to get only what matches.",
    "x_search": "Search posts on X (Twitter). Returns an answer with links to the posts.",
    "tavily_search": "Search the web with Tavily's own controls: depth, topic and a short answer.",
    "tavily_extract": "Read up to 20 web pages at once through Tavily, including pages that need JavaScript.",
    "firecrawl_search": "Search the web, news or images with Firecrawl, optionally with each page's content.",
    "firecrawl_scrape": "Read a web page through Firecrawl, also one that needs JavaScript.",
}


class ToolResult(NamedTuple):
    content: str
    artifact: dict[str, Any]
    is_error: bool


@dataclass(frozen=True)
class Tool:
    """`kind` says which tool this is; `name` is what the model calls it."""

    kind: str
    name: str
    client: WebClient
    output: OutputFormat = "text"
    strict: bool = False
    within: tuple[str, ...] = ()
    """A domain limit besides the client's."""

    def __post_init__(self) -> None:
        if self.kind not in DESCRIPTIONS:
            raise ConfigError(f"Unknown tool {self.kind!r}. {suggest(self.kind, DESCRIPTIONS)}")
        if self.output not in ("text", "json"):
            raise ConfigError('output must be "text" or "json".')
        if not re.fullmatch(r"[\w-]{1,64}", self.name, re.ASCII):
            raise ConfigError("name must be 1 to 64 letters, digits, underscores or hyphens.")

    @property
    def operation(self) -> Operation:
        return self.client.engine.operation(self.kind, self._domains)

    @cached_property
    def _domains(self) -> tuple[str, ...]:
        return tightest(limit_of(self.client.engine.context), self.within)

    @property
    def description(self) -> str:
        return DESCRIPTIONS[self.kind]

    @property
    def schema(self) -> dict[str, Any]:
        return self.operation.signature.schema(strict=self.strict)

    def ready(self) -> "Tool":
        """Raise `ConfigError` if no call could succeed."""
        if obstacle := self.operation.obstacle:
            raise ConfigError(obstacle)
        return self

    def call(self, arguments: Mapping[str, Any] | str) -> ToolResult:
        """A lone string is the first argument."""
        return self._result(loop.wait(self._start(arguments)))

    async def acall(self, arguments: Mapping[str, Any] | str) -> ToolResult:
        return self._result(await loop.resolve(self._start(arguments)))

    def _start(self, arguments: Mapping[str, Any] | str) -> loop.Pending[Output]:
        operation = self.operation
        if isinstance(arguments, str):
            arguments = {next(iter(operation.signature.parameters)): arguments}
        return operation.start(arguments)

    def _result(self, output: Output) -> ToolResult:
        artifact = output.to_dict()
        if self.output == "text":
            content = output.to_text()
        else:
            shown = {**artifact, "data": wrap(raw_json(output.data))} if output.kind == "raw" else artifact
            content = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
        return ToolResult(content, artifact, output.kind == "error")
