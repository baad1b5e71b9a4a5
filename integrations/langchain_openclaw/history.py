"""A conversation in which hosted tools ran, made fit for the model that is called next."""

from collections.abc import Iterator
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue

from langchain_openclaw.citations import sources_in
from openclaw_tools import ModelInfo
from openclaw_tools.tools import ToolPlan


def replayable(conversation: LanguageModelInput, plan: ToolPlan) -> list[BaseMessage]:
    """The messages, without the blocks of any hosted tool that this call does not send."""
    if isinstance(conversation, str):
        return [HumanMessage(conversation)]
    messages = conversation.to_messages() if isinstance(conversation, PromptValue) else conversation
    return [_replayable_message(message, plan) for message in convert_to_messages(messages)]


def _replayable_message(message: BaseMessage, plan: ToolPlan) -> BaseMessage:
    if not isinstance(message, AIMessage) or isinstance(message.content, str):
        return message
    has_citations = any(source.url for source in sources_in(message))
    if plan.can_replay(_author(message), set(_traces(message)), has_citations=has_citations):
        return message
    # The reasoning goes too: OpenAI refuses it without the search that followed it.
    return AIMessage(str(message.text), tool_calls=message.tool_calls, name=message.name)


def _author(message: AIMessage) -> ModelInfo:
    """The model that wrote a reply. xAI's is known by name, since its replies say they are OpenAI's."""
    metadata = message.response_metadata
    named = ModelInfo.parse(str(metadata.get("model_name") or ""))
    return named if named.provider == "xai" else ModelInfo.parse(str(metadata.get("model_provider") or ""))


def _traces(message: AIMessage) -> Iterator[str]:
    blocks: list[Any] = [*message.content, *message.content_blocks]
    for block in blocks:
        if isinstance(block, dict):
            block = block.get("value", block)  # one that LangChain calls non-standard
            is_call = block.get("type") in ("server_tool_call", "server_tool_use")
            yield str(block.get("name") if is_call else block.get("type"))
            yield str((block.get("extras") or {}).get("block_type"))
