"""The sources of a reply, of an agent's run, or of a query engine's response."""

from collections.abc import Iterable, Iterator
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, AgentStream, ToolCallResult
from llama_index.core.base.response.schema import (
    AsyncStreamingResponse,
    PydanticResponse,
    Response,
    StreamingResponse,
)
from llama_index.core.chat_engine.types import AgentChatResponse, StreamingAgentChatResponse
from llama_index.core.llms import ChatResponse, CompletionResponse
from llama_index.core.schema import BaseNode, NodeWithScore
from llama_index.core.tools import ToolOutput
from llama_index.core.workflow import Event
from pydantic import BaseModel

from openclaw_tools import Citation
from openclaw_tools.tools import Source, distinct, in_reply, in_tool_result

_Chat = AgentChatResponse | StreamingAgentChatResponse
_Query = Response | StreamingResponse | AsyncStreamingResponse | PydanticResponse
Cited = ChatResponse | CompletionResponse | _Chat | _Query | NodeWithScore | BaseNode | ToolOutput | Event
"""Anything that `extract_citations` can read sources from."""


def extract_citations(results: Cited | Iterable[Cited]) -> list[Citation]:
    """Return the pages that hosted search cited and that our tools returned, each once and in order.

    Args:
        results: The response of an LLM, a query engine or a chat engine, a tool's output, a node, an agent's
            result, or a list or stream of such. An agent's result holds only its last model call: for
            hosted search in earlier ones, pass its events.

    Example:
        >>> for source in extract_citations(query_engine.query(question)):
        ...     print(source.title, source.url)
    """
    listed: Any = [results] if isinstance(results, Cited) else results
    return distinct(source for result in listed for source in _sources(result))


def _sources(result: object) -> Iterator[Source]:
    if not isinstance(result, Cited):
        raise TypeError(
            f"extract_citations takes responses, nodes, tool outputs and events, not {type(result).__name__}."
        )
    if isinstance(result, AgentOutput):  # a finished run lists its tools' results among the calls
        for call in result.tool_calls:
            yield from _sources(call) if isinstance(call, ToolCallResult) else ()
    if isinstance(result, _Chat):
        yield from (source for output in result.sources for source in _sources(output))
    if isinstance(result, ToolCallResult):
        result = result.tool_output
    if isinstance(result, ToolOutput):
        output = result.raw_output
        # A tool can be a query engine or another agent.
        yield from _sources(output) if isinstance(output, Cited) else in_tool_result(output)
    elif isinstance(result, _Chat | _Query):
        yield from in_tool_result(result.source_nodes)
    elif isinstance(result, NodeWithScore | BaseNode):
        yield from in_tool_result([result])
    elif isinstance(result, ChatResponse | CompletionResponse | AgentOutput | AgentStream):
        # `additional_kwargs` keeps the annotations of the last text part only.
        yield from in_reply(as_json(result.raw))
        yield from in_reply({"citations": getattr(result, "citations", None)})  # Claude's, when streamed


def as_json(value: Any) -> Any:
    """A value with the SDK's objects in it turned into plain data."""
    if isinstance(value, BaseModel):
        return value.model_dump(warnings=False)
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    return [as_json(item) for item in value] if isinstance(value, list) else value
