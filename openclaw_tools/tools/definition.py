"""A tool in no framework's terms: its name, description, schema and call."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from openclaw_tools.call.steps import Operation
from openclaw_tools.client import WebClient
from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.json import Json
from openclaw_tools.common.obstacles import Cause, Obstacle
from openclaw_tools.config.domains import DomainLimit
from openclaw_tools.host import loop
from openclaw_tools.output.envelope import wrap
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.normalizer import MAX_ROWS
from openclaw_tools.output.shapes import Output
from openclaw_tools.output.text import raw_json
from openclaw_tools.tools.catalog import CATALOG, SEARCH_AND_READ
from openclaw_tools.tools.fixed import ModelArguments

OutputFormat = Literal["text", "json"]
"""What a model reads: compact text, or OpenClaw's JSON with the notes added."""


class ToolResult(NamedTuple):
    """The result of a tool call.

    Attributes:
        content: The text for the model.
        artifact: The output's `to_dict()`, for programs.
        is_error: Whether the call failed.
    """

    content: str
    artifact: dict[str, Any]
    is_error: bool


@dataclass(frozen=True)
class ToolDef:
    """A tool for any framework. `get_tools` builds these.

    Attributes:
        kind: Which tool this is, such as `"web_search"`.
        name: What the model calls it.
        strict: Whether `schema` has OpenAI's strict form.
        fixed: Arguments that the developer has set. They leave the schema, and win over a model's.
        within: A domain limit besides the client's.
    """

    kind: str
    name: str
    client: WebClient
    output: OutputFormat = "text"
    strict: bool = False
    fixed: Mapping[str, Any] = field(default_factory=dict, hash=False)
    within: DomainLimit = DomainLimit()

    def __post_init__(self) -> None:
        if self.kind not in CATALOG:
            raise ConfigError(f"Unknown tool {self.kind!r}. {suggest(self.kind, CATALOG)}")
        if self.output not in ("text", "json"):
            raise ConfigError('output must be "text" or "json".')
        if not re.fullmatch(r"[\w-]{1,64}", self.name, re.ASCII):
            raise ConfigError("name must be 1 to 64 letters, digits, underscores or hyphens.")
        if self.fixed:
            self._check_fixed()

    @property
    def description(self) -> str:
        """What the model is told that the tool does."""
        pages = self._arguments.fixed.get("fetch_pages") if self.fixed else None
        if pages and "count" in self._operation.signature.parameters:  # a written answer has no hits to read
            return SEARCH_AND_READ.format(
                "the pages found" if pages >= MAX_ROWS else f"the top {pages} of the pages found"
            )
        return CATALOG[self.kind].description

    @property
    def schema(self) -> Json:
        """The JSON schema of the arguments that a model may send."""
        return self._arguments.signature.schema(strict=self.strict)

    @property
    def obstacle(self) -> Obstacle | None:
        """Why no call could succeed, with the fix. It is a string that also has a `cause`."""
        return self._operation.obstacle

    def takes(self, name: str) -> bool:
        """Whether this is the name of one of the tool's arguments, fixed or not."""
        return name in self._arguments.signature.known

    def ready(self) -> Self:
        """Return the tool, or raise `ConfigError` if no call could succeed."""
        if self.obstacle:
            raise ConfigError(self.obstacle)
        return self

    def for_run(self, client: WebClient) -> Self:
        """Return the tool with the client of one run, which cannot widen the limits or budgets of its own."""
        if self.obstacle and self.obstacle.cause is Cause.TURNED_OFF:
            return self
        return replace(self, client=client.within(self.client))

    def call(self, arguments: Mapping[str, Any] | str) -> ToolResult:
        """Run the tool with a model's arguments. A lone string is the first argument. It raises nothing."""
        return self._result(loop.run_sync(self._start(arguments)))

    async def acall(self, arguments: Mapping[str, Any] | str) -> ToolResult:
        """The async version of `call`."""
        return self._result(await self.aoutput(arguments))

    async def aoutput(self, arguments: Mapping[str, Any] | str) -> Output:
        """Internal: as `acall`, before the output is turned into text."""
        return await loop.run_async(self._start(arguments))

    def __getstate__(self) -> Json:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}  # without what is cached

    @cached_property
    def _operation(self) -> Operation[Output]:
        return self.client.operation(CATALOG[self.kind].operation, self._limit)

    @cached_property
    def _limit(self) -> DomainLimit:
        return self.client.settings.model_limit & self.within

    @cached_property
    def _arguments(self) -> ModelArguments:
        return ModelArguments(self._operation.signature, self.fixed, self.client.settings.max_results)

    def _check_fixed(self) -> None:
        fixed = self._arguments.fixed
        obstacle = None if self.obstacle else self._operation.obstacle_to(fixed)
        if obstacle:
            raise ConfigError(f"{self.kind}: {obstacle}")

    def _start(self, sent: Mapping[str, Any] | str) -> loop.Pending[Output]:
        operation = self._operation
        try:
            arguments = self._arguments.merge(sent)
        except Failure as failure:
            return loop.Ready(failure.to_output(operation.label))
        return self.client.start(operation, arguments)

    def _result(self, output: Output) -> ToolResult:
        artifact = output.to_dict()
        content = output.to_text() if self.output == "text" else _as_json(output, artifact)
        return ToolResult(content, artifact, output.kind == "error")


def _as_json(output: Output, artifact: Json) -> str:
    """OpenClaw's shape, with what it has no field for but the model must know."""
    shown = dict(artifact)
    if output.kind == "raw":
        shown["data"] = wrap(raw_json(output.data))
    if output.kind == "error":
        shown["reason"] = output.reason
    if output.notes:
        shown["notes"] = output.notes
    return json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
