"""Scripted models: each calls one tool, then repeats what the tool said."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM


class ScriptedChatModel(BaseChatModel):
    tool: str = "web_search"
    arguments: dict

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        if messages[-1].type == "tool":
            message = AIMessage(messages[-1].content)
        else:
            message = AIMessage("", tool_calls=[{"name": self.tool, "args": self.arguments, "id": "call-1"}])
        return ChatResult(generations=[ChatGeneration(message=message)])


def scripted_llm(arguments, tool="web_search"):
    def respond(messages, **kwargs):
        if messages[-1].role == "tool":
            return ChatMessage(role="assistant", content=messages[-1].content)
        call = ToolCallBlock(tool_call_id="call-1", tool_name=tool, tool_kwargs=arguments)
        return ChatMessage(role="assistant", blocks=[call])

    return MockFunctionCallingLLM(response_generator=respond, is_chat_model=True)
