"""The sources of a conversation."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from openclaw_tools import Citation
from openclaw_tools.tools import Source, distinct, in_reply, in_tool_result

SOURCES_KEY = "web_sources"
"""Where the middleware keeps the sources in an agent's state."""


def extract_citations(messages: BaseMessage | Iterable[BaseMessage] | Mapping[str, Any]) -> list[Citation]:
    """Return the pages that hosted search cited and that our tools returned, each once and in order.

    A tool of your own adds sources by giving this function's result as its artifact.

    Args:
        messages: A message, messages, the chunks of a stream, or an agent's state. With
            `WebSearchMiddleware`, the state also has the sources of messages that were summarized away.

    Example:
        >>> for source in extract_citations(agent.invoke({"messages": question})):
        ...     print(source.title, source.url)
    """
    messages = getattr(messages, "value", messages)  # the state, in the result of `version="v2"`
    if isinstance(messages, BaseMessage):
        messages = [messages]
    kept = []
    if isinstance(messages, Mapping):
        kept = in_tool_result(messages.get(SOURCES_KEY))
        messages = messages["messages"]
    return distinct([*kept, *(source for message in messages for source in sources_in(message))])


def as_state(messages: Iterable[BaseMessage]) -> list[dict[str, Any]]:
    """The messages' sources as JSON data, which a checkpoint gives back unchanged.

    Each message has its own, so that a page that is read again adds only the new text to the state.
    """
    return [_as_json(source) for message in messages for source in distinct(sources_in(message))]


def _as_json(source: Citation) -> dict[str, Any]:
    fields = {"url": source.url, "title": source.title, "aliases": [*source.aliases]}
    return {**fields, "excerpts": [*map(asdict, source.excerpts)]} if source.excerpts else fields


def sources_in(message: object) -> Iterator[Source]:
    if not isinstance(message, BaseMessage):
        raise TypeError(f"extract_citations takes LangChain messages, not {type(message).__name__}.")
    if isinstance(message, ToolMessage):
        yield from in_tool_result(message.artifact)
    elif isinstance(message, AIMessage):
        yield from in_reply(vendor_form(message))
        for block in message.content_blocks:
            marks = (block.get("annotations") or []) if block["type"] == "text" else []
            yield from (
                Source(mark.get("url"), mark.get("title")) for mark in marks if mark.get("type") == "citation"
            )


def vendor_form(message: AIMessage) -> dict[str, Any]:
    """What LangChain keeps of a vendor's reply: its metadata and the results of its hosted tools."""
    results = [
        {"type": (block.get("extras") or {}).get("block_type"), "content": block.get("output")}
        for block in message.content_blocks
        if block["type"] == "server_tool_result"
    ]
    return {**message.response_metadata, "content": results}
