"""A conversation in which hosted search ran, made fit for a model that has none."""

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue


def without_hosted_search(conversation: LanguageModelInput) -> LanguageModelInput:
    if isinstance(conversation, str):
        return conversation
    messages = conversation.to_messages() if isinstance(conversation, PromptValue) else conversation
    return [_plain(message) for message in convert_to_messages(messages)]


def _plain(message: BaseMessage) -> BaseMessage:
    """The reasoning goes too: OpenAI refuses it without the search that followed it."""
    if isinstance(message, AIMessage) and any(
        block["type"] == "server_tool_call" and block["name"] == "web_search"
        for block in message.content_blocks
    ):
        return AIMessage(str(message.text), tool_calls=message.tool_calls, name=message.name)
    return message
