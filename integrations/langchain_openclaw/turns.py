"""One turn of a model, which its vendor may pause and so spread over several requests."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_usage

from langchain_openclaw.citations import sources_in, vendor_form
from openclaw_tools.tools import ToolPlan

ERRORS_KEY = "hosted_tool_errors"

# The rest of a paused part's metadata would be joined to that of the part that ends the turn.
_LASTING = ("model_provider", "output_version", ERRORS_KEY)


class Turn:
    """Joins the parts of a turn into one reply, and says what to send for the next part.

    Attributes:
        is_open: Whether a request is to be sent.
        keywords: The keywords of that request.
    """

    def __init__(self, plan: ToolPlan, messages: list[BaseMessage], keywords: Mapping[str, Any]) -> None:
        self.is_open = True
        self.keywords = dict(keywords)
        self._plan = plan
        self._history = messages
        self._parts: list[AIMessage] = []
        self._chunks: list[AIMessageChunk] = []
        self._is_pausing = False

    @property
    def messages(self) -> list[BaseMessage]:
        return [*self._history, self.reply] if self._parts else self._history

    @property
    def has_begun(self) -> bool:
        return bool(self._parts or self._chunks)

    @property
    def reply(self) -> AIMessage:
        *earlier, last = self._parts
        if not earlier:
            return last
        usage, errors = None, []
        for part in self._parts:
            usage = add_usage(usage, part.usage_metadata)
            errors += part.response_metadata.get(ERRORS_KEY, [])
        content = [block for part in self._parts for block in _blocks(part)]
        metadata = {**last.response_metadata, **({ERRORS_KEY: errors} if errors else {})}
        return last.model_copy(
            update={"content": content, "usage_metadata": usage, "response_metadata": metadata}
        )

    def add(self, part: AIMessage) -> None:
        """Take the whole reply to a request."""
        self._inspect(part)
        self._parts.append(part)
        self.end_part()

    def add_chunk(self, chunk: AIMessage) -> list[AIMessage]:
        """Take a chunk, and return what to pass on, so that the chunks of all parts add up to one reply."""
        self._inspect(chunk)
        if not isinstance(chunk, AIMessageChunk):  # a model whose streaming is off gives its reply whole
            self._parts.append(chunk)
            return [] if self._is_pausing else [self.reply]
        self._chunks.append(chunk)
        if self._parts:
            chunk = _shifted(chunk, sum(map(_width, self._parts)))
            chunk.response_metadata.pop("model_name", None)  # strings are joined when chunks are added
        if self._is_pausing:
            kept = {key: value for key, value in chunk.response_metadata.items() if key in _LASTING}
            chunk = chunk.model_copy(update={"response_metadata": kept, "chunk_position": None})
        return [chunk]

    def end_part(self) -> None:
        self.is_open, self._is_pausing = self._is_pausing, False
        if self.is_open and self._chunks:
            self._parts.append(self._chunks[0] + self._chunks[1:])
            self._chunks = []

    def _inspect(self, reply: AIMessage) -> None:
        """Mark the errors of hosted tools on a reply or a chunk, and note a pause."""
        errors = self._plan.report(vendor_form(reply), sources_in(reply)) if self._plan.hosted else []
        if errors:
            reply.response_metadata[ERRORS_KEY] = errors
        settings = self._plan.continuation(reply.response_metadata, len(self._parts))
        if settings is not None:
            self.keywords |= settings
            self._is_pausing = True


def _blocks(message: AIMessage) -> list[Any]:
    content = message.content
    return [{"type": "text", "text": content}] if isinstance(content, str) and content else list(content)


def _width(part: AIMessage) -> int:
    """How many indexes the blocks of a streamed part take up."""
    return 1 + max((int(block["index"]) for block in _blocks(part) if _is_indexed(block)), default=0)


def _shifted(chunk: AIMessageChunk, offset: int) -> AIMessageChunk:
    """A chunk with its blocks' indexes moved up. Each request counts from zero, and equal ones merge."""

    def shift(blocks: list[Any]) -> list[Any]:
        return [
            {**block, "index": block["index"] + offset} if _is_indexed(block) else block for block in blocks
        ]

    return chunk.model_copy(
        update={
            "content": chunk.content if isinstance(chunk.content, str) else shift(chunk.content),
            "tool_call_chunks": shift(chunk.tool_call_chunks),
            "response_metadata": dict(chunk.response_metadata),
        }
    )


def _is_indexed(block: Any) -> bool:
    return isinstance(block, dict) and isinstance(block.get("index"), int)
